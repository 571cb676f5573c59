# Everything whose distance changes when a linker shortens the calls.
.file 1 "a.c"
.globl start
start:
.cfi_startproc
.loc 1 1 1
    addi sp, sp, -16
.cfi_def_cfa_offset 16
1:  beqz a0, 2f
.loc 1 2 1
    call near
    bltu a0, a1, 1b
    lla a0, 3f
.cfi_offset ra, -8
.loc 1 3 1
    .rept 10
    call near
    .endr
.cfi_def_cfa_offset 32
2:  bnez a0, far
    .balign 16
.loc 1 4 1
3:  j 1b
    jal 1b
.cfi_endproc
.option push
.option norelax
    call near
    .balign 8
.option pop
near: tail start
    .rept 600
    call near
    .endr
far: ret

.data
.word 3b - 1b, near - start
.half 2b - 1b
.byte 3b - 2b
.quad far - near
.uleb128 2b - 1b

.section .debug_info
.long 0
