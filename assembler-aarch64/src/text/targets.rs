//! Targets as compilers and GNU as name them, such as `armv8.2-a+crypto+nofp16` or `cortex-a72`.

use opsmith_core::suggest::did_you_mean;
use opsmith_core::{Error, Feature as _};

use crate::Features;
use crate::features::Feature;

/// A line has the names of processors, a colon, and their architecture with its extensions, as Clang 22 has them.
const PROCESSORS: &str = include_str!("processors.txt");

/// The extensions that are called otherwise than their features. Some have no instruction that needs them.
#[rustfmt::skip]
const EXTENSIONS: [(&str, &str); 38] = [
    ("crypto", "aes,sha2"), ("fp", "fp-armv8"), ("simd", "neon"), ("fp16", "fullfp16"), ("fcma", "complxnum"),
    ("compnum", "complxnum"), ("jscvt", "jsconv"), ("rdma", "rdm"), ("memtag", "mte"), ("profile", "spe"),
    ("predres2", "specres2"), ("rcpc2", "rcpc-immo"), ("flagm2", "altnzcv"), ("frintts", "fptoint"), ("rasv2", "ras"),
    ("sve2-aes", "sve2,sve-aes"), ("sve2-sha3", "sve2,sve-sha3"), ("sve2-sm4", "sve2,sve-sm4"),
    ("sve2-bitperm", "sve2,sve-bitperm"), ("sme-f64", "sme-f64f64"), ("sme-i64", "sme-i16i64"), ("b16b16", "sve-b16b16"),
    ("sme-fa64", "sme,sve2"), ("dpb", "ccpp"), ("dpb2", "ccdp"), ("ls64_v", "ls64"), ("ls64_accdata", "ls64"),
    ("bti", ""), ("btie", ""), ("rng", ""), ("rand", ""), ("pmuv3", ""), ("perfmon", ""), ("lse2", ""), ("tme", ""),
    ("fpac", ""), ("ccidx", ""), ("vh", ""),
];

/// The versions that add nothing that a compiler assumes, with the one that they have all of.
#[rustfmt::skip]
const LATER_VERSIONS: [(&str, &str); 4] = [
    ("armv8-r", "armv8.4-a+sb+predres"), ("armv9.5-a", "armv9.4-a+cpa+faminmax+lut"),
    ("armv9.6-a", "armv9.5-a+cmpbr+lsui+occmo+sve2p1"), ("armv9.7-a", "armv9.6-a+f16f32dot+fprcvt+sve2p3"),
];

/// What `-march=` or `.arch` names, such as `armv8.2-a+crypto`.
pub fn architecture(text: &str) -> Result<Features, Error> {
    let text = text.to_ascii_lowercase();
    let (version, extensions) = text.split_once('+').unwrap_or((&text, ""));
    // LLVM also has `armv8a`.
    let is_meant = |name: &str| name == version.trim() || name.replace('-', "") == version.trim();
    let later = || LATER_VERSIONS.iter().find(|later| is_meant(later.0));
    let base: Features = match Feature::PROFILES.iter().find(|profile| is_meant(profile.0)) {
        Some(profile) => profile.1.iter().copied().collect(),
        None if version == "all" => Features::all(),
        None if let Some(later) = later() => architecture(later.1)?,
        None => {
            let near = did_you_mean(version, Feature::PROFILES.iter().map(|profile| profile.0));
            return Err(Error::invalid(format_args!("`{version}` is not a version of the architecture{near}")));
        }
    };
    // GNU as counts these among versions 8.5 and 8.7, which the first of each pair tells.
    let optional = [(Feature::SB, Feature::SSBS), (Feature::WFXT, Feature::LS64)];
    with_extensions(
        optional.iter().filter(|pair| base.contains(pair.0)).fold(base, |all, pair| all.with(pair.1)),
        extensions,
    )
}

/// What `-mcpu=` or `.cpu` names, such as `cortex-a72+nocrypto`.
pub fn processor(text: &str) -> Result<Features, Error> {
    let text = text.to_ascii_lowercase();
    let (names, extensions) = text.split_once('+').unwrap_or((&text, ""));
    let rows = || PROCESSORS.lines().filter_map(|line| line.split_once(": "));
    // Of a pair such as `cortex-a76.cortex-a55`, both have the same extensions.
    let name = names.split('.').next().unwrap_or_default().trim();
    let (_, base) = rows().find(|row| row.0.split(' ').any(|known| known == name)).ok_or_else(|| {
        let near = did_you_mean(name, rows().flat_map(|row| row.0.split(' ')));
        Error::invalid(format_args!("`{name}` is not a known processor{near}"))
    })?;
    with_extensions(architecture(base)?, extensions)
}

/// Adds the extensions of a list such as `crc+nolse`, or takes them away.
pub(super) fn with_extensions(mut features: Features, list: &str) -> Result<Features, Error> {
    for item in list.to_ascii_lowercase().split('+').map(str::trim).filter(|item| !item.is_empty()) {
        let (is_removed, name) = item.strip_prefix("no").map_or((false, item), |name| (true, name));
        let parts = match EXTENSIONS.iter().find(|entry| entry.0 == name) {
            // From version 8.4 on, it has the newer algorithms too.
            Some(("crypto", _)) if is_removed || features.contains(Feature::DIT) => "aes,sha2,sha3,sm4",
            entry => entry.map_or(name, |entry| entry.1),
        };
        // What an extension builds on stays when it is taken away.
        for part in parts.split(',').skip(usize::from(is_removed && parts.starts_with("sve2,"))) {
            let feature = Feature::ALL.iter().copied().find(|feature| feature.name() == part);
            features = match feature {
                Some(feature) if is_removed => {
                    if name == "sme-fa64" {
                        features
                    } else {
                        features.without(feature)
                    }
                }
                Some(feature) => features.with(feature),
                None if part.is_empty() => features,
                None => {
                    let names =
                        Feature::ALL.iter().map(|feature| feature.name()).chain(EXTENSIONS.map(|entry| entry.0));
                    return Err(Error::invalid(format_args!(
                        "`{name}` is not a supported extension{}",
                        did_you_mean(name, names)
                    )));
                }
            };
        }
    }
    Ok(features)
}
