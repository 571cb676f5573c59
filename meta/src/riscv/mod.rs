//! RV64's table, and its way to the model: `dsl` records the lines, `lower` makes forms of the instructions, and
//! `bind` resolves what refers to another instruction.

mod bind;
mod csr_names;
mod dsl;
mod lower;
mod table;

use crate::model::riscv::Table;
use crate::{GeneratedFile, TableError};

/// Checks the whole table, and generates the forms of the groups that `enabled` accepts: `crypto`, `system` and
/// `vector`. The others are always there. `builder` adds the mnemonic methods.
pub fn generate(enabled: &dyn Fn(&str) -> bool) -> Result<Vec<GeneratedFile>, TableError> {
    Ok(crate::generate::riscv::files(&model(&mut |_| true)?, &csr_names::all(), dsl::EXCLUSIVE, enabled))
}

#[cfg(feature = "isle")]
pub(crate) fn describe(enabled: &mut dyn FnMut(&'static str) -> bool) -> crate::generate::isle::Description {
    crate::generate::riscv::isle::describe(&model(enabled).expect("the assembler's build has checked the table"))
}

fn model(is_wanted: &mut dyn FnMut(&'static str) -> bool) -> Result<Table, TableError> {
    let groups = table::GROUPS.iter().filter(|(group, _)| group.is_none_or(&mut *is_wanted));
    let lines = groups.map(|&(group, tables)| (group, tables.iter().flat_map(|table| table()).collect()));
    let forms = lower::forms(lines)?;
    Ok(Table { forms, features: dsl::ALL, profiles: dsl::profiles(), plain_arities: table::PLAIN_ARITIES })
}
