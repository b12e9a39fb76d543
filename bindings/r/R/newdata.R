# New rows, read as a model's own were: to predict, to evaluate or to validate.

as_new_rows <- function(fit, newdata) {
  if (is_path(newdata) || is.data.frame(newdata)) return(newdata)
  if (is.list(newdata) || has_formula(fit)) {
    return(as.data.frame(if (is_sparse(newdata)) as.matrix(newdata) else newdata, optional = TRUE))
  }
  as_predictors(newdata)
}

reads_by_name <- function(fit, newdata) {
  !isTRUE(fit$coded_by_r) && (is.data.frame(newdata) || is_path(newdata))
}

# Arguments that go with new rows, and the offset that the model's own implies.
new_arguments <- function(.fit, .newdata, .scope, ...) {
  arguments <- read_arguments(.newdata, .scope, ...)
  if (is.null(arguments$values[["offset"]]) && is.data.frame(.newdata)) {
    arguments$values$offset <- new_extras(unclass(.fit), .newdata, "offset")$offset
  }
  arguments
}

# New rows as a matrix, for a model that does not read them by name.
code_for_model <- function(fit, newdata, arguments, outcome = NULL) {
  extras <- only(arguments$values, c("weights", "offset"))
  for (name in names(extras)) extras[[name]] <- given_columns(arguments, name, newdata)[[1L]]
  if (isTRUE(fit$coded_by_r)) {
    rows <- code_new_rows(unclass(fit), newdata, extras, outcome = outcome)
    rows$weights <- as_numbers(extras[["weights"]][rows$complete], nrow(rows$x), "weights")
    return(rows)
  }
  predictors <- predictor_names(fit)
  given <- colnames(newdata)
  in_order <- is.null(given) || identical(given, predictors) ||
    !all(predictors %in% given) && identical(predictors, paste0("x", seq_along(predictors)))
  if (!in_order) newdata <- match_columns(newdata, predictors)
  matrix_rows(newdata, outcome, extras = extras, names = NULL)
}

# A frame of the columns that `needs` lists, beside any that arguments gave; or the file itself.
named_source <- function(newdata, columns, needs) {
  if (is_path(newdata)) return(as_path(newdata))
  others <- pick(newdata, needs$name[!needs$name %in% names(columns)])
  make_frame(c(columns, others), nrow(newdata))
}

# By name if both sides have names, and otherwise by position.
match_columns <- function(x, names) {
  if (is.null(colnames(x)) || is.null(names) || identical(colnames(x), names)) return(x)
  x[, .Call(C_find_columns, colnames(x), names), drop = FALSE]
}

# The weights, offsets and so on of new rows, found as those of the input were.
new_extras <- function(input, newdata, names = row_arguments) {
  extras <- only(input[["extras"]], names)
  if (!length(extras)) return(list())
  Map(function(extra, name) {
    if (!mentions_columns(extra$expression, newdata)) {
      refuse("the model was fitted with '", name, "', which the new rows need too")
    }
    eval(extra$expression, newdata, environment(input$terms))
  }, extras, names(extras))
}

# As model.frame() applies `xlev`, but in one pass, and with the library's kind of error.
with_levels <- function(x, known, name) {
  if (!is.factor(x) && !is.character(x)) return(x)
  codes <- if (is.factor(x)) match(levels(x), known)[x] else match(x, known)
  unseen <- if (anyNA(codes)) which(is.na(codes) & !is.na(x))
  if (length(unseen)) {
    fail(
      "bad_value", "row ", unseen[1L], ": the model has not seen '", x[unseen[1L]], "' in ", name,
      "; its levels are ", toString(known, 200L)
    )
  }
  structure(codes, levels = known, class = c(if (is.ordered(x)) "ordered", "factor"))
}

# New rows, coded as model.matrix() coded the input's. `complete` says which they are.
code_new_rows <- function(input, newdata, extras, with_outcome = FALSE, outcome = NULL) {
  if (is_path(newdata)) {
    refuse("only R can code this model's terms, so read the file into a data frame first")
  }
  terms <- if (with_outcome) input$terms else stats::delete.response(input$terms)
  frame <- stats::model.frame.default(terms, newdata, na.action = NULL)
  for (name in names(input$xlevels)) {
    frame[[name]] <- with_levels(.subset2(frame, name), input$xlevels[[name]], name)
  }
  stats::.checkMFClasses(attr(terms, "dataClasses"), frame)
  extras$outcome <- outcome
  for (name in names(extras)) {
    check_length(extras[[name]], nrow(frame), name)
    frame[[extra_name(name)]] <- extras[[name]]
  }
  complete <- rep(TRUE, nrow(frame))
  if (any(.Call(C_have_gaps, frame))) {
    complete <- stats::complete.cases(frame)
    frame <- frame[complete, , drop = FALSE]
  }
  rows <- frame_rows(input, frame, terms)
  rows$y <- rows[["y"]] %||% frame[["(outcome)"]]
  rows$complete <- complete
  rows
}

# The columns of new rows that the library was given, but cannot find by name.
made_columns <- function(input, newdata) {
  extras <- new_extras(input, newdata)
  columns <- stats::setNames(extras, vapply(input$extras, `[[`, "", "label"))
  if (!is.null(how <- input$rows[["made_outcome"]])) {
    y <- new_outcome(input, newdata)
    columns[[names(input$model)[1L]]] <- if (how == "counts") counts_of(y, extras$weights) else y
  }
  columns[!duplicated(names(columns))]
}

new_outcome <- function(input, newdata) {
  written <- input$terms[[2L]]
  if (!mentions_columns(written, newdata)) {
    fail("unknown_column", "the new rows lack the outcome, ", deparse1(written))
  }
  eval(written, newdata, environment(input$terms))
}
