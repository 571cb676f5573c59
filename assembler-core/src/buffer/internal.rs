//! The methods of a buffer that only the assemblers and the glue call.

use core::fmt::Display;

use super::Buffer;
use super::bytes::{Gate, Tail};
use super::sink::{Sink, Window};
use crate::architecture::Architecture;
use crate::error::{Error, ErrorKind};
use crate::features::requirement::RequirementId;
use crate::label::Label;
use crate::layout::branch::{Branch, BranchEncoding};
use crate::layout::fragment::{Fill, Fragment, FragmentKind};
use crate::refuse;

/// The shortest encoding of a branch is no longer on any instruction set.
const MOST_RESERVED: usize = 4;

#[doc(hidden)]
impl Buffer {
    /// Makes it an assembler's buffer.
    #[inline]
    #[must_use]
    pub(crate) fn of_architecture(self, architecture: &'static Architecture) -> Self {
        Self { architecture: Some(architecture), ..self }
    }

    /// Whether an instruction can take the fast path now.
    #[inline(always)]
    pub fn is_open(&self, gate: Gate) -> bool {
        self.bytes.is_open(gate)
    }

    /// The fast path of an instruction. `None` if it cannot be taken now.
    #[inline(always)]
    pub fn try_append(
        &mut self,
        gate: Gate,
        requirement: Option<RequirementId>,
        write: impl FnOnce(&mut Window<'_>),
    ) -> Option<Tail<'_>> {
        let tail = self.bytes.try_write(gate, write)?;
        if let Some(id) = requirement {
            self.requirements[usize::from(id.0)] = true;
        }
        Some(tail)
    }

    /// The fast path of [`branch`](Self::branch), for encodings that are known to be sorted. The first is a single
    /// instruction of `reserved` bytes, which the optimiser could not read from a static.
    #[inline(always)]
    pub fn try_branch(
        &mut self,
        requirement: Option<RequirementId>,
        (encodings, payload): (&'static [BranchEncoding], u32),
        reserved: u8,
        (label, addend): (Label, i32),
    ) -> Option<Tail<'_>> {
        debug_assert_eq!(reserved, encodings[0].bytes);
        let has_room = self.fragments.len() != self.fragments.capacity();
        if !has_room || label.1 != self.stamp || label.0 as usize >= self.labels.len() {
            return None;
        }
        let kind = FragmentKind::Branch(Branch { encodings, payload, label, addend });
        let fragment = Fragment { at: self.bytes.len(), origin: self.origin, reserved, kind };
        let tail = self.bytes.try_write(
            Gate::Final,
            // The push comes before any store, while the optimiser still knows that it has room.
            #[inline(always)]
            |window| {
                self.fragments.push(fragment);
                window.put([0; MOST_RESERVED], reserved.into());
            },
        )?;
        if let Some(id) = requirement {
            self.requirements[usize::from(id.0)] = true;
        }
        Some(tail)
    }

    /// The end of the bytes as it is.
    #[inline(always)]
    pub fn tail(&mut self) -> Tail<'_> {
        self.bytes.tail()
    }

    /// Whether a RISC-V assembler compresses.
    #[inline(always)]
    pub fn compresses(&self) -> bool {
        self.compresses
    }

    /// Closes or opens [`Gate::Uncompressed`].
    pub fn set_compresses(&mut self, compresses: bool) {
        self.compresses = compresses;
        self.update_gates();
    }

    /// With a listing and debug assertions, makes `error` name the line of the user's call. In a release build the
    /// lines would add a third to the size of each call site.
    #[inline(always)]
    #[track_caller]
    pub fn locate(&self, error: Error) -> Error {
        if cfg!(debug_assertions) && self.is_listing() { error.at(core::panic::Location::caller()) } else { error }
    }

    /// Appends a branch to `label + addend` that takes the first of `encodings` that reaches.
    #[inline]
    pub fn branch(
        &mut self,
        encodings: &'static [BranchEncoding],
        payload: u32,
        label: Label,
        addend: i32,
    ) -> Result<(), Error> {
        if encodings.is_empty() || !encodings.is_sorted_by_key(|encoding| encoding.bytes) {
            return Err(Error::invalid("a branch needs its steps, from the shortest to the longest"));
        }
        self.check_label(label)?;
        let (at, reserved) = (self.bytes.len(), encodings[0].bytes);
        let kind = FragmentKind::Branch(Branch { encodings, payload, label, addend });
        self.fragments.push(Fragment { at, origin: self.origin, reserved, kind });
        match usize::from(reserved) {
            len @ ..=MOST_RESERVED => self.append_with(|window| window.put([0; MOST_RESERVED], len)),
            len => self.append(&[0; u8::MAX as usize][..len]),
        }
        Ok(())
    }

    /// Records which features an instruction needs that an assembler has just appended.
    #[inline(always)]
    pub fn require(&mut self, id: RequirementId) {
        self.requirements[usize::from(id.0)] = true;
    }

    /// The `movprfx` that waits for its instruction.
    #[inline(always)]
    pub fn prefix(&self) -> Option<u32> {
        self.prefix
    }

    /// Records the word of the instruction just appended if it is a `movprfx`, or else `None`.
    #[inline]
    pub fn set_prefix(&mut self, word: Option<u32>) {
        self.prefix = word;
        self.update_gates();
    }

    /// Refuses to go on right after a `movprfx`. Everything but an ordinary instruction calls this first.
    #[inline]
    pub fn check_no_prefix(&self) -> Result<(), Error> {
        if self.prefix.is_some() { Err(refuse::after_movprfx("this cannot follow a movprfx")) } else { Ok(()) }
    }

    /// Refuses a label that is not of this buffer as it is now.
    #[inline]
    pub fn check_label(&self, label: Label) -> Result<(), Error> {
        match (label.0 as usize) < self.labels.len() && self.stamp.owns(label.1) {
            true => Ok(()),
            false => Err(refuse_label(label)),
        }
    }

    /// `label` with this buffer's stamp. One that the user made with `Label::new` has no stamp, and would compare
    /// unequal.
    #[inline]
    pub fn own_label(&self, label: Label) -> Result<Label, Error> {
        self.check_label(label).map(|()| Label(label.0, self.stamp))
    }

    /// Shows `text` in the listing, beside what `append` adds.
    #[inline(always)]
    pub fn append_listed(
        &mut self,
        text: impl Display,
        append: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let start = self.position();
        append(self)?;
        self.list(start, text);
        Ok(())
    }

    /// Pads to a multiple of `boundary` with what `nops` writes.
    pub fn pad_with_nops(&mut self, boundary: usize, nops: fn(&mut [u8])) -> Result<(), Error> {
        let pad = |buffer: &mut Self| buffer.pad(boundary, usize::MAX, Fill::With(nops));
        self.append_listed(format_args!(".balign {boundary}"), pad)
    }
}

#[cold]
fn refuse_label(label: Label) -> Error {
    match label.0 {
        Label::MAX_INDEX => Error::invalid(format_args!("a buffer has at most {} labels", Label::MAX_INDEX)),
        _ => ErrorKind::ForeignLabel(label).into(),
    }
}
