//! From the words before the operands to the forms that they can mean.

use alloc::format;
use alloc::string::String;

use opsmith_core::text::{Cursor, TextError};

use super::Dialect;
use crate::encoding::Family;
use crate::signature::{Marker, Notation};
use crate::{DefaultFlags, FormId, predicates};

mod generated {
    include!(concat!(env!("OUT_DIR"), "/spellings.rs"));

    pub mod intel {
        include!(concat!(env!("OUT_DIR"), "/intel_spellings.rs"));
    }
}

pub(super) struct Mnemonic<'a> {
    pub offset: usize,
    /// As it was written.
    pub text: &'a str,
    /// The family that `{vex}` or `{evex}` asks for.
    pub family: Option<Family>,
    /// It has `{nf}`.
    pub no_flags: bool,
    /// The predicate or the default flags, which are written with the mnemonic.
    pub immediate: Option<u8>,
    /// A `wait` goes first, as for `fstsw`.
    pub waits: bool,
    candidates: &'static [u16],
}

impl<'a> Mnemonic<'a> {
    pub fn read(cursor: &mut Cursor<'a>, dialect: Dialect) -> Result<Self, TextError> {
        let (family, no_flags) = markers(cursor)?;
        let mut offset = cursor.offset();
        let mut text = cursor.word().ok_or_else(|| cursor.expected("an instruction"))?;
        let mut spelling = text.to_ascii_lowercase();
        let prefix = match spelling.as_str() {
            "lock" => "lock",
            "rep" | "repe" | "repz" => "rep",
            "repne" | "repnz" => "repne",
            "notrack" => "notrack",
            _ => "",
        };
        let prefix_offset = offset;
        if !prefix.is_empty() {
            // `lock; incl (%rax)` is as common as `lock incl (%rax)`.
            cursor.next_statement();
            offset = cursor.offset();
            text = cursor.word().ok_or_else(|| cursor.expected(format_args!("an instruction after `{prefix}`")))?;
            spelling = format!("{prefix} {}", text.to_ascii_lowercase());
        }
        let Some((candidates, immediate, waits)) = resolve(dialect, &spelling) else {
            return Err(match resolve(dialect, &text.to_ascii_lowercase()) {
                Some(_) => cursor.error_at(prefix_offset, format_args!("`{prefix}` cannot go with `{text}`")),
                None => cursor.error_at(offset, format_args!("unknown mnemonic `{text}`")),
            });
        };
        let has_default_flags = FormId(candidates[0]).signature().default_flags().is_some();
        let immediate = if has_default_flags { Some(default_flags(cursor)?) } else { immediate };
        Ok(Self { offset, text, family, no_flags, immediate, waits, candidates })
    }

    /// The forms that it can mean, in the table's order.
    pub fn forms(&self) -> impl Iterator<Item = FormId> + Clone {
        let forms = self.candidates.iter().map(|&index| FormId(index));
        forms
            .filter(|form| self.family.is_none_or(|family| form.encoding().family() == family))
            .filter(|form| (form.signature().marker == Marker::NoFlags) == self.no_flags)
    }
}

/// The family that is asked for, and whether there is `{nf}`.
fn markers(cursor: &mut Cursor<'_>) -> Result<(Option<Family>, bool), TextError> {
    let (mut family, mut no_flags) = (None, false);
    while cursor.eat('{') {
        let before = *cursor;
        match cursor.word().map(str::to_ascii_lowercase).as_deref() {
            Some("vex" | "vex2") => family = Some(Family::Vex),
            Some("evex") => family = Some(Family::Evex),
            Some("nf") => no_flags = true,
            _ => return Err(before.expected("`vex`, `evex` or `nf`")),
        }
        cursor.expect('}')?;
    }
    Ok((family, no_flags))
}

/// `{dfv=of,cf}`
fn default_flags(cursor: &mut Cursor<'_>) -> Result<u8, TextError> {
    let before = *cursor;
    if !(cursor.eat('{') && cursor.word().is_some_and(|word| word.eq_ignore_ascii_case("dfv")) && cursor.eat('=')) {
        return Err(before.expected("default flags such as `{dfv=zf}`"));
    }
    let mut bits = 0;
    while !cursor.eat('}') {
        if bits != 0 {
            cursor.expect(',')?;
        }
        let before = *cursor;
        let word = cursor.word().unwrap_or_default();
        let flag = DefaultFlags::NAMES.iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
        bits |= flag.ok_or_else(|| before.expected("`of`, `sf`, `zf` or `cf`"))?.1.0;
    }
    Ok(bits)
}

fn look_up(dialect: Dialect, spelling: &str) -> Option<&'static [u16]> {
    let (spellings, candidates): (&[_], &[_]) = match dialect {
        Dialect::Att => (&generated::SPELLINGS, &generated::CANDIDATES),
        Dialect::Intel => (&generated::intel::SPELLINGS, &generated::intel::CANDIDATES),
    };
    let index = spellings.binary_search_by_key(&spelling, |entry| entry.0).ok()?;
    let (_, start, end) = spellings[index];
    Some(&candidates[start.into()..end.into()])
}

/// The forms of a spelling, the immediate that it includes, and whether it includes a `wait`.
fn resolve(dialect: Dialect, spelling: &str) -> Option<(&'static [u16], Option<u8>, bool)> {
    if let Some(forms) = look_up(dialect, spelling) {
        return Some((forms, None, false));
    }
    if let "fclex" | "finit" | "fsave" | "fstcw" | "fstenv" | "fstsw" = spelling {
        return Some((look_up(dialect, &format!("fn{}", &spelling[1..]))?, None, true));
    }
    let (forms, immediate) = with_predicate(dialect, spelling).or_else(|| with_halves(dialect, spelling))?;
    Some((forms, Some(immediate), false))
}

/// `vcmpltps` is `vcmpps $1`.
fn with_predicate(dialect: Dialect, spelling: &str) -> Option<(&'static [u16], u8)> {
    let (stem, rest) = predicates::split(spelling)?;
    [2, 1, 4].into_iter().find_map(|ending_len| {
        let (predicate, ending) = rest.split_at(rest.len().checked_sub(ending_len)?);
        let forms = look_up(dialect, &(String::from(stem) + ending))?;
        let form =
            forms.iter().map(|&index| FormId(index)).find(|form| form.signature().notation == Notation::Predicate)?;
        Some((forms, predicates::value(form, predicate)?))
    })
}

/// `pclmulhqlqdq` is `pclmulqdq $1`.
fn with_halves(dialect: Dialect, spelling: &str) -> Option<(&'static [u16], u8)> {
    let (stem, halves) = spelling.strip_suffix("dq")?.split_once("pclmul")?;
    let (_, immediate) =
        [("lqlq", 0x00), ("hqlq", 0x01), ("lqhq", 0x10), ("hqhq", 0x11)].into_iter().find(|entry| entry.0 == halves)?;
    Some((look_up(dialect, &format!("{stem}pclmulqdq"))?, immediate))
}
