//! RV64 in the round trip.

pub mod cases;

use std::cell::RefCell;
use std::sync::LazyLock;

use arbitrary::Unstructured;
use hashbrown::HashMap;
use opsmith_core::Feature as _;
use opsmith_riscv::registers::Gpr;
use opsmith_riscv::{Argument, Csr, Error, Feature, Features, FormId, Inst, Parameter, ParameterKind, Physical, mem};

use crate::exhaustive::{Enumerable, numbers};
use crate::llvm::Disassembler;
use crate::{Arch, Encoded, Isa, Oracle, Reading};

/// The instruction set.
pub struct Riscv;

/// False for the two conversions between half and quad precision, which LLVM lacks.
pub fn has_oracle(form: FormId) -> bool {
    !matches!(form.mnemonic(), "fcvt.h.q" | "fcvt.q.h")
}

/// The fewest features that run `form`, taking the first alternative of its requirement.
pub fn features_of(form: FormId) -> Features {
    // Some vector types need an ELEN of 64.
    let for_types = form.parameters().any(|it| it.kind() == ParameterKind::Vtype).then_some(Feature::ZVE64X);
    form.features().0[0].iter().copied().chain(for_types).collect()
}

/// `features` as `-mattr` takes them.
pub fn llvm_features(features: Features) -> String {
    let name = |feature: Feature| match feature {
        Feature::ZICFILP | Feature::ZICFISS => format!("+experimental-{}", feature.name()),
        _ => format!("+{}", feature.name()),
    };
    features.iter().map(name).collect::<Vec<_>>().join(",")
}

/// LLVM's reading of `code` on a target with just `features`, which decide the name of a hint and what Zcmp's
/// encodings mean.
pub fn read_with(features: Features, code: &[u8]) -> Option<Reading> {
    thread_local!(static DISASSEMBLERS: RefCell<HashMap<Features, Disassembler>> = RefCell::default());
    DISASSEMBLERS.with_borrow_mut(|all| {
        all.entry(features).or_insert_with(|| Disassembler::new(Arch::Riscv64, &llvm_features(features))).read(code)
    })
}

/// Whether capstone fails on this instruction of RV64GC.
pub fn is_beyond_capstone(inst: &Inst) -> bool {
    let arguments: Vec<_> = inst.arguments().collect();
    let is_zero =
        |position: usize| matches!(arguments[position], Argument::Immediate(0) | Argument::Register(Physical(0)));
    let kinds = || inst.form().parameters().map(|parameter| parameter.kind());
    match inst.form().mnemonic() {
        "dret" => true,
        // It swaps the names `pmpaddr13` and `pmpaddr14`.
        name if name.starts_with("csr") => matches!(arguments[1], Argument::Immediate(0x3BD | 0x3BE)),
        // It drops the immediate of a hint, so a wrong one would pass.
        "c.nop" => true,
        // An empty set, and the compressed hints.
        "fence" => is_zero(0) || is_zero(1),
        "c.addi" | "c.slli" => is_zero(0) || is_zero(1),
        "c.li" | "c.lui" | "c.mv" | "c.add" => is_zero(0),
        // It treats the rounding-mode field of an exact conversion as part of the opcode.
        _ => kinds().any(|kind| kind == ParameterKind::ExactRounding) && !is_zero(2),
    }
}

impl Isa for Riscv {
    const ARCH: Arch = Arch::Riscv64;
    type Form = FormId;
    type Inst = Inst;

    fn forms() -> impl ExactSizeIterator<Item = FormId> {
        static KNOWN: LazyLock<Vec<FormId>> = LazyLock::new(|| FormId::all().filter(|&it| has_oracle(it)).collect());
        KNOWN.iter().copied()
    }

    fn arbitrary(form: FormId, input: &mut Unstructured<'_>) -> arbitrary::Result<Inst> {
        Inst::arbitrary_of(form, input)
    }

    fn encode(inst: &Inst, sink: &mut Encoded) -> Result<(), Error> {
        inst.encode(sink)
    }

    fn oracle(inst: &Inst) -> Oracle {
        static RV64GC: LazyLock<Features> = LazyLock::new(|| "rv64gc".parse().expect("it is an ISA string"));
        if inst.is_available(&RV64GC) && !is_beyond_capstone(inst) { Oracle::Capstone } else { Oracle::Llvm }
    }

    fn read(inst: &Inst, code: &[u8], oracle: Oracle) -> Option<Reading> {
        // LLVM needs F to print the aliases that access its CSRs, and C to print the compressed hints.
        static TARGETS: LazyLock<HashMap<FormId, Features>> = LazyLock::new(|| {
            FormId::all().map(|form| (form, features_of(form).with(Feature::F).with(Feature::C))).collect()
        });
        match oracle {
            Oracle::Llvm => read_with(TARGETS[&inst.form()], code),
            _ => oracle.read(Self::ARCH, code),
        }
    }

    fn expected(inst: &Inst, encoded: &Encoded, _: Oracle) -> String {
        one_spelling(inst, &resolved(inst, encoded).to_string())
    }

