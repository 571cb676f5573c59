//! `.option`, `.attribute` and the other directives of RISC-V.

use alloc::format;
use alloc::vec::Vec;

use opsmith_core::internal::text::{Reader, Target, uleb128};
use opsmith_core::suggest::did_you_mean;
use opsmith_core::text::TextError;

use super::attributes::{SHT_RISCV_ATTRIBUTES, TAG_ARCH, TAGS, isa_string, section};
use super::{Riscv64Syntax, Statement};
use crate::Features;
use crate::features::Feature;

pub(super) const NAMES: [&str; 6] = [".option", ".attribute", ".insn", ".variant_cc", ".dtprelword", ".dtpreldword"];

const OPTIONS: [&str; 13] = [
    "rvc",
    "norvc",
    "push",
    "pop",
    "relax",
    "norelax",
    "pic",
    "nopic",
    "arch",
    "exact",
    "noexact",
    "csr-check",
    "no-csr-check",
];

const STO_RISCV_VARIANT_CC: u8 = 0x80;
const EF_RISCV_RVC: u32 = 1;
const EF_RISCV_TSO: u32 = 0x10;

/// What `.option` sets, besides the target.
#[derive(Clone, Copy, Debug)]
pub(super) struct Options {
    /// What compressions and expansions are chosen from if there is no target. It starts as `rv64gc`.
    pub common: Features,
    pub is_norvc: bool,
    pub is_pic: bool,
    pub relaxes: bool,
    /// Every instruction keeps the encoding that it is written in.
    pub is_exact: bool,
}

impl Default for Options {
    fn default() -> Self {
        use Feature::{A, C, D, M, ZCD, ZICSR, ZIFENCEI};
        let common = [M, A, D, C, ZICSR, ZIFENCEI, ZCD].into_iter().collect();
        Self { common, is_norvc: false, is_pic: false, relaxes: false, is_exact: false }
    }
}

impl Riscv64Syntax {
    /// What an object says about itself. `all` only means that every instruction is accepted.
    fn stated(&self, target: &Target<Feature>) -> Features {
        if target.is_named && target.features != Features::all() { target.features } else { self.options.common }
    }

    pub(super) fn start(&mut self, reader: &mut Reader<'_>, target: &Target<Feature>) {
        (self.options.relaxes, self.options.is_pic) =
            (reader.options().relaxes, reader.options().is_position_independent);
        self.initial = self.stated(target);
        // The calling convention follows the extensions, as in LLVM. Its flags are 0, 2 and 4.
        let widest = 4 * (u8::from(self.initial.contains(Feature::F)) + u8::from(self.initial.contains(Feature::D)));
        reader.add_flags(u32::from(reader.options().float_bytes.unwrap_or(widest) / 2));
        reader.set_relaxation(self.options.relaxes);
        reader.set_shortest_instruction(size_of::<u32>());
    }

    /// Records what the code from here on may have.
    pub(super) fn note_target(&mut self, reader: &mut Reader<'_>, target: &Target<Feature>) {
        let features = self.stated(target);
        self.has_begun = true;
        if features.contains(Feature::ZCA) {
            reader.add_flags(EF_RISCV_RVC);
            reader.set_shortest_instruction(size_of::<u16>());
        }
        reader.add_flags(if features.contains(Feature::ZTSO) { EF_RISCV_TSO } else { 0 });
        if reader.is_object() {
            let is_own = features == self.initial && !self.has_other_code;
            self.has_other_code = !is_own;
            reader.set_code_mapping(if is_own { "$x".into() } else { format!("$x{}", isa_string(&features)) });
        }
    }

    pub(super) fn read_directive(
        &mut self,
        name: &str,
        reader: &mut Reader<'_>,
        target: &mut Target<Feature>,
    ) -> Result<(), TextError> {
        match name {
            ".option" => self.option(reader, target),
            ".attribute" => self.attribute(reader, target),
            ".variant_cc" => reader.mark_symbol(STO_RISCV_VARIANT_CC),
            ".insn" => {
                if !self.has_begun {
                    self.note_target(reader, target);
                }
                reader.begin_code();
                let mut statement = Statement::new(reader, target, &self.options);
                statement.raw_instruction().map_err(|failure| failure.into_error(&reader.cursor))
            }
            _ => reader.data_with(if name == ".dtprelword" { 4 } else { 8 }, "%dtprel"),
        }
    }

