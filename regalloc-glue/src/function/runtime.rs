//! What `opsmith-backend` builds exception handlers and stack limits from.

use opsmith_core::{Label, RegisterClass};
use opsmith_regalloc::Size;

use super::FunctionBuilder;
use crate::error::Error;
use crate::frame::{StackLimit, StackSlot};
use crate::ir::{FetchSource, Item, Note, RegisterArgument};
use crate::isa::{FrameOps, Isa};
use crate::register::{MachineRegister, Virtual, WORD, WORD_BYTES};
use crate::value_type::Type;

#[doc(hidden)]
impl<I: Isa> FunctionBuilder<'_, I> {
    /// Has the frame pointer point at the caller's, with the return address above it, even on RISC-V. It has to be the
    /// first call.
    pub fn point_at_frame_record(&mut self) {
        self.frame.slots.frame_pointer_depth = 2 * i32::from(WORD_BYTES);
    }

    /// Has the prologue check `limit` if the frame is large enough to be probed.
    pub fn set_stack_limit(&mut self, limit: StackLimit<I>) {
        self.frame.stack_limit = Some(limit);
    }

    /// Starts a block that only an unwinder enters, with the frame pointer in place. The block finds the stack pointer
    /// from that. It returns the values of the general registers `payload`, and has to set each other one that it reads.
    pub fn bind_handler(&mut self, label: Label, payload: [u8; 2]) -> Result<[Virtual; 2], Error> {
        self.traced(|f| {
            f.unreachable();
            f.bind(label);
            f.body.summary.addressed.push(f.a.own_label(label)?);
            f.push(Item::Note(Note::ResetStack));
            let arguments = payload.map(|number| RegisterArgument {
                value: f.add_value(RegisterClass::General, WORD, 1),
                register: MachineRegister::general(number),
            });
            f.push(Item::Entry(arguments.into()));
            Ok(arguments.map(|argument| argument.value))
        })
    }

    /// Stores a register at the start of `slot`.
    pub fn save(&mut self, from: Virtual, ty: Type, slot: StackSlot) -> Result<(), Error> {
        self.traced(|f| {
            f.note_use(from, I::Ops::class_of(ty), Size::Bytes(ty.bytes()))?;
            f.push(Item::Store { from, ty, at: f.frame.slot_address(slot, 0, ty.bytes().into())? });
            Ok(())
        })
    }

    /// The opposite of [`save`](Self::save).
    pub fn restore(&mut self, to: Virtual, ty: Type, slot: StackSlot) -> Result<(), Error> {
        self.traced(|f| {
            f.check_writable(to)?;
            f.note_use(to, I::Ops::class_of(ty), Size::Bytes(ty.bytes()))?;
            let at = f.frame.slot_address(slot, 0, ty.bytes().into())?;
            f.push(Item::Fetch { to, from: FetchSource::Memory(at, ty) });
            Ok(())
        })
    }
}
