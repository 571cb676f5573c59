//! The x86-64 forms as ISLE constructors, and their groups.

use std::collections::HashMap;

use crate::generate::isle::{Candidate, Constructor, Description, Fresh, Group, Groups, Input, Place, Slot, size};
use crate::model::x64::flags::STATUS;
use crate::model::x64::{Embedded, Family, Field, File, Form, Masking, Operand, ParameterKind, Table, Variant};
use crate::model::{Access, Enumeration, Role};

const RSP: u32 = 4;

/// What a constructor does with an opmask, and so with the other decorations.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Decorated {
    No,
    Zeroing,
    Merging,
}

/// A constructor without decorations.
#[derive(Clone, Copy)]
struct Plain<'a> {
    form: &'a Form,
    constructor: usize,
    /// Its register-or-memory destination is memory.
    stores: bool,
}

impl Plain<'_> {
    fn ending(self) -> &'static str {
        if self.stores { "_mem" } else { "" }
    }
}

pub(crate) fn describe(table: &Table) -> Description {
    let (mut constructors, mut plain) = (Vec::new(), Vec::new());
    for form in table.forms.iter().filter(|form| form.role == Role::Instruction) {
        let is_stored = |one: &Operand| one.kind.takes == ParameterKind::RegisterOrMemory && one.access != Access::Read;
        let can_store = form.operands.iter().any(is_stored);
        let decorations = form.decorations();
        let has_decorations = !matches!(decorations.masking, Masking::None | Masking::Required)
            || decorations.broadcast != 0
            || decorations.embedded != Embedded::None;
        for stores in [false, true].into_iter().filter(|&stores| !stores || can_store) {
            plain.push(Plain { form, constructor: constructors.len(), stores });
            constructors.push(constructor(form, stores, Decorated::No));
            constructors.extend(has_decorations.then(|| constructor(form, stores, Decorated::Zeroing)));
            let can_merge = can_zero(decorations.masking, stores);
            constructors.extend(can_merge.then(|| constructor(form, stores, Decorated::Merging)));
        }
    }
    let mut groups = general_groups(&plain, &constructors);
    groups.extend(vector_groups(table, &plain, &constructors));
    Description { prefix: "x64", constructors, groups }
}

fn can_zero(masking: Masking, stores: bool) -> bool {
    !stores && matches!(masking, Masking::MergingOrZeroing | Masking::Selecting)
}

/// The ISLE type of a register that an allocator hands out.
fn register_type(file: File) -> Option<&'static str> {
    match file {
        File::Gpr => Some("Gpr"),
        File::Vector => Some("Vr"),
        File::Mask => Some("Mask"),
        File::Mm => Some("Mmx"),
        File::Tile => Some("Tile"),
        File::St | File::Segment | File::Control | File::Debug => None,
    }
}

fn constructor(form: &Form, stores: bool, decorated: Decorated) -> Constructor {
    let masking = form.decorations().masking;
    let merges = decorated == Decorated::Merging && masking == Masking::MergingOrZeroing;
    let operands = form.operands.iter().enumerate();
    let mut slots: Vec<_> = operands.filter_map(|(index, one)| slot(form, one, stores, merges && index == 0)).collect();
    if masking == Masking::Required {
        let mask = Fresh::new("Mask", 8, (1, 1, 1));
        slots.push(Slot::register(Place::Setting, mask, (true, true), "setting.mask = Some(#)"));
    }
    let zeroes = decorated == Decorated::Zeroing && can_zero(masking, stores);
    if decorated != Decorated::No {
        let statement = if zeroes { "setting = zeroing(#)" } else { "setting = #" };
        slots.push(Slot::input(Place::Setting, Input::of("Decorations"), statement));
    }
    let ending = match decorated {
        Decorated::No => "",
        Decorated::Zeroing => "_with",
        Decorated::Merging => "_merge",
    };
    Constructor {
        name: format!("{}{}{ending}", form.name, if stores { "_mem" } else { "" }),
        form: form.name.clone(),
        mnemonics: form.encoding.text.spellings.iter().chain([&form.mnemonic]).cloned().collect(),
        syntax: form.manual_syntax(),
        slots,
        reads_flags: form.effects.reads & STATUS != 0,
        writes_flags: form.effects.writes & STATUS != 0 && !form.effects.is_conditional,
    }
}

