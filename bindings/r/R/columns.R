# R's vectors as the library's frames, and arguments that are or name columns.

is_path <- function(data) is.character(data) && length(data) == 1L && is.null(dim(data))

as_path <- function(path) {
  if (!is_path(path) || is.na(path)) refuse("give the path of a file")
  path.expand(path)
}

is_plain <- function(x) {
  if (is.null(attributes(x))) return(is.numeric(x) || is.character(x) || is.logical(x))
  is.null(dim(x)) &&
    (is.numeric(x) || is.character(x) || is.logical(x) || (is.factor(x) && !anyNA(levels(x)))) &&
    !inherits(x, "integer64")
}

dates_as_text <- function(x) {
  if (inherits(x, "POSIXct")) return(format(x, "%Y-%m-%d %H:%M:%S", tz = "UTC"))
  if (inherits(x, "Date")) format(x) else x
}

without_blanks <- function(x) {
  blanks <- blank_texts(x)
  if (!length(blanks)) return(x)
  if (is.factor(x)) factor(x, setdiff(levels(x), blanks)) else replace(x, x %in% blanks, NA)
}

# Doubles are not copied. What is not a number, such as a date, is a factor.
as_column <- function(x, name) {
  if (!is.atomic(x) || NCOL(x) != 1L) refuse("column '", name, "' must be a vector")
  x <- as_labels(x)
  if (is.numeric(x)) return(as.double(x))
  if (is.logical(x)) return(structure(as.integer(x), levels = c("FALSE", "TRUE")))
  x <- without_blanks(if (is.factor(x)) x else factor(x))
  structure(as.integer(x) - 1L, levels = levels(x), ordered = if (is.ordered(x)) TRUE)
}

make_frame <- function(columns, n = length(columns[[1L]])) {
  for (j in seq_along(columns)) {
    x <- columns[[j]]
    if (is.numeric(x) && is.null(attributes(x)) && length(x) == n) {
      if (is.integer(x)) columns[[j]] <- as.double(x)
      next
    }
    name <- names(columns)[j]
    columns[[j]] <- as_column(x, name)
    check_length(columns[[j]], n, name)
  }
  .Call(C_frame, columns, n)
}

check_length <- function(values, n, name) {
  if (NROW(values) != n) refuse("'", name, "' has ", NROW(values), " values for ", n, " rows")
}

as_numbers <- function(values, n, name) {
  if (is.null(values)) return(NULL)
  if (!is.numeric(values) && !is.logical(values) || NCOL(values) != 1L) {
    refuse("'", name, "' must be a vector of numbers")
  }
  check_length(values, n, name)
  as.double(as_stored(values))
}

# The columns of these names, found as the library finds them.
pick <- function(data, names) {
  found <- .Call(C_find_columns, as.character(names(data)), as.character(names))
  stats::setNames(unclass(data)[found], names)
}

has_columns <- function(data, names) {
  found <- function(name) tryCatch(length(pick(data, name)), logit_unknown_column = function(e) 0L)
  vapply(names, found, 0L) > 0L
}

add_columns <- function(columns, more) {
  for (name in names(more)) {
    if (name %in% names(columns) && !identical(columns[[name]], more[[name]])) {
      refuse("two columns are named '", name, "'; rename one")
    }
    columns[[name]] <- more[[name]]
  }
  columns
}

mentions_columns <- function(expression, data) {
  (is.list(data) || is.environment(data)) && any(variables_in(expression) %in% names(data))
}

evaluate_in <- function(expression, data, scope) {
  names <- variables_in(expression)
  if (is.environment(data)) return(eval(expression, read_stored_scope(data, names)))
  eval(expression, read_stored(data, names), read_stored_scope(scope, setdiff(names, names(data))))
}

per_row <- c(
  "weights", "offset", "trials", "time", "cluster", "subset", "folds", "by", "compare", "outcome",
  "imputation", "strata", "fpc", "domain"
)

# The values of `...`, with their expressions. As in glm(), one that has a value for each row may be
# written in terms of the data's columns.
read_arguments <- function(.data, .scope, ...) {
  if (!...length()) return(list(values = list(), expressions = list()))
  expressions <- as.list(substitute(list(...)))[-1L]
  check_named(expressions)
  values <- list()
  for (k in seq_along(expressions)) {
    name <- names(expressions)[k]
    in_data <- name %in% per_row && mentions_columns(expressions[[k]], .data)
    value <- if (in_data) evaluate_in(expressions[[k]], .data, .scope) else ...elt(k)
    values[[name]] <- as_stored(value, round = FALSE)
  }
  list(values = values, expressions = expressions)
}

# As model.frame() names a column that is not a variable.
extra_name <- function(name) paste0("(", name, ")")

# The columns that an argument gives: by their names in `data`, as a vector, or as several.
given_columns <- function(arguments, name, data) {
  value <- arguments$values[[name]]
  if (is.null(value)) return(NULL)
  if (is.character(value) && is.list(data)) {
    is_vector <- length(value) == NROW(data[[1L]]) && !all(value %in% names(data))
    if (!is_vector) return(read_stored(pick(data, value)))
  }
  if (NCOL(value) > 1L) value <- as.data.frame(value)
  if (is.list(value)) {
    return(stats::setNames(as.list(value), names(value) %||% paste0(name, seq_along(value))))
  }
  expression <- arguments$expressions[[name]]
  label <- if (is.name(expression)) as.character(expression) else extra_name(name)
  stats::setNames(list(value), label)
}

# Swaps the arguments `names` for the names of their columns, which it also returns.
name_columns <- function(arguments, names, data) {
  keywords <- arguments$values
  columns <- list()
  for (name in if (!is_path(data)) names[names %in% names(keywords)]) {
    given <- given_columns(arguments, name, data)
    columns <- add_columns(columns, given)
    keywords[[name]] <- names(given)
  }
  list(keywords = keywords, columns = columns)
}

steps_for <- function(data, steps) c(if (is_path(data)) "read", steps)
