//! Helpers that choose among forms: by size or condition, by the kind of an operand, and by the target's features.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Write;

use super::write::{Definitions, Signature, arguments};
use super::{Constructor, Input};

/// Below the priority of any form's rule.
const LAST_RESORT: i32 = -90;

/// One form that a group can choose.
#[derive(Clone)]
pub(crate) struct Candidate {
    /// The index of its constructor.
    pub constructor: usize,
    /// The group's first arguments that choose it, each an enum's name and a variant.
    pub selectors: Vec<(&'static str, String)>,
    /// It is taken in place of a later candidate if the target has it.
    pub is_upgrade: bool,
}

pub(crate) struct Group {
    name: String,
    mnemonic: String,
    /// The preferred one first.
    candidates: Vec<Candidate>,
}

/// Gathers candidates by the name of their group.
#[derive(Default)]
pub(crate) struct Groups(BTreeMap<String, Group>);

impl Groups {
    pub fn add(&mut self, name: &str, mnemonic: &str, candidate: Candidate) {
        let new = || Group { name: name.into(), mnemonic: mnemonic.into(), candidates: Vec::new() };
        self.0.entry(name.into()).or_insert_with(new).candidates.push(candidate);
    }

    /// Those that have a choice to make, that `keep` accepts, and whose name no constructor has.
    pub fn finish(self, constructors: &[Constructor], mut keep: impl FnMut(&mut Vec<Candidate>) -> bool) -> Vec<Group> {
        let mut groups = self.0;
        constructors.iter().for_each(|constructor| drop(groups.remove(&constructor.name)));
        groups.retain(|_, group| keep(&mut group.candidates));
        groups.into_values().collect()
    }
}

impl Group {
    pub(super) fn define(&self, constructors: &[Constructor], definitions: &mut Definitions) {
        let of = |candidate: &Candidate| &constructors[candidate.constructor];
        // A narrow form that keeps a part of its result has one more input than its siblings, and is left out.
        let baseline = self.candidates.iter().filter(|candidate| !candidate.is_upgrade);
        let Some(first) = baseline.min_by_key(|candidate| of(candidate).inputs().count()) else { return };
        let model = of(first);
        let outline = |candidate: &Candidate| {
            let own = of(candidate);
            (candidate.selectors.len(), own.inputs().count(), own.results(), own.reads_flags)
        };
        let candidates: Vec<_> = self.candidates.iter().filter(|other| outline(other) == outline(first)).collect();
        let baseline: Vec<_> = candidates.iter().filter(|candidate| !candidate.is_upgrade).map(|one| of(one)).collect();
        let Some(inputs) = common_inputs(&baseline) else { return };

        let name = format!("{}_{}", definitions.prefix, self.name);
        let mut rules = String::new();
        // For each pattern, how many rules have it, or `None` once one of them always matches.
        let mut ranks: HashMap<String, Option<i32>> = HashMap::new();
        let mut conditions = HashSet::new();
        for candidate in &candidates {
            for alternatives in combinations(&inputs, of(candidate)) {
                let Rule { pattern, guards, call } = rule(candidate, of(candidate), &inputs, &alternatives);
                let rank = ranks.entry(pattern.clone()).or_insert(Some(0));
                let Some(priority) = rank.filter(|_| conditions.insert(format!("{pattern}{guards}"))) else { continue };
                *rank = (!guards.is_empty()).then_some(priority - 1);
                let prefix = definitions.prefix;
                let _ = writeln!(rules, "(rule {priority} ({name}_raw{pattern}){guards} ({prefix}_{call}))");
            }
        }
        let selectors = first.selectors.iter().map(|(ty, _)| ty.to_string());
        let parameters: Vec<_> = selectors.chain(inputs.iter().map(|input| definitions.type_of(input))).collect();
        let takes_any_constant = |last: &&Input| ["Gpr", "Imm"].iter().all(|one| last.alternatives.contains(one));
        let constant = inputs.last().filter(takes_any_constant);
        if let Some(last) = constant {
            let (others, ty) = (arguments(parameters.len() - 1), last.ty());
            let call = format!("({name}_raw{others} (load_constant value))");
            let _ = writeln!(rules, "(rule {LAST_RESORT} ({name}_raw{others} ({ty}.Imm value)) {call})");
        }
        let can_miss = ranks.get(&arguments(parameters.len())) != Some(&None);
        if can_miss {
            let (wildcards, form) = (" _".repeat(parameters.len()), model.constant());
            let _ = writeln!(rules, "(rule {} ({name}_raw{wildcards}) (no_sibling ${form}))", LAST_RESORT - 1);
        }
        let signature = Signature {
            parameters,
            results: model.results(),
            reads_flags: model.reads_flags,
            writes_flags: candidates.iter().all(|candidate| of(candidate).writes_flags),
            mnemonics: std::slice::from_ref(&self.mnemonic),
            comment: &format!("The best form of {} for the operands and the target.", self.mnemonic),
        };
        definitions.add_terms(&name, if constant.is_some() { "rec " } else { "" }, &rules, &signature);
    }
}

/// The last input takes what any constructor takes there, and the others what all take, so that no mix is left over.
fn common_inputs(constructors: &[&Constructor]) -> Option<Vec<Input>> {
    let count = constructors[0].inputs().count();
    let common = |position: usize| {
        let own: Vec<&Input> = constructors.iter().filter_map(|one| one.inputs().nth(position)).collect();
        let mut alternatives: Vec<_> = own.iter().flat_map(|input| input.alternatives.iter().copied()).collect();
        if position + 1 < count {
            alternatives.retain(|alternative| own.iter().all(|input| input.alternatives.contains(alternative)));
        }
        let mut input = Input::any_of(&alternatives);
        if !input.is_choice() && own.iter().all(|other| other.integer == own[0].integer) {
            input.integer = own[0].integer;
        }
        (!alternatives.is_empty()).then_some(input)
    };
    (0..count).map(common).collect()
}

/// Each way to pick, for every input, an alternative that the constructor takes too.
fn combinations(inputs: &[Input], constructor: &Constructor) -> Vec<Vec<&'static str>> {
    inputs.iter().zip(constructor.inputs()).fold(vec![Vec::new()], |before, (input, own)| {
        let shared = input.alternatives.iter().filter(|alternative| own.alternatives.contains(alternative));
        shared.flat_map(|&next| before.iter().map(move |start| [start, &[next][..]].concat())).collect()
    })
}

