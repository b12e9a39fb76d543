# Failures are conditions of class logit_KIND and logit_error. The C routines call this too.
fail <- function(kind, ...) {
  stop(errorCondition(paste0(...), class = c(paste0("logit_", kind), "logit_error")))
}

refuse <- function(...) fail("argument", ...)

release <- function(...) for (handle in list(...)) .Call(C_release, handle)

`%||%` <- function(value, default) if (is.null(value)) default else value

logit_version <- function() {
  stats::setNames(.Call(C_about), c("version", "kernels", "blas"))
}
