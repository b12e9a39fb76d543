# Handing a formula to the library, whose language is a part of R's. It then borrows numeric columns
# where they lie, and knows the terms: it can vary a variable in all of them, and learn knots again
# in each fold. This happens only where the result is the matrix that R would have made.

# Whether each function is R's own, and each factor is only compared or made a factor, since R and
# the library make different numbers of one. The library refuses the functions that it lacks.
means_the_same <- function(expression, columns, scope, takes_factor = TRUE) {
  if (is.name(expression)) {
    x <- columns[[as.character(expression)]]
    return(!has_units(x) && (takes_factor || is.numeric(x) || is.logical(x)))
  }
  if (!is.call(expression)) return(TRUE)
  if (!is.name(expression[[1L]])) return(FALSE)
  name <- as.character(expression[[1L]])
  found <- get0(name, scope, mode = "function")
  home <- if (name == "ns") "splines" else "stats"
  is_own <- identical(found, get0(name, asNamespace(home), mode = "function")) &&
    (isNamespace(environment(found) %||% .BaseNamespaceEnv))
  makes_factor <- name %in% c("factor", "as.factor", "relevel")
  is_supplied <- name == "rcs" && is_rcs(found) || identical(found, poly_with_gaps)
  if (!(is_own || is_supplied) || makes_factor && !takes_factor) return(FALSE)
  takes_factor <- makes_factor || name %in% c("==", "!=", "%in%", "is.na")
  all(vapply(as.list(expression)[-1L], means_the_same, NA, columns, scope, takes_factor))
}

is_treated <- function(x) {
  is.numeric(x) || is.null(attr(x, "contrasts")) &&
    identical(getOption("contrasts")[[1L + is.ordered(x)]], "contr.treatment")
}

has_treatment_coding <- function(input) {
  is.null(input[["contrasts"]]) && all(vapply(predictors_of(input$model), is_treated, NA))
}

# R learns these from every row, without weights.
scales_alike <- function(input) {
  !any(c("scale", "poly", "ns") %in% all.names(input$terms)) ||
    is.null(input[["chosen"]] %||% input$extras[["weights"]])
}

refuse_coded <- function(what) {
  refuse(
    what, " needs a formula of the functions in ?logit_fit, written without '::'; with no ordered ",
    "factors or dates; and with no scale(), poly() or ns() beside weights or a subset"
  )
}

# The vectors that the expressions name, or NULL if the library would not read them as R does.
source_columns <- function(expressions, data, scope, n) {
  names <- all.vars(as.call(c(quote(list), expressions)))
  columns <- if (is.list(data) && all(names %in% names(data))) {
    .subset(data, names)
  } else {
    lapply(stats::setNames(nm = names), function(name) {
      if (name %in% names(data)) data[[name]] else get0(name, scope)
    })
  }
  for (x in columns) if (!is_plain(x) || length(x) != n) return(NULL)
  for (each in expressions) if (is.call(each) && !means_the_same(each, columns, scope)) return(NULL)
  columns
}

# An outcome that the library cannot work out for itself is handed over as a column.
library_outcome <- function(input, everything, data) {
  written <- input$terms[[2L]]
  everything <- unclass(everything)
  y <- everything[[1L]]
  label <- names(everything)[1L]
  made <- function(values, how) {
    list(written = as.name(label), columns = stats::setNames(list(values), label), made = how)
  }
  weights <- everything[["(weights)"]]
  if (is.null(outcome_coding(input)) && is_shares(y, weights, everything[["(trials)"]])) {
    return(if (are_trials(weights)) made(counts_of(y, weights), "counts"))
  }
  simple <- c("==", "!=", "<", "<=", ">", ">=", "cbind", "I", "(", "+", "-", "factor", "as.factor")
  if (all(all.names(written) %in% c(all.vars(written), simple))) {
    columns <- source_columns(list(written), data, environment(input$terms), NROW(y))
    if (!is.null(columns)) return(list(written = written, columns = columns))
  }
  if (is_plain(y)) made(y, "values")
}

