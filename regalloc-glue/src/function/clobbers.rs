//! State that the allocator does not keep: the flags, the scratch registers, and scalable vectors across a change of
//! AArch64's streaming mode. A read of what has been lost is refused.

use opsmith_core::internal::watch::Traits;
use opsmith_core::{FlagEffects, Operand, RegisterClass};
use opsmith_regalloc::{Action, ControlFlow, Edit, Liveness, Problem, RegisterFile, Size};

use crate::error::Error;
use crate::ir::{Item, Solution};
use crate::isa::{BuilderOps, ContextOf, FrameOps, Isa, SolutionOf};
use crate::register::{MachineRegister, RegisterSets, Virtual, class_id};

const LOST_FLAGS: &str =
    "it reads flags that a call, a jump table or the prologue has destroyed; set them again after that";

/// The status flags within one block, so that most functions need no dataflow analysis.
#[derive(Clone, Copy, Default)]
pub(super) struct LocalFlags {
    defined: u32,
    /// Whether the others are known to be lost.
    follows_call: bool,
    /// Whether an instruction has read flags from another block.
    pub reads_from_afar: bool,
}

impl LocalFlags {
    pub const AFTER_CALL: Self = Self { defined: 0, follows_call: true, reads_from_afar: false };

    #[inline]
    pub fn apply<I: Isa>(&mut self, effects: FlagEffects, traits: Traits) -> Result<(), Error> {
        let (read, written) = status::<I>(effects, traits);
        if read & !self.defined != 0 {
            if self.follows_call {
                return Err(Error::invalid(LOST_FLAGS));
            }
            self.reads_from_afar = true;
        }
        self.defined |= written;
        Ok(())
    }
}

/// The status flags that an instruction reads and those that it sets. `syscall` only saves them.
#[inline]
fn status<I: Isa>(effects: FlagEffects, traits: Traits) -> (u32, u32) {
    let read = if traits.has(Traits::SYSTEM_CALL) { 0 } else { effects.read & I::Ops::STATUS_FLAGS };
    (read, effects.written | effects.undefined)
}

/// The facts that some path brings to the start of each block, given those at the entry and each block's effect.
pub(super) fn propagate(
    problem: &Problem,
    flow: &ControlFlow,
    entry: u64,
    effect: impl Fn(usize, u64) -> u64,
) -> Vec<u64> {
    let mut facts = vec![0; problem.block_count()];
    facts[0] = entry;
    let mut pending: Vec<u32> = flow.order().iter().rev().copied().collect();
    let mut is_pending = vec![true; facts.len()];
    while let Some(block) = pending.pop().map(|block| block as usize) {
        is_pending[block] = false;
        let exit = effect(block, facts[block]);
        for &next in problem.successors(block) {
            // Facts are only ever added, so this ends.
            if exit & !facts[next as usize] != 0 {
                facts[next as usize] |= exit;
                pending.extend((!std::mem::replace(&mut is_pending[next as usize], true)).then_some(next));
            }
        }
    }
    facts
}

/// What an item does to the flags, in the low half, and to the general registers, in the high half.
#[derive(Clone, Copy, Default)]
struct Effect {
    /// By what is inserted before it.
    lost_before: u64,
    read: u64,
    lost: u64,
    set: u64,
}

const REGISTERS_SHIFT: u32 = 32;

