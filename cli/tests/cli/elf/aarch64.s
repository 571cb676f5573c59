.globl shared
.type shared, %function
    nop
shared:
    .cfi_startproc
    stp x29, x30, [sp, #-32]!
    .cfi_def_cfa_offset 32
    .cfi_offset w30, -24
    .cfi_offset fp, -32
    .cfi_offset d8, -16
    mov x29, sp
    .cfi_def_cfa x29, 32
own: bl outside
    b outside + 8
    bl shared
    bl own
    b.ne outside
    cbz x0, outside
    tbz x0, #3, outside
    ldr x0, outside
    ldr q0, outside
    prfm pldl1keep, outside
    adr x0, outside
    adrp x0, outside + 16
    add x0, x0, :lo12:outside + 16
    ldrb w0, [x0, :lo12:outside]
    strh w0, [x0, :lo12:outside]
    ldr w0, [x0, :lo12:outside]
    ldr x0, [x0, :lo12:outside]
    str q0, [x0, :lo12:outside]
    .cfi_endproc
.size shared, . - shared
    .quad outside, own
