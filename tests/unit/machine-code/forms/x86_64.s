# One function for each form: see ../forms.c. The block is at rdi:
#   0 rax, rcx, rdx, rsi   32 xmm0, xmm1, xmm2   80 what sets the flags   96 a memory operand   128 flags
.intel_syntax noprefix

.macro form instruction:vararg
.globl form\@
.type form\@, @function
form\@:
    mov rax, [rdi]
    mov rcx, [rdi + 8]
    mov rdx, [rdi + 16]
    mov rsi, [rdi + 24]
    movaps xmm0, [rdi + 32]
    movaps xmm1, [rdi + 48]
    movaps xmm2, [rdi + 64]
    mov r8b, [rdi + 80]
    cmp r8b, [rdi + 88]
form\@.tested:
    \instruction
    setc [rdi + 128]
    setz [rdi + 129]
    sets [rdi + 130]
    seto [rdi + 131]
    setp [rdi + 132]
    setbe [rdi + 133]
    setl [rdi + 134]
    setle [rdi + 135]
    mov [rdi], rax
    mov [rdi + 8], rcx
    mov [rdi + 16], rdx
    mov [rdi + 24], rsi
    movaps [rdi + 32], xmm0
    movaps [rdi + 48], xmm1
    ret
.size form\@, . - form\@
.endm

.macro two first, second
    \first
    \second
.endm

.macro sized op, size, operands:vararg
    \op\size \operands
.endm

.macro skip cc
    j\cc .Lskipped\@
    mov rax, rcx
.Lskipped\@:
.endm

# Integers

.irp op, mov, add, sub, cmp, adc, sbb, and, or, xor, test
    form \op al, cl
    form \op ah, dl
    form \op ax, si
    form \op eax, ecx
    form \op rdx, rsi
    form \op eax, eax
    form \op al, -3
    form \op cx, -300
    form \op ecx, -128
    form \op eax, 0x80000001
    form \op rcx, -0x12345678
    form \op rdx, -2
    form \op byte ptr [rdi + 97], cl
    form \op word ptr [rdi + 96], 5
    form \op qword ptr [rdi + 96], -77
    form \op edx, dword ptr [rdi + 99]
.endr
.irp op, neg, not, inc, dec, mul, imul, div, idiv
    .irp x, cl, si, ecx, rsi, "dword ptr [rdi + 96]"
        form \op \x
    .endr
.endr
form two "xor edx, edx", "div ecx"
form two "xor edx, edx", "div rsi"
form two "movzx eax, al", "div cl"
form two "movsx eax, al", "idiv cl"
form two cwd, "idiv cx"
form two cdq, "idiv ecx"
form two cqo, "idiv rsi"
form two "sar edx, 31", "idiv ecx"
.irp op, cbw, cwde, cdqe, cwd, cdq, cqo, nop, endbr64, "bswap eax", "bswap rsi", "prefetcht0 [rsi]"
    form \op
.endr
form movabs rcx, 0x8877665544332211
form xchg eax, ecx
form xchg al, ch
form xchg rdx, rsi
form two "push rax", "pop rcx"
form two "push -5", "pop qword ptr [rdi + 96]"
.irp op, movzx, movsx
    form \op ax, cl
    form \op eax, ch
    form \op rax, sil
    form \op ecx, dx
    form \op rcx, word ptr [rdi + 97]
    form \op edx, byte ptr [rdi + 97]
.endr
form movsxd rax, ecx
form movsxd rsi, dword ptr [rdi + 96]
form lea rax, [rcx + 8 * rdx - 0x1000]
form lea eax, [rcx + rsi + 3]
form lea ax, [4 * rdx + 7]
form imul ax, cx
form imul eax, dword ptr [rdi + 96]
form imul rax, rsi
form imul ecx, edx, -100000
form imul rcx, qword ptr [rdi + 96], -3
.irp cc, o, no, b, ae, e, ne, be, a, s, ns, p, np, l, ge, le, g
    form set\cc dl
    form cmov\cc eax, ecx
    form skip \cc
