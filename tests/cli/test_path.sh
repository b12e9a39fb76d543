#!/usr/bin/env bash
# `logit path`, and `logit fit` with a penalty. Their numbers are checked through C and Python.
# shellcheck source=support.sh
source "$(dirname "$0")/support.sh"
melanoma=$root/examples/data/melanoma.csv
formula='dead ~ sex + age + thickness + ulcer'

# With only the intercept left, it is log(57 / 148) and the objective is the entropy of 57 / 205.
run 0 logit fit "$melanoma" "$formula" --lambda 0.5 --alpha 1
has '^\(Intercept\) +-0\.9542'
has 'Penalty: lasso'
has 'Objective: 0\.59110101'
lacks 'AIC|Std\. Error'
run 0 logit fit "$melanoma" "$formula" --C 1 --unpenalized age --json
has '"aic": null'
has 'Not penalised: age'
run 2 logit fit "$melanoma" "$formula" --C 1 --level 0.9
has "--level does not go with a penalty"

run 0 logit path "$melanoma" "$formula" --alpha 1 --lambdas 0.5,0.01 --output path.csv
has '^ +1 +0\.50* +[0-9.]+ +0 +242\.[34]'
run 0 cat path.csv
has '^point,lambda,term,estimate'
has '^2,0\.01,ulcer,'
lacks '^1,0\.5,ulcer'
run 0 logit path "$melanoma" "$formula" --alpha 1 --lambdas 0.5,0.01 --point 1 --save null.json
run 0 logit predict null.json "$melanoma"
has '^0\.27804878'
run 2 logit path "$melanoma" "$formula" --point 101
has 'from 1 to 100'
run 2 logit path "$melanoma" "$formula" --lambdas 1 --n-lambdas 5
has 'give one grid'

run 2 logit path "$melanoma" 'dead ~ age' --cluster sex
has '--cluster has no effect on a path'

# A spline is left free by its variable's name, and its interactions are not.
run 0 logit fit "$melanoma" 'dead ~ rcs(age, 3) * sex + log(thickness)' --lambda 9 --alpha 1 \
    --unpenalized age,thickness
has 'Non-zero coefficients: 3 of 6'

# One output must not replace another, however the file is spelt.
run 2 logit path "$melanoma" "$formula" --point 1 --save twice --output ./twice
has 'need different files'
run 2 logit fit "$melanoma" "$formula" --save "$PWD/twice" --diagnostics twice
has 'need different files'
mkdir other
run 0 logit fit "$melanoma" "$formula" --save other/twice --diagnostics twice
