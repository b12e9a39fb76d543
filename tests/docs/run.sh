#!/usr/bin/env bash
# run.sh BUILD LANGUAGE [PAGE]...: runs the sh, c, python or r blocks of these pages, or of the whole
# manual. docs/architecture.md says how a page's blocks are written.
pages=()
for page in "${@:3}"; do pages+=("$(realpath "$page")"); done
# shellcheck source=../cli/support.sh
source "$(dirname "$0")/../cli/support.sh"
language=$2
[ ${#pages[@]} -gt 0 ] || pages=("$root/README.md" "$root"/docs/*.md)
mark=@@block

# shellcheck disable=SC2317
run_c() {
    {
        echo '#include "example.h"'
        echo '#include <string.h>'
        if grep -q '^int main' "$1"; then cat "$1"; else echo "int main(void) { $(<"$1")"$'\n}'; fi
    } >"$1.c"
    # shellcheck disable=SC2086
    "${CC:-cc}" ${CFLAGS:-} -Wall -Wextra -Werror -I"$root/include" -I"$root/examples" "$1.c" \
        -L"$build" -llogit -lm -Wl,-rpath,"$build" -o "$1.out" && "$1.out"
}
export -f run_c
export build

# One program for the page, which prints a mark with its line before each block.
program() {
    for line in "$@"; do
        case $language in
        sh) echo "echo $mark $line" && cat "../$line.code" ;;
        c) echo "echo $mark $line; run_c ../$line.code" ;;
        python) echo "print('$mark $line')" && cat "../$line.code" ;;
        r) echo "writeLines('$mark $line')" && cat "../$line.code" ;;
        esac
    done
}

interpret() {
    case $language in
    sh | c) bash -euo pipefail "$1" ;;
    python) "${PYTHON:-python3}" -u "$1" ;;
    r) Rscript "$1" ;;
    esac
}

# matches SHOWN PRINTED: line for line, where "..." stands for any text. Spaces that end a line
# do not count.
matches() {
    local pattern
    pattern=$(sed 's/[][\\*?()+@!|]/\\&/g; s/\.\.\./*/g' "$1")
    # shellcheck disable=SC2053
    [[ $(sed 's/ *$//' "$2") == $pattern ]]
}

# Runs in an empty folder. The blocks see the example data there, and also by its path in the tree.
run_page() {
    local page=$1 lines status=0
    awk -v language="$language" -f "$root/tests/docs/extract.awk" "$page" >lines || return
    mapfile -t lines <lines
    [ ${#lines[@]} -gt 0 ] || return 0
    n_blocks=$((n_blocks + ${#lines[@]}))
    mkdir -p work/examples
    cp "$root"/examples/data/*.csv work
    cp -r "$root/examples/data" work/examples
    ln -s "$build" work/build
    (cd work && program "${lines[@]}" >../program && interpret ../program) </dev/null >all 2>&1 ||
        status=$?
    awk -v mark=$mark 'BEGIN { file = "0.printed" }
        $1 == mark { file = $2 ".printed"; printf "" >file; next }
        { print >file }' all
    if [ $status != 0 ]; then
        line=$(sed -n "s/^$mark //p" all | tail -n 1)
        echo "$page:${line:-0}: this block failed:"
        tail -n 20 "${line:-0}.printed"
        return 1
    fi
    for line in "${lines[@]}"; do
        if [ ! -f "$line.shown" ] || matches "$line.shown" "$line.printed"; then continue; fi
        echo "$page:$line: this block prints something else:"
        diff "$line.shown" "$line.printed"
        status=1
    done
    return $status
}

n_blocks=0 failed=0
for page in "${pages[@]}"; do
    cd "$(mktemp -d -p "$scratch")"
    run_page "$page" || failed=1
done
[ $n_blocks -gt 0 ] || { echo "There is no block in '$language'." && failed=1; }
[ $failed = 1 ] || echo "$n_blocks blocks ran."
exit $failed
