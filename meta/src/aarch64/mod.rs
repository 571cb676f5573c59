//! AArch64.

mod dsl;
mod expand;
mod features;
mod system_registers;
mod table;
mod validate;

use std::sync::LazyLock;

use crate::generate::{self, GeneratedFile};
use crate::model::TableError;
use crate::model::aarch64::Table;

static LINES: LazyLock<dsl::Lines> = LazyLock::new(table::lines);
static TABLE: LazyLock<Result<Table, TableError>> = LazyLock::new(|| {
    let mut errors = TableError::default();
    let forms = expand::expand(&LINES.all, &mut errors);
    validate::validate(&forms, &mut errors);
    let profiles = features::PROFILES.iter().map(|&(name, features)| (name, features.into())).collect();
    errors.into_result().map(|()| Table {
        forms,
        features: features::ALL,
        profiles,
        plain_arities: table::PLAIN_ARITIES,
    })
});

/// Checks the whole table, and generates the forms of the groups that `enabled` accepts: `neon`, `sve`, `sme` and
/// `system`. The integer, memory and scalar floating-point forms are always there. `builder` adds the mnemonic
/// methods.
pub fn generate(enabled: &dyn Fn(&str) -> bool) -> Result<Vec<GeneratedFile>, TableError> {
    let table = TABLE.as_ref().map_err(Clone::clone)?;
    Ok(generate::aarch64::files(table, &system_registers::all(), enabled))
}

#[cfg(feature = "isle")]
pub(crate) fn describe(enabled: &mut dyn FnMut(&'static str) -> bool) -> generate::isle::Description {
    let groups: Vec<_> = table::GROUPS.into_iter().filter_map(|group| group.0).filter(|group| enabled(group)).collect();
    // The assembler's build reports what is wrong with a line.
    let forms = TABLE.iter().flat_map(|table| &table.forms);
    generate::aarch64::isle::describe(forms.filter(|form| form.group.is_none_or(|group| groups.contains(&group))))
}
