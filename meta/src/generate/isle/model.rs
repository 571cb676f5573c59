//! A form in SSA style.

/// The order in which a choice's name lists its alternatives.
const ALTERNATIVES: [&str; 8] = ["Vr", "Gpr", "Fpr", "Mask", "Mmx", "Tile", "Mem", "Imm"];

/// An argument of a constructor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Input {
    /// ISLE types, or `Imm`. Several make a choice such as `GprMem`.
    pub alternatives: Vec<&'static str>,
    /// The type of `Imm` where it stands alone.
    pub integer: &'static str,
    /// For an immediate whose type is wider than its field, its position among the form's parameters.
    pub checked_at: Option<usize>,
    /// The term that a group loads memory with, because the form needs it aligned.
    pub loader: Option<&'static str>,
}

impl Input {
    pub fn any_of(alternatives: &[&'static str]) -> Self {
        let mut alternatives = alternatives.to_vec();
        alternatives.sort_by_key(|alternative| ALTERNATIVES.iter().position(|known| known == alternative));
        alternatives.dedup();
        Self { alternatives, integer: "i64", checked_at: None, loader: None }
    }

    pub fn of(ty: &'static str) -> Self {
        Self::any_of(&[ty])
    }

    pub fn is_choice(&self) -> bool {
        self.alternatives.len() > 1
    }

    pub fn ty(&self) -> String {
        if self.alternatives == ["Imm"] { self.integer.into() } else { self.alternatives.concat() }
    }
}

/// A register that an instruction defines.
#[derive(Clone, Debug)]
pub(crate) struct Fresh {
    pub ty: &'static str,
    /// The Rust that asks the backend for it.
    pub expression: String,
}

impl Fresh {
    /// `bytes` is zero where only run time tells. `group` has the count, the alignment and the stride.
    pub fn new(ty: &'static str, bytes: u16, (count, alignment, stride): (u32, u32, u32)) -> Self {
        let bytes = Some(bytes).filter(|&bytes| bytes != 0);
        let class = class(ty);
        let expression = format!("self.fresh_register({class}, {bytes:?}, Group::new({count}, {alignment}, {stride}))");
        Self { ty, expression }
    }
}

pub(super) fn class(ty: &str) -> String {
    let name = match ty {
        "Gpr" => "General",
        "Vr" => "Vector",
        "Fpr" => "Float",
        other => other,
    };
    format!("RegisterClass::{name}")
}

/// Where a value goes when the instruction is built.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    /// To `Inst::new`.
    Argument,
    /// To `with_fixed`.
    Fixed,
    /// Into a statement that changes `setting`: the decorations, or the vector configuration.
    Setting,
}

/// One operand. With both an input and a result, the two are tied.
#[derive(Clone, Debug)]
pub(crate) struct Slot {
    pub place: Place,
    pub input: Option<Input>,
    pub result: Option<Fresh>,
    /// Rust, with `#` for the result or, failing that, the input.
    pub expression: String,
}

impl Slot {
    pub fn input(place: Place, input: Input, expression: impl Into<String>) -> Self {
        Self { place, input: Some(input), result: None, expression: expression.into() }
    }

    pub fn register(place: Place, fresh: Fresh, (reads, writes): (bool, bool), expression: impl Into<String>) -> Self {
        let input = reads.then(|| Input::of(fresh.ty));
        Self { place, input, result: writes.then_some(fresh), expression: expression.into() }
    }

    /// A fixed register that no allocator hands out.
    pub fn pinned(ty: &str, number: u32) -> Self {
        Self { place: Place::Fixed, input: None, result: None, expression: format!("pinned({}, {number})", class(ty)) }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Constructor {
    /// The form's name, and the ending of a variant.
    pub name: String,
    pub form: String,
    /// What selects it.
    pub mnemonics: Vec<String>,
    pub syntax: String,
    pub slots: Vec<Slot>,
    pub reads_flags: bool,
    pub writes_flags: bool,
}

impl Constructor {
    pub fn inputs(&self) -> impl Iterator<Item = &Input> {
        self.slots.iter().filter_map(|slot| slot.input.as_ref())
    }

    pub fn results(&self) -> Vec<&'static str> {
        self.slots.iter().filter_map(|slot| Some(slot.result.as_ref()?.ty)).collect()
    }

    /// The ISLE constant of its form, without the `$`.
    pub fn constant(&self) -> String {
        format!("FORM_{}", self.form.to_uppercase())
    }
}

/// The variant of ISLE's `Size`, as a selector of a group.
pub(crate) fn size(bytes: u16) -> (&'static str, String) {
    ("Size", format!("S{}", 8 * bytes))
}
