# Multiple imputation. Expected values come from glm() on each copy, pooled by mice or by hand.
source("support/testing.R")

full <- patients(300L)
full$site <- droplevels(full$site)
full$weight <- full$w + runif(300L)
d <- full
for (name in c("age", "dose", "sex", "smokes", "site", "stage", "heart rate")) {
  d[[name]][sample(300L, 25L)] <- NA
}
d$y[c(9L, 20L)] <- NA
attr(d$age, "label") <- "Age at entry"

plain <- y ~ age + dose * sex + site + smokes
fit <- logit_fit(plain, d, impute = 5, auxiliary = c("heart rate", "seen"), seed = 3)
imputed <- logit_impute(plain, d, 5, auxiliary = c("heart rate", "seen"), seed = 3)
long <- imputed$copies
copies <- split(long, long$.imp)[-1L]

rubin <- function(formula, copies, ...) {
  fits <- lapply(copies, function(copy) {
    do.call(glm, list(formula, binomial, copy, control = list(epsilon = 1e-14), ...))
  })
  estimates <- sapply(fits, coef)
  within <- Reduce(`+`, lapply(fits, vcov)) / length(fits)
  list(rowMeans(estimates), within + (1 + 1 / length(fits)) * cov(t(estimates)))
}
pooled <- function(fit) list(coef(fit), vcov(fit))

# The copies keep every observed value, class and attribute, and are those that a fit pools.
stopifnot(identical(names(long), c(".imp", ".id", names(d))), nrow(long) == 6L * 300L)
stopifnot(identical(lapply(long[-(1:2)], attributes), lapply(d, attributes)))
for (name in names(d)) {
  known <- rep(!is.na(d[[name]]), 6L)
  stopifnot(identical(as.vector(long[[name]])[known], rep(as.vector(d[[name]]), 6L)[known]))
}
stopifnot(!anyNA(copies[[5L]][-c(9L, 20L), c(all.vars(plain), "heart rate")]))
close_to(pooled(fit), rubin(plain, copies), 1e-6)
for (data in list(imputed, copies, long, long[long$.imp > 0L, ], long[sample(nrow(long)), ])) {
  close_to(logit_fit(plain, data)$table, fit$table)
}
renamed <- `names<-`(long, c("copy", "row", names(d)))
stopifnot(identical(logit_fit(plain, renamed, imputation = copy)$table, fit$table))
close_to(coef(logit_fit(plain, long, subset = .imp == 2L)), coef(logit_fit(plain, copies[[2L]])))
stopifnot(logit_fit(y ~ visits, long)$statistics$imputation$copies == 5)
few <- long[c(".imp", ".id", "y", "age", "sex")]
close_to(coef(logit_fit(y ~ ., few)), coef(logit_fit(y ~ age + sex, long)))
dotted <- logit_fit(y ~ ., d[c("y", "age", "dose")], impute = 2, auxiliary = "dose")
stopifnot(identical(names(coef(dotted)), c("(Intercept)", "age")))

# Subsets, offsets, weights and variables from the environment.
older <- d$visits > 0L
chosen <- logit_fit(y ~ age + sex + offset(log(w)), d, subset = older, impute = 3)
made <- logit_impute(y ~ age + sex + offset(log(w)), d, 3, subset = older)$copies
made <- split(made[older, ], rep(0:3, each = sum(older)))[-1L]
close_to(pooled(chosen), rubin(y ~ age + sex + offset(log(w)), made), 1e-6)
close_to(coef(logit_fit(y ~ age + sex, d[older, ], offset = log(w), impute = 3)), coef(chosen))
close_to(
  with(d, logit_fit(y ~ age + sex, weights = weight, auxiliary = "dose", impute = 3))$table,
  logit_fit(y ~ age + sex, d, weights = "weight", auxiliary = "dose", impute = 3)$table
)
close_to(
  logit_fit(y ~ age + sex + cluster(id), d, impute = 3)$table,
  logit_fit(y ~ age + sex, logit_impute(y ~ age + sex, d, 3, cluster = id), cluster = d$id)$table
)
close_to(
  coef(logit_fit(plain, imputed, subset = 1:200)),
  coef(logit_fit(plain, long[long$.id %in% rownames(d)[1:200], ]))
)
coded <- replace(d, "age", list(replace(d$age, is.na(d$age), -99)))
close_to(
  coef(logit_fit(y ~ age, coded, missing = -99, impute = 2)),
  coef(logit_fit(y ~ age, d, impute = 2))
)