.endr
form cmove ax, cx
form cmovl rsi, qword ptr [rdi + 96]

# Shifts and bits

.irp op, shl, shr, sar, rol, ror
    .irp x, al, dx, eax, rsi
        form \op \x, cl
        form \op \x, 1
        form \op \x, 5
    .endr
    form \op al, 11
    form \op eax, 32
    form \op rax, 63
    form \op dword ptr [rdi + 96], 31
.endr
.irp op, shld, shrd
    form \op ax, dx, cl
    form \op ax, dx, 9
    form \op eax, edx, cl
    form \op rax, rdx, cl
    form \op rax, rdx, 17
.endr
.irp op, shlx, shrx, sarx, andn
    form \op eax, ecx, edx
    form \op rax, rcx, rdx
.endr
form rorx eax, ecx, 7
form rorx rax, qword ptr [rdi + 96], 61
.irp op, bt, bts, btr, btc
    form \op eax, ecx
    form \op rax, rcx
    form \op rax, 45
    form \op dword ptr [rdi + 96], 37
.endr
.irp op, bsf, bsr, tzcnt, lzcnt, popcnt
    form \op ax, cx
    form \op eax, ecx
    form \op rax, qword ptr [rdi + 96]
.endr
form two "mov eax, 63", "bsr eax, ecx"

.macro string op, count
    mov r9, rdi
    lea rsi, [rdi + 32]
    lea rdi, [rdi + 96]
    mov ecx, \count
    xor eax, eax
    rep \op
    sub rsi, r9
    sub rdi, r9
    mov rdx, rdi
    mov rdi, r9
.endm
.irp op, movsb, movsq, stosb, stosd, stosq
    form string \op, 3
.endr

# Vectors

.irp op, movaps, movapd, movdqa, movups, movupd, movdqu, movss, movsd, movq
    form \op xmm0, xmm1
    form \op xmm1, [rdi + 96]
    form \op [rdi + 96], xmm2
.endr
.irp op, movntps, movntpd, movntdq
    form \op [rdi + 96], xmm2
.endr
form movups xmm0, [rdi + 99]
form movdqu [rdi + 101], xmm1
.irp op, movlps, movlpd, movhps, movhpd, movd
    form \op xmm0, [rdi + 97]
    form \op [rdi + 97], xmm1
.endr
form movd xmm0, ecx
form movd eax, xmm1
form movq xmm0, rcx
form movq rax, xmm1
form movhlps xmm0, xmm1
form movlhps xmm0, xmm1
.irp op, pextrb, pextrw, pextrd, extractps
    form \op eax, xmm1, 19
    form \op [rdi + 97], xmm1, 2
.endr
form pextrq rax, xmm1, 1
form pextrq [rdi + 96], xmm1, 0
.irp op, pinsrb, pinsrw, pinsrd
    form \op xmm0, ecx, 19
    form \op xmm0, [rdi + 97], 2
.endr
form pinsrq xmm0, rcx, 1
.irp op, pmovmskb, movmskps, movmskpd
    form \op eax, xmm1
.endr
.irp size, bw, bd, bq, wd, wq, dq
    form pmovzx\size xmm0, [rdi + 97]
    form pmovsx\size xmm0, xmm1
.endr
.irp op, pshufd, pshuflw, pshufhw, shufps, shufpd, pblendw, blendps, blendpd, insertps, palignr
    form \op xmm0, xmm1, 0x1b
    form \op xmm0, xmm1, 0xe6
    form \op xmm1, [rdi + 96], 0x05
.endr
.irp op, pblendvb, blendvps, blendvpd
    form \op xmm1, xmm2, xmm0
.endr
.irp op, pslldq, psrldq, psllw, pslld, psllq, psrlw, psrld, psrlq, psraw, psrad
    form \op xmm0, 3
    form \op xmm0, 16
    form \op xmm0, 200
.endr
.irp op, psllw, pslld, psllq, psrlw, psrld, psrlq, psraw, psrad
    form \op xmm0, xmm1
