#!/usr/bin/env bash
# Users' text never commands a terminal, and files and pipes get it as it was.
# shellcheck source=support.sh
source "$(dirname "$0")/support.sh"
command -v script >/dev/null || exit 77
export LC_ALL=C

# An escape sequence, its one-character form, a backspace, and a change of direction.
odd=$'X\e[31m\xc2\x9b\b\xe2\x80\xaeY'
awk -F, -v OFS=, -v odd="$odd" 'NR == 1 { for (k = 1; k <= NF; k++) at[$k] = k }
    NR == 1 { print "dead", "age" odd, "site"; next }
    { print $at["dead"], $at["age"], NR % 2 ? odd : "plain" }' \
    "$root/examples/data/melanoma.csv" >rows.csv
run 0 logit fit rows.csv 'dead ~ .' --save model.json

commands=(
    'fit rows.csv dead~. --anova --margins --diagnostics /dev/tty --save /dev/stdout'
    'fit rows.csv dead~. --json --plot /dev/stderr'
    'predict model.json rows.csv --keep site'
    'predict model.json rows.csv --keep site --json'
    'eval rows.csv --model model.json --by site --table group_summary'
    'eval rows.csv --model model.json --by site --errors'
    'path rows.csv dead~. --n-lambdas 3 --output /dev/stdout'
    'recalibrate model.json rows.csv'
    'split rows.csv site'
    'cv rows.csv dead~. --folds 2 --json --save /dev/stdout'
    'validate rows.csv dead~. --replicates 2 --shrink'
    'report rows.csv dead~. --replicates 2 --output -'
    "fit rows.csv 'dead ~ \`$odd\`'"
    "fit rows.csv dead~. '--$odd'"
)
for command in "${commands[@]}"; do
    # Standard error is the terminal too, so the progress bar's own codes may be there.
    script -qc "logit $command" /dev/null >output </dev/null
    has 'X.+\[31m.+Y'
    lacks $'\e\\[31m|\xc2\x9b|\b|\xe2\x80\xae'
done

run 0 logit predict model.json rows.csv --keep site
grep -Fq "$odd," output || fail "a file did not get the text as it was"

# A line longer than any buffer keeps its characters.
long=$(printf '年%.0s' {1..2000})
printf 'x,dead,note\n1,0,%s\n2,1,a\n3,0,b\n' "$long" >long.csv
run 0 logit fit long.csv dead~x --save long.json
script -qc 'logit predict long.json long.csv --keep note' /dev/null </dev/null | tr -d '\r' >shown
run 0 cmp shown <(logit predict long.json long.csv --keep note)

# A number stays a number, and a formula becomes text.
numbers=('-1,5' '+1.234,5' '-1 234,5' "-1'234.5" '-2,5e-3' '-Inf' '-5%')
formulas=('-1+cmd|a' '+A1' '-SUM(1,2)' '=1,5' '@a')
{ echo 'x;note' && printf '1;%s\n' "${numbers[@]}" "${formulas[@]}"; } >notes.csv
run 0 logit predict long.json notes.csv --keep note
sed -E '1d; s/(,[^,]*){4}$//; s/"//g' output >kept
run 0 diff kept <(printf '%s\n' "${numbers[@]}" && printf "'%s\n" "${formulas[@]}")
