//! A PTX module, as far as registers are concerned. A word is 32 bits, the size of one of the machine's registers.

use std::ops::Range;

use opsmith_regalloc::Access;

use crate::flow::{self, Event, Queue};
use crate::profile::{Tensor, WORD_BITS};

/// The size by which a predicate is told from other registers.
pub const PREDICATE_BITS: u32 = 1;

/// A position in [`PtxFunction::registers`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RegisterId(pub usize);

/// A position in [`PtxFunction::labels`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LabelId(usize);

/// A position in [`Module::shared`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SharedId(pub usize);

pub struct Module {
    pub functions: Vec<PtxFunction>,
    /// Where the arguments of `.version` and `.target` are in the source.
    pub version: Range<usize>,
    pub target: Range<usize>,
    /// The bytes of each variable in shared memory.
    pub shared: Vec<u64>,
}

#[derive(Clone, Default)]
pub struct PtxFunction {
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
    /// The shared variables that it names.
    pub shared: Vec<SharedId>,
    /// What it calls. An indirect call is `None`.
    pub callees: Vec<Option<String>>,
}

#[derive(Clone, Debug)]
pub struct Register {
    pub name: String,
    pub bits: u32,
}

impl Register {
    pub fn is_predicate(&self) -> bool {
        self.bits == PREDICATE_BITS
    }

    /// How many of the machine's registers it takes. A byte or a half has one to itself.
    pub fn words(&self) -> usize {
        self.bits.div_ceil(WORD_BITS) as usize
    }
}

#[derive(Clone, Debug)]
pub enum Statement {
    Label(LabelId),
    /// A brace or a directive, which is written back as it is.
    Verbatim(String),
    Instruction(Instruction),
}

#[derive(Clone, Debug, Default)]
pub struct Instruction {
    pub line: usize,
    /// The opcode with its modifiers. It is empty in a silent instruction, which stands for something that PTX does not
    /// spell out and is not printed.
    pub name: String,
    /// Its text, without the semicolon and a branch's targets.
    pub text: Vec<Piece>,
    pub use_defs: Vec<UseDef>,
    pub tuples: Vec<Tuple>,
    pub is_guarded: bool,
    pub role: Role,
    /// Why the rewrite has inserted it.
    pub reason: Option<&'static str>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Piece {
    Text(String),
    /// A position in [`Instruction::use_defs`].
    Register(usize),
}

/// One mention of a register by an instruction: a use, a def or both.
#[derive(Clone, Copy, Debug)]
pub struct UseDef {
    pub register: RegisterId,
    pub access: Access,
    /// The register that the calling convention requires.
    pub fixed: Option<u8>,
}

impl UseDef {
    pub fn new(register: RegisterId, access: Access) -> Self {
        Self { register, access, fixed: None }
    }
}

/// Operands that lie in consecutive registers.
#[derive(Clone, Debug)]
pub struct Tuple {
    pub elements: Vec<Element>,
    pub access: Access,
    /// If it is an accumulator, the family of its instruction.
    pub accumulates: Option<Tensor>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    /// A position in [`Instruction::use_defs`].
    Register(usize),
    /// A constant or `_`, which takes this many registers all the same.
    Blank(usize),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Plain,
    /// An unguarded move from its second register to its first.
    Copy,
    /// Gives its only register the same value wherever it runs.
    Constant,
    /// Goes to one of these labels.
    Branch(Vec<LabelId>),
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
    /// Makes a group of the warpgroup operations issued since the last commit.
    Commit,
    /// Waits until at most this many groups of operations are unfinished.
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
    /// An instruction whose text has `{}` for each register. Without a name it is silent.
    pub fn new(line: usize, name: &str, operands: &str, use_defs: Vec<UseDef>) -> Self {
        let mut text = vec![Piece::Text(format!("{name} "))];
        for (index, part) in operands.split("{}").enumerate() {
            text.extend(index.checked_sub(1).map(Piece::Register).into_iter().chain([Piece::Text(part.into())]));
        }
        Self { line, name: name.into(), text, use_defs, ..Self::default() }
    }

    pub fn silent(line: usize, use_defs: Vec<UseDef>) -> Self {
        Self { line, use_defs, ..Self::default() }
    }

