//! Proves an allocation right by running it on symbols.
//!
//! The checker tracks which registers and slots hold the current contents of each value on every path, and demands that
//! each read finds them. It reads only the problem, the register file and the result, through their public numbering.
//! Liveness, aliasing and the shapes of groups are worked out again here, in the plainest way, so that it shares no
//! fault with the allocators.
//!
//! The functions are `#[inline]` so that only a program that checks compiles them.

mod edits;
mod geometry;
mod instructions;
mod needed;
mod symbols;

use std::collections::{BTreeMap, BTreeSet};

use self::geometry::Geometry;
use self::needed::needed_values;
use self::symbols::{Holders, Storage, Symbol, Symbols};
use crate::allocation::{Allocation, SlotMember};
use crate::problem::{
    AllocationError, AllocationErrorKind, ClassId, InstructionKind, Pools, Problem, RegisterFile, Size, ValueId,
    validate,
};

/// Names one edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct EditId {
    /// The instruction that it comes before or, on an edge, the terminator of the edge's source.
    pub instruction: usize,
    /// The position of the edge among those out of its source.
    pub edge: Option<usize>,
    /// Its position among the edits there.
    pub index: usize,
}

/// Checks that an allocation keeps all constraints of a problem, and gives each instruction the right inputs on
/// every path.
///
/// # Errors
/// [`AllocationErrorKind::Wrong`] with the first fault, or what is invalid about the arguments.
#[inline]
pub fn check(file: &RegisterFile, problem: &Problem, allocation: &Allocation) -> Result<(), AllocationError> {
    trace(file, problem, allocation).map(drop)
}

/// Checks an allocation, and returns the values that each edit carries.
#[inline]
pub(crate) fn trace(
    file: &RegisterFile,
    problem: &Problem,
    allocation: &Allocation,
) -> Result<BTreeMap<EditId, Vec<ValueId>>, AllocationError> {
    validate(&Pools::new(file, &allocation.limits)?, problem)?;
    let (instructions, blocks) = (problem.instruction_count(), problem.block_count());
    if allocation.starts.len() != instructions + 1
        || allocation.reachable.len() != blocks
        || allocation.used.len() != file.classes.len()
        || (0..instructions).any(|at| allocation.locations(at).len() != problem.operands(at).len())
    {
        return Err(AllocationErrorKind::Wrong("it belongs to another problem".into()).into());
    }
    let mut checker = Checker {
        file,
        problem,
        allocation,
        geometry: Geometry::new(file, &allocation.limits),
        needed: needed_values(problem),
        symbols: Symbols::default(),
        instruction: 0,
        fault: None,
        carried: BTreeMap::new(),
    };
    let mut entries: Vec<Option<Holders>> = vec![None; blocks];
    entries[0] = Some(Holders::new());
    let mut pending = BTreeSet::from([0]);
    // The holders of a symbol only get fewer, so a fault that shows on the way is there at the fixed point too.
    while let Some(block) = pending.pop_first() {
        checker.symbols = Symbols::new(entries[block].clone().unwrap_or_default());
        checker.run_block(block);
        let exit = std::mem::take(&mut checker.symbols).into_holders();
        for (position, next) in problem.successors(block).iter().map(|&next| next as usize).enumerate() {
            checker.symbols = Symbols::new(exit.clone());
            checker.run_edits(allocation.edits_on_edge(block, position), Some(position), &[]);
            let mut arriving = std::mem::take(&mut checker.symbols).into_holders();
            arriving
                .retain(|symbol, _| matches!(symbol, Symbol::Member(value, _) if checker.needed[next].contains(value)));
            for (symbol, known) in entries[next].iter().flatten() {
                arriving.entry(*symbol).or_insert_with(|| known.clone()).retain(|storage| known.contains(storage));
            }
            if entries[next].as_ref() != Some(&arriving) {
                entries[next] = Some(arriving);
                pending.insert(next);
            }
        }
        if let Some(fault) = checker.fault {
            return Err(fault);
        }
    }
    Ok(checker.carried)
}

struct Checker<'a> {
    file: &'a RegisterFile,
    problem: &'a Problem,
    allocation: &'a Allocation,
    geometry: Geometry<'a>,
    /// For each block.
    needed: Vec<BTreeSet<ValueId>>,
    symbols: Symbols,
    /// The instruction that the run has come to.
    instruction: usize,
    /// The first fault found.
    fault: Option<AllocationError>,
    carried: BTreeMap<EditId, Vec<ValueId>>,
}

/// The size of a symbol at an instruction. A copy carries only as much as the smaller of its sides.
#[inline]
fn size_of(problem: &Problem, instruction: usize, symbol: Symbol) -> Size {
    match symbol {
        Symbol::Member(value, _) => problem.value(value).size,
        Symbol::Incoming(_) => {
            let sizes = problem.operands(instruction).iter().map(|operand| problem.value(operand.part.value).size);
            sizes.fold(Size::Scalable, Ord::min)
        }
    }
}

impl Checker<'_> {
    #[inline]
    fn fail(&mut self, fault: String) {
        let (instruction, kind) = (Some(self.instruction), AllocationErrorKind::Wrong(fault));
        self.fault.get_or_insert(AllocationError { instruction, kind });
    }

    #[inline]
    fn name(&self, storage: Storage) -> String {
        match storage {
            Storage::Register(class, number) => self.file.class(class).register_name(number),
            Storage::Slot(SlotMember { slot, member }) => format!("member {member} of slot {slot}"),
            Storage::Constant(instruction) => format!("constant {instruction}"),
        }
    }

    /// Overwrites a storage and its aliases. A symbol in the storage itself is kept if it fits into the surviving
    /// bytes.
    #[inline]
    fn destroy(&mut self, storage: Storage, surviving_bytes: u16) {
        for alias in self.geometry.aliases(storage) {
            let is_too_wide = |symbol| size_of(self.problem, self.instruction, symbol) > Size::Bytes(surviving_bytes);
            self.symbols.erase(alias, |symbol| alias != storage || is_too_wide(symbol));
        }
    }

    /// Checks that a storage exists and can hold such a value, and that the allocation lists it as used.
    #[inline]
    fn check_declared(&mut self, storage: Storage, class: ClassId, size: Size) {
        let is_known = match storage {
            Storage::Register(..) => {
                self.geometry.aliases(storage).into_iter().all(|alias| match alias {
                    Storage::Register(class, number) => self.allocation.used_registers(class).contains(number),
                    _ => true,
                }) && self.geometry.aliases(storage).contains(&storage)
            }
            Storage::Slot(SlotMember { slot, member }) => (self.allocation.slots().get(slot as usize))
                .is_some_and(|slot| slot.class == class && slot.size >= size && member < slot.count),
            Storage::Constant(at) => {
                at < self.problem.instruction_count()
                    && self.problem.kind(at) == InstructionKind::Constant
                    && self.problem.value(self.problem.operands(at)[0].part.value).class == class
            }
        };
        if !is_known {
            self.fail(format!("{} is used, but is missing from the result or unfit", self.name(storage)));
        }
    }
}
