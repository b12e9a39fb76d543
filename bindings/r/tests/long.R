# Long columns are copied when they are first read, and must pass for ordinary vectors.
source("support/testing.R")

d <- with_gaps(patients(20000L))
f <- y ~ age + dose + I(2 * dose) + site
fit <- logit_fit(f, d)
expected <- glm(y ~ age + dose + site, binomial, d, epsilon = 1e-14)
stopifnot(identical(fit$model$dose[19000L], expected$model$dose[19000L]))
stopifnot(identical(fit$model$age, expected$model$age))
close_to(residuals(fit), residuals(expected))

# A column outlives its table, and what it was taken from.
risk <- logit_diagnostics(fit)$risk
rows <- logit_diagnostics(fit)
dose <- logit_fit(f, d)$model$dose
d$dose[1L] <- -1
invisible(gc())
same_numbers(risk[2:1], fitted(expected)[2:1])
same_numbers(risk, fitted(expected))
stopifnot(identical(dose, expected$model$dose))

# What is undefined is NA, and not NaN, one value at a time or all at once.
aliased <- rows[["dfbeta_I(2 * dose)"]]
stopifnot(identical(aliased[7L], NA_real_), identical(aliased, rep(NA_real_, nrow(rows))))

# Changing one leaves others alone, such as those that the library draws from.
result <- logit_evaluate(fit$y, risk)
picture <- logit_svg(result, "roc")
saved <- unserialize(serialize(result, NULL))
changed <- result
changed$roc$sensitivity[] <- 0
stopifnot(
  identical(saved$roc, result$roc), max(result$roc$sensitivity) == 1,
  max(changed$roc$sensitivity) == 0, identical(logit_svg(result, "roc"), picture)
)

# A missing value is found wherever it lies.
for (row in c(1:9, 96:101)) {
  few <- patients(101L)
  few$dose[row] <- if (row %% 2L) NA else NaN
  for (f in c(y ~ dose, y ~ rcs(dose, 3))) same_numbers(logit_fit(f, few)$na.action, row)
}

# A data.table is changed in place, so a model must share no column with it.
if (capabilities("profmem")) {
  address <- function(x) {
    on.exit(untracemem(x))
    tracemem(x)
  }
  table <- structure(patients(), class = c("data.table", "data.frame"))
  fit <- logit_fit(y ~ age + site, table, weights = w)
  held <- vapply(c(fit$model, fit$rows$columns), address, "")
  stopifnot(length(held) == 8L, !held %in% vapply(table, address, ""))
  close_to(fitted(fit), fitted(as_glm(fit)))
}
