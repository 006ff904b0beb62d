#!/usr/bin/env bash
# Model-written cases from LLVM's Language Reference. Each file's first lines say what is right.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

cases=$ASSAY_ROOT/tests/data/verdicts
# Wrong, but the interpreter cannot show it.
undecided='/(call-attribute-argument|callee-null-valid|loop-undef-c|noalias-bytes|volatile-captures|willreturn-loop|declaration(-c)?|mustprogress-recursion|new-callee'
undecided+='|allockind|allocsize|dead-locals-compared|returned-local|function-prefix|refused-(reader|caller)|new-nounwind|delete-nofree|lock-nosync|malloc-zeroed|declaration-address|thread-local-model'
undecided+='|pure-freeze|writable-added|comdat-(kind|dropped)|dll-export)\.'

for search in --json --no-search; do
    assay validate "$cases"/*.{wrong,right}.ll --json --timeout 1 "$search" >out.json || true
    lacks '(.file | endswith(".wrong.ll")) and .verdict == "proved"'
    lacks '(.file | endswith(".right.ll")) and .verdict == "refuted"'
    lacks '(.file | test("call-answer|masked-pointer|mustprogress-callee.right")) and .verdict != "proved"'
done
exits 1 assay validate "$cases"/*.wrong.ll --json --timeout 5 >out.json
jq -c --arg undecided "$undecided" 'select(.verdict != "refuted" and (.file | test($undecided) | not))' out.json |
    exits 1 grep .
has '.name == "src_dbl" and (.compared | contains("@tgt_dbl"))'

for before in "$cases"/*.before.ll; do
    code=0
    assay validate "$before" "${before/.before./.after.}" --timeout 5 || code=$?
    case $before in
    */dead-internal.*) ((code == 0)) ;;
    *) ((code == 1)) || { [[ $before =~ $undecided ]] && ((code == 2 || code == 3)); } ;;
    esac || fail "$before: exit $code"
done

# An argument may be undef unless that is assumed away.
exits 1 assay validate "$ASSAY_ROOT"/corpus/miscompiles/undef-argument-used-twice.wrong.ll
exits 0 assay validate "$ASSAY_ROOT"/corpus/miscompiles/undef-argument-used-twice.wrong.ll --no-undef

exits 3 assay diff "$cases/diff-address-reuse.c"
exits 0 assay diff "$cases"/diff-{extern-inline.c,label-difference.c,offset-outside-global.ll,unmodelled-libc.c}
exits 0 assay diff "$cases/diff-stubbed-call.c" >out
grep -q 'a stand-in for @pack' out
exits 0 assay validate --each "$cases"/{fresh-object-private,static-never-written}.c --optimizer 'opt-22 -S -O2'
exits 0 assay validate "$cases/validate-malloc-attribute.c"

# A program that fails after a stand-in is not blamed.
cat >name.c <<'C'
const char *name_of(int);
int main(void) { return name_of(1)[1000]; }
C
exits 2 assay diff name.c >out
grep -q 'after a call of @name_of' out

# Neither a pass that changes the meaning on purpose is accused, nor the inliner's way of deleting.
cat >passes.ll <<'IR'
; RUN: opt -S -passes=internalize %s
; RUN: opt -S -passes='cgscc(inline),globaldce' %s
$inner = comdat any
define linkonce_odr void @inner() comdat {
  ret void
}
define void @outer() {
  call void @inner()
  ret void
}
IR
exits 3 assay validate passes.ll --run-lines --optimizer opt-19 --no-cache >out
grep -q 'changes the meaning on purpose' out

# The source breaks `writeonly`, so it cannot accuse a target that relies on it.
cat >reads.ll <<'IR'
declare i64 @strlen(ptr)
define i64 @src() {
  %a = alloca [8 x i8]
  store i8 0, ptr %a
  %n = call i64 @strlen(ptr writeonly %a)
  ret i64 %n
}
define i64 @tgt() {
  %a = alloca [8 x i8]
  %n = call i64 @strlen(ptr writeonly %a)
  ret i64 %n
}
IR
assay validate reads.ll --json >out.json || true
has '.verdict == "proved" or .verdict == "unknown"'

# Poison may be refined to a pointer that the function says it does not capture.
cat >leak.ll <<'IR'
define ptr @src(ptr captures(none) %p) {
  ret ptr poison
}
define ptr @tgt(ptr captures(none) %p) {
  ret ptr %p
}
IR
assay validate leak.ll --json >out.json || true
has '.verdict == "proved" or .verdict == "unknown"'

