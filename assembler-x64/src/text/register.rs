//! The names of registers.

use opsmith_core::Physical;
use opsmith_core::internal::text::{Cursor, Names};
use opsmith_core::text::TextError;

use crate::registers::{AnyRegister, RegisterKind, ST0};

const ENTRIES: usize = 320;

const DEBUG_SYNONYMS: [&str; 8] = ["db0", "db1", "db2", "db3", "db4", "db5", "db6", "db7"];

/// Without their `%`. `st` stands for the whole stack.
static NAMES: Names<Name, 4096> = Names::new(
    &const {
        use RegisterKind::*;
        let kinds = [Gpr64, Gpr32, Xmm, Ymm, Zmm, Gpr8, Gpr16, Mask, Gpr8High, Mm, Segment, Control, Debug, Tmm];
        let mut entries = [("", Name::Rip); ENTRIES];
        entries[0] = ("rip", Name::Rip);
        entries[1] = ("st", Name::Register(AnyRegister { kind: St, register: Physical(0) }));
        entries[2] = ("eip", Name::Eip);
        entries[3] = ("riz", Name::EmptyIndex(Gpr64));
        entries[4] = ("eiz", Name::EmptyIndex(Gpr32));
        let (mut count, mut index) = (5, 0);
        while index < DEBUG_SYNONYMS.len() {
            entries[count] =
                (DEBUG_SYNONYMS[index], Name::Register(AnyRegister { kind: Debug, register: Physical(index as u8) }));
            (count, index) = (count + 1, index + 1);
        }
        index = 0;
        while index < 32 * kinds.len() {
            let (kind, number) = (kinds[index / 32], index % 32);
            if number < kind.names().len() && !kind.names()[number].is_empty() {
                let register = AnyRegister { kind, register: Physical(number as u8) };
                entries[count] = (kind.names()[number].split_at(1).1, Name::Register(register));
                count += 1;
            }
            index += 1;
        }
        entries
    },
);

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    NAMES.all()
}

pub(super) fn is_name(word: &str) -> bool {
    NAMES.find(word).is_some()
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Name {
    Register(AnyRegister),
    Rip,
    Eip,
    /// riz or eiz, which ask for a SIB byte without an index.
    EmptyIndex(RegisterKind),
}

impl Name {
    pub fn register(self) -> Option<AnyRegister> {
        if let Self::Register(register) = self { Some(register) } else { None }
    }
}

#[inline]
pub(super) fn register(cursor: &mut Cursor<'_>) -> Result<Name, TextError> {
    let offset = cursor.offset();
    if !cursor.eat('%') {
        return Err(cursor.expected("a register"));
    }
    let start = cursor.offset();
    let Some(word) = cursor.word() else { return Err(cursor.expected("the name of a register")) };
    let Some(&(_, name)) = NAMES.find(word) else { return Err(unknown_register(cursor, offset)) };
    with_number(name, cursor, start)
}

fn unknown_register(cursor: &Cursor<'_>, offset: usize) -> TextError {
    cursor.error_at(offset, format_args!("unknown register `{}`", cursor.text_since(offset)))
}

/// Reads the name of a register, without `%`, if one comes next.
#[inline]
pub(super) fn bare_register(cursor: &mut Cursor<'_>) -> Result<Option<Name>, TextError> {
    let mut ahead = *cursor;
    let start = cursor.offset();
    let Some(&(_, name)) = ahead.word().and_then(|word| NAMES.find(word)) else { return Ok(None) };
    *cursor = ahead;
    with_number(name, cursor, start).map(Some)
}

#[inline]
fn with_number(name: Name, cursor: &mut Cursor<'_>, start: usize) -> Result<Name, TextError> {
    if name == Name::Register(ST0.into()) && cursor.eat('(') { stack_register(cursor, start) } else { Ok(name) }
}

/// The rest of `st(1)`.
fn stack_register(cursor: &mut Cursor<'_>, start: usize) -> Result<Name, TextError> {
    let kind = RegisterKind::St;
    let number = cursor.word().and_then(|number| number.parse().ok()).filter(|&number| kind.name(number).is_some());
    cursor.expect(')')?;
    let number = number.ok_or_else(|| unknown_register(cursor, start))?;
    Ok(Name::Register(AnyRegister { kind, register: Physical(number) }))
}
