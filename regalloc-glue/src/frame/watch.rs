//! Fits a frame to the instructions that the user has written into it.

use opsmith_core::RegisterClass;
use opsmith_core::internal::watch::{SCALABLE, SKIPS_EPILOGUE, Traits, Watch};

use super::{Frame, Late};
use crate::convention::STACK_ALIGNMENT;
use crate::error::Error;
use crate::isa::{FrameOps, Isa};
use crate::register::{MachineRegister, MoveSize, RegisterSets};

impl<I: Isa> Frame<'_, I> {
    /// Has `write` append code that the frame is not to judge: a balanced push and pop, a local subroutine with its
    /// return, or a jump to other code that goes on in this frame. The registers that it changes are still saved.
    pub fn unchecked<T, E: Into<Error>>(
        &mut self,
        a: &mut I::Assembler,
        write: impl FnOnce(&mut I::Assembler) -> Result<T, E>,
    ) -> Result<T, Error> {
        self.unchecked_with(a, |_, a| write(a).map_err(Into::into))
    }

    pub(super) fn unchecked_with<T>(
        &mut self,
        a: &mut I::Assembler,
        write: impl FnOnce(&mut Self, &mut I::Assembler) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.check_open(a)?;
        let set = |a: &mut I::Assembler, is_lenient| a.watch().into_iter().for_each(|it| it.is_lenient = is_lenient);
        set(a, true);
        let result = write(self, a);
        set(a, false);
        result
    }

    pub(super) fn start_watch(&self, a: &mut I::Assembler) {
        // RISC-V's zero is untouchable too, but a write to it does nothing.
        let untouchable = I::Ops::untouchable(self.signature.abi())[RegisterClass::General] & !1;
        let open_end = Some(a.position());
        I::Ops::set_watch(a, Some(Watch { frame: self.slots.stamp, untouchable, open_end, ..Watch::default() }));
    }

    /// Refuses an assembler in which this frame is not the open one, or cannot add code now.
    pub(super) fn check_open(&self, a: &mut I::Assembler) -> Result<(), Error> {
        if a.watch().is_none_or(|watch| watch.frame != self.slots.stamp) {
            return Err(Error::invalid("the frame was begun in another assembler, or before this one was cleared"));
        }
        Ok(a.check_no_prefix()?)
    }

    /// Takes over what the body has done.
    pub(super) fn adopt(&mut self, a: &mut I::Assembler, watch: &Watch) -> Result<(), Error> {
        let (manager, abi) = (self.registers, self.signature.abi());
        let frame_pointer = MachineRegister::general(I::Ops::ROLES.frame_pointer);
        let lent = I::Ops::replace_scratch(a, None);
        I::Ops::replace_scratch(a, lent);
        let mut changed = RegisterSets(watch.written) | lent.map(MachineRegister::general).into_iter().collect();
        if changed.contains(frame_pointer) && (manager.used() - manager.pool()).contains(frame_pointer) {
            let name = frame_pointer.named::<I>();
            return Err(Error::invalid(format_args!("{name} is changed, but was asked for as the frame pointer")));
        }
        self.is_frame_pointer_changed = changed.contains(frame_pointer);
        if watch.has_call {
            self.makes_calls = true;
            changed = changed | (manager.existing() - I::Ops::preserved(abi).registers);
        }
        if watch.traits.has(Traits::SYSTEM_CALL) {
            changed = changed | self.signature.preserved_vectors();
        }
        // What the user has reserved is meant to keep its changes.
        let reserved = manager.existing() - I::Ops::RESERVED - manager.pool();
        self.written = self.written | (changed - reserved) & manager.existing();
        self.traits = self.traits | watch.traits;
        for (number, &width) in (0..).zip(&watch.vector_widths) {
            let size = if width == SCALABLE { MoveSize::Scalable(1) } else { MoveSize::Bytes(width) };
            manager.note_view(MachineRegister { class: RegisterClass::Vector, number }, size);
        }
        self.late.extend(watch.returns.iter().map(|&gap| (gap, Late::Epilogue)));
        self.check_plain_calls(a, watch)
    }

    fn check_plain_calls(&mut self, a: &I::Assembler, watch: &Watch) -> Result<(), Error> {
        let Some(call) = &watch.plain_call else { return Ok(()) };
        let start = self.start.expect("a user's frame has started");
        if !watch.returns.is_empty() && watch.callees.iter().any(|&label| a.is_bound_after(label, start)) {
            return Err(Error::invalid(
                "a frame that calls a label of its own cannot tell which plain returns are the subroutine's; use the \
                 frame's `ret` for the function, and `Frame::unchecked` for the subroutine",
            ));
        }
        match I::Ops::shadow_bytes(self.signature.abi()) {
            0 => Ok(()),
            bytes if self.slots.bytes == 0 => self.slots.fixed(bytes as usize, STACK_ALIGNMENT as usize).map(drop),
            _ => Err(Error::invalid(format_args!(
                "`{call}` would give the frame's slots to its callee as shadow space; use the frame's `call`, or \
                 `Frame::unchecked` if the lowest slot is meant for that"
            ))),
        }
    }
}

/// Whether execution can run off the end of the body.
pub(super) fn runs_on(a: &opsmith_core::Buffer, watch: &Watch) -> bool {
    watch.open_end == Some(a.position()) || watch.jumps.iter().any(|&label| a.is_bound_here(label))
}

/// Refuses the ways out of a frame that has an epilogue to run.
pub(super) fn check_exits(a: &mut opsmith_core::Buffer, watch: &Watch) -> Result<(), Error> {
    watch.jumps.iter().for_each(|&label| a.bar_entry(label));
    watch.exit.as_ref().map_or(Ok(()), |exit| Err(Error::invalid(format_args!("`{exit}` {SKIPS_EPILOGUE}"))))
}
