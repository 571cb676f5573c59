//! Writes the forms as the types and tables that `opsmith-x64` includes.

use std::collections::{BTreeMap, HashMap};

use proc_macro2::TokenStream;
use quote::quote;

use super::dsl::{self, Embedded, Family, File, ImmediateField, Kind, Masking, Operand};
use super::form::{Field, Form, Traits};
use super::{builder, intel};
use crate::GeneratedFile;
use crate::generate::forms::{alias_type, form_type, spellings};
use crate::generate::tokens::{Shared, array, hex, ident, number};

/// The register slots of an instruction, as in the assembler's `body` module.
const REG: u8 = 0;
const RM: u8 = 1;
const INDEX: u8 = 2;
const VVVV: u8 = 3;
const MASK: u8 = 4;
const IS4: u8 = 5;

/// The builder is written if the `whole` table is given.
pub fn files(all: &[&Form], whole: Option<&[Form]>) -> Vec<GeneratedFile> {
    let mut tables = Tables::new();
    let mut types = TokenStream::new();
    let mut slot_lists = HashMap::new();
    let mut indices = HashMap::new();
    let (aliases, forms): (Vec<&Form>, Vec<&Form>) = all.iter().partition(|form| form.alias_of.is_some());
    let mut forms_by_spelling: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    let mut intel_spellings = BTreeMap::new();
    let mut spell = |form: &Form, index: usize| {
        intel::spell(form, index, &mut intel_spellings);
        for spelling in form.spellings.iter().chain([&form.mnemonic]) {
            forms_by_spelling.entry(spelling.clone()).or_default().push(index);
        }
    };
    for (index, form) in forms.iter().enumerate() {
        let (name, syntax, encoding) = (form.name(), form.manual_syntax(), form.manual_encoding());
        let signature = tables.add(form, &name, &syntax, &encoding);
        let slots = slot_lists.entry(signature).or_insert_with(|| slots(form));
        types.extend(form_type(&name, &manual_row(form, &syntax, &encoding), form.source, slots, index));
        spell(form, index);
        indices.insert(name, index);
    }
    for alias in aliases {
        let original = alias.name_with(alias.alias_of.as_deref().unwrap_or_default());
        let row = manual_row(alias, &alias.manual_syntax(), &alias.manual_encoding());
        types.extend(alias_type(&alias.name(), &original, &row, alias.source));
        spell(alias, indices[&original]);
    }
    let flags = dsl::FLAG_NAMES.map(|(name, bit)| {
        let (doc, name, bit) = (format!(" The flag {name}."), ident(name), hex(bit.into()));
        quote!(#[doc = #doc] pub const #name: u32 = #bit;)
    });
    let flag_names =
        dsl::FLAG_NAMES.map(|(name, _)| ident(name)).into_iter().map(|name| quote!((stringify!(#name), #name)));
    let flags = quote! {
        #(#flags)*
        /// Each flag with its name.
        pub const NAMES: &[(&str, u32)] = &[#(#flag_names),*];
    };
    let index = |form: &Form| indices.get(&form.name_with(form.alias_of.as_ref().unwrap_or(&form.mnemonic))).copied();
    let builder = whole.map(|whole| builder::file(whole.iter().map(|form| (form, index(form))), &forms));
    let files = [
        GeneratedFile::new("features.rs", crate::generate::features::generate(dsl::ALL, dsl::PROFILES)),
        GeneratedFile::new("flags.rs", flags),
        GeneratedFile::new("forms.rs", types),
        GeneratedFile::new("tables.rs", tables.tokens().into_iter().chain(avx_twins(&forms)).collect()),
        GeneratedFile::new("spellings.rs", spellings(&forms_by_spelling)),
        GeneratedFile::new("intel.rs", intel::table(&forms)),
        GeneratedFile::new("intel_spellings.rs", spellings(&intel_spellings)),
    ];
    files.into_iter().chain(builder).collect()
}

/// Each SSE form with the VEX form that does the same to an xmm register.
fn avx_twins(forms: &[&Form]) -> TokenStream {
    let mut by_mnemonic: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, form) in forms.iter().enumerate() {
        if form.encoding.family == Family::Vex && form.encoding.length_field().unwrap_or(0) == 0 {
            by_mnemonic.entry(&form.mnemonic[1..]).or_default().push(index);
        }
    }
    let rm = |form: &Form| form.argument(Field::Rm).map(|operand| operand.ty);
    let reg = |form: &Form| form.argument(Field::Reg).map(|operand| operand.ty);
    let is_sse = |form: &Form| {
        form.encoding.family == Family::Legacy && form.operands.iter().all(|operand| operand.ty.file != File::Mm)
    };
    let twins = forms.iter().enumerate().filter(|(_, form)| is_sse(form)).filter_map(|(index, form)| {
        let candidates = by_mnemonic.get(form.mnemonic.as_str())?.iter().filter(|&&twin| rm(forms[twin]) == rm(form));
        let candidates = candidates.filter(|&&twin| reg(forms[twin]) == reg(form));
        // Only the variable blends changed their opcode.
        let twin = candidates.min_by_key(|&&twin| forms[twin].encoding.opcode != form.encoding.opcode)?;
        let is_same_kind = forms[*twin].mnemonic.starts_with('v')
            && form.arguments().any(|operand| operand.ty.file == File::Vector || form.mnemonic.ends_with("mxcsr"));
        let (index, twin) = (number(index), number(*twin));
        is_same_kind.then(|| quote!((#index, #twin)))
    });
    array("AVX_TWINS", quote!((u16, u16)), &twins.collect::<Vec<_>>())
}

fn manual_row(form: &Form, syntax: &str, encoding: &str) -> String {
    let features = form.features.to_string();
    format!("`{syntax}`: `{encoding}`{}{features}", if features.is_empty() { "" } else { ", " })
}

/// An operand with all that the form adds to it: its place, its registers and its alignment.
type Parameter = (Operand, u8, u32, u16);

struct Tables {
    parameters: Shared<Parameter>,
    signatures: Shared<(Vec<usize>, Traits)>,
    requirements: Shared<String>,
    mnemonics: Shared<String>,
    rows: Vec<TokenStream>,
    names: Vec<String>,
    manual: Vec<String>,
}

impl Tables {
    fn new() -> Self {
        Self {
            parameters: Shared::new(),
            signatures: Shared::new(),
            requirements: Shared::new(),
            mnemonics: Shared::new(),
            rows: Vec::new(),
            names: Vec::new(),
            manual: Vec::new(),
        }
    }

    /// Adds the form's row, and returns the index of its signature.
    fn add(&mut self, form: &Form, name: &str, syntax: &str, manual_encoding: &str) -> usize {
        let places = assign_places(form).expect("validation has found room for the operands");
        let parameters = form.operands.iter().zip(places).map(|(operand, place)| {
            let key = (*operand, place, form.allowed(operand), form.alignment(operand));
            self.parameters.index(key, || parameter(key))
        });
        let parameters: Vec<usize> = parameters.collect();
        let signature_index = self.signatures.index((parameters.clone(), form.traits), || signature(form, &parameters));
        let (features, mnemonic) = (&form.features, &form.mnemonic);
        let requirement = number(self.requirements.index(features.to_string(), || quote!(#features)));
        let mnemonic = number(self.mnemonics.index(mnemonic.clone(), || quote!(#mnemonic)));
        let (encoding, signature) = (encoding(form), number(signature_index));
        self.rows.push(quote!(Row(#encoding, #mnemonic, #signature, #requirement)));
        self.names.push(name.into());
        self.manual.push(format!("{syntax}: {manual_encoding}"));
        signature_index
    }

    fn tokens(&self) -> TokenStream {
        let mut tokens = TokenStream::new();
        for (index, parameter) in self.parameters.entries().iter().enumerate() {
            let name = parameter_name(index);
            tokens.extend(quote!(const #name: Parameter = #parameter;));
        }
        tokens.extend([
            array("SIGNATURES", quote!(Signature), self.signatures.entries()),
            array("REQUIREMENTS", quote!(Requirement<Feature>), self.requirements.entries()),
            array("MNEMONICS", quote!(&str), self.mnemonics.entries()),
            array("ROWS", quote!(Row), &self.rows),
            array("NAMES", quote!(&str), &self.names),
            array("MANUAL", quote!(&str), &self.manual),
        ]);
        tokens
    }
}

/// For each operand, its register slot or the byte offset of its immediate. `None` if the slots run out.
pub fn assign_places(form: &Form) -> Option<Vec<u8>> {
    let fields = form.fields();
    let slot = |field: &Field| match field {
        Field::Reg => Some(REG),
        Field::Vvvv => Some(VVVV),
        Field::Rm | Field::Opcode => Some(RM),
        Field::Is4 => Some(IS4),
        Field::Immediate | Field::Offset => None,
    };
    // Implicit registers have virtual values too, and take the slots that are left. Those of an address never are.
    let mut taken: Vec<u8> = fields.iter().filter_map(slot).chain([RM, INDEX]).collect();
    taken.extend((form.masking() != Masking::None).then_some(MASK));
    let mut free = (REG..=IS4).filter(|slot| !taken.contains(slot));
    let mut fields = fields.iter();
    let mut immediate_bytes = 0;
    let place = |operand: &Operand| match operand.ty.kind {
        Kind::Fixed => free.next(),
        Kind::Pointed | Kind::One | Kind::State => Some(0),
        _ => Some(slot(fields.next()?).unwrap_or_else(|| {
            immediate_bytes += operand.ty.size.bytes() as u8;
            immediate_bytes - operand.ty.size.bytes() as u8
        })),
    };
    form.operands.iter().map(place).collect()
}

fn variant(value: impl std::fmt::Debug) -> proc_macro2::Ident {
    ident(&format!("{value:?}"))
}

fn parameter_name(index: usize) -> proc_macro2::Ident {
    ident(&format!("P{index}"))
}

fn parameter((operand, place, allowed, alignment): Parameter) -> TokenStream {
    let ty = operand.ty;
    let (kind, access, presence) = (variant(ty.kind), variant(operand.access), variant(operand.presence));
    let (register, allowed) = (ident(ty.register_kind()), hex(allowed.into()));
    let (bytes, alignment, place) = (number(ty.size.bytes()), number(alignment), number(place));
    let pair = ty.file == File::MaskPair;
    quote!(Parameter {
        kind: ParameterKind::#kind,
        register: RegisterKind::#register,
        allowed: #allowed,
        pair: #pair,
        bytes: #bytes,
        alignment: #alignment,
        access: Access::#access,
        presence: Presence::#presence,
        place: #place,
    })
}

fn signature(form: &Form, parameters: &[usize]) -> TokenStream {
    let Traits { flags, flow, unbounded, distinct, broadcast, embedded, notation, marker, addressing, memory_suffix } =
        form.traits;
    let plain = Traits::default();
    let parameters = parameters.iter().map(|&index| parameter_name(index));
    let mut fields = vec![quote!(parameters: &[#(#parameters),*])];
    let mut field = |differs: bool, tokens: TokenStream| fields.extend(differs.then_some(tokens));
    let [read, written, undefined] = [flags.read, flags.written, flags.undefined].map(|bits| hex(bits.into()));
    let conditional = flags.conditional;
    field(flags != plain.flags, quote!(flags: FlagEffects::new(#read, #written, #undefined, #conditional)));
    let flow_variant = flow.map(variant);
    field(flow.is_some(), quote!(flow: Some(Flow::#flow_variant)));
    let (masking, embedded_variant, notation_variant) = (variant(form.masking()), variant(embedded), variant(notation));
    field(form.masking() != Masking::None, quote!(masking: Masking::#masking));
    field(embedded != plain.embedded, quote!(embedded: Embedded::#embedded_variant));
    field(notation != plain.notation, quote!(notation: Notation::#notation_variant));
    let broadcast_bytes = number(broadcast);
    field(broadcast != 0, quote!(broadcast: #broadcast_bytes));
    field(unbounded, quote!(unbounded: true));
    let [distinct_variant, marker_variant, addressing_variant] =
        [variant(distinct), variant(marker), variant(addressing)];
    field(distinct != plain.distinct, quote!(distinct: Distinct::#distinct_variant));
    field(addressing != plain.addressing, quote!(addressing: Addressing::#addressing_variant));
    field(marker != plain.marker, quote!(marker: Marker::#marker_variant));
    field(!memory_suffix.is_empty(), quote!(memory_suffix: #memory_suffix));
    quote!(Signature { #(#fields,)* ..Signature::PLAIN })
}

fn encoding(form: &Form) -> TokenStream {
    let encoding = &form.encoding;
    let big_endian = |bytes: &[u8]| hex(bytes.iter().fold(0, |value, &byte| value << 8 | u64::from(byte)));
    let rm = form.argument(Field::Rm);
    let escape = if encoding.family == Family::Legacy { encoding.escape() } else { &[] };
    let modrm = rm.map(|_| 0xC0 | encoding.digit.unwrap_or(0) << 3);
    let opcode = [escape, &encoding.opcode, modrm.as_slice()].concat();
    let field_bytes = |field: &ImmediateField| match *field {
        ImmediateField::Immediate(bytes) | ImmediateField::CodeOffset(bytes) => bytes,
        ImmediateField::Is4 | ImmediateField::OperandSized => 1,
    };
    let offset_bytes = if form.arguments().any(|operand| operand.ty.kind == Kind::Offset) { 8 } else { 0 };
    let immediate = number(encoding.immediates.iter().map(field_bytes).sum::<u16>() + offset_bytes);
    let (prefixes, w) = (big_endian(&encoding.prefixes), number(u8::from(encoding.w == Some(true))));
    let (opcode_len, opcode) = (number(opcode.len()), big_endian(&opcode));
    let (map, length) = (number(encoding.map), number(encoding.length_field().unwrap_or(0)));
    let mut tokens = match encoding.family {
        Family::Legacy => quote!(legacy(#prefixes, #w, #opcode, #opcode_len, #immediate)),
        Family::Vex => quote!(vex(#length, #prefixes, #map, #w, #opcode, #opcode_len, #immediate)),
        Family::Evex => {
            // Only vector instructions scale their displacement.
            let is_promoted = encoding.l.is_some();
            let scale = number(
                form.disp8
                    .or(is_promoted.then_some(1))
                    .or(rm.map(|operand| operand.ty.size.bytes()))
                    .unwrap_or(1)
                    .max(1),
            );
            let broadcast = number(form.traits.broadcast.max(1));
            quote!(evex(#length, #prefixes, #map, #w, #opcode, #immediate, (#scale, #broadcast)))
        }
    };
    let is_byte =
        |operand: Option<&Operand>| operand.is_some_and(|op| op.ty.has_register() && op.ty.register_kind() == "Gpr8");
    let (byte_reg, byte_rm) = (is_byte(form.argument(Field::Reg)), is_byte(rm.or(form.argument(Field::Opcode))));
    tokens.extend((byte_reg || byte_rm).then(|| quote!(.byte_registers(#byte_reg, #byte_rm))));
    let (nd, nf) = (encoding.nd, encoding.nf);
    tokens.extend((nd || nf).then(|| quote!(.apx(#nd, #nf))));
    tokens.extend(encoding.scc.map(number).map(|code| quote!(.conditional(#code))));
    tokens.extend((encoding.family == Family::Legacy && !form.is_extendable()).then(|| quote!(.without_rex2())));
    tokens.extend(form.is_irregular().then(|| quote!(.irregular())));
    tokens
}

/// The tuple of marker types that says what each argument of `new` may be.
fn slots(form: &Form) -> TokenStream {
    let rounded = form.rounded_argument();
    let slots = form.arguments().enumerate().map(|(position, operand)| {
        let ty = operand.ty;
        let ending = match ty.file {
            File::Vector if ty.register.bytes() < 64 && form.encoding.family == Family::Evex => "Ex",
            File::Gpr if form.is_extendable() => "Ex",
            File::Control | File::Debug => "Reg",
            _ => "",
        };
        let register = ident(&format!("{}{ending}", ty.register_kind()));
        let sized = |prefix: &str| ident(&format!("{prefix}{}", 8 * ty.size.bytes()));
        let mut slot = match ty.kind {
            Kind::RegisterOrMemory if form.traits.broadcast != 0 => quote!(RmBcst<#register>),
            Kind::RegisterOrMemory => quote!(Rm<#register>),
            Kind::Memory => quote!(Mem),
            Kind::VectorMemory => quote!(Vsib<#register>),
            Kind::Offset => quote!(Moffs),
            Kind::Relative => quote!(Rel),
            Kind::DefaultFlags => quote!(DefaultFlags),
            Kind::Immediate => quote::ToTokens::into_token_stream(sized("Imm")),
            Kind::Unsigned => quote::ToTokens::into_token_stream(sized("u")),
            Kind::SignExtended => quote::ToTokens::into_token_stream(sized("i")),
            _ => quote!(#register),
        };
        if rounded == Some(position) {
            slot = if form.traits.embedded == Embedded::Sae { quote!(Sae<#slot>) } else { quote!(Er<#slot>) };
        }
        match operand.masking {
            Masking::None => slot,
            Masking::Plain => quote!(K<#slot>),
            Masking::MergingOrZeroing | Masking::Selecting => quote!(Kz<#slot>),
            Masking::Required => quote!(MustK<#slot>),
        }
    });
    quote!((#(#slots,)*))
}
