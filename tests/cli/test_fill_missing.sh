#!/usr/bin/env bash
# Scoring files whose rows miss predictors, and validating a model that does so.
# shellcheck source=support.sh
source "$(dirname "$0")/support.sh"
data=$root/examples/data/flchain.csv
formula='dead ~ sex + age + log(creatinine)'

run 0 logit fit "$data" "$formula" --impute 3 --save model.json
printf 'id,age,sex,creatinine\n1,70,F,1\n2,70,F,\n3,,,2\n' >new.csv
run 0 logit predict model.json new.csv
has '^,,,$'
run 0 logit predict model.json new.csv --fill-missing --keep id --interval
has '^id,risk,log_odds,class,risk_low,risk_high,log_odds_se,outside,filled$'
has '^1,0\.1[0-9]+,-[0-9.]+,0,0\.[0-9]+,0\.[0-9]+,0\.[0-9]+,,$'
has '^2,0\.11[0-9]+,-[0-9.]+,0,,,,,creatinine$'
has '^3,.*,"sex, age"$'

# A column that is absent is one that is empty.
run 0 logit predict model.json new.csv --fill-missing --keep id --output empty.csv
cut -d, -f1-3 new.csv >absent.csv
run 0 logit predict model.json absent.csv --fill-missing --keep id
has "^$(grep '^2,' empty.csv)\$"
run 1 logit predict model.json absent.csv
has "no column 'creatinine'"
printf 'a,b\n1,2\n' >other.csv
run 1 logit predict model.json other.csv --fill-missing
has 'there is no column'
printf 'age,sex\n70,F\n70,X\n' >unseen.csv
run 1 logit predict model.json unseen.csv --fill-missing
has "sex is 'X' at line 3"

run 0 logit eval "$data" --model model.json
has '^1306 rows miss a predictor.*--fill-missing'
cut -d, -f1,2,8 "$data" >unmeasured.csv
run 0 logit eval unmeasured.csv --model model.json --fill-missing --errors
has '^7679 rows miss a predictor'
has "^There is no column 'creatinine', so every row misses it"
run 0 logit recalibrate model.json unmeasured.csv --fill-missing --save moved.json
run 0 logit predict moved.json new.csv --fill-missing

run 0 logit fit "$data" "$formula" --save plain.json
run 2 logit predict plain.json new.csv --fill-missing
has 'no equations for missing predictors'

run 0 logit impute "$data" "$formula" --impute 3 --output copies.csv
run 0 logit fit copies.csv "$formula" --imputation .imp --save given.json
run 0 logit predict given.json new.csv --fill-missing --keep id
has "^$(grep '^2,' empty.csv | cut -c1-12)"

awk 'NR == 1 || NR % 3' "$data" >train.csv
awk -F, -v OFS=, 'NR > 1 { $6 = "" } NR == 1 || NR % 3 == 0' "$data" >held.csv
run 0 logit cv train.csv "$formula" --impute 3 --auxiliary kappa --validation held.csv --seed 2
has '^Validation: 2560 subjects'
has '^  AUC +0\.8'
run 0 logit cv train.csv "$formula" --impute 3 --alpha 1 --n-lambdas 5 --folds 3 --save lasso.json
has 'In each fold, 3 copies'
run 0 logit predict lasso.json new.csv --fill-missing
run 0 logit validate train.csv "$formula" --impute 2 --replicates 5 --curves --shrink
has 'In each replicate, 2 copies'