fn slot(form: &Form, operand: &Operand, stores: bool, merges: bool) -> Option<Slot> {
    use ParameterKind::*;
    let argument = |input, expression: &str| Slot::input(Place::Argument, input, expression);
    let integer = |integer| argument(Input { integer, ..Input::of("Imm") }, "Argument::Immediate(i64::from(#))");
    let width = || operand.kind.bytes.ilog2() as usize;
    let kind = format!("RegisterKind::{}", operand.kind.register.name());
    let register = |place, name, expression: &str| {
        let count = if operand.is_pair() { 2 } else { 1 };
        let access = (merges || operand.access != Access::Write, operand.access != Access::Read);
        Slot::register(place, Fresh::new(name, operand.kind.register.bytes(), (count, count, 1)), access, expression)
    };
    Some(match (operand.kind.takes, register_type(operand.file())) {
        (Pointed | One | State, _) => return None,
        (Fixed, None) => {
            Slot::pinned(if operand.file() == File::St { "Fpr" } else { "Segment" }, operand.fixed_number())
        }
        (Fixed, Some(name)) if operand.file() == File::Gpr && operand.fixed_number() == RSP => Slot::pinned(name, RSP),
        (Fixed, Some(name)) => register(Place::Fixed, name, "#"),
        (RegisterOrMemory, Some(name)) if operand.access == Access::Read => {
            // A group takes any address, as the AVX twin does.
            let loader = form.encoding.has_legacy_alignment.then_some("x64_movups_rm");
            argument(Input { loader, ..Input::any_of(&[name, "Mem"]) }, &format!("register_or_memory({kind}, #)"))
        }
        (RegisterOrMemory, _) if stores => argument(Input::of("Mem"), "Argument::Memory(#)"),
        (Memory | VectorMemory, _) => argument(Input::of("Mem"), "Argument::Memory(#)"),
        (Register | RegisterOrMemory, Some(name)) => register(Place::Argument, name, &format!("register({kind}, #)")),
        (Register | RegisterOrMemory, None) => {
            argument(Input { integer: "u8", ..Input::of("Imm") }, &format!("numbered({kind}, #)"))
        }
        (Immediate | SignExtended, _) => integer(["i8", "i16", "i32", "i64"][width()]),
        (Unsigned, _) => integer(["u8", "u16", "u32"][width()]),
        (DefaultFlags, _) => integer("u8"),
        (Offset, _) => integer("i64"),
        (Relative, _) => argument(Input::of("Target"), "Argument::Target(#, 0)"),
    })
}

