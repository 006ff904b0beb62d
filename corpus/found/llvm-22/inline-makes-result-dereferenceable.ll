; failure:  new-undefined from the optimizer: undefined behaviour at line 6 in @f: the result is not dereferenceable for 4 bytes
; blame:    pass inline
; cause:    wrong-code in inline: dereferenceable_or_null on call, nonnull on call
; command:  assay diff FILE --optimizer 'opt-22 -passes=inline -S'
; input:    @f
; expected: returns void
; actual:   undefined behaviour at line 6 in @f: the result is not dereferenceable for 4 bytes
; assay-replay: {"version":1,"kind":"new-undefined","engine":"interp","level":0,"backend_level":0,"function":"f","witness":"v1 seed=cb099195943f14c0"}

define void @f() {
b0:
  %v0 = call ptr @callee()
  ret void
}

define nonnull ptr @callee() {
b0:
  %v0 = call dereferenceable_or_null(4) ptr @buz()
  ret ptr %v0
}

declare ptr @buz()
