# Times the R peers. Answers each description on standard input with a line of JSON.

threads <- parallel::detectCores()
data.table::setDTthreads(threads)
doubles <- function(path) readBin(path, "double", file.size(path) / 8)
ns <- splines::ns

# R has no name for the link whose mean is shift + sign * (the named link's mean at -eta).
mirrored <- function(name, shift, sign) {
  link <- make.link(name)
  modifyList(link, list(
    linkfun = function(mu) -link$linkfun(sign * (mu - shift)),
    linkinv = function(eta) shift + sign * link$linkinv(-eta),
    mu.eta = function(eta) -sign * link$mu.eta(-eta),
    name = paste("mirrored", name)
  ))
}

family_of <- function(work) {
  name <- if (is.null(work$link)) if (work$family == "binomial") "logit" else "log" else work$link
  link <- switch(name,
    loglog = mirrored("cloglog", 1, -1),
    "negative-inverse" = mirrored("inverse", 0, 1),
    "inverse-squared" = make.link("1/mu^2"),
    "power(0.25)" = power(0.25),
    make.link(name)
  )
  switch(work$family,
    gaussian = gaussian(link), poisson = poisson(link), gamma = Gamma(link),
    "inverse-gaussian" = inverse.gaussian(link), binomial = binomial(link)
  )
}

# The rows as a table, and as a matrix with and without ones. Each is made when first used.
load <- function(work) {
  rows <- new.env()
  if (is.null(work$csv)) {
    rows$x <- matrix(doubles(work$x), work$n, byrow = TRUE)
    vectors <- lapply(work[intersect(names(work), c("y", "weights", "offset", "cluster"))], doubles)
    columns <- function() setNames(as.data.frame(rows$x), paste0("x", seq_len(work$p)))
    delayedAssign("table", cbind(columns(), vectors), assign.env = rows)
  } else {
    rows$table <- vectors <- data.table::fread(work$csv, stringsAsFactors = TRUE)
    delayedAssign("x", as.matrix(vectors[, seq_len(work$p), with = FALSE]), assign.env = rows)
  }
  delayedAssign("design", cbind(1, rows$x), assign.env = rows)
  list2env(as.list(vectors)[intersect(names(vectors), c("y", "weights", "offset", "cluster"))], rows)
}

