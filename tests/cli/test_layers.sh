#!/usr/bin/env bash
# Each directory of src/ includes only itself and those above it in docs/architecture.md.
# shellcheck source=support.sh
source "$(dirname "$0")/support.sh"

# shellcheck disable=SC2016 # the backquotes are Markdown's
mapfile -t layers < <(sed -n '/^## Layers/,/^## [^L]/p' "$root/docs/architecture.md" |
    grep -Eo '^\| `[^|]*' | grep -Eo '[a-z]+')
run 0 diff <(printf '%s\n' "${layers[@]}" | sort) <(ls "$root/src")

allowed=
for layer in "${layers[@]}"; do
    allowed+="|$layer"
    run 1 grep -rnP "#include \"(?!(${allowed#|})/)[^\"]*/" "$root/src/$layer"
done

# The command has only the public headers.
run 1 grep -rn '#include ".*/' "$root/src/cli"
