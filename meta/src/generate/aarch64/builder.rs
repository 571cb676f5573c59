//! The ways to write each form as a call of its mnemonic.
//!
//! An operand of a call hands over its registers and numbers in the order of the syntax. A mapping gives
//! them to the form's operands, with a `Step` for each.

use std::fmt;

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};

use crate::generate::GeneratedFile;
use crate::generate::builder::{Builder, Slot};
use crate::generate::tokens::{Shared, array, constant, number};
use crate::model::aarch64::{
    Codec, Decoration, FixedRegister, Form, Modifier, Number, RegisterKind, Syntax, Table, Value,
};
use crate::model::{Enumeration, Indexing, OperandIndex, Role, enumeration};

enumeration! {
    /// What an operand of a call can be besides its class.
    enum Detail {
        /// Any operand but the two below.
        Plain,
        /// A register of a type that can be the stack pointer.
        MaybeSp,
        /// A register of a type that can be the zero register.
        MaybeZr,
    }
}
const PLAIN: u32 = 1 << Detail::Plain as u32;
const MAYBE_SP: u32 = 1 << Detail::MaybeSp as u32;
const MAYBE_ZR: u32 = 1 << Detail::MaybeZr as u32;

/// From this bit on, a mapping's number has the condition that is part of the method's name, plus one.
const CONDITION_SHIFT: usize = 11;
#[rustfmt::skip]
const CONDITIONS: [(&str, usize); 22] = [
    ("eq", 0), ("ne", 1), ("hs", 2), ("lo", 3), ("mi", 4), ("pl", 5), ("vs", 6), ("vc", 7), ("hi", 8), ("ls", 9),
    ("ge", 10), ("lt", 11), ("gt", 12), ("le", 13), ("al", 14), ("nv", 15), ("cs", 2), ("cc", 3),
    ("none", 0), ("any", 1), ("first", 4), ("last", 3),
];

/// The order in which a call tries the forms that take its operands' types.
#[derive(Clone, Copy)]
enum Cost {
    Typed,
    Spelling,
    ShiftedByZero,
}

/// What a form does with one number of a call. The assembler's `Step` documents each.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Step {
    Set(OperandIndex),
    Follows { operand: OperandIndex, first: usize, plus: u8 },
    Is(i32),
    IsFloat(u32),
    Stride(u8),
}

