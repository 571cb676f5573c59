//! AArch64 in the round trip.

pub mod cases;

use std::collections::BTreeSet;
use std::sync::LazyLock;

use arbitrary::Unstructured;
use hashbrown::HashMap;
use opsmith_aarch64::registers::AnyRegister;
use opsmith_aarch64::{Argument, Features, FormId, Inst, Parameter, Physical};
use opsmith_core::Error;

use crate::exhaustive::{Enumerable, numbers};
use crate::roundtrip::samples;
use crate::{ADDRESS, Arch, Encoded, Isa, Oracle, Reading};

/// The instruction set, for [`Isa`].
pub struct Aarch64;

/// The extensions of which capstone knows every instruction.
const KNOWN_TO_CAPSTONE: &str =
    "armv8.7-a,aes,sha3,sm4,fp16fml,mte,sve2,sve-aes,sve-bitperm,sve-sha3,sve-sm4,f32mm,f64mm";

/// The beginnings of the names of the forms that go to LLVM although capstone has their extension.
#[rustfmt::skip]
const EXCEPTIONS: &[&str] = &[
    // It names fewer system registers, operations, hints and prefetches than the architecture has by now.
    "msr", "mrs", "sys", "hint", "tlbi", "dc_", "at_", "apas", "bti", "pacm", "chkfeat", "dfb", "dsb", "prf", "rprfm",
    "cfp", "dvp", "cpp", "clrbhb", "gcsb",
    // It refuses to store one register twice.
    "stgp",
    // It misprints the immediates of narrow SVE elements: unsigned, or repeated.
    "and_zb_zb_imm", "and_zh_zh_imm", "eor_zb_zb_imm", "eor_zh_zh_imm", "orr_zb_zb_imm", "orr_zh_zh_imm",
    "and_zs_zs_imm", "and_zd_zd_imm", "eor_zs_zs_imm", "eor_zd_zd_imm", "orr_zs_zs_imm", "orr_zd_zd_imm",
    "dupm", "dup_z", "cpy_z", "mov_z",
    // It prints every `orr` from zero as `mov`, even where that text assembles to `movn`.
    "orr_w_w_imm", "orr_x_x_imm",
];

impl Isa for Aarch64 {
    const ARCH: Arch = Arch::Aarch64;
    type Form = FormId;
    type Inst = Inst;

    fn forms() -> impl ExactSizeIterator<Item = FormId> {
        FormId::all()
    }

    fn arbitrary(form: FormId, input: &mut Unstructured<'_>) -> arbitrary::Result<Inst> {
        Inst::arbitrary_of(form, input)
    }

    fn encode(inst: &Inst, sink: &mut Encoded) -> Result<(), Error> {
        inst.encode(sink)
    }

    fn oracle(inst: &Inst) -> Oracle {
        static BY_FORM: LazyLock<HashMap<FormId, Oracle>> = LazyLock::new(|| {
            let known: Features = KNOWN_TO_CAPSTONE.parse().expect("these are features");
            let is_known = |form: FormId| {
                form.features().is_met_by(&known) && !EXCEPTIONS.iter().any(|start| form.name().starts_with(start))
            };
            FormId::all().map(|form| (form, if is_known(form) { Oracle::Capstone } else { Oracle::Llvm })).collect()
        });
        BY_FORM.get(&inst.form()).copied().unwrap_or(Oracle::Llvm)
    }

    /// Both oracles treat `ldtr` and `stgp` as writing back, and refuse a base that is also a transfer register.
    /// So they are shown the word with sp as its base, and the real base is put back into their text.
    fn read(inst: &Inst, code: &[u8], oracle: Oracle) -> Option<Reading> {
        let word = u32::from_le_bytes(code.try_into().ok()?);
        if has_bits_that_should_be_zero(word) {
            let reading = oracle.read(Self::ARCH, &(word & !31).to_le_bytes())?;
            return Some(Reading { text: reading.text.replace(", x0", ", xzr"), ..reading });
        }
        // LLVM assembles the nXS operations of `tlbip` but prints them as `sysp`. They have a CRn of 9, not 8.
        if word & 0xFFF8_F000 == 0xD548_9000
            && let Some(reading) = oracle.read(Self::ARCH, &(word & !0x1000).to_le_bytes())
            && reading.text.starts_with("tlbip")
        {
            return Some(Reading { text: reading.text.replacen(',', "nxs,", 1), ..reading });
        }
        let base = word >> 5 & 31;
        if base == 31 || !["ldtr", "stgp"].iter().any(|start| inst.form().mnemonic().starts_with(start)) {
            return oracle.read(Self::ARCH, code);
        }
        let reading = oracle.read(Self::ARCH, &(word | 31 << 5).to_le_bytes())?;
        Some(Reading { text: reading.text.replace("[sp", &format!("[x{base}")), ..reading })
    }

    fn expected(inst: &Inst, encoded: &Encoded, oracle: Oracle) -> String {
        let mut text = inst.to_string();
        let is_relative = inst.form().parameters().any(|parameter| parameter.takes_target())
            && !inst.form().syntax().contains("lo12");
        let distance = match inst.arguments().last() {
            Some(Argument::Immediate(offset)) if is_relative => Some(offset),
            Some(Argument::Target(..)) if inst.form().mnemonic() == "adrp" => {
                encoded.distance().map(|distance| distance & !0xFFF)
            }
            _ => encoded.distance(),
        };
        if let Some(distance) = distance {
            text.truncate(text.rfind(' ').unwrap_or_default());
            text += &format!(" #{}", distance + if oracle == Oracle::Capstone { ADDRESS as i64 } else { 0 });
        }
        Self::respell(inst, &text, oracle)
    }

