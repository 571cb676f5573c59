//! Allocates a function and prints it on the machine's registers.
//!
//! PTX has no registers that overlap. So all values live in the 32-bit `%R`, and an operand of another size is packed
//! just before its instruction and unpacked just after. A wrong colouring thus computes a wrong result.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Write;

use opsmith_regalloc::{Access, Action, Allocation, Edit, SlotMember};

use super::allocate::{Code, LoweredFunction, Rules, Writer};
use super::limits::{self, Limit};
use super::program::{Instruction, PREDICATE_BITS, Piece, PtxFunction, RegisterId, Statement, UseDef};
use super::{convention, tuples};
use crate::colouring::{self, CLASS, Colouring};
use crate::error::Result;
use crate::profile::{WORD_BITS, WORD_BYTES};
use crate::{Profile, report};

/// The prefix for the registers of each size in bits. The rest of a name is the number of its first `%R` or `%P`.
const PREFIXES: [(u32, &str); 6] =
    [(PREDICATE_BITS, "%P"), (8, "%RB"), (16, "%RH"), (WORD_BITS, "%R"), (64, "%RD"), (128, "%RQ")];

pub fn register_prefix(bits: u32) -> Option<&'static str> {
    PREFIXES.into_iter().find(|&(size, _)| size == bits).map(|(_, prefix)| prefix)
}

/// An inserted instruction ends in this comment and one of the reasons.
const MARK: &str = " // opsmith: ";
const REASONS: [&str; 7] = [MOVE, SPILL, RELOAD, PREDICATE_SPILL, PREDICATE_RELOAD, PACK, UNPACK];
const PACK: &str = "pack";
const UNPACK: &str = "unpack";
const MOVE: &str = "move";
const SPILL: &str = "spill";
const RELOAD: &str = "reload";
const PREDICATE_SPILL: &str = "predicate spill";
const PREDICATE_RELOAD: &str = "predicate reload";

/// Why a rewrite has inserted the instruction whose semicolon comes before `rest`.
pub fn reason(rest: &str) -> Option<&'static str> {
    let comment = rest.strip_prefix(MARK)?;
    REASONS.into_iter().find(|reason| comment.starts_with(reason))
}

/// The PTX registers that stand for the machine's, by size in bits and number. They are declared on first use.
#[derive(Default)]
struct Physical(BTreeMap<(u32, u8), RegisterId>);

impl Physical {
    fn get(&mut self, function: &mut PtxFunction, bits: u32, number: u8, access: Access) -> UseDef {
        let register = *self.0.entry((bits, number)).or_insert_with(|| {
            let prefix = register_prefix(bits).unwrap_or_default();
            function.add_register(format!("{prefix}{number}"), bits)
        });
        UseDef::new(register, access)
    }
}

/// Writes the allocation of predicates. Their spill slots are general registers, which are allocated afterwards.
struct PredicateWriter<'w> {
    physical: &'w mut Physical,
    slots: HashMap<SlotMember, RegisterId>,
}

impl Writer for PredicateWriter<'_> {
    fn edit(&mut self, function: &mut PtxFunction, edit: &Edit, line: usize, _: Option<&Instruction>) -> Code {
        let mut slot = |function: &mut PtxFunction, slot, access| {
            UseDef::new(
                *self.slots.entry(slot).or_insert_with(|| function.add_register("(spilled predicate)", WORD_BITS)),
                access,
            )
        };
        let mut predicate =
            |function: &mut PtxFunction, number, access| self.physical.get(function, PREDICATE_BITS, number, access);
        let (write, read) = (Access::Write, Access::Read);
        let (name, operands, use_defs, reason) = match edit.action {
            Action::Move { from, to } => {
                ("mov.pred", "{}, {}", [predicate(function, to, write), predicate(function, from, read)], MOVE)
            }
            Action::Spill { from, to } => (
                "selp.b32",
                "{}, 1, 0, {}",
                [slot(function, to, write), predicate(function, from, read)],
                PREDICATE_SPILL,
            ),
            Action::Reload { from, to } => (
                "setp.ne.b32",
                "{}, {}, 0",
                [predicate(function, to, write), slot(function, from, read)],
                PREDICATE_RELOAD,
            ),
            Action::Materialise { .. } => return Vec::new(),
        };
        vec![Instruction::new(line, name, operands, use_defs.into()).because(reason)]
    }

    fn assign(&mut self, function: &mut PtxFunction, mut instruction: Instruction, numbers: &[Option<u8>]) -> Code {
        for (use_def, number) in instruction.use_defs.iter_mut().zip(numbers) {
            if let Some(number) = number {
                *use_def = self.physical.get(function, PREDICATE_BITS, *number, use_def.access);
            }
        }
        vec![instruction]
    }
}

