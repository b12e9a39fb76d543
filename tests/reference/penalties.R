# Writes tests/data/path-answers.json: glmnet's paths on wdbc-hard-train.csv, converged tightly.
# Run it from the repository's root.
library(glmnet)
data <- read.csv("examples/data/wdbc-hard-train.csv")
y <- data$benign
x <- sweep(as.matrix(data[names(data) != "benign"]), 2, 2^(-3:4), "*")
rows <- seq_along(y)
weights <- rows %% 4
offset <- (rows %% 5 - 2) / 4
factors <- c(0, 1, 2, 0.5, 1, 1, 3, 1)

answer <- function(alpha, standardize = TRUE, intercept = TRUE, weighted = FALSE, uneven = FALSE) {
  # glmnet rescales the factors to average 1, so its lambdas are ours times their mean.
  f <- if (uneven) factors else rep(1, ncol(x))
  fit <- function(...) {
    glmnet(x, y, "binomial", alpha = alpha, standardize = standardize, intercept = intercept,
           weights = if (weighted) weights, offset = if (weighted) offset, penalty.factor = f,
           control = list(thresh = 1e-24, maxit = 1e8), ...)
  }
  largest <- fit()$lambda[1]
  lambdas <- largest * c(0.5, 0.05, 0.001)
  path <- fit(lambda = lambdas)
  coef <- as.matrix(coef(path))[if (intercept) TRUE else -1, ]
  json <- function(values) paste0("[", paste(sprintf("%.12g", values), collapse = ", "), "]")
  sprintf(paste('{"alpha": %g, "standardize": %s, "intercept": %s, "weighted": %s, "uneven": %s,',
                '"largest": %.12g,\n "lambdas": %s, "deviance": %s,\n "coef": [%s]}'),
          alpha, tolower(standardize), tolower(intercept), tolower(weighted), tolower(uneven),
          largest / mean(f), json(lambdas / mean(f)), json(deviance(path)),
          paste(apply(coef, 2, json), collapse = ",\n  "))
}
answers <- c(answer(1), answer(0), answer(0.5, standardize = FALSE), answer(1, intercept = FALSE),
             answer(0.3, weighted = TRUE), answer(1, uneven = TRUE),
             answer(0.7, standardize = FALSE, weighted = TRUE, uneven = TRUE))
writeLines(paste0("[", paste(answers, collapse = ",\n"), "]"), "tests/data/path-answers.json")
