//! Finds the first of a call's choices that holds its operands.
//!
//! In an optimised build, the fast path tries the first three choices at the call site, with their rows as constants.
//! The slow path tries all choices, with their rows as data. It also reports why none fits.
//!
//! In an optimised build, the first few are tried at the call site with their rows as constants. Whatever they do not
//! settle, errors included, goes through all choices with the rows as data.

use opsmith_core::internal::builder::{Arguments, Choice, Choices, no_choice};
use opsmith_core::internal::{BranchEncoding, RequirementId, needs_feature, refuse};
use opsmith_core::{Error, Label, Physical, Target};

use crate::architecture::X64;
use crate::assembler::{Assembler, branch_encodings};
use crate::body::{Body, EXTENDED, REG, RM, is_extended};
use crate::encode::encode_constant;
use crate::encoding::Encoding;
use crate::inst::Inst;
use crate::memory::Mem;
use crate::registers::{AnyRegister, FIRST_16, RegisterKind};
use crate::signature::{Parameter, ParameterKind, Presence};
use crate::table::FormId;

// `MOST_OPERANDS`, and the layout of a mapping: `POSITION_BITS` and `HAS_MIRROR`.
include!(concat!(env!("OUT_DIR"), "/mapping.rs"));

/// How many choices the fast path tries. An `add` with an immediate has three: a byte, the accumulator's, and any
/// other.
const FAST_CHOICES: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Register,
    Integer,
    Memory,
    Target,
}

/// An operand of a call. It is not an enum, because the optimiser keeps overlapping fields in memory.
#[derive(Clone, Copy)]
struct Value {
    class: Class,
    register: AnyRegister,
    /// The numbers that the register's Rust type can have. If the parameter allows them all, the check folds away.
    numbers: u32,
}

/// The operands of a call.
pub struct OperandList {
    values: [Value; MOST_OPERANDS],
    integers: [i128; MOST_OPERANDS],
    len: usize,
    memory: Option<Mem>,
    target: Option<Target>,
    pub(super) mask: Option<Physical>,
    pub(super) marks: u8,
}

impl Arguments for OperandList {
    const EMPTY: Self =
        Self { values: [Self::UNSET; _], integers: [0; _], len: 0, memory: None, target: None, mask: None, marks: 0 };

    #[inline(always)]
    fn integer(&mut self, value: i128) {
        self.integers[self.len] = value;
        self.push(Self::UNSET);
    }
}

impl OperandList {
    const UNSET: Value = Value {
        class: Class::Integer,
        register: AnyRegister { kind: RegisterKind::Gpr64, register: Physical(0) },
        numbers: 0,
    };

    #[inline(always)]
    fn push(&mut self, value: Value) {
        self.values[self.len] = value;
        self.len += 1;
    }

    #[inline(always)]
    pub(super) fn register(&mut self, register: AnyRegister, numbers: u32) {
        self.push(Value { class: Class::Register, register, numbers });
    }

    #[inline(always)]
    pub(super) fn memory(&mut self, memory: Mem) {
        self.memory = Some(memory);
        self.push(Value { class: Class::Memory, ..Self::UNSET });
    }

    #[inline(always)]
    pub(super) fn target(&mut self, target: Target) {
        self.target = Some(target);
        self.push(Value { class: Class::Target, ..Self::UNSET });
    }
}

/// A choice with copies of what it needs from the tables. As constants these fold in the user's crate, where the
/// optimiser cannot see into this crate's statics.
#[derive(Clone, Copy)]
struct Candidate {
    form: FormId,
    encoding: Encoding,
    requirement: RequirementId,
    needs_feature: bool,
    /// Each parameter of the syntax that the call has, with its position there.
    parameters: [Option<(Parameter, u8)>; MOST_OPERANDS],
    /// The next choice is the same with reg and r/m exchanged. It is shorter if only r/m is r8 or above, as the
    /// two-byte VEX prefix has R but no B.
    has_mirror: bool,
}

/// Why a choice does not hold a call's operands.
#[derive(Clone, Copy)]
enum Miss {
    /// The index in `Candidate::parameters`.
    Operand(usize),
    MirrorIsShorter,
}

