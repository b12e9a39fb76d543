# Questions about a fitted model.

logit_infer <- function(fit, ...) {
  model <- model_of(fit)
  keywords <- list(...)
  check_named(keywords)
  if (!is.null(keywords[["against"]]) && !is.null(fit$terms)) {
    refuse("fit the smaller model, and compare the two with anova()")
  }
  if (isTRUE(fit$coded_by_r)) {
    if (length(asked <- variable_questions(keywords))) return(logit_infer(recode(fit, asked), ...))
    if (isTRUE(keywords[["anova"]])) return(with_type_two(fit, without(keywords, "anova")))
    if (!is.null(fit$rows)) keywords$joint <- columns_of(unclass(fit), keywords[["joint"]])
  }
  dataset <- if (!is.null(fit$rows)) open_rows(fit$rows)
  on.exit(release(dataset))
  options <- make_options("infer", keywords, fit$rows$options)
  as_result(.Call(C_infer, model, dataset, options), "logit_inference")
}

# For these, the library would take each column of R's matrix for a variable of its own.
variable_questions <- function(keywords) {
  questions <- c(
    "contrast", "risk_difference", "risk_curve", "margins", "importance", "vif", "wald"
  )
  names(Filter(function(value) length(value) && !isFALSE(value), only(keywords, questions)))
}

# The same model in the library's coding: with treatment contrasts for an ordered factor, say.
# Without a penalty, that changes no risk.
recode <- function(fit, asked) {
  stats::vcov(fit)
  rows_of(fit)
  dataset <- try_rows(fit$library_rows, NULL)
  on.exit(release(dataset))
  if (!is.null(dataset)) {
    input <- list(rows = fit$library_rows, keeps_rows = TRUE)
    recoded <- new_fit(refit(replace(fit, "rows", input["rows"]), dataset, ci = "wald"), input)
    same <- all.equal(unname(recoded$fitted.values), unname(fit$fitted.values), tolerance = 1e-7)
    if (isTRUE(same)) return(recoded)
  }
  fail(
    "bad_option", "'", asked[1L], "' needs terms made with the functions that ?logit_fit lists; ",
    "make any other a column of the data, and write a curve with rcs() or I(x^2)"
  )
}

with_type_two <- function(fit, others) {
  result <- if (length(others)) {
    do.call(logit_infer, c(list(fit), others))
  } else {
    structure(list(), class = c("logit_inference", "logit_result"))
  }
  result$anova <- type_two_tests(fit)
  lines <- c(
    "Likelihood-ratio tests of terms (type II):",
    utils::capture.output(print(result$anova, row.names = FALSE, digits = 4L))
  )
  attr(result, "text") <- paste(c(lines, "", format(result)), collapse = "\n")
  result
}
