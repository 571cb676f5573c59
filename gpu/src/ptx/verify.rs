//! Proves a rewrite from its text. It sees nothing of the allocator, nor of the problem that the allocator was given.
//!
//! Copies, constants and plain jumps apart, both functions must have the same instructions in the same order, and the
//! same ways from one to the next. Along those ways it follows where each 32 bits of the original's registers are.

use std::collections::{BTreeMap, HashMap};

use opsmith_regalloc::{Access, Registers};

use super::limits::{self, Limit};
use super::program::{Function, Instruction, Lane, Module, Register, Role, Use};
use super::rewrite::NAMES;
use super::values::{Numbering, Values};
use crate::error::{Error, Result};
use crate::profile::{Tensor, alignment};
use crate::{Options, Profile};

/// The instructions that copy between registers, with `_` for each register.
const COPIES: [&str; 12] = [
    "mov.b32 _, _",
    "mov.pred _, _",
    "selp.b32 _, 1, 0, _",
    "setp.ne.b32 _, _, 0",
    "cvt.u8.u32 _, _",
    "cvt.u32.u8 _, _",
    "cvt.u16.u32 _, _",
    "cvt.u32.u16 _, _",
    "mov.b64 _, {_, _}",
    "mov.b64 {_, _}, _",
    "mov.b128 _, {_, _, _, _}",
    "mov.b128 {_, _, _, _}, _",
];

pub fn verify(original: &Module, rewritten: &str, options: &Options) -> Result<()> {
    let rewritten = super::parser::parse(rewritten, options.sm)?;
    if !original.functions.iter().map(|old| &old.name).eq(rewritten.functions.iter().map(|new| &new.name)) {
        return Err(Error::at(1, "the functions are not those of the original"));
    }
    for ((old, new), limit) in
        original.functions.iter().zip(&rewritten.functions).zip(limits::limits(original, options))
    {
        check_registers(new, &options.profile, limit)?;
        Proof::new(old, new, &options.profile)?.run()?;
    }
    Ok(())
}

/// The number in the name of one of the machine's registers.
fn number(register: &Register) -> Option<usize> {
    let prefix = NAMES.iter().find(|name| name.0 == register.bits)?.1;
    register.name.strip_prefix(prefix)?.parse::<u8>().ok().map(usize::from)
}

fn is_staging(register: &Register) -> bool {
    !matches!(register.bits, 1 | 32)
}

/// Checks the rules that need no knowledge of values.
fn check_registers(function: &Function, profile: &Profile, limit: Limit) -> Result<()> {
    let mut pools = HashMap::new();
    for (statement, budget) in function.body.iter().zip(limit.along(function, &function.successors())) {
        let Some(instruction) = statement.instruction() else { continue };
        let fail = |fault: String| Err(Error::at(instruction.line, fault));
        let pool: &Registers = pools.entry(budget).or_insert_with(|| profile.pool(budget));
        let register = |index: usize| &function.registers[instruction.uses[index].register];
        for register in (0..instruction.uses.len()).map(register) {
            let is_allowed = |first: usize| match register.words() {
                _ if register.is_predicate() => first < profile.predicates.into(),
                words => {
                    first.is_multiple_of(alignment(words))
                        && (first..first + words).all(|word| word < 256 && pool.contains(word as u8))
                }
            };
            if !number(register).is_some_and(is_allowed) {
                return fail(format!("`{}` is no register within a limit of {budget}", register.name));
            }
        }
        if instruction.reason.is_some()
            && let Some(staged) = (0..instruction.uses.len()).find(|&index| is_staging(register(index)))
        {
            let words =
                (0..instruction.uses.len()).filter(|&index| index != staged).map(|index| number(register(index)));
            if !words.eq(number(register(staged))
                .into_iter()
                .flat_map(|first| first..)
                .map(Some)
                .take(register(staged).words()))
            {
                return fail(format!("`{}` is not made of these registers", register(staged).name));
            }
        }
        for tuple in &instruction.tuples {
            let (mut words, mut firsts) = (0, Vec::new());
            for lane in &tuple.lanes {
                words += match *lane {
                    Lane::Use(index) => {
                        firsts.push(number(register(index)).and_then(|number| number.checked_sub(words)));
                        register(index).words()
                    }
                    Lane::Blank(words) => words,
                };
            }
            let floor = if tuple.accumulates == Some(Tensor::Wgmma) { profile.warpgroup_floor.into() } else { 0 };
            let is_placed = |first: usize| first.is_multiple_of(alignment(words)) && first >= floor;
            if !firsts.iter().all(|first| *first == firsts[0] && first.is_some_and(is_placed)) {
                return fail("this tuple is not in consecutive, aligned registers".into());
            }
        }
    }
    Ok(())
}