# What all callers of an internal function pass, and ignore, is known only from the whole module.
cat >callers.ll <<'IR'
@sink = global i32 0
define internal i32 @inner(i32 noundef %x) noinline {
  %small = icmp ult i32 %x, 16
  %y = select i1 %small, i32 %x, i32 99
  store i32 %y, ptr @sink
  ret i32 %y
}
define void @outer(i32 noundef %x) {
  %low = and i32 %x, 15
  call i32 @inner(i32 %low)
  ret void
}
IR
narrow='s/@inner(i32 noundef/& range(i32 0, 16)/; s/store i32 %y/store i32 %x/; s/ret i32 %y/ret i32 poison/'
assay validate callers.ll --optimizer "sed '$narrow'" --function inner --json >out.json
has '.name == "inner" and .verdict == "proved"'
sed -i 's/%x, 15/%x, 31/' callers.ll
assay validate callers.ll --optimizer "sed '$narrow'" --function inner --json >out.json || true
has '.name == "inner" and (.verdict == "refuted" or .verdict == "unknown")'

# unproved EDIT: some function of callers.ll has no proof against its edited form.
unproved() {
    assay validate callers.ll --optimizer "sed '$1'" --json >out.json || true
    has '.verdict == "refuted" or .verdict == "unknown"'
}
cat >callers.ll <<'IR'
define internal i32 @g(i32 %x) noinline {
  %h = mul i32 %x, 1234577
  %rare = icmp eq i32 %h, 987654321
  %z = zext i1 %rare to i32
  ret i32 %z
}
define i32 @f(i32 %x) {
  %r = call i32 @g(i32 %x)
  ret i32 %r
}
IR
unproved 's/@g(i32 %x) no/@g(i32 range(i32 0, 8) %x) no/; s/ret i32 %z/ret i32 0/'
unproved 's/internal/& range(i32 0, 1)/; s/ret i32 %z/ret i32 poison/; s/ret i32 %r/ret i32 0/'
sed -i 's/call i32 @g(i32 %x/call i32 @g(i32 5/' callers.ll
assay validate callers.ll --optimizer "sed 's/%x, 1234577/1234577, %x/'"

# LLVM's own tests: a vector library, a callback, a pass that prints no dump, a vector of addresses.
cat >unaccused.ll <<'IR'
; RUN: opt -passes=attributor -S %s
; RUN: opt -passes=inject-tli-mappings,loop-vectorize -vector-library=Accelerate -force-vector-width=4 -S %s
; RUN: opt -safe-stack -S %s
target triple = "x86_64-unknown-linux-gnu"
declare !callback !0 void @broker(ptr, ptr)
declare float @floorf(float) nounwind memory(none)
declare void @keep(ptr)
define internal ptr @back(ptr %p) {
  ret ptr %p
}
define void @start() safestack {
  %local = alloca [8 x i8]
  call void @keep(ptr %local)
  call void @broker(ptr @back, ptr null)
  ret void
}
define void @floors(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%j, %loop]
  %at = getelementptr float, ptr %p, i64 %i
  %x = load float, ptr %at
  %y = call float @floorf(float %x)
  store float %y, ptr %at
  %j = add i64 %i, 1
  %more = icmp ult i64 %j, 8
  br i1 %more, label %loop, label %done
done:
  ret void
}
!0 = !{!1}
!1 = !{i64 0, i64 1, i1 false}
IR
exits 3 assay validate unaccused.ll --run-lines --optimizer opt-19 --no-cache --timeout 0.5 >out
printf 'define ptr @f(ptr %%p) {\n%%q = getelementptr i8, ptr %%p, i64 1\nret ptr %%q\n}\n' >lane.ll
assay validate lane.ll --optimizer "sed 's/%q = .*/%v = getelementptr i8, ptr %p, <1 x i64> <i64 1>\n%q = extractelement <1 x ptr> %v, i64 0/'"

# A declaration that promises less is of the same function.
printf 'declare range(i8 0, 3) i8 @g(i8 returned)\ndefine i8 @f() {\n%%x = call i8 @g(i8 1)\nret i8 %%x\n}\n' >less.ll
for promise in returned 'returned//; s/range(i8 0, 3)'; do
    assay validate less.ll --optimizer "sed 's/$promise//'"
done
printf '@g = external global i64, align 8\ndefine i64 @f() {\n%%x = load i64, ptr @g, align 8\nret i64 %%x\n}\n' >less.ll
assay validate less.ll --optimizer "sed '1s/align 8/align 1/'" --json >out.json || true
has '.verdict == "proved" or .verdict == "unknown"'

