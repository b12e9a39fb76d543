# Writes tests/data/trial.csv, a made-up study, and what R's packages say of it, for
# bindings/python/tests/test_infer.py. Run it from the project's root.
suppressMessages({
  library(car); library(logistf); library(marginaleffects); library(rms); library(sandwich)
})
set.seed(6)
n <- 240
d <- data.frame(
  age = round(runif(n, 30, 85)), dose = signif(exp(rnorm(n)), 3), bmi = round(rnorm(n, 27, 4), 1),
  sex = sample(c("f", "m"), n, TRUE), arm = sample(c("a", "b", "c"), n, TRUE),
  site = sample(sprintf("s%02d", 1:35), n, TRUE), copies = sample(1:3, n, TRUE),
  tries = sample(1:6, n, TRUE), lift = round(rnorm(n, 0, 0.3), 2)
)
risk <- with(d, plogis(-1.5 + ((age - 55) / 22)^2 + 0.5 * log(dose) + (arm == "b") * (sex == "m")))
d$y <- rbinom(n, 1, risk)
d$hits <- rbinom(n, d$tries, risk)
d$marker <- as.numeric(d$y == 1 & runif(n) < 0.1) # separates
write.csv(d, "tests/data/trial.csv", row.names = FALSE, quote = FALSE)

# The second fit takes its covariance at the final estimate.
exact <- function(formula, data = d) {
  fit <- glm(formula, binomial, data, control = list(epsilon = 1e-13))
  do.call(glm, list(formula, binomial, data, start = ifelse(is.na(coef(fit)), 0, coef(fit)),
                    control = list(epsilon = 1e-13)))
}
lr <- function(small, large) anova(exact(small), exact(large))$Deviance[2]
pair <- function(table) c(table$estimate, table$std.error)
options(marginaleffects_numDeriv = list(method = "Richardson"), marginaleffects_safe = FALSE)
out <- list()

knots <- c(35, 50, 65, 80)
spline <- y ~ rcs(age, c(35, 50, 65, 80)) * sex + log(dose) * arm + bmi
fit <- exact(spline)
robust <- vcovCL(fit, d$site, type = "HC1")
out$anova <- Anova(fit)[["LR Chisq"]]
out$wald <- Anova(fit, test.statistic = "Wald", vcov. = robust)$Chisq
out$nested <- lr(y ~ scale(age) + log(dose), spline)
out$nonlinearity <- lr(y ~ age * sex + log(dose) * arm + bmi, spline)
out$joint <- linearHypothesis(fit, c("bmi", "armb", "armc"), vcov. = robust)$Chisq[2]
out$vif <- suppressMessages(car::vif(fit))[, "GVIF"]
out$condition <- sqrt(kappa(cov.wt(model.matrix(fit)[, -1], fit$weights, cor = TRUE)$cor, exact = TRUE))
out$slopes <- unlist(lapply(c("age", "dose", "bmi"), function(v)
  pair(avg_slopes(fit, variables = v, vcov = robust, eps = 1e-4 * if (v == "dose") 0.1 else 10))))
out$arm_differences <- pair(avg_comparisons(fit, variables = "arm", vcov = robust))
out$arm_log_ratios <- pair(avg_comparisons(fit, variables = "arm", vcov = robust, comparison = "lnratioavg"))
out$age_difference <- pair(avg_comparisons(fit, variables = list(age = c(55, 75)), vcov = robust))
out$age_step <- pair(avg_comparisons(fit, variables = list(age = 10), vcov = robust))
out$curve <- pair(avg_predictions(fit, variables = list(age = c(40, 60, 90)), vcov = robust,
                                  newdata = transform(d, sex = "m"), type = "response"))

ranges <- datadist(d)
options(datadist = "ranges")
lrm_fit <- lrm(y ~ rcs(age, knots) * sex + log(dose) * arm + bmi, d, eps = 1e-12)
contrasted <- rms::contrast(lrm_fit, list(age = 75, sex = c("f", "m")), list(age = 55, sex = c("f", "m")))
out$contrasts <- c(contrasted$Contrast, contrasted$SE)
tests <- anova(lrm_fit)
out$wald_nonlinearity <- tests[grep("Nonlinear \\(Factor", rownames(tests)), "Chi-Square"]

counts <- exact(cbind(hits, tries - hits) ~ age + arm + offset(lift))
for (type in c("HC0", "HC1", "HC3")) out[[tolower(type)]] <- sqrt(diag(vcovHC(counts, type)))
out$cluster <- sqrt(diag(vcovCL(counts, d$site, type = "HC0")))
out$counts_anova <- Anova(counts)[["LR Chisq"]]
out$counts_margins <- pair(avg_slopes(counts, variables = "age", wts = d$tries, eps = 1e-3))
first <- 1:12
out$pearson <- residuals(counts, "pearson")[first]
out$deviance <- residuals(counts, "deviance")[first]
out$leverage <- hatvalues(counts)[first]
out$cooks_distance <- cooks.distance(counts)[first]
# One step of weighted least squares without the row.
working <- lm(residuals(counts, "working") ~ model.matrix(counts) - 1, weights = counts$weights)
out$dfbeta_age <- dfbeta(working)[first, 2]

# No woman is in arm a, so a column is aliased; with a tighter tolerance glm would miss that.
gap <- glm(y ~ age + sex * arm, binomial, subset(d, !(sex == "f" & arm == "a")))
out$aliased_anova <- unlist(Anova(gap)[c("LR Chisq", "Df")])

tight <- logistf.control(maxit = 1000, lconv = 1e-12, gconv = 1e-10, xconv = 1e-10)
limits <- logistpl.control(maxit = 1000, lconv = 1e-10, xconv = 1e-10)
firth <- logistf(y ~ age + arm + marker, d, control = tight, plcontrol = limits)
out$firth <- c(coef(firth), firth$ci.lower, firth$ci.upper, firth$prob)
out$firth_ratio <- 2 * unname(firth$loglik["full"] - firth$loglik["null"])
out$firth_anova <- sapply(list(2, 3:4, 5), function(columns)
  2 * (firth$loglik["full"] - logistf(y ~ age + arm + marker, d, control = tight, pl = FALSE,
    modcontrol = logistf.mod.control(terms.fit = setdiff(1:5, columns)))$loglik["full"]))
out$flic <- coef(flic(firth))

lines <- sprintf('  "%s": [%s]', names(out), sapply(out, function(x) toString(sprintf("%.12g", x))))
writeLines(c("{", paste(lines, collapse = ",\n"), "}"), "tests/data/trial-answers.json")
