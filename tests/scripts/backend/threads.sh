#!/usr/bin/env bash
# Atomics lose no update between real threads, and misaligned ones go to libatomic.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

cat >misaligned.ll <<'END'
@bytes = global [16 x i8] zeroinitializer, align 16
define i32 @main() {
  %p = getelementptr i8, ptr @bytes, i64 6
  store atomic i32 5, ptr %p release, align 2
  %old = atomicrmw add ptr %p, i32 7 seq_cst, align 2
  %now = load atomic i32, ptr %p acquire, align 2
  ret i32 %now
}
END
for target in x86_64 aarch64; do
    assay compile "$ASSAY_ROOT/tests/data/backend/threads.c" --target "$target" -o threads.o
    assay compile misaligned.ll --target "$target" -o misaligned.o
    "$target-linux-gnu-gcc" misaligned.o -latomic -o misaligned
    exits 12 run_on "$target" ./misaligned
    "$target-linux-gnu-gcc" threads.o -pthread -latomic -o threads
    run_on "$target" ./threads || fail "an update was lost on $target"
done
