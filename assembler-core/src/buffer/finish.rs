//! From a buffer to finished code: constants, layout, fixups and records.

use alloc::vec::Vec;

use super::pool::Entry;
use super::sink::Sink;
use super::{Buffer, PendingFixup, check_size};
use crate::code::fixup::{Fixup, PAGE_BYTES};
use crate::code::listing::Line;
use crate::code::{Code, Relocation, RelocationTarget, Trap};
use crate::error::{Error, ErrorKind, Located, check_range};
use crate::features::requirement::RequirementSet;
use crate::label::{Label, Target};
use crate::layout::Obstacle;
use crate::layout::branch::Branch;
use crate::layout::fragment::{Fill, Fragment};
use crate::layout::position::PackedPosition;

/// The code with its fixups still zero, and the offset of each label.
type Written = (Vec<u8>, Vec<Option<u32>>);

impl Buffer {
    /// Places the constants, sizes the branches and fills in the fields.
    pub fn finish(mut self) -> Result<Code, Error> {
        self.finish_last()
    }

    /// [`finish`](Self::finish), for an owner that drops the buffer next.
    #[doc(hidden)]
    pub fn finish_last(&mut self) -> Result<Code, Error> {
        self.finish_located().map_err(|(error, _)| error)
    }

    /// As [`finish`](Self::finish), and then [`clear`](Self::clear)s the buffer whatever the result. A JIT that reuses
    /// its buffer in this way allocates little more than the code.
    pub fn finish_and_clear(&mut self) -> Result<Code, Error> {
        let code = self.lay_out(false).map_err(|(error, _)| error);
        self.clear();
        code
    }

    pub(crate) fn finish_located(&mut self) -> Result<Code, Located> {
        self.lay_out(true)
    }

    fn lay_out(&mut self, is_last_use: bool) -> Result<Code, Located> {
        self.check_marks()?;
        if !self.runs.is_empty() {
            self.sort_runs();
        }
        if let Some(place_all) = self.literals.first().map(|literal| literal.place_all) {
            place_all(self).map_err(|error| (error, self.origin))?;
        }
        let in_place = self.layout.write_in_place(&self.fragments, &mut self.bytes, &self.labels);
        self.place_constants(in_place.is_ok())
            .and_then(|()| check_range("count of branches", self.fragments.len() as i128, 0..=i32::MAX.into()))
            .and_then(|()| self.check_room(0))
            .map_err(|error| (error, self.origin))?;
        let (mut bytes, labels) = match in_place {
            Ok(()) => {
                self.check_bound(true)?;
                self.check_layout()?;
                let labels = self.labels.iter().map(|binding| binding.get().map(|at| at.bytes as u32)).collect();
                (if is_last_use { self.bytes.take() } else { self.bytes.to_vec() }, labels)
            }
            Err(obstacle) => self.grow(obstacle)?,
        };
        let layout = &self.layout;
        let label_offset = |label: Label| labels[label.0 as usize].expect("every label in use is bound") as usize;

        let mut relocations = Vec::new();
        for field in &self.fixups {
            let relocation = self.resolve(field, layout.offset(field.instruction), &mut bytes, label_offset);
            relocations.extend(relocation.map_err(|error| (error, field.origin))?);
        }
        let lines = self.listing.iter_mut().flat_map(|lines| lines.drain(..));
        let place =
            |Line { span, text }: Line<_>| Line { span: layout.offset(span.start)..layout.offset(span.end), text };
        let mut code = Code {
            bytes,
            alignment: self.alignment.max(1),
            architecture: self.architecture,
            requirements: RequirementSet::of(&self.requirements),
            stamp: self.stamp,
            labels,
            traps: self.traps.iter().map(|&(position, code)| Trap { offset: layout.offset(position), code }).collect(),
            relocations,
            lines: lines.map(place).collect(),
            functions: Vec::new(),
            loose_steps: Vec::new(),
            records: None,
        };
        if !self.marks.list.is_empty() || !self.cells.words.is_empty() {
            let (marks, cells) = (core::mem::take(&mut self.marks), core::mem::take(&mut self.cells));
            code.add_marks(marks, cells, layout).map_err(|error| (error, self.origin))?;
        }
        Ok(code)
    }

    /// As [`write`](Self::write), for code in which some fragment takes more than it has reserved.
    fn grow(&mut self, obstacle: Obstacle) -> Result<Written, Located> {
        // In most code every branch reaches with its shortest encoding. Writing the code and seeing whether that fails
        // is cheaper than relaxation.
        let unrelaxed = match obstacle {
            Obstacle::Growth => {
                self.layout.place(&self.fragments);
                self.write().ok()
            }
            Obstacle::Branch => None,
        };
        let are_branches_bound = unrelaxed.is_some() || self.layout.relax(&mut self.fragments, &self.labels).is_some();
        self.check_bound(are_branches_bound)?;
        let veneer = self.architecture.and_then(|architecture| architecture.veneer);
        let written = match unrelaxed {
            Some(written) => Ok(written),
            None => match (self.write(), veneer) {
                (Err(_), Some((veneer, route))) => route(self, veneer).map(|()| self.write())?,
                (written, _) => written,
            },
        };
        let is_paged = |branch: &Branch| branch.encodings[0].is_paged;
        if veneer.is_some() && self.fragments.iter().filter_map(Fragment::branch).any(is_paged) {
            self.alignment = self.alignment.max(PAGE_BYTES);
        }
        self.check_layout()?;
        written
    }

