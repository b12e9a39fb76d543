# The values of bindings/python/tests/test_tables.py and test_validation_studies.py. Run from the root.
options(digits = 10)
has <- function(package) requireNamespace(package, quietly = TRUE)
m <- read.csv("examples/data/melanoma.csv")

if (has("rms")) {
  suppressMessages(library(rms))
  ranges <- datadist(m)
  options(datadist = "ranges")
  scales <- nomogram(lrm(dead ~ age + log(thickness) + ulcer, m, eps = 1e-12),
    age = c(0, 50, 100), thickness = c(0.1, 1, 20), ulcer = 0:1
  )
  print(lapply(scales[1:3], `[[`, "points"))
}

if (has("marginaleffects")) {
  fit <- glm(dead ~ ulcer * sex + age, binomial, m, epsilon = 1e-14)
  found <- marginaleffects::avg_comparisons(fit, variables = "ulcer", by = "sex")
  print(as.data.frame(found)[c("sex", "estimate", "std.error")])
}

if (has("metafor")) {
  f <- read.csv("examples/data/flchain.csv")
  slopes <- sapply(1:10, function(k) {
    own <- f$flc_group == k
    eta <- predict(glm(dead ~ age + sex, binomial, f[!own, ], epsilon = 1e-14), f[own, ])
    coef(summary(glm(f$dead[own] ~ eta, binomial, epsilon = 1e-14)))[2L, 1:2]
  })
  pooled <- metafor::rma(slopes[1L, ], sei = slopes[2L, ], test = "adhoc", control = list(threshold = 1e-12))
  print(slopes[1L, c(1L, 10L)])
  print(unlist(pooled[c("beta", "ci.lb", "ci.ub", "se", "tau2")]))
}
