; failure:  crash from the optimizer: Segmentation fault in pass scalarizer
; blame:    pass scalarizer
; cause:    crash in scalarizer: Segmentation fault in pass scalarizer, extractelement, insertelement
; command:  assay diff FILE --optimizer 'opt-22 -passes=scalarizer -S'
; assay-replay: {"version":1,"kind":"crash","engine":"interp","level":0,"backend_level":0}

define void @f() {
b0:
  %v0 = extractelement <2 x i8> zeroinitializer, i8 -1
  %v1 = insertelement <2 x i8> zeroinitializer, i8 %v0, i8 0
  ret void
}
