//! Prologue and epilogue.
//!
//! From the caller's stack pointer down, a frame has the return address, the caller's frame pointer, the other saved
//! registers, the scalable slots, padding, and the fixed slots. A depth is a distance below the caller's stack pointer.
//!
//! A tail call may need more room for arguments than the function has got. The prologue then first adds that room, and
//! depths count from below it.

use std::marker::PhantomData;

use opsmith_core::{RegisterClass, UnwindStep};

use super::StackLimit;
use super::slots::Slots;
use crate::address::Address;
use crate::convention::STACK_ALIGNMENT;
use crate::error::{Error, FrameError};
use crate::isa::{Arrival, Direction, Emitted, Emitter, FrameOps, Isa};
use crate::manager::Protection;
use crate::register::{MachineRegister, MoveSize, RegisterSets, WORD_BYTES};
use crate::signature::Signature;

/// The most that the stack grows without a probe. A frame and a call's arguments can each take this much, which leaves
/// a callee the half page that it may assume is safe to touch. A probed growth starts with a probe at the stack
/// pointer, so earlier unprobed bytes do not add to its first page.
pub(super) const UNPROBED_BYTES: u32 = 1024;
/// A frame up to this size is allocated in one step. Every saved register is then within the 7-bit scaled offset of
/// AArch64's `stp`.
const SMALL_FRAME_BYTES: i32 = 496;
/// DWARF's number for the return address of x86-64.
const DWARF_RETURN_ADDRESS: u16 = 16;

/// What the body of a function has turned out to need.
pub(super) struct FrameNeeds<'a> {
    pub slots: &'a mut Slots,
    pub written: RegisterSets,
    pub makes_calls: bool,
    /// Whether the frame pointer was handed out like any register.
    pub is_frame_pointer_taken: bool,
    /// The bytes that tail calls need below the function's own arguments.
    pub tail_room: u32,
    pub protection: Protection,
}

/// A register that the prologue saves, and where.
#[derive(Clone, Copy)]
struct CalleeSave {
    register: MachineRegister,
    bytes: i32,
    depth: i32,
}

pub(super) struct Layout<I> {
    /// Saved with `push`, in this order.
    pushed: Vec<CalleeSave>,
    /// Saved with stores, once the stack pointer is at `save_depth`.
    stored: Vec<CalleeSave>,
    /// The callee-saved scalable vectors, each with its slot.
    scalable: Vec<(MachineRegister, Address)>,
    has_frame_pointer: bool,
    frame_pointer_depth: i32,
    /// The stack pointer's depth while registers are stored and loaded.
    save_depth: i32,
    /// Its depth in the body, before scalable slots and realignment.
    depth: i32,
    /// The size of the scalable slots, in vector lengths.
    vectors: u32,
    alignment: u32,
    /// The bytes of arguments that the function pops.
    popped: u32,
    tail_room: i32,
    has_landing_pad: bool,
    signs: bool,
    key_b: bool,
    isa: PhantomData<I>,
}

impl<I: Isa> Layout<I> {
    const STACK_POINTER: u8 = I::Ops::ROLES.stack_pointer;
    const FRAME_POINTER: u8 = I::Ops::ROLES.frame_pointer;
    /// Without a link register, the call has pushed the return address.
    const ENTRY_DEPTH: i32 = if I::Ops::ROLES.link.is_none() { WORD_BYTES as i32 } else { 0 };

