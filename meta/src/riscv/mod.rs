//! RV64.

mod builder;
mod csrs;
mod dsl;
mod form;
mod generate;
#[cfg(feature = "isle")]
pub(crate) mod isle;
mod table;

use crate::{GeneratedFile, TableError};

/// Checks the whole table, and generates the forms of the groups that `enabled` accepts: `crypto`, `system` and
/// `vector`. The others are always there. `builder` adds the mnemonic methods.
pub fn generate(enabled: &dyn Fn(&str) -> bool) -> Result<Vec<GeneratedFile>, TableError> {
    let rows = |is_wanted: &dyn Fn(&str) -> bool| {
        let groups = table::GROUPS.iter().filter(|(group, _)| group.is_none_or(is_wanted));
        groups.flat_map(|(_, tables)| *tables).flat_map(|table| table()).collect()
    };
    form::resolve(rows(&|_| true))?;
    let table = form::resolve(rows(enabled))?;
    Ok(generate::files(&table).into_iter().chain(enabled("builder").then(|| builder::file(&table))).collect())
}
