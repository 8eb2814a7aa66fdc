# Times glmnet on the arrays that peers.py wrote to a folder, and prints the result as JSON.
suppressMessages(library(glmnet))
folder <- commandArgs(trailingOnly = TRUE)[1]
job <- jsonlite::fromJSON(file.path(folder, "job.json"))
X <- matrix(readBin(file.path(folder, "X.bin"), "double", job$n * job$p), job$n, job$p)
# glmnet refuses a time of 0, and only the order of the times counts.
y <- if (job$family == "cox") survival::Surv(job$y[, 1] + 1, job$y[, 2]) else job$y
set.seed(0)
fit <- if (job$folds > 0) {
  # Stratified: each class, or the events, are dealt out to the folds in turn.
  folds <- rep_len(seq_len(job$folds), job$n)[order(order(job$strata, runif(job$n)))]
  function() cv.glmnet(X, y, family = job$family, alpha = job$l1_ratio, foldid = folds)
} else {
  function() glmnet(X, y, family = job$family, alpha = job$l1_ratio)
}
first <- system.time(model <- suppressWarnings(fit()))[["elapsed"]]
path <- if (job$folds > 0) model$glmnet.fit else model
# A long call needs no warm-up.
seconds <- if (job$repeats == 1 && first > 2) first else vapply(seq_len(job$repeats), function(repetition) {
  gc()
  start <- Sys.time()
  fit()
  as.numeric(Sys.time() - start, units = "secs")
}, 0)
cat(jsonlite::toJSON(auto_unbox = TRUE, digits = NA, null = "null", list(
  seconds = median(seconds), alphas = path$lambda, n_genes = tail(path$df, 1),
  version = as.character(packageVersion("glmnet")),
  weights = if (job$folds > 0) {
    coefs <- coef(model, s = "lambda.min")
    unlist(lapply(if (is.list(coefs)) coefs else list(coefs), function(it) tail(it[, 1], job$p)), use.names = FALSE)
  }
)))
