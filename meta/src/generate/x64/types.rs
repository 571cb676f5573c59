//! The Rust types that stand for operands.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use crate::generate::tokens::ident;
use crate::model::Enumeration;
use crate::model::x64::{Decoration, Embedded, Family, File, Form, Masking, Operand, ParameterKind, RegisterKind};

/// The assembler's type for such a register. For general, xmm and ymm registers, it holds the first 16.
pub fn register_type(kind: RegisterKind) -> &'static str {
    match kind {
        RegisterKind::Control => "ControlReg",
        RegisterKind::Debug => "DebugReg",
        _ => kind.name(),
    }
}

/// The tuple of marker types that says what each argument of `new` may be.
pub fn slots(form: &Form) -> TokenStream {
    let arguments = form.written().filter(|(operand, _)| operand.kind.takes.is_argument());
    let slots = arguments.map(|(operand, decoration)| slot(form, operand, decoration));
    quote!((#(#slots,)*))
}

fn slot(form: &Form, operand: &Operand, decoration: Decoration) -> TokenStream {
    let is_extended = match operand.kind.register {
        RegisterKind::Xmm | RegisterKind::Ymm => form.opcode().family == Family::Evex,
        kind => kind.file() == File::Gpr && form.encoding.is_extendable,
    };
    let register = ident(&format!("{}{}", register_type(operand.kind.register), if is_extended { "Ex" } else { "" }));
    let sized = |prefix: &str| ident(&format!("{prefix}{}", 8 * operand.kind.bytes)).into_token_stream();
    let slot = match operand.kind.takes {
        ParameterKind::RegisterOrMemory if decoration.broadcast != 0 => quote!(RmBcst<#register>),
        ParameterKind::RegisterOrMemory => quote!(Rm<#register>),
        ParameterKind::Memory => quote!(Mem),
        ParameterKind::VectorMemory => quote!(Vsib<#register>),
        ParameterKind::Offset => quote!(Moffs),
        ParameterKind::Relative => quote!(Rel),
        ParameterKind::DefaultFlags => quote!(DefaultFlags),
        ParameterKind::Immediate => sized("Imm"),
        ParameterKind::Unsigned => sized("u"),
        ParameterKind::SignExtended => sized("i"),
        _ => quote!(#register),
    };
    let slot = match decoration.embedded {
        Embedded::None => slot,
        Embedded::Sae => quote!(Sae<#slot>),
        Embedded::Rounding => quote!(Er<#slot>),
    };
    match decoration.masking {
        Masking::None => slot,
        Masking::Plain => quote!(K<#slot>),
        Masking::MergingOrZeroing | Masking::Selecting => quote!(Kz<#slot>),
        Masking::Required => quote!(MustK<#slot>),
    }
}
