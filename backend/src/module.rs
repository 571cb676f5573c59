//! Compiles functions that can call each other.

use std::borrow::Cow;
use std::ops::Range;

use cranelift_codegen::ir::{Function, SourceLoc};
use cranelift_codegen::settings::Flags;
use opsmith_core::{Code, FeatureSet, Label};
use opsmith_regalloc_glue::Protection;
use opsmith_regalloc_glue::aarch64::Aarch64;
use opsmith_regalloc_glue::riscv::Riscv64;
use opsmith_regalloc_glue::x64::X64;

use crate::callees::{Callees, SymbolName};
use crate::context::Context;
use crate::error::Error;
use crate::legalize::{self, Layouts};
use crate::lower::{self, Machine};
use crate::plan::{Abilities, Plan};
use crate::prepare;
use crate::records::{CallSite, FrameLayout, Records, SequencePoint};
use crate::settings::Settings;
use crate::tier::Tier;
use crate::verify::verify;

/// An instruction set, with the features that the code may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// It needs `x86-64`, which has SSE2.
    X64(opsmith_x64::Features),
    /// It needs `armv8-a`.
    Aarch64(opsmith_aarch64::Features),
    /// It needs `rv64g`, and `v` for vectors.
    Riscv64(opsmith_riscv::Features),
}

impl Target {
    pub(crate) fn has_vectors(self) -> bool {
        !matches!(self, Self::Riscv64(features) if !features.contains(opsmith_riscv::Feature::V))
    }
}

/// Compiles CLIF for one target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Backend {
    target: Target,
    settings: Settings,
    lists: bool,
}

/// The code of some functions.
#[derive(Clone, Debug)]
pub struct Module {
    code: Code,
    entries: Vec<usize>,
    symbols: Vec<String>,
    names: Vec<SymbolName>,
    frames: Vec<FrameLayout>,
    call_sites: Vec<CallSite>,
    sequence_points: Vec<SequencePoint>,
}

impl Module {
    /// The machine code, with its relocations and its traps, which have CLIF's codes.
    pub fn code(&self) -> &Code {
        &self.code
    }

    /// Where each function starts in the code, in the order in which they were given.
    pub fn entries(&self) -> &[usize] {
        &self.entries
    }

    /// The names of the functions and data that are used but were not given, by the index of their `Symbol`. They are spelt as
    /// in CLIF, such as `%sin`, `u0:7` or `%FmaF64`.
    pub fn symbols(&self) -> &[String] {
        &self.symbols
    }

    /// The same, as Cranelift has them.
    pub fn names(&self) -> &[SymbolName] {
        &self.names
    }

    /// The frame of each function, in the order in which they were given.
    pub fn frames(&self) -> &[FrameLayout] {
        &self.frames
    }

    /// Each range of the code that has a source location, by rising offset.
    pub fn source_locations(&self) -> impl Iterator<Item = (Range<usize>, SourceLoc)> {
        self.code.sources().map(|(range, position)| (range, SourceLoc::new(position.line - 1)))
    }

    /// The calls that have exception handlers, a stack map or debug tags, or that can be patched, by rising offset.
    pub fn call_sites(&self) -> &[CallSite] {
        &self.call_sites
    }

    /// The sequence points that have debug tags, by rising offset.
    pub fn sequence_points(&self) -> &[SequencePoint] {
        &self.sequence_points
    }
}

impl Backend {
    /// A backend that verifies its input and keeps no listing.
    pub fn new(target: Target) -> Self {
        Self { target, settings: Settings::DEFAULT, lists: false }
    }

    /// Takes Cranelift's shared settings in place of all earlier ones, the verifier's included. The tier stays.
    ///
    /// # Errors
    /// [`Error::Unsupported`] names a setting that the backend cannot honour.
    pub fn with_flags(self, flags: &Flags) -> Result<Self, Error> {
        let Settings { protection, tier, .. } = self.settings;
        Ok(Self { settings: Settings { protection, tier, ..Settings::new(flags)? }, ..self })
    }

    /// Chooses the tier.
    pub fn tier(self, tier: Tier) -> Self {
        Self { settings: Settings { tier, ..self.settings }, ..self }
    }

    /// Leaves out Cranelift's verifier. A function that it would refuse can then cause a panic or wrong code.
    pub fn without_verifier(self) -> Self {
        Self { settings: Settings { verifies: false, ..self.settings }, ..self }
    }

    /// Has the symbolic checker prove each allocation, as Cranelift's `regalloc_checker` does.
    pub fn with_checker(self) -> Self {
        Self { settings: Settings { checks_allocation: true, ..self.settings }, ..self }
    }

    /// Keeps the assembly text, for `Code::listing`.
    pub fn with_listing(self) -> Self {
        Self { lists: true, ..self }
    }

    /// Makes every NaN that arithmetic gives the same one, as Cranelift's `enable_nan_canonicalization` does.
    pub fn with_nan_canonicalization(self) -> Self {
        Self { settings: Settings { canonicalizes_nans: true, ..self.settings }, ..self }
    }

