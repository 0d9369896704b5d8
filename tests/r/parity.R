# Writes tests/expected/parity.json: every family with its usual links, each with and without
# weights, frequencies and an offset. Run from the repository's root: Rscript tests/r/parity.R

source("tests/r/reference.R")

read_set <- function(name) na.omit(read.csv(file.path("tests/data", paste0(name, ".csv"))))
from_formula <- function(formula, name, ...) {
  data <- read_set(name)
  x <- model.matrix(formula, data)[, -1, drop = FALSE]
  c(list(x = unname(x), y = eval(formula[[2]], data)), lapply(eval(substitute(alist(...))), eval, data))
}

sets <- list(
  airquality = from_formula(Ozone ~ Solar.R + Temp, "airquality"),
  birthwt = from_formula(low ~ age + lwt + smoke, "birthwt", groups = race - 1),
  insurance = from_formula(Claims ~ Group + Age, "Insurance", groups = District - 1, offset = log(Holders)),
  menarche = from_formula(Menarche / Total ~ Age, "menarche", trials = Total),
  menarche_weighted = from_formula(Menarche / Total ~ Age, "menarche", weights = Total),
  mtcars = from_formula(mpg ~ wt + hp, "mtcars", groups = cyl / 2 - 2),
  pima = from_formula((type == "Yes") + 0 ~ npreg + glu + bp + bmi + ped + age, "Pima.tr"),
  quine = from_formula(Days ~ Eth + Sex + Lrn, "quine", groups = as.integer(factor(Age)) - 1),
  trees = from_formula(Volume ~ Girth + Height, "trees"),
  warpbreaks = from_formula(breaks ~ wool, "warpbreaks", groups = as.integer(factor(tension)) - 1)
)

models <- function(set, family, links, parameter = NULL) {
  lapply(links, function(link) Filter(length, list(set = set, family = family, link = link, parameter = parameter)))
}
binary_links <- c("logit", "probit", "cloglog", "loglog", "cauchit")
all_models <- c(
  models("mtcars", "gaussian", c("identity", "log", "inverse", "sqrt")),
  models("birthwt", "binomial", binary_links),
  models("pima", "binomial", "logit"),
  models("menarche", "binomial", binary_links),
  models("menarche_weighted", "binomial", "logit"),
  models("menarche", "quasibinomial", c("logit", "probit")),
  models("warpbreaks", "poisson", c("log", "identity", "sqrt", "cube-root")),
  models("insurance", "poisson", "log"),
  models("quine", "quasipoisson", "log"),
  models("quine", "negative-binomial", c("log", "sqrt"), 1.25),
  models("quine", "tweedie", "log", 1.5),
  models("trees", "gamma", c("inverse", "negative-inverse", "log", "identity", "cube-root")),
  models("airquality", "gamma", "log"),
  models("mtcars", "inverse-gaussian", c("inverse-squared", "inverse", "log", "identity")),
  models("airquality", "exponential", c("inverse", "log"))
)

# What each variant adds to a data set. tests/glm/parity.rs repeats each pattern down the rows.
variants <- function(model, set) {
  # R rounds binomial trials in its AIC, so those weights are whole.
  weights <- if (grepl("binomial$", model$family)) c(1, 3, 2, 0, 1) else c(1, 2.5, 0.4, 0, 1.3)
  frequencies <- c(2, 1, 0, 3, 1, 1, 4)
  size <- abs(r_link(model$link)$linkfun(max(mean(set$y), 0.8)))
  offset <- signif(c(0.02, -0.01, 0, 0.05) * size, 2)
  all <- list(
    plain = list(), weights = list(weights = weights), frequencies = list(frequencies = frequencies),
    offset = list(offset = offset),
    everything = list(weights = weights, frequencies = frequencies, offset = offset)
  )
  # A null model with no coefficient needs a link that is defined at zero.
  if (model$link %in% c(binary_links, "log")) all$no_intercept <- list(intercept = FALSE)
  lapply(all, function(variant) variant[setdiff(names(variant), names(set))])
}

cases <- list()
for (model in all_models) {
  set <- sets[[model$set]]
  all <- variants(model, set)
  for (name in names(all)[names(all) == "plain" | lengths(all) > 0]) {
    added <- lapply(all[[name]], function(value) if (is.logical(value)) value else rep_len(value, length(set$y)))
    key <- paste(model$family, model$link, model$set, name)
    cases[[key]] <- c(model, all[[name]], list(expect = reference(model, c(set, added))))
  }
}
write_entries(sets, "tests/expected/parity_sets.json")
write_entries(cases, "tests/expected/parity.json")
