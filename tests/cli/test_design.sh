#!/usr/bin/env bash
# Sampling weights and clusters, through every command. The standard errors are svyglm's.
# shellcheck source=support.sh
source "$(dirname "$0")/support.sh"
data=$root/tests/data

# report ARGUMENT...: leaves the page's text in the file "output", with bars between cells.
report() {
    run 0 logit report "$@" --replicates 50 --output page.html
    sed -E 's/<\/t[dh]>/|/g; s/<[^>]*>//g' page.html >output
}

run 0 logit fit "$data/sampling-weights.csv" 'y ~ age + sex' --weights w
has '^Weights: w, taken as sampling weights'
has '^Rows: 120   Events: 55 of 120 '
has '^\(Intercept\) +-3\.77503 +1\.39486 '
has '^sexm +0\.97122 +0\.45139 '
lacks 'AIC|deviance|Likelihood'
run 0 logit fit "$data/sampling-weights.csv" 'y ~ age + sex' --weights w --weight-kind frequency
has '^Weights: w, taken as frequencies'
has '^age +0\.05013 +0\.001372 '
for command in 'fit --lambda 0.1' 'fit --solver gd' path cv validate; do
    # shellcheck disable=SC2086
    run 0 logit $command "$data/sampling-weights.csv" 'y ~ age + sex' --weights w
    has '^Weights: w, taken as sampling weights'
    has '^Rows: 120   Events: 55 of 120 '
done

run 0 logit fit "$data/cluster-is-term.csv" 'y ~ site' --cluster site --wald
has '^siteB +[-0-9.]+ +NA +NA +NA$'
has 'rest on a single cluster'
has '^site cannot be tested'
run 0 logit validate "$data/cluster-is-term.csv" 'y ~ site + age' --cluster site
has '^siteB +[-0-9.]+ +NA +NA +NA +NA$'

survey=("$data/small-survey.csv" 'y ~ .' --weights sw)
run 0 logit validate "${survey[@]}"
has '^Bootstrap: 200 replicates of 80 rows'
has '^Events per parameter: 3\.7 \(22 for 6\)'
has 'There are 80 subjects, fewer than'
report "${survey[@]}" --whole-rows
has 'too small for this model: 80 people'
has '^People\|58\|22\|80\|'
has '^AUC\|0\.753 \(0\.6[0-9]+ to 0\.8[5-9]'
lacks '\|yes\|'

# The clinic Island is one patient.
visits=("$data/visits.csv" 'y ~ age + crp' --cluster pid --by clinic)
report "${visits[@]}"
lacks 'Island|480 people'
has '480 observations in 40 clusters'
has '^South\|288\|24\|108\|'
lacks '^North\|180' # or the totals would give Island's counts
report "${visits[@]}" --min-count 1
has '^Island\|12\|1\|'
report "$data/visits.csv" 'y ~ age + clinic' --cluster pid
has '^Island\|[^0-9]*$'

# One patient's level would tell their outcome, whatever the method.
{ cat "$data/cluster-is-term.csv"; echo 50,f,1,Z; } >lone.csv
for method in --firth --lambda=0.02; do
    run 1 logit report lone.csv 'y ~ age + site' "$method" --output page.html
    has 'site = Z has one outcome and fewer than 5 people'
done

# Format 1 took every weight for a frequency, which says nothing of what these weights are.
rows=$data/sampling-weights.csv
run 0 logit fit "$rows" 'y ~ age' --weights w --weight-kind frequency --save stated.json
run 0 logit eval "$rows" --model stated.json
has 'taken as frequencies'
grep -Ev '"(weight_kind|fractional)"' stated.json >old.json
run 0 logit eval "$rows" --model old.json
has 'taken as sampling weights'
