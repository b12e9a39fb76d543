# Other packages' generics, whose default methods would take the model for a linear one, or trust a
# likelihood that does not hold. They are registered when those packages are loaded.

coeftest.logit_fit <- function(x, vcov. = NULL, df = NULL, ...) {
  df <- df %||% limits_df(x)
  lmtest::coeftest.default(x, vcov. = vcov., df = replace(df, is.na(df), Inf), ...)
}

coefci.logit_fit <- function(x, parm = NULL, level = 0.95, vcov. = NULL, df = NULL, ...) {
  if (is_pooled(x) && is.null(df)) { # lmtest takes one df for all the coefficients.
    if (!is.null(vcov.)) refuse("a pooled model's degrees of freedom go with its own covariance")
    return(stats::confint(x, parm %||% TRUE, level))
  }
  lmtest::coefci.default(x, parm, level, vcov. = vcov., df = df %||% limits_df(x), ...)
}

# lmtest also takes formulas and the names of terms, which keep the model's link.
models_among <- function(...) Filter(function(x) inherits(x, c("logit_fit", "glm")), list(...))

check_unpooled <- function(fits, generic) {
  if (!any(vapply(fits, is_pooled, NA))) return()
  refuse(generic, " does not pool imputed copies; use anova(), drop1() or logit_infer()")
}

linearHypothesis.logit_fit <- function(model, ...) {
  check_unpooled(list(model), "linearHypothesis()")
  if (is_conditional(model) || is_mixed(model)) model$df.residual <- Inf # Its tests are chi-square.
  NextMethod()
}

waldtest.logit_fit <- function(object, ..., test = c("F", "Chisq")) {
  check_unpooled(models_among(object, ...), "waldtest()")
  if (is.finite(limits_df(object))) {
    refuse("waldtest() would ignore the design's degrees of freedom; use logit_infer(joint =)")
  }
  check_same_link(models_among(object, ...))
  if (is_conditional(object) || is_mixed(object)) test <- "Chisq" # F has no denominator.
  lmtest::waldtest.default(object, ..., test = match.arg(test))
}

# These take the difference of two models' log-likelihoods or AICs for a chi-square.
check_plain_likelihood <- function(fit, generic) {
  check_unpooled(list(fit), generic)
  if (is_robust(fit)) refuse(generic, " would ignore the robust covariance; use drop1() or anova()")
  if (is_firth(fit)) refuse(generic, " would ignore Firth's penalty; use drop1() or anova()")
  stats::vcov(fit)
}

lrtest.logit_fit <- function(object, ...) {
  check_unpooled(models_among(...), "lrtest()")
  check_plain_likelihood(object, "lrtest()")
  check_same_link(models_among(object, ...))
  NextMethod()
}

dropterm.logit_fit <- function(object, ...) {
  check_plain_likelihood(object, "dropterm()")
  NextMethod()
}

addterm.logit_fit <- function(object, ...) {
  check_plain_likelihood(object, "addterm()")
  NextMethod()
}

check_single_rows <- function(fit) {
  refuse_pooled(fit, "such R2", "see summary()")
  refuse_mixed(fit, "such R2")
  refuse_gee(fit, "such R2")
  refuse_polytomous(fit, "such R2; see summary()")
  rows <- coded_outcome(fit)
  if (!is.null(rows[["trials"]] %||% rows[["weights"]])) {
    refuse("this R2 takes each row for one person; with weights or counts, see summary()")
  }
}

r2_mckelvey.logit_fit <- function(model) {
  check_single_rows(model)
  NextMethod()
}

r2.logit_fit <- function(model, ...) {
  check_single_rows(model)
  if (is_poisson(model)) refuse("a binary outcome is not Poisson, so there is no such R2")
  if (link_of(model) != "logit") {
    r2 <- list(R2_Nagelkerke = c(`Nagelkerke's R2` = statistic(model, "r2_nagelkerke")))
    return(structure(r2, model_type = "Generalized Linear", class = c("r2_pseudo", "list")))
  }
  r2 <- list(R2_Tjur = c(`Tjur's R2` = unname(performance::r2_tjur(model, ...))))
  structure(r2, model_type = "Logistic", class = c("r2_pseudo", "list"))
}

type_iii_tests <- function(fit, test) {
  if (prefers_wald(fit) && test == "LR" || test == "Wald" && any(is.finite(limits_df(fit)))) {
    refuse("for this model's tests of type III, use drop1(fit, ~ ., test = \"Chisq\")")
  }
  if (test == "Wald") {
    check_one_predictor(fit, "type III")
    return(utils::getS3method("Anova", "default", envir = asNamespace("car"))(fit, type = "III", test.statistic = "Chisq"))
  }
  tests <- stats::drop1(fit, attr(fit$terms, "term.labels"), test = "Chisq")[-1L, ]
  columns <- list(`LR Chisq` = tests$LRT, Df = tests$Df, `Pr(>Chisq)` = tests$`Pr(>Chi)`)
  as_anova(columns, rownames(tests), "Likelihood-ratio tests (type III)\n")
}

Anova.logit_fit <- function(mod, type = "II", test.statistic = NULL, ...) {
  chkDots(...)
  if (!type %in% c("II", "2", "III", "3")) refuse("the type is II or III")
  test <- match.arg(test.statistic %||% if (prefers_wald(mod)) "Wald" else "LR", c("LR", "Wald"))
  if (type %in% c("III", "3")) return(type_iii_tests(mod, test))
  if (test == "Wald") {
    tests <- logit_infer(mod, wald = TRUE)$wald
    return(as_anova(wald_columns(tests), tests$term, "Wald tests (type II)\n"))
  }
  tests <- logit_infer(mod, anova = TRUE)$anova
  columns <- list(`LR Chisq` = tests$chi2, Df = tests$df, `Pr(>Chisq)` = tests$p_value)
  if (is_pooled(mod)) columns <- wald_columns(tests)
  as_anova(columns, tests$term, "Likelihood-ratio tests (type II)\n")
}
