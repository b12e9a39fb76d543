# The library's own formulas beside R's, the command on haven's files, and models in use.
source("support/testing.R")
library(splines)

set.seed(1)
n <- 400L
d <- data.frame(
  y = rbinom(n, 1L, 0.4), age = sample(20:90, n, TRUE), crp = round(rlnorm(n, 1, 1.5), 3) + 0.001,
  bmi = replace(round(rnorm(n, 26, 4), 1), 1:60, NA), sex = sample(c("f", "m"), n, TRUE),
  race = sample(c("black", "white", NA), n, TRUE), start = as.Date("1969-01-01") + sample(900L, n)
)
d$stop <- d$start + rpois(n, 20)
d$parity <- ifelse(d$sex == "f", replace(rpois(n, 2), 1:9, NA), NA)
write.csv(d, file <- tempfile(fileext = ".csv"), row.names = FALSE)

for (formula in c(
  y ~ ns(age, 4) * sex + ns(crp, df = 8) + ns(bmi, 1),
  y ~ ns(age, knots = c(40, 60)) + ns(log(crp), 3, Boundary.knots = c(-1, 3)) + ns(bmi, knots = 25),
  y ~ poly(age, 6) + poly(log(crp), 2):sex - 1,
  y ~ poly(age, degree = 3, raw = TRUE) + poly(crp, 1),
  y ~ cut(age, c(20, 40.55, 60, Inf), include.lowest = TRUE) + cut(crp, c(-Inf, 1.001, 1.002, Inf)),
  y ~ relevel(cut(age, c(0, 50, 70, 90), c("c", "b", "a"), right = F, include.lowest = T), "b"),
  y ~ is.na(bmi) + ifelse(is.na(bmi), 0, bmi) + ifelse(is.na(race), "unknown", race),
  y ~ sex + ifelse(sex == "f", parity, 0) + I(is.na(bmi) | bmi > 28) + scale(ifelse(age > 50, bmi, 0)),
  is.na(bmi) ~ ifelse(age < 40, "young", ifelse(age < 70, "middle", "old")) + I(crp**2),
  ifelse(sex == "f", parity > 1, y) ~ age,
  y ~ I((stop - start) / 7) + I(start >= as.Date("1970-03-01")),
  y ~ as.numeric(difftime(stop, start, units = "weeks")) + as.Date(start, "%Y-%m-%d")
)) {
  expected <- glm(formula, binomial, d, epsilon = 1e-14)
  fit <- logit_fit(formula, file)
  logit_save(fit, saved <- tempfile())
  close_to(coef(fit), coef(expected))
  close_to(nobs(fit), nobs(expected))
  close_to(coef(logit_fit(formula, d)), coef(expected))
  risks <- predict(logit_load(saved), file, "response")
  same_numbers(risks[as.integer(names(fitted(expected)))], fitted(expected))
}

# Beyond its knots, and in resamples.
fit <- logit_fit(y ~ ns(age, 3) + poly(crp, 2) + cut(bmi, c(0, 25, 99)), d)
stopifnot(!fit$coded_by_r)
new <- data.frame(age = c(10, 55, 110), crp = 2, bmi = 25)
close_to(predict(fit, new), predict(as_glm(fit), new))
slope <- (mean(predict(fit, transform(d, age = age + 1e-5), "response"), na.rm = TRUE) -
  mean(predict(fit, transform(d, age = age - 1e-5), "response"), na.rm = TRUE)) / 2e-5
close_to(logit_infer(fit, margins = TRUE)$margins$estimate[1L], slope, 1e-6)
fails(logit_fit(y ~ cut(age, c(20, 50, 90)), file), "logit_bad_value", "include.lowest")
fails(logit_fit(y ~ is.na(bmi), file, impute = 5), "logit_bad_formula", "is.na()")

new$age[2L] <- 700
close_to(logit_predict(fit, new)$outside, c(NA, "age", NA))
said <- tryCatch(predict(fit, new), warning = conditionMessage)
stopifnot(startsWith(said, "1 of the rows lie far outside"))

logit_save(fit, saved)
stopifnot(
  identical(logit_export(fit, "sql"), logit_export(logit_load(saved), "sql")),
  grepl("double f(double x_age", logit_export(fit, "c", function_name = "f"), fixed = TRUE)
)
logit_export(fit, "excel", book <- tempfile(fileext = ".xlsx"))
stopifnot("xl/worksheets/sheet1.xml" %in% unzip(book, list = TRUE)$Name)
fails(logit_export(logit_fit(y ~ bs(age, 4), d), "c"), "logit_error", "functions in ?logit_fit")

# plot() draws each text and each path of the library's picture.
drawn <- function(...) {
  pdf(page <- tempfile(), compress = FALSE, useKerning = FALSE)
  svg <- tryCatch(plot(...), finally = dev.off())
  lines <- readLines(page, encoding = "latin1")
  count <- function(pattern) length(gregexpr(pattern, svg)[[1L]])
  close_to(sum(endsWith(lines, " Tj")), count("<text[^>]*>[^<]"))
  stopifnot(sum(endsWith(lines, " m") | grepl(" m .* l", lines)) >= count("<path"))
}
suppressWarnings({
  drawn(logit_nomogram(fit))
  drawn(logit_infer(fit, risk_curve = "age"), main = "A < B")
  drawn(logit_effects(y ~ age + sex, d))
  drawn(logit_evaluate(fit, d, curves = TRUE), c("threshold", "confusion"))
})

close_to(
  logit_effects(y ~ I(stop - start), d)$effects$adjusted,
  unname(exp(coef(glm(y ~ I(stop - start), binomial, d))[2L])), 1e-6
)

if (has("haven") && nzchar(Sys.which("logit"))) {
  estimates <- function(path, formula) {
    words <- c("fit", shQuote(path), shQuote(formula), "--table coefficients")
    read.csv(text = system2("logit", words, stdout = TRUE))[c("term", "estimate")]
  }
  formula <- "y ~ age + crp + bmi + race + I(stop - start)"
  writers <- c(dta = "write_dta", sav = "write_sav", xpt = "write_xpt", sas7bdat = "write_sas")
  for (ending in names(writers)) {
    path <- file.path(tempdir(), paste0("study.", ending))
    suppressWarnings(getExportedValue("haven", writers[[ending]])(d, path))
    close_to(estimates(path, formula), estimates(file, formula), 1e-12)
  }
  coded <- transform(d, sex = factor(sex, c("m", "f")))
  coded$bmi <- haven::labelled_spss(replace(d$bmi, 1:60, 99), c(refused = 99), na_values = 99)
  haven::write_sav(coded, path <- tempfile(fileext = ".sav"))
  expected <- coef(glm(y ~ sex + bmi, binomial, transform(coded, bmi = d$bmi), epsilon = 1e-14))
  close_to(with(estimates(path, "y ~ sex + bmi"), setNames(estimate, term)), expected)
}
