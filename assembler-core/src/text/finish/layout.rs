//! Lays the sections out, and sizes the data that depends on the layout.

use alloc::vec::Vec;

use super::Finisher;
use super::fields::Relocation;
use crate::error::check_range;
use crate::label::Label;
use crate::layout::fragment::Fragment;
use crate::text::input::error::TextError;
use crate::text::unit::leb128;
use crate::text::unit::section::{Anchor, Content, LateData, LateKind, Section, SectionId};
use crate::text::unit::symbols::Definition;
use crate::text::unit::value::Value;

/// Sizes that depend on each other have this many rounds to settle.
const MOST_ROUNDS: usize = 64;

/// The data of a section that has changed its size in this round: its anchor, and the growth up to its end.
type Growth = [(Anchor, i128)];

impl Finisher<'_> {
    pub(super) fn lay_out(&mut self) -> Result<(), TextError> {
        self.check()?;
        self.unit.sections.iter_mut().for_each(|section| section.buffer.join_subsections());
        self.unit.forget_results();
        self.section_ids().for_each(|id| self.aim_branches(id));
        let (late, plain): (Vec<_>, Vec<_>) =
            self.section_ids().partition(|&id| !self.unit.sections[id as usize].late_data.is_empty());
        plain.into_iter().for_each(|id| self.attempt(|this| this.write_section(id)));
        self.check()?;
        self.attempt(|this| this.settle(&late));
        self.check()?;
        late.iter().for_each(|&id| self.attempt(|this| this.write_section(id)));
        self.check()?;
        self.unit.forget_results();
        for id in late {
            for data in core::mem::take(&mut self.unit.sections[id as usize].late_data) {
                self.attempt(|this| this.write_late_data(id, data));
            }
        }
        Ok(())
    }

    /// Resizes the late data of these sections until nothing changes.
    fn settle(&mut self, sections: &[SectionId]) -> Result<(), TextError> {
        let (mut changed, mut growth) = (sections.to_vec(), Vec::new());
        for round in 1.. {
            changed.drain(..).for_each(|id| measure(&mut self.unit.sections[id as usize]));
            self.unit.forget_results();
            for &id in sections {
                growth.clear();
                for index in 0..self.unit.sections[id as usize].late_data.len() {
                    let data = self.unit.sections[id as usize].late_data[index];
                    let value = self.evaluate(data.value, data.origin)?;
                    // A size below zero may be of this round only. One that stays is reported when it is written.
                    let size = self.late_size(id, data, value, &growth)?.max(0);
                    let most = self.unit.options.max_bytes as i128;
                    check_range("length", size, 0..=most).map_err(|error| TextError::at(data.origin, error))?;
                    if size as usize != data.size {
                        if round == MOST_ROUNDS {
                            return Err(TextError::at(data.origin, "this size depends on itself, and does not settle"));
                        }
                        growth.push((
                            data.anchor,
                            growth.last().map_or(0, |last: &(_, _)| last.1) + size - data.size as i128,
                        ));
                        let section = &mut self.unit.sections[id as usize];
                        section.late_data[index].size = size as usize;
                        section.buffer.resize_gap(data.anchor, size as usize);
                    }
                }
                changed.extend((!growth.is_empty()).then_some(id));
            }
            if changed.is_empty() {
                break;
            }
        }
        Ok(())
    }

    /// The size that data needs. With the `growth` before it, a row of `.org` settles in one round.
    fn late_size(&mut self, id: SectionId, data: LateData, value: Value, growth: &Growth) -> Result<i128, TextError> {
        let offset = |anchor: Anchor| {
            let grown = growth[..growth.partition_point(|earlier| earlier.0 < anchor)].last().map_or(0, |last| last.1);
            i128::from(self.unit.sections[id as usize].offset(anchor)) + grown
        };
        let size = match (data.kind, value.as_number()) {
            // It never shrinks, so that the rounds end.
            (LateKind::Leb128 { is_signed }, number) => (if is_signed { number } else { self.unrelaxed(value) })
                .map(|number| leb128::padded(number as i64, is_signed, data.size).len() as i128),
            (LateKind::Repeat { len, .. }, count) => count.map(|count| count * i128::from(len)),
            (LateKind::Nops, size) => size,
            (LateKind::Align { most, .. }, _) => {
                Some(-offset(data.anchor) & (value.number - 1)).map(|size| if size > most.into() { 0 } else { size })
            }
            (LateKind::Advance { .. }, Some(target)) => Some(target - offset(data.anchor)),
            (LateKind::Advance { .. }, None) => match value.label.map(|label| self.unit.symbols[label].definition) {
                Some(Definition::Label { section, anchor }) if section == id && value.minus.is_none() => {
                    Some(offset(anchor) + value.number - offset(data.anchor))
                }
                _ => None,
            },
        };
        size.ok_or_else(|| self.blame(value, data.origin, "this has to be a number that the assembler can work out"))
    }

    fn write_late_data(&mut self, id: SectionId, data: LateData) -> Result<(), TextError> {
        let value = self.evaluate(data.value, data.origin)?;
        match (self.late_size(id, data, value, &[])?, data.kind) {
            (size, _) if size == data.size as i128 => {}
            (..0, LateKind::Advance { .. }) => return Err(TextError::at(data.origin, "this would move backwards")),
            (size @ ..0, _) => return Err(TextError::at(data.origin, format_args!("the length {size} is negative"))),
            _ => return Err(TextError::at(data.origin, "a literal pool or a veneer has changed this size")),
        }
        let (number, section) = (self.unrelaxed(value), &mut self.unit.sections[id as usize]);
        let offset = section.offset(data.anchor);
        if section.is_zeroed() {
            return match data.kind {
                LateKind::Repeat { unit: [0, 0, 0, 0, 0, 0, 0, 0], .. } | LateKind::Advance { byte: 0 } => Ok(()),
                _ => Err(not_zeros(section)),
            };
        }
        let room = &mut section.layout.bytes[offset as usize..][..data.size];
        match data.kind {
            LateKind::Leb128 { is_signed } => {
                room.copy_from_slice(&leb128::padded(number.unwrap_or(0) as i64, is_signed, data.size));
                if let Some(relaxation) = self.unit.abi.relaxation.as_ref().filter(|_| value.label.is_some()) {
                    let [set, subtract] = relaxation.uleb128_difference;
                    self.relocations.push(Relocation::new(id, offset, set, value.label, value.number as i64));
                    self.relocations.push(Relocation::new(id, offset, subtract, value.minus, 0));
                }
            }
            LateKind::Repeat { unit, len } | LateKind::Align { unit, len, .. } => {
                room.rchunks_exact_mut(len.into()).for_each(|room| room.copy_from_slice(&unit[..len.into()]));
            }
            LateKind::Advance { byte } => room.fill(byte),
            LateKind::Nops => (self.unit.abi.nops)(room),
        }
        Ok(())
    }

    fn write_section(&mut self, id: SectionId) -> Result<(), TextError> {
        let (origin, most) = (self.unit.origin, self.unit.options.max_bytes);
        let section = &mut self.unit.sections[id as usize];
        let has_code = section.changes.iter().any(|change| matches!(change.1, Content::Code(_)));
        let least_alignment = if has_code { self.unit.shortest_instruction } else { 1 };
        if section.buffer.anchor_count() >= Label::MAX_INDEX as usize {
            return Err(TextError::at(
                origin,
                format_args!("a section has at most {} labels and fields", Label::MAX_INDEX),
            ));
        }
        let fragments = section.buffer.fragments();
        if section.is_zeroed() {
            if !(section.buffer.is_all_zeros() && section.fields.is_empty())
                || fragments.iter().any(|it| it.branch().is_some())
            {
                return Err(not_zeros(section));
            }
            measure(section);
            section.layout.alignment = section.buffer.alignment();
            return Ok(());
        }
        // The size is checked before the memory is taken.
        if self.written + section.buffer.position().bytes + fragments.iter().map(Fragment::most_growth).sum::<usize>()
            > most
        {
            let size = self.written as i128 + i128::from(section.buffer.measure().1);
            check_range("code size", size, 0..=most as i128).map_err(|error| TextError::at(origin, error))?;
        }
        let mut code =
            section.buffer.finish_located().map_err(|(error, origin)| TextError::at(origin as u32, error))?;
        set_offsets(section, code.labels.iter().map(|offset| offset.unwrap_or(0).into()).collect());
        section.layout.bytes = core::mem::take(&mut code.bytes);
        (section.layout.size, section.layout.alignment) =
            (section.layout.bytes.len() as u64, code.alignment.max(least_alignment));
        self.written += section.layout.bytes.len();
        self.code.get_or_insert(code);
        check_instruction_alignment(section, self.unit.abi.architecture.instruction_alignment)
    }
}

