//! Fills in each field, or leaves it to a linker.

use hashbrown::HashMap;

use super::Finisher;
use crate::code::fixup::{FixupKind, PAGE_BYTES};
use crate::text::input::error::{Origin, TextError};
use crate::text::unit::abi::Field;
use crate::text::unit::section::{PendingField, SectionId};
use crate::text::unit::symbols::{Definition, elf};
use crate::text::unit::value::{SymbolId, Value};
use crate::text::unit::{ExplicitRelocation, Output};

/// The second instruction of a pair lies this far after the first.
const PAIR_DISTANCE: u64 = 4;

#[derive(Clone, Copy)]
pub(super) struct Relocation {
    pub section: SectionId,
    pub offset: u64,
    pub kind: u16,
    pub symbol: Option<SymbolId>,
    pub addend: i64,
    /// Whether the symbol's section and offset cannot stand for it.
    pub needs_symbol: bool,
    /// For code that is loaded without a linker.
    pub field: &'static FixupKind,
}

impl Relocation {
    pub fn new(section: SectionId, offset: u64, kind: u16, symbol: Option<SymbolId>, addend: i64) -> Self {
        Self { section, offset, kind, symbol, addend, needs_symbol: false, field: Field::MARK }
    }
}

/// A field whose place is known.
#[derive(Clone, Copy)]
struct Site {
    section: SectionId,
    offset: u64,
    origin: Origin,
    field: Field,
}

/// By offset, the relative fields of a section, and their distances if the assembler has filled them in.
type Distances = HashMap<u64, Option<i128>>;

