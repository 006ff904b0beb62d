; failure:  wrong-value from the optimizer: the result is <i60 4295032833, i60 4295032833, i60 4295032833, i60 4295032833> instead of <i60 281479271743489, i60 4503668347895824, i60 72058693566333184, i60 17592454483968>
; blame:    pass instcombine
; command:  assay diff FILE --optimizer 'opt-14 -S -passes='\''function<eager-inv>(instcombine)'\'''
; input:    @f
; expected: returns <i60 281479271743489, i60 4503668347895824, i60 72058693566333184, i60 17592454483968>
; actual:   returns <i60 4295032833, i60 4295032833, i60 4295032833, i60 4295032833>
; assay-replay: {"version":1,"kind":"wrong-value","engine":"interp","level":0,"backend_level":0,"function":"f","witness":"v1"}

define <4 x i60> @f() {
b0:
  %v0 = bitcast <15 x i16> <i16 1, i16 1, i16 1, i16 1, i16 1, i16 1, i16 1, i16 1, i16 1, i16 1, i16 1, i16 1, i16 1, i16 1, i16 1> to <4 x i60>
  ret <4 x i60> %v0
}
