# Every way in which an operand or a datum becomes a relocation.
.globl global
.weak weak
global: own: weak:
    call outside; call outside@PLT; call global; call own; jmp weak; jne outside + 4; jmp elsewhere
    jrcxz own; xbegin own
    leaq elsewhere(%rip), %rax; movl $1, global+4(%rip); cmpb $2, own(%rip)
    movq outside@GOTPCREL(%rip), %rax; movl outside@GOTPCREL(%rip), %eax; addq outside@GOTPCREL(%rip), %r9
    call *outside@GOTPCREL(%rip); jmp *own@GOTPCREL(%rip)
    movq outside@GOTPCREL+4(%rip), %rax; movq outside@GOTPCREL(%rip), %r20; vmovq outside@GOTPCREL(%rip), %xmm0
    data16 leaq tls@tlsgd(%rip), %rdi
    .value 0x6666
    rex64
    call __tls_get_addr@PLT
    leaq tls@tlsld(%rip), %rdi; movl tls@dtpoff(%rax), %eax
    movq tls@gottpoff(%rip), %rax; movl %fs:tls@tpoff, %eax; addq $tls@tpoff, %rcx; movl tls@tpoff+8(%rax), %eax
    leaq tls@tlsdesc(%rip), %rax; call *tls@tlscall(%rax)
    movl $outside, %eax; movq $outside, %rax; movabsq $outside, %rax; pushq $elsewhere; movb $outside, %al
    movq $outside, outside+8(,%rax,8); jmp *elsewhere(,%rax,8); movabsl outside, %eax
1:  leaq _GLOBAL_OFFSET_TABLE_(%rip), %r15; movabsq $_GLOBAL_OFFSET_TABLE_-1b, %r11
    movabsq $outside@GOT, %rax; movabsq $own@GOTOFF, %rax; movabsq $outside@PLTOFF, %rax; movl $outside@SIZE, %eax
    movl $later, %eax; movl later(%rax), %eax; movl $(2f - 1b), %ecx; shll $later, %eax
2:
.intel_syntax noprefix
    mov eax, dword ptr [rip + outside]; mov eax, dword ptr [4*rcx + outside]; mov eax, offset outside
    call qword ptr [rip + outside@GOTPCREL]; jmp 2b; mov rax, qword ptr fs:[tls@tpoff]
.att_syntax
later = 3
.section .rodata
    .skip 4
elsewhere: .long own - elsewhere, outside - ., outside@PLT - ., outside@GOTPCREL, tls@dtpoff, own
    .quad outside + 8, outside - ., tls@dtpoff
    .short outside
