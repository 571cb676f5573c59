//! Within each crate of the workspace, imports point one way.
//!
//! An import is a `use` or a path that starts with `crate` or `super`. A name that a parent module re-exports counts as
//! an import of the module that it comes from. Unit tests and generated code are left out.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Item, UseTree};

/// The segments of a path. Those of a module count from the crate's root.
type Segments = Vec<String>;

/// Which modules may not import each other.
#[derive(Clone, Copy)]
enum Among {
    /// Folders with the same parent, at any depth.
    Folders,
    /// The children of the crate's root, whether folders or files.
    TopLevelModules,
}

#[derive(Default)]
struct Module {
    is_folder: bool,
    /// Each path as it is written.
    paths: Vec<Segments>,
    /// What its `use` items bring into scope, by name. Globs have the name `*`.
    uses: Vec<(String, Segments)>,
}

impl Module {
    fn add_use(&mut self, mut path: Segments, tree: &UseTree) {
        let (last, name) = match tree {
            UseTree::Path(next) => return self.add_use([path, vec![next.ident.to_string()]].concat(), &next.tree),
            UseTree::Group(group) => return group.items.iter().for_each(|tree| self.add_use(path.clone(), tree)),
            UseTree::Name(leaf) => (leaf.ident.to_string(), leaf.ident.to_string()),
            UseTree::Rename(leaf) => (leaf.ident.to_string(), leaf.rename.to_string()),
            UseTree::Glob(_) => ("*".into(), "*".into()),
        };
        path.extend((last != "self").then_some(last));
        let name = if name == "self" { path.last().unwrap().clone() } else { name };
        self.uses.push((name, path.clone()));
        self.paths.push(path);
    }

    /// syn does not parse the arguments and bodies of macros, so this looks for paths among their tokens.
    fn add_tokens(&mut self, tokens: TokenStream) {
        let (mut path, mut colons) = (Vec::new(), 0);
        for token in tokens {
            if matches!(&token, TokenTree::Punct(punct) if punct.as_char() == ':') {
                colons += 1;
                continue;
            }
            if std::mem::take(&mut colons) != 2 {
                self.paths.push(std::mem::take(&mut path));
            }
            match token {
                TokenTree::Ident(ident) => path.push(ident.to_string()),
                TokenTree::Group(group) => self.add_tokens(group.stream()),
                _ => {}
            }
        }
        self.paths.push(path);
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_use(Vec::new(), &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.paths.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        self.add_tokens(call.tokens.clone());
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}
}

#[derive(Default)]
struct Crate {
    modules: BTreeMap<Segments, Module>,
}

fn parse(file: &Path) -> Vec<Item> {
    let text = fs::read_to_string(file).unwrap_or_else(|error| panic!("{}: {error}", file.display()));
    syn::parse_file(&text).unwrap_or_else(|error| panic!("{}: {error}", file.display())).items
}

fn is_test(item: &syn::ItemMod) -> bool {
    let conditions =
        item.attrs.iter().filter_map(|it| it.meta.require_list().ok().filter(|it| it.path.is_ident("cfg")));
    conditions.map(|condition| condition.tokens.to_string()).any(|text| text == "test" || text.starts_with("all (test"))
}

impl Crate {
    fn read(root: &Path) -> Self {
        let mut whole = Self::default();
        whole.add(Vec::new(), root.parent().unwrap(), &parse(root));
        whole
    }

    /// `folder` is where the files of the module's children lie.
    fn add(&mut self, path: Segments, folder: &Path, items: &[Item]) {
        let mut module = Module { is_folder: folder.is_dir(), ..Module::default() };
        for item in items {
            match item {
                Item::Mod(child) if is_test(child) => {}
                Item::Mod(child) => {
                    let name = child.ident.to_string();
                    let (path, folder) = ([path.clone(), vec![name.clone()]].concat(), folder.join(name));
                    let file =
                        Some(folder.with_extension("rs")).filter(|it| it.exists()).unwrap_or(folder.join("mod.rs"));
                    let items = child.content.as_ref().map_or_else(|| parse(&file), |(_, items)| items.clone());
                    self.add(path, &folder, &items);
                }
                _ => module.visit_item(item),
            }
        }
        self.modules.insert(path, module);
    }

    /// The modules that `path` leads to when it is written in `from`. There are none if it leaves the crate.
    fn resolve(&self, from: &[String], path: &[String]) -> Vec<Segments> {
        let (mut module, mut rest) = (from.to_vec(), path);
        while let [first, others @ ..] = rest {
            match first.as_str() {
                "crate" => module.clear(),
                "super" => _ = module.pop(),
                "self" => {}
                _ if self.modules.contains_key(&[&module[..], &rest[..1]].concat()) => module.push(first.clone()),
                _ => break,
            }
            rest = others;
        }
        if rest.len() == path.len() {
            return Vec::new();
        }
        let mut found = vec![module.clone()];
        if let [name, others @ ..] = rest
            && module.len() < from.len()
            && from.starts_with(&module)
        {
            // A parent's glob may supply any name, and a glob of a parent takes all of its names.
            let uses = &self.modules[&module].uses;
            let is_named = uses.iter().any(|(bound, _)| bound == name);
            let supplies = |bound: &String| bound == name || name == "*" || bound == "*" && !is_named;
            for (_, source) in uses.iter().filter(|(bound, _)| supplies(bound)) {
                found.extend(self.resolve(&module, &[source, others].concat()));
            }
        }
        found
    }

