//! What a form does with FPCR, FPSR and FPMR, which follows from its mnemonic and syntax.

/// The bits of `opsmith_aarch64::flags`, above N, Z, C and V.
const FPCR: u8 = 16;
const FPSR: u8 = 32;
const FPMR: u8 = 64;

const FLOAT_PREFIXES: [&str; 4] = ["f", "bf", "scvtf", "ucvtf"];
const SATURATING_PREFIXES: [&str; 4] = ["sq", "uq", "suq", "usq"];
/// They only look like floating-point arithmetic.
const MOVE_BITS: [&str; 10] = ["fmov", "fcpy", "fdup", "fcsel", "fexpa", "firstp", "bfc", "bfi", "bfm", "bfxil"];
/// FPCR.AH decides what they do to a NaN, but they raise nothing.
const CHANGE_SIGN: [&str; 3] = ["fabs", "fneg", "ftssel"];

/// The registers that are read and those that are written. The bits of FPSR are sticky, so a writer also reads it.
pub fn environment(mnemonic: &str, template: &str) -> (u8, u8) {
    let starts_with = |prefixes: &[&str]| prefixes.iter().any(|prefix| mnemonic.starts_with(prefix));
    if starts_with(&SATURATING_PREFIXES) {
        // Only NEON records saturation.
        let is_neon = ["%v", "%b", "%h", "%s", "%d"].iter().any(|letter| template.starts_with(letter));
        return if is_neon { (FPSR, FPSR) } else { (0, 0) };
    }
    if !starts_with(&FLOAT_PREFIXES) || MOVE_BITS.contains(&mnemonic) {
        return (0, 0);
    }
    // Arithmetic into ZA raises no exception.
    let status = if CHANGE_SIGN.contains(&mnemonic) || template.starts_with("za") { 0 } else { FPSR };
    let has_fp8 = [".b", ".2b", ".4b", ".8b", ".16b"].iter().any(|arrangement| template.contains(arrangement));
    (FPCR | status | if has_fp8 { FPMR } else { 0 }, status)
}
