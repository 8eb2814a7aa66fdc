# Writes limma.json: generated studies and limma's answers for them.
# Run from the repository's root: Rscript tests/reference/make_limma.R
library(limma)
set.seed(1)

n <- 12
genes <- 40
y <- rep(0:1, n / 2)
age <- round(rnorm(n, 60, 8))
batch <- rep(c("a", "b", "c"), each = n / 3)
patient <- paste0("p", rep(seq_len(n / 2), each = 2))
noise <- matrix(rnorm(genes * n), genes)
effects <- outer(c(rnorm(8, sd = 3), rep(0, genes - 8)), y)

complete <- round(8 + effects + noise * sqrt(4 / rchisq(genes, 4)), 3)
gaps <- complete
gaps[sample(length(gaps), 40)] <- NA
gaps[1, y == 1] <- NA # one class only
gaps[2, ] <- NA # never measured
gaps[3, ] <- c(7, 9, rep(NA, n - 2)) # no residual degrees of freedom
gaps[4, ] <- 5 # constant
equal_variances <- round(8 + effects + noise / apply(noise, 1, sd), 3)
matrices <- list(complete = complete, gaps = gaps, equal_variances = equal_variances)

designs <- list(
  plain = ~y, covariates = ~ age + batch + y, paired = ~ patient + y, both = ~ age + patient + y
)
answers <- lapply(matrices, function(x) {
  lapply(designs, function(design) {
    fit <- suppressWarnings(eBayes(lmFit(x, model.matrix(design))))
    table <- topTable(fit, coef = "y", number = Inf, sort.by = "none")
    with(table, list(log_fold_change = logFC, t = t, p_value = P.Value, fdr = adj.P.Val))
  })
})

# gene_set_test scales each gene by what the design without the class leaves of it.
sets <- list(signal = 1:8, pair = 5:6, single = 7, noise = 9:20, wide = 3:40)
fry_answers <- lapply(matrices[c("complete", "gaps")], function(x) {
  lapply(designs, function(design) {
    full <- model.matrix(design)
    left <- t(apply(x, 1, function(gene) {
      seen <- !is.na(gene)
      gene[seen] <- qr.resid(qr(full[seen, -ncol(full), drop = FALSE]), gene[seen])
      replace(round(gene, 12), !seen, 0)
    }))
    scaled <- left / pmax(sqrt(rowSums(left^2)), 1e-9)
    table <- fry(scaled, sets, full, standardize = "none", sort = "none")
    with(table, list(p_value = PValue, up = Direction == "Up"))
  })
})
jsonlite::write_json(
  list(
    limma = as.character(packageVersion("limma")), y = y, age = age, batch = batch,
    patient = patient, matrices = matrices, answers = answers, sets = lapply(sets, I),
    fry = fry_answers
  ),
  "tests/reference/limma.json",
  digits = I(11), na = "null", auto_unbox = TRUE
)
