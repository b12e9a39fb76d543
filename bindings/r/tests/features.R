# Each feature of the command, through each way of giving rows.
source("support/testing.R")

d <- with_gaps(patients())
test <- with_gaps(patients(200L, seed = 2L))
complete <- patients()
x <- predictors(complete)
own <- logit_fit(state ~ age + sex, d, offset = dose / 3)
by_r <- logit_fit(state ~ cbind(age) + sex + stage, d, offset = dose / 3)
by_matrix <- logit_fit(x, complete$y)
stopifnot(!own$coded_by_r, by_r$coded_by_r)

# With one binary predictor, Firth's method adds a half to each cell.
cells <- table(complete$smokes, complete$y) + 0.5
same_numbers(
  coef(logit_fit(y ~ smokes, complete, firth = TRUE))[2L],
  log(cells[1] * cells[4] / cells[2] / cells[3])
)

# Cluster-robust covariance, by its definition, up to the factor for small samples.
scores <- rowsum(cbind(1, x) * residuals(by_matrix, "response"), complete$id)
sandwich <- vcov(by_matrix) %*% crossprod(scores) %*% vcov(by_matrix)
ratio <- vcov(logit_fit(x, complete$y, cluster = paste0("c", complete$id), cov = "hc0")) /
  sandwich
same_numbers(ratio, rep(ratio[1L], 16L))
close_to(
  vcov(logit_fit(y ~ age + dose + visits, complete, cluster = id, cov = "hc0")), ratio * sandwich
)

# Evaluation: the AUC is the share of concordant pairs.
for (fit in list(own, by_r)) {
  risk <- predict(fit, test, "response")
  known <- !is.na(risk)
  result <- logit_evaluate(fit, test, threshold = 0.4, errors = TRUE, compare = dose)
  pairs <- outer(risk[known & test$state == "ill"], risk[known & test$state == "well"], `-`)
  close_to(result$auc$estimate, mean(pairs > 0))
  close_to(result$sensitivity$estimate, mean(risk[known & test$state == "ill"] >= 0.4))
  close_to(result$auc[1:4], logit_auc(test$state[known], risk[known], interval = TRUE))
  close_to(result$auc, logit_evaluate(test$state, risk)$auc)
  close_to(result$comparisons$auc, logit_auc(test$state[known], test$dose[known]))
  stopifnot(
    result$n_dropped == sum(!known), is.data.frame(result$roc), is.data.frame(result$errors)
  )
  tuned <- logit_evaluate(fit, test, by = sex, target_sensitivity = 0.8, weights = w)
  again <- logit_evaluate(fit, test, by = "sex", apply_thresholds = tuned, weights = "w")
  close_to(again$groups$male$confusion, tuned$groups$male$confusion)

  shifted <- logit_recalibrate(fit, test, weights = w)
  expected <- glm(state ~ 1, binomial, test, weights = w, offset = predict(fit, test))
  same_numbers(coef(shifted)[1L] - coef(fit)[1L], coef(expected), 1e-6)
  same_numbers(na.omit(predict(shifted, test) - predict(fit, test))[1L], coef(expected), 1e-6)
}
scored <- data.frame(y = complete$y, risk = fitted(by_matrix))
close_to(logit_evaluate(by_matrix, x, outcome = scored$y)$brier, mean((scored$y - scored$risk)^2))
close_to(logit_evaluate("y", "risk", scored)$brier, mean((scored$y - scored$risk)^2))
same_numbers(
  coef(logit_recalibrate(by_matrix, x, outcome = scored$y, slope = TRUE)), coef(by_matrix)
)
same_numbers(
  coef(logit_recalibrate(by_matrix, prevalence = 0.1))[1L],
  coef(by_matrix)[1L] + qlogis(0.1) - qlogis(mean(scored$y))
)
fails(logit_evaluate(own), "logit_argument", "logit_validate")
fails(logit_evaluate(own, test[c("age", "sex", "dose")]), "logit_unknown_column", "outcome")

