//! AArch64 on macOS, Windows and other systems.

use opsmith_core::Probe;

#[cfg(target_vendor = "apple")]
pub fn host_prober() -> impl FnMut(&str, Probe) -> Option<bool> {
    /// What follows `hw.optional.arm.FEAT_`.
    #[rustfmt::skip]
    const NAMES: [(&str, &[&str]); 34] = [
        ("aes", &["AES", "PMULL"]), ("altnzcv", &["FlagM2"]), ("bf16", &["BF16"]), ("ccdp", &["DPB2"]),
        ("ccpp", &["DPB"]), ("complxnum", &["FCMA"]), ("cssc", &["CSSC"]), ("dit", &["DIT"]), ("dotprod", &["DotProd"]),
        ("flagm", &["FlagM"]), ("fp16fml", &["FHM"]), ("fptoint", &["FRINTTS"]), ("fullfp16", &["FP16"]),
        ("hbc", &["HBC"]), ("i8mm", &["I8MM"]), ("jsconv", &["JSCVT"]), ("lse", &["LSE"]), ("mte", &["MTE2"]),
        ("pauth", &["PAuth"]), ("rcpc", &["LRCPC"]), ("rcpc-immo", &["LRCPC2"]), ("rdm", &["RDM"]), ("sb", &["SB"]),
        ("sha2", &["SHA1", "SHA256"]), ("sha3", &["SHA3", "SHA512"]), ("sme", &["SME"]),
        ("sme-b16b16", &["SME_B16B16"]), ("sme-f16f16", &["SME_F16F16"]), ("sme-f64f64", &["SME_F64F64"]),
        ("sme-i16i64", &["SME_I16I64"]), ("sme2", &["SME2"]), ("sme2p1", &["SME2p1"]), ("ssbs", &["SSBS"]),
        ("wfxt", &["WFxT"]),
    ];
    let ask = |name: &&str| super::sysctl(&std::ffi::CString::new(format!("hw.optional.arm.FEAT_{name}")).ok()?);
    move |name, _| match name {
        "fp-armv8" | "neon" => Some(true),
        "crc" => super::sysctl(c"hw.optional.armv8_crc32"),
        // SVE needs the system's support, so a system that has no name for it does not offer it.
        "sve" => Some(ask(&"SVE") == Some(true)),
        _ => NAMES.iter().find(|it| it.0 == name)?.1.iter().map(ask).try_fold(true, |all, has| Some(all & has?)),
    }
}

#[cfg(windows)]
pub fn host_prober() -> impl FnMut(&str, Probe) -> Option<bool> {
    /// The numbers of `PF_ARM_*` in `winnt.h`.
    #[rustfmt::skip]
    const NUMBERS: [(&str, &[u32]); 25] = [
        ("aes", &[30]), ("sha2", &[30]), ("crc", &[31]), ("lse", &[34]), ("dotprod", &[43]), ("jsconv", &[44]),
        ("rcpc", &[45]), ("sve", &[46]), ("sve2", &[47]), ("sve2p1", &[48]), ("sve-aes", &[49, 50]),
        ("sve-bitperm", &[51]), ("sve-b16b16", &[54]), ("sve-sha3", &[55]), ("sve-sm4", &[56]), ("f32mm", &[58]),
        ("f64mm", &[59]), ("sha3", &[64, 65]), ("i8mm", &[66]), ("fullfp16", &[67]), ("bf16", &[68]), ("sme", &[70]),
        ("sme2", &[71]), ("sme2p1", &[72]), ("sme2p2", &[73]),
    ];
    // SAFETY: it takes any number.
    let ask = |&number: &u32| unsafe { windows_sys::Win32::System::Threading::IsProcessorFeaturePresent(number) } != 0;
    move |name, _| match name {
        "fp-armv8" | "neon" => Some(true),
        // Windows also answers no for a number that it does not know, so most answers of no prove nothing. Half
        // precision (67) is implied by SVE (46).
        "fullfp16" => [67, 46].iter().any(ask).then_some(true),
        _ => {
            let has = NUMBERS.iter().find(|it| it.0 == name)?.1.iter().all(ask);
            (has || matches!(name, "aes" | "sha2" | "crc" | "sve" | "sme")).then_some(has)
        }
    }
}

/// Elsewhere only floating point and NEON are taken for granted.
#[cfg(not(any(target_vendor = "apple", windows)))]
pub fn host_prober() -> impl FnMut(&str, Probe) -> Option<bool> {
    |name, _| matches!(name, "fp-armv8" | "neon").then_some(true)
}
