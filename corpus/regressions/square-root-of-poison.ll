; failure:  new-undefined from the optimizer at -O1: undefined behaviour in @f: reached unreachable
; blame:    pass library
; command:  assay diff FILE
; input:    @f
; expected: returns void
; actual:   undefined behaviour in @f: reached unreachable
; assay-replay: {"version":1,"kind":"new-undefined","engine":"interp","level":1,"backend_level":0,"function":"f","witness":"v1"}

define void @f() {
b0:
  %v0 = call double @sqrt(double poison)
  ret void
}

declare double @sqrt(double)
