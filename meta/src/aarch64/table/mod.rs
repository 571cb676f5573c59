//! The instructions: a folder for each Cargo feature, and in it a file for each extension.
//!
//! A constant such as `ADDSUB_IMM` is the diagram of the encoding class of that name in the manual's index by encoding.

mod base;
mod neon;
mod sme;
mod sve;
mod system;

use super::dsl::{XS, *};
use super::features::{XS as FEAT_XS, *};
use crate::model::features::{BASE, Requirement};

type File = fn(&mut Lines);

pub const GROUPS: [(Option<&str>, &[File]); 5] = [
    (None, base::FILES),
    (Some("system"), system::FILES),
    (Some("neon"), neon::FILES),
    (Some("sve"), sve::FILES),
    (Some("sme"), sme::FILES),
];

/// Their forms with two operands are rare, so the methods with three have the plain name.
#[rustfmt::skip]
pub const PLAIN_ARITIES: &[(&str, usize)] = &[
    ("add", 3), ("sub", 3), ("fadd", 3), ("fsub", 3), ("bic", 3), ("orr", 3),
    ("addp", 3), ("faddp", 3), ("fmaxp", 3), ("fminp", 3), ("fmaxnmp", 3), ("fminnmp", 3),
];

pub fn lines() -> Lines {
    let mut lines = Lines::default();
    for (group, files) in GROUPS {
        lines.group = group;
        files.iter().for_each(|file| file(&mut lines));
    }
    lines
}
