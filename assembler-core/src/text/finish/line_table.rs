//! `.debug_line`, as in DWARF 5, section 6.2. gimli's writer has neither GCC's views nor distances that a linker fills
//! in.

use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::HashMap;

use super::Finisher;
use super::table::{ADDRESS_BYTES, Table};
use crate::text::input::error::TextError;
use crate::text::unit::debug::{Row, SourceFile};
use crate::text::unit::leb128;
use crate::text::unit::section::SectionId;
use crate::text::unit::value::Value;

// The parameters of special opcodes that GNU as and LLVM use.
const LINE_BASE: i64 = -5;
const LINE_RANGE: u64 = 14;
const OPCODE_BASE: u64 = 13;
/// How many operands each standard opcode has.
const OPERAND_COUNTS: [u8; OPCODE_BASE as usize - 1] = [0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];
/// What `DW_LNS_const_add_pc` adds.
const CONSTANT_ADVANCE: u64 = (u8::MAX as u64 - OPCODE_BASE) / LINE_RANGE;

const DW_LNS_COPY: u8 = 1;
const DW_LNS_ADVANCE_PC: u8 = 2;
const DW_LNS_ADVANCE_LINE: u8 = 3;
const DW_LNS_SET_FILE: u8 = 4;
const DW_LNS_SET_COLUMN: u8 = 5;
const DW_LNS_NEGATE_STMT: u8 = 6;
const DW_LNS_SET_BASIC_BLOCK: u8 = 7;
const DW_LNS_CONST_ADD_PC: u8 = 8;
const DW_LNS_FIXED_ADVANCE_PC: u8 = 9;
const DW_LNS_SET_PROLOGUE_END: u8 = 10;
const DW_LNS_SET_EPILOGUE_BEGIN: u8 = 11;
const DW_LNS_SET_ISA: u8 = 12;
/// An extended opcode follows this and its length.
const EXTENDED: u8 = 0;
const DW_LNE_END_SEQUENCE: u8 = 1;
const DW_LNE_SET_ADDRESS: u8 = 2;
const DW_LNE_SET_DISCRIMINATOR: u8 = 4;

// The columns of the tables of directories and files, each as its `DW_LNCT_` and its `DW_FORM_`.
const PATH: [u64; 2] = [1, 0x08];
const DIRECTORY_INDEX: [u64; 2] = [2, 0x0F];
const MD5: [u64; 2] = [5, 0x1E];
const LLVM_SOURCE: [u64; 2] = [0x2001, 0x08];

