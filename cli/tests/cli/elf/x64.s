.text
.globl _start, shared, unused
.weak optional, replaceable
.hidden shared
.protected _start
.type shared, @function
.type table, @object
shared:
    .cfi_startproc
    push %rbp
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset %rbp, 0
    mov %rsp, %rbp
    .cfi_def_cfa_register %rbp
    .cfi_offset %r15, -24
    .cfi_offset %xmm6, -48
    .cfi_offset %xmm20, -64
    .cfi_offset %r17, -72
    .cfi_remember_state
    pop %rbp
    .cfi_def_cfa %rsp, 8
    .cfi_restore 6
    ret
    .cfi_restore_state
own: call outside
    call outside@PLT
    call shared
    call own
    jmp outside + 4
    jne shared
    jmp replaceable
    jmp own
    jrcxz outside
    .cfi_endproc
.size shared, . - shared
replaceable:
.Lhidden: lea outside(%rip), %rax
    cmpl $1000, shared+8(%rip)
    lea .Lhidden(%rip), %rax
    movabs $optional, %rax
table: .quad outside - 1, shared, own + 2, .Lhidden
    .long shared - table
.size table, 36
_start: ret
