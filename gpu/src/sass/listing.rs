//! Reads nvdisasm's listing: sections of instructions, each with a mark under every register that it touches.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use opsmith_regalloc::Registers;

use super::COMMAND;
use crate::Sm;
use crate::error::{Error, ErrorKind, Result};
use crate::sm::split_target;

/// The kinds of register, in the order of [`COLUMNS`].
#[derive(Clone, Copy)]
pub enum RegisterKind {
    General,
    Predicate,
    Uniform,
    UniformPredicate,
}

impl RegisterKind {
    /// What the text of an instruction puts before a register's number.
    pub fn prefix(self) -> &'static str {
        ["R", "P", "UR", "UP"][self as usize]
    }
}

/// The titles in the head of the table.
const COLUMNS: [&str; 4] = ["GPR", "PRED", "UGPR", "UPRED"];

/// The code of one kernel or device function, with the subroutines that ptxas has put behind it.
#[derive(Default)]
pub struct Section<'a> {
    pub name: &'a str,
    pub line: usize,
    pub is_kernel: bool,
    /// The register count, where the listing has it.
    pub registers: Option<u32>,
    pub rows: Vec<Row<'a>>,
    /// The row that follows each label.
    pub labels: HashMap<&'a str, usize>,
    /// The labels that start a function.
    pub functions: HashSet<&'a str>,
}

pub struct Row<'a> {
    pub line: usize,
    /// With its guard, and without its semicolon.
    pub text: &'a str,
    /// By [`RegisterKind`].
    pub reads: [Registers; COLUMNS.len()],
    pub writes: [Registers; COLUMNS.len()],
}

/// A register, and where its marks are in a cell.
type Column = (u8, Range<usize>);

/// The table of live ranges that nvdisasm prints beside the code.
#[derive(Default)]
struct Table<'a> {
    /// The rows of its head so far, cut into cells.
    head: Vec<Vec<&'a str>>,
    /// For each cell of a row, the index of its [`RegisterKind`] and its registers.
    columns: Vec<(usize, Vec<Column>)>,
    /// Whether its bottom rule has been read.
    is_closed: bool,
}

impl<'a> Table<'a> {
    fn add_to_head(&mut self, cells: Vec<&'a str>) -> Option<()> {
        if cells.iter().any(|cell| cell.contains('#')) {
            for (index, cell) in cells.iter().enumerate() {
                let title = self.head.first()?.get(index)?.trim();
                let kind = COLUMNS.iter().position(|&column| column == title)?;
                let digits = (cell.find('#')? + 1..cell.len()).filter(|&at| cell.as_bytes()[at].is_ascii_digit());
                // The narrow form writes each number downwards, and the wide one across.
                let is_narrow = cell.split_whitespace().count() == 2;
                let starts = digits.filter(|&at| is_narrow || cell.as_bytes()[at - 1] == b' ');
                let register = |at: usize| {
                    let end = if is_narrow { at + 1 } else { at + cell[at..].find(' ')? };
                    let above = self.head[1..].iter().filter_map(|row| row.get(index)?.get(at..at + 1));
                    let digits: String = above.filter(|_| is_narrow).chain([&cell[at..end]]).collect();
                    Some((digits.trim().parse().ok().filter(|&number| number < u8::MAX)?, at..end))
                };
                let registers: Vec<_> = starts.map(register).collect::<Option<_>>()?;
                self.columns.push((kind, Some(registers).filter(|registers| !registers.is_empty())?));
            }
        }
        self.head.push(cells);
        Some(())
    }

