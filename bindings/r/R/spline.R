# Curves in formulas. rcs() is not exported, so that it never hides the one that rms needs.

rcs <- function(x, parms = 5) {
  name <- all.vars(substitute(x))[1L]
  x <- as_numbers(x, length(x), name)
  if (!is.numeric(parms) || !length(parms) || length(parms) == 1L && !parms %in% 0:100) {
    refuse("rcs() takes a number of knots, or the knots themselves")
  }
  knots <- if (length(parms) == 1L) .Call(C_spline_knots, x, parms) else as.double(parms)
  basis <- .Call(C_spline_basis, x, knots)
  names <- paste0(name, strrep("'", seq_along(knots[-1L]) - 1L))
  attributes(basis) <- list(
    dim = c(length(x), length(names)), dimnames = list(NULL, names), knots = knots,
    class = c("logit_rcs", "matrix", "array")
  )
  basis
}

makepredictcall.logit_rcs <- function(var, call) {
  if (!identical(call[[1L]], quote(rcs))) return(call)
  call("rcs", match.call(rcs, call)$x, attr(var, "knots"))
}

is_rcs <- function(f) {
  is.function(f) && environmentName(environment(f) %||% emptyenv()) %in% c("liblogit", "rms")
}

# R's own refuses missing values. The library learns from the others, and imputation needs that.
poly_with_gaps <- function(x, ...) {
  if (!anyNA(x) || !is.null(dim(x)) || any(c("coefs", "raw") %in% ...names())) return(stats::poly(x, ...))
  known <- stats::poly(x[!is.na(x)], ...)
  stats::poly(x, degree = ncol(known), coefs = attr(known, "coefs"))
}

supply_curves <- function(formula) {
  scope <- environment(formula) %||% globalenv()
  if ("rcs" %in% all.names(formula) && !exists("rcs", scope, mode = "function")) {
    scope <- list2env(list(rcs = rcs), parent = scope)
  }
  if ("poly" %in% all.names(formula) && identical(get0("poly", scope, mode = "function"), stats::poly)) {
    scope <- list2env(list(poly = poly_with_gaps), parent = scope)
  }
  environment(formula) <- scope
  formula
}

# The library learns knots from the subset, with its weights. This puts those in R's model frame.
adopt_knots <- function(fit, knots) {
  for (k in which(names(fit$model) %in% knots$variable & !startsWith(names(fit$model), "ns("))) {
    placed <- knots$knot[knots$variable == names(fit$model)[k]]
    basis <- fit$model[[k]]
    if (inherits(basis, "logit_rcs") && identical(attr(basis, "knots"), placed)) next
    basis[] <- .Call(C_spline_basis, as.double(basis[, 1L]), placed)
    fit$model[[k]] <- basis
    written <- attr(fit$terms, "variables")[[k + 1L]]
    attr(fit$terms, "predvars")[[k + 1L]] <- call("rcs", match.call(rcs, written)$x, placed)
  }
  attr(fit$model, "terms") <- fit$terms
  fit
}