impl Finisher<'_> {
    pub(super) fn write_line_table(&mut self) -> Result<(), TextError> {
        let sections: Vec<_> =
            self.section_ids().filter(|&id| !self.unit.sections[id as usize].rows.is_empty()).collect();
        if self.has_contents(".debug_line") {
            return match sections.is_empty() || self.unit.lines.describes_source {
                true => Ok(()),
                false => Err(TextError::at(0, "a text that writes `.debug_line` itself cannot have `.loc`")),
            };
        }
        if self.unit.lines.describes_source {
            self.number_own_lines();
        }
        if self.unit.lines.files.is_empty() {
            return Ok(());
        }
        self.replace_prefixes();
        let mut table = self.begin_debug_table(".debug_line");
        let (id, start) = (table.section, table.begin_length());
        self.write_line_header(&mut table);
        sections.iter().for_each(|&section| self.write_sequence(&mut table, section));
        table.end_length(start);
        self.end_table(table);
        if !sections.is_empty() && !self.has_contents(".debug_info") {
            self.write_compile_unit(id, &sections);
        }
        Ok(())
    }

    /// `--debug-prefix-map`. The last one that fits holds.
    fn replace_prefixes(&mut self) {
        let (files, options) = (self.unit.lines.files.values_mut(), &mut self.unit.options);
        for path in files.flat_map(|file| [&mut file.directory, &mut file.name]).chain([&mut options.directory]) {
            if let Some((old, new)) =
                options.prefixes.iter().rfind(|(old, _)| !path.is_empty() && path.starts_with(old))
            {
                path.replace_range(..old.len(), new);
            }
        }
    }

    /// Turns the origin in each row into a file and a line.
    fn number_own_lines(&mut self) {
        let (mut numbers, files) = (HashMap::new(), &mut self.unit.lines.files);
        for row in self.unit.sections.iter_mut().flat_map(|section| &mut section.rows) {
            let (file, line) = self.unit.sources.line(self.source, row.line);
            row.line = line;
            row.file = *numbers.entry(file).or_insert_with_key(|file| {
                let name = file.as_deref().unwrap_or(&self.unit.options.name);
                let name = if name.is_empty() { "<stdin>" } else { name }.into();
                files.insert(files.len() as u32 + 1, SourceFile { name, ..SourceFile::default() });
                files.len() as u32
            });
        }
    }

    fn write_line_header(&self, table: &mut Table) {
        let given = &self.unit.lines.files;
        let version = if given.contains_key(&0) { 5 } else { self.unit.options.dwarf_version };
        table.number(version.into(), 2);
        if version >= 5 {
            // There is no segment selector.
            table.bytes.extend([ADDRESS_BYTES as u8, 0]);
        }
        let start = table.begin_length();
        // The least length of an instruction, from version 4 on the operations in one, and that rows are statements.
        table.bytes.extend(&[1; 3][usize::from(version < 4)..]);
        table.bytes.extend([LINE_BASE as u8, LINE_RANGE as u8, OPCODE_BASE as u8].into_iter().chain(OPERAND_COUNTS));

        let (root, unnamed) =
            (given.values().next(), SourceFile { name: String::from("<unknown>"), ..Default::default() });
        let own = given.get(&0).map(|root| &*root.directory).filter(|directory| !directory.is_empty());
        let mut directories = Vec::from([own.unwrap_or(&self.unit.options.directory)]);
        let mut indices: HashMap<_, _> = HashMap::from([("", 0), (directories[0], 0)]);
        let numbers = u32::from(version < 5)..=given.keys().next_back().copied().unwrap_or(0);
        let files = numbers.map(|number| given.get(&number).or(root.filter(|_| number == 0)).unwrap_or(&unnamed));
        let files: Vec<_> = files
            .map(|file| {
                let split = file
                    .name
                    .rsplit_once('/')
                    .filter(|it| file.directory.is_empty() && !it.0.is_empty() && !it.1.is_empty());
                let (directory, name) = split.unwrap_or((&file.directory, &file.name));
                let index = *indices.entry(directory).or_insert_with(|| {
                    directories.push(directory);
                    directories.len() as u64 - 1
                });
                (name, index, file)
            })
            .collect();
        if version >= 5 {
            write_tables(table, &directories, &files);
        } else {
            directories[1..].iter().chain([&""]).for_each(|directory| table.string(directory));
            for (name, directory, _) in files {
                table.string(name);
                // Its time and its size are unknown.
                [directory, 0, 0].into_iter().for_each(|number| table.unsigned(number));
            }
            table.string("");
        }
        table.end_length(start);
    }

    fn write_sequence(&mut self, table: &mut Table, id: SectionId) {
        let section = &mut self.unit.sections[id as usize];
        let (mut rows, end) = (core::mem::take(&mut section.rows), section.layout.size);
        rows.sort_by_key(|row| section.offset(row.anchor));
        let (mut last, mut address) = (Row { file: 1, line: 1, flags: Row::IS_STATEMENT, ..Row::default() }, None);
        for row in rows {
            write_registers(table, &row, &last);
            let offset = self.unit.sections[id as usize].offset(row.anchor);
            // Only an instruction that sets the address starts the views anew without moving it.
            let from = address.filter(|&address| address != offset || row.flags & Row::RESETS_VIEW == 0);
            let advance = self.move_address(table, id, from, offset);
            add_row(table, i64::from(row.line) - i64::from(last.line), advance);
            (last, address) = (row, Some(offset));
        }
        let advance = self.move_address(table, id, address, end);
        if advance > 0 {
            table.bytes.push(DW_LNS_ADVANCE_PC);
            table.unsigned(advance);
        }
        table.bytes.extend([EXTENDED, 1, DW_LNE_END_SEQUENCE]);
    }

    /// Moves the address where that takes a relocation. The result is what is left to add.
    fn move_address(&mut self, table: &mut Table, id: SectionId, from: Option<u64>, to: u64) -> u64 {
        match from {
            Some(from) if !self.unit.sections[id as usize].may_shrink_between(from, to) => return to - from,
            Some(from) if to - from <= u16::MAX.into() => {
                table.bytes.push(DW_LNS_FIXED_ADVANCE_PC);
                self.distance(table, id, [from, to], size_of::<u16>());
            }
            _ => {
                table.bytes.extend([EXTENDED, 1 + ADDRESS_BYTES as u8, DW_LNE_SET_ADDRESS]);
                table.value(Value::of(self.label_at(id, to)), ADDRESS_BYTES);
            }
        }
        0
    }
}

