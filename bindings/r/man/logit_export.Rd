\name{logit_export}
\alias{logit_export}
\alias{logit_as_glm}
\title{A Model for Other Programs}
\description{
  \code{logit_export} writes a model as code that needs no library, or as an Excel workbook. It gives
  the model's risks, and none for a missing value or an unknown level.

  \code{logit_as_glm} gives the same fit as a \code{\link{glm}}, for a function that takes nothing else.
  emmeans, marginaleffects, sandwich, lmtest and car take the model itself.
}
\usage{
logit_export(fit, to, file = NULL, ...)

logit_as_glm(fit)
}
\arguments{
  \item{fit}{a model. To be exported, it needs a formula that the library codes. A \code{glm} has no
    penalty, robust covariance or random intercept.}
  \item{to}{\code{"c"}, \code{"sql"}, \code{"js"} or \code{"excel"}.}
  \item{file}{where to write it.}
  \item{\dots}{\code{function_name}, in place of \code{risk}.}
}
\value{The code as a string, or the workbook as bytes; invisibly, with a \code{file}. A \code{glm}.}
\examples{
fit <- logit_fit(case ~ education + log(age), infert)
cat(logit_export(fit, "sql"))
head(rstudent(logit_as_glm(fit)))
}