# na.action sees only what cannot be imputed.
stopifnot(nobs(fit) == 298, identical(names(fit$na.action), c("p9", "p20")))
fails(logit_fit(plain, d, impute = 2, na.action = na.fail), "error", "missing values")
stopifnot(nobs(logit_fit(plain, d[!is.na(d$y), ], impute = 2, na.action = na.fail)) == 298)
padded <- update(fit, na.action = na.exclude)
stopifnot(identical(unname(is.na(fitted(padded))), is.na(d$y)), nrow(model.frame(fit)) == 298L)

# What R codes is pooled from given copies, and never fitted to the complete cases alone.
by_r <- y ~ splines::ns(age, knots = 60, Boundary.knots = c(40, 80)) + stage + sex
staged <- logit_impute(y ~ rcs(age, 3) + stage + sex, d, 4)
stages <- split(staged$copies, staged$copies$.imp)[-1L]
curved <- logit_fit(by_r, staged)
stopifnot(curved$coded_by_r, nobs(curved) == 298)
close_to(pooled(curved), rubin(by_r, stages), 1e-6)
close_to(pooled(logit_fit(y ~ stage, staged)), rubin(y ~ stage, stages), 1e-6)
by_library <- logit_fit(y ~ age + I(age^2) + sex, staged, weights = weight)
by_poly <- logit_fit(y ~ poly(age, 2) + sex, staged, weights = weight)
close_to(predict(by_poly, full, se.fit = TRUE), predict(by_library, full, se.fit = TRUE))
questions <- function(fit) {
  answer <- logit_infer(fit, contrast = "age=70:50", risk_difference = "sex=male:female")
  lapply(answer[c("contrasts", "risk_differences")], Filter, f = is.numeric)
}
close_to(questions(by_poly), questions(by_library), 1e-6)
unordered <- transform(staged$copies, stage = factor(stage, ordered = FALSE))
close_to(
  logit_infer(logit_fit(y ~ age + stage, staged), margins = TRUE)$margins,
  logit_infer(logit_fit(y ~ age + stage, unordered), margins = TRUE)$margins, 1e-6
)
fails(logit_fit(y ~ sin(age), d, impute = 2), "logit_bad_formula", "can code sin(age)")
close_to(
  predict(logit_fit(y ~ poly(age, 2), d, impute = 2), full),
  predict(logit_fit(y ~ age + I(age^2), d, impute = 2), full), 1e-5
)
fails(logit_fit(y ~ age + is.na(dose), d, impute = 2), "logit_bad_formula", "not both")
fails(logit_fit(y ~ age + stage, d, impute = 2), "logit_bad_formula", "the contrasts of stage")
fails(logit_fit(y ~ age + seen, d, impute = 2), "logit_bad_formula", "can code seen")
fails(logit_fit(y ~ d$age, d, impute = 2), "logit_bad_formula", "can code d$age")
fails(logit_fit(predictors(d), d$y, impute = 2), "logit_bad_option", "needs a formula")
fails(logit_fit(plain, d, auxiliary = "w"), "logit_bad_option", "without 'impute'")
fails(logit_fit(plain, imputed, impute = 2), "logit_bad_option", "imputed copies already")
fails(logit_fit(plain, long, subset = age > 60), "logit_bad_value", "same rows")
fails(logit_fit(plain, d, weights = w, impute = 2), "logit_bad_option", "frequency weights")
fails(logit_cv(by_r, staged), "logit_bad_option", "held-out outcomes")
fails(logit_report(plain, imputed), "logit_bad_option", "'impute'")

