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
has "line 208 .*last.line"
run 0 logit fit notes.csv "$formula" --json --last-line 207
same
