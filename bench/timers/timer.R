# Times R code. Each line of input is a job, and each line of output "SECONDS BYTES".
# A job runs in a fork, so it finds its packages loaded and no memory left over from another job.

# What code may name. Each is a promise, which is kept before timing if the code does name it.
inputs <- function(job) {
  read <- function(name, type = "double", size = 8) {
    path <- file.path(job$folder, name)
    readBin(path, type, file.size(path) / size)
  }
  read_matrix <- function() {
    if (job$kind != "sparse") return(`dim<-`(read("columns"), c(job$rows, job$columns)))
    Matrix::sparseMatrix(
      j = read("indices", "integer", 4), p = read("starts", "integer", 4), x = read("values"),
      dims = c(job$rows, job$columns), index1 = FALSE
    )
  }
  read_frame <- function() {
    source <- file(file.path(job$folder, "columns"), "rb")
    on.exit(close(source))
    columns <- lapply(seq_len(job$columns), function(j) {
      x <- readBin(source, "double", job$rows)
      if (j > job$columns - job$factors) letters[x + 1] else x
    })
    data.frame(y = read("y"), stats::setNames(columns, paste0("x", seq_along(columns))))
  }
  csv <- job$csv
  scratch <- job$scratch
  delayedAssign("X", read_matrix())
  delayedAssign("y", read("y"))
  delayedAssign("frame", read_frame())
  delayedAssign("score", frame$x1)
  delayedAssign("every_column", stats::reformulate(names(frame)[-1], "y"))
  delayedAssign("lambdas", read(basename(job$lambdas)))
  delayedAssign("model", logit_fit(y ~ ., frame))
  delayedAssign("glm_model", glm(every_column, binomial, frame, epsilon = 1e-14))
  environment()
}

memory <- function(field) {
  1024 * as.double(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE)))
}

measure <- function(job) {
  code <- parse(text = job$code)
  last <- code[[length(code)]]
  names <- inputs(job)
  mget(intersect(all.vars(code), ls(names)), names)
  eval(code[-length(code)], names)
  gc(full = FALSE)

  cat("5", file = "/proc/self/clear_refs") # resets the peak
  before <- memory("RssAnon")
  runs <- total <- 0
  best <- Inf
  while (!runs || total < job$seconds * (if (runs < 3) 10 else 1)) {
    answer <- NULL
    start <- unclass(Sys.time())
    answer <- eval(last, names)
    elapsed <- unclass(Sys.time()) - start
    if (!runs) peak <- memory("VmHWM") - memory("RssFile") - before
    runs <- runs + 1
    total <- total + elapsed
    best <- min(best, elapsed)
  }
  if (nzchar(job$answer)) writeBin(as.double(answer), job$answer)
  paste(best, peak)
}

serve <- function(job) {
  packages <- regmatches(job$code, gregexpr("\\w+(?=::)", job$code, perl = TRUE))[[1]]
  lapply(c(packages, if (job$kind == "sparse") "Matrix"), loadNamespace)
  if (grepl("logit_|\\bmodel\\b", job$code)) library(liblogit)
  child <- parallel::mcparallel(suppressMessages(suppressWarnings(measure(job))), silent = TRUE)
  parallel::mccollect(child)[[1]]
}

# Compiled now, or each fork would do it again.
for (name in c("inputs", "memory", "measure")) assign(name, compiler::cmpfun(get(name)))
requests <- file("stdin", "r")
while (length(line <- readLines(requests, 1))) {
  reply <- try(suppressMessages(serve(eval(str2lang(line)))), silent = TRUE)
  cat(gsub("\n", " ", reply), "\n")
  flush(stdout())
}
