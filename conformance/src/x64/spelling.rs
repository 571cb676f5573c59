//! One spelling for the text of all the disassemblers. Every operand, prefix and decoration is kept.

use std::fmt;

use opsmith_x64::registers::{AnyRegister, RegisterKind};
use opsmith_x64::{Inst, ParameterKind, Physical};

use super::has_memory;
use crate::{ADDRESS, Encoded, Oracle};

/// An instruction's text, taken apart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    /// Those that are written as words.
    prefixes: Vec<String>,
    mnemonic: String,
    /// In AT&T's order, without spaces, each with its decorations.
    operands: Vec<String>,
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.prefixes.iter().try_for_each(|prefix| write!(f, "{prefix} "))?;
        write!(f, "{} {}", self.mnemonic, self.operands.join(", "))
    }
}

impl Line {
    /// What `oracle` should read, given where the label of `inst` was put.
    pub fn expected(inst: &Inst, encoded: &Encoded, oracle: Oracle) -> Self {
        let mut line = Self::new(inst, &inst.to_string());
        if let Some(target) = encoded.target
            && let Some(label) = line.operands.iter_mut().find(|operand| operand.starts_with(".L"))
        {
            let origin = if oracle == Oracle::Llvm { ADDRESS as i64 + encoded.bytes.len() as i64 } else { 0 };
            *label = (target - origin).to_string();
        }
        // iced-x86 has no word for the choice of encoding. The comparison of features checks it.
        line.prefixes.retain(|prefix| oracle != Oracle::Iced || prefix != "{vex}");
        line
    }

    /// What `oracle` has read in the bytes of `inst`.
    pub fn read(inst: &Inst, text: &str, oracle: Oracle) -> Self {
        let mut line = Self::new(inst, text);
        if oracle == Oracle::Llvm {
            return line;
        }
        // A register or a broadcast tells the size, and the others repeat it in a suffix where LLVM does not.
        let ours = inst.form().mnemonic();
        if (ours.contains("cvt") || ours.contains("fpclass"))
            && (!has_memory(inst) || inst.decorations().broadcast)
            && line.mnemonic.strip_suffix(['l', 'q', 'x', 'y', 'z']) == Some(ours)
        {
            line.mnemonic.pop();
        }
        match line.mnemonic.as_str() {
            "aadd" | "aand" | "aor" | "axor" if ours.starts_with(&line.mnemonic) => line.mnemonic = ours.into(),
            "lkgsw" => line.mnemonic = "lkgs".into(),
            // Only 16 bits of these registers count, and each disassembler has its own view of them.
            "larl" | "larq" | "lsll" | "lslq" => resize(&mut line.operands[0], RegisterKind::Gpr16),
            "vmovw" if inst.form().name().contains("_q_") => {
                line.operands.iter_mut().for_each(|operand| resize(operand, RegisterKind::Gpr64));
            }
            _ => {}
        }
        line.prefixes.iter_mut().filter(|prefix| *prefix == "repe").for_each(|prefix| *prefix = "rep".into());
        // A string instruction's destination is always in es, and only LLVM says so.
        if inst.form().parameters().next().is_none() {
            line.operands.iter_mut().filter(|operand| *operand == "(%rdi)").for_each(|rdi| rdi.insert_str(0, "%es:"));
        }
        // LLVM has the two registers of an exchange the other way round.
        if line.mnemonic.starts_with("xchg") && !has_memory(inst) {
            line.operands.reverse();
        }
        line
    }

    /// Parses `text`. Only the widths of immediates, and whether a shift has a new destination, are taken from `inst`.
    fn new(inst: &Inst, text: &str) -> Self {
        // LLVM adds comments that explain a shuffle.
        let text = text.split('#').next().unwrap_or_default();
        let is_word =
            |word: &&str| word.starts_with(char::is_alphabetic) || matches!(*word, "{vex}" | "{evex}" | "{nf}");
        let mut prefixes: Vec<_> = text.split_whitespace().take_while(is_word).map(str::to_owned).collect();
        let mut rest: String = text.split_whitespace().skip(prefixes.len()).collect();
        if rest.starts_with("{dfv=") {
            rest = rest.replacen('}', "},", 1);
        }
        let mut widths = immediate_bits(inst);
        let respell = |operand: &str| match operand.strip_prefix('$').and_then(number) {
            Some(value) => format!("${}", signed(signed(value, 64), widths.next().unwrap_or(64))),
            None => respell_operand(operand),
        };
        let operands = split_operands(&rest).map(respell).collect();
        let mut line = Self { mnemonic: prefixes.pop().unwrap_or_default(), prefixes, operands };
        line.write_out_implied_operands(inst);
        line.name_notrack_once();
        line
    }

