# Writes the data sets in tests/data that ship with R. Run from the repository's root:
# Rscript tests/r/data.R

write_set <- function(name, package) {
  set <- getExportedValue(package, name)
  write.csv(set, file.path("tests/data", paste0(name, ".csv")), row.names = FALSE)
}
for (name in c("airquality", "iris", "mtcars", "trees", "warpbreaks")) write_set(name, "datasets")
for (name in c("birthwt", "Insurance", "menarche", "Pima.tr", "quine")) write_set(name, "MASS")
