# Any formula gives glm()'s names and numbers, whichever side codes it.
source("support/testing.R")
library(splines)

check <- function(fit, by_library, new = NULL) {
  expected <- eval.parent(bquote(as_glm(.(fit))))
  what <- deparse1(fit$call)
  withCallingHandlers(error = function(e) message("In ", what), {
    stopifnot(fit$coded_by_r != by_library)
    close_to(coef(fit), coef(expected))
    close_to(vcov(fit), vcov(expected), 1e-6)
    close_to(deviance(fit), deviance(expected))
    close_to(fitted(fit), fitted(expected))
    close_to(model.matrix(fit), model.matrix(expected))
    if (!is.null(new)) close_to(predict(fit, new), predict(expected, new))
  })
}

cutoff <- 60
for (d in list(patients(), with_gaps(patients()))) {
  new <- with_gaps(patients(60L, seed = 2L))
  for (f in c(
    y ~ 1, y ~ age + dose + visits, state ~ sex + site + smokes, y ~ site:age + sex * age,
    y ~ 0 + site + sex, y ~ (age + sex + smokes)^2, y ~ site / age, y ~ `heart rate` + age,
    y ~ log(dose) + I(age^2) + I(age > 65 & dose > -1), y ~ factor(w) + relevel(site, "bone"),
    y ~ scale(age) + offset(dose / 2), y == 0 ~ age, ifelse(y > 0, 1, 0) ~ age, smokes ~ age,
    y ~ poly(dose, 2) + sex, y ~ ns(age, 3) * sex, y ~ 0 + cut(age, c(0, 55, 200))
  )) {
    check(logit_fit(f, d), TRUE, new)
  }
  for (f in c(
    y ~ stage * sex, y ~ bs(age, 4) * sex, y ~ 0 + cut(age, c(0, 55, 200), dig.lab = 2),
    y ~ I(age > cutoff), y ~ age^2, y ~ seen, y ~ as.numeric(stage) + offset(dose),
    y ~ I(1e5 * dose) + factor(1e5 * (w > 1)), y ~ cbind(age, dose), y ~ sin(age)
  )) {
    check(logit_fit(f, d), FALSE, new)
  }
  for (f in c(y ~ age + sex + site, y ~ age + stage + site)) {
    by_library <- !"stage" %in% all.vars(f)
    check(logit_fit(f, d, weights = w, offset = dose / 3, subset = age > 50), by_library, new)
    check(logit_fit(f, d, subset = site != "lung", na.action = na.exclude), by_library)
    check(logit_fit(f, d, subset = c(1:300, 1:20), family = binomial), by_library, new)
    check(logit_fit(f, d, contrasts = list(site = "contr.sum")), FALSE, new)
  }
  check(logit_fit(y ~ scale(age), d, weights = w), FALSE, new)
  check(logit_fit(y ~ ., d[c("y", "age", "sex", "w")], weights = w), TRUE, new)
}

d <- patients()
check(logit_fit(y ~ . - id, d[c("y", "age", "id")]), TRUE, d)
check(logit_fit(d$y ~ d$age), FALSE)
local({
  outcome <- d$y
  x <- d$age
  check(logit_fit(outcome ~ x), TRUE)
  log <- function(x) x^2 # The user's own function, under a name that the library knows.
  check(logit_fit(y ~ log(dose), d), FALSE, d)
})
suppressWarnings(check(logit_fit(y ~ log(age - 45), d), FALSE))
local({
  old <- options(contrasts = c("contr.sum", "contr.poly"))
  on.exit(options(old))
  check(logit_fit(y ~ factor(w) + smokes, d), FALSE, d)
})

# Counts, in each of the three ways.
e <- transform(esoph, total = ncases + ncontrols, age = as.integer(agegp))
counted <- logit_fit(cbind(ncases, ncontrols) ~ age, e)
check(counted, TRUE, e)
check(logit_fit(cbind(ncases, total - ncases) ~ agegp + alcgp, e), FALSE, e)
check(logit_fit(ncases / total ~ age, e, weights = total), TRUE, e)
check(logit_fit(ncases / total ~ agegp, e, weights = total), FALSE, e)
close_to(coef(logit_fit(ncases ~ age, e, trials = total)), coef(counted))
close_to(AIC(counted), AIC(as_glm(counted)))

# The library's own keywords mean the same on both routes.
for (f in c(state ~ site + age, state ~ site + poly(age, 1))) {
  plain <- coef(logit_fit(f, d))
  close_to(coef(logit_fit(f, d, event = "well")), -plain)
  close_to(coef(logit_fit(f, d, reference = c(site = "lung")))[["siteskin"]], -plain[["sitelung"]])
  close_to(coef(logit_fit(f, d, intercept = FALSE)), coef(logit_fit(update(f, ~ . - 1), d)))
  close_to(coef(logit_fit(f, d, weights = "w")), coef(logit_fit(f, d, weights = w)))
  stopifnot(grepl("Event: state is ill", format(summary(logit_fit(f, d)))))
}
stopifnot(!"id" %in% names(coef(logit_fit(y ~ ., d[c("y", "age", "id")], cluster = id))))

