# Base graphics of the library's tables. Arguments in `...` go to plot().

# An empty plot, with any of its defaults overridden.
start_plot <- function(defaults, ...) {
  do.call(plot, utils::modifyList(c(defaults, type = "n"), list(...)))
}

draw_band <- function(x, low, high) {
  if (is.null(low)) return()
  known <- is.finite(low) & is.finite(high)
  graphics::polygon(c(x[known], rev(x[known])), c(low[known], rev(high[known])),
    col = "grey88", border = NA
  )
}

table_to_draw <- function(result, name) {
  table <- result[[name]]
  if (is.data.frame(table)) return(table)
  refuse("there is no '", name, "' to draw; it needs curves = TRUE, and scores that are risks")
}

unit_square <- function(xlab, ylab) list(x = 0:1, y = 0:1, xlab = xlab, ylab = ylab)

draw_roc <- function(result, ...) {
  curve <- table_to_draw(result, "roc")
  start_plot(unit_square("1 - specificity", "Sensitivity"), ...)
  graphics::abline(0, 1, lty = 2L, col = "grey50")
  graphics::lines(curve$fpr, curve$sensitivity, lwd = 2)
  graphics::legend("bottomright", sprintf("AUC %.3f", result$auc$estimate), bty = "n")
  curve
}

draw_precision_recall <- function(result, ...) {
  curve <- table_to_draw(result, "precision_recall")
  start_plot(unit_square("Recall", "Precision"), ...)
  graphics::abline(h = result$prevalence$estimate, lty = 2L, col = "grey50")
  graphics::lines(c(0, curve$recall), c(curve$precision[1L], curve$precision), type = "S", lwd = 2)
  curve
}

# After the bootstrap, a curve is both apparent and corrected.
draw_estimates <- function(x, curve, plain) {
  graphics::lines(x, curve[["corrected"]] %||% curve[[plain]], lwd = 2)
  if (is.null(curve[["corrected"]])) return(c(Model = 1L))
  graphics::lines(x, curve$apparent, lty = 3L)
  c(Corrected = 1L, Apparent = 3L)
}

draw_key <- function(place, models, others) {
  graphics::legend(place, names(c(models, others)),
    lty = c(models, others), lwd = c(2, rep(1, length(models) + length(others) - 1L)),
    col = rep(c("black", "grey50"), c(length(models), length(others))), bty = "n"
  )
}

draw_calibration <- function(result, ...) {
  curve <- table_to_draw(result, "calibration_curve")
  start_plot(unit_square("Predicted risk", "Observed risk"), ...)
  draw_band(curve$predicted, curve[["ci_low"]], curve[["ci_high"]])
  graphics::abline(0, 1, lty = 2L, col = "grey50")
  models <- draw_estimates(curve$predicted, curve, "observed")
  groups <- result[["calibration_table"]]
  if (!is.null(groups)) graphics::points(groups$predicted, groups$observed, pch = 19L)
  draw_key("topleft", models, c(Ideal = 2L))
  curve
}

draw_decision <- function(result, ...) {
  curve <- table_to_draw(result, "net_benefit")
  curve <- curve[order(curve$threshold), ]
  top <- max(unlist(only(curve, c("treat_all", "model", "apparent", "ci_high"))), 0, na.rm = TRUE)
  start_plot(list(
    x = range(curve$threshold), y = c(-0.2, 1) * top, xlab = "Risk threshold", ylab = "Net benefit"
  ), ...)
  draw_band(curve$threshold, curve[["ci_low"]], curve[["ci_high"]])
  graphics::abline(h = 0, col = "grey50")
  graphics::lines(curve$threshold, curve$treat_all, lty = 2L, col = "grey50")
  models <- draw_estimates(curve$threshold, curve, "model")
  for (k in seq_len(NROW(result[["comparisons"]]))) {
    other <- curve[[paste0("model_", k + 1L)]]
    if (is.null(other)) next
    models[[result$comparisons$score[k]]] <- 4L + (k - 1L) %% 3L
    graphics::lines(curve$threshold, other, lty = models[[length(models)]])
  }
  draw_key("topright", models, c(`Treat all` = 2L, `Treat none` = 1L))
  curve
}

plot.logit_evaluation <- function(x, which = NULL, ...) {
  kind <- own_kind(which %||% "roc", c("roc", "calibration", "decision", "precision_recall"))
  if (is.null(kind) || !is.null(x[["dichotomies"]])) return(plot.logit_result(x, which, ...))
  draw <- switch(kind,
    roc = draw_roc,
    calibration = draw_calibration,
    decision = draw_decision,
    precision_recall = draw_precision_recall
  )
  invisible(draw(x, ...))
}

