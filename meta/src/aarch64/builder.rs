//! The ways to write each form as a call of its mnemonic.
//!
//! An operand of a call hands over its registers and numbers in the order of the syntax. A recipe is a list of the
//! assembler's `Step`s, one for each of them.

use quote::quote;

use super::dsl::Role;
use super::expand::Form;
use super::operand::{Operand, ZR};
use crate::GeneratedFile;
use crate::generate::builder::{Builder, PLAIN, Slot};
use crate::generate::tokens::{Shared, array};

const DETAILS: &[(&str, &str)] = &[
    ("Plain", "Any operand but the two below."),
    ("MaybeSp", "A register of a type that can be the stack pointer."),
    ("MaybeZr", "A register of a type that can be the zero register."),
];
const MAYBE_SP: u32 = 1 << 1;
const MAYBE_ZR: u32 = 1 << 2;

/// Above this bit, a recipe has the condition that is part of the method's name, plus one.
const CONDITION_SHIFT: usize = 11;
#[rustfmt::skip]
const CONDITIONS: [(&str, usize); 22] = [
    ("eq", 0), ("ne", 1), ("hs", 2), ("lo", 3), ("mi", 4), ("pl", 5), ("vs", 6), ("vc", 7), ("hi", 8), ("ls", 9),
    ("ge", 10), ("lt", 11), ("gt", 12), ("le", 13), ("al", 14), ("nv", 15), ("cs", 2), ("cc", 3),
    ("none", 0), ("any", 1), ("first", 4), ("last", 3),
];

/// The mnemonics whose forms with two operands are rare, so that those with three get the plain name.
const TERNARY: [&str; 12] =
    ["add", "sub", "fadd", "fsub", "bic", "orr", "addp", "faddp", "fmaxp", "fminp", "fmaxnmp", "fminnmp"];

/// `forms` is the whole table, with the index of each form that is compiled in.
pub fn files<'a>(forms: impl Iterator<Item = (&'a Form, Option<usize>)>) -> [GeneratedFile; 2] {
    let (mut builder, mut recipes) = (Builder::default(), Shared::new());
    for (form, index) in forms {
        let mut reader = Reader { operands: &form.signature.operands, steps: Vec::new(), firsts: Vec::new() };
        let mut name = form.mnemonic.clone();
        let template =
            if name.ends_with('.') { &form.signature.template.replace(' ', ", ") } else { &form.signature.template };
        let slots = reader.list(template, &mut name);
        let mut add = |name: &str, slots: Vec<Slot>, steps: &[String], condition: usize, cost: usize| {
            let steps = steps.join(",");
            let recipe = recipes.index(steps.clone(), || format!("&[{steps}]").parse().expect("steps are tokens"));
            assert!(recipe < 1 << CONDITION_SHIFT);
            builder.add(name, slots, index, condition << CONDITION_SHIFT | recipe, cost);
        };
        let cost = usize::from(form.role == Role::Spelling);
        for slots in with_late_offset(slots).into_iter().flat_map(with_numbers) {
            if let Some(stem) = name.strip_suffix('.') {
                for (condition, code) in CONDITIONS {
                    add(&format!("{stem}_{condition}"), slots[1..].to_vec(), &reader.steps[1..], code + 1, cost);
                }
                add(&format!("{stem}_cond"), slots, &reader.steps, 0, cost);
                continue;
            }
            // Code for any size of access shifts its index by zero for bytes.
            if let [others @ .., (class, _)] = &slots[..]
                && let Some(index @ ("X>" | "Uxtw<W>>" | "Sxtw<W>>" | "Sxtx<X>>")) = class.strip_prefix("Mem<X, ")
            {
                let shifted = [others, &[(format!("Mem<X, Lsl<{index}>"), PLAIN)]].concat();
                add(&name, shifted, &[&reader.steps[..], &["Is(0)".into()]].concat(), 0, 2);
            }
            add(&name, slots, &reader.steps, 0, cost);
        }
    }
    TERNARY.iter().for_each(|name| builder.prefer(name, 3));
    let recipes = array("RECIPES", quote!(&[Step]), recipes.entries());
    [builder.file(DETAILS), GeneratedFile::new("recipes.rs", recipes)]
}