fn not_zeros(section: &Section) -> TextError {
    TextError::at(
        section.last_data,
        format_args!("the section `{}` takes no room, so it can only hold zeros", section.name),
    )
}

fn measure(section: &mut Section) {
    let (offsets, size) = section.buffer.measure();
    set_offsets(section, offsets);
    section.layout.size = size;
}

fn set_offsets(section: &mut Section, offsets: Vec<u64>) {
    section.layout.relaxable = section.relaxable.iter().map(|&anchor| offsets[anchor as usize]).collect();
    section.layout.relaxable.sort_unstable();
    section.layout.offsets = offsets;
}

/// Refuses an instruction that data has pushed off its alignment. Inserting padding would be a guess, since a label
/// between the two may mean either the end of the data or the instruction.
fn check_instruction_alignment(section: &Section, alignment: usize) -> Result<(), TextError> {
    let code = section.changes.iter().filter(|change| matches!(change.1, Content::Code(_)));
    match code.map(|change| (section.offset(change.0), change.2)).find(|it| !it.0.is_multiple_of(alignment as u64)) {
        None => Ok(()),
        Some((offset, origin)) => Err(TextError::at(
            origin,
            format_args!(
                "data leaves the instruction after it at offset {offset}, which is no multiple of {alignment}; \
                 align to {alignment} after the data"
            ),
        )),
    }
}
