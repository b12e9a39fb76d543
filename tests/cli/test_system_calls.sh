#!/usr/bin/env bash
# Only src/base/os and src/cli/system_*.c use more of the system than ISO C.
# shellcheck source=support.sh
source "$(dirname "$0")/support.sh"

iso=(assert ctype errno fenv float inttypes limits locale math setjmp signal stdalign stdarg
    stdatomic stdbool stddef stdint stdio stdlib string time)
others='liblogit/\w+|sleef|jansson|utf8proc|readstat|zlib|unzip|expat|immintrin|cpuid|fast_float/\w+'
mapfile -t portable < <(cd "$root" && find src -type f ! -path 'src/base/os/*' ! -path 'src/cli/system_*')

foreign_headers() {
    (cd "$root" && grep -HP "#\s*include <(?!(($(IFS='|' && echo "${iso[*]}")|$others)\.h|cmath)>)" "$@")
}
run 0 foreign_headers src/base/os/posix/files.c

# ISO C's headers declare more under _GNU_SOURCE, so the objects' symbols are checked too: those that
# the C library defines, and that its headers do not declare in strict C11.
printf '#include <%s.h>\n' "${iso[@]}" | cc -std=c11 -E - | grep -oE '\w+' | sort -u >declared
mapfile -t libraries < <(ldd "$build/logit" "$build/liblogit.so" | grep -oE '/\S*/lib[cm]\.so\S*')
[ ${#libraries[@]} -gt 0 ] || exit 77
# Compilers make calls of their own to the last few.
nm -D --defined-only "${libraries[@]}" | awk '{ sub(/@.*/, "", $3); print $3 }' |
    grep -vxE '_.*|bcmp|stpcpy|sincos|exp10' | sort -u | comm -23 - declared >extensions

foreign_calls() {
    local source objects=()
    for source; do
        [[ $source != *.c ]] || objects+=("$build"/CMakeFiles/logit_*.dir/"$source".o)
    done
    nm -Au "${objects[@]}" >undefined || return 2
    awk 'NR == FNR { known[$1]; next } $NF in known { print; found = 1 } END { exit !found }' \
        extensions undefined
}
in_portable_files() { "$1" "${portable[@]}"; }
run 1 in_portable_files foreign_headers
run 1 in_portable_files foreign_calls
run 0 foreign_calls src/base/os/posix/threads.c

# Nothing in src/base/os depends on the rest, and only the thread pool sees the system's types.
run 1 grep -rnP '#include "(?!base/os/)' "$root/src/base/os"
run 1 grep -rnE '#include "base/os/(threads\.h|\w+/)' "$root/src" \
    --exclude-dir=os --exclude=thread_pool.c
