# Writes tests/expected/predictions.json. Run from the repository's root.
library(splines)

read <- function(name) read.csv(file.path("tests/data", name))
as_written <- function(data) lapply(data, function(column) {
  if (is.character(column)) factor(column, sort(unique(column), method = "radix")) else column
})

# R stops once the deviance is flat, which under a non-canonical link is 1e-8 short of the optimum,
# and takes the covariance from the iterate before the last. Each refit takes one more step.
converged <- function(formula, family, data) {
  control <- glm.control(epsilon = 1e-14, maxit = 200)
  fit <- glm(formula, family, data, control = control)
  for (again in 1:50) fit <- do.call(glm, list(formula, family, data, start = coef(fit), control = control))
  fit
}

case <- function(name, file, formula, family, link, rows, level = 0.95) {
  data <- as.data.frame(as_written(read(file)))
  r_family <- get(c(gamma = "Gamma", setNames(family, family))[[family]])(link)
  fit <- converged(as.formula(formula), r_family, data)
  eta <- predict(fit, data[rows, ], se.fit = TRUE)
  mean <- predict(fit, data[rows, ], type = "response", se.fit = TRUE)
  ends <- sapply(c(-1, 1), function(side) {
    r_family$linkinv(eta$fit + side * qnorm((1 + level) / 2) * eta$se.fit)
  })
  list(
    name = name, file = file, formula = formula, family = family, link = link, level = level,
    rows = rows - 1, mean = mean$fit, std_error = mean$se.fit,
    conf_low = apply(ends, 1, min), conf_high = apply(ends, 1, max),
    linear_predictor = eta$fit, link_std_error = eta$se.fit
  )
}

every_step <- paste(
  "low ~ ns(age, df = 2) + poly(lwt, 2) + factor(race) * smoke + bs(lwt / age, df = 3)",
  "+ cut(ftv, c(0, 1, 2, Inf), right = FALSE) + poly(log(age) * ui, 2, raw = TRUE)",
  "+ I(-sin(age) + cos(lwt) * abs(age - 25) / sqrt(lwt) + floor(age / 3) - ceiling(age / 4))",
  "+ I(age %% 5 + age %/% 7 + log2(lwt) + log10(lwt) + log1p(ptl) + exp(-ftv) + age^0.5)",
  "+ I(age > 20 & lwt <= 130 | !(ftv == 0) & ptl != 1 | age >= 35 | lwt < 90)",
  "+ ifelse(is.na(ptl), 0, pmin(pmax(ptl, ht), 2)) + I(ftv %in% c(0, 3))"
)

cases <- list(
  case("claims", "Insurance.csv", "Claims ~ factor(District) + Group + Age + offset(log(Holders))",
       "poisson", "log", c(1, 18, 47, 64)),
  case("every-step", "birthwt.csv", every_step, "binomial", "logit", c(1, 50, 131, 189)),
  case("cloglog", "Pima.tr.csv", "type ~ glu + bmi * ped", "binomial", "cloglog", c(1, 2, 77), 0.8),
  case("falling link", "trees.csv", "Volume ~ log(Girth) + Height", "gamma", "inverse", c(1, 15, 31)),
  case("dispersion", "quine.csv", "Days ~ Eth * Sex + Age", "quasipoisson", "sqrt", c(1, 70, 146), 0.99),
  case("no intercept", "mtcars.csv", "mpg ~ 0 + wt:factor(cyl) + hp", "gaussian", "identity", c(1, 3, 31)),
  case("gaps", "airquality.csv", "Ozone ~ Solar.R + Wind", "gamma", "log", c(1, 5, 6, 10, 153))
)
jsonlite::write_json(cases, "tests/expected/predictions.json", auto_unbox = TRUE, digits = NA, na = "null")
