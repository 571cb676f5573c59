//! The names of the system registers.
//!
//! `system_registers.txt` has each as `NAME=op0.op1.CRn.CRm.op2`, in the order of their encodings, with `r` after one
//! that can only be read and `w` after one that can only be written.

use proc_macro2::TokenStream;
use quote::quote;

use crate::generate::tokens::{array, number};

pub fn generate() -> TokenStream {
    let read = |entry: &'static str| {
        let (name, encoding) = entry.split_once('=')?;
        let directions: u8 = if encoding.ends_with('r') {
            1
        } else if encoding.ends_with('w') {
            2
        } else {
            3
        };
        let mut fields = encoding.trim_end_matches(['r', 'w']).split('.');
        let add = |bits: u16, width: u32| {
            Some(bits << width | fields.next()?.parse().ok().filter(|&field: &u16| field >> width == 0)?)
        };
        Some(([2, 3, 4, 4, 3].into_iter().try_fold(0, add)?, name, directions))
    };
    let entries = include_str!("system_registers.txt").split_ascii_whitespace();
    let mut registers: Vec<_> =
        entries.map(|entry| read(entry).unwrap_or_else(|| panic!("`{entry}` is no system register"))).collect();
    registers.sort_by_key(|register| register.0);
    let mut by_name: Vec<_> = (0..registers.len()).collect();
    by_name.sort_by_cached_key(|&index| registers[index].1.to_ascii_uppercase());

    let rows: Vec<_> = registers.iter().map(|(bits, name, directions)| quote!((#bits, #name, #directions))).collect();
    let mut tokens = array("REGISTERS", quote!((u16, &str, u8)), &rows);
    tokens.extend(array("BY_NAME", quote!(u16), &by_name.into_iter().map(number).collect::<Vec<_>>()));
    tokens
}