# What each peer does for each task. `fit` takes the rows. Where `then` follows it, only that is
# timed, unless the rows come from a file. A model that is `saved` is never timed.
calls <- function(work) {
  family <- family_of(work)
  formula <- as.formula(c(work$formula, "y ~ .")[1], environment())
  by_matrix <- function(rows, ...) glm.fit(rows$design, rows$y, rows$weights, offset = rows$offset, family = family, ...)
  by_formula <- function(rows) glm(formula, family, rows$table)
  by_fixest <- function(rows) fixest::feglm(formula, rows$table, family, nthreads = threads, notes = FALSE)
  after <- function(then, fit = by_formula) list(fit = fit, then = then)
  errors <- function(covariance) sqrt(diag(covariance))
  as_factor <- function(rows) transform(rows$table, y = factor(y))
  written <- function(table) {
    if (!is.null(work$out)) data.table::fwrite(table, work$out)
    table[[length(table)]][1:100]
  }
  firth <- function(rows, pl) logistf::logistf(formula, rows$table, pl = pl)

  switch(paste(work$contestant, work$task),
    "R glm fit" = ,
    "R glm column-major" = function(rows) by_matrix(rows)$coefficients,
    "fastglm fit" = function(rows) fastglm::fastglmPure(rows$design, rows$y, family, method = 2)$coefficients,
    "speedglm fit" = function(rows) speedglm::speedglm.wfit(rows$y, rows$design, family = family, method = "Cholesky", sparse = FALSE)$coefficients,
    # fixest absorbs the factors and the intercept, so only the numbers' slopes can be compared.
    "fixest fit" = {
      formula <- as.formula(paste("y ~", paste(work$numbers, collapse = " + "), "|", paste(work$factors, collapse = " + ")))
      function(rows) c(NA, coef(by_fixest(rows)))
    },
    "glmnet path" = function(rows) {
      path <- glmnet::glmnet(rows$x, rows$y, "binomial", alpha = work$l1_ratio, lambda = doubles(work$penalties))
      c(path$a0[100], path$beta[, 100])
    },
    # glmnet ends a path once it levels off, so only the least held-out deviance is compared.
    "glmnet cross-validation" = function(rows) {
      min(glmnet::cv.glmnet(rows$x, rows$y, family = "binomial", foldid = rep_len(1:10, work$n))$cvm)
    },
    "nnet multinomial" = function(rows) t(coef(nnet::multinom(formula, as_factor(rows), trace = FALSE, maxit = 1000, reltol = 1e-12))),
    "MASS ordinal" = function(rows) with(MASS::polr(formula, as_factor(rows), Hess = TRUE), c(coefficients, zeta)),
    "MASS negative-binomial" = function(rows) coef(MASS::glm.nb(formula, rows$table)),
    "fixest negative-binomial" = function(rows) coef(fixest::fenegbin(formula, rows$table, nthreads = threads, notes = FALSE))[1:(work$p + 1)],
    "logistf firth" = function(rows) with(firth(rows, TRUE), rbind(ci.lower, ci.upper)),
    "logistf firth-wald" = function(rows) coef(firth(rows, FALSE)),
    "sandwich hc0" = after(function(fit, rows) errors(sandwich::sandwich(fit))),
    "sandwich hc3" = after(function(fit, rows) errors(sandwich::vcovHC(fit, "HC3"))),
    "sandwich clustered" = after(function(fit, rows) errors(sandwich::vcovCL(fit, rows$cluster))),
    "fixest hc0" = after(function(fit, rows) errors(vcov(fit, "hetero", ssc = fixest::ssc(K.adj = FALSE))), by_fixest),
    "fixest clustered" = after(function(fit, rows) errors(vcov(fit, cluster = rows$cluster, ssc = fixest::ssc(K.adj = FALSE))), by_fixest),
    "R glm profile" = after(function(fit, rows) t(confint(fit))),
    "R glm anova" = after(function(fit, rows) anova(fit)$Deviance[-1]),
    "R glm drop1" = after(function(fit, rows) drop1(fit, test = "LRT")$LRT[-1]),
    "R glm residuals" = after(function(fit, rows) residuals(fit)[1:100]),
    "R glm influence" = after(function(fit, rows) {
      each <- influence(fit, do.coef = FALSE)
      written(list(fitted(fit), each$dev.res, each$pear.res, rstandard(fit, each), each$hat, cooks.distance(fit, each)))
    }),
    # R does not say that the classes are separated, but its fit then puts every row on its side.
    "R glm separation" = function(rows) all((by_matrix(rows)$linear.predictors > 0) == rows$y),
    "R glm boundary" = function(rows) by_matrix(rows, start = c(mean(rows$y), numeric(work$p)))$deviance,
    "R glm splines" = function(rows) coef(by_formula(rows)),
    "R glm predict-one" = list(saved = by_formula, then = function(fit, rows) predict(fit, rows$table[1, ], "response")),
    "R glm predict" = list(saved = by_formula, then = function(fit, rows) written(list(predict(fit, rows$table, "response")))),
    "R glm many-fits" = function(rows) {
      design <- rows$design
      one <- function(last) glm.fit(design[last - 99:0, ], rows$y[last - 99:0], family = family)$coefficients
      parallel::mclapply(seq(100, work$n, 100), one, mc.cores = threads)[[1]]
    },
    stop("no call for ", work$contestant, " and ", work$task)
  )
}

timed_call <- function(work) {
  call <- calls(work)
  from_file <- !is.null(work$from_file)
  if (!from_file || is.list(call) && !is.null(call$saved)) rows <- load(work)
  current <- if (from_file) function() load(work) else function() rows
  if (is.function(call)) return(function() call(current()))
  model <- if (!is.null(call$saved)) call$saved(rows) else if (!from_file) call$fit(rows)
  function() {
    rows <- current()
    call$then(if (is.null(model)) call$fit(rows) else model, rows)
  }
}

# The least seconds of at least two runs that fill the window.
measure <- function(work) {
  call <- timed_call(work)
  now <- function() as.numeric(Sys.time())
  times <- c()
  began <- now()
  while (length(times) < 2 || now() - began < work$window) {
    start <- now()
    values <- call()
    times[length(times) + 1] <- now() - start
  }
  version <- packageVersion(if (work$contestant == "R glm") "stats" else work$contestant)
  list(seconds = min(times), values = I(as.numeric(values)), version = as.character(version))
}

input <- file("stdin", "r")
while (length(line <- readLines(input, 1))) {
  work <- jsonlite::fromJSON(line)
  result <- suppressMessages(suppressWarnings(measure(work)))
  cat(jsonlite::toJSON(result, auto_unbox = TRUE, digits = NA, na = "null"), "\n")
  flush(stdout())
  invisible(gc())
}
