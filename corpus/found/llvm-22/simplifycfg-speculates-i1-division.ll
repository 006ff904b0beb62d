; failure:  new-undefined from the optimizer: undefined behaviour at line 7 in @f: division by zero
; blame:    pass simplifycfg
; command:  assay diff FILE --optimizer 'opt-22 -S -passes='\''function<eager-inv>(simplifycfg<bonus-inst-threshold=1;no-forward-switch-cond;no-switch-range-to-icmp;no-switch-to-arithmetic;no-switch-to-lookup;keep-loops;no-hoist-common-insts;no-hoist-loads-stores-with-cond-faulting;no-sink-common-insts;speculate-blocks;simplify-cond-branch;no-speculate-unpredictables>)'\'''
; input:    @f
;           %a0 = i1 false
; expected: returns void
; actual:   undefined behaviour at line 7 in @f: division by zero
; assay-replay: {"version":1,"kind":"new-undefined","engine":"interp","level":0,"backend_level":0,"function":"f","witness":"v1 arg=i1:0"}

define void @f(i1 %a0) {
b0:
  br i1 %a0, label %b1, label %b2

b1:
  %v0 = sdiv i1 false, false
  br i1 %v0, label %b2, label %b3

b2:
  br label %b3

b3:
  ret void
}
