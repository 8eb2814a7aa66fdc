"""Writes glmnet.json: glmnet's answers for generated inputs. Needs R with glmnet and jsonlite.

python tests/reference/glmnet.py
"""

import json
import subprocess
from pathlib import Path

import numpy as np

R_PROGRAM = """
suppressMessages(library(glmnet))
glmnet.control(fdev = 0, devmax = 1, mxit = 1000, epsnr = 1e-14)
input <- jsonlite::fromJSON(file("stdin"))
dummies <- model.matrix(~ age + batch, as.data.frame(input[c("age", "batch")]))[, -1]
answers <- list()
for (l1_ratio in c(1, 0.5)) for (extra in c("none", "weights", "covariates", "both", "raw")) {
  adjusted <- extra %in% c("covariates", "both")
  x <- if (adjusted) cbind(input$X, dummies) else input$X
  factors <- rep(c(1, 0), c(ncol(input$X), ncol(x) - ncol(input$X)))
  fit <- glmnet(x, input$y, family = "binomial", alpha = l1_ratio, penalty.factor = factors,
                weights = if (extra %in% c("weights", "both")) input$weights,
                standardize = extra != "raw", nlambda = 6, thresh = 1e-20, maxit = 1e7)
  answers[[length(answers) + 1]] <- list(
    l1_ratio = l1_ratio, extra = extra, intercepts = unname(fit$a0),
    # glmnet rescales the penalty factors to a mean of 1.
    alphas = fit$lambda / mean(factors), coefs = unname(t(as.matrix(fit$beta))))
}
cat(jsonlite::toJSON(list(glmnet = as.character(packageVersion("glmnet")), answers = answers),
                     auto_unbox = TRUE, digits = I(11)))
"""


def make_input():
    rng = np.random.RandomState(0)  # Its stream is frozen across NumPy versions.
    n, p = 50, 60
    y = (rng.rand(n) < 0.4).astype(int)
    X = rng.randn(n, p) + 0.5 * rng.randn(n, 1)
    X[:, :4] += np.outer(y, [1, -1, 0.8, 0.6])
    return {
        "X": X * rng.uniform(0.5, 3, p) + rng.uniform(4, 10, p),
        "y": y,
        "age": rng.normal(60, 10, n) + 4 * y,
        "batch": rng.choice(["a", "b", "c"], n),
        "weights": rng.uniform(0.2, 3, n),
    }


if __name__ == "__main__":
    given = json.dumps({name: values.tolist() for name, values in make_input().items()})
    answers = subprocess.check_output(["Rscript", "-e", R_PROGRAM], input=given, text=True)
    Path(__file__).with_suffix(".json").write_text(answers + "\n")
