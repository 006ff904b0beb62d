; failure:  wrong-value on x86_64 at -O0: the result is i128 18446744073709551615 instead of i128 9223372036854775807
; blame:    back end: legalizer, on x86_64 and aarch64
; command:  assay diff FILE
; input:    @f
; expected: returns i128 9223372036854775807
; actual:   returns i128 18446744073709551615
; assay-replay: {"version":1,"kind":"wrong-value","engine":"x86_64","level":0,"backend_level":0,"function":"f","witness":"v1"}

define i128 @f() {
b0:
  %v0 = ashr i128 18446744073709551615, 1
  ret i128 %v0
}