impl Finisher<'_> {
    pub(super) fn fill_fields(&mut self) -> Result<(), TextError> {
        self.unit.forget_results();
        self.relocate_shrinking_branches();
        let mut distances = Distances::new();
        for section in self.section_ids() {
            let fields = core::mem::take(&mut self.unit.sections[section as usize].fields);
            let is_paired = |pending: &&PendingField| pending.field.has(Field::PAIRED);
            let has_pairs = fields.iter().any(|pending| is_paired(&pending));
            for pending in fields.iter().filter(|it| !is_paired(it)).chain(fields.iter().filter(is_paired)) {
                let offset = self.unit.sections[section as usize].offset(pending.anchor);
                let site = Site { section, offset, origin: pending.origin, field: pending.field };
                self.attempt(|this| {
                    if is_paired(&pending) {
                        return this.fill_low_part(site, pending.value(), &distances);
                    }
                    let distance = this.fill(site, pending.value());
                    if has_pairs && site.field.kind.is_relative() {
                        distances.insert(offset, *distance.as_ref().unwrap_or(&None));
                    }
                    distance.map(drop)
                });
            }
            distances = Distances::new();
            self.encode_late_instructions(section);
        }
        for relocation in core::mem::take(&mut self.unit.relocations) {
            self.attempt(|this| this.add_explicit(relocation));
        }
        self.check()
    }

    fn encode_late_instructions(&mut self, id: SectionId) {
        for late in core::mem::take(&mut self.unit.sections[id as usize].late_instructions) {
            self.attempt(|this| {
                let value = this.evaluate(late.value, late.origin)?;
                let reason =
                    "this operand has to be a number, or an operator has to say which part of an address it is";
                let number = value.as_number().ok_or_else(|| this.blame(value, late.origin, reason))?;
                let word = (late.encode)(number as i64).map_err(|reason| TextError::at(late.origin, reason))?;
                let section = &mut this.unit.sections[id as usize];
                let offset = section.offset(late.anchor) as usize;
                section.layout.bytes.iter_mut().skip(offset).zip(word.to_le_bytes()).for_each(|(to, byte)| *to = byte);
                Ok(())
            });
        }
    }

    /// Writes `target` into the field, which lies at `address` as far as a relative one is concerned.
    fn patch(&mut self, site: Site, address: u64, target: i128) -> Result<(), TextError> {
        let bytes = &mut self.unit.sections[site.section as usize].layout.bytes[site.offset as usize..];
        site.field.kind.patch(bytes, address, target).map_err(|error| TextError::at(site.origin, error))
    }

    /// The result is the distance that a relative field has got, if it needs no relocation.
    #[inline]
    fn fill(&mut self, site: Site, written: Value) -> Result<Option<i128>, TextError> {
        let (field, value) = (site.field, self.evaluate(written, site.origin)?);
        let base = match (value.label, value.minus) {
            (_, Some(minus)) => return self.relocate_difference(site, written, value, minus).map(|()| None),
            // An entry of the global offset table belongs to a symbol, also if that is a number.
            (None, None)
                if field.has(Field::LINKED)
                    && written.label.is_some_and(|id| !self.unit.symbols.name(id).is_empty()) =>
            {
                let addend = written.number + i128::from(field.bias);
                return self.relocate(site, field.relocation, written.label, addend).map(|()| None);
            }
            (None, None) if field.has(Field::LINKED) || field.has(Field::TO_ADDRESS) => {
                return self
                    .relocate(site, field.relocation, None, value.number + i128::from(field.bias))
                    .map(|()| None);
            }
            (None, None) if field.has(Field::NO_NUMBER) => {
                return Err(TextError::at(
                    site.origin,
                    "define this constant before its use, or write `offset` before it",
                ));
            }
            // All ones in 64 bits is a way to write -1.
            (None, None) => return self.patch(site, 0, (value.number as i64).into()).map(|()| Some(value.number)),
            (Some(base), None) => base,
        };
        let symbol = self.referent(written, base);
        let is_block = self.unit.output != Output::Object;
        if let Some((id, offset)) = self.place(base)
            && id == site.section
            && field.flags & (Field::LINKED | Field::RELAXABLE) == 0
            && (if field.kind.is_paged() { is_block } else { field.kind.is_relative() })
            && !self.is_linked(symbol)
            && !self.unit.sections[id as usize].may_shrink_between(site.offset, offset)
        {
            if field.kind.is_paged() {
                let alignment = &mut self.unit.sections[id as usize].layout.alignment;
                *alignment = PAGE_BYTES.max(*alignment);
            }
            let target = i128::from(offset) + value.number + i128::from(field.bias);
            return self.patch(site, site.offset, target).map(|()| Some(target - i128::from(site.offset)));
        }
        let addend = if symbol == base { value.number } else { written.number };
        // An entry of the procedure linkage table stands only for the start of its function.
        let is_inside = field.has(Field::TO_ADDRESS) && field.if_relative != 0 && addend != 0;
        self.relocate(
            site,
            if is_inside { field.if_relative } else { field.relocation },
            Some(symbol),
            addend + i128::from(field.bias),
        )
        .map(|()| None)
    }

    /// `%pcrel_lo(label)`
    fn fill_low_part(&mut self, site: Site, written: Value, distances: &Distances) -> Result<(), TextError> {
        let value = self.evaluate(written, site.origin)?;
        let place =
            value.label.and_then(|label| self.place(label)).filter(|it| it.0 == site.section && value.minus.is_none());
        match place.and_then(|(_, offset)| distances.get(&offset)) {
            Some(&Some(distance)) => self.patch(site, 0, distance + value.number),
            Some(None) => {
                let label = self.label_at(site.section, place.map_or(0, |(_, offset)| offset));
                self.relocate(site, site.field.relocation, Some(label), value.number)
            }
            None => Err(self.blame(value, site.origin, "this has to name the label of an `auipc` with a relocation")),
        }
    }

    /// A field from whose value a label is subtracted that does not cancel.
    fn relocate_difference(
        &mut self,
        site: Site,
        written: Value,
        value: Value,
        minus: SymbolId,
    ) -> Result<(), TextError> {
        let field = site.field;
        let is_data = field.kind.name() == Field::data(field.kind.bytes().max(1), 0, 0).kind.name();
        if self.unit.output == Output::Object {
            if let Some(relaxation) = self.unit.abi.relaxation.as_ref().filter(|_| is_data && !field.has(Field::LINKED))
            {
                let [add, subtract] = relaxation.differences[field.kind.bytes().ilog2() as usize];
                self.relocate(site, add, value.label, value.number)?;
                return self.relocate(site, subtract, Some(minus), 0);
            }
            if let Some((_, from)) = self
                .place(minus)
                .filter(|place| place.0 == site.section && field.if_relative != 0 && !field.kind.is_relative())
            {
                let named = Value { minus: None, ..written };
                let whole = self.evaluate(named, site.origin)?;
                let symbol =
                    value.label.map(|base| if whole.minus.is_none() { self.referent(named, base) } else { base });
                let number = value.number - if symbol == value.label { 0 } else { whole.number - written.number };
                return self.relocate(
                    site,
                    field.if_relative,
                    symbol,
                    number + i128::from(site.offset) - i128::from(from),
                );
            }
        }
        let reason = match (value.label, self.unrelaxed(value)) {
            (None, _) => "a label can only be subtracted from another label",
            (_, Some(_)) => "a linker may change this distance, and this field has no relocation for that",
            _ => {
                "no relocation can subtract this label; it has to lie in the section of the other one, or of this field"
            }
        };
        Err(self.blame(value, site.origin, reason))
    }

    fn relocate(&mut self, site: Site, kind: u16, symbol: Option<SymbolId>, addend: i128) -> Result<(), TextError> {
        let Site { section, offset, origin, field } = site;
        symbol.map_or(Ok(()), |symbol| self.check_defined(symbol))?;
        let refusal = match self.unit.output {
            Output::Object if kind == 0 && field.kind.bytes() > 0 => Some("ELF has no relocation for this field"),
            Output::Object => None,
            _ if field.has(Field::LINKED) || symbol.is_none() => Some("only an object file can have this relocation"),
            Output::Bytes => Some("an absolute address needs a relocation, which plain bytes cannot carry"),
            Output::Code | Output::CodeAndSymbols => None,
        };
        refusal.map_or(Ok(()), |reason| Err(TextError::at(origin, reason)))?;
        if let Some(symbol) = symbol.filter(|_| field.has(Field::THREAD_LOCAL)) {
            self.unit.symbols[symbol].kind = elf::STT_TLS;
        }
        let relocation = Relocation::new(section, offset, kind, symbol, addend as i64);
        self.push(Relocation { needs_symbol: field.has(Field::LINKED), field: field.kind, ..relocation }, field);
        if field.low_part != 0 && self.unit.output == Output::Object {
            let first = self.label_at(section, offset);
            self.push(Relocation::new(section, offset + PAIR_DISTANCE, field.low_part, Some(first), 0), field);
        }
        Ok(())
    }

    fn push(&mut self, relocation: Relocation, field: Field) {
        self.relocations.push(relocation);
        if let Some(relaxation) = self.unit.abi.relaxation.as_ref().filter(|_| field.has(Field::RELAXABLE)) {
            self.relocations.push(Relocation::new(relocation.section, relocation.offset, relaxation.relax, None, 0));
        }
    }

    #[inline]
    fn check_defined(&mut self, id: SymbolId) -> Result<(), TextError> {
        let symbol = &self.unit.symbols[id];
        if symbol.definition == Definition::None && !self.may_be_external(symbol) {
            Err(self.undefined(id))
        } else {
            Ok(())
        }
    }

    fn add_explicit(
        &mut self,
        ExplicitRelocation { place, kind, target, origin }: ExplicitRelocation,
    ) -> Result<(), TextError> {
        let (place, value) = (self.evaluate(place, origin)?, self.evaluate(target, origin)?);
        let start = place.label.filter(|_| place.minus.is_none()).and_then(|label| self.place(label));
        let within = |(section, start): (SectionId, u64)| {
            let offset = u64::try_from(i128::from(start) + place.number).ok()?;
            (offset <= self.unit.sections[section as usize].layout.bytes.len() as u64).then_some((section, offset))
        };
        let (section, offset) =
            start.and_then(within).ok_or_else(|| self.blame(place, origin, "this is no place in a section"))?;
        if value.minus.is_some() {
            return Err(self.blame(value, origin, "this relocation cannot subtract a label"));
        }
        let field = Field::new(Field::MARK, kind).with(Field::LINKED);
        self.relocate(Site { section, offset, origin, field }, kind, value.label, value.number)
    }
}
