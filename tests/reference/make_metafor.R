# Writes metafor.json: generated cohorts, and metafor's meta-analyses of them.
# Run it in this folder: Rscript make_metafor.R
suppressMessages(library(metafor))
set.seed(14)
sizes <- list(a = c(6, 9), b = c(12, 5), c = c(8, 8), d = c(4, 14))
n_genes <- 12
cohorts <- lapply(sizes, function(size) {
  y <- rep(1:0, size)
  shifts <- seq(-1.5, 1.5, length.out = n_genes) + rnorm(n_genes) * (seq_len(n_genes) %% 2)
  X <- matrix(rnorm(sum(size) * n_genes), sum(size)) + outer(y, shifts)
  list(y = y, X = round(X * runif(1, 0.5, 2) + runif(1, 0, 9), 2))
})
cohorts$b$X[, 3] <- NA # A gene that one cohort lacks
cohorts$c$X[2, 4] <- NA # And a single missing value

genes <- do.call(rbind, lapply(seq_len(n_genes), function(gene) {
  moments <- do.call(rbind, lapply(cohorts, function(cohort) {
    sides <- lapply(1:0, function(label) na.omit(cohort$X[cohort$y == label, gene]))
    c(sapply(sides, mean), sapply(sides, sd), lengths(sides))
  }))
  moments <- na.omit(moments)
  fit <- rma(
    measure = "SMD", method = "DL", m1i = moments[, 1], m2i = moments[, 2],
    sd1i = moments[, 3], sd2i = moments[, 4], n1i = moments[, 5], n2i = moments[, 6]
  )
  data.frame(
    effect = fit$b[1], se = fit$se, p_value = fit$pval, tau2 = fit$tau2, i2 = fit$I2 / 100,
    heterogeneity_p_value = fit$QEp
  )
}))

# Each gene as a score: its AUCs on the arcsine scale, with Hanley and McNeil's variance.
aucs <- do.call(rbind, lapply(c(1, 5, 9, 12), function(gene) {
  angles <- sapply(cohorts, function(cohort) {
    size <- c(sum(cohort$y), sum(1 - cohort$y))
    ordered <- sum(rank(cohort$X[, gene])[cohort$y == 1]) - size[1] * (size[1] + 1) / 2
    a <- ordered / prod(size)
    ties <- 1 + (mean(size) - 1) * ((1 - a) / (2 - a) + a / (1 + a))
    c(asin(sqrt(a)), ties / (4 * prod(size)))
  })
  fit <- rma(angles[1, ], angles[2, ], method = "PM", control = list(tol = 1e-12))
  data.frame(
    gene = gene - 1, value = transf.iarcsin(fit$b[1]),
    low = transf.iarcsin(fit$ci.lb), high = transf.iarcsin(fit$ci.ub),
    tau2 = fit$tau2, heterogeneity_p_value = fit$QEp
  )
}))
answers <- list(
  metafor = as.character(packageVersion("metafor")), cohorts = cohorts, genes = genes, aucs = aucs
)
jsonlite::write_json(answers, "metafor.json", auto_unbox = TRUE, digits = 12, na = "null")
