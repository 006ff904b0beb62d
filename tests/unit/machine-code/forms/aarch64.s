// One function for each form: see ../forms.c. The block is at x0:
//   0 x1 to x4   32 v0 to v2   80 what sets the flags   96 memory, at x5   128 flags   136 how far x5 moved
.macro form instruction:vararg
.globl form\@
.type form\@, @function
form\@:
    ldp x1, x2, [x0]
    ldp x3, x4, [x0, 16]
    ldp q0, q1, [x0, 32]
    ldr q2, [x0, 64]
    ldrb w6, [x0, 80]
    ldrb w7, [x0, 88]
    lsl w6, w6, 24
    cmp w6, w7, lsl 24
    add x5, x0, 96
form\@.tested:
    \instruction
    .set .Lat, 128
    .irp cc, eq, mi, cs, vs, hi, lt, le
        cset w6, \cc
        strb w6, [x0, .Lat]
        .set .Lat, .Lat + 1
    .endr
    stp x1, x2, [x0]
    stp q0, q1, [x0, 32]
    str q2, [x0, 64]
    sub x5, x5, x0
    str x5, [x0, 136]
    ret
.size form\@, . - form\@
.endm

.macro two first, second
    \first
    \second
.endm

.macro skip branch:vararg
    \branch .Lskipped\@
    mov x1, x2
.Lskipped\@:
.endm

// An operation on some arrangements of three, two or one registers, or of two and a constant.
.macro same3 op, shapes:vararg
    .irp s, \shapes
        form \op v0.\s, v1.\s, v2.\s
    .endr
.endm

.macro same2 op, shapes:vararg
    .irp s, \shapes
        form \op v0.\s, v1.\s
    .endr
.endm

.macro with op, constant, shapes:vararg
    .irp s, \shapes
        form \op v0.\s, v1.\s, \constant
    .endr
.endm

// Integers

.irp op, add, adds, sub, subs
    form \op w1, w2, 7
    form \op x1, x2, 0
    form \op x1, x2, 4095, lsl 12
    form \op w1, w2, w3
    form \op x1, xzr, x3, lsl 5
    form \op w1, w2, w3, lsr 31
    form \op x1, x2, x3, asr 33
    form \op w1, w2, w3, uxtb
    form \op w1, w2, w3, sxth 2
    form \op x1, x2, w3, uxtw 4
    form \op x1, x2, w3, sxtw
    form \op x1, x2, x3, sxtx 1
.endr
form two "mov w3, 0x80000000", "cmn w2, w3"
.irp op, adc, adcs, sbc, sbcs, udiv, sdiv, lsl, lsr, asr, ror
    form \op w1, w2, w3
    form \op x1, x2, x3
.endr
.irp op, and, ands, orr, eor
    form \op w1, w2, 0x80000001
    form \op w1, w2, 0x55555555
    form \op x1, x2, 0xfffffffffffffffe
    form \op x1, x2, 0x0ff00ff00ff00ff0
    form \op x1, x2, 0x0000003800000038
.endr
.irp op, and, ands, orr, eor, bic, bics, orn, eon
    form \op w1, w2, w3
    form \op x1, x2, x3, lsl 9
    form \op w1, wzr, w3, asr 3
    form \op x1, x2, x3, lsr 63
    form \op w1, w2, w3, ror 7
.endr
.irp op, movz, movn, movk
    form \op w1, 0x8123
    form \op w1, 0xffff, lsl 16
    form \op x1, 0x9876, lsl 48
.endr
.irp op, sbfm, bfm, ubfm
    form \op w1, w2, 0, 7
    form \op w1, w2, 5, 31
    form \op w1, w2, 29, 28
    form \op w1, w2, 20, 3
    form \op x1, x2, 0, 63
    form \op x1, x2, 0, 31
    form \op x1, x2, 17, 40
    form \op x1, x2, 61, 31
    form \op x1, x2, 1, 0
.endr
form extr w1, w2, w3, 0
form extr w1, w2, w3, 13
form extr x1, x2, x3, 63
.irp op, rbit, rev16, rev, clz, cls
    form \op w1, w2
    form \op x1, x2
.endr
form rev32 x1, x2
.irp op, madd, msub
    form \op w1, w2, w3, w4
    form \op x1, x2, x3, x4
    form \op x1, x2, x3, xzr
