//! While a frame is open, the buffer sums up the instructions of its body, so that the prologue and the epilogues can
//! be made to fit.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::Display;
use core::ops::BitOr;

use super::Buffer;
use super::frame::Gap;
use crate::error::Error;
use crate::label::{Label, Target};
use crate::layout::position::Position;
use crate::operand::register::{Physical, RegisterClass, RegisterSet};
use crate::operand::{Access, Flow, Operand};
use crate::stamp::Stamp;

/// The end of the error for code that leaves a frame by itself.
pub const SKIPS_EPILOGUE: &str =
    "would skip the epilogue; use the frame's `call` and `ret`, or `Frame::unchecked` if the frame is meant to stay";

/// The width of a register whose size is known only at run time.
pub const SCALABLE: u16 = u16::MAX;

/// The classes that a frame may have to save.
pub const FAMILIES: [RegisterClass; 4] =
    [RegisterClass::General, RegisterClass::Vector, RegisterClass::Mask, RegisterClass::Float];

/// What a frame has to know of an instruction besides its operands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traits(u8);

impl Traits {
    /// Nothing.
    pub const NONE: Self = Self(0);
    /// The return that ends an epilogue.
    pub const PLAIN_RETURN: Self = Self(1 << 0);
    /// A request to the operating system or hypervisor, as opposed to a breakpoint.
    pub const SYSTEM_CALL: Self = Self(1 << 1);
    /// A vector instruction of x86-64 with a VEX or EVEX prefix.
    pub const AVX: Self = Self(1 << 2);
    /// It may enter or leave AArch64's streaming mode, which has a vector length of its own.
    pub const MODE_CHANGE: Self = Self(1 << 3);
    /// AArch64's `movprfx`.
    pub const PREFIX: Self = Self(1 << 4);

    /// Whether it has any of `traits`.
    #[inline]
    pub const fn has(self, traits: Self) -> bool {
        self.0 & traits.0 != 0
    }

    /// These traits, or none.
    #[inline]
    #[must_use]
    pub const fn only_if(self, holds: bool) -> Self {
        if holds { self } else { Self::NONE }
    }
}

impl BitOr for Traits {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The operands of one instruction, summed up.
#[derive(Debug, Default)]
pub struct Effects {
    written: [u64; FAMILIES.len()],
    /// For each vector operand, the set of its registers and how many of their bytes it accesses.
    views: [(u32, u16); Self::MOST_VIEWS],
    view_count: usize,
    flow: Option<Flow>,
}

impl Effects {
    /// No instruction has more vector operands.
    const MOST_VIEWS: usize = 8;

    /// Takes in one more operand.
    #[inline]
    pub fn add(&mut self, operand: Operand<Physical>) {
        let (class, numbers, access) = match operand {
            Operand::Register(Physical(first), usage) => {
                let group = usage.constraint.group;
                // A list of vectors wraps round at 32. General registers must not, since AArch64 numbers its zero
                // register 63.
                let last = if usage.class == RegisterClass::General { 63 } else { 31 };
                let members =
                    (0..group.count).map(|member| first.wrapping_add(member.wrapping_mul(group.stride)) & last);
                let numbers = members.fold(0, |set, number| set | 1 << number);
                if usage.class == RegisterClass::Vector {
                    self.views[self.view_count] = (numbers as u32, usage.bytes.unwrap_or(SCALABLE));
                    self.view_count += 1;
                }
                (usage.class, numbers, usage.access)
            }
            // A partial write of state is `vzeroupper`, which changes nothing that a calling convention preserves.
            Operand::State(class, numbers, access) if access != Access::PartialWrite => (class, numbers.0, access),
            Operand::Flow(flow) => return self.flow = Some(flow),
            _ => return,
        };
        if let Some(family) = FAMILIES.iter().position(|&family| family == class).filter(|_| access.writes()) {
            self.written[family] |= numbers;
        }
    }
}

/// An instruction as a [`Watch`] sees it.
#[derive(Debug)]
pub struct Summary {
    /// What its `visit` reports.
    pub effects: Effects,
    /// The label or symbol that it names, apart from a memory operand's.
    pub target: Option<Target>,
    /// Its traits.
    pub traits: Traits,
    /// The frame of the stack slot that it names.
    pub slot: Stamp,
}

/// The instructions of one frame, summed up.
#[derive(Debug, Default)]
pub struct Watch {
    /// The frame's stamp, which its slots bear.
    pub frame: Stamp,
    /// The general registers that nothing may change, such as the stack pointer.
    pub untouchable: u64,
    /// While this is set, registers and calls are still recorded, but no instruction is refused or replaced.
    pub is_lenient: bool,

