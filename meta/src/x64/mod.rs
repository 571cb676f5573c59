//! x86-64.

mod dsl;
mod expand;
mod form;
mod generate;
mod table;
mod validate;

use crate::{GeneratedFile, TableError};

/// Checks the whole table, and generates the forms of the groups that `enabled` accepts: `x87`, `sse`, `avx`,
/// `avx512` and `system`. The general-purpose forms are always there.
pub fn generate(enabled: &dyn Fn(&str) -> bool) -> Result<Vec<GeneratedFile>, TableError> {
    let mut forms = Vec::new();
    let mut wanted = Vec::new();
    for (group, tables) in table::GROUPS {
        forms.extend(tables.iter().flat_map(|table| table()).flat_map(expand::expand));
        wanted.resize(forms.len(), group.is_none_or(enabled));
    }
    validate::validate(&forms)?;
    let forms: Vec<_> = forms.iter().zip(wanted).filter_map(|(form, wanted)| wanted.then_some(form)).collect();
    Ok(generate::files(&forms))
}
