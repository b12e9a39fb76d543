# What users of glm() expect of a model. coef(), deviance(), df.residual(), terms(), update(), AIC()
# and BIC() need no method.

# Members of a glm that have a value for each row are made when they are asked for.
`$.logit_fit` <- function(x, name) {
  switch(name,
    fitted = ,
    fitted.values = training_values(x, "response"),
    linear.predictors = training_values(x, "link"),
    residuals = unpadded_residuals(x, "working"),
    y = observed_shares(x),
    prior.weights = prior_weights(x),
    weights = working_weights(x),
    offset = offsets(x),
    formula = stats::formula(x),
    family = stats::family(x),
    coef = x[["coefficients"]],
    converged = is.null(x[["history"]]), # Only descent may stop short without an error.
    x[[name]]
  )
}

# The library says these itself, where it does the coding.
describe_rows <- function(fit) {
  if (!isTRUE(fit$coded_by_r)) return(if (is.null(fit$terms)) sprintf("Event: %s\n", fit$event))
  c(
    sprintf("Formula: %s\n", formula_text(stats::formula(fit))),
    sprintf("Event: %s is %s\n", deparse1(fit$terms[[2L]]), fit$event),
    sprintf("Rows dropped for missing values: %d\n", fit$rows$dropped[1L])
  )
}

refuse_dispersion <- function(dispersion) {
  if (!is.null(dispersion) && !identical(as.double(dispersion), 1)) {
    refuse("the dispersion is 1; for counts that vary more, fit with 'cov' or 'cluster'")
  }
}

summary.logit_fit <- function(object, dispersion = NULL, ...) {
  refuse_dispersion(dispersion)
  chkDots(...)
  handle <- summary_of(model_of(object), object[["term_map"]])
  result <- as_result(handle, "summary.logit_fit", "table")
  result$table <- table <- result$coefficients
  columns <- c("estimate", "std_error", "z", "p_value")
  has_df <- any(is.finite(limits_df(object)))
  test <- if (has_df) c("t value", "Pr(>|t|)") else c("z value", "Pr(>|z|)")
  aliased <- is.na(object$coefficients)
  result$coefficients <- do.call(cbind, .subset(table, columns))[!aliased, , drop = FALSE]
  dimnames(result$coefficients) <- list(table$term[!aliased], c("Estimate", "Std. Error", test))
  as_glm <- only(unclass(object), c("call", "null.deviance", "df.residual", "df.null", "iter"))
  result[c("aliased", names(as_glm))] <- c(list(aliased), as_glm)
  attr(result, "text") <- paste(c(describe_rows(object), format(result)), collapse = "")
  result
}

print.logit_fit <- function(x, ...) {
  print(summary(x))
  invisible(x)
}

as.data.frame.logit_fit <- function(x, row.names = NULL, optional = FALSE, ...) x$table

has_ordinal_errors <- function(fit) is_ordinal(fit) && !all(is.na(fit$table[["std_error"]]))

refuse_covariance <- function(fit) {
  if (has_ordinal_errors(fit)) {
    refuse("the covariance of over 200 levels is not formed; use summary(), confint() or drop1()")
  }
  refuse("this model has no covariance; fit it by maximum likelihood or Firth's method, without cov = \"none\"")
}

vcov.logit_fit <- function(object, complete = TRUE, dispersion = NULL, ...) {
  refuse_dispersion(dispersion)
  values <- .Call(C_model_covariance, model_of(object)) %||% refuse_covariance(object)
  names <- names(object$coefficients)
  keep <- complete | !is.na(object$coefficients)
  matrix(values, length(names), dimnames = list(names, names))[keep, keep, drop = FALSE]
}

# The library's record of how the model was fitted, which one without a covariance lacks.
method_of <- function(fit) fit$statistics[["method"]]

is_robust <- function(fit) isTRUE(method_of(fit)$covariance != "fisher")
is_firth <- function(fit) isTRUE(method_of(fit)$estimate != "maximum_likelihood")
is_sampled <- function(fit) identical(fit$statistics[["weight_kind"]], "sampling")

# Of the t distribution behind the model's Wald limits and tests; Inf for the normal. A pooled model
# has one for each coefficient.
limits_df <- function(fit) {
  if (is_pooled(fit)) fit$table[["df"]] else .Call(C_model_df, model_of(fit))
}

wald_limits <- function(fit, level) {
  if (!has_ordinal_errors(fit)) stats::vcov(fit) # For its refusals.
  limits <- .Call(C_model_wald_limits, model_of(fit), level)
  percents <- format(50 * (1 + c(-level, level)), trim = TRUE, scientific = FALSE, digits = 3L)
  matrix(limits, ncol = 2L, dimnames = list(names(fit$coefficients), paste(percents, "%")))
}

confint.logit_fit <- function(object, parm, level = 0.95, method = NULL, ...) {
  chkDots(...)
  has_profiles <- identical(method_of(object)$covariance, "fisher") && !is_pooled(object)
  method <- method %||% object$keywords[["ci"]] %||% if (has_profiles) "profile" else "wald"
  limits <- wald_limits(object, level)
  if (match.arg(method, c("profile", "wald")) == "profile") {
    refuse_pooled(object, "profile intervals", "use method = \"wald\"")
    if (is.null(object$rows)) refuse("profiles need the model's rows; use method = \"wald\"")
    dataset <- open_rows(rows_of(object))
    on.exit(release(dataset))
    table <- new_fit(refit(object, dataset, ci = "profile", level = level))$table
    limits[] <- c(table$ci_low, table$ci_high)
  }
  if (missing(parm)) limits else limits[parm, , drop = FALSE]
}

