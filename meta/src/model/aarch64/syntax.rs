//! AArch64's nodes of the syntax tree, and the tree as a row of tokens.

use std::fmt::{self, Write};

use super::{Codec, Form, Number, RegisterKind, Syntax, Value};
use crate::model::{Enumeration, Indexing, OperandIndex, enumeration};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FixedRegister {
    /// By its number, which can be that of the stack pointer or of the zero register.
    General(u8),
    Za,
    Zt0,
}

/// `.4s`, or `.s` without a number of lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Arrangement {
    pub lanes: Option<u8>,
    /// The scalar register that holds one element.
    pub element: RegisterKind,
}

enumeration! {
    enum Modifier { Lsl, Lsr, Asr, Ror, Msl, Mul, Uxtb, Uxth, Uxtw, Uxtx, Sxtb, Sxth, Sxtw, Sxtx, }
}

pub(crate) enum Decoration {
    /// The register is written as another kind than its operand has, like the `w0` of `sqincb x0, w0`.
    View(RegisterKind),
    Arrangement(Arrangement),
    Merging,
    Zeroing,
    /// A register with a `!`.
    WrittenBack,
    /// Braces. The operand says how many registers they hold.
    List,
    Lane(Box<Syntax>),
    /// `[w12, 0:1, vgx2]`
    Slice {
        register: Box<Syntax>,
        first: Box<Syntax>,
        last: Option<Box<Syntax>>,
        group: Option<u8>,
    },
    Modifier(Modifier, Option<Box<Syntax>>),
    /// `, mul vl`
    InVectors,
    /// The number is that of a tile: `za0`.
    Tile,
    Horizontal,
    Vertical,
    /// The number is CRn or CRm: `c7`.
    Control,
}

impl Modifier {
    pub const ALL: [Self; 14] = {
        use Modifier::*;
        [Lsl, Lsr, Asr, Ror, Msl, Mul, Uxtb, Uxth, Uxtw, Uxtx, Sxtb, Sxth, Sxtw, Sxtx]
    };

    pub fn word(self) -> &'static str {
        ["lsl", "lsr", "asr", "ror", "msl", "mul", "uxtb", "uxth", "uxtw", "uxtx", "sxtb", "sxth", "sxtw", "sxtx"]
            [self as usize]
    }

    /// Unlike a shift, an extension can stand without an amount.
    pub fn is_extension(self) -> bool {
        self as u8 >= Self::Uxtb as u8
    }
}

impl Arrangement {
    pub fn element_bytes(self) -> u16 {
        self.element.bytes().expect("an element is a scalar")
    }
}

/// Without the dot.
impl fmt::Display for Arrangement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lanes.iter().try_for_each(|lanes| write!(f, "{lanes}"))?;
        f.write_str(["b", "h", "s", "d", "q"][self.element_bytes().ilog2() as usize])
    }
}

impl fmt::Display for FixedRegister {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::General(super::ZR_NUMBER) => f.write_str("xzr"),
            Self::General(number) => write!(f, "x{number}"),
            Self::Za => f.write_str("za"),
            Self::Zt0 => f.write_str("zt0"),
        }
    }
}

/// One place where the syntax has an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Mention {
    pub index: OperandIndex,
    pub plus: u8,
    /// `None` for a number.
    pub kind: Option<RegisterKind>,
}