    fn row(&self, line: usize, text: &'a str, cells: &[&str]) -> Option<Row<'a>> {
        let mut row = Row { line, text, reads: [Registers::NONE; _], writes: [Registers::NONE; _] };
        if !cells.iter().map(|cell| cell.len()).eq(self.head.last()?.iter().map(|cell| cell.len())) {
            return None;
        }
        for ((kind, registers), cell) in self.columns.iter().zip(cells) {
            for (number, span) in registers {
                for mark in &cell.as_bytes()[span.clone()] {
                    let (reads, writes) = match mark {
                        b' ' | b':' => continue,
                        b'v' => (true, false),
                        b'^' => (false, true),
                        b'x' => (true, true),
                        _ => return None,
                    };
                    row.reads[*kind] |= reads.then_some(*number).into_iter().collect();
                    row.writes[*kind] |= writes.then_some(*number).into_iter().collect();
                }
            }
        }
        Some(row)
    }
}

/// The SM that a line of the listing's head names.
fn target(code: &str) -> Option<u16> {
    let name = match code.split_once(char::is_whitespace)? {
        (".target", name) => name.trim(),
        (".headerflags", flags) => flags.split([' ', '"']).find_map(|flag| flag.strip_prefix("EF_CUDA_SM"))?,
        _ => return None,
    };
    split_target(name).map(|(number, _)| number)
}

pub fn read(source: &str, sm: Sm) -> Result<Vec<Section<'_>>> {
    let (mut sections, mut open, mut has_target) = (Vec::new(), None::<(Section, Table)>, false);
    let mut last_line = 1;
    for (line, text) in (1..).zip(source.lines()) {
        last_line = line;
        let (code, comment) =
            text.split_once("//").map_or((text.trim(), ""), |(code, rest)| (code.trim(), rest.trim()));
        if let Some(number) = target(code) {
            if number != sm.number {
                return Err(ErrorKind::WrongSm.at(line, format!("this listing is for sm_{number}, not {sm}")));
            }
            has_target = true;
        }
        let (directive, arguments) = code.split_once(char::is_whitespace).unwrap_or((code, ""));
        let (first_argument, more) = arguments.trim_start().split_once(',').unwrap_or((arguments.trim_start(), ""));
        if directive == ".section" {
            sections.extend(finish(open.take(), line)?);
            let name = first_argument.strip_prefix(".text.");
            open = name.map(|name| (Section { name, line, ..Section::default() }, Table::default()));
        }
        let Some((section, table)) = open.as_mut().filter(|(_, table)| !table.is_closed) else { continue };
        let cells = comment.strip_prefix('|').and_then(|cells| cells.strip_suffix('|'));
        let cells: Option<Vec<_>> = cells.map(|cells| cells.split('|').collect());
        let unreadable = || Error::malformed(line, format!("expected live ranges here, as `{COMMAND}` prints them"));
        if comment.starts_with("+-") && comment.ends_with("-+") {
            let width = |cells: &Vec<&str>| cells.iter().map(|cell| cell.len() + 1).sum::<usize>() + 1;
            table.is_closed = !section.rows.is_empty() && table.head.last().map(width) == Some(comment.len());
        }
        match directive {
            "" if table.columns.is_empty() => {
                cells.map_or(Some(()), |cells| table.add_to_head(cells)).ok_or_else(unreadable)?
            }
            ".type" if more.contains("@function") => drop(section.functions.insert(first_argument)),
            ".other" => section.is_kernel |= first_argument == section.name && more.contains("STO_CUDA_ENTRY"),
            ".sectioninfo" => {
                let count = arguments.split(['"', ' ']).find_map(|word| word.strip_prefix("SHI_REGISTERS="));
                section.registers = count.and_then(|count| count.parse::<u8>().ok()).map(u32::from);
            }
            _ if let Some(label) = code.strip_suffix(':') => drop(section.labels.insert(label, section.rows.len())),
            _ if code.starts_with('.') || code.is_empty() => {}
            _ => {
                let rest =
                    code.strip_prefix("/*").and_then(|rest| rest.split_once("*/")).map_or(code, |(_, rest)| rest);
                // With `-hex`, the marks are on the next line, beside the second half of the encoding.
                let (line, text) = match (rest.split_once(';'), section.rows.pop_if(|_| rest.is_empty())) {
                    (Some((text, _)), _) => (line, text),
                    (None, Some(started)) => (started.line, started.text),
                    (None, None) => return Err(Error::malformed(line, "this instruction is cut short")),
                };
                let row =
                    cells.filter(|_| !table.columns.is_empty()).and_then(|cells| table.row(line, text.trim(), &cells));
                section.rows.push(row.ok_or_else(unreadable)?);
            }
        }
    }
    sections.extend(finish(open, last_line)?);
    if !has_target {
        return Err(Error::malformed(1, "this listing does not name its SM"));
    }
    if sections.is_empty() {
        return Err(Error::malformed(last_line, "the listing ends without any code"));
    }
    Ok(sections)
}

fn finish<'a>(open: Option<(Section<'a>, Table)>, line: usize) -> Result<Option<Section<'a>>> {
    match open {
        Some((Section { name, line: start, .. }, table)) if !table.is_closed => {
            Err(Error::malformed(line, format!("the code of `{name}`, which starts on line {start}, is cut short")))
        }
        open => Ok(open.map(|(section, _)| section)),
    }
}
