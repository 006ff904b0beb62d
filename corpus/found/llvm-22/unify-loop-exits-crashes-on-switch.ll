; failure:  crash from the optimizer: Segmentation fault in pass unify-loop-exits
; blame:    pass unify-loop-exits
; cause:    crash in unify-loop-exits: Segmentation fault in pass unify-loop-exits, switch
; command:  assay diff FILE --optimizer 'opt-22 -passes=unify-loop-exits -S'
; assay-replay: {"version":1,"kind":"crash","engine":"interp","level":0,"backend_level":0}

define void @f(i8 %x) {
b0:
  switch i8 0, label %b1 [
  ]

b1:
  switch i8 %x, label %b2 [
    i8 0, label %b1
  ]

b2:
  ret void
}