.endr
.irp op, movddup, movsldup, movshdup, pshufb, ptest, packsswb, packssdw, packuswb, packusdw, punpcklbw, punpcklwd, punpckldq, punpcklqdq, punpckhbw, punpckhwd, punpckhdq, punpckhqdq, unpcklps, unpcklpd, unpckhps, unpckhpd
    form \op xmm0, xmm1
.endr
.irp op, pand, pandn, por, pxor, andps, andnps, orps, xorps, andpd, andnpd, orpd, xorpd, pmullw, pmulld, pmulhw, pmulhuw, pmuludq, pmuldq, pmaddwd, psadbw
    form \op xmm0, [rdi + 96]
.endr
.irp size, b, w
    .irp op, padds, paddus, psubs, psubus, pavg
        form sized \op, \size, xmm0, xmm1
    .endr
.endr
.irp size, b, w, d
    .irp op, pmins, pmaxs, pminu, pmaxu, pabs
        form sized \op, \size, xmm0, xmm1
    .endr
.endr
.irp size, b, w, d, q
    .irp op, padd, psub, pcmpeq, pcmpgt
        form sized \op, \size, xmm0, xmm1
    .endr
.endr
form pcmpeqd xmm0, xmm0
form pxor xmm1, xmm1
form two "pxor xmm1, xmm1", "psadbw xmm0, xmm1"

# Floats

.irp format, ss, sd, ps, pd
    .irp op, add, sub, mul, div, sqrt, min, max, cmpeq, cmplt, cmple, cmpunord, cmpneq, cmpnlt, cmpnle, cmpord
        form sized \op, \format, xmm0, xmm1
    .endr
    form add\format xmm0, [rdi + 96]
    form cmplt\format xmm0, [rdi + 96]
    .irp mode, 8, 9, 10, 11, 4
        form round\format xmm0, xmm1, \mode
    .endr
.endr
.irp op, ucomiss, ucomisd, comiss, comisd, cvtss2sd, cvtsd2ss, cvtdq2ps, cvtdq2pd, cvttps2dq, cvttpd2dq, cvtps2dq, cvtpd2dq, cvtps2pd, cvtpd2ps
    form \op xmm0, xmm1
    form \op xmm0, [rdi + 96]
.endr
.irp op, cvtsi2ss, cvtsi2sd
    .irp x, ecx, rcx, "dword ptr [rdi + 96]", "qword ptr [rdi + 96]"
        form \op xmm0, \x
    .endr
.endr
.irp op, cvttss2si, cvttsd2si, cvtss2si, cvtsd2si
    form \op eax, xmm1
    form \op rax, [rdi + 96]
.endr

# AVX. The block is ymm0, ymm1, ymm2 and a memory operand, and rax and rcx overlap the last.

.macro avx instruction:vararg
.globl form\@
.type form\@, @function
form\@:
    mov rax, [rdi + 112]
    mov rcx, [rdi + 120]
    vmovups ymm0, [rdi]
    vmovups ymm1, [rdi + 32]
    vmovups ymm9, [rdi + 64]
    cmp rax, rcx
form\@.tested:
    \instruction
    setc [rdi + 128]
    setz [rdi + 129]
    seto [rdi + 130]
    setp [rdi + 131]
    vmovups [rdi], ymm0
    vmovups [rdi + 32], ymm1
    mov [rdi + 64], rax
    vzeroupper
    ret
.size form\@, . - form\@
.endm

# Both lengths, from a register and from memory.
.macro unary op
    avx \op xmm0, xmm9
    avx \op ymm0, ymm9
    avx \op ymm1, [rdi + 93]
.endm

.macro binary op
    avx \op xmm0, xmm1, xmm9
    avx \op ymm0, ymm1, ymm9
    avx \op ymm0, ymm9, [rdi + 93]
.endm

.macro controlled op, control
    avx \op xmm0, xmm1, xmm9, \control
    avx \op ymm0, ymm9, [rdi + 93], \control
.endm

.macro scalar op
    avx \op xmm0, xmm1, xmm9
    avx \op xmm0, xmm9, [rdi + 97]
.endm