statistic <- function(fit, name) {
  fit$statistics[[name]] %||% refuse("this model has no record of a fit")
}

has_intercept <- function(fit) identical(names(fit$coefficients)[1L], "(Intercept)")

predictor_names <- function(fit) {
  if (is_polytomous(fit)) return(fit[["predictors"]])
  names <- names(fit[["coefficients"]])
  names[names != "(Intercept)"]
}

nobs.logit_fit <- function(object, ...) {
  if (is_sampled(object) || is_conditional(object)) return(statistic(object, "n"))
  if (is_polytomous(object)) return(sum(statistic(object, "levels")$n))
  statistic(object, "df_null") + has_intercept(object) + is_mixed(object)
}

logLik.logit_fit <- function(object, ...) {
  # As in survival, BIC() counts the cases of matched sets.
  conditional <- is_conditional(object)
  has_df <- !is.na(statistic(object, if (conditional) "aic" else "df_residual"))
  structure(statistic(object, "log_likelihood"),
    df = if (has_df) object$rank + is_mixed(object) else NA_real_, class = "logLik",
    nobs = if (conditional) statistic(object, "events") else stats::nobs(object)
  )
}

extractAIC.logit_fit <- function(fit, scale = 0, k = 2, ...) {
  refuse_pooled(fit, "AIC to choose by", "test its terms with drop1() or anova()")
  if (is_sampled(fit)) refuse("sampling weights leave no likelihood, and so no AIC to choose by")
  refuse_gee(fit, "likelihood, and so no AIC to choose by")
  if (is_poisson(fit)) refuse("a binary outcome is not Poisson, so there is no AIC to choose by")
  c(attr(stats::logLik(fit), "df"), stats::AIC(fit, k = k))
}

formula.logit_fit <- function(x, ...) {
  if (is.null(x$terms)) {
    text <- x$statistics[["formula"]] %||% refuse("this model has no formula")
    return(stats::as.formula(text, globalenv()))
  }
  formula <- stats::formula(x$terms)
  formula[[3L]] <- add_grouping(formula[[3L]], x[["grouping"]])
  formula
}

model.frame.logit_fit <- function(formula, ...) {
  if (any(c("data", "subset") %in% ...names())) refuse("a model has a frame of its own rows only")
  check_unchanged(formula)
  formula$model %||% refuse("this model has no model frame")
}

frame_of <- function(fit) {
  if (isTRUE(fit$rows[["is_survey"]])) {
    refuse("R has no model frame for a survey design; test terms with logit_infer(fit, wald = TRUE)")
  }
  fit$model %||% refuse("this needs a model that was fitted to a data frame, not a file")
}

# The model's rows as a matrix, whoever coded them.
coded_rows <- function(fit) {
  if (is_coded(rows_of(fit))) return(fit$rows)
  frame <- frame_of(fit)
  frame_rows(unclass(fit), frame)
}

# Their y, trials and weights alone.
coded_outcome <- function(fit) {
  if (is_coded(rows_of(fit))) return(fit$rows)
  frame <- unclass(frame_of(fit))
  code_outcome(frame[[1L]], outcome_coding(fit), frame[["(weights)"]], frame[["(trials)"]])
}

model.matrix.logit_fit <- function(object, data = NULL, ...) {
  if (is.null(data)) return(coded_rows(object)$x)
  if (is.null(object$terms)) refuse("'data' needs a model of a formula and a data frame")
  code_new_rows(unclass(object), as_new_rows(object, data), NULL)$x
}

row_names <- function(fit) {
  if (is.null(fit$model)) rownames(fit$rows[["x"]]) else row.names(fit$model)
}

prior_weights <- function(fit) {
  rows <- coded_outcome(fit)
  weights <- as.double(rows[["weights"]] %||% 1) * (rows[["trials"]] %||% 1)
  stats::setNames(rep_len(weights, length(rows$y)), row_names(fit))
}

observed_shares <- function(fit) {
  rows <- coded_outcome(fit)
  shares <- if (is.null(rows[["trials"]])) rows$y else ifelse(rows$y > 0, rows$y / rows$trials, 0)
  stats::setNames(shares, row_names(fit))
}

offsets <- function(fit) {
  if (is_coded(rows_of(fit))) fit$rows[["offset"]] else stats::model.offset(frame_of(fit))
}

working_weights <- function(fit) {
  refuse_pooled(fit, "working weights")
  refuse_mixed(fit, "working weights")
  refuse_polytomous(fit, "working weights")
  refuse_gee(fit, "working weights for single rows")
  prior_weights(fit) * working_values(fit)$weights
}

weights.logit_fit <- function(object, type = c("prior", "working"), ...) {
  chkDots(...)
  weights <- if (match.arg(type) == "prior") prior_weights else working_weights
  stats::naresid(object$na.action, weights(object))
}

case.names.logit_fit <- function(object, full = FALSE, ...) {
  names(which(stats::weights(object) > 0 | full))
}

variable.names.logit_fit <- function(object, full = FALSE, ...) {
  names(which(!is.na(object$coefficients) | full))
}

fitted.logit_fit <- function(object, ...) stats::napredict(object$na.action, object$fitted.values)
