#!/usr/bin/env bash
# The flags of 'logit fit' for inference. The numbers are R's, from tests/data/trial-answers.json.
# shellcheck source=support.sh
source "$(dirname "$0")/support.sh"
trial=$root/tests/data/trial.csv
spline='y ~ rcs(age, c(35, 50, 65, 80)) * sex + log(dose) * arm + bmi'

run 1 logit fit "$trial" 'y ~ age + arm + marker'
has "separation: marker"
run 0 logit fit "$trial" 'y ~ age + arm + marker' --firth --anova --save model.json
has "^Method: Firth"
has "^marker +3\.7829"
has "^Penalised likelihood-ratio tests of terms"
has "^marker +19\.007 +1 "
run 0 logit predict model.json "$trial" --interval

run 0 logit fit "$trial" "$spline" --vif --against 'y ~ scale(age) + log(dose)' --contrast age=75:55
has "against the smaller model: chi-square 24\.89 on 11 df"
has "^Condition number: 91\.1"
has "^age=75:55 at sex=m .* 2\.513 "

run 0 logit fit "$trial" "$spline" --cluster site --cov hc1 --wald --joint bmi,arm --margins \
    --risk-difference age=75:55 --importance --permutations 2 --seed 3
has "^Standard errors: cluster-robust \(HC1\), from 35 clusters"
has "^Robust Wald test of armb, armc and bmi: chi-square 10\.43 on 3 df"
has "^armb +0\.1854"
has "^age=75:55 +0\.1463 "
has "^Permutation importance"
run 0 logit fit "$trial" "$spline" --risk-curve age --grid 40,60 --at sex=m --json
has '"risk": 0\.3950427'

run 0 logit fit "$trial" 'hits ~ age + arm' --trials tries --offset lift --diagnostics rows.csv
run 0 head -n 2 rows.csv
has '^row,risk,pearson,deviance,leverage,cooks_distance,dfbeta_\(Intercept\),dfbeta_age,'
has '^1,[.0-9]+,-1\.3250247[0-9]*,-1\.4018337'
run 0 logit fit "$trial" 'y ~ age' --diagnostics rows.csv --no-dfbetas
run 0 head -n 1 rows.csv
has ',cooks_distance$'
run 2 logit fit "$trial" 'y ~ age' --no-dfbetas
cp "$trial" own.csv
run 2 logit fit own.csv 'y ~ age' --diagnostics own.csv
run 2 logit fit own.csv 'y ~ age' --cov hc0 --anova --save refused.json
[ ! -e refused.json ] || fail "a refused command saved its model"

# Ids are text, so 1.1 and 1.10 are two patients; and '.' leaves the id out.
printf 'id,x,y\n1.1,1,0\n1.1,2,1\n1.10,3,0\n1.10,4,1\n2.1,1,1\n2.1,5,0\n,2,1\n' >ids.csv
run 0 logit fit ids.csv 'y ~ .' --cluster id
has "from 3 clusters"
has "^Rows: 6 "
lacks "^id[0-9]"

# Refusals name an option as it is typed.
for question in --anova --wald --margins --vif '--risk-curve age' '--contrast age=+1'; do
    # shellcheck disable=SC2086
    run 2 logit fit "$trial" 'y ~ age' --lambda 1 $question
    has "${question% *} needs a model with a covariance"
done
run 2 logit fit "$trial" 'y ~ age' --cov hc0 --anova
has '--anova trusts the likelihood'
run 2 logit fit "$trial" 'y ~ age' --cov hc0 --firth
has '--cov does not go with Firth'
