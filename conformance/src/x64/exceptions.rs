//! The instructions that capstone does not judge, each with the reason.

use std::sync::LazyLock;

use opsmith_x64::{Argument, Feature, Features, Inst};

use crate::Oracle;

/// A rule that gives instructions to another oracle than capstone.
pub struct Exception {
    /// Who judges them instead.
    pub oracle: Oracle,
    /// What is wrong with capstone.
    pub reason: &'static str,
    /// Whether the rule is about this instruction.
    pub applies: fn(&Inst) -> bool,
}

/// The first that applies decides.
pub const EXCEPTIONS: &[Exception] = &[
    Exception {
        oracle: Oracle::Llvm,
        reason: "the extension is newer than capstone and iced-x86",
        applies: |inst| !inst.is_available(&KNOWN_TO_ICED),
    },
    iced("the extension is newer than capstone", |inst| !inst.is_available(&KNOWN_TO_CAPSTONE)),
    iced("it reads `ud1` without its ModRM byte", |inst| inst.form().mnemonic().starts_with("ud1")),
    iced("it lacks TDX, which has no feature of its own", |inst| {
        matches!(inst.form().mnemonic(), "tdcall" | "seamcall" | "seamops" | "seamret")
    }),
    iced("it prints `lgsq` without its suffix", |inst| inst.form().mnemonic() == "lgsq"),
    iced("it loses the prefix of `repne movsl`", |inst| inst.form().mnemonic() == "repne movsl"),
    iced("it prints Intel's `tbyte ptr` in AT&T syntax", |inst| matches!(inst.form().mnemonic(), "fbld" | "fbstp")),
    iced("it drops bits 5 to 7 of an EVEX comparison's predicate", |inst| {
        let has_no_name = |argument| matches!(argument, Argument::Immediate(32..));
        inst.form().mnemonic().starts_with("vcmp") && is_evex(inst) && inst.arguments().any(has_no_name)
    }),
    iced("it scales the 8-bit displacement of EVEX `vmovq` with opcode 7E by 16, not 8", |inst| {
        inst.form().name() == "vmovq_mr_gpr_e128" && has_memory(inst)
    }),
    iced("it scales the 8-bit displacement of a broadcast affine transform by 1, not 8", |inst| {
        inst.form().mnemonic().starts_with("vgf2p8affine") && inst.decorations().broadcast
    }),
];

const fn iced(reason: &'static str, applies: fn(&Inst) -> bool) -> Exception {
    Exception { oracle: Oracle::Iced, reason, applies }
}

/// The beginnings of the names of the features that iced-x86 lacks.
const NEWER_THAN_ICED: &[&str] =
    &["amx-avx512", "amx-fp8", "amx-movrs", "amx-tf32", "apx", "avx10.2", "movrs", "msr-imm", "usermsr"];

/// The same for the features that iced-x86 has and capstone lacks.
#[rustfmt::skip]
const NEWER_THAN_CAPSTONE: &[&str] = &[
    "amx", "avx512bf16", "avx512fp16", "avx512vp2intersect", "avxifma", "avxneconvert", "avxvnni", "cmpccxadd", "enqcmd",
    "fred", "hreset", "invlpgb", "kl", "lkgs", "msrlist", "pbndkb", "prefetchi", "raoint", "rdpru", "serialize", "sha512",
    "sm3", "sm4", "snp", "tsxldtrk", "uintr", "wrmsrns",
];

static KNOWN_TO_ICED: LazyLock<Features> = LazyLock::new(|| all_but(NEWER_THAN_ICED));
static KNOWN_TO_CAPSTONE: LazyLock<Features> = LazyLock::new(|| all_but(NEWER_THAN_CAPSTONE));

fn all_but(names: &[&str]) -> Features {
    let is_named = |feature: &Feature| names.iter().any(|name| opsmith_core::Feature::name(*feature).starts_with(name));
    Features::all().iter().filter(is_named).fold(Features::all(), Features::without)
}

/// Whether its form has an EVEX encoding.
pub fn is_evex(inst: &Inst) -> bool {
    inst.form().opcode().starts_with("EVEX")
}

/// Whether one of its arguments is memory.
pub fn has_memory(inst: &Inst) -> bool {
    inst.arguments().any(|argument| matches!(argument, Argument::Memory(_)))
}