# Inference. A contrast and an adjusted risk follow from predict().
curved <- logit_fit(y ~ rcs(age, 4) * sex + log(dose), complete)
answers <- logit_infer(curved,
  contrast = list(age = c(75, 55)), at = list(sex = "male"), risk_difference = "sex=male:female",
  anova = TRUE, margins = TRUE, vif = TRUE
)
same_numbers(
  answers$contrasts$estimate,
  diff(predict(curved, data.frame(age = c(55, 75), sex = "male", dose = 1)))
)
same_numbers(
  answers$risk_differences$risk,
  mean(predict(curved, transform(complete, sex = "male"), "response"))
)
ordered <- logit_fit(y ~ age * stage + dose, complete)
unordered <- logit_fit(
  y ~ age * stage + dose, transform(complete, stage = factor(stage, ordered = FALSE))
)
close_to(logit_infer(ordered, anova = TRUE)$anova, logit_infer(unordered, anova = TRUE)$anova, 1e-6)
for (terms in list("age:stage", c("stage", "dose"))) {
  tests <- lapply(list(ordered, unordered), logit_infer, joint = terms)
  close_to(tests[[1L]]$joint$chi2, tests[[2L]]$joint$chi2)
}
close_to(
  logit_infer(ordered, margins = TRUE)$margins, logit_infer(unordered, margins = TRUE)$margins
)
linear <- update(ordered, contrasts = list(stage = matrix(1:3)))
fails(logit_infer(linear, margins = TRUE), "logit_bad_option", "margins")
fails(
  logit_infer(logit_fit(y ~ splines::bs(age, 4), complete), margins = TRUE), "logit_bad_option", "rcs()"
)
for (fit in list(update(own, subset = dose < 2), update(by_r, subset = dose < 2))) {
  rows <- logit_diagnostics(fit)
  stopifnot(identical(row.names(d)[rows$row], row.names(rows)))
}

# Paths: the lasso's optimality conditions hold at a point.
path <- logit_path(
  y ~ age + dose + visits, complete, alpha = 1, standardize = FALSE, n_lambdas = 20
)
point <- logit_point(path, 15L)
gradient <- drop(crossprod(x, residuals(point, "response"))) / 400
active <- coef(point)[-1L] != 0
close_to(gradient[active], path$lambda[15L] * sign(coef(point)[-1L][active]), 1e-3)
close_to(coef(path, 15L), coef(point))
same_numbers(predict(path, complete), cbind(1, x) %*% coef(path))
of_matrix <- logit_path(x, complete$y, alpha = 1, standardize = FALSE, n_lambdas = 20)
close_to(coef(of_matrix), coef(path))
for (type in c("link", "response", "class")) {
  close_to(predict(of_matrix, x[, 3:1], type = type), predict(path, complete, type = type))
}
close_to(predict(of_matrix, x, offset = x[, 2L]), predict(of_matrix, x) + x[, 2L])
for (f in c(y ~ age * sex + dose, y ~ age * sex + cbind(dose))) {
  free <- logit_fit(f, complete, alpha = 1, lambda = 10, unpenalized = "sex")
  stopifnot(identical(names(which(coef(free) != 0)), c("(Intercept)", "sexmale")))
}
fails(predict(path, d, s = 0.1), "logit_argument", "'point'")
fails(logit_point(path, 21L), "logit_argument", "1 to 20")

# Cross-validation: each held-out risk is that of glm() without its fold.
d$fold <- rep(c("a", "b", "c", "d"), 100L)
for (f in c(y ~ age + sex, y ~ age + stage)) {
  cv <- logit_cv(f, d, folds = fold, subset = dose < 2, out_of_fold = TRUE)
  held <- cv$out_of_fold[!is.na(cv$out_of_fold$risk) & d$fold[cv$out_of_fold$row] == "b", ]
  rest <- glm(f, binomial, d, subset = dose < 2 & fold != "b")
  same_numbers(held$risk, predict(rest, d[held$row, ], "response"), 1e-6)
  close_to(logit_cv(f, d, folds = "fold", subset = dose < 2)$curve, cv$curve)
  close_to(coef(cv), coef(logit_fit(f, d, subset = dose < 2)))

  held_out <- logit_evaluate(logit_fit(f, d, weights = w), test, weights = w)
  close_to(logit_cv(f, d, weights = w, validation = test)$curve$brier, held_out$brier)
  descent <- logit_fit(f, d, solver = "gd", epochs = 5, validation = test)
  close_to(descent$history$validation_loss[6L], logit_evaluate(descent, test)$log_loss)
}
chosen <- logit_cv(x, complete$y, alpha = 1, n_lambdas = 10, folds = 5)
close_to(
  predict(chosen, x), predict(logit_fit(x, complete$y, alpha = 1, lambda = chosen$lambda), x), 1e-4
)
close_to(
  logit_cv(x, complete$y, validation = list(x, complete$y))$curve$auc,
  logit_auc(scored$y, scored$risk)
)
stopifnot(grepl("learnt once", format(logit_cv(y ~ splines::ns(age, 2), d, folds = 2))))

