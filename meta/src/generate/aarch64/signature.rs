//! Writes what forms can have in common: their syntax, their operands and their effects.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use crate::generate::tokens::{Shared, array, hex, number, variant};
use crate::model::aarch64::{Codec, Form, Mention, Number, Operand, Piece, Prefix, RegisterKind, Value, state};
use crate::model::{Access, Effects, Enumeration, Memory, OperandIndex};

/// An operand, its position among the operands, and its register's slot.
type Parameter<'a> = (&'a Operand, usize, usize);

pub struct Signatures<'a> {
    parameters: Shared<Parameter<'a>>,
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
            _ => "Imm",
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
        Self { parameters: Shared::new(), signatures: Shared::new() }
    }

    pub fn index(&mut self, form: &'a Form, pieces: &[Piece]) -> usize {
        let parameters = form.operands.iter().enumerate().map(|(position, operand)| {
            let slot = if operand.registers.is_some() { register_slot(form, OperandIndex(position)) } else { 0 };
            self.parameters.index((operand, position, slot), || parameter((operand, position, slot)))
        });
        let (parameters, template): (Vec<_>, _) = (parameters.collect(), template(pieces));
        let key = (template.clone(), parameters.clone(), &form.effects, form.encoding.prefix, form.encoding.when_sp);
        self.signatures.index(key, || signature(form, &template, &parameters))
    }

    pub fn tables(&self) -> TokenStream {
        let mut tokens = array("PARAMETERS", quote!(Parameter), self.parameters.entries());
        tokens.extend(array("SIGNATURES", quote!(Signature), self.signatures.entries()));
        tokens
    }
}

fn template(pieces: &[Piece]) -> String {
    let mention = |Mention { index, plus, kind }| {
        let letter = kind.map_or("#".into(), |kind: RegisterKind| kind.name()[kind.name().len() - 1..].to_lowercase());
        format!("%{letter}{}{}", index.0, if plus > 0 { format!("+{plus}") } else { String::new() })
    };
    let text = |piece: &Piece| match *piece {
        Piece::Mark(_, word) | Piece::Filler(word) | Piece::Keyword(word) | Piece::Affix(word) => word.to_string(),
        Piece::Arrangement(arrangement) => format!(".{arrangement}"),
        Piece::Integer(value) => format!("{value}"),
        Piece::Float(bits) => format!("{:?}", f32::from_bits(bits)),
        Piece::Register(register) => format!("{register}"),
        Piece::VectorGroup(count) => format!(", vgx{count}"),
        Piece::Operand(it) => mention(it),
        Piece::List(it, arrangement) => {
            format!("{{{}{}}}", mention(it), arrangement.map_or(String::new(), |it| format!(".{it}")))
        }
    };
    pieces.iter().map(text).collect()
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

fn signature(form: &Form, template: &str, parameters: &[usize]) -> TokenStream {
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
        let (access, bytes, is_aligned) = (variant(access), number(bytes.unwrap_or(0)), alignment > 1);
        tokens.extend(quote!(.memory(#access, #bytes, #is_aligned)));
    }
    for (index, bit) in [state::ZA, state::ZT0, state::FFR].into_iter().enumerate() {
        let access = match (reads & bit != 0, writes & bit != 0) {
            (false, false) => continue,
            (true, false) => Access::Read,
            (false, true) => Access::Write,
            (true, true) => Access::ReadWrite,
        };
        let (index, access) = (number(index), variant(access));
        tokens.extend(quote!(.state(#index, #access)));
    }
    let takes_predicate = form.encoding.prefix == Prefix::Any;
    tokens.extend((form.encoding.prefix != Prefix::Never).then(|| quote!(.prefixable(#takes_predicate))));
    tokens.extend(form.encoding.when_sp.then(|| quote!(.when_sp())));
    tokens
}
