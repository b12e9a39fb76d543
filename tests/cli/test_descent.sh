#!/usr/bin/env bash
# shellcheck source=support.sh
source "$(dirname "$0")/support.sh"

head -n 151 "$root/examples/data/melanoma.csv" >train.csv
sed 2,101d "$root/examples/data/melanoma.csv" >validation.csv
formula='dead ~ factor(sex) + rcs(age, 3) + thickness'

run 0 logit fit train.csv "$formula" --solver sgd --learning-rate 0.05 --epochs 25 --batch-size 10 \
    --seed 3 --validation validation.csv --history history.csv --save model.json
has 'Solver: sgd at a rate of 0.05, on standardised columns'
has '^ +0 +0.69315 .* 0.69315 '
has '^ +25 '
has 'Not the optimum'
lacks 'Std. Error|AIC'
run 0 cat history.csv
has '^epoch,loss,accuracy,objective,gradient_norm,validation_loss,validation_accuracy'
has '^25,'
run 0 logit predict model.json validation.csv

run 1 logit fit train.csv "$formula" --solver gd --learning-rate 0.05 --no-rescale --json
has '"not_converged".*diverged'
run 2 logit fit train.csv "$formula" --history history.csv
has 'needs --solver'
run 2 logit fit train.csv "$formula" --solver gd --validation validation.csv --history validation.csv
has 'is an input'
run 1 logit fit train.csv "$formula" --solver gd --validation history.csv
has 'in the validation data'
