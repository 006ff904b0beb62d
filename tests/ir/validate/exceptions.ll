; Each function is validated against itself with the marked change: `;>` lines are the target's,
; and lines that end in `;<` the source's.
; RUN: expect_named_verdicts %s

@int = external constant ptr
@long = external constant ptr
@state = global i32 0

declare void @work()
declare void @tidy()
declare void @quiet() nounwind
declare i32 @ask(i32) memory(none) willreturn
declare void @fill(ptr) memory(argmem: write) willreturn
declare i32 @unwinder(...)
declare i32 @other_unwinder(...)

define void @right_empty_cleanup() personality ptr @unwinder {
  invoke void @work() to label %done unwind label %pad ;<
pad: ;<
  %e = landingpad { ptr, i32 } cleanup ;<
  resume { ptr, i32 } %e ;<
done: ;<
;>call void @work()
  ret void
}

define void @wrong_cleanup_dropped() personality ptr @unwinder {
  invoke void @work() to label %done unwind label %pad ;<
pad: ;<
  %e = landingpad { ptr, i32 } cleanup ;<
  store i32 1, ptr @state ;<
  resume { ptr, i32 } %e ;<
done: ;<
;>call void @work()
  ret void
}

define void @right_cannot_throw() personality ptr @unwinder {
  invoke void @quiet() to label %done unwind label %pad ;<
pad: ;<
  %e = landingpad { ptr, i32 } cleanup ;<
  call void @tidy() ;<
  resume { ptr, i32 } %e ;<
done: ;<
;>call void @quiet()
  ret void
}

define void @right_unreachable_pad() personality ptr @unwinder {
  invoke void @work() to label %done unwind label %pad ;<
pad: ;<
  %e = landingpad { ptr, i32 } cleanup ;<
  unreachable ;<
done: ;<
;>call void @work() nounwind
  ret void
}

define void @wrong_nounwind_call() {
  call void @work() ;<
;>call void @work() nounwind
  ret void
}

define void @wrong_nounwind_function() { ;<
;>define void @wrong_nounwind_function() nounwind {
  call void @work()
  ret void
}

define void @right_nounwind_function() personality ptr @unwinder { ;<
;>define void @right_nounwind_function() nounwind personality ptr @unwinder {
  invoke void @work() to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  br label %done
done:
  ret void
}

define i32 @right_clause_repeated() personality ptr @unwinder {
  invoke void @work() to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } catch ptr @int catch ptr @long catch ptr @int ;<
;>%e = landingpad { ptr, i32 } catch ptr @int catch ptr @long
  %selector = extractvalue { ptr, i32 } %e, 1
  %id = call i32 @llvm.eh.typeid.for.p0(ptr @int)
  %is_int = icmp eq i32 %selector, %id
  %r = select i1 %is_int, i32 1, i32 2
  ret i32 %r
done:
  ret i32 0
}

define i32 @wrong_clauses_swapped() personality ptr @unwinder {
  invoke void @work() to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } catch ptr @int catch ptr @long ;<
;>%e = landingpad { ptr, i32 } catch ptr @long catch ptr @int
  %selector = extractvalue { ptr, i32 } %e, 1
  %id = call i32 @llvm.eh.typeid.for.p0(ptr @int)
  %is_int = icmp eq i32 %selector, %id
  %r = select i1 %is_int, i32 1, i32 2
  ret i32 %r
done:
  ret i32 0
}

define i32 @wrong_filter_widened() personality ptr @unwinder {
  invoke void @work() to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } filter [0 x ptr] zeroinitializer ;<
;>%e = landingpad { ptr, i32 } filter [1 x ptr] [ptr @int]
  ret i32 1
done:
  ret i32 0
}

define i32 @wrong_store_sunk_past_throw(i32 %x) {
  store i32 1, ptr @state ;<
  %r = call i32 @ask(i32 %x)
;>store i32 1, ptr @state
  ret i32 %r
}

define void @helper_cleans() personality ptr @unwinder {
  invoke void @work() to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  call void @quiet()
  resume { ptr, i32 } %e
done:
  ret void
}

define i32 @right_inlined_cleanup() personality ptr @unwinder {
  invoke void @helper_cleans() to label %done unwind label %pad ;<
;>invoke void @work() to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } catch ptr null
;>call void @quiet()
  ret i32 1
done:
  ret i32 0
}

define i32 @wrong_inlined_without_cleanup() personality ptr @unwinder {
  invoke void @helper_cleans() to label %done unwind label %pad ;<
;>invoke void @work() to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  ret i32 1
done:
  ret i32 0
}

define i32 @right_retry_loop(i32 noundef %n) personality ptr @unwinder {
entry:
  br label %loop
loop:
  %tries = phi i32 [ 0, %entry ], [ %next, %pad ]
  invoke void @work() to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } catch ptr @int
  %next = add i32 %tries, 1 ;<
;>%next = sub i32 %tries, -1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %tries
}

define void @right_dead_on_unwind(ptr noalias writable dead_on_unwind dereferenceable(4) %out) {
  store i32 1, ptr %out ;<
  %r = call i32 @ask(i32 0)
  store i32 2, ptr %out
  ret void
}

define void @wrong_dead_on_unwind(ptr noalias %out) { ;<
;>define void @wrong_dead_on_unwind(ptr noalias dead_on_unwind %out) {
  store i32 1, ptr %out
  %r = call i32 @ask(i32 0)
  ret void
}

define i32 @right_musttail(i32 %x) {
  %y = add i32 %x, 0 ;<
  %r = musttail call i32 @ask(i32 %y) ;<
;>%r = musttail call i32 @ask(i32 %x)
  ret i32 %r
}

define i32 @doubtful_personality_changed() personality ptr @unwinder { ;<
;>define i32 @doubtful_personality_changed() personality ptr @other_unwinder {
  invoke void @work() to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  ret i32 1
done:
  ret i32 0
}

declare i32 @step(i32)

define i32 @wrong_result_of_invoke_leaves_loop(i32 %first, i64 noundef %n) personality ptr @unwinder {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%j, %latch]
  %sum = phi i32 [%first, %entry], [%next, %latch]
  %next = invoke i32 @step(i32 %sum) to label %latch unwind label %pad
latch:
  %j = add i64 %i, 1
  %last = icmp eq i64 %j, %n
  br i1 %last, label %done, label %loop
done:
  %r = add i32 %next, 0 ;<
;>%r = or i32 %next, 1
  ret i32 %r
pad:
  %thrown = landingpad {ptr, i32} cleanup
  resume {ptr, i32} %thrown
}

define i32 @wrong_after_invoked_assembly() personality ptr @unwinder {
  invoke void asm sideeffect unwind "", ""() to label %done unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %caught
done:
  ret i32 1 ;<
;>ret i32 2
}