.irp op, vmovaps, vmovapd, vmovdqa, vmovups, vmovupd, vmovdqu
    avx \op xmm0, xmm9
    avx \op ymm0, ymm9
    avx \op ymm1, [rdi + 96]
    avx \op [rdi + 96], xmm1
    avx \op [rdi + 96], ymm1
.endr
.irp op, vmovss, vmovsd
    avx \op xmm0, xmm1, xmm9
    avx \op\().s xmm0, xmm1, xmm9
.endr
.irp op, vmovss, vmovsd, vmovd, vmovq
    avx \op xmm0, [rdi + 97]
    avx \op [rdi + 97], xmm1
.endr
.irp op, vmovlps, vmovlpd, vmovhps, vmovhpd
    avx \op xmm0, xmm1, [rdi + 97]
    avx \op [rdi + 97], xmm1
.endr
avx vmovd xmm0, ecx
avx vmovd eax, xmm1
avx vmovq xmm0, rcx
avx vmovq rax, xmm1
avx vmovq xmm0, xmm1
avx vmovhlps xmm0, xmm1, xmm9
avx vmovlhps xmm0, xmm1, xmm9
avx paddd xmm0, xmm1
avx vzeroupper
avx vmovntdq [rdi + 96], ymm1
.irp op, vpextrb, vpextrw, vpextrd, vextractps
    avx \op eax, xmm1, 19
    avx \op [rdi + 97], xmm1, 2
.endr
avx vpextrq rax, xmm1, 1
.irp op, vpinsrb, vpinsrw, vpinsrd
    avx \op xmm0, xmm1, ecx, 19
    avx \op xmm0, xmm1, [rdi + 97], 2
.endr
avx vpinsrq xmm0, xmm1, rcx, 1
avx vinsertps xmm0, xmm1, xmm9, 0xe6
avx vinsertps xmm0, xmm1, [rdi + 97], 0x11
.irp op, vpmovmskb, vmovmskps, vmovmskpd
    avx \op eax, xmm1
    avx \op eax, ymm1
.endr
.irp size, bw, bd, bq, wd, wq, dq
    avx vpmovzx\size ymm0, [rdi + 97]
    avx vpmovsx\size ymm0, xmm0
    avx vpmovsx\size xmm0, xmm1
.endr
.irp control, 0x1b, 0xe6, 0x05
    .irp op, vpshufd, vpshuflw, vpshufhw, vpermilps, vpermilpd
        avx \op xmm0, xmm1, \control
        avx \op ymm0, [rdi + 93], \control
    .endr
    .irp op, vshufps, vshufpd, vpblendw, vpblendd, vblendps, vblendpd, vpalignr
        controlled \op, \control
    .endr
    .irp op, vpermq, vpermpd
        avx \op ymm0, ymm0, \control
        avx \op ymm0, [rdi + 93], \control
    .endr
    .irp kind, f128, i128
        avx vperm2\kind ymm0, ymm1, ymm0, \control
        avx vperm2\kind ymm0, ymm1, [rdi + 93], \control
        avx vinsert\kind ymm0, ymm1, xmm0, \control
        avx vinsert\kind ymm0, ymm1, [rdi + 97], \control
        avx vextract\kind xmm0, ymm1, \control
        avx vextract\kind [rdi + 97], ymm1, \control
    .endr
.endr
.irp op, vpermd, vpermps
    avx \op ymm0, ymm1, ymm0
    avx \op ymm0, ymm0, [rdi + 93]
.endr
.irp op, vpbroadcastb, vpbroadcastw, vpbroadcastd, vpbroadcastq, vbroadcastss
    avx \op xmm0, xmm1
    avx \op ymm0, [rdi + 97]
.endr
avx vbroadcastsd ymm0, xmm1
avx vbroadcastf128 ymm0, [rdi + 97]
.irp op, vpblendvb, vblendvps, vblendvpd
    avx \op xmm0, xmm1, xmm0, xmm9
    avx \op ymm0, ymm9, [rdi + 93], ymm1
