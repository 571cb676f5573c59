//! Turns the operands of a line into those of one form, and into its syntax tree.

use std::borrow::Cow;

use super::row::Row;
use crate::aarch64::dsl::{self, Change, Node, RegisterChoice};
use crate::model::aarch64::{
    Arrangement, Codec, Decoration, FixedRegister, Kind, Modifier, Number, Operand, Register, RegisterKind, SP_NUMBER,
    Syntax, Value, ZR_NUMBER, state,
};
use crate::model::bits::Field;
use crate::model::{Access, Indexing, OperandIndex, Registers};

/// What a register or a pattern is where it is left out: the zero register, or `all`.
const OMITTED: u32 = 31;

/// What the words around a register or number have said about it.
#[derive(Clone, Copy)]
struct Said {
    access: Access,
    general: Option<&'static str>,
    arrangement: Option<Arrangement>,
    is_merging: Option<bool>,
    is_vertical: Option<bool>,
    count: u8,
    stride: u8,
    group: u8,
    hides_group: bool,
    reserves_31: bool,
    bias: i32,
    number: Number,
}

const NOTHING: Said = Said {
    access: Access::Read,
    general: None,
    arrangement: None,
    is_merging: None,
    is_vertical: None,
    count: 1,
    stride: 1,
    group: 1,
    hides_group: false,
    reserves_31: false,
    bias: 0,
    number: Number {
        codec: Codec::Number,
        scale: 1,
        max: None,
        width: 0,
        is_signed: false,
        is_hex: false,
        is_late: false,
    },
};

pub struct Reader<'a> {
    row: &'a Row,
    fields: &'a [(&'static str, Field)],
    /// How many optional operands are written. The others are left out.
    kept: usize,
    pub optional_count: usize,
    /// The fields of the operands that are left out, with their values.
    pub omitted: Vec<(&'static str, u32)>,
    pub operands: Vec<Operand>,
    /// What the syntax says about ZA and ZT0.
    pub reads: u32,
    pub writes: u32,
    pub is_merging: bool,
    pub is_predicated: bool,
    pub written_back: Option<OperandIndex>,
}

fn arrangement(text: &str) -> Result<Arrangement, String> {
    let malformed = || format!("`{text}` is not an arrangement");
    let (&letter, _) = text.as_bytes().split_last().ok_or_else(malformed)?;
    let element = RegisterKind::SCALARS[b"bhsdq".iter().position(|&known| known == letter).ok_or_else(malformed)?];
    let lanes = (text.len() > 1).then(|| text[..text.len() - 1].parse().map_err(|_| malformed())).transpose()?;
    Ok(Arrangement { lanes, element })
}

/// The field of a register or number.
pub fn field_name(operand: dsl::Operand) -> Option<&'static str> {
    match *operand.0 {
        Node::Register { field, .. } | Node::Number { field, .. } => Some(field),
        Node::Changed(inner, _) => field_name(inner),
        _ => None,
    }
}

/// A general register that no field names.
pub fn implicit(number: u8, access: Access) -> Operand {
    let register = Register { kind: RegisterKind::X, takes_sp: true, reserves_31: false, hides_group: false };
    let kind = Kind { field: Field::default(), bias: 0, value: Value::Register(register) };
    Operand { name: "", kind, access, is_implicit: true, registers: Some(Registers::single(1 << number)) }
}

/// The registers that `field` can name.
fn registers(field: &Field, register: Register, said: &Said) -> Registers {
    let mask = field.value_mask();
    let (mut allowed, mut bits) = (1_u64 << said.bias, mask);
    // Each step clears the lowest bit and sets those of the mask below it, which visits all subsets.
    while bits != 0 {
        allowed |= 1 << (bits as i32 + said.bias);
        bits = (bits - 1) & mask;
    }
    if register.kind.is_general() && !register.takes_sp && allowed >> SP_NUMBER != 0 {
        allowed = allowed & !(1 << SP_NUMBER) | u64::from(!register.reserves_31) << ZR_NUMBER;
    }
    if register.hides_group {
        // The group cannot reach the link register.
        allowed &= (1 << (SP_NUMBER - said.count)) - 1;
    }
    let alignment = if said.count > 1 { 1 << mask.trailing_zeros() } else { 1 };
    Registers { allowed, count: said.count, alignment, stride: said.stride }
}

