# Writes tests/expected/models.json. Run from the repository's root, with MASS, nnet, logistf, statmod,
# numDeriv and jsonlite installed: Rscript tests/r/models.R
#
# multinom and polr stop several digits short, so their answers are checked and then finished by
# Newton's method on likelihoods written here.

library(MASS)
invisible(Sys.setlocale("LC_COLLATE", "C"))

cases <- list()
add <- function(model, data, formula, weights = NULL, ..., fit) {
  table <- read.csv(file.path("tests/data", paste0(data, ".csv")), stringsAsFactors = TRUE)
  table$.w <- if (is.null(weights)) 1 else table[[weights]]
  table <- table[table$.w > 0, ]
  case <- list(model = model, data = data, formula = formula, weights = weights, ...)
  cases[[length(cases) + 1]] <<- Filter(Negate(is.null), c(case, fit(as.formula(formula), table, ...)))
}

finish <- function(start, score) {
  information <- function(at) -numDeriv::jacobian(score, at)
  at <- start
  for (i in 1:5) at <- at + solve(information(at), score(at))
  covariance <- solve(information(at))
  stopifnot(max(abs(at - start) / sqrt(diag(covariance))) < 1e-2)
  list(estimates = unname(at), errors = sqrt(diag(covariance)), covariance = covariance[1, ])
}

with_figures <- function(fit, probabilities, y, w, null_deviance) {
  deviance <- -2 * sum(w * log(probabilities[cbind(seq_along(y), as.integer(y))]))
  predicted <- factor(max.col(probabilities, "first"), seq_len(nlevels(y)))
  c(fit, list(
    deviance = deviance, null_deviance = null_deviance, aic = deviance + 2 * length(fit$estimates),
    probabilities = c(t(probabilities[1:3, ])), confusion = c(t(xtabs(w ~ y + predicted)))
  ))
}

multinomial <- function(formula, table) {
  environment(formula) <- environment()
  run <- function(formula) {
    nnet::multinom(formula, table, weights = .w, reltol = 1e-15, maxit = 1e4, trace = FALSE)
  }
  fit <- run(formula)
  frame <- model.frame(formula, table, weights = .w)
  x <- model.matrix(formula, frame)
  y <- factor(model.response(frame))
  w <- model.weights(frame)
  probabilities <- function(beta) prop.table(exp(x %*% cbind(0, matrix(beta, ncol(x)))), 1)
  score <- function(beta) c(crossprod(x, w * (nnet::class.ind(y) - probabilities(beta)))[, -1])
  exact <- finish(c(t(coef(fit))), score)
  totals <- tapply(w, y, sum)
  shares <- if (attr(terms(frame), "intercept")) totals / sum(w) else 1 / nlevels(y)
  with_figures(exact, probabilities(exact$estimates), y, w, -2 * sum(totals * log(shares)))
}

ordinal <- function(formula, table) {
  formula[[2]] <- call("factor", formula[[2]])
  environment(formula) <- environment()
  frame <- model.frame(formula, table, weights = .w)
  y <- model.response(frame)
  w <- model.weights(frame)
  offset <- if (is.null(model.offset(frame))) 0 * w else model.offset(frame)
  refine <- function(x, start) {
    cuts <- ncol(x) + seq_len(nlevels(y) - 1)
    cumulative <- function(at) {
      eta <- drop(x %*% at[-cuts]) + offset
      plogis(outer(-eta, c(-Inf, at[cuts], Inf), "+"))
    }
    probabilities <- function(at) t(apply(cumulative(at), 1, diff))
    score <- function(at) {
      density <- cumulative(at) * (1 - cumulative(at))
      own <- nnet::class.ind(y) * w / probabilities(at)
      by_cut <- (cbind(0, own) - cbind(own, 0)) * density
      c(-crossprod(x, rowSums(by_cut)), colSums(by_cut)[2:nlevels(y)])
    }
    exact <- finish(start(score), score)
    function(null_deviance) with_figures(exact, probabilities(exact$estimates), y, w, null_deviance)
  }
  x <- model.matrix(formula, frame)[, -1, drop = FALSE]
  shares <- qlogis(head(cumsum(tapply(w, y, sum)), -1) / sum(w)) + weighted.mean(offset, w)
  null <- refine(x[, 0], function(score) {
    for (i in 1:10) shares <- shares - solve(numDeriv::jacobian(score, shares), score(shares))
    shares
  })
  fit <- polr(formula, table, weights = .w, start = c(0 * x[1, ], shares), control = list(reltol = 1e-15, maxit = 1e4))
  refine(x, function(score) c(coef(fit), fit$zeta))(null(NA)$deviance)
}