/// Writes the allocation of general registers.
struct GeneralWriter<'w> {
    physical: &'w mut Physical,
    /// The name of the array in local memory that holds the spill slots.
    stack: String,
    /// Where each slot starts in the array, and then the array's size.
    offsets: Vec<usize>,
}

impl GeneralWriter<'_> {
    fn address(&self, slot: SlotMember, word: u8) -> String {
        format!("[{}+{}]", self.stack, self.offsets[slot.slot as usize] + WORD_BYTES * usize::from(slot.member + word))
    }

    /// Packs words into the staging register of an operand that is not one word wide. With `Access::Read` it unpacks
    /// them.
    fn stage(&mut self, function: &mut PtxFunction, line: usize, bits: u32, first: u8, access: Access) -> Instruction {
        let packs = access.writes();
        let staged = self.physical.get(function, bits, first, access);
        let access = if packs { Access::Read } else { Access::Write };
        let words = (first..).take(bits.div_ceil(WORD_BITS) as usize);
        let mut use_defs: Vec<_> = words.map(|number| self.physical.get(function, WORD_BITS, number, access)).collect();
        let list = format!("{{{}}}", vec!["{}"; use_defs.len()].join(", "));
        let (name, operands) = match (bits < WORD_BITS, packs) {
            (true, true) => (format!("cvt.u{bits}.u32"), "{}, {}".into()),
            (true, false) => (format!("cvt.u32.u{bits}"), "{}, {}".into()),
            (false, true) => (format!("mov.b{bits}"), format!("{{}}, {list}")),
            (false, false) => (format!("mov.b{bits}"), format!("{list}, {{}}")),
        };
        use_defs.insert(if packs { 0 } else { use_defs.len() }, staged);
        Instruction::new(line, &name, &operands, use_defs).because(if packs { PACK } else { UNPACK })
    }
}

impl Writer for GeneralWriter<'_> {
    fn edit(&mut self, function: &mut PtxFunction, edit: &Edit, line: usize, constant: Option<&Instruction>) -> Code {
        let one = |word: u8| {
            let mut register = |first: u8, access| self.physical.get(function, WORD_BITS, first + word, access);
            Some(match edit.action {
                Action::Move { from, to } => {
                    let use_defs = vec![register(to, Access::Write), register(from, Access::Read)];
                    Instruction::new(line, "mov.b32", "{}, {}", use_defs).because(MOVE)
                }
                Action::Spill { from, to } => {
                    let use_defs = vec![register(from, Access::Read)];
                    Instruction::new(line, "st.local.b32", &format!("{}, {{}}", self.address(to, word)), use_defs)
                        .because(SPILL)
                }
                Action::Reload { from, to } => {
                    let use_defs = vec![register(to, Access::Write)];
                    Instruction::new(line, "ld.local.b32", &format!("{{}}, {}", self.address(from, word)), use_defs)
                        .because(RELOAD)
                }
                Action::Materialise { to, .. } => {
                    Instruction { use_defs: vec![register(to, Access::Write)], ..constant?.clone() }
                }
            })
        };
        (0..edit.count).filter_map(one).collect()
    }

    fn assign(&mut self, function: &mut PtxFunction, mut instruction: Instruction, numbers: &[Option<u8>]) -> Code {
        let (mut packed, mut unpacked) = (BTreeSet::new(), BTreeSet::new());
        for piece in &instruction.text {
            let &Piece::Register(index) = piece else { continue };
            let (use_def, Some(number)) = (&mut instruction.use_defs[index], numbers[index]) else { continue };
            let bits = function.register(use_def.register).bits;
            *use_def = self.physical.get(function, bits, number, use_def.access);
            if bits != WORD_BITS {
                packed.extend(use_def.access.needs_value().then_some((bits, number)));
                unpacked.extend(use_def.access.writes().then_some((bits, number)));
            }
        }
        let line = instruction.line;
        let mut stage = |staged: BTreeSet<(u32, u8)>, access| -> Vec<_> {
            staged.into_iter().map(|(bits, first)| self.stage(function, line, bits, first, access)).collect()
        };
        [stage(packed, Access::Write), vec![instruction], stage(unpacked, Access::Read)].concat()
    }
}