impl<'a> Reader<'a> {
    pub fn new(row: &'a Row, fields: &'a [(&'static str, Field)], kept: usize) -> Self {
        Self {
            row,
            fields,
            kept,
            optional_count: 0,
            omitted: Vec::new(),
            operands: Vec::with_capacity(4),
            reads: 0,
            writes: 0,
            is_merging: false,
            is_predicated: false,
            written_back: None,
        }
    }

    pub fn syntax(&mut self, operands: &[dsl::Operand]) -> Result<Vec<Syntax>, String> {
        let mut syntax = Vec::with_capacity(operands.len());
        for &operand in operands {
            syntax.extend(self.node(operand, NOTHING)?);
        }
        Ok(syntax)
    }

    pub fn add_implicit(&mut self, mut operand: dsl::Operand) -> Result<(), String> {
        let mut said = NOTHING;
        while let Node::Changed(inner, change) = *operand.0 {
            self.apply(change, &mut said)?;
            operand = inner;
        }
        let Node::Fixed(FixedRegister::General(number)) = *operand.0 else {
            return Err("an implicit operand is a fixed general register".into());
        };
        self.operands.push(implicit(number, said.access));
        Ok(())
    }

    /// Which of two words `text` is.
    fn choice(&self, text: &'static str, words: [&str; 2]) -> Result<bool, String> {
        match self.row.fill(text)? {
            word if word == words[0] || word == words[1] => Ok(word == words[1]),
            word => Err(format!("`{word}` is neither `{}` nor `{}`", words[0], words[1])),
        }
    }

    fn apply(&self, change: Change, said: &mut Said) -> Result<(), String> {
        let count = |amount| u8::try_from(self.row.amount(amount)?).map_err(|_| "a count is out of range".to_string());
        match change {
            Change::Access(text) => {
                said.access = match &*self.row.fill(text)? {
                    "r" => Access::Read,
                    "w" => Access::Write,
                    "rw" => Access::ReadWrite,
                    "ew" => Access::EarlyWrite,
                    other => return Err(format!("`{other}` is no access")),
                }
            }
            Change::General(symbol) => said.general = Some(symbol),
            Change::Arrangement(text) => said.arrangement = Some(arrangement(&self.row.fill(text)?)?),
            Change::Predication(text) => said.is_merging = Some(self.choice(text, ["z", "m"])?),
            Change::Direction(text) => said.is_vertical = Some(self.choice(text, ["h", "v"])?),
            Change::Count(amount) => said.count = count(amount)?,
            Change::Stride(amount) => said.stride = count(amount)?,
            Change::Group(amount) => said.group = count(amount)?,
            Change::HiddenGroup(count) => (said.count, said.hides_group) = (count, true),
            Change::NoZr => said.reserves_31 = true,
            Change::Plus(amount) => said.bias += self.row.amount(amount)?,
            Change::Times(amount) => said.number.scale *= self.row.amount(amount)?,
            Change::Max(max) => said.number.max = Some(max),
            Change::Width(amount) => said.number.width = count(amount)?.into(),
            Change::Hex => said.number.is_hex = true,
            Change::Late => said.number.is_late = true,
        }
        Ok(())
    }

    /// `None` if the form leaves it out.
    fn node(&mut self, operand: dsl::Operand, mut said: Said) -> Result<Option<Syntax>, String> {
        Ok(Some(match *operand.0 {
            Node::Changed(inner, change) => return self.apply(change, &mut said).and_then(|()| self.node(inner, said)),
            Node::Optional(inner) => return self.optional(inner, said),
            Node::Integer(amount) => return Ok(self.row.optional_amount(amount)?.map(Syntax::Integer)),
            Node::Float(value) => Syntax::Float(value),
            Node::Keyword(text) => match self.row.fill(text)? {
                word if word.is_empty() => return Ok(None),
                Cow::Borrowed(word) => Syntax::Keyword(word),
                Cow::Owned(word) => Syntax::Keyword(word.leak()),
            },
            Node::Register { kind, field, takes_sp } => self.register(kind, field, takes_sp, said)?,
            Node::Number { field, codec, is_signed } => self.number(field, codec, is_signed, said)?,
            Node::Fixed(register) => {
                match register {
                    FixedRegister::Za => self.accesses(state::ZA, said.access),
                    FixedRegister::Zt0 => self.accesses(state::ZT0, said.access),
                    FixedRegister::General(_) => {}
                }
                self.suffixed(Syntax::Register(register), &said)
            }
            Node::Control(number) => self.required(number, said)?.decorated(Decoration::Control),
            Node::List(first) => self.required(first, said)?.decorated(Decoration::List),
            Node::InVectors(offset) => self.required(offset, said)?.decorated(Decoration::InVectors),
            Node::WrittenBack(register) => {
                self.required(register, Said { access: Access::ReadWrite, ..said })?.decorated(Decoration::WrittenBack)
            }
            Node::Lane(vector, index) => match (self.required(vector, said)?, self.node(index, NOTHING)?) {
                (vector, Some(index)) => vector.decorated(Decoration::Lane(index.into())),
                (vector, None) => vector,
            },
            Node::Slice { array, register, span } => {
                let (array, register) = (self.required(array, said)?, self.required(register, NOTHING)?.into());
                let (first, last) = (self.offset(0)?, self.row.amount(span)? - 1);
                let last = (last > 0).then(|| self.offset(last)).transpose()?;
                array.decorated(Decoration::Slice {
                    register,
                    first,
                    last,
                    group: Some(said.group).filter(|&it| it > 1),
                })
            }
            Node::Modified { operand, modifier, amount } => {
                let word = self.row.fill(modifier)?;
                let modifier = Modifier::ALL.into_iter().find(|modifier| modifier.word() == word);
                let modifier = modifier.ok_or_else(|| format!("`{word}` is no shift or extension"))?;
                // What is left out is `lsl #0`, so no other shift can be.
                let amount = match (modifier, amount.0) {
                    (Modifier::Lsr | Modifier::Asr | Modifier::Ror | Modifier::Msl, &Node::Optional(amount)) => amount,
                    _ => amount,
                };
                match (self.node(operand, said)?, self.node(amount, NOTHING)?) {
                    (Some(operand), amount) if amount.is_some() || modifier.is_extension() => {
                        operand.decorated(Decoration::Modifier(modifier, amount.map(Box::new)))
                    }
                    (operand, _) => return Ok(operand),
                }
            }
            Node::Address { base, offset, indexing } => self.address(base, offset, indexing)?,
        }))
    }

    fn required(&mut self, operand: dsl::Operand, said: Said) -> Result<Syntax, String> {
        self.node(operand, said)?.ok_or_else(|| "only a whole operand, an offset or an amount can be left out".into())
    }

    fn optional(&mut self, operand: dsl::Operand, said: Said) -> Result<Option<Syntax>, String> {
        self.optional_count += 1;
        let (is_kept, known) = (self.optional_count <= self.kept, self.operands.len());
        let syntax = self.node(operand, said)?;
        if is_kept {
            return Ok(syntax);
        }
        let value =
            |operand: &Operand| u32::from(matches!(operand.codec(), Codec::Register | Codec::Pattern)) * OMITTED;
        self.omitted.extend(self.operands.drain(known..).map(|operand| (operand.name, value(&operand))));
        Ok(None)
    }

    fn address(
        &mut self,
        base: dsl::Operand,
        offset: Option<dsl::Operand>,
        given: Option<Indexing>,
    ) -> Result<Syntax, String> {
        let indexing = match given {
            Some(indexing) => indexing,
            None if self.row.fill("<indexing>")? == "offset" => Indexing::Offset,
            None if self.choice("<indexing>", ["pre", "post"])? => Indexing::Post,
            None => Indexing::Pre,
        };
        let access = if indexing == Indexing::Offset { Access::Read } else { Access::ReadWrite };
        let base = self.required(base, Said { access, ..NOTHING })?;
        if let (Syntax::Operand { index, .. }, Access::ReadWrite) = (&base, access) {
            self.written_back = Some(*index);
        }
        let offset = match offset {
            Some(offset) if given.is_none() && indexing == Indexing::Offset => self.optional(offset, NOTHING)?,
            Some(offset) => self.node(offset, NOTHING)?,
            None => None,
        };
        Ok(Syntax::Address { base: base.into(), offset: offset.map(Box::new), indexing })
    }

    fn accesses(&mut self, state: u32, access: Access) {
        self.reads |= if access == Access::Write { 0 } else { state };
        self.writes |= if access == Access::Read { 0 } else { state };
    }

    fn field(&self, name: &str) -> Option<&'a Field> {
        self.fields.iter().find(|field| field.0 == name).map(|field| &field.1)
    }

    /// The offset of a slice. The widest elements leave it no bits.
    fn offset(&mut self, plus: i32) -> Result<Box<Syntax>, String> {
        let has_bits = field_name(dsl::OFFSET).is_some_and(|name| self.field(name).is_some());
        Ok(Box::new(if has_bits {
            self.required(dsl::OFFSET, Said { bias: plus, ..NOTHING })?
        } else {
            Syntax::Integer(plus)
        }))
    }

    fn number(&mut self, name: &'static str, codec: Codec, is_signed: bool, said: Said) -> Result<Syntax, String> {
        let value = Value::Number(Number { codec, is_signed, ..said.number });
        if matches!(codec, Codec::Tile | Codec::Tiles) {
            self.accesses(state::ZA, said.access);
        }
        if codec != Codec::Tile {
            return self.mention(name, value, &said);
        }
        // There is only one tile of bytes, so its number has no bits.
        let number = if self.field(name).is_some() { self.mention(name, value, &said)? } else { Syntax::Integer(0) };
        Ok(self.suffixed(number.decorated(Decoration::Tile), &said))
    }

    fn register(
        &mut self,
        choice: RegisterChoice,
        name: &'static str,
        takes_sp: bool,
        mut said: Said,
    ) -> Result<Syntax, String> {
        let kind = match choice {
            RegisterChoice::Given(kind) => kind,
            RegisterChoice::General(symbol) if self.choice(said.general.unwrap_or(symbol), ["W", "X"])? => {
                RegisterKind::X
            }
            RegisterChoice::General(_) => RegisterKind::W,
            RegisterChoice::Scalar => {
                said.arrangement.take().map_or_else(|| arrangement(&self.row.fill("<T>")?), Ok)?.element
            }
        };
        let register = Register { kind, takes_sp, reserves_31: said.reserves_31, hides_group: said.hides_group };
        let mut syntax = self.mention(name, Value::Register(register), &said)?;
        if let Syntax::Operand { index, .. } = syntax
            && self.operands[index.0].register().is_some_and(|first| first.kind != kind)
        {
            syntax = syntax.decorated(Decoration::View(kind));
        }
        Ok(self.suffixed(syntax, &said))
    }

    fn suffixed(&mut self, mut syntax: Syntax, said: &Said) -> Syntax {
        if let Some(is_vertical) = said.is_vertical {
            syntax = syntax.decorated(if is_vertical { Decoration::Vertical } else { Decoration::Horizontal });
        }
        if let Some(arrangement) = said.arrangement {
            syntax = syntax.decorated(Decoration::Arrangement(arrangement));
        }
        if let Some(is_merging) = said.is_merging {
            (self.is_predicated, self.is_merging) = (true, self.is_merging || is_merging);
            syntax = syntax.decorated(if is_merging { Decoration::Merging } else { Decoration::Zeroing });
        }
        syntax
    }

    /// A field that is named again is the same operand.
    fn mention(&mut self, name: &'static str, value: Value, said: &Said) -> Result<Syntax, String> {
        if let Some(position) = self.operands.iter().position(|operand| operand.name == name) {
            let first = &mut self.operands[position];
            let plus = u8::try_from(said.bias - first.kind.bias).map_err(|_| format!("the second `{name}` is less"))?;
            if let (Some(pair), 1..) = (&mut first.registers, plus) {
                (pair.count, pair.alignment) = (plus + 1, 1 << first.kind.field.value_mask().trailing_zeros());
            }
            return Ok(Syntax::Operand { index: OperandIndex(position), plus });
        }
        let field = self.field(name).ok_or_else(|| {
            let others: Vec<_> = self.fields.iter().map(|field| field.0).collect();
            format!("the pattern has no field `{name}`, which an operand needs; it has {}", others.join(", "))
        })?;
        let (registers, access) = match value {
            Value::Register(register) => (Some(registers(field, register, said)), said.access),
            Value::Number(_) => (None, Access::Read),
        };
        let kind = Kind { field: field.clone(), bias: said.bias, value };
        self.operands.push(Operand { name, kind, access, is_implicit: false, registers });
        Ok(Syntax::Operand { index: OperandIndex(self.operands.len() - 1), plus: 0 })
    }
}
