#!/usr/bin/env bash
# A file as editors save it gives the same result as a clean one.
# shellcheck source=tests/common.sh
source "$(dirname "$0")/../../common.sh"

cat >clean.ll <<'END'
; Größe ändern ✓
@"größe" = global [3 x i8] c"a;b"

define i32 @main() {
"départ":
  %"é" = load i8, ptr @"größe" ; 97
  %wide = zext i8 %"é" to i32
  ret i32 %wide
}
END
assay opt -O0 clean.ll >expected

mkdir 'my files'
sed 's/$/\r/' clean.ll >'my files/crlf.ll'
printf '\xef\xbb\xbf%s\n' "$(cat 'my files/crlf.ll')" >'my files/with mark.ll'
sed 's/^  /\t/; s/ = /\t=\t/; s/$/ \t/' clean.ll >'my files/tabs.ll'
printf '%s' "$(cat clean.ll)" >'my files/no newline é.ll'
for file in 'my files'/*; do
    assay opt -O0 "$file" | diff - expected
    assay opt -O0 - <"$file" | diff - expected
    exits 97 assay run "$file"
    assay diff "$file" >/dev/null
done