.endr
.irp op, vpslldq, vpsrldq, vpsllw, vpslld, vpsllq, vpsrlw, vpsrld, vpsrlq, vpsraw, vpsrad
    avx \op xmm0, xmm1, 3
    avx \op ymm0, ymm9, 5
    avx \op ymm0, ymm1, 200
.endr
.irp op, vpsllw, vpslld, vpsllq, vpsrlw, vpsrld, vpsrlq, vpsraw, vpsrad
    avx \op ymm0, ymm1, xmm0
    avx \op ymm0, ymm1, [rdi + 104]
.endr
.irp op, vmovddup, vmovsldup, vmovshdup, vptest, vtestps, vtestpd, vpabsb, vpabsw, vpabsd, vsqrtps, vsqrtpd, vcvtdq2ps, vcvttps2dq, vcvtps2dq
    unary \op
.endr
.irp op, vptest, vtestps, vtestpd
    avx two "vpandn ymm0, ymm1, ymm9", "\op ymm0, ymm1"
    avx two "vpand xmm0, xmm1, xmm9", "\op ymm1, ymm0"
.endr
.irp op, vpshufb, vpacksswb, vpackssdw, vpackuswb, vpackusdw, vpunpcklbw, vpunpcklwd, vpunpckldq, vpunpcklqdq, vpunpckhbw, vpunpckhwd, vpunpckhdq, vpunpckhqdq, vunpcklps, vunpcklpd, vunpckhps, vunpckhpd
    binary \op
.endr
.irp op, vpand, vpandn, vpor, vpxor, vandps, vandnpd, vorps, vxorpd, vpmullw, vpmulld, vpmulhw, vpmulhuw, vpmuludq, vpmuldq, vpmaddwd, vpsadbw, vpsllvd, vpsllvq, vpsrlvd, vpsrlvq, vpsravd
    binary \op
.endr
.irp op, vpaddb, vpaddq, vpsubw, vpsubd, vpaddsb, vpaddusw, vpsubsw, vpsubusb, vpavgb, vpminsd, vpmaxub, vpcmpeqw, vpcmpgtq
    binary \op
.endr
.irp op, add, sub, mul, div, min, max, fmadd132, fmadd213, fmadd231, fmsub132, fmsub213, fmsub231, fnmadd132, fnmadd213, fnmadd231, fnmsub132, fnmsub213, fnmsub231
    scalar v\op\()ss
    scalar v\op\()sd
    binary v\op\()ps
    avx v\op\()pd ymm0, ymm1, ymm9
.endr
.irp control, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 17, 30
    controlled vcmpps, \control
    avx vcmpsd xmm0, xmm1, xmm9, \control
.endr
controlled vcmppd, 13
avx vcmpss xmm0, xmm1, [rdi + 97], 1
.irp op, vsqrtss, vsqrtsd, vcvtss2sd, vcvtsd2ss
    scalar \op
.endr
avx vroundss xmm0, xmm1, xmm9, 9
avx vroundsd xmm0, xmm1, [rdi + 97], 10
avx vroundps ymm0, ymm1, 11
avx vroundpd ymm0, [rdi + 93], 8
.irp op, vucomiss, vucomisd, vcomiss, vcomisd
    avx \op xmm1, xmm9
    avx \op xmm1, [rdi + 97]
.endr
.irp op, vcvtdq2pd, vcvtps2pd
    avx \op xmm0, xmm1
    avx \op ymm0, xmm0
    avx \op ymm0, [rdi + 97]
.endr
.irp op, vcvttpd2dq, vcvtpd2dq, vcvtpd2ps
    .irp x, xmm1, ymm1, "xmmword ptr [rdi + 97]", "ymmword ptr [rdi + 93]"
        avx \op xmm0, \x
    .endr
.endr
.irp op, vcvtsi2ss, vcvtsi2sd
    .irp x, ecx, rcx, "dword ptr [rdi + 96]", "qword ptr [rdi + 96]"
        avx \op xmm0, xmm1, \x
    .endr
.endr
.irp op, vcvttss2si, vcvttsd2si, vcvtss2si, vcvtsd2si
    avx \op eax, xmm1
    avx \op rax, [rdi + 96]
.endr
