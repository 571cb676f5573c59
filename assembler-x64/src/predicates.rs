//! The comparisons whose immediate is written as a part of the mnemonic, as in `cmpltps`.

use crate::table::FormId;

#[rustfmt::skip]
const FLOAT: [&str; 32] = [
    "eq", "lt", "le", "unord", "neq", "nlt", "nle", "ord", "eq_uq", "nge", "ngt", "false", "neq_oq", "ge", "gt", "true",
    "eq_os", "lt_oq", "le_oq", "unord_s", "neq_us", "nlt_uq", "nle_uq", "ord_s",
    "eq_us", "nge_uq", "ngt_uq", "false_os", "neq_os", "ge_oq", "gt_oq", "true_us",
];

/// The manual has no names for 3 and 7.
const INTEGER: [&str; 7] = ["eq", "lt", "le", "", "neq", "nlt", "nle"];

/// The names of a comparison's immediates, by value.
fn names(form: FormId) -> &'static [&'static str] {
    match form.mnemonic() {
        _ if form.is_legacy() => &FLOAT[..8],
        mnemonic if mnemonic.starts_with("vpcmp") => &INTEGER,
        _ => &FLOAT,
    }
}

/// Splits a mnemonic where the predicate goes.
pub(crate) fn split(mnemonic: &str) -> Option<(&str, &str)> {
    Some(mnemonic.split_at(mnemonic.as_bytes().array_windows().position(|letters| letters == b"cmp")? + "cmp".len()))
}

pub(crate) fn name(form: FormId, value: u32) -> Option<&'static str> {
    names(form).get(value as usize).copied().filter(|name| !name.is_empty())
}

#[cfg(feature = "text")]
pub(crate) fn value(form: FormId, name: &str) -> Option<u8> {
    /// The first sixteen with their ordering and signalling spelled out.
    #[rustfmt::skip]
    const LONG: [&str; 16] = [
        "eq_oq", "lt_os", "le_os", "unord_q", "neq_uq", "nlt_us", "nle_us", "ord_q",
        "eq_uq", "nge_us", "ngt_us", "false_oq", "neq_oq", "ge_os", "gt_os", "true_uq",
    ];
    let names = names(form);
    let long = if names.len() == FLOAT.len() { &LONG[..] } else { &[] };
    let position = |names: &[&str]| names.iter().position(|known| *known == name && !name.is_empty());
    position(names).or_else(|| position(long)).map(|value| value as u8)
}
