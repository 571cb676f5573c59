//! The program around the code under test: a loop that reads a call, makes it and reports it.
//!
//! The loops were assembled by `llvm-mc`, so that they do not depend on the assemblers that they test. A call arrives
//! as entry, data address and data length, then the data. Its report is a signal number or zero, then the data.

use opsmith_runner::{Program, Segment};

use super::{CODE_ADDRESS, DATA_END, MAX_DATA_BYTES};
use crate::Arch;

const LOOP_ADDRESS: u64 = 0x1_0000;
/// Where the loops find the arguments of `sigaltstack` and `rt_sigaction`.
const SIGNAL_SETTINGS: usize = 0x800;
/// The current call lies here, with the stack below it and the signal stack above.
const STACK_TOP: u64 = 0x7200_0000;
const STACK_BYTES: u64 = 16 << 20;
const SIGNAL_STACK_BYTES: u64 = 1 << 20;
const PAGE: u64 = 0x1_0000;

struct Loop {
    /// The index of the word `report`, which is also the signal handler. It never returns.
    report: u64,
    words: &'static [u32],
}

const AARCH64: Loop = Loop {
    report: 28,
    words: &[
        0xD280_0093, // mov x19, #4
        0x1000_3FE0, // adr x0, start+0x800
        0xD280_0001, // mov x1, #0
        0xD280_1088, // mov x8, #132
        0xD400_0001, // svc #0
        0xAA13_03E0, // 1: mov x0, x19
        0x1000_4001, // adr x1, start+0x818
        0xD280_0002, // mov x2, #0
        0xD280_0103, // mov x3, #8
        0xD280_10C8, // mov x8, #134
        0xD400_0001, // svc #0
        0x9100_0673, // add x19, x19, #1
        0xF100_327F, // cmp x19, #12
        0x54FF_FF01, // b.ne 1b
        0xD2AE_4001, // next: mov x1, #0x72000000
        0x9100_003F, // mov sp, x1
        0xD280_0000, // mov x0, #0
        0xD280_0302, // mov x2, #24
        0xD280_07E8, // mov x8, #63
        0xD400_0001, // svc #0
        0xB400_0260, // cbz x0, exit
        0xA940_8BE1, // ldp x1, x2, [sp, #8]
        0xD280_0000, // mov x0, #0
        0xD400_0001, // svc #0
        0xA940_03F0, // ldp x16, x0, [sp]
        0xAA02_03E1, // mov x1, x2
        0xD63F_0200, // blr x16
        0xD280_0000, // mov x0, #0
        0xD2AE_4013, // report: mov x19, #0x72000000
        0xF900_0260, // str x0, [x19]
        0xD280_0020, // mov x0, #1
        0xAA13_03E1, // mov x1, x19
        0xD280_0102, // mov x2, #8
        0xD280_0808, // mov x8, #64
        0xD400_0001, // svc #0
        0xD280_0020, // mov x0, #1
        0xA940_8A61, // ldp x1, x2, [x19, #8]
        0xD400_0001, // svc #0
        0x17FF_FFE8, // b next
        0xD280_0BC8, // exit: mov x8, #94
        0xD400_0001, // svc #0
    ],
};

const RISCV64: Loop = Loop {
    report: 31,
    words: &[
        0x0001_1437, // lui s0, 0x11
        0x8004_0513, // addi a0, s0, -0x800
        0x0000_0593, // li a1, 0
        0x0840_0893, // li a7, 132
        0x0000_0073, // ecall
        0x0040_0493, // li s1, 4
        0x0004_8513, // 1: mv a0, s1
        0x8184_0593, // addi a1, s0, -0x7e8
        0x0000_0613, // li a2, 0
        0x0080_0693, // li a3, 8
        0x0860_0893, // li a7, 134
        0x0000_0073, // ecall
        0x0014_8493, // addi s1, s1, 1
        0x00C0_0293, // li t0, 12
        0xFE54_90E3, // bne s1, t0, 1b
        0x7200_0137, // next: lui sp, 0x72000
        0x0000_0513, // li a0, 0
        0x0001_0593, // mv a1, sp
        0x0180_0613, // li a2, 24
        0x03F0_0893, // li a7, 63
        0x0000_0073, // ecall
        0x0405_0C63, // beqz a0, exit
        0x0000_0513, // li a0, 0
        0x0081_3583, // ld a1, 8(sp)
        0x0101_3603, // ld a2, 16(sp)
        0x0000_0073, // ecall
        0x0005_8513, // mv a0, a1
        0x0006_0593, // mv a1, a2
        0x0001_3303, // ld t1, 0(sp)
        0x0003_00E7, // jalr t1
        0x0000_0513, // li a0, 0
        0x7200_0437, // report: lui s0, 0x72000
        0x00A4_3023, // sd a0, 0(s0)
        0x0010_0513, // li a0, 1
        0x0004_0593, // mv a1, s0
        0x0080_0613, // li a2, 8
        0x0400_0893, // li a7, 64
        0x0000_0073, // ecall
        0x0010_0513, // li a0, 1
        0x0084_3583, // ld a1, 8(s0)
        0x0104_3603, // ld a2, 16(s0)
        0x0000_0073, // ecall
        0xF95F_F06F, // j next
        0x05E0_0893, // exit: li a7, 94
        0x0000_0073, // ecall
    ],
};

/// Gives `run` the program that serves calls into `code`.
pub fn with_loop<T>(arch: Arch, code: &[u8], run: impl FnOnce(&Program<'_>) -> T) -> T {
    const SA_ONSTACK: u64 = 0x0800_0000;
    const SA_NODEFER: u64 = 0x4000_0000;

    let (arch, main) = match arch {
        Arch::Aarch64 => (opsmith_runner::Arch::Aarch64, AARCH64),
        Arch::Riscv64 => (opsmith_runner::Arch::Riscv64, RISCV64),
        Arch::X64 => panic!("x86-64 code runs on the host"),
    };
    let mut page: Vec<u8> = main.words.iter().flat_map(|word| word.to_le_bytes()).collect();
    page.resize(SIGNAL_SETTINGS, 0);
    let signal_stack = [STACK_TOP + PAGE, 0, SIGNAL_STACK_BYTES];
    let signal_action = [LOOP_ADDRESS + 4 * main.report, SA_ONSTACK | SA_NODEFER];
    page.extend(signal_stack.iter().chain(&signal_action).flat_map(|word| word.to_le_bytes()));
    page.resize(PAGE as usize, 0);

    let segments = &[
        Segment::code(LOOP_ADDRESS, &page),
        Segment::code(CODE_ADDRESS, code),
        Segment::zeroed(DATA_END - MAX_DATA_BYTES as u64, MAX_DATA_BYTES as u64),
        Segment::zeroed(STACK_TOP - STACK_BYTES, STACK_BYTES + PAGE + SIGNAL_STACK_BYTES),
    ];
    run(&Program { arch, entry: LOOP_ADDRESS, segments })
}