    fn respell(inst: &Inst, text: &str, oracle: Oracle) -> String {
        let text = one_spelling(inst, text);
        if oracle == Oracle::Capstone {
            return with_newer_aliases(text);
        }
        // LLVM prints a compressed instruction as the one that it stands for, unless it is a hint.
        let distance = text.rsplit(' ').next().and_then(|last| last.parse().ok());
        let inst = with_distance(inst, distance);
        let bytes = |inst: Inst| Encoded::new(|sink| inst.encode(sink)).map(|encoded| encoded.bytes);
        let is_chosen = |short: Inst| bytes(short) == bytes(inst) || inst.form().mnemonic() == "c.addi16sp";
        match inst.expanded().filter(|expanded| expanded.compressed(&Features::all()).is_some_and(is_chosen)) {
            Some(expanded) if expanded.to_string() == text => inst.to_string(),
            _ => text,
        }
    }
}

impl Enumerable for Riscv {
    type Argument = Argument;

    fn choices(form: FormId) -> Vec<Vec<Argument>> {
        let choices = |parameter: &Parameter| {
            let registers = parameter.allowed().iter().map(Physical);
            let values = parameter.range().map(|range| numbers(range, |number| parameter.admits(number)));
            match (parameter.kind(), values) {
                (ParameterKind::Mask, _) => registers.map(Some).chain([None]).map(Argument::Mask).collect(),
                (ParameterKind::Memory, Some(offsets)) => {
                    let bases = registers.map(|base| Gpr::new(base.0).expect("the form allows it"));
                    let addresses = bases.flat_map(|base| offsets.iter().map(move |&offset| base + offset as i32));
                    addresses.map(|address| Argument::Memory(mem(address))).collect()
                }
                (_, Some(values)) => values.into_iter().map(Argument::Immediate).collect(),
                (_, None) => registers.map(Argument::Register).collect(),
            }
        };
        form.parameters().map(choices).collect()
    }

    fn build(form: FormId, arguments: &[Argument]) -> Option<Inst> {
        Inst::new(form, arguments).ok()
    }
}

/// `inst` with the distance that its label was given.
pub fn resolved(inst: &Inst, encoded: &Encoded) -> Inst {
    with_distance(inst, encoded.distance())
}

fn with_distance(inst: &Inst, distance: Option<i64>) -> Inst {
    let resolve = |argument| match (argument, distance) {
        (Argument::Target(..), Some(distance)) => Argument::Immediate(distance),
        _ => argument,
    };
    Inst::new(inst.form(), &inst.arguments().map(resolve).collect::<Vec<_>>()).unwrap_or(*inst)
}

/// Numbers in decimal, and CSRs by number, as the oracles know different sets of names.
fn one_spelling(inst: &Inst, text: &str) -> String {
    let has_csr = inst.form().parameters().any(|parameter| parameter.kind() == ParameterKind::Csr);
    let respell = |piece: &str| {
        let (word, rest) = piece.split_at(piece.find([' ', ',', '(', '-']).unwrap_or(piece.len()));
        let hexadecimal = word.strip_prefix("0x").and_then(|digits| u64::from_str_radix(digits, 16).ok());
        let csr = || word.parse().ok().map(Csr::number).or_else(|| other_csr(word)).filter(|_| has_csr).map(u64::from);
        hexadecimal.or_else(csr).map_or_else(|| piece.to_owned(), |number| format!("{number}{rest}"))
    };
    text.split_inclusive([' ', ',', '(', '-']).map(respell).collect()
}

/// The names from RV32 and from withdrawn drafts that capstone prints.
fn other_csr(name: &str) -> Option<u16> {
    const WITHDRAWN: [(&str, u16); 10] = [
        ("ustatus", 0x000),
        ("uie", 0x004),
        ("utvec", 0x005),
        ("uscratch", 0x040),
        ("uepc", 0x041),
        ("ucause", 0x042),
        ("utval", 0x043),
        ("uip", 0x044),
        ("sedeleg", 0x102),
        ("sideleg", 0x103),
    ];
    let upper_half =
        name.strip_suffix('h').and_then(|lower| lower.parse::<Csr>().ok()).map(|lower| lower.number() + 0x80);
    let odd = name.strip_prefix("pmpcfg").and_then(|index| index.parse().ok()).map(|index: u16| 0x3A0 + index);
    WITHDRAWN.iter().find(|entry| entry.0 == name).map(|entry| entry.1).or(upper_half).or(odd)
}

/// Capstone lacks the aliases that LLVM has taken up since.
fn with_newer_aliases(text: String) -> String {
    match text.split([' ', ',']).filter(|word| !word.is_empty()).collect::<Vec<_>>()[..] {
        ["addi", rd, "zero", value] => format!("li {rd}, {value}"),
        ["rdcycleh", rd] => format!("csrr {rd}, {}", 0xC80),
        ["rdtimeh", rd] => format!("csrr {rd}, {}", 0xC81),
        ["rdinstreth", rd] => format!("csrr {rd}, {}", 0xC82),
        ["mv", rd, "zero"] => format!("li {rd}, 0"),
        ["andi", rd, rs1, "255"] => format!("zext.b {rd}, {rs1}"),
        ["jalr", "zero", rs1, offset] => format!("jr {offset}({rs1})"),
        ["jalr", "ra", rs1, offset] => format!("jalr {offset}({rs1})"),
        ["jalr", rd, rs1, "0"] => format!("jalr {rd}, {rs1}"),
        ["jalr", rd, rs1, offset] => format!("jalr {rd}, {offset}({rs1})"),
        _ => text,
    }
}
