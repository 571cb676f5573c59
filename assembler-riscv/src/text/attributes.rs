//! `.riscv.attributes`, and ISA strings in their canonical form.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use opsmith_core::Feature as _;
use opsmith_core::internal::text::uleb128;

use crate::Features;

pub(super) const SHT_RISCV_ATTRIBUTES: u32 = 0x7000_0003;
pub(super) const TAG_ARCH: u64 = 5;
const TAG_FILE: u8 = 1;

/// The names of the tags, without their `Tag_RISCV_`.
#[rustfmt::skip]
pub(super) const TAGS: [(&str, u64); 8] = [
    ("stack_align", 4), ("arch", TAG_ARCH), ("unaligned_access", 6), ("priv_spec", 8), ("priv_spec_minor", 10),
    ("priv_spec_revision", 12), ("atomic_abi", 14), ("x3_reg_usage", 16),
];

/// The ratified versions that are not 1.0.
#[rustfmt::skip]
const VERSIONS: [(&str, &str); 11] = [
    ("m", "2p0"), ("a", "2p1"), ("f", "2p2"), ("d", "2p2"), ("q", "2p2"), ("c", "2p0"), ("zicsr", "2p0"),
    ("zifencei", "2p0"), ("zicntr", "2p0"), ("zihpm", "2p0"), ("zihintpause", "2p0"),
];

/// The order of the single letters. The extensions that start with `z` go by their second letter.
const ORDER: &str = "imafdqlcbkjtpvnh";

/// The ISA string with versions, as linkers want it.
pub(super) fn isa_string(features: &Features) -> String {
    let rank = |letter: &str| ORDER.find(letter).unwrap_or(ORDER.len());
    let mut names: Vec<_> = features.iter().map(|feature| feature.name()).collect();
    names.sort_by_key(|&name| match name.split_at(1) {
        (letter, "") => (0, rank(letter), name),
        ("z", rest) => (1, rank(&rest[..1]), name),
        _ => (2, 0, name),
    });
    let version = |name| VERSIONS.iter().find(|entry| entry.0 == name).map_or("1p0", |entry| entry.1);
    names.into_iter().fold("rv64i2p1".into(), |text, name| format!("{text}_{name}{}", version(name)))
}

/// The section with these tags and their encoded values.
pub(super) fn section(attributes: &BTreeMap<u64, Vec<u8>>) -> Vec<u8> {
    // Each length counts itself, and the tag before it if there is one.
    let with_length = |tag: &[u8], rest: &[u8]| {
        [tag, &((tag.len() + size_of::<u32>() + rest.len()) as u32).to_le_bytes(), rest].concat()
    };
    let pairs: Vec<_> =
        attributes.iter().flat_map(|(&tag, value)| uleb128(tag).into_iter().chain(value.iter().copied())).collect();
    [b"A", &with_length(&[], &[b"riscv\0", &with_length(&[TAG_FILE], &pairs)[..]].concat())[..]].concat()
}
