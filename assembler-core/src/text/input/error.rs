//! The error of a source text.

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use crate::code::listing::write_printable;

/// Only a message that quotes a huge word gets longer than this. Its middle is cut out.
const LONGEST_MESSAGE: usize = 600;
/// How many characters of a source line are shown on either side of the column.
const CONTEXT: usize = 100;

/// A place in the texts that are read: they are numbered through, so one number tells the text and the byte in it.
pub(crate) type Origin = u32;

/// Why a source text was refused, and where. It prints as `line:column: message`.
///
/// It is the first error of its text. [`all`](Self::all) has the others, and [`report`](Self::report) prints them.
#[derive(Clone, PartialEq, Eq)]
pub struct TextError(Box<Details>);

#[derive(Clone, Default, PartialEq, Eq)]
struct Details {
    origin: Origin,
    message: Box<str>,
    place: Place,
    notes: Vec<TextError>,
    later: Vec<TextError>,
}

#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Place {
    pub file: Option<String>,
    pub line: u32,
    pub column: u32,
    /// The source line, up to the column and from there on.
    pub excerpt: [String; 2],
}

impl Place {
    /// The column and the excerpt of the place between two texts.
    pub fn between(before: &str, after: &str) -> Self {
        let start = &before[before.rfind(['\n', '\r']).map_or(0, |end| end + 1)..];
        let count = start.chars().count();
        let end = after.chars().take_while(|character| !matches!(character, '\n' | '\r')).take(CONTEXT).collect();
        let excerpt = [start.chars().skip(count.saturating_sub(CONTEXT)).collect(), end];
        Self { file: None, line: 0, column: 1 + count as u32, excerpt }
    }
}

fn printable(text: &str) -> String {
    fmt::from_fn(|f| write_printable(f, text)).to_string()
}

impl TextError {
    /// An error at the end of `before`, the text that leads up to it.
    #[cold]
    pub fn after(before: &str, message: impl fmt::Display) -> Self {
        let line = 1 + before.matches(['\n', '\r']).count() - before.matches("\r\n").count();
        Self::at(0, message).placed(Place { line: line as u32, ..Place::between(before, "") }, Vec::new())
    }

    /// An error whose line and column are looked up later.
    #[cold]
    pub(crate) fn at(origin: Origin, message: impl fmt::Display) -> Self {
        Self::with_message(origin, &message)
    }

    #[inline(never)]
    fn with_message(origin: Origin, message: &dyn fmt::Display) -> Self {
        let mut message = message.to_string();
        if message.len() > LONGEST_MESSAGE {
            let [start, end] = [LONGEST_MESSAGE / 4, message.len() - LONGEST_MESSAGE / 4];
            message.replace_range(message.floor_char_boundary(start)..message.floor_char_boundary(end), "...");
        }
        Self(Box::new(Details { origin, message: printable(&message).into(), ..Details::default() }))
    }

    pub(crate) fn origin(&self) -> Origin {
        self.0.origin
    }

    pub(super) fn placed(mut self, place: Place, notes: Vec<Self>) -> Self {
        (self.0.place, self.0.notes) = (place, notes);
        self
    }

    pub(crate) fn followed_by(mut self, more: impl fmt::Display) -> Self {
        self.0.message = alloc::format!("{}{more}", self.0.message).into();
        self
    }

    pub(crate) fn with_later(mut self, later: Vec<Self>) -> Self {
        self.0.later = later;
        self
    }

    /// The file, if it is not the text itself: one that is included, or that a preprocessor's line marker names.
    pub fn file(&self) -> Option<&str> {
        self.0.place.file.as_deref()
    }

    /// The line, from 1. For an error in a macro, it is the line of the macro's body.
    pub fn line(&self) -> u32 {
        self.0.place.line
    }

    /// The column in characters, from 1. In a macro, it counts in the line as it was expanded.
    pub fn column(&self) -> u32 {
        self.0.place.column
    }

    /// The cause, on one line.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Where the macros were expanded and the files included that lead to it, from the innermost on.
    pub fn notes(&self) -> &[Self] {
        &self.0.notes
    }

    /// This error and the later ones of its text.
    pub fn all(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(&self.0.later)
    }

    /// Prints all errors as a compiler does, each with its source line. `name` is that of the text.
    pub fn report<'a>(&'a self, name: &'a str) -> impl fmt::Display + 'a {
        self.report_as("error", name)
    }

    /// As [`report`](Self::report), with another word than `error`.
    #[doc(hidden)]
    pub fn report_as<'a>(&'a self, severity: &'a str, name: &'a str) -> impl fmt::Display + 'a {
        fmt::from_fn(move |f| {
            self.all().try_for_each(|error| {
                error.show(f, severity, name)?;
                error.notes().iter().try_for_each(|note| note.show(f, "note", name))
            })
        })
    }

    fn show(&self, f: &mut fmt::Formatter<'_>, severity: &str, name: &str) -> fmt::Result {
        writeln!(f, "{severity}: {}:{self}", printable(self.file().unwrap_or(name)))?;
        let [before, after] = self.0.place.excerpt.each_ref().map(|text| printable(text));
        let before = before.trim_start();
        writeln!(f, "    {before}{}\n    {:2$}^", after.trim_end(), "", before.chars().count())
    }
}

impl fmt::Display for TextError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.line(), self.column(), self.message())
    }
}

impl fmt::Debug for TextError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl core::error::Error for TextError {}