plot.logit_validation <- function(x, which = "calibration", ...) {
  kind <- own_kind(which, c("calibration", "decision"))
  if (is.null(kind)) return(plot.logit_result(x, which, ...))
  invisible(if (kind == "decision") draw_decision(x, ...) else draw_calibration(x, ...))
}

is_intercept <- function(terms) endsWith(terms, "(Intercept)")

# The points that a logarithmic axis can show.
positive_lambdas <- function(lambda) {
  shown <- intersect(order(lambda), which(lambda > 0))
  if (length(shown) < 2L) refuse("there are too few penalties to draw")
  shown
}

plot.logit_path <- function(x, label = TRUE, ...) {
  shown <- positive_lambdas(x$lambda)
  estimates <- x$coefficients[!is_intercept(rownames(x$coefficients)), shown, drop = FALSE]
  limits <- range(estimates, 0, na.rm = TRUE)
  lambda <- x$lambda[shown]
  start_plot(
    list(x = range(lambda), y = limits, log = "x", xlab = "Lambda", ylab = "Coefficient"), ...
  )
  graphics::abline(h = 0, col = "grey50")
  largest <- order(-abs(estimates[, 1L]))
  enters <- rowSums(estimates != 0, na.rm = TRUE) > 0
  estimates <- estimates[largest[enters[largest]], , drop = FALSE]
  named <- seq_len(min(nrow(estimates), 8L))
  colours <- c(grDevices::palette.colors(9L)[-5L][named], rep("grey70", nrow(estimates)))
  for (j in rev(seq_len(nrow(estimates)))) graphics::lines(lambda, estimates[j, ], col = colours[j])
  if (label && length(named)) {
    place <- if (limits[2L] > -limits[1L]) "topright" else "bottomright"
    graphics::legend(place, rownames(estimates)[named], col = colours[named], lty = 1L, bty = "n")
  }
  invisible(x)
}

plot.logit_cv <- function(x, measure = c("deviance", "auc", "brier", "error"), ...) {
  measure <- match.arg(measure)
  curve <- x$curve[positive_lambdas(x$curve$lambda), ]
  values <- curve[[measure]]
  low <- values - curve[[paste0(measure, "_se")]]
  high <- values + curve[[paste0(measure, "_se")]]
  start_plot(list(
    x = range(curve$lambda), y = range(values, low, high, finite = TRUE), log = "x",
    xlab = "Lambda", ylab = paste("Held-out", measure)
  ), ...)
  draw_band(curve$lambda, low, high)
  graphics::lines(curve$lambda, values, lwd = 2)
  graphics::abline(v = c(x[["lambda_best"]], x[["lambda_1se"]]), lty = 2:3)
  invisible(curve)
}

plot.logit_fit <- function(x, which = "forest", ...) {
  kind <- own_kind(which, c("forest", "caterpillar"))
  if (is.null(kind)) return(plot.logit_result(x, which, ...))
  if (kind == "caterpillar") return(draw_caterpillar(x, ...))
  drawn <- switch(link_of(x),
    logit = list("Odds ratio", columns = c("odds_ratio", "or_low", "or_high"), none = 1, log = "x"),
    log = list("Risk ratio", columns = c("risk_ratio", "rr_low", "rr_high"), none = 1, log = "x"),
    list("Coefficient", columns = c("estimate", "ci_low", "ci_high"), none = 0, log = "")
  )
  table <- x$table[seq_along(x$table$term) >= if (is_ordinal(x)) length(levels_of(x)) else 1L, ]
  table <- table[!is_intercept(table$term) & is.finite(table[[drawn$columns[1L]]]), ]
  if (!nrow(table)) refuse("the model has no ", tolower(drawn[[1L]]), " to draw")
  margins <- graphics::par("mai")
  longest <- max(graphics::strwidth(table$term, "inches"))
  margins[2L] <- min(longest + 0.4, graphics::par("fin")[1L] / 2)
  old <- graphics::par(mai = margins)
  on.exit(graphics::par(old))
  places <- rev(seq_len(nrow(table)))
  values <- table[drawn$columns]
  shown <- Filter(function(value) isTRUE(value > 0) || !nzchar(drawn$log), unlist(values))
  start_plot(list(
    x = range(drawn$none, shown, finite = TRUE), y = c(0.5, nrow(table) + 0.5), log = drawn$log,
    yaxt = "n", xlab = drawn[[1L]], ylab = ""
  ), ...)
  graphics::axis(2L, places, table$term, las = 1L)
  graphics::abline(v = drawn$none, lty = 2L, col = "grey50")
  graphics::segments(values[[2L]], places, values[[3L]], places)
  graphics::points(values[[1L]], places, pch = 15L)
  invisible(table)
}
