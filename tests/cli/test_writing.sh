#!/usr/bin/env bash
# Every command reports a full disk or a closed pipe, and leaves earlier files as they were.
# shellcheck source=support.sh
source "$(dirname "$0")/support.sh"

cp "$root/examples/data/melanoma.csv" rows.csv
run 0 logit fit rows.csv dead~age+ulcer --save model.json
printing=(
    'fit rows.csv dead~age'
    'predict model.json rows.csv'
    'eval rows.csv --model model.json'
    'path rows.csv dead~age --n-lambdas 3'
    'recalibrate model.json rows.csv'
    'split rows.csv dead --overwrite'
    'cv rows.csv dead~age --folds 2'
    'validate rows.csv dead~age --replicates 2'
    'sample-size --parameters 3 --prevalence 0.2'
    'impute rows.csv dead~age --impute 2'
    'describe rows.csv dead~age'
    'effects rows.csv dead~age --html'
    'screen rows.csv dead~1 --each age'
    'nomogram model.json'
    'export model.json --to c'
)
report='report rows.csv dead~age --replicates 2'

run 0 logit --help
mapfile -t commands < <(sed -n 's/^  \([a-z-]\+\) .*/\1/p' output)
for command in "${commands[@]}"; do
    [[ " ${printing[*]} $report" == *" $command "* ]] || fail "add $command to this test"
done

# Descriptor 4 is a pipe whose only reader has gone.
mkfifo pipe
# shellcheck disable=SC2094
exec 3<>pipe 4>pipe 3<&-
for command in "${printing[@]}" "${printing[0]} --json" "$report --output -" --help 'fit --help'; do
    run 3 bash -c "logit $command >/dev/full"
    has 'cannot write the output: No space'
    run 3 bash -c "logit $command >&4"
    has 'cannot write the output: Broken pipe'
done

# A limit in KiB on the size of files stands in for a full disk. Messages go through a pipe.
with_room() { bash -c "ulimit -f $1 && exec logit $2" 2>&1 | cat; }

keeps_files() {
    local before
    before=$(find kept -type f -exec cksum {} +)
    run 3 with_room "$@"
    has 'cannot write .*File too large'
    [ "$(find kept -type f -exec cksum {} +)" = "$before" ] || fail "'$2' changed a file"
}

mkdir kept
for ending in json csv svg html xlsx; do echo earlier >kept/file.$ending; done
keeps_files 0 "${printing[0]} --save kept/file.json"
keeps_files 0 "${printing[0]} --save kept/new.json"
keeps_files 1 "${printing[0]} --diagnostics kept/file.csv"
keeps_files 1 "${printing[0]} --solver gd --history kept/file.csv"
keeps_files 1 "${printing[1]} --output kept/file.csv"
keeps_files 0 "${printing[3]} --output kept/file.csv"
keeps_files 0 "${printing[4]} --save kept/file.json"
keeps_files 0 "${printing[6]} --save kept/file.json"
keeps_files 0 "${printing[7]} --save kept/file.json"
keeps_files 1 "${printing[9]} --output kept/file.csv"
keeps_files 1 "export model.json --to excel --output kept/file.xlsx"
keeps_files 1 "$report --output kept/file.html"
for command in "${printing[0]}" "${printing[2]}" "${printing[3]}" "${printing[6]} --alpha 1" \
    "${printing[7]}"; do
    keeps_files 0 "$command --plot kept/file.svg"
done

# There is room for the new training part, but not for the test part.
run 0 logit split rows.csv dead --prefix kept/part
keeps_files 2 'split rows.csv dead --prefix kept/part --overwrite --shares 0.1,0.9'
has part-test.csv

# A signal that comes while a draft of patients' rows exists waits until that is in its place.
awk 'BEGIN { print "y,x"; for (i = 0; i < 1000000; i++) print i % 2 "," i }' >long.csv
for signal in TERM HUP; do
    env --default-signal logit split long.csv y --prefix "$signal" >output &
    until compgen -G '.logit-*' >/dev/null || ! kill -0 $! 2>/dev/null; do :; done
    kill -s "$signal" $! 2>/dev/null || true
    wait $! 2>/dev/null || [ "$(kill -l $?)" = "$signal" ] || fail "SIG$signal was not the cause"
    ! compgen -G '.logit-*' >output || fail "SIG$signal left a draft"
    [ "$(cat "$signal"-*.csv | wc -l)" = 1000003 ] || fail "SIG$signal left the parts unfinished"
done

# It does not wait for a pipe that no one reads.
mkfifo unread-test.csv
run 124 timeout -k 20 1 logit split long.csv y --prefix unread --overwrite
! compgen -G '.logit-*' >output || fail "a draft was left"