    pub fn new(signature: &Signature<I>, needs: FrameNeeds<'_>) -> Result<Self, Error> {
        let (roles, slots, written) = (&I::Ops::ROLES, needs.slots, needs.written);
        let mut scalable = Vec::new();
        for register in (written & signature.preserved_vectors()).iter() {
            scalable.push((register, slots.for_registers(roles, MoveSize::Scalable(1), 1)?));
        }
        let frame_pointer = MachineRegister::general(Self::FRAME_POINTER);
        let is_dynamic = slots.vectors != 0 || slots.alignment > STACK_ALIGNMENT;
        if is_dynamic && needs.is_frame_pointer_taken {
            return Err(FrameError::FramePointerHandedOut(frame_pointer.named::<I>()).into());
        }
        let has_frame_pointer = !needs.is_frame_pointer_taken
            && (is_dynamic || needs.makes_calls || slots.bytes > UNPROBED_BYTES || written.contains(frame_pointer));

        let preserved = I::Ops::preserved(signature.abi());
        let link = roles.link.map(MachineRegister::general);
        let link = link.filter(|&link| has_frame_pointer || needs.makes_calls || written.contains(link));
        let frame_record = link.into_iter().chain(has_frame_pointer.then_some(frame_pointer));
        let others = signature.saved_registers(written) - frame_record.clone().collect();
        let (mut pushed, mut stored, mut depth) = (Vec::new(), Vec::new(), Self::ENTRY_DEPTH);
        for register in frame_record.chain(others.iter()) {
            let is_general = register.class == RegisterClass::General;
            let bytes = i32::from(if is_general { WORD_BYTES } else { preserved.bytes });
            depth = round_up(depth + bytes, bytes as u32);
            let saves = if is_general && roles.link.is_none() { &mut pushed } else { &mut stored };
            saves.push(CalleeSave { register, bytes, depth });
        }

        let saved_depth = if stored.is_empty() { depth } else { round_up(depth, STACK_ALIGNMENT) };
        let top = if slots.vectors == 0 { saved_depth } else { roles.save_area_bytes };
        let needs_alignment = has_frame_pointer || needs.makes_calls || slots.bytes != 0;
        let depth = if needs_alignment { round_up(top + slots.bytes as i32, STACK_ALIGNMENT) } else { top };
        let save_depth = if !is_dynamic && depth <= SMALL_FRAME_BYTES { depth } else { saved_depth };
        let (vectors, alignment) = (slots.vectors, slots.alignment);
        Ok(Self {
            pushed,
            stored,
            scalable,
            has_frame_pointer,
            frame_pointer_depth: slots.frame_pointer_depth,
            save_depth,
            depth,
            vectors,
            alignment,
            popped: signature.places.popped_bytes(),
            tail_room: needs.tail_room as i32,
            has_landing_pad: needs.protection.landing_pads,
            signs: I::Ops::CAN_SIGN && needs.protection.signed_returns && link.is_some(),
            key_b: needs.protection.key_b,
            isa: PhantomData,
        })
    }

    /// Whether a bare return would do for the epilogue.
    pub fn is_empty(&self) -> bool {
        self.depth == Self::ENTRY_DEPTH && self.popped == 0 && self.tail_room == 0
    }

    /// How far the frame pointer lies above the stack pointer in the body, if there is one and that is fixed.
    pub fn fixed_bytes(&self) -> Option<u32> {
        let is_fixed = self.has_frame_pointer && self.vectors == 0 && self.alignment == STACK_ALIGNMENT;
        is_fixed.then(|| (self.depth - self.frame_pointer_depth) as u32)
    }

    /// The address, valid in the body, of the place `offset` bytes above the caller's stack pointer.
    pub fn above_frame(&self, offset: i32) -> Address {
        match self.has_frame_pointer {
            true => Address::at(Self::FRAME_POINTER, self.frame_pointer_depth + self.tail_room + offset),
            false => Address::at(Self::STACK_POINTER, self.depth + self.tail_room + offset),
        }
    }

    /// Tells an unwinder that the stack pointer is `more` bytes lower than elsewhere in the body.
    pub fn note_displacement(&self, e: &mut Emitter<'_, I>, more: u32) {
        if !self.has_frame_pointer {
            self.cursor(self.depth).note(e, self.depth + more as i32);
        }
    }

    pub fn prologue(&self, e: &mut Emitter<'_, I>, limit: Option<&StackLimit<I>>) -> Emitted {
        let mut cursor = self.cursor(Self::ENTRY_DEPTH - self.tail_room);
        cursor.note(e, cursor.depth);
        if self.has_landing_pad && (!self.signs || self.tail_room != 0) {
            I::Ops::landing_pad(e.a, Arrival::Call)?;
        }
        self.add_tail_room(e, &mut cursor)?;
        self.sign(e, Direction::Store)?;
        for save in &self.pushed {
            I::Ops::push_or_pop(e, Direction::Store, save.register.number)?;
            cursor.note(e, save.depth);
            self.note_saved(e, save);
            self.set_frame_pointer_after(e, save, &mut cursor)?;
        }
        cursor.go_to(e, self.save_depth)?;
        for saves in self.stored_pairs() {
            self.access(e, Direction::Store, saves)?;
            saves.iter().for_each(|save| self.note_saved(e, save));
            saves.iter().try_for_each(|save| self.set_frame_pointer_after(e, save, &mut cursor))?;
        }
        let rest = self.depth - self.save_depth;
        if self.vectors != 0 || rest as u32 + self.alignment - STACK_ALIGNMENT > UNPROBED_BYTES {
            if let Some(limit) = limit.filter(|_| rest as u32 + self.alignment > UNPROBED_BYTES) {
                limit.check(e, rest + (self.alignment - STACK_ALIGNMENT) as i32)?;
            }
            let to = Address { base: Self::STACK_POINTER, offset: -rest, vectors: self.vectors };
            I::Ops::grow_probed(e, to, self.alignment)?;
            cursor.note(e, self.depth);
        } else {
            cursor.go_to(e, self.depth)?;
            if self.alignment > STACK_ALIGNMENT {
                I::Ops::align_stack(e, self.alignment)?;
            }
        }
        self.access_scalable(e, Direction::Store)
    }

