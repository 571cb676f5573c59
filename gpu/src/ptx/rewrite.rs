//! Allocates a function and prints it on the machine's registers.
//!
//! PTX has no registers that overlap. So all values live in the 32-bit `%R`, and an operand of another size is packed
//! just before its instruction and unpacked just after. A wrong colouring thus computes a wrong result.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Write;

use opsmith_regalloc::{Access, Action, Allocation, Edit, SlotMember};

use super::allocate::{Code, Lowered, Rules, Writer};
use super::limits::{self, Limit};
use super::program::{Function, Instruction, Piece, Statement, Use};
use super::{convention, tuples};
use crate::colouring::{self, CLASS, Colouring};
use crate::error::Result;
use crate::{Profile, report};

/// The start of the names of the registers with so many bits. The rest is the number of the first `%R` or `%P`.
pub const NAMES: [(u32, &str); 6] = [(1, "%P"), (8, "%RB"), (16, "%RH"), (32, "%R"), (64, "%RD"), (128, "%RQ")];

const MARK: &str = " // opsmith: ";
const REASONS: [&str; 7] = [MOVE, SPILL, RELOAD, PREDICATE_SPILL, PREDICATE_RELOAD, "pack", "unpack"];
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

/// The machine's registers among those of a function, by bits and number.
#[derive(Default)]
struct Physical(BTreeMap<(u32, u8), usize>);

impl Physical {
    fn get(&mut self, function: &mut Function, bits: u32, number: u8, access: Access) -> Use {
        let register = *self.0.entry((bits, number)).or_insert_with(|| {
            let prefix = NAMES.iter().find(|name| name.0 == bits).map_or("", |name| name.1);
            function.add_register(format!("{prefix}{number}"), bits)
        });
        Use::new(register, access)
    }
}

/// A predicate that has no register goes to a general one, which is allocated afterwards like any other.
struct Predicates<'w> {
    physical: &'w mut Physical,
    slots: HashMap<SlotMember, usize>,
}

impl Writer for Predicates<'_> {
    fn edit(&mut self, function: &mut Function, edit: &Edit, line: usize, _: Option<&Instruction>) -> Code {
        let mut slot = |function: &mut Function, slot, access| {
            Use::new(
                *self.slots.entry(slot).or_insert_with(|| function.add_register("(spilled predicate)", 32)),
                access,
            )
        };
        let mut predicate = |function: &mut Function, number, access| self.physical.get(function, 1, number, access);
        let (write, read) = (Access::Write, Access::Read);
        let (name, operands, uses, reason) = match edit.action {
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
        vec![Instruction::new(line, name, operands, uses.into()).because(reason)]
    }

    fn assign(&mut self, function: &mut Function, mut instruction: Instruction, numbers: &[Option<u8>]) -> Code {
        for (used, number) in instruction.uses.iter_mut().zip(numbers) {
            if let Some(number) = number {
                *used = self.physical.get(function, 1, *number, used.access);
            }
        }
        vec![instruction]
    }
}

struct General<'w> {
    physical: &'w mut Physical,
    /// The array in local memory, and where each slot starts in it. The last entry is its size.
    stack: String,
    offsets: Vec<usize>,
}

impl General<'_> {
    fn address(&self, slot: SlotMember, word: u8) -> String {
        format!("[{}+{}]", self.stack, self.offsets[slot.slot as usize] + 4 * usize::from(slot.member + word))
    }

    /// Moves an operand that is not of 32 bits into its staging register, or with `Access::Read` out of it.
    fn stage(&mut self, function: &mut Function, line: usize, bits: u32, first: u8, access: Access) -> Instruction {
        let packs = access.writes();
        let staged = self.physical.get(function, bits, first, access);
        let access = if packs { Access::Read } else { Access::Write };
        let words = (first..).take(bits.div_ceil(32) as usize);
        let mut uses: Vec<_> = words.map(|number| self.physical.get(function, 32, number, access)).collect();
        let list = format!("{{{}}}", vec!["{}"; uses.len()].join(", "));
        let (name, operands) = match (bits < 32, packs) {
            (true, true) => (format!("cvt.u{bits}.u32"), "{}, {}".into()),
            (true, false) => (format!("cvt.u32.u{bits}"), "{}, {}".into()),
            (false, true) => (format!("mov.b{bits}"), format!("{{}}, {list}")),
            (false, false) => (format!("mov.b{bits}"), format!("{list}, {{}}")),
        };
        uses.insert(if packs { 0 } else { uses.len() }, staged);
        Instruction::new(line, &name, &operands, uses).because(if packs { "pack" } else { "unpack" })
    }
}

