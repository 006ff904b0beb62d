; failure:  refuted from the optimizer at -O1: %a0 = float -0.000000e+00
; blame:    pass simplify, rule fsub_negation
; command:  assay diff FILE
; assay-replay: {"version":1,"kind":"refuted","engine":"interp","level":1,"backend_level":0,"function":"f"}

define { float, float } @f(float %a0) {
b0:
  %v0 = fneg nsz float %a0
  %v1 = fsub float %a0, %v0
  %v2 = insertvalue { float, float } zeroinitializer, float %v1, 0
  %v3 = insertvalue { float, float } %v2, float %v0, 1
  ret { float, float } %v3
}
