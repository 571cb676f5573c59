//! From Cranelift's triples and ISA settings to targets.

use cranelift_codegen::isa::TargetIsa;
use opsmith_core::{Feature, FeatureSet};
use opsmith_regalloc_glue::Protection;
use target_lexicon::{Aarch64Architecture, Architecture, Triple};

use crate::error::Error;
use crate::module::{Backend, Target};

/// The ISA settings that ask for something which the code does not have.
const REFUSED: [&str; 2] = ["sign_return_address_all", "use_csdb"];

/// The x86-64 processors that Cranelift has presets for, and that have all of level v3.
const V3_PRESETS: &str = "x86-64-v3 x86-64-v4 haswell core-avx2 broadwell skylake skylake-avx512 skx cascadelake \
    cooperlake cannonlake icelake icelake-client icelake-server tigerlake sapphirerapids alderlake knl knm bdver4 \
    znver1 znver2 znver3 znver4 znver5";

/// Those that have all of level v2.
const V2_PRESETS: &str = "x86-64-v2 nehalem corei7 westmere sandybridge corei7-avx ivybridge core-avx-i silvermont slm \
    goldmont goldmont-plus tremont btver2 bdver1 bdver2 bdver3";

impl Target {
    /// The target with this triple, and these settings as a `target` line of CLIF has them.
    pub(crate) fn of(triple: &Triple, settings: &[String]) -> Option<Self> {
        let names = |presets: &str| settings.iter().any(|word| presets.split_whitespace().any(|preset| preset == word));
        match triple.architecture {
            Architecture::X86_64 => {
                let level = [(V3_PRESETS, "x86-64-v3"), (V2_PRESETS, "x86-64-v2")].into_iter().find(|it| names(it.0));
                let used = [
                    "sse3", "ssse3", "sse4.1", "sse4.2", "popcnt", "cx16", "avx", "avx2", "fma", "bmi1", "bmi2",
                    "lzcnt",
                ];
                Some(Self::X64(features(level.map_or("x86-64", |it| it.1), &used, settings)))
            }
            Architecture::Aarch64(Aarch64Architecture::Aarch64) => Some(Self::Aarch64(FeatureSet::baseline())),
            Architecture::Riscv64(_) => {
                let used = ["c", "zca", "zcb", "zba", "zbb", "zbs", "zbkb", "zfa", "v", "zvbb", "zvl256b", "zvl512b"];
                Some(Self::Riscv64(features("rv64g", &used, settings)))
            }
            _ => None,
        }
    }
}

/// `baseline`, with those of the features `used` that `settings` turn on and without those that they turn off.
fn features<F: Feature>(baseline: &str, used: &[&str], settings: &[String]) -> FeatureSet<F> {
    settings.iter().fold(baseline.parse().expect("it is a profile"), |set: FeatureSet<F>, setting| {
        let (name, value) = setting.split_once('=').unwrap_or((setting, "true"));
        // Each version of SSE has a preset too, which is its name alone.
        let name =
            name.strip_prefix("has_").or(Some(name).filter(|name| name.contains("sse"))).map(|name| match name {
                "sse41" => "sse4.1",
                "sse42" => "sse4.2",
                "cmpxchg16b" => "cx16",
                same => same,
            });
        let name = name.filter(|name| used.contains(name));
        let item =
            name.map(|name| format!("{}{name}", if matches!(value, "false" | "off" | "no" | "0") { "-" } else { "" }));
        item.and_then(|item| set.with_list(&item).ok()).unwrap_or(set)
    })
}

impl Backend {
    /// The backend for the triple, the features and the flags of one of Cranelift's.
    ///
    /// # Errors
    /// [`Error::Unsupported`] names the instruction set, or a setting that the backend cannot honour.
    pub fn for_isa(isa: &dyn TargetIsa) -> Result<Self, Error> {
        let enabled = isa.isa_flags().into_iter().filter(|setting| setting.as_bool() == Some(true));
        let enabled: Vec<String> = enabled.map(|setting| setting.name.into()).collect();
        if let Some(setting) = enabled.iter().find(|name| REFUSED.contains(&name.as_str())) {
            return Err(Error::Unsupported(format!("the setting `{setting}`")));
        }
        let unknown = || Error::Unsupported(format!("the target {}", isa.triple()));
        let [landing_pads, signed_returns, key_b] = ["use_bti", "sign_return_address", "sign_return_address_with_bkey"]
            .map(|name| enabled.iter().any(|setting| setting == name));
        let protection = (landing_pads || signed_returns).then_some(Protection { landing_pads, signed_returns, key_b });
        Self::new(Target::of(isa.triple(), &enabled).ok_or_else(unknown)?).protected(protection).with_flags(isa.flags())
    }
}