validation <- logit_validate(y ~ age + dose + visits, complete, replicates = 20, curves = TRUE)
close_to(validation$auc$apparent, logit_auc(scored$y, scored$risk))
close_to(logit_validate(x, complete$y, replicates = 20)$performance, validation$performance)
stopifnot(
  logit_sample_size(parameters = 24, prevalence = 0.174, expected_r2 = 0.288)$n == 662
) # pmsampsize

parts <- logit_split(d, state, cluster = id, shares = c(0.7, 0.3))
stopifnot(
  setequal(c(parts$train, parts$test), 1:400), !any(d$id[parts$train] %in% d$id[parts$test])
)

# Files.
folder <- tempfile()
dir.create(folder)
file <- file.path(folder, "all.csv")
write.csv2(d, file, row.names = FALSE)
close_to(
  logit_split(file, "state", cluster = "id", shares = c(0.7, 0.3))$parts$n, parts$parts$n, 0.1
)
fails(logit_split(d), "logit_argument", "'outcome'")
written <- logit_split(file, "y", prefix = file.path(folder, "part"))
stopifnot(length(written$files$path) == 3L, file.exists(written$files$path))
plain <- logit_fit(state ~ age + sex, d)
close_to(logit_evaluate(plain, file)$auc, logit_evaluate(plain, d)$auc)
close_to(
  logit_cv(y ~ age, file, folds = "fold", decimal = "comma")$curve,
  logit_cv(y ~ age, d, folds = fold)$curve
)
close_to(
  logit_cv(y ~ age, file, validation = test)$curve, logit_cv(y ~ age, d, validation = test)$curve
)
logit_save(plain, file.path(folder, "model.json"))
loaded <- logit_load(file.path(folder, "model.json"))
stopifnot(identical(predict(loaded, test), predict(plain, test)))
close_to(logit_evaluate(loaded, test)$auc, logit_evaluate(plain, test)$auc)
fails(residuals(loaded), "logit_argument", "rows")
fails(logit_load(file), "logit_bad_file", "all.csv")
score <- logit_from_coefficients(c(-3, age = 0.05))
same_numbers(predict(score, complete), -3 + 0.05 * complete$age)

# Plots return what they drew, within their axes.
grDevices::pdf(NULL)
result <- logit_evaluate(own, test, bands = 20, compare = plogis(dose))
stopifnot(
  identical(plot(result, main = "ROC"), result$roc),
  identical(
    plot(result, "calibration", xlim = c(0, 0.5)), result$calibration_curve
  ), par("usr")[2L] < 0.6,
  identical(plot(result, "decision"), result$net_benefit),
  identical(plot(result, "precision_recall"), result$precision_recall),
  identical(plot(tuned$groups$male), tuned$groups$male$roc),
  identical(plot(validation), validation$calibration_curve),
  identical(plot(validation, "decision"), validation$net_benefit),
  nrow(plot(chosen, "auc")) == nrow(chosen$curve), identical(plot(own)$term, c("age", "sexmale"))
)
plot(path)
stopifnot(par("xlog"), par("usr")[4L] >= max(coef(path)[-1L, ]))
fails(plot(logit_evaluate(own, test, curves = FALSE)), "logit_argument", "curves = TRUE")
for (each in list(own, path, chosen, result)) stopifnot(grepl("</svg>", logit_svg(each)))
logit_svg(result, c("roc", "decision"), file.path(folder, "plot.svg"), title = "Held out")
stopifnot(any(grepl("Held out", readLines(file.path(folder, "plot.svg")))))

fails(logit_svg(own, file = file), "logit_argument", ".svg")

page <- logit_report(
  y ~ age + sex, d, test = test, by = site, weights = w, replicates = 10, title = "A <b>"
)
stopifnot(grepl("A &lt;b&gt;", page), grepl("sex: male", page), grepl("bone", page))
logit_report(y ~ age, file, test = file, replicates = 10, file = file.path(folder, "page.html"))
stopifnot(any(grepl("</html>", readLines(file.path(folder, "page.html")))))
fails(logit_report(y ~ sin(dose), d), "logit_argument", "?logit_fit")

from_file <- logit_fit(y ~ age, file)
write.csv(test, file)
fails(fitted(from_file), "logit_bad_file", "has changed")

if (has("broom")) {
  stopifnot(
    "sensitivity" %in% broom::tidy(result)[[1L]], broom::glance(result)$brier == result$brier,
    nrow(broom::tidy(path)) == sum(coef(path) != 0), nrow(broom::tidy(chosen)) == nrow(chosen$curve)
  )
}