# rcs() is Harrell's equation 2.25, on either route, and keeps its knots for new rows.
cube <- function(x) pmax(x, 0)^3
bend <- function(x) (cube(x - 50) - cube(x - 60) * 25 / 15 + cube(x - 75) * 10 / 15) / 25^2
same_numbers(
  coef(logit_fit(y ~ rcs(age, c(50, 60, 75)), d)), coef(logit_fit(y ~ age + bend(age), d))
)
own <- logit_fit(y ~ rcs(age, 4) + factor(stage, ordered = FALSE), d)
stopifnot(identical(names(coef(own))[3L], "rcs(age, 4)age'"))
close_to(
  predict(own, d[1:9, ]), predict(logit_fit(y ~ rcs(age, 4) + factor(as.integer(stage)), d))[1:9]
)
weighted <- logit_fit(y ~ rcs(age, 4), d, weights = w)
close_to(drop(model.matrix(weighted) %*% coef(weighted)), predict(weighted))

# Matrices, dense and sparse.
x <- predictors(d)
expected <- logit_fit(y ~ age + dose + visits, d, weights = w, offset = dose / 3)
given <- list(x, as.data.frame(x))
if (has("Matrix")) {
  given <- c(given, Matrix::Matrix(x, sparse = TRUE), methods::as(x, "TsparseMatrix"))
}
for (each in given) {
  fit <- logit_fit(each, d$state, weights = d$w, offset = d$dose / 3)
  close_to(coef(fit), coef(expected))
  close_to(predict(fit, each[, 3:1], offset = d$dose / 3), predict(expected))
  same_numbers(anova(fit), anova(expected))
}
same_numbers(coef(logit_fit(x = unname(x), y = d$y == 1)), coef(logit_fit(x, cbind(d$y, 1 - d$y))))

# Files go through the library's reader.
file <- tempfile(fileext = ".csv")
write.csv(d, file, row.names = FALSE)
from_file <- logit_fit(y ~ age + sex, file, weights = "w")
close_to(coef(from_file), coef(logit_fit(y ~ age + sex, d, weights = w)))
same_numbers(predict(from_file, file), predict(from_file, d))
fails(anova(from_file), "logit_argument", "not a file")
streamed <- logit_fit(y ~ age + sex, file, weights = "w", stream = TRUE)
close_to(vcov(streamed), vcov(from_file))
same_numbers(predict(streamed, d), predict(from_file, d))
fails(residuals(streamed), "logit_bad_option", "all the rows at once")
for (task in c(logit_cv, logit_validate, logit_report)) {
  fails(task(y ~ age, file, stream = TRUE), "logit_bad_option", "all the rows at once")
}
fails(logit_fit(y ~ age, d, stream = TRUE), "logit_bad_option", "stream")
stopifnot(isTRUE(from_file$converged), isFALSE(logit_fit(y ~ age, d, solver = "gd")$converged))

# Refusals.
fails(logit_fit(y ~ I(y + 0), d), "logit_separation", "I(y + 0)")
fails(logit_fit(site ~ age, d), "logit_not_binary", "site")
fails(logit_fit(site ~ stage, d), "logit_not_binary", "3 values")
fails(logit_fit(sex ~ age, d), "logit_not_binary", "event")
fails(logit_fit(w ~ age, d), "logit_not_binary", "w")
fails(logit_fit(state ~ stage, d, event = "dead"), "logit_bad_option", "well")
fails(logit_fit(state ~ age, d, subset = y == 1), "logit_single_class", "")
fails(logit_fit(state ~ stage, d, subset = y == 0), "logit_single_class", "")
fails(logit_fit(y ~ age, d, subset = age < 0), "logit_no_rows", "")
fails(logit_fit(y ~ age, d, lamda = 1), "logit_bad_option", "lamda")
fails(logit_fit(y ~ age, d, lambda = -1), "logit_bad_option", "lambda")
fails(logit_fit(y ~ age, d, lambda = list(1)), "logit_bad_option", "numbers")
fails(logit_fit(y ~ age, d, replicates = 9), "logit_bad_option", "replicates")
fails(logit_fit(y ~ age, binomial, d), "logit_argument", "by name")
fails(logit_fit(y ~ age, d, weights = 1:3), "logit_argument", "3 values for 400 rows")
fails(logit_fit(y ~ age, d, weights = -w), "logit_bad_value", "weight")
fails(logit_fit(y ~ age, d, weights = site), "logit_argument", "numbers")
fails(logit_fit(y ~ age, with_gaps(d), na.action = na.fail), "error", "missing values")
fails(logit_fit(y ~ age, with_gaps(d), na.action = na.pass), "logit_error", "row")
fails(logit_fit(predictors(with_gaps(d)), d$y), "logit_bad_value", "row 3")
fails(logit_fit(x, d$y[-1L]), "logit_argument", "399 values")
fails(logit_fit(d[c("age", "sex")], d$y), "logit_argument", "formula")
fails(logit_fit(y ~ sex, d, subset = sex == "male"), "logit_bad_value", "every row")
fails(logit_fit(~age, d), "logit_bad_formula", "outcome")
fails(predict(logit_fit(y ~ sex, d), data.frame(sex = "other")), "logit_bad_value", "other")
fails(predict(logit_fit(y ~ age, d), data.frame(ag = 1)), "logit_unknown_column", "age")
fails(predict(logit_fit(y ~ age, d, offset = rep(1, 400)), d), "logit_argument", "offset")

# R codes an ordered factor itself, so a contrast refits the model, which must keep its intervals.
local({
  d <- patients()
  d$band <- cut(d$age, 3L, labels = c("low", "mid", "high"))
  plain <- logit_fit(y ~ band + dose, d, firth = TRUE)
  d$band <- as.ordered(d$band)
  asked <- logit_infer(logit_fit(y ~ band + dose, d, firth = TRUE), contrast = "band=high:low")
  same_numbers(c(asked$contrasts$ci_low, asked$contrasts$ci_high), confint(plain)["bandhigh", ])
})
