# Residuals and influence.

diagnose <- function(fit, keywords = NULL) {
  dataset <- open_rows(rows_of(fit))
  on.exit(release(dataset))
  .Call(C_diagnostics, model_of(fit), dataset, make_options("diagnose", keywords))
}

# Each row of the model frame or matrix, as a position among those that the library was given.
given_positions <- function(fit) {
  n <- NROW(fit$model %||% fit$rows[["x"]])
  omitted <- if (!is_coded(fit$rows)) fit$na.action
  if (length(omitted)) seq_len(n + length(omitted))[-omitted] else seq_len(n)
}

logit_diagnostics <- function(fit, ...) {
  table <- diagnose(fit, list(...))
  if (!is.null(fit$model)) {
    row.names(table) <- attr(fit$model, "row.names")[match(table$row, given_positions(fit))]
  }
  table$row <- input_positions(fit, table$row)
  table
}

# The library leaves out rows of weight 0, which have no residual or influence.
every_row <- function(fit, columns) {
  table <- diagnose(fit)
  values <- as.matrix(table[columns])
  if (is.null(fit$rows[["path"]])) {
    place <- match(given_positions(fit), table$row)
    values <- values[place, , drop = FALSE]
    values[is.na(place), ] <- 0
  }
  rownames(values) <- row_names(fit)
  values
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
    return(every_row(fit, type)[, 1L] * sqrt(copies(fit)))
  }
  predicted <- training_predictions(fit)
  residuals <- observed_shares(fit) - predicted("risk")
  if (type == "working") residuals / stats::dlogis(predicted("log_odds")) else residuals
}

residuals.logit_fit <- function(object, type = c("deviance", "pearson", "working", "response"),
                                ...) {
  stats::naresid(object$na.action, unpadded_residuals(object, match.arg(type)))
}

hatvalues.logit_fit <- function(model, ...) {
  stats::naresid(model$na.action, every_row(model, "leverage")[, 1L] * copies(model))
}

rstandard.logit_fit <- function(model, type = c("deviance", "pearson"), ...) {
  stats::residuals(model, match.arg(type)) / sqrt(1 - stats::hatvalues(model))
}

cooks.distance.logit_fit <- function(model, ...) {
  stats::naresid(model$na.action, every_row(model, "cooks_distance")[, 1L])
}

dfbeta.logit_fit <- function(model, ...) {
  names <- names(model$coefficients)
  changes <- every_row(model, paste0("dfbeta_", names))
  colnames(changes) <- names
  stats::naresid(model$na.action, changes)
}