/// Refuses a read of flags or of a pinned scratch register that may have been lost since they were set.
pub(super) fn check_flags_and_scratch<I: Isa>(solution: &SolutionOf<I>) -> Result<(), Error> {
    let Solution { body, description, allocation, .. } = solution;
    let (roles, problem) = (I::Ops::ROLES, &description.problem);
    let link = roles.link.map_or(0, |link| 1 << link);
    if !body.summary.has_distant_flags
        && body.summary.named & RegisterSets::general(roles.scratch | link) == RegisterSets::NONE
    {
        return Ok(());
    }
    let flags = u64::from(I::Ops::STATUS_FLAGS);
    let [in_calls, far, near] =
        [roles.scratch | link, roles.scratch, roles.scratch & !link].map(|it| it << REGISTERS_SHIFT);
    let lost_in = |edits: &[Edit]| {
        edits.iter().fold(0, |lost, edit| match edit.action {
            Action::Move { .. } if !body.summary.traits.has(Traits::MODE_CHANGE) => lost,
            Action::Materialise { .. } if edit.class == class_id(RegisterClass::General) => lost,
            _ => lost | if edit.size == Size::Scalable { far } else { near },
        })
    };
    let effect = |index: usize| {
        let mut effect = Effect { lost_before: lost_in(allocation.edits_before(index)), ..Effect::default() };
        match body.items[index] {
            Item::Inst { ref inst, context, .. } => effect.add::<I>(inst, context),
            Item::Branch { ref inst, .. } => effect.add::<I>(inst, ContextOf::<I>::default()),
            Item::Copy { to, from, .. } => (effect.read, effect.set) = (bit(from), bit(to)),
            Item::Constant { to, .. } | Item::Undefined { to, .. } if bit(to) != 0 => effect.set = bit(to),
            Item::Fetch { to, .. } => (effect.lost, effect.set) = (near, bit(to)),
            Item::Store { .. } => effect.lost = near,
            Item::Call(_) => effect.lost = flags | in_calls,
            Item::Table(ref table) => (effect.read, effect.lost) = (bit(table.index), flags | near),
            _ => {}
        }
        effect
    };
    let effects: Vec<_> = (0..body.items.len()).map(effect).collect();
    let after = |lost: u64, effect: &Effect| (lost | effect.lost_before | effect.lost) & !effect.set;
    let flow = ControlFlow::new(problem.block_count(), |block| problem.successors(block));
    let entries = propagate(problem, &flow, flags | near, |block, lost| {
        let edges = (0..problem.successors(block).len()).map(|position| allocation.edits_on_edge(block, position));
        edges.map(lost_in).fold(effects[problem.instructions(block)].iter().fold(lost, after), |all, more| all | more)
    });
    for &block in flow.order() {
        let mut lost = entries[block as usize];
        for index in problem.instructions(block as usize) {
            match (lost | effects[index].lost_before) & effects[index].read {
                0 => lost = after(lost, &effects[index]),
                missing if missing & flags != 0 => return Err(body.refuse(index, LOST_FLAGS)),
                missing => {
                    let name = MachineRegister::general((missing.ilog2() - REGISTERS_SHIFT) as u8).named::<I>();
                    let reason = "which a call or inserted code may have changed; set it in the same `emit_unit`";
                    return Err(body.refuse(index, format_args!("it reads {name}, {reason}")));
                }
            }
        }
    }
    Ok(())
}

fn bit(register: Virtual) -> u64 {
    let general = register.machine().filter(|machine| machine.class == RegisterClass::General);
    general.map_or(0, |machine| 1_u64.unbounded_shl(REGISTERS_SHIFT + u32::from(machine.number)))
}

impl Effect {
    fn add<I: Isa>(&mut self, inst: &I::Inst, context: ContextOf<I>) {
        I::Ops::visit(inst, context, |operand| match operand {
            Operand::Register(register, usage) => {
                self.read |= if usage.access.needs_value() { bit(register) } else { 0 };
                self.set |= if usage.access.writes() { bit(register) } else { 0 };
            }
            Operand::Flags(effects) => {
                let (read, written) = status::<I>(effects, I::Ops::summarize(inst).traits);
                (self.read, self.set) = (self.read | u64::from(read), self.set | u64::from(written));
            }
            _ => {}
        });
    }
}

/// Refuses a scalable value that is live where the vector length may change.
pub(super) fn check_mode_changes<I: Isa>(solution: &SolutionOf<I>, file: &RegisterFile) -> Result<(), Error> {
    let Solution { body, description, .. } = solution;
    if !body.summary.traits.has(Traits::MODE_CHANGE) {
        return Ok(());
    }
    // A system call leaves streaming mode.
    let changes_mode = |&index: &usize| matches!(&body.items[index], Item::Inst { inst, .. } if I::Ops::summarize(inst).traits.has(Traits::MODE_CHANGE | Traits::SYSTEM_CALL));
    let changes: Vec<_> = (0..body.items.len()).filter(changes_mode).collect();
    let ranges = Liveness::new(file, &description.problem).expect("it has been allocated").ranges();
    let scalable = description.problem.values().iter().zip(&ranges).filter(|(value, _)| value.size == Size::Scalable);
    for range in scalable.flat_map(|(_, ranges)| ranges) {
        if let Some(&index) =
            changes.get(changes.partition_point(|at| at < range.start())).filter(|at| range.contains(at))
        {
            let reason = "a scalable vector or predicate is live across it, but the two modes have different lengths; \
                          copy what is needed into a register of a fixed size, or mark it `undefined` afterwards";
            return Err(body.refuse(index, reason));
        }
    }
    Ok(())
}
