//! The `.cfi_*` directives.

use alloc::boxed::Box;

use super::reader::Reader;
use crate::code::cfa;
use crate::code::unwind::UnwindStep;
use crate::text::input::error::TextError;
use crate::text::unit::debug::{Event, Frame, Pointer, instruction, saved};
use crate::text::unit::leb128;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cfi {
    Sections,
    Start,
    End,
    Cfa,
    CfaOffset,
    AdjustCfaOffset,
    CfaRegister,
    CfaInAddressSpace,
    Offset,
    RelativeOffset,
    ValueOffset,
    ValueAddress,
    Restore,
    /// An instruction with this opcode for each of a list of registers.
    Rule(u8),
    Register,
    Remember,
    Recall,
    Negate,
    NegateWithPc,
    ArgumentsSize,
    Escape,
    Label,
    Personality,
    Lsda,
    ReturnColumn,
    SignalFrame,
    BKeyFrame,
    TaggedFrame,
}

pub(super) const UNDEFINED: Cfi = Cfi::Rule(cfa::UNDEFINED);
pub(super) const SAME_VALUE: Cfi = Cfi::Rule(cfa::SAME_VALUE);

const DW_OP_ADDR: u8 = 0x03;
const DW_OP_GNU_ENCODED_ADDR: u8 = 0xF1;

