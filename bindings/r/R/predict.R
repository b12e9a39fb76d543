# Predictions.

predict_rows <- function(fit, rows, keywords) {
  dataset <- open_rows(rows)
  on.exit(release(dataset))
  .Call(C_predict_dataset, model_of(fit), dataset, make_options("predict tabulate", keywords))
}

# A function from the name of a column to its named values.
training_predictions <- function(fit) {
  table <- predict_rows(fit, rows_of(fit), NULL)
  function(column) stats::setNames(table[[column]], row_names(fit))
}

has_formula <- function(fit) !is.null(fit$terms %||% fit$statistics[["formula"]])

predict_new <- function(fit, newdata, arguments) {
  if (!reads_by_name(fit, newdata)) {
    rows <- code_for_model(fit, newdata, arguments)
    table <- predict_rows(fit, rows, without(arguments$values, "offset"))
    if (all(rows[["complete"]])) return(table)
    return(list2DF(lapply(table, `[`, match(seq_along(rows$complete), which(rows$complete)))))
  }
  named <- name_columns(arguments, "offset", newdata)
  model <- model_of(fit)
  options <- make_options(steps_for(newdata, "predict tabulate apply"), named$keywords)
  source <- named_source(newdata, named$columns, .Call(C_predict_needs, model, options))
  on.exit(release(source))
  .Call(C_predict, model, source, options)
}

prediction_table <- function(.fit, .newdata, .scope, ...) {
  if (is.null(.newdata)) {
    table <- predict_rows(.fit, rows_of(.fit), list(...))
    if (!is.null(.fit$model)) row.names(table) <- attr(.fit$model, "row.names")
    return(table)
  }
  newdata <- as_new_rows(.fit, .newdata)
  arguments <- new_arguments(.fit, newdata, .scope, ...)
  if (!is.data.frame(newdata)) return(predict_new(.fit, newdata, arguments))
  kept <- pick(newdata, arguments$values[["keep"]]) # In R, so that they keep their classes.
  arguments$values$keep <- NULL
  table <- predict_new(.fit, newdata, arguments)
  structure(c(kept, table), row.names = .row_names_info(newdata, 0L), class = "data.frame")
}

logit_predict <- function(fit, newdata = NULL, ...) {
  model_of(fit)
  prediction_table(fit, newdata, parent.frame(), ...)
}

predict.logit_fit <- function(object, newdata = NULL, type = c("link", "response", "class"),
                              se.fit = FALSE, ...) {
  type <- match.arg(type)
  if (any(c("interval", "keep") %in% ...names())) {
    refuse("predict() gives one value a row; logit_predict() adds intervals and columns")
  }
  if (se.fit && type == "class") refuse("a class has no standard error")
  table <- prediction_table(object, newdata, parent.frame(), ..., interval = if (se.fit) TRUE)
  by_row <- function(values) {
    if (is.null(newdata)) {
      return(stats::napredict(object$na.action, stats::setNames(values, row_names(object))))
    }
    stats::setNames(values, if (is.list(newdata)) row.names(table) else rownames(newdata))
  }
  values <- by_row(table[[c(link = "log_odds", response = "risk", class = "class")[[type]]]])
  if (!se.fit) return(values)
  slope <- if (type == "link") 1 else stats::dlogis(table$log_odds)
  list(fit = values, se.fit = by_row(table$log_odds_se * slope), residual.scale = 1)
}