impl Writer for General<'_> {
    fn edit(&mut self, function: &mut Function, edit: &Edit, line: usize, constant: Option<&Instruction>) -> Code {
        let one = |word: u8| {
            let mut register = |first: u8, access| self.physical.get(function, 32, first + word, access);
            Some(match edit.action {
                Action::Move { from, to } => {
                    let uses = vec![register(to, Access::Write), register(from, Access::Read)];
                    Instruction::new(line, "mov.b32", "{}, {}", uses).because(MOVE)
                }
                Action::Spill { from, to } => {
                    let uses = vec![register(from, Access::Read)];
                    Instruction::new(line, "st.local.b32", &format!("{}, {{}}", self.address(to, word)), uses)
                        .because(SPILL)
                }
                Action::Reload { from, to } => {
                    let uses = vec![register(to, Access::Write)];
                    Instruction::new(line, "ld.local.b32", &format!("{{}}, {}", self.address(from, word)), uses)
                        .because(RELOAD)
                }
                Action::Materialise { to, .. } => {
                    Instruction { uses: vec![register(to, Access::Write)], ..constant?.clone() }
                }
            })
        };
        (0..edit.count).filter_map(one).collect()
    }

    fn assign(&mut self, function: &mut Function, mut instruction: Instruction, numbers: &[Option<u8>]) -> Code {
        let (mut packed, mut unpacked) = (BTreeSet::new(), BTreeSet::new());
        for piece in &instruction.text {
            let &Piece::Use(index) = piece else { continue };
            let (used, Some(number)) = (&mut instruction.uses[index], numbers[index]) else { continue };
            let bits = function.registers[used.register].bits;
            *used = self.physical.get(function, bits, number, used.access);
            if bits != 32 {
                packed.extend(used.access.needs_value().then_some((bits, number)));
                unpacked.extend(used.access.writes().then_some((bits, number)));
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
    function: &mut Function,
    profile: &Profile,
    physical: &mut Physical,
    prefix: &str,
) -> Result<Allocation> {
    let mut colouring = Colouring::predicates(profile);
    let mut add = || colouring.problem.add_value(colouring::tuple(1)).part(0, 1);
    let homes = function.registers.iter().map(|register| register.is_predicate().then(&mut add)).collect();
    let volatile = (0..profile.predicates).collect();
    let rules = Rules { volatile, warpgroup_floor: 0, budgets: vec![u32::MAX; function.body.len()] };
    let lowered = Lowered::new(function, colouring, homes, &rules);
    let allocation = lowered.solve(function, profile.predicates.into())?;
    lowered.apply(function, &allocation, &mut Predicates { physical, slots: HashMap::new() }, prefix);
    Ok(allocation)
}

/// The findings on a function, and the text between its braces. Names that it makes up start with `prefix`.
pub fn rewrite(
    mut function: Function,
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
    let lowered = Lowered::new(function, colouring, homes, &rules);
    let peak = lowered.peak(function)?;
    let allocation = lowered.tighten(function, lowered.solve(function, limit.most)?, peak.registers)?;
    let mut offsets = vec![0];
    allocation.slots().iter().for_each(|slot| offsets.push(offsets[offsets.len() - 1] + 4 * usize::from(slot.count)));
    let mut writer = General { physical, stack: format!("{prefix}spills"), offsets };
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

fn print(function: &Function, writer: &General, prefix: &str) -> String {
    let mut lines = Vec::new();
    for (bits, name) in NAMES {
        if let Some(((_, highest), _)) = writer.physical.0.range((bits, 0)..=(bits, u8::MAX)).next_back() {
            let kind = if bits == 1 { "pred".into() } else { format!("b{bits}") };
            lines.push(format!("\t.reg .{kind} {name}<{}>;", u32::from(*highest) + 1));
        }
    }
    if let Some(bytes @ 1..) = writer.offsets.last() {
        lines.push(format!("\t.local .align 4 .b8 {}[{bytes}];", writer.stack));
    }
    for (place, statement) in function.body.iter().enumerate() {
        match statement {
            Statement::Label(label) => lines.push(format!("{}:", function.labels[*label])),
            Statement::Verbatim(text) => lines.push(format!("\t{text}")),
            Statement::Instruction(instruction) if instruction.name.is_empty() => {}
            Statement::Instruction(instruction) => {
                let mut text = instruction.print(|register| &function.registers[register].name).trim_end().to_string();
                let targets: Vec<_> = instruction.targets().iter().map(|&label| &function.labels[label][..]).collect();
                if instruction.name.starts_with("brx") {
                    lines.push(format!("\t{prefix}targets{place}: .branchtargets {};", targets.join(", ")));
                    _ = write!(text, ", {prefix}targets{place}");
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
