# Formulas. R's model frame always decides the rows. The library then codes the columns if it can
# (see language.R), and otherwise model.matrix() does.

formula_text <- function(formula) {
  attributes(formula) <- NULL
  lines <- deparse(formula, 500L, TRUE, c("keepNA", "keepInteger", "niceNames", "digits17"))
  if (length(lines) == 1L) lines else paste(trimws(lines, "left"), collapse = "")
}

formula_input <- function(formula, data, arguments, any_contrasts = FALSE) {
  if (length(formula) != 3L) fail("bad_formula", "the formula needs an outcome before the ~")
  if (!is.null(data) && !is.list(data) && !is.environment(data)) {
    refuse("'data' must be a data frame, or the path of a file; give 'family' by name")
  }
  if (!is.null(parts <- split_term(formula, read_cluster))) {
    return(clustered_input(parts, data, arguments, any_contrasts))
  }
  if (is.null(arguments[["grouping"]]) && !is.null(parts <- split_term(formula, read_grouping))) {
    formula <- parts$rest
    arguments$grouping <- parts$found
  }
  grouping <- arguments[["grouping"]]
  arguments$values <- rename(arguments$values, "fold_column", "folds")
  if (is.character(arguments$values[["folds"]])) {
    folds <- given_columns(arguments, "folds", data)
    arguments$values$folds <- folds[[1L]]
    arguments$expressions$folds <- names(folds)
  }
  named <- name_columns(arguments, row_arguments, data)
  keywords <- named$keywords
  labels <- unlist(only(keywords, row_arguments))
  imputing <- read_imputing(arguments, formula, data)
  taken <- c(imputing[["taken"]], setdiff(all.vars(grouping$term), all.vars(formula)))
  terms <- read_terms(formula, data, arguments, keywords[["intercept"]], taken)
  # Each set has a constant of its own, so factors are coded as with an intercept.
  if (identical(grouping$kind, "matched")) attr(terms, "intercept") <- 1L
  refuse_specials(terms)
  if (!is.null(imputing) && length(foreign <- foreign_variables(terms))) {
    if (is.null(imputing[["labels"]])) refuse_imputing_variable(foreign[[1L]])
    rest <- if (is.data.frame(data)) without_original(data, arguments, imputing, terms)
    if (!is.null(rest)) return(formula_input(formula, rest$data, rest$arguments))
  }
  used <- c(all.vars(terms), unlist(lapply(arguments$expressions[names(labels)], all.vars)))
  groups <- if (!is.null(grouping)) grouping_columns(grouping, data, environment(formula))
  data <- if (is.environment(data)) read_stored_scope(data, used) else read_stored(data, used)
  environment(terms) <- read_stored_scope(environment(terms), used[!used %in% names(data)])
  everything <- whole_frame(terms, data)
  for (name in names(labels)) {
    check_length(named$columns[[labels[[name]]]], nrow(everything), name)
    read <- if (name == "cluster") function(x) without_blanks(as_labels(x)) else as_stored
    everything[[extra_name(name)]] <- read(named$columns[[labels[[name]]]])
  }
  for (name in names(groups)) check_length(groups[[name]], nrow(everything), name)
  if (!is.null(grouping)) everything[["(group)"]] <- joint_labels(groups)

  select <- if (is.null(imputing[["labels"]])) select_rows else select_copies
  input <- select(everything, keywords[["subset"]], keywords[["na.action"]], imputing)
  polytomous <- !is.null(keywords[["family"]])
  if (polytomous) input$model[[1L]] <- settle_outcome(input$model[[1L]], keywords)
  input$model <- settle_levels(input$model, keywords[["reference"]])
  input$terms <- attr(everything, "terms")
  predictors <- predictors_of(input$model)
  input$xlevels <- lapply(predictors[vapply(predictors, is.factor, NA)], levels)
  y <- .subset2(input$model, 1L)
  input$outcome <- if (polytomous) c(outcome_options(y, keywords), only(keywords, "event"))
  input$event <- if (!polytomous) event_of(y, keywords[["event"]])
  input$extras <- extra_expressions(arguments, labels, data)
  input$contrasts <- keywords[["contrasts"]]
  input$codes <- arguments[["codes"]]
  input$grouping <- grouping
  rows <- library_rows(input, data, everything, keywords, groups)
  if (!is.null(imputing)) input$dropped <- count_dropped(input, everything)
  input <- if (is_imputed(input)) {
    code_imputed(input, rows, data, nrow(everything), keywords[["threads"]], any_contrasts)
  } else {
    code_by_library(input, rows, keywords[["threads"]]) %||% code_by_r(input, rows, everything)
  }
  input$imputing <- only(input[["imputing"]], c("options", "count"))
  check_fitted_values(input, formula, data, nrow(everything))
  input <- learn_reading(input, data, everything)
  if (is_coded(input$rows)) keywords$unpenalized <- columns_of(input, keywords[["unpenalized"]])
  own <- c(
    row_arguments, code_arguments, "subset", "na.action", "contrasts", "event", "reference",
    "intercept", imputing_arguments, if (polytomous) "levels"
  )
  input$keywords <- spell_folds(without(keywords, own), nrow(everything), input$positions)
  input
}

