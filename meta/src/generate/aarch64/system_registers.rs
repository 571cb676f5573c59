//! Writes the names of the system registers.

use proc_macro2::TokenStream;
use quote::quote;

use crate::generate::tokens::{array, number, sort_by_number};
use crate::model::aarch64::SystemRegister;

/// The registers in the order of their encodings, and their indices in the order of their names.
pub fn tables(registers: &[SystemRegister]) -> TokenStream {
    let mut registers: Vec<_> = registers.iter().collect();
    sort_by_number(&mut registers, &|register| register.encoding.into());
    let mut by_name: Vec<_> = (0..registers.len()).collect();
    by_name.sort_by_cached_key(|&index| registers[index].name.to_ascii_uppercase());

    let row = |&&SystemRegister { name, encoding, is_readable, is_writable }: &&SystemRegister| {
        let directions = match (is_readable, is_writable) {
            (true, true) => quote!(READ | WRITE),
            (true, false) => quote!(READ),
            (false, _) => quote!(WRITE),
        };
        quote!((#encoding, #name, #directions))
    };
    let mut tokens = array("REGISTERS", quote!((u16, &str, u8)), &registers.iter().map(row).collect::<Vec<_>>());
    tokens.extend(array("BY_NAME", quote!(u16), &by_name.into_iter().map(number).collect::<Vec<_>>()));
    tokens
}