    /// Puts the stack pointer where the prologue has left it.
    pub fn reset_stack(&self, e: &mut Emitter<'_, I>) -> Emitted {
        let bottom = Address { vectors: self.vectors, ..self.above_frame(-self.tail_room - self.depth) };
        I::Ops::address(e, Self::STACK_POINTER, bottom)?;
        if self.alignment > STACK_ALIGNMENT { I::Ops::align_stack(e, self.alignment) } else { Ok(()) }
    }

    fn add_tail_room(&self, e: &mut Emitter<'_, I>, cursor: &mut StackCursor) -> Emitted {
        while cursor.depth < Self::ENTRY_DEPTH {
            cursor.go_to(e, Self::ENTRY_DEPTH.min(cursor.depth + UNPROBED_BYTES as i32))?;
            let (any, top) = (MachineRegister::general(Self::FRAME_POINTER), Address::at(Self::STACK_POINTER, 0));
            // A probe.
            I::Ops::access(e, Direction::Store, any, MoveSize::WORD, top)?;
        }
        if self.tail_room != 0 && I::Ops::ROLES.link.is_none() {
            I::Ops::copy_return_address(e, self.tail_room, 0)?;
            note_return_address(e, -self.tail_room);
        }
        Ok(())
    }

    /// Includes the return. The unwind rules are restored afterwards, for the body's code that follows.
    pub fn epilogue(&self, e: &mut Emitter<'_, I>) -> Emitted {
        if self.is_empty() {
            return I::Ops::ret(e, 0);
        }
        e.a.unwind(UnwindStep::RememberState);
        let (mut cursor, popped) = (self.restore(e)?, self.popped as i32 + self.tail_room);
        if I::Ops::ROLES.link.is_some() {
            cursor.go_to(e, -popped)?;
        }
        I::Ops::ret(e, popped as u16)?;
        e.a.unwind(UnwindStep::RestoreState);
        Ok(())
    }

    /// Leaves the stack as if the caller had called a function whose arguments start `base` bytes above this one's.
    pub fn tail_epilogue(&self, e: &mut Emitter<'_, I>, base: i32) -> Emitted {
        let (mut cursor, rise) = (self.restore(e)?, self.tail_room + base);
        if rise != 0 && I::Ops::ROLES.link.is_none() {
            I::Ops::copy_return_address(e, 0, rise)?;
            note_return_address(e, base);
        }
        cursor.go_to(e, Self::ENTRY_DEPTH - rise)
    }

    /// Undoes the prologue, except for the room for tail calls.
    fn restore(&self, e: &mut Emitter<'_, I>) -> Result<StackCursor, opsmith_core::Error> {
        self.access_scalable(e, Direction::Load)?;
        let mut cursor = self.cursor(self.depth);
        if self.has_frame_pointer {
            if self.depth != self.save_depth || self.alignment > STACK_ALIGNMENT || self.vectors != 0 {
                I::Ops::address(e, Self::STACK_POINTER, self.above_frame(-self.tail_room - self.save_depth))?;
            }
            cursor.note(e, self.save_depth);
        }
        cursor.go_to(e, self.save_depth)?;
        for saves in self.stored_pairs().into_iter().rev() {
            self.access(e, Direction::Load, saves)?;
            saves.iter().for_each(|save| note_restored(e, save));
        }
        cursor.go_to(e, self.pushed.last().map_or(Self::ENTRY_DEPTH, |save| save.depth))?;
        for save in self.pushed.iter().rev() {
            I::Ops::push_or_pop(e, Direction::Load, save.register.number)?;
            cursor.note(e, save.depth - save.bytes);
            note_restored(e, save);
        }
        self.sign(e, Direction::Load).map(|()| cursor)
    }

    fn sign(&self, e: &mut Emitter<'_, I>, direction: Direction) -> Emitted {
        if self.signs {
            I::Ops::sign(e.a, direction, self.key_b)?;
            e.a.unwind(UnwindStep::NegateReturnAddressState);
        }
        Ok(())
    }

    fn cursor(&self, depth: i32) -> StackCursor {
        StackCursor { depth, tail_room: self.tail_room, is_cfa_base: true }
    }

    fn note_saved(&self, e: &mut Emitter<'_, I>, save: &CalleeSave) {
        let (register, offset) = (I::Ops::dwarf_number(save.register), -save.depth - self.tail_room);
        e.a.unwind(UnwindStep::Saved { register, offset });
    }

    fn set_frame_pointer_after(&self, e: &mut Emitter<'_, I>, save: &CalleeSave, cursor: &mut StackCursor) -> Emitted {
        if self.has_frame_pointer && save.register == MachineRegister::general(Self::FRAME_POINTER) {
            let (register, depth) = (I::Ops::dwarf_number(save.register), self.frame_pointer_depth);
            I::Ops::address(e, Self::FRAME_POINTER, Address::at(Self::STACK_POINTER, cursor.depth - depth))?;
            e.a.unwind(UnwindStep::Cfa { register, offset: depth + self.tail_room });
            cursor.is_cfa_base = false;
        }
        Ok(())
    }

    /// The stored registers, two at a time where one instruction may move both.
    fn stored_pairs(&self) -> Vec<&[CalleeSave]> {
        let runs = self
            .stored
            .chunk_by(|high, low| high.register.class == low.register.class && low.bytes == WORD_BYTES.into());
        runs.flat_map(|run| run.chunks(2)).collect()
    }

    fn access(&self, e: &mut Emitter<'_, I>, direction: Direction, saves: &[CalleeSave]) -> Emitted {
        let low = saves[saves.len() - 1];
        let at = Address::at(Self::STACK_POINTER, self.save_depth - low.depth);
        match saves {
            [high, _] => I::Ops::access_pair(e, direction, [low.register, high.register], at),
            _ => I::Ops::access(e, direction, low.register, MoveSize::Bytes(low.bytes as u16), at),
        }
    }

    fn access_scalable(&self, e: &mut Emitter<'_, I>, direction: Direction) -> Emitted {
        self.scalable
            .iter()
            .try_for_each(|&(register, at)| I::Ops::access(e, direction, register, MoveSize::Scalable(1), at))
    }
}

/// Tracks the depth of the stack pointer through a prologue or epilogue.
struct StackCursor {
    depth: i32,
    tail_room: i32,
    /// Whether the CFA is still defined by the stack pointer, so that each move needs an unwind step.
    is_cfa_base: bool,
}

impl StackCursor {
    fn go_to<I: Isa>(&mut self, e: &mut Emitter<'_, I>, depth: i32) -> Emitted {
        if depth != self.depth {
            I::Ops::move_stack_pointer(e, self.depth - depth)?;
            self.note(e, depth);
        }
        Ok(())
    }

    fn note<I: Isa>(&mut self, e: &mut Emitter<'_, I>, depth: i32) {
        self.depth = depth;
        if self.is_cfa_base {
            let register = I::Ops::dwarf_number(MachineRegister::general(I::Ops::ROLES.stack_pointer));
            e.a.unwind(UnwindStep::Cfa { register, offset: depth + self.tail_room });
        }
    }
}

/// The return address of x86-64 is now `moved` bytes above where the call has put it.
fn note_return_address<I: Isa>(e: &mut Emitter<'_, I>, moved: i32) {
    e.a.unwind(UnwindStep::Saved { register: DWARF_RETURN_ADDRESS, offset: moved - i32::from(WORD_BYTES) });
}

fn note_restored<I: Isa>(e: &mut Emitter<'_, I>, save: &CalleeSave) {
    e.a.unwind(UnwindStep::Restored(I::Ops::dwarf_number(save.register)));
}

fn round_up(depth: i32, alignment: u32) -> i32 {
    (depth as u32).next_multiple_of(alignment) as i32
}
