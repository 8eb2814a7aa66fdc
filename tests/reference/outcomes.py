"""Writes outcomes.json: R's answers for survival and continuous outcomes on generated inputs.

Needs R with glmnet, survival, limma and jsonlite: python -m tests.reference.outcomes
"""

import json
import subprocess
from pathlib import Path

import numpy as np

from tests.reference import glmnet

R_PROGRAM = """
suppressMessages({library(glmnet); library(survival)})
glmnet.control(fdev = 0, devmax = 1, mxit = 1000, epsnr = 1e-14)
input <- jsonlite::fromJSON(file("stdin"))
X <- input$X[, 1:30]
surv <- Surv(input$time, input$event)
dummies <- model.matrix(~ age + batch, as.data.frame(input[c("age", "batch")]))[, -1]
paths <- list()
for (family in c("cox", "gaussian")) for (l1_ratio in c(1, 0.5))
for (extra in c("none", "weights", "covariates", "both", "raw")) {
  x <- if (extra %in% c("covariates", "both")) cbind(X, dummies) else X
  factors <- rep(c(1, 0), c(ncol(X), ncol(x) - ncol(X)))
  fit <- glmnet(x, if (family == "cox") surv else input$value, family = family, alpha = l1_ratio,
                penalty.factor = factors, standardize = extra != "raw",
                weights = if (extra %in% c("weights", "both")) input$weights,
                nlambda = 4, lambda.min.ratio = 0.05, thresh = 1e-20, maxit = 1e7)
  paths[[length(paths) + 1]] <- list(
    family = family, l1_ratio = l1_ratio, extra = extra, intercepts = unname(fit$a0),
    alphas = fit$lambda / mean(factors), coefs = unname(t(as.matrix(fit$beta))))
}
breslow <- function(formula) coxph(formula, ties = "breslow", eps = 1e-11)
wald <- function(fit) unname(c(exp(c(coef(fit)[1], confint(fit)[1, ])), coef(summary(fit))[1, 5]))
unit <- function(x) x / sqrt(mean((x - mean(x))^2))
score <- round(X[, 1] - median(X[, 1]) + 0.3)
curve <- survfit(surv[score > 0] ~ 1)
slopes <- limma::eBayes(limma::lmFit(t(X), cbind(input$value, 1, input$age)))
cat(jsonlite::toJSON(auto_unbox = TRUE, digits = I(10), list(
  glmnet = as.character(packageVersion("glmnet")), paths = paths,
  stratified = unname(coef(breslow(surv ~ X[, 1:3] + input$age + strata(input$batch)))),
  by_gene = apply(X, 2, function(x) unname(coef(summary(breslow(surv ~ unit(x))))[c(1, 3)])),
  c_index = concordance(surv ~ score, reverse = TRUE)$concordance,
  c_within = concordance(surv ~ score + strata(input$batch), reverse = TRUE,
                         weights = input$weights)$concordance,
  hazard_ratio = wald(breslow(surv ~ unit(score))),
  adjusted_hazard_ratio = wald(breslow(surv ~ unit(score) + input$age)),
  log_rank = pchisq(survdiff(surv ~ I(score > 0))$chisq, 1, lower.tail = FALSE),
  curve = list(time = curve$time, at_risk = curve$n.risk, survival = curve$surv),
  slopes = slopes$coefficients[, 1], slope_p_values = slopes$p.value[, 1])))
"""


def make_input():
    """That of the logistic answers, with times that often tie and a value on a large scale."""
    given, rng = glmnet.make_input(), np.random.RandomState(1)
    X, n = given["X"], len(given["X"])
    signal = ((X - X.mean(axis=0)) / X.std(axis=0))[:, :3] @ [0.8, -0.6, 0.4]
    time = np.ceil(6 * rng.exponential(np.exp(-signal)))
    event = (rng.rand(n) < 0.7).astype(int)
    return given | {"time": time, "event": event, "value": 40 + 12 * (signal + rng.randn(n))}


if __name__ == "__main__":
    given = json.dumps({name: values.tolist() for name, values in make_input().items()})
    answers = subprocess.check_output(["Rscript", "-e", R_PROGRAM], input=given, text=True)
    Path(__file__).with_suffix(".json").write_text(answers + "\n")
