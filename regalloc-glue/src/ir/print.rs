//! The text of items, for listings and errors.

use std::fmt::{self, Display};

use super::Body;
use super::item::{CallArgument, FetchSource, Item, Note};
use crate::address::Callee;
use crate::error::{Error, refusal};
use crate::register::Virtual;

fn list(items: impl Iterator<Item = impl Display>) -> String {
    let mut text = String::new();
    for item in items {
        append(&mut text, &item);
    }
    text
}

fn append(list: &mut String, item: &dyn Display) {
    *list += &format!("{}{item}", if list.is_empty() { "" } else { ", " });
}

impl<N: Display, C: Display> Body<N, C> {
    /// Prints `register`, a machine register under its name.
    pub fn name(&self, register: Virtual) -> impl Display + use<N, C> {
        let write = self.write_name;
        fmt::from_fn(move |f| match register.machine() {
            Some(machine) => write(machine, f),
            None => write!(f, "{register}"),
        })
    }

    /// Prints the item at `index`.
    pub fn text(&self, index: usize) -> impl Display {
        fmt::from_fn(move |f| self.write_item(&self.items[index], f))
    }

    /// An error that names the item at `index`.
    pub fn refuse(&self, index: usize, cause: impl Into<Error>) -> Error {
        refusal(&self.text(index), cause).at(self.site(index))
    }

    fn write_item(&self, item: &Item<N, C>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |register| self.name(register);
        let members = |first: Virtual, count: u8| list((0..count).map(move |member| name(first.after(member))));
        match item {
            Item::Bind(label) => match self.summary.aligned.iter().find(|(aligned, _)| aligned == label) {
                Some((_, boundary)) => write!(f, "{label}: aligned to {boundary}"),
                None => write!(f, "{label}:"),
            },
            Item::Entry(arguments) => {
                write!(f, "entry({})", list(arguments.iter().map(|argument| name(argument.value))))
            }
            Item::Inst { inst, context, .. } => write!(f, "{inst}{context}"),
            Item::Plain(plain) => match (self.from_bare)(plain.bare, &plain.values.map(|value| self.register(value))) {
                Some(inst) => write!(f, "{inst}"),
                None => f.write_str("an invalid instruction"),
            },
            Item::Branch { inst, .. } => write!(f, "{inst}"),
            Item::FlagBranch { condition, taken, .. } => write!(f, "branch on condition {condition} to {taken}"),
            Item::Copy { to, from, count, .. } => write!(f, "{} = {}", members(*to, *count), members(*from, *count)),
            Item::Constant { to, bits, .. } => write!(f, "{} = {bits:#x}", name(*to)),
            Item::Undefined { to, count } => write!(f, "{} = undefined", members(*to, *count)),
            Item::Fetch { to, from } => {
                write!(f, "{} = ", name(*to))?;
                match *from {
                    FetchSource::SlotAddress(at) => write!(f, "address of frame + {}", at.offset),
                    FetchSource::Address(target) => write!(f, "address of {target}"),
                    FetchSource::Memory(at, _) => write!(f, "[frame + {}]", at.offset),
                    FetchSource::Caller { offset, .. } => write!(f, "[arguments + {offset}]"),
                    FetchSource::CallerAddress(offset) => write!(f, "address of arguments + {offset}"),
                    FetchSource::Site(label, value) => write!(f, "{value:#x}, patchable at {label}"),
                    FetchSource::Through(pointer, _) => write!(f, "[{pointer}]"),
                    FetchSource::Bits(bits, _) => write!(f, "bits of {bits}"),
                }
            }
            Item::Store { from, at, .. } => write!(f, "[frame + {}] = {}", at.offset, name(*from)),
            Item::Note(Note::ResetStack) => f.write_str("reset the stack pointer"),
            Item::Note(Note::Source(_)) => f.write_str("source position"),
            Item::Note(Note::Field { label, .. }) => write!(f, "patchable at {label}"),
            Item::Note(Note::Jump(site)) => write!(f, "patchable at {}", site.label()),
            Item::Note(Note::Region { label, bytes }) => write!(f, "{bytes} bytes, patchable at {label}"),
            Item::Dispatch(it) => write!(f, "goto *{}, one of {}", name(it.address), list(it.entries.iter())),
            Item::Call(call) | Item::TailCall(call) => {
                if item.ends_block() {
                    f.write_str("tail ")?;
                }
                if call.results.iter().any(Option::is_some) {
                    write!(f, "{} = ", list(call.results.iter().flatten().copied().map(name)))?;
                }
                match call.callee {
                    Callee::Label(label) => write!(f, "call {label}"),
                    Callee::Symbol(symbol) => write!(f, "call {symbol}"),
                    Callee::Site(site) => write!(f, "patchable call {}", site.1),
                    Callee::Address(address) => write!(f, "call {address:#x}"),
                    Callee::Register(register) => write!(f, "call *{}", name(register)),
                }?;
                let argument = |passed: &CallArgument| match *passed {
                    CallArgument::Value(value) => name(value).to_string(),
                    CallArgument::Reference(at) => format!("frame + {}", at.offset),
                };
                write!(f, "({})", list(call.arguments.iter().map(argument)))
            }
            Item::Jump(target) => write!(f, "goto {target}"),
            Item::Entries(labels) => write!(f, "enter at {}", list(labels.iter())),
            Item::Table(table) => {
                write!(f, "goto [{}][{}] or {}", list(table.entries.iter()), name(table.index), table.default)
            }
            Item::Return(results) => write!(f, "return({})", list(results.iter().copied().map(name))),
            Item::Stop => f.write_str("unreachable"),
        }
    }
}