    /// The registers that are written, for each of [`FAMILIES`].
    pub written: [u64; FAMILIES.len()],
    /// By vector register, the bytes of its widest view, or [`SCALABLE`].
    pub vector_widths: [u16; 32],
    /// The traits of all instructions together.
    pub traits: Traits,
    /// Whether there is a call.
    pub has_call: bool,
    /// The text of a call that was made without the frame's knowledge.
    pub plain_call: Option<String>,
    /// The labels that such calls go to.
    pub callees: Vec<Label>,
    /// The labels that jumps go to.
    pub jumps: Vec<Label>,
    /// The gaps that stand for plain returns.
    pub returns: Vec<Gap>,
    /// The text of another instruction that leaves the function.
    pub exit: Option<String>,
    /// The end of the last instruction, if execution can fall through it.
    pub open_end: Option<Position>,
}

impl Watch {
    fn check(&self, text: &dyn Display, inst: &Summary) -> Result<(), Error> {
        let refuse = |reason| Err(Error::invalid(format_args!("`{text}` {reason}")));
        if !self.frame.owns(inst.slot) {
            return refuse("names a stack slot of another function");
        }
        // The frame already accounts for the stack pointer's changes in x86-64's calls and returns.
        let is_exempt = self.is_lenient || matches!(inst.effects.flow, Some(Flow::Call | Flow::Return));
        let [general, ..] = inst.effects.written;
        if !is_exempt && general & self.untouchable != 0 {
            return refuse(
                "changes the stack pointer or a register of the system inside a frame; use a slot, or \
                 `Frame::unchecked` for code that puts it back",
            );
        }
        Ok(())
    }

    fn note(&mut self, text: &dyn Display, inst: &Summary, end: Position) {
        let Effects { written, ref views, view_count, flow } = inst.effects;
        self.traits = self.traits | inst.traits;
        self.written.iter_mut().zip(written).for_each(|(all, more)| *all |= more);
        for &(numbers, bytes) in &views[..view_count] {
            for number in RegisterSet(numbers.into()).iter().map(usize::from) {
                self.vector_widths[number] = self.vector_widths[number].max(bytes);
            }
        }
        self.open_end = (!matches!(flow, Some(Flow::Jump | Flow::Return | Flow::Fault))).then_some(end);
        self.has_call |= flow == Some(Flow::Call);
        let label = if let Some(Target::Label(label)) = inst.target { Some(label) } else { None };
        match (flow, inst.target) {
            _ if self.is_lenient => {}
            (Some(Flow::Call), _) => {
                self.plain_call.get_or_insert_with(|| text.to_string());
                self.callees.extend(label);
            }
            (Some(Flow::Return), _) | (Some(Flow::Jump | Flow::Branch), Some(Target::Symbol(_))) => {
                self.exit.get_or_insert_with(|| text.to_string());
            }
            (Some(Flow::Jump | Flow::Branch), _) => self.jumps.extend(label),
            _ => {}
        }
    }
}

#[doc(hidden)]
impl Buffer {
    /// The watch of the frame that is open.
    #[inline(always)]
    pub fn watch(&mut self) -> Option<&mut Watch> {
        self.watch.as_deref_mut()
    }

    /// Whether a frame is open.
    #[inline(always)]
    pub fn is_watched(&self) -> bool {
        self.watch.is_some()
    }

    /// Has `append` add `inst` if the open frame admits it. A plain return becomes a gap for the epilogue instead.
    pub(super) fn append_watched(
        &mut self,
        text: &dyn Display,
        inst: &Summary,
        append: &mut dyn FnMut(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let Some(watch) = &self.watch else { return append(self) };
        watch.check(text, inst)?;
        if inst.traits.has(Traits::PLAIN_RETURN) && !watch.is_lenient {
            self.check_no_prefix()?;
            let gap = self.gap();
            self.watch.iter_mut().for_each(|watch| watch.returns.push(gap));
            return Ok(());
        }
        // The watch is taken out meanwhile, so that the instruction is not shown to it a second time.
        let mut watch = self.watch.take();
        let appended =
            append(self).map(|()| watch.iter_mut().for_each(|watch| watch.note(text, inst, self.position())));
        self.watch = watch;
        self.update_gates();
        appended
    }
}