/// The slots with an integer for each `Offset`, and with a late offset if there is one.
fn with_late_offset(slots: Vec<Slot>) -> Vec<Vec<Slot>> {
    let with = |class| slots.iter().map(|slot| (slot.0.replace("Offset", class), slot.1)).collect();
    let mut all = vec![with("Imm"), with("LateOffset")];
    all.dedup();
    all
}

/// The slots as they are, and with an integer for a distance or for an operation that has no name.
fn with_numbers(slots: Vec<Slot>) -> Vec<Vec<Slot>> {
    let mut all = vec![slots];
    for position in 0..all[0].len() {
        if matches!(&*all[0][position].0, "Label" | "Barrier" | "Prefetch" | "SvePrefetch" | "RangePrefetch") {
            let mut numbered = all.clone();
            numbered.iter_mut().for_each(|slots| slots[position].0 = "Imm".into());
            all.append(&mut numbered);
        }
    }
    all
}

/// Splits at the commas that are not within brackets or braces.
fn split(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let is_comma = move |letter| {
        depth += i32::from(matches!(letter, '[' | '{')) - i32::from(matches!(letter, ']' | '}'));
        letter == ',' && depth == 0
    };
    text.split(is_comma).map(str::trim).filter(|part| !part.is_empty())
}

fn capitalised(word: &str) -> String {
    word[..1].to_uppercase() + &word[1..]
}

/// Reads a template into the classes of a call's operands, and the steps for their numbers.
struct Reader<'a> {
    operands: &'a [Operand],
    steps: Vec<String>,
    /// For each operand of the form, the step that sets it.
    firsts: Vec<usize>,
}

