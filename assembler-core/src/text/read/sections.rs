//! The directives that choose a section.

use alloc::borrow::Cow;

use super::reader::Reader;
use crate::buffer::sink::Sink;
use crate::instruction_set::InstructionSet;
use crate::suggest::did_you_mean;
use crate::text::input::error::TextError;
use crate::text::unit::section::elf::*;
use crate::text::unit::section::{Attributes, Content, SectionId};

/// A section and its subsection.
pub(super) type Selection = (SectionId, u32);

#[rustfmt::skip]
const TYPES: [(&str, u32); 14] = [
    ("progbits", SHT_PROGBITS), ("nobits", SHT_NOBITS), ("note", SHT_NOTE), ("init_array", SHT_INIT_ARRAY),
    ("fini_array", SHT_FINI_ARRAY), ("preinit_array", SHT_PREINIT_ARRAY), ("unwind", 0x7000_0001),
    ("llvm_odrtab", 0x6FFF_4C00), ("llvm_linker_options", 0x6FFF_4C01), ("llvm_dependent_libraries", 0x6FFF_4C04),
    ("llvm_bb_addr_map", 0x6FFF_4C0A), ("llvm_offloading", 0x6FFF_4C0B), ("llvm_lto", 0x6FFF_4C0C),
    ("llvm_jt_sizes", 0x6FFF_4C0D),
];

/// The flag `?`, which joins the group of the current section. It is no flag of ELF.
const SAME_GROUP: u64 = 1 << 63;

impl<'a> Reader<'a> {
    fn selection(&mut self) -> Selection {
        (self.unit.current, self.unit.section().subsection)
    }

    fn select(&mut self, (id, subsection): Selection) {
        self.unit.current = id;
        let section = self.unit.section();
        if section.subsection != subsection {
            section.buffer.start_subsection(subsection);
            (section.subsection, section.content) = (subsection, Content::Nothing);
        }
    }

    fn switch_to(&mut self, selection: Selection) -> Result<(), TextError> {
        let name = &self.unit.sections[selection.0 as usize].name;
        if selection != (0, 0) && !self.is_object() && &**name != ".note.GNU-stack" {
            return Err(self.refuse("only an object file has sections; plain code and its data form one block"));
        }
        self.state.previous = Some(self.selection());
        self.select(selection);
        Ok(())
    }

    /// Has `append` add to another section, and comes back.
    pub(super) fn in_section(
        &mut self,
        id: SectionId,
        append: impl FnOnce(&mut Self) -> Result<(), TextError>,
    ) -> Result<(), TextError> {
        let outer = core::mem::replace(&mut self.unit.current, id);
        let result = append(self);
        self.unit.current = outer;
        result
    }

    fn subsection_number(&mut self) -> Result<u32, TextError> {
        if self.cursor.at_statement_end() {
            Ok(0)
        } else {
            Ok(self.number_in("subsection", 0..=i32::MAX.into())? as u32)
        }
    }

    /// `.text` and its kin.
    pub(super) fn standard_section(&mut self, name: &str) -> Result<(), TextError> {
        let selection = (self.unit.section_named(name), self.subsection_number()?);
        self.switch_to(selection)
    }

    pub(super) fn subsection(&mut self) -> Result<(), TextError> {
        let selection = (self.unit.current, self.subsection_number()?);
        self.switch_to(selection)
    }

    pub(super) fn previous_section(&mut self) -> Result<(), TextError> {
        let previous = self.state.previous.ok_or_else(|| self.refuse("`.previous` has no section to go back to"))?;
        self.switch_to(previous)
    }

    pub(super) fn pop_section(&mut self) -> Result<(), TextError> {
        let pushed = self.state.pushed.pop();
        let (current, previous) = pushed.ok_or_else(|| self.refuse("`.popsection` has no `.pushsection` before it"))?;
        self.state.previous = previous;
        self.select(current);
        Ok(())
    }

    /// `.section name, "flags", @type, entry size, linked symbol, group, comdat, unique, number`
    pub(super) fn section(&mut self, pushes: bool) -> Result<(), TextError> {
        let name = self.section_name()?;
        let (mut attributes, mut subsection) = (Attributes::of(&name), 0);
        let mut has_flags = self.cursor.eat(',');
        if has_flags && pushes && self.cursor.byte() != b'"' {
            subsection = self.subsection_number()?;
            has_flags = self.cursor.eat(',');
        }
        if has_flags {
            self.section_attributes(&mut attributes)?;
        }
        let id = self.unit.section_with(&name, attributes);
        let first = self.unit.sections[id as usize].attributes;
        let has_other_size = attributes.entry_size != 0 && attributes.entry_size != first.entry_size;
        if attributes.flags & !first.flags != 0 || has_other_size {
            return Err(self.refuse(format_args!("the section `{name}` has had other flags or another entry size")));
        }
        if pushes {
            let outer = (self.selection(), self.state.previous);
            self.state.pushed.push(outer);
        }
        self.switch_to((id, subsection))
    }

