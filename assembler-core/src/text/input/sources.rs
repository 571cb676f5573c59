//! The included files and macro expansions, and the way from an [`Origin`] back to a file and a line.

use alloc::rc::Rc;
use alloc::vec::Vec;
use core::cell::OnceCell;

use super::error::{Origin, Place, TextError};

/// Of a longer chain of expansions, an error shows both ends.
const MOST_NOTES: usize = 10;

pub(crate) enum Kind {
    /// An included file, with its path.
    File(Rc<str>),
    /// The text of a macro or a repetition. It has the lines of its body, which starts at this origin.
    Expansion { name: Rc<str>, body: Origin },
}

struct Source {
    start: Origin,
    text: Rc<str>,
    kind: Kind,
    /// The statement that has brought it in.
    parent: Origin,
    lines: OnceCell<Rc<Lines>>,
}

/// The texts after the main one. They are kept to the end, since only the layout finds some errors.
pub(crate) struct Sources {
    others: Vec<Source>,
    next: Origin,
    main_lines: OnceCell<Rc<Lines>>,
}

/// Where the lines of a text start.
struct Lines {
    starts: Vec<u32>,
    /// A preprocessor's `# 12 "file"`: the index of the line after it, its number, and its file.
    markers: Vec<(usize, u32, Rc<str>)>,
}

impl Lines {
    fn of(text: &str) -> Rc<Self> {
        let bytes = text.as_bytes();
        let ends_line = |&at: &usize| bytes[at] == b'\n' || bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n');
        let starts: Vec<_> =
            [0].into_iter().chain((0..bytes.len()).filter(ends_line).map(|at| at as u32 + 1)).collect();
        let marker = |(index, &[start, end]): (usize, &[u32; 2])| {
            let (number, rest) = text[start as usize..end as usize].strip_prefix("# ")?.split_once(" \"")?;
            Some((index + 1, number.parse().ok()?, rest.rsplit_once('"')?.0.replace("\\\\", "\\").into()))
        };
        Rc::new(Self { markers: starts.array_windows().enumerate().filter_map(marker).collect(), starts })
    }

    fn index(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start as usize <= offset) - 1
    }

    /// The file that a marker names, and the number of the line that is `further` lines after `offset`.
    fn number(&self, offset: usize, further: usize) -> (Option<Rc<str>>, u32) {
        let index = self.index(offset) + further;
        match self.markers[..self.markers.partition_point(|marker| marker.0 <= index)].last() {
            Some((first, number, file)) if !file.is_empty() => {
                (Some(file.clone()), number.saturating_add((index - first) as u32))
            }
            _ => (None, index as u32 + 1),
        }
    }
}

impl Sources {
    pub fn after(main: &str) -> Self {
        Self { others: Vec::new(), next: main.len() as Origin + 1, main_lines: OnceCell::new() }
    }

    /// Returns the origin of the text's first byte.
    pub fn add(&mut self, text: Rc<str>, kind: Kind, parent: Origin) -> Origin {
        let start = self.next;
        self.next += text.len() as Origin + 1;
        self.others.push(Source { start, text, kind, parent, lines: OnceCell::new() });
        start
    }

    fn find(&self, origin: Origin) -> Option<&Source> {
        self.others[..self.others.partition_point(|source| source.start <= origin)].last()
    }

    /// The statement of a file whose expansion has `origin`, and the path of that file unless it is the main one.
    pub fn outermost(&self, mut origin: Origin) -> (Origin, Option<&str>) {
        loop {
            match self.find(origin) {
                Some(Source { kind: Kind::Expansion { .. }, parent, .. }) => origin = *parent,
                Some(Source { kind: Kind::File(path), .. }) => return (origin, Some(path)),
                None => return (origin, None),
            }
        }
    }

    /// The file and the line at which the text of `origin` was written.
    pub fn line(&self, main: &str, mut origin: Origin) -> (Option<Rc<str>>, u32) {
        let mut further = 0;
        while let Some(source) = self.find(origin) {
            let (lines, offset) = (source.lines.get_or_init(|| Lines::of(&source.text)), origin - source.start);
            match &source.kind {
                Kind::Expansion { body, .. } => (origin, further) = (*body, further + lines.index(offset as usize)),
                Kind::File(path) => {
                    let (file, line) = lines.number(offset as usize, further);
                    return (file.or_else(|| Some(path.clone())), line);
                }
            }
        }
        self.main_lines.get_or_init(|| Lines::of(main)).number(origin as usize, further)
    }

    fn place(&self, main: &str, origin: Origin) -> Place {
        let (text, start) = self.find(origin).map_or((main, 0), |source| (&source.text, source.start));
        let (before, after) = text.split_at(text.floor_char_boundary((origin - start) as usize));
        let (file, line) = self.line(main, origin);
        Place { file: file.as_deref().map(Into::into), line, ..Place::between(before, after) }
    }

    /// Gives an error its line and column, and the notes that say how its text was reached.
    #[cold]
    pub fn locate(&self, main: &str, error: TextError) -> TextError {
        let mut chain: Vec<_> = core::iter::successors(self.find(error.origin()), |it| self.find(it.parent)).collect();
        if chain.len() > MOST_NOTES {
            chain.drain(MOST_NOTES / 2..chain.len() - MOST_NOTES / 2);
        }
        let notes = chain.into_iter().map(|source| {
            let note = match &source.kind {
                Kind::File(_) => TextError::at(source.parent, "in the file that is included here"),
                Kind::Expansion { name, .. } => {
                    TextError::at(source.parent, format_args!("in this expansion of `{name}`"))
                }
            };
            note.placed(self.place(main, source.parent), Vec::new())
        });
        let place = self.place(main, error.origin());
        error.placed(place, notes.collect())
    }
}
