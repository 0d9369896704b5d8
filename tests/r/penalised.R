# Writes tests/expected/penalised.json from glmnet. Run it in the repository's root.
library(glmnet)
glmnet.control(epsnr = 1e-15, mxitnr = 500, fdev = 0, devmax = 1)
read <- function(name) read.csv(file.path("tests/data", paste0(name, ".csv")))
design <- function(formula, data) model.matrix(formula, data)[, -1]
exact <- list(thresh = 1e-24, maxit = 1e8)
fit <- function(x, y, ...) glmnet(x, y, control = exact, ...)
one <- function(...) {
  f <- fit(...)
  b <- coef(f)
  b <- if (is.list(b)) unlist(lapply(b, as.vector)) else as.vector(b)
  list(coefficients = unname(b), deviance = deviance(f), null_deviance = f$nulldev)
}

births <- read("birthwt")
insurance <- read("Insurance")
cars <- read("mtcars")
pima <- read("Pima.tr")
menarche <- read("menarche")
trees <- read("trees")
x_pima <- design(type ~ ., pima)
x_claims <- cbind(
  model.matrix(~ factor(District) - 1, insurance),
  as.numeric(insurance$Age == ">35")
)
folds <- rep_len(1:7, nrow(pima))
validation <- cv.glmnet(
  x_pima, pima$type, family = "binomial", foldid = folds, control = exact,
  lambda = exp(seq(log(0.2), log(0.001), length.out = 30))
)
path <- fit(x_pima, pima$type, family = "binomial", alpha = 0.4, nlambda = 12)

expected <- list(
  weighted = one(design(mpg ~ wt + hp + disp + qsec, cars), cars$mpg, weights = cars$gear, lambda = 0.4),
  trials = one(
    cbind(menarche$Age, menarche$Age^2), cbind(menarche$Total - menarche$Menarche, menarche$Menarche),
    family = "binomial", alpha = 0.5, lambda = 0.01
  ),
  # glmnet rescales the factors to a mean of 1, which these already have.
  factors = one(
    x_pima, pima$type, family = "binomial", alpha = 0.7, lambda = 0.05,
    penalty.factor = c(0, 2, 1, 1, 0.5, 1.5, 1)
  ),
  no_intercept = one(x_pima, pima$type, family = "binomial", intercept = FALSE, lambda = 0.01),
  full = one(
    x_claims, insurance$Claims, family = "poisson", offset = log(insurance$Holders),
    standardize = FALSE, alpha = 0, lambda = 2
  ),
  gamma = one(
    design(Volume ~ Girth + Height, trees), trees$Volume, family = Gamma("log"), alpha = 0.5, lambda = 0.1
  ),
  multinomial = one(
    design(~ age + lwt + smoke + bwt + ui, births), factor(births$race),
    family = "multinomial", alpha = 0.8, lambda = 0.02
  ),
  path = list(penalties = path$lambda, coefficients = as.vector(coef(path))),
  validation = list(
    penalties = validation$lambda, means = validation$cvm, errors = validation$cvsd,
    chosen = c(validation$lambda.min, validation$lambda.1se)
  )
)
lines <- sprintf(' "%s": %s', names(expected), sapply(expected, jsonlite::toJSON, digits = I(15)))
writeLines(c("{", paste(lines, collapse = ",\n"), "}"), "tests/expected/penalised.json")
