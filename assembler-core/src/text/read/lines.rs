//! `.file` and `.loc`.

use alloc::string::String;

use super::expression::Grammar;
use super::reader::Reader;
use crate::text::input::error::TextError;
use crate::text::unit::debug::{Row, SourceFile, View};
use crate::text::unit::symbols::Definition;
use crate::text::unit::value::{Operator, Value};

/// The highest number of a file. The table has an entry for every number below the highest.
const MAX_FILE_NUMBER: i128 = 1 << 20;

impl Reader<'_> {
    /// `.file "name"`, or `.file number "directory" "name" md5 sum source "text"`.
    pub(super) fn file(&mut self) -> Result<(), TextError> {
        if self.cursor.byte() == b'"' {
            return self.cursor.string().map(|name| self.unit.file_names.push(name));
        }
        let number = self.number_in("file number", 0..=MAX_FILE_NUMBER)? as u32;
        let mut file = SourceFile { name: self.cursor.string()?, ..SourceFile::default() };
        if self.cursor.byte() == b'"' {
            file.directory = core::mem::replace(&mut file.name, self.cursor.string()?);
        }
        if self.cursor.eat_word("md5") {
            let (before, sum) = (self.cursor, self.cursor.word());
            let sum = sum.ok_or_else(|| before.expected("a checksum"))?;
            file.md5 = Some(self.wide_literal(Grammar::Gnu, sum, before.offset(), u128::BITS)?);
        }
        if self.cursor.eat_word("source") {
            file.text = Some(self.cursor.string()?);
        }
        if file.name.is_empty() {
            file.name = String::from("<stdin>");
        }
        self.stop_describing_source();
        if *self.unit.lines.files.entry(number).or_insert_with(|| file.clone()) != file {
            return Err(self.refuse(format_args!("file number {number} has been given to another file")));
        }
        Ok(())
    }

    /// A text that names its own files has its own debugging information.
    fn stop_describing_source(&mut self) {
        if core::mem::take(&mut self.unit.lines.describes_source) {
            self.unit.sections.iter_mut().for_each(|section| section.rows.clear());
        }
    }

    /// `.loc file line column`, and options. The row is for the next instruction, or with a view, for this place.
    pub(super) fn location(&mut self) -> Result<(), TextError> {
        if self.unit.lines.is_pending {
            self.add_row();
        }
        let (before, file) = (self.cursor, self.small_number("file number")?);
        if (file != self.unit.lines.last.file || file == 0) && !self.unit.lines.files.contains_key(&file) {
            return Err(before.error(format_args!("no `.file` has the number {file}")));
        }
        let line = self.small_number("line")?;
        let column = if self.cursor.byte().is_ascii_digit() { self.small_number("column")? } else { 0 };
        let Row { flags, isa, .. } = self.unit.lines.last;
        let mut row = Row { file, line, column, isa, flags: flags & Row::IS_STATEMENT, ..Row::default() };
        let mut view = None;
        while !self.cursor.at_statement_end() {
            let before = self.cursor;
            match self.cursor.word().unwrap_or_default() {
                "is_stmt" => row.flags = row.flags & !Row::IS_STATEMENT | self.number_in("is_stmt", 0..=1)? as u8,
                "basic_block" => row.flags |= Row::BASIC_BLOCK,
                "prologue_end" => row.flags |= Row::PROLOGUE_END,
                "epilogue_begin" => row.flags |= Row::EPILOGUE_BEGIN,
                "discriminator" => row.discriminator = self.small_number("discriminator")?,
                "isa" => row.isa = self.number_in("isa", 0..=u8::MAX.into())? as u8,
                "view" => {
                    let start = self.cursor.offset();
                    row.flags |= if self.cursor.eat('-') { Row::RESETS_VIEW } else { 0 };
                    view = Some((start, if self.cursor.eat_word("0") { None } else { Some(self.mentioned()?) }));
                }
                _ => return Err(before.expected("an option of `.loc`, such as `is_stmt` or `view`")),
            }
        }
        (self.unit.lines.last, self.unit.lines.is_pending) = (row, true);
        let Some((start, symbol)) = view else { return Ok(()) };
        let (number, formula) = self.add_row();
        let Some(symbol) = symbol else {
            let is_zero = number == 0 || formula.is_some();
            return if is_zero {
                Ok(())
            } else {
                Err(self.cursor.error_at(start, format_args!("this is view {number}")))
            };
        };
        let definition = match formula {
            None => Definition::Number(number.into()),
            label => self.unit.symbols.definition_of(Value { label, ..Value::number(number.into()) }, None),
        };
        self.define(symbol, definition, start)
    }

    #[inline]
    fn small_number(&mut self, what: &'static str) -> Result<u32, TextError> {
        self.number_in(what, 0..=u32::MAX.into()).map(|number| number as u32)
    }

    /// Adds the row that waits, or else one for the statement itself. The result is its view.
    pub(super) fn add_row(&mut self) -> View {
        let anchor = self.buffer().anchor(0);
        let mut row = Row { anchor, ..self.unit.lines.last };
        if core::mem::take(&mut self.unit.lines.is_pending) {
            row.view = if row.flags & Row::RESETS_VIEW == 0 { self.view_at(anchor) } else { (0, None) };
        } else {
            row.line = self.unit.sources.outermost(self.unit.origin).0;
        }
        self.unit.section().rows.push(row);
        row.view
    }

    /// One more than the view of the last row if that has the same address, and else zero.
    fn view_at(&mut self, anchor: u32) -> View {
        let (id, section) = (self.unit.current, self.unit.section());
        let Some(&Row { anchor: earlier, view: (number, formula), .. }) = section.rows.last() else { return (0, None) };
        let (here, before) = (section.buffer.anchored(anchor), section.buffer.anchored(earlier));
        if here.bytes != before.bytes {
            return (0, None);
        }
        if here.fragments == before.fragments {
            return (number + 1, formula);
        }
        // Only padding lies between them, which may be empty. A comparison that holds has all bits set.
        let [here, before] = [anchor, earlier].map(|anchor| {
            Value::of(self.unit.symbols.anonymous(Definition::Label { section: id, anchor }, self.unit.origin))
        });
        let is_same = Value::of(self.symbol_for(here, Some((Operator::Equal, before))));
        let next = Value { label: formula, ..Value::number((number + 1).into()) };
        (0, Some(self.symbol_for(is_same, Some((Operator::And, next)))))
    }
}
