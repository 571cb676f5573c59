// Every way in which an operand or a datum becomes a relocation, and the directives of AArch64.
.arch armv8.2-a+crypto
.arch_extension dotprod
.variant_pcs global
.globl global
global: own:
    b outside; bl global; bl own; b.eq outside; cbz x0, outside + 4; tbnz x0, #1, elsewhere
    adr x0, own; adr x0, outside; adrp x0, own; adrp x0, :pg_hi21_nc:elsewhere; ldr x0, outside; prfm pldl1keep, outside
    add x0, x0, :lo12:elsewhere + 4; add w0, w0, #:lo12:outside
.irp load, "ldrb w0", "ldrsh x0", "str w0", "ldr d0", "ldr q0"
    \load, [x0, :lo12:outside]
    \load, [x0, :tprel_lo12_nc:tls]
    \load, [x0, #:dtprel_lo12:tls]
.endr
    adrp x0, :got:own; ldr x0, [x0, :got_lo12:own]; ldr x0, :got:outside; ldr x0, [x0, #:gotpage_lo15:outside]
    movz x0, #:abs_g3:outside; movk x0, #:abs_g2_nc:outside; movk x0, #:abs_g1_nc:outside; movk x0, #:abs_g0_nc:outside
    movz x0, #:abs_g1:0x12345678; movk w0, #:abs_g0_nc:later; movz x0, #:abs_g1_s:-0x20000; movk x0, #:prel_g1_nc:outside
    adrp x0, :tlsdesc:tls; ldr x1, [x0, :tlsdesc_lo12:tls]; add x0, x0, :tlsdesc_lo12:tls
    .tlsdesccall tls
    blr x1
    adrp x0, :gottprel:tls; ldr x0, [x0, :gottprel_lo12:tls]; movk x0, #:gottprel_g0_nc:tls
    add x0, x0, #:tprel_hi12:tls, lsl #12; add x0, x0, :tprel_lo12_nc:tls; add x0, x0, :dtprel_hi12:tls
    add x0, x0, #(1f - own); mov x0, #later
counter .req x9
vector .req v3
1:  add counter, counter, 1; sdot vector.4s, vector.16b, v1.16b; ld1 {vector.8h}, [counter]
.unreq counter
    .inst 0xd503201f, 0xd503245f
    ldr x0, =s0 + 8; ldr w2, =own; ldr x3, =5; nop
.ltorg
    ret
    .word 7
    ret
later = 16
.section .rodata
    .skip 4
elsewhere: .word own - elsewhere, outside - ., outside, outside@PLT - ., outside@GOTPCREL
    .xword outside + 8, outside - .
    .hword outside
.aeabi_subsection aeabi_feature_and_bits, optional, uleb128
.aeabi_attribute Tag_Feature_BTI, 1
.aeabi_attribute 1, 0