impl Reader<'_> {
    /// A shift, an extension or a post-index goes into the operand before it, and a keyword into the `name`.
    fn list(&mut self, text: &str, name: &mut String) -> Vec<Slot> {
        let mut slots: Vec<Slot> = Vec::new();
        for part in split(text) {
            let (word, amount) = part.split_once(' ').unwrap_or((part, ""));
            let is_extension = word.len() == 4 && word.get(1..3) == Some("xt");
            match slots.last_mut() {
                Some((class, _)) if part == "mul vl" => *class = "Vl".into(),
                Some((class, _)) if is_extension || matches!(word, "lsl" | "lsr" | "asr" | "ror" | "msl" | "mul") => {
                    *class = format!("{}<{class}>", if word == "mul" { "Times".into() } else { capitalised(word) });
                    if !amount.is_empty() {
                        self.number(amount);
                        *class = if is_extension { format!("Lsl<{class}>") } else { class.clone() };
                    }
                }
                Some((class, _)) if class == "Mem<X>" => *class = format!("Post<{}>", self.operand(part).0),
                _ if part.bytes().all(|byte| byte.is_ascii_alphanumeric())
                    && !matches!(part, "zt0" | "x16" | "xzr")
                    && part.starts_with(char::is_alphabetic) =>
                {
                    *name += &format!("_{}", part.to_lowercase());
                }
                _ => slots.push(self.operand(part)),
            }
        }
        slots
    }

    fn operand(&mut self, text: &str) -> Slot {
        let plain = |class: String| (class, PLAIN);
        if let Some(inner) = text.strip_suffix('!') {
            let (class, details) = self.operand(inner);
            return (format!("Pre<{class}>"), details);
        }
        if let Some((before, inside)) = text.strip_suffix(']').and_then(|text| text.rsplit_once('[')) {
            if before.is_empty() {
                let parts: Vec<_> = self.list(inside, &mut String::new()).into_iter().map(|slot| slot.0).collect();
                return plain(format!("Mem<{}>", parts.join(", ")));
            }
            let class = self.operand(before).0;
            return plain(self.indexed(&class, inside));
        }
        if let Some(inner) = text.strip_prefix('{').and_then(|text| text.strip_suffix('}')).map(str::trim) {
            let member = self.operand(inner).0;
            let register = inner.strip_prefix('%').and_then(|mention| self.mentioned(mention).register);
            let Some(register) = register.filter(|register| register.count > 1) else { return plain(member) };
            self.steps.push(format!("Stride({})", register.stride));
            return plain(format!("[{member}; {}]", register.count));
        }
        if let Some(tile) = text.strip_prefix("za") {
            return plain(self.tile(tile));
        }
        match text {
            "zt0" => plain("Zt0".into()),
            "x16" | "xzr" => {
                self.steps.push(format!("Is({})", if text == "xzr" { ZR } else { 16 }));
                ("X".into(), PLAIN | MAYBE_ZR)
            }
            _ if text.starts_with('%') && !text.starts_with("%#") => self.register(text),
            _ if let Some(low) = text.strip_prefix(":lo12:") => plain(self.number(low).replace("Label", "Lo12")),
            _ => plain(self.number(text.trim_start_matches('c'))),
        }
    }

    /// `class` with a lane, or with a slice's register and offset.
    fn indexed(&mut self, class: &str, inside: &str) -> String {
        let parts: Vec<_> = split(inside).collect();
        let [register, offset, group @ ..] = &parts[..] else {
            self.number(inside);
            return format!("Lane<{class}>");
        };
        if *offset == "mul vl" {
            self.number(register);
            return format!("Lane<{class}, Vl>");
        }
        self.register(register);
        offset.split(':').for_each(|end| drop(self.number(end)));
        let slice = format!("{}<{class}>", if offset.contains(':') { "Slices" } else { "Slice" });
        group.first().map_or(slice.clone(), |group| format!("{}<{slice}>", capitalised(group)))
    }

    /// What follows `za`.
    fn tile(&mut self, text: &str) -> String {
        let (tile, size) = text.split_once('.').unwrap_or((text, ""));
        if tile.is_empty() {
            return format!("Za{}", size.to_uppercase());
        }
        self.number(tile.trim_end_matches(['h', 'v']));
        let class = format!("Tile{}", size.to_uppercase());
        match tile.chars().last() {
            Some('h') => format!("Horizontal<{class}>"),
            Some('v') => format!("Vertical<{class}>"),
            _ => class,
        }
    }

    fn register(&mut self, text: &str) -> Slot {
        let kind = if text.starts_with("%n") { "PN".into() } else { text[1..2].to_uppercase() };
        let details = match self.mentioned(&text[1..]).slot {
            "WOrSp" | "XOrSp" => PLAIN | MAYBE_SP,
            "WOrZr" | "XOrZr" => PLAIN | MAYBE_ZR,
            _ => PLAIN,
        };
        // The second of a pair can be the zero register, although the first cannot.
        let details = if text.contains('+') && kind.starts_with(['W', 'X']) { PLAIN | MAYBE_ZR } else { details };
        let class = match self.mention(&text[1..]) {
            "/m" => format!("Merging<{kind}>"),
            "/z" => format!("Zeroing<{kind}>"),
            arrangement => kind + &arrangement.trim_start_matches('.').to_uppercase(),
        };
        (class, details)
    }

    /// Returns the class of a number, whether the form takes it or fixes it.
    fn number(&mut self, text: &str) -> String {
        let text = text.trim_start_matches('#');
        let Some(mention) = text.strip_prefix('%') else {
            self.steps.push(format!("{}({text})", if text.contains('.') { "IsFloat" } else { "Is" }));
            return if text.contains('.') { "Float" } else { "Imm" }.into();
        };
        self.mention(mention);
        match self.mentioned(mention).slot {
            "Logical" | "Shifted" => "Imm",
            "ShiftedOffset" => "Offset",
            "Rel" => "Label",
            "FloatImm" => "Float",
            slot => slot,
        }
        .into()
    }

    fn mentioned(&self, mention: &str) -> &Operand {
        &self.operands[usize::from(mention.as_bytes()[1] - b'0')]
    }

    /// Adds the step for what follows a `%`, and returns the rest of the text.
    fn mention<'t>(&mut self, mention: &'t str) -> &'t str {
        let index = usize::from(mention.as_bytes()[1] - b'0');
        let (offset, rest) = mention[2..].strip_prefix('+').map_or(("0", &mention[2..]), |rest| rest.split_at(1));
        match self.firsts.get(index) {
            Some(first) => self.steps.push(format!("Follows({index}, {first}, {offset})")),
            None => {
                self.firsts.push(self.steps.len());
                self.steps.push(format!("Set({index})"));
            }
        }
        rest
    }
}