library_rows <- function(input, data, everything, keywords, groups) {
  terms <- input$terms
  variables <- as.list(attr(terms, "variables"))[-(1:2)]
  columns <- source_columns(variables, data, environment(terms), nrow(everything))
  outcome <- if (!is.null(columns)) library_outcome(input, everything, data)
  if (is.null(outcome)) return(NULL)
  columns[names(outcome$columns)] <- outcome$columns
  # Text that is a variable has just been made a factor, unless rows have gone since.
  if (length(input$xlevels) && is.null(input[["positions"]] %||% keywords[["reference"]])) {
    settled <- only(unclass(input$model), names(columns)[vapply(columns, is.character, NA)])
    columns[names(settled)] <- settled
  }
  for (name in names(input$extras)) {
    extra <- stats::setNames(list(everything[[extra_name(name)]]), input$extras[[name]]$label)
    if (name != "cluster") as_numbers(extra[[1L]], nrow(everything), name)
    columns <- add_columns(columns, extra)
  }
  columns <- c(columns, without(groups, names(columns)))
  further <- without(input[["imputing"]][["columns"]], names(columns))
  for (name in names(further)) check_length(further[[name]], nrow(everything), name)
  columns <- c(columns, further)
  if (!is.null(input[["chosen"]])) columns <- lapply(columns, `[`, input$chosen)
  options <- only(keywords, c(row_arguments, "reference", "weight_kind"))
  if (identical(outcome[["made"]], "counts")) options <- rename(options, "weights", "trials")
  options <- c(options, code_options(input[["codes"]], names(columns)))
  options <- c(options, input[["imputing"]][["options"]], input[["outcome"]])
  options$event <- options[["event"]] %||% input[["event"]]
  right <- add_grouping(terms[[3L]], input[["grouping"]], names(groups))
  list(
    formula = formula_text(call("~", outcome$written, right)), columns = columns,
    options = options, made_outcome = outcome[["made"]]
  )
}

# What model.matrix() would call the columns. It is slow, so main effects are named here.
r_column_names <- function(terms, frame) {
  labels <- attr(terms, "term.labels")
  columns <- only(predictors_of(frame), labels[attr(terms, "order") == 1L])
  if (attr(terms, "intercept") && identical(labels, names(columns)) &&
    all(vapply(columns, is_plain, NA))) {
    names <- as.list(labels)
    for (k in which(!vapply(columns, is.numeric, NA))) {
      names[[k]] <- paste0(labels[k], levels(columns[[k]])[-1L] %||% "TRUE")
    }
    return(as.character(unlist(names)))
  }
  setdiff(colnames(stats::model.matrix.default(terms, frame[1L, , drop = FALSE])), "(Intercept)")
}

makes_the_same_matrix <- function(input, dataset) {
  .Call(C_dataset_n_rows, dataset) * n_stacked(input) == nrow(input$model) && identical(
    as.character(.Call(C_dataset_names, dataset)), r_column_names(input$terms, input$model)
  )
}

# NULL if the library has no such formula, or refuses a value that R might drop.
try_rows <- function(rows, threads) {
  declined <- paste0("logit_", c("bad_formula", "bad_value", "limit", "unknown_column"))
  if (is.null(rows)) return(NULL)
  tryCatch(open_rows(rows, threads), logit_error = function(condition) {
    if (!inherits(condition, declined)) stop(condition)
  })
}

# The input with its rows and dataset, or NULL to leave the coding to R.
code_by_library <- function(input, rows, threads) {
  dataset <- if (has_treatment_coding(input) && scales_alike(input)) try_rows(rows, threads)
  if (is.null(dataset) || !makes_the_same_matrix(input, dataset)) {
    release(dataset)
    return(NULL)
  }
  with_library_rows(input, rows, dataset)
}

with_library_rows <- function(input, rows, dataset) {
  input[c("rows", "dataset", "positions")] <- list(rows, dataset, input[["chosen"]])
  input
}