impl Reader<'_> {
    pub(super) fn frame_directive(&mut self, name: &str, cfi: Cfi) -> Result<(), TextError> {
        let mut frame = match (cfi, self.unit.section().open_frame.take()) {
            (Cfi::Start, None) => return self.start_frame(),
            (Cfi::End, Some(frame)) => return self.end_frame(*frame),
            (Cfi::Sections, None) => return self.frame_sections(),
            (_, None) => return Err(self.refuse(format_args!("`{name}` has no `.cfi_startproc` before it"))),
            (_, Some(frame)) => frame,
        };
        let result = self.in_frame(name, cfi, &mut frame);
        self.unit.section().open_frame = Some(frame);
        result
    }

    fn frame_sections(&mut self) -> Result<(), TextError> {
        (self.unit.frames.has_eh_frame, self.unit.frames.has_debug_frame) = (false, false);
        self.each(|reader| {
            let before = reader.cursor;
            match reader.cursor.word() {
                Some(".eh_frame") => reader.unit.frames.has_eh_frame = true,
                Some(".debug_frame") => reader.unit.frames.has_debug_frame = true,
                _ => return Err(before.expected("`.eh_frame` or `.debug_frame`")),
            }
            Ok(())
        })
    }

    fn start_frame(&mut self) -> Result<(), TextError> {
        let unwinding = &self.unit.abi.unwinding;
        let (register, offset) = unwinding.entry_cfa;
        let mut frame = Box::new(Frame { origin: self.unit.origin, section: self.unit.current, ..Frame::default() });
        frame.conventions.is_simple = self.cursor.eat_word("simple");
        frame.conventions.return_column = unwinding.return_column;
        frame.cfa_offset = if frame.conventions.is_simple { 0 } else { offset };
        frame.start = self.buffer().anchor(0);
        self.unit.section().open_frame = Some(frame);
        if !self.is_object() {
            self.buffer().begin_unlisted("").map_err(|error| self.refuse(error))?;
            self.buffer().unwind_unlisted(UnwindStep::Cfa { register, offset });
        }
        Ok(())
    }

    fn end_frame(&mut self, mut frame: Frame) -> Result<(), TextError> {
        if !self.is_object() {
            return self.buffer().end_function().map_err(|error| self.refuse(error));
        }
        frame.end = self.buffer().anchor(0);
        self.unit.frames.finished.push(frame);
        Ok(())
    }

    fn in_frame(&mut self, name: &str, cfi: Cfi, frame: &mut Frame) -> Result<(), TextError> {
        match cfi {
            Cfi::Start => return Err(self.refuse("`.cfi_startproc` comes before the last one has its `.cfi_endproc`")),
            Cfi::Sections => return self.frame_sections(),
            Cfi::Personality => frame.conventions.personality = self.pointer()?,
            Cfi::Lsda => {
                frame.lsda = self.pointer()?;
                frame.conventions.lsda_encoding = frame.lsda.map(|pointer| pointer.encoding);
            }
            Cfi::ReturnColumn => frame.conventions.return_column = self.dwarf_register()?,
            Cfi::SignalFrame => frame.conventions.is_signal_frame = true,
            Cfi::BKeyFrame => frame.conventions.signs_with_b_key = true,
            Cfi::TaggedFrame => frame.conventions.is_tagged = true,
            _ => {
                frame.events.push((frame.program.len() as u32, Event::Advance(self.buffer().anchor(0))));
                if cfi == Cfi::Restore {
                    return self.each(|reader| {
                        reader.dwarf_register().and_then(|it| reader.step(UnwindStep::Restored(it), frame))
                    });
                }
                match self.plain_step(cfi, frame)? {
                    Some(step) => return self.step(step, frame),
                    None => self.rare_step(cfi, frame)?,
                }
            }
        }
        if self.is_object() { Ok(()) } else { Err(self.refuse(format_args!("only an object file can have `{name}`"))) }
    }

    /// Reads one of the steps that loaded code can have too.
    fn plain_step(&mut self, cfi: Cfi, frame: &mut Frame) -> Result<Option<UnwindStep>, TextError> {
        Ok(Some(match cfi {
            Cfi::Cfa => self.register_and_offset(0).map(|(register, offset)| UnwindStep::Cfa { register, offset })?,
            Cfi::CfaOffset => UnwindStep::CfaOffset(self.frame_offset(0)?),
            Cfi::AdjustCfaOffset => UnwindStep::CfaOffset(self.frame_offset(frame.cfa_offset.into())?),
            Cfi::CfaRegister => UnwindStep::CfaRegister(self.dwarf_register()?),
            Cfi::Offset | Cfi::RelativeOffset => {
                let base = if cfi == Cfi::Offset { 0 } else { -i128::from(frame.cfa_offset) };
                self.register_and_offset(base).map(|(register, offset)| UnwindStep::Saved { register, offset })?
            }
            Cfi::Remember => {
                frame.remembered.push(frame.cfa_offset);
                UnwindStep::RememberState
            }
            Cfi::Recall => {
                let remembered = frame.remembered.pop();
                frame.cfa_offset =
                    remembered.ok_or_else(|| self.refuse("`.cfi_restore_state` has no state to restore"))?;
                UnwindStep::RestoreState
            }
            Cfi::Negate => UnwindStep::NegateReturnAddressState,
            _ => return Ok(None),
        }))
    }

    fn step(&mut self, step: UnwindStep, frame: &mut Frame) -> Result<(), TextError> {
        if let UnwindStep::Cfa { offset, .. } | UnwindStep::CfaOffset(offset) = step {
            frame.cfa_offset = offset;
        }
        if !self.is_object() {
            self.buffer().unwind_unlisted(step);
            return Ok(());
        }
        let program = &mut frame.program;
        match step {
            UnwindStep::Cfa { register, offset: offset @ 0.. } => {
                instruction(program, cfa::DEF_CFA, &[register.into(), offset as u64]);
            }
            UnwindStep::Cfa { register, offset } => {
                instruction(program, cfa::DEF_CFA_SF, &[register.into()]);
                program.extend(leb128::signed(self.factored(offset)?.into()));
            }
            UnwindStep::CfaOffset(offset @ 0..) => instruction(program, cfa::DEF_CFA_OFFSET, &[offset as u64]),
            UnwindStep::CfaOffset(offset) => {
                program.push(cfa::DEF_CFA_OFFSET_SF);
                program.extend(leb128::signed(self.factored(offset)?.into()));
            }
            UnwindStep::CfaRegister(register) => instruction(program, cfa::DEF_CFA_REGISTER, &[register.into()]),
            UnwindStep::Saved { register, offset } => saved(program, register, self.factored(offset)?),
            UnwindStep::Restored(low) if low <= cfa::LOW_OPERAND.into() => program.push(cfa::RESTORE | low as u8),
            UnwindStep::Restored(register) => instruction(program, cfa::RESTORE_EXTENDED, &[register.into()]),
            UnwindStep::RememberState => program.push(cfa::REMEMBER_STATE),
            UnwindStep::RestoreState => program.push(cfa::RESTORE_STATE),
            UnwindStep::NegateReturnAddressState => program.push(cfa::NEGATE_RA_STATE),
        }
        Ok(())
    }

    fn rare_step(&mut self, cfi: Cfi, frame: &mut Frame) -> Result<(), TextError> {
        let program = &mut frame.program;
        match cfi {
            Cfi::Rule(opcode) => {
                self.each(|reader| reader.dwarf_register().map(|it| instruction(program, opcode, &[it.into()])))?;
            }
            Cfi::Register => {
                let register = self.dwarf_register()?;
                self.cursor.expect(',')?;
                instruction(program, cfa::REGISTER, &[register.into(), self.dwarf_register()?.into()]);
            }
            Cfi::ValueOffset => {
                let (register, offset) = self.register_and_offset(0)?;
                let factor = self.factored(offset)?;
                instruction(program, if factor < 0 { cfa::VAL_OFFSET_SF } else { cfa::VAL_OFFSET }, &[register.into()]);
                program.extend(leb128::padded(factor.into(), factor < 0, 0));
            }
            Cfi::CfaInAddressSpace => {
                let (register, offset) = self.register_and_offset(0)?;
                self.cursor.expect(',')?;
                let space = self.number_in("address space", 0..=u32::MAX.into())? as u64;
                instruction(program, cfa::LLVM_DEF_ASPACE_CFA, &[register.into(), offset as u64, space]);
                frame.cfa_offset = offset;
            }
            Cfi::ValueAddress => {
                let register = self.dwarf_register()?;
                self.cursor.expect(',')?;
                let pointer = self.pointer()?.ok_or_else(|| self.refuse("this address cannot be left out"))?;
                let operation =
                    if pointer.encoding == 0 { &[DW_OP_ADDR][..] } else { &[DW_OP_GNU_ENCODED_ADDR, pointer.encoding] };
                let len = operation.len() + Pointer::bytes(pointer.encoding).unwrap_or(0);
                instruction(program, cfa::VAL_EXPRESSION, &[register.into(), len as u64]);
                program.extend(operation);
                frame.events.push((program.len() as u32, Event::Address(pointer)));
            }
            Cfi::ArgumentsSize => {
                instruction(program, cfa::GNU_ARGS_SIZE, &[self.number_in("size", 0..=u32::MAX.into())? as u64]);
            }
            Cfi::Escape => self.each(|reader| reader.number_in("byte", -128..=255).map(|it| program.push(it as u8)))?,
            Cfi::Label => frame.events.push((program.len() as u32, Event::Label(self.mentioned()?))),
            _ => program.push(cfa::NEGATE_RA_STATE_WITH_PC),
        }
        Ok(())
    }

    fn factored(&self, offset: i32) -> Result<i32, TextError> {
        let factor = self.unit.abi.unwinding.data_alignment;
        match offset % factor {
            0 => Ok(offset / factor),
            _ => Err(self.refuse(format_args!("the offset {offset} is no multiple of {}", factor.abs()))),
        }
    }

    /// `encoding, address`, or the encoding that stands for none.
    fn pointer(&mut self) -> Result<Option<Pointer>, TextError> {
        let (before, encoding) = (self.cursor, self.number_in("encoding", 0..=255)? as u8);
        if encoding == Pointer::OMIT {
            return Ok(None);
        }
        if Pointer::bytes(encoding).is_none() || !matches!(encoding & Pointer::APPLICATION, 0 | Pointer::PC_RELATIVE) {
            return Err(before.error("only absolute and PC-relative encodings of a fixed size are supported"));
        }
        self.cursor.expect(',')?;
        let (before, value) = (self.cursor, self.expression()?);
        if value.minus.is_some() || value.specifier.is_some() {
            return Err(before.error("this has to be a symbol or a number"));
        }
        Ok(Some(Pointer { encoding, symbol: value.label, addend: value.number as i64 }))
    }

    fn register_and_offset(&mut self, base: i128) -> Result<(u16, i32), TextError> {
        let register = self.dwarf_register()?;
        self.cursor.expect(',')?;
        Ok((register, self.frame_offset(base)?))
    }

    fn frame_offset(&mut self, base: i128) -> Result<i32, TextError> {
        Ok((base + self.number_in("offset", i128::from(i32::MIN) - base..=i128::from(i32::MAX) - base)?) as i32)
    }

    fn dwarf_register(&mut self) -> Result<u16, TextError> {
        let has_sign = self.cursor.eat('%');
        let (before, word) = (self.cursor, self.cursor.word());
        let name = word.filter(|_| !before.byte().is_ascii_digit());
        match name.map(|name| ((self.unit.abi.unwinding.register)(&name.to_ascii_lowercase()), name)) {
            Some((Some(number), _)) => Ok(number),
            Some((None, name)) if has_sign || !self.is_defined(name) => {
                Err(before.expected("a register or its DWARF number"))
            }
            _ => {
                self.cursor = before;
                Ok(self.number_in("register number", 0..=u16::MAX.into())? as u16)
            }
        }
    }
}
