#!/usr/bin/env bash
# shellcheck source=support.sh
. "$(dirname "$0")/support.sh"

cp "$root/examples/data/melanoma.csv" m.csv
validate=(logit validate m.csv 'dead ~ sex + age + thickness + ulcer')

run 0 "${validate[@]}" --shrink --save shrunk.json
has '^Bootstrap: 200 replicates of 205 subjects, seed 1; 0 failed'
has '^Calibration slope +1\.0000 +0\.[01][0-9]+ +0\.[89]'
has '^Events per parameter: 14\.2 \(57 for 4\)'
# Shrinking by s makes the slope on the training rows 1 / s.
factor=$(awk '/^Calibration slope/ { print $5 }' output)
run 0 logit eval m.csv --model shrunk.json
has "lope +$(awk -v s="$factor" 'BEGIN { printf "%.2f", int(100 / s) / 100 }')"

run 0 "${validate[@]}" --curves --replicates 20 --table calibration_curve
has '^predicted,apparent,training,test,optimism,corrected,mc_error,replicates$'
run 0 "${validate[@]}" --firth --replicates 20 --json
has '"corrected"'
run 2 "${validate[@]}" --save m.csv
cmp m.csv "$root/examples/data/melanoma.csv"

# pmsampsize's own example.
run 0 logit sample-size --parameters 24 --prevalence 0.174 --expected-r2 0.288
has ': 662, with 116 events'
run 2 logit sample-size --parameters 24
