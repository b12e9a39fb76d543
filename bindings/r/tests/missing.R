# Missing values in their several spellings, wherever the columns lie and whoever codes them.
source("support/testing.R")

d <- patients()
clean <- d[-(1:3), ]
d$age[1:3] <- 999

# A code for a column that the formula does not use.
same_numbers(nobs(logit_fit(y ~ dose, d, missing = c(age = 999))), nrow(d))

# Columns from outside the data are checked for codes, and never pass 'missing' by.
fails(logit_fit(y ~ d$age, d), "logit_bad_value", "999")
fails(logit_fit(d$y ~ log(d[["age"]])), "logit_bad_value", "999")
years <- d$age
for (f in c(y ~ d$age, y ~ log(d[, "age"]), y ~ years, y ~ years + stage)) {
  fails(logit_fit(f, d, missing = 999), "logit_bad_formula", "outside 'data'")
}
same_numbers(coef(logit_fit(d$y ~ d$age, not_missing = 999)), coef(glm(y ~ age, binomial, d)), 1e-6)
same_numbers(nobs(logit_fit(y ~ d$dose + age, d, missing = 999)), nrow(clean))

# SPSS's declared codes are the model's, whatever the class of the new rows.
if (has("haven")) {
  for (declared in list(list(na_values = 999), list(na_range = c(997, Inf)))) {
    spss <- d
    spss$age <- do.call(haven::labelled_spss, c(list(d$age), declared))
    for (f in c(y ~ age + dose, y ~ age + stage)) {
      fit <- logit_fit(f, spss)
      same_numbers(coef(fit), coef(logit_fit(f, clean)))
      stopifnot(identical(unname(is.na(predict(fit, d[3:4, ]))), c(TRUE, FALSE)))
    }
    write.csv(d[3:4, ], file <- tempfile(fileext = ".csv"))
    stopifnot(identical(is.na(logit_predict(logit_fit(y ~ age, spss), file)$risk), c(TRUE, FALSE)))
  }
}

# Blank text is missing in a data frame, as it is in the file.
blank <- clean
blank$sex[1:40] <- c("", " ")
write.csv(blank, file <- tempfile(fileext = ".csv"))
for (as_factors in c(FALSE, TRUE)) {
  read <- read.csv(file, stringsAsFactors = as_factors)
  for (f in c(y ~ sex, y ~ I(sex == "male"), y ~ sex + ordered(stage))) {
    fit <- logit_fit(f, read)
    same_numbers(coef(fit), coef(logit_fit(f, clean[-(1:40), ])))
    stopifnot(all(is.na(predict(fit, read[1:2, ]))))
  }
  same_numbers(coef(logit_fit(y ~ sex, read)), coef(logit_fit(y ~ sex, file)))
  same_numbers(nobs(logit_fit(y ~ I(sex == ""), read)), nrow(read))
}

# A data frame given as x is checked as a formula's columns are; a matrix is not.
fails(logit_fit(d[c("age", "dose")], d$y), "logit_bad_value", "999")
same_numbers(
  coef(logit_fit(d[c("age", "dose")], d$y, not_missing = c(age = 999))),
  coef(logit_fit(as.matrix(d[c("age", "dose")]), d$y))
)

# "unknown" is not a man, whoever codes the test.
for (f in c(y ~ I(sex == "female"), y ~ I(sex == "female") + stage)) {
  fit <- logit_fit(f, clean)
  same_numbers(predict(fit, clean[1:5, ]), predict(fit)[1:5])
  fails(predict(fit, transform(clean[1:5, ], sex = "unknown")), "logit_bad_value", "not seen")
}

# A saved model keeps its codes even if R coded the formula, and says what it cannot make.
saved <- function(fit) logit_load(local({
  logit_save(fit, file <- tempfile(fileext = ".json"))
  file
}))
d$z <- scale(d$dose)
for (codes in list(999, c(age = 999))) {
  fit <- logit_fit(y ~ age + z, d, missing = codes)
  for (model in list(saved(fit), logit_recalibrate(saved(fit), prevalence = 0.3))) {
    stopifnot(identical(unname(is.na(predict(model, d[3:4, ]))), c(TRUE, FALSE)))
  }
  same_numbers(predict(saved(fit), d[4:9, ]), predict(fit, d[4:9, ]))
}
for (f in c(y ~ I(age - mean(age)), y ~ sin(age), y ~ stage, y ~ sex + sin(age))) {
  fails(predict(saved(logit_fit(f, clean)), clean), "logit_unknown_column", "saveRDS")
}
