\name{plot.logit_evaluation}
\alias{plot.logit_evaluation}
\alias{plot.logit_validation}
\alias{plot.logit_path}
\alias{plot.logit_cv}
\alias{plot.logit_fit}
\alias{plot.logit_result}
\title{Plots}
\description{
  ROC, calibration, decision and precision-recall curves; the coefficients along a path; a
  cross-validation's curve; and a model's odds ratios, risk ratios or coefficients. Any other
  picture of a result is drawn as \code{\link{logit_svg}} has it.
}
\usage{
\method{plot}{logit_evaluation}(x, which = NULL, ...)

\method{plot}{logit_validation}(x, which = "calibration", ...)

\method{plot}{logit_path}(x, label = TRUE, ...)

\method{plot}{logit_cv}(x, measure = c("deviance", "auc", "brier", "error"), ...)

\method{plot}{logit_fit}(x, which = "forest", ...)

\method{plot}{logit_result}(x, which = NULL, main = NULL, ...)
}
\arguments{
  \item{x}{what to draw. One of an evaluation's \code{groups} will do. \code{\link{logit_validate}}
    needs \code{curves = TRUE}, and \code{\link{logit_cv}} must have chosen a penalty.}
  \item{which, measure}{the curve: of an evaluation, \code{"roc"} by default, \code{"calibration"},
    \code{"decision"} or \code{"precision_recall"}; or any of the \code{kinds} of \code{\link{logit_svg}}.}
  \item{main}{the title.}
  \item{label}{whether to name the eight largest coefficients.}
  \item{\dots}{for \code{\link{plot.default}}, such as \code{main} and \code{xlim}.}
}
\value{Invisibly, the data frame that was drawn, or the path.}
\examples{
fit <- logit_fit(case ~ spontaneous + induced + age, infert)
plot(fit)

result <- logit_evaluate(infert$case, fitted(fit))
plot(result)
plot(result, "calibration")
plot(result, "decision", xlim = c(0, 0.7))

plot(logit_path(case ~ age + parity + induced + spontaneous, infert, alpha = 1))
}
