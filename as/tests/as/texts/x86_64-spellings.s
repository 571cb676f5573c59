# Spellings that no form has as it is written.
    movdir64b 8(%esi), %ecx; umonitor %r8d; enqcmd (%eax), %edx; monitor %rax, %rcx, %rdx; clzero %rax
    mov %db2, %rax; clrq %r10; retn; int $3; int $4; fcmova %st(2), %st; fcmovz %st(1), %st; smovq; fxsaveq (%rax)
    cvtsi2ss (%rax), %xmm1; vcvtusi2sd (%rax), %xmm1, %xmm2; bts $3, (%rax)
    lea 8(%eip), %rax; mov 8(%rax,%riz,2), %ecx; mov (%rsp,1), %eax
    {disp8} mov (%rax), %eax; {disp32} mov (%rax), %eax; {disp32} jmp 1f; {vex3} vaddps %xmm0, %xmm1, %xmm2
1:  {rex} add %al, %bl; {rex2} imul %eax, %ebx; movl.s %eax, %ebx; {disp32} vaddps 64(%rax), %zmm1, %zmm2
    divb %cl, %al; idivl (%rax), %eax; fmulp %st(2), %st(0); fsubp %st(2), %st(0); fadd; inb $1; outw %dx
    lar %eax, %rbx; lsl %ecx, %eax; mov %eax, %ds
    mov 0x123456789a, %al; mov %rax, %fs:0x123456789a
    movd %rax, %mm1; movd %xmm2, %r9; vmovd %xmm2, %r9
    pextrb $1, %xmm1, %r9; vpinsrw $1, %rax, %xmm1, %xmm2; movmskps %xmm1, %rax
    prefetchit0 8(%rip); tmmultf32ps %tmm1, %tmm2, %tmm3
    rep bsr %eax, %ebx; rep nop; repne movsb; xacquire lock incl (%rax); xrelease movl $1, (%rax); ds jne 1b
    lock
    .byte 0x90
    movsb %fs:(%esi), %es:(%edi); outsb %gs:(%rsi), %dx; scasl %es:(%edi), %eax
.intel_syntax noprefix
    lidt fword ptr [rax]; movd rax, xmm1; movsb byte ptr [edi], byte ptr [esi]
