# Cross-validation, the bootstrap, splits and sample sizes.

logit_cv <- function(formula, data, ...) {
  if (inherits(formula, "logit_fit")) return(with_call_of(formula, "logit_cv", match.call(), parent.frame()))
  input <- read_input(formula, data, ...)
  stacked <- held_out <- NULL
  on.exit(release(input$dataset, stacked))
  refuse_leaks(input)
  if (!is.null(input[["validation"]])) {
    if (is_coded(input$rows)) {
      added <- coded_validation(input)
      stacked <- open_rows(stack_rows(input$rows, added))
      held_out <- list(validation_rows = nrow(added$x))
    } else {
      stacked <- join_validation(input, function(data, source, options) {
        .Call(C_dataset_stack, data, source, options)
      })
    }
    input$keeps_rows <- FALSE # The model is of both sets.
  }
  input$keywords <- c(input$keywords, held_out)
  options <- input_options(input, "fit path folds tuning cv")
  made <- .Call(C_cross_validate, stacked %||% input$dataset, options)
  result <- resampled(made, input, match.call(), "logit_cv", "curve")
  if (!is.null(result[["out_of_fold"]]) && is.null(stacked)) {
    result$out_of_fold$row <- input_positions(input, result$out_of_fold$row)
  }
  result
}

logit_validate <- function(formula, data, ...) {
  if (inherits(formula, "logit_fit")) {
    return(with_call_of(formula, "logit_validate", match.call(), parent.frame()))
  }
  input <- read_input(formula, data, ...)
  on.exit(release(input$dataset))
  if (!is.null(input$keywords[["centres"]]) && !is_path(data)) input <- with_centres(input, data)
  refuse_validation(input)
  refuse_leaks(input)
  options <- input_options(input, "fit path folds tuning validate size")
  made <- .Call(C_validate, input$dataset, options)
  resampled(made, input, match.call(), "logit_validation", "performance")
}

# The library finds the centres among the columns that the dataset was made from.
with_centres <- function(input, data) {
  if (is_coded(input$rows)) {
    refuse_coded("'centres'")
  }
  if (inherits(data, "survey.design")) data <- data$variables
  column <- lapply(pick(data, input$keywords$centres), as_labels)
  if (!is.null(input[["chosen"]])) column <- lapply(column, `[`, input$chosen)
  input$rows$columns <- c(input$rows$columns, without(column, names(input$rows$columns)))
  release(input$dataset)
  input$dataset <- open_rows(input$rows)
  input
}

# R codes a term once, so one such as ave(y, site) would show each resample the others' outcomes.
refuse_leaks <- function(input) {
  for (label in names(input[["learnt"]])) {
    if (!any(variables_in(input$terms[[2L]]) %in% input$learnt[[label]])) next
    fail("bad_formula", label, " is learnt from the outcomes of the rows that would be held out")
  }
}

resampled <- function(made, input, call, class, main) {
  result <- as_result(made$result, c(class, "logit_resampled"), main)
  result$model <- new_fit(made$model, input, call)
  if (!length(input[["learnt"]])) return(result)
  add_note(result, "R coded the terms, so knots and scaling were learnt once, from all the rows.")
}

coef.logit_resampled <- function(object, ...) stats::coef(object$model, ...)

predict.logit_resampled <- function(object, ...) stats::predict(object$model, ...)

logit_sample_size <- function(...) {
  as_result(.Call(C_sample_size, make_options("plan size", list(...))))
}

logit_split <- function(data, outcome, ..., prefix = NULL) {
  if (missing(outcome)) refuse("give the 'outcome' to stratify by, or NULL for none")
  if (!is_path(data)) data <- as.data.frame(if (is_sparse(data)) as.matrix(data) else data)
  arguments <- read_arguments(data, parent.frame(), ...)
  written <- arguments$expressions$outcome <- substitute(outcome)
  if (mentions_columns(written, data)) outcome <- evaluate_in(written, data, parent.frame())
  arguments$values$outcome <- outcome
  named <- name_columns(arguments, c("outcome", "cluster"), data)
  outcome <- named$keywords[["outcome"]]
  steps <- steps_for(data, c("split", if (!is.null(prefix)) "split_file"))
  options <- make_options(steps, without(named$keywords, "outcome"))
  if (!is.null(prefix)) {
    if (!is_path(data)) refuse("to write the parts, give the path of a file")
    return(as_result(.Call(C_split_csv, as_path(data), outcome, as_path(prefix), options)))
  }
  frame <- if (is_path(data)) {
    .Call(C_frame_from_csv, as_path(data), options)
  } else {
    make_frame(add_columns(as.list(data), named$columns), nrow(data))
  }
  on.exit(release(frame))
  made <- .Call(C_split_frame, frame, outcome, options)
  result <- as_result(made$result, main = "parts")
  parts <- c(train = 0L, validation = 1L, test = 2L) # logit_part_t
  result$part <- structure(made$parts + 1L, levels = names(parts), class = "factor")
  result[names(parts)] <- lapply(parts, function(part) which(made$parts == part))
  result
}
