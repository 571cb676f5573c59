//! The least `.debug_info` through which a debugger finds the line table of a text that has none of its own.

use super::Finisher;
use super::table::{ADDRESS_BYTES, OFFSET_BYTES};
use crate::text::unit::section::SectionId;
use crate::text::unit::value::Value;

const VERSION: u64 = 4;
const DW_LANG_MIPS_ASSEMBLER: u64 = 0x8001;

/// The one abbreviation, which has the code 1.
#[rustfmt::skip]
const ABBREVIATIONS: [u8; 20] = [
    1, 0x11, 0, // DW_TAG_compile_unit, without children
    0x10, 0x17, // DW_AT_stmt_list, DW_FORM_sec_offset
    0x55, 0x17, // DW_AT_ranges, DW_FORM_sec_offset
    0x11, 0x01, // DW_AT_low_pc, DW_FORM_addr
    0x03, 0x08, // DW_AT_name, DW_FORM_string
    0x1B, 0x08, // DW_AT_comp_dir, DW_FORM_string
    0x25, 0x08, // DW_AT_producer, DW_FORM_string
    0x13, 0x05, // DW_AT_language, DW_FORM_data2
    0, 0, 0,
];

impl Finisher<'_> {
    /// `lines` is the section of the line table, and `sections` are those that it describes.
    pub(super) fn write_compile_unit(&mut self, lines: SectionId, sections: &[SectionId]) {
        let mut table = self.begin_debug_table(".debug_abbrev");
        let abbreviations = self.label_at(table.section, table.bytes.len() as u64);
        table.bytes.extend(ABBREVIATIONS);
        self.end_table(table);

        let mut table = self.begin_debug_table(".debug_ranges");
        let ranges = self.label_at(table.section, table.bytes.len() as u64);
        for &section in sections {
            for offset in [0, self.unit.sections[section as usize].layout.size] {
                table.value(Value::of(self.label_at(section, offset)), ADDRESS_BYTES);
            }
        }
        table.bytes.extend([0; 2 * ADDRESS_BYTES]);
        self.end_table(table);

        let mut table = self.begin_debug_table(".debug_info");
        let start = table.begin_length();
        table.number(VERSION, 2);
        table.value(Value::of(abbreviations), OFFSET_BYTES);
        table.bytes.extend([ADDRESS_BYTES as u8, ABBREVIATIONS[0]]);
        table.value(Value::of(self.start_of(lines)), OFFSET_BYTES);
        table.value(Value::of(ranges), OFFSET_BYTES);
        // The ranges count from this address.
        table.number(0, ADDRESS_BYTES);
        let name = self.unit.lines.files.values().next().map_or("", |file| &file.name);
        [name, &self.unit.options.directory, "Opsmith"].into_iter().for_each(|text| table.string(text));
        table.number(DW_LANG_MIPS_ASSEMBLER, 2);
        table.end_length(start);
        self.end_table(table);
    }
}
