# Multinomial and ordinal models agree with nnet and MASS, whoever codes the terms.
source("support/testing.R")

d <- patients()
latent <- 0.05 * d$age + 0.5 * d$dose - (d$sex == "male") + rlogis(nrow(d))
d$grade <- cut(latent, c(-Inf, 2, 3, 4.5, Inf), c("none", "mild", "bad", "fatal"), ordered_result = TRUE)
d$kind <- factor(d$grade, ordered = FALSE)
d$words <- as.character(d$grade)
d$age[c(3L, 9L)] <- NA
new <- d[1:6, ]

if (has("MASS")) {
  for (link in c("logit", "probit", "cloglog")) {
    for (formula in c(grade ~ age + sex + log(dose), grade ~ poly(dose, 2) + age + stage)) {
      fit <- logit_fit(formula, d, family = "ordinal", link = link, weights = w)
      peer <- MASS::polr(formula, d, weights = w, method = sub("logit", "logistic", link),
        Hess = TRUE, control = list(reltol = 1e-14, maxit = 1000L)
      )
      close_to(coef(fit), c(peer$zeta, coef(peer)), 1e-4)
      close_to(vcov(fit), vcov(peer)[names(coef(fit)), names(coef(fit))], 2e-3)
      close_to(c(AIC(fit), BIC(fit), nobs(fit)), c(AIC(peer), BIC(peer), nobs(peer)))
      close_to(predict(fit, new, "probs"), predict(peer, new, "probs"), 1e-4)
      close_to(fitted(fit), fitted(peer), 1e-4)
      stopifnot(identical(as.character(predict(fit, new, "class")), as.character(predict(peer, new))))
      close_to(predict(fit, new, "at_least")[, "bad"], rowSums(predict(fit, new, "probs")[, 3:4]))
    }
  }
  fit <- logit_fit(grade ~ dose + sex, d, family = "ordinal")
  peer <- MASS::polr(grade ~ dose + sex, d, Hess = TRUE, control = list(reltol = 1e-14))
  close_to(drop1(fit, test = "Chisq")$LRT, drop1(peer, test = "Chisq")$LRT, 1e-6)
  close_to(confint(fit)[4:5, ], suppressMessages(confint(peer)), 1e-3)
  close_to(predict(fit), peer$lp, 1e-4)
}

if (has("nnet")) {
  for (formula in c(kind ~ age + sex, words ~ splines::ns(dose, 2) + age + stage)) {
    fit <- logit_fit(formula, d, family = "multinomial")
    peer <- nnet::multinom(formula, d, reltol = 1e-15, maxit = 1e4, trace = FALSE)
    close_to(vcov(fit), vcov(peer), 1e-4)
    same_numbers(coef(fit), t(coef(peer)), 1e-5)
    close_to(predict(fit, new, "probs"), predict(peer, new, "probs"), 1e-5)
    smaller <- update(fit, . ~ . - age, subset = !is.na(age))
    chi2 <- deviance(update(peer, . ~ . - age, subset = !is.na(age))) - deviance(peer)
    close_to(anova(smaller, fit)$Deviance[2L], chi2, 1e-6)
    close_to(drop1(fit, test = "Chisq")["age", "LRT"], chi2, 1e-6)
  }
}