    fn write_out_implied_operands(&mut self, inst: &Inst) {
        let count = self.operands.len();
        let is_x87 = count == 1 && self.operands[0].starts_with("%st");
        let shifted = || inst.form().parameters().filter(|operand| operand.kind() != ParameterKind::Unsigned).count();
        match self.mnemonic.as_str() {
            "vmrun" | "vmload" | "vmsave" if count == 0 => self.operands.push("%rax".into()),
            "skinit" if count == 0 => self.operands.push("%eax".into()),
            "invlpga" if count == 0 => self.operands.extend(["%rax".into(), "%ecx".into()]),
            "fadd" | "fmul" | "fsub" | "fsubr" | "fdiv" | "fdivr" | "fcomi" | "fcompi" | "fucomi" | "fucompi"
                if is_x87 =>
            {
                self.operands.push("%st".into());
            }
            "faddp" | "fmulp" | "fsubp" | "fsubrp" | "fdivp" | "fdivrp" if is_x87 => {
                self.operands.insert(0, "%st".into())
            }
            shift
                if matches!(
                    shift.get(..shift.len().saturating_sub(1)),
                    Some("rol" | "ror" | "rcl" | "rcr" | "shl" | "shr" | "sar")
                ) && count == shifted() =>
            {
                self.operands.insert(0, "$1".into());
            }
            _ => {}
        }
    }

    /// On an indirect branch `notrack` and `%ds:` are one prefix, which an oracle prints as either or as both.
    fn name_notrack_once(&mut self) {
        if let [target] = &mut self.operands[..]
            && let Some(address) = target.strip_prefix("*%ds:")
        {
            *target = format!("*{address}");
            self.prefixes.retain(|prefix| prefix != "notrack");
            self.prefixes.push("notrack".into());
        }
    }
}

/// Renames a general register of 32 or 64 bits. Any other operand stays as it is.
fn resize(operand: &mut String, kind: RegisterKind) {
    let name = |kind, number| AnyRegister { kind, register: Physical(number) }.to_string();
    let is_named =
        |&number: &u8| [RegisterKind::Gpr32, RegisterKind::Gpr64].iter().any(|&wide| name(wide, number) == *operand);
    if let Some(number) = (0..16).find(is_named) {
        *operand = name(kind, number);
    }
}

fn split_operands(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let is_separator = move |character| {
        depth += i32::from(matches!(character, '(' | '{')) - i32::from(matches!(character, ')' | '}'));
        character == ',' && depth == 0
    };
    text.split(is_separator).filter(|operand| !operand.is_empty())
}

/// For each immediate, the width at which a negative number and its unsigned reading are the same. Only `enter`
/// has two of different widths, and it is written in this order.
fn immediate_bits(inst: &Inst) -> impl Iterator<Item = u32> {
    inst.form().parameters().filter_map(|parameter| match parameter.kind() {
        ParameterKind::SignExtended => Some(8 * u32::from(parameter.register().bytes())),
        ParameterKind::Immediate | ParameterKind::Unsigned => Some(8 * parameter.bytes() as u32),
        _ => None,
    })
}

fn number(text: &str) -> Option<i128> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let magnitude = digits.strip_prefix("0x").map_or_else(|| digits.parse(), |hex| u64::from_str_radix(hex, 16));
    magnitude.ok().map(|magnitude| sign * i128::from(magnitude))
}

/// The signed reading of a number that fills `bits` bits. Any other number stays as it is.
fn signed(value: i128, bits: u32) -> i128 {
    if (1 << (bits - 1)..1 << bits).contains(&value) { value - (1 << bits) } else { value }
}

/// Two ways to write one thing, and the one that is kept.
const SYNONYMS: [(&str, &str); 6] = [
    ("%st(0)", "%st"),
    (",1)", ")"),
    // These bases need a SIB byte as rsp does, and LLVM shows its empty index.
    ("(%r20,%riz)", "(%r20)"),
    ("(%r28,%riz)", "(%r28)"),
    ("(%r20d,%eiz)", "(%r20d)"),
    ("(%r28d,%eiz)", "(%r28d)"),
];

fn respell_operand(operand: &str) -> String {
    let present = SYNONYMS.iter().filter(|(other, _)| operand.contains(other));
    let operand = present.fold(operand.to_owned(), |operand, (other, kept)| operand.replace(other, kept));
    let start = operand.find(':').map_or(usize::from(operand.starts_with('*')), |colon| colon + 1);
    let end = operand.find(['(', '{']).unwrap_or(operand.len()).max(start);
    let (before, after) = (&operand[..start], &operand[end..]);
    match number(&operand[start..end]) {
        Some(0) if after.starts_with('(') => format!("{before}{after}"),
        Some(displacement) => format!("{before}{}{after}", signed(displacement, 64)),
        None => operand,
    }
}
