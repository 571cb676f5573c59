//! AArch64.

mod dsl;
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
/// `system`. The integer, memory and scalar floating-point forms are always there.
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
    Ok(generate::files(forms.iter().zip(wanted).filter_map(|(form, wanted)| wanted.then_some(form)).collect()))
}
