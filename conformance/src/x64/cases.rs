//! Instructions whose operands are known, and ways to change one of them.

use std::num::NonZeroU8;

use crate::roundtrip::{compare, encode};
use crate::x64::{X64, has_memory};
use crate::{ADDRESS, Encoded, Isa, Oracle, llvm};
use iced_x86::{Decoder, DecoderOptions, Instruction};
use opsmith_x64::forms::retq_zo;
use opsmith_x64::registers::{AnyRegister, R14, RegisterKind};
use opsmith_x64::{
    Argument, Assembler, Decorations, Error, FormId, Inst, IntelParser, Label, Masking, Mem, Parameter, ParameterKind,
    Physical, TrapCode,
};

/// A machine register of any kind.
pub fn register(kind: RegisterKind, number: u8) -> AnyRegister {
    AnyRegister { kind, register: Physical(number) }
}

/// Every form once with a register and once with memory, as far as it takes them. All registers differ from each
/// other and from the implicit ones, and there is no decoration that can be left out.
pub fn plain_instructions() -> impl Iterator<Item = Inst> {
    FormId::all().flat_map(|form| {
        let takes_either = form.parameters().any(|parameter| parameter.kind() == ParameterKind::RegisterOrMemory);
        [false, true].into_iter().take(1 + usize::from(takes_either)).map(move |in_memory| plain(form, in_memory))
    })
}

/// Those of [`plain_instructions`] that have a memory operand.
pub fn memory_instructions() -> impl Iterator<Item = Inst> {
    plain_instructions().filter(has_memory)
}

fn plain(form: FormId, in_memory: bool) -> Inst {
    let argument = |(position, parameter): (usize, &Parameter)| {
        let choices = [[8, 9, 10, 12], [2, 4, 5, 6], [3, 3, 3, 3]].map(|numbers| numbers[position % 4]);
        let number = choices.into_iter().find(|&number| parameter.allowed().contains(number)).unwrap_or(0);
        let own = register(parameter.register(), number);
        match parameter.kind() {
            ParameterKind::RegisterOrMemory if !in_memory => Argument::Register(own),
            ParameterKind::Register => Argument::Register(own),
            ParameterKind::RegisterOrMemory | ParameterKind::Memory => Argument::Memory(R14.into()),
            ParameterKind::VectorMemory => Argument::Memory(Mem::new(Some(R14.into()), Some((own, 4)), 0).unwrap()),
            ParameterKind::Relative => Argument::Target(Label::new(0).unwrap().into(), 0),
            _ => Argument::Immediate(5),
        }
    };
    let arguments: Vec<_> = form.parameters().enumerate().map(argument).collect();
    let mut decorations = Decorations::NONE;
    decorations.mask = (form.masking() == Masking::Required).then_some(Physical(7));
    Inst::new(form, &arguments, decorations).unwrap()
}

/// How many general registers the manual gives a form. REX2 has room for two maps, and is barred from XSAVE's family.
pub fn general_registers(form: FormId) -> u8 {
    let (opcode, mnemonic) = (form.opcode(), form.mnemonic());
    let is_barred = ["xsave", "xrstor"].iter().any(|start| mnemonic.starts_with(start));
    let is_out_of_reach = ["VEX", "0F 38", "0F 3A"].iter().any(|part| opcode.contains(part));
    if opcode.starts_with("EVEX") || !(is_barred || is_out_of_reach) { 32 } else { 16 }
}

/// Whether the mnemonic, without `lock`, has one of these prefixes.
pub fn starts_with_any(inst: &Inst, starts: &[&str]) -> bool {
    starts.iter().any(|start| inst.form().mnemonic().trim_start_matches("lock ").starts_with(start))
}

/// `inst` with another argument at `position`.
pub fn with_argument(inst: &Inst, position: usize, argument: Argument) -> Result<Inst, Error> {
    let mut arguments: Vec<_> = inst.arguments().collect();
    arguments[position] = argument;
    Inst::new(inst.form(), &arguments, inst.decorations())
}

/// The memory operand and its position.
pub fn memory_of(inst: &Inst) -> Option<(usize, Mem)> {
    inst.arguments().enumerate().find_map(|(position, argument)| match argument {
        Argument::Memory(memory) => Some((position, memory)),
        _ => None,
    })
}

