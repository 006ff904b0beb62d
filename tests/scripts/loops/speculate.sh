#!/usr/bin/env bash
# Loops behind loaded pointers and unsigned indices are vectorized, and stay right when the tests
# before them fail: a store changes the pointer or the count, or the index wraps.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

cat >speculate.c <<'C'
int printf(const char *, ...);
typedef struct { long padding[20]; long *data; long count; long more[60]; } List;

__attribute__((noinline)) void fill(List *list, long x) {
    for (long i = 0; i < list->count; i++)
        list->data[i] = x;
}
__attribute__((noinline)) void add(int *to, const int *from, unsigned k, unsigned n) {
    for (unsigned i = 0; i < n; i++)
        to[i] += from[i + k];
}
__attribute__((noinline)) int total(const int *from, unsigned k, int n) {
    int sum = 0;
    for (int i = 0; i < n; i++)
        sum += from[(int)(k + (unsigned)i)];
    return sum;
}

int main(void) {
    static int numbers[200];
    long elsewhere[64] = {0};
    for (int first = 0; first < 3; first++) {
        List list = {.count = 40};
        long *starts[] = {elsewhere, &list.count, list.more};
        list.data = starts[first];
        fill(&list, 17);
        printf("%ld %ld %ld\n", list.count, list.more[30], elsewhere[39]);
    }
    List moved = {.count = 21};
    moved.data = moved.padding;
    fill(&moved, (long)elsewhere);
    printf("%d\n", moved.data == elsewhere);
    for (int i = 0; i < 200; i++)
        numbers[i] = i * i;
    add(numbers, numbers + 100, 3, 50);
    printf("%d\n", total(numbers + 20, -9U, 60));
}
C
clang-22 -O2 -Xclang -disable-llvm-passes -fno-strict-aliasing -S -emit-llvm speculate.c
clang-22 -w speculate.ll -o scalar
./scalar >expected
assay opt speculate.ll --verify --remarks -o fast.ll 2>remarks
for name in fill add total; do
    grep -q "^$name:.*loop vectorized" remarks || fail "$name: $(cat remarks)"
done
assay run fast.ll -O0 | diff expected -

# An index that does wrap. Its stride is 0, so that no array need span 4 GB.
cat >wraps.ll <<'IR'
define i64 @last_offset(i32 %first, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %k = add i32 %i, %first
  %wide = zext i32 %k to i64
  %at = getelementptr [0 x i8], ptr %out, i64 %wide
  store i8 1, ptr %at
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %exit
exit:
  ret i64 %wide
}
IR
assay opt wraps.ll --passes speculate --verify -o two.ll
[[ $(grep -c 'store i8' two.ll) == 2 ]] || fail "the loop was not copied"
cat >main.c <<'C'
long last_offset(unsigned, char *);
int main(void) { char byte; return last_offset(-50U, &byte) != 49 || last_offset(7, &byte) != 106; }
C
clang-22 -w -O0 main.c two.ll -o wraps
./wraps
