.globl shared
.type shared, @function
    nop
shared:
    .cfi_startproc
    addi sp, sp, -32
    .cfi_def_cfa_offset 32
    sd ra, 24(sp)
    .cfi_offset ra, -8
    .cfi_offset fs0, -16
    .cfi_def_cfa s0, 0
own: call outside
    tail outside
    call shared
    jal outside
    j outside
    j own
    la a0, outside + 4
    ld a0, outside
    sw a0, outside, t0
    fld fa0, outside, t0
    .cfi_endproc
.size shared, . - shared
    .quad outside, own
