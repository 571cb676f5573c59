step = 48
top:
    ld a0, 160(sp)
    addi x5, t1, step
    lui a1, %hi(160 << 16)
    vsetvli t0, a0, e32, m2, ta, ma
    vadd.vv v2, v4, v6, v0.t
    fcvt.w.d a0, fa1, rtz
    csrr a2, fflags
    bnez a0, top
    .option norvc
    j 1f
table:
    .word 160, table - top
1:  ret
