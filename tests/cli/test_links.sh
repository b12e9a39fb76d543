#!/usr/bin/env bash
# What the command says under other links, and that its advice follows the table of combinations.
# shellcheck source=support.sh
source "$(dirname "$0")/support.sh"
trial=("$root/tests/data/trial.csv" 'y ~ rcs(age, 3) + arm')

for link in probit cloglog; do
    run 0 logit fit "${trial[@]}" --link $link --ci profile
    has "^Family: binomial, with the $link link"
    has 'not a log odds ratio'
    lacks 'Odds ratio|Risk ratio|nan'
done

run 0 logit fit "${trial[@]}" --family poisson --save ratios.json
has '^Risk ratios:'
has '^Robust Wald test'
lacks 'Odds ratio|deviance|AIC|R-squared|Likelihood|nan'
run 0 logit predict ratios.json "${trial[0]}" --interval
has '^risk,linear_predictor,class,risk_low,risk_high,linear_predictor_se,outside$'
run 0 logit fit "${trial[@]}" --family poisson --lambda 0.01
has 'Risk ratio'
lacks 'deviance'

run 2 logit fit "${trial[@]}" --link log
has 'set --family to poisson'

separated=("$root/tests/data/reference-separates.csv" 'y ~ age + site')
run 1 logit fit "${separated[@]}"
has '--separation.*--firth.*--lambda'
for choice in --stream --link=probit --family=poisson; do
    run 1 logit fit "${separated[@]}" $choice
    has 'site = S0000.*--lambda'
    lacks '--firth|--separation'
done
run 1 logit fit "${separated[@]}" --cov hc0
has '--separation'
lacks '--firth|--lambda'

# Linearised errors are too small with few clusters.
run 0 logit fit "${trial[@]}" --weights dose --cluster site
has 'so few clusters'
run 0 logit fit "${trial[@]}" --weights dose --cluster site --cov jackknife
lacks 'so few clusters'

# Everyone in arms a and c has the event, so their risks of 1 have no variance to estimate.
printf '%s\n' arm,y,n a,5,5 b,20,50 c,6,6 d,10,50 >arms.csv
for how in --json --stream; do
    run 0 logit fit arms.csv 'y ~ arm' --trials n --family poisson --reference arm=b "$how"
    has 'all have the event, so their standard errors are undefined: arma and armc'
done
# Katz's error for arm d: sqrt(1/10 - 1/50 + 1/20 - 1/50).
has '^armd +-0\.6931 +0\.3317 '
has '^arma +0\.9163 +NA +NA +NA'
awk 'NR == 1 { print $0 ",rare"; next } { split($0, cell, ","); print $0 "," (cell[10] && ++n <= 3) }' \
    "$root/tests/data/trial.csv" >rare.csv
run 0 logit fit rare.csv 'y ~ age + rare' --family poisson --cluster site
has 'undefined: rare\.'

# A model's risk may round to 1 and still have log odds. The last row is such a risk, and
# wrong. The expected values are from the linear predictors, by R's glm() and plogis().
echo x,y >near.csv
for _ in $(seq 20); do printf '%s\n' -1,0 -1,0 -1,0 -1,1 0,0 0,1 1,1 1,1 1,1 1,0; done >>near.csv
for case in cloglog:6:0.924800:0.0083284:0.008 probit:14:0.823176:0.0416921:0.042 \
    logit:40:0.804199:0.0605457:0.061; do
    IFS=: read -r link x loss slope shown <<<"$case"
    { cat near.csv && echo "$x,0"; } >far.csv
    run 0 logit fit near.csv 'y ~ x' --link "$link" --save far.json
    run 0 logit eval far.csv --model far.json --json
    has "\"log_loss\": $loss"
    has "\"slope\": $slope"
    run 0 logit report near.csv 'y ~ x' --link "$link" --test far.csv --replicates 5 --output far.html
    run 0 cat far.html
    has "Calibration slope.*>$shown"
    lacks 'has no calibration'
done

# A Poisson risk above 1 is taken as 1, so the report says why it has no calibration.
{ cat near.csv && echo 9,0; } >far.csv
run 0 logit report near.csv 'y ~ x' --family poisson --test far.csv --replicates 5 --output far.html
run 0 cat far.html
has 'test data has no calibration intercept or slope, because a risk of exactly 0 or 1 was wrong'

# The report's two slopes are on different scales.
run 0 logit report "${trial[0]}" 'y ~ rcs(age, 5) * arm + rcs(dose, 4)' --family poisson \
    --replicates 20 --output overfitted.html
run 0 cat overfitted.html
has 'calibration slope is [0-9.]+ \([^)]*\) on the scale of log odds'
has 'shrinkage factor, the corrected slope on the scale of its log link, is'
