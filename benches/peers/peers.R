# Times one R peer: Rscript peers.R PEER DESCRIPTION. Prints the result as JSON.

arguments <- commandArgs(trailingOnly = TRUE)
peer <- arguments[1]
work <- jsonlite::fromJSON(arguments[2])
family <- switch(work$family, binomial = binomial(), poisson = poisson(), gamma = Gamma("log"))
doubles <- function(path) readBin(path, "double", file.size(path) / 8)
threads <- parallel::detectCores()

if (is.null(work$csv)) {
  x <- matrix(doubles(work$x), work$n, byrow = TRUE)
  y <- doubles(work$y)
  if (peer != "glmnet") x <- cbind(1, x)
} else {
  read <- function() data.table::fread(work$csv, stringsAsFactors = TRUE, nThread = threads)
  table <- read()
  absorbed <- as.formula(paste(
    "y ~", paste(work$numbers, collapse = " + "), "|", paste(work$factors, collapse = " + ")
  ))
}

fit <- switch(peer,
  "R glm" = function() glm.fit(x, y, family = family)$coefficients,
  fastglm = function() fastglm::fastglmPure(x, y, family, method = 2)$coefficients,
  speedglm = function() speedglm::speedglm.wfit(y, x, family = family, method = "Cholesky", sparse = FALSE)$coefficients,
  # fixest absorbs the factors and the intercept, so only the numbers' slopes can be compared.
  fixest = function() {
    rows <- if (is.null(work$from_file)) table else read()
    c(NA, coef(fixest::feglm(absorbed, rows, family, nthreads = threads, notes = FALSE)))
  },
  glmnet = function() {
    path <- glmnet::glmnet(x, y, "binomial", lambda = doubles(work$penalties))
    c(path$a0[100], path$beta[, 100])
  }
)

# The least seconds of at least two runs that fill at least two seconds.
now <- function() as.numeric(Sys.time())
best <- Inf
runs <- 0
began <- now()
while (runs < 2 || now() - began < 2) {
  start <- now()
  coefficients <- fit()
  best <- min(best, now() - start)
  runs <- runs + 1
}

version <- as.character(packageVersion(if (peer == "R glm") "stats" else peer))
result <- list(seconds = best, coefficients = I(as.numeric(coefficients)), version = version)
cat(jsonlite::toJSON(result, auto_unbox = TRUE, digits = NA, na = "null"), "\n")
