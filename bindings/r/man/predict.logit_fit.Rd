\name{predict.logit_fit}
\alias{predict.logit_fit}
\alias{logit_predict}
\title{Predict Risks}
\description{
  \code{predict} gives a value for each row, as for a \code{glm}. \code{logit_predict} gives a data
  frame. A row that misses a predictor gets \code{NA}; in a matrix, it is an error.
}
\usage{
\method{predict}{logit_fit}(object, newdata = NULL, type = "link", se.fit = FALSE, ...)

logit_predict(fit, newdata = NULL, ...)
}
\arguments{
  \item{object, fit}{a model.}
  \item{newdata}{a data frame, a matrix or the path of a CSV file; by default, the model's own rows.
    Columns are matched by name, if both they and the model's predictors have names. A file
    needs a formula that the library codes (see \code{\link{logit_fit}}).}
  \item{type}{\code{"link"}, the linear predictor, such as log odds; \code{"response"}, risks; or
    \code{"class"}, 1 where the risk is at least \code{threshold}, which is 0.5 by default. With
    several levels, \code{"response"} or \code{"probs"} has a column for each, and \code{"class"} is
    the likeliest. An ordinal model's \code{"at_least"} is the risk of each level or a higher one.
    \code{"terms"} is as in \code{\link{predict.glm}}.}
  \item{se.fit}{whether to give standard errors too. They and intervals need a covariance, which a
    penalised model lacks.}
  \item{\dots}{\code{threshold}, and \code{offset} if \code{newdata} lacks the model's.
    \code{fill_missing = TRUE} has a model that was fitted with \code{impute} fill a row's gaps. For
    \code{logit_predict}, also \code{interval = TRUE}, \code{level}, and \code{keep}, the names of
    columns to carry over.}
}
\details{
  What a term learnt from a whole column, as in \code{I(age - mean(age))}, is kept. A term that still
  depends on the other rows, as \code{rank(age)} and \code{cut(age, 3)} do, is an error.

  A \code{difftime}, \code{units}, \code{Date} or \code{POSIXct} column is converted to the class and
  units of the fit's, and plain numbers cannot stand in for one.
}
\value{
  \code{predict}: a vector, a matrix for several levels, or with \code{se.fit} a list of \code{fit} and \code{se.fit}.

  \code{logit_predict}: the columns \code{risk}, \code{log_odds} and \code{class}; with
  \code{interval}, also \code{risk_low}, \code{risk_high} and \code{log_odds_se}.
  Other links than the logit have \code{linear_predictor} in place of \code{log_odds}. Several
  levels have \code{risk:LEVEL} for each, and so on.
}
\examples{
fit <- logit_fit(case ~ spontaneous + rcs(age, 3), infert)
women <- data.frame(age = c(25, 35), spontaneous = 1)
predict(fit, women, type = "response")
logit_predict(fit, women, interval = TRUE, keep = "age")
}
