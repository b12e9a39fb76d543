# emmeans, marginaleffects, sandwich, car and performance give what they give on a glm.
source("support/testing.R")

d <- with_gaps(patients())
d$again <- d$age
d$ward <- rep_len(1:12, nrow(d))
fits <- list(
  logit_fit(y ~ age * sex + site + log(dose), d),
  logit_fit(y ~ poly(dose, 2) + stage + sex + offset(age / 100), d, na.action = na.exclude),
  logit_fit(cbind(ncases, ncontrols) ~ agegp + tobgp, esoph),
  logit_fit(y ~ age + again + sex, d)
)
probit <- logit_fit(y ~ age + sex, d, family = binomial("probit"))
twins <- c(lapply(fits, as_glm), list(glm(y ~ age + sex, binomial("probit"), d, epsilon = 1e-14)))
twins[[4L]] <- glm(y ~ age + again + sex, binomial, d, epsilon = 1e-10) # which sees the aliasing
fits <- c(fits, list(probit))

# `what` gives numbers of a model.
agree <- function(what, which = seq_along(fits), tolerance = 1e-6) {
  for (k in which) same_numbers(what(fits[[k]]), what(twins[[k]]), tolerance)
}

for (k in seq_along(fits)) {
  got <- predict(fits[[k]], type = "terms", se.fit = TRUE)
  close_to(got[1:2], predict(twins[[k]], type = "terms", se.fit = TRUE)[1:2], 1e-6)
}
close_to(
  predict(fits[[1L]], na.omit(d)[1:30, ], "terms", terms = "site"),
  predict(twins[[1L]], na.omit(d)[1:30, ], "terms", terms = "site"), 1e-6
)

for (k in seq_along(fits)) {
  close_to(coef(summary(logit_as_glm(fits[[k]]))), coef(summary(twins[[k]])), 1e-5)
}

if (has("emmeans")) {
  means <- function(fit, ...) suppressMessages(emmeans::emmeans(fit, ..., type = "response"))
  agree(function(fit) Filter(is.numeric, summary(means(fit, ~sex))), c(1L, 2L, 4L, 5L))
  agree(function(fit) Filter(is.numeric, summary(pairs(means(fit, ~tobgp)))), 3L)
  agree(function(fit) Filter(is.numeric, summary(emmeans::emtrends(fit, ~sex, "age"))), 1L)
  clustered <- logit_fit(y ~ age + sex, d, cluster = ward)
  same_numbers(summary(pairs(means(clustered, ~sex)))$p.value, clustered$table$p_value[3L])
  stays <- transform(d, came = as.Date("2020-01-01") + ward, left = as.Date("2020-02-01") + visits)
  dated <- y ~ sex + I(left - came)
  same_numbers(
    summary(emmeans::emmeans(logit_fit(dated, stays), ~sex))$emmean,
    summary(emmeans::emmeans(glm(dated, binomial, stays), ~sex))$emmean, 1e-6
  )
  fails(means(logit_fit(stage ~ sex, d, family = "ordinal"), ~sex), "error", "binary outcome")
}

if (has(effects <- "marginaleffects")) {
  for (name in c("avg_slopes", "avg_comparisons", "avg_predictions")) {
    what <- function(fit) getExportedValue(effects, name)(fit)[c("estimate", "std.error")]
    suppressWarnings(agree(what, c(2L, 3L, 5L), 1e-4))
  }
}

if (has("sandwich")) {
  agree(sandwich::sandwich)
  for (type in c("HC0", "HC1", "HC3")) agree(function(fit) sandwich::vcovHC(fit, type))
  agree(function(fit) sandwich::vcovCL(fit, ~ward), c(1L, 5L))
  same_numbers(sandwich::vcovCL(logit_as_glm(probit), ~ward, "HC3"), sandwich::vcovCL(twins[[5L]], ~ward, "HC3"), 1e-6)
  fails(logit_as_glm(update(probit, cov = "hc0")), "logit_error", "no robust covariance")
  if (has("lmtest")) agree(function(fit) lmtest::coeftest(fit, sandwich::vcovHC))
  same_numbers(sandwich::sandwich(update(probit, cov = "hc0")), sandwich::sandwich(probit))
  fails(sandwich::sandwich(logit_fit(y ~ age, d, firth = TRUE)), "logit_error", "maximum likelihood")
  fails(sandwich::sandwich(logit_fit(y ~ age, d, lambda = 1)), "logit_error", "maximum likelihood")
}

if (has("car")) {
  for (type in 2:3) {
    for (test in c("LR", "Wald")) {
      agree(function(fit) {
        tests <- car::Anova(fit, type = type, test.statistic = test)
        tests[sort(names(tests))]
      }, c(1L, 2L, 3L, 5L))
    }
  }
  agree(car::vif, c(2L, 5L))
}

if (has("performance")) {
  for (name in c(
    "r2_nagelkerke", "r2_coxsnell", "r2_mcfadden", "r2_tjur", "performance_logloss",
    "performance_rmse", "performance_score", "performance_aic", "model_performance"
  )) {
    agree(getExportedValue("performance", name), c(1L, 5L))
  }
  hosmer <- function(fit) performance::performance_hosmer(fit)[c("chisq", "p.value")]
  same_numbers(hosmer(logit_as_glm(fits[[1L]])), hosmer(twins[[1L]]), 1e-6)
  agree(function(fit) attr(performance::check_outliers(fit), "data")$Distance_Cook, 1L)
  agree(function(fit) performance::check_collinearity(fit)$VIF, 5L)
  agree(function(fit) performance::binned_residuals(fit)$ybar, 5L)
}

# A fitted model stands for its call.
fit <- logit_fit(y ~ age + sex, d, subset = age > 45, firth = TRUE)
direct <- logit_validate(y ~ age + sex, d, subset = age > 45, firth = TRUE, replicates = 20)
close_to(logit_validate(fit, replicates = 20)$auc, direct$auc, 0)
close_to(logit_cv(probit)$curve, logit_cv(y ~ age + sex, d, link = "probit")$curve, 0)
close_to(logit_report(fits[[1L]], replicates = 20), logit_report(formula(fits[[1L]]), d, replicates = 20))
d$age[which.max(d$age)] <- 46
fails(logit_validate(fit), "logit_error", "has its data changed?")
