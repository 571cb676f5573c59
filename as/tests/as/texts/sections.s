// Sections and symbols, for every instruction set.
.file "sections.c"
.ident "a compiler"
.text
.globl function, alias
.type function, %function
function: nop
.size function, . - function
.set alias, function
.set own_alias, function + 4
.text 2
last: nop
.subsection 1
middle: nop
.text
first: nop

.section .text.inline,"axG",%progbits,inline,comdat
.weak inline
.hidden inline
inline: nop
.pushsection .rodata.inline,"a?",%progbits
.quad inline, alias, own_alias, middle + 1
.section .meta,"ao",%progbits,function,unique,3
.byte 1
.previous
.byte 2
.popsection
nop

.section .rodata.str1.1,"aMS",%progbits,1
.Lstring: .asciz "one", "two"
.section ".odd name","awR"
"a symbol": .quad .Lstring, .Lstring + 4, "a symbol", .meta
.section .note.test,"a",%note
.balign 4
.long 2f - 1f, 0, 1
1: .asciz "own"
2:
.section .init_array.5,"aw"
.quad function
.section .tdata,"awT",%progbits
.protected initial
.globl initial
initial: .long 1
.section .tbss
zeroed: .zero 1000
.bss
.skip 3
.balign 64
large: .space 100000
.local own_common
.comm own_common, 12, 8
.comm common, 24, 16
.globl limit
.internal limit
limit = 99

.data
.type resolver, %gnu_indirect_function
.type once, %gnu_unique_object
resolver: once: .quad resolver, once
.weakref maybe, absent
.quad maybe, old
.symver old, old@V1
.symver function, function@@V2
.reloc ., BFD_RELOC_64, function + 2
.quad 0
.incbin "included.inc", 1, 5
