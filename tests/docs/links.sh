#!/usr/bin/env bash
# links.sh [PAGE]...: checks that the links of these pages, or of the whole manual, lead to a file and
# to a heading. Without a PAGE, also that the README leads to every page.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
failed=0

prose() { awk '/^```/ { inside = !inside; next } !inside' "$1"; }
# As GitHub makes them.
anchors() { prose "$1" | sed -En 's/^#+ //p' | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'; }

if [ $# = 0 ]; then
    for page in "$root"/docs/*.md; do
        grep -qF "(docs/${page##*/})" "$root/README.md" && continue
        echo "README.md has no link to docs/${page##*/}"
        failed=1
    done
    set -- "$root/README.md" "$root"/docs/*.md
fi

for page in "$@"; do
    while IFS='#' read -r file anchor; do
        target=$page
        [ -z "$file" ] || target=$(dirname "$page")/$file
        if [ -e "$target" ] && { [ -z "$anchor" ] || grep -qxF -- "$anchor" <(anchors "$target"); }; then
            continue
        fi
        echo "$page: a broken link to $file${anchor:+#$anchor}"
        failed=1
    done < <(prose "$page" | grep -Eo '\]\([^) ]+\)' | sed -E '/^..https?:/d; s/^..//; s/.$//')
done
exit $failed
