#!/usr/bin/env bash
# validate -p reads a compilation database, and --run-lines a test's own commands.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

mkdir -p 'my project/include' 'my project/build'
cd 'my project'
echo '#define SCALE 3' >include/scale.h
printf '#include "scale.h"\nint NAME(int x) { int y = x; return y * SCALE; }\n' >a.c
echo 'int b(int x) { int y = x; return y - x; }' >b.cc
jq -n --arg directory "$PWD/build" '[
    {$directory, file: "../a.c",
     command: "ccache clang-22 -O1 -g -I../include \"-DNAME=first\" -MD -MF a.d -o a.o -c ../a.c"},
    {$directory, file: "../b.cc", arguments: ["clang-19", "-O1", "-c", "../b.cc", "-ob.o"]},
    {$directory, file: "../c.S", command: "cc -c ../c.S"}]' >build/compile_commands.json

verdicts 0 -p build
has '.name == "first" and .pass == "SROAPass" and (.file | endswith("a.c"))'
has '.name == "_Z1bi" and .pass == null and .verdict == "proved"'
[[ $(ls build) == compile_commands.json ]] || fail "the build folder was written to"

# A header is part of what the cache goes by.
echo '#define NAME second' >>include/scale.h
verdicts 0 -p build a.c
has '.name == "second"'
! grep -q _Z1bi out.json || fail "b.cc was not asked for"

verdicts 1 -p build/compile_commands.json b.cc --optimizer "opt-22 -S -passes=sroa | sed 's/= sub /= add /'"
verdicts 2 -p build other.c
grep -q 'has no entry for other.c' messages
echo 'int broken(' >>a.c
verdicts 2 -p build
has '.verdict == "unsupported" and (.name | endswith("a.c"))'
has '.name == "_Z1bi" and .verdict == "proved"'
echo '[{' >build/compile_commands.json
verdicts 2 -p build
grep -q 'compile_commands.json:2:' messages

cat >test.ll <<'IR'
; RUN: opt < %s -passes=instcombine -S | FileCheck %s
; RUN: opt -S -mtriple=aarch64 \
; RUN:     -passes='early-cse<memssa>' %s -o - | FileCheck %s --check-prefix=CSE
; RUN: touch ran && opt %s
define i8 @f(i8 noundef %x) {
  %a = add i8 %x, 1
  %b = add i8 %a, 1
  ret i8 %b
}
IR
verdicts 0 test.ll --run-lines --optimizer opt-22
has '.run == "opt -passes=instcombine" and .steps == 1 and .verdict == "proved"'
has '(.run | test("early-cse")) and .changed == false'
[[ ! -e ran ]] || fail "a command other than opt was run"
verdicts 1 test.ll --run-lines --optimizer "opt-22 | sed 's/%x, 2/%x, 3/'"
tail -5 test.ll >plain.ll
verdicts 2 plain.ll --run-lines --optimizer opt-22
has '.detail | test("no RUN line")'

# Without steps too, every file has a verdict, and a refused function counts only if it changed.
echo 'define i32 @f( {' >bad.ll
verdicts 2 bad.ll missing.ll plain.ll --junit out.xml
has '.file == "bad.ll" and .verdict == "unsupported" and (.detail | test("bad.ll:1:"))'
has '.file == "missing.ll" and .verdict == "unsupported"'
grep -q 'errors="2"' out.xml
verdicts 1 plain.ll --junit out.xml --optimizer "awk '/add i8/ { system(\"kill -SEGV \$PPID\") } 1'"
has '.name == "plain.ll" and .failure == "crash"'
grep -q 'failures="1"' out.xml
cat >>plain.ll <<'IR'
define <vscale x 1 x i8> @refused(<vscale x 1 x i8> %x) {
  %y = add <vscale x 1 x i8> %x, %x
  ret <vscale x 1 x i8> %y
}
IR
verdicts 0 plain.ll --optimizer 'opt-22 -S -passes=dce'
has '.name == "refused" and .changed == false'
verdicts 2 plain.ll --optimizer "sed 's/= add </= sub </'"
