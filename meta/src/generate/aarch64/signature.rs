//! Writes what forms can have in common: their syntax, their operands and their effects.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use crate::generate::tokens::{Shared, array, hex, ident, number, variant};
use crate::model::aarch64::{
    Arrangement, Codec, FixedRegister, Form, Mention, Number, Operand, Piece, Prefix, RegisterKind, Value, state,
};
use crate::model::{Access, Effects, Enumeration, Memory, OperandIndex};

/// An operand, its position among the operands, and its register's slot.
type Parameter<'a> = (&'a Operand, usize, usize);

pub struct Signatures<'a> {
    parameters: Shared<Parameter<'a>>,
    pieces: Shared<Piece>,
    signatures: Shared<(String, Vec<usize>, &'a Effects, Prefix, bool)>,
}

/// The type that says what an argument of `new` may be.
pub fn slot(operand: &Operand) -> Option<&'static str> {
    Some(match operand.kind.value {
        _ if operand.is_implicit => return None,
        Value::Register(register) => match (register.kind, register.takes_sp, operand.takes_zr()) {
            (RegisterKind::W, true, _) => "WOrSp",
            (RegisterKind::X, true, _) => "XOrSp",
            (RegisterKind::W, _, true) => "WOrZr",
            (RegisterKind::X, _, true) => "XOrZr",
            (kind, ..) => kind.name(),
        },
        Value::Number(Number { codec, is_late, is_signed, .. }) => match codec {
            Codec::Shifted if is_late => "ShiftedOffset",
            _ if is_late => "Offset",
            Codec::Shifted if !is_signed => "Shifted",
            Codec::Condition | Codec::InvertedCondition => "Condition",
            Codec::Pattern | Codec::Prefetch | Codec::SvePrefetch | Codec::RangePrefetch | Codec::Barrier => {
                codec.name()
            }
            Codec::ReadSystemRegister | Codec::WriteSystemRegister => "SystemRegister",
            Codec::Relative | Codec::Backward | Codec::Page | Codec::PageOffset => "Rel",
            Codec::Float => "FloatImm",
            Codec::Logical | Codec::MoveLogical | Codec::DuplicateLogical => "Logical",
            _ => "Integer",
        },
    })
}

/// Whether the type of the operand's slot has registers that the operand does not take.
fn is_narrowed(operand: &Operand, kind: RegisterKind, takes_sp: bool, allowed: u64) -> bool {
    let count = match kind {
        RegisterKind::P | RegisterKind::PN => 16,
        _ if kind.is_general() && !takes_sp && !operand.takes_zr() => 31,
        _ => 32,
    };
    allowed.count_ones() < count
}

/// The slot of an operand's register in the assembler's `Body`.
fn register_slot(form: &Form, index: OperandIndex) -> usize {
    form.operands[..index.0].iter().filter(|operand| operand.registers.is_some()).count()
}

impl<'a> Signatures<'a> {
    pub fn new() -> Self {
        Self { parameters: Shared::new(), pieces: Shared::new(), signatures: Shared::new() }
    }

