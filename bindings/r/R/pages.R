# The library's own pictures, and its report.

# The ending keeps a slip of the arguments from replacing someone's data.
check_ending <- function(file, endings) {
  if (!is.null(file) && !any(endsWith(tolower(as_path(file)), endings))) {
    refuse("name a file that ends in ", endings[1L], ", not ", file)
  }
}

deliver <- function(text, file) {
  if (is.null(file)) return(text)
  .Call(C_write_file, as_path(file), text)
  invisible(text)
}

result_of <- function(x) {
  result <- if (inherits(x, "logit_fit")) {
    summary_of(model_of(x), x[["term_map"]])
  } else if (inherits(x, "logit_path")) {
    .Call(C_path_summary, points_of(x), TRUE)
  } else {
    attr(x, "handle")
  }
  if (!.Call(C_is_live, result)) {
    refuse("give a model, a path, or a whole result that was made in this process")
  }
  result
}

logit_html <- function(x, table = NULL, file = NULL) {
  check_ending(file, c(".html", ".htm"))
  if (inherits(x, "logit_result") && !is.null(table)) as.data.frame(x, table = table)
  deliver(.Call(C_html, result_of(x), table), file)
}

logit_svg <- function(x, kinds = NULL, file = NULL, ...) {
  check_ending(file, ".svg")
  result <- result_of(x)
  kinds <- if (!is.null(kinds)) paste(kinds, collapse = ",")
  deliver(.Call(C_plot, result, kinds, make_options("plot", list(...))), file)
}

# Other columns help the report to tell repeated rows from similar people.
with_other_columns <- function(columns, data, chosen = NULL) {
  others <- Filter(is_plain, read_stored(without(as.list(data), c(names(columns), ""))))
  if (!is.null(chosen)) others <- lapply(others, `[`, chosen)
  make_frame(c(columns, others[!duplicated(names(others))]))
}

test_columns <- function(input, test) {
  made <- made_columns(input, test)
  skipped <- c(names(made), setdiff(input$rows$options[["auxiliary"]], all.vars(input$terms)))
  c(made, pick_conformed(input, test, setdiff(names(input$rows$columns), skipped)))
}

# Of an existing model, or of a published score if that is NULL.
report_validation <- function(fit, data, scope, ...) {
  if (!is.null(fit) && (isTRUE(fit[["coded_by_r"]]) || !has_formula(fit))) {
    refuse("this model's columns were coded by R; add its risks to the data, and give them as 'score'")
  }
  if (!is.null(fit) && is.list(data)) {
    known <- intersect(names(fit[["prototypes"]]), names(data))
    kept <- lapply(data[known], function(x) only(attributes(x), c("label", "units", "labels")))
    conformed <- pick_conformed(fit, blank_columns(data, fit[["codes"]]), known)
    data[known] <- Map(function(x, own) `attributes<-`(x, utils::modifyList(as.list(attributes(x)), as.list(own))), conformed, kept)
  }
  study <- read_study(data, scope, c("holdout", "external", "report", "describe", "label"), ...)
  on.exit(release(study$source))
  .Call(C_model_report, if (!is.null(fit)) model_of(fit), study$source, study$options)
}

logit_report <- function(formula, data, ..., file = NULL, test = NULL, by = NULL) {
  check_ending(file, c(".html", ".htm"))
  if (inherits(formula, "logit_fit") && missing(data)) {
    made <- with_call_of(formula, "logit_report", match.call(), parent.frame())
    return(if (is.null(file)) made else invisible(made))
  }
  if (holds_copies(data)) data <- as_stacked(data) # The library says why it cannot use them.
  written <- substitute(by)
  if (is.name(written) && mentions_columns(written, data)) by <- as.character(written)
  if (is.null(formula) || inherits(formula, "logit_fit")) {
    if (!is.null(test)) refuse("'test' needs a formula; an existing model is tested on 'data'")
    return(deliver(report_validation(formula, data, parent.frame(), ..., by = by), file))
  }
  input <- read_input(formula, data, ...)
  release(input$dataset)
  refuse_validation(input)
  if (inherits(data, "survey.design")) data <- data$variables
  if (isTRUE(input[["is_quasi"]])) refuse("a report takes the family binomial or poisson")
  if (is_coded(input$rows)) {
    refuse_coded("a report")
  }
  if (!is.null(test) && is_path(test) != is_path(data)) {
    refuse("give 'data' and 'test' alike: two data frames, or two files")
  }
  source <- held_out <- NULL
  on.exit(release(source, held_out))
  if (is_path(data)) {
    source <- input$rows$path
    if (!is.null(test)) held_out <- as_path(test)
  } else {
    source <- with_other_columns(input$rows$columns, data, input[["chosen"]])
    if (!is.null(test)) held_out <- with_other_columns(test_columns(input, test), test)
  }
  input$keywords$by <- by
  input$keywords <- with_own_labels(input$keywords, data)
  options <- input_options(input, "fit path folds tuning size report describe effects label")
  deliver(.Call(C_report, source, input$rows$formula, held_out, options), file)
}