tight <- glm.control(1e-14, 200)
converged <- function(formula, table, family) {
  environment(formula) <- environment()
  table$.start <- mean(eval(formula[[2]], table), na.rm = TRUE)
  fit <- glm(formula, family, table, weights = .w, control = tight, mustart = .start)
  for (i in 1:20) fit <- glm(formula, family, table, weights = .w, control = tight, start = coef(fit))
  fit
}
figures <- function(fit, dispersion = NULL) {
  summary <- summary(fit, dispersion = dispersion)
  list(
    estimates = unname(coef(fit)), errors = unname(coef(summary)[, 2]), p_values = unname(coef(summary)[, 4]),
    deviance = deviance(fit), null_deviance = fit$null.deviance, dispersion = summary$dispersion
  )
}

one_versus_rest <- function(formula, table) {
  y <- factor(eval(formula[[2]], table))
  fits <- lapply(levels(y), function(class) {
    converged(update(formula, .is ~ .), cbind(table, .is = y == class), binomial())
  })
  all <- function(figure) unlist(lapply(fits, function(fit) figures(fit)[[figure]]))
  list(
    estimates = all("estimates"), errors = all("errors"),
    deviance = sum(all("deviance")), null_deviance = sum(all("null_deviance")),
    probabilities = c(t(prop.table(sapply(fits, fitted), 1)[1:3, ]))
  )
}

negative_binomial <- function(formula, table, link = "log") {
  environment(formula) <- environment()
  first <- do.call(glm.nb, list(formula, table, weights = table$.w, link = link, control = glm.control(1e-12, 200)))
  theta <- first$theta
  for (i in 1:10) {
    fit <- converged(formula, table, negative.binomial(theta, link))
    theta <- suppressWarnings(theta.ml(fit$y, fitted(fit), weights = fit$prior.weights, limit = 50, eps = 1e-13))
  }
  stopifnot(abs(theta / first$theta - 1) < 1e-5)
  c(figures(fit, 1), list(theta = c(theta), theta_error = attr(theta, "SE"), aic = AIC(first)))
}

# logistf gives up on limits that are far out, so they are found here and checked where it has them.
firth <- function(formula, table) {
  environment(formula) <- environment()
  fit <- suppressWarnings(logistf::logistf(formula, table,
    weights = .w, control = logistf::logistf.control(maxit = 1e4, lconv = 1e-12, gconv = 1e-10, xconv = 1e-10),
    plcontrol = logistf::logistpl.control(maxit = 1e3, lconv = 1e-10, xconv = 1e-10)
  ))
  x <- model.matrix(formula, table)
  offset <- model.offset(model.frame(formula, table))
  eta <- function(beta) drop(x %*% beta) + if (is.null(offset)) 0 else offset
  weighted <- function(beta) qr(x * sqrt(table$.w * dlogis(eta(beta))), tol = 0)
  penalised <- function(beta) {
    sum(table$.w * plogis((2 * fit$y - 1) * eta(beta), log.p = TRUE)) + sum(log(abs(diag(qr.R(weighted(beta))))))
  }
  covariance <- chol2inv(qr.R(weighted(coef(fit))))
  limit <- function(j, side, level) {
    root <- t(chol(solve(solve(covariance)[-j, -j])))
    excess <- function(change) {
      beta <- function(z) coef(fit) + change * covariance[, j] / covariance[j, j] + append(root %*% z, 0, j - 1)
      control <- list(fnscale = -1, reltol = 1e-16, maxit = 1e3, ndeps = rep(1e-5, ncol(root)))
      best <- optim(0 * root[, 1], function(z) penalised(beta(z)), method = "BFGS", control = control)
      2 * (penalised(coef(fit)) - best$value) - qchisq(level, 1)
    }
    far <- side * sqrt(covariance[j, j])
    while (excess(far) < 0) far <- 1.5 * far
    coef(fit)[[j]] + uniroot(excess, sort(c(0, far)), tol = 1e-13)$root
  }
  limits <- function(level) c(sapply(seq_len(ncol(x)), function(j) c(limit(j, -1, level), limit(j, 1, level))))
  theirs <- c(rbind(fit$ci.lower, fit$ci.upper))
  stopifnot((abs(limits(0.95) / theirs - 1) < 1e-6)[c(t(fit$pl.iter[, 1:2])) < 1e3])
  list(
    estimates = unname(coef(fit)), errors = sqrt(diag(covariance)), p_values = unname(fit$prob),
    limits = limits(0.95), limits_80 = limits(0.8), penalised_log_likelihood = unname(fit$loglik["full"])
  )
}

