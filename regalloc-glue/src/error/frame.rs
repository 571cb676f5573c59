//! Errors of frames and their slots.

use std::fmt;

use opsmith_core::internal::watch::SKIPS_EPILOGUE;

use crate::register::NamedRegister;

/// Why a frame refused a request, or the code that was written into it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FrameError {
    /// The frame is not the assembler's open one.
    NotOpen,
    /// The argument at this index was asked for twice.
    ArgumentTaken(usize),
    /// A stack slot comes from another function.
    ForeignSlot,
    /// An access goes past the end of its slot.
    OutsideSlot {
        /// The size of the access.
        bytes: usize,
        /// Where it starts in the slot.
        offset: usize,
        /// The size of the slot.
        slot_bytes: usize,
    },
    /// A scalable register was to be loaded from a slot or stored in one.
    ScalableAccess(NamedRegister),
    /// The stack pointer or the frame pointer was to be written.
    FrameRegister(NamedRegister),
    /// An instruction writes the frame pointer, although the function has asked for one.
    FramePointerChanged(NamedRegister),
    /// The frame needs a frame pointer, but the function uses that register for other values.
    FramePointerHandedOut(NamedRegister),
    /// The function has plain returns, and also a plain call of one of its own labels.
    AmbiguousReturn,
    /// On Win64, the plain call with this text would let its callee overwrite the frame's slots.
    SlotsInShadowSpace(String),
    /// The instruction with this text leaves a function that has an epilogue to run.
    SkipsEpilogue(String),
}

impl fmt::Display for FrameError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotOpen => f.write_str("the frame was begun in another assembler, or before this one was cleared"),
            Self::ArgumentTaken(index) => write!(f, "argument {index} was taken already"),
            Self::ForeignSlot => f.write_str("the stack slot belongs to another function"),
            Self::OutsideSlot { bytes, offset, slot_bytes } => {
                write!(f, "{bytes} bytes at offset {offset} lie outside a slot of {slot_bytes}")
            }
            Self::ScalableAccess(register) => write!(f, "{register} is scalable and fits no slot"),
            Self::FrameRegister(register) => write!(f, "{register} belongs to the frame and cannot be changed"),
            Self::FramePointerChanged(register) => {
                write!(f, "{register} is changed, but was asked for as the frame pointer")
            }
            Self::FramePointerHandedOut(register) => write!(
                f,
                "{register} was handed out, but a frame with scalable slots or an alignment above 16 needs it as its \
                 frame pointer"
            ),
            Self::AmbiguousReturn => f.write_str(
                "a frame that calls a label of its own cannot tell which plain returns are the subroutine's; use the \
                 frame's `ret` for the function, and `Frame::unchecked` for the subroutine",
            ),
            Self::SlotsInShadowSpace(call) => write!(
                f,
                "`{call}` would give the frame's slots to its callee as shadow space; use the frame's `call`, or \
                 `Frame::unchecked` if the lowest slot is meant for that"
            ),
            Self::SkipsEpilogue(exit) => write!(f, "`{exit}` {SKIPS_EPILOGUE}"),
        }
    }
}
