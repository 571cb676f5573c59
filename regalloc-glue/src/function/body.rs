//! A function as it is recorded, before it has machine registers.

use std::fmt;
use std::ops::Range;

use opsmith_core::watch::Traits;
use opsmith_core::{Label, RegisterClass, Stamp, Target};

use super::Virtual;
use super::isa::Instructions;
use crate::allocation::Size;
use crate::isa::Address;
use crate::register::Registers;
use crate::{Callee, Error, Isa, MachineRegister, Signature, Type};

pub(crate) type Context<I> = <<I as Isa>::Machine as Instructions<I>>::Context;

/// What the uses of a virtual register have shown of it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    pub class: RegisterClass,
    pub size: Size,
    pub count: u8,
    pub alignment: u8,
    /// Zero until an instruction uses several members as one.
    pub stride: u8,
    /// The machine registers of each member: more than one only at an LMUL above 1.
    pub width: u8,
}

/// One instruction to the allocator. A block is a `Bind`, other items, and one that [ends](Self::ends_block) it.
#[derive(Clone)]
pub(crate) enum Item<I: Isa> {
    Bind(Label),
    /// The arguments that come in registers.
    Entry(Vec<(Virtual, MachineRegister)>),
    Inst {
        inst: I::Inst,
        context: Context<I>,
        is_joined: bool,
    },
    Copy {
        to: Virtual,
        from: Virtual,
        count: u8,
        size: Size,
    },
    Constant {
        to: Virtual,
        bits: u128,
        bytes: u16,
    },
    Undefined {
        to: Virtual,
        count: u8,
    },
    Fetch {
        to: Virtual,
        from: Fetched,
    },
    /// Copies an argument that is passed by reference, or a value that lives in memory.
    Store {
        from: Virtual,
        ty: Type,
        at: Address,
    },
    Call(Box<CallItem<I>>),

    Jump(Label),
    /// Goes on to the first label, and has no code. The others are entered from outside, by their address.
    Entries(Vec<Label>),
    Branch {
        inst: I::Inst,
        is_joined: bool,
        taken: Label,
        next: Label,
    },
    Table(Box<TableItem>),
    Return(Vec<Virtual>),
    /// Execution never gets past here.
    Stop,
}

/// What an [`Item::Fetch`] puts into its register.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Fetched {
    SlotAddress(Address),
    Address(Target),
    /// A result from the area that a call has filled, or a value that lives in memory.
    Memory(Address, Type),
    /// An argument on the stack.
    Caller {
        offset: u32,
        size: crate::isa::Size,
    },
    /// An argument that came by reference.
    Through(Virtual, Type),
    /// A floating-point argument that came in a general register.
    Bits(Virtual, Type),
}

#[derive(Clone)]
pub(crate) struct CallItem<I: Isa> {
    pub callee: Callee<Virtual>,
    pub signature: Signature<I>,
    pub arguments: Vec<Passed>,
    pub result_area: Option<Address>,
    /// `None` for one in the result area.
    pub results: Vec<Option<Virtual>>,
}

#[derive(Clone, Copy)]
pub(crate) enum Passed {
    Value(Virtual),
    /// The address of this copy.
    Reference(Address),
}

#[derive(Clone)]
pub(crate) struct TableItem {
    pub index: Virtual,
    pub temporaries: [Virtual; 2],
    pub entries: Vec<Label>,
    pub default: Label,
    /// The entries and the default, sorted and each once.
    pub targets: Vec<Label>,
}

impl<I: Isa> Item<I> {
    pub fn ends_block(&self) -> bool {
        matches!(
            self,
            Self::Jump(_) | Self::Entries(_) | Self::Branch { .. } | Self::Table(_) | Self::Return(_) | Self::Stop
        )
    }

    /// Where execution can go on after an item that ends a block.
    pub fn successors(&self) -> impl Iterator<Item = Label> {
        let (few, many) = match self {
            Self::Jump(target) => ([Some(*target), None], &[][..]),
            Self::Branch { taken, next, .. } => ([Some(*taken), Some(*next)], &[][..]),
            Self::Table(table) => ([None; 2], &table.targets[..]),
            Self::Entries(labels) => ([None; 2], &labels[..]),
            _ => ([None; 2], &[][..]),
        };
        few.into_iter().flatten().chain(many.iter().copied())
    }
}

#[derive(Clone)]
pub(crate) struct Body<I: Isa> {
    pub shapes: Vec<Shape>,
    pub items: Vec<Item<I>>,
    pub facts: Facts,
}

/// What the builder has learnt of a function as a whole.
#[derive(Clone, Default)]
pub(crate) struct Facts {
    pub stamp: Stamp,
    /// Those of all instructions.
    pub traits: Traits,
    /// The machine registers that it names.
    pub named: Registers,
    /// The labels whose address it takes.
    pub addressed: Vec<Label>,
    /// The labels that it calls.
    pub called: Vec<Label>,
    /// Whether an instruction reads flags that its own block has not set.
    pub has_distant_flags: bool,
}

impl<I: Isa> Body<I> {
    #[inline]
    pub fn is_system_call(&self, inst: &I::Inst) -> bool {
        self.facts.traits.has(Traits::SYSTEM_CALL) && I::Machine::facts(inst).0.has(Traits::SYSTEM_CALL)
    }

