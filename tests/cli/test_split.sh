#!/usr/bin/env bash
# shellcheck source=support.sh
. "$(dirname "$0")/support.sh"

cp "$root/examples/data/melanoma.csv" m.csv
run 0 logit split m.csv dead
has '^train +123 '
has '^test +41 '
cmp m.csv "$root/examples/data/melanoma.csv"
diff <(tail -qn +2 m-{train,validation,test}.csv | sort) <(tail -n +2 m.csv | sort)

# Nothing is replaced unasked, and the input never is.
cp m-test.csv first.csv
run 3 logit split m.csv dead --seed 2
has 'm-train.csv exists'
run 3 logit split m-train.csv dead --prefix m --overwrite
has 'is the input'
run 0 logit split m.csv dead --overwrite
cmp m-test.csv first.csv
run 0 logit split m.csv dead --overwrite --seed 2 --shares 0.8,0.2
has 'm-validation.csv is from an earlier split'
run 1 cmp m-test.csv first.csv

# Odd cells, a title, a byte-order mark, CR LF and a last line with no end all survive.
top='\xef\xbb\xbfMy study\r\nid;note;x;y\r\n'
rows=('007;"a\r\n""b""";1,50;yes\r\n' '008; =1+1 ;NA;yes\r\n\r\n' '009;;1e3;no\r\n' '010;é;-0;no')
printf '%b' "$top" "${rows[@]}" >odd.csv
run 0 logit split - y --prefix odd --shares 0.5,0.5 --header-line 2 <odd.csv
found=0
for a in 0 1; do
    for b in 2 3; do
        printf '%b' "$top" "${rows[a]}" "${rows[b]}" | cmp -s - odd-train.csv || continue
        printf '%b' "$top" "${rows[1 - a]}" "${rows[5 - b]}" | cmp - odd-test.csv
        found=1
    done
done
[ "$found" = 1 ] || fail "a cell has changed"

run 2 logit split m.csv dead --prefix bad --shares 0.5,0.2
run 1 logit split m.csv daed --prefix bad
has "did you mean"
run 1 logit split odd.csv y --prefix bad --header-line 2 --shares 0.98,0.01,0.01
has 'would be empty'
run 2 logit split - dead <m.csv
[ ! -e bad-train.csv ] || fail "a failed split left a file"

# A note names an option as it is typed.
{ echo y,x && printf '0,1\n1,2\n%.0s' {1..20}; } >copies.csv
run 0 logit split copies.csv y
has 'split with --together'
