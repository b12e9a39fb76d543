\name{logit_fit}
\alias{logit_fit}
\title{Fit a Logistic Regression}
\description{
  Fits by maximum likelihood, by Firth's method or with a penalty. It takes the formulas of
  \code{\link{glm}} and gives its names and numbers; but separation, or a failure to converge, is an
  error.
}
\usage{
logit_fit(formula, data, ...)
}
\arguments{
  \item{formula}{any model formula, or its text. Or the predictors, with no column for the
    intercept, as a numeric matrix, a data frame of numbers or a sparse matrix such as a
    \code{dgCMatrix}.}
  \item{data}{a data frame, or the path of a CSV file; by default, the formula's environment. After
    a matrix, the outcomes. Or \link[=logit_impute]{imputed copies}, such as a \code{mids}.}
  \item{\dots}{the arguments below, by name.}
}
\section{Further arguments}{
  Those with a value for each row may be written in terms of the columns of \code{data}. All but
  \code{subset} may instead be a column's name in quotes, which with a file they must be.
  \describe{
    \item{\code{weights}}{whole numbers are frequencies: a weight of 2 is the row twice. Others are
      sampling weights, which get the errors and t limits of \code{survey::svyglm}, and leave no
      likelihood. \code{weight_kind}, \code{"frequency"} or \code{"sampling"}, overrides that.}
    \item{\code{offset}}{added to the linear predictor, beside any \code{offset()} in the formula.}
    \item{\code{trials}}{numbers of trials, among which the outcome counts events.}
    \item{\code{cluster}}{labels of rows that belong together, for a jackknife covariance and t
      limits. \code{cluster(id)} in the formula is the same.}
    \item{\code{strata}, \code{fpc}, \code{domain}, \code{lonely_psu}}{a survey's strata, their
      population sizes or sampling fractions, a test of columns that says which rows to analyse, and
      the remedy for a stratum with one cluster. Or give a \code{survey::svydesign()} as
      \code{data}. The library then reads the formula and the rows itself, as for a file.}
    \item{\code{correlation}, \code{time}}{with clusters, \code{"exchangeable"} or \code{"ar1"}
      fits GEE, as \code{geepack::geeglm} does. The second needs each row's \code{time}. The
      estimate is \code{fit$statistics$correlation}.}
    \item{\code{missing}, \code{not_missing}}{values that mean missing, as in
      \code{c(-99, lwt = 999)}; and such values that are real. Left unnamed, a customary code that
      lies far from a column's other values is an error.}
    \item{\code{impute}, \code{auxiliary}, \code{imputation}}{the number of times to impute missing
      predictors, and further columns that help; or the column that tells apart stacked copies. See
      \code{\link{logit_impute}}.}
    \item{\code{subset}, \code{na.action}, \code{contrasts}}{as in \code{\link{glm}}; for a formula
      and a data frame.}
    \item{\code{family}}{a name, a function or an object: \code{binomial}, with the link
      \code{"logit"}, \code{"probit"} or \code{"cloglog"}; or \code{poisson}, for risk ratios; or
      \code{"multinomial"} or \code{"ordinal"}, for several levels. See Families.}
    \item{\code{levels}}{those of such an outcome, in order.}
    \item{\code{event}}{the outcome's value that is the event.}
    \item{\code{reference}}{reference levels, as in \code{c(race = "white")}.}
    \item{\code{model}}{\code{FALSE} keeps no rows in the model, which then cannot give residuals,
      profiles or likelihood-ratio tests. A formula still keeps its environment, so share a model
      by \code{\link{logit_save}}.}
    \item{\code{validation}}{rows for \code{solver = "gd"} or \code{"sgd"} to score after each
      epoch: a data frame, a file, or after a matrix \code{list(x, y)}.}
    \item{\code{firth}}{\code{TRUE} for Firth's method, whose estimates are finite even under
      separation.}
    \item{\code{separation}}{\code{"limit"} gives a level that has one outcome an infinite
      estimate, and fits the rest.}
    \item{\code{ci}, \code{level}}{the intervals in the model's \code{table}, \code{"wald"} or
      \code{"profile"}, and their level.}
    \item{\code{cov}}{a robust covariance, such as \code{"hc3"}; or \code{"none"}, for estimates alone.}
    \item{\code{lambda}, \code{alpha}}{a penalty's strength, on glmnet's scale, and its mix: from 0
      for ridge, the default, to 1 for the lasso.}
    \item{\code{stream}}{\code{TRUE} for a file that is larger than memory. The model then gives no
      residuals or profiles, so use \code{confint(fit, method = "wald")}.}
  }
  \code{\link{logit_options}("fit")} lists the rest, and a file also takes those of step
  \code{"read"}. There is no \code{control} or \code{start}.
}
\section{Families}{
  \code{binomial("probit")} and \code{binomial("cloglog")} answer as \code{\link{glm}} does, and have
  no odds ratios. \code{poisson} is modified Poisson regression of a binary outcome. It has
  \code{glm}'s estimates, always a sandwich covariance, and \code{risk_ratio}, \code{rr_low} and
  \code{rr_high} in its \code{table}. It has no deviance or AIC, so its tests are Wald's. Use it
  in place of \code{binomial("log")}, which is an error.

  A quasi family is taken only with a robust covariance, as with sampling weights, since that
  does not depend on the dispersion. Firth's method, gradient descent and \code{separation} need
  the logit link.

  \code{"multinomial"} is \code{nnet::multinom}'s model, whose reference is the first level or the
  \code{reference}. \code{"ordinal"} is that of \code{MASS::polr}, with any of the three
  \code{link}s; its outcome is numbers, an ordered factor, or anything whose \code{levels} are listed.
  \code{coef} is one vector, as \code{vcov} has it: each level's in turn, or the thresholds and then
  the slopes. Neither has residuals.
}
\section{Outcomes}{
  The outcome is 0 or 1, logical, a factor whose second level is the event,
  \code{cbind(events, failures)}, or a share of events with the trials as \code{weights}; weights
  that are not whole are sampling weights there too. Text needs
  \code{event}. Unlike in \code{glm}, a factor with three values is an error.
}
\section{Formulas}{
  The library itself codes a formula of columns, treatment contrasts, arithmetic, tests, and
  \code{I}, \code{log}, \code{log2}, \code{log10}, \code{log1p}, \code{exp}, \code{sqrt},
  \code{abs}, \code{pmin}, \code{pmax}, \code{scale}, \code{factor}, \code{relevel}, \code{offset},
  \code{cut}, \code{ifelse}, \code{is.na}, \code{poly}, \code{ns}
  and \code{rcs}. \code{\link{model.matrix}} codes any other, such as one with \code{bs} or an
  ordered factor or a date, or with \code{scale}, \code{poly} or \code{ns} beside weights or a subset,
  which R ignores in learning them. The model's \code{coded_by_r} is then \code{TRUE}. That matters only to
  \code{\link{logit_infer}}, \code{\link{logit_cv}}, \code{\link{logit_save}},
  \code{\link{logit_impute}}, \code{\link{logit_report}} and \code{\link[=predict.logit_fit]{predict}}, whose pages say how.

  \code{rcs(x, 4)} is Harrell's restricted cubic spline with 4 knots, and \code{rcs(x, c(30, 50,
  70))} gives the knots; the default is 5. It needs no other package. Where the library codes it, the knots are learnt
  from the subset, and a frequency counts as that many rows.

  \code{strata(set)} fits conditional logistic regression by the exact likelihood, as
  \code{survival::clogit} does. That has no intercept, and gives no predictions or residuals.

  \code{(1 | centre)} adds a random intercept, as \code{lme4::glmer} does with many nodes.
  \code{coef} and \code{nlme::fixef} give the fixed effects, \code{nlme::ranef} each centre's, and
  \code{fit$statistics$random} their standard deviation. Unlike lme4's, predictions are averaged
  over centres unless \code{group_effects = TRUE}. There are only response residuals.

  Terms that mean another model, such as \code{frailty(id)} or a \code{Surv}
  outcome, are errors. \code{.} leaves out a column of row names, and refuses an id.

  With a file, the formula is read by the library alone.
}
\value{
  A list of class \code{logit_fit}, with the \link[=logit_fit-methods]{methods of a model}. It is
  not of class \code{glm}, but beside the usual members of one it has \code{table}, a data frame of the coefficients with
  their odds ratios and intervals; \code{statistics}; and after gradient descent, \code{history}.
  It survives \code{\link{saveRDS}} and \code{parallel::mclapply}.
}
\examples{
fit <- logit_fit(case ~ spontaneous + induced + education, infert, subset = age < 40)
fit
fit$table[c("term", "odds_ratio", "or_low", "or_high")]
logit_fit(case ~ spontaneous, infert, family = binomial("probit"))

logit_fit(cbind(ncases, ncontrols) ~ agegp + alcgp, esoph)
logit_fit(gear ~ mpg, mtcars, family = "ordinal")
logit_fit(am ~ mpg + wt + qsec, mtcars, firth = TRUE)

x <- as.matrix(infert[c("age", "parity", "spontaneous")])
coef(logit_fit(x, infert$case, lambda = 0.01, alpha = 1))
}
