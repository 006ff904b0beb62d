; failure:  allocation on x86_64 at -O2: a condition was moved below the first of its two branches
; blame:    back end: shared selection
; command:  assay diff FILE
; assay-replay: {"version":1,"kind":"allocation","engine":"x86_64","level":0,"backend_level":2}

define i32 @f(i1 noundef %a, i1 noundef %b) {
entry:
  br label %loop

loop:
  %n = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %n, 1
  %enough = icmp ugt i32 %n, 2
  %either = or i1 %a, %enough
  %same = select i1 %either, i1 true, i1 %either
  br i1 %same, label %done, label %loop

done:
  ret i32 %next
}
