.macro from_include value
    .byte \value, INCLUDED
.endm
INCLUDED = 9
