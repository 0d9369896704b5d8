# The values in tests/two_classes/sur_candes.rs and correction.rs. Run from the repository's root.
# The equations are integrated as they stand, by Gauss-Hermite in two dimensions, which shares
# nothing with the library's method.
options(digits = 12)
rule <- statmod::gauss.quad.prob(120, "normal")
z1 <- rep(rule$nodes, each = 120)
z2 <- rep(rule$nodes, 120)
w <- rep(rule$weights, each = 120) * rep(rule$weights, 120)

fitted_logit <- function(u, y, lambda) {
  low <- u - lambda
  high <- u + lambda
  for (i in 1:55) {
    eta <- (low + high) / 2
    above <- eta > u + lambda * (y - plogis(eta))
    high[above] <- eta[above]
    low[!above] <- eta[!above]
  }
  eta
}

# v is alpha, sigma, lambda and the fitted intercept.
equations <- function(v, kappa, signal, intercept) {
  u <- v[4] + v[1] * sqrt(signal) * z1 + v[2] * sqrt(kappa) * z2
  sums <- 0
  for (y in 0:1) {
    mu <- plogis(fitted_logit(u, y, v[3]))
    r <- y - mu
    chance <- w * dbinom(y, 1, plogis(intercept + sqrt(signal) * z1))
    sums <- sums + colSums(chance * cbind((v[3] * r)^2, z1 * r, 1 / (1 + v[3] * mu * (1 - mu)), r))
  }
  unname(sums - c((kappa * v[2])^2, 0, 1 - kappa, 0))
}

newton <- function(f, v) {
  for (i in 1:12) {
    value <- f(v)
    jacobian <- sapply(seq_along(v), \(j) (f(replace(v, j, v[j] + 1e-6)) - value) / 1e-6)
    v <- v - solve(jacobian, value)
  }
  stopifnot(max(abs(f(v))) < 1e-12)
  v
}
print(newton(\(v) equations(v, 0.2, 5, 1), c(1.5, 5, 3.5, 1.5)))
print(newton(\(v) equations(v, 0.1, 1, -2), c(1.2, 3.8, 1.3, -2.4)))

limit <- function(signal, intercept) {
  psi <- \(a) (1 + a^2) * pnorm(a) + a * dnorm(a)
  risk <- \(t) integrate(\(x) {
    p <- plogis(intercept + sqrt(signal) * x)
    dnorm(x) * (p * psi(t[1] + t[2] * x) + (1 - p) * psi(-t[1] - t[2] * x))
  }, -12, 12, rel.tol = 1e-12)$value
  optim(c(0, 0), risk, method = "BFGS", control = list(reltol = 1e-15))$value
}
print(c(limit(5, 0), limit(1, -2), limit(100, 3)))

# The whole correction for the Pima data: v gains the variance and the mean of the true logits.
pima <- read.csv("tests/data/Pima.tr.csv", stringsAsFactors = TRUE)
fit <- glm(type ~ ., binomial, pima, control = list(epsilon = 1e-14))
fit <- update(fit, start = coef(fit))
x <- model.matrix(fit)
q <- rowSums(x %*% vcov(fit) * x)
logits <- predict(fit) - q * (fit$y - fitted(fit)) / (1 - fit$weights * q)
kappa <- 7 / 200
v <- newton(\(v) c(
  equations(v[1:4], kappa, v[5], v[6]),
  v[1]^2 * v[5] + kappa * v[2]^2 - mean((logits - mean(logits))^2),
  sum(w * plogis(v[6] + sqrt(v[5]) * z1)) - mean(fit$y)
), c(1.05, 2.7, 0.25, -1, 2.4, -1))
slopes <- coef(fit)[-1] / v[1]
tau <- sigma(lm(glu ~ . - type, pima))
rescaled <- drop1(fit, "glu", test = "LRT")$LRT[2] / (kappa * v[2]^2 / v[3])
print(c(
  alpha = v[1], signal = v[5], intercept = v[6] - sum(colMeans(x)[-1] * slopes), slopes["glu"],
  std_error = v[2] / (v[1] * tau * sqrt(200)), statistic = rescaled,
  p_value = pchisq(rescaled, 1, lower.tail = FALSE)
))
