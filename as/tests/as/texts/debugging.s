// Line tables and call frame information, for every instruction set.
.cfi_sections .eh_frame, .debug_frame
.file 0 "/project" "main.c" md5 0x00112233445566778899aabbccddeeff
.file 1 "/project" "include/a.h" md5 0x10112233445566778899aabbccddeeff
.text
first:
.cfi_startproc
.cfi_personality 0x9b, pointer
.cfi_lsda 0x1b, table
.loc 0 10 1
nop
.cfi_def_cfa_offset 32
.cfi_offset 3, -16
.cfi_offset 70, -24
.cfi_rel_offset 6, 40
.loc 0 11 5 prologue_end
nop
.cfi_remember_state
.cfi_adjust_cfa_offset 16
.cfi_def_cfa_register 6
.loc 1 500 0 is_stmt 0 discriminator 3
.loc 1 2 7
.rept 100
nop
.endr
.cfi_restore 3
.cfi_restore 70
.cfi_undefined 4
.cfi_same_value 5
.cfi_register 1, 2
.cfi_val_offset 8, -16
.loc 0 12 1 is_stmt 1 epilogue_begin basic_block isa 1
nop
.cfi_restore_state
.cfi_escape 0x2e, 8
nop
.cfi_endproc

.section .text.second,"ax"
.cfi_startproc
.cfi_def_cfa 7, 16
.loc 0 30 1 isa 0
nop
.cfi_endproc

.data
pointer: .quad first
table: .byte 0

.section .debug_info
.long 0
