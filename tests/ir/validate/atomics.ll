; Each function is validated against itself with the marked change: `;>` lines are the target's,
; and lines that end in `;<` the source's.
; RUN: sed '/;<$/d; s/^;>//' %s >target.ll
; RUN: exits 1 assay validate %s target.ll --timeout 60 --json >out
; RUN: jq -r '.name + " " + .verdict' out | tee /dev/stderr | exits 1 grep -vE '^(right.* proved|wrong.* refuted|unproved.* (refuted|unknown))$|^unrefuted.* (proved|unknown)$'
; RUN: exits 1 grep 'overran' out
; RUN: exits 1 assay validate %s target.ll --timeout 60 --no-search --no-cache --json >out
; RUN: jq -r '.name + " " + .verdict' out | exits 1 grep -E '^wrong.* proved$'

define i32 @right_other_update(ptr %p, i32 %x) {
  %old = atomicrmw sub ptr %p, i32 %x acq_rel ;<
;> %minus = sub i32 0, %x
;> %old = atomicrmw add ptr %p, i32 %minus acq_rel
  ret i32 %old
}

define i8 @right_stronger(ptr %p) {
  %v = load atomic i8, ptr %p acquire, align 1 ;<
;> %v = load atomic i8, ptr %p seq_cst, align 1
  ret i8 %v
}

define i1 @right_success_is_equality(ptr %p, i8 %expected) {
  %pair = cmpxchg ptr %p, i8 %expected, i8 7 seq_cst monotonic
  %done = extractvalue { i8, i1 } %pair, 1 ;<
;> %old = extractvalue { i8, i1 } %pair, 0
;> %done = icmp eq i8 %old, %expected
  ret i1 %done
}

define i1 @unproved_weak_success_is_equality(ptr %p, i8 %expected) {
  %pair = cmpxchg weak ptr %p, i8 %expected, i8 7 seq_cst monotonic
  %done = extractvalue { i8, i1 } %pair, 1 ;<
;> %old = extractvalue { i8, i1 } %pair, 0
;> %done = icmp eq i8 %old, %expected
  ret i1 %done
}

define i8 @wrong_update(ptr %p, i8 %x) {
  %old = atomicrmw max ptr %p, i8 %x monotonic ;<
;> %old = atomicrmw umax ptr %p, i8 %x monotonic
  ret i8 %old
}

define void @wrong_weaker_store(ptr %p) {
  store atomic i32 1, ptr %p release, align 4 ;<
;> store atomic i32 1, ptr %p monotonic, align 4
  ret void
}

define i32 @wrong_plain_load(ptr %p) {
  %v = load atomic i32, ptr %p monotonic, align 4 ;<
;> %v = load i32, ptr %p, align 4
  ret i32 %v
}

define void @wrong_dropped_fence() {
  fence seq_cst ;<
;> fence syncscope("singlethread") seq_cst
  ret void
}

@data = global i32 0
@flag = global i32 0

define void @unproved_store_sunk_past_release() {
  store i32 5, ptr @data ;<
  store atomic i32 1, ptr @flag release, align 4
;> store i32 5, ptr @data
  ret void
}

define i32 @unproved_load_hoisted_past_acquire() {
;> %v = load i32, ptr @data
  %seen = load atomic i32, ptr @flag acquire, align 4
  %v = load i32, ptr @data ;<
  %sum = add i32 %v, %seen
  ret i32 %sum
}

define i32 @unproved_two_loads_agree() {
  %a = load atomic i32, ptr @flag monotonic, align 4
  %b = load atomic i32, ptr @flag monotonic, align 4
  %d = sub i32 %a, %b ;<
;> %d = sub i32 %a, %a
  ret i32 %d
}

define i32 @wrong_store_dropped_before_update() {
  store i32 1, ptr @flag ;<
  %old = atomicrmw add ptr @flag, i32 1 seq_cst
  ret i32 %old
}

define i32 @wrong_store_sunk_past_its_load() {
  store i32 1, ptr @flag ;<
  %v = load atomic i32, ptr @flag monotonic, align 4
;> store i32 1, ptr @flag
  ret i32 %v
}

define i1 @wrong_local_holds_another_value() {
  %local = alloca i32
  store i32 0, ptr %local ;<
;> store i32 5, ptr %local
  %pair = cmpxchg ptr %local, i32 0, i32 1 monotonic monotonic
  %done = extractvalue { i32, i1 } %pair, 1
  ret i1 %done
}

define i1 @unrefuted_weak_exchange_fails(ptr noundef %p) {
  %pair = cmpxchg weak ptr %p, i32 0, i32 0 monotonic monotonic
  %done = extractvalue { i32, i1 } %pair, 1 ;<
;> %done = and i1 false, false
  ret i1 %done
}

define i8 @unrefuted_load_comes_to_acquire(ptr %p) {
  %v = load atomic i8, ptr %p monotonic, align 1 ;<
;> %v = load atomic i8, ptr %p acquire, align 1
  ret i8 %v
}