# As in coxph(), the term cluster(id) is the argument cluster = id, and update() must find it there.
clustered_input <- function(parts, data, arguments, any_contrasts) {
  if (!is.null(arguments$values[["cluster"]])) fail("bad_formula", "give the clusters once")
  arguments$values$cluster <- evaluate_in(parts$found, data, environment(parts$rest))
  arguments$expressions$cluster <- parts$found
  input <- formula_input(parts$rest, data, arguments, any_contrasts)
  input$respelt <- list(formula = parts$rest, cluster = parts$found)
  input
}

# '.' leaves out row names, and the columns that other arguments name unless glm() would keep them.
read_terms <- function(formula, data, arguments, intercept, taken) {
  if (is.data.frame(data) && (length(arguments$values) || "." %in% all.vars(formula))) {
    named <- Filter(is_path, only(arguments$values, row_arguments))
    written <- only(arguments$expressions, c("trials", "time", "cluster", "folds"))
    taken <- as.character(c(taken, named, Filter(function(x) is.name(x) || is_path(x), written)))
    if ("." %in% all.vars(formula)) taken <- c(taken, row_name_columns(names(data)))
    if (length(taken)) data <- without(data, taken)
  }
  if (!is.null(intercept) && !isTRUE(as.logical(intercept))) {
    if (!isFALSE(as.logical(intercept))) fail("bad_option", "'intercept' must be TRUE or FALSE")
    formula[[3L]] <- call("-", formula[[3L]], 1)
  }
  stats::terms(supply_curves(formula), data = data)
}

class_in_frame <- function(x) if (is.double(x) && !is.object(x)) "numeric" else stats::.MFclass(x)

# Where the variables are plain columns, this is model.frame() without its deparsing, which can take
# as long as the fit.
whole_frame <- function(terms, data) {
  variables <- attr(terms, "variables")
  names <- all.vars(variables)
  is_bare <- is.data.frame(data) && all(names %in% names(data)) &&
    identical(all.names(variables)[-1L], names)
  columns <- if (is_bare) .subset(data, names)
  if (!is_bare || !all(vapply(columns, is_plain, NA))) {
    frame <- stats::model.frame.default(terms, data, na.action = NULL)
    for (name in names(frame)) refuse_survival_times(frame[[name]], name)
    return(read_stored(frame, round = TRUE))
  }
  attr(terms, "predvars") <- variables
  attr(terms, "dataClasses") <- vapply(columns, class_in_frame, "")
  structure(columns, terms = terms, row.names = .row_names_info(data, 0L), class = "data.frame")
}

# How to find the weights, offset, trials and cluster of other rows, and what they are called.
extra_expressions <- function(arguments, labels, data) {
  if (!length(labels)) return(list())
  lapply(stats::setNames(nm = names(labels)), function(name) {
    label <- labels[[name]]
    written <- if (label %in% names(data)) as.name(label) else arguments$expressions[[name]]
    written <- own_column(written, arguments$values[[name]], data) %||% written
    list(label = label, expression = if (is.language(written)) written, reads = all.vars(written))
  })
}

# The column w, if the argument was written d$w or d[["w"]] and d is the data.
own_column <- function(written, value, data) {
  if (!function_name(written) %in% c("$", "[[") || !is.list(data)) return(NULL)
  name <- as.character(written[[3L]])[1L]
  if (name %in% names(data) && identical(data[[name]], value)) as.name(name)
}

predictors_of <- function(frame) {
  unclass(frame)[seq_len(length(attr(attr(frame, "terms"), "variables")) - 1L)[-1L]]
}

subset_positions <- function(subset, frame) {
  if (is.character(subset)) subset <- match(subset, row.names(frame))
  if (!is.null(subset)) seq_len(nrow(frame))[subset]
}

# Subsets and na.action, as in model.frame(), but with no copy unless a row goes. `chosen` are the
# positions of the subset, and `positions` those that are left; NULL means all. When `imputing`,
# na.action does not see the predictors.
select_rows <- function(frame, subset, na.action, imputing = NULL) {
  chosen <- subset_positions(subset, frame)
  if (!is.null(chosen)) frame <- frame[chosen, , drop = FALSE]
  positions <- chosen
  scanned <- .Call(C_scan, frame)
  checksums <- stats::setNames(scanned$checksums, names(frame))
  if (any(scanned$have_gaps)) {
    n <- nrow(frame)
    action <- match.fun(na.action %||% getOption("na.action", "na.omit"))
    drop <- if (is.null(imputing)) drop_gaps else drop_unimputable
    frame <- drop(frame, scanned$have_gaps, action)
    omitted <- attr(frame, "na.action")
    if (length(omitted)) positions <- (chosen %||% seq_len(n))[-omitted]
  }
  list(
    model = frame, na.action = attr(frame, "na.action"), chosen = chosen, positions = positions,
    chosen_checksums = checksums, imputing = imputing
  )
}

