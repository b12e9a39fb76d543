#!/usr/bin/env bash
# shellcheck source=support.sh
. "$(dirname "$0")/support.sh"

cp "$root"/tests/data/{levels,rare-level,reference-separates}.csv .

# Streamed rows name the level too, but cannot go to the limit.
run 1 logit fit reference-separates.csv 'y ~ age + site' --stream
has 'site = S0000 has 0 events in 99,'
lacks 'separation to limit'
run 2 logit fit reference-separates.csv 'y ~ age + site' --stream --separation limit
run 2 logit fit reference-separates.csv 'y ~ age + site' --firth --separation limit

# Missing values are blamed just where the dropped rows would have mended it.
printf '%s\n' y,lab,site {0,1,1,0},{1,2,4},a {0,0},{1,3},b >gaps.csv
echo 1,,a | cat gaps.csv - >innocent.csv
echo 1,,b | cat gaps.csv - >guilty.csv
run 1 logit fit innocent.csv 'y ~ lab + site'
lacks 'Missing'
run 1 logit fit guilty.csv 'y ~ lab + site'
has 'site = b has both outcomes. Missing values in lab left 16 of 17 rows'
printf '%s\n' y,state,lab 0,well,{1,2,3} 1,ill, >no-events.csv
run 1 logit fit no-events.csv 'y ~ lab'
has 'no row has the event.* in lab left 3 of 4 rows'
run 1 logit fit no-events.csv 'state ~ lab'
has 'in every row.* in lab left 3 of 4 rows'

# A saved model gives those levels a risk of 0 or 1, and no interval.
run 0 logit fit levels.csv 'both ~ age + site' --separation limit --save model.json --plot forest.svg
run 0 logit predict model.json levels.csv --interval --keep site
has '^s1,0,-inf,0,,,,$'
has '^s5,1,inf,1,,,,$'
run 1 logit recalibrate model.json levels.csv
has 'infinite estimates'

# A smaller model must be nested in all the rows, and not only in those that remain.
run 0 logit fit levels.csv 'none ~ site' --separation limit --against "none ~ I(site == 's5')"
has 'smaller model: chi-square .* on 4 df'
run 2 logit fit levels.csv 'none ~ age + site' --separation limit --against "none ~ I(age * (site == 's4'))"
has 'not nested'

# Without a likelihood there is no profile.
run 0 logit fit levels.csv 'none ~ age + site' --separation limit --weights copies --weight-kind sampling
has '^sites4 +0\.0+ +0\.0+ +NA$'

run 0 logit cv rare-level.csv 'y ~ age + race'
has '^In 1 of the 10 folds, a rare level'
run 0 logit report rare-level.csv 'y ~ age + race' --output page.html
run 0 cat page.html
has 'Corrected for optimism, its AUC is 0\.65'
has 'replicates, a rare level had only one outcome'
run 0 logit report levels.csv 'both ~ age + site' --separation limit --output page.html
run 0 cat page.html
has '<li>0 for <bdi>site = s1</bdi>'
run 1 logit report levels.csv 'both ~ age + site' --separation limit --min-count 10 --output page.html
has 'site = s5 has one outcome and fewer than 10 people'
