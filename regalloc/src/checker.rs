//! Proves an allocation right by running it on symbols.
//!
//! The checker tracks which places hold the current contents of each value on every path, and demands that each read
//! finds them. It reads only the problem, the register file and the result. Liveness, aliasing and the shapes of groups
//! are worked out again here, in the plainest way, so that no fault can be in it and in an allocator alike.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    Access, Action, Allocation, AllocationError, AllocationErrorKind, ClassId, Edit, InstructionKind, Location,
    Operand, Problem, RegisterFile, Size, SlotMember, ValueId, machine, validate,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Register(ClassId, u8),
    Slot(SlotMember),
    /// What a constant instruction makes.
    Constant(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Symbol {
    Member(ValueId, u8),
    /// A member of the result of the copy or constant whose edits are running.
    Incoming(u8),
}

/// The places of each symbol. A symbol that is missing has not been written, so anything will do for it.
type Knowledge = BTreeMap<Symbol, BTreeSet<Place>>;

/// Where an edit is: before an instruction, or on an edge out of the block that it ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct EditSite {
    pub instruction: usize,
    pub edge: Option<usize>,
    pub index: usize,
}

/// Checks that an allocation keeps all constraints of a problem, and gives each instruction the right inputs on
/// every path.
///
/// # Errors
/// [`AllocationErrorKind::Wrong`] with the first fault, or what is invalid about the arguments.
pub fn check(file: &RegisterFile, problem: &Problem, allocation: &Allocation) -> Result<(), AllocationError> {
    trace(file, problem, allocation).map(drop)
}

