# Reference fits, shared by parity.R and hard.R.
#
# A problem is a list of a matrix `x` (no column of ones) and `y`, and optionally `groups` (a factor's
# codes from 0, whose dummies follow x), `weights`, `trials`, `frequencies`, `offset` and `intercept`.
# A model is a list of `family`, `link` and, for two families, `parameter`.

custom_link <- function(name, linkfun, linkinv, mu.eta) {
  link <- list(linkfun = linkfun, linkinv = linkinv, mu.eta = mu.eta, name = name)
  structure(c(link, valideta = function(eta) TRUE), class = "link-glm")
}

r_link <- function(name) {
  switch(name,
    "inverse-squared" = make.link("1/mu^2"),
    "cube-root" = power(1 / 3),
    "loglog" = custom_link(
      name, function(mu) -log(-log(mu)), function(eta) exp(-exp(-eta)),
      function(eta) exp(-eta - exp(-eta))
    ),
    "negative-inverse" = custom_link(
      name, function(mu) -1 / mu, function(eta) -1 / eta, function(eta) 1 / eta^2
    ),
    make.link(name)
  )
}

r_family <- function(model) {
  family <- switch(model$family,
    "gamma" = ,
    "exponential" = Gamma(),
    "inverse-gaussian" = inverse.gaussian(),
    "negative-binomial" = MASS::negative.binomial(model$parameter),
    "tweedie" = statmod::tweedie(var.power = model$parameter),
    get(model$family)()
  )
  link <- r_link(model$link)
  parts <- c("linkfun", "linkinv", "mu.eta", "valideta")
  family[parts] <- link[parts]
  family$link <- link$name
  if (model$family == "inverse-gaussian") family$validmu <- function(mu) all(mu > 0)
  family
}

# The coefficients at which the score vanishes. glm's own test stops a few digits short under a
# non-canonical link, and its steps can cycle, so descend with step halving and finish by Newton.
optimum <- function(x, y, w, offset, family, start) {
  if (ncol(x) == 0) return(numeric(0))
  predictor <- function(beta) drop(x %*% beta) + offset
  deviance <- function(beta) {
    mu <- suppressWarnings(family$linkinv(predictor(beta)))
    valid <- all(is.finite(mu)) && family$valideta(predictor(beta)) && family$validmu(mu)
    if (valid) sum(family$dev.resids(y, mu, w)) else Inf
  }
  terms <- function(beta) {
    eta <- predictor(beta)
    mu <- family$linkinv(eta)
    slope <- w * family$mu.eta(eta) / family$variance(mu)
    list(score = drop(crossprod(x, slope * (y - mu))), root = qr.R(qr(x * sqrt(slope * family$mu.eta(eta)), tol = 0)))
  }
  beta <- start
  stopifnot(is.finite(deviance(beta)))
  for (i in 1:500) {
    at <- terms(beta)
    step <- drop(chol2inv(at$root) %*% at$score)
    if (sum(step * at$score) < 1e-10 * deviance(beta)) break
    while (deviance(beta + step) > deviance(beta) || is.infinite(deviance(beta + 1.5 * step))) step <- step / 2
    beta <- beta + step
  }
  # Differences are taken in coordinates where the information is the identity.
  unit <- backsolve(terms(beta)$root, diag(ncol(x)))
  size <- sqrt(deviance(beta) / length(y))
  score <- function(z) drop(crossprod(unit, terms(beta + drop(unit %*% z))$score))
  for (i in 1:6) {
    slopes <- apply(diag(1e-5 * size, ncol(x)), 2, function(h) (score(-h) - score(h)) / (2e-5 * size))
    beta <- beta + drop(unit %*% solve(slopes, score(0 * beta)))
  }
  stopifnot(max(abs(score(0 * beta))) < 1e-11 * size, Re(eigen(slopes)$values) > 0)
  beta
}

