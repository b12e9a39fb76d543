\name{logit_split}
\alias{logit_split}
\alias{logit_sample_size}
\title{Split Rows, and Plan a Sample}
\description{
  \code{logit_split} deals rows at random into train, validation and test parts, each with its share
  of each outcome. \code{logit_sample_size} gives the least sample that meets the criteria of Riley
  and others (2019).
}
\usage{
logit_split(data, outcome, ..., prefix = NULL)

logit_sample_size(...)
}
\arguments{
  \item{data}{a data frame, a matrix or the path of a CSV file.}
  \item{outcome}{a column, its name or a vector; \code{NULL} not to stratify.}
  \item{\dots}{\code{\link{logit_options}("split")}, such as \code{cluster}, \code{seed} and
    \code{shares}, which is \code{c(0.6, 0.2, 0.2)} by default; two shares give train and test. For a
    sample size, those of \code{"plan"} and \code{"size"}: the number of \code{parameters}, the
    \code{prevalence}, and an expected performance such as \code{expected_auc}.}
  \item{prefix}{with a file, write the parts to \file{PREFIX-train.csv} and so on.}
}
\value{
  A \link[=logit_result]{result}. Unless a split is written to files, it has each row's \code{part},
  and the positions of the rows in \code{train}, \code{validation} and \code{test}. A sample size has
  \code{n}, \code{events} and the table \code{criteria}.
}
\examples{
parts <- logit_split(infert, case, cluster = stratum)
table(parts$part, infert$case)

logit_sample_size(parameters = 10, prevalence = 0.2, expected_auc = 0.75)
}