# Methods use each coefficient's own degrees of freedom.
table <- fit$table
limits <- coef(fit) + outer(qt(0.95, table$df) * table$std_error, c(-1, 1))
same_numbers(confint(fit, level = 0.9), limits)
same_numbers(coef(summary(fit))[, "Pr(>|t|)"], 2 * pt(-abs(table$z), table$df))
stopifnot(is.na(logLik(fit)), is.na(AIC(fit)), is.na(deviance(fit)), df.residual(fit) == 298 - 8)
for (method in c(residuals, hatvalues, cooks.distance, rstandard, logit_diagnostics, extractAIC)) {
  fails(method(fit), "logit_argument", "pooled over imputed copies")
}
fails(confint(fit, method = "profile"), "logit_argument", "pooled over imputed copies")
fails(fitted(curved), "logit_argument", "give one of the copies")
if (has("lmtest")) {
  same_numbers(lmtest::coeftest(fit)[, 4L], table$p_value)
  same_numbers(lmtest::coefci(fit, level = 0.9), limits)
  fails(lmtest::lrtest(fit), "logit_argument", "does not pool")
  fails(lmtest::waldtest(fit), "logit_argument", "does not pool")
}
if (has("car")) {
  same_numbers(car::Anova(fit)["site", "Pr(>F)"], drop1(fit)["site", "Pr(>F)"])
  fails(car::linearHypothesis(fit, "age"), "logit_argument", "does not pool")
}
if (has("broom")) {
  same_numbers(broom::tidy(fit, TRUE, 0.9)[c("conf.low", "conf.high")], limits)
  stopifnot(broom::glance(fit)$nimp == 5)
  same_numbers(broom::augment(fit)$.fitted, predict(fit))
}

# Terms are tested on the copies that the model was fitted to.
given <- logit_fit(plain, long)
for (test in c("D1", "D3")) {
  close_to(anova(fit, test = test), anova(given, test = test))
  close_to(drop1(fit, test = test), drop1(given, test = test))
  same_numbers(
    anova(update(fit, ~ . - site), fit, test = test)[2L, ], drop1(fit, test = test)["site", ]
  )
}
# D3, from Meng and Rubin (1992).
deviances <- function(formula) {
  fits <- lapply(copies, function(copy) glm(formula, binomial, copy))
  beta <- rowMeans(sapply(fits, coef))
  at_beta <- function(f) -2 * sum(dbinom(f$y, 1L, plogis(model.matrix(f) %*% beta), log = TRUE))
  c(own = mean(sapply(fits, deviance)), pooled = mean(sapply(fits, at_beta)))
}
gain <- deviances(update(plain, ~ . - site)) - deviances(plain)
increase <- (5 + 1) / (2 * (5 - 1)) * (gain[["own"]] - gain[["pooled"]])
same_numbers(drop1(fit, test = "D3")["site", "F"], gain[["pooled"]] / (2 * (1 + increase)), 1e-6)
spline <- logit_fit(y ~ rcs(age, 4) + sex, d, impute = 3)
same_numbers(drop1(spline)[-1L, "F"], logit_infer(spline, wald = TRUE)$wald$f)
fails(anova(logit_fit(y ~ age, d), spline), "logit_bad_option", "fit them all alike")

# New rows.
filled <- predict(fit, d, fill_missing = TRUE)
complete <- complete.cases(d[all.vars(plain)[-1L]])
stopifnot(identical(unname(!is.na(predict(fit, d))), complete), !anyNA(filled))
close_to(predict(fit), filled[-c(9L, 20L)])
lacking <- logit_predict(fit, d[1L, c("age", "dose", "smokes")], fill_missing = TRUE)
empty <- transform(d[1L, ], sex = NA, site = NA)
close_to(logit_predict(fit, empty, fill_missing = TRUE), lacking)
close_to(
  logit_evaluate(fit, d, fill_missing = TRUE)$auc$estimate, logit_auc(fit$y, fitted(fit))
)
fails(predict(curved, d, fill_missing = TRUE), "logit_bad_option", "fitted with 'impute'")
fails(logit_evaluate(curved, d, fill_missing = TRUE), "logit_bad_option", "fitted with 'impute'")

