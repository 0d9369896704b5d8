# Writes tests/expected/inference.json. Run from the repository's root:
# Rscript tests/r/inference.R

library(splines)
tight <- glm.control(epsilon = 1e-14, maxit = 200)

# glm's weights are those of its last iterate but one, so it is restarted from its own answer.
converged <- function(formula, family, data) {
  fit <- glm(formula, family, data, weights = w, control = tight)
  for (again in 1:12) {
    fit <- glm(formula, family, data, weights = w, control = tight, start = coef(fit))
  }
  fit
}

deviance_of <- function(fit, columns, offset = 0, start = NULL) {
  offset <- offset + if (is.null(fit$offset)) 0 * fit$y else fit$offset
  x <- model.matrix(fit)[, columns, drop = FALSE]
  glm.fit(x, fit$y, fit$prior.weights, start, offset = offset, family = fit$family, control = tight)$deviance
}

# confint interpolates, so the limits are found exactly, starting from its answer.
profile_limits <- function(fit, level) {
  rough <- matrix(suppressMessages(confint(fit, level = level)), ncol = 2)
  rise <- summary(fit)$dispersion * qchisq(level, 1)
  limit <- function(j, side) {
    x <- model.matrix(fit)[, j]
    gap <- function(b) {
      start <- coef(fit) + vcov(fit)[, j] / vcov(fit)[j, j] * (b - coef(fit)[j])
      deviance_of(fit, -j, b * x, start[-j]) - deviance(fit) - rise
    }
    uniroot(gap, rough[j, side] + c(-0.05, 0.05) * sqrt(vcov(fit)[j, j]), tol = 1e-14)$root
  }
  sapply(1:2, function(side) sapply(seq_along(coef(fit)), limit, side))
}

is_fixed <- function(fit) fit$family$family %in% c("poisson", "binomial")

p_value <- function(fit, chi_squared, df) {
  pf(chi_squared / df, df, if (is_fixed(fit)) Inf else df.residual(fit), lower.tail = FALSE)
}

term_columns <- function(fit, term) {
  which(attr(model.matrix(fit), "assign") == match(term, attr(terms(fit), "term.labels")))
}

tests_of_terms <- function(fit) {
  added <- anova(fit, test = if (is_fixed(fit)) "Chisq" else "F")[-1, ]
  dropped <- drop1(fit)[-1, ]
  # drop1's own F test takes its dispersion from the deviance.
  rise <- dropped$Deviance - deviance(fit)
  robust <- sandwich::vcovHC(fit, "HC1")
  wald <- sapply(rownames(dropped), function(term) {
    at <- term_columns(fit, term)
    coef(fit)[at] %*% solve(robust[at, at], coef(fit)[at])
  })
  list(
    sequential = list(term = rownames(added), df = added$Df, deviance = added$Deviance, p = added[[ncol(added)]]),
    drop = list(
      term = rownames(dropped), df = dropped$Df, deviance = rise,
      p = p_value(fit, rise / summary(fit)$dispersion, dropped$Df)
    ),
    wald_hc1 = p_value(fit, wald, dropped$Df)
  )
}

# Fox and Monette (1992).
inflation <- function(fit) {
  slopes <- attr(model.matrix(fit), "assign") > 0
  r <- cov2cor(vcov(fit)[slopes, slopes, drop = FALSE])
  sapply(attr(terms(fit), "term.labels"), function(term) {
    at <- term_columns(fit, term) - sum(!slopes)
    det(r[at, at, drop = FALSE]) * det(r[-at, -at, drop = FALSE]) / det(r)
  })
}

marginal_effects <- function(fit, data, inputs) {
  data <- data[rownames(model.frame(fit)), ]
  offset <- if (is.null(fit$offset)) 0 else fit$offset
  design <- function(input, value) {
    data[[input]] <- value
    model.matrix(terms(fit), model.frame(terms(fit), data, xlev = fit$xlevels))
  }
  average <- function(x, b) weighted.mean(fit$family$linkinv(x %*% b + offset), fit$prior.weights)
  effect <- function(high, low, width) {
    value <- function(b) (average(high, b) - average(low, b)) / width
    errors <- sqrt(diag(vcov(fit)))
    gradient <- numDeriv::grad(function(z) value(coef(fit) + (z - 1) * errors), 1 + 0 * errors,
      method.args = list(d = 0.05)
    ) / errors
    c(value(coef(fit)), sqrt(gradient %*% vcov(fit) %*% gradient))
  }
  lines <- lapply(inputs, function(input) {
    x <- data[[input]]
    if (is.numeric(x) && !(paste0("factor(", input, ")") %in% names(fit$xlevels))) {
      h <- 1e-4 * sd(x)
      return(effect(design(input, x + h), design(input, x - h), 2 * h))
    }
    levels <- sort(unique(x), method = "radix")
    sapply(levels[-1], function(level) effect(design(input, level), design(input, levels[1]), 1))
  })
  matrix(unlist(lines), nrow = 2)
}

