\name{logit_result}
\alias{logit_result}
\alias{as.data.frame.logit_result}
\alias{format.logit_result}
\alias{print.logit_result}
\alias{tidy.logit_fit}
\alias{glance.logit_fit}
\alias{augment.logit_fit}
\title{Results, and Tidy Summaries}
\description{
  A result is a list of numbers and data frames, named as in the JSON of the \command{logit}
  command, and it prints as that command does. What is undefined is \code{NA}.

  With the \pkg{broom} package, a model answers \code{tidy}, \code{glance} and \code{augment} with
  the arguments and columns of a \code{glm}, but for \code{.sigma}. For a result, \code{tidy} gives its
  main table, or a path's coefficients, and \code{glance} its single values.
}
\usage{
\method{as.data.frame}{logit_result}(x, row.names = NULL, optional = FALSE, ...,
  table = NULL)
}
\arguments{
  \item{x}{a result.}
  \item{row.names, optional, \dots}{not used.}
  \item{table}{the name of one of its data frames; by default, the main one.}
}
\value{A data frame.}
\examples{
fit <- logit_fit(case ~ spontaneous + induced, infert)
result <- logit_evaluate(infert$case, fitted(fit))
names(result)
as.data.frame(result)

if (requireNamespace("broom", quietly = TRUE)) {
  print(broom::tidy(fit, conf.int = TRUE, exponentiate = TRUE))
  print(broom::glance(fit))
}
}
