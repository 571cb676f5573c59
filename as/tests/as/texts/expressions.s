// Expressions and data, for every instruction set.
.data
start:
.long 1 + 2 * 3, 1 + 2 << 4, 6 & 3 + 1, -7 / 2, -7 % 4, ~0x0F & 0xFF, 4 ! 1, 'a', '\n', 0b101, 017, 1UL << 20
.long 1 == 1, 1 != 1, 1 <> 2, -1 < 0, 2 <= 1, 2 > 1, 2 >= 3, 2 && 3, 0 || 0, !0, !5, 1 || 0 && 0, 1 + 1 == 2
.byte later, later * 2, (end - start) >> 2, (end - start) / 8 + 1
.short 1f - 2f, end - .
2: .quad twice
1:
later = 21
.set twice, 2 * later
.set count, 1
.byte count
.set count, count + 1
.byte count
.equiv once, count << 4
.byte once
.set place, .
.byte 0
.set place, place + 1
.byte place - start

.uleb128 0, 127, 128, 624485, code_end - code, 4f - 3f
.sleb128 0, 63, 64, -64, -65, code - code_end
3: .skip 126
.uleb128 4f - 3b
.sleb128 3b - 4f
4: .balign 4, 0xEE
.fill 3, 2, 0x1234
.skip 4b - 3b - 126, 7
.org 0x200, 0xAA
. = . + 2
.balign 2
.balignw 8, 0x1122
.p2align 4,,3
.float 1.5, -0.0, 1e-45, 0x1.8p3, inf
.double 2.2250738585072011e-308, 0x1.fffffffffffff8p0, -1e300
.octa 0x112233445566778899aabbccddeeff00, 1
.ascii "a\tb" "\101\x42\\\""
.string "", "é"
end:

.section .rodata
code: .skip 200
.p2align 7
.byte 1
code_end:
