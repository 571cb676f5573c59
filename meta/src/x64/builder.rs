//! The ways to write each form as a call of its Intel mnemonic.

use super::dsl::{Embedded, Family, File, Kind, Marker, Masking, Notation, Operand, Presence};
use super::form::{Field, Form};
use super::intel;
use crate::GeneratedFile;
use crate::generate::builder::{Builder, Choice, PLAIN, Shapes, Slot};

const DETAILS: &[(&str, &str)] = &[
    ("Plain", "An operand without a decoration."),
    ("Masked", "With `.mask(K1)`."),
    ("Zeroed", "With `.mask(K1).zero()`."),
    ("Rounded", "With `.round(..)`."),
    ("Suppressed", "With `.sae()`."),
    ("Unsized", "`mem(..)`, where the other operands tell its size."),
    ("Broadcast", "`mem(..).broadcast()`, where the other operands tell the vector's size."),
    ("Byte", "`byte(..)`"),
    ("Word", "`word(..)`"),
    ("Dword", "`dword(..)`"),
    ("Fword", "`fword(..)`"),
    ("Qword", "`qword(..)`"),
    ("Tbyte", "`tbyte(..)`"),
    ("Xmmword", "`xmmword(..)`"),
    ("Ymmword", "`ymmword(..)`"),
    ("Zmmword", "`zmmword(..)`"),
    ("XmmwordBroadcast", "`xmmword(..).broadcast()`"),
    ("YmmwordBroadcast", "`ymmword(..).broadcast()`"),
    ("ZmmwordBroadcast", "`zmmword(..).broadcast()`"),
];
const MASKED: u32 = 1 << 1;
const ZEROED: u32 = 1 << 2;
const ROUNDED: u32 = 1 << 3;
const SUPPRESSED: u32 = 1 << 4;
const UNSIZED: u32 = 1 << 5;
const BROADCAST: u32 = 1 << 6;
const BYTE: u32 = 1 << 7;
const QWORD: u32 = 1 << 11;
const XMMWORD_BROADCAST: u32 = 1 << 16;
/// The bytes of the details from `BYTE` on.
const SIZES: [u16; 9] = [1, 2, 4, 6, 8, 10, 16, 32, 64];

/// A recipe has three bits for each operand of the syntax: the position in the call that it comes from, or this.
const LEFT_OUT: usize = 7;
/// The form's operands are all registers, and the next choice has those in ModRM the other way round.
const HAS_MIRROR: usize = 1 << 15;

/// The mnemonics whose forms with the fewest operands are rare.
const ARITIES: [(&str, usize); 4] = [("imul", 2), ("imul_nf", 2), ("movsd", 2), ("cmpsd", 3)];

/// `forms` is the whole table, with the index of each form that is compiled in. `rows` has them by that index.
pub fn file<'a>(forms: impl Iterator<Item = (&'a Form, Option<usize>)>, rows: &[&Form]) -> GeneratedFile {
    let mut builder = Builder::default();
    forms.for_each(|(form, index)| add(&mut builder, form, index));
    ARITIES.iter().for_each(|&(name, arity)| builder.prefer(name, arity));
    for (name, shapes) in builder.shapes() {
        for (classes, choices) in shapes.iter_mut() {
            match classes.iter().position(|class| class == "Mem") {
                Some(position) => require_size(name, choices, position, rows),
                None => mark_mirrors(choices, rows),
            }
        }
        add_any_width(shapes);
    }
    builder.file(DETAILS)
}

fn add(builder: &mut Builder, form: &Form, index: Option<usize>) {
    let written: Vec<_> = form.operands.iter().filter(|operand| operand.presence != Presence::Implicit).collect();
    let is_string = written.iter().any(|operand| operand.ty.kind == Kind::Pointed);
    let all: Vec<usize> = (0..written.len()).collect();
    // A count in cl or a 1 is always written, and the operands of a string instruction never.
    let is_needed = |&position: &usize| {
        written[position].presence == Presence::Required || (written[position].ty.file == File::Gpr && !is_string)
    };
    let needed: Vec<_> = all.iter().copied().filter(is_needed).collect();
    // Each reading lists, for the operands of a call, the operand of the syntax.
    let mut readings = vec![needed.clone()];
    match form.traits.notation {
        _ if needed != all && !is_string => readings.push(all),
        Notation::EitherOrder => readings.push(vec![1, 0]),
        Notation::DestinationIsSource => readings.push(vec![0, 2]),
        _ => {}
    }
    let suffix = if form.traits.marker == Marker::NoFlags { "_nf" } else { "" };
    let names = intel::names(form).into_iter().take(if is_string { 1 } else { usize::MAX });
    for name in names.map(|name| name.replace(' ', "_") + suffix) {
        for reading in &readings {
            let source = |position| match reading.iter().position(|&other| other == position) {
                None if form.traits.notation == Notation::DestinationIsSource => 0,
                source => source.unwrap_or(LEFT_OUT),
            };
            let recipe = (0..4).map(|position| source(position) << (3 * position)).sum();
            let mut shapes = vec![Vec::new()];
            for &position in reading {
                let slots = slots(form, written[position]);
                let longer = |start: &Vec<Slot>| {
                    slots.iter().map(|slot| [&start[..], std::slice::from_ref(slot)].concat()).collect::<Vec<_>>()
                };
                shapes = shapes.iter().flat_map(longer).collect();
            }
            for mut slots in shapes {
                if slots.iter().any(|(class, _)| class == "Mem") {
                    slots.iter_mut().for_each(|(_, details)| *details &= !(ROUNDED | SUPPRESSED));
                }
                builder.add(&name, slots, index, recipe, cost(form));
            }
        }
    }
}

