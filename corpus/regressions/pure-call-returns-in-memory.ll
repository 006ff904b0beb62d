; The legalizer took this call for dead once its result went through memory.
define { <8 x float>, <8 x float> } @twice(<8 x float> noundef %x) memory(none) nounwind willreturn {
  %first = insertvalue { <8 x float>, <8 x float> } poison, <8 x float> %x, 0
  %both = insertvalue { <8 x float>, <8 x float> } %first, <8 x float> %x, 1
  ret { <8 x float>, <8 x float> } %both
}