/// The directories and the files of version 5.
fn write_tables(table: &mut Table, directories: &[&str], files: &[(&str, u64, &SourceFile)]) {
    let begin = |table: &mut Table, columns: &[[u64; 2]], count: usize| {
        table.bytes.push(columns.len() as u8);
        columns.as_flattened().iter().chain([&(count as u64)]).for_each(|&number| table.unsigned(number));
    };
    begin(table, &[PATH], directories.len());
    directories.iter().for_each(|directory| table.string(directory));
    let (has_sums, has_texts) = (files.iter().all(|it| it.2.md5.is_some()), files.iter().any(|it| it.2.text.is_some()));
    let columns = [Some(PATH), Some(DIRECTORY_INDEX), has_sums.then_some(MD5), has_texts.then_some(LLVM_SOURCE)];
    begin(table, &columns.into_iter().flatten().collect::<Vec<_>>(), files.len());
    for &(name, directory, file) in files {
        table.string(name);
        table.unsigned(directory);
        table.bytes.extend(file.md5.filter(|_| has_sums).into_iter().flat_map(u128::to_be_bytes));
        if has_texts {
            table.string(file.text.as_deref().unwrap_or_default());
        }
    }
}

/// Sets all registers but the address and the line.
fn write_registers(table: &mut Table, row: &Row, last: &Row) {
    let numbers = [
        (DW_LNS_SET_FILE, row.file, last.file),
        (DW_LNS_SET_COLUMN, row.column, last.column),
        (DW_LNS_SET_ISA, row.isa.into(), last.isa.into()),
    ];
    for (opcode, value, _) in numbers.into_iter().filter(|(_, value, before)| value != before) {
        table.bytes.push(opcode);
        table.unsigned(value.into());
    }
    if row.discriminator != 0 {
        let operand = leb128::unsigned(row.discriminator.into());
        table.bytes.extend([EXTENDED, 1 + operand.len() as u8, DW_LNE_SET_DISCRIMINATOR].into_iter().chain(operand));
    }
    let changes = row.flags ^ last.flags & Row::IS_STATEMENT;
    let flags = [
        (Row::IS_STATEMENT, DW_LNS_NEGATE_STMT),
        (Row::BASIC_BLOCK, DW_LNS_SET_BASIC_BLOCK),
        (Row::PROLOGUE_END, DW_LNS_SET_PROLOGUE_END),
        (Row::EPILOGUE_BEGIN, DW_LNS_SET_EPILOGUE_BEGIN),
    ];
    table.bytes.extend(flags.into_iter().filter(|(flag, _)| changes & flag != 0).map(|(_, opcode)| opcode));
}

/// Advances the line and the address and adds a row, in the fewest bytes.
fn add_row(table: &mut Table, mut lines: i64, bytes: u64) {
    if !(LINE_BASE..LINE_BASE + LINE_RANGE as i64).contains(&lines) {
        table.bytes.push(DW_LNS_ADVANCE_LINE);
        table.signed(core::mem::take(&mut lines));
    }
    let special = |bytes: u64| u8::try_from((lines - LINE_BASE) as u64 + LINE_RANGE * bytes + OPCODE_BASE).ok();
    match (special(bytes), bytes.checked_sub(CONSTANT_ADVANCE).and_then(special)) {
        _ if lines == 0 && bytes == 0 => table.bytes.push(DW_LNS_COPY),
        (Some(opcode), _) => table.bytes.push(opcode),
        (_, Some(opcode)) => table.bytes.extend([DW_LNS_CONST_ADD_PC, opcode]),
        _ => {
            table.bytes.push(DW_LNS_ADVANCE_PC);
            table.unsigned(bytes);
            table.bytes.extend(special(0));
        }
    }
}
