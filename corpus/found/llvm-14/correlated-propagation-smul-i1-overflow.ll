; failure:  wrong-value from the optimizer: the result is <i1 true, i1 false> instead of <i1 true, i1 true>
; blame:    pass correlated-propagation
; command:  assay diff FILE --optimizer 'opt-14 -S -passes='\''cgscc(devirt<4>(function<eager-inv>(correlated-propagation)))'\'''
; input:    @f
; expected: returns <i1 true, i1 true>
; actual:   returns <i1 true, i1 false>
; assay-replay: {"version":1,"kind":"wrong-value","engine":"interp","level":0,"backend_level":0,"function":"f","witness":"v1"}

define { i1, i1 } @f() {
b0:
  %v0 = call { i1, i1 } @llvm.smul.with.overflow.i1(i1 true, i1 true)
  ret { i1, i1 } %v0
}

declare { i1, i1 } @llvm.smul.with.overflow.i1(i1, i1)
