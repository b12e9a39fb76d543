\name{logit_impute}
\alias{logit_impute}
\alias{logit_describe_missing}
\alias{plot.logit_missing}
\title{Missing Values and Multiple Imputation}
\description{
  \code{logit_fit(formula, data, impute = 20)} imputes missing predictors by chained equations, fits
  each copy and pools the fits by Rubin's rules. \code{logit_impute} gives those very copies, with
  tables and plots to check them by. \code{logit_describe_missing} only counts what is missing.
}
\usage{
logit_impute(formula, data, impute = 20L, ..., file = NULL)

logit_describe_missing(data, formula = NULL, ...)

\method{plot}{logit_missing}(x, which = c("missing", "imputed", "trace"), ...)
}
\arguments{
  \item{formula}{the model that the copies are for. In \code{logit_describe_missing}, it chooses the
    columns.}
  \item{data}{a data frame, or the path of a CSV file.}
  \item{impute}{the number of copies.}
  \item{\dots}{\code{auxiliary}, the names of further columns that help to impute; \code{seed};
    \code{impute_iterations}; and those of \code{\link{logit_fit}}'s arguments that say how the rows
    are read, such as \code{subset}, \code{cluster} and \code{missing}. For \code{plot}, graphical
    parameters.}
  \item{file}{where to write the copies of a file.}
  \item{x}{a result of either function.}
  \item{which}{the patterns of missing values, the observed against the imputed values, or each
    chain's mean by round.}
}
\section{Imputing}{
  The outcome, weights, offsets and clusters are never imputed, and \code{na.action} sees only those.
  A row whose \code{subset} is \code{NA} is dropped, as in \code{glm}. An auxiliary date counts as a
  number.

  Each term is worked out again from the imputed values, so the library must code the formula (see
  \code{\link{logit_fit}}); anything else is an error that names the term. For \code{bs()}
  or an ordered factor, make the copies with \code{logit_impute}, with \code{rcs()} in
  place of the curve, and fit the formula to those.
}
\section{Copies as data}{
  \code{logit_fit} pools any formula over the result of \code{logit_impute}, a \code{mids} from the
  package mice, a list of data frames, or a data frame that stacks copies. \code{imputation} names the column that tells
  those apart. It is not needed for mice's long format, which has \code{.imp} and \code{.id}. An
  incomplete copy 0 is the original, and stays out of the fit.

  \code{\link{logit_cv}}, \code{\link{logit_validate}} and \code{\link{logit_report}} refuse copies,
  which have seen the held-out outcomes. Give them the incomplete data and \code{impute}.
}
\section{A pooled model}{
  Its \code{table} adds each coefficient's degrees of freedom \code{df}, fraction of missing
  information \code{fmi}, and Monte Carlo error \code{mc_error}. \code{summary}, \code{confint},
  \code{tidy}, \code{coeftest} and \code{coefci} use those degrees of freedom, and \code{df.residual}
  is that of one complete copy. \code{anova}, \code{drop1} and \code{add1} give the pooled Wald test
  D1, or with \code{test = "D3"} the pooled likelihood-ratio test.

  \code{logLik}, \code{AIC} and \code{deviance} are \code{NA}. Residuals, measures of influence,
  profile intervals, \code{step}, \code{lrtest}, \code{waldtest} and \code{linearHypothesis} are
  errors.

  After \code{impute}, \code{model.frame} and \code{model.matrix} keep the gaps, and \code{fitted}
  fills them as \code{predict(fit, data, fill_missing = TRUE)} does, without the outcome. After given
  copies they hold every copy, and \code{fitted} is an error.
}
\value{
  A \link[=logit_result]{result}, with the tables \code{columns} and \code{patterns}. That of
  \code{logit_impute} adds \code{imputed}, \code{distributions} and \code{traces}; and, for a data
  frame, \code{copies}. That is a data frame in mice's long format, with the original as copy 0, so
  \code{mice::as.mids} takes it. Columns keep their classes and attributes, but a code for a
  missing value becomes \code{NA} in those that were read. Rows that the fit would
  leave out are in every copy, with their gaps.
}
\examples{
air <- transform(airquality, hot = Temp > 80)
logit_describe_missing(air)

fit <- logit_fit(hot ~ log(Ozone) + Solar.R, air, impute = 20, auxiliary = "Wind")
fit$table[c("term", "odds_ratio", "or_low", "or_high", "fmi")]
predict(fit, data.frame(Ozone = 40, Solar.R = NA), type = "response", fill_missing = TRUE)

imputed <- logit_impute(hot ~ log(Ozone) + Solar.R, air, auxiliary = "Wind")
plot(imputed, "imputed")
head(imputed$copies)
}