fn allocate_predicates(
    function: &mut PtxFunction,
    profile: &Profile,
    physical: &mut Physical,
    prefix: &str,
) -> Result<Allocation> {
    let mut colouring = Colouring::predicates(profile);
    let mut add = || colouring.problem.add_value(colouring::tuple(1)).part(0, 1);
    let homes = function.registers.iter().map(|register| register.is_predicate().then(&mut add)).collect();
    let volatile = (0..profile.predicates).collect();
    let rules = Rules { volatile, warpgroup_floor: 0, budgets: vec![u32::MAX; function.body.len()] };
    let lowered = LoweredFunction::new(function, colouring, homes, &rules);
    let allocation = lowered.solve(function, profile.predicates.into())?;
    lowered.apply(function, &allocation, &mut PredicateWriter { physical, slots: HashMap::new() }, prefix);
    Ok(allocation)
}

/// The findings on a function, and the text between its braces. Names that it makes up start with `prefix`.
pub fn rewrite(
    mut function: PtxFunction,
    profile: &Profile,
    limit: Limit,
    prefix: &str,
) -> Result<(report::Function, String)> {
    let (function, physical) = (&mut function, &mut Physical::default());
    let budgets: BTreeSet<_> = function.body.iter().filter_map(limits::budget).collect();
    let predicates = allocate_predicates(function, profile, physical, prefix)?.used_registers(CLASS).len() as u32;

    let mut colouring = Colouring::general(profile, limit.most);
    convention::add(function, profile, budgets.iter().copied().fold(limit.at_entry, u32::min));
    let homes = tuples::form(function, profile, &mut colouring.problem)?;
    let rules = Rules {
        volatile: profile.volatile(),
        warpgroup_floor: profile.warpgroup_floor,
        budgets: limit.along(function, &function.successors()),
    };
    let lowered = LoweredFunction::new(function, colouring, homes, &rules);
    let peak = lowered.peak(function)?;
    let allocation = lowered.tighten(function, lowered.solve(function, limit.most)?, peak.registers)?;
    let mut offsets = vec![0];
    allocation
        .slots()
        .iter()
        .for_each(|slot| offsets.push(offsets[offsets.len() - 1] + WORD_BYTES * usize::from(slot.count)));
    let mut writer = GeneralWriter { physical, stack: format!("{prefix}spills"), offsets };
    lowered.apply(function, &allocation, &mut writer, prefix);

    let count = |reason| function.instructions().filter(|code| code.reason == Some(reason)).count() as u32;
    let findings = report::Function {
        name: function.name.clone(),
        registers: profile.count(allocation.used_registers(CLASS)),
        predicates,
        spills: count(SPILL),
        reloads: count(RELOAD),
        predicate_spills: count(PREDICATE_SPILL),
        moves: count(MOVE),
        peak,
        budgets: budgets.into_iter().collect(),
        ..report::Function::default()
    };
    Ok((findings, print(function, &writer, prefix)))
}

fn print(function: &PtxFunction, writer: &GeneralWriter, prefix: &str) -> String {
    let mut lines = Vec::new();
    for (bits, name) in PREFIXES {
        if let Some(((_, highest), _)) = writer.physical.0.range((bits, 0)..=(bits, u8::MAX)).next_back() {
            let kind = if bits == PREDICATE_BITS { "pred".into() } else { format!("b{bits}") };
            lines.push(format!("\t.reg .{kind} {name}<{}>;", u32::from(*highest) + 1));
        }
    }
    if let Some(bytes @ 1..) = writer.offsets.last() {
        lines.push(format!("\t.local .align {WORD_BYTES} .b8 {}[{bytes}];", writer.stack));
    }
    for (at, statement) in function.body.iter().enumerate() {
        match statement {
            Statement::Label(label) => lines.push(format!("{}:", function.label(*label))),
            Statement::Verbatim(text) => lines.push(format!("\t{text}")),
            Statement::Instruction(instruction) if instruction.name.is_empty() => {}
            Statement::Instruction(instruction) => {
                let mut text = instruction.print(|register| &function.register(register).name).trim_end().to_string();
                let targets: Vec<_> = instruction.targets().iter().map(|&label| function.label(label)).collect();
                if instruction.name.starts_with("brx") {
                    lines.push(format!("\t{prefix}targets{at}: .branchtargets {};", targets.join(", ")));
                    _ = write!(text, ", {prefix}targets{at}");
                } else if let [target] = targets[..] {
                    _ = write!(text, " {target}");
                }
                let comment = instruction.reason.map(|reason| [MARK, reason].concat()).unwrap_or_default();
                lines.push(format!("\t{text};{comment}"));
            }
        }
    }
    format!("\n{}\n", lines.join("\n"))
}