# R's usual two actions, which on plain columns are done here in a fraction of their time.
drop_gaps <- function(frame, have_gaps, action) {
  usual <- list(omit = stats::na.omit, exclude = stats::na.exclude)
  kind <- names(usual)[vapply(usual, identical, NA, action)]
  columns <- unclass(frame)
  if (!length(kind) || !all(vapply(columns, is_plain, NA))) return(action(frame))
  has_gap <- Reduce(`|`, lapply(columns[have_gaps], is.na))
  kept <- which(!has_gap)
  names <- attr(frame, "row.names")
  take <- function(x) {
    if (is.double(x) && is.null(attributes(x))) .Call(C_view_rows, x, kept) else x[kept]
  }
  structure(lapply(columns, take),
    terms = attr(frame, "terms"), row.names = names[kept], class = "data.frame",
    na.action = structure(which(has_gap), names = names[has_gap], class = kind)
  )
}

# Text becomes a factor, levels that no row has go, and references come first.
settle_levels <- function(frame, reference) {
  predictors <- predictors_of(frame)
  for (name in names(predictors)[!vapply(predictors, is.numeric, NA)]) {
    x <- frame[[name]]
    if (is.character(x) && is.null(dim(x))) frame[[name]] <- factor(x)
    if (is.factor(x) && !all(tabulate(x, nlevels(x)) > 0L)) {
      if (!is.null(attr(x, "contrasts"))) {
        warning("contrasts dropped from factor ", name, " due to missing levels", call. = FALSE)
      }
      frame[[name]] <- droplevels(x)
    }
    if (nlevels(frame[[name]]) == 1L) {
      fail("bad_value", name, " is '", levels(frame[[name]]), "' in every row used; leave it out")
    }
  }
  for (choice in if (length(reference)) spell_names("reference", reference)) {
    name <- sub("=.*", "", choice)
    name <- c(intersect(c(name, paste0("factor(", name, ")")), names(frame)), name)[1L]
    level <- sub("^[^=]*=", "", choice)
    if (!level %in% levels(frame[[name]])) {
      fail("bad_option", "the reference '", choice, "' is not a level of a factor in the formula")
    }
    frame[[name]] <- stats::relevel(frame[[name]], level)
  }
  frame
}

frame_rows <- function(input, frame, terms = input$terms) {
  x <- stats::model.matrix.default(terms, frame, input[["contrasts"]])
  extras <- stats::setNames(unclass(frame)[extra_name(row_arguments)], row_arguments)
  extras$offset <- stats::model.offset(frame)
  y <- if (attr(terms, "response")) frame[[1L]]
  rows <- matrix_rows(x, y, outcome_coding(input), extras, skipped = attr(terms, "intercept"))
  if (!is.null(groups <- frame[["(group)"]])) {
    rows$group <- match(groups, unique(groups))
    rows$grouping <- grouping_kinds[[input$grouping$kind]]
  }
  if (!attr(terms, "intercept")) rows$options <- list(intercept = FALSE)
  rows
}

# The rows of the subset that missed a value, and the clusters that lost them all. They were still
# sampled, so design-based errors count them.
count_dropped <- function(input, everything) {
  clusters <- everything[["(cluster)"]]
  if (!is.null(input[["chosen"]])) clusters <- clusters[input$chosen]
  kept <- input$model[["(cluster)"]]
  absent <- if (length(input[["na.action"]])) setdiff(clusters[!is.na(clusters)], kept)
  c(length(input[["na.action"]]) %/% n_stacked(input), length(absent))
}

# `library_rows` may still be the same model in another coding, and so serve logit_infer().
code_by_r <- function(input, library_rows, everything) {
  if (!nrow(input$model)) fail("no_rows", "no row is left after 'subset' and 'na.action'")
  input$rows <- frame_rows(input, input$model)
  input$rows$dropped <- count_dropped(input, everything)
  input$rows$copies <- input[["imputing"]][["count"]]
  input$term_map <- term_map(input)
  input$library_rows <- library_rows
  input$contrasts <- attr(input$rows$x, "contrasts")
  input
}

# Swaps any labels of terms among the names for the names of their columns.
columns_of <- function(input, names) {
  labels <- attr(input$terms, "term.labels")
  term_of <- attr(input$rows$x, "assign")
  unique(unlist(lapply(names, function(name) {
    if (name %in% labels) colnames(input$rows$x)[term_of == match(name, labels)] else name
  })))
}
