# What emmeans, marginaleffects, sandwich and performance need of a model, and predict()'s terms.
# They work from one linear predictor, as a glm has.

check_one_predictor <- function(fit, user) {
  check_unpooled(list(fit), user)
  if (is_polytomous(fit) || is_conditional(fit) || any(is.infinite(fit$coefficients))) {
    refuse(user, " needs a binary outcome, no matched sets and finite estimates; see logit_infer()")
  }
  frame_of(fit)
}

recover_data.logit_fit <- function(object, ...) {
  frame <- tryCatch(check_one_predictor(object, "emmeans"), logit_error = conditionMessage)
  if (is.character(frame)) return(frame) # which is how emmeans takes a refusal
  emmeans::recover_data(object$call, stats::delete.response(object$terms), object$na.action,
    frame = frame, ...
  )
}

emm_basis.logit_fit <- function(object, trms, xlev, grid, vcov. = stats::vcov(object, FALSE), ...) {
  timed <- Filter(has_units, only(object$prototypes, names(grid))) # The grid has them as numbers.
  for (name in names(timed)) attributes(grid[[name]]) <- attributes(timed[[name]])
  frame <- stats::model.frame(trms, grid, na.action = stats::na.pass, xlev = xlev)
  contrasts <- attr(stats::model.matrix(object), "contrasts")
  estimates <- object$coefficients
  list(
    X = stats::model.matrix(trms, frame, contrasts.arg = contrasts)[, names(estimates), drop = FALSE],
    bhat = unname(estimates),
    nbasis = if (anyNA(estimates)) estimability::nonest.basis(stats::model.matrix(object)) else matrix(NA),
    V = if (is.function(vcov.)) vcov.(object) else vcov.,
    dffun = function(k, dfargs) dfargs$df, dfargs = list(df = limits_df(object)),
    misc = emmeans::.std.link.labels(stats::family(object), list())
  )
}

# marginaleffects differentiates by changing the coefficients, so these do not go to the library.
get_predict_of_fit <- function(model, newdata, type = "response", ...) {
  check_one_predictor(model, "marginaleffects")
  refuse_mixed(model, "risks for marginaleffects; see logit_infer()")
  newdata <- as.data.frame(newdata)
  rows <- code_new_rows(unclass(model), newdata, new_extras(unclass(model), newdata, "offset"))
  known <- !is.na(model$coefficients)
  eta <- rep(NA_real_, nrow(newdata))
  eta[rows$complete] <- rows$x[, known, drop = FALSE] %*% model$coefficients[known] + rows[["offset"]] %||% 0
  if (match.arg(type, c("response", "link")) == "response") eta <- stats::family(model)$linkinv(eta)
  data.frame(rowid = newdata[["rowid"]] %||% seq_along(eta), estimate = eta)
}

# It is not in every distribution, so the package does not suggest it, and waits for it instead.
join_marginaleffects <- function(...) {
  registerS3method("get_predict", "logit_fit", get_predict_of_fit, asNamespace("marginaleffects"))
  options(marginaleffects_model_classes = union(getOption("marginaleffects_model_classes"), "logit_fit"))
}

# The scores of single rows are not what a penalty, Firth's method or a group's integral solves.
estimated_columns <- function(fit) {
  check_one_predictor(fit, "sandwich")
  if (is_firth(fit) || is.null(method_of(fit))) {
    refuse("sandwich needs a model of maximum likelihood, with a covariance")
  }
  stats::model.matrix(fit)[, !is.na(fit$coefficients), drop = FALSE]
}

estfun.logit_fit <- function(x, ...) {
  columns <- estimated_columns(x)
  stats::naresid(x$na.action, working_weights(x) * x$residuals * columns)
}

bread.logit_fit <- function(x, ...) {
  columns <- estimated_columns(x)
  weights <- working_weights(x)
  inverse <- chol2inv(qr.R(qr(sqrt(weights) * columns, tol = 0)))
  structure(sum(weights > 0) * inverse, dimnames = rep(list(colnames(columns)), 2L))
}

# For the functions that take nothing but a glm. They would ignore any other covariance or penalty.
logit_as_glm <- function(fit) {
  frame <- check_one_predictor(fit, "a glm")
  if (is.null(method_of(fit)) || is_robust(fit) || is_firth(fit) || is_mixed(fit)) {
    refuse("a glm has no robust covariance, penalty or random intercept")
  }
  x <- stats::model.matrix(fit)
  made <- stats::glm.fit(x, fit$y, fit$prior.weights,
    etastart = fit$linear.predictors, offset = fit$offset, family = stats::family(fit),
    intercept = has_intercept(fit)
  )
  call <- fit$call[names(fit$call) %in% c("", names(formals(stats::glm)))]
  call[[1L]] <- quote(glm)
  call$family <- call("binomial", link_of(fit))
  own <- c(only(unclass(fit), c("terms", "xlevels", "na.action", "null.deviance")), list(
    call = call, formula = stats::formula(fit), model = frame, offset = fit$offset,
    contrasts = attr(x, "contrasts"), control = stats::glm.control(), method = "glm.fit"
  ))
  structure(c(without(made, names(own)), own), class = c("glm", "lm"))
}

model_performance.logit_fit <- function(model, ...) performance::model_performance(logit_as_glm(model), ...)
r2_coxsnell.logit_fit <- function(model, ...) performance::r2_coxsnell(logit_as_glm(model), ...)
r2_mcfadden.logit_fit <- function(model, ...) performance::r2_mcfadden(logit_as_glm(model), ...)
r2_nagelkerke.logit_fit <- function(model, ...) performance::r2_nagelkerke(logit_as_glm(model), ...)
check_outliers.logit_fit <- function(x, ...) performance::check_outliers(logit_as_glm(x), ...)
check_model.logit_fit <- function(x, ...) performance::check_model(logit_as_glm(x), ...)

# As for glm(): each term's part of the linear predictor, about its mean in the fitted rows.
predict_terms <- function(fit, newdata, se.fit, terms = NULL) {
  check_one_predictor(fit, "type = \"terms\"")
  own <- stats::model.matrix(fit)
  centre <- colMeans(own) * has_intercept(fit)
  rows <- if (!is.null(newdata)) code_new_rows(unclass(fit), as_new_rows(fit, newdata), NULL)
  x <- sweep(rows[["x"]] %||% own, 2L, centre)
  if (!is.null(rows)) {
    x <- x[match(seq_along(rows$complete), which(rows$complete)), , drop = FALSE]
    rownames(x) <- rownames(newdata)
  }
  estimates <- fit$coefficients
  labels <- attr(fit$terms, "term.labels")
  by_term <- function(value, constant = NULL) {
    columns <- lapply(stats::setNames(nm = terms %||% labels), function(label) {
      value(attr(own, "assign") == match(match.arg(label, labels), labels) & !is.na(estimates))
    })
    values <- structure(do.call(cbind, columns), constant = constant)
    stats::napredict(if (is.null(newdata)) fit$na.action, values)
  }
  values <- by_term(function(j) drop(x[, j, drop = FALSE] %*% estimates[j]), sum(centre * estimates, na.rm = TRUE))
  if (!se.fit) return(values)
  covariance <- stats::vcov(fit)
  errors <- by_term(function(j) sqrt(rowSums(x[, j, drop = FALSE] %*% covariance[j, j] * x[, j])))
  list(fit = values, se.fit = errors, residual.scale = 1)
}