/// What the printer writes and the parser expects, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Piece {
    /// Punctuation, and its text with the blanks around it.
    Mark(char, &'static str),
    /// Printed, but not needed in a source: a blank or a `#`.
    Filler(&'static str),
    Keyword(&'static str),
    /// The letters around the number in `za0h` or `c7`.
    Affix(&'static str),
    Arrangement(Arrangement),
    Integer(i32),
    /// The bits of an `f32`.
    Float(u32),
    Register(FixedRegister),
    Operand(Mention),
    List(Mention, Option<Arrangement>),
    /// `, vgx2`, which a source can leave out.
    VectorGroup(u8),
}

const COMMA: Piece = Piece::Mark(',', ", ");
const BLANK: Piece = Piece::Filler(" ");
const HASH: Piece = Piece::Filler("#");
const COLON: Piece = Piece::Mark(':', ":");
const OPEN: Piece = Piece::Mark('[', "[");
const CLOSE: Piece = Piece::Mark(']', "]");
const BANG: Piece = Piece::Mark('!', "!");

/// All that follows the mnemonic and its blank.
pub(crate) fn pieces(form: &Form) -> Vec<Piece> {
    let mut flattener = Flattener { form, pieces: Vec::with_capacity(16) };
    for (position, node) in form.syntax.iter().enumerate() {
        if position > 0 {
            flattener.pieces.push(if form.conditional_stem().is_some() { BLANK } else { COMMA });
        }
        flattener.operand(node);
    }
    flattener.pieces
}

struct Flattener<'a> {
    form: &'a Form,
    pieces: Vec<Piece>,
}

impl Flattener<'_> {
    fn add(&mut self, pieces: &[Piece]) {
        self.pieces.extend_from_slice(pieces);
    }

    fn mention(&self, index: OperandIndex, plus: u8) -> Mention {
        Mention { index, plus, kind: self.form[index].register().map(|register| register.kind) }
    }

    /// With the `#` or `:lo12:` that a number has outside an index.
    fn operand(&mut self, node: &Syntax) {
        match *node {
            Syntax::Integer(_) | Syntax::Float(_) => self.add(&[HASH]),
            Syntax::Operand { index, .. } => match self.form[index].codec() {
                Codec::PageOffset => self.add(&[COLON, Piece::Keyword("lo12"), COLON]),
                codec if has_hash(codec) => self.add(&[HASH]),
                _ => {}
            },
            _ => {}
        }
        self.bare(node);
    }

    fn bare(&mut self, node: &Syntax) {
        match *node {
            Syntax::Operand { index, plus } => self.add(&[Piece::Operand(self.mention(index, plus))]),
            Syntax::Register(register) => self.add(&[Piece::Register(register)]),
            Syntax::Keyword(word) => self.add(&[Piece::Keyword(word)]),
            Syntax::Integer(value) => self.add(&[Piece::Integer(value)]),
            Syntax::Float(value) => self.add(&[Piece::Float(value.to_bits())]),
            Syntax::Address { ref base, ref offset, indexing } => {
                self.add(&[OPEN]);
                self.operand(base);
                self.add(if indexing == Indexing::Post { &[CLOSE] } else { &[] });
                if let Some(offset) = offset {
                    self.add(&[COMMA]);
                    self.operand(offset);
                }
                self.add(match indexing {
                    Indexing::Offset => &[CLOSE],
                    Indexing::Pre => &[CLOSE, BANG],
                    Indexing::Post => &[],
                });
            }
            Syntax::Decorated(ref inner, ref decoration) => self.decorated(inner, decoration),
        }
    }

    fn decorated(&mut self, inner: &Syntax, decoration: &Decoration) {
        let slash = Piece::Mark('/', "/");
        match (decoration, inner) {
            (Decoration::List, _) => return self.list(inner),
            (&Decoration::View(kind), &Syntax::Operand { index, plus }) => {
                return self.add(&[Piece::Operand(Mention { index, plus, kind: Some(kind) })]);
            }
            (Decoration::Tile | Decoration::Control, _) => {
                self.add(&[Piece::Affix(if matches!(decoration, Decoration::Tile) { "za" } else { "c" })]);
                return self.bare(inner);
            }
            _ => self.operand(inner),
        }
        match decoration {
            Decoration::List | Decoration::View(_) | Decoration::Tile | Decoration::Control => {}
            &Decoration::Arrangement(arrangement) => self.add(&[Piece::Arrangement(arrangement)]),
            Decoration::Merging => self.add(&[slash, Piece::Keyword("m")]),
            Decoration::Zeroing => self.add(&[slash, Piece::Keyword("z")]),
            Decoration::WrittenBack => self.add(&[BANG]),
            Decoration::Horizontal => self.add(&[Piece::Affix("h")]),
            Decoration::Vertical => self.add(&[Piece::Affix("v")]),
            Decoration::InVectors => self.in_vectors(),
            Decoration::Lane(index) => {
                self.add(&[OPEN]);
                self.bare(index.undecorated());
                if matches!(**index, Syntax::Decorated(_, Decoration::InVectors)) {
                    self.in_vectors();
                }
                self.add(&[CLOSE]);
            }
            Decoration::Slice { register, first, last, group } => {
                self.add(&[OPEN]);
                self.bare(register);
                self.add(&[COMMA]);
                self.bare(first);
                if let Some(last) = last {
                    self.add(&[COLON]);
                    self.bare(last);
                }
                self.pieces.extend(group.map(Piece::VectorGroup));
                self.add(&[CLOSE]);
            }
            Decoration::Modifier(modifier, amount) => {
                self.add(&[COMMA, Piece::Keyword(modifier.word())]);
                if let Some(amount) = amount {
                    self.add(&[BLANK]);
                    self.operand(amount);
                }
            }
        }
    }

    fn in_vectors(&mut self) {
        self.add(&[COMMA, Piece::Keyword("mul"), BLANK, Piece::Keyword("vl")]);
    }

    fn list(&mut self, inner: &Syntax) {
        match (inner.undecorated(), inner) {
            (&Syntax::Operand { index, plus }, _) if self.form[index].registers.is_some() => {
                let arrangement = match *inner {
                    Syntax::Decorated(_, Decoration::Arrangement(arrangement)) => Some(arrangement),
                    _ => None,
                };
                self.add(&[Piece::List(self.mention(index, plus), arrangement)]);
            }
            // LLVM puts blanks around ZT0, but not around a tile's slice.
            (_, &Syntax::Register(register)) => {
                self.add(&[Piece::Mark('{', "{ "), Piece::Register(register), Piece::Mark('}', " }")]);
            }
            _ => {
                self.add(&[Piece::Mark('{', "{")]);
                self.bare(inner);
                self.add(&[Piece::Mark('}', "}")]);
            }
        }
    }
}

/// The other operands are registers, names or labels.
fn has_hash(codec: Codec) -> bool {
    use Codec::*;
    let is_mask = matches!(codec, ByteMask | Logical | InvertedLogical | MoveLogical | DuplicateLogical);
    let is_bit_field = matches!(codec, LeftShift | InsertPosition | InsertWidth | ExtractWidth);
    is_mask || is_bit_field || matches!(codec, Number | Float | Wide | InvertedWide | Shifted)
}

/// The syntax with each operand named for its field: `madd <Xd>, <Xn>, <Xm>, <Xa>`.
pub(crate) fn manual_syntax(form: &Form, pieces: &[Piece]) -> String {
    let mut text = form.mnemonic.clone();
    if !pieces.is_empty() && form.conditional_stem().is_none() {
        text.push(' ');
    }
    let written = pieces.iter().try_for_each(|&piece| match piece {
        Piece::Mark(_, word) | Piece::Filler(word) | Piece::Keyword(word) | Piece::Affix(word) => text.write_str(word),
        Piece::Arrangement(arrangement) => write!(text, ".{arrangement}"),
        Piece::Integer(value) => write!(text, "{value}"),
        Piece::Float(bits) => write!(text, "{:?}", f32::from_bits(bits)),
        Piece::Register(register) => write!(text, "{register}"),
        Piece::VectorGroup(count) => write!(text, ", vgx{count}"),
        Piece::Operand(mention) => write_mention(form, mention, &mut text),
        Piece::List(mention, arrangement) => {
            text.push('{');
            write_mention(form, mention, &mut text)?;
            arrangement.iter().try_for_each(|arrangement| write!(text, ".{arrangement}"))?;
            match form[mention.index].registers.map_or((1, 1), |registers| (registers.count, registers.stride)) {
                (1, _) => text.write_str("}"),
                (count, 1) => write!(text, " x{count}}}"),
                (count, stride) => write!(text, " x{count} by {stride}}}"),
            }
        }
    });
    written.expect("a string takes any text");
    text
}

fn write_mention(form: &Form, mention: Mention, text: &mut String) -> fmt::Result {
    let operand = &form[mention.index];
    let bias = operand.kind.bias + i32::from(mention.plus);
    let write_bias = |text: &mut String| if bias == 0 { Ok(()) } else { write!(text, "+{bias}") };
    text.push('<');
    match operand.kind.value {
        Value::Register(register) => {
            // The field `Rd` holds `Wd`, `Xd`, `Vd` and so on.
            match operand.name.strip_prefix('R') {
                Some(role) => text.extend([mention.kind.unwrap_or(register.kind).name(), role]),
                None => text.push_str(operand.name),
            }
            write_bias(text)?;
            text.push_str(if register.takes_sp { "|SP" } else { "" });
            text.push_str(if register.reserves_31 { " nozr" } else { "" });
            if let Some(registers) = operand.registers.filter(|_| register.hides_group) {
                write!(text, " x{}", registers.count)?;
            }
        }
        Value::Number(Number { scale, max, width, .. }) => {
            match scale {
                -1 => write!(text, "{bias}-{}", operand.name)?,
                1 => text.write_str(operand.name).and_then(|()| write_bias(text))?,
                _ => write!(text, "{}*{scale}", operand.name).and_then(|()| write_bias(text))?,
            }
            max.iter().try_for_each(|max| write!(text, " max {max}"))?;
            if width != 0 {
                write!(text, " of {width}")?;
            }
        }
    }
    text.write_char('>')
}
