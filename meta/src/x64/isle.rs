//! The x86-64 forms as ISLE constructors, and their groups.

use std::collections::HashMap;

use super::dsl::{Access, CONDITIONS, Embedded, Family, File, Kind, Masking, Operand, STATUS};
use super::form::Form;
use super::{expand, table};
use crate::generate::isle::{Candidate, Constructor, Description, Fresh, Group, Groups, Input, Place, Slot, size};

/// The variants of the assembler's `Condition`, in the order of their codes.
const CONDITION_NAMES: &str = "Overflow NotOverflow Below AboveOrEqual Equal NotEqual BelowOrEqual Above \
                               Sign NotSign Parity NotParity Less GreaterOrEqual LessOrEqual Greater";
const RSP: u32 = 4;

/// What a constructor does with an opmask, and so with the other decorations.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Decorated {
    No,
    Zeroing,
    Merging,
}

pub fn describe(enabled: &mut dyn FnMut(&'static str) -> bool) -> Description {
    let tables = table::GROUPS.iter().filter(|(group, _)| group.is_none_or(&mut *enabled)).flat_map(|group| group.1);
    let mut forms: Vec<Form> = tables.flat_map(|table| table()).flat_map(expand::expand).collect();
    forms.retain(|form| form.alias_of.is_none());
    let (mut constructors, mut plain) = (Vec::new(), Vec::new());
    for form in &forms {
        let is_stored = |operand: &Operand| operand.ty.kind == Kind::RegisterOrMemory && operand.access != Access::Read;
        let can_store = form.operands.iter().any(is_stored);
        for stores in [false, true].into_iter().filter(|&stores| !stores || can_store) {
            plain.push((form, constructors.len(), stores));
            constructors.push(constructor(form, stores, Decorated::No));
            let has_decorations = !matches!(form.masking(), Masking::None | Masking::Required)
                || form.traits.broadcast != 0
                || form.traits.embedded != Embedded::None;
            constructors.extend(has_decorations.then(|| constructor(form, stores, Decorated::Zeroing)));
            constructors.extend(can_zero(form, stores).then(|| constructor(form, stores, Decorated::Merging)));
        }
    }
    let mut groups = general_groups(&plain, &constructors);
    groups.extend(vector_groups(&plain, &constructors));
    Description { prefix: "x64", constructors, groups }
}

fn can_zero(form: &Form, stores: bool) -> bool {
    !stores && matches!(form.masking(), Masking::MergingOrZeroing | Masking::Selecting)
}

/// The ISLE type of a register that an allocator hands out.
fn register_type(file: File) -> Option<&'static str> {
    match file {
        File::Gpr => Some("Gpr"),
        File::Vector => Some("Vr"),
        File::Mask | File::MaskPair => Some("Mask"),
        File::Mm => Some("Mmx"),
        File::Tile => Some("Tile"),
        File::St | File::Segment | File::Control | File::Debug => None,
    }
}

fn constructor(form: &Form, stores: bool, decorated: Decorated) -> Constructor {
    let merges = decorated == Decorated::Merging && form.masking() == Masking::MergingOrZeroing;
    let operands = form.operands.iter().enumerate();
    let mut slots: Vec<_> = operands.filter_map(|(index, one)| slot(form, one, stores, merges && index == 0)).collect();
    if form.masking() == Masking::Required {
        let mask = Fresh::new("Mask", 8, (1, 1, 1));
        slots.push(Slot::register(Place::Setting, mask, (true, true), "setting.mask = Some(#)"));
    }
    let zeroes = decorated == Decorated::Zeroing && can_zero(form, stores);
    if decorated != Decorated::No {
        let statement = if zeroes { "setting = zeroing(#)" } else { "setting = #" };
        slots.push(Slot::input(Place::Setting, Input::of("Decorations"), statement));
    }
    let ending = match decorated {
        Decorated::No => "",
        Decorated::Zeroing => "_with",
        Decorated::Merging => "_merge",
    };
    let flags = form.traits.flags;
    Constructor {
        name: format!("{}{}{ending}", form.name(), if stores { "_mem" } else { "" }),
        form: form.name(),
        mnemonics: form.spellings.iter().chain([&form.mnemonic]).cloned().collect(),
        syntax: form.manual_syntax(),
        slots,
        reads_flags: flags.read & STATUS != 0,
        writes_flags: flags.written & STATUS != 0 && !flags.conditional,
    }
}

