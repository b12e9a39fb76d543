#!/usr/bin/env bash
# Standard input, and the options that messages about a file name.
# shellcheck source=support.sh
. "$(dirname "$0")/support.sh"

clean=$root/examples/data/melanoma.csv
formula='dead ~ age + thickness'
logit fit "$clean" "$formula" --json >expected
same() { cmp -s expected output || fail "not the clean file's result"; }

tr ',.' ';,' <"$clean" | sed 's/$/\r/' >european.csv
run 0 logit fit - "$formula" --json <european.csv
same
run 0 logit fit <(cat european.csv) "$formula" --json
same

iconv -f UTF-8 -t UTF-16 "$clean" >wide.csv
run 1 logit fit wide.csv "$formula"
has "encoding"
run 0 logit fit wide.csv "$formula" --json --encoding UTF-16
same

{ echo "Melanoma in Odense"; cat "$clean"; echo "Source: the registry"; } >notes.csv
run 1 logit fit notes.csv "$formula"
has "line 208 .*with --last-line"
run 0 logit fit notes.csv "$formula" --json --last-line 207
same

# Codes that are one number stay apart. Their odds are 1/2, 2 and 3.
{ echo code,y; printf '%s\n' 250.1,{1,0,0} 250.10,{1,1,0} 401.9,{1,1,1,0}; } >codes.csv
run 0 logit fit codes.csv 'y ~ factor(Code)' --save codes.json
has '^factor\(Code\)250.10 +1.386'
has '^factor\(Code\)401.9 +1.79'
run 0 logit predict codes.json <(printf 'code\n250.10\n')
has '^0.66666'
run 0 logit eval codes.csv --outcome y --score y --by CODE --table group_summary
has '^250.10,3,2,'
run 0 logit eval codes.csv --outcome y --score y --by CODE --errors --table group_summary
has '^250.10,3,2,'
run 1 logit fit codes.csv 'y ~ I(code == "250.10" | code > 400)'
has "'250.1' and '250.10' are one number"
run 0 logit fit codes.csv 'y ~ I(code == "401.9")'
sed 's/250.10/9007199254740993/; s/250.1/9007199254740992/' codes.csv >ids.csv
run 0 logit fit ids.csv 'y ~ factor(code) - 1'
has '^factor\(code\)9007199254740993 +0.693'

# Otherwise levels have R's names, and answer to the file's spelling.
sed 's/250.10/02/; s/250.1/01/; s/401.9/10/' codes.csv >sites.csv
run 0 logit fit sites.csv 'y ~ factor(code)' --reference code=02
has '^factor\(code\)1 +-1.386'
run 0 logit fit sites.csv 'y ~ factor(code, levels = c("10", "02", "01"))' --save sites.json
run 0 logit predict sites.json <(printf 'code\n02\n')
has '^0.66666'
run 0 logit eval sites.csv --model sites.json --by code --reference-group 02
has 'Gaps: 10 minus 2 '

# pandas writes True, and a spreadsheet saves it again as TRUE. Either may be a test's result.
{ echo test,y; printf '%s\n' False,{1,0,0} True,{1,1,0}; } >logical.csv
run 0 logit fit logical.csv 'y ~ test' --save logical.json
run 0 logit predict logical.json <(printf 'test\nTRUE\n')
has '^0.66666'
run 0 logit eval logical.csv --outcome y --score test
has 'Sensitivity +66.7%'
run 0 logit eval logical.csv --outcome y --score y --by test --apply-thresholds TRUE=0.5,FALSE=2
has 'Sensitivity +66.7%'

# Options are named as they are typed, and a column that shares a name with one is left alone.
run 2 logit eval logical.csv --outcome y --score y --bands 100
has '^logit: --bands has no effect without --net-benefit or --curves$'
run 2 logit eval logical.csv --outcome y --score y --youden --cost-ratio 2
has '^logit: --youden and --cost-ratio both'
run 2 logit fit <(printf 'event\nill\nwell\n') 'event ~ 1'
has "outcome 'event' .* with --event$"
run 2 logit eval logical.csv --outcome y --score y --by test --by y
has 'give --by once$'

# A huge or tiny number does not put its whole column into exponents.
awk -F, -v OFS=, 'NR > 1 { $4 *= 10000; $6 /= 1000 } 1' "$clean" >units.csv
run 0 logit fit units.csv 'dead ~ age + thickness + ulcer' --save units.json
has '^age +[1-9]\.[0-9]{3}e-07 '
has '^ulcer +3\.[0-9]+ +1\.[0-9]+ +[78]\.[0-9]+$'
run 0 logit eval units.csv --model units.json --errors
lacks 'e\+0'
[ "$(tail -n 4 output | awk '{ print length }' | uniq | wc -l)" = 1 ] || fail "ragged columns"

# A dash is not a level unless it is a result, and advice can be typed as it stands.
{ printf '"ER\nstatus",y\n'; printf '%s\n' -,{1,0,0} pos,{1,1,0} neg,{1,0}; } >dash.csv
run 1 logit fit dash.csv 'y ~ .'
has "'-' seems to stand for no value; .* --missing.* factor\(.ER"
run 0 logit fit dash.csv 'y ~ .' --missing -
has 'missing values: 3'
run 0 logit fit <(sed 's/pos/+/' dash.csv) 'y ~ .'
run 1 logit fit dash.csv 'y ~ status'
has "did you mean 'ER status'"
run 2 logit fit dash.csv 'y ~ ER (status)'
has backquotes
run 0 logit fit logical.csv 'y ~ test' --reference Test=true
has '^testFalse +-1.386'

# The event may come from a saved model, so the message does not blame an option.
sed 's/,1$/,ill/; s/,0$/,well/' logical.csv >words.csv
run 0 logit fit words.csv 'y ~ test' --event ill --save words.json
run 2 logit eval logical.csv --model words.json
has "the event is 'ill', .* with --event$"
