//! x86-64.

mod builder;
mod dsl;
mod expand;
mod form;
mod generate;
mod intel;
#[cfg(feature = "isle")]
pub(crate) mod isle;
mod mxcsr;
mod table;
mod validate;

use crate::{GeneratedFile, TableError};

/// Checks the whole table, and generates the forms of the groups that `enabled` accepts: `x87`, `sse`, `avx`,
/// `avx512`, `avx10`, `amx`, `apx` and `system`. The general-purpose forms are always there. `builder` adds the
/// mnemonic methods.
pub fn generate(enabled: &dyn Fn(&str) -> bool) -> Result<Vec<GeneratedFile>, TableError> {
    let mut forms = Vec::new();
    let mut wanted = Vec::new();
    for (group, tables) in table::GROUPS {
        forms.extend(tables.iter().flat_map(|table| table()).flat_map(expand::expand).map(mxcsr::declare));
        wanted.resize(forms.len(), group.is_none_or(enabled));
    }
    validate::validate(&forms)?;
    let chosen: Vec<_> = forms.iter().zip(wanted).filter_map(|(form, wanted)| wanted.then_some(form)).collect();
    Ok(generate::files(&chosen, enabled("builder").then_some(&forms)))
}

#[cfg(test)]
mod tests {
    fn texts(enabled: &dyn Fn(&str) -> bool) -> Vec<String> {
        super::generate(enabled).unwrap().iter().map(|file| file.text.replace('\n', " ")).collect()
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
            format!(r#"" `andl r/m32, imm8`: `83 /4 ib`\n\n Defined at `meta/src/x64/table/general.rs:{line}`."]"#);
        assert!(texts(&|_| false).concat().contains(&format!("{doc} pub type andl_mi_sxbl ")));
    }

    #[test]
    fn a_group_that_is_off_has_no_forms() {
        let has_fadd = |enabled: &dyn Fn(&str) -> bool| texts(enabled).concat().contains("pub type faddl_m ");
        assert!(has_fadd(&|group| group == "x87") && !has_fadd(&|group| group != "x87"));
    }
}
