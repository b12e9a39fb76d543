#!/usr/bin/env bash
# faults.sh BUILD: the checks of the manual pass what is sound, and fail on each kind of fault.
# shellcheck source=../cli/support.sh
source "$(dirname "$0")/../cli/support.sh"

# page LINE...: writes page.md, with ~ for a fence.
page() { printf '%s\n' "$@" | sed 's/^~/```/' >page.md; }
blocks() { run "$1" bash "$root/tests/docs/run.sh" "$build" "$2" page.md; }

page '~sh' 'n=3' '~' '~sh' "seq \$n; echo '[a]*'" '~' '' '~text' 1 ... '[a]*' '~' '~sh not-run' false '~'
blocks 0 sh
has '^2 blocks ran'
blocks 1 python
page '~sh' true '~' '~sh' "logit fit melanoma.csv 'dead ~ agee' | cat" true '~'
blocks 1 sh
has 'page.md:4: this block failed'
has agee
for shown in 2 '?' '*' '[1]' '1...1'; do
    page '~sh' 'echo 1' '~' '~text' "$shown" '~'
    blocks 1 sh
    has 'page.md:1: this block prints something else'
done
page '~sh' true '~' '~bash' false '~'
blocks 1 sh
has "unknown kind 'bash'"
page '~sh' true '~' 'Prose.' '~text' 1 '~'
blocks 1 sh
has 'straight after'

page '~c' 'puts("a");' '~' '~text' a '~'
blocks 0 c
for statement in 'logit_fitt();' 'check(logit_fit(NULL, NULL, NULL));'; do
    page '~c' "$statement" '~' '~c' 'puts("a");' '~'
    blocks 1 c
    has 'page.md:1: this block failed'
done

page '# A heading, too' '[a](#a-heading-too) [b](page.md)'
run 0 bash "$root/tests/docs/links.sh" page.md
page '# A heading' '[a](#another) [b](other.md)'
run 1 bash "$root/tests/docs/links.sh" page.md
has 'link to #another'
has 'link to other.md'

mkdir -p tree/{docs,scripts,src/base}
cp -r "$root/include" tree
cp -r "$root/src/base/options" tree/src/base
cp "$root"/scripts/c-api* tree/scripts
cp "$root/docs/c-api.md" tree/docs
header=tree/include/liblogit/plot.h
run 0 tree/scripts/c-api
run 0 tree/scripts/c-api --check
printf '%s\n' '/** Counts. */' 'LOGIT_API int logit_count(int n);' >>$header
run 1 tree/scripts/c-api --check
has stale
printf '%s\n' 'LOGIT_API int logit_bare(void);' '/** Adds.' ' * @param m  One. */' \
    'LOGIT_API int logit_add(int n);' >>$header
run 1 tree/scripts/c-api
has 'logit_bare has no contract'
has 'logit_add has no parameter m'
