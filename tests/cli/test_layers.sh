#!/usr/bin/env bash
# Each folder of src/ includes and calls only those in its own row of docs/architecture.md, or above.
# shellcheck source=support.sh
source "$(dirname "$0")/support.sh"

# shellcheck disable=SC2016 # the backquotes are Markdown's
sed -n '/^## Layers/,/^## [^L]/p' "$root/docs/architecture.md" | grep -Eo '^\| `[^|]*' |
    grep -Eno '[a-z/]+' | tr : ' ' >layers
mapfile -t sources < <(cd "$root/src" && find . -name '*.[ch]' -o -name '*.cpp' | cut -c 3-)
run 0 diff <(cut -d ' ' -f 2 layers | sort) <(dirname "${sources[@]}" | sort -u)

# Lines of "FILE defines NAME" and "FILE uses NAME", where a header's name is its path.
for source in "${sources[@]}"; do
    echo "$source defines $source"
    sed -En "s|^#include \"(.*/.*\.h)\".*|$source uses \1|p" "$root/src/$source"
    for object in "$build"/CMakeFiles/logit_{core,baseline}.dir/src/"$source".o; do
        [ ! -f "$object" ] || nm --extern-only --portability "$object" |
            awk -v file="$source" '{ print file, ($2 == "U" ? "uses" : "defines"), $1 }'
    done
done >facts
grep -q ' uses lg_set_error$' facts || fail "no calls were found"

# shellcheck disable=SC2016 # the dollars are awk's
run 0 awk '
    function layer_of(file) { sub(/\/[^\/]*$/, "", file); return layer[file] }
    FILENAME == "layers" { layer[$2] = $1; next }
    $2 == "defines" { home[$3] = $1; next }
    { user[++n] = $1; used[n] = $3 }
    END {
        for (k = 1; k <= n; k++)
            if (used[k] in home && layer_of(home[used[k]]) > layer_of(user[k])) {
                print user[k], "uses", used[k], "from", home[used[k]]
                bad = 1
            }
        exit bad
    }' layers facts

# The command has only the public headers.
run 1 grep -rnP '#include "(?!formats/|\.\./\w+\.h).*/' "$root/src/cli"
