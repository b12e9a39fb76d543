#!/usr/bin/env bash
# subdirectory.sh BUILD: in BUILD/subdirectory, builds a project that takes liblogit by
# add_subdirectory. To save a build, it uses clang with warnings as errors, and runs the tests too.
# shellcheck source=../cli/support.sh
source "$(dirname "$0")/../cli/support.sh"

user=$build/subdirectory
CC=clang CXX=clang++ run 0 cmake -S "$root/tests/install/subdirectory" -B "$user" \
    -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_FLAGS_RELEASE=-O1 \
    -DLOGIT_WERROR=ON -DLOGIT_BUILD_TESTS=ON
run 0 cmake --build "$user" --parallel "$(nproc)"

for program in shared static; do
    run 0 "$user/$program"
    has '^x1 +0\.54370'
done
(cd "$user/liblogit" && ctest --output-on-failure --parallel "$(nproc)" --exclude-regex 'layers|docs')