.endr
.irp op, smaddl, smsubl, umaddl, umsubl
    form \op x1, w2, w3, x4
.endr
form smulh x1, x2, x3
form umulh x1, x2, x3
.irp cc, eq, ne, cs, cc, mi, pl, vs, vc, hi, ls, ge, lt, gt, le, al, nv
    form csel x1, x2, x3, \cc
    form skip b.\cc
.endr
.irp op, csinc, csinv, csneg
    form \op w1, w2, w3, lt
    form \op x1, xzr, xzr, hi
.endr
.irp op, ccmp, ccmn
    form \op w2, w3, 1, eq
    form \op x2, x3, 2, lt
    form \op w2, 0, 4, hi
    form \op x2, 31, 8, ge
    form \op w2, 1, 9, cc
.endr
.irp op, cbz, cbnz
    form skip \op w3,
    form skip \op x3,
.endr
.irp op, tbz, tbnz
    form skip \op w3, 1,
    form skip \op x3, 63,
.endr
form nop
form bti c
form prfm pldl1keep, [x2]
form prfm pstl2strm, [x2, x3]

// Memory

.macro access op, register, scale
    form \op \register, [x5, 16]
    form \op \register, [x5, -3]
    form \op \register, [x5, -7]!
    form \op \register, [x5], -9
    form two "and x3, x3, 1", "\op \register, [x5, x3, lsl \scale]"
    form two "orr w3, w3, -4", "\op \register, [x5, w3, sxtw]"
.endm

.macro accesses load, store, register, scale
    access \load, \register, \scale
    access \store, \register, \scale
.endm

accesses ldrb, strb, w1, 0
accesses ldrh, strh, w1, 1
accesses ldr, str, w1, 2
accesses ldr, str, x1, 3
accesses ldr, str, b0, 0
accesses ldr, str, h0, 1
accesses ldr, str, s0, 2
accesses ldr, str, d0, 3
accesses ldr, str, q0, 4
access ldrsb, w1, 0
access ldrsb, x1, 0
access ldrsh, w1, 1
access ldrsh, x1, 1
access ldrsw, x1, 2
form str xzr, [x5]
form two "and x3, x3, 3", "ldr w1, [x5, w3, uxtw 2]"
form two "stp x2, x3, [sp, -16]!", "ldp x2, x1, [sp], 16"
form two "str q1, [sp, -32]!", "ldr x1, [sp], 32"
form two "ldp x5, x1, [x5]", "mov x5, x0"

.macro pairs op, first, second
    form \op \first, \second, [x5, -16]
    form \op \first, \second, [x5, -32]!
    form \op \first, \second, [x5], 16
.endm

.irp op, ldp, stp
    pairs \op, w1, w2
    pairs \op, x2, x1
    pairs \op, s0, s1
    pairs \op, d1, d0
    pairs \op, q0, q1
.endr
pairs ldpsw, x1, x2
form ldnp x1, x2, [x5, 8]
form stnp q0, q1, [x5]
.irp op, ld, st
    form \op\()1 {v0.8b}, [x5]
    form \op\()1 {v0.4s, v1.4s}, [x5], 32
    form \op\()1 {v0.4h, v1.4h, v2.4h}, [x5], x3
    form two "mov v3.16b, v0.16b", "\op\()1 {v0.1d, v1.1d, v2.1d, v3.1d}, [x5]"
    form \op\()2 {v0.8h, v1.8h}, [x5]
    form \op\()3 {v0.2s, v1.2s, v2.2s}, [x5], 24
    form two "mov v31.16b, v0.16b", "\op\()4 {v31.8b, v0.8b, v1.8b, v2.8b}, [x5]"
    form \op\()1 {v0.b}[13], [x5]
    form \op\()1 {v0.h}[5], [x5], 2
    form \op\()1 {v0.s}[1], [x5], x3
    form \op\()1 {v0.d}[1], [x5]
    form \op\()2 {v0.s, v1.s}[2], [x5]
    form \op\()3 {v0.b, v1.b, v2.b}[6], [x5], 3
.endr
form ld1r {v0.16b}, [x5]
form ld1r {v0.4h}, [x5], 2
form ld1r {v0.2d}, [x5]
form ld2r {v0.4s, v1.4s}, [x5]

// Floats

.irp op, fmov, fabs, fneg, fsqrt, frintn, frintp, frintm, frintz, frinta, frintx, frinti
    form \op s0, s1
    form \op d0, d1