fn slot(form: &Form, operand: &Operand, stores: bool, merges: bool) -> Option<Slot> {
    let ty = operand.ty;
    let argument = |input, expression: &str| Slot::input(Place::Argument, input, expression);
    let integer = |integer| argument(Input { integer, ..Input::of("Imm") }, "Argument::Immediate(i64::from(#))");
    let width = || ty.size.bytes().ilog2() as usize;
    let kind = format!("RegisterKind::{}", ty.register_kind());
    let number = ty.only.unwrap_or(0).trailing_zeros();
    let register = |place, name, expression: &str| {
        let count = if ty.file == File::MaskPair { 2 } else { 1 };
        let access = (merges || operand.access != Access::Write, operand.access != Access::Read);
        Slot::register(place, Fresh::new(name, ty.register.bytes(), (count, count, 1)), access, expression)
    };
    Some(match (ty.kind, register_type(ty.file)) {
        (Kind::Pointed | Kind::One | Kind::State, _) => return None,
        (Kind::Fixed, None) => Slot::pinned(if ty.file == File::St { "Fpr" } else { "Segment" }, number),
        (Kind::Fixed, Some("Gpr")) if number == RSP => Slot::pinned("Gpr", RSP),
        (Kind::Fixed, Some(name)) => register(Place::Fixed, name, "#"),
        (Kind::RegisterOrMemory, Some(name)) if operand.access == Access::Read => {
            let is_unaligned_wanted = form.alignment(operand) == 16 && !form.mnemonic.contains("mov");
            let loader = is_unaligned_wanted.then_some("x64_movups_rm");
            argument(Input { loader, ..Input::any_of(&[name, "Mem"]) }, &format!("register_or_memory({kind}, #)"))
        }
        (Kind::RegisterOrMemory, _) if stores => argument(Input::of("Mem"), "Argument::Memory(#)"),
        (Kind::Memory | Kind::VectorMemory, _) => argument(Input::of("Mem"), "Argument::Memory(#)"),
        (Kind::Register | Kind::RegisterOrMemory, Some(name)) => {
            register(Place::Argument, name, &format!("register({kind}, #)"))
        }
        (Kind::Register | Kind::RegisterOrMemory, None) => {
            argument(Input { integer: "u8", ..Input::of("Imm") }, &format!("numbered({kind}, #)"))
        }
        (Kind::Immediate | Kind::SignExtended, _) => integer(["i8", "i16", "i32", "i64"][width()]),
        (Kind::Unsigned, _) => integer(["u8", "u16", "u32"][width()]),
        (Kind::DefaultFlags, _) => integer("u8"),
        (Kind::Offset, _) => integer("i64"),
        (Kind::Relative, _) => argument(Input::of("Target"), "Argument::Target(#, 0)"),
    })
}

/// A form, the index of its constructor without decorations, and whether that has memory as its destination.
type Plain<'a> = (&'a Form, usize, bool);

fn suffix_bytes(suffix: char) -> Option<u16> {
    Some(1 << ["b", "w", "ld", "q"].iter().position(|letters| letters.contains(suffix))?)
}