/// One of the two functions.
struct Side<'f> {
    function: &'f Function,
    successors: Vec<Vec<usize>>,
    /// The statements that the other side must have too.
    anchors: Vec<usize>,
}

fn shape(instruction: &Instruction) -> String {
    instruction.print(|_| "_")
}

impl<'f> Side<'f> {
    fn new(function: &'f Function) -> Self {
        let is_anchor = |instruction: &Instruction| {
            let is_jump = instruction.name.starts_with("bra") && !instruction.is_guarded;
            let is_copy = matches!(instruction.role, Role::Copy | Role::Constant) || instruction.reason.is_some();
            !(instruction.name.is_empty() || is_jump || is_copy)
        };
        let places = 0..function.body.len();
        let anchors = places.filter(|&place| function.body[place].instruction().is_some_and(is_anchor)).collect();
        Self { function, successors: function.successors(), anchors }
    }

    fn anchor(&self, index: usize) -> Option<&'f Instruction> {
        self.function.body[*self.anchors.get(index)?].instruction()
    }

    /// The instructions from a statement up to the next anchor, and where that way ends.
    fn walk(&self, mut place: usize) -> (Vec<&'f Instruction>, End) {
        let mut passed = Vec::new();
        for _ in 0..self.successors.len() {
            if let Ok(anchor) = self.anchors.binary_search(&place) {
                return (passed, End::Anchor(anchor));
            }
            passed.extend(self.function.body[place].instruction());
            let Some(&next) = self.successors[place].first() else { return (passed, End::Return) };
            place = next;
        }
        (passed, End::Never)
    }

    /// The ways on from an anchor.
    fn ways(&self, anchor: usize) -> &[usize] {
        &self.successors[self.anchors[anchor]]
    }
}

#[derive(Clone, Copy, PartialEq)]
enum End {
    Anchor(usize),
    Return,
    Never,
}

/// A value of the original, or a place of the rewrite.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    /// A register's position in its function, and one of its words.
    Word(usize, usize),
    /// A constant by its instruction, or a slot by its address.
    Text(String),
    /// What an anchor's asynchronous operation expects in the word of a use.
    Held(usize, usize),
}

struct Proof<'f> {
    old: Side<'f>,
    new: Side<'f>,
    values: Numbering<Key>,
    places: Numbering<Key>,
    /// The bits of the values that have fewer than 32.
    narrow: HashMap<usize, u32>,
    /// The places that no instruction leaves alone, and those that a call destroys.
    staging: Vec<usize>,
    volatile: Vec<usize>,
    /// For each anchor that waits, the anchors that may be unfinished.
    awaited: HashMap<usize, Vec<usize>>,
}

fn words(numbering: &mut Numbering<Key>, function: &Function, used: &Use) -> Vec<usize> {
    (0..function.registers[used.register].words()).map(|word| numbering.of(Key::Word(used.register, word))).collect()
}

