#!/usr/bin/env bash
# subdirectory.sh BUILD: in BUILD/subdirectory, builds a project that takes liblogit by
# add_subdirectory. To save a build, it uses clang with warnings as errors, and runs the tests of
# what compilers do differently: kernels, and reading and writing numbers.
# shellcheck source=../cli/support.sh
source "$(dirname "$0")/../cli/support.sh"

user=$build/subdirectory
CC=clang CXX=clang++ run 0 cmake -S "$root/tests/install/subdirectory" -B "$user" \
    -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_FLAGS_RELEASE=-O1 \
    -DLOGIT_WERROR=ON -DLOGIT_BUILD_TESTS=ON
tests=(test_kernels test_family test_fit test_csv test_number_text)
run 0 cmake --build "$user" --parallel "$(nproc)" --target shared static logit_command "${tests[@]}"

for program in shared static; do
    run 0 "$user/$program"
    has '^x1 +0\.54370'
done
for test in "${tests[@]}"; do run 0 "$user/liblogit/tests/$test"; done
