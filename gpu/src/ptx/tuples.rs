//! Gives the registers of each vector operand consecutive members of one group.
//!
//! A PTX register has one home, in one group, for all its life. Where a tuple needs it elsewhere, or twice, it is
//! copied.

use std::cmp::Reverse;

use opsmith_regalloc::{Access, Part, Problem, Value, ValueId};

use super::program::{Element, Instruction, PtxFunction, Register, RegisterId, Role, Statement, Tuple, UseDef};
use crate::error::{ErrorKind, Result};
use crate::flow::Queue;
use crate::profile::{Tensor, WORD_BITS, alignment};
use crate::{Profile, colouring};

/// The name of a register that stands for a blank element.
const FILLER: &str = "(filler of a tuple)";

/// Where the results of a load from tensor memory become available.
struct LoadEnd {
    /// The statement before which they can be copied out.
    before: usize,
    /// Whether that statement touches them without a wait.
    is_unawaited: bool,
}

fn end_of_load(function: &PtxFunction, at: usize) -> LoadEnd {
    let end = |before| LoadEnd { before, is_unawaited: false };
    let Some(load) = function.body[at].instruction() else { return end(at + 1) };
    let loaded: Vec<_> = load.tuple_registers().map(|index| load.use_defs[index].register).collect();
    for (next, statement) in function.body.iter().enumerate().skip(at + 1) {
        let mut use_defs = statement.instruction().into_iter().flat_map(|instruction| &instruction.use_defs);
        match statement.role() {
            Role::Wait(Queue::TensorLoad, _) => return end(next + 1),
            _ if use_defs.any(|use_def| loaded.contains(&use_def.register)) => {
                return LoadEnd { before: next, is_unawaited: true };
            }
            role if statement.is_boundary() || *role == Role::Call => return end(next),
            _ => {}
        }
    }
    end(at + 1)
}