struct Rule {
    pattern: String,
    guards: String,
    call: String,
}

fn rule(candidate: &Candidate, constructor: &Constructor, inputs: &[Input], alternatives: &[&str]) -> Rule {
    let mut pattern: String = candidate.selectors.iter().map(|(ty, variant)| format!(" ({ty}.{variant})")).collect();
    let (mut guards, mut call) = (String::new(), format!("{}_raw", constructor.name));
    let form = constructor.constant();
    if candidate.is_upgrade {
        let _ = write!(guards, " (if-let true (is_available ${form}))");
    }
    for (index, ((input, own), &alternative)) in inputs.iter().zip(constructor.inputs()).zip(alternatives).enumerate() {
        let mut value = format!("a{index}");
        pattern +=
            &if input.is_choice() { format!(" ({}.{alternative} {value})", input.ty()) } else { format!(" {value}") };
        match (alternative, own.checked_at, own.loader) {
            ("Imm", Some(position), _) if input.is_choice() => {
                let _ = write!(guards, " (if-let true (immediate_fits ${form} {position} {value}))");
            }
            ("Imm", ..) if own.integer != input.integer => {
                let _ = write!(guards, " (if-let n{index} (as_{} {value}))", own.integer);
                value = format!("n{index}");
            }
            ("Mem", _, Some(loader)) => value = format!("({loader} {value})"),
            _ => {}
        }
        let _ = write!(call, " {value}");
    }
    Rule { pattern, guards, call }
}
