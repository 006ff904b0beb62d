#!/usr/bin/env bash
# Unpacks the .deb somewhere else, and builds the documented example against it in both ways.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"
release_only

cpack --config "$ASSAY_BUILD/CPackConfig.cmake" -D CPACK_DEBIAN_COMPRESSION_TYPE=zstd >/dev/null
dpkg-deb --field assay_*.deb Depends | grep -q libz3
dpkg-deb --extract assay_*.deb root
mv root/usr .
exits 1 grep -rIlF "$ASSAY_ROOT" usr

usr/bin/assay gen --seed 1 | usr/bin/assay diff - >/dev/null
grep -q '^\.TH ASSAY 1' usr/share/man/man1/assay.1
bash -n usr/share/bash-completion/completions/assay
nm --extern-only --defined-only --format=just-symbols usr/lib/libassay.a >names
grep -qx assay_compile names
exits 1 grep -v '^assay_' names

fenced() {
    sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`/!p}" "$ASSAY_ROOT/docs/embedding.md"
}
fenced c >main.c
fenced text >expected

read -r -a flags < <(PKG_CONFIG_PATH=usr/lib/pkgconfig pkg-config --cflags --libs assay)
cc -std=c11 -Wall -Wextra -Wpedantic -Werror main.c "${flags[@]}" -o example
./example | diff - expected

cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.21)
project(example C)
find_package(assay 0.1 REQUIRED)
add_executable(example main.c)
target_link_libraries(example assay::assay)
END
cmake -G Ninja -B build -DCMAKE_PREFIX_PATH="$PWD/usr" >/dev/null
cmake --build build >/dev/null
build/example | diff - expected
