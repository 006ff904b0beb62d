# shellcheck shell=bash
# The real programs, for the parts that measure them. Each is one module of unoptimized IR, linked
# with a driver that neither compiler under test sees. What takes long is kept in $BENCH_OUT/real.
real=$BENCH_OUT/real
workloads=$ASSAY_ROOT/corpus/workloads

# sqlite_source: makes the amalgamation in $real/sqlite.
sqlite_source() {
    [[ ! -f $real/sqlite/sqlite3.c ]] || return 0
    mkdir -p "$real/sqlite"
    (cd "$real/sqlite" && "$SUITES/sqlite/configure" --disable-tcl && make sqlite3.c) >"$real/sqlite.log" 2>&1 ||
        fail "cannot make sqlite3.c: see $real/sqlite.log"
}

# real_sources NAME: sets `sources`, `driver` and `flags`.
real_sources() {
    local from=$SUITES/$1
    driver=$workloads/round_trip.c flags=("-D${1^^}" "-I$from" "-I$from/lib")
    case $1 in
    zlib) sources=("$from"/*.c) flags+=(-DHAVE_UNISTD_H) ;;
    bzip2) sources=("$from"/{blocksort,bzlib,compress,crctable,decompress,huffman,randtable}.c) ;;
    lz4) sources=("$from"/lib/*.c) ;;
    zstd) sources=("$from"/lib/{common,compress,decompress}/*.c) flags+=(-DZSTD_DISABLE_ASM) ;;
    lua)
        mapfile -t sources < <(printf '%s\n' "$from"/src/*.c | grep -vE '/luac?\.c$')
        touch "$real/lua5.4-deb-multiarch.h"
        driver=$from/src/lua.c
        flags=(-DLUA_USE_POSIX -DDEB_HOST_MULTIARCH='""' '-Dluai_makeseed(L)=0' "-I$real")
        ;;
    sqlite)
        sqlite_source
        sources=("$real/sqlite/sqlite3.c") driver=$from/test/speedtest1.c flags=("-I$real/sqlite")
        ;;
    *) fail "no real program is called $1" ;;
    esac
}

# real_prepare NAME TARGET: makes $real/NAME-TARGET.ll, and .driver.o beside it.
real_prepare() {
    local stem=$real/$1-$2 sources driver flags source parts=()
    [[ ! -f $stem.ll ]] || return 0
    mkdir -p "$real"
    "$ASSAY_ROOT/ci/suites" "$1"
    real_sources "$1"
    for source in "${sources[@]}"; do
        parts+=("part${#parts[@]}.ll")
        unoptimized_ir "$source" "${parts[-1]}" "--target=$2-linux-gnu" "${flags[@]}"
    done
    "$2-linux-gnu-gcc" -w -O2 "${flags[@]}" -c "$driver" -o "$stem.driver.o"
    llvm-link-22 -S "${parts[@]}" -o whole.ll
    mv whole.ll "$stem.ll"
}

# real_command NAME PROGRAM SCALE: a shell command whose output shows that PROGRAM did the work.
# A scale of 100 takes about a second.
real_command() {
    case $1 in
    lua) echo "$2 $workloads/mixed.lua $3" ;;
    sqlite) echo "$2 --verify --size $((($3 + 1) / 2)) :memory: | grep 'Verification Hash'" ;;
    bzip2) echo "$2 $((30 * $3))" ;;
    zstd) echo "$2 $((20 * $3))" ;;
    *) echo "$2 $((50 * $3))" ;;
    esac
}

# code_bytes OBJECT
code_bytes() {
    llvm-size-22 -A "$1" | awk '$1 ~ /^\.text/ { sum += $2 } END { print sum }'
}
