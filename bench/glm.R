# Rscript bench/glm.R [ROWS COLUMNS]: times logit_fit() beside glm(), from formula to model.
library(liblogit)

size <- as.integer(commandArgs(TRUE))
if (!length(size)) size <- c(5000L, 15L)
n <- size[1L]
p <- size[2L]

# The median of the runs that fit in a second; at least one.
seconds <- function(run) {
  times <- NULL
  while (sum(times) < 1) {
    start <- Sys.time()
    run()
    times <- c(times, as.double(Sys.time() - start, units = "secs"))
  }
  stats::median(times)
}

set.seed(1L)
numbers <- as.data.frame(
  lapply(stats::setNames(nm = paste0("x", seq_len(p))), function(name) rnorm(n))
)
numbers$y <- rbinom(
  n, 1L, plogis(-1 + Reduce(`+`, Map(`*`, numbers, rnorm(p, sd = 1.5 / sqrt(p)))))
)
cases <- list(
  numbers = identity,
  factors = function(d) transform(
    d, x1 = cut(x1, c(-Inf, -1, 0, 1, Inf)), x2 = ifelse(x2 > 0, "a", "b")
  ),
  missing = function(d) transform(d, x1 = replace(x1, seq(1L, n, 20L), NA)),
  `coded by R` = function(d) transform(d, x1 = ordered(x1 > 0))
)
for (name in names(cases)) {
  d <- cases[[name]](numbers)
  ours <- seconds(function() logit_fit(y ~ ., d))
  theirs <- seconds(function() glm(y ~ ., binomial, d))
  cat(sprintf(
    "%d x %d, %-10s  logit_fit %9.2f ms   glm %9.1f ms   %5.1fx\n",
    n, p, name, 1000 * ours, 1000 * theirs, theirs / ours
  ))
}