impl<'f> Proof<'f> {
    fn new(old: &'f Function, new: &'f Function, profile: &Profile) -> Result<Self> {
        let (old, new) = (Side::new(old), Side::new(new));
        for index in 0..old.anchors.len().max(new.anchors.len()) {
            let describe = |side: &Side| {
                let instruction = side.anchor(index)?;
                let bits: Vec<_> =
                    instruction.uses.iter().map(|used| side.function.registers[used.register].bits).collect();
                Some((shape(instruction), bits, side.ways(index).len()))
            };
            if describe(&old) != describe(&new) {
                let line = new.anchor(index).map_or(new.function.line, |instruction| instruction.line);
                return Err(Error::at(line, "the original has another instruction here"));
            }
        }

        let (mut values, mut places) = (Numbering::new(), Numbering::new());
        let narrow = old.function.registers.iter().enumerate().filter(|(_, register)| register.bits < 32);
        let narrow = narrow.map(|(index, register)| (values.of(Key::Word(index, 0)), register.bits)).collect();
        let (mut staging, mut volatile, destroyed) = (Vec::new(), Vec::new(), profile.volatile());
        for (index, register) in new.function.registers.iter().enumerate() {
            let own = words(&mut places, new.function, &Use::new(index, Access::Read));
            if is_staging(register) {
                staging.extend(own);
            } else if register.is_predicate() || number(register).is_some_and(|number| destroyed.contains(number as u8))
            {
                volatile.extend(own);
            }
        }
        let anchor = |place: usize| old.anchors.partition_point(|&anchor| anchor < place);
        let awaited = old.function.awaited().into_iter();
        let awaited = awaited.map(|(wait, issued)| (anchor(wait), issued.into_iter().map(anchor).collect())).collect();
        Ok(Self { old, new, values, places, narrow, staging, volatile, awaited })
    }

    fn run(mut self) -> Result<()> {
        let mut arrivals = vec![0; self.old.anchors.len()];
        for start in (0..arrivals.len()).flat_map(|anchor| self.old.ways(anchor)).chain([&0]) {
            if let End::Anchor(anchor) = self.old.walk(*start).1 {
                arrivals[anchor] += 1;
            }
        }
        let mut entry = Values::default();
        let all = self.old.function.instructions().chain(self.new.function.instructions());
        for constant in all.filter(|instruction| instruction.role == Role::Constant) {
            let value = self.values.of(Key::Text(shape(constant)));
            entry.define(value);
            *entry.at_mut(self.places.of(Key::Text(shape(constant)))) = vec![value];
        }

        let (mut known, mut pending) = (HashMap::<usize, Values>::new(), BTreeMap::new());
        let (mut ways, mut state, mut line) = (vec![(0, 0)], entry, self.new.function.line);
        loop {
            for (count, &(old, new)) in (1..).zip(&ways) {
                let mut state = if count == ways.len() { std::mem::take(&mut state) } else { state.clone() };
                let End::Anchor(next) = self.follow(&mut state, old, new, line)? else { continue };
                if arrivals[next] == 1 {
                    pending.insert(next, state);
                } else if known.get_mut(&next).is_none_or(|known| known.meet(&state)) {
                    pending.insert(next, known.entry(next).or_insert(state).clone());
                }
            }
            let Some((anchor, next_state)) = pending.pop_first() else { return Ok(()) };
            state = next_state;
            line = self.step(&mut state, anchor)?;
            ways = self.old.ways(anchor).iter().copied().zip(self.new.ways(anchor).iter().copied()).collect();
        }
    }

    /// Runs the copies of both sides up to the next anchor.
    fn follow(&mut self, state: &mut Values, old: usize, new: usize, line: usize) -> Result<End> {
        let ((old_copies, end), (new_copies, new_end)) = (self.old.walk(old), self.new.walk(new));
        if end != new_end {
            return Err(Error::at(line, "the original goes on elsewhere from here"));
        }
        for copy in old_copies {
            let Some(to) = copy.uses.first() else { continue };
            let from = match copy.uses.get(1) {
                Some(from) => words(&mut self.values, self.old.function, from),
                None => vec![self.values.of(Key::Text(shape(copy)))],
            };
            words(&mut self.values, self.old.function, to)
                .into_iter()
                .zip(from)
                .for_each(|(to, from)| state.assign(to, from));
        }
        new_copies.into_iter().filter(|copy| !copy.uses.is_empty()).try_for_each(|copy| self.copy(state, copy))?;
        Ok(end)
    }

