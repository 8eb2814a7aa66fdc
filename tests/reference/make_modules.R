# Run by make_modules.py: reads the inputs as JSON from stdin, writes the answers to the named file.
inputs <- jsonlite::fromJSON(readLines("stdin", warn = FALSE), simplifyDataFrame = FALSE)

sam <- function(case) {
  data <- list(x = t(case[[1]]), y = case[[2]] + 1, logged2 = TRUE)
  capture.output(fit <- samr::samr(data, resp.type = "Two class unpaired", nperms = 2))
  list(s0 = unname(fit$s0), d = unname(head(fit$tt, 50)))
}

classifiers <- function(case) {
  X <- case[[1]]
  y <- factor(case[[2]])
  new <- case[[3]]
  margins <- function(...) {
    svm <- e1071::svm(X, y, kernel = "linear", ...)
    values <- attr(predict(svm, new, decision.values = TRUE), "decision.values")
    as.vector(values) * if (colnames(values) == "1/0") 1 else -1
  }
  tree <- rpart::rpart(y ~ ., data.frame(X, y))
  # MPCLR with the first two genes and the next three as its modules.
  components <- lapply(list(1:2, 3:5), function(genes) list(genes, prcomp(X[, genes])))
  scores <- function(rows) {
    data.frame(sapply(components, function(pc) predict(pc[[2]], rows[, pc[[1]]])[, 1]))
  }
  list(
    svm = margins(),
    converged_svm = margins(tolerance = 1e-8),
    tree = unname(predict(tree, data.frame(new))[, "1"]),
    nearest = as.integer(class::knn1(X, new, y)) - 1,
    mpclr = unname(predict(glm(y ~ ., binomial, cbind(scores(X), y)), scores(new)))
  )
}

packages <- c("base", "samr", "e1071", "rpart", "class")
jsonlite::write_json(
  list(
    versions = sapply(packages, function(name) format(packageVersion(name)), simplify = FALSE),
    sam = lapply(inputs$sam, sam),
    classifiers = lapply(inputs$classifiers, classifiers)
  ),
  commandArgs(trailingOnly = TRUE), digits = I(10), auto_unbox = TRUE, pretty = TRUE
)