    pub fn index(&mut self, form: &'a Form, pieces: &[Piece]) -> usize {
        let parameters = form.operands.iter().enumerate().map(|(position, operand)| {
            let slot = if operand.registers.is_some() { register_slot(form, OperandIndex(position)) } else { 0 };
            self.parameters.index((operand, position, slot), || {
                let parameter = parameter((operand, position, slot));
                quote!(&#parameter)
            })
        });
        let parameters: Vec<_> = parameters.collect();
        let index = |&one: &Piece| char::from_u32(self.pieces.index(one, || piece(one)) as u32);
        let template: String = pieces.iter().map(index).collect::<Option<_>>().expect("there are few pieces");
        let key = (template.clone(), parameters.clone(), &form.effects, form.encoding.prefix, form.encoding.when_sp);
        self.signatures.index(key, || signature(form, pieces, &template, &parameters))
    }

    pub fn tables(&self) -> TokenStream {
        // By reference, so that a program links only those of the forms that it names.
        let mut tokens = array("PARAMETERS", quote!(&Parameter), self.parameters.entries());
        tokens.extend(array("PIECES", quote!(Piece), self.pieces.entries()));
        tokens.extend(array("SIGNATURES", quote!(Signature), self.signatures.entries()));
        tokens
    }
}

fn piece(piece: Piece) -> TokenStream {
    let mention = |Mention { index, plus, kind }| {
        let (index, plus) = (number(index.0), number(plus));
        let kind = kind.map(variant).map_or(quote!(None), |kind| quote!(Some(#kind)));
        quote!(Mention { index: #index, plus: #plus, kind: #kind })
    };
    let dotted = |arrangement: Option<Arrangement>| arrangement.map_or(String::new(), |it| format!(".{it}"));
    let text = |variant: &str, text: &str| {
        let variant = ident(variant);
        quote!(Piece::#variant(#text))
    };
    match piece {
        Piece::Mark(mark, text) => quote!(Piece::Mark(#mark, #text)),
        Piece::Filler(word) => text("Filler", word),
        Piece::Keyword(word) => text("Keyword", word),
        Piece::Affix(word) => text("Affix", word),
        Piece::Arrangement(arrangement) => text("Arrangement", &dotted(Some(arrangement))),
        Piece::Integer(value) => quote!(Piece::Integer(#value)),
        Piece::Float(bits) => {
            let value = f32::from_bits(bits);
            quote!(Piece::Float(#value))
        }
        Piece::Register(FixedRegister::General(number)) => quote!(Piece::X(#number)),
        Piece::Register(array) => text("Keyword", &array.to_string()),
        Piece::VectorGroup(count) => text("VectorGroup", &format!("vgx{count}")),
        Piece::Operand(operand) => {
            let operand = mention(operand);
            quote!(Piece::Operand(#operand))
        }
        Piece::List(first, arrangement) => {
            let (first, arrangement) = (mention(first), dotted(arrangement));
            quote!(Piece::List(#first, #arrangement))
        }
    }
}

/// Each operand that has an arrangement, with the bytes of its elements.
fn element_sizes(pieces: &[Piece]) -> Vec<(Mention, u16)> {
    let (mut sizes, mut last) = (Vec::new(), None);
    for &piece in pieces {
        match piece {
            Piece::Operand(mention) => last = Some(mention),
            Piece::Arrangement(arrangement) => sizes.extend(last.map(|last| (last, arrangement.element_bytes()))),
            Piece::List(first, Some(arrangement)) => sizes.push((first, arrangement.element_bytes())),
            Piece::Affix(_) => {}
            _ => last = None,
        }
    }
    sizes
}

/// The size of element that a predicated `movprfx` before the form must have. A destination that is also a source
/// decides, as in the wide shifts. Otherwise the largest does, as in the conversions.
fn prefix_bytes(pieces: &[Piece]) -> u16 {
    let mut sizes = element_sizes(pieces);
    sizes.retain(|(mention, _)| mention.kind == Some(RegisterKind::Z));
    let destination: Vec<_> = sizes.iter().filter(|(mention, _)| mention.index == OperandIndex(0)).collect();
    if destination.len() > 1 { destination[0].1 } else { sizes.iter().map(|size| size.1).max().unwrap_or(0) }
}

fn parameter((operand, position, slot): Parameter<'_>) -> TokenStream {
    let (field, codec) = (&operand.kind.field, variant(operand.codec()));
    let (position, bias) = (number(position), Literal::i32_unsuffixed(operand.kind.bias));
    match (operand.kind.value, operand.registers) {
        (Value::Register(register), Some(registers)) => {
            let (kind, access, max) = (variant(register.kind), variant(operand.access), number(field.value_mask()));
            let narrowed = is_narrowed(operand, register.kind, register.takes_sp, registers.allowed);
            let (slot, allowed) = (number(slot), hex(registers.allowed));
            let (count, stride) = (number(registers.count), number(registers.stride));
            quote! {
                number(#codec, #position, #field, (#bias, 1), #max, 0, (false, false))
                    .of_registers(#kind, #slot, #access, (#allowed, #narrowed), (#count, #stride))
            }
        }
        (Value::Number(Number { scale, max, width, is_signed, is_hex, is_late, .. }), _) => {
            let (scale, max, width) =
                (Literal::i32_unsuffixed(scale), number(max.unwrap_or(field.value_mask())), number(width));
            let late = is_late.then(|| quote!(.or_late()));
            quote!(number(#codec, #position, #field, (#bias, #scale), #max, #width, (#is_signed, #is_hex)) #late)
        }
        (Value::Register(_), None) => unreachable!("a register operand has registers"),
    }
}

fn signature(form: &Form, pieces: &[Piece], template: &str, parameters: &[usize]) -> TokenStream {
    let Effects { reads, writes, memory, flow, ref distinct, .. } = form.effects;
    let parameters = parameters.iter().map(|&index| number(index));
    let mut tokens = quote!(signature(#template, &[#(#parameters),*]));
    for &(first, second) in distinct {
        let (first, second) = (number(register_slot(form, first)), number(register_slot(form, second)));
        tokens.extend(quote!(.distinct(#first, #second)));
    }
    if (reads | writes) & state::FLAGS != 0 {
        let (read, written) = (number(reads & state::FLAGS), number(writes & state::FLAGS));
        tokens.extend(quote!(.flags(#read, #written)));
    }
    tokens.extend(flow.map(variant).map(|flow| quote!(.flow(#flow))));
    if let Some(Memory { access, bytes, alignment }) = memory {
        let (access, bytes, alignment) = (variant(access), number(bytes.unwrap_or(0)), number(alignment));
        tokens.extend(quote!(.memory(#access, #bytes, #alignment)));
    }
    for (name, bit) in [("za", state::ZA), ("zt0", state::ZT0), ("ffr", state::FFR)] {
        let access = match (reads & bit != 0, writes & bit != 0) {
            (false, false) => continue,
            (true, false) => Access::Read,
            (false, true) => Access::Write,
            (true, true) => Access::ReadWrite,
        };
        let (name, access) = (ident(name), variant(access));
        tokens.extend(quote!(.#name(#access)));
    }
    if (reads | writes) & state::ZA != 0 {
        let tile = element_sizes(pieces).into_iter().find(|(mention, _)| form[mention.index].codec() == Codec::Tile);
        tokens.extend(tile.map(|(_, bytes)| number(bytes)).map(|bytes| quote!(.tile_bytes(#bytes))));
    }
    tokens.extend(match form.encoding.prefix {
        Prefix::Never => None,
        Prefix::Unpredicated => Some(quote!(.prefixable())),
        Prefix::Any => Some(number(prefix_bytes(pieces))).map(|bytes| quote!(.prefixable_with_predicate(#bytes))),
    });
    tokens.extend(form.effects.cancels.then(|| quote!(.cancels())));
    tokens.extend(form.encoding.when_sp.then(|| quote!(.when_sp())));
    tokens
}
