# The one converter from keywords to options. The library's table knows their types and ranges.

logit_options <- function(steps = NULL) {
  .Call(C_options_describe, if (!is.null(steps)) paste(steps, collapse = " "))
}

option_types <- local({
  types <- NULL
  function() {
    if (is.null(types)) {
      table <- logit_options()
      types <<- stats::setNames(table$type, table$name)
    }
    types
  }
})

# Text that the library reads back as the same value.
spell <- function(values) {
  if (!is.numeric(values)) return(as.character(values))
  short <- sprintf("%.15g", values)
  ifelse(is.finite(values) & suppressWarnings(as.double(short)) != values,
    sprintf("%.17g", values), short
  )
}

# list(age = c(75, 55)) is "age=75:55", and list(age = 10) is "age=+10".
spell_contrast <- function(contrast) {
  if (is.null(names(contrast))) {
    return(if (is.list(contrast)) unlist(lapply(contrast, spell_contrast)) else contrast)
  }
  changes <- vapply(contrast, function(values) {
    rises <- is.numeric(values) && length(values) == 1L && values >= 0
    paste0(if (rises) "+", paste(spell(values), collapse = ":"))
  }, "")
  paste0(names(contrast), "=", changes, collapse = "&")
}

# list(sex = c("1" = "Male")) is "sex=1=Male".
spell_entries <- function(value) {
  if (is.null(names(value))) return(if (length(value)) paste0(spell(unlist(value))))
  entries <- lapply(value, spell_entries)
  paste(rep(names(value), lengths(entries)), unlist(entries, use.names = FALSE), sep = "=")
}

spell_names <- function(name, value) {
  if (name %in% c("label", "level_label", "unit", "step")) return(spell_entries(value))
  if (name == "range" && !is.null(names(value))) {
    return(vapply(seq_along(value), function(k) spell_contrast(value[k]), ""))
  }
  if (name %in% c("contrast", "risk_difference", "reri")) return(spell_contrast(value))
  if (name %in% code_arguments) return(spell_codes(value))
  if (inherits(value, "logit_evaluation")) value <- chosen_thresholds(value)
  texts <- vapply(value, function(item) paste(spell(item), collapse = " "), "")
  keyed <- name %in% c("reference", "at", "apply_thresholds") && !is.null(names(value))
  if (keyed) paste0(names(value), "=", texts) else texts
}

set_option <- function(options, name, value) {
  type <- option_types()[name]
  if (inherits(value, "formula")) value <- formula_text(value)
  if (type %in% "names") {
    .Call(C_options_set_names, options, name, spell_names(name, value))
  } else if (is.na(type) || type %in% c("text", "choice") || is.character(value)) {
    if (is.na(type)) value <- "" # The library names the nearest option that exists.
    if (length(value) != 1L) fail("bad_option", "option '", name, "' takes one value")
    .Call(C_options_set, options, name, spell(value))
  } else if (is.numeric(value) || is.logical(value)) {
    .Call(C_options_set_numbers, options, name, as.double(value))
  } else {
    fail("bad_option", "option '", name, "' takes numbers, not ", class(value)[1L])
  }
}

# The `keywords` must belong to `steps`. `inherited` are those that the rows were read with.
make_options <- function(steps, keywords = NULL, inherited = NULL) {
  check_named(keywords)
  options <- .Call(C_options_new)
  set_all <- function(values, steps) {
    for (name in names(values)) {
      if (!is.null(values[[name]])) set_option(options, name, values[[name]])
    }
    .Call(C_options_share, options, paste(steps, collapse = " "))
  }
  set_all(keywords, steps)
  if (length(inherited)) set_all(inherited, c(steps, "read design stream fit folds validate"))
  options
}

check_named <- function(keywords) {
  if (!length(keywords)) return()
  given <- names(keywords)
  if (is.null(given) || !all(nzchar(given))) {
    refuse("give each further argument by name, as in weights = w")
  }
  if (anyDuplicated(given)) refuse("'", given[anyDuplicated(given)], "' is given twice")
}

only <- function(values, names) values[match(names(values), names, 0L) > 0L]
without <- function(values, names) values[match(names(values), names, 0L) == 0L]

rename <- function(values, from, to) {
  if (from %in% names(values)) names(values)[names(values) == from] <- to
  values
}