# One model, however its rows are given.
file <- tempfile(fileext = ".csv")
write.csv(d, file, row.names = FALSE)
x <- cbind(dose = d$dose, visits = d$visits)
for (family in c("multinomial", "ordinal")) {
  fit <- logit_fit(grade ~ dose + visits, d, family = family)
  by_r <- logit_fit(grade ~ poly(dose, 1) + visits, d, family = family)
  by_matrix <- logit_fit(x, d$grade, family = family)
  listed <- levels(d$grade)
  close_to(coef(by_matrix), coef(fit))
  close_to(coef(logit_fit(words ~ dose + visits, d, family = family, levels = listed)), coef(fit))
  close_to(coef(logit_fit(grade ~ dose + visits, file, family = family, levels = listed)), coef(fit))
  close_to(coef(logit_fit(grade ~ dose + visits, d, family = family, strata = sex)), coef(fit))
  close_to(fitted(by_r), fitted(fit))
  same_numbers(predict(by_matrix, x, "response"), fitted(fit))

  saved <- tempfile()
  logit_save(fit, saved)
  close_to(predict(logit_load(saved), new, "response"), predict(fit, new, "response"))

  evaluations <- list(
    logit_evaluate(fit, d), logit_evaluate(by_r, d), logit_evaluate(by_matrix, x, outcome = d$grade),
    logit_evaluate(d$grade, fitted(fit), family = family)
  )
  for (each in evaluations) close_to(each$log_loss, deviance(fit) / 2 / nrow(d))
  close_to(
    logit_infer(by_r, risk_difference = "dose=+1")$risk_differences,
    logit_infer(fit, risk_difference = "dose=+1")$risk_differences, 1e-6
  )
  close_to(
    logit_validate(x, d$grade, family = family, replicates = 5)$performance,
    logit_validate(grade ~ dose + visits, d, family = family, replicates = 5)$performance
  )
  close_to(
    logit_cv(x[1:300, ], d$grade[1:300], family = family, validation = list(x[-(1:300), ], d$grade[-(1:300)]))$curve$deviance,
    2 * logit_evaluate(update(fit, data = d[1:300, ]), d[-(1:300), ])$log_loss
  )

  robust <- update(fit, cluster = id)
  close_to(drop1(robust, test = "Wald")$F[-1L], logit_infer(robust, wald = TRUE)$wald$f)
  pooled <- logit_fit(grade ~ age + dose, d, family = family, impute = 3)
  copies <- logit_impute(grade ~ age + dose, d, family = family, impute = 3)
  close_to(coef(logit_fit(grade ~ age + dose, copies, family = family)), coef(pooled))
  close_to(drop1(pooled)$F[-1L], logit_infer(pooled, wald = TRUE)$wald$f)
  stopifnot(grepl("fatal", logit_report(grade ~ age + dose, d, family = family, replicates = 5)))

  grDevices::pdf(NULL)
  stopifnot(nrow(plot(fit)) == if (family == "ordinal") 2L else 6L)
  stopifnot(is.data.frame(plot(evaluations[[1L]]$dichotomies$bad)))
  stopifnot(identical(plot(evaluations[[1L]]), logit_svg(evaluations[[1L]])))
  grDevices::dev.off()
  fails(residuals(fit), "logit_error", "no residuals")
  fails(hatvalues(fit), "logit_error", "binary")
  fails(predict(fit, se.fit = TRUE), "logit_error", "interval = TRUE")
  fails(update(fit, event = "bad"), "logit_error", "binary")
  fails(logit_recalibrate(by_r, d), "logit_error", "no recalibration")
}

moved <- logit_fit(kind ~ dose, d, family = "multinomial", reference = c(kind = "bad"))
close_to(coef(logit_fit(x[, 1L, drop = FALSE], d$kind, family = "multinomial", reference = "bad")), coef(moved))
close_to(coef(moved)[["none:dose"]], -coef(update(moved, reference = NULL))[["bad:dose"]])
fails(logit_fit(kind ~ dose, d, family = "ordinal"), "logit_error", "no order")
fails(logit_fit(words ~ poly(dose, 2), d, family = "ordinal"), "logit_error", "no order")
fails(logit_fit(kind ~ dose, d), "logit_error", "multinomial")
fails(logit_fit(x, d$kind), "logit_error", "multinomial")

# A measurement has a threshold between each two values.
ranked <- logit_fit(rank(latent) ~ dose + sex, d, family = "ordinal")
measured <- logit_fit(latent ~ dose + sex, d, family = "ordinal")
same_numbers(coef(measured), coef(ranked))
close_to(drop1(measured, test = "Chisq")$LRT[-1L], logit_infer(measured, anova = TRUE)$anova$chi2)
fails(vcov(measured), "logit_error", "200 levels")
writeLines(con = file, '{"family": "ordinal", "outcome_levels": ["a", "b"], "formula": "y ~ x",
  "coefficients": {"a|b": 0, "x": 1}}')
fails(confint(logit_load(file)), "logit_error", "no covariance")
slope <- measured$table[measured$table$term == "dose", ]
same_numbers(confint(measured, "dose", method = "wald"), c(slope$ci_low, slope$ci_high))
d$held <- confint(measured, "dose")[2L] * d$dose
at_limit <- logit_fit(latent ~ sex + offset(held), d, family = "ordinal")
close_to(deviance(at_limit) - deviance(measured), qchisq(0.95, 1), 1e-6)

risks <- predict(logit_fit(grade ~ dose, d, family = "ordinal"), d, "probs")
fails(logit_evaluate(d$grade, risks[, 4:1], family = "ordinal"), "logit_error", "lowest level")

path <- logit_path(x, d$kind, family = "multinomial", alpha = 1, n_lambdas = 4)
close_to(predict(path, x, type = "response")[, , 3L], predict(logit_point(path, 3L), x, "response"))
if (has("broom")) {
  stopifnot(nrow(broom::tidy(moved, conf.int = TRUE)) == 6L, is.factor(broom::augment(moved)$.fitted))
}
