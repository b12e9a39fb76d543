# A random intercept answers as the library does from the same columns, whoever codes the terms.
source("support/testing.R")

set.seed(1)
d <- data.frame(x = rnorm(300L), z = runif(300L), site = sample(letters[1:12], 300L, TRUE))
d$y <- rbinom(300L, 1L, plogis(d$x + d$z + rnorm(12L)[factor(d$site)]))
fit <- logit_fit(y ~ x + z + (1 | site), d)
by_r <- logit_fit(y ~ x + stats::poly(z, 1) + (1 | site), d)
sd <- fit$statistics$random$sd

u <- seq(-9, 9, by = 0.05)
risks <- plogis(outer(drop(model.matrix(fit) %*% coef(fit)), sd * u, "+"))
joint <- exp(rowsum(dbinom(d$y, 1L, risks, log = TRUE), d$site))
loglik <- sum(log(joint %*% dnorm(u) * 0.05))
close_to(c(logLik(fit), AIC(fit), BIC(by_r)), c(loglik, c(8, 4 * log(300)) - 2 * loglik))
close_to(AIC(fit), fit$aic)
close_to(unname(fitted(fit)), c(risks %*% dnorm(u) * 0.05))
close_to(predict(by_r, d[c("x", "z")], "response"), fitted(fit))

smaller <- update(fit, . ~ . - z)
chi2 <- 2 * c(logLik(fit) - logLik(smaller))
close_to(drop1(fit, test = "Chisq")["z", "LRT"], chi2)
close_to(anova(by_r)$Deviance[3L], chi2)
close_to(anova(smaller, fit)$Deviance[2L], chi2)
close_to(confint(by_r)["x", ], confint(fit)["x", ])
fails(anova(logit_fit(y ~ x, d), fit), "logit_bad_option", "grouped differently")
fails(residuals(fit), "logit_argument", "random intercept")
fails(hatvalues(fit), "logit_bad_option", "random intercept")

if (has("nlme")) {
  effects <- nlme::ranef(fit)$site
  close_to(nlme::ranef(by_r)$site[letters[1:12], ], effects[letters[1:12], ])
  known <- update(fit, group_effects = TRUE)
  own <- drop(model.matrix(fit) %*% nlme::fixef(fit)) + effects[d$site, ]
  close_to(predict(known), own)
  close_to(predict(known, d), own)
  close_to(predict(update(known, y ~ x + z + (1 | factor(site))), d), own)
  close_to(predict(known, transform(d, site = "new")), predict(fit))
}
fails(update(by_r, group_effects = TRUE), "logit_bad_option", "that the library can code")

path <- tempfile(fileext = ".json")
logit_save(fit, path)
close_to(predict(logit_load(path), d), predict(fit))
grDevices::pdf(NULL)
stopifnot(!is.unsorted(plot(by_r, "caterpillar")$odds_ratio))
fails(plot(logit_load(path), "caterpillar"), "logit_argument", "group_effects = TRUE")

d$x[seq(1L, 300L, by = 7L)] <- NA
pooled <- logit_fit(y ~ x + z + (1 | site), d, impute = 3L)
close_to(drop1(pooled, test = "D1")["z", "F"], pooled$table$z[3L]^2)
fails(drop1(pooled, test = "D3"), "logit_argument", "the test can only be")