# A module without a layout is read under the one that the tool takes from its target.
printf '; RUN: opt -mtriple=x86_64-- -loop-reduce %%s\ndefine void @f(ptr %%p) {\nstore i64 1, ptr %%p\nret void\n}\n' >bare.ll
assay validate bare.ll --optimizer 'opt-19 -S -mtriple=x86_64--'
opt-19 -S -mtriple=x86_64-- bare.ll -o laid-out.ll
assay validate bare.ll laid-out.ll
assay validate bare.ll --run-lines --optimizer opt-19 --no-cache
exits 1 assay validate bare.ll --optimizer "opt-19 -S -mtriple=x86_64-- | sed 's/align 8/align 16/'"

# The vectorizer may call a vector variant, and may reorder a sum when it is forced.
cat >permitted.ll <<'IR'
; RUN: opt -passes=loop-vectorize -force-vector-width=4 -force-vector-interleave=1 %s
declare i64 @scalar(i64) nounwind
declare <4 x i64> @vector(<4 x i64>)
define void @variant(ptr noalias %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%j, %loop]
  %x = call i64 @scalar(i64 %i) "vector-function-abi-variant"="_ZGV_LLVM_N4v_scalar(vector)"
  %at = getelementptr i64, ptr %p, i64 %i
  store i64 %x, ptr %at
  %j = add i64 %i, 1
  %more = icmp ult i64 %j, 8
  br i1 %more, label %loop, label %done
done:
  ret void
}
define float @sum(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%j, %loop]
  %sum = phi float [0.0, %entry], [%next, %loop]
  %at = getelementptr float, ptr %p, i64 %i
  %x = load float, ptr %at
  %next = fadd float %sum, %x
  %j = add i64 %i, 1
  %more = icmp ult i64 %j, 8
  br i1 %more, label %loop, label %done
done:
  ret float %next
}
IR
verdicts 3 permitted.ll --run-lines --optimizer opt-19 --timeout 0.5
lacks '.verdict == "proved"'

# A label that no branch reaches may lose its address, but the rest of its table must stay.
cat >labels.ll <<'IR'
@table = constant {ptr, i64} {ptr blockaddress(@f, %unused), i64 77}
define void @f() {
  ret void
unused:
  ret void
}
IR
exits 3 assay validate labels.ll --optimizer 'opt-22 -S -passes=simplifycfg'
exits 1 assay validate labels.ll --optimizer 'opt-22 -S -passes=simplifycfg | sed s/77/78/'

# A vtable whose calls are all in sight may lose a slot that none of them loads.
cat >vtable.ll <<'IR'
@vtable = hidden constant [1 x ptr] [ptr @method], !type !0, !vcall_visibility !1
define internal void @method() {
  ret void
}
!llvm.module.flags = !{!2}
!0 = !{i64 0, !"Shape"}
!1 = !{i64 2}
!2 = !{i32 1, !"Virtual Function Elim", i32 1}
IR
verdicts 3 vtable.ll --each-pass --no-cache --optimizer 'opt-22 -S -passes=globaldce'
lacks '.verdict == "refuted"'
verdicts 3 vtable.ll --optimizer 'opt-22 -S -passes=globaldce'
lacks '.verdict == "refuted"'

# The inliner empties a function that only debug information still names.
cat >described.ll <<'IR'
define void @caller() {
  call void @apply(ptr @dead)
  ret void
}
define linkonce_odr void @apply(ptr %f) {
    #dbg_value(ptr %f, !1, !DIExpression(), !DILocation(scope: !2))
  call void %f()
  ret void
}
define linkonce_odr void @dead() {
  ret void
}
!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!3}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = !DILocalVariable(name: "f", scope: !2)
!2 = distinct !DISubprogram(spFlags: DISPFlagDefinition, unit: !3)
!3 = distinct !DICompileUnit(language: DW_LANG_C, file: !DIFile(filename: "a.c", directory: ""))
IR
verdicts 3 described.ll --each-pass --no-cache --optimizer 'opt-19 -S -passes=inline'
lacks '.name == "dead"'

# No unknown call sees what a noalias argument holds, in a sparse object either.
cat >call-slot.ll <<'IR'
; assay-replay: {"version":1,"kind":"wrong-value","engine":"interp","level":0,"backend_level":0,"function":"f","witness":"v1 memory arg=ptr:0#1 object=0,10,0 sparse=4000000000000000,0 bytes= object=8,1,0 sparse=0,1 bytes= answer=0,1 given= gives="}
define void @f(ptr noalias writable dead_on_unwind align 8 dereferenceable(8) %a0) {
b0:
  %v0 = alloca i64, align 8
  call void @callee(ptr %v0)
  %v1 = load i64, ptr %v0, align 8
  store i64 %v1, ptr %a0, align 8
  ret void
}
define void @callee(ptr %a0) {
b0:
  store i64 1, ptr %a0, align 4
  call void @j()
  ret void
}
declare void @j()
IR
assay diff call-slot.ll --optimizer 'opt-22 -S -passes=memcpyopt'
