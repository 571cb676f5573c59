//! x86-64's table, and its way to the model: `dsl` records the lines, `unfold` makes a definition for each form,
//! `lower` turns that into the model's form, and `validate` refuses what is wrong.

mod dsl;
mod lower;
mod relations;
mod table;
mod unfold;
mod validate;

use crate::model::x64::Table;
use crate::{GeneratedFile, TableError};

/// Checks the whole table, and generates the forms of the groups that `enabled` accepts: `x87`, `sse`, `avx`,
/// `avx512`, `avx10`, `amx`, `apx` and `system`. The general-purpose forms are always there. `builder` adds the
/// mnemonic methods, and `text` the parser's index.
pub fn generate(enabled: &dyn Fn(&str) -> bool) -> Result<Vec<GeneratedFile>, TableError> {
    let table = model(&mut |_| true)?;
    validate::across_forms(&table.forms)?;
    Ok(crate::generate::x64::files(&table, enabled))
}

#[cfg(feature = "isle")]
pub(crate) fn describe(enabled: &mut dyn FnMut(&'static str) -> bool) -> crate::generate::isle::Description {
    crate::generate::x64::isle::describe(&model(enabled).expect("the assembler's build has checked the table"))
}

fn model(is_wanted: &mut dyn FnMut(&'static str) -> bool) -> Result<Table, TableError> {
    let groups = table::GROUPS.into_iter().filter(|(group, _)| group.is_none_or(&mut *is_wanted));
    let lines =
        groups.flat_map(|(group, tables)| tables.iter().flat_map(|table| table()).map(move |line| (group, line)));
    let mut forms = lower::forms(lines)?;
    relations::group_by_element(&mut forms, &table::BY_ELEMENT);
    let profiles = dsl::PROFILES.iter().map(|&(name, features)| (name, features.to_vec())).collect();
    Ok(Table { forms, features: dsl::ALL, profiles, plain_arities: table::PLAIN_ARITIES })
}

#[cfg(test)]
mod tests {
    fn texts(enabled: &dyn Fn(&str) -> bool) -> Vec<String> {
        super::generate(enabled).unwrap().iter().map(|file| file.text.clone()).collect()
    }

    #[test]
    fn the_output_is_valid_rust_and_the_same_every_time() {
        let first = texts(&|_| true);
        first.iter().for_each(|text| drop(syn::parse_file(text).unwrap()));
        assert!(first == texts(&|_| true));
    }

    #[test]
    fn a_form_is_documented_with_its_row_and_line() {
        let file = include_str!("table/general.rs");
        let line = 1 + file.lines().position(|line| line.contains(r#"binary("and", "#)).unwrap();
        let doc =
            format!("/// `andl r/m32, imm8`: `83 /4 ib`\n///\n/// Defined at `meta/src/x64/table/general.rs:{line}`.");
        assert!(texts(&|_| false).concat().contains(&format!("{doc}\npub type andl_mi_sxbl<")));
    }

    #[test]
    fn a_group_that_is_off_has_no_forms() {
        let has_fadd = |enabled: &dyn Fn(&str) -> bool| texts(enabled).concat().contains("pub type faddl_m<");
        assert!(has_fadd(&|group| group == "x87") && !has_fadd(&|group| group != "x87"));
    }
}