.endr
.irp op, fabs, fneg, fsqrt, frintn, frintp, frintm, frintz, frinta, frintx, frinti, scvtf, ucvtf
    same2 \op, 2s, 2d
.endr
.irp op, fmul, fdiv, fadd, fsub, fmax, fmin, fmaxnm, fminnm, fabd, fcmeq, fcmge, fcmgt, facge, facgt
    form \op s0, s1, s2
    form \op d0, d1, d2
    same3 \op, 4s, 2d
.endr
.irp op, fmla, fmls, faddp, fmaxp, fminp, fmaxnmp, fminnmp
    same3 \op, 2s, 4s, 2d
.endr
.irp op, faddp, fmaxp, fminp, fmaxnmp, fminnmp
    form \op s0, v1.2s
    form \op d0, v1.2d
.endr
.irp op, fmaxv, fminv, fmaxnmv, fminnmv
    form \op s0, v1.4s
.endr
.irp op, fmul, fmla, fmls
    form \op v0.4s, v1.4s, v2.s[1]
    form \op v0.2d, v1.2d, v2.d[1]
    form \op s0, s1, v2.s[2]
.endr
.irp op, fcmeq, fcmge, fcmgt, fcmle, fcmlt
    with \op, 0.0, 4s, 2d
.endr
form fnmul s0, s1, s2
.irp op, fmadd, fmsub, fnmadd, fnmsub
    form \op s0, s1, s2, s0
    form \op d0, d1, d2, d0
.endr
.irp op, fcmp, fcmpe
    form \op s1, s2
    form \op d1, d2
    form \op d1, 0.0
.endr
form fccmp s1, s2, 3, lt
form fccmpe d1, d2, 12, hi
form fcsel s0, s1, s2, le
form fcsel d0, d1, d2, cs
form fcvt s0, d1
form fcvt d0, s1
form fcvtl v0.2d, v1.2s
form fcvtl2 v0.2d, v1.4s
form fcvtn v0.2s, v1.2d
form fcvtn2 v0.4s, v1.2d
.irp op, fcvtns, fcvtnu, fcvtps, fcvtpu, fcvtms, fcvtmu, fcvtzs, fcvtzu, fcvtas, fcvtau
    form \op w1, d1
    form \op x1, s1
    form \op d0, d1
    same2 \op, 4s
.endr
.irp op, fcvtzs, fcvtzu
    form \op w1, s1, 3
    form \op x1, d1, 64
    with \op, 5, 4s, 2d
.endr
.irp op, scvtf, ucvtf
    form \op s0, w2
    form \op d0, w2
    form \op s0, x2
    form \op d0, x2
    form \op s0, s1
    form \op s0, x2, 64
    form \op d0, w2, 1
    with \op, 9, 2s, 2d
.endr
form fmov w1, s1
form fmov x1, d1
form fmov s0, w2
form fmov d0, x2
form fmov x1, v1.d[1]
form fmov v0.d[1], x2
.irp constant, 0.125, -1.0, 2.0, 31.0, -0.2421875
    form fmov s0, \constant
    form fmov d0, \constant
.endr
form fmov v0.2s, 1.5
form fmov v0.2d, -17.0

// Integers in lanes

.irp op, and, bic, orr, orn, eor, bsl, bit, bif
    same3 \op, 8b, 16b
.endr
.irp op, shadd, uhadd, srhadd, urhadd, shsub, uhsub, smax, umax, smin, umin, sabd, uabd, saba, uaba, mul, mla, mls, smaxp, umaxp, sminp, uminp
    same3 \op, 16b, 4h, 4s
.endr
.irp op, add, sub, sqadd, uqadd, sqsub, uqsub, cmgt, cmhi, cmge, cmhs, cmeq, cmtst, sshl, ushl
    same3 \op, 8b, 8h, 4s, 2d
    form \op d0, d1, d2
.endr
form two "movi v2.16b, 0xfd", "sshl v0.8h, v1.8h, v2.8h"
.irp op, addp, uzp1, uzp2, trn1, trn2, zip1, zip2
    same3 \op, 8b, 8h, 2s, 2d
.endr
.irp op, saddl, uaddl, ssubl, usubl, sabal, uabal, sabdl, uabdl, smlal, umlal, smlsl, umlsl, smull, umull
    form \op v0.8h, v1.8b, v2.8b
    form \op\()2 v0.2d, v1.4s, v2.4s
