//! From the words before the operands to the forms that they can mean.

use alloc::format;
use alloc::string::String;

use opsmith_core::internal::text::{Cursor, Names};
use opsmith_core::suggest::did_you_mean;
use opsmith_core::text::TextError;

use super::Dialect;
use crate::decorations::DefaultFlags;
use crate::encoding::Family;
use crate::predicates;
use crate::signature::{Marker, Notation};
use crate::table::FormId;

mod generated {
    include!(concat!(env!("OUT_DIR"), "/spellings.rs"));

    pub mod intel {
        include!(concat!(env!("OUT_DIR"), "/intel_spellings.rs"));
    }
}

type Spellings = Names<(u16, u16), 16384>;

static ATT: Spellings = Names::new(&generated::SPELLINGS);
static INTEL: Spellings = Names::new(&generated::intel::SPELLINGS);

/// Each prefix, with its spelling in the table.
const PREFIXES: [(&str, &str); 7] = [
    ("lock", "lock"),
    ("rep", "rep"),
    ("repe", "rep"),
    ("repz", "rep"),
    ("repne", "repne"),
    ("repnz", "repne"),
    ("notrack", "notrack"),
];

/// Each of these is a `wait` followed by the mnemonic with an `n`: `fstsw` is `wait` and `fnstsw`.
const WAITING: [&str; 6] = ["fclex", "finit", "fsave", "fstcw", "fstenv", "fstsw"];

/// The forms of a spelling, as a range of its dialect's `CANDIDATES`.
#[derive(Clone, Copy)]
struct Candidates {
    start: u16,
    forms: &'static [u16],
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
    candidates: Candidates,
}

impl<'a> Mnemonic<'a> {
    pub fn read(cursor: &mut Cursor<'a>, dialect: Dialect) -> Result<Self, TextError> {
        let (family, no_flags) = markers(cursor)?;
        let mut offset = cursor.offset();
        let mut text = cursor.word().ok_or_else(|| cursor.expected("an instruction"))?;
        let (candidates, immediate, waits) = match look_up(dialect, text) {
            Some(candidates) => (candidates, None, false),
            None => read_unlisted(cursor, dialect, &mut text, &mut offset)?,
        };
        let has_default_flags = FormId(candidates.forms[0]).signature().default_flags().is_some();
        let immediate = if has_default_flags { Some(default_flags(cursor)?) } else { immediate };
        Ok(Self { offset, text, family, no_flags, immediate, waits, candidates })
    }

    /// A key for the shortlists. It is equal for two mnemonics that have the same forms, and that both or neither
    /// include an immediate.
    pub fn identity(&self) -> u32 {
        let family = self.family.map_or(0, |family| 1 + family as u32);
        u32::from(self.candidates.start) << 16
            | family << 2
            | u32::from(self.no_flags) << 1
            | u32::from(self.immediate.is_some())
    }

    /// The forms that it can mean, in the table's order.
    pub fn forms(&self) -> impl Iterator<Item = FormId> + Clone {
        let forms = self.candidates.forms.iter().map(|&index| FormId(index));
        forms
            .filter(|form| self.family.is_none_or(|family| form.encoding().family() == family))
            .filter(|form| (form.signature().marker == Marker::NoFlags) == self.no_flags)
    }
}