    fn option(&mut self, reader: &mut Reader<'_>, target: &mut Target<Feature>) -> Result<(), TextError> {
        let (before, earlier) = (reader.cursor, self.stated(target));
        let option = reader.cursor.take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'-').unwrap_or_default();
        match &*option.to_ascii_lowercase() {
            "rvc" => {
                (self.options.is_norvc, self.options.common) = (false, self.options.common.with(Feature::C));
                target.features = if target.features.contains(Feature::ZCA) {
                    target.features
                } else {
                    target.features.with(Feature::C)
                };
            }
            "norvc" => self.options.is_norvc = true,
            option @ ("relax" | "norelax") => self.options.relaxes = option == "relax",
            option @ ("pic" | "nopic") => self.options.is_pic = option == "pic",
            option @ ("exact" | "noexact") => self.options.is_exact = option == "exact",
            // An access to a register that the target lacks merely traps.
            "csr-check" | "no-csr-check" => {}
            "push" => self.pushed.push((self.options, target.features, target.is_named)),
            "pop" => {
                let pushed =
                    self.pushed.pop().ok_or_else(|| before.error("`.option pop` has no `.option push` before it"))?;
                (self.options, target.features, target.is_named) = pushed;
            }
            "arch" => {
                reader.cursor.expect(',')?;
                let (before, list) = (reader.cursor, reader.cursor.rest_of_statement()?);
                list.split(',')
                    .try_for_each(|item| self.change_target(item.trim(), target))
                    .map_err(|error| before.error(error))?;
            }
            other => {
                let near = did_you_mean(other, OPTIONS);
                return Err(match near.is_empty() {
                    true => before.expected(format_args!("one of {}", OPTIONS.join(", "))),
                    false => before.error(format_args!("there is no option `{other}`{near}")),
                });
            }
        }
        reader.set_relaxation(self.options.relaxes && !self.options.is_exact);
        if self.stated(target) != earlier {
            self.note_target(reader, target);
        }
        Ok(())
    }

    /// Applies `+name`, `-name`, or a whole ISA string.
    fn change_target(&mut self, item: &str, target: &mut Target<Feature>) -> Result<(), opsmith_core::Error> {
        let Some((sign @ ("+" | "-"), name)) = item.split_at_checked(1) else {
            if !item.get(..2).is_some_and(|start| start.eq_ignore_ascii_case("rv")) {
                return Err(opsmith_core::Error::invalid(
                    "expected `+name`, `-name` or an ISA string such as `rv64gc`",
                ));
            }
            *target = Target { features: Features::none().with_list(item)?, is_named: true };
            return Ok(());
        };
        // As a part of an ISA string, the name can have a version.
        let item = if sign == "+" { format!("rv64i_{}", name.trim()) } else { format!("-{}", name.trim()) };
        self.options.is_norvc &= !matches!(name, "c" | "zca");
        target.features = match (target.is_named, sign) {
            (false, "+") => Features::none().with_list(&item)?.iter().fold(target.features, Features::with),
            _ => target.features.with_list(&item)?,
        };
        if !target.is_named || target.features == Features::all() {
            self.options.common = self.options.common.with_list(&item)?;
        }
        Ok(())
    }

    /// `.attribute tag, value`. The value of an odd tag is a string.
    fn attribute(&mut self, reader: &mut Reader<'_>, target: &mut Target<Feature>) -> Result<(), TextError> {
        let (before, mut ahead) = (reader.cursor, reader.cursor);
        let tag = match ahead.word().filter(|word| !word.starts_with(|first: char| first.is_ascii_digit())) {
            Some(word) => {
                reader.cursor = ahead;
                let name = word.strip_prefix("Tag_RISCV_").unwrap_or(word);
                let near = || did_you_mean(name, TAGS.map(|tag| tag.0));
                let found = TAGS.iter().find(|tag| tag.0.eq_ignore_ascii_case(name));
                found.ok_or_else(|| before.error(format_args!("there is no attribute `{word}`{}", near())))?.1
            }
            None => reader.number_in("tag", 4..=u32::MAX.into())? as u64,
        };
        reader.cursor.expect(',')?;
        let before = reader.cursor;
        let value: Vec<u8> = match tag {
            TAG_ARCH => {
                let text = reader.cursor.string()?;
                self.change_target(text.trim_start_matches(['+', '-']), target).map_err(|error| before.error(error))?;
                // Version 2.0 of the base still had these.
                if text.starts_with("rv64i2p0") {
                    target.features = target.features.with(Feature::ZICSR).with(Feature::ZIFENCEI);
                }
                // A compiler's string has the versions that it has compiled for.
                let text = if text.starts_with("rv64i2p") && !text.contains(',') {
                    text
                } else {
                    isa_string(&target.features)
                };
                self.initial = target.features;
                self.note_target(reader, target);
                text.bytes().chain([0]).collect()
            }
            _ if tag % 2 == 1 => reader.cursor.string()?.bytes().chain([0]).collect(),
            _ => uleb128(reader.number_in("value", 0..=u64::MAX.into())? as u64).to_vec(),
        };
        self.attributes.insert(tag, value);
        Ok(())
    }

    pub(super) fn write_attributes(&mut self, reader: &mut Reader<'_>) {
        if reader.is_object() {
            self.attributes.entry(TAG_ARCH).or_insert_with(|| isa_string(&self.initial).bytes().chain([0]).collect());
            reader.add_section(".riscv.attributes", SHT_RISCV_ATTRIBUTES, &section(&self.attributes));
        }
    }
}