.endr
.irp op, saddw, uaddw, ssubw, usubw
    form \op v0.4s, v1.4s, v2.4h
    form \op\()2 v0.8h, v1.8h, v2.16b
.endr
.irp op, addhn, subhn
    form \op v0.2s, v1.2d, v2.2d
    form \op\()2 v0.16b, v1.8h, v2.8h
.endr
.irp op, mul, mla, mls
    form \op v0.8h, v1.8h, v2.h[5]
    form \op v0.2s, v1.2s, v2.s[3]
.endr
.irp op, smull, umull, smlal, umlal, smlsl, umlsl
    form \op v0.4s, v1.4h, v2.h[3]
    form \op\()2 v0.2d, v1.4s, v2.s[2]
.endr
same2 rev64, 16b, 4h, 4s
same2 rev32, 8b, 8h
same2 rev16, 16b
.irp op, cnt, mvn, rbit
    same2 \op, 8b, 16b
.endr
same2 clz, 16b, 4h, 4s
.irp op, abs, neg
    same2 \op, 8b, 4s, 2d
    form \op d0, d1
.endr
.irp op, cmgt, cmge, cmeq, cmle, cmlt
    with \op, 0, 16b, 2d
.endr
.irp op, saddlp, uaddlp, sadalp, uadalp
    form \op v0.8h, v1.16b
    form \op v0.1d, v1.2s
.endr
.irp op, xtn, sqxtn, uqxtn, sqxtun
    form \op v0.8b, v1.8h
    form \op\()2 v0.4s, v1.2d
.endr
form sqxtn h0, s1
form shll v0.8h, v1.8b, 8
form shll2 v0.2d, v1.4s, 32
.irp op, sshr, ushr, ssra, usra, srshr, urshr, srsra, ursra, sri
    with \op, 8, 8b, 4s
    with \op, 1, 8h
    with \op, 64, 2d
    form \op d0, d1, 33
.endr
.irp op, shl, sli
    with \op, 0, 4h
    with \op, 7, 16b, 2d
.endr
.irp op, shrn, rshrn
    form \op v0.8b, v1.8h, 8
    form \op\()2 v0.4s, v1.2d, 3
.endr
.irp op, sshll, ushll
    form \op v0.8h, v1.8b, 0
    form \op\()2 v0.2d, v1.4s, 31
.endr
.irp op, addv, smaxv, umaxv, sminv, uminv
    form \op b0, v1.8b
    form \op h0, v1.8h
    form \op s0, v1.4s
.endr
.irp op, saddlv, uaddlv
    form \op h0, v1.16b
    form \op d0, v1.4s
.endr
form addp d0, v1.2d

// Moves of lanes

form ext v0.8b, v1.8b, v2.8b, 3
form ext v0.16b, v1.16b, v2.16b, 8
form ext v0.16b, v1.16b, v2.16b, 15
.irp op, tbl, tbx
    form \op v0.8b, {v1.16b}, v2.8b
    form \op v0.16b, {v0.16b, v1.16b}, v2.16b
.endr
form dup v0.16b, v1.b[9]
form dup v0.4h, v1.h[7]
form dup v0.2d, v1.d[1]
form dup v0.8b, w2
form dup v0.4s, w2
form dup v0.2d, x2
form mov b0, v1.b[15]
form mov s0, v1.s[1]
form ins v0.b[11], w2
form ins v0.s[1], wzr
form ins v0.d[1], x2
form ins v0.b[2], v1.b[14]
form ins v0.h[6], v1.h[1]
form ins v0.d[0], v1.d[1]
form umov w1, v1.b[10]
form umov w1, v1.s[3]
form umov x1, v1.d[1]
form smov w1, v1.h[5]
form smov x1, v1.b[1]
form smov x1, v1.s[2]
.irp op, movi, mvni, orr, bic
    form \op v0.4s, 0xa7, lsl 24
    form \op v0.2s, 0x19, lsl 8
    form \op v0.8h, 0xc3, lsl 8
    form \op v0.4h, 0x5a
.endr
.irp op, movi, mvni
    form \op v0.4s, 0x81, msl 8
    form \op v0.2s, 0xff, msl 16
.endr
form movi v0.8b, 0x9d
form movi v0.2d, 0xff00ff0000ffff00
form movi d0, 0x00ff0000000000ff