# Saving, files, resampling and the report.
file <- tempfile()
saveRDS(fit, file)
close_to(questions(readRDS(file)), questions(fit))
logit_save(fit, file)
stopifnot(identical(logit_load(file)$table, fit$table))
close_to(predict(logit_load(file), d, fill_missing = TRUE), filled)
write.csv(d, file, row.names = FALSE)
from_file <- logit_fit(y ~ age + sex, file, impute = 3, seed = 2)
close_to(from_file$table, logit_fit(y ~ age + sex, d, impute = 3, seed = 2)$table)
invisible(logit_impute(y ~ age + sex, file, 3, seed = 2, file = output <- tempfile()))
close_to(logit_fit(y ~ age + sex, output, imputation = ".imp")$table, from_file$table)
for (result in list(
  logit_cv(y ~ age + sex, d, impute = 3, seed = 2, folds = rep(1:3, 100L)),
  logit_validate(y ~ age + sex, d, impute = 3, seed = 2, replicates = 10)
)) {
  close_to(coef(result), coef(from_file))
}
held_out <- d[all.vars(plain)]
page <- logit_report(plain, d, impute = 2, auxiliary = "seen", replicates = 10, test = held_out)
stopifnot(grepl("chained equations", page))

described <- logit_describe_missing(d)
same_numbers(described$columns$n_missing, colSums(is.na(d))[described$columns$column])
stopifnot(described$n_complete == sum(complete.cases(d)))
stopifnot(grepl("<svg", logit_svg(imputed, "trace")))

grDevices::pdf(NULL)
for (kind in c("missing", "imputed", "trace")) stopifnot(nrow(plot(imputed, kind)) > 5L)
fails(plot(described, "trace"), "logit_argument", "nothing was imputed")

if (has("mice")) {
  columns <- c("y", "age", "dose", "sex", "site", "stage")
  known <- transform(d[!is.na(d$y), columns], sex = factor(sex), age = c(age))
  mids <- mice::mice(known, m = 5L, maxit = 2L, seed = 1L, printFlag = FALSE)
  by_mice <- function(formula) {
    fits <- lapply(mice::complete(mids, "all"), function(copy) {
      glm(formula, binomial, copy, control = list(epsilon = 1e-14))
    })
    mice::as.mira(fits)
  }
  for (formula in c(y ~ age + dose + sex + site, y ~ age + stage + sex + site)) {
    ours <- logit_fit(formula, mids)
    theirs <- mice::pool(by_mice(formula))$pooled
    same_numbers(ours$table[c("estimate", "df", "fmi")], theirs[c("estimate", "df", "fmi")], 1e-6)
    same_numbers(diag(vcov(ours)), theirs$t, 1e-6)
    close_to(logit_fit(formula, mice::complete(mids, "long", include = TRUE))$table, ours$table)
    smaller <- update(formula, ~ . - site)
    test <- anova(logit_fit(smaller, mids), ours, test = "D3")
    # mice fits the intercept again at the pooled coefficients, so it is only close.
    same_numbers(test$F[2L], mice::D3(by_mice(formula), by_mice(smaller))$result[1L], 0.01)
    if (has("mitml")) {
      test <- anova(logit_fit(smaller, mids), ours)[2L, c("F", "Df", "Resid. Df", "Pr(>F)")]
      same_numbers(test, mice::D1(by_mice(formula), by_mice(smaller))$result[1:4], 1e-5)
    }
  }
  again <- mice::as.mids(logit_impute(y ~ age + sex + site, known, 3)$copies)
  direct <- logit_fit(y ~ age + sex + site, known, impute = 3)
  close_to(logit_fit(y ~ age + sex + site, again)$table, direct$table)
}
