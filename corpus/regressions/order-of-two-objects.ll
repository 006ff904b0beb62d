; assay-replay: {"version":1,"kind":"wrong-value","engine":"x86_64","level":0,"backend_level":0,"function":"f","witness":"v1 arg=ptr:25#1 object=1,40,0 bytes="}
; On a machine, the block that the stand-in gives may lie below the argument's object.

define i1 @f(ptr %a0) {
b0:
  %v0 = call ptr @forward(ptr null)
  %v1 = icmp ult ptr %v0, %a0
  ret i1 %v1
}

declare ptr @forward(ptr)
