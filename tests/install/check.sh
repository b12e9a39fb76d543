#!/usr/bin/env bash
# check.sh BUILD: installs it, moves the installed tree, and builds the first example against that:
# shared and static, by pkg-config and by find_package.
# shellcheck source=../cli/support.sh
source "$(dirname "$0")/../cli/support.sh"

DESTDIR=$PWD/staged run 0 cmake --install "$build" --prefix /opt/liblogit
mv staged/opt/liblogit prefix
cp "$root/examples/arrays.c" "$root/tests/install/CMakeLists.txt" .
PKG_CONFIG_PATH=$(dirname "$(find "$PWD/prefix" -name liblogit.pc)")
export PKG_CONFIG_PATH
libdir=$(pkg-config --variable=libdir liblogit)

read -ra shared_flags < <(pkg-config --cflags --libs liblogit)
read -ra static_flags < <(pkg-config --cflags --libs --static liblogit)
run 0 cc -std=c11 -Wall -Wextra -pedantic -Werror arrays.c "${shared_flags[@]}" -Wl,-rpath,"$libdir" -o shared
run 0 cc arrays.c "${static_flags[@]/#-llogit/-l:liblogit.a}" -o static
run 0 cmake -S . -B user -DCMAKE_PREFIX_PATH="$PWD/prefix"
run 0 cmake --build user

for program in ./shared ./static user/shared user/static user/from_cxx; do
    run 0 "$program"
    has '^x1 +0\.54370'
    run 0 readelf --dynamic "$program"
    if [[ $program == *static ]]; then lacks liblogit; else has 'liblogit\.so\.[0-9]+\]'; fi
done

run 0 prefix/bin/logit --version

# Without its markup and spacing, the man page has the whole help of every command.
words() { tr -d ' \n'; }
page=$(sed -e '/^\./d; s/\\&//; s/\\-/-/g; s/\\(ga/`/g; s/\\(ti/~/g; s/\\(ha/^/g; s/\\e/\\/g' \
    -e "s/\\\\(aq/'/g" prefix/share/man/man1/logit.1 | words)
while read -r command; do
    run 0 logit "${command//_/-}" --help
    [[ $page == *"$(sed 's/^Usage://; /^Options:$/d' output | words)"* ]] || fail "logit.1 lacks this help"
done < <(sed -n 's/^COMMAND(\(.*\))$/\1/p' "$root/src/cli/commands.def")

nm --dynamic --defined-only "$libdir/liblogit.so" | grep -v ' LIBLOGIT_[0-9.]*$' >exported
run 1 grep -v ' logit_[a-z_0-9]*@@LIBLOGIT_' exported
echo "The installed library works."
