//! From the words before the operands to the forms that they can mean.

use alloc::format;
use alloc::string::String;

use opsmith_core::Sink;
use opsmith_core::internal::text::{Cursor, Names, Reader};
use opsmith_core::suggest::did_you_mean;
use opsmith_core::text::TextError;

use super::Dialect;
use super::bytes::{ADDRESS_SIZE, LOCK, OPERAND_SIZE, Prefixes, REP, REPNE, SEGMENTS};
use crate::decorations::DefaultFlags;
use crate::encoding::Family;
use crate::predicates;
use crate::signature::{Marker, Notation};
use crate::table::FormId;
use crate::word::{REX, REX_W};

mod generated {
    include!(concat!(env!("OUT_DIR"), "/spellings.rs"));

    pub mod intel {
        include!(concat!(env!("OUT_DIR"), "/intel_spellings.rs"));
    }
}

type Spellings = Names<(u16, u16), 16384>;

static ATT: Spellings = Names::new(&generated::SPELLINGS);
static INTEL: Spellings = Names::new(&generated::intel::SPELLINGS);

/// Each prefix with its byte, and with its spelling in the table if forms have it.
#[rustfmt::skip]
const PREFIXES: [(&str, u8, Option<&str>); 20] = [
    ("lock", LOCK, Some("lock")), ("notrack", SEGMENTS[3], Some("notrack")),
    ("rep", REP, Some("rep")), ("repe", REP, Some("rep")), ("repz", REP, Some("rep")),
    ("repne", REPNE, Some("repne")), ("repnz", REPNE, Some("repne")),
    ("xacquire", REPNE, None), ("xrelease", REP, None), ("bnd", REPNE, None),
    ("data16", OPERAND_SIZE, None), ("addr32", ADDRESS_SIZE, None), ("rex", REX, None), ("rex64", REX | REX_W as u8, None),
    ("es", SEGMENTS[0], None), ("cs", SEGMENTS[1], None), ("ss", SEGMENTS[2], None), ("ds", SEGMENTS[3], None),
    ("fs", SEGMENTS[4], None), ("gs", SEGMENTS[5], None),
];

/// The starts of the mnemonics that `rep` or `repne` can go with although no form has it. Compilers write `rep bsf` for
/// a `tzcnt` that older processors can run too, and `rep ret` for their branch predictors.
const REPEATABLE: [&str; 11] = ["bsf", "bsr", "ret", "nop", "movs", "stos", "lods", "ins", "outs", "j", "call"];

/// Other names for mnemonics, or for their starts before a suffix.
#[rustfmt::skip]
const SYNONYMS: [(&str, &str); 25] = [
    ("retn", "ret"), ("smov", "movs"), ("ud2b", "ud1"), ("verrw", "verr"), ("verww", "verw"), ("icebp", "int1"),
    ("fcmovz", "fcmove"), ("fcmovnz", "fcmovne"), ("fcmova", "fcmovnbe"), ("fcmovna", "fcmovbe"), ("fcmovae", "fcmovnb"),
    ("fcmovnae", "fcmovb"), ("fldcww", "fldcw"), ("fnstcww", "fnstcw"), ("fnstsww", "fnstsw"), ("fstcww", "fstcw"),
    ("fstsww", "fstsw"), ("fxsaveq", "fxsave64"), ("fxrstorq", "fxrstor64"), ("xsaveq", "xsave64"), ("xrstorq", "xrstor64"),
    ("xsaveoptq", "xsaveopt64"), ("xsavecq", "xsavec64"), ("xsavesq", "xsaves64"), ("xrstorsq", "xrstors64"),
];

/// Each of these is a `wait` followed by the mnemonic with an `n`: `fstsw` is `wait` and `fnstsw`.
const WAITING: [&str; 6] = ["fclex", "finit", "fsave", "fstcw", "fstenv", "fstsw"];

/// The forms of a spelling, as a range of its dialect's `CANDIDATES`.
#[derive(Clone, Copy)]
struct Candidates {
    start: u16,
    forms: &'static [u16],
}

/// Which of two encodings an instruction between registers takes.
#[derive(Clone, Copy)]
pub(super) enum Direction {
    Load,
    Store,
    /// The suffix `.s`: the one that assemblers do not choose.
    Unusual,
}

