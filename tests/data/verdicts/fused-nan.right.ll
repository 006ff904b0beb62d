; Right: never refuted. LangRef, llvm.fmuladd: it may round the product, which overflows here, and a NaN may
;   have either sign.

define half @src() {
  %r = call half @llvm.fmuladd.f16(half 0xH7BFF, half 0xH6400, half 0xHFC00)
  ret half %r
}
define half @tgt() {
  ret half 0xH7E00
}
