# Residuals and influence.

logit_diagnostics <- function(fit, ...) {
  dataset <- open_rows(rows_of(fit))
  on.exit(release(dataset))
  table <- .Call(C_diagnostics, model_of(fit), dataset, make_options("diagnose", list(...)))
  table$row <- input_positions(fit, table$row)
  if (!is.null(fit$model)) row.names(table) <- attr(fit$model, "row.names")
  table
}

# From the rows that the library was given to those of the user's data.
input_positions <- function(input, rows) {
  if (is.null(input[["positions"]])) rows else input$positions[rows]
}

# The library describes one copy of a weighted row, and glm() all of its copies together.
copies <- function(fit) {
  weighted <- !is.null(fit$extras[["weights"]] %||% fit$rows[["weights"]] %||%
    fit$rows$options[["weights"]])
  (if (weighted) coded_rows(fit)[["weights"]]) %||% 1
}

unpadded_residuals <- function(fit, type) {
  if (type %in% c("deviance", "pearson")) {
    return(stats::setNames(logit_diagnostics(fit)[[type]] * sqrt(copies(fit)), row_names(fit)))
  }
  predicted <- training_predictions(fit)
  residuals <- observed_shares(fit) - predicted("risk")
  if (type == "working") residuals / stats::dlogis(predicted("log_odds")) else residuals
}

residuals.logit_fit <- function(object, type = c("deviance", "pearson", "working", "response"), ...) {
  stats::naresid(object$na.action, unpadded_residuals(object, match.arg(type)))
}

by_row <- function(fit, values) {
  stats::naresid(fit$na.action, stats::setNames(values, row_names(fit)))
}

hatvalues.logit_fit <- function(model, ...) {
  by_row(model, logit_diagnostics(model)$leverage * copies(model))
}

rstandard.logit_fit <- function(model, type = c("deviance", "pearson"), ...) {
  stats::residuals(model, match.arg(type)) / sqrt(1 - stats::hatvalues(model))
}

cooks.distance.logit_fit <- function(model, ...) {
  by_row(model, logit_diagnostics(model)$cooks_distance)
}

dfbeta.logit_fit <- function(model, ...) {
  names <- names(model$coefficients)
  changes <- as.matrix(logit_diagnostics(model)[paste0("dfbeta_", names)])
  dimnames(changes) <- list(row_names(model), names)
  stats::naresid(model$na.action, changes)
}