    pub fn copy(line: usize, to: RegisterId, from: RegisterId) -> Self {
        let use_defs = vec![UseDef::new(to, Access::Write), UseDef::new(from, Access::Read)];
        Self { role: Role::Copy, ..Self::silent(line, use_defs) }
    }

    pub fn because(self, reason: &'static str) -> Self {
        Self { reason: Some(reason), ..self }
    }

    pub fn print<'a>(&'a self, name: impl Fn(RegisterId) -> &'a str) -> String {
        let piece = |piece: &'a Piece| match piece {
            Piece::Text(text) => text,
            Piece::Register(index) => name(self.use_defs[*index].register),
        };
        self.text.iter().map(piece).collect()
    }

    pub fn targets(&self) -> &[LabelId] {
        if let Role::Branch(targets) = &self.role { targets } else { &[] }
    }

    pub fn ends_block(&self) -> bool {
        matches!(self.role, Role::Branch(_) | Role::Return | Role::Exit)
    }

    pub fn falls_through(&self) -> bool {
        self.is_guarded || !self.ends_block()
    }

    /// The positions in `use_defs` of the registers that are in a tuple.
    pub fn tuple_registers(&self) -> impl Iterator<Item = usize> {
        self.tuples.iter().flat_map(Tuple::registers)
    }
}

impl Tuple {
    /// The positions in [`Instruction::use_defs`] of its registers.
    pub fn registers(&self) -> impl Iterator<Item = usize> {
        self.elements
            .iter()
            .filter_map(|element| if let Element::Register(index) = element { Some(*index) } else { None })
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

impl PtxFunction {
    pub fn register(&self, id: RegisterId) -> &Register {
        &self.registers[id.0]
    }

    pub fn registers(&self) -> impl Iterator<Item = (RegisterId, &Register)> {
        (0..).map(RegisterId).zip(&self.registers)
    }

    pub fn add_register(&mut self, name: impl Into<String>, bits: u32) -> RegisterId {
        self.registers.push(Register { name: name.into(), bits });
        RegisterId(self.registers.len() - 1)
    }

    /// Adds another register with the same name and size.
    pub fn duplicate(&mut self, id: RegisterId) -> RegisterId {
        self.add_register(self.register(id).name.clone(), self.register(id).bits)
    }

    pub fn label(&self, id: LabelId) -> &str {
        &self.labels[id.0]
    }

    pub fn add_label(&mut self, name: impl Into<String>) -> LabelId {
        self.labels.push(name.into());
        LabelId(self.labels.len() - 1)
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.body.iter().filter_map(Statement::instruction)
    }

    /// The statements that can follow each statement: a branch's targets first, then the next one.
    pub fn successors(&self) -> Vec<Vec<usize>> {
        let mut statement_of_label = vec![0; self.labels.len()];
        for (at, statement) in self.body.iter().enumerate() {
            if let Statement::Label(label) = statement {
                statement_of_label[label.0] = at;
            }
        }
        let of = |(at, statement): (usize, &Statement)| {
            let instruction = statement.instruction();
            let targets =
                instruction.into_iter().flat_map(Instruction::targets).map(|label| statement_of_label[label.0]);
            let goes_on = instruction.is_none_or(Instruction::falls_through) && at + 1 < self.body.len();
            targets.chain(goes_on.then_some(at + 1)).collect()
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
            let is_wait = |at: usize| matches!(*self.body[at].role(), Role::Wait(own, _) if own == queue);
            if (0..self.body.len()).any(is_wait) {
                let before = self.in_flight(&self.successors(), queue).into_iter().enumerate();
                awaited.extend(before.filter(|(at, _)| is_wait(*at)));
            }
        }
        awaited
    }

    fn in_flight(&self, successors: &[Vec<usize>], queue: Queue) -> Vec<Vec<usize>> {
        flow::in_flight(successors, |at| match *self.body[at].role() {
            // Only a warpgroup's operations come in groups. The others count as committed at once.
            Role::Issue(own) if own == queue => Event { issues: true, commits: own != Queue::Warpgroup, waits: None },
            Role::Commit if queue == Queue::Warpgroup => Event { commits: true, ..Event::default() },
            Role::Wait(own, pending) if own == queue => Event { waits: Some(pending), ..Event::default() },
            _ => Event::default(),
        })
    }
}