    fn section_name(&mut self) -> Result<Cow<'a, str>, TextError> {
        if self.cursor.byte() == b'"' {
            return self.symbol_name();
        }
        // A name such as `.note.GNU-stack` is several tokens without a blank between them.
        let start = self.cursor.offset();
        while self.cursor.offset() == start + self.cursor.text_since(start).len() {
            let is_sign = |byte: u8| byte.is_ascii_punctuation() && !matches!(byte, b',' | b';' | b'"' | b'#');
            if self.cursor.any_word().is_none()
                && !(is_sign(self.cursor.byte()) && self.cursor.eat(self.cursor.byte().into()))
            {
                break;
            }
        }
        let name = Some(self.cursor.text_since(start)).filter(|name| !name.is_empty());
        name.map(Cow::from).ok_or_else(|| self.cursor.expected("the name of a section"))
    }

    fn section_attributes(&mut self, attributes: &mut Attributes) -> Result<(), TextError> {
        let flags = self.section_flags()?;
        attributes.flags |= flags & !SAME_GROUP;
        if self.cursor.eat(',') {
            attributes.kind = self.section_type()?;
        }
        if flags & SHF_MERGE != 0 {
            self.comma_and("the size of an entry")?;
            attributes.entry_size = self.number_in("entry size", 0..=u32::MAX.into())? as u64;
        }
        if flags & SHF_LINK_ORDER != 0 {
            self.comma_and("the symbol that it is linked to")?;
            attributes.link = if self.cursor.eat_word("0") { None } else { Some(self.mentioned()?) };
        }
        if flags & SHF_GROUP != 0 {
            self.comma_and("the name of its group")?;
            attributes.group = Some((self.mentioned()?, self.eat_option("comdat")));
        } else if flags & SAME_GROUP != 0 {
            attributes.group = self.unit.section().attributes.group;
            attributes.flags |= attributes.group.map_or(0, |_| SHF_GROUP);
        }
        if self.eat_option("unique") {
            self.comma_and("a number")?;
            attributes.unique = Some(self.number_in("number", 0..=u32::MAX.into())? as u32);
        }
        Ok(())
    }

    fn comma_and(&mut self, what: &str) -> Result<(), TextError> {
        if self.cursor.eat(',') { Ok(()) } else { Err(self.cursor.expected(format_args!("`,` and {what}"))) }
    }

    /// Skips a comma and `keyword` if they come next.
    pub(super) fn eat_option(&mut self, keyword: &str) -> bool {
        let mut ahead = self.cursor;
        let found = ahead.eat(',') && ahead.eat_word(keyword);
        self.cursor = if found { ahead } else { self.cursor };
        found
    }

    fn section_flags(&mut self) -> Result<u64, TextError> {
        let (before, letters) = (self.cursor, self.cursor.string()?);
        if letters.starts_with(|first: char| first.is_ascii_digit()) {
            return self.literal(super::expression::Grammar::Gnu, &letters, before.offset());
        }
        letters.chars().try_fold(0, |flags, letter| {
            let flag = match (letter, self.unit.abi.architecture.set) {
                ('a', _) => SHF_ALLOC,
                ('w', _) => SHF_WRITE,
                ('x', _) => SHF_EXECINSTR,
                ('M', _) => SHF_MERGE,
                ('S', _) => SHF_STRINGS,
                ('G', _) => SHF_GROUP,
                ('T', _) => SHF_TLS,
                ('o', _) => SHF_LINK_ORDER,
                ('R', _) => SHF_GNU_RETAIN,
                ('e', _) => SHF_EXCLUDE,
                ('?', _) => SAME_GROUP,
                ('l', InstructionSet::X64) => SHF_X86_64_LARGE,
                ('y', InstructionSet::Aarch64) => SHF_AARCH64_PURECODE,
                _ => return Err(before.error(format_args!("`{letter}` is not a flag of a section"))),
            };
            Ok(flags | flag)
        })
    }

    fn section_type(&mut self) -> Result<u32, TextError> {
        /// Symbols, strings, relocations, groups and the extended indices, which the assembler writes itself.
        const RESERVED: [i128; 7] = [0, 2, 3, 4, 9, 17, 18];
        let before = self.cursor;
        let _ = self.cursor.eat('@') || self.cursor.eat('%');
        if self.cursor.byte().is_ascii_digit() {
            let kind = Some(self.number_in("section type", 0..=u32::MAX.into())?).filter(|it| !RESERVED.contains(it));
            return kind
                .map(|kind| kind as u32)
                .ok_or_else(|| before.error("a text cannot write a section of this type"));
        }
        let word = self.symbol_name()?;
        TYPES.iter().find(|entry| entry.0.eq_ignore_ascii_case(&word)).map(|entry| entry.1).ok_or_else(|| {
            let near = did_you_mean(&word, TYPES.map(|entry| entry.0));
            before.error(format_args!("`{word}` is not a type of section{near}"))
        })
    }

    pub(super) fn ident(&mut self) -> Result<(), TextError> {
        let text = self.cursor.string()?;
        if self.is_object() {
            let attributes = Attributes { entry_size: 1, ..Attributes::new(SHT_PROGBITS, SHF_MERGE | SHF_STRINGS) };
            let id = self.unit.section_with(".comment", attributes);
            let buffer = &mut self.unit.sections[id as usize].buffer;
            if buffer.fixed_offset() == Some(0) {
                buffer.append(&[0]);
            }
            buffer.append(&[text.as_bytes(), &[0]].concat());
        }
        Ok(())
    }

    /// Places the literals that are left, and refuses a function that is still open.
    pub(super) fn end_sections(&mut self) {
        self.unit.lines.is_pending = false;
        for id in 0..self.unit.sections.len() as SectionId {
            self.unit.current = id;
            // The buffer places the literals that are numbers itself, in islands if the end is out of their reach.
            let is_ended = self.unit.section().literals.is_empty() && !self.buffer().has_literals();
            if !is_ended {
                self.select((id, if self.unit.sections[id as usize].subsection == 0 { 0 } else { u32::MAX }));
                self.buffer().set_prefix(None);
                let placed = self.begin_data().and_then(|()| self.place_addresses());
                placed.unwrap_or_else(|error| self.unit.report(error));
            }
            if let Some(frame) = self.unit.section().open_frame.take() {
                self.unit.report(TextError::at(frame.origin, "`.cfi_startproc` has no `.cfi_endproc`"));
            }
        }
    }
}
