; failure:  new-undefined from the optimizer: undefined behaviour at line 8 in @f: misaligned write: the address is no multiple of 4
; blame:    pass globalopt
; cause:    wrong-code in globalopt: undefined behaviour at line  in : misaligned write: the address is no multiple of
; command:  assay diff FILE --optimizer 'opt-22 -S -passes=globalopt'
; input:    @f
; expected: returns i16 0
; actual:   undefined behaviour at line 8 in @f: misaligned write: the address is no multiple of 4
; assay-replay: {"version":1,"kind":"new-undefined","engine":"interp","level":0,"backend_level":0,"function":"f","witness":"v1 layout=5"}

@g = internal global ptr null

define i16 @f() {
b0:
  %v0 = call ptr @malloc(i64 4)
  store ptr %v0, ptr @g, align 8
  store i16 0, ptr %v0, align 4
  store i8 0, ptr %v0, align 4
  %v1 = load ptr, ptr @g, align 8
  %v2 = load i16, ptr %v1, align 4
  ret i16 %v2
}

declare ptr @malloc(i64) #0

attributes #0 = { allockind("alloc,uninitialized") allocsize(0) }
