# Writes tests/expected/formulas.json: R's model matrices for a small table, and for new rows
# encoded with what each formula learnt. Run from the repository's root.
library(splines)
invisible(Sys.setlocale("LC_COLLATE", "C"))
set.seed(1)
n <- 24
train <- data.frame(
  y = rpois(n, 4), x = round(runif(n, 1, 9), 2), z = round(rnorm(n), 2), k = sample(c(2, 5, 10), n, TRUE),
  a = sample(c("p", "q", "r"), n, TRUE), b = sample(c("U", "v"), n, TRUE), c = sample(c("e", "f", "g"), n, TRUE),
  t = sample(c(TRUE, FALSE), n, TRUE), gap = replace(round(runif(n, 0, 5), 1), c(2, 9), NA),
  tied = c(rep(0, 9), 1:15), `odd name` = round(rnorm(n), 1), check.names = FALSE
)
new <- train[c(1, 3, 5, 7, 8, 10), ]
new$x <- c(0.4, 4.44, 8, 11.5, 2, 6)
new$z <- c(-3, 0, 0.25, 2.5, 1, -1)

formulas <- c(
  "y ~ 1", "y ~ .", "y ~ . - gap - a + a:x - b + gap", "log(y + x) ~ .", "y ~ x:z + z + x", "y ~ a * b * c", "y ~ a:b",
  "y ~ 0 + a:b", "y ~ a + a:b", "y ~ b:a + a", "y ~ a / b / x", "y ~ (a + b) / c", "y ~ a + b %in% a",
  "y ~ (a + b + c)^2 - a:b", "y ~ (x + a + b + t)^3", "y ~ (a + b) * (x + z)", "y ~ (a + b):(c + x)",
  "y ~ a:b + a:c", "y ~ a:b:c + a:b", "y ~ x + a - 1", "y ~ -1 + x:a + b", "y ~ 0 + x:a", "y ~ 0 + x + x:a",
  "y ~ 0 + x:a + z:b + z", "y ~ 0 + x + x:b + a:z", "y ~ 0 + t + a", "y ~ a - 1 + 1", "y ~ x - 0", "y ~ a * b - (a + b)",
  "y ~ x^2 + a:a", "y ~ `odd name` * t + log(`odd name` + 9)",
  "y ~ I(x^2) + I(x*z - 1/x) + I(-x^2) + I(2^-z) + I((x+1e5)/1e-4) + I(x %% 2) + I(x %/% 2.5) + I(z^3*10000)",
  "y ~ I(x > 4) + I(a == 'q') + I(z <= 0 & !t | b != \"U\") + (z > 0.5)", "y ~ I(a %in% c('p', 'r')) + I(k %in% 2:5)",
  "y ~ log(x) + log2(x) + log10(x) + log1p(x) + exp(z) + sqrt(x) + abs(z) + log(x, base = 3)",
  "y ~ floor(x) + ceiling(z) + sin(2 * pi * x) + cos(z) + as.numeric(t)",
  "y ~ scale(x) + scale(z, scale = FALSE) + scale(k, center = FALSE) + scale(tied, center = 2, scale = 4)", "y ~ scale(x) + gap",
  "y ~ pmin(x, 5) + pmax(z, 0, x - 7) + ifelse(t, x, 0)", "y ~ is.na(gap) + ifelse(is.na(gap), 0, gap)",
  "y ~ ifelse(x > 5, 'high', ifelse(x > 3, 'mid', a))", "y ~ I(gap > 2 | t) + pmin(x, 4)",
  "y ~ cut(x, c(0, 3, 6, 12))", "y ~ cut(z, c(-Inf, -0.5, 0.123456, Inf), right = FALSE)",
  "y ~ cut(k, c(2, 5, 10), include.lowest = TRUE)", "y ~ cut(k, c(2, 5, 10), right = FALSE, include.lowest = TRUE)",
  "y ~ cut(x * 1000, seq(0, 12000, by = 6000))", "y ~ cut(x, c(0, 4, 12), labels = c('lo', 'hi'))", "y ~ cut(gap, c(1, 3, 5))",
  "y ~ factor(k) * x", "y ~ factor(a, levels = c('r', 'p', 'q'))", "y ~ factor(k, levels = c(10, 2))",
  "y ~ factor(k, c(2, 5, 10), labels = c('few', 'few', 'many'))", "y ~ relevel(factor(a), ref = 'q')",
  "y ~ factor(k / 4) + factor(t)", "y ~ x + offset(log(k)) + offset(z)",
  "y ~ poly(x, 1)", "y ~ poly(x, 4) + gap", "y ~ poly(x, 2, raw = TRUE)", "y ~ a * poly(x, 2)", "y ~ poly(x, 2):poly(z, 2):b",
  "y ~ poly(z, degree = 2):a:b", "y ~ ns(x)", "y ~ ns(x, 2)", "y ~ ns(x, df = 5) + gap", "y ~ ns(gap, df = 3)",
  "y ~ 0 + ns(x, df = 4, intercept = TRUE)", "y ~ ns(x, knots = c(5, 3), Boundary.knots = c(2, 8))", "y ~ ns(tied, df = 5)",
  "y ~ bs(x)", "y ~ bs(x, df = 7)", "y ~ bs(x, df = 4, degree = 1)", "y ~ bs(x, knots = 4, degree = 2, intercept = TRUE)",
  "y ~ bs(x, df = 5, Boundary.knots = c(2, 8))", "y ~ bs(tied, df = 7)", "y ~ ns(log(x), 3):b",
  "y ~ I(t == T) + ifelse(x > 4, F, T) + I(x**2) + splines::ns(z, 2)", "y ~ cut(x, c(0, 5, Inf))",
  "y ~ I(k %/% 0.1) + I(k %% 0.1) + I(z %% -0.3) + I(z %/% -0.3) + floor(log(10^(k + 1), 10))",
  "y ~ factor(k / 3) + I(x / 3.14159265358979323)", "y ~ factor((k + 1) / 10, levels = seq(0.1, 1.1, by = 0.1))",
  "y ~ factor(t, levels = c(TRUE, F)) + factor(k > 2, labels = c(T, FALSE))"
)
# R works these out afresh for new data, so only the training rows can be compared.
training_only <- c(
  "y ~ cut(x, 3)", "y ~ cut(x, quantile(x), include.lowest = TRUE)", "y ~ I((x - mean(x)) / sd(x)) + I(z > median(z))",
  "y ~ I(x / max(x) - min(z))", "y ~ relevel(factor(k), 3)"
)

