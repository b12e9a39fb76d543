\name{logit_cv}
\alias{logit_cv}
\alias{logit_validate}
\alias{coef.logit_resampled}
\alias{predict.logit_resampled}
\title{Cross-Validation and the Optimism Bootstrap}
\description{
  \code{logit_cv} cross-validates a model. Given \code{lambdas}, or \code{alpha} with no
  \code{lambda}, it chooses a penalty. \code{logit_validate} repeats the whole procedure on bootstrap samples, and corrects
  the model's performance for optimism.
}
\usage{
logit_cv(formula, data, ...)

logit_validate(formula, data, ...)
}
\arguments{
  \item{formula, data}{as for \code{\link{logit_fit}}; or a fitted model alone, whose call is made again.}
  \item{\dots}{the arguments of \code{\link{logit_fit}} and \code{\link{logit_path}}, and
    \code{\link{logit_options}(c("folds", "tuning", "cv", "validate", "size"))}. \code{folds} is their
    number, a label for each row, or the name of a column. In their place, \code{logit_cv} takes
    \code{validation}, rows to hold out. A \code{cluster} stays whole.}
}
\details{
  The random numbers come from \code{seed}, which is 1 by default, and not from \code{set.seed}.

  The knots of \code{rcs} and the scaling of \code{scale} are learnt again in each fold and replicate.
  If R codes the formula, as it does one with \code{ns} or an ordered factor, they are learnt once,
  and the result says so. A term that learns from the outcome, as \code{ave(y, site)} does, is an error.
}
\value{
  A \link[=logit_result]{result} whose \code{model} is fitted to all the rows; \code{coef} and
  \code{predict} use that. Its main table is \code{curve}, or after the bootstrap \code{performance}.
  If a penalty was chosen, \code{logit_cv} also gives \code{lambda_best}, \code{lambda_1se}, and the
  \code{lambda} that its \code{rule} picked for the model.
}
\examples{
cv <- logit_cv(case ~ age + parity + induced + spontaneous, infert,
               alpha = 1, n_lambdas = 20, cluster = stratum)
cv$choices
coef(cv)

logit_validate(case ~ induced + spontaneous, infert, replicates = 50)$performance
}
