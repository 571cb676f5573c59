//! A PTX module, as far as registers are concerned.

use std::ops::Range;

use opsmith_regalloc::Access;

use crate::flow::{self, Event, Queue};
use crate::profile::Tensor;

pub struct Module {
    pub functions: Vec<Function>,
    /// Where the arguments of `.version` and `.target` are in the source.
    pub version: Range<usize>,
    pub target: Range<usize>,
    /// The bytes of each variable in shared memory.
    pub shared: Vec<u64>,
}

#[derive(Clone, Default)]
pub struct Function {
    pub name: String,
    pub line: usize,
    pub is_kernel: bool,
    /// What lies between its braces in the source.
    pub span: Range<usize>,
    pub block_size: Option<u32>,
    pub least_blocks: Option<u32>,
    pub max_registers: Option<u32>,
    pub registers: Vec<Register>,
    /// It starts and ends with a silent instruction.
    pub body: Vec<Statement>,
    pub labels: Vec<String>,
    /// The positions in [`Module::shared`] of the variables that it names.
    pub shared: Vec<usize>,
    /// What it calls. An indirect call is `None`.
    pub callees: Vec<Option<String>>,
}

#[derive(Clone, Debug)]
pub struct Register {
    pub name: String,
    /// One for a predicate.
    pub bits: u32,
}

impl Register {
    pub fn is_predicate(&self) -> bool {
        self.bits == 1
    }

    /// How many of the machine's registers it takes. A byte or a half has one to itself.
    pub fn words(&self) -> usize {
        self.bits.div_ceil(32) as usize
    }
}

#[derive(Clone, Debug)]
pub enum Statement {
    /// A position in [`Function::labels`].
    Label(usize),
    /// A brace or a directive, which is written back as it is.
    Verbatim(String),
    Instruction(Instruction),
}

#[derive(Clone, Debug, Default)]
pub struct Instruction {
    pub line: usize,
    /// With its modifiers. An instruction without one is silent: it stands for something that PTX does not spell out.
    pub name: String,
    /// All but the semicolon and the targets of a branch.
    pub text: Vec<Piece>,
    pub uses: Vec<Use>,
    pub tuples: Vec<Tuple>,
    pub is_guarded: bool,
    pub role: Role,
    /// Why the rewrite has inserted it.
    pub reason: Option<&'static str>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Piece {
    Text(String),
    /// A position in [`Instruction::uses`].
    Use(usize),
}

#[derive(Clone, Copy, Debug)]
pub struct Use {
    /// A position in [`Function::registers`].
    pub register: usize,
    pub access: Access,
    /// The register that the calling convention requires.
    pub fixed: Option<u8>,
}

impl Use {
    pub fn new(register: usize, access: Access) -> Self {
        Self { register, access, fixed: None }
    }
}

/// Operands that lie in consecutive registers.
#[derive(Clone, Debug)]
pub struct Tuple {
    pub lanes: Vec<Lane>,
    pub access: Access,
    /// The family whose accumulator it is.
    pub accumulates: Option<Tensor>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    Use(usize),
    /// A constant or `_`, which takes this many registers all the same.
    Blank(usize),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Plain,
    /// An unguarded move from its second use to its first.
    Copy,
    /// Gives its only use the same value wherever it runs.
    Constant,
    /// Goes to one of these labels.
    Branch(Vec<usize>),
    Return,
    /// Ends the thread.
    Exit,
    Call,
    /// Loads a parameter of a device function, or the result of a call.
    Receive(Transfer),
    /// Stores the argument of a call, or a result.
    Send(Transfer),
    /// Holds its tuples until a wait.
    Issue(Queue),
    Commit,
    Wait(Queue, u32),
    /// Sets the warpgroup's budget.
    Budget(u32),
}

/// The function at the other end of a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transfer {
    Caller,
    Callee,
}

impl Instruction {
    /// An instruction whose text has `{}` for each use. Without a name it is silent.
    pub fn new(line: usize, name: &str, operands: &str, uses: Vec<Use>) -> Self {
        let mut text = vec![Piece::Text(format!("{name} "))];
        for (index, part) in operands.split("{}").enumerate() {
            text.extend(index.checked_sub(1).map(Piece::Use).into_iter().chain([Piece::Text(part.into())]));
        }
        Self { line, name: name.into(), text, uses, ..Self::default() }
    }

    pub fn silent(line: usize, uses: Vec<Use>) -> Self {
        Self { line, uses, ..Self::default() }
    }

    pub fn copy(line: usize, to: usize, from: usize) -> Self {
        let uses = vec![Use::new(to, Access::Write), Use::new(from, Access::Read)];
        Self { role: Role::Copy, ..Self::silent(line, uses) }
    }

