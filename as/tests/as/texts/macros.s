// Macros, repetitions and conditions, for every instruction set.
.data
.include "included.inc"
from_include 1

.macro pair first:req, second=7
    .byte \first, \second
.endm
pair 1, 2
pair 3
pair 4 5
pair second=8, first=9
pair 1 + 2, (3 * 4)
pair 6,
pair 1 + 2 3

.macro list head, rest:vararg
    .byte \head
    .ifnb \rest
        list \rest
    .endif
.endm
list 1, 2, 3, 4

.macro named name, text
    .globl \name\()_\@
\name\()_\@: .ascii "\text"
.endm
named label, "with, a comma"
named label plain

.macro outer name
    .macro \name value
        .byte \value
        .purgem \name
    .endm
.endm
outer inner
inner 5
outer inner
inner 6

.macro early count
    .if \count == 0
        .exitm
    .endif
    .byte \count
    early (\count - 1)
.endm
early 3

.set index, 0
.rept 3
    .irp offset, 10, 20
        .byte index + \offset
    .endr
    .set index, index + 1
.endr
.rept 0
    .error "never"
.endr
.irpc digit, 135
    .byte \digit
.endr
.rept 2; .byte \+; .endr

.if 0
    .if 1
        unknown "string"
    .else
    .endif
.elseif index == 2
    .byte 1
.elseif index == 3
    .byte 2
.else
    .byte 3
.endif
.ifdef index; .byte 4; .endif
.ifndef nothing; .byte 5; .endif
.ifc a b,a b; .byte 6; .endif
.ifnc a, b; .byte 7; .endif
.ifeqs "x", "x"; .byte 8; .endif
.iflt -1; .byte 9; .endif
.ifge -1; .byte 10; .endif

.altmacro
.macro alternate number, text
    .byte number
    .ascii "\text"
.endm
alternate %index * 5, <a, b>
.noaltmacro
