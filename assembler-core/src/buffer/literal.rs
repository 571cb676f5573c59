//! Literal pools, for loads with a short reach.
//!
//! A literal joins the constant pool after the code if its load certainly reaches that. The others go into islands
//! within the code. An island lies right after one of the loads, since that is known to be a boundary between
//! instructions.

use alloc::vec::Vec;

use super::sink::Sink;
use super::{Buffer, running_totals};
use crate::by_bytes::ByBytes;
use crate::code::fixup::{Fixup, FixupKind};
use crate::error::Error;
use crate::label::{Label, Symbol};
use crate::layout::fragment::Fragment;
use crate::layout::position::{PackedPosition, Position};

const WORD: usize = 4;

/// Makes the instruction that jumps this many bytes ahead.
type Jump = fn(usize) -> u32;

#[derive(Debug)]
pub(super) struct Literal {
    /// The index of the load's fixup.
    field: usize,
    value: u128,
    len: usize,
    jump: Jump,
    /// [`Buffer::place_literals`]. Through this pointer and `#[inline]`, only an assembler with literals compiles it.
    pub place_all: fn(&mut Buffer) -> Result<(), Error>,
}

struct Island {
    /// The fixed bytes before it.
    at: usize,
    bytes: Vec<u8>,
    /// Where the load before it is, and each constant's label and offset.
    after: Position,
    labels: Vec<(Label, usize)>,
}

impl Buffer {
    /// Appends the instruction `load`, whose field of `kind` is to refer to the low `len` bytes of `value`. If those
    /// end up in an island, `jump` makes the jump over it.
    #[doc(hidden)]
    #[inline]
    pub fn literal(
        &mut self,
        load: u32,
        kind: &'static FixupKind,
        (value, len): (u128, usize),
        jump: Jump,
    ) -> Result<(), Error> {
        if !matches!(len, 4 | 8 | 16) {
            return Err(Error::invalid(format_args!("a literal has 4, 8 or 16 bytes, not {len}")));
        }
        self.check_room(WORD)?;
        // The target is replaced when the constant has its place.
        self.record_fixup(Fixup { offset: 0, kind, target: Symbol(0).into(), addend: 0 }, None)?;
        self.literals.push(Literal { field: self.fixups.len() - 1, value, len, jump, place_all: Self::place_literals });
        self.append(&load.to_le_bytes());
        Ok(())
    }

    #[cfg(feature = "text")]
    pub(crate) fn has_literals(&self) -> bool {
        !self.literals.is_empty()
    }

    /// `.ltorg`: appends the literals that have no place yet.
    #[cfg(feature = "text")]
    pub(crate) fn place_literals_here(&mut self) -> Result<(), Error> {
        let mut known = ByBytes::new();
        for Literal { field, value, len, .. } in core::mem::take(&mut self.literals) {
            let bytes = &value.to_le_bytes()[..len];
            if !known.contains_key(bytes) {
                self.pad(len, usize::MAX, crate::Fill::Byte(0))?;
                known.insert(bytes.into(), self.anchor(0) as usize);
                self.append(bytes);
            }
            self.fixups[field].fixup.target = Label(known[bytes] as u32, self.stamp).into();
        }
        self.runs.iter_mut().rev().take_while(|run| run.literals > 0).for_each(|run| run.literals = 0);
        Ok(())
    }

    #[inline]
    fn place_literals(&mut self) -> Result<(), Error> {
        let mut literals = core::mem::take(&mut self.literals);
        // Distances are judged with every branch and padding at its largest, so the layout can only shorten them.
        let before = running_totals(self.fragments.iter().map(Fragment::most_growth));
        let offset = |position: Position| position.bytes + before[position.fragments];

        let mut end = offset(self.position()) + self.pool.largest_size();
        while let Some(literal) = literals.last() {
            let field = &self.fixups[literal.field];
            // A literal is aligned to its size, so with its padding it takes less than twice that.
            end += 2 * literal.len;
            if end - offset(field.instruction) > field.fixup.kind.farthest() {
                break;
            }
            let label = self.constant(&literal.value.to_le_bytes()[..literal.len], literal.len)?;
            self.fixups[literal.field].fixup.target = label.into();
            literals.pop();
        }

        let mut islands = Vec::new();
        let mut rest = &literals[..];
        while let Some(first) = rest.first() {
            let place = |literal: &Literal| offset(self.fixups[literal.field].instruction);
            let limit = place(first) + self.fixups[first.field].fixup.kind.farthest();
            // The last load, and the jump over the island.
            let mut size = 2 * WORD;
            let fitting = rest.iter().take_while(|literal| {
                size += literal.len;
                place(literal) + size <= limit
            });
            let (served, later) = rest.split_at(fitting.count().max(1));
            islands.push(self.island(served)?);
            rest = later;
        }
        self.insert(&islands)
    }

    #[inline]
    fn island(&mut self, literals: &[Literal]) -> Result<Island, Error> {
        let last = &literals[literals.len() - 1];
        let after = self.fixups[last.field].instruction;
        let mut island = Island { at: after.bytes + WORD, bytes: alloc::vec![0; WORD], after, labels: Vec::new() };
        let mut known = ByBytes::new();
        for &Literal { field, value, len, .. } in literals {
            let bytes = &value.to_le_bytes()[..len];
            let index = known.get(bytes).copied().unwrap_or_else(|| {
                known.insert(bytes.into(), island.labels.len());
                island.labels.push((self.internal_label(), island.bytes.len()));
                island.bytes.extend_from_slice(bytes);
                island.labels.len() - 1
            });
            let (label, _) = island.labels[index];
            self.check_label(label)?;
            self.fixups[field].fixup.target = label.into();
        }
        let jump = (last.jump)(island.bytes.len());
        island.bytes[..WORD].copy_from_slice(&jump.to_le_bytes());
        Ok(island)
    }

    /// Puts the islands in, and moves everything that follows each.
    #[inline]
    fn insert(&mut self, islands: &[Island]) -> Result<(), Error> {
        if islands.is_empty() {
            return Ok(());
        }
        let inserted = running_totals(islands.iter().map(|island| island.bytes.len()));
        self.check_room(inserted[islands.len()])?;
        let shift = |bytes: &mut usize| *bytes += inserted[islands.partition_point(|island| island.at <= *bytes)];
        self.fragments.iter_mut().for_each(|fragment| shift(&mut fragment.at));
        self.move_positions(|position| shift(&mut position.bytes));

        let mut unmoved = self.bytes.len();
        self.bytes.edit(|bytes| bytes.resize(unmoved + inserted[islands.len()], 0));
        for (island, &earlier) in islands.iter().zip(&inserted).rev() {
            let start = island.at + earlier;
            self.bytes.copy_within(island.at..unmoved, start + island.bytes.len());
            self.bytes[start..][..island.bytes.len()].copy_from_slice(&island.bytes);
            unmoved = island.at;
            for &(label, offset) in &island.labels {
                self.labels[label.0 as usize] = PackedPosition::new(Position { bytes: start + offset, ..island.after });
            }
        }
        Ok(())
    }
}