    pub fn because(self, reason: &'static str) -> Self {
        Self { reason: Some(reason), ..self }
    }

    pub fn print<'a>(&'a self, name: impl Fn(usize) -> &'a str) -> String {
        let piece = |piece: &'a Piece| match piece {
            Piece::Text(text) => text,
            Piece::Use(index) => name(self.uses[*index].register),
        };
        self.text.iter().map(piece).collect()
    }

    pub fn targets(&self) -> &[usize] {
        if let Role::Branch(targets) = &self.role { targets } else { &[] }
    }

    pub fn ends_block(&self) -> bool {
        matches!(self.role, Role::Branch(_) | Role::Return | Role::Exit)
    }

    pub fn falls_through(&self) -> bool {
        self.is_guarded || !self.ends_block()
    }

    /// The positions of the uses that are in a tuple.
    pub fn tuple_uses(&self) -> impl Iterator<Item = usize> {
        self.tuples.iter().flat_map(Tuple::uses)
    }
}

impl Tuple {
    pub fn uses(&self) -> impl Iterator<Item = usize> {
        self.lanes.iter().filter_map(|lane| if let Lane::Use(index) = lane { Some(*index) } else { None })
    }
}

impl Statement {
    pub fn instruction(&self) -> Option<&Instruction> {
        if let Self::Instruction(instruction) = self { Some(instruction) } else { None }
    }

    pub fn instruction_mut(&mut self) -> Option<&mut Instruction> {
        if let Self::Instruction(instruction) = self { Some(instruction) } else { None }
    }

    pub fn role(&self) -> &Role {
        self.instruction().map_or(&Role::Plain, |instruction| &instruction.role)
    }

    /// Whether control can enter or leave here.
    pub fn is_boundary(&self) -> bool {
        matches!(self, Self::Label(_)) || self.instruction().is_some_and(Instruction::ends_block)
    }
}

impl Function {
    pub fn add_register(&mut self, name: impl Into<String>, bits: u32) -> usize {
        self.registers.push(Register { name: name.into(), bits });
        self.registers.len() - 1
    }

    /// Another register with the same name and size.
    pub fn duplicate(&mut self, register: usize) -> usize {
        self.add_register(self.registers[register].name.clone(), self.registers[register].bits)
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.body.iter().filter_map(Statement::instruction)
    }

    /// The statements that can follow each statement: a branch's targets first, then the next one.
    pub fn successors(&self) -> Vec<Vec<usize>> {
        let mut places = vec![0; self.labels.len()];
        for (place, statement) in self.body.iter().enumerate() {
            if let Statement::Label(label) = statement {
                places[*label] = place;
            }
        }
        let of = |(place, statement): (usize, &Statement)| {
            let instruction = statement.instruction();
            let targets = instruction.into_iter().flat_map(Instruction::targets).map(|&label| places[label]);
            let goes_on = instruction.is_none_or(Instruction::falls_through) && place + 1 < self.body.len();
            targets.chain(goes_on.then_some(place + 1)).collect()
        };
        self.body.iter().enumerate().map(of).collect()
    }

    /// Drops the instructions that no path reaches. Labels stay, since debug information names them.
    pub fn prune(&mut self) {
        let mut reachable = flow::reachable(&self.successors()).into_iter();
        self.body.retain(|statement| {
            reachable.next() == Some(true) || statement.instruction().is_none_or(|dead| dead.name.is_empty())
        });
    }

    /// Each wait, and the statements whose operations may be unfinished when it is reached.
    pub fn awaited(&self) -> Vec<(usize, Vec<usize>)> {
        let mut awaited = Vec::new();
        for queue in [Queue::Warpgroup, Queue::TensorLoad, Queue::TensorStore] {
            let is_wait = |place: usize| matches!(*self.body[place].role(), Role::Wait(own, _) if own == queue);
            if (0..self.body.len()).any(is_wait) {
                let before = self.in_flight(&self.successors(), queue).into_iter().enumerate();
                awaited.extend(before.filter(|(place, _)| is_wait(*place)));
            }
        }
        awaited
    }

    fn in_flight(&self, successors: &[Vec<usize>], queue: Queue) -> Vec<Vec<usize>> {
        flow::in_flight(successors, |place| match *self.body[place].role() {
            // Only a warpgroup's operations come in groups. The others count as committed at once.
            Role::Issue(own) if own == queue => Event { issues: true, commits: own != Queue::Warpgroup, waits: None },
            Role::Commit if queue == Queue::Warpgroup => Event { commits: true, ..Event::default() },
            Role::Wait(own, pending) if own == queue => Event { waits: Some(pending), ..Event::default() },
            _ => Event::default(),
        })
    }
}
