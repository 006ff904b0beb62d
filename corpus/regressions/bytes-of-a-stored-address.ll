; The byte is part of an address, which each machine chooses for itself.
; assay-replay: {"version":1,"kind":"wrong-value","engine":"x86_64","level":0,"backend_level":0,"function":"f","witness":"v1 arg=ptr:5#1 object=10,8,0 bytes= pointer=0,2,20 object=20,40,0 bytes="}

define i1 @f(ptr %p) {
  %byte = load i8, ptr %p
  %is_machine = icmp eq i8 %byte, 32
  ret i1 %is_machine
}