# A constant mean, lifted clear of the offset where the link needs a positive predictor.
constant_start <- function(x, y, w, offset, family) {
  eta <- family$linkfun(weighted.mean(y, w))
  positive <- family$link %in% c("identity", "sqrt", "inverse", "1/mu^2", "mu^0.333")
  shift <- if (positive) min(offset) else max(offset)
  if (ncol(x)) qr.coef(qr(x), rep(eta - shift, length(y))) else numeric(0)
}

# R's figure, but for Gamma and inverse Gaussian weights, which R counts as frequencies and glmfit
# as precisions. NULL where R has no figure to compare with.
log_likelihood <- function(model, fit, weights) {
  y <- fit$y
  mu <- fit$fitted.values
  phi <- fit$deviance / length(y) / weights
  switch(model$family,
    "gaussian" = fit$rank + 1 - fit$aic / 2,
    "gamma" = sum(dgamma(y, shape = 1 / phi, scale = mu * phi, log = TRUE)),
    "inverse-gaussian" = sum(statmod::dinvgauss(y, mu, dispersion = phi, log = TRUE)),
    "exponential" = if (all(weights == 1)) sum(dexp(y, 1 / mu, log = TRUE)),
    "tweedie" = NULL,
    fit$rank - fit$aic / 2
  )
}

reference <- function(model, problem) {
  n <- length(problem$y)
  column <- function(name, default) if (is.null(problem[[name]])) rep(default, n) else problem[[name]]
  intercept <- !isFALSE(problem$intercept)
  dummies <- if (!is.null(problem$groups)) model.matrix(~ factor(problem$groups))[, -1]
  # Frequencies repeat a row, and a weight of zero deletes it.
  rows <- rep(seq_len(n), column("frequencies", 1) * (column("weights", 1) > 0))
  x <- cbind(if (intercept) 1, problem$x, dummies)[rows, , drop = FALSE]
  y <- problem$y[rows]
  weights <- column("weights", 1)[rows]
  trials <- column("trials", 1)[rows]
  offset <- column("offset", 0)[rows]
  family <- r_family(model)
  response <- if (is.null(problem$trials)) y else round(trials * cbind(y, 1 - y))

  # One iteration of glm.fit from the optimum gives R's figures at the optimum.
  converged <- function(x) {
    w <- weights * trials
    beta <- optimum(x, y, w, offset, family, constant_start(x, y, w, offset, family))
    control <- list(epsilon = 1e-14, maxit = 1)
    suppressWarnings(glm.fit(x, response, weights, beta, offset = offset, family = family, control = control))
  }
  fit <- converged(x)
  null <- converged(x[, seq_len(intercept), drop = FALSE])

  fixed <- model$family %in% c("binomial", "poisson", "exponential", "negative-binomial")
  summary <- summary.glm(fit, dispersion = if (fixed) 1)
  table <- unname(summary$coefficients)
  quantile <- if (fixed) qnorm(0.95) else qt(0.95, fit$df.residual)
  likelihood <- log_likelihood(model, fit, weights)
  parameters <- fit$rank + !fixed
  Filter(length, list(
    coefficients = I(table[, 1]), standard_errors = I(table[, 2]), statistics = I(table[, 3]),
    p_values = I(table[, 4]), upper_90 = I(table[, 1] + quantile * table[, 2]),
    first_covariances = I(unname(summary$cov.scaled[1, ])), dispersion = summary$dispersion,
    deviance = fit$deviance, null_deviance = null$deviance, df_residual = fit$df.residual,
    df_null = length(y) - intercept, nobs = length(y), log_likelihood = likelihood,
    aic = 2 * parameters - 2 * likelihood, bic = log(length(y)) * parameters - 2 * likelihood,
    first_mean = unname(fit$fitted.values[1]), first_predictor = unname(fit$linear.predictors[1])
  ))
}

# A JSON object with one entry on each line.
write_entries <- function(entries, path) {
  json <- vapply(entries, jsonlite::toJSON, "", auto_unbox = TRUE, digits = I(15), na = "null")
  writeLines(c("{", paste0('"', names(entries), '":', json, c(rep(",", length(json) - 1), "")), "}"), path)
}