/// Makes a plain instruction of each load from tensor memory that is used without a wait. ptxas finishes such a load
/// before the first use, so code often leaves the wait out.
pub fn release_unawaited_loads(function: &mut PtxFunction) {
    for at in 0..function.body.len() {
        if *function.body[at].role() == Role::Issue(Queue::TensorLoad) && end_of_load(function, at).is_unawaited {
            function.body[at].instruction_mut().into_iter().for_each(|load| load.role = Role::Plain);
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
struct TupleGroupId(usize);

struct TupleGroup {
    value: Value,
    /// The register that starts at each member.
    tenants: Vec<Option<RegisterId>>,
}

/// Where a register or a tuple starts.
#[derive(Clone, Copy)]
struct Home {
    group: TupleGroupId,
    member: usize,
}

#[derive(Default)]
struct Homes {
    groups: Vec<TupleGroup>,
    /// By register. One that is in no tuple has none.
    of: Vec<Option<Home>>,
}

impl Homes {
    fn get(&self, register: RegisterId) -> Option<Home> {
        self.of.get(register.0).copied().flatten()
    }

    fn add_group(&mut self, words: usize) -> Home {
        self.groups.push(TupleGroup { value: colouring::tuple(words), tenants: vec![None; words] });
        Home { group: TupleGroupId(self.groups.len() - 1), member: 0 }
    }

    fn set(&mut self, register: RegisterId, home: Home) {
        self.of.resize(self.of.len().max(register.0 + 1), None);
        self.of[register.0] = Some(home);
        self.groups[home.group.0].tenants[home.member] = Some(register);
    }

    /// Where the elements of a tuple already lie as it needs them, if anywhere.
    fn find(&self, function: &PtxFunction, elements: &[LaidOutElement], words: usize) -> Option<Home> {
        let (register, offset) = elements.iter().find_map(|element| Some((element.register?, element.offset)))?;
        let Home { group, member } = self.get(register)?;
        let first = member.checked_sub(offset).filter(|first| first % alignment(words) == 0)?;
        let tenants = self.groups[group.0].tenants.get(first..first + words)?;
        let is_filler = |tenant: RegisterId, words| {
            function.register(tenant).name == FILLER && function.register(tenant).words() == words
        };
        let fits = |element: &LaidOutElement| {
            tenants[element.offset]
                .is_some_and(|tenant| element.register.map_or(is_filler(tenant, element.words), |own| own == tenant))
        };
        elements.iter().all(fits).then_some(Home { group, member: first })
    }
}

/// An element of a tuple, with its offset and size in words. A blank has no register.
struct LaidOutElement {
    register: Option<RegisterId>,
    offset: usize,
    words: usize,
}

/// The elements of a tuple, and its size in words.
fn lay_out(function: &PtxFunction, instruction: &Instruction, tuple: &Tuple) -> (Vec<LaidOutElement>, usize) {
    let mut offset = 0;
    let laid_out = |element: &Element| {
        let (register, words) = match *element {
            Element::Register(index) => {
                let register = instruction.use_defs[index].register;
                (Some(register), function.register(register).words())
            }
            Element::Blank(words) => (None, words),
        };
        offset += words;
        LaidOutElement { register, offset: offset - words, words }
    };
    (tuple.elements.iter().map(laid_out).collect(), offset)
}

/// Inserts the copies that tuples need, adds the values to `problem`, and returns the home of each general register.
/// Afterwards no element is blank.
pub fn form(function: &mut PtxFunction, profile: &Profile, problem: &mut Problem) -> Result<Vec<Option<Part>>> {
    let mut order = Vec::new();
    for (at, statement) in function.body.iter().enumerate() {
        for (index, tuple) in statement.instruction().iter().flat_map(|code| code.tuples.iter().enumerate()) {
            order.push((tuple.accumulates != Some(Tensor::Wgmma), Reverse(tuple.elements.len()), at, index));
        }
    }
    // The first tuple to ask gets its registers without copies. So warpgroup accumulators, which cannot be copied, go
    // first, and then the widest tuples, whose copies would cost most.
    order.sort_unstable();

    let (mut homes, mut inserted) = (Homes::default(), vec![Vec::new(); function.body.len() + 1]);
    for (_, _, at, index) in order {
        place_tuple(function, profile, &mut homes, &mut inserted, at, index)?;
    }
    let mut body = Vec::new();
    for (statement, before) in std::mem::take(&mut function.body).into_iter().zip(inserted) {
        for statement in before.into_iter().map(Statement::Instruction).chain([statement]) {
            push_statement(&mut body, statement, function, &homes);
        }
    }
    function.body = body;
    hold_until_waits(function);

    let values: Vec<_> = homes.groups.iter().map(|group| problem.add_value(group.value)).collect();
    let home = |(id, register): (RegisterId, &Register)| {
        let words = register.words();
        let part = |value: ValueId, member: usize| value.part(member as u8, words as u8);
        (!register.is_predicate()).then(|| match homes.get(id) {
            Some(Home { group, member }) => part(values[group.0], member),
            None => part(problem.add_value(colouring::tuple(words)), 0),
        })
    };
    Ok(function.registers().map(home).collect())
}

/// Adds a statement to `body`. A wide copy within one group goes through a temporary, since the allocator copies
/// several members at once only between different groups.
fn push_statement(body: &mut Vec<Statement>, statement: Statement, function: &mut PtxFunction, homes: &Homes) {
    let group = |use_def: &UseDef| homes.get(use_def.register).map(|home| home.group);
    if let Some(Instruction { role: Role::Copy, use_defs, line, .. }) = statement.instruction()
        && let [to, from] = &use_defs[..]
        && function.register(to.register).words() > 1
        && group(to).is_some_and(|own| Some(own) == group(from))
    {
        let temporary = function.duplicate(from.register);
        let copies =
            [Instruction::copy(*line, temporary, from.register), Instruction::copy(*line, to.register, temporary)];
        body.extend(copies.map(Statement::Instruction));
    } else {
        body.push(statement);
    }
}

/// Gives the tuple `index` of a statement a home. `inserted` collects the instructions to put before each statement.
fn place_tuple(
    function: &mut PtxFunction,
    profile: &Profile,
    homes: &mut Homes,
    inserted: &mut [Vec<Instruction>],
    at: usize,
    index: usize,
) -> Result<()> {
    let Some(mut instruction) = function.body[at].instruction().cloned() else { return Ok(()) };
    let (mut tuple, line) = (instruction.tuples[index].clone(), instruction.line);
    let least = tuple.accumulates.map_or(0, |family| profile.least_accumulator(family));
    let (_, unpadded) = lay_out(function, &instruction, &tuple);
    let padding = least.saturating_sub(unpadded);
    tuple.elements.extend(vec![Element::Blank(1); padding]);
    let (elements, words) = lay_out(function, &instruction, &tuple);

    // The registers of a transfer to or from tensor memory are pinned. It works on copies, so that they are pinned
    // briefly.
    let is_private = matches!(instruction.role, Role::Issue(Queue::TensorLoad | Queue::TensorStore));
    let after =
        if instruction.role == Role::Issue(Queue::TensorLoad) { end_of_load(function, at).before } else { at + 1 };
    let found = if is_private { None } else { homes.find(function, &elements, words) };
    let Home { group, member: first } = found.unwrap_or_else(|| homes.add_group(words));
    if matches!(instruction.role, Role::Issue(_)) {
        homes.groups[group.0].value = homes.groups[group.0].value.pinned();
    }

    for (element, laid_out) in tuple.elements.iter_mut().zip(elements) {
        let tenant = homes.groups[group.0].tenants[first + laid_out.offset].unwrap_or_else(|| {
            let tenant = match laid_out.register {
                Some(own) if homes.get(own).is_none() && !is_private => own,
                Some(own) => function.duplicate(own),
                None => function.add_register(FILLER, WORD_BITS * laid_out.words as u32),
            };
            homes.set(tenant, Home { group, member: first + laid_out.offset });
            tenant
        });
        match (*element, laid_out.register) {
            (_, Some(own)) if own == tenant => {}
            _ if laid_out.register.is_some() && tuple.accumulates == Some(Tensor::Wgmma) => {
                return Err(ErrorKind::Allocation
                    .at(line, "this accumulator shares registers with another one, at other places"));
            }
            (Element::Register(use_def), Some(own)) => {
                instruction.use_defs[use_def].register = tenant;
                if tuple.access.needs_value() {
                    inserted[at].push(Instruction::copy(line, tenant, own));
                }
                if tuple.access.writes() {
                    inserted[after].insert(0, Instruction::copy(line, own, tenant));
                }
            }
            _ => {
                if tuple.access.needs_value() {
                    inserted[at].push(Instruction::silent(line, vec![UseDef::new(tenant, Access::Write)]));
                }
                *element = Element::Register(instruction.use_defs.len());
                instruction.use_defs.push(UseDef::new(tenant, tuple.access));
            }
        }
    }
    instruction.tuples[index] = tuple;
    function.body[at] = Statement::Instruction(instruction);
    Ok(())
}

/// Makes each wait read the tuples of the operations that it may find unfinished, which keeps them in their registers.
fn hold_until_waits(function: &mut PtxFunction) {
    for (wait, operations) in function.awaited() {
        let mut held = Vec::new();
        for operation in operations.into_iter().filter_map(|at| function.body[at].instruction()) {
            for tuple in &operation.tuples {
                let registers: Vec<_> = tuple.registers().map(|index| operation.use_defs[index].register).collect();
                held.extend((!held.contains(&registers)).then_some(registers));
            }
        }
        let Some(wait) = function.body[wait].instruction_mut() else { continue };
        for registers in held {
            let elements = (wait.use_defs.len()..).take(registers.len()).map(Element::Register).collect();
            wait.use_defs.extend(registers.into_iter().map(|register| UseDef::new(register, Access::Read)));
            wait.tuples.push(Tuple { elements, access: Access::Read, accumulates: None });
        }
    }
}
