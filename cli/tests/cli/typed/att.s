step = 48
top:
    movq 160(%rdi,%rcx,8), %rax
    lock addl $step, (%rsi)
    vaddps {rn-sae}, %zmm1, %zmm2, %zmm3 {%k1} {z}
    vcmpltps 160(%rax){1to16}, %zmm2, %k1
    fadd %st(1), %st
    leaq table(%rip), %rdx
    jne top
    jmp 1f
    .balign 4, 0
table:
    .long 160, table - top
1:  ret