impl Candidate {
    /// The mapping has a field for each operand of the syntax, with its position in the call.
    const fn new(Choice { form, mapping }: Choice) -> Self {
        let form = FormId(form);
        let (mut parameters, mut written, mut rest) = ([None; MOST_OPERANDS], 0, form.signature().parameters);
        while let [parameter, others @ ..] = rest {
            if !matches!(parameter.presence, Presence::Implicit) {
                let position = (mapping >> (POSITION_BITS * written) & ((1 << POSITION_BITS) - 1)) as u8;
                parameters[written] =
                    if (position as usize) < MOST_OPERANDS { Some((*parameter, position)) } else { None };
                written += 1;
            }
            rest = others;
        }
        let (encoding, requirement) = (*form.encoding(), form.requirement());
        Self {
            form,
            encoding,
            requirement,
            needs_feature: needs_feature::<X64>(requirement),
            parameters,
            has_mirror: mapping & HAS_MIRROR != 0,
        }
    }

    #[inline(always)]
    fn bind(&self, list: &OperandList) -> Result<Body<Physical>, Miss> {
        let mut body = Body::new(self.form);
        // Unrolled by hand. The optimiser would judge a loop too large to unroll, as it has not folded the body yet.
        self.bind_operand(0, list, &mut body)?;
        self.bind_operand(1, list, &mut body)?;
        self.bind_operand(2, list, &mut body)?;
        self.bind_operand(3, list, &mut body)?;
        if self.has_mirror && body.number(RM) >= 8 && body.number(REG) < 8 {
            return Err(Miss::MirrorIsShorter);
        }
        if let Some(memory) = list.memory {
            body.set_memory(memory);
        }
        if let Some(target) = list.target {
            body.set_target(target);
        }
        if let Some(mask) = list.mask {
            body.set_mask(mask);
        }
        body.scalars.mark(list.marks);
        Ok(body)
    }

    #[inline(always)]
    fn bind_operand(&self, index: usize, list: &OperandList, body: &mut Body<Physical>) -> Result<(), Miss> {
        match &self.parameters[index] {
            Some((parameter, position)) if !place(parameter, list, usize::from(*position), body) => {
                Err(Miss::Operand(index))
            }
            _ => Ok(()),
        }
    }

    /// If it is a branch to a label that can be relaxed, its encodings and the label.
    #[inline(always)]
    fn relaxable(&self, list: &OperandList) -> Option<(&'static [BranchEncoding], Label)> {
        match (&self.parameters[0], list.target) {
            (Some((Parameter { kind: ParameterKind::Relative, .. }, _)), Some(Target::Label(label))) => {
                Some((branch_encodings(self.encoding.last_byte())?, label))
            }
            _ => None,
        }
    }

    #[cold]
    fn explain(&self, index: usize, list: &OperandList) -> Error {
        let Some((parameter, position)) = self.parameters[index] else { return no_choice() };
        let Value { class, register, .. } = list.values[usize::from(position)];
        let error = match class {
            Class::Register if parameter.kind != ParameterKind::Fixed && parameter.takes(register.kind) => {
                let allowed = parameter.allowed();
                refuse::register(
                    register.register.0,
                    allowed,
                    format_args!("{register} cannot be used here; the allowed numbers are {allowed}"),
                )
            }
            Class::Register => refuse::operand(parameter, Some(&register)),
            _ => Error::out_of_range("immediate", list.integers[usize::from(position)], parameter.immediates()),
        };
        error.at_operand(position.into()).in_form(self.form.intel_mnemonic())
    }
}

/// Puts a register or an integer, which is of the parameter's class, into `body`. False if it does not fit.
#[inline(always)]
fn place(parameter: &Parameter, list: &OperandList, position: usize, body: &mut Body<Physical>) -> bool {
    let (Value { class, register, numbers }, value) = (list.values[position], list.integers[position]);
    match class {
        Class::Register => {
            let is_allowed =
                numbers & !parameter.allowed == 0 || parameter.allowed >> (register.register.0 & 31) & 1 != 0;
            if parameter.kind == ParameterKind::Fixed {
                return is_allowed && register.kind == parameter.register;
            }
            let is_general = register.kind as u8 <= RegisterKind::Gpr64 as u8;
            body.set_register(parameter.place, register);
            body.scalars
                .mark(u8::from(is_general && numbers & !FIRST_16 != 0 && is_extended(register.register)) * EXTENDED);
            return is_allowed && parameter.takes(register.kind);
        }
        Class::Memory | Class::Target => {}
        Class::Integer => match parameter.kind {
            ParameterKind::One => return value == 1,
            ParameterKind::DefaultFlags => body.set_default_flags(value as u8),
            ParameterKind::Offset => body.set_wide_immediate(value as u64),
            _ => return place_immediate(parameter, value, body),
        },
    }
    true
}

