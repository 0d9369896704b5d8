# The values in tests/two_classes/measures.rs and labels.rs. Run from the repository's root.
options(digits = 15)
pima <- read.csv("tests/data/Pima.tr.csv")
y <- as.numeric(pima$type == "Yes")

# Any score with many ties will do.
p <- pima$age / 100
print(table(y, p >= 0.3))
print(c(
  log_loss = -mean(dbinom(y, 1, p, log = TRUE)),
  brier = mean((y - p)^2),
  area = unname(wilcox.test(p[y == 1], p[y == 0], exact = FALSE)$statistic) / sum(y) / sum(1 - y)
))
cuts <- sort(unique(p))
print(cuts[which.max(sapply(cuts, \(t) mean(p[y == 1] >= t) - mean(p[y == 0] >= t)))])
for (rows in split(seq_along(p), cut(p, 0:5 / 5), drop = TRUE)) {
  wilson <- suppressWarnings(prop.test(sum(y[rows]), length(rows), correct = FALSE))$conf.int
  print(c(length(rows), mean(p[rows]), mean(y[rows]), wilson))
}

fit <- glm(y ~ glu + bmi, binomial, pima, control = list(epsilon = 1e-14))
print(coef(fit))
print(table(y, fitted(fit) >= 0.3))
print(c(log_loss = deviance(fit) / 2 / length(y), brier = mean((y - fitted(fit))^2)))
