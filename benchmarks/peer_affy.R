# Rscript peer_affy.R FOLDER CDF OUTPUT [justRMA]: affy's RMA of the folder's CEL files, as a table.
# Prints its seconds. The CDF is converted beforehand and untimed, as users install it ready made.
suppressMessages(library(affy))
given <- commandArgs(trailingOnly = TRUE)
converted <- paste0(given[2], ".rds")
if (!file.exists(converted)) {
  cdf <- makecdfenv::make.cdf.env(basename(given[2]), dirname(given[2]), verbose = FALSE)
  saveRDS(cdf, converted)
}
chip <- readRDS(converted)
seconds <- system.time(result <- if (length(given) > 3) {
  justRMA(celfile.path = given[1], cdfname = "chip", verbose = FALSE)
} else {
  rma(ReadAffy(celfile.path = given[1], cdfname = "chip"), verbose = FALSE)
})[["elapsed"]]
write.csv(exprs(result), given[3])
cat(seconds)