#[derive(Clone)]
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
    /// It is `clr`, whose one operand stands for two.
    pub clears: bool,
    pub direction: Option<Direction>,
    /// Those that are no part of the form.
    pub prefixes: Prefixes,
    /// The prefix that is.
    listed_prefix: Option<&'static str>,
    dialect: Dialect,
    candidates: Candidates,
}

impl<'a> Mnemonic<'a> {
    /// `None` if the statement is only prefixes, which have been appended.
    #[inline]
    pub fn read(reader: &mut Reader<'a>, dialect: Dialect) -> Result<Option<Self>, TextError> {
        let (before, offset) = (reader.cursor, reader.cursor.offset());
        let text = reader.cursor.word().unwrap_or_default();
        let listed = look_up(dialect, text);
        let mut this = Self {
            offset,
            text,
            family: None,
            no_flags: false,
            immediate: None,
            waits: false,
            clears: false,
            direction: None,
            prefixes: Prefixes::default(),
            listed_prefix: None,
            dialect,
            candidates: listed.unwrap_or(Candidates { start: 0, forms: &[] }),
        };
        if listed.is_none() {
            reader.cursor = before;
            if !this.read_unlisted(reader)? {
                return Ok(None);
            }
        }
        if FormId(this.candidates.forms[0]).signature().default_flags().is_some() {
            this.immediate = Some(default_flags(&mut reader.cursor)?);
        }
        Ok(Some(this))
    }

    /// Reads markers, prefixes, and a mnemonic that may not be in the table. False if there is none.
    fn read_unlisted(&mut self, reader: &mut Reader<'a>) -> Result<bool, TextError> {
        let cursor = &mut reader.cursor;
        let mut listed = None;
        loop {
            self.read_markers(cursor)?;
            self.offset = cursor.offset();
            self.text = cursor.word().ok_or_else(|| cursor.expected("an instruction"))?;
            let Some((byte, spelling)) = prefix(self.text) else { break };
            // The last one that forms can have is kept apart, but `lock` always is, so that its form is checked.
            let is_locked = listed.is_some_and(|(_, byte, _)| byte == LOCK);
            let plain = match spelling {
                Some(spelling) if !is_locked => listed.replace((spelling, byte, self.offset)).map(|it| it.1),
                _ => Some(byte),
            };
            plain
                .map_or(Ok(()), |byte| self.prefixes.add(byte))
                .map_err(|reason| cursor.error_at(self.offset, reason))?;
            if !cursor.at_statement_end() {
                continue;
            }
            // `lock; incl (%rax)` is as common as `lock incl (%rax)`.
            let mut next = *cursor;
            next.next_statement();
            let mut ahead = next;
            let is_instruction = ahead.word().is_some_and(|it| look_up(self.dialect, it).is_some())
                && !matches!(ahead.byte(), b':' | b'=');
            if spelling.is_none() || !is_instruction {
                let bytes = self.prefixes.legacy.iter().copied().chain(listed.map(|it| it.1)).chain(self.prefixes.rex);
                bytes.for_each(|byte| reader.buffer().append(&[byte]));
                return Ok(false);
            }
            *cursor = next;
        }
        let name = self.without_selectors(self.text.to_ascii_lowercase());
        let with_prefix = listed.and_then(|(prefix, ..)| resolve(self.dialect, &[prefix, " ", &name].concat()));
        self.listed_prefix = listed.filter(|_| with_prefix.is_some()).map(|it| it.0);
        let meaning = with_prefix.or_else(|| resolve(self.dialect, &name));
        (self.candidates, self.immediate, self.waits) =
            meaning.ok_or_else(|| unknown(cursor, self.dialect, self.text, self.offset))?;
        if let Some((prefix, byte, offset)) = listed.filter(|_| self.listed_prefix.is_none()) {
            let is_sign_extension = name.starts_with("movs") && (name.len() > "movsb".len() || name == "movsx");
            if !matches!(byte, REP | REPNE)
                || is_sign_extension
                || !REPEATABLE.iter().any(|start| name.starts_with(start))
            {
                return Err(cursor.error_at(offset, format_args!("`{prefix}` cannot go with `{}`", self.text)));
            }
            self.prefixes.add(byte).map_err(|reason| cursor.error_at(offset, reason))?;
        }
        Ok(true)
    }