/// `inst` with another memory operand.
pub fn with_memory(inst: &Inst, memory: Mem) -> Result<Inst, Error> {
    with_argument(inst, memory_of(inst).expect("it has a memory operand").0, Argument::Memory(memory))
}

/// `inst` with changed decorations.
pub fn decorated(inst: &Inst, change: impl FnOnce(&mut Decorations)) -> Result<Inst, Error> {
    let mut decorations = inst.decorations();
    change(&mut decorations);
    Inst::new(inst.form(), &inst.arguments().collect::<Vec<_>>(), decorations)
}

/// The instruction, and the same with a broadcast if it can have one.
pub fn with_and_without_broadcast(inst: Inst) -> impl Iterator<Item = Inst> {
    [Some(inst), decorated(&inst, |decorations| decorations.broadcast = true).ok()].into_iter().flatten()
}

/// The encoding, with any label at a seeded distance.
pub fn bytes(inst: &Inst) -> Vec<u8> {
    encode::<X64>(inst).unwrap().bytes
}

/// Whether its oracle is at hand. The ignored tests fail without LLVM, so the others may leave its forms out.
pub fn can_be_judged(inst: &Inst) -> bool {
    X64::oracle(inst) != Oracle::Llvm || llvm::is_installed()
}

/// Requires the round trip, unless its oracle is not installed.
pub fn reads_back(inst: &Inst) -> Result<(), String> {
    if can_be_judged(inst) { crate::roundtrip::check::<X64>(inst) } else { Ok(()) }
}

/// Requires that `code`, which was made some other way, is `inst` with its label at `target`.
pub fn reads_as(code: &[u8], inst: &Inst, target: Option<i64>) -> Result<(), String> {
    let mut encoded = Encoded::default();
    (encoded.bytes, encoded.target) = (code.into(), target);
    if can_be_judged(inst) { compare::<X64>(inst, &encoded, X64::oracle(inst)) } else { Ok(()) }
}

/// The first instruction of `code`, as iced-x86 reads it.
pub fn decode(code: &[u8]) -> Instruction {
    // With this option `66` makes a return 16 bits wide, which is what its mnemonic says.
    let options = if matches!(code, [0x66, 0xC2 | 0xC3, ..]) { DecoderOptions::AMD } else { DecoderOptions::NONE };
    Decoder::with_ip(64, code, ADDRESS, options).decode()
}

/// What iced-x86 knows of it, unless it is too new.
pub fn decoded(inst: &Inst) -> Option<Instruction> {
    (X64::oracle(inst) != Oracle::Llvm).then(|| decode(&bytes(inst)))
}

/// Requires that `outcome` is an instruction that reads back if `is_legal`, and an error otherwise.
pub fn accepted_if(is_legal: bool, outcome: &Result<Inst, Error>, case: impl std::fmt::Debug) -> Result<(), String> {
    match outcome {
        Ok(inst) if is_legal => reads_back(inst),
        Ok(inst) => Err(format!("{case:?} is accepted, as `{inst}`")),
        Err(error) if is_legal => Err(format!("{case:?} is refused: {error}")),
        Err(_) => Ok(()),
    }
}

/// With st(0) on both sides, the two directions of an x87 operation are one instruction.
pub fn has_st0_twice(inst: &Inst) -> bool {
    let text = inst.to_string();
    text.ends_with("%st, %st(0)") || text.ends_with("%st(0), %st")
}

/// A trap code, for tests in which its value does not matter.
pub const TRAP: TrapCode = TrapCode(NonZeroU8::MIN);

/// Requires that `instruction` is refused, and leaves no byte, trap, field or line of the listing.
pub fn leaves_nothing(
    instruction: impl opsmith_x64::Instruction,
    prepare: impl Fn(&mut Assembler),
) -> Result<(), String> {
    for mut a in [Assembler::new(), Assembler::with_listing()] {
        prepare(&mut a);
        a.emit(retq_zo::new()).unwrap();
        let before = format!("{a:?}");
        if a.emit(instruction).is_ok() || format!("{a:?}") != before {
            return Err(format!("`{}` leaves {a:?}", instruction.into()));
        }
    }
    Ok(())
}

/// The code of a text in Intel syntax, or the error.
pub fn parse_intel(text: &str) -> Result<Vec<u8>, String> {
    let code = IntelParser::new().assemble(text).map_err(|error| format!("`{text}` is refused: {error}"))?;
    Ok(code.bytes().into())
}
