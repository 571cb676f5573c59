step = 48
top:
    ldr x0, [x1, #160]
    add w2, w3, w4, lsl #2
    stp x29, x30, [sp, #-step]!
    ld1 { v0.4s, v1.4s }, [x0], #32
    fadd z0.s, p1/m, z0.s, z2.s
    fmov d0, #1.5e0
    mrs x5, tpidr_el0
    b.ne top
    cbz x0, 1f
    .p2align 3
table:
    .word 160, table - top
1:  ret
