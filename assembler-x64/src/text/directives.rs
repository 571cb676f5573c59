//! The directives of x86-64.

use opsmith_core::Feature as _;
use opsmith_core::internal::text::{Reader, Target};
use opsmith_core::text::TextError;

use super::Dialect;
use crate::Features;
use crate::features::Feature;

pub(super) const NAMES: [&str; 6] = [".intel_syntax", ".att_syntax", ".arch", ".code64", ".code32", ".code16"];

/// The extensions that GNU as calls otherwise than LLVM.
#[rustfmt::skip]
const GNU_NAMES: [(&str, &str); 10] = [
    ("387", "x87"), ("687", "x87"), ("sse4", "sse4.2"), ("abm", "lzcnt"),
    ("avx512_vbmi", "avx512vbmi"), ("avx512_vbmi2", "avx512vbmi2"), ("avx512_vnni", "avx512vnni"),
    ("avx512_bf16", "avx512bf16"), ("avx512_fp16", "avx512fp16"), ("avx_vnni", "avxvnni"),
];

pub(super) fn read(
    name: &str,
    reader: &mut Reader<'_>,
    dialect: &mut Dialect,
    target: &mut Target<Feature>,
) -> Result<(), TextError> {
    let cursor = &mut reader.cursor;
    match name {
        ".intel_syntax" | ".att_syntax" => {
            let (chosen, option) =
                if name == ".att_syntax" { (Dialect::Att, "prefix") } else { (Dialect::Intel, "noprefix") };
            if !cursor.at_statement_end() && !cursor.eat_word(option) {
                return Err(cursor.expected(format_args!("`{option}`")));
            }
            *dialect = chosen;
        }
        ".arch" => {
            let (before, text) = (*cursor, cursor.rest_of_statement()?.to_ascii_lowercase());
            let features = architecture(target.features, text.split(',').next().unwrap_or_default().trim());
            *target = Target { features: features.map_err(|error| before.error(error))?, is_named: true };
        }
        ".code64" => {}
        _ => return Err(reader.refuse(format_args!("`{name}` is not supported: there is only 64-bit mode"))),
    }
    Ok(())
}

/// `.avx2` adds an extension, `.noavx2` takes it away, and a name without a dot starts anew.
fn architecture(features: Features, name: &str) -> Result<Features, opsmith_core::Error> {
    let Some(extension) = name.strip_prefix('.') else {
        return match name {
            "default" => Ok(Features::all()),
            "generic64" => Ok(Features::baseline()),
            _ if Feature::PROFILES.iter().any(|profile| profile.0 == name) => name.parse(),
            _ => Err(opsmith_core::Error::invalid(format_args!(
                "the processor `{name}` is not supported; write `default`, `generic64` or a level such as `x86-64-v3`"
            ))),
        };
    };
    let (sign, extension) = extension.strip_prefix("no").map_or(("+", extension), |rest| ("-", rest));
    let extension = GNU_NAMES.iter().find(|entry| entry.0 == extension).map_or(extension, |entry| entry.1);
    features.with_list(&[sign, &extension.replace('_', "-")].concat())
}
