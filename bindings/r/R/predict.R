# Predictions. Where a function takes a `column`, it gives only those values, and otherwise a table.

scales <- c(risk = 0L, log_odds = 1L, class = 2L, linear_predictor = 4L) # logit_scale_t

type_column <- function(fit, type) switch(type, link = eta_name(fit), response = "risk", "class")

predict_rows <- function(fit, rows, keywords = NULL, column = NULL) {
  dataset <- open_rows(rows)
  on.exit(release(dataset))
  # The rows that were imputed are filled without being asked.
  if (asks_to_impute(rows[["options"]])) keywords <- without(keywords, "fill_missing")
  if (is.null(column)) {
    .Call(C_predict_dataset, model_of(fit), dataset, make_options("predict tabulate", keywords))
  } else {
    options <- make_options("predict", keywords)
    .Call(C_predict_values, model_of(fit), dataset, scales[[column]], options)
  }
}

training_predictions <- function(fit, column) {
  stats::setNames(predict_rows(fit, own_rows(fit), column = column), row_names(fit))
}

training_values <- function(fit, type) {
  if (is_polytomous(fit)) return(training_levels(fit, type))
  training_predictions(fit, type_column(fit, type))
}

has_formula <- function(fit) {
  !is.null(fit[["terms"]] %||% fit[["statistics"]][["formula"]] %||% fit[["rows"]][["formula"]])
}

predict_new <- function(fit, newdata, arguments, column = NULL) {
  if (!reads_by_name(fit, newdata)) {
    refuse_filling(arguments$values)
    rows <- code_for_model(fit, newdata, arguments)
    made <- predict_rows(fit, rows, without(arguments$values, "offset"), column)
    if (all(rows[["complete"]])) return(made)
    places <- match(seq_along(rows$complete), which(rows$complete))
    return(if (is.null(column)) list2DF(lapply(made, `[`, places)) else made[places])
  }
  named <- name_columns(arguments, "offset", newdata)
  model <- model_of(fit)
  steps <- steps_for(newdata, "predict tabulate apply")
  options <- make_options(steps, named$keywords)
  needs <- .Call(C_predict_needs, model, options)$name
  if (fills_gaps(named$keywords) && !is_path(newdata)) {
    needs <- needs[needs %in% names(named$columns) | has_columns(newdata, needs)]
  }
  if (!is_path(newdata) && length(codes <- code_options(fit[["codes"]], needs))) {
    options <- make_options(steps, c(named$keywords, codes))
  }
  source <- named_source(fit, newdata, named$columns, needs)
  on.exit(release(source))
  .Call(C_predict, model, source, column, options)
}

logit_predict <- function(fit, newdata = NULL, ...) {
  model_of(fit)
  if (is.null(newdata)) {
    table <- predict_rows(fit, own_rows(fit), list(...))
    if (!is.null(fit$model)) attr(table, "row.names") <- attr(fit$model, "row.names")
    return(table)
  }
  newdata <- as_new_rows(fit, newdata)
  fit <- with_codes(fit, newdata, ...)
  arguments <- new_arguments(fit, newdata, parent.frame(), ...)
  if (!is.data.frame(newdata)) return(predict_new(fit, newdata, arguments))
  kept <- pick(newdata, arguments$values[["keep"]]) # In R, so that they keep their classes.
  arguments$values$keep <- NULL
  table <- predict_new(fit, newdata, arguments)
  structure(c(kept, table), row.names = .row_names_info(newdata, 0L), class = "data.frame")
}

prediction_type <- function(fit, type) {
  types <- c("link", "response", "class", if (is_polytomous(fit)) "probs")
  sub("probs", "response", match.arg(type, c(types, if (is_ordinal(fit)) "at_least")))
}

# A vector of risks has no room for the column `outside`.
warn_if_outside <- function(made) {
  marks <- if (is.list(made)) made[["outside"]] else attr(made, "outside")
  if (length(marks <- marks[!is.na(marks)])) {
    warning(length(marks), " of the rows lie far outside the values that the model was fitted to, ",
      "the first in ", marks[1L], "; check the units. logit_predict() marks each such row",
      call. = FALSE
    )
  }
  `attr<-`(made, "outside", NULL)
}

predict.logit_fit <- function(object, newdata = NULL, type = "link", se.fit = FALSE, ...) {
  if (identical(type, "terms")) return(predict_terms(object, newdata, se.fit, ...))
  type <- prediction_type(object, type)
  if (any(c("interval", "keep", "at_least") %in% ...names())) {
    refuse("predict() gives one value a row; logit_predict() adds intervals and columns")
  }
  if (se.fit) refuse_polytomous(object, "se.fit; use logit_predict(interval = TRUE)")
  if (se.fit && type == "class") refuse("a class has no standard error")
  column <- if (!se.fit && !is_polytomous(object)) type_column(object, type)
  further <- if (se.fit) list(interval = TRUE) else level_keywords(object, type)
  if (is.null(newdata)) {
    made <- predict_rows(object, own_rows(object), c(list(...), further), column)
    names <- row_names(object)
    omitted <- object$na.action
  } else {
    newdata <- as_new_rows(object, newdata)
    object <- with_codes(object, newdata, ...)
    arguments <- new_arguments(object, newdata, parent.frame(), ...)
    arguments$values <- c(arguments$values, further)
    made <- warn_if_outside(predict_new(object, newdata, arguments, column))
    names <- rownames(newdata)
    omitted <- NULL
  }
  if (is_polytomous(object)) {
    return(stats::napredict(omitted, level_values(object, made, type, names)))
  }
  by_row <- function(values) stats::napredict(omitted, `names<-`(values, names))
  if (!se.fit) return(by_row(made))
  se <- made[[paste0(eta_name(object), "_se")]]
  if (type == "response") se <- se * working_values(object, made[[eta_name(object)]])$slopes
  list(fit = by_row(made[[type_column(object, type)]]), se.fit = by_row(se), residual.scale = 1)
}
