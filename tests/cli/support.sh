# shellcheck shell=bash
# Sourced by each test, whose one argument is the build directory. Tests run in a scratch directory.
set -euo pipefail

build=$(cd "$1" && pwd)
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
export root PATH="$build:$build/examples:$PATH"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    echo "FAILED: $1" >&2
    cat output >&2
    exit 1
}

# run STATUS COMMAND...: checks the exit status, and keeps both streams in the file "output".
run() {
    local expected=$1 status=0
    shift
    "$@" >output 2>&1 || status=$?
    [ "$status" = "$expected" ] || fail "'$*' exited with $status, not $expected"
}

# except_on_windows REASON: fails, and says that a part is skipped, under scripts/check-windows.
except_on_windows() {
    [ -z "${LOGIT_TEST_ON_WINDOWS:-}" ] || ! echo "skipped a part: $1"
}

# has PATTERN, lacks PATTERN: checks the last output with an extended regular expression.
has() { grep -Eq -- "$1" output || fail "no match for '$1'"; }
lacks() { ! grep -Eq -- "$1" output || fail "a match for '$1'"; }

# same_model FILE FILE: the two have the same text, and numbers within 1e-9.
same_model() {
    # Rows that are streamed, or in partitions, leave no record of their case mix.
    local bare='/^  "case_mix"/,/^  }/d; s/,$//'
    paste <(sed "$bare" "$1") <(sed "$bare" "$2") | awk -F '\t' '
        function number(line) { sub(/^.*[ :] /, "", line); return line + 0 }
        function size(x) { return x < 0 ? -x : x }
        $1 == $2 || $1 ~ /"iterations"/ { next }
        !number($1) || size(number($1) - number($2)) > 1e-9 * size(number($1)) + 1e-11 { print; bad = 1 }
        END { exit bad || NR < 10 }' >output || fail "$1 and $2 differ"
}
