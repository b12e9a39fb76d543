\name{logit_report}
\alias{logit_report}
\alias{logit_svg}
\alias{logit_html}
\title{The Report, SVG Plots and HTML Tables}
\description{
  \code{logit_report} fits and validates a model, and writes it up as one web page that holds no row.
  With \code{exposure}, the page is of that variable's effect. \code{logit_html} writes a result so
  that it pastes into a word processor. \code{logit_svg} draws the plots of the \command{logit} command.
}
\usage{
logit_report(formula, data, ..., file = NULL, test = NULL, by = NULL)

logit_svg(x, kinds = NULL, file = NULL, ...)

logit_html(x, table = NULL, file = NULL)
}
\arguments{
  \item{formula, data}{as for \code{\link{logit_fit}}. The formula must be one that the library codes.
    A model in its place is validated on \code{data}, or without that has its own
    development reported; and with \code{NULL}, so is a published \code{score}.}
  \item{table}{the one table to write; by default, all that is printed.}
  \item{\dots}{for a report, the arguments of \code{\link{logit_fit}}, those with which
    \code{\link{logit_cv}} chooses a penalty, and
    \code{\link{logit_options}("report")}; for a plot, those of \code{"plot"}.}
  \item{file}{where to write it: a path that ends in \file{.html}, or \file{.svg}.}
  \item{test}{held-out rows, of the same kind as \code{data}.}
  \item{by}{a column of subgroups.}
  \item{x}{a model, a path, or a whole result that has not been saved and read back.}
  \item{kinds}{the panels; by default, all that \code{x} has. For a model, \code{"forest"}, and after
    gradient descent \code{"training"}; for an evaluation, \code{"roc"}, \code{"precision_recall"},
    \code{"calibration"}, \code{"threshold"}, \code{"decision"} and \code{"confusion"}; and for a
    path, a choice of penalty and a \code{risk_curve}, \code{"path"}, \code{"cv"} and \code{"risk"}.}
}
\value{The HTML or SVG as a string; invisibly, if it was written to \code{file}.}
\examples{
logit_report(case ~ spontaneous + induced, infert, replicates = 50,
             file = tempfile(fileext = ".html"))

logit_svg(logit_fit(case ~ spontaneous + induced, infert), file = tempfile(fileext = ".svg"))
}