/// The general-purpose instructions, by width and condition. APX's new data destination saves a copy.
fn general_groups(plain: &[Plain<'_>], constructors: &[Constructor]) -> Vec<Group> {
    use ParameterKind::{Fixed, One, Pointed, Relative};
    let mut groups = Groups::default();
    for &entry @ Plain { form, constructor, .. } in plain {
        let (opcode, mnemonic) = (form.opcode(), &form.encoding.text.mnemonic);
        let is_general = |one: &Operand| one.file() == File::Gpr && !matches!(one.kind.takes, Pointed | One);
        let is_short_branch = |one: &Operand| one.kind.takes == Relative && one.kind.bytes == 1;
        let is_upgrade = opcode.family == Family::Evex;
        let has_new_destination = opcode.nd && !opcode.nf && form.argument(Field::Vvvv).is_some();
        let is_pair = constructors[constructor].results().len() == 2;
        let writes_fixed = form.operands.iter().any(|one| one.kind.takes == Fixed && one.access != Access::Read);
        // The size that a group takes is that of the first register, which the suffix of `crc32` is not.
        let bytes = mnemonic.suffix.map(|width| width as u16);
        let is_sized_otherwise = bytes.is_some() && bytes != form.operands.iter().find_map(Operand::register_bytes);
        if !form.operands.iter().all(is_general)
            || form.operands.iter().any(is_short_branch)
            || mnemonic.prefix.is_some()
            || is_sized_otherwise
            || (is_upgrade && !has_new_destination)
            || (writes_fixed && !is_pair)
        {
            continue;
        }
        let (mut operation, mut selectors) = (&mnemonic.stem, Vec::from_iter(bytes.map(size)));
        if let Some(Variant::Condition { operation: unconditional, condition }) = &form.encoding.variant {
            operation = unconditional;
            selectors.push(("Condition", condition.to_string()));
        }
        if !selectors.is_empty() {
            let name = format!("{operation}{}{}", if is_pair { "_pair" } else { "" }, entry.ending());
            groups.add(&name, operation, Candidate { constructor, selectors, is_upgrade });
        }
    }
    // The sort is stable, and the table has the shortest immediate first.
    groups.finish(constructors, |candidates| {
        candidates.sort_by_key(|candidate| !candidate.is_upgrade);
        true
    })
}

/// Each SSE instruction with its AVX twin, and those that differ only in their elements' size together.
fn vector_groups(table: &Table, plain: &[Plain<'_>], constructors: &[Constructor]) -> Vec<Group> {
    let is_sse = |entry: &&Plain<'_>| entry.form.is_legacy_without_mmx() && entry.form.has_operand_in(File::Vector);
    let mut by_mnemonic: HashMap<&str, Vec<Plain<'_>>> = HashMap::new();
    for entry in plain.iter().filter(|entry| is_sse(entry) || entry.form.is_vex_128()) {
        by_mnemonic.entry(&entry.form.mnemonic).or_default().push(*entry);
    }
    let outline = |Plain { form, constructor, .. }: Plain<'_>| {
        let inputs: Vec<_> = constructors[constructor].inputs().map(Input::ty).collect();
        let general = form.operands.iter().filter(|one| one.file() == File::Gpr).find_map(Operand::register_bytes);
        (inputs, constructors[constructor].results(), general)
    };
    // Of the forms with the twin's mnemonic, the first with the same inputs and results has the usual encoding.
    let twin = |entry: Plain<'_>| {
        let twins = &by_mnemonic[table.forms[entry.form.encoding.avx_twin?.0].mnemonic.as_str()];
        twins.iter().find(|twin| outline(**twin) == outline(entry)).map(|twin| twin.constructor)
    };
    let loads_and_stores = |mnemonic: &str| {
        let operands = || by_mnemonic[mnemonic].iter().flat_map(|entry| &entry.form.operands);
        let has = |access| operands().any(|one| one.kind.takes.takes_modrm_memory() && one.access == access);
        has(Access::Read) && has(Access::Write)
    };
    let (mut singles, mut by_element) = (Groups::default(), Groups::default());
    for &entry @ Plain { form, constructor: own, .. } in plain.iter().filter(is_sse) {
        let twin = twin(entry);
        let add = |groups: &mut Groups, name: String, mnemonic: &str, bytes: Option<u16>| {
            for constructor in twin.into_iter().chain([own]) {
                let selectors = Vec::from_iter(bytes.map(size));
                groups.add(&name, mnemonic, Candidate { constructor, selectors, is_upgrade: constructor != own });
            }
        };
        let (mnemonic, ending) = (&form.mnemonic, entry.ending());
        if loads_and_stores(mnemonic) {
            // The directions of a move have nothing in common, so each form is a group of its own.
            add(&mut singles, format!("{}_any", constructors[own].name), mnemonic, None);
            continue;
        }
        add(&mut singles, format!("{mnemonic}{ending}"), mnemonic, form.encoding.width.map(|width| width as u16));
        if let Some(Variant::Element { operation, bytes }) = form.encoding.variant {
            add(&mut by_element, format!("{operation}{ending}"), operation, Some(bytes));
        }
    }
    let mut groups = singles.finish(constructors, |_| true);
    groups.extend(by_element.finish(constructors, |all| all.iter().any(|other| other.selectors != all[0].selectors)));
    groups
}
