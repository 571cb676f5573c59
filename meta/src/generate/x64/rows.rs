//! Writes each form's row of the assembler's table, and its type.

use std::collections::{HashMap, HashSet};

use proc_macro2::TokenStream;
use quote::quote;

use super::{Selection, types};
use crate::generate::forms::{alias_type, form_type, manual_row, parameter_constants, parameter_name};
use crate::generate::tokens::{Shared, array, hex, number, variant};
use crate::generate::{GeneratedFile, text};
use crate::model::x64::{
    Addressing, Decoration, Embedded, Family, Field, File, Form, Kind, Marker, Masking, Notation, Operand,
    ParameterKind, Presence, REX2, RegisterKind, Trailer,
};
use crate::model::{Access, Effects, OperandIndex, enumeration};

enumeration! {
    /// Which registers of the first operand's class have to differ.
    enum Distinct {
        None,
        /// The first from each of the others.
        Destination,
        All,
    }
}

pub fn tables_and_types(selection: &Selection<'_>) -> (GeneratedFile, String) {
    let (mut parameters, mut signatures) = (Shared::new(), Shared::new());
    let (mut requirements, mut mnemonics) = (Shared::new(), Shared::new());
    let (mut rows, mut names, mut manual, mut twins) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let (mut types, mut slots_by_signature) = (String::new(), HashMap::new());
    for (id, form) in selection.instructions.iter().enumerate() {
        let Form { name, mnemonic, features, .. } = form;
        let own = (0..form.operands.len()).map(|index| Parameter::new(form, OperandIndex(index)));
        let signature = Signature::new(form, own.map(|one| parameters.index(one, || one.tokens())).collect());
        let signature = signatures.index(signature.clone(), || signature.tokens());
        let requirement = requirements.index(features.to_string(), || quote!(#features));
        let mnemonic = mnemonics.index(mnemonic, || format!("{mnemonic:?}"));
        rows.push(format!("Row({}, {mnemonic}, {signature}, {requirement})", encoding(form)));

        let (syntax, opcode) = (form.manual_syntax(), form.manual_opcode());
        let slots = slots_by_signature.entry(signature).or_insert_with(|| types::slots(form).to_string());
        types += &form_type(name, &manual_row(form, &syntax, &opcode), form.source, slots, id);
        names.push(format!("{name:?}"));
        manual.push(format!("{syntax}: {opcode}"));
        if let Some(twin) = form.encoding.avx_twin.and_then(|twin| selection.id(twin)) {
            twins.push(format!("({id}, {twin})"));
        }
    }
    for &(synonym, id) in &selection.bound {
        let row = manual_row(synonym, &synonym.manual_syntax(), &synonym.manual_opcode());
        types += &alias_type(&synonym.name, &selection.instructions[id].name, &row, synonym.source);
    }
    let tables = TokenStream::from_iter([
        parameter_constants(parameters.entries()),
        array("SIGNATURES", quote!(Signature), signatures.entries()),
        array("REQUIREMENTS", quote!(Requirement<Feature>), requirements.entries()),
    ]);
    let tables = GeneratedFile::new("tables.rs", tables).with(&[
        text::array("MNEMONICS", "&str", mnemonics.entries()),
        text::array("ROWS", "Row", &rows),
        text::array("NAMES", "&str", &names),
        text::strings("MANUAL", &manual),
        text::array("AVX_TWINS", "(u16, u16)", &twins),
    ]);
    (tables, types)
}

/// The registers that the field of such an operand reaches in this form.
fn encodable(form: &Form, file: File) -> u64 {
    let is_evex = form.opcode().family == Family::Evex;
    file.encodable(if file == File::Vector { is_evex } else { form.encoding.is_extendable }).into()
}

/// What the assembler's `Parameter` holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Parameter {
    kind: Kind,
    allowed: u64,
    is_pair: bool,
    access: Access,
    presence: Presence,
}

impl Parameter {
    fn new(form: &Form, index: OperandIndex) -> Self {
        let operand = &form[index];
        Self {
            kind: Kind { field: None, ..operand.kind },
            allowed: operand.registers.map_or_else(|| encodable(form, File::Gpr), |registers| registers.allowed),
            is_pair: operand.is_pair(),
            access: operand.access,
            presence: form.presence(index),
        }
    }

    fn tokens(self) -> TokenStream {
        let Self { kind: Kind { takes, register, bytes, alignment, place, .. }, is_pair, .. } = self;
        let (kind, register, allowed) = (variant(takes), variant(register), hex(self.allowed));
        let (bytes, alignment, place) = (number(bytes), number(alignment), number(place));
        let (access, presence) = (variant(self.access), variant(self.presence));
        quote!(Parameter {
            kind: #kind,
            register: #register,
            allowed: #allowed,
            pair: #is_pair,
            bytes: #bytes,
            alignment: #alignment,
            access: #access,
            presence: #presence,
            place: #place,
        })
    }
}

/// What the assembler's `Signature` holds.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Signature<'a> {
    parameters: Vec<usize>,
    effects: &'a Effects,
    decorations: Decoration,
    addressing: Addressing,
    notation: Notation,
    marker: Marker,
    memory_suffix: &'static str,
}

