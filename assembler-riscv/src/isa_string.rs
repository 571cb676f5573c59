//! ISA strings such as `rv64gcv_zba`, and what else is particular to RISC-V's lists of features.

use alloc::string::String;

use opsmith_core::internal::refuse;
use opsmith_core::suggest::did_you_mean;
use opsmith_core::{Error, Feature as _};

use crate::Features;
use crate::features::Feature;

/// Applies one item of a list, or leaves it to the shared notation.
pub(crate) fn apply(set: Features, item: &str) -> Option<Result<Features, Error>> {
    let item: String = item.to_ascii_lowercase();
    if let Some(removed) = item.strip_prefix('-') {
        return parts(removed).map(|parts| Ok(parts.iter().copied().fold(set, Features::without)));
    }
    let name = item.strip_prefix('+').unwrap_or(&item);
    let profile = |name: &str| Feature::PROFILES.iter().find(|profile| profile.0 == name).map(|profile| profile.1);
    let (head, tail) = name.split_once('_').unwrap_or((name, ""));
    let added = if let Some(profile) = profile(head) {
        extensions(profile.iter().copied().fold(set, Features::with), tail)
    } else if let Some(rest) = name.strip_prefix("rv64") {
        match rest.as_bytes().first() {
            Some(b'i' | b'g') => extensions(set, rest),
            _ => Err(Error::invalid(format_args!("in {name:?}, `rv64` must be followed by the base `i` or by `g`"))),
        }
    } else if name.starts_with("rv32") || name.ends_with("u32") {
        Err(Error::invalid(format_args!("{name:?} is RV32, and only RV64 is supported")))
    } else {
        Ok(add(set, name)?)
    };
    Some(added.and_then(check_clash))
}

/// The subsets that have the instructions of an extension. Removing the extension has to remove these.
fn parts(name: &str) -> Option<&'static [Feature]> {
    use Feature::*;
    Some(match name {
        "a" => &[ZAAMO, ZALRSC],
        "b" => &[ZBA, ZBB, ZBS],
        "c" => &[ZCA],
        "m" => &[ZMMUL],
        "v" => &[ZVE32X],
        _ => return None,
    })
}

fn add(set: Features, name: &str) -> Option<Features> {
    use Feature::{A, D, M, ZIFENCEI};
    match name {
        "i" => Some(set),
        "g" => Some([M, A, D, ZIFENCEI].into_iter().fold(set, Features::with)),
        _ => Feature::ALL.iter().find(|feature| feature.name() == name).map(|&feature| set.with(feature)),
    }
}

/// Single letters, and longer names that end at an underscore. Each can have a version such as `2p1`.
fn extensions(mut set: Features, text: &str) -> Result<Features, Error> {
    let is_digit = |character: char| character.is_ascii_digit();
    for mut rest in text.split('_') {
        while let Some(first) = rest.chars().next() {
            let name;
            if matches!(first, 'z' | 's' | 'x') {
                let bare = rest.trim_end_matches(is_digit);
                let major = bare.strip_suffix('p').filter(|major| bare != rest && major.ends_with(is_digit));
                (name, rest) = (major.map_or(bare, |major| major.trim_end_matches(is_digit)), "");
            } else {
                (name, rest) = rest.split_at(first.len_utf8());
                let after_major = rest.trim_start_matches(is_digit);
                let minor =
                    after_major.strip_prefix('p').filter(|minor| after_major != rest && minor.starts_with(is_digit));
                rest = minor.map_or(after_major, |minor| minor.trim_start_matches(is_digit));
            }
            set = add(set, name).ok_or_else(|| {
                let near = did_you_mean(name, Feature::ALL.iter().map(|feature| feature.name()));
                refuse::name(name, format_args!("{name:?} is not a supported extension{near}"))
            })?;
        }
    }
    Ok(set)
}

fn check_clash(set: Features) -> Result<Features, Error> {
    use Feature::{C, D, ZCD, ZCMP, ZCMT};
    let has_zcd = set.contains(ZCD) || set.contains(C) && set.contains(D);
    match [ZCMP, ZCMT].into_iter().find(|&feature| has_zcd && set.contains(feature)) {
        Some(feature) => Err(Error::invalid(format_args!(
            "{} takes the encodings of zcd, which c and d together imply; use zca in the place of c",
            feature.name()
        ))),
        None => Ok(set),
    }
}
