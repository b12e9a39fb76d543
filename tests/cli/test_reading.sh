#!/usr/bin/env bash
# A model reads new rows as its own were read; and codes and ids are not taken for measurements.
# The expected numbers are R's, from glm() on the cleaned rows.
# shellcheck source=support.sh
. "$(dirname "$0")/support.sh"
cp "$root"/tests/data/reading/* .

# A code that nobody has named is refused, also when it is streamed or evaluated.
run 1 logit fit missing-code.csv 'y ~ age'
has "column 'age': -99, in 10 rows, .* age=-99 in --missing.* --not-missing"
mv output refusal
run 1 logit fit missing-code.csv 'y ~ age' --stream
cmp -s output refusal || fail "streaming gives another message"
run 1 logit fit missing-code.csv 'I(age > 65) ~ sex'
run 1 logit eval missing-code.csv --outcome y --score age
has 'in --missing'
grep -v '^-99' missing-code.csv >clean.csv
run 0 logit fit clean.csv 'y ~ age' --save clean.json
run 1 logit eval missing-code.csv --model clean.json
has 'in --missing'
run 1 logit cv clean.csv 'y ~ age' --validation missing-code.csv
run 0 logit fit missing-code.csv 'y ~ age' --not-missing age=-99 --save real.json
has '^Rows: 120 '
run 0 logit eval missing-code.csv --model real.json

# One that is named goes with the model.
for options in '--missing -99' '--missing AGE=-99.0' '--missing age=-99 --stream'; do
    # shellcheck disable=SC2086
    run 0 logit fit missing-code.csv 'y ~ age' $options --save coded.json
    has '^Missing codes: (age=|AGE=)?-99'
    run 0 logit predict coded.json missing-code.csv --keep age
    [ "$(grep -Ec '^-99,{3,}$' output)" = 10 ] || fail "a code has a risk"
    run 0 logit eval missing-code.csv --model coded.json --json
    has '"estimate": 0\.67896'
    run 0 logit recalibrate coded.json missing-code.csv --json
    has '"intercept": (0|-?[0-9.]+e-(09|1[0-9])),'
done
run 0 logit cv clean.csv 'y ~ age' --validation missing-code.csv --missing age=-99
run 0 logit recalibrate clean.json missing-code.csv --missing -99 --save local.json
run 0 logit predict local.json <(printf 'age\n-99\n')
has '^,,+$'

# A code for one column leaves the others alone, and its column must be there.
run 0 logit fit missing-code.csv 'y ~ age + sex' --missing age=-99,sex=1,age=0
has '^Rows: 110 '
run 1 logit fit missing-code.csv 'y ~ age' --missing aeg=-99
has "aeg=-99.*did you mean 'age'"
run 0 logit fit <(sed 's/^-99/<=5/' missing-code.csv) 'y ~ age' --missing '=<=5'
has '^Rows: 110 '

# NA is a level where the formula or an option says so.
run 0 logit fit level-na.csv 'y ~ age + factor(grp, levels = c("AS", "EU", "NA"))' --save na.json
has '^Rows: 120 '
run 0 logit predict na.json <(printf 'age,grp\n50,NA\n')
has '^0\.[0-9]+,'
run 0 logit fit level-na.csv 'y ~ age + grp' --not-missing grp=NA
has '^grpNA '

# 3.500 is 3500 grams alone and in company, and is refused among decimal points.
for stream in '' --stream; do
    run 0 logit fit decimal-comma.tsv 'y ~ bmi + weight_g' --save comma.json $stream
    for rows in '' '24,5\t2.900\n'; do
        run 0 logit predict comma.json <(printf 'bmi\tweight_g\n27\t3.500\n%b' "$rows")
        has '^0\.06367'
    done
done
run 1 logit predict comma.json <(printf 'bmi\tweight_g\n27\t3.500\n24.5\t2.900\n')
has '--decimal'
run 1 logit predict comma.json <(printf 'bmi,weight_g\n27,3.500\n')
run 0 logit predict comma.json <(printf 'bmi,weight_g\n27.0,3500\n')
has '^0\.06367'

# A test of spelling stays one where the new codes all happen to be numbers.
{ echo code,y; printf '%s\n' 250.1,{1,0,0} 250.10,{1,1,0} V01,{1,0,0}; } >codes.csv
run 0 logit fit codes.csv 'y ~ I(code == "250.10")' --save codes.json
run 0 logit predict codes.json <(printf 'code\n250.1\n')
has '^0\.33333'

# '.' leaves out row names, and says so. It refuses an id, unless the formula names it.
for name in rownames 'Unnamed: 0' '...1' '""'; do
    run 0 logit fit <(sed "1s/rownames/$name/" rownames.csv) 'y ~ .'
    has '^\(Intercept\) +-4\.83288 '
    has "^Left out of '\.' as row names: "
done
for name in X id PatientID n_obs; do
    sed "1s/rownames/$name/" rownames.csv >ids.csv
    run 1 logit fit ids.csv 'y ~ .'
    has "write \. - $name to leave it out"
    run 1 logit fit ids.csv 'y ~ .' --stream
    run 0 logit fit ids.csv "y ~ . - $name"
    has '^\(Intercept\) +-4\.83288 '
    run 0 logit fit ids.csv "y ~ . + $name"
done

# With no header, columns are known by their places, so new rows must have the same ones.
run 1 logit fit no-header.csv 'V3 ~ .'
has 'give --no-header'
run 0 logit fit no-header.csv 'V3 ~ .' --no-header --save places.json
has '^\(Intercept\) +-3\.07051 '
run 0 logit predict places.json no-header.csv
[ "$(wc -l <output)" = 121 ] || fail "a row became the header"
first=$(sed -n 2p output)
for rows in '58,25\n' 'V2,V1\n25,58\n'; do
    run 0 logit predict places.json <(printf '%b' "$rows")
    has "^$first\$"
done
run 1 logit predict places.json <(printf '1,58,25,1\n')
has 'had no header, had 3'
run 0 logit fit <(tr , ' ' <rownames.csv) 'y ~ .'
has '^\(Intercept\) +-4\.83288 '
run 0 logit split no-header.csv V3 --no-header
[ "$(cat no-header-*.csv | sort)" = "$(sort no-header.csv)" ] || fail "the parts are not the rows"

# A test of text refuses a value that the column never had, but not one that the formula names.
{ echo sex,id,y; for k in {1..8}; do printf '%s\n' "f,a$k,1" "f,b$k,0" "m,c$k,0" "m,d$k,$((k % 2))"; done; } >sex.csv
for stream in '' --stream; do
    run 0 logit fit sex.csv 'y ~ I(sex %in% c("f", "w"))' --save sex.json $stream
    for value in female unknown 2 TRUE; do
        run 1 logit predict sex.json <(printf 'sex\n%s\n' $value)
        has "line 2, column 'sex': the model has not seen '$value'"
    done
    run 0 logit predict sex.json <(printf 'sex\nw\n')
    has '^0\.(5|49999)'
    run 1 logit fit sex.csv 'y ~ I(sex == "f")' --contrast sex=female:m $stream
    has female
done
# Ids are not listed, and new ones are expected.
run 0 logit fit sex.csv 'y ~ I(id %in% c("a1", "b1"))' --save id.json
run 1 grep c5 id.json
run 0 logit predict id.json <(printf 'id\nz9\n')

# 9 for unknown beside 0 and 1 is a code however common it is. Doses of 1, 3 and 9 are not.
{ echo x,dose,y; for k in {1..8}; do printf '%s\n' {0\,1,1\,3,9\,9},{0,1}; done; } >nines.csv
run 1 logit fit nines.csv 'y ~ x'
has "column 'x': 9, in 16 rows"
run 0 logit fit nines.csv 'y ~ dose'

# Blank cells do not make a value look rarer in new rows than it did in training.
awk 'BEGIN { print "x,y"; for (i = 0; i < 112; i++) print (i < 40 ? i % 3 + 1 : i < 52 ? 9 : "") "," int(i / 3) % 2 }' >blanks.csv
run 0 logit fit blanks.csv 'y ~ x' --save blanks.json
run 0 logit eval blanks.csv --model blanks.json

# A model of format 1 does not say whether 3.500 was 3500, even after it has been saved again.
echo '{"format": 1, "formula": "y ~ bmi + weight_g",
       "coefficients": {"(Intercept)": 0, "bmi": 0, "weight_g": 0}}' >old.json
run 0 logit recalibrate old.json --prevalence 0.5 --training-prevalence 0.5 --save again.json
for model in old.json again.json; do
    run 1 logit predict $model <(printf 'bmi\tweight_g\n27\t3.500\n')
    has '--decimal'
    run 0 logit predict $model <(printf 'bmi\tweight_g\n27\t3.500\n') --decimal comma
    run 0 logit predict $model <(printf 'bmi\tweight_g\n27.5\t3.500\n')
    run 0 logit predict $model <(printf 'bmi,weight_g\n27,3.500\n')
done

# A model of R's coded columns cannot make them.
echo '{"coefficients": {"(Intercept)": 0, "poly(age, 2)1": 1}}' >coded.json
run 1 logit predict coded.json clean.csv
has "no formula to make it from 'age'"