    /// What it compiles for.
    pub fn target(&self) -> Target {
        self.target
    }

    /// For a static program, in which every symbol is within reach.
    pub(crate) fn linked_statically(self) -> Self {
        Self { settings: Settings { is_pic: false, ..self.settings }, ..self }
    }

    pub(crate) fn protected(self, protection: Option<Protection>) -> Self {
        Self { settings: Settings { protection, ..self.settings }, ..self }
    }

    pub(crate) fn with_target(self, target: Target) -> Self {
        Self { target, ..self }
    }

    /// Compiles `functions` into one piece of code. A call of one of them by its name needs no relocation, and no two
    /// may have the same name.
    pub fn compile<'a>(&self, functions: impl IntoIterator<Item = &'a Function>) -> Result<Module, Error> {
        self.compile_all(&mut Context::new(), &functions.into_iter().collect::<Vec<_>>(), true)
    }

    /// Compiles one function, whatever its name. Every function that it calls is a symbol, itself too. Any number of
    /// threads can do this with one backend.
    pub fn compile_alone(&self, function: &Function) -> Result<Module, Error> {
        self.compile_in(&mut Context::new(), function)
    }

    /// As [`compile_alone`](Self::compile_alone), and quicker, as it uses the memory of earlier functions.
    pub fn compile_in(&self, context: &mut Context, function: &Function) -> Result<Module, Error> {
        self.compile_all(context, &[function], false)
    }

    fn compile_all(&self, context: &mut Context, functions: &[&Function], links: bool) -> Result<Module, Error> {
        match &self.target {
            Target::X64(features) => self.compile_for::<X64>(features, context.parts(), functions, links),
            Target::Aarch64(features) => self.compile_for::<Aarch64>(features, context.parts(), functions, links),
            Target::Riscv64(features) => self.compile_for::<Riscv64>(features, context.parts(), functions, links),
        }
    }

    /// Verifies and legalises the function as far as it needs that, and leaves its survey in `plan`.
    fn prepare<'a>(&self, function: &'a Function, plan: &mut Plan) -> Result<(Cow<'a, Function>, Layouts), Error> {
        let (settings, is_ready) = (&self.settings, plan.survey(function));
        let may_have_long_chains = settings.verifies || !is_ready;
        let mut function =
            if may_have_long_chains { prepare::with_short_aliases(function)? } else { Cow::Borrowed(function) };
        if settings.verifies {
            verify(&function).map_err(|rejection| rejection.error)?;
        }
        let mut layouts = Layouts::default();
        if !is_ready || legalize::is_needed(&function, self.target, settings) {
            layouts =
                legalize::legalize(function.to_mut(), self.target, settings).map_err(|it| within(&function, it))?;
        }
        if settings.canonicalizes_nans {
            prepare::canonicalize_nans(function.to_mut());
        }
        if let Cow::Owned(function) = &function {
            plan.survey(function);
        }
        Ok((function, layouts))
    }

    fn compile_for<M: Machine>(
        &self,
        features: &FeatureSet<M::Feature>,
        (plan, memory): (&mut Plan, &mut lower::Memory<M>),
        functions: &[&Function],
        links: bool,
    ) -> Result<Module, Error> {
        if !M::NEEDED.iter().all(|&feature| features.contains(feature)) {
            return Err(Error::Unsupported(format!("a target below {}", M::BASELINE)));
        }
        let mut a = M::unchecked_assembler(features, self.lists);
        let labels: Vec<Label> = functions.iter().map(|_| a.label()).collect();
        let (mut callees, mut records) = (Callees::default(), Records::default());
        for (function, &label) in functions.iter().zip(&labels).filter(|_| links) {
            callees.define(&function.name, label)?;
        }
        let abilities = Abilities { has_vectors: M::has_vectors(features), clears_upper_half: M::CLEARS_UPPER_HALF };
        for (function, &label) in functions.iter().zip(&labels) {
            let ((function, layouts), name) = (&self.prepare(function, plan)?, &function.name.to_string());
            plan.make(function, abilities).map_err(|error| within(function, error))?;
            M::align(&mut a, self.settings.function_alignment)?;
            a.bind(label)?;
            let input = lower::Input { function, plan, layouts, name, features, settings: &self.settings };
            lower::function::<M>(&mut a, input, memory, &mut callees, &mut records)
                .map_err(|it| within(function, it))?;
        }
        let code = a.finish_and_clear()?;
        let entries = labels.iter().map(|&label| code.offset(label)).collect::<Result<_, _>>()?;
        let (call_sites, sequence_points) = (records.call_sites(&code, M::call_bytes)?, records.sequence_points(&code));
        Ok(Module {
            code,
            entries,
            symbols: callees.symbols,
            names: callees.names,
            frames: records.frames,
            call_sites,
            sequence_points,
        })
    }
}

/// Names the function in what is unsupported. The other errors do so themselves.
fn within(function: &Function, error: Error) -> Error {
    match error {
        Error::Unsupported(what) => Error::Unsupported(format!("{what} in {}", function.name)),
        other => other,
    }
}