case <- function(set, formula, family, name, link, inputs, weights = NULL) {
  data <- read.csv(file.path("tests/data", paste0(set, ".csv")))
  for (column in names(Filter(is.character, data))) {
    data[[column]] <- factor(data[[column]], sort(unique(data[[column]]), method = "radix"))
  }
  data$w <- if (is.null(weights)) 1 else data[[weights]]
  fit <- converged(as.formula(formula), family, data)
  rows <- as.integer(rownames(model.frame(fit)))
  shown <- unique(round(seq(1, length(rows), length.out = 12)))
  errors <- function(covariance) sqrt(diag(covariance))
  clustered <- sandwich::vcovCL(fit, cluster = (rows - 1) %% 13, type = "HC0", cadjust = TRUE)
  limits <- profile_limits(fit, 0.9)
  effects <- marginal_effects(fit, data, inputs)
  c(
    list(set = set, formula = formula, family = name, link = link, weights = weights),
    lapply(c(hc0 = "HC0", hc1 = "HC1", hc2 = "HC2", hc3 = "HC3"), function(type) errors(sandwich::vcovHC(fit, type))),
    tests_of_terms(fit),
    list(
      clustered = errors(clustered), profile_low = limits[, 1], profile_high = limits[, 2],
      vif = inflation(fit), effect = effects[1, ], effect_error = effects[2, ], rows = rows[shown] - 1
    ),
    lapply(list(
      fitted = fitted(fit), response = residuals(fit, "response"), working = residuals(fit, "working"),
      pearson = residuals(fit, "pearson"), deviance = residuals(fit, "deviance"),
      standardised = rstandard(fit), standardised_pearson = rstandard(fit, type = "pearson"),
      leverage = hatvalues(fit), cooks_distance = cooks.distance(fit)
    ), function(values) values[shown])
  )
}

cases <- list(
  case("birthwt", "low ~ age + lwt + factor(race) * smoke", binomial(), "binomial", "logit", c("age", "lwt", "race", "smoke")),
  case("Pima.tr", "I(type == 'Yes') ~ poly(glu, 2) + log(ped) + ns(age, df = 3)", binomial("probit"), "binomial", "probit", c("glu", "ped", "age")),
  case("menarche", "cbind(Menarche, Total - Menarche) ~ Age + I(Age^2)", binomial("cloglog"), "binomial", "cloglog", "Age"),
  case("Insurance", "Claims ~ factor(District) + Group + Age + offset(log(Holders))", poisson(), "poisson", "log", c("District", "Group", "Age")),
  case("quine", "Days ~ Eth * Age + Sex", quasipoisson(), "quasipoisson", "log", c("Eth", "Age", "Sex")),
  case("warpbreaks", "breaks ~ 0 + tension + wool", poisson(), "poisson", "log", c("tension", "wool")),
  case("warpbreaks", "breaks ~ tension + wool", poisson("sqrt"), "poisson", "sqrt", c("tension", "wool")),
  case("trees", "Volume ~ log(Girth) + Height", Gamma("log"), "gamma", "log", c("Girth", "Height"), "Height"),
  case("mtcars", "mpg ~ wt * factor(cyl) + hp", gaussian(), "gaussian", "identity", c("wt", "cyl", "hp"), "carb"),
  case("mtcars", "mpg ~ wt + hp", inverse.gaussian("log"), "inverse-gaussian", "log", c("wt", "hp")),
  case("airquality", "Ozone ~ Solar.R + Temp + Wind", Gamma("log"), "gamma", "log", c("Solar.R", "Temp", "Wind"))
)
lines <- sapply(cases, function(case) jsonlite::toJSON(case, digits = I(13), null = "null"))
writeLines(c("[", paste0(lines, c(rep(",", length(lines) - 1), "")), "]"), "tests/expected/inference.json")

# The figures that tests/inference quotes.
quote_values <- function(name, values) cat(name, format(unname(values), digits = 12), "\n")
looms <- transform(read.csv("tests/data/warpbreaks.csv"), w = 1)
fit <- converged(breaks ~ wool + tension, poisson(), looms)
excess <- ((fit$y - fitted(fit))^2 - fit$y) / fitted(fit)
pearson <- sum(residuals(fit, "pearson")^2)
z <- t.test(excess)$statistic
quote_values("overdispersion", c(1 + mean(excess), z, pnorm(-z), pchisq(pearson, 50, lower.tail = FALSE)))

contrasts <- rbind(c(0, 0, 1, -1), c(0, 2, 0, 0))
gap <- contrasts %*% coef(fit) - c(0, -0.5)
chi_squared <- t(gap) %*% solve(contrasts %*% vcov(fit) %*% t(contrasts), gap)
quote_values("wald", c(chi_squared, p_value(fit, chi_squared, 2)))

fits <- lapply(c(breaks ~ 1, breaks ~ tension, breaks ~ wool * tension), converged, Gamma("log"), looms)
quote_values("nested", unlist(anova(fits[[1]], fits[[2]], fits[[3]], test = "F")[-1, c("F", "Pr(>F)")]))
fits <- lapply(c(breaks ~ wool, breaks ~ wool * tension), MASS::glm.nb, looms, control = glm.control(1e-12, 100))
quote_values("nested theta", 2 * (logLik(fits[[2]]) - logLik(fits[[1]])))

# Each level has a mean of its own, so Poisson and gamma probabilities can be quoted directly.
quote_values("gamma scores", qnorm(pgamma(c(1, 2, 9), 16 / 19, rate = 4 / 19)))
quote_values("inverse Gaussian scores", qnorm(statmod::pinvgauss(c(1, 2, 9), 4, dispersion = 19 / 64)))
tweedie <- function(y, mu, phi, p) {
  counts <- 1:5000
  rate <- mu^(2 - p) / (phi * (2 - p))
  exp(-rate) + sum(dpois(counts, rate) * pgamma(y, counts * (2 - p) / (p - 1), scale = phi * (p - 1) * mu^(p - 1)))
}
quote_values("Tweedie scores", qnorm(sapply(c(1, 2, 9), tweedie, 4, 19 / 8, 1.5)))
quote_values("tight Tweedie scores", qnorm(sapply(c(96, 100, 104), tweedie, 100, 16 / 1000, 1.5)))
