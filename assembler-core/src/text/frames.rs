//! The `.cfi_*` directives.

use alloc::vec::Vec;

use super::error::TextError;
use super::reader::Reader;
use super::syntax::Syntax;
use crate::code::unwind::UnwindStep;

/// The function between `.cfi_startproc` and `.cfi_endproc`.
#[derive(Debug)]
pub(super) struct Frame {
    pub origin: usize,
    cfa_offset: i32,
    remembered: Vec<i32>,
}

impl Reader<'_> {
    /// Reads the operands of `.cfi_` followed by `name`.
    pub(super) fn frame_directive<S: Syntax>(&mut self, name: &str, start: usize) -> Result<(), TextError> {
        let source = self.cursor;
        let refuse = |reason: &str| source.error_at(start, format_args!("`.cfi_{name}` {reason}"));
        let mut frame = match (self.frame.take(), name) {
            (None, "startproc") => {
                self.buffer.begin_unlisted("").map_err(|error| source.error_at(start, error))?;
                Frame { origin: start, cfa_offset: 0, remembered: Vec::new() }
            }
            (Some(_), "startproc") => return Err(refuse("comes before the last one has its `.cfi_endproc`")),
            (None, _) => return Err(refuse("has no `.cfi_startproc` before it")),
            (Some(frame), _) => frame,
        };
        let step = match name {
            "startproc" => UnwindStep::Cfa { register: S::ENTRY_CFA.0, offset: S::ENTRY_CFA.1 },
            "endproc" => return self.buffer.end_function().map_err(|error| source.error_at(start, error)),
            "def_cfa" => {
                self.register_and_offset::<S>(0).map(|(register, offset)| UnwindStep::Cfa { register, offset })?
            }
            "def_cfa_offset" => UnwindStep::CfaOffset(self.frame_offset(0)?),
            "adjust_cfa_offset" => UnwindStep::CfaOffset(self.frame_offset(frame.cfa_offset.into())?),
            "def_cfa_register" => UnwindStep::CfaRegister(self.dwarf_register::<S>()?),
            "offset" | "rel_offset" => {
                let base = if name == "offset" { 0 } else { -i128::from(frame.cfa_offset) };
                self.register_and_offset::<S>(base).map(|(register, offset)| UnwindStep::Saved { register, offset })?
            }
            "restore" => UnwindStep::Restored(self.dwarf_register::<S>()?),
            "remember_state" => {
                frame.remembered.push(frame.cfa_offset);
                UnwindStep::RememberState
            }
            "restore_state" => {
                frame.cfa_offset = frame.remembered.pop().ok_or_else(|| refuse("has no state to restore"))?;
                UnwindStep::RestoreState
            }
            _ => return Err(refuse("is not supported")),
        };
        if let UnwindStep::Cfa { offset, .. } | UnwindStep::CfaOffset(offset) = step {
            frame.cfa_offset = offset;
        }
        self.buffer.unwind_unlisted(step);
        self.frame = Some(frame);
        Ok(())
    }

    fn register_and_offset<S: Syntax>(&mut self, base: i128) -> Result<(u16, i32), TextError> {
        let register = self.dwarf_register::<S>()?;
        self.cursor.expect(',')?;
        Ok((register, self.frame_offset(base)?))
    }

    fn frame_offset(&mut self, base: i128) -> Result<i32, TextError> {
        Ok((base + self.number_in("offset", i128::from(i32::MIN) - base..=i128::from(i32::MAX) - base)?) as i32)
    }

    fn dwarf_register<S: Syntax>(&mut self) -> Result<u16, TextError> {
        if self.cursor.peek().is_some_and(|first| first.is_ascii_digit()) {
            return Ok(self.number_in("register number", 0..=u16::MAX.into())? as u16);
        }
        self.cursor.eat('%');
        let before = self.cursor;
        let number = self.cursor.word().and_then(|name| S::dwarf_register(&name.to_ascii_lowercase()));
        number.ok_or_else(|| before.expected("a register or its DWARF number"))
    }
}
