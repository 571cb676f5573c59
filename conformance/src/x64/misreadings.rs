//! Where LLVM 22's disassembler differs from the manual and XED. No other oracle knows these instructions, so its
//! answer is corrected, from the bytes alone.

use crate::{Arch, Oracle, Reading};

/// A fault of LLVM's disassembler.
pub struct Misreading {
    /// What it does wrong.
    pub reason: &'static str,
    /// The right reading, if these bytes are a case of this fault.
    correct: fn(&Code<'_>) -> Option<Reading>,
}

impl Misreading {
    /// Whether `code` is a case of it.
    pub fn applies(&self, code: &[u8]) -> bool {
        (self.correct)(&Code::new(code)).is_some()
    }
}

const REX2: u8 = 0xD5;
const REX2_MAP_1: u8 = 0x80;
const REX2_B4: u8 = 0x10;
const REX2_W: u8 = 0x08;
const REX2_R3: u8 = 0x04;
const REX2_B3: u8 = 0x01;
const EVEX: u8 = 0x62;
const EVEX_ND: u8 = 0x10;
const EVEX_NF: u8 = 0x04;

/// At most one applies to an instruction.
pub const MISREADINGS: &[Misreading] = &[
    Misreading {
        reason: "it swaps the registers of `urdmsr`",
        correct: |code| code.swapped_if(|text| text.starts_with("urdmsr %")),
    },
    Misreading {
        reason: "it swaps the registers of AVX10.2's `vmovd` and `vmovw` with the opcode of a store",
        correct: |code| match *code.rest {
            [EVEX, _, _, _, 0xD6, 0xC0..=0xFF, ..] => code.swapped_if(|text| text.starts_with("vmovd ")),
            [EVEX, _, _, _, 0x7E, 0xC0..=0xFF, ..] => {
                code.swapped_if(|text| text.starts_with("vmovw ") && text.matches("%xmm").count() == 2)
            }
            _ => None,
        },
    },
    Misreading {
        reason: "it scales the 8-bit displacement of `{evex} setcc` by 16, though not that of `setzucc`",
        correct: |code| match code.in_map_4()? {
            (bits, [0x40..=0x4F, 0x40..=0x7F, ..]) if bits & EVEX_ND == 0 => {
                let Reading { len, text } = code.with_flipped(EVEX_ND)?;
                Some(Reading { len, text: format!("{{evex}} set{}", text.strip_prefix("setzu")?) })
            }
            _ => None,
        },
    },
    Misreading {
        reason: "it knows `imulzu` only without `{nf}`",
        correct: |code| match code.in_map_4()? {
            (bits, [0x69 | 0x6B, ..]) if !bits & (EVEX_ND | EVEX_NF) == 0 => {
                code.with_flipped(EVEX_NF).map(|Reading { len, text }| Reading { len, text: format!("{{nf}} {text}") })
            }
            _ => None,
        },
    },
    Misreading {
        reason: "it overlooks the 66 before REX2 in a push or pop of a register",
        correct: |code| match *code.rest {
            [REX2, bits, 0x50..=0x5F, ..] if code.prefixes == [0x66] && bits & (REX2_MAP_1 | REX2_W) == 0 => {
                code.reworded(|text| text.split_once("q ").map(|(stem, register)| format!("{stem}w {register}w")))
            }
            _ => None,
        },
    },
    Misreading {
        reason: "it overlooks the 66 before REX2 in `movq`, and reads an MMX register",
        correct: |code| match *code.rest {
            [REX2, bits, 0x6E | 0x7E, modrm, ..] if code.prefixes.contains(&0x66) => {
                let (low, high) = (modrm >> 3 & 7, 2 * (bits & REX2_R3));
                let (wrong, right) = (format!("%mm{low}"), format!("%xmm{}", low + high));
                code.reworded(|text| text.contains(&wrong).then(|| text.replace(&wrong, &right)))
            }
            _ => None,
        },
    },
    Misreading {
        reason: "it takes the short exchange with r16 for a `nop`",
        correct: |code| match *code.rest {
            [REX2, bits, 0x90, ..] if bits & (REX2_MAP_1 | REX2_B4 | REX2_B3) == REX2_B4 => {
                let Reading { len, text } =
                    Oracle::Llvm.read(Arch::X64, &[code.prefixes, &[REX2, bits, 0x91]].concat())?;
                Some(Reading { len, text: text.replace("%r17", "%r16") })
            }
            _ => None,
        },
    },
    Misreading {
        reason: "it loses the `notrack` of a branch through a register",
        correct: |code| {
            let is_through_register = |text: &str| text.contains(" *%") && !text.contains(':');
            code.reworded(|text| {
                (code.prefixes == [0x3E] && is_through_register(text)).then(|| format!("notrack {text}"))
            })
        },
    },
];

/// Bytes, split after their legacy prefixes, and what LLVM makes of them.
struct Code<'a> {
    prefixes: &'a [u8],
    rest: &'a [u8],
    reading: Option<Reading>,
}

fn split_prefixes(code: &[u8]) -> (&[u8], &[u8]) {
    let is_prefix = |byte: &&u8| matches!(byte, 0x26 | 0x2E | 0x36 | 0x3E | 0x64..=0x67 | 0xF0 | 0xF2 | 0xF3);
    code.split_at(code.iter().take_while(is_prefix).count())
}

impl<'a> Code<'a> {
    fn new(code: &'a [u8]) -> Self {
        let (prefixes, rest) = split_prefixes(code);
        Self { prefixes, rest, reading: Oracle::Llvm.read(Arch::X64, code) }
    }

    /// The last byte of the EVEX prefix and all after it, for one of APX's integer instructions.
    fn in_map_4(&self) -> Option<(u8, &[u8])> {
        match self.rest {
            [EVEX, map, _, bits, after @ ..] if map & 7 == 4 => Some((*bits, after)),
            _ => None,
        }
    }

    /// The reading with other `bits` in the last byte of the EVEX prefix.
    fn with_flipped(&self, bits: u8) -> Option<Reading> {
        let mut code = [self.prefixes, self.rest].concat();
        code[self.prefixes.len() + 3] ^= bits;
        Oracle::Llvm.read(Arch::X64, &code)
    }

    fn reworded(&self, reword: impl FnOnce(&str) -> Option<String>) -> Option<Reading> {
        let reading = self.reading.as_ref()?;
        Some(Reading { len: reading.len, text: reword(&reading.text)? })
    }

    fn swapped_if(&self, is_affected: impl FnOnce(&str) -> bool) -> Option<Reading> {
        self.reworded(|text| {
            let (mnemonic, operands) = text.split_once(' ').filter(|_| is_affected(text))?;
            operands.split_once(", ").map(|(first, second)| format!("{mnemonic} {second}, {first}"))
        })
    }
}

/// What `oracle` makes of `code`, with LLVM's [`MISREADINGS`] corrected.
pub fn read(oracle: Oracle, code: &[u8]) -> Option<Reading> {
    if oracle != Oracle::Llvm {
        return oracle.read(Arch::X64, code);
    }
    let code = Code::new(code);
    MISREADINGS.iter().find_map(|misreading| (misreading.correct)(&code)).or(code.reading)
}

pub(super) fn has_evex_prefix(code: &[u8]) -> bool {
    split_prefixes(code).1.first() == Some(&EVEX)
}
