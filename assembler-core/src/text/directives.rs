//! The data, skip and alignment directives.

use self::Directive::*;
use super::error::TextError;
use super::expression::Value;
use super::lookup::Names;
use super::reader::Reader;
use super::syntax::Syntax;
use crate::buffer::{MAX_ALIGNMENT, MAX_CODE_BYTES};
use crate::code::fixup::{Fixup, FixupKind};
use crate::code::linkage::{Binding, Visibility};
use crate::error::{Error, check_range};
use crate::layout::fragment::Fill;
use crate::suggest::did_you_mean;

/// Data can be signed or unsigned.
static DATA_FIELDS: [FixupKind; 4] = [
    FixupKind::whole_bytes("8-bit value", 1, false, i8::MIN as i64..=u8::MAX as i64),
    FixupKind::whole_bytes("16-bit value", 2, false, i16::MIN as i64..=u16::MAX as i64),
    FixupKind::whole_bytes("32-bit value", 4, false, i32::MIN as i64..=u32::MAX as i64),
    FixupKind::ABSOLUTE_64,
];

#[derive(Clone, Copy)]
enum Directive {
    Integers(usize),
    Words,
    Singles,
    Doubles,
    /// Each with this terminator.
    Strings(&'static [u8]),
    Skip,
    Repeat,
    Align,
    AlignToBytes,
    AlignToPower,
    Set,
    Bind(Binding),
    Hide(Visibility),
    Type,
    Size,
    Frame,
    Macro,
    Section,
}

#[rustfmt::skip]
static DIRECTIVES: Names<Directive, 256> = Names::new(&[
    (".byte", Integers(1)),
    (".short", Integers(2)), (".hword", Integers(2)), (".half", Integers(2)), (".value", Integers(2)),
    (".2byte", Integers(2)),
    (".long", Integers(4)), (".int", Integers(4)), (".4byte", Integers(4)),
    (".quad", Integers(8)), (".xword", Integers(8)), (".dword", Integers(8)), (".8byte", Integers(8)),
    (".word", Words),
    (".float", Singles), (".single", Singles),
    (".double", Doubles),
    (".ascii", Strings(b"")),
    (".asciz", Strings(b"\0")), (".string", Strings(b"\0")),
    (".skip", Skip), (".space", Skip), (".zero", Skip),
    (".fill", Repeat),
    (".align", Align),
    (".balign", AlignToBytes),
    (".p2align", AlignToPower),
    (".set", Set), (".equ", Set),
    (".globl", Bind(Binding::Global)), (".global", Bind(Binding::Global)),
    (".weak", Bind(Binding::Weak)),
    (".local", Bind(Binding::Local)),
    (".hidden", Hide(Visibility::Hidden)),
    (".protected", Hide(Visibility::Protected)),
    (".type", Type),
    (".size", Size),
    (".cfi_startproc", Frame), (".cfi_endproc", Frame), (".cfi_def_cfa", Frame), (".cfi_def_cfa_offset", Frame),
    (".cfi_adjust_cfa_offset", Frame), (".cfi_def_cfa_register", Frame), (".cfi_offset", Frame),
    (".cfi_rel_offset", Frame), (".cfi_restore", Frame), (".cfi_remember_state", Frame),
    (".cfi_restore_state", Frame),
    (".macro", Macro), (".endm", Macro), (".rept", Macro), (".irp", Macro), (".irpc", Macro), (".endr", Macro),
    (".if", Macro), (".ifdef", Macro), (".ifndef", Macro), (".else", Macro), (".endif", Macro), (".include", Macro),
    (".text", Section), (".section", Section), (".data", Section), (".bss", Section), (".rodata", Section),
    (".pushsection", Section), (".popsection", Section), (".previous", Section), (".subsection", Section),
]);

impl Reader<'_> {
    pub(super) fn directive<S: Syntax>(&mut self, name: &str, start: usize) -> Result<(), TextError> {
        let refusal = match DIRECTIVES.find(name).copied() {
            Some((_, Integers(bytes))) => return self.each(|reader| reader.integer(bytes)),
            Some((_, Words)) => return self.each(|reader| reader.integer(S::WORD_BYTES)),
            Some((_, Singles)) => return self.each(|reader| reader.float(true)),
            Some((_, Doubles)) => return self.each(|reader| reader.float(false)),
            Some((_, Strings(terminator))) => return self.each(|reader| reader.string(terminator)),
            Some((_, Skip)) => return self.skip(),
            Some((_, Repeat)) => return self.fill(),
            Some((_, Align)) => return self.align::<S>(S::ALIGN_TAKES_EXPONENT),
            Some((_, AlignToBytes)) => return self.align::<S>(false),
            Some((_, AlignToPower)) => return self.align::<S>(true),
            Some((_, Set)) => {
                let offset = self.cursor.offset();
                let name = self.cursor.word().ok_or_else(|| self.cursor.expected("a name"))?;
                self.cursor.expect(',')?;
                return self.define_constant(name, offset);
            }
            Some((_, Bind(binding))) => return self.each(|reader| reader.bind_as(binding)),
            Some((_, Hide(visibility))) => return self.each(|reader| reader.hide(visibility)),
            Some((_, Type)) => return self.symbol_type(),
            Some((_, Size)) => return self.symbol_size(),
            Some((name, Frame)) => return self.frame_directive::<S>(&name[".cfi_".len()..], start),
            Some((".text", _)) if self.is_object => return Ok(()),
            Some((_, Macro)) => "there are no macros; expand them first",
            Some((_, Section)) => "there are no sections; code and data form one block",
            None => {
                let near = did_you_mean(name, DIRECTIVES.all().chain(S::DIRECTIVES.iter().copied()));
                if !near.is_empty() {
                    return Err(self.cursor.error_at(start, format_args!("`{name}` is not supported{near}")));
                }
                "only data, skip, alignment, symbol, `.set` and the common `.cfi_*` directives are known"
            }
        };
        Err(self.cursor.error_at(start, format_args!("`{name}` is not supported: {refusal}")))
    }

