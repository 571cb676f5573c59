//! Refuses reads of clobbered state that the allocator does not manage: the flags, the scratch registers, and scalable
//! vectors across a change of AArch64's streaming mode.

use opsmith_core::internal::watch::Traits;
use opsmith_core::{FlagEffects, Operand, RegisterClass};
use opsmith_regalloc::{Action, ControlFlow, Edit, Liveness, Problem, RegisterFile, Size};

use crate::error::{BuilderError, Error};
use crate::ir::{Item, Solution};
use crate::isa::{BuilderOps, ContextOf, FrameOps, Isa, SolutionOf};
use crate::register::{MachineRegister, RegisterSets, Virtual, class_id};

/// The status flags within one block, so that most functions need no dataflow analysis.
#[derive(Clone, Copy, Default)]
pub(super) struct LocalFlags {
    /// The flags that the block has set so far.
    defined: u32,
    /// Whether a call in this block has clobbered the other flags.
    follows_call: bool,
    /// Whether an instruction has read flags that are live into the block.
    pub reads_live_in: bool,
}

impl LocalFlags {
    pub const AFTER_CALL: Self = Self { defined: 0, follows_call: true, reads_live_in: false };
    pub const ALL_SET: Self = Self { defined: u32::MAX, follows_call: false, reads_live_in: false };

    #[inline]
    pub fn apply<I: Isa>(&mut self, effects: FlagEffects, traits: Traits) -> Result<(), Error> {
        let (read, written) = status::<I>(effects, traits);
        if read & !self.defined != 0 {
            if self.follows_call {
                return Err(BuilderError::FlagsClobbered.into());
            }
            self.reads_live_in = true;
        }
        self.defined |= written;
        Ok(())
    }
}

/// The status flags that an instruction reads, and those that it sets. `syscall` only copies the flags to r11, which
/// does not count as a read.
#[inline]
fn status<I: Isa>(effects: FlagEffects, traits: Traits) -> (u32, u32) {
    let read = if traits.has(Traits::SYSTEM_CALL) { 0 } else { effects.read & I::Ops::STATUS_FLAGS };
    (read, effects.written | effects.undefined)
}

/// A forward dataflow analysis over bit sets, with union at joins. Given the facts at the entry and each block's
/// `effect`, it returns the facts at the start of each block.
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

/// What an item does to the unmanaged state. Each field is a set, with the flags in its low half and the general
/// registers in its high half.
#[derive(Clone, Copy, Default)]
struct Effect {
    /// Clobbered by the allocator's edits before the item.
    clobbered_before: u64,
    read: u64,
    clobbered: u64,
    set: u64,
}

/// Where the registers start in the sets of an [`Effect`].
const REGISTERS_SHIFT: u32 = 32;