    fn copy(&mut self, state: &mut Values, copy: &Instruction) -> Result<()> {
        let (function, shape) = (self.new.function, shape(copy));
        let mut side = |writes: bool| -> Vec<_> {
            let uses = copy.uses.iter().filter(|used| used.access.writes() == writes);
            uses.flat_map(|used| words(&mut self.places, function, used)).collect()
        };
        let (mut to, mut from) = (side(true), side(false));
        if copy.role == Role::Constant {
            from.push(self.places.of(Key::Text(shape)));
        } else if let Some(address) = shape.strip_prefix("ld.local.b32 _, ") {
            from.push(self.places.of(Key::Text(address.into())));
        } else if let Some(address) = shape.strip_prefix("st.local.b32 ").and_then(|rest| rest.strip_suffix(", _")) {
            to.push(self.places.of(Key::Text(address.into())));
        } else if !COPIES.contains(&shape.as_str()) {
            to.clear();
        }
        if to.len() != from.len() || copy.is_guarded {
            return Err(Error::at(copy.line, "this is no copy that a rewrite inserts"));
        }
        let bits = copy.uses.iter().map(|used| function.registers[used.register].bits).fold(32, u32::min);
        for (to, from) in to.into_iter().zip(from) {
            let survives = |value: &usize| bits == 32 || self.narrow.get(value).is_some_and(|own| *own <= bits);
            *state.at_mut(to) = state.at(from).iter().copied().filter(survives).collect();
            // A staging register is none of the machine's, so it must not keep a value for later.
            if self.staging.contains(&from) {
                state.at_mut(from).clear();
            }
        }
        Ok(())
    }

    /// The place and value of each word of one use of an anchor.
    fn pairs(&mut self, old: &Instruction, new: &Instruction, index: usize) -> Vec<(usize, usize)> {
        let places = words(&mut self.places, self.new.function, &new.uses[index]);
        places.into_iter().zip(words(&mut self.values, self.old.function, &old.uses[index])).collect()
    }

    /// Runs an anchor on both sides, and returns its line in the rewrite.
    fn step(&mut self, state: &mut Values, anchor: usize) -> Result<usize> {
        let (Some(old), Some(new)) = (self.old.anchor(anchor), self.new.anchor(anchor)) else { return Ok(0) };
        let name = |side: &Side<'f>, code: &Instruction, index: usize| {
            &side.function.registers[code.uses[index].register].name
        };
        let mut results = Vec::new();
        for (index, used) in old.uses.iter().enumerate() {
            for (place, value) in self.pairs(old, new, index) {
                let is_kept = state.holds(place, value);
                if !is_kept && matches!(used.access, Access::Read | Access::ReadWrite) {
                    let (register, value) = (name(&self.new, new, index), name(&self.old, old, index));
                    return Err(Error::at(new.line, format!("`{register}` does not hold the original's `{value}`")));
                }
                results.extend(used.access.writes().then_some((place, value, is_kept || used.access == Access::Write)));
            }
        }
        for operation in self.awaited.get(&anchor).cloned().unwrap_or_default() {
            let (Some(issued), Some(moved)) = (self.old.anchor(operation), self.new.anchor(operation)) else {
                continue;
            };
            for index in issued.tuple_uses() {
                // The original may itself have written the register since.
                let (held, (place, value)) =
                    (self.values.of(Key::Held(operation, index)), self.pairs(issued, moved, index)[0]);
                if !state.holds(place, held) && !state.holds(place, value) {
                    let register = name(&self.new, moved, index);
                    return Err(Error::at(
                        new.line,
                        format!("`{register}` is overwritten while line {} holds it", moved.line),
                    ));
                }
            }
        }

        let volatile = if old.role == Role::Call { &self.volatile[..] } else { &[] };
        self.staging.iter().chain(volatile).for_each(|&place| state.at_mut(place).clear());
        for (place, value, is_whole) in results {
            state.define(value);
            *state.at_mut(place) = Vec::from_iter(is_whole.then_some(value));
        }
        for index in old.tuple_uses().filter(|_| matches!(old.role, Role::Issue(_))) {
            let held = self.values.of(Key::Held(anchor, index));
            state.define(held);
            state.at_mut(self.pairs(old, new, index)[0].0).push(held);
        }
        Ok(new.line)
    }
}
