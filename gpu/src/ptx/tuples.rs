//! Gives the registers of each vector operand consecutive places in one group.
//!
//! A PTX register has one home for all its life. Where a tuple wants it elsewhere, or twice, it is copied.

use std::cmp::Reverse;

use opsmith_regalloc::{Access, Part, Problem, Value, ValueId};

use super::program::{Function, Instruction, Lane, Register, Role, Statement, Tuple, Use};
use crate::error::{Error, Result};
use crate::flow::Queue;
use crate::profile::{Tensor, alignment};
use crate::{Profile, colouring};

const FILLER: &str = "(filler of a tuple)";

/// Where the copies out of a load from tensor memory can go: before the returned statement. It also says whether code
/// touches the load's registers before the wait.
fn end_of_load(function: &Function, place: usize) -> (usize, bool) {
    let Some(load) = function.body[place].instruction() else { return (place + 1, false) };
    let loaded: Vec<_> = load.tuple_uses().map(|index| load.uses[index].register).collect();
    for (next, statement) in function.body.iter().enumerate().skip(place + 1) {
        let mut uses = statement.instruction().into_iter().flat_map(|instruction| &instruction.uses);
        match statement.role() {
            Role::Wait(Queue::TensorLoad, _) => return (next + 1, false),
            _ if uses.any(|used| loaded.contains(&used.register)) => return (next, true),
            role if statement.is_boundary() || *role == Role::Call => return (next, false),
            _ => {}
        }
    }
    (place + 1, false)
}

/// ptxas finishes a load from tensor memory before the first use of its result, so code often goes without the wait.
pub fn release_unawaited_loads(function: &mut Function) {
    for place in 0..function.body.len() {
        if *function.body[place].role() == Role::Issue(Queue::TensorLoad) && end_of_load(function, place).1 {
            function.body[place].instruction_mut().into_iter().for_each(|load| load.role = Role::Plain);
        }
    }
}

struct Group {
    value: Value,
    /// The register that starts at each member.
    tenants: Vec<Option<usize>>,
}

#[derive(Default)]
struct Homes {
    groups: Vec<Group>,
    /// The group and first member of each register.
    of: Vec<Option<(usize, usize)>>,
}

impl Homes {
    fn get(&self, register: usize) -> Option<(usize, usize)> {
        self.of.get(register).copied().flatten()
    }

    fn add_group(&mut self, words: usize) -> usize {
        self.groups.push(Group { value: colouring::tuple(words), tenants: vec![None; words] });
        self.groups.len() - 1
    }

    fn settle(&mut self, register: usize, group: usize, member: usize) {
        self.of.resize(self.of.len().max(register + 1), None);
        self.of[register] = Some((group, member));
        self.groups[group].tenants[member] = Some(register);
    }

    /// The place where the lanes already lie as a tuple needs them.
    fn find(&self, function: &Function, lanes: &[Slot], words: usize) -> Option<(usize, usize)> {
        let (register, offset) = lanes.iter().find_map(|lane| Some((lane.register?, lane.offset)))?;
        let (group, member) = self.get(register)?;
        let first = member.checked_sub(offset).filter(|first| first % alignment(words) == 0)?;
        let tenants = self.groups[group].tenants.get(first..first + words)?;
        let is_filler = |tenant: usize, words| {
            function.registers[tenant].name == FILLER && function.registers[tenant].words() == words
        };
        let fits = |lane: &Slot| {
            tenants[lane.offset]
                .is_some_and(|tenant| lane.register.map_or(is_filler(tenant, lane.words), |own| own == tenant))
        };
        lanes.iter().all(fits).then_some((group, first))
    }
}

/// A lane with its place in the tuple.
struct Slot {
    register: Option<usize>,
    offset: usize,
    words: usize,
}

fn slots(function: &Function, instruction: &Instruction, tuple: &Tuple) -> (Vec<Slot>, usize) {
    let mut offset = 0;
    let slot = |lane: &Lane| {
        let (register, words) = match *lane {
            Lane::Use(index) => {
                let register = instruction.uses[index].register;
                (Some(register), function.registers[register].words())
            }
            Lane::Blank(words) => (None, words),
        };
        offset += words;
        Slot { register, offset: offset - words, words }
    };
    (tuple.lanes.iter().map(slot).collect(), offset)
}

/// Inserts the copies that tuples need, adds the values to `problem`, and returns the home of each general register.
/// Afterwards no lane is blank.
pub fn form(function: &mut Function, profile: &Profile, problem: &mut Problem) -> Result<Vec<Option<Part>>> {
    let mut order = Vec::new();
    for (place, statement) in function.body.iter().enumerate() {
        for (index, tuple) in statement.instruction().iter().flat_map(|code| code.tuples.iter().enumerate()) {
            order.push((tuple.accumulates != Some(Tensor::Wgmma), Reverse(tuple.lanes.len()), place, index));
        }
    }
    // A warpgroup's accumulator cannot be copied, and the wider a tuple is, the more its copies cost.
    order.sort_unstable();

    let (mut homes, mut inserted) = (Homes::default(), vec![Vec::new(); function.body.len() + 1]);
    for (_, _, place, index) in order {
        place_tuple(function, profile, &mut homes, &mut inserted, place, index)?;
    }
    let mut body = Vec::new();
    for (statement, before) in std::mem::take(&mut function.body).into_iter().zip(inserted) {
        for statement in before.into_iter().map(Statement::Instruction).chain([statement]) {
            push_detouring(&mut body, statement, function, &homes);
        }
    }
    function.body = body;
    hold_until_waits(function);

    let values: Vec<_> = homes.groups.iter().map(|group| problem.add_value(group.value)).collect();
    let home = |(index, register): (usize, &Register)| {
        let words = register.words();
        let part = |value: ValueId, member: usize| value.part(member as u8, words as u8);
        (!register.is_predicate()).then(|| match homes.get(index) {
            Some((group, member)) => part(values[group], member),
            None => part(problem.add_value(colouring::tuple(words)), 0),
        })
    };
    Ok(function.registers.iter().enumerate().map(home).collect())
}

