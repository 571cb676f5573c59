// Functions that cannot share a common information entry.
.cfi_startproc simple
.cfi_signal_frame
.cfi_return_column 9
.cfi_def_cfa 7, 16
nop
.cfi_endproc
.cfi_startproc
nop
.cfi_offset 3, -16
nop
.cfi_endproc
