//! The names of the system registers.
//!
//! `system_registers.txt` has each as `NAME=op0.op1.CRn.CRm.op2`, in the order of their encodings, with `r` after one
//! that can only be read and `w` after one that can only be written.

use crate::model::aarch64::SystemRegister;

/// The widths of op0, op1, CRn, CRm and op2.
const FIELD_BITS: [u32; 5] = [2, 3, 4, 4, 3];

pub fn all() -> Vec<SystemRegister> {
    let read = |entry: &'static str| {
        let (name, encoding) = entry.split_once('=')?;
        let (is_readable, is_writable) = (!encoding.ends_with('w'), !encoding.ends_with('r'));
        let mut fields = encoding.trim_end_matches(['r', 'w']).split('.');
        let add = |bits: u16, width: u32| {
            Some(bits << width | fields.next()?.parse().ok().filter(|&field: &u16| field >> width == 0)?)
        };
        Some(SystemRegister { name, encoding: FIELD_BITS.into_iter().try_fold(0, add)?, is_readable, is_writable })
    };
    let entries = include_str!("system_registers.txt").split_ascii_whitespace();
    entries.map(|entry| read(entry).unwrap_or_else(|| panic!("`{entry}` is no system register"))).collect()
}
