# Every way in which an operand or a datum becomes a relocation, and the directives of RISC-V.
.attribute unaligned_access, 1
.variant_cc global
.globl global
global: own:
    call outside; call outside@plt; tail global; call own; jump outside, t1; jal outside; j global; beqz a0, outside
    bltu a0, a1, elsewhere; lla a0, own; la a0, outside; lga a0, own; ld a0, outside + 8; fsd fa0, elsewhere, t0
    lw a0, s1; sd a0, t0 + 8, a5; call ra, a1
    lui a0, %hi(outside + 4); addi a0, a0, %lo(outside + 4); sw a1, %lo(elsewhere)(a0)
1:  auipc a0, %pcrel_hi(outside)
    lw a1, %pcrel_lo(1b)(a0); sw a1, %pcrel_lo(1b)(a0)
2:  auipc a0, %pcrel_hi(own)
    addi a0, a0, %pcrel_lo(2b)
3:  auipc a0, %got_pcrel_hi(outside)
    ld a0, %pcrel_lo(3b)(a0)
    la.tls.ie a0, tls; la.tls.gd a0, tls
    lui a0, %tprel_hi(tls); add a0, a0, tp, %tprel_add(tls); lw a1, %tprel_lo(tls)(a0); sw a1, %tprel_lo(tls)(a0)
4:  auipc a0, %tlsdesc_hi(tls)
    ld a1, %tlsdesc_load_lo(4b)(a0); addi a0, a0, %tlsdesc_add_lo(4b); jalr t0, 0(a1), %tlsdesc_call(4b)
    lui a0, %hi(later); addi a0, a0, %lo(later)
.option push
.option pic
5:  la a0, outside
.option pop
    .insn r OP, 0, 1, a0, a1, a2; .insn r4 MADD, 7, 1, fa0, fa1, fa2, fa3; .insn i 0x13, 0, a0, a1, -5
    .insn i LOAD, 3, a0, 8(a1); .insn s STORE, 2, a0, %lo(outside)(a1); .insn b BRANCH, 1, a0, a1, 5b
    .insn u LUI, a0, 0xfffff; .insn j JAL, ra, 5b; .insn cr C2, 8, a0, a1; .insn ci C1, 0, a0, -3
    .insn ciw C0, 0, a0, 5; .insn css C2, 6, a0, 9; .insn cl C0, 2, a0, 13(a1); .insn ca C1, 0x23, 3, a0, a1
    .insn cb C1, 6, a0, 5b; .insn cj C1, 5, 5b; .insn 0x13; .insn 2, 0x1
    .word 7
    ret
later = 0x12345fff
.section .rodata
    .skip 4
elsewhere: .word own - elsewhere, outside - ., outside, %pltpcrel(outside), %gotpcrel(outside)
    .quad outside + 8, outside - own