    pub(super) fn each(&mut self, item: impl Fn(&mut Self) -> Result<(), TextError>) -> Result<(), TextError> {
        item(self)?;
        while self.cursor.eat(',') {
            item(self)?;
        }
        Ok(())
    }

    fn located(&self, offset: usize, result: Result<(), Error>) -> Result<(), TextError> {
        result.map_err(|error| self.cursor.error_at(offset, error))
    }

    fn integer(&mut self, bytes: usize) -> Result<(), TextError> {
        let start = self.cursor.offset();
        self.buffer.origin = start;
        let result = match self.expression()? {
            Value { number, label: None, minus: None } => {
                encode_integer(number, bytes).and_then(|encoded| self.buffer.data(&encoded[..bytes]))
            }
            Value { label: None, .. } => Err(Error::invalid("a label can only be subtracted from another label")),
            Value { minus: None, .. } if bytes < 8 => Err(Error::invalid("the address of a label takes 8 bytes")),
            Value { number, label: Some(label), minus } => {
                let kind = &DATA_FIELDS[bytes.ilog2() as usize];
                self.buffer.data_field(Fixup { offset: 0, kind, target: label.into(), addend: number as i64 }, minus)
            }
        };
        self.located(start, result)
    }

    fn float(&mut self, single: bool) -> Result<(), TextError> {
        let start = self.cursor.offset();
        let text = self.cursor.take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'+' | b'-'));
        let text = text.ok_or_else(|| self.cursor.expected("a decimal number"))?;
        // Each width parses the text itself: going through `f64` would round twice.
        let parsed = if single {
            text.parse::<f32>().map(|value| (u64::from(value.to_bits()), 4, value.is_infinite()))
        } else {
            text.parse::<f64>().map(|value| (value.to_bits(), 8, value.is_infinite()))
        };
        let result = match parsed {
            Err(_) => Err(Error::invalid(format_args!("`{text}` is not a decimal number"))),
            Ok((_, bytes, true)) if text.contains(|digit: char| digit.is_ascii_digit()) => {
                Err(Error::invalid(format_args!("`{text}` is too large for {bytes} bytes")))
            }
            Ok((bits, bytes, _)) => self.buffer.data(&bits.to_le_bytes()[..bytes]),
        };
        self.located(start, result)
    }

    fn string(&mut self, terminator: &[u8]) -> Result<(), TextError> {
        let start = self.cursor.offset();
        let mut bytes = self.cursor.quoted('"')?;
        bytes.extend_from_slice(terminator);
        let result = self.buffer.data(&bytes);
        self.located(start, result)
    }

    fn fill_byte(&mut self) -> Result<u8, TextError> {
        Ok(self.number_in("fill byte", -128..=255)? as u8)
    }

    fn skip(&mut self) -> Result<(), TextError> {
        let start = self.cursor.offset();
        let count = self.number_in("length", 0..=MAX_CODE_BYTES as i128)?;
        let byte = if self.cursor.eat(',') { self.fill_byte()? } else { 0 };
        let result = self.buffer.skip(count as usize, byte);
        self.located(start, result)
    }

    /// `.fill count, size, value`
    fn fill(&mut self) -> Result<(), TextError> {
        let start = self.cursor.offset();
        let count = self.number_in("count", 0..=MAX_CODE_BYTES as i128)?;
        let size = if self.cursor.eat(',') { self.number_in("size", 1..=8)? as usize } else { 1 };
        let value = if self.cursor.eat(',') { self.number()? } else { 0 };
        let result = (|| {
            check_range("length", count * size as i128, 0..=MAX_CODE_BYTES as i128)?;
            // Other assemblers keep only the low four bytes of the value, so a wider one would differ silently.
            if size > 4 {
                check_range("value", value, 0..=u32::MAX.into())?;
            }
            let unit = encode_integer(value, size)?;
            self.buffer.repeat(&unit[..size], count as usize)
        })();
        self.located(start, result)
    }

    /// `.balign boundary, fill, most`, where either of the last two can be left out.
    fn align<S: Syntax>(&mut self, takes_exponent: bool) -> Result<(), TextError> {
        let start = self.cursor.offset();
        let boundary = if takes_exponent {
            1 << self.number_in("alignment exponent", 0..=MAX_ALIGNMENT.ilog2().into())?
        } else {
            self.number_in("alignment", 0..=MAX_ALIGNMENT as i128)?.max(1) as usize
        };
        let (mut fill, mut most) = (Fill::With(S::NOPS), usize::MAX);
        if self.cursor.eat(',') {
            if self.cursor.peek() != Some(',') {
                fill = Fill::Byte(self.fill_byte()?);
            }
            if self.cursor.eat(',') {
                most = self.number_in("most padding", 1..=MAX_CODE_BYTES as i128)? as usize;
            }
        }
        let result = self.buffer.pad(boundary, most, fill);
        self.located(start, result)
    }
}

fn encode_integer(number: i128, bytes: usize) -> Result<[u8; 16], Error> {
    // All ones in 64 bits is a way to write -1.
    let number = if bytes < 8 && number > i64::MAX.into() { (number as i64).into() } else { number };
    check_range("value", number, -(1 << (8 * bytes - 1))..=(1 << (8 * bytes)) - 1)?;
    Ok(number.to_le_bytes())
}
