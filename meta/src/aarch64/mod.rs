//! AArch64.

mod builder;
mod dsl;
mod environment;
mod expand;
mod features;
mod generate;
#[cfg(feature = "isle")]
pub(crate) mod isle;
mod name;
mod operand;
mod system_registers;
mod table;
mod validate;

use crate::{GeneratedFile, TableError};

/// Checks the whole table, and generates the forms of the groups that `enabled` accepts: `neon`, `sve`, `sme` and
/// `system`. The integer, memory and scalar floating-point forms are always there. `builder` adds the mnemonic
/// methods.
pub fn generate(enabled: &dyn Fn(&str) -> bool) -> Result<Vec<GeneratedFile>, TableError> {
    let mut errors = TableError::default();
    let mut forms = Vec::new();
    let mut wanted = Vec::new();
    for (group, files) in table::GROUPS {
        let mut table = dsl::Table::default();
        files.iter().for_each(|file| file(&mut table));
        forms.extend(expand::expand(&table, &mut errors));
        wanted.resize(forms.len(), group.is_none_or(enabled));
    }
    validate::validate(&forms, &mut errors);
    errors.into_result()?;
    let mut chosen: Vec<_> = (0..forms.len()).filter(|&index| wanted[index]).collect();
    // The parser's own forms come last, where `FormId::all` stops and the parser tries them after the others.
    chosen.sort_by_key(|&index| forms[index].role == dsl::Role::Spelling);
    let mut files = generate::files(chosen.iter().map(|&index| &forms[index]).collect());
    if enabled("builder") {
        let mut rows = vec![None; forms.len()];
        chosen.iter().enumerate().for_each(|(row, &index)| rows[index] = Some(row));
        files.extend(builder::files(forms.iter().zip(rows)));
    }
    Ok(files)
}
