# The tables, selection and centres, against glm() and step().
source("support/testing.R")

d <- patients()
attr(d$age, "label") <- "Age"
attr(d$age, "units") <- "years"
exact <- function(formula, data = d) glm(formula, binomial, data, epsilon = 1e-14)

one <- logit_describe(sex ~ age + site, d, weights = w, subset = dose > 0.5)
kept <- d[d$dose > 0.5, ]
stopifnot("Age (years), mean (SD)" %in% one$table1$Characteristic)
close_to(subset(one$statistics, variable == "age" & group == "All")$mean, weighted.mean(kept$age, kept$w))

two <- logit_effects(y ~ age + site + smokes, d, step = c(age = 10), level_label = list(site = c(lung = "Lung")))
stopifnot(c("Age, per 10 years", "  skin", "  Lung") %in% two$table2$Variable)
same_numbers(two$effects$adjusted[c(1L, 4L)], exp(coef(exact(y ~ age + site + smokes))[2:3] * c(10, 1)))
same_numbers(two$effects$crude[1L], exp(10 * coef(exact(y ~ age))[2L]))
stopifnot(grepl("<table", logit_html(two, "table2")), grepl("<svg", logit_svg(two)))
fails(logit_html(two, "nothing"), "error", "the tables are")

screen <- logit_screen(y ~ age, d, each = c("dose", "visits", "log(w)"))
p <- vapply(list(y ~ age + dose, y ~ age + visits, y ~ age + log(w)), function(f) coef(summary(exact(f)))[3L, 4L], 0)
same_numbers(screen$candidates$q_value, p.adjust(p, "BH"), 1e-6)

candidates <- y ~ age * sex + dose + visits + site + smokes
chosen <- logit_fit(candidates, d, select = "backward")
stepped <- step(glm(candidates, binomial, d, epsilon = 1e-14), trace = 0)
close_to(coef(chosen), coef(stepped))
same_numbers(predict(chosen, d, type = "response"), fitted(stepped))

centres <- logit_validate(y ~ age + dose, d, subset = visits > 0, centres = "site", replicates = 2)$centres
own <- d$site == "lung"
risk <- predict(exact(y ~ age + dose, d[!own & d$visits > 0, ]), d[own & d$visits > 0, ], type = "response")
close_to(centres$oe_ratio[centres[[1L]] == "lung"], sum(d$y[own & d$visits > 0]) / sum(risk))

fit <- logit_fit(state ~ age + sex, d)
new <- patients(seed = 2L)
ratio <- sum(new$y) / sum(predict(exact(y ~ age + sex), new, type = "response"))
stopifnot(grepl(sprintf("expected events is %.3f", ratio), logit_report(fit, new, compare = "dose")))
stopifnot(grepl("Age (years)", logit_report(y ~ smokes + age, d, exposure = "smokes", modifiers = "sex"), fixed = TRUE))
close_to(max(logit_nomogram(fit, range = list(age = c(20, 90)))$points$points), 100)