/// What can stand for `operand`.
fn slots(form: &Form, operand: &Operand) -> Vec<Slot> {
    let ty = operand.ty;
    let plain = |classes: &[&str]| classes.iter().map(|class| (class.to_string(), PLAIN)).collect();
    let masking = match operand.masking {
        Masking::None => PLAIN,
        Masking::Plain => PLAIN | MASKED,
        Masking::MergingOrZeroing | Masking::Selecting => PLAIN | MASKED | ZEROED,
        Masking::Required => MASKED,
    };
    let register = || {
        let rounded = form.rounded_argument().and_then(|position| form.arguments().nth(position));
        let embedded = if form.traits.embedded == Embedded::Sae { SUPPRESSED } else { ROUNDED };
        let ending = if matches!(ty.file, File::Control | File::Debug) { "Reg" } else { "" };
        let is_rounded = rounded.is_some_and(|rounded| std::ptr::eq(rounded, operand));
        (format!("{}{ending}", ty.register_kind()), masking | if is_rounded { embedded } else { 0 })
    };
    let memory = || {
        let size = SIZES.iter().position(|&size| size == intel::size(form)).map_or(0, |index| BYTE << index);
        let broadcast = match (form.traits.broadcast, ty.size.bytes()) {
            (0, _) => 0,
            (_, bytes @ (16 | 32 | 64)) => BROADCAST | XMMWORD_BROADCAST << (bytes / 32),
            _ => BROADCAST,
        };
        ("Mem".to_string(), UNSIZED | size | broadcast | masking & MASKED)
    };
    match ty.kind {
        Kind::Register | Kind::Fixed => vec![register()],
        Kind::RegisterOrMemory => vec![register(), memory()],
        Kind::Memory => vec![memory()],
        Kind::VectorMemory => vec![(format!("VectorMem<{}>", ty.register_kind()), masking)],
        Kind::Offset => plain(&["Absolute"]),
        // Nothing outside the code is known to be near.
        Kind::Relative if ty.size.bytes() == 1 => plain(&["Label"]),
        Kind::Relative => plain(&["Label", "Symbol"]),
        Kind::Immediate if ty.size.bytes() == 8 => plain(&["Imm", "Label", "Symbol"]),
        Kind::DefaultFlags => plain(&["DefaultFlags"]),
        _ => plain(&["Imm"]),
    }
}

/// The family of encodings first, since a shorter EVEX form needs another processor; then the least length.
fn cost(form: &Form) -> usize {
    let encoding = &form.encoding;
    let (family, lead) = match encoding.family {
        Family::Legacy => {
            (0, encoding.prefixes.len() + encoding.escape().len() + usize::from(encoding.w == Some(true)))
        }
        Family::Vex => (if form.traits.marker == Marker::Vex { 2 } else { 0 }, if has_short_vex(form) { 2 } else { 3 }),
        Family::Evex => (1, 4),
    };
    let numbers = form.arguments().filter(|operand| operand.ty.is_immediate() || operand.ty.kind == Kind::Relative);
    let numbers: usize = numbers.map(|operand| usize::from(operand.ty.size.bytes())).sum();
    32 * family + lead + encoding.opcode.len() + usize::from(form.argument(Field::Rm).is_some()) + numbers
}

fn has_short_vex(form: &Form) -> bool {
    form.encoding.family == Family::Vex && form.encoding.map == 1 && form.encoding.w != Some(true)
}

/// Refuses memory without a size where the choices differ in it.
fn require_size(name: &str, choices: &mut [Choice], position: usize, rows: &[&Form]) {
    let size = |choice: &Choice| {
        let form = rows[choice.form];
        (form.argument(Field::Rm).map(|operand| operand.ty.size), intel::size(form))
    };
    if choices.iter().any(|choice| size(choice) != size(&choices[0])) {
        let is_as_wide_as_the_stack = matches!(name, "push" | "pop" | "call" | "jmp");
        for details in choices.iter_mut().map(|choice| &mut choice.details[position]) {
            *details &= if is_as_wide_as_the_stack && *details & QWORD != 0 { !0 } else { !(UNSIZED | BROADCAST) };
        }
    }
}

/// The two-byte VEX prefix can extend ModRM's reg field and not its r/m, so the direction of a move decides its length.
fn mark_mirrors(choices: &mut [Choice], rows: &[&Form]) {
    let mut short = choices.iter_mut().filter(|choice| has_short_vex(rows[choice.form]));
    if let (Some(first), Some(second)) = (short.next(), short.next())
        && rows[first.form].fields() != rows[second.form].fields()
    {
        first.recipe |= HAS_MIRROR;
    }
}

/// Adds the shapes that have `Vmm` wherever a ymm or zmm form has its widest register.
fn add_any_width(shapes: &mut Shapes) {
    const WIDTHS: [&str; 3] = ["Zmm", "Ymm", "Xmm"];
    let widened = |classes: &Vec<String>| {
        let widest = WIDTHS[..2].iter().find(|width| classes.iter().any(|class| class == *width))?;
        Some(classes.iter().map(|class| if class == widest { "Vmm".into() } else { class.clone() }).collect())
    };
    let mut added = Shapes::new();
    for general in shapes.keys().filter_map::<Vec<String>, _>(widened) {
        let mut choices = Vec::new();
        for (rank, width) in WIDTHS.into_iter().enumerate() {
            let classes: Vec<_> = general.iter().map(|class| class.replace("Vmm", width)).collect();
            choices.extend(shapes.get(&classes).into_iter().flatten().map(|choice| Choice {
                details: choice.details.clone(),
                cost: 128 * rank + choice.cost,
                ..*choice
            }));
        }
        added.insert(general, choices);
    }
    shapes.append(&mut added);
}
