//! Writes an assembler's mnemonic methods. `opsmith_core::internal::builder` explains shapes and choices.
//!
//! A mnemonic costs one method and some numbers. The impls that check a call's operands belong to a *family*: all
//! mnemonics that take the same shapes.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;

use super::GeneratedFile;
use super::tokens::sort_by_number;
use crate::model::Enumeration;

/// The bit of the first detail, which every assembler has: an operand as it is.
pub const PLAIN: u32 = 1;

/// No method has more.
const MOST_OPERANDS: usize = 6;

/// No call has more choices, as `opsmith_core::internal::builder` assumes.
const MOST_CHOICES: usize = 12;

/// A choice is one word: the form, above it the operand mapping, and then the details that it admits.
const MAPPING_SHIFT: u32 = u16::BITS;
const DETAILS_SHIFT: u32 = 2 * u16::BITS;

/// What a form takes in one position: the Rust type of its class, and a bit for each detail that it admits.
pub type Slot = (String, u32);

#[derive(Clone)]
pub struct Choice {
    pub form: usize,
    pub mapping: usize,
    /// By operand.
    pub details: Vec<u32>,
    /// The least is tried first. Among equals, the table's order decides.
    pub cost: usize,
}

/// By the classes of their operands.
pub type Shapes = BTreeMap<Vec<String>, Vec<Choice>>;

struct Mnemonic {
    /// The number of operands of the method that has no number in its name.
    arity: usize,
    shapes: Shapes,
}

#[derive(Default)]
pub struct Builder(BTreeMap<String, Mnemonic>);

impl Builder {
    /// Adds a way to write a form. One that is not compiled in has no index; it is added so that Cargo features
    /// change no method's name.
    pub fn add(&mut self, name: &str, slots: Vec<Slot>, form: Option<usize>, mapping: usize, cost: usize) {
        assert!(slots.len() <= MOST_OPERANDS, "`{name}` has too many operands for a method");
        let new = || Mnemonic { arity: slots.len(), shapes: Shapes::new() };
        let mnemonic = self.0.entry(name.into()).or_insert_with(new);
        mnemonic.arity = mnemonic.arity.min(slots.len());
        if let Some(form) = form {
            let (classes, details) = slots.into_iter().unzip();
            mnemonic.shapes.entry(classes).or_default().push(Choice { form, mapping, details, cost });
        }
    }

    /// Gives the plain name to another number of operands than the least.
    pub fn prefer(&mut self, name: &str, arity: usize) {
        self.0.get_mut(name).into_iter().for_each(|mnemonic| mnemonic.arity = arity);
    }

    pub fn shapes(&mut self) -> impl Iterator<Item = (&str, &mut Shapes)> {
        self.0.iter_mut().map(|(name, mnemonic)| (name.as_str(), &mut mnemonic.shapes))
    }

    /// The variants of `D` are the details, by bit. `is_generic` adds the trait `Mnemonics`.
    pub fn file<D: Enumeration>(mut self, is_generic: bool) -> GeneratedFile {
        let mut out = Output { generic_methods: is_generic.then(String::new), ..Output::default() };
        for (name, Mnemonic { arity, shapes, .. }) in &mut self.0 {
            shapes.values_mut().for_each(|choices| sort_by_number(choices, &|choice| choice.cost));
            for count in (0..=MOST_OPERANDS).filter(|&count| shapes.keys().any(|classes| classes.len() == count)) {
                let name = if count == *arity { name.clone() } else { format!("{name}_{count}") };
                out.method(&name, count, shapes.iter().filter(|(classes, _)| classes.len() == count).collect());
            }
        }
        GeneratedFile { name: "builder.rs", text: out.text(D::VARIANTS) }
    }
}

/// The classes of the operands, and the details that each can have.
type Shape = (String, Vec<u32>);

/// Text, since tokens take several times as long to put together in an unoptimised build script.
#[derive(Default)]
struct Output {
    methods: String,
    generic_methods: Option<String>,
    /// The name of each method, and the index of its first shape in `starts`.
    names: Vec<(String, usize)>,
    impls: String,
    /// The name and the documentation of each list of shapes.
    families: HashMap<Vec<Shape>, (String, String)>,
    /// Each set of details, once.
    sets: Vec<u32>,
    starts: Vec<usize>,
    choices: Vec<u64>,
}

fn tuple(members: impl Iterator<Item = impl std::fmt::Display>) -> String {
    format!("({})", members.map(|member| format!("{member},")).collect::<String>())
}

/// How many of a shape's choices one call can have at most.
fn most_admitting(choices: &[Choice]) -> usize {
    let admits = |choice: &Choice, bit: u32| choice.details.iter().any(|set| set & bit != 0);
    let needs_detail = choices.iter().all(|choice| choice.details.iter().any(|set| set & PLAIN == 0));
    if choices.len() <= MOST_CHOICES || !needs_detail {
        return choices.len();
    }
    let counts = (1..u32::BITS).map(|bit| choices.iter().filter(|choice| admits(choice, 1 << bit)).count());
    counts.max().unwrap_or(0)
}

