//! Proves a rewrite from its text. It sees nothing of the allocator, nor of the problem that the allocator was given.
//!
//! An anchor is any instruction but a copy, a constant or an unguarded jump. Both functions must have the same anchors
//! in the same order, and the same paths from one to the next. A symbolic run along those paths then tracks where each
//! word of the original's registers is in the rewrite.

use std::collections::{BTreeMap, HashMap};

use opsmith_regalloc::{Access, Registers};

use super::holdings::{Holdings, Numbering, StorageNumber, ValueNumber};
use super::limits::{self, Limit};
use super::program::{Element, Instruction, Module, PtxFunction, Register, RegisterId, Role, UseDef};
use super::rewrite::register_prefix;
use crate::error::{ErrorKind, Result};
use crate::profile::{Tensor, WORD_BITS, alignment};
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
        return Err(ErrorKind::WrongRewrite.at(1, "the functions are not those of the original"));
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
    let prefix = register_prefix(register.bits)?;
    register.name.strip_prefix(prefix)?.parse::<u8>().ok().map(usize::from)
}

/// Whether a register only packs words for an operand of another size, and so is none of the machine's.
fn is_staging(register: &Register) -> bool {
    !register.is_predicate() && register.bits != WORD_BITS
}

/// Checks the rules that need no knowledge of values.
fn check_registers(function: &PtxFunction, profile: &Profile, limit: Limit) -> Result<()> {
    let mut pools = HashMap::new();
    for (statement, budget) in function.body.iter().zip(limit.along(function, &function.successors())) {
        let Some(instruction) = statement.instruction() else { continue };
        let fail = |fault: String| Err(ErrorKind::WrongRewrite.at(instruction.line, fault));
        let pool: &Registers = pools.entry(budget).or_insert_with(|| profile.pool(budget));
        let register = |index: usize| function.register(instruction.use_defs[index].register);
        for register in (0..instruction.use_defs.len()).map(register) {
            let is_allowed = |first: usize| match register.words() {
                _ if register.is_predicate() => first < profile.predicates.into(),
                words => {
                    first.is_multiple_of(alignment(words))
                        && (first..first + words).all(|word| u8::try_from(word).is_ok_and(|word| pool.contains(word)))
                }
            };
            if !number(register).is_some_and(is_allowed) {
                return fail(format!("`{}` is no register within a limit of {budget}", register.name));
            }
        }
        if instruction.reason.is_some()
            && let Some(staged) = (0..instruction.use_defs.len()).find(|&index| is_staging(register(index)))
        {
            let words =
                (0..instruction.use_defs.len()).filter(|&index| index != staged).map(|index| number(register(index)));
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
            for element in &tuple.elements {
                words += match *element {
                    Element::Register(index) => {
                        firsts.push(number(register(index)).and_then(|number| number.checked_sub(words)));
                        register(index).words()
                    }
                    Element::Blank(words) => words,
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
    function: &'f PtxFunction,
    successors: Vec<Vec<usize>>,
    /// The statements that the other side must have too.
    anchors: Vec<usize>,
}

/// An instruction's text with `_` for each register.
fn shape(instruction: &Instruction) -> String {
    instruction.print(|_| "_")
}

impl<'f> Side<'f> {
    fn new(function: &'f PtxFunction) -> Self {
        let is_anchor = |instruction: &Instruction| {
            let is_jump = instruction.name.starts_with("bra") && !instruction.is_guarded;
            let is_copy = matches!(instruction.role, Role::Copy | Role::Constant) || instruction.reason.is_some();
            !(instruction.name.is_empty() || is_jump || is_copy)
        };
        let statements = 0..function.body.len();
        let anchors = statements.filter(|&at| function.body[at].instruction().is_some_and(is_anchor)).collect();
        Self { function, successors: function.successors(), anchors }
    }

    fn anchor(&self, index: usize) -> Option<&'f Instruction> {
        self.function.body[*self.anchors.get(index)?].instruction()
    }

    /// The instructions from a statement up to the next anchor, and where that path ends.
    fn walk(&self, mut at: usize) -> (Vec<&'f Instruction>, End) {
        let mut passed = Vec::new();
        for _ in 0..self.successors.len() {
            if let Ok(anchor) = self.anchors.binary_search(&at) {
                return (passed, End::Anchor(anchor));
            }
            passed.extend(self.function.body[at].instruction());
            let Some(&next) = self.successors[at].first() else { return (passed, End::Return) };
            at = next;
        }
        (passed, End::Never)
    }

    /// The statements that can follow an anchor.
    fn exits(&self, anchor: usize) -> &[usize] {
        &self.successors[self.anchors[anchor]]
    }
}

#[derive(Clone, Copy, PartialEq)]
enum End {
    Anchor(usize),
    Return,
    Never,
}

/// Names a value of the original, or a storage of the rewrite.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    /// One word of a register.
    Word(RegisterId, usize),
    /// A constant by its instruction, or a slot by its address.
    Text(String),
    /// What the asynchronous operation at an anchor expects in the first word of one of its registers.
    Held { anchor: usize, use_def: usize },
}

struct Proof<'f> {
    old: Side<'f>,
    new: Side<'f>,
    values: Numbering<Key, ValueNumber>,
    storages: Numbering<Key, StorageNumber>,
    /// The size in bits of each value that is narrower than a word.
    narrow: HashMap<ValueNumber, u32>,
    /// The words of the staging registers, which every anchor destroys.
    staging: Vec<StorageNumber>,
    /// What a call destroys.
    volatile: Vec<StorageNumber>,
    /// For each anchor that waits, the anchors that may be unfinished.
    awaited: HashMap<usize, Vec<usize>>,
}

/// The numbers of a register's words.
fn words<Number>(numbering: &mut Numbering<Key, Number>, function: &PtxFunction, use_def: &UseDef) -> Vec<Number> {
    (0..function.register(use_def.register).words())
        .map(|word| numbering.of(Key::Word(use_def.register, word)))
        .collect()
}

impl<'f> Proof<'f> {
    fn new(old: &'f PtxFunction, new: &'f PtxFunction, profile: &Profile) -> Result<Self> {
        let (old, new) = (Side::new(old), Side::new(new));
        for index in 0..old.anchors.len().max(new.anchors.len()) {
            let describe = |side: &Side| {
                let instruction = side.anchor(index)?;
                let bits: Vec<_> =
                    instruction.use_defs.iter().map(|use_def| side.function.register(use_def.register).bits).collect();
                Some((shape(instruction), bits, side.exits(index).len()))
            };
            if describe(&old) != describe(&new) {
                let line = new.anchor(index).map_or(new.function.line, |instruction| instruction.line);
                return Err(ErrorKind::WrongRewrite.at(line, "the original has another instruction here"));
            }
        }

        let (mut values, mut storages) = (Numbering::of_values(), Numbering::of_storage());
        let narrow = old.function.registers().filter(|(_, register)| register.bits < WORD_BITS);
        let narrow = narrow.map(|(index, register)| (values.of(Key::Word(index, 0)), register.bits)).collect();
        let (mut staging, mut volatile, destroyed) = (Vec::new(), Vec::new(), profile.volatile());
        for (index, register) in new.function.registers() {
            let own = words(&mut storages, new.function, &UseDef::new(index, Access::Read));
            if is_staging(register) {
                staging.extend(own);
            } else if register.is_predicate() || number(register).is_some_and(|number| destroyed.contains(number as u8))
            {
                volatile.extend(own);
            }
        }
        let anchor = |at: usize| old.anchors.partition_point(|&anchor| anchor < at);
        let awaited = old.function.awaited().into_iter();
        let awaited = awaited.map(|(wait, issued)| (anchor(wait), issued.into_iter().map(anchor).collect())).collect();
        Ok(Self { old, new, values, storages, narrow, staging, volatile, awaited })
    }

    fn run(mut self) -> Result<()> {
        // Only an anchor that several paths lead to needs its state kept, for the meet.
        let mut arrivals = vec![0; self.old.anchors.len()];
        for start in (0..arrivals.len()).flat_map(|anchor| self.old.exits(anchor)).chain([&0]) {
            if let (_, End::Anchor(anchor)) = self.old.walk(*start) {
                arrivals[anchor] += 1;
            }
        }
        let mut entry = Holdings::default();
        let all = self.old.function.instructions().chain(self.new.function.instructions());
        for constant in all.filter(|instruction| instruction.role == Role::Constant) {
            let value = self.values.of(Key::Text(shape(constant)));
            entry.define(value);
            *entry.at_mut(self.storages.of(Key::Text(shape(constant)))) = vec![value];
        }

        let (mut known, mut pending) = (HashMap::<usize, Holdings>::new(), BTreeMap::new());
        let (mut exits, mut state, mut line) = (vec![(0, 0)], entry, self.new.function.line);
        loop {
            for (count, &(old, new)) in (1..).zip(&exits) {
                let mut state = if count == exits.len() { std::mem::take(&mut state) } else { state.clone() };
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
            exits = self.old.exits(anchor).iter().copied().zip(self.new.exits(anchor).iter().copied()).collect();
        }
    }

    /// Runs the copies of both sides up to the next anchor.
    fn follow(&mut self, state: &mut Holdings, old: usize, new: usize, line: usize) -> Result<End> {
        let ((old_copies, end), (new_copies, new_end)) = (self.old.walk(old), self.new.walk(new));
        if end != new_end {
            return Err(ErrorKind::WrongRewrite.at(line, "the original goes on elsewhere from here"));
        }
        for copy in old_copies {
            let Some(to) = copy.use_defs.first() else { continue };
            let from = match copy.use_defs.get(1) {
                Some(from) => words(&mut self.values, self.old.function, from),
                None => vec![self.values.of(Key::Text(shape(copy)))],
            };
            words(&mut self.values, self.old.function, to)
                .into_iter()
                .zip(from)
                .for_each(|(to, from)| state.assign(to, from));
        }
        new_copies.into_iter().filter(|copy| !copy.use_defs.is_empty()).try_for_each(|copy| self.copy(state, copy))?;
        Ok(end)
    }

    fn copy(&mut self, state: &mut Holdings, copy: &Instruction) -> Result<()> {
        let (function, shape) = (self.new.function, shape(copy));
        let mut side = |writes: bool| -> Vec<_> {
            let use_defs = copy.use_defs.iter().filter(|use_def| use_def.access.writes() == writes);
            use_defs.flat_map(|use_def| words(&mut self.storages, function, use_def)).collect()
        };
        let (mut to, mut from) = (side(true), side(false));
        if copy.role == Role::Constant {
            from.push(self.storages.of(Key::Text(shape)));
        } else if let Some(address) = shape.strip_prefix("ld.local.b32 _, ") {
            from.push(self.storages.of(Key::Text(address.into())));
        } else if let Some(address) = shape.strip_prefix("st.local.b32 ").and_then(|rest| rest.strip_suffix(", _")) {
            to.push(self.storages.of(Key::Text(address.into())));
        } else if !COPIES.contains(&shape.as_str()) {
            to.clear();
        }
        if to.len() != from.len() || copy.is_guarded {
            return Err(ErrorKind::WrongRewrite.at(copy.line, "this is no copy that a rewrite inserts"));
        }
        let bits =
            copy.use_defs.iter().map(|use_def| function.register(use_def.register).bits).fold(WORD_BITS, u32::min);
        for (to, from) in to.into_iter().zip(from) {
            let survives =
                |value: &ValueNumber| bits == WORD_BITS || self.narrow.get(value).is_some_and(|own| *own <= bits);
            *state.at_mut(to) = state.at(from).iter().copied().filter(survives).collect();
            // A staging register is none of the machine's, so it must not keep a value for later.
            if self.staging.contains(&from) {
                state.at_mut(from).clear();
            }
        }
        Ok(())
    }

    /// The storage and the value of each word of an anchor's register at `index`.
    fn pairs(&mut self, old: &Instruction, new: &Instruction, index: usize) -> Vec<(StorageNumber, ValueNumber)> {
        let storages = words(&mut self.storages, self.new.function, &new.use_defs[index]);
        storages.into_iter().zip(words(&mut self.values, self.old.function, &old.use_defs[index])).collect()
    }

    /// Runs an anchor on both sides, and returns its line in the rewrite.
    fn step(&mut self, state: &mut Holdings, anchor: usize) -> Result<usize> {
        let (Some(old), Some(new)) = (self.old.anchor(anchor), self.new.anchor(anchor)) else { return Ok(0) };
        let name = |side: &Side<'f>, code: &Instruction, index: usize| {
            &side.function.register(code.use_defs[index].register).name
        };
        let mut results = Vec::new();
        for (index, use_def) in old.use_defs.iter().enumerate() {
            for (storage, value) in self.pairs(old, new, index) {
                let is_kept = state.holds(storage, value);
                if !is_kept && matches!(use_def.access, Access::Read | Access::ReadWrite) {
                    let (register, value) = (name(&self.new, new, index), name(&self.old, old, index));
                    return Err(ErrorKind::WrongRewrite
                        .at(new.line, format!("`{register}` does not hold the original's `{value}`")));
                }
                results.extend(use_def.access.writes().then_some((
                    storage,
                    value,
                    is_kept || use_def.access == Access::Write,
                )));
            }
        }
        for operation in self.awaited.get(&anchor).cloned().unwrap_or_default() {
            let (Some(issued), Some(moved)) = (self.old.anchor(operation), self.new.anchor(operation)) else {
                continue;
            };
            for index in issued.tuple_registers() {
                // If the original has itself written the register since the issue, it holds that value instead.
                let (held, (storage, value)) = (
                    self.values.of(Key::Held { anchor: operation, use_def: index }),
                    self.pairs(issued, moved, index)[0],
                );
                if !state.holds(storage, held) && !state.holds(storage, value) {
                    let register = name(&self.new, moved, index);
                    return Err(ErrorKind::WrongRewrite
                        .at(new.line, format!("`{register}` is overwritten while line {} holds it", moved.line)));
                }
            }
        }

        let volatile = if old.role == Role::Call { &self.volatile[..] } else { &[] };
        self.staging.iter().chain(volatile).for_each(|&storage| state.at_mut(storage).clear());
        for (storage, value, is_whole) in results {
            state.define(value);
            *state.at_mut(storage) = Vec::from_iter(is_whole.then_some(value));
        }
        for index in old.tuple_registers().filter(|_| matches!(old.role, Role::Issue(_))) {
            let held = self.values.of(Key::Held { anchor, use_def: index });
            state.define(held);
            let (storage, _) = self.pairs(old, new, index)[0];
            state.at_mut(storage).push(held);
        }
        Ok(new.line)
    }
}
