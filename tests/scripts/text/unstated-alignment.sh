#!/usr/bin/env bash
# An object without `align` has the alignment that LLVM infers for it, and no more.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

# store_module LAYOUT DEFINITION ALIGN
store_module() {
    echo "target datalayout = \"$1\""
    echo "@g = $2"
    echo "define void @f() { store i8 1, ptr @g, align $3 ret void }"
}

for layout in e e-i64:64-i128:128 e-i8:8:32-i16:16:32-i64:64 e-a:0:32; do
    for type in i8 i16 i64 i128 '[16 x i8]' '[17 x i8]' '[2 x i16]' '{ i8 }' '<{ i8, i16 }>'; do
        for linkage in internal weak; do
            definition="$linkage global $type zeroinitializer"
            store_module "$layout" "$definition" 1 >plain.ll
            opt-22 -S -passes=infer-alignment plain.ll >inferred.ll
            align=$(sed -n 's/.*store .*, align //p' inferred.ll)
            ! grep -q '^@g.*align' inferred.ll || fail "LLVM moved $definition"
            store_module "$layout" "$definition" "$align" >right.ll
            store_module "$layout" "$definition" $((2 * align)) >wrong.ll
            exits 0 assay validate plain.ll right.ll >/dev/null
            ! assay validate plain.ll wrong.ll >/dev/null || fail "$definition is over-aligned"
        done
        echo "target datalayout = \"$layout\" define void @f() { %a = alloca $type ret void }" >alloca.ll
        [[ $(assay opt -O0 alloca.ll | grep -o 'align.*') == $(opt-22 -S alloca.ll | grep -o 'align.*') ]] ||
            fail "alloca $type under $layout"
    done
done
