# Fitting, and the object that a model is.

logit_fit <- function(formula, data, ...) {
  input <- read_input(formula, data, ...)
  validation <- NULL
  on.exit(release(input$dataset, validation))
  if (!is.null(input[["validation"]])) {
    validation <- if (is_coded(input$rows)) {
      open_rows(coded_validation(input))
    } else {
      join_validation(input, function(data, source, options) {
        .Call(C_dataset_like, data, source, options)
      })
    }
  }
  check_group_effects(input)
  model <- .Call(C_fit, input$dataset, validation, input_options(input, "fit"))
  new_fit(model, input, match.call())
}

# What reads new rows, and what holds the training rows.
coding_members <- c(
  "terms", "xlevels", "contrasts", "event", "extras", "coded_by_r", "prototypes", "unusable",
  "tested", "codes", "term_map", "grouping", "outcome"
)
row_members <- c(
  "rows", "library_rows", "sources", "model", "na.action", "positions", "checksums", "imputing",
  "dropped"
)

new_fit <- function(model, input = list(), call = NULL) {
  summary <- name_groups(take_members(summary_of(model, input[["term_map"]])), input)
  # R's terms and rows are those of every candidate, so it is like a model that was loaded.
  if (!is.null(summary[["selection"]])) input <- list()
  if (isTRUE(input[["is_quasi"]]) && identical(summary$method$covariance, "fisher")) refuse_quasi()
  table <- summary$coefficients
  if (!is.null(input[["terms"]]) && !is.null(input[["rows"]])) {
    input$coded_by_r <- is_coded(input$rows)
    if (NROW(summary[["knots"]])) input <- adopt_knots(input, summary$knots)
  }
  if (!is.null(input[["extras"]][["weights"]]) && !is.null(input[["rows"]])) {
    # Whole numbers may be the only reason for frequencies, so that kind is not handed on.
    sampling <- if (identical(summary[["weight_kind"]], "sampling")) "sampling"
    input$extras$weights$kind <- input$keywords[["weight_kind"]] %||% sampling
  }
  if (!is.null(call)) call[names(input[["respelt"]])] <- input[["respelt"]]
  if (length(codes <- file_codes(input, table$term))) {
    .Call(C_model_set_codes, model, make_options("design", codes))
  }
  # Of the t limits, as svyglm() has it; or of one complete copy, as mice does.
  design_df <- summary[["imputation"]][["df_complete"]] %||% .Call(C_model_df, model)
  fit <- list(
    coefficients = stats::setNames(table$estimate, table$term), table = table,
    deviance = summary[["deviance"]], null.deviance = summary[["null_deviance"]],
    df.residual = if (is.finite(design_df)) design_df else summary[["df_residual"]],
    df.null = summary[["df_null"]],
    aic = summary[["aic"]], iter = summary[["iterations"]], rank = sum(!is.na(table$estimate)),
    statistics = without(summary, "coefficients"), history = .Call(C_model_history, model),
    call = call, keywords = without(input[["keywords"]], "fold_ids"),
    bytes = .Call(C_model_to_bytes, model)
  )
  if (is_polytomous(fit)) fit$predictors <- .Call(C_model_predictors, model)
  kept <- c(coding_members, if (isTRUE(input[["keeps_rows"]])) row_members)
  structure(c(fit, only(input, kept)), class = "logit_fit")
}

model_of <- function(fit) {
  if (!inherits(fit, "logit_fit")) refuse("give a model, such as logit_fit() makes")
  .Call(C_model_from_bytes, fit[["bytes"]])
}

rows_of <- function(fit) {
  check_unchanged(fit)
  fit[["rows"]] %||% refuse("this needs the rows that the model was fitted to, and it has none")
}

# Fits the model's way again, with some options changed.
refit <- function(fit, dataset, ...) {
  keywords <- only(fit$keywords, setdiff(logit_options("fit")$name, "seed")) # Its rows have that.
  keywords <- utils::modifyList(as.list(keywords), list(...))
  if (is_sampled(fit)) keywords$weight_kind <- "sampling"
  .Call(C_fit, dataset, NULL, make_options("fit", keywords, fit$rows$options))
}

logit_from_coefficients <- function(coefficients) {
  values <- as_numbers(coefficients, length(coefficients), "coefficients")
  if (!length(values) || "(Intercept)" %in% names(coefficients)[-1L]) {
    refuse("the intercept must come first")
  }
  new_fit(.Call(C_model_from_coefficients, values, names(coefficients)[-1L]))
}

logit_save <- function(fit, file) {
  .Call(C_model_save, model_of(fit), as_path(file))
  invisible(fit)
}

logit_export <- function(fit, to, file = NULL, ...) {
  model <- model_of(fit)
  if (isTRUE(fit[["coded_by_r"]])) {
    refuse_coded("exporting")
  }
  code <- .Call(C_model_export, model, make_options("export", list(to = to, ...)))
  if (to == "excel") check_ending(file, ".xlsx") else code <- `Encoding<-`(rawToChar(code), "UTF-8")
  deliver(code, file)
}

# Makes a model's call of `analysis` instead, with further arguments. It first fits it again, as
# update() would, since its data may have changed.
with_call_of <- function(fit, analysis, further, scope) {
  call <- fit[["call"]] %||% refuse("this model has no call, so give its formula and data")
  further <- as.list(further)[!names(further) %in% c("", "formula")]
  call[intersect(names(further), "data")] <- only(further, "data")
  again <- eval(call, scope)
  if (!inherits(again, "logit_fit")) again <- again$model
  if (!identical(again$coefficients, fit$coefficients)) {
    refuse("the model's call no longer gives its estimates; has its data changed?")
  }
  call[[1L]] <- call("::", quote(liblogit), as.name(analysis))
  call[names(further)] <- further
  eval(call, scope)
}

logit_load <- function(file) new_fit(.Call(C_model_load, as_path(file)))
