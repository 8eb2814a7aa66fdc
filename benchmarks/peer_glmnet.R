# Times glmnet on the arrays that peers.py wrote to a folder, and prints the result as JSON.
suppressMessages(library(glmnet))
folder <- commandArgs(trailingOnly = TRUE)[1]
job <- jsonlite::fromJSON(file.path(folder, "job.json"))
X <- matrix(readBin(file.path(folder, "X.bin"), "double", job$n * job$p), job$n, job$p)
fit <- if (job$folds > 0) {
  function() cv.glmnet(X, job$y, family = "binomial", alpha = job$l1_ratio, nfolds = job$folds,
                       type.measure = "auc")$glmnet.fit
} else {
  function() glmnet(X, job$y, family = "binomial", alpha = job$l1_ratio)
}
set.seed(0)
path <- fit()
seconds <- replicate(job$repeats, {
  gc()
  start <- Sys.time()
  fit()
  as.numeric(Sys.time() - start, units = "secs")
})
cat(jsonlite::toJSON(auto_unbox = TRUE, digits = NA, list(
  seconds = median(seconds), alphas = path$lambda, n_genes = tail(path$df, 1),
  version = as.character(packageVersion("glmnet"))
)))
