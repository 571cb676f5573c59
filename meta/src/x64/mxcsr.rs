//! Which vector instructions use MXCSR. It follows from the operation, so the table does not repeat it on each line.

use super::dsl::{File, MXCSR_CONTROL, MXCSR_EXCEPTIONS};
use super::form::Form;

/// How the mnemonics begin, without their `v`, of the operations that can raise a floating-point exception.
const RAISING: &[&str] = &[
    "add", "cmp", "com", "cvt", "div", "dp", "fcm", "fixup", "fm", "fnm", "getexp", "getmant", "hadd", "hsub", "max",
    "min", "mul", "range", "reduce", "rndscale", "round", "scalef", "sqrt", "sub", "ucom",
];

/// Those among them that only move data, are always exact, or have a fixed rounding mode.
const INDEPENDENT: &[&str] = &["compress", "cvtdq2pd", "cvtne", "cvtpi2pd", "cvtudq2pd", "dpph"];

/// Operations on the formats for machine learning, such as bf16 and hf8, ignore MXCSR.
const SMALL_FORMATS: &[&str] = &["bf", "hf"];

/// These raise nothing, but heed the bits for denormal numbers.
const CONTROLLED: &[&str] = &["fpclasspd", "fpclassps", "fpclasssd", "fpclassss", "rcp14", "rsqrt14"];

pub fn declare(mut form: Form) -> Form {
    let operation = form.mnemonic.strip_prefix('v').unwrap_or(&form.mnemonic);
    let is = |beginnings: &[&str]| beginnings.iter().any(|beginning| operation.starts_with(beginning));
    let has_operand = |file| form.operands.iter().any(|operand| operand.ty.has_register() && operand.ty.file == file);
    // A double holds every 32-bit integer.
    let is_exact = is(&["cvtsi2sd", "cvtusi2sd"]) && form.encoding.w != Some(true);
    let is_small = SMALL_FORMATS.iter().any(|format| operation.contains(format));
    let raises = has_operand(File::Vector) && is(RAISING) && !is(INDEPENDENT) && !is_exact && !is_small;
    let flags = &mut form.traits.flags;
    if raises {
        *flags = flags.reads(MXCSR_CONTROL).updates(MXCSR_EXCEPTIONS);
    } else if is(CONTROLLED) {
        *flags = flags.reads(MXCSR_CONTROL);
    }
    form
}
