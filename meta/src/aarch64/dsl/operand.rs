//! An operand of a line, and the words that build one from others.
//!
//! Text can name a symbol of the line's axes, such as `<T>`, which each form replaces by its own value.

use crate::model::Indexing;
use crate::model::aarch64::{Codec, FixedRegister, RegisterKind};

/// It is small and has no destructor, which keeps the table quick to compile. The nodes live as long as the table, a
/// static.
#[derive(Clone, Copy)]
pub struct Operand(pub &'static Node);

/// A number, or a product of numbers and symbols such as `"2*<bytes>"`.
#[derive(Clone, Copy)]
pub enum Amount {
    Given(i32),
    Text(&'static str),
}

#[derive(Clone, Copy)]
pub enum RegisterChoice {
    Given(RegisterKind),
    /// `W` or `X`, by this symbol.
    General(&'static str),
    /// The scalar register of the arrangement's element.
    Scalar,
}

pub enum Node {
    Register {
        kind: RegisterChoice,
        field: &'static str,
        takes_sp: bool,
    },
    Number {
        field: &'static str,
        codec: Codec,
        is_signed: bool,
    },
    Fixed(FixedRegister),
    Integer(Amount),
    Float(f32),
    Keyword(&'static str),
    /// CRn or CRm.
    Control(Operand),
    Changed(Operand, Change),
    Optional(Operand),
    List(Operand),
    Lane(Operand, Operand),
    Slice {
        array: Operand,
        register: Operand,
        span: Amount,
    },
    InVectors(Operand),
    Modified {
        operand: Operand,
        modifier: &'static str,
        amount: Operand,
    },
    /// Without `indexing`, the symbol `<indexing>` gives it.
    Address {
        base: Operand,
        offset: Option<Operand>,
        indexing: Option<Indexing>,
    },
    WrittenBack(Operand),
}

/// What a word says about the register or number within an operand.
#[derive(Clone, Copy)]
pub enum Change {
    Access(&'static str),
    General(&'static str),
    Arrangement(&'static str),
    Predication(&'static str),
    Direction(&'static str),
    Count(Amount),
    Stride(Amount),
    Group(Amount),
    HiddenGroup(u8),
    NoZr,
    Plus(Amount),
    Times(Amount),
    Max(u32),
    Width(Amount),
    Hex,
    Late,
}

impl From<i32> for Amount {
    fn from(value: i32) -> Self {
        Self::Given(value)
    }
}

impl From<&'static str> for Amount {
    fn from(text: &'static str) -> Self {
        Self::Text(text)
    }
}

impl<T: Into<Amount>> From<T> for Operand {
    fn from(value: T) -> Self {
        int(value)
    }
}

fn node(node: Node) -> Operand {
    Operand(Box::leak(Box::new(node)))
}

/// Written. Under a merging predicate, the first operand is also read.
pub fn w(operand: Operand) -> Operand {
    accessed("w", operand)
}

pub fn rw(operand: Operand) -> Operand {
    accessed("rw", operand)
}

/// Written before the other operands have been read.
pub fn ew(operand: Operand) -> Operand {
    accessed("ew", operand)
}

/// `access` is a symbol whose values are `r`, `w`, `rw` or `ew`.
pub fn accessed(access: &'static str, operand: Operand) -> Operand {
    operand.with(Change::Access(access))
}

/// The manual's braces. Adds an alias without the operand, in which a register or pattern is 31 and anything else 0.
pub fn opt(operand: Operand) -> Operand {
    node(Node::Optional(operand))
}

/// A number that the form fixes. It is left out where its symbol is `-`.
pub fn int(value: impl Into<Amount>) -> Operand {
    node(Node::Integer(value.into()))
}

pub fn float(value: f32) -> Operand {
    node(Node::Float(value))
}

/// A keyword. It is left out where its symbol is `-`.
pub fn word(text: &'static str) -> Operand {
    node(Node::Keyword(text))
}

/// `count` registers in braces.
pub fn list(first: Operand, count: impl Into<Amount>) -> Operand {
    node(Node::List(first)).with(Change::Count(count.into()))
}

/// `offset, mul vl`
pub fn mul_vl(offset: Operand) -> Operand {
    node(Node::InVectors(offset))
}

/// A shift whose amount is left out goes with it. An extension stays.
pub fn modified(operand: Operand, modifier: &'static str, amount: impl Into<Operand>) -> Operand {
    node(Node::Modified { operand, modifier, amount: amount.into() })
}

pub fn lsl(operand: Operand, amount: impl Into<Operand>) -> Operand {
    modified(operand, "lsl", amount)
}

/// `operand, <shift> #amount`
pub fn shifted(operand: Operand, amount: impl Into<Operand>) -> Operand {
    modified(operand, "<shift>", amount)
}

/// `operand, <extend> #amount`
pub fn extended(operand: Operand, amount: impl Into<Operand>) -> Operand {
    modified(operand, "<extend>", amount)
}

fn address(base: Operand, offset: Option<Operand>, indexing: Option<Indexing>) -> Operand {
    node(Node::Address { base, offset, indexing })
}

/// `[base]`
pub fn at(base: Operand) -> Operand {
    address(base, None, Some(Indexing::Offset))
}

/// `[base, offset]`
pub fn mem(base: Operand, offset: impl Into<Operand>) -> Operand {
    address(base, Some(offset.into()), Some(Indexing::Offset))
}

/// `[base, offset]!`
pub fn pre(base: Operand, offset: impl Into<Operand>) -> Operand {
    address(base, Some(offset.into()), Some(Indexing::Pre))
}

/// `[base], offset`
pub fn post(base: Operand, offset: impl Into<Operand>) -> Operand {
    address(base, Some(offset.into()), Some(Indexing::Post))
}

/// `pre`, `post`, or `mem` with an optional offset, as `<indexing>` is `pre`, `post` or `offset`.
pub fn indexed(base: Operand, offset: Operand) -> Operand {
    address(base, Some(offset), None)
}

/// `register!` or `[base]!`
pub fn written_back(operand: Operand) -> Operand {
    match *operand.0 {
        Node::Address { base, offset, .. } => address(base, offset, Some(Indexing::Pre)),
        _ => node(Node::WrittenBack(operand)),
    }
}

/// Each word is a method that says one thing about the operand's register or number.
macro_rules! words {
    ($($(#[$doc:meta])* $word:ident($($argument:ident: $type:ty)?) = $change:expr;)*) => {
        impl Operand {
            $($(#[$doc])* pub fn $word(self, $($argument: $type)?) -> Self {
                use Change::*;
                self.with($change)
            })*
        }
    };
}

words! {
    /// `.4s`, `.b` or a symbol. For `FD` and its kin, it chooses the scalar register of that element.
    arranged(arrangement: &'static str) = Arrangement(arrangement);
    t() = Arrangement("<T>");
    ta() = Arrangement("<Ta>");
    tb() = Arrangement("<Tb>");
    ts() = Arrangement("<Ts>");
    b() = Arrangement("b");
    h() = Arrangement("h");
    s() = Arrangement("s");
    d() = Arrangement("d");
    q() = Arrangement("q");
    /// The symbol that chooses between `W` and `X` for `RD` and its kin, in place of `<R>`.
    kind(symbol: &'static str) = General(symbol);
    /// 31 is reserved, and not the zero register.
    nozr() = NoZr;
    /// The first of this many registers, which the syntax does not list.
    leads(count: u8) = HiddenGroup(count);

    m() = Predication("m");
    z() = Predication("z");
    zm() = Predication("<ZM>");
    /// The direction of a tile's slice.
    hv() = Direction("<HV>");
    /// The distance between the registers of a list.
    stride(stride: impl Into<Amount>) = Stride(stride.into());
    /// The `vgx2` or `vgx4` of a slice. One means none.
    vgx(count: impl Into<Amount>) = Group(count.into());

    /// The value is the field plus this. Where the operand stands a second time, it is the first plus this.
    plus(bias: impl Into<Amount>) = Plus(bias.into());
    times(scale: impl Into<Amount>) = Times(scale.into());
    /// The field holds more, but that is reserved.
    max(max: u32) = Max(max);
    /// The value is for an element of this many bits, and can be given signed or unsigned.
    of(bits: impl Into<Amount>) = Width(bits.into());
    /// It is printed in hexadecimal.
    hex() = Hex;
    /// It can be a `LateOffset`. The assembler needs a `FixupKind` for the field.
    late() = Late;
}

impl Operand {
    fn with(self, change: Change) -> Self {
        node(Node::Changed(self, change))
    }

    /// The value is `minuend` less the field.
    pub fn subtracted_from(self, minuend: impl Into<Amount>) -> Self {
        self.times(-1).plus(minuend)
    }

    /// `self[index]`
    pub fn lane(self, index: impl Into<Self>) -> Self {
        node(Node::Lane(self, index.into()))
    }

    /// `self[register, offset]` if `span` is one, and else `self[register, offset:offset+span-1]`. The offset is the
    /// field `offset`, or zero if there is none.
    pub fn slice(self, register: Self, span: impl Into<Amount>) -> Self {
        node(Node::Slice { array: self, register, span: span.into() })
    }
}
