//! Seeded instructions and their arguments, and what `llvm-mc` and qemu make of them.

use std::collections::HashMap;

use crate::qemu::Qemu;
use crate::riscv::{Riscv, llvm_features, resolved};
use crate::{Arch, Faults, llvm, roundtrip};
use opsmith_core::{Group, Scaling};
use opsmith_riscv::registers::Gpr;
use opsmith_riscv::*;

/// The size of a vector register of [`qemu`].
pub const VLENB: usize = 32;

/// Agnostic elements become ones, so that they show.
pub fn qemu() -> Qemu {
    Qemu::new(Arch::Riscv64).cpu(format!("max,vlen={},rvv_ta_all_1s=true,rvv_ma_all_1s=true", 8 * VLENB))
}

/// The features of an ISA string or a profile.
pub fn features(list: &str) -> Features {
    list.parse().unwrap()
}

/// Seeded instructions with a distance in the place of each label.
pub fn samples(form: FormId, count: usize) -> impl Iterator<Item = Inst> {
    roundtrip::samples::<Riscv>(form, count).map(|inst| resolved(&inst, &roundtrip::encode::<Riscv>(&inst).unwrap()))
}

/// The encoding of an instruction without a label.
pub fn bytes(inst: &Inst) -> Vec<u8> {
    let mut bytes = Vec::new();
    inst.encode(&mut bytes).unwrap();
    bytes
}

/// The code of a text, or the error.
pub fn parse(target: Features, text: &str) -> Result<Vec<u8>, String> {
    Parser::new().target(target).assemble(text).map(|code| code.bytes().to_vec()).map_err(|error| error.to_string())
}

/// What `llvm-mc` makes of each line on its target.
pub fn by_llvm(lines: &[(Features, String)]) -> Vec<Result<Vec<u8>, String>> {
    let mut by_target: HashMap<Features, Vec<usize>> = HashMap::new();
    lines.iter().enumerate().for_each(|(index, line)| by_target.entry(line.0).or_default().push(index));
    let mut results = vec![Ok(Vec::new()); lines.len()];
    for (target, indices) in by_target {
        let texts: Vec<_> = indices.iter().map(|&index| &lines[index].1).collect();
        let assembled = llvm::assemble_with(Arch::Riscv64, &llvm_features(target), &texts);
        indices.into_iter().zip(assembled).for_each(|(index, result)| results[index] = result);
    }
    results
}

/// The values of a parameter's immediate, offset or field, or just zero if it has none.
pub fn values(parameter: &'static Parameter) -> impl Iterator<Item = i64> + Clone {
    parameter.range().unwrap_or(0..=0).filter(|&value| parameter.range().is_none() || parameter.admits(value))
}

/// An argument from a register number and a value, of which the parameter takes one or both.
pub fn argument(parameter: &Parameter, register: u8, value: i64) -> Argument {
    match parameter.kind() {
        ParameterKind::Gpr | ParameterKind::Fpr | ParameterKind::Vr => Argument::Register(Physical(register)),
        ParameterKind::Mask => Argument::Mask((value == 0).then_some(Physical(register))),
        ParameterKind::Memory => Argument::Memory(Gpr::new(register).unwrap() + i32::try_from(value).unwrap()),
        _ => Argument::Immediate(value),
    }
}

/// Whether the form takes a vector register.
pub fn is_vector(form: FormId) -> bool {
    form.parameters().any(|parameter| parameter.kind() == ParameterKind::Vr)
}

/// What the visitor reports, under `vtype` if there is one.
pub fn operands(inst: &Inst, vtype: Option<Vtype>) -> Vec<Operand<Physical>> {
    let mut operands = Vec::new();
    match vtype {
        Some(vtype) => inst.visit_under(vtype, |operand| operands.push(operand)),
        None => inst.visit(|operand| operands.push(operand)),
    }
    operands
}

/// Every pair of SEW and LMUL, the illegal ones too.
pub fn vtypes() -> impl Iterator<Item = Vtype> + Clone {
    Sew::ALL.into_iter().flat_map(|sew| Lmul::ALL.map(|lmul| Vtype::new(sew, lmul)))
}

/// The little-endian bytes of `values`.
pub fn words(values: &[u64]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// The little-endian 64-bit word at a byte offset.
pub fn word_at(data: &[u8], offset: usize) -> u64 {
    u64::from_le_bytes(data[offset..][..8].try_into().unwrap())
}

/// It refuses SHA-2 at a fractional LMUL, even where a register group holds an element group.
pub fn qemu_is_too_strict(form: FormId, vtype: Vtype) -> bool {
    form.mnemonic().starts_with("vsha2") && vtype.lmul() < Lmul::M1
}

/// EEW in bits and the count of registers, from the documentation of `Scaling`.
pub fn shape(group: Group, vtype: Vtype) -> (usize, usize) {
    let sew = usize::from(vtype.sew().bits());
    let (bits, scales) = match group.scaling {
        Scaling::Relative(exponent) => (sew << (exponent + 3) >> 3, true),
        Scaling::ElementBits(bits) => (bits.into(), true),
        Scaling::Scalar(exponent) => (sew << exponent, false),
        Scaling::Mask => (1, false),
        _ => (sew, false),
    };
    let per_member = if scales { (bits << (vtype.lmul().exponent() + 3)) / (8 * sew) } else { 1 };
    (bits, usize::from(group.count) * per_member.max(1))
}

/// Requires that each line gets the bytes that `llvm-mc` gives it, or that both refuse it.
pub fn agree_with_llvm(lines: &[(Features, String)]) {
    let mut faults = Faults::default();
    for ((target, text), theirs) in lines.iter().zip(by_llvm(lines)) {
        let ours = parse(*target, text);
        let mnemonic = text.split(' ').next();
        faults.require(mnemonic, ours.as_ref().ok() == theirs.as_ref().ok(), || {
            format!("{text}: {ours:x?}, LLVM {theirs:x?}")
        });
    }
    faults.finish();
}