/// Refuses a read of flags or of a pinned scratch register that may have been clobbered since it was set.
pub(super) fn check_flags_and_scratch<I: Isa>(solution: &SolutionOf<I>) -> Result<(), Error> {
    let Solution { body, description, allocation, .. } = solution;
    let (roles, problem) = (I::Ops::ROLES, &description.problem);
    let link = roles.link.map_or(0, |link| 1 << link);
    if !body.summary.has_live_in_flags
        && body.summary.named & RegisterSets::general(roles.scratch | link) == RegisterSets::NONE
    {
        return Ok(());
    }
    let flags = u64::from(I::Ops::STATUS_FLAGS);
    let [in_calls, in_scalable_access, in_fixed_access] =
        [roles.scratch | link, roles.scratch, roles.scratch & !link].map(|it| it << REGISTERS_SHIFT);
    let clobbered_by = |edits: &[Edit]| {
        edits.iter().fold(0, |clobbered, edit| match edit.action {
            Action::Move { .. } if !body.summary.traits.has(Traits::MODE_CHANGE) => clobbered,
            Action::Materialise { .. } if edit.class == class_id(RegisterClass::General) => clobbered,
            _ => clobbered | if edit.size == Size::Scalable { in_scalable_access } else { in_fixed_access },
        })
    };
    let effect = |index: usize| {
        let mut effect = Effect { clobbered_before: clobbered_by(allocation.edits_before(index)), ..Effect::default() };
        match body.items[index] {
            Item::Inst { ref inst, context, .. } => effect.add::<I>(inst, context),
            Item::Plain(_) => effect.set = flags,
            Item::Branch { ref inst, .. } => effect.add::<I>(inst, ContextOf::<I>::default()),
            Item::Copy { to, from, .. } => (effect.read, effect.set) = (bit(from), bit(to)),
            Item::Constant { to, .. } | Item::Undefined { to, .. } if bit(to) != 0 => effect.set = bit(to),
            Item::Fetch { to, .. } => (effect.clobbered, effect.set) = (in_fixed_access, bit(to)),
            Item::Store { .. } => effect.clobbered = in_fixed_access,
            Item::Dispatch(_) => effect.clobbered = in_fixed_access,
            Item::Call(_) => effect.clobbered = flags | in_calls,
            Item::Table(ref table) => (effect.read, effect.clobbered) = (bit(table.index), flags | in_fixed_access),
            _ => {}
        }
        effect
    };
    let effects: Vec<_> = (0..body.items.len()).map(effect).collect();
    let after =
        |clobbered: u64, effect: &Effect| (clobbered | effect.clobbered_before | effect.clobbered) & !effect.set;
    let flow = ControlFlow::new(problem.block_count(), |block| problem.successors(block));
    let entries = propagate(problem, &flow, flags | in_fixed_access, |block, clobbered| {
        let edges = (0..problem.successors(block).len()).map(|position| allocation.edits_on_edge(block, position));
        edges
            .map(clobbered_by)
            .fold(effects[problem.instructions(block)].iter().fold(clobbered, after), |all, more| all | more)
    });
    for &block in flow.order() {
        let mut clobbered = entries[block as usize];
        for index in problem.instructions(block as usize) {
            match (clobbered | effects[index].clobbered_before) & effects[index].read {
                0 => clobbered = after(clobbered, &effects[index]),
                missing if missing & flags != 0 => return Err(body.refuse(index, BuilderError::FlagsClobbered)),
                missing => {
                    let name = MachineRegister::general((missing.ilog2() - REGISTERS_SHIFT) as u8).named::<I>();

                    return Err(body.refuse(index, BuilderError::ScratchClobbered(name)));
                }
            }
        }
    }
    Ok(())
}

/// The bit of a pinned general register in the sets of an [`Effect`], and zero for any other register.
fn bit(register: Virtual) -> u64 {
    let general = register.machine().filter(|machine| machine.class == RegisterClass::General);
    general.map_or(0, |machine| 1_u64.unbounded_shl(REGISTERS_SHIFT + u32::from(machine.number)))
}

impl Effect {
    fn add<I: Isa>(&mut self, inst: &I::Inst, context: ContextOf<I>) {
        let ignored = I::Ops::ignored_inputs(inst);
        I::Ops::visit(inst, context, &mut |operand| match operand {
            Operand::Register(register, usage) => {
                self.read |= if usage.access.needs_value() && !ignored.contains(usage.id) { bit(register) } else { 0 };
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
    if !I::Ops::HAS_MODES || !body.summary.traits.has(Traits::MODE_CHANGE) {
        return Ok(());
    }
    // A system call leaves streaming mode.
    let changes_mode = |&index: &usize| match &body.items[index] {
        Item::Inst { inst, .. } => I::Ops::summarize(inst).traits.has(Traits::MODE_CHANGE | Traits::SYSTEM_CALL),
        _ => false,
    };
    let changes: Vec<_> = (0..body.items.len()).filter(changes_mode).collect();
    let ranges = Liveness::new(file, &description.problem).expect("it has been allocated").ranges();
    let scalable = description.problem.values().iter().zip(&ranges).filter(|(value, _)| value.size == Size::Scalable);
    for range in scalable.flat_map(|(_, ranges)| ranges) {
        if let Some(&index) =
            changes.get(changes.partition_point(|at| at < range.start())).filter(|at| range.contains(at))
        {
            return Err(body.refuse(index, BuilderError::LiveAcrossModeChange));
        }
    }
    Ok(())
}
