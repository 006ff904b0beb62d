#!/usr/bin/env bash
# validate --target and --backend: right code is proved, and code that breaks a rule never is.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

data=$ASSAY_ROOT/tests/data/machine-code

for target in x86_64 aarch64; do
    llvm-mc-22 -triple="$target-linux-gnu" -filetype=obj "$data/$target.s" -o code.o
    verdicts 1 "$data/by-hand.ll" --backend 'cat code.o' --no-search --timeout 20
    lacks '(.name | startswith("right")) != (.verdict == "proved")'
    lacks '(.name | startswith("wrong")) and .verdict != "refuted"'
    has '.name == "unsupported_instruction" and .verdict == "unsupported" and (.detail | test("crc32"))'
    has '.name == "unproved_writes_callers_frame" and (.detail | test("outside its frame"))'
    has '.name == "wrong_clobbers_register" and (.detail | test("first instruction to go wrong.*restore"))'
    has '.name == "wrong_on_one_input" and (.detail | test("mul "))'

    for name in shapes loops; do
        verdicts 0 "$data/$name.c" --target "$target" --timeout 20
        has ".target == \"$target\""
        clang-22 --target="$target-linux-gnu" -O2 -S -emit-llvm "$data/$name.c" -o "$name-$target.ll"
        verdicts 0 "$name-$target.ll" --backend 'llc-22 -O2' --timeout 20
    done
done

for name in aarch64-gisel-mask-after-or aarch64-sdag-two-compares-signalling-nan; do
    file=$ASSAY_ROOT/corpus/backend-miscompiles/$name.ll
    verdicts 1 "$file" --backend "$(sed -n 's/^; wrong: //p' "$file")" --no-search --timeout 20
    verdicts 0 "$file" --backend "$(sed -n 's/^; right: //p' "$file")" --timeout 20
done

# A lost volatile store leaves the same memory, and is not proved.
printf 'define void @f(ptr %%p) {\nstore volatile i8 1, ptr %%p\nstore volatile i8 2, ptr %%p\nret void\n}\n' >twice.ll
verdicts 2 twice.ll --backend 'sed s/volatile// | llc-22 -O2 -filetype=obj'
has '.verdict == "unsupported" and (.detail | test("volatile"))'

# The chain names its missing links.
cat >chain.c <<'END'
int twice(int x) { return x + x; }
int next(_Atomic int *p) { return ++*p; }
END
exits 2 assay validate chain.c --each-pass --target x86_64 --target aarch64 >out 2>&1
grep -q '1 of 2 functions are proved from their IR to machine code' out || fail "$(<out)"
grep -q 'next lacks x86_64 (unsupported), aarch64 (unsupported)' out || fail "$(<out)"

exits 2 assay validate chain.c --target riscv64 2>out
grep -q 'x86_64 or aarch64' out || fail "$(<out)"

# edited SCRIPT: llc, with its assembly edited by sed.
edited() {
    echo "llc-22 -O2 -mtriple=x86_64-linux-gnu -o - | sed '$1' | llvm-mc-22 -triple=x86_64-linux-gnu -filetype=obj"
}

# A fault within one segment of a loop, or in what a register carries between two, is never proved.
while read -r name script; do
    assay validate loops-x86_64.ll --function "$name" --backend "$(edited "$script")" \
        --no-search --timeout 1 --json >out || true
    jq -e '.verdict | IN("refuted", "unknown", "bounded")' out || fail "$script: $(<out)"
done <<'END'
nested s/$85,/$84,/
nested s/%r15d/%r11d/g
nested s/incq.%rbx/incb %bl/
spilled s/addsd/mulsd/
spilled s/decb.%bl/decl %ebx/;s/movl.%edi, %ebx/movb %dil, %bl/
digit_sum s/$35,/$34,/
digit_sum s/$3435973837,/$3435973836,/
END

# A wrapper for @h makes the tool read a reprint, whose symbols have other numbers.
cat >reordered.ll <<'END'
define i64 @f(i64 %x) {
  ret i64 %x
}
define i64 @twin(i64 %x) {
  ret i64 %x
}
define half @h(half %x) {
  ret half %x
}
@g = global i32 0
END
verdicts 1 reordered.ll --function f --backend "$(edited 's/^f:/f: shl %rdi;/')" --no-search
verdicts 0 reordered.ll --function twin --backend "$(edited 's/^f:/f: shl %rdi;/')"

# Other objects count on a function's alignment and linkage.
printf '@n = internal global i8 0\ndefine ptr @f() align 64 {\nret ptr @n\n}\n' >placed.ll
verdicts 0 placed.ll --backend "$(edited '')"
for script in 's/^f:/nop; f:/' /globl/d s/globl/weak/; do
    verdicts 3 placed.ll --backend "$(edited "$script")"
    has '.detail | test("definition of @f")'
done

printf 'define i64 @f(i32 %%x) {\n%%y = sext i32 %%x to i64\nret i64 %%y\n}\n' >extends.ll
verdicts 2 extends.ll --backend "$(edited 's/movslq.*/.byte 0x40, 0x63, 0xc7/')" --no-search
# No processor runs a comparison under this prefix, though Capstone reads one.
verdicts 2 extends.ll --backend "$(edited 's/movslq.*/.byte 0xf2, 0x0f, 0x2e, 0xc7; &/')" --no-search

# AVX2, from both back ends. Each edit breaks an upper part, a source or an alignment.
cat >avx.ll <<'END'
define void @f(ptr %p, ptr %q) "target-features"="+avx2" {
  %a = load <8 x i32>, ptr %p, align 16
  %b = load <8 x i32>, ptr %q, align 16
  %difference = sub <8 x i32> %a, %b
  %r = shufflevector <8 x i32> %difference, <8 x i32> poison, <8 x i32> <i32 6, i32 7, i32 0, i32 1, i32 2, i32 3, i32 4, i32 5>
  store <8 x i32> %r, ptr %p, align 16
  ret void
}
END
verdicts 0 avx.ll --target x86_64
verdicts 0 avx.ll --backend "$(edited '')"
for script in '/vpsubd/s/ymm/xmm/g' 's/vpsubd.*/&; vzeroupper/' 's/vmovdqu/vmovdqa/' '/vpsubd/s/%ymm0,/%ymm1,/'; do
    assay validate avx.ll --backend "$(edited "$script")" --no-search --json >out || true
    jq -e '.verdict | IN("refuted", "unknown")' out || fail "$script: $(<out)"
done
# AVX-512's form of an instruction, and vpblendd with a bit that makes it fault.
for bytes in '{evex} vpsubd %ymm1, %ymm1, %ymm1' '.byte 0xc4, 0xe3, 0xf5, 0x02, 0xc9, 0'; do
    verdicts 2 avx.ll --backend "$(edited "s/vpsubd.*/&; $bytes/")" --no-search
done

# A linker may merge equal entries of a section, so a load must stay within one.
printf 'define void @f(ptr %%p) {\nstore <4 x i32> splat (i32 7), ptr %%p\nret void\n}\n' >splat.ll
verdicts 0 splat.ll --backend "$(edited '')"
verdicts 2 splat.ll --backend "$(edited 's/@progbits,16/@progbits,8/')" --no-search
