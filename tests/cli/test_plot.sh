#!/usr/bin/env bash
# shellcheck source=support.sh
source "$(dirname "$0")/support.sh"

data=$root/examples/data/melanoma.csv
formula='dead ~ sex + age + thickness + ulcer'
drew() { cp plot.svg output && has "$1"; }

# R: exp(confint.default(glm(...))) gives ulcer 3.718 (1.804 to 7.663).
run 0 logit fit "$data" "$formula" --save model.json --plot plot.svg --plot-title 'Death <5 years'
has 'Odds ratios'
drew '>3\.72 \(1\.80 to 7\.66\)<'
drew '<title>Death &lt;5 years</title>'
run 0 logit fit "$data" "$formula" --solver gd --validation "$data" --plot plot.svg
drew '<title>Odds ratios; Training</title>'
drew '>Validation<'
run 0 logit fit "$data" "$formula" --risk-curve age --plot plot.svg --plot-kind risk
drew '>Adjusted risk, 95% CI<'
run 0 logit eval "$data" --model model.json --plot plot.svg
drew '>F\. Confusion matrix<'
run 0 logit eval "$data" --model model.json --by sex --plot plot.svg --plot-kind roc --plot-min-count 5
drew '>sex = 1: AUC'
run 0 logit eval "$data" --model model.json --by sex --group 1 --plot plot.svg --plot-kind calibration
drew '<title>Calibration</title>'
run 0 logit path "$data" "$formula" --alpha 1 --plot plot.svg
drew '>thickness<'
run 0 logit cv "$data" "$formula" --alpha 1 --plot plot.svg
drew '>Best: '
run 0 logit validate "$data" "$formula" --replicates 20 --plot plot.svg
drew '<title>Calibration; Decision curve; Instability of risks</title>'

# A refusal leaves the inputs, and an earlier picture, as they were.
cp plot.svg before.svg
cp "$data" data.svg
run 2 logit fit data.svg "$formula" --plot data.svg
run 2 logit fit "$data" "$formula" --plot plot.svg --save plot.svg
run 2 logit eval "$data" --model plot.svg --plot ./plot.svg
run 2 logit fit "$data" "$formula" --plot plot.svg --plot-kind roc
has 'needs an evaluation'
run 2 logit cv "$data" "$formula" --plot plot.svg
has 'a penalty to choose'
run 2 logit fit "$data" "$formula" --plot plot.png
has 'ends in \.svg'
run 2 logit fit "$data" "$formula" --plot-kind forest
has 'no effect without --plot'
run 3 logit fit "$data" "$formula" --plot nowhere/plot.svg
cmp plot.svg before.svg
cmp data.svg "$data"