/// Handles a first word `text` that is not in the table. If it is a prefix, `text` and `offset` move on to the mnemonic
/// after it.
fn read_unlisted<'a>(
    cursor: &mut Cursor<'a>,
    dialect: Dialect,
    text: &mut &'a str,
    offset: &mut usize,
) -> Result<Meaning, TextError> {
    let Some((_, prefix)) = PREFIXES.iter().find(|prefix| prefix.0.eq_ignore_ascii_case(text)) else {
        return resolve(dialect, &text.to_ascii_lowercase()).ok_or_else(|| unknown(cursor, dialect, text, *offset));
    };
    // `lock; incl (%rax)` is as common as `lock incl (%rax)`.
    cursor.next_statement();
    let prefix_offset = core::mem::replace(offset, cursor.offset());
    *text = cursor.word().ok_or_else(|| cursor.expected(format_args!("an instruction after `{prefix}`")))?;
    let spelling = text.to_ascii_lowercase();
    resolve(dialect, &[prefix, " ", &spelling].concat()).ok_or_else(|| match resolve(dialect, &spelling) {
        Some(_) => cursor.error_at(prefix_offset, format_args!("`{prefix}` cannot go with `{text}`")),
        None => unknown(cursor, dialect, text, *offset),
    })
}

fn unknown(cursor: &Cursor<'_>, dialect: Dialect, text: &str, offset: usize) -> TextError {
    let listed = dialect.spellings().0.all().filter(|name| !name.contains(' '));
    let near = did_you_mean(text, listed.chain(PREFIXES.map(|prefix| prefix.0)).chain(WAITING));
    cursor.error_at(offset, format_args!("unknown mnemonic `{text}`{near}"))
}

/// Whether it is a word that stands before the operands.
pub(super) fn is_reserved(dialect: Dialect, word: &str) -> bool {
    let mut others = PREFIXES.iter().map(|prefix| prefix.0).chain(["vex", "evex", "nf"]);
    look_up(dialect, word).is_some() || others.any(|other| other.eq_ignore_ascii_case(word))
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

impl Dialect {
    fn spellings(self) -> (&'static Spellings, &'static [u16]) {
        match self {
            Self::Att => (&ATT, &generated::CANDIDATES),
            Self::Intel => (&INTEL, &generated::intel::CANDIDATES),
        }
    }
}

#[inline]
fn look_up(dialect: Dialect, spelling: &str) -> Option<Candidates> {
    let (spellings, candidates) = dialect.spellings();
    let (start, end) = spellings.find(spelling)?.1;
    Some(Candidates { start, forms: &candidates[start.into()..end.into()] })
}

/// The forms of a spelling, the immediate that it includes, and whether it includes a `wait`.
type Meaning = (Candidates, Option<u8>, bool);

fn resolve(dialect: Dialect, spelling: &str) -> Option<Meaning> {
    if let Some(forms) = look_up(dialect, spelling) {
        return Some((forms, None, false));
    }
    if WAITING.contains(&spelling) {
        return Some((look_up(dialect, &format!("fn{}", &spelling[1..]))?, None, true));
    }
    let (forms, immediate) = with_predicate(dialect, spelling).or_else(|| with_halves(dialect, spelling))?;
    Some((forms, Some(immediate), false))
}

/// `vcmpltps` is `vcmpps $1`.
fn with_predicate(dialect: Dialect, spelling: &str) -> Option<(Candidates, u8)> {
    let (stem, rest) = predicates::split(spelling)?;
    [2, 1, 4].into_iter().find_map(|ending_len| {
        let (predicate, ending) = rest.split_at(rest.len().checked_sub(ending_len)?);
        let forms = look_up(dialect, &(String::from(stem) + ending))?;
        let form = forms
            .forms
            .iter()
            .map(|&index| FormId(index))
            .find(|form| form.signature().notation == Notation::Predicate)?;
        Some((forms, predicates::value(form, predicate)?))
    })
}

/// `pclmulhqlqdq` is `pclmulqdq $1`.
fn with_halves(dialect: Dialect, spelling: &str) -> Option<(Candidates, u8)> {
    let (stem, halves) = spelling.strip_suffix("dq")?.split_once("pclmul")?;
    let (_, immediate) =
        [("lqlq", 0x00), ("hqlq", 0x01), ("lqhq", 0x10), ("hqhq", 0x11)].into_iter().find(|entry| entry.0 == halves)?;
    Some((look_up(dialect, &format!("{stem}pclmulqdq"))?, immediate))
}
