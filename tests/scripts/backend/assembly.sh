#!/usr/bin/env bash
# The inline assembly and frame builtins of portable C run, and other assembly is refused by name.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

for target in x86_64 aarch64; do
    clang-22 --target="$target-linux-gnu" -w -O2 -Xclang -disable-llvm-passes -S -emit-llvm \
        "$ASSAY_ROOT/tests/data/backend/assembly.c" -o in.ll
    for level in -O0 -O2; do
        assay compile in.ll "$level" --verify -o out.o
        "$target-linux-gnu-gcc" out.o -o program
        run_on "$target" ./program || fail "line $? on $target at $level"
    done
    assay opt in.ll | llvm-as-22 -o /dev/null
done

# refused WHAT RESULT CALL
refused() {
    printf 'define %s @f(i64 %%x) {\n  %%y = call %s asm %s\n  ret %s %%y\n}\n' "$2" "$2" "$3" "$2" >odd.ll
    exits 2 assay compile odd.ll --target x86_64 -o out.o 2>errors
    grep -qF "$1" errors || fail "$3: $(<errors)"
}
# shellcheck disable=SC2016
refused 'instruction "bswap $0"' i64 '"bswap $0", "=r,0"(i64 %x)'
refused 'instruction "yield"' i64 '"yield", "=r,0"(i64 %x)'
refused 'does not set' i64 '"", "={rsp}"()'
refused 'does not set' i64 '"rdtsc", "=A"()'
refused 'constraint "={@ccz}"' i8 '"", "={@ccz}"()'
refused 'do not fit' i64 '"", "=r,r,r"(i64 %x)'
# A pointer that is tied to an int in memory would overwrite its neighbour.
echo 'int f(void) { int x; __asm__("" : "=g"(x) : "0"(&x)); return x; }' >wider.c
exits 2 assay compile wider.c -o wider.o 2>message
grep -q 'do not fit' message

# Any assembly is an unknown call to the validator.
cat >pair.ll <<'END'
define i64 @src(i64 %x) {
  %y = call i64 asm sideeffect "bswap $0", "=r,0"(i64 %x)
  %z = mul i64 %y, 2
  ret i64 %z
}
define i64 @tgt(i64 %x) {
  %y = call i64 asm sideeffect "bswap $0", "=r,0"(i64 %x)
  %z = shl i64 %y, 1
  ret i64 %z
}
END
assay validate pair.ll
sed '/@tgt/,$s/bswap/not/' pair.ll >other.ll
exits 3 assay validate other.ll
sed 's/bswap ..//; s/shl i64 %y, 1/shl i64 %y, 2/' pair.ll >wrong.ll
exits 1 assay validate wrong.ll
