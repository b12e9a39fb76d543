# What users of glm() expect of a model. coef(), deviance(), df.residual(), terms(), update(), AIC()
# and BIC() need no method.

# Members of a glm that have a value for each row are made when they are asked for.
`$.logit_fit` <- function(x, name) {
  switch(name,
    fitted = ,
    fitted.values = training_predictions(x, "risk"),
    linear.predictors = training_predictions(x, "log_odds"),
    residuals = unpadded_residuals(x, "working"),
    y = observed_shares(x),
    prior.weights = prior_weights(x),
    formula = stats::formula(x),
    family = stats::binomial(),
    coef = x[["coefficients"]],
    converged = is.null(x[["history"]]), # Only descent may stop short without an error.
    x[[name]]
  )
}

# The library says these itself, where it does the coding.
describe_rows <- function(fit) {
  if (!isTRUE(fit$coded_by_r)) return(if (is.null(fit$terms)) sprintf("Event: %s\n", fit$event))
  c(
    sprintf("Formula: %s\n", formula_text(fit$terms)),
    sprintf("Event: %s is %s\n", deparse1(fit$terms[[2L]]), fit$event),
    sprintf("Rows dropped for missing values: %d\n", length(fit$na.action))[!is.null(fit$model)]
  )
}

summary.logit_fit <- function(object, ...) {
  chkDots(...)
  result <- as_result(.Call(C_model_summary, model_of(object)), "summary.logit_fit", "table")
  result$table <- table <- result$coefficients
  columns <- c(
    Estimate = "estimate", `Std. Error` = "std_error", `z value` = "z", `Pr(>|z|)` = "p_value"
  )
  aliased <- is.na(object$coefficients)
  result$coefficients <- do.call(cbind, .subset(table, columns))[!aliased, , drop = FALSE]
  dimnames(result$coefficients) <- list(table$term[!aliased], names(columns))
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

refuse_covariance <- function() {
  refuse("this model has no covariance; only maximum likelihood and Firth's method give one")
}

vcov.logit_fit <- function(object, complete = TRUE, ...) {
  values <- .Call(C_model_covariance, model_of(object)) %||% refuse_covariance()
  names <- names(object$coefficients)
  keep <- complete | !is.na(object$coefficients)
  matrix(values, length(names), dimnames = list(names, names))[keep, keep, drop = FALSE]
}

is_robust <- function(fit) {
  !is.null(fit$keywords[["cov"]] %||% fit$extras[["cluster"]] %||% fit$rows[["cluster"]] %||%
    fit$rows$options[["cluster"]])
}

confint.logit_fit <- function(object, parm, level = 0.95, method = NULL, ...) {
  chkDots(...)
  method <- method %||% object$keywords[["ci"]] %||% if (is_robust(object)) "wald" else "profile"
  limits <- stats::confint.default(object, level = level)
  if (match.arg(method, c("profile", "wald")) == "profile") {
    if (is.null(object$rows)) refuse("profiles need the model's rows; use method = \"wald\"")
    dataset <- open_rows(object$rows)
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
  names <- names(fit[["coefficients"]])
  names[names != "(Intercept)"]
}

nobs.logit_fit <- function(object, ...) statistic(object, "df_null") + has_intercept(object)

logLik.logit_fit <- function(object, ...) {
  n <- stats::nobs(object)
  structure(statistic(object, "log_likelihood"),
    df = n - statistic(object, "df_residual"), nobs = n, class = "logLik"
  )
}

extractAIC.logit_fit <- function(fit, scale = 0, k = 2, ...) {
  c(attr(stats::logLik(fit), "df"), stats::AIC(fit, k = k))
}

family.logit_fit <- function(object, ...) stats::binomial()

formula.logit_fit <- function(x, ...) {
  if (!is.null(x$terms)) return(stats::formula(x$terms))
  stats::as.formula(x$statistics[["formula"]] %||% refuse("this model has no formula"), globalenv())
}

model.frame.logit_fit <- function(formula, ...) {
  formula$model %||% refuse("this model has no model frame")
}

frame_of <- function(fit) {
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
  code_outcome(frame[[1L]], fit$event, frame[["(weights)"]], frame[["(trials)"]])
}

model.matrix.logit_fit <- function(object, ...) coded_rows(object)$x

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

weights.logit_fit <- function(object, ...) {
  chkDots(...)
  stats::naresid(object$na.action, prior_weights(object))
}

fitted.logit_fit <- function(object, ...) stats::napredict(object$na.action, object$fitted.values)
