# R CMD check --as-cran allows two cores, and says so by the variable that parallel obeys too. This
# holds every example to that, in this package and in those that use it.
.onLoad <- function(libname, pkgname) {
  limited <- !tolower(Sys.getenv("_R_CHECK_LIMIT_CORES_")) %in% c("", "false")
  if (limited && Sys.getenv("OMP_NUM_THREADS") != "1") Sys.setenv(OMP_NUM_THREADS = "2")
  if (isNamespaceLoaded("marginaleffects")) join_marginaleffects()
  setHook(packageEvent("marginaleffects", "onLoad"), join_marginaleffects)
}
