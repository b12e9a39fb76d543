# The tables of a paper. The library reads the formula and the columns itself.

study_columns <- c(row_arguments, "strata", "fpc", "by", "outcome")

# The attributes that haven, Hmisc and labelled give a column, after the caller's own labels.
with_own_labels <- function(keywords, data) {
  if (!is.list(data) || !is.null(keywords[["labels"]])) return(keywords)
  own <- function(which) {
    found <- lapply(data, attr, which, exact = TRUE)
    Filter(function(x) is.character(x) && length(x) == 1L && nzchar(x), found)
  }
  of_levels <- lapply(data, function(x) {
    codes <- attr(x, "labels", exact = TRUE)
    if (length(names(codes))) stats::setNames(names(codes), spell(unclass(codes)))
  })
  found <- list(label = own("label"), unit = own("units"), level_label = of_levels)
  for (name in names(found)) {
    entries <- c(spell_entries(keywords[[name]]), spell_entries(found[[name]]))
    keywords[[name]] <- if (length(entries)) entries
  }
  keywords
}

# As in glm(), unless it is text, which the library reads.
chosen_rows <- function(keywords, n) {
  subset <- keywords[["subset"]]
  if (is.null(subset) || is_path(subset)) return(NULL)
  if (any(survey_arguments %in% names(keywords))) {
    refuse("with a survey design, give the condition as 'domain' and not as 'subset'")
  }
  if (is.logical(subset)) check_length(subset, n, "subset")
  rows <- seq_len(n)[subset]
  rows[!is.na(rows)]
}

# Gives the `source`, which the caller releases, and the `options` of these steps.
read_study <- function(.data, .scope, .steps, ...) {
  design <- if (inherits(.data, c("survey.design", "svyrep.design"))) unpack_design(.data)
  data <- if (is.null(design)) .data else design$data
  if (!is_path(data) && !is.list(data)) refuse("'data' must be a data frame, or the path of a file")
  arguments <- add_design(read_arguments(data, .scope, ...), design)
  arguments$values$domain <- domain_text(arguments)
  named <- name_columns(arguments, study_columns, data)
  keywords <- named$keywords
  if ("fit" %in% .steps) {
    family <- family_options(keywords[["family"]], keywords[["link"]])
    if (isTRUE(attr(family, "is_quasi"))) refuse("this takes the family binomial or poisson")
    keywords <- c(without(keywords, c("family", "link")), family)
  } else if (!"report" %in% .steps && !is.null(design)) {
    # Table 1 has no standard errors, so it needs only a design's weights and domain.
    keywords <- rename(without(keywords, c("strata", "fpc", "lonely_psu", "cluster")), "domain", "subset")
  }
  if ("label" %in% .steps) keywords <- with_own_labels(keywords, data)
  if (is_path(data)) {
    return(list(source = as_path(data), options = make_options(c("read", .steps), keywords)))
  }
  columns <- Filter(is_plain, lapply(read_stored(without(as.list(data), "")), dates_as_text))
  columns <- c(named$columns, without(columns, names(named$columns)))
  if (!is.null(rows <- chosen_rows(keywords, NROW(data[[1L]])))) {
    columns <- lapply(columns, `[`, rows)
    keywords$subset <- NULL
  }
  options <- make_options(.steps, keywords)
  list(source = make_frame(columns), options = options)
}

tabulate_study <- function(routine, formula, study, main) {
  on.exit(release(study$source))
  text <- if (inherits(formula, "formula")) formula_text(formula) else formula
  as_result(routine(study$source, text, study$options), main = main)
}

logit_describe <- function(formula = NULL, data, ...) {
  if (missing(data)) {
    data <- formula
    formula <- NULL
  }
  study <- read_study(data, parent.frame(), c("describe", "label"), ...)
  tabulate_study(function(x, y, z) .Call(C_describe, x, y, z), formula, study, "table1")
}

logit_effects <- function(formula, data, ...) {
  study <- read_study(data, parent.frame(), c("design", "fit", "effects", "label"), ...)
  tabulate_study(function(x, y, z) .Call(C_effects, x, y, z), formula, study, "table2")
}

logit_screen <- function(formula, data, ...) {
  study <- read_study(data, parent.frame(), c("design", "fit", "screen"), ...)
  tabulate_study(function(x, y, z) .Call(C_screen, x, y, z), formula, study, "coefficients")
}

logit_nomogram <- function(fit, ...) {
  options <- make_options("nomogram label", with_own_labels(list(...), fit[["model"]]))
  as_result(.Call(C_nomogram, model_of(fit), options), main = "points")
}
