// Spellings that no form has as it is written.
.arch armv9.4-a+sme2p1+d128
    sxtb x1, x2; sxth x3, x4; uxtw x5, x6; uxtb x7, w8; add x0, x31, x1
    mova {z0.b-z3.b}, za.b[w8, 1]; mov za.h[w9, 2, vgx2], {z2.h, z3.h}; movaz {z4.s-z5.s}, za.s[w10, 7]
    sqincp z1.d, p2; uqincp z3.h, p4; psel pn8, pn15, p1.b[w12, 3]
    st1d za3v.d[w12, 1], p1, [x2, x3, lsl #3]; ld1b za0h.b[w15, 9], p0/z, [sp]
    msr trcextinselr0, x1; tlbip ipas2e1osnxs, x2, x3; tlbip rvaae1nxs, xzr, xzr
