//! A form's Rust name: its mnemonic, then a word for each part of its syntax.

use super::{Arrangement, Codec, Decoration, Form, RegisterKind, Syntax};
use crate::model::{Enumeration, Indexing, OperandIndex};

pub(crate) const IMMEDIATE: &str = "imm";
/// What stands for `w` and `x` in the name of a group of sizes.
pub(crate) const GENERAL: &str = "r";

pub(crate) struct Word {
    pub text: String,
    /// For a register that comes in several sizes: the word for all of them, and this one's bytes.
    pub size: Option<(&'static str, u16)>,
}

pub(crate) fn name(form: &Form) -> String {
    let mut name = form.stem().to_string();
    for word in words(form) {
        name.push('_');
        name.push_str(&word.text);
    }
    // The one mnemonic that is a keyword of Rust.
    if name == "yield" { "yield_hint".into() } else { name }
}

/// All but the mnemonic.
pub(crate) fn words(form: &Form) -> Vec<Word> {
    let mut namer = Namer { form, words: Vec::with_capacity(8) };
    let mut follows_control = false;
    for node in &form.syntax {
        let is_control = matches!(node, Syntax::Decorated(_, Decoration::Control));
        // The op2 after CRm is always there, so it needs no word.
        if is_control || !follows_control {
            namer.node(node);
        }
        follows_control = is_control;
    }
    if matches!(form.syntax.last(), Some(Syntax::Address { indexing: Indexing::Pre, .. })) {
        namer.add("pre");
    }
    if form.encoding.when_sp {
        namer.add("sp");
    }
    namer.words
}

struct Namer<'a> {
    form: &'a Form,
    words: Vec<Word>,
}

impl Namer<'_> {
    fn add(&mut self, text: &str) {
        self.words.push(Word { text: text.to_ascii_lowercase(), size: None });
    }

    /// Makes the last word longer.
    fn append(&mut self, text: &str, size: Option<(&'static str, u16)>) {
        let last = self.words.last_mut().expect("a decoration follows its operand");
        last.text.push_str(text);
        last.size = size;
    }

    fn register(&mut self, kind: RegisterKind) {
        self.add(kind.name());
        let family = if kind.is_general() { GENERAL } else { "f" };
        self.append("", kind.bytes().filter(|_| kind != RegisterKind::V).map(|bytes| (family, bytes)));
    }

    fn operand(&mut self, index: OperandIndex) {
        match (self.form[index].register(), self.form[index].codec()) {
            (Some(register), _) => self.register(register.kind),
            (_, Codec::Condition | Codec::InvertedCondition) => self.add("cond"),
            (_, Codec::Pattern) => self.add("pattern"),
            (_, Codec::Prefetch | Codec::SvePrefetch | Codec::RangePrefetch) => self.add("op"),
            (_, Codec::Barrier) => self.add("option"),
            (_, Codec::ReadSystemRegister | Codec::WriteSystemRegister) => self.add("sysreg"),
            (_, Codec::Relative | Codec::Backward | Codec::Page) => self.add("label"),
            (_, Codec::PageOffset) => ["lo12", "label"].into_iter().for_each(|word| self.add(word)),
            (_, Codec::MoveLogical | Codec::DuplicateLogical) => self.add("mask"),
            (_, Codec::Wide) => self.add("wide"),
            (_, Codec::InvertedWide) => self.add("inverted"),
            (_, Codec::Tiles) => self.add("tiles"),
            _ => self.add(IMMEDIATE),
        }
    }

    fn node(&mut self, node: &Syntax) {
        match *node {
            Syntax::Operand { index, .. } => self.operand(index),
            Syntax::Register(register) => self.add(&register.to_string()),
            Syntax::Keyword(word) => self.add(word),
            Syntax::Integer(value) => self.add(&value.abs().to_string()),
            Syntax::Float(value) => self.add(&format!("{}p{}", value.trunc(), value.fract() * 10.0)),
            Syntax::Address { ref base, ref offset, indexing } => {
                self.add("at");
                self.node(base);
                if indexing == Indexing::Post {
                    self.add("post");
                }
                offset.iter().for_each(|offset| self.node(offset));
            }
            Syntax::Decorated(_, Decoration::View(kind)) => self.register(kind),
            Syntax::Decorated(_, Decoration::Control) => self.add("c"),
            Syntax::Decorated(ref number, Decoration::Tile) => {
                self.add("za");
                self.append_constant(number);
            }
            Syntax::Decorated(ref inner, ref decoration) => {
                self.node(inner);
                self.decoration(inner, decoration);
            }
        }
    }

    fn append_constant(&mut self, node: &Syntax) {
        if let Syntax::Integer(value) = node {
            self.append(&value.to_string(), None);
        }
    }

    fn decoration(&mut self, inner: &Syntax, decoration: &Decoration) {
        let operand = match *inner.undecorated() {
            Syntax::Operand { index, .. } => Some(&self.form[index]),
            _ => None,
        };
        match *decoration {
            Decoration::Arrangement(arrangement) => {
                let kind = operand.and_then(|operand| operand.register()).map(|register| register.kind);
                self.append(&arrangement.to_string(), kind.and_then(|kind| vector_size(kind, arrangement)));
            }
            Decoration::Merging => self.append("m", None),
            Decoration::Zeroing => self.append("z", None),
            Decoration::Horizontal => self.append("h", None),
            Decoration::Vertical => self.append("v", None),
            Decoration::List => {
                if let Some(list) = operand.and_then(|operand| operand.registers).filter(|list| list.count > 1) {
                    self.append(&format!("x{}{}", list.count, if list.stride > 1 { "s" } else { "" }), None);
                }
            }
            Decoration::Lane(_) => self.add("lane"),
            Decoration::Slice { ref last, group, .. } => {
                if let Some(Syntax::Operand { plus, .. }) = last.as_deref() {
                    self.add(&(plus + 1).to_string());
                }
                group.iter().for_each(|count| self.add(&format!("vgx{count}")));
            }
            Decoration::Modifier(modifier, ref amount) => {
                self.add(modifier.word());
                // A shift always has an amount, so that needs no word of its own.
                match amount {
                    Some(amount) if modifier.is_extension() => self.node(amount),
                    Some(amount) => self.append_constant(amount),
                    None => {}
                }
            }
            Decoration::View(_)
            | Decoration::Control
            | Decoration::Tile
            | Decoration::WrittenBack
            | Decoration::InVectors => {}
        }
    }
}

/// NEON's whole registers and lanes are `v`, and its low halves are `l`.
fn vector_size(kind: RegisterKind, arrangement: Arrangement) -> Option<(&'static str, u16)> {
    let bytes = arrangement.element_bytes();
    match (kind, arrangement.lanes.map(|lanes| u16::from(lanes) * bytes)) {
        (RegisterKind::Z, _) => Some(("z", bytes)),
        (RegisterKind::V, None | Some(16)) => Some(("v", bytes)),
        (RegisterKind::V, Some(8)) => Some(("l", bytes)),
        _ => None,
    }
}
