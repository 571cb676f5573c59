step = 48
top:
    mov rax, qword ptr [rdi + 8*rcx + 160]
    lock add dword ptr [rsi], step
    vaddps zmm3 {k1} {z}, zmm2, zmm1, {rn-sae}
    vcmpltps k1, zmm2, dword ptr [rax + 160]{1to16}
    fadd st, st(1)
    lea rdx, [rip + table]
    jne top
    jmp 1f
    .balign 4, 0
table:
    .long 160, table - top
1:  ret
