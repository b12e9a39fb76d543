# A formula that R codes gets the library's answers. Each is compared with one in the library's own
# language that spans the same columns, or else with predictions of glm().
source("support/testing.R")
library(splines)

d <- with_gaps(patients())
d$w[20:22] <- 0
d$share <- d$w / 3
d$older <- d$age > 60
curve <- function(x) ns(x, knots = 60, Boundary.knots = c(45, 75))
pairs <- list(
  c(y ~ curve(age) * sex + site + smokes, y ~ rcs(age, c(45, 60, 75)) * sex + site + smokes),
  c(y ~ stats::poly(dose, 2) + age * sex + C(site, sum), y ~ dose + I(dose^2) + age * sex + site),
  c(y ~ age + sex * stage + scale(dose), y ~ age + sex * factor(as_number) + dose)
)
d$as_number <- as.integer(d$stage)
d$site <- droplevels(d$site)
settings <- list(
  list(), list(weights = "w"), list(weights = "share"),
  list(cluster = "id"),
  list(subset = d$visits > 0), list(offset = "share"), list(firth = TRUE)
)
ask <- function(formula, setting) {
  fit <- do.call(logit_fit, c(list(formula, d), setting))
  answers <- logit_infer(fit,
    contrast = "age=70:50", risk_difference = c("age=+10", "sex=male:female&age=70:50"),
    risk_curve = "age", grid = c(40, 65), joint = "age", wald = TRUE
  )
  answers$joint$coefficients <- NULL
  c(list(by_r = fit$coded_by_r), answers[c("contrasts", "risk_differences", "risk_curve", "joint")])
}
for (pair in pairs) for (setting in settings) {
  got <- ask(pair[[1L]], setting)
  expected <- ask(pair[[2L]], setting)
  stopifnot(got$by_r, !expected$by_r)
  close_to(got[-1L], expected[-1L], 1e-6)
}

# Importance needs no covariance, and shuffles a variable in all of its columns.
complete <- patients()
importance <- function(formula) logit_infer(logit_fit(formula, complete), importance = TRUE)
close_to(
  importance(y ~ stats::poly(age, 2) + sex)$importance, importance(y ~ age + I(age^2) + sex)$importance
)

# cut(), and a number that is used as a factor.
banded <- logit_fit(y ~ cut(age, c(0, 55, 65, 120)) + ordered(visits > 1) + stats::poly(dose, 2), complete)
mean_risk <- function(...) mean(predict(as_glm(banded), transform(complete, ...), "response"))
found <- logit_infer(banded, risk_difference = "age=70:50", contrast = "age=70:50")
close_to(found$risk_differences$estimate, mean_risk(age = 70) - mean_risk(age = 50))
close_to(found$contrasts$std_error, sqrt(vcov(as_glm(banded))[3L, 3L]))
graded <- logit_fit(y ~ ordered(w) + age, complete)
stopifnot(identical(logit_infer(graded, risk_curve = "w")$risk_curve$level, c("1", "2", "3")))

# A step needs a start unless the variable is linear.
close_to(logit_infer(graded, contrast = "age=+10")$contrasts$estimate, 10 * coef(graded)[["age"]])
fails(logit_infer(banded, contrast = "dose=+1"), "logit_bad_option", "where it starts")
fails(logit_infer(banded, contrast = "age=130:50"), "logit_bad_option", "not a finite number")
fails(logit_infer(graded, contrast = "w=4:1"), "logit_bad_option", "no level '4'")

# A variable with a missing indicator keeps its rows.
complete$dose[1:30] <- NA
filled <- logit_fit(y ~ age + is.na(dose) + ifelse(is.na(dose), 0, dose), complete)
close_to(
  logit_infer(filled, risk_curve = "age", grid = 50)$risk_curve$risk,
  mean(predict(as_glm(filled), transform(complete, age = 50), "response"))
)
fails(logit_infer(filled, risk_curve = "dose"), "logit_bad_option", "'grid'")

# What cannot be worked out for other values is refused, and R's own errors come through.
ranked <- logit_fit(y ~ rank(age) + sex, complete)
fails(logit_infer(ranked, contrast = "age=70:50"), "logit_bad_formula", "other rows")
stopifnot(logit_infer(ranked, joint = "sex")$joint$df == 1)
adults <- function(x) if (any(x < 18)) stop("only for adults") else x
picky <- logit_fit(y ~ adults(age), complete)
fails(logit_infer(picky, contrast = "age=70:5"), "simpleError", "only for adults")
adults <- function(x) x + 1
fails(logit_infer(picky, contrast = "age=70:50"), "logit_bad_value", "changed since the fit")
exposed <- logit_fit(y ~ stats::poly(age, 2) + sex + offset(log(age)), complete)
fails(logit_infer(exposed, contrast = "age=70:50"), "logit_bad_option", "offset")
stopifnot(nrow(logit_infer(exposed, risk_difference = "sex=male:female")$risk_differences) == 1L)

# New rows that count events, as cbind() or as shares.
counts <- data.frame(dose = 1:8, n = 20, dead = c(1, 3, 4, 9, 10, 15, 17, 19))
plain <- logit_fit(cbind(dead, n - dead) ~ dose + I(dose^2), counts)
for (fit in list(
  logit_fit(cbind(dead, n - dead) ~ stats::poly(dose, 2), counts),
  logit_fit(dead / n ~ stats::poly(dose, 2), counts, weights = n)
)) {
  close_to(logit_evaluate(fit, counts)$auc, logit_evaluate(plain, counts)$auc)
  fewer <- transform(counts, dead = dead - 1)
  close_to(
    predict(logit_recalibrate(fit, fewer), counts), predict(logit_recalibrate(plain, fewer), counts)
  )
}