    /// `{vex}` and the other words in braces that choose an encoding.
    fn read_markers(&mut self, cursor: &mut Cursor<'_>) -> Result<(), TextError> {
        while cursor.eat('{') {
            let before = *cursor;
            match &*cursor.word().unwrap_or_default().to_ascii_lowercase() {
                word @ ("vex" | "vex2" | "vex3") => {
                    (self.family, self.prefixes.has_vex3) = (Some(Family::Vex), word == "vex3")
                }
                "evex" => self.family = Some(Family::Evex),
                "nf" => self.no_flags = true,
                "rex" => self.prefixes.rex = self.prefixes.rex.or(Some(REX)),
                "rex2" => self.prefixes.has_rex2 = true,
                "disp8" => self.prefixes.displacement = Some(1),
                "disp32" => self.prefixes.displacement = Some(4),
                "load" => self.direction = Some(Direction::Load),
                "store" => self.direction = Some(Direction::Store),
                "nooptimize" => {}
                _ => return Err(before.expected("the name of an encoding, such as `vex`, `evex`, `nf` or `disp32`")),
            }
            cursor.expect('}')?;
        }
        Ok(())
    }

    /// Takes in the parts of a name that are no part of the mnemonic: `.s`, `.d8`, `.d32`, and what `clr` implies.
    fn without_selectors(&mut self, name: String) -> String {
        let (stem, selector) = name.split_once('.').unwrap_or((&name, ""));
        match selector {
            "s" => self.direction = Some(Direction::Unusual),
            "d8" => self.prefixes.displacement = Some(1),
            "d32" => self.prefixes.displacement = Some(4),
            _ if stem.len() < name.len() => return name,
            _ => {}
        }
        self.clears = stem.strip_prefix("clr").is_some_and(|suffix| suffix.len() <= 1);
        if self.clears { stem.replace("clr", "xor") } else { stem.into() }
    }

    /// The same with the forms of another name.
    pub fn named(&self, dialect: Dialect, name: &str) -> Option<Self> {
        let name = self.listed_prefix.map_or(name.into(), |prefix| [prefix, " ", name].concat());
        Some(Self { candidates: look_up(dialect, &name)?, ..self.clone() })
    }

    /// A key for the shortlists. It is equal for two mnemonics that have the same forms, and that both or neither
    /// include an immediate.
    pub fn identity(&self) -> u32 {
        let family = self.family.map_or(0, |family| 1 + family as u32);
        u32::from(self.candidates.start) << 16
            | u32::from(self.dialect == Dialect::Intel) << 4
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

/// The byte of a prefix, and its spelling in the table. GNU as spells the bits of REX out, as in `rex.wb`.
fn prefix(word: &str) -> Option<(u8, Option<&'static str>)> {
    if let Some(&(_, byte, spelling)) = PREFIXES.iter().find(|prefix| prefix.0.eq_ignore_ascii_case(word)) {
        return Some((byte, spelling));
    }
    let (_, letters) = word.split_once('.').filter(|it| it.0.eq_ignore_ascii_case("rex") && !it.1.is_empty())?;
    let add = |byte: u8, letter: char| Some(byte | 1 << "bxrw".find(letter.to_ascii_lowercase())?);
    Some((letters.chars().try_fold(REX, add)?, None))
}

fn unknown(cursor: &Cursor<'_>, dialect: Dialect, text: &str, offset: usize) -> TextError {
    let listed = dialect.spellings().0.all().filter(|name| !name.contains(' '));
    let near = did_you_mean(text, listed.chain(PREFIXES.map(|prefix| prefix.0)).chain(WAITING));
    cursor.error_at(offset, format_args!("unknown mnemonic `{text}`{near}"))
}

/// Whether it is a word that stands before the operands.
pub(super) fn is_reserved(dialect: Dialect, word: &str) -> bool {
    let mut markers = ["vex", "vex2", "vex3", "evex", "nf", "rex2", "disp8", "disp32", "load", "store"].into_iter();
    look_up(dialect, word).is_some() || prefix(word).is_some() || markers.any(|it| it.eq_ignore_ascii_case(word))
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
    let (prefix, name) = spelling.split_at(spelling.rfind(' ').map_or(0, |blank| blank + 1));
    let synonym = |&(other, own): &(&str, &str)| {
        let suffix = name.strip_prefix(other).filter(|suffix| ["", "b", "w", "l", "q"].contains(suffix))?;
        resolve(dialect, &[prefix, own, suffix].concat())
    };
    if let Some(meaning) = SYNONYMS.iter().find_map(synonym) {
        return Some(meaning);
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