/// Checks an allocation, and returns the values that each edit carries.
pub(super) fn trace(
    file: &RegisterFile,
    problem: &Problem,
    allocation: &Allocation,
) -> Result<BTreeMap<EditSite, Vec<ValueId>>, AllocationError> {
    validate::validate(&machine::Machine::new(file, &allocation.limits)?, problem)?;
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
        pools: pools(file, &allocation.limits),
        needed: needed_values(problem),
        places: Knowledge::new(),
        contents: BTreeMap::new(),
        instruction: 0,
        fault: None,
        carried: BTreeMap::new(),
    };
    let mut entries: Vec<Option<Knowledge>> = vec![None; blocks];
    entries[0] = Some(Knowledge::new());
    let mut pending = BTreeSet::from([0]);
    // Knowledge only shrinks, so a fault that shows on the way is there at the fixed point too.
    while let Some(block) = pending.pop_first() {
        checker.load(entries[block].clone().unwrap_or_default());
        checker.block(block);
        let exit = checker.places.clone();
        for (position, next) in problem.successors(block).iter().map(|&next| next as usize).enumerate() {
            checker.load(exit.clone());
            checker.edits(allocation.edits_on_edge(block, position), Some(position), &[]);
            let mut arriving = std::mem::take(&mut checker.places);
            arriving
                .retain(|symbol, _| matches!(symbol, Symbol::Member(value, _) if checker.needed[next].contains(value)));
            for (symbol, known) in entries[next].iter().flatten() {
                arriving.entry(*symbol).or_insert_with(|| known.clone()).retain(|place| known.contains(place));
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

fn pools(file: &RegisterFile, limits: &[(ClassId, u16)]) -> Vec<Vec<u8>> {
    let mut pools: Vec<Vec<u8>> = Vec::new();
    for (index, class) in file.classes.iter().enumerate() {
        let limit = limits.iter().filter(|(class, _)| usize::from(class.0) == index).map(|limit| limit.1).min();
        let is_free = |register: &u8| {
            class.pieces_of.is_none_or(|(whole, pieces)| pools[usize::from(whole.0)].contains(&(register / pieces)))
        };
        pools.push(class.order.iter().copied().filter(is_free).take(limit.unwrap_or(256).into()).collect());
    }
    pools
}

/// For each block, at least the values whose contents may be read from its start on. Knowledge of the others is
/// dropped, to keep the work in proportion.
fn needed_values(problem: &Problem) -> Vec<BTreeSet<ValueId>> {
    let blocks = problem.block_count();
    let mut sources = vec![Vec::new(); blocks];
    let (mut needed, mut replaced) = (vec![BTreeSet::new(); blocks], vec![BTreeSet::new(); blocks]);
    let mut pending = Vec::new();
    for (block, replaced) in replaced.iter_mut().enumerate() {
        problem.successors(block).iter().for_each(|&next| sources[next as usize].push(block));
        // The members written so far; a value is replaced once all are.
        let mut written: BTreeMap<ValueId, BTreeSet<u8>> = BTreeMap::new();
        for operands in problem.instructions(block).map(|instruction| problem.operands(instruction)) {
            for operand in operands.iter().filter(|operand| operand.access.needs_value()) {
                let known = written.get(&operand.part.value);
                if members(operand).any(|member| known.is_none_or(|known| !known.contains(&member))) {
                    pending.push((block, operand.part.value));
                }
            }
            for operand in operands.iter().filter(|operand| operand.access.writes()) {
                written.entry(operand.part.value).or_default().extend(members(operand));
            }
        }
        written.retain(|&value, members| members.len() == problem.value(value).count.into());
        *replaced = written.into_keys().collect();
    }
    while let Some((block, value)) = pending.pop() {
        if needed[block].insert(value) {
            let passing = sources[block].iter().filter(|&&source| !replaced[source].contains(&value));
            pending.extend(passing.map(|&source| (source, value)));
        }
    }
    needed
}

fn members(operand: &Operand) -> std::ops::Range<u8> {
    operand.part.first..operand.part.first + operand.part.count
}

struct Checker<'a> {
    file: &'a RegisterFile,
    problem: &'a Problem,
    allocation: &'a Allocation,
    pools: Vec<Vec<u8>>,
    needed: Vec<BTreeSet<ValueId>>,
    places: Knowledge,
    /// The same the other way round.
    contents: BTreeMap<Place, BTreeSet<Symbol>>,
    instruction: usize,
    fault: Option<AllocationError>,
    carried: BTreeMap<EditSite, Vec<ValueId>>,
}

impl Checker<'_> {
    fn fail(&mut self, fault: String) {
        self.fault.get_or_insert(AllocationError::at(self.instruction, AllocationErrorKind::Wrong(fault)));
    }

    fn name(&self, place: Place) -> String {
        match place {
            Place::Register(class, number) => self.file.class(class).register_name(number),
            Place::Slot(SlotMember { slot, member }) => format!("member {member} of slot {slot}"),
            Place::Constant(instruction) => format!("constant {instruction}"),
        }
    }

    fn load(&mut self, knowledge: Knowledge) {
        self.contents.clear();
        for (&symbol, places) in &knowledge {
            places.iter().for_each(|&place| _ = self.contents.entry(place).or_default().insert(symbol));
        }
        self.places = knowledge;
    }

    /// Makes a symbol be in these places and no others, or unwritten, and returns where it was.
    fn set(&mut self, symbol: Symbol, places: Option<BTreeSet<Place>>) -> Option<BTreeSet<Place>> {
        let old = self.places.remove(&symbol);
        old.iter().flatten().for_each(|&place| _ = self.contents.entry(place).or_default().remove(&symbol));
        places.iter().flatten().for_each(|&place| _ = self.contents.entry(place).or_default().insert(symbol));
        self.places.extend(places.map(|places| (symbol, places)));
        old
    }

    /// The places that share bits with `place`, itself included.
    fn aliases(&self, place: Place) -> Vec<Place> {
        let Place::Register(class, number) = place else { return vec![place] };
        // A register as its whole class and a stretch of 256ths of that class's registers.
        let extent = |class: ClassId, number: u8| {
            let (whole, pieces) = self.file.class(class).pieces_of.unwrap_or((class, 1));
            let width = 256 / u32::from(pieces);
            (whole, u32::from(number) * width, width)
        };
        let (whole, start, width) = extent(class, number);
        let mut aliases = Vec::new();
        for other in (0..self.file.classes.len()).map(|other| ClassId(other as u8)) {
            let (other_whole, _, other_width) = extent(other, 0);
            let numbers = (start / other_width..(start + width).div_ceil(other_width)).filter(|_| other_whole == whole);
            let numbers = numbers.filter(|&number| number < self.file.class(other).count.into());
            aliases.extend(numbers.map(|number| Place::Register(other, number as u8)));
        }
        aliases
    }

    fn size(&self, symbol: Symbol) -> Size {
        match symbol {
            Symbol::Member(value, _) => self.problem.value(value).size,
            Symbol::Incoming(_) => {
                let sizes =
                    self.problem.operands(self.instruction).iter().map(|o| self.problem.value(o.part.value).size);
                sizes.fold(Size::Scalable, Ord::min)
            }
        }
    }

    /// Destroys what is in a place, but for what fits into its lowest `surviving` bytes.
    fn destroy(&mut self, place: Place, surviving: u16) {
        for alias in self.aliases(place) {
            let mut contents = self.contents.remove(&alias).unwrap_or_default();
            for symbol in contents.clone() {
                if alias != place || self.size(symbol) > Size::Bytes(surviving) {
                    contents.remove(&symbol);
                    self.places.entry(symbol).or_default().remove(&alias);
                }
            }
            self.contents.extend((!contents.is_empty()).then_some((alias, contents)));
        }
    }

    fn is_reserved(&self, place: Place) -> bool {
        matches!(place, Place::Register(class, number) if !self.pools[usize::from(class.0)].contains(&number))
    }

    /// Checks that a place that is used exists and is accounted for.
    fn account(&mut self, place: Place, class: ClassId, size: Size) {
        let is_known = match place {
            Place::Register(..) => {
                self.aliases(place).into_iter().all(|alias| match alias {
                    Place::Register(class, number) => self.allocation.used_registers(class).contains(number),
                    _ => true,
                }) && self.aliases(place).contains(&place)
            }
            Place::Slot(SlotMember { slot, member }) => (self.allocation.slots().get(slot as usize))
                .is_some_and(|slot| slot.class == class && slot.size >= size && member < slot.count),
            Place::Constant(at) => {
                at < self.problem.instruction_count()
                    && self.problem.kind(at) == InstructionKind::Constant
                    && self.problem.value(self.problem.operands(at)[0].part.value).class == class
            }
        };
        if !is_known {
            self.fail(format!("{} is used, but is missing from the result or unfit", self.name(place)));
        }
    }

    /// Runs edits, which may write no reserved registers but those that are `granted`.
    fn edits(&mut self, edits: &[Edit], edge: Option<usize>, granted: &[Place]) {
        for (index, edit) in edits.iter().enumerate() {
            if usize::from(edit.class.0) >= self.pools.len() {
                return self.fail("an edit has no class".into());
            }
            let mut carried = Vec::new();
            for n in 0..edit.count {
                let register = |first: u8| Place::Register(edit.class, first.wrapping_add(n));
                let slot =
                    |first: SlotMember| Place::Slot(SlotMember { member: first.member.wrapping_add(n), ..first });
                let (from, to) = match edit.action {
                    Action::Move { from, to } if from.abs_diff(to) < edit.count => {
                        return self.fail("the sides of a move overlap".into());
                    }
                    Action::Move { from, to } => (register(from), register(to)),
                    Action::Spill { from, to } => (register(from), slot(to)),
                    Action::Reload { from, to } => (slot(from), register(to)),
                    Action::Materialise { instruction, to } => (Place::Constant(instruction as usize), register(to)),
                };
                if !matches!(from, Place::Register(..)) {
                    self.account(from, edit.class, edit.size);
                }
                self.account(to, edit.class, edit.size);
                if self.is_reserved(to) && !granted.contains(&to) {
                    self.fail(format!("an edit writes {}, which is reserved", self.name(to)));
                }
                let mut symbols = self.contents.get(&from).cloned().unwrap_or_default();
                symbols.retain(|&symbol| {
                    let is_pinned = matches!(symbol, Symbol::Member(value, _) if self.problem.value(value).is_pinned);
                    !is_pinned && self.size(symbol) <= edit.size
                });
                self.destroy(to, 0);
                for &symbol in &symbols {
                    self.places.entry(symbol).or_default().insert(to);
                    carried.push(match symbol {
                        Symbol::Member(value, _) => value,
                        Symbol::Incoming(_) => self.problem.operands(self.instruction)[0].part.value,
                    });
                }
                self.contents.insert(to, symbols);
            }
            carried.sort_unstable();
            carried.dedup();
            self.carried.insert(EditSite { instruction: self.instruction, edge, index }, carried);
        }
    }

    /// The places of an operand's members; fewer if they run past the end of the class.
    fn operand_places(&self, instruction: usize, position: usize) -> Vec<Place> {
        let part = self.problem.operands(instruction)[position].part;
        let value = self.problem.value(part.value);
        let count = u32::from(self.file.class(value.class).count);
        match self.allocation.locations(instruction)[position] {
            Location::Register(first) if u32::from(first) < count => (0..part.count)
                .map(|member| u32::from(first) + u32::from(member) * u32::from(value.stride))
                .filter(|&number| value.wraps || number < count)
                .map(|number| Place::Register(value.class, (number % count) as u8))
                .collect(),
            Location::Slot(slot) => vec![Place::Slot(slot)],
            _ => Vec::new(),
        }
    }

    fn block(&mut self, block: usize) {
        let (problem, instructions) = (self.problem, self.problem.instructions(block));
        self.instruction = instructions.start;
        if !self.allocation.is_reachable(block) {
            return self.fail(format!("block {block} can be reached, but has no registers"));
        }
        let mut last_mentions = BTreeMap::new();
        for at in instructions.clone() {
            last_mentions.extend(problem.operands(at).iter().map(|operand| (operand.part.value, at)));
        }
        let mut granted = Vec::new();
        for at in instructions.clone() {
            self.instruction = at;
            let (operands, edits) = (problem.operands(at), self.allocation.edits_before(at));
            if problem.is_joined(at) && !edits.is_empty() {
                self.fail("there is an edit between joined instructions".into());
            }
            if !problem.is_joined(at) {
                granted.clear();
                for joined in (at..instructions.end).take_while(|&next| next == at || problem.is_joined(next)) {
                    let fixed =
                        problem.operands(joined).iter().enumerate().filter(|(_, o)| o.allowed.as_fixed().is_some());
                    granted.extend(fixed.flat_map(|(position, _)| self.operand_places(joined, position)));
                }
            }
            match problem.kind(at) {
                InstructionKind::Copy => {
                    for (n, member) in (0..).zip(members(&operands[1])) {
                        let places = self.places.get(&Symbol::Member(operands[1].part.value, member)).cloned();
                        self.set(Symbol::Incoming(n), places);
                    }
                }
                InstructionKind::Constant => _ = self.set(Symbol::Incoming(0), Some([Place::Constant(at)].into())),
                InstructionKind::Plain => {}
            }
            self.edits(edits, None, &granted);
            // Others use the reserved registers between the instructions that name them.
            let lapsed =
                self.contents.keys().copied().filter(|place| self.is_reserved(*place) && !granted.contains(place));
            lapsed.collect::<Vec<_>>().into_iter().for_each(|place| self.destroy(place, 0));
            if problem.kind(at) == InstructionKind::Plain {
                self.plain(&granted);
            } else {
                for (n, member) in (0..).zip(members(&operands[0])) {
                    let places = self.set(Symbol::Incoming(n), None);
                    self.set(Symbol::Member(operands[0].part.value, member), places);
                }
            }
            for value in operands.iter().map(|operand| operand.part.value).filter(|value| last_mentions[value] == at) {
                if !problem.successors(block).iter().any(|&next| self.needed[next as usize].contains(&value)) {
                    (0..problem.value(value).count)
                        .for_each(|member| _ = self.set(Symbol::Member(value, member), None));
                }
            }
        }
    }

    /// What is wrong with where one operand is, seen alone.
    fn misplacement(&self, operand: &Operand, places: &[Place], granted: &[Place]) -> Option<&'static str> {
        let (value, part) = (self.problem.value(operand.part.value), operand.part);
        let first = match places {
            _ if places.len() != part.count.into() => return Some("has no registers, or too few"),
            [Place::Register(_, first), ..] => u32::from(*first),
            _ => return (!operand.accepts_slot).then_some("is in a slot"),
        };
        let mut alignment = u32::from(value.alignment);
        while part.count < value.count && alignment / 2 >= part.count.into() {
            alignment /= 2;
        }
        if !self.problem.registers(operand.allowed).contains(first as u8) {
            Some("is in a register that it does not allow")
        } else if !first.abs_diff(u32::from(part.first) * u32::from(value.stride)).is_multiple_of(alignment) {
            Some("is not aligned")
        } else {
            places
                .iter()
                .any(|place| self.is_reserved(*place) && !granted.contains(place))
                .then_some("is in a reserved register")
        }
    }

    fn plain(&mut self, granted: &[Place]) {
        let (at, operands) = (self.instruction, self.problem.operands(self.instruction));
        let places: Vec<Vec<Place>> = (0..operands.len()).map(|position| self.operand_places(at, position)).collect();
        let bits: Vec<BTreeSet<Place>> =
            places.iter().map(|own| own.iter().flat_map(|&place| self.aliases(place)).collect()).collect();
        for (position, (operand, own)) in operands.iter().zip(&places).enumerate() {
            let (id, value) = (operand.part.value, self.problem.value(operand.part.value));
            if let Some(fault) = self.misplacement(operand, own, granted) {
                self.fail(format!("{id} {fault}"));
            }
            if operand.tied_to.is_some_and(|other| places[usize::from(other)] != *own) {
                self.fail(format!("{id} is not where the operand that it is tied to is"));
            }
            for (index, other) in operands.iter().enumerate().filter(|&(index, _)| index != position) {
                let is_early = operand.access == Access::EarlyWrite && operand.tied_to.map(usize::from) != Some(index);
                let is_apart = index < 32 && operand.apart_from >> index & 1 != 0;
                // A read of what nothing has written cannot be spoilt.
                let spoils = || {
                    members(other).zip(&places[index]).any(|(member, place)| {
                        bits[position].contains(place)
                            && self.places.contains_key(&Symbol::Member(other.part.value, member))
                    })
                };
                let must_differ = is_apart || operand.access.writes() && other.access.writes() || is_early && spoils();
                if must_differ && places[index].iter().any(|place| bits[position].contains(place)) {
                    self.fail(format!("{id} and {} share a register", other.part.value));
                }
            }
            for (member, &place) in members(operand).zip(own) {
                self.account(place, value.class, value.size);
                let known = self.places.get(&Symbol::Member(id, member));
                if operand.access.needs_value() && known.is_some_and(|known| !known.contains(&place)) {
                    self.fail(format!("{} does not hold {id} on every path", self.name(place)));
                }
            }
        }
        for clobber in self.problem.clobbers(at) {
            for number in clobber.registers.iter() {
                self.destroy(Place::Register(clobber.class, number), clobber.surviving_bytes);
            }
        }
        for (operand, own) in operands.iter().zip(&places).filter(|(operand, _)| operand.access.writes()) {
            for (member, &place) in members(operand).zip(own) {
                self.destroy(place, 0);
                self.set(Symbol::Member(operand.part.value, member), Some([place].into()));
            }
        }
    }
}