    /// The imports between sibling modules, each with one path that shows it.
    fn arrows(&self, among: Among) -> BTreeMap<[Segments; 2], String> {
        let mut arrows = BTreeMap::new();
        for (from, module) in &self.modules {
            for (path, to) in
                module.paths.iter().flat_map(|path| self.resolve(from, path).into_iter().map(move |to| (path, to)))
            {
                let Some(depth) = from.iter().zip(&to).position(|(from, to)| from != to) else { continue };
                let siblings = [from[..=depth].to_vec(), to[..=depth].to_vec()];
                let counts = match among {
                    Among::Folders => siblings.iter().all(|sibling| self.modules[sibling].is_folder),
                    Among::TopLevelModules => depth == 0,
                };
                if counts {
                    arrows.entry(siblings).or_insert_with(|| format!("{} uses {}", from.join("::"), path.join("::")));
                }
            }
        }
        arrows
    }

    /// The arrows that lie on a cycle.
    fn cycles(&self, among: Among) -> Vec<String> {
        let arrows = self.arrows(among);
        let reaches = |start: &Segments, goal: &Segments| {
            let (mut seen, mut pending) = (BTreeSet::from([start]), vec![start]);
            while let Some(module) = pending.pop() {
                pending.extend(arrows.keys().filter(|[from, to]| from == module && seen.insert(to)).map(|[_, to]| to));
            }
            seen.contains(goal)
        };
        let on_cycles = arrows.iter().filter(|([from, to], _)| reaches(to, from));
        on_cycles.map(|([from, to], example)| format!("{} -> {}: {example}", from.join("::"), to.join("::"))).collect()
    }
}

/// The root file of each library and program of the workspace that lies in a folder `src`.
fn roots() -> Vec<PathBuf> {
    let mut command = std::process::Command::new(env!("CARGO"));
    let output = command.args(["metadata", "--no-deps", "--offline", "--format-version=1"]).output().unwrap();
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let targets = metadata["packages"].as_array().unwrap().iter().flat_map(|it| it["targets"].as_array().unwrap());
    let roots = targets.map(|target| PathBuf::from(target["src_path"].as_str().unwrap()));
    roots.filter(|root| root.parent().unwrap().ends_with("src")).collect()
}

fn check_workspace(among: Among) {
    let roots = roots();
    assert!(roots.iter().any(|root| root.ends_with("regalloc-glue/src/lib.rs")), "{roots:?}");
    let report = |root: &PathBuf| {
        let cycles = Crate::read(root).cycles(among);
        (!cycles.is_empty()).then(|| format!("{}\n    {}\n", root.display(), cycles.join("\n    ")))
    };
    let reports: String = roots.iter().filter_map(report).collect();
    assert!(reports.is_empty(), "these imports form cycles:\n{reports}");
}

#[test]
fn no_folders_of_a_crate_import_each_other() {
    check_workspace(Among::Folders);
}

#[test]
fn a_cycle_between_nested_folders_is_found() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("x", "use super::y::Y;"), ("y", "use crate::a::x::X;")] {
        fs::create_dir_all(folder.path().join("a").join(name)).unwrap();
        fs::write(folder.path().join("a").join(name).join("mod.rs"), text).unwrap();
    }
    let root = folder.path().join("lib.rs");
    fs::write(&root, "mod a { mod x; mod y; }").unwrap();
    let expected = ["a::x -> a::y: a::x uses super::y::Y", "a::y -> a::x: a::y uses crate::a::x::X"];
    assert_eq!(Crate::read(&root).cycles(Among::Folders), expected);
}

#[test]
fn a_cycle_is_found_however_it_is_written() {
    let cycles = |back: &str| {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().join("lib.rs");
        let others = "pub use a::{self as first, A}; mod a { use crate::b::B; } mod c { use crate::a::A; }";
        fs::write(&root, format!("{others} mod b {{ {back} }}")).unwrap();
        Crate::read(&root).cycles(Among::TopLevelModules).len()
    };
    for back in [
        "use crate::a::A;",
        "use crate::{A, Other};",
        "use crate::*;",
        "mod inner { type T = Vec<super::super::first::A>; }",
        "macro_rules! m { () => { f($crate::A::new()) } }",
    ] {
        assert_eq!(cycles(back), 2, "{back}");
    }
    assert_eq!(cycles("use crate::c::C;"), 3);
    assert_eq!(cycles("use a::A; #[cfg(test)] mod tests { use crate::a::A; }"), 0);
}
