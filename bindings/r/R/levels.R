# Multinomial and ordinal outcomes. The library codes them; R only says how a factor is ordered.

polytomous_families <- c("multinomial", "ordinal")

is_polytomous_family <- function(family) isTRUE(family %in% polytomous_families)
is_polytomous <- function(fit) is_polytomous_family(fit[["statistics"]][["family"]])
is_ordinal <- function(fit) identical(fit[["statistics"]][["family"]], "ordinal")
levels_of <- function(fit) fit[["statistics"]][["levels"]][["level"]]

refuse_polytomous <- function(fit, what) {
  if (is_polytomous(fit)) refuse("a model of several levels has no ", what)
}

# Classes become a factor, which can take a reference. A measurement stays as numbers.
settle_outcome <- function(y, keywords) {
  refuse_survival_times(y, "the outcome")
  if (NCOL(y) != 1L) {
    refuse("the family ", keywords$family, " takes one column of levels; give counts as weights")
  }
  ordinal <- keywords$family == "ordinal"
  if (is.null(listed <- keywords[["levels"]])) {
    return(if (ordinal && !is.character(y)) y else factor(y))
  }
  for (value in setdiff(as.character(y), c(listed, NA))) {
    fail("bad_option", "the outcome has the value '", value, "', which 'levels' does not list")
  }
  factor(y, listed, ordered = ordinal)
}

# The options with which the library codes y as R has it. A factor that is not ordered may well be
# alphabetical, so it gives an ordinal outcome no order.
outcome_options <- function(y, keywords) {
  is_settled <- is.ordered(y) || keywords$family == "multinomial"
  list(family = keywords$family, levels = if (is_settled) levels(y))
}

set_outcome <- function(dataset, rows) {
  frame <- make_frame(list(y = rows$y))
  on.exit(release(frame))
  .Call(C_dataset_set_outcome, dataset, frame, make_options("design", rows$outcome))
}

# An ordinal model's table has columns for each level, which only its risks need.
level_keywords <- function(fit, type) {
  if (is_ordinal(fit) && type %in% c("link", "class")) list(at_least = levels_of(fit)[2L])
}

# From the library's table: a factor, a matrix with a column for each level, or an ordinal model's
# one linear predictor.
level_values <- function(fit, table, type, row_names) {
  levels <- levels_of(fit)
  if (type == "class") {
    return(stats::setNames(factor(table$class, levels, ordered = is_ordinal(fit)), row_names))
  }
  if (type == "link" && is_ordinal(fit)) return(stats::setNames(table$linear_predictor, row_names))
  if (type == "at_least") levels <- levels[-1L]
  kind <- switch(type, link = "linear_predictor", response = "risk", type)
  `dimnames<-`(do.call(cbind, unname(.subset(table, paste0(kind, ":", levels)))), list(row_names, levels))
}

training_levels <- function(fit, type) {
  table <- predict_rows(fit, own_rows(fit), level_keywords(fit, type))
  level_values(fit, table, type, row_names(fit))
}
