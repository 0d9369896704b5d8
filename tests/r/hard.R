# Writes tests/expected/hard.json: small problems on which iteratively reweighted least squares is
# known to fail, with their optima. Run from the repository's root: Rscript tests/r/hard.R

source("tests/r/reference.R")

n <- 15
groups <- rep_len(0:2, n)
draw <- function(response, weights = NULL) {
  x <- signif(rt(n, 3), 3)
  Filter(length, list(x = cbind(x, deparse.level = 0), groups = groups, y = signif(response(x), 3), weights = weights))
}

# The deviance at which glm stops when left to itself, or NA if it gives up.
default_deviance <- function(model, problem) {
  fit <- try(silent = TRUE, suppressWarnings(with(problem, glm(
    y ~ x + factor(groups), r_family(model),
    weights = problem$weights, offset = problem$offset
  ))))
  if (inherits(fit, "try-error") || !fit$converged) NA else fit$deviance
}

# The first seeded draw that has a well-determined interior optimum and passes `wanted`.
first_case <- function(family, link, generate, wanted) {
  model <- list(family = family, link = link)
  for (seed in 1:5000) {
    set.seed(seed)
    problem <- generate()
    expect <- try(reference(model, problem), silent = TRUE)
    if (inherits(expect, "try-error")) next
    if (family == "binomial" && max(abs(expect$coefficients)) > 12) next
    r_deviance <- default_deviance(model, problem)
    if (wanted(r_deviance, expect$deviance)) return(c(model, problem, list(r_deviance = r_deviance, expect = expect)))
  }
  stop("no case for ", family, " ", link)
}
defeats_glm <- function(...) first_case(..., wanted = function(r, best) is.na(r) || r > best * (1 + 1e-4))
any_case <- function(...) first_case(..., wanted = function(r, best) TRUE)
# Descent from a constant mean ends at a worse local optimum than glm finds.
two_optima <- function(...) first_case(..., wanted = function(r, descent) !is.na(r) && r < descent * 0.99)

binary <- function(x) rbinom(n, 1, plogis(x))
counts <- function(x) rnbinom(n, size = 1, mu = 6) + 1
skewed <- function(spread, unit = 1) function(x) unit * exp(0.3 * x + spread * rnorm(n))
around_zero <- function(x) round(exp(0.6 * x) + rnorm(n), 1)

cases <- list(
  cloglog_overshoots = defeats_glm("binomial", "cloglog", function() draw(binary)),
  gamma_log_heavy_tail = defeats_glm("gamma", "log", function() draw(skewed(3))),
  poisson_identity_cycles = defeats_glm("poisson", "identity", function() draw(counts)),
  poisson_sqrt_leaves_domain = defeats_glm("poisson", "sqrt", function() draw(function(x) ceiling(skewed(2)(x)))),
  gamma_inverse_leaves_domain = defeats_glm("gamma", "inverse", function() draw(skewed(1.5))),
  inverse_gaussian_leaves_domain = defeats_glm("inverse-gaussian", "inverse-squared", function() draw(skewed(1))),
  log_binomial_leaves_domain = defeats_glm("binomial", "log", function() {
    draw(function(x) rbinom(n, 10, plogis(x)) / 10, rep(10, n))
  }),
  large_weights = defeats_glm("binomial", "logit", function() draw(binary, rep(1e6, n))),
  tiny_weights = defeats_glm("binomial", "probit", function() draw(binary, rep(1e-12, n))),
  uneven_weights = any_case("poisson", "log", function() draw(counts, 10^rep_len(c(-3, 0, 3, 1, -1), n))),
  responses_in_billions = defeats_glm("inverse-gaussian", "inverse-squared", function() draw(skewed(0.3, 1e9))),
  responses_in_billionths = any_case("gamma", "inverse", function() draw(skewed(0.5, 1e-9))),
  gaussian_log_in_billionths = defeats_glm("gaussian", "log", function() draw(skewed(0.3, 1e-9))),
  counts_in_billions = any_case("poisson", "log", function() draw(skewed(0.5, 1e9))),
  gaussian_log_with_negatives = defeats_glm("gaussian", "log", function() {
    draw(function(x) c(0, -0.4, around_zero(x)[-(1:2)] + 1))
  }),
  offset_makes_null_start_infeasible = defeats_glm("poisson", "identity", function() {
    c(draw(counts), list(offset = rep_len(c(0, 4, -20, 1, -3), n)))
  }),
  cauchit_defeats_glm = defeats_glm("binomial", "cauchit", function() draw(binary)),
  gamma_identity_defeats_glm = defeats_glm("gamma", "identity", function() draw(skewed(1.2))),
  inverse_gaussian_log_defeats_glm = defeats_glm("inverse-gaussian", "log", function() draw(skewed(1))),
  gaussian_log_has_two_optima = two_optima("gaussian", "log", function() draw(skewed(1.5))),
  gamma_identity_has_two_optima = two_optima("gamma", "identity", function() draw(skewed(1.2)))
)

# R rounds the trials in a binomial likelihood, which leaves nothing of weights this small.
cases$tiny_weights$expect[c("log_likelihood", "aic", "bic")] <- NULL
write_entries(cases, "tests/expected/hard.json")
