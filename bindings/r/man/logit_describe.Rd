\name{logit_describe}
\alias{logit_describe}
\alias{logit_effects}
\alias{logit_screen}
\alias{logit_nomogram}
\title{The Tables of a Paper}
\description{
  \code{logit_describe} gives Table 1; \code{logit_effects}, crude and adjusted odds ratios and those
  within subgroups; \code{logit_screen}, one model for each candidate; and \code{logit_nomogram}, a
  model as points.
}
\usage{
logit_describe(formula = NULL, data, ...)

logit_effects(formula, data, ...)

logit_screen(formula, data, ...)

logit_nomogram(fit, ...)
}
\arguments{
  \item{formula}{in the library's own language, of the columns of \code{data}. For Table 1, the groups
    are on its left, and without it every column is described.}
  \item{data}{a data frame, a survey design, or the path of a file. The columns' attributes
    \code{label}, \code{units} and \code{labels} are used, unless a file of \code{labels} is given.}
  \item{fit}{a model whose formula the library coded.}
  \item{\dots}{\code{weights}, \code{cluster} and \code{subset} as for \code{\link{logit_fit}}, and
    \code{\link{logit_options}} of \code{"describe"}, \code{"effects"}, \code{"screen"} or
    \code{"nomogram"}. Labels are given as in \code{label = c(age = "Age")}, \code{step = c(age = 10)}
    and \code{level_label = list(sex = c("1" = "Male"))}.}
}
\value{A \code{\link{logit_result}}, for \code{\link{logit_html}} and \code{\link{logit_svg}} too.}
\examples{
logit_describe(case ~ age + education + spontaneous, infert)
logit_effects(case ~ age + education + spontaneous, infert, step = c(age = 10))
logit_screen(case ~ age, infert, each = c("spontaneous", "induced"))
logit_nomogram(logit_fit(case ~ spontaneous + induced, infert))
}