/// The allocator copies several members at once only between different groups, so such a copy within one takes a detour.
fn push_detouring(body: &mut Vec<Statement>, statement: Statement, function: &mut Function, homes: &Homes) {
    let group = |used: &Use| homes.get(used.register).map(|home| home.0);
    if let Some(Instruction { role: Role::Copy, uses, line, .. }) = statement.instruction()
        && let [to, from] = &uses[..]
        && function.registers[to.register].words() > 1
        && group(to).is_some_and(|own| Some(own) == group(from))
    {
        let between = function.duplicate(from.register);
        let copies = [Instruction::copy(*line, between, from.register), Instruction::copy(*line, to.register, between)];
        body.extend(copies.map(Statement::Instruction));
    } else {
        body.push(statement);
    }
}

/// `inserted` has the instructions to put before each statement.
fn place_tuple(
    function: &mut Function,
    profile: &Profile,
    homes: &mut Homes,
    inserted: &mut [Vec<Instruction>],
    place: usize,
    index: usize,
) -> Result<()> {
    let Some(mut instruction) = function.body[place].instruction().cloned() else { return Ok(()) };
    let (mut tuple, line) = (instruction.tuples[index].clone(), instruction.line);
    let least = tuple.accumulates.map_or(0, |family| profile.least_accumulator(family));
    let padding = least.saturating_sub(slots(function, &instruction, &tuple).1);
    tuple.lanes.extend(vec![Lane::Blank(1); padding]);
    let (lanes, words) = slots(function, &instruction, &tuple);

    // What tensor memory holds cannot be spilled, so it gets copies, whose lives are short.
    let is_private = matches!(instruction.role, Role::Issue(Queue::TensorLoad | Queue::TensorStore));
    let after =
        if instruction.role == Role::Issue(Queue::TensorLoad) { end_of_load(function, place).0 } else { place + 1 };
    let found = if is_private { None } else { homes.find(function, &lanes, words) };
    let (group, first) = found.unwrap_or_else(|| (homes.add_group(words), 0));
    if matches!(instruction.role, Role::Issue(_)) {
        homes.groups[group].value = homes.groups[group].value.pinned();
    }

    for (lane, slot) in tuple.lanes.iter_mut().zip(lanes) {
        let tenant = homes.groups[group].tenants[first + slot.offset].unwrap_or_else(|| {
            let tenant = match slot.register {
                Some(own) if homes.get(own).is_none() && !is_private => own,
                Some(own) => function.duplicate(own),
                None => function.add_register(FILLER, 32 * slot.words as u32),
            };
            homes.settle(tenant, group, first + slot.offset);
            tenant
        });
        match (*lane, slot.register) {
            (_, Some(own)) if own == tenant => {}
            _ if slot.register.is_some() && tuple.accumulates == Some(Tensor::Wgmma) => {
                return Err(Error::at(line, "this accumulator shares registers with another one, at other places"));
            }
            (Lane::Use(used), Some(own)) => {
                instruction.uses[used].register = tenant;
                if tuple.access.needs_value() {
                    inserted[place].push(Instruction::copy(line, tenant, own));
                }
                if tuple.access.writes() {
                    inserted[after].insert(0, Instruction::copy(line, own, tenant));
                }
            }
            _ => {
                if tuple.access.needs_value() {
                    inserted[place].push(Instruction::silent(line, vec![Use::new(tenant, Access::Write)]));
                }
                *lane = Lane::Use(instruction.uses.len());
                instruction.uses.push(Use::new(tenant, tuple.access));
            }
        }
    }
    instruction.tuples[index] = tuple;
    function.body[place] = Statement::Instruction(instruction);
    Ok(())
}

/// Makes each wait read the tuples of the operations that it may find unfinished, which keeps them in their registers.
fn hold_until_waits(function: &mut Function) {
    for (wait, operations) in function.awaited() {
        let mut held = Vec::new();
        for operation in operations.into_iter().filter_map(|place| function.body[place].instruction()) {
            for tuple in &operation.tuples {
                let registers: Vec<_> = tuple.uses().map(|index| operation.uses[index].register).collect();
                held.extend((!held.contains(&registers)).then_some(registers));
            }
        }
        let Some(wait) = function.body[wait].instruction_mut() else { continue };
        for registers in held {
            let lanes = (wait.uses.len()..).take(registers.len()).map(Lane::Use).collect();
            wait.uses.extend(registers.into_iter().map(|register| Use::new(register, Access::Read)));
            wait.tuples.push(Tuple { lanes, access: Access::Read, accumulates: None });
        }
    }
}