rows_of <- function(matrix) unname(matrix[, colnames(matrix) != "(Intercept)", drop = FALSE])
case <- function(text) suppressWarnings({
  frame <- model.frame(as.formula(text), train, drop.unused.levels = TRUE)
  terms <- terms(frame)
  matrix <- model.matrix(terms, frame)
  kept <- colnames(matrix) != "(Intercept)"
  result <- list(
    formula = text, intercept = !all(kept), names = I(colnames(matrix)[kept]), terms = I(attr(terms, "term.labels")),
    assign = I(attr(matrix, "assign")[kept] - 1), rows = I(as.integer(rownames(frame)) - 1), x = rows_of(matrix)
  )
  if (text %in% formulas) {
    fresh <- model.frame(terms, new, xlev = .getXlevels(terms, frame))
    result$new_x <- rows_of(model.matrix(terms, fresh))
    result$new_offset <- model.offset(fresh)
  }
  jsonlite::toJSON(result, auto_unbox = TRUE, digits = 11)
})
csv <- function(table) jsonlite::toJSON(paste(capture.output(write.csv(table, row.names = FALSE)), collapse = "\n"), auto_unbox = TRUE)
cases <- paste(vapply(c(formulas, training_only), case, ""), collapse = ",\n")
writeLines(sprintf('{"train":%s,\n"new":%s,\n"cases":[\n%s\n]}', csv(train), csv(new), cases), "tests/expected/formulas.json")