/// The Rust type of a call's operand.
#[derive(Clone, PartialEq)]
enum Class {
    Named(String),
    Generic(&'static str, Vec<Self>),
    Array(Box<Self>, u8),
    /// An integer, or a late offset.
    Offset,
    /// This type, or an integer for a distance or for an operation that has no name.
    Numbered(&'static str),
}

/// `rows` has the row of each form that is compiled in.
pub fn files(table: &Table, rows: &[Option<usize>], is_generic: bool) -> [GeneratedFile; 2] {
    let mut writer = Writer { builder: Builder::default(), mappings: Shared::new() };
    table.forms.iter().zip(rows).for_each(|(form, &row)| writer.form(form, row));
    table.plain_arities.iter().for_each(|&(name, arity)| writer.builder.prefer(name, arity));
    let mut mappings = constant("CONDITION_SHIFT", quote!(u16), CONDITION_SHIFT);
    mappings.extend(array("MAPPINGS", quote!(&[Step]), writer.mappings.entries()));
    [writer.builder.file::<Detail>(is_generic), GeneratedFile::new("mappings.rs", mappings)]
}

struct Writer {
    builder: Builder,
    mappings: Shared<Vec<Step>>,
}

impl Writer {
    fn form(&mut self, form: &Form, row: Option<usize>) {
        let mut call = Call { form, steps: Vec::new(), firsts: Vec::new() };
        let (mut name, mut operands) = (form.stem().to_string(), Vec::new());
        for node in &form.syntax {
            match node {
                Syntax::Keyword(word) => name.extend(["_", &word.to_ascii_lowercase()]),
                _ => operands.push(call.operand(node)),
            }
        }
        let mut add = |name: &str, slots: &[Slot], steps: &[Step], condition: Option<usize>, cost: Cost| {
            let mapping = self.mappings.index(steps.to_vec(), || quote!(&[#(#steps),*]));
            assert!(mapping < 1 << CONDITION_SHIFT, "the mappings outgrow their bits");
            let mapping = condition.map_or(0, |code| code + 1) << CONDITION_SHIFT | mapping;
            self.builder.add(name, slots.to_vec(), row, mapping, cost as usize);
        };
        let cost = if form.role == Role::Spelling { Cost::Spelling } else { Cost::Typed };
        for slots in shapes(&operands) {
            if form.conditional_stem().is_some() {
                for (condition, code) in CONDITIONS {
                    add(&format!("{name}_{condition}"), &slots[1..], &call.steps[1..], Some(code), cost);
                }
                add(&format!("{name}_cond"), &slots, &call.steps, None, cost);
                continue;
            }
            // Code for any size of access shifts its index by zero for bytes.
            if let Some(shifted) = operands.last().and_then(|(class, _)| with_shifted_index(class)) {
                let slots = [&slots[..slots.len() - 1], &[(shifted.to_string(), PLAIN)]].concat();
                add(&name, &slots, &[&call.steps[..], &[Step::Is(0)]].concat(), None, Cost::ShiftedByZero);
            }
            add(&name, &slots, &call.steps, None, cost);
        }
    }
}

/// Each way to choose among the types that the operands can have.
fn shapes(operands: &[(Class, u32)]) -> Vec<Vec<Slot>> {
    let mut shapes = vec![Vec::new()];
    for (class, details) in operands {
        let other = match class {
            Class::Numbered(_) => Some(named("Imm")),
            _ => class.with_late_offset(),
        };
        let more =
            other.map(|other| shapes.iter().map(move |start| [start, &[(other.to_string(), *details)][..]].concat()));
        let more: Vec<_> = more.into_iter().flatten().collect();
        shapes.iter_mut().for_each(|slots| slots.push((class.to_string(), *details)));
        shapes.extend(more);
    }
    shapes
}

/// For an address with a general index that is not shifted, the one with a shift.
fn with_shifted_index(address: &Class) -> Option<Class> {
    let Class::Generic("Mem", parts) = address else { return None };
    let [base, index] = &parts[..] else { return None };
    let is_general = |class: &Class| matches!(class, Class::Named(name) if name == "X" || name == "W");
    let is_unshifted = match index {
        Class::Generic("Uxtw" | "Sxtw" | "Sxtx", register) => is_general(&register[0]),
        _ => is_general(index),
    };
    (is_general(base) && is_unshifted).then(|| Class::Generic("Mem", vec![base.clone(), index.clone().within("Lsl")]))
}

fn named(name: &str) -> Class {
    Class::Named(name.into())
}

impl Class {
    fn within(self, generic: &'static str) -> Self {
        Self::Generic(generic, vec![self])
    }

    fn with_late_offset(&self) -> Option<Self> {
        match self {
            Self::Offset => Some(named("LateOffset")),
            Self::Generic(name, arguments) => arguments.iter().enumerate().find_map(|(position, argument)| {
                let late = argument.with_late_offset()?;
                let mut arguments = arguments.clone();
                arguments[position] = late;
                Some(Self::Generic(name, arguments))
            }),
            _ => None,
        }
    }
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Named(name) => f.write_str(name),
            Self::Numbered(name) => f.write_str(name),
            Self::Offset => f.write_str("Imm"),
            Self::Array(member, count) => write!(f, "[{member}; {count}]"),
            Self::Generic(name, arguments) => {
                write!(f, "{name}<{}", arguments[0])?;
                arguments[1..].iter().try_for_each(|argument| write!(f, ", {argument}"))?;
                f.write_str(">")
            }
        }
    }
}

impl ToTokens for Step {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let (name, arguments) = match *self {
            Self::Set(operand) => (quote!(Set), vec![number(operand.0)]),
            Self::Follows { operand, first, plus } => {
                (quote!(Follows), vec![number(operand.0), number(first), number(plus)])
            }
            Self::Is(value) => (quote!(Is), vec![Literal::i32_unsuffixed(value)]),
            Self::IsFloat(bits) => (quote!(IsFloat), vec![Literal::f32_unsuffixed(f32::from_bits(bits))]),
            Self::Stride(stride) => (quote!(Stride), vec![number(stride)]),
        };
        tokens.extend(quote!(#name(#(#arguments),*)));
    }
}

/// Walks a form's syntax for the classes of a call's operands, and the steps for their numbers.
struct Call<'a> {
    form: &'a Form,
    steps: Vec<Step>,
    /// For each operand of the form, the step that sets it.
    firsts: Vec<usize>,
}

impl Call<'_> {
    /// The class, and the details that it admits.
    fn operand(&mut self, node: &Syntax) -> (Class, u32) {
        match *node {
            Syntax::Operand { index, plus } => self.mention(index, plus),
            Syntax::Register(FixedRegister::General(number)) => {
                self.steps.push(Step::Is(number.into()));
                (named("X"), PLAIN | MAYBE_ZR)
            }
            Syntax::Register(FixedRegister::Za) => (named("Za"), PLAIN),
            Syntax::Register(FixedRegister::Zt0) => (named("Zt0"), PLAIN),
            Syntax::Keyword(_) => unreachable!("a keyword is part of the method's name"),
            Syntax::Integer(value) => {
                self.steps.push(Step::Is(value));
                (named("Imm"), PLAIN)
            }
            Syntax::Float(value) => {
                self.steps.push(Step::IsFloat(value.to_bits()));
                (named("Float"), PLAIN)
            }
            Syntax::Address { ref base, ref offset, indexing } => {
                let parts: Vec<_> = [base].into_iter().chain(offset).map(|part| self.operand(part).0).collect();
                let class = match indexing {
                    Indexing::Offset => Class::Generic("Mem", parts),
                    Indexing::Pre => Class::Generic("Mem", parts).within("Pre"),
                    Indexing::Post => Class::Generic("Post", parts[1..].into()),
                };
                (class, PLAIN)
            }
            Syntax::Decorated(ref inner, ref decoration) => {
                let (class, details) = self.operand(inner);
                let is_still_register =
                    matches!(decoration, Decoration::View(_) | Decoration::WrittenBack | Decoration::Modifier(..));
                (self.decorated(class, inner, decoration), if is_still_register { details } else { PLAIN })
            }
        }
    }

    fn decorated(&mut self, class: Class, inner: &Syntax, decoration: &Decoration) -> Class {
        match *decoration {
            Decoration::View(kind) => named(kind.name()),
            Decoration::Arrangement(arrangement) => {
                let suffixed =
                    |class: &Class| Class::Named(format!("{class}{}", arrangement.to_string().to_ascii_uppercase()));
                match class {
                    Class::Generic(direction, tile) => suffixed(&tile[0]).within(direction),
                    _ => suffixed(&class),
                }
            }
            Decoration::Merging => class.within("Merging"),
            Decoration::Zeroing => class.within("Zeroing"),
            Decoration::WrittenBack => class.within("Pre"),
            Decoration::Horizontal => class.within("Horizontal"),
            Decoration::Vertical => class.within("Vertical"),
            Decoration::Tile => named("Tile"),
            Decoration::InVectors => named("Vl"),
            Decoration::Control => class,
            Decoration::List => {
                let Syntax::Operand { index, .. } = *inner.undecorated() else { return class };
                let Some(list) = self.form[index].registers.filter(|list| list.count > 1) else { return class };
                self.steps.push(Step::Stride(list.stride));
                Class::Array(class.into(), list.count)
            }
            Decoration::Lane(ref index) => match (self.operand(index).0, &**index) {
                (unit, Syntax::Decorated(_, Decoration::InVectors)) => Class::Generic("Lane", vec![class, unit]),
                _ => class.within("Lane"),
            },
            Decoration::Slice { ref register, ref first, ref last, group } => {
                [register, first].into_iter().chain(last).for_each(|part| drop(self.operand(part)));
                let slice = class.within(if last.is_some() { "Slices" } else { "Slice" });
                match group {
                    Some(count) => slice.within(if count == 2 { "Vgx2" } else { "Vgx4" }),
                    None => slice,
                }
            }
            Decoration::Modifier(modifier, ref amount) => {
                let class = class.within(if modifier == Modifier::Mul { "Times" } else { modifier.name() });
                let Some(amount) = amount else { return class };
                self.operand(amount);
                if modifier.is_extension() { class.within("Lsl") } else { class }
            }
        }
    }

    fn mention(&mut self, index: OperandIndex, plus: u8) -> (Class, u32) {
        match self.firsts.get(index.0) {
            Some(&first) => self.steps.push(Step::Follows { operand: index, first, plus }),
            None => {
                self.firsts.push(self.steps.len());
                self.steps.push(Step::Set(index));
            }
        }
        let operand = &self.form[index];
        match operand.kind.value {
            Value::Register(register) => {
                (named(register.kind.name()), details(register.kind, register.takes_sp, operand.takes_zr(), plus))
            }
            Value::Number(number) => (number_class(number), PLAIN),
        }
    }
}

fn details(kind: RegisterKind, takes_sp: bool, takes_zr: bool, plus: u8) -> u32 {
    // The second of a pair can be the zero register, although the first cannot.
    let takes_zr = takes_zr || (plus > 0 && kind.is_general());
    PLAIN | if takes_zr { MAYBE_ZR } else { 0 } | if takes_sp { MAYBE_SP } else { 0 }
}

fn number_class(number: Number) -> Class {
    match number.codec {
        _ if number.is_late => Class::Offset,
        Codec::Relative | Codec::Backward | Codec::Page => Class::Numbered("Label"),
        Codec::Prefetch | Codec::SvePrefetch | Codec::RangePrefetch | Codec::Barrier => {
            Class::Numbered(number.codec.name())
        }
        Codec::PageOffset => named("Lo12"),
        Codec::Condition | Codec::InvertedCondition => named("Condition"),
        Codec::ReadSystemRegister | Codec::WriteSystemRegister => named("SystemRegister"),
        Codec::Pattern | Codec::Float => named(number.codec.name()),
        _ => named("Imm"),
    }
}