    fn respell(inst: &Inst, text: &str, oracle: Oracle) -> String {
        let text = text.split("//").next().unwrap_or_default().trim_end();
        match oracle {
            // LLVM prints these three hints in a way that it cannot read.
            Oracle::Llvm if let Some(Ok(policy)) = text.strip_prefix("stshh #").map(str::parse::<u8>) => {
                format!("hint #{}", 48 + policy)
            }
            // It prints `bfc` only for a target that names Armv8.2.
            Oracle::Llvm if text.starts_with("bf") && inst.to_string().starts_with("bfc ") => {
                let from_zero = text.contains("zr, #")
                    && (text.starts_with("bfi ") || text.starts_with("bfxil ") && text.contains(", #0,"));
                let operands: Vec<_> = text.split_once(' ').unwrap_or_default().1.split(", ").collect();
                match operands[..] {
                    [to, _, position, width] if from_zero => format!("bfc {to}, {position}, {width}"),
                    _ => text.into(),
                }
            }
            Oracle::Llvm if text.starts_with("zero {") => text.replace(", ", ","),
            Oracle::Llvm => text.into(),
            _ => plain_words(text).join(" "),
        }
    }
}

impl Enumerable for Aarch64 {
    type Argument = Argument;

    fn choices(form: FormId) -> Vec<Vec<Argument>> {
        let choices = |(position, parameter): (usize, &Parameter)| {
            if let Some(kind) = parameter.register() {
                let register = |number| Argument::Register(AnyRegister { kind, register: Physical(number) });
                return parameter.allowed().iter().map(register).collect();
            }
            let values = match parameter.range() {
                Some(range) => numbers(range, |number| parameter.admits(number)),
                None => uneven_numbers(form, position, parameter),
            };
            values.into_iter().map(Argument::Immediate).collect()
        };
        form.parameters().enumerate().map(choices).collect()
    }

    fn build(form: FormId, arguments: &[Argument]) -> Option<Inst> {
        Inst::new(form, arguments).ok()
    }
}

/// The values that `parameter` admits among these: each halfword at each shift, its inverse, and random immediates.
fn uneven_numbers(form: FormId, position: usize, parameter: &Parameter) -> Vec<i64> {
    let number = |inst: Inst| match inst.arguments().nth(position) {
        Some(Argument::Immediate(number)) => Some(number),
        _ => None,
    };
    // That many draws reach each of the 5,334 logical immediates.
    let drawn: BTreeSet<i64> = samples::<Aarch64>(form, 200_000).filter_map(number).collect();
    let halfwords = (0..4).flat_map(|place| (0..=0xFFFF_i64).map(move |bits| bits << (16 * place)));
    let wide = halfwords.flat_map(|bits| [bits, !bits]).filter(|&number| parameter.admits(number));
    drawn.into_iter().chain(wide).collect::<BTreeSet<_>>().into_iter().collect()
}

/// Whether `word` is `cfinv`, `xaflag`, `axflag` or `sb` but for its CRm. An `msr` by number from xzr can spell it.
/// LLVM assembles that, but does not read it back, so it reads the word with x0.
pub fn has_bits_that_should_be_zero(word: u32) -> bool {
    word & 0xF00 != 0 && matches!(word & !0xF00, 0xD500_401F | 0xD500_403F | 0xD500_405F | 0xD503_30FF)
}

/// The words of `text` in lower case, with numbers in decimal and ranges of registers written out.
fn plain_words(text: &str) -> Vec<String> {
    let spaced = ["[", "]", "{", "}", ",", "!"]
        .iter()
        .fold(text.to_lowercase(), |text, mark| text.replace(mark, &format!(" {mark} ")));
    let mut words: Vec<String> = spaced.replace('#', " ").split_whitespace().map(plain_number).collect();
    if let Some(dash) = words.iter().position(|word| word == "-") {
        let member = |word: &str| {
            word[1..]
                .split_once('.')
                .and_then(|(number, suffix)| Some((number.parse::<u8>().ok()?, suffix.to_string())))
        };
        if let (Some((first, suffix)), Some((last, _))) = (member(&words[dash - 1]), member(&words[dash + 1])) {
            let between = (first + 1..last).flat_map(|number| [",".into(), format!("z{number}.{suffix}")]);
            words.splice(dash..=dash, between.chain([",".into()]));
        }
    }
    words
}

fn plain_number(word: &str) -> String {
    let (sign, digits) = word.strip_prefix('-').map_or((1, word), |digits| (-1, digits));
    let integer = digits.strip_prefix("0x").map_or_else(|| digits.parse(), |digits| u64::from_str_radix(digits, 16));
    match (integer, word.parse::<f64>()) {
        (Ok(integer), _) => (integer as i64).wrapping_mul(sign).to_string(),
        (_, Ok(float)) if word.contains('.') => format!("{float:?}"),
        _ => word.into(),
    }
}
