# The first arguments of every function that fits: (formula, data), or (x, y).
#
# An input has `rows`, their open `dataset`, the `keywords` that are left for the library, and what
# a model needs to read new rows.

row_arguments <- c("weights", "offset", "trials", "time", "cluster")

read_input <- function(formula, data, ..., .any_contrasts = FALSE) {
  if (missing(formula)) formula <- NULL
  if (missing(data)) data <- NULL
  if (is_path(formula)) formula <- stats::as.formula(formula, parent.frame(2L))
  is_formula <- inherits(formula, "formula")
  design <- if (inherits(data, c("survey.design", "svyrep.design"))) unpack_design(data)
  if (!is.null(design)) data <- design$data
  has_copies <- is_formula && holds_copies(data)
  if (has_copies) data <- as_stacked(data)
  codes <- if (is_formula && !is_path(data)) own_codes(formula, data)
  if (is_formula && !is_path(data) && ...length()) codes <- rbind(given_codes(data, ...), codes)
  data <- blank_columns(data, codes)
  arguments <- read_arguments(if (is_formula) data, environment(formula), ...)
  arguments <- add_design(arguments, design)
  arguments$codes <- codes
  values <- if (has_copies) spread_over_copies(arguments$values, data) else arguments$values
  family <- family_options(values[["family"]], values[["link"]])
  arguments$values <- without(values, c("family", "link", "model", "validation"))
  if (is_polytomous_family(family$family)) arguments$values$family <- family$family
  input <- if (!is_formula) {
    matrix_input(formula, data, arguments$values)
  } else if (is_path(data)) {
    file_input(formula, data, arguments$values)
  } else if (any(survey_arguments %in% names(arguments$values))) {
    survey_input(formula, data, arguments)
  } else {
    formula_input(formula, data, arguments, .any_contrasts)
  }
  input$dataset <- input[["dataset"]] %||% open_rows(input$rows, values[["threads"]])
  input$keywords <- c(without(input$keywords, "family"), family)
  input$is_quasi <- attr(family, "is_quasi")
  input$keeps_rows <- !isFALSE(values[["model"]])
  if (input$keeps_rows && !is.null(input[["terms"]])) input <- guard_rows(input, data)
  input$validation <- values[["validation"]]
  input
}

# `folds` is their number, or a label for each of n rows, of which the library sees `positions`.
spell_folds <- function(keywords, n, positions = NULL) {
  labels <- keywords[["fold_ids"]]
  if (length(keywords[["folds"]]) > 1L) {
    if (!is.null(labels)) refuse("give each row's fold once")
    labels <- keywords$folds
    keywords$folds <- NULL
  }
  if (is.null(labels)) return(keywords)
  check_length(labels, n, "folds")
  labels <- as_labels(labels)
  if (!is.numeric(labels)) labels <- as.integer(factor(labels))
  # Where the subset is NA, so is the whole row, which is dropped whatever its fold.
  if (!is.null(positions)) labels <- replace(labels[positions], is.na(positions), 0)
  keywords$fold_ids <- labels
  keywords
}

matrix_input <- function(x, y, keywords) {
  for (name in intersect(imputing_arguments, names(keywords))) {
    fail("bad_option", "'", name, "' needs a formula, which says what the columns are made from")
  }
  if (is.null(x)) {
    x <- keywords[["x"]]
    keywords$x <- NULL
  }
  if (is.null(y)) {
    y <- keywords[["y"]]
    keywords$y <- NULL
  }
  prototypes <- if (is.data.frame(x)) unit_prototypes(as.list(x))
  is_frame <- is.data.frame(x)
  x <- as_predictors(x)
  y <- as_stored(y)
  if (is.null(y)) refuse("give the outcomes y after the matrix")
  event <- outcome <- NULL
  if (is.null(keywords[["family"]])) {
    event <- event_of(y, keywords[["event"]])
  } else {
    y <- settle_outcome(y, keywords)
    outcome <- c(outcome_options(y, keywords), only(keywords, "event"))
    outcome$reference <- if (length(keywords[["reference"]])) c(y = keywords$reference[[1L]])
    keywords <- without(keywords, c("levels", "reference"))
  }
  rows <- matrix_rows(x, y, outcome %||% event, only(keywords, row_arguments))
  rows$options <- only(keywords, "intercept")
  codes <- if (is_frame) only(keywords, code_arguments)
  keywords <- without(keywords, c(row_arguments, "event", "intercept", names(codes)))
  keywords <- spell_folds(keywords, nrow(x))
  dataset <- matrix_dataset(rows)
  if (is_frame) .Call(C_dataset_check_codes, dataset, make_options("design", codes))
  list(
    rows = rows, dataset = dataset, event = event, outcome = outcome, prototypes = prototypes,
    matrix_codes = codes, keywords = keywords
  )
}

file_input <- function(formula, path, keywords) {
  path <- normalizePath(as_path(path), mustWork = FALSE)
  rows <- list(formula = formula_text(formula), path = path, stamp = file_stamp(path))
  named_input(rows, keywords)
}

# Rows that the library alone selects and codes.
named_input <- function(rows, keywords) {
  if (is_path(keywords[["folds"]])) keywords <- rename(keywords, "folds", "fold_column")
  keywords <- spell_folds(keywords, length(keywords[["fold_ids"]] %||% keywords[["folds"]]))
  reading <- c(setdiff(logit_options("read design stream")$name, c("threads", "seed")), "intercept")
  rows$options <- only(keywords, c(reading, "fold_column", "centres", names(imputing_options(keywords))))
  list(rows = rows, keywords = without(keywords, reading))
}

input_options <- function(input, steps) make_options(steps, input$keywords, input$rows$options)

refuse_validation <- function(input) {
  if (!is.null(input[["validation"]])) {
    fail("bad_option", "'validation' applies only to logit_fit() and logit_cv()")
  }
}

# Calls C_dataset_like or C_dataset_stack with the validation rows, if the library does the coding.
join_validation <- function(input, join) {
  rows <- input$rows
  source <- input$validation
  options <- make_options("design", only(input$keywords, "threads"), rows$options)
  if (is_path(source)) return(join(input$dataset, as_path(as_new_rows(input, source)), options))
  made <- if (!is.null(input[["terms"]])) made_columns(input, source)
  needs <- names(rows[["columns"]]) %||% .Call(C_dataset_like_needs, input$dataset)$name
  source <- make_frame(c(made, pick_conformed(input, source, setdiff(needs, names(made)))))
  on.exit(release(source))
  join(input$dataset, source, options)
}

# The validation rows as a matrix like the input's.
coded_validation <- function(input) {
  given <- input$validation
  if (!is.null(input[["terms"]])) {
    return(code_new_rows(input, given, new_extras(input, given), with_outcome = TRUE))
  }
  if (!is.list(given) || is.data.frame(given) || length(given) < 2L) {
    refuse("with a matrix, 'validation' is list(x, y), and then any weights, offset and trials")
  }
  x <- as_new_rows(input, given[[1L]])
  if (is.data.frame(x)) x <- list2DF(pick_conformed(input, x, names(x)))
  x <- match_columns(as_predictors(x), input$rows[["names"]])
  if (ncol(x) != ncol(input$rows$x)) refuse("the validation rows need the same columns")
  matrix_rows(x, as_stored(given[[2L]]), outcome_coding(input), given[-(1:2)])
}
