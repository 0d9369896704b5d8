# Firth's 95% limits for the second slope, whose penalised profile has several ridges, for tests/models/firth.rs.
# Each point of a profile is the best of many random starts.
set.seed(1)
x <- cbind(
  1,
  c(0.8, 1.4, -0.1, -0.6, 0, -0.8, -0.9, -1.1, -1.7, -0.4),
  c(1.2, 0, 0.5, -2.1, 0.5, 0.6, -0.6, -0.8, 2.1, 1.8),
  c(0.7, -1.4, 0.4, 2.1, -0.6, 1, -0.7, -0.1, -1.4, -0.4)
)
y <- c(1, 1, 1, 0, 1, 1, 1, 1, 0, 1)
loss <- function(beta) {
  eta <- drop(x %*% beta)
  root <- qr.R(qr(x * sqrt(dlogis(eta)), tol = 0))
  min(1e6, -sum(plogis((2 * y - 1) * eta, log.p = TRUE)) - sum(log(abs(diag(root)))))
}
least <- function(f, size, spread) {
  fits <- replicate(200, nlminb(rnorm(size, 0, spread * runif(1)), f), simplify = FALSE)
  fits[[which.min(sapply(fits, `[[`, "objective"))]]
}
best <- least(loss, 4, 1)
excess <- function(value) {
  held <- least(function(rest) loss(append(rest, value, 2)), 3, 8)
  2 * (held$objective - best$objective) - qchisq(0.95, 1)
}
limit <- function(side) uniroot(excess, side * c(1.2, 2.5), tol = 1e-7)$root
cat(sprintf("[%.6f, %.6f]\n", limit(-1), limit(1)))
