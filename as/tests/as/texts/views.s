# Location views. Padding that turns out empty goes on with the count.
.file 1 "a.c"
.loc 1 1 1 view -0
.loc 1 2 1 view .LV1
.loc 1 3 1 view .LV2
.loc 1 4 1
jmp 1f
.loc 1 5 1 view .LV3
.p2align 1
.loc 1 6 1 view .LV4
.loc 1 7 1 view .LV5
.p2align 4
.loc 1 8 1 view .LV6
.loc 1 9 1 view .LV7
.loc 1 10 1 view -0
.loc 1 11 1 view .LV8
1: ret
.loc 1 12 1 view 0
ret
.data
.byte .LV1, .LV2, .LV3, .LV4, .LV5, .LV6, .LV7
.uleb128 .LV8, .LV5
