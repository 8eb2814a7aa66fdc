# Times glmnet on the arrays that peers.py wrote to a folder, and prints the result as JSON.
suppressMessages(library(glmnet))
folder <- commandArgs(trailingOnly = TRUE)[1]
job <- jsonlite::fromJSON(file.path(folder, "job.json"))
X <- matrix(readBin(file.path(folder, "X.bin"), "double", job$n * job$p), job$n, job$p)
set.seed(0)
fit <- if (job$folds > 0) {
  # Stratified: each class is dealt out to the folds in turn.
  folds <- rep_len(seq_len(job$folds), job$n)[order(order(job$y, runif(job$n)))]
  function() cv.glmnet(X, job$y, family = "binomial", alpha = job$l1_ratio, foldid = folds)
} else {
  function() glmnet(X, job$y, family = "binomial", alpha = job$l1_ratio)
}
model <- suppressWarnings(fit())
path <- if (job$folds > 0) model$glmnet.fit else model
seconds <- vapply(seq_len(job$repeats), function(repetition) {
  gc()
  start <- Sys.time()
  fit()
  as.numeric(Sys.time() - start, units = "secs")
}, 0)
cat(jsonlite::toJSON(auto_unbox = TRUE, digits = NA, null = "null", list(
  seconds = median(seconds), alphas = path$lambda, n_genes = tail(path$df, 1),
  version = as.character(packageVersion("glmnet")),
  weights = if (job$folds > 0) coef(model, s = "lambda.min")[-1]
)))
