add x0, x1, #-8
sub w0, w1, #-4096
adds x0, x1, #-1, lsl #12
cmp x0, #-1
cmn w0, #-5
add x0, x1, 4096
add x0, x1, #1, lsl #0
add x0, x1, #4097
add x0, sp, x1
add sp, x0, x1, lsl #2
add sp, x0, x1, lsl #5
cmp sp, x1
adds x0, sp, x1
add w0, wsp, w1, lsl 3
add x0, x1, w2, uxtw #0
add x0, x1, x2, lsl #0
add fp, lr, #(1 << 4) + 2
mov x0, sp
mov sp, xzr
mov x0, #0xffffffffffffffff
mov w0, #0xffffffff
mov w0, #-2
mov x0, #0x5555555555555555
mov x0, #0x12345
mov sp, #0xff
movz x0, #1
movz x0, #1, lsl #0
movk w0, #1, lsl #32
bic x0, x1, #0xff
bics w0, w1, #1
orn w0, w1, #7
and w0, w1, #-2
and x0, x1, #0
lsl x0, x1, #0
lsl w0, w1, #32
ubfiz x0, x1, #0, #8
ubfx w0, w1, #30, #3
bfi x0, x1, #63, #2
cset w0, al
cset w0, cs
csel x0, x1, x2, first
b.cc #8
bne #-8
b.any #4
b #2
tbz w0, #32, #8
tbz x0, #3, #8
cbge w0, #64, #8
cble x0, #-1, #8
cblt w0, w1, #8
ldr x0, [x1, #-8]
ldr x0, [x1, #3]
ldr x0, [x1, #257]
str q0, [sp, #-16]
ldrsh w0, [x1, #1]
prfm pldl1keep, [x0, #-8]
prfm #3, [x0]
ldr x0, [x1, #0]
ldr x0, [x1, x2, lsl #0]
ldr x0, [x1, w2, uxtw #0]
ldrb w0, [x1, x2, lsl #0]
ldr x0, [x1, x2, lsl #2]
ldxr x0, [x1, #0]
ldraa x0, [x1]!
ldr x0, [x0], #8
ldp x0, x0, [x1]
casp x0, x2, x4, x5, [x6]
casp x1, x2, x4, x5, [x6]
ld1 {v0.4s-v3.4s}, [x0]
ld1 {v31.4s-v1.4s}, [x0]
ld1 {v0.4s, v2.4s}, [x0]
ld1 {v0.4s, v1.2d}, [x0]
ld1 {v0.4s}, [x0], #8
mov v0.4s, v1.4s
ins v0.s[1], w2
umov w0, v1.s[3]
not v0.8b, v1.8b
sxtl v0.8h, v1.8b
cmlt v0.4s, v1.4s, v2.4s
cmls d0, d1, d2
facle v0.2d, v1.2d, v2.2d
fcmlt s0, s1, s2
fcmle v0.8h, v1.8h, v2.8h
fcmeq v0.4s, v1.4s, #0
fmov d0, #1
fmov d0, #1.5e0
fmov d0, #0x70
fmov d0, #0.1
fmov d0, #0.0
fmov s0, #0.0
fmov h0, #0.0
movi v0.2d, #0
movi v0.4s, #1, lsl #0
movi d0, #0xff01
dsb #16
dsb #15
dmb #0
isb sy
bti
msr svcrsm, #1
mrs x0, s3_3_c4_c2_0
msr midr_el1, x0
mrs x0, no_such_register
sysp #0, c2, c0, #0, xzr, xzr
add z0.h, z0.h, #1, lsl #8
add z0.h, z1.h, #1
mov z0.b, #255
mov z0.h, #0xff00
mov z0.s, #-1, lsl #8
mov z0.h, p1/m, #255, lsl #8
mov z0.s, #0xff
dup z0.d, #-32768
fmov z0.s, #0.0
fmov z0.d, p0/m, #0.0
bic z0.s, z0.s, #1
eon z0.b, z0.b, #0xf0
and z0.s, z1.s, z2.s
cmplt p0.s, p1/z, z0.s, z1.s
cmpls p0.b, p1/z, z0.b, z1.b
fcmle p0.s, p1/z, z0.s, z1.s
faclt p0.d, p1/z, z0.d, z1.d
ld1w z0.s, p0/z, [x0]
ld1w {z0.s}, p0/z, [x0, #0, mul vl]
ld1w {z0.s}, p8/z, [x0]
ld1b {z0.b}, p0/z, [x0, xzr]
ld1d {z0.d}, p0/z, [x0, z1.d, lsl #0]
ld2b {z0.b - z1.b}, p0/z, [x0]
ld4b {z0.b, z1.b, z2.b, z3.b}, p0/z, [x0]
ptrue p0.s, all
cntb x0, #5, mul #1
mov pn8.b, pn9.b
pfalse pn8.b
fmla za.s[w8, 0], {z0.s, z1.s}, z2.s
fmla za.s[w8, 0], {z0.s - z3.s}, z2.s
fmlal za.s[w8, 0:2], z0.h, z1.h
zero {za}
zero {}
zero {za0.b}
zero {za0.h, za1.h}
zero {za4.s}
movi v2.2d, #0xff, lsl #0
and x0, x1, #1, lsl #0
add z1.b, z1.b, #160, lsl #0
mov z2.b, p3/z, #-18, lsl #0
ldr x0, [x1, lsl #0]
ldr x0, [x1, #8, lsl #0]
strb w0, [x1, w2, sxtw, lsl #0]
ld1 {v0.16b}, [x0, lsl #0]
ldnt1d {z0.d}, p0/z, [z3.d, x2, lsl #0]