    pub fn register(&self, index: usize) -> Virtual {
        Virtual::new(index, self.facts.stamp)
    }

    pub fn add_value(&mut self, class: RegisterClass, size: Size, count: u8) -> Virtual {
        let index = self.shapes.len();
        if index < super::MAX_VALUES {
            self.shapes.push(Shape { class, size, count, alignment: 1, stride: 0, width: 1 });
        }
        self.register(index)
    }
}

/// The blocks of a body, in the order of its items.
pub(crate) struct Blocks {
    pub items: Vec<Range<usize>>,
    pub labels: Vec<Label>,
    by_label: Vec<(Label, u32)>,
}

impl Blocks {
    pub fn new<I: Isa>(items: &[Item<I>]) -> Result<Self, Error> {
        let count = items.iter().filter(|item| matches!(item, Item::Bind(_))).count();
        let mut blocks = Self {
            items: Vec::with_capacity(count),
            labels: Vec::with_capacity(count),
            by_label: Vec::with_capacity(count),
        };
        for (index, item) in items.iter().enumerate() {
            if let Item::Bind(label) = *item {
                blocks.by_label.push((label, blocks.labels.len() as u32));
                blocks.labels.push(label);
                blocks.items.push(index..index);
            }
            blocks.items.last_mut().expect("a body starts with a label").end = index + 1;
        }
        blocks.by_label.sort_unstable();
        match blocks.by_label.array_windows().find(|[first, second]| first.0 == second.0) {
            Some([(twice, _), _]) => {
                Err(Error::Assembler(opsmith_core::ErrorKind::DefinedTwice((*twice).into()).into()))
            }
            None => Ok(blocks),
        }
    }

    /// The block that starts at `label`.
    pub fn find(&self, label: Label) -> Option<usize> {
        let position = self.by_label.binary_search_by_key(&label, |entry| entry.0).ok()?;
        Some(self.by_label[position].1 as usize)
    }
}

/// Prints a machine register under its name.
pub(crate) fn name<I: Isa>(register: Virtual) -> impl fmt::Display {
    fmt::from_fn(move |f| match register.machine() {
        Some(machine) => write!(f, "{}", machine.named::<I>()),
        None => write!(f, "{register}"),
    })
}

fn list<T: fmt::Display>(items: impl Iterator<Item = T> + Clone) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        items
            .clone()
            .enumerate()
            .try_for_each(|(index, item)| write!(f, "{}{item}", if index == 0 { "" } else { ", " }))
    })
}

impl<I: Isa> fmt::Display for Item<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = name::<I>;
        let members = |first: Virtual, count: u8| list((0..count).map(move |member| name(first.after(member))));
        match self {
            Self::Bind(label) => write!(f, "{label}:"),
            Self::Entry(arguments) => write!(f, "entry({})", list(arguments.iter().map(|argument| name(argument.0)))),
            Self::Inst { inst, context, .. } => {
                write!(f, "{inst}").and_then(|()| I::Machine::write_context(*context, f))
            }
            Self::Branch { inst, .. } => write!(f, "{inst}"),
            Self::Copy { to, from, count, .. } => write!(f, "{} = {}", members(*to, *count), members(*from, *count)),
            Self::Constant { to, bits, .. } => write!(f, "{} = {bits:#x}", name(*to)),
            Self::Undefined { to, count } => write!(f, "{} = undefined", members(*to, *count)),
            Self::Fetch { to, from } => {
                write!(f, "{} = ", name(*to))?;
                match *from {
                    Fetched::SlotAddress(at) => write!(f, "address of frame + {}", at.offset),
                    Fetched::Address(target) => write!(f, "address of {target}"),
                    Fetched::Memory(at, _) => write!(f, "[frame + {}]", at.offset),
                    Fetched::Caller { offset, .. } => write!(f, "[arguments + {offset}]"),
                    Fetched::Through(pointer, _) => write!(f, "[{pointer}]"),
                    Fetched::Bits(bits, _) => write!(f, "bits of {bits}"),
                }
            }
            Self::Store { from, at, .. } => write!(f, "[frame + {}] = {}", at.offset, name(*from)),
            Self::Call(call) => {
                if call.results.iter().any(Option::is_some) {
                    write!(f, "{} = ", list(call.results.iter().flatten().copied().map(name)))?;
                }
                match call.callee {
                    Callee::Label(label) => write!(f, "call {label}"),
                    Callee::Symbol(symbol) => write!(f, "call {symbol}"),
                    Callee::Address(address) => write!(f, "call {address:#x}"),
                    Callee::Register(register) => write!(f, "call *{}", name(register)),
                }?;
                let argument = |passed: &Passed| match *passed {
                    Passed::Value(value) => name(value).to_string(),
                    Passed::Reference(at) => format!("frame + {}", at.offset),
                };
                write!(f, "({})", list(call.arguments.iter().map(argument)))
            }
            Self::Jump(target) => write!(f, "goto {target}"),
            Self::Entries(labels) => write!(f, "enter at {}", list(labels.iter())),
            Self::Table(table) => {
                write!(f, "goto [{}][{}] or {}", list(table.entries.iter()), name(table.index), table.default)
            }
            Self::Return(results) => write!(f, "return({})", list(results.iter().copied().map(name))),
            Self::Stop => f.write_str("unreachable"),
        }
    }
}
