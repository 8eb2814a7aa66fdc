# Writes counts.json, with edgeR's and limma's answers for generated counts, and R's own files.
# Run from the repository's root: Rscript tests/reference/make_counts.R
library(edgeR)
set.seed(2)

n <- 10
genes <- 150
y <- rep(0:1, n / 2)
age <- round(rnorm(n, 60, 8))
means <- outer(2^runif(genes, 0, 11), runif(n, 0.4, 2.5))
means[1:6, y == 1] <- means[1:6, y == 1] * 40 # These would shift every other gene's share.
counts <- matrix(rnbinom(genes * n, mu = means, size = 1 / runif(genes, 0.02, 0.3)), genes)
dimnames(counts) <- list(paste0("G", seq_len(genes)), paste0("S", seq_len(n)))

expression <- log2(cpm(calcNormFactors(DGEList(counts), method = "RLE")) + 1)
answers <- lapply(list(plain = ~y, covariates = ~ age + y), function(design) {
  fit <- eBayes(lmFit(expression, model.matrix(design)), trend = TRUE)
  table <- topTable(fit, coef = "y", number = Inf, sort.by = "none")
  with(table, list(log_fold_change = logFC, t = t, p_value = P.Value, fdr = adj.P.Val))
})
jsonlite::write_json(
  list(
    edgeR = as.character(packageVersion("edgeR")), limma = as.character(packageVersion("limma")),
    y = y, age = age, counts = counts, expression = expression, answers = answers
  ),
  "tests/reference/counts.json",
  digits = I(11), auto_unbox = TRUE
)

samples <- data.frame(label = factor(ifelse(y == 1, "case", "control")), row.names = colnames(counts))
table <- data.frame(gene = rownames(counts), counts, row.names = NULL)
saveRDS(counts, "tests/reference/counts.rds")
save(table, samples, y, file = "tests/reference/counts.RData")