impl Output {
    fn method(&mut self, name: &str, arity: usize, shapes: Vec<(&Vec<String>, &Vec<Choice>)>) {
        let index = self.names.len();
        self.names.push((name.into(), self.starts.len()));
        let mut key = Vec::new();
        for (classes, choices) in shapes {
            assert!(most_admitting(choices) <= MOST_CHOICES, "`{name}` has too many forms for {classes:?}");
            self.starts.push(self.choices.len());
            self.choices.extend(choices.iter().map(|Choice { form, mapping, details, .. }| {
                let admitted = details.iter().fold(PLAIN, |all, set| all | set);
                u64::from(admitted) << DETAILS_SHIFT | (mapping << MAPPING_SHIFT | form) as u64
            }));
            let set = |position: usize| choices.iter().fold(0, |all, choice| all | choice.details[position]);
            key.push((classes.join(", "), (0..arity).map(set).collect::<Vec<_>>()));
        }
        let (family, doc) = self.families.entry(key).or_insert_with_key(|shapes| {
            let family = format!("like_{name}");
            self.impls += &format!("pub enum {family} {{}}\n");
            for (index, (classes, sets)) in shapes.iter().enumerate() {
                for set in sets {
                    self.sets.extend((!self.sets.contains(set)).then_some(set));
                }
                let (comma, sets) =
                    (if arity == 1 { "," } else { "" }, tuple(sets.iter().map(|set| format!("Set{set}"))));
                self.impls += &format!(
                    "impl Takes<({classes}{comma})> for {family} {{ type Shape = Shape<{index}, {sets}>; }}\n"
                );
            }
            (family, shapes.iter().map(|(classes, _)| format!("`({classes})`")).collect::<Vec<_>>().join(", "))
        });
        let (types, values) = (&["A", "B", "C", "D", "E", "F"][..arity], &["a", "b", "c", "d", "e", "f"][..arity]);
        let parameters: String = values.iter().zip(types).map(|(value, ty)| format!(", {value}: {ty}")).collect();
        let raw = if matches!(name, "in" | "loop" | "match" | "move" | "yield") { "r#" } else { "" };
        let (generics, types, values) = (types.join(","), tuple(types.iter()), tuple(values.iter()));
        let write = |out: &mut String, start: &str, error: &str, register: &str| {
            let operands = format!("Operands::<{family}{register}>");
            let bound = if arity == 0 { String::new() } else { format!("where {types}: {operands}") };
            writeln!(
                out,
                "#[doc = \" Takes {doc}.\"] #[inline] #[track_caller] {start} {raw}{name}<{generics}>\
                 (&mut self{parameters}) -> Result<(), {error}> {bound} \
                 {{ {operands}::append::<{index}, Self>({values}, self) }}"
            )
            .expect("a string takes any text");
        };
        write(&mut self.methods, "pub fn", "Error", "");
        if let Some(out) = &mut self.generic_methods {
            write(out, "fn", "Self::Error", ", Self::Register");
        }
    }

    fn text(mut self, details: &[(&str, &[&str])]) -> String {
        let mut text = String::from(
            "#[doc = \" What an operand can be besides its class. Compile errors use these names.\"] pub mod details {",
        );
        for (bit, (name, doc)) in details.iter().enumerate() {
            text += &format!("#[doc = {:?}] #[derive(Debug)] pub enum {name} {{}}", doc.concat());
            text += &format!("impl super::Detail for {name} {{ const BIT: u32 = 1 << {bit}; }}");
        }
        text += "}";
        for set in self.sets {
            let members = details.iter().enumerate().filter(|(bit, _)| set >> bit & 1 != 0);
            let members = members.map(|(_, (name, _))| format!("details::{name}"));
            text += &format!("type Set{set} = {};", tuple(members.clone()));
            text.extend(
                members
                    .map(|member| format!("#[diagnostic::do_not_recommend] impl Allows<{member}> for Set{set} {{}}")),
            );
        }
        self.starts.push(self.choices.len());
        text += &format!("static STARTS: [u16; {}] = {:?};", self.starts.len(), self.starts);
        text += &format!("static CHOICES: [u64; {}] = {:?};", self.choices.len(), self.choices);
        text += &format!("static METHODS: [(&str, u16); {}] = {:?};", self.names.len(), self.names);
        if let Some(methods) = self.generic_methods {
            let doc = "The mnemonic methods of [`Assembler`], for whatever implements [`Emit`].";
            text += &format!("#[doc = \" {doc}\"] pub trait Mnemonics: Emit {{ {methods} }}");
            text += "impl<E: Emit + ?Sized> Mnemonics for E {}";
        }
        let doc = "A method for each mnemonic. The module [`builder`](crate::builder) describes their operands.";
        format!("{text} {} #[doc = \" {doc}\"] impl Assembler {{ {} }}", self.impls, self.methods)
    }
}
