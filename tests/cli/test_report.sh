#!/usr/bin/env bash
# shellcheck source=support.sh
source "$(dirname "$0")/support.sh"

melanoma=$root/examples/data/melanoma.csv
formula='dead ~ sex + age + thickness + ulcer'
awk 'NR == 1 || NR % 3' "$melanoma" >"pat's.csv"
awk 'NR == 1 || NR % 3 == 0' "$melanoma" >test.csv

# The page's own command makes the same page, at any thread count.
run 0 logit report "pat's.csv" 'dead ~ sex * ulcer + rcs(age, 3) + log(thickness)' --test test.csv \
    --by sex --firth --level 0.9 --net-benefit 0.1,0.25 --title 'A "study"' --seed 7 --threads 1 \
    --replicates 30 --output first.html
sed -n '/<pre id="command">/,/<\/pre>/{s/<[^>]*>//g;s/&quot;/"/g;p}' first.html >again.sh
run 0 bash again.sh
cmp first.html report.html
cp first.html output
has 'No test row is also a development row'
has 'Odds ratio \(90% CI\)'
lacks '<script|https?://[^w]|src='

run 0 logit report - "$formula" --output - <"$melanoma"
has '3\.72</span> <span>\(1\.80 to 7\.66\)'
run 0 logit report "$melanoma" "$formula" --alpha 1 --replicates 5 --output -
has 'lasso penalty'
run 0 logit report "$melanoma" "$formula" --output page.html --json
has '"output": "page.html"'

# A column outside the model cannot make it fail.
awk '{ print $0 "," (NR == 1 ? "note" : "caf\351") }' "$melanoma" >latin.csv
run 0 logit report latin.csv "$formula" --test latin.csv --by ulcer --output -
has 'The test data is not independent'

cp page.html before.html
cp "$melanoma" data.html
run 2 logit report "$melanoma" "$formula"
has 'as in --output'
run 2 logit report data.html "$formula" --output data.html
run 2 logit report "$melanoma" "$formula" --test data.html --output data.html
run 2 logit report "$melanoma" "$formula" --output page.pdf
run 2 logit report "$melanoma" "$formula" --folds 5 --output page.html
run 2 logit report - "$formula" --test - --output page.html
run 1 logit report "$melanoma" "$formula" --by site --output page.html
has "'site'"
run 1 logit report "$melanoma" 'dead ~ factor(status)' --output page.html
has 'separation'
cut -d, -f1-4,8 test.csv >narrow.csv
run 1 logit report "$melanoma" "$formula" --test narrow.csv --output page.html
has "in the test data, .*'thickness'"
cmp page.html before.html
cmp data.html "$melanoma"
