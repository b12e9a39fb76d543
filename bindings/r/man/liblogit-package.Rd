\name{liblogit-package}
\alias{liblogit}
\alias{liblogit-package}
\alias{logit_options}
\alias{logit_version}
\title{Logistic Regression for Clinical Research}
\description{
  Start with \code{\link{logit_fit}}, which takes the place of \code{glm(family = binomial)}. All
  the arithmetic is done by the liblogit C library, so the numbers are those of its \command{logit}
  command and its Python package.
}
\usage{
logit_options(steps = NULL)

logit_version()
}
\arguments{
  \item{steps}{the steps whose options to list, such as \code{"fit"}; by default, all.}
}
\section{Options}{
  Each function takes the library's options as further arguments. They are the command's flags:
  \option{--target-sensitivity 0.8} is \code{target_sensitivity = 0.8}. \code{NULL} is the default,
  and an option that is unknown, or would have no effect, is an error. Every function takes
  \code{threads}, which never changes a result.
}
\section{Errors}{
  An error has the class \code{logit_error} and one for its kind, such as \code{logit_separation},
  \code{logit_not_converged}, \code{logit_not_binary}, \code{logit_single_class},
  \code{logit_bad_value}, \code{logit_bad_option} or \code{logit_unknown_column}. Long calls answer
  to an interrupt and to \code{\link{setTimeLimit}}.
}
\value{
  \code{logit_options}: a data frame of each option's name, type, default, range, steps and meaning.

  \code{logit_version}: the library's version, and the instruction set and BLAS that it is using.
}
\examples{
logit_options("fit")[c("name", "default", "allowed")]
logit_version()

tryCatch(logit_fit(am ~ mpg + wt + qsec, mtcars), logit_separation = conditionMessage)
}
