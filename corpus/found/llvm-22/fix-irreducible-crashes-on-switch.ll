; failure:  crash from the optimizer: Segmentation fault in pass fix-irreducible
; blame:    pass fix-irreducible
; cause:    crash in fix-irreducible: Segmentation fault in pass fix-irreducible, br, switch
; command:  assay diff FILE --optimizer 'opt-22 -passes=fix-irreducible -S'
; assay-replay: {"version":1,"kind":"crash","engine":"interp","level":0,"backend_level":0}

define void @f(i1 %enter, i1 %again) {
  br i1 %enter, label %2, label %1

1:
  switch i8 0, label %2 [
    i8 1, label %1
  ]

2:
  br i1 %again, label %1, label %3

3:
  ret void
}