impl<'a> Signature<'a> {
    fn new(form: &'a Form, parameters: Vec<usize>) -> Self {
        let text = &form.encoding.text;
        Self {
            parameters,
            effects: &form.effects,
            decorations: form.decorations(),
            addressing: form.encoding.addressing,
            notation: text.notation,
            marker: text.marker,
            memory_suffix: text.memory_suffix,
        }
    }

    /// It names only the fields that differ from those of `Signature::PLAIN`.
    fn tokens(&self) -> TokenStream {
        let Self { effects, addressing, notation, marker, memory_suffix, .. } = *self;
        let Effects { reads, writes, undefined, is_conditional, .. } = *effects;
        let Decoration { masking, embedded, broadcast, .. } = self.decorations;
        let parameters = self.parameters.iter().map(|&index| parameter_name(index));
        let mut fields = vec![quote!(parameters: &[#(#parameters),*])];
        if reads | writes | undefined != 0 {
            let [reads, writes, undefined] = [reads, writes, undefined].map(|bits| hex(bits.into()));
            fields.push(quote!(flags: FlagEffects::new(#reads, #writes, #undefined, #is_conditional)));
        }
        fields.extend(effects.flow.map(variant).map(|flow| quote!(flow: Some(#flow))));
        let mut field = |differs: bool, name: TokenStream, value: TokenStream| {
            fields.extend(differs.then(|| quote!(#name: #value)));
        };
        let (distinct, broadcast_bytes) = (distinct(&effects.distinct), number(broadcast));
        field(masking != Masking::None, quote!(masking), variant(masking));
        field(embedded != Embedded::None, quote!(embedded), variant(embedded));
        field(notation != Notation::None, quote!(notation), variant(notation));
        field(broadcast != 0, quote!(broadcast), quote!(#broadcast_bytes));
        field(effects.is_unbounded, quote!(unbounded), quote!(true));
        field(effects.cancels, quote!(cancels), quote!(true));
        field(effects.has_truth_table, quote!(has_truth_table), quote!(true));
        field(distinct != Distinct::None, quote!(distinct), variant(distinct));
        field(addressing != Addressing::Any, quote!(addressing), variant(addressing));
        field(marker != Marker::None, quote!(marker), variant(marker));
        field(!memory_suffix.is_empty(), quote!(memory_suffix), quote!(#memory_suffix));
        quote!(Signature { #(#fields,)* ..Signature::PLAIN })
    }
}

fn distinct(pairs: &[(OperandIndex, OperandIndex)]) -> Distinct {
    let operands = pairs.iter().flat_map(|&(first, second)| [first, second]).collect::<HashSet<_>>().len();
    match pairs.len() {
        0 => Distinct::None,
        count if count == operands * (operands - 1) / 2 => Distinct::All,
        _ => Distinct::Destination,
    }
}

/// A call of one of the assembler's `const fn`s that make an `Encoding`.
fn encoding(form: &Form) -> String {
    const MOD_REGISTER: u8 = 0b11 << 6;
    const ADDRESS_BYTES: u16 = 8;
    let opcode = form.opcode();
    let big_endian = |bytes: &[u8]| bytes.iter().fold(0, |value, &byte| value << 8 | u64::from(byte));
    let rm = form.argument(Field::Rm);
    let escape = if opcode.family == Family::Legacy { opcode.escape() } else { &[] };
    let modrm = rm.map(|_| MOD_REGISTER | opcode.digit.unwrap_or(0) << 3);
    let bytes = [escape, &opcode.bytes, modrm.as_slice()].concat();
    let has_address = form.operands.iter().any(|operand| operand.kind.takes == ParameterKind::Offset);
    let immediate = form.trailers().map(Trailer::bytes).sum::<u16>() + u16::from(has_address) * ADDRESS_BYTES;
    let (prefixes, w) = (big_endian(&opcode.prefixes), u8::from(opcode.w == Some(true)));
    let (len, bytes) = (bytes.len(), big_endian(&bytes));
    let (map, length) = (opcode.map, opcode.length.field().unwrap_or(0));
    let mut call = match opcode.family {
        Family::Legacy => format!("legacy({prefixes:#04X}, {w}, {bytes:#04X}, {len}, {immediate})"),
        Family::Vex => format!("vex({length}, {prefixes:#04X}, {map}, {w}, {bytes:#04X}, {len}, {immediate})"),
        Family::Evex => {
            let scales = (form.encoding.disp8_scale, form.decorations().broadcast.max(1));
            format!("evex({length}, {prefixes:#04X}, {map}, {w}, {bytes:#04X}, {immediate}, {scales:?})")
        }
    };
    let is_byte = |operand: Option<&Operand>| operand.is_some_and(|it| it.kind.register == RegisterKind::Gpr8);
    let (byte_reg, byte_rm) = (is_byte(form.argument(Field::Reg)), is_byte(rm.or(form.argument(Field::Opcode))));
    if byte_reg || byte_rm {
        call += &format!(".byte_registers({byte_reg}, {byte_rm})");
    }
    if opcode.nd || opcode.nf {
        call += &format!(".apx({}, {})", opcode.nd, opcode.nf);
    }
    if let Some(code) = opcode.scc {
        call += &format!(".conditional({code})");
    }
    if opcode.family == Family::Legacy && !form.encoding.is_extendable {
        call += ".without_rex2()";
    }
    if is_irregular(form) {
        call += ".irregular()";
    }
    call
}

/// Whether the encoder's fast paths cannot take the form: operands of the right types can still be wrong, or it has a
/// field that they do not write.
fn is_irregular(form: &Form) -> bool {
    use ParameterKind::{Offset, Relative, VectorMemory};
    let is_narrowed = |operand: &Operand| {
        let is_short = |allowed| allowed != encodable(form, operand.file());
        operand.kind.takes.takes_register() && operand.registers.is_some_and(|registers| is_short(registers.allowed))
    };
    let is_special = |operand: &Operand| matches!(operand.kind.takes, VectorMemory | Offset | Relative);
    let is_store = form.arguments().next().is_some_and(|first| first.kind.field == Some(Field::Rm));
    !form.effects.distinct.is_empty()
        || form.encoding.addressing != Addressing::Any
        || form.opcode().prefixes == [REX2]
        || (is_store && form.decorations().embedded != Embedded::None)
        || form.arguments().any(|operand| is_narrowed(operand) || is_special(operand))
}