    #[inline]
    fn check_layout(&self) -> Result<(), Located> {
        self.check_instruction_alignment()?;
        self.check_barred()
    }

    /// Writes the code under the current layout.
    fn write(&self) -> Result<Written, Located> {
        let layout = &self.layout;
        check_size(layout.offset(self.position()) as i128).map_err(|error| (error, self.origin))?;
        let offset = |binding: &PackedPosition| binding.get().map(|position| layout.offset(position) as u32);
        let labels: Vec<_> = self.labels.iter().map(offset).collect();
        Ok((layout.write(&self.fragments, &self.bytes, &labels)?, labels))
    }

    /// Fills in a field, or returns the relocation that has to.
    fn resolve(
        &self,
        field: &PendingFixup,
        instruction: usize,
        code: &mut [u8],
        label_offset: impl Fn(Label) -> usize,
    ) -> Result<Option<Relocation>, Error> {
        let Fixup { offset, kind, target, addend } = field.fixup;
        let offset = instruction + usize::from(offset);
        let relocation = |target, addend| Ok(Some(Relocation { offset, kind, target, addend }));
        let value = match (target, field.minus) {
            (Target::Symbol(symbol), _) => return relocation(RelocationTarget::Symbol(symbol), addend),
            (Target::Label(label), None) if let Some(words) = self.cells.range(label) => {
                return relocation(
                    RelocationTarget::Cells,
                    addend.wrapping_add((size_of::<u64>() * words.start) as i64),
                );
            }
            (Target::Label(label), None) if !kind.is_relative() && !kind.is_paged() => {
                return relocation(RelocationTarget::Start, addend.wrapping_add(label_offset(label) as i64));
            }
            (Target::Label(label), minus) => label_offset(label) as i128 - minus.map_or(0, &label_offset) as i128,
            (Target::LateOffset(late), _) => self.late_offset(late).ok_or(ErrorKind::Unresolved(target))?.into(),
        };
        kind.patch(code.get_mut(offset..).unwrap_or_default(), offset as u64, value + i128::from(addend))?;
        Ok(None)
    }

    /// Where the code before the constants `is_final`, their padding is known, and needs no fragment.
    fn place_constants(&mut self, is_final: bool) -> Result<(), Error> {
        if self.pool.is_empty() {
            return Ok(());
        }
        let (mut pool, mut aligned_to) = (core::mem::take(&mut self.pool), 0);
        for (bytes, &Entry { label, alignment, .. }) in pool.in_order() {
            if is_final {
                self.alignment = self.alignment.max(alignment);
                self.skip(self.bytes.len().wrapping_neg() & (alignment - 1), 0)?;
            } else if aligned_to < alignment {
                self.pad(alignment, usize::MAX, Fill::Byte(0))?;
            }
            self.bind(label)?;
            let start = self.position();
            self.data(bytes)?;
            self.list(start, format_args!("# constant of {} bytes", bytes.len()));
            aligned_to = 1 << (alignment | bytes.len()).trailing_zeros();
        }
        pool.clear();
        self.pool = pool;
        Ok(())
    }

    /// Refuses the first use of a label that is not bound.
    fn check_bound(&self, are_branches_bound: bool) -> Result<(), Located> {
        let fragments = if are_branches_bound { &[] } else { &self.fragments[..] };
        match self.label_uses(fragments).filter(|&(_, label)| !self.is_bound(label)).min() {
            Some((origin, label)) => {
                let error = Error::from(ErrorKind::Unresolved(label.into()));
                match self.label_sites.iter().find(|(made, _)| made.0 == label.0) {
                    Some((_, site)) => Err((error.at(site), origin)),
                    None => Err((error, origin)),
                }
            }
            None => Ok(()),
        }
    }

    /// The labels that `fragments` and the fixups refer to, each with the origin of its use.
    pub(super) fn label_uses(&self, fragments: &[Fragment]) -> impl Iterator<Item = (usize, Label)> {
        let branches = fragments.iter().filter_map(|fragment| Some((fragment.origin, fragment.branch()?.label)));
        let fields = self.fixups.iter().flat_map(|field| {
            let target = if let Target::Label(label) = field.fixup.target { Some(label) } else { None };
            let target = target.filter(|&label| field.minus.is_some() || self.cells.range(label).is_none());
            target.into_iter().chain(field.minus).map(|label| (field.origin, label))
        });
        branches.chain(fields)
    }
}