#[inline(always)]
fn place_immediate(parameter: &Parameter, mut value: i128, body: &mut Body<Physical>) -> bool {
    // An operation reads as many bits as it is wide: `add(EAX, 0xFFFF_FFFF_u32)` adds -1.
    if parameter.kind == ParameterKind::SignExtended {
        let modulus: i128 = match parameter.register {
            RegisterKind::Gpr16 => 1 << 16,
            RegisterKind::Gpr32 => 1 << 32,
            _ => 1 << 64,
        };
        value -= if (modulus / 2..modulus).contains(&value) { modulus } else { 0 };
    }
    match parameter.bytes {
        8 => body.set_wide_immediate(value as u64),
        bytes => body.set_immediate(parameter.place, value as u32 & u32::MAX >> (32 - 8 * bytes)),
    }
    let range = parameter.immediates();
    *range.start() <= value && value <= *range.end()
}

/// The first choices of a call.
pub(super) struct Plan([Option<Candidate>; FAST_CHOICES]);

impl Plan {
    pub const fn new(mut choices: Choices) -> Self {
        let (mut candidates, mut index) = ([None; _], 0);
        while index < candidates.len()
            && let Some(choice) = choices.pop()
        {
            candidates[index] = Some(Candidate::new(choice));
            index += 1;
        }
        Self(candidates)
    }
}

impl Assembler {
    /// The fast path. `None` leaves the call to the slow path. A debug build does not inline it, and so compiles it
    /// only once.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn build_fast(&mut self, Plan(candidates): &Plan, list: &OperandList) -> Option<Result<(), Error>> {
        macro_rules! candidate {
            ($($index:literal)*) => {$(
                let candidate = candidates[$index].as_ref()?;
                if let Ok(body) = candidate.bind(list) {
                    return self.append_bound(candidate, list, &body);
                }
            )*};
        }
        candidate!(0 1 2);
        None
    }

    #[inline(always)]
    fn append_bound(
        &mut self,
        candidate: &Candidate,
        list: &OperandList,
        body: &Body<Physical>,
    ) -> Option<Result<(), Error>> {
        if !self.is_fast(candidate.requirement) || body.is_marked(EXTENDED) {
            return None;
        }
        Some(match candidate.relaxable(list) {
            Some((encodings, label)) => self.buffer.branch(encodings, candidate.encoding.last_byte().into(), label, 0),
            None => encode_constant(body, &candidate.encoding, &mut self.buffer).map(|()| {
                if candidate.needs_feature {
                    self.buffer.require(candidate.requirement);
                }
            }),
        })
    }

    /// The slow path. If no choice fits, it reports a missing feature first, then a broken rule, then the operand
    /// that did not fit.
    pub(super) fn build_slow(&mut self, choices: Choices, list: &OperandList) -> Result<(), Error> {
        let (mut miss, mut refusal, mut lack) = (None, None, None);
        for choice in choices {
            let candidate = Candidate::new(choice);
            let inst = match candidate.bind(list).map(Body::checked) {
                Ok(Ok(body)) => Inst::from_body(body),
                Ok(Err(error)) => {
                    refusal.get_or_insert(error.in_form(candidate.form.intel_mnemonic()));
                    continue;
                }
                // Report the last of the choices that matched the most operands, since it has the widest range.
                Err(Miss::Operand(index)) => {
                    miss = miss.filter(|&(furthest, _)| furthest > index).or(Some((index, choice)));
                    continue;
                }
                Err(Miss::MirrorIsShorter) => continue,
            };
            if !inst.is_available(&self.target) {
                lack.get_or_insert(inst);
                continue;
            }
            let Some((encodings, label)) = candidate.relaxable(list) else { return self.emit(inst) };
            return self.relaxed(inst, encodings, candidate.encoding.last_byte(), label);
        }
        lack.map_or(Ok(()), |inst| inst.check_available(&self.target))?;
        let missed = || miss.map(|(index, choice)| Candidate::new(choice).explain(index, list));
        Err(refusal.or_else(missed).unwrap_or_else(no_choice))
    }
}
