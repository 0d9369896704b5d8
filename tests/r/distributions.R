# Writes tests/expected/distributions.txt: a function's name, its arguments and its value on each
# line. Run from the repository's root: Rscript tests/r/distributions.R

rows <- function(name, f, arguments) {
  columns <- unname(as.list(arguments))
  columns <- c(columns, list(do.call(mapply, c(list(f), columns))))
  do.call(paste, c(list(name), lapply(columns, sprintf, fmt = "%.17g")))
}
upper <- function(f) function(...) f(..., lower.tail = FALSE)

# The points at which a distribution's tails have each size.
tails <- c(1e-300, 1e-40, 1e-6, 0.025, 0.4)
points <- function(quantile, ...) {
  grid <- expand.grid(p = tails, lower.tail = c(TRUE, FALSE), ...)
  x <- signif(suppressWarnings(do.call(mapply, c(list(quantile), grid))), 8)
  unique(data.frame(x, grid[-(1:2)])[is.finite(x) & abs(x) > 1e-305, , drop = FALSE])
}

# qt and qchisq stop short in far tails, so each is polished against its own distribution function.
polished <- function(quantile, cdf, density) function(p, df) {
  x <- quantile(p, df)
  if (!is.finite(x) || x == 0 || p > 0.1 && p < 0.9) return(x)
  for (step in 1:4) {
    tail <- cdf(x, df, lower.tail = p < 0.5, log.p = TRUE)
    gap <- (log(min(p, 1 - p)) - tail) * sign(0.5 - p)
    x <- x + gap * exp(tail - density(x, df, log = TRUE))
  }
  x
}

df <- c(0.7, 1, 2, 7.5, 30, 1e3, 1e6, 3e6, 1e9)
p <- c(0, tails, 0.5, 0.501, 0.975, 1 - 2^-40, 1)
shapes <- c(0.01, 3, 250, 1e7)
positive <- c(1e-8, 0.3, 1, 2.5, 11.9, 12, 1e3, 1e12)
beta <- points(qbeta, shape1 = c(0.05, 4, 3e3), shape2 = c(0.5, 60))

writeLines(con = "tests/expected/distributions.txt", c(
  rows("normal_cdf", pnorm, points(qnorm)),
  rows("normal_survival", upper(pnorm), points(qnorm)),
  rows("normal_quantile", qnorm, list(p)),
  rows("student_survival", upper(pt), points(qt, df = c(df, Inf))),
  # The median is zero by symmetry; qt leaves rounding error there when df < 1.
  rows("student_quantile", function(p, df) if (p == 0.5) 0 else polished(qt, pt, dt)(p, df),
       expand.grid(p, c(df, Inf))),
  rows("chi_squared_survival", upper(pchisq), points(qchisq, df = df)),
  rows("fisher_survival", upper(pf),
       expand.grid(c(0, 0.2, 1, 1.1, 3, 1e3), c(1, 4, 499), c(2, 37.5, 1e5, 1e9, Inf))),
  rows("gamma_lower", function(a, x) pgamma(x, a), points(qgamma, shape = shapes)[2:1]),
  rows("gamma_upper", function(a, x) upper(pgamma)(x, a), points(qgamma, shape = shapes)[2:1]),
  rows("beta_lower", function(a, b, x) pbeta(x, a, b), beta[c(2, 3, 1)]),
  rows("digamma", digamma, list(positive)),
  rows("trigamma", trigamma, list(positive))
))