# The density as a Poisson mixture of Gamma densities, summed term by term.
tweedie_log_density <- function(y, mu, dispersion, power) {
  count <- mu^(2 - power) / (dispersion * (2 - power))
  if (y == 0) return(-count)
  j <- 1:5000
  scale <- dispersion * (power - 1) * mu^(power - 1)
  terms <- dpois(j, count, log = TRUE) + dgamma(y, j * (2 - power) / (power - 1), scale = scale, log = TRUE)
  max(terms) + log(sum(exp(terms - max(terms))))
}

plain <- function(formula, table, family, link, parameter = NULL) {
  fit <- converged(formula, table, switch(family,
    exponential = Gamma(link),
    "negative-binomial" = negative.binomial(parameter, link),
    tweedie = statmod::tweedie(parameter, 0),
    get(family)(link)
  ))
  w <- fit$prior.weights
  log_likelihood <- switch(family,
    exponential = sum(dexp(fit$y, 1 / fitted(fit), log = TRUE)),
    "negative-binomial" = sum(w * dnbinom(fit$y, parameter, mu = fitted(fit), log = TRUE)),
    tweedie = sum(mapply(tweedie_log_density, fit$y, fitted(fit), deviance(fit) / nobs(fit) / w, parameter))
  )
  is_fixed <- family %in% c("exponential", "negative-binomial")
  c(figures(fit, if (is_fixed) 1), list(log_likelihood = log_likelihood))
}

add("multinomial", "birthwt", "race ~ age + lwt + smoke + factor(ui)", fit = multinomial)
add("multinomial", "airquality", "Month ~ Wind + Temp", fit = multinomial)
add("multinomial", "quine", "Age ~ Eth + Sex * log(Days + 1)", fit = multinomial)
add("multinomial", "Insurance", "Age ~ Group + factor(District)", "Claims", fit = multinomial)
add("multinomial", "warpbreaks", "tension ~ wool + log(breaks) - 1", fit = multinomial)
add("multinomial", "Pima.tr", "type ~ glu + bmi", fit = multinomial)
add("ordinal", "birthwt", "ftv ~ age + factor(race) + smoke", fit = ordinal)
add("ordinal", "airquality", "Month ~ Wind + Temp", fit = ordinal)
add("ordinal", "Insurance", "District ~ Group + Age", "Claims", fit = ordinal)
add("ordinal", "mtcars", "carb ~ wt + am + offset(hp / 50)", fit = ordinal)
add("one-versus-rest", "birthwt", "race ~ age + lwt + smoke", fit = one_versus_rest)
add("one-versus-rest", "Insurance", "Age ~ Group", "Claims", fit = one_versus_rest)
add("negative-binomial", "warpbreaks", "breaks ~ wool * tension", fit = negative_binomial)
add("negative-binomial", "warpbreaks", "breaks ~ wool + tension", link = "sqrt", fit = negative_binomial)
add("negative-binomial", "airquality", "Ozone ~ Wind + Temp", "Day", fit = negative_binomial)
add("negative-binomial", "birthwt", "ftv ~ age + ht", fit = negative_binomial)
add("negative-binomial", "Insurance", "Claims ~ Group + offset(log(Holders))", fit = negative_binomial)
add("firth", "birthwt", "low ~ lwt + smoke + factor(ftv)", fit = firth)
add("firth", "mtcars", "am ~ wt + qsec", fit = firth)
add("firth", "mtcars", "vs ~ mpg + factor(gear)", "carb", fit = firth)
add("firth", "birthwt", "low ~ smoke + ht + offset(lwt / 100)", fit = firth)
add("firth", "mtcars", "am ~ drat + wt - 1", fit = firth)
add("glm", "warpbreaks", "breaks ~ wool + tension", family = "quasipoisson", link = "log", fit = plain)
add("glm", "Insurance", "I(Claims / Holders) ~ Group + Age", "Holders", family = "quasibinomial", link = "logit", fit = plain)
add("glm", "airquality", "Ozone ~ Wind + Temp", family = "exponential", link = "log", fit = plain)
add("glm", "trees", "Height ~ Girth", family = "exponential", link = "inverse", fit = plain)
add("glm", "birthwt", "ftv ~ age + ht", "race", family = "negative-binomial", link = "log", parameter = 2.5, fit = plain)
for (power in c(1.1, 1.5, 1.9)) {
  add("glm", "birthwt", "I(ftv * lwt) ~ age + ht", "race", family = "tweedie", link = "log", parameter = power, fit = plain)
}

lines <- vapply(cases, jsonlite::toJSON, "", auto_unbox = TRUE, digits = I(13))
writeLines(c("[", paste(lines, collapse = ",\n"), "]"), "tests/expected/models.json")