/// The general-purpose instructions, by width and condition. APX's new data destination saves a copy.
fn general_groups(plain: &[Plain<'_>], constructors: &[Constructor]) -> Vec<Group> {
    let mut groups = Groups::default();
    for &(form, index, stores) in plain {
        let is_general = |one: &Operand| one.ty.file == File::Gpr && !matches!(one.ty.kind, Kind::Pointed | Kind::One);
        let is_upgrade = form.encoding.family == Family::Evex;
        let is_new_destination = form.encoding.nd && !form.encoding.nf && form.format.starts_with('V');
        let is_double = constructors[index].results().len() == 2;
        let writes_fixed = form.operands.iter().any(|one| one.ty.kind == Kind::Fixed && one.access != Access::Read);
        if !form.operands.iter().all(is_general)
            || form.mnemonic.contains(' ')
            || matches!(form.format.as_str(), "I" | "D8")
            || (is_upgrade && !is_new_destination)
            || (writes_fixed && !is_double)
        {
            continue;
        }
        let width = form.operands.iter().find(|one| one.ty.has_register()).map(|one| one.ty.register.bytes());
        let (stem, mut selectors) = match form.mnemonic.split_at(form.mnemonic.len() - 1) {
            (stem, suffix) if form.spellings.iter().any(|spelling| spelling == stem) || stem.starts_with("mov") => {
                let Some(bytes) = width.filter(|_| width == suffix.chars().next().and_then(suffix_bytes)) else {
                    continue;
                };
                (stem, vec![size(bytes)])
            }
            _ => (form.mnemonic.as_str(), Vec::new()),
        };
        let conditional = ["cmov", "set", "j"].into_iter().find_map(|family| {
            let code = CONDITIONS.iter().position(|(suffix, ..)| stem.strip_prefix(family) == Some(suffix))?;
            Some((family, CONDITION_NAMES.split_whitespace().nth(code)?))
        });
        selectors.extend(conditional.map(|(_, condition)| ("Condition", condition.into())));
        if !selectors.is_empty() {
            let stem = conditional.map_or(stem, |(family, _)| family);
            let name = format!("{stem}{}{}", if is_double { "_pair" } else { "" }, if stores { "_mem" } else { "" });
            groups.add(&name, stem, Candidate { constructor: index, selectors, is_upgrade });
        }
    }
    // The table has the shortest immediate first.
    groups.finish(constructors, |candidates| {
        candidates.sort_by_key(|candidate| !candidate.is_upgrade);
        true
    })
}

/// Each SSE instruction with its AVX twin, and those that differ only in their elements' size together.
fn vector_groups(plain: &[Plain<'_>], constructors: &[Constructor]) -> Vec<Group> {
    let has = |form: &Form, file| form.operands.iter().any(|operand| operand.ty.file == file);
    let is_sse =
        |form: &Form| form.encoding.family == Family::Legacy && has(form, File::Vector) && !has(form, File::Mm);
    let mut by_mnemonic: HashMap<&str, Vec<&Plain<'_>>> = HashMap::new();
    for entry @ (form, ..) in plain {
        let is_twin = form.encoding.family == Family::Vex && form.encoding.length_field().unwrap_or(0) == 0;
        if is_twin || is_sse(form) {
            by_mnemonic.entry(&form.mnemonic).or_default().push(entry);
        }
    }
    let general_bytes = |form: &Form| {
        let general = form.operands.iter().find(|one| one.ty.has_register() && one.ty.file == File::Gpr);
        general.map(|operand| operand.ty.register.bytes())
    };
    let outline = |&(form, index, _): &Plain<'_>| {
        let inputs: Vec<_> = constructors[index].inputs().map(Input::ty).collect();
        (inputs, constructors[index].results(), general_bytes(form))
    };
    let (mut singles, mut families) = (Groups::default(), Groups::default());
    for entry @ &(form, index, stores) in plain.iter().filter(|(form, ..)| is_sse(form)) {
        let mnemonic = form.mnemonic.as_str();
        let mut twins = by_mnemonic.get(format!("v{mnemonic}").as_str()).into_iter().flatten();
        let twin = twins.find(|twin| outline(twin) == outline(entry)).map(|twin| twin.1);
        let add = |groups: &mut Groups, name: &str, selectors: Vec<_>| {
            for constructor in twin.into_iter().chain([index]) {
                let candidate =
                    Candidate { constructor, selectors: selectors.clone(), is_upgrade: constructor != index };
                groups.add(&format!("{name}{}", if stores { "_mem" } else { "" }), name, candidate);
            }
        };
        if mnemonic.starts_with("mov") && by_mnemonic[mnemonic].len() > 1 {
            // The directions of a move have nothing in common, so each form is a group of its own.
            for constructor in twin.into_iter().chain([index]) {
                let candidate = Candidate { constructor, selectors: Vec::new(), is_upgrade: constructor != index };
                singles.add(&format!("{}_any", constructors[index].name), mnemonic, candidate);
            }
            continue;
        }
        let is_sized = ["_l", "_q"].iter().any(|ending| form.name().ends_with(ending));
        add(&mut singles, mnemonic, general_bytes(form).filter(|_| is_sized).map(size).into_iter().collect());
        let (stem, last) = mnemonic.split_at(mnemonic.len() - 1);
        let bytes = match last {
            _ if is_sized || stem == "pshuf" => None,
            _ if stem.starts_with('p') => last.chars().next().and_then(suffix_bytes),
            "s" | "d" if stem.ends_with(['p', 's']) => Some(if last == "s" { 4 } else { 8 }),
            _ => None,
        };
        bytes.into_iter().for_each(|bytes| add(&mut families, stem, vec![size(bytes)]));
    }
    let mut groups = singles.finish(constructors, |_| true);
    groups.extend(families.finish(constructors, |all| all.iter().any(|other| other.selectors != all[0].selectors)));
    groups
}
