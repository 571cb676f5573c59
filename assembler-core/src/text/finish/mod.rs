//! From a unit that has been read to code or an object: layout, debugging information, fields and symbols.

mod branches;
mod code;
mod compile_unit;
mod fields;
mod frame_tables;
mod layout;
mod line_table;
pub(crate) mod object;
mod symbol_table;
mod table;

use alloc::borrow::Cow;
use alloc::vec::Vec;

use self::branches::ShrinkingBranch;
use self::fields::Relocation;
use crate::code::Code;
use crate::suggest::did_you_mean;
use crate::text::input::error::{Origin, TextError};
use crate::text::unit::section::SectionId;
use crate::text::unit::symbols::{Definition, Symbol, elf};
use crate::text::unit::value::{SymbolId, Value};
use crate::text::unit::{MAX_ERRORS, Output, Unit};

/// A unit on its way to its output.
pub(crate) struct Finisher<'a> {
    unit: Unit,
    source: &'a str,
    /// The names of registers, since a mistyped one is read as a symbol.
    registers: &'a dyn Fn() -> Vec<Cow<'static, str>>,
    /// The symbols that have been reported as undefined.
    missing: Vec<SymbolId>,
    shrinking: Vec<ShrinkingBranch>,
    relocations: Vec<Relocation>,
    /// The bytes of the sections that have been written.
    written: usize,
    /// What the first section has besides its bytes.
    code: Option<Code>,
}

impl<'a> Finisher<'a> {
    pub fn new(unit: Unit, source: &'a str, registers: &'a dyn Fn() -> Vec<Cow<'static, str>>) -> Self {
        let (missing, shrinking, relocations) = Default::default();
        Self { unit, source, registers, missing, shrinking, relocations, written: 0, code: None }
    }

    fn section_ids(&self) -> core::ops::Range<SectionId> {
        0..self.unit.sections.len() as SectionId
    }

    fn check(&mut self) -> Result<(), TextError> {
        self.unit.errors.sort_by_key(|error| self.unit.sources.outermost(error.origin()).0);
        self.unit.check(self.source)
    }

    /// Reports an error that `step` returns. After too many, nothing more is tried.
    #[inline]
    fn attempt(&mut self, step: impl FnOnce(&mut Self) -> Result<(), TextError>) {
        if self.unit.errors.len() < MAX_ERRORS
            && let Err(error) = step(self)
            && !self.unit.errors.contains(&error)
        {
            self.unit.report(error);
        }
    }

    #[inline]
    fn evaluate(&mut self, value: Value, origin: Origin) -> Result<Value, TextError> {
        self.unit.evaluate(value).map_err(|reason| self.blame(value, origin, reason))
    }

    /// The error of a value that cannot be used. A symbol in it that is never defined is the likeliest cause.
    #[cold]
    fn blame(&mut self, value: Value, origin: Origin, reason: impl core::fmt::Display) -> TextError {
        /// How many symbols are looked at.
        const SEARCHED: usize = 64;
        let mut symbols: Vec<_> = [value.label, value.minus].into_iter().flatten().collect();
        for index in 0..SEARCHED {
            match symbols.get(index).map(|&id| (id, self.unit.symbols[id].definition)) {
                Some((id, Definition::None)) => return self.undefined(id),
                Some((_, Definition::Formula(formula))) => {
                    let formula = self.unit.symbols.formulas[formula as usize];
                    let operands = [Some(formula.left), formula.operation.map(|(_, right)| right)];
                    symbols.extend(operands.into_iter().flatten().flat_map(|it| [it.label, it.minus]).flatten());
                }
                _ => {}
            }
        }
        TextError::at(origin, reason)
    }

    #[cold]
    fn undefined(&mut self, id: SymbolId) -> TextError {
        let (name, origin) = (self.unit.symbols.name(id), self.unit.symbols[id].origin);
        if self.missing.contains(&id)
            && let Some(error) = self.unit.errors.iter().find(|it| it.origin() == origin)
        {
            return error.clone();
        }
        self.missing.push(id);
        let registers = (self.registers)();
        let defined = self.unit.symbols.defined_names().map(|(_, name)| name);
        // `1f` is no slip for a name.
        let is_numbered = name.starts_with(|first: char| first.is_ascii_digit());
        let near = did_you_mean(name, defined.chain(registers.iter().map(|name| &**name)).filter(|_| !is_numbered));
        TextError::at(origin, format_args!("label `{name}` is used but never defined{near}"))
    }

    /// Whether another file may define a symbol that this one does not.
    fn may_be_external(&self, symbol: &Symbol) -> bool {
        let is_local =
            symbol.has(Symbol::TEMPORARY) && symbol.binding.is_none() || symbol.binding == Some(elf::STB_LOCAL);
        matches!(self.unit.output, Output::Object | Output::CodeAndSymbols) && !is_local
    }

    /// Whether references to the symbol are left to a linker, wherever it is defined.
    #[inline]
    fn is_linked(&self, id: SymbolId) -> bool {
        matches!(self.unit.output, Output::Object | Output::CodeAndSymbols) && self.unit.symbols[id].is_preemptible()
    }

    /// The section and the offset of a label.
    #[inline]
    fn place(&self, id: SymbolId) -> Option<(SectionId, u64)> {
        let Definition::Label { section, anchor } = self.unit.symbols[id].definition else { return None };
        Some((section, self.unit.sections[section as usize].offset(anchor)))
    }

    /// A new symbol without a name.
    fn label_at(&mut self, section: SectionId, offset: u64) -> SymbolId {
        let anchor = self.unit.sections[section as usize].anchor_at(offset);
        self.unit.symbols.anonymous(Definition::Label { section, anchor }, 0)
    }

    /// An evaluated value as a number, with a distance as it is before a linker shortens the code.
    fn unrelaxed(&self, value: Value) -> Option<i128> {
        let Some((to, from)) = value.label.zip(value.minus) else { return value.as_number() };
        let ((section, to), (same, from)) = self.place(to).zip(self.place(from))?;
        (section == same).then(|| value.number + i128::from(to) - i128::from(from))
    }

    /// The symbol that decides how `written` is linked. It comes out as `base` plus a number. An alias has a binding of
    /// its own.
    #[inline]
    fn referent(&self, written: Value, base: SymbolId) -> SymbolId {
        let symbols = &self.unit.symbols;
        let Some(alias) = written.label.filter(|&alias| alias != base && written.minus.is_none()) else { return base };
        let is_special = symbols[base].has(Symbol::WEAKLY_REFERENCED) || symbols[base].kind == elf::STT_GNU_IFUNC;
        let is_own = matches!(symbols[base].definition, Definition::Label { .. })
            && !symbols.name(alias).is_empty()
            && (symbols[alias].is_preemptible() || !is_special);
        if is_own { alias } else { base }
    }
}
