//! The directives of AArch64.

use alloc::string::String;
use alloc::vec::Vec;

use opsmith_core::internal::text::{Field, Reader, Target, uleb128};
use opsmith_core::text::TextError;
use opsmith_core::{Error, Sink};

use super::relocations::{TLSDESC_ADD, TLSDESC_CALL, TLSDESC_LDR};
use super::{Aarch64Syntax, targets};
use crate::features::Feature;

#[rustfmt::skip]
pub(super) const NAMES: [&str; 13] = [
    ".arch", ".arch_extension", ".cpu", ".inst", ".ltorg", ".pool", ".unreq", ".variant_pcs", ".tlsdesccall",
    ".tlsdescadd", ".tlsdescldr", ".aeabi_subsection", ".aeabi_attribute",
];

const STO_AARCH64_VARIANT_PCS: u8 = 0x80;
const SHT_AARCH64_ATTRIBUTES: u32 = 0x7000_0003;

/// The tags that have a name, from the build attributes of the Arm 64-bit architecture.
#[rustfmt::skip]
const TAGS: [(&str, u64); 5] = [
    ("Tag_Feature_BTI", 0), ("Tag_Feature_PAC", 1), ("Tag_Feature_GCS", 2), ("Tag_PAuth_Platform", 1), ("Tag_PAuth_Schema", 2),
];

/// A subsection of build attributes.
#[derive(Clone, Debug)]
pub(super) struct Attributes {
    vendor: String,
    is_optional: bool,
    has_strings: bool,
    /// Each tag, followed by its value.
    bytes: Vec<u8>,
}

impl Aarch64Syntax {
    pub(super) fn read_directive(
        &mut self,
        name: &str,
        reader: &mut Reader<'_>,
        target: &mut Target<Feature>,
    ) -> Result<(), TextError> {
        let before = reader.cursor;
        match name {
            ".arch" | ".arch_extension" | ".cpu" => {
                let text = reader.cursor.rest_of_statement()?;
                let features = match name {
                    ".arch" => targets::architecture(&text),
                    ".cpu" => targets::processor(&text),
                    _ => targets::with_extensions(target.features, &text),
                };
                *target = Target { features: features.map_err(|error| before.error(error))?, is_named: true };
                Ok(())
            }
            ".inst" => reader.each(instruction),
            ".ltorg" | ".pool" => reader.place_literals(),
            ".unreq" => {
                let name = reader.cursor.word().ok_or_else(|| before.expected("a name"))?;
                self.aliases.remove(name);
                Ok(())
            }
            ".variant_pcs" => reader.mark_symbol(STO_AARCH64_VARIANT_PCS),
            ".aeabi_subsection" => self.choose_attributes(reader),
            ".aeabi_attribute" => self.add_attribute(reader),
            _ => {
                let relocation = match name {
                    ".tlsdescadd" => TLSDESC_ADD,
                    ".tlsdescldr" => TLSDESC_LDR,
                    _ => TLSDESC_CALL,
                };
                let symbol = reader.expression()?;
                reader.add_field(0, Field::new(Field::MARK, relocation).with(Field::THREAD_LOCAL), symbol);
                Ok(())
            }
        }
    }

    /// `.aeabi_subsection vendor, optional, uleb128`. The current subsection is kept last.
    fn choose_attributes(&mut self, reader: &mut Reader<'_>) -> Result<(), TextError> {
        /// More than any toolchain writes. The search for one is linear.
        const MOST_SUBSECTIONS: usize = 64;
        let cursor = &mut reader.cursor;
        let vendor = cursor.word().ok_or_else(|| cursor.expected("the name of a subsection"))?;
        let known =
            self.attributes.iter().position(|it| it.vendor == vendor).map(|index| self.attributes.remove(index));
        let mut choice = |[no, yes]: [&str; 2]| {
            cursor.expect(',')?;
            let is_yes = cursor.eat_word(yes);
            if is_yes || cursor.eat_word(no) {
                Ok(is_yes)
            } else {
                Err(cursor.expected(format_args!("`{no}` or `{yes}`")))
            }
        };
        let chosen =
            match (known, choice(["required", "optional"]).and_then(|it| Ok((it, choice(["uleb128", "ntbs"])?)))) {
                (Some(known), Ok(kind)) if kind != (known.is_optional, known.has_strings) => {
                    return Err(reader.refuse("this subsection has been declared otherwise"));
                }
                (Some(known), _) => known,
                (None, _) if self.attributes.len() == MOST_SUBSECTIONS => {
                    return Err(
                        reader.refuse(format_args!("there are at most {MOST_SUBSECTIONS} subsections of attributes"))
                    );
                }
                (None, kind) => kind.map(|it| Attributes {
                    vendor: vendor.into(),
                    is_optional: it.0,
                    has_strings: it.1,
                    bytes: Vec::new(),
                })?,
            };
        self.attributes.push(chosen);
        Ok(())
    }

    fn add_attribute(&mut self, reader: &mut Reader<'_>) -> Result<(), TextError> {
        let current =
            self.attributes.last_mut().ok_or_else(|| reader.refuse("this has no `.aeabi_subsection` before it"))?;
        let named = TAGS.iter().find(|tag| reader.cursor.eat_word(tag.0)).map(|tag| tag.1);
        let tag = named.map_or_else(|| reader.number_in("tag", 0..=u32::MAX.into()).map(|tag| tag as u64), Ok)?;
        reader.cursor.expect(',')?;
        current.bytes.extend(uleb128(tag));
        match current.has_strings {
            true => current.bytes.extend(reader.cursor.string()?.bytes().chain([0])),
            false => current.bytes.extend(uleb128(reader.number_in("value", 0..=u64::MAX.into())? as u64)),
        }
        Ok(())
    }

    pub(super) fn write_attributes(&self, reader: &mut Reader<'_>) {
        let mut section = Vec::from(*b"A");
        for Attributes { vendor, is_optional, has_strings, bytes } in &self.attributes {
            let contents = [vendor.as_bytes(), &[0, u8::from(*is_optional), u8::from(*has_strings)], bytes].concat();
            section.extend(((size_of::<u32>() + contents.len()) as u32).to_le_bytes().into_iter().chain(contents));
        }
        if !self.attributes.is_empty() {
            reader.add_section(".ARM.attributes", SHT_AARCH64_ATTRIBUTES, &section);
        }
    }
}

/// One operand of `.inst`.
fn instruction(reader: &mut Reader<'_>) -> Result<(), TextError> {
    let word = |number: i64| match i32::try_from(number).map(i32::cast_unsigned).or(u32::try_from(number)) {
        Ok(word) => Ok(word),
        Err(_) => Err(alloc::format!("{}", Error::out_of_range("instruction", number.into(), 0..=u32::MAX.into()))),
    };
    reader.begin_code();
    let (before, value) = (reader.cursor, reader.expression()?);
    let known =
        value.as_number().map(|number| word(number as i64)).transpose().map_err(|reason| before.error(reason))?;
    if known.is_none() {
        reader.encode_later(value, word);
    }
    // The word may be any partner of a `movprfx`.
    reader.buffer().set_prefix(None);
    reader.buffer().append_word(known.unwrap_or(0));
    Ok(())
}
