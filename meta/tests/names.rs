//! The generated names are public, and a new line of a table must not change any: a shorter form would take the plain
//! name of its mnemonic's method, and a new size can dissolve a group of ISLE terms.
//!
//! Each file in `names/` has lines of `STEMS: ENDINGS`, which stand for each stem with each ending. New names need no
//! entry until they are released. `OPSMITH_RECORD_NAMES=1` adds them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::{env, fs};

use opsmith_meta::isle::{self, Describe};
use opsmith_meta::{GeneratedFile, TableError};

const NO_ENDING: &str = "-";

type Generate = fn(&dyn Fn(&str) -> bool) -> Result<Vec<GeneratedFile>, TableError>;
/// Each as its stem and its ending.
type Names = BTreeSet<(String, String)>;

fn split(name: &str) -> (String, String) {
    let (stem, ending) = name.split_once('_').unwrap_or((name, NO_ENDING));
    (stem.into(), ending.into())
}

fn items(files: &[GeneratedFile], name: &str) -> Vec<syn::Item> {
    syn::parse_file(&files.iter().find(|file| file.name == name).unwrap().text).unwrap().items
}

fn forms(files: &[GeneratedFile]) -> Names {
    let name = |item| if let syn::Item::Type(alias) = item { Some(split(&alias.ident.to_string())) } else { None };
    items(files, "forms.rs").into_iter().filter_map(name).collect()
}

/// The ending of a method is its number of operands.
fn methods(files: &[GeneratedFile]) -> Names {
    let members = items(files, "builder.rs").into_iter().flat_map(|item| match item {
        syn::Item::Impl(block) => block.items,
        _ => Vec::new(),
    });
    let name = |member| match member {
        syn::ImplItem::Fn(method) => Some((method.sig.ident.to_string(), (method.sig.inputs.len() - 1).to_string())),
        _ => None,
    };
    members.filter_map(name).collect()
}

/// Without their prefix. Those that are named for a form are left out, as they come and go with it.
fn terms(describe: Describe, prefix: &str, forms: &Names) -> Names {
    let text = describe(&mut |_| true).generate(&[], None).unwrap().isle;
    let declared = text
        .lines()
        .filter_map(|line| line.strip_prefix("(decl ")?.split(' ').find_map(|word| word.strip_prefix(prefix)));
    declared.filter_map(|name| name.strip_suffix("_raw")).map(split).filter(|name| !forms.contains(name)).collect()
}

fn read(text: &str) -> Names {
    let mut names = Names::new();
    for (stems, endings) in text.lines().map(|line| line.split_once(": ").unwrap()) {
        names.extend(
            stems.split(' ').flat_map(|stem| endings.split(' ').map(move |ending| (stem.into(), ending.into()))),
        );
    }
    names
}

fn write(names: &Names) -> String {
    let mut endings_by_stem = BTreeMap::<&str, Vec<&str>>::new();
    names.iter().for_each(|(stem, ending)| endings_by_stem.entry(stem).or_default().push(ending));
    let mut stems_by_endings = BTreeMap::<_, Vec<_>>::new();
    endings_by_stem.into_iter().for_each(|(stem, endings)| stems_by_endings.entry(endings).or_default().push(stem));
    let lines =
        stems_by_endings.into_iter().map(|(endings, stems)| format!("{}: {}\n", stems.join(" "), endings.join(" ")));
    lines.collect::<BTreeSet<_>>().into_iter().collect()
}

fn check(isa: &str, generate: Generate, describe: Describe, prefix: &str) {
    let files = generate(&|_| true).unwrap();
    let forms = forms(&files);
    for (kind, names) in [("terms", terms(describe, prefix, &forms)), ("methods", methods(&files)), ("forms", forms)] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/names/{isa}-{kind}.txt"));
        let recorded = read(&fs::read_to_string(&path).unwrap());
        let lost: Vec<_> = recorded.difference(&names).collect();
        assert!(lost.is_empty(), "{isa} has lost the {kind} {lost:?}; a method keeps its name through `PLAIN_ARITIES`");
        if env::var_os("OPSMITH_RECORD_NAMES").is_some() {
            fs::write(&path, write(&names)).unwrap();
        } else {
            assert!(!recorded.is_empty(), "{} is empty", path.display());
        }
    }
}

#[test]
fn x64_keeps_its_names() {
    check("x64", opsmith_meta::x64::generate, isle::X64, "x64_");
}

#[test]
fn aarch64_keeps_its_names() {
    check("aarch64", opsmith_meta::aarch64::generate, isle::AARCH64, "a64_");
}

#[test]
fn riscv_keeps_its_names() {
    check("riscv", opsmith_meta::riscv::generate, isle::RISCV, "rv_");
}
