#!/usr/bin/env bash
# Outcomes with several levels, from the command.
# shellcheck source=support.sh
source "$(dirname "$0")/support.sh"
pbc=$root/examples/data/pbc.csv

run 1 logit fit "$pbc" 'status ~ age'
has 'status == 2 ~ .*--family to multinomial or ordinal'
run 2 logit fit "$pbc" 'status ~ age' --family ordinal
has 'no order of its own.*--levels'
run 2 logit fit "$pbc" 'stage ~ age' --family ordinal --reference stage=2
has 'has no reference'

# With no predictors, the thresholds are the log odds of 1 to 4 and of 3 to 2.
printf 'grade,n\n"none, at all",10\nmild,20\nsevere,20\n' >grades.csv
grades=(grades.csv 'grade ~ 1' --family ordinal --weights n)
run 2 logit fit "${grades[@]}" --levels 'none, at all,mild,severe'
has 'write its own as \\,'
run 0 logit fit "${grades[@]}" --levels 'none\, at all,mild,severe' --save grades.json
has '^none, at all\|mild +-1\.3863'
has '^mild\|severe +0\.4055'
run 0 logit predict grades.json grades.csv --at-least severe
has '^0\.(4|40000000|39999999)[0-9]*,'

# The command that a report prints makes that report again.
sed 's/,alive,/,"alive, well",/' "$pbc" >commas.csv
run 0 logit report commas.csv 'status ~ age' --family ordinal --replicates 5 --output first.html \
    --levels 'alive\, well,transplant,dead'
sed -n '/<pre id="command">/,/<\/pre>/p' first.html | sed "s/<[^>]*>//g; s/&#39;/'/g" >again.sh
run 0 bash again.sh
cmp first.html report.html

run 0 logit fit "$pbc" 'stage ~ age + albumin' --family ordinal --proportional-odds \
    --plot cuts.svg --plot-kind cuts
run 0 cat cuts.svg
has '>albumin<'
has '3\|4'
