//! The extensions, with LLVM's names for them and the bits that Linux reports them by.

use crate::model::features::{Feature, Probe, features};

const fn mask(bits: &[u8]) -> u64 {
    match bits {
        [] => 0,
        [bit, rest @ ..] => 1 << *bit | mask(rest),
    }
}

const fn hwcap(bits: &[u8]) -> Probe {
    Probe::Hwcaps([mask(bits), 0, 0])
}

const fn hwcap2(bits: &[u8]) -> Probe {
    Probe::Hwcaps([0, mask(bits), 0])
}

const fn hwcap3(bits: &[u8]) -> Probe {
    Probe::Hwcaps([0, 0, mask(bits)])
}

const UNREPORTED: Probe = hwcap(&[]);

features! {
    AES "aes" hwcap(&[3, 4]), [NEON];
    ALTNZCV "altnzcv" hwcap2(&[7]), [FLAGM];
    BF16 "bf16" hwcap2(&[14]), [NEON];
    BRBE "brbe" UNREPORTED, [];
    CCDP "ccdp" hwcap2(&[0]), [CCPP];
    CCPP "ccpp" hwcap(&[16]), [];
    CHK "chk" hwcap(&[32]), [];
    CMH "cmh" UNREPORTED, [];
    CMPBR "cmpbr" hwcap(&[33]), [];
    COMPLXNUM "complxnum" hwcap(&[14]), [NEON];
    CPA "cpa" UNREPORTED, [];
    CRC "crc" hwcap(&[7]), [];
    CSSC "cssc" hwcap2(&[34]), [];
    D128 "d128" UNREPORTED, [LSE128];
    DIT "dit" hwcap(&[24]), [];
    DOTPROD "dotprod" hwcap(&[20]), [NEON];
    ETE "ete" UNREPORTED, [TRBE];
    F16F32DOT "f16f32dot" hwcap3(&[9]), [FULLFP16, NEON];
    F16F32MM "f16f32mm" hwcap3(&[10]), [FULLFP16, NEON];
    F16MM "f16mm" hwcap3(&[8]), [FULLFP16, NEON];
    F32MM "f32mm" hwcap2(&[10]), [SVE];
    F64MM "f64mm" hwcap2(&[11]), [SVE];
    F8F16MM "f8f16mm" hwcap(&[36]), [FP8, NEON];
    F8F32MM "f8f32mm" hwcap(&[35]), [FP8, NEON];
    FAMINMAX "faminmax" hwcap2(&[50]), [NEON];
    FLAGM "flagm" hwcap(&[27]), [];
    FP_ARMV8 "fp-armv8" hwcap(&[0]), [];
    FP16FML "fp16fml" hwcap(&[23]), [FULLFP16, NEON];
    FP8 "fp8" hwcap2(&[51]), [NEON];
    FP8DOT2 "fp8dot2" hwcap2(&[54]), [FP8];
    FP8DOT4 "fp8dot4" hwcap2(&[53]), [FP8];
    FP8FMA "fp8fma" hwcap2(&[52]), [FP8];
    FPRCVT "fprcvt" hwcap(&[34]), [FP_ARMV8];
    FPTOINT "fptoint" hwcap2(&[8]), [FP_ARMV8];
    FULLFP16 "fullfp16" hwcap(&[9, 10]), [FP_ARMV8];
    GCIE "gcie" UNREPORTED, [];
    GCS "gcs" hwcap(&[32]), [CHK];
    HBC "hbc" hwcap2(&[44]), [];
    I8MM "i8mm" hwcap2(&[13]), [NEON];
    ITE "ite" UNREPORTED, [ETE, TRBE];
    JSCONV "jsconv" hwcap(&[13]), [FP_ARMV8];
    LOR "lor" UNREPORTED, [];
    LS64 "ls64" hwcap3(&[3]), [];
    LSCP "lscp" UNREPORTED, [];
    LSE "lse" hwcap(&[8]), [];
    LSE128 "lse128" hwcap2(&[47]), [LSE];
    LSFE "lsfe" hwcap3(&[2]), [FP_ARMV8];
    LSUI "lsui" UNREPORTED, [];
    LUT "lut" hwcap2(&[49]), [NEON];
    MEC "mec" UNREPORTED, [RME];
    MOPS "mops" hwcap2(&[43]), [];
    MOPS_GO "mops-go" UNREPORTED, [MOPS, MTE];
    MPAMV2 "mpamv2" UNREPORTED, [];
    MTE "mte" hwcap2(&[18]), [];
    MTETC "mtetc" UNREPORTED, [MTE];
    NEON "neon" hwcap(&[1]), [FP_ARMV8];
    NMI "nmi" UNREPORTED, [];
    OCCMO "occmo" UNREPORTED, [];
    PAN "pan" UNREPORTED, [];
    PAN_RWV "pan-rwv" UNREPORTED, [PAN];
    PAUTH "pauth" hwcap(&[30, 31]), [];
    PAUTH_LR "pauth-lr" UNREPORTED, [];
    PCDPHINT "pcdphint" UNREPORTED, [];
    POE2 "poe2" UNREPORTED, [];
    POPS "pops" UNREPORTED, [];
    PREDRES "predres" UNREPORTED, [];
    RAS "ras" UNREPORTED, [];
    RCPC "rcpc" hwcap(&[15]), [];
    RCPC_IMMO "rcpc-immo" hwcap(&[26]), [RCPC];
    RCPC3 "rcpc3" hwcap2(&[46]), [RCPC, RCPC_IMMO];
    RDM "rdm" hwcap(&[12]), [NEON];
    RME "rme" UNREPORTED, [];
    SB "sb" hwcap(&[29]), [];
    SHA2 "sha2" hwcap(&[5, 6]), [NEON];
    SHA3 "sha3" hwcap(&[17, 21]), [NEON, SHA2];
    SM4 "sm4" hwcap(&[18, 19]), [NEON];
    SME "sme" hwcap2(&[23]), [BF16, FULLFP16];
    SME_B16B16 "sme-b16b16" hwcap2(&[41]), [SME2, SVE_B16B16];
    SME_F16F16 "sme-f16f16" hwcap2(&[42]), [SME2];
    SME_F64F64 "sme-f64f64" hwcap2(&[25]), [SME];
    SME_F8F16 "sme-f8f16" hwcap2(&[58]), [FP8, SME2];
    SME_F8F32 "sme-f8f32" hwcap2(&[59]), [FP8, SME2];
    SME_I16I64 "sme-i16i64" hwcap2(&[24]), [SME];
    SME_LUTV2 "sme-lutv2" hwcap2(&[57]), [SME2];
    SME_MOP4 "sme-mop4" hwcap(&[47]), [SME2];
    SME_TMOP "sme-tmop" hwcap(&[46]), [SME2];
    SME2 "sme2" hwcap2(&[37]), [SME];
    SME2P1 "sme2p1" hwcap2(&[38]), [SME2];
    SME2P2 "sme2p2" hwcap(&[42]), [SME2P1];
    SME2P3 "sme2p3" hwcap3(&[7]), [SME2P2];
    SPE "spe" UNREPORTED, [];
    SPECRES2 "specres2" UNREPORTED, [PREDRES];
    SSBS "ssbs" hwcap(&[28]), [];
    SSVE_AES "ssve-aes" hwcap(&[44]), [SME2, SVE_AES];
    SSVE_BITPERM "ssve-bitperm" hwcap(&[43]), [SME2, SVE_BITPERM];
    SSVE_FEXPA "ssve-fexpa" hwcap(&[45]), [SME2];
    SSVE_FP8DOT2 "ssve-fp8dot2" hwcap2(&[62]), [FP8, SME2];
    SSVE_FP8DOT4 "ssve-fp8dot4" hwcap2(&[61]), [FP8, SME2];
    SSVE_FP8FMA "ssve-fp8fma" hwcap2(&[60]), [FP8, SME2];
    SVE "sve" hwcap(&[22]), [FULLFP16];
    SVE_AES "sve-aes" hwcap2(&[2, 3]), [AES];
    SVE_AES2 "sve-aes2" hwcap(&[39]), [];
    SVE_B16B16 "sve-b16b16" hwcap2(&[45]), [];
    SVE_B16MM "sve-b16mm" hwcap3(&[4]), [SVE];
    SVE_BFSCALE "sve-bfscale" hwcap(&[40]), [];
    SVE_BITPERM "sve-bitperm" hwcap2(&[4]), [];
    SVE_F16F32MM "sve-f16f32mm" hwcap(&[37]), [SVE];
    SVE_SHA3 "sve-sha3" hwcap2(&[5]), [SHA3];
    SVE_SM4 "sve-sm4" hwcap2(&[6]), [SM4];
    SVE2 "sve2" hwcap2(&[1]), [SVE];
    SVE2P1 "sve2p1" hwcap2(&[36]), [SVE2];
    SVE2P2 "sve2p2" hwcap(&[41]), [SVE2P1];
    SVE2P3 "sve2p3" hwcap3(&[5]), [SVE2P2];
    TEV "tev" UNREPORTED, [];
    THE "the" UNREPORTED, [];
    TLB_RMI "tlb-rmi" UNREPORTED, [];
    TLBID "tlbid" UNREPORTED, [];
    TLBIW "tlbiw" UNREPORTED, [];
    TRACEV8_4 "tracev8.4" UNREPORTED, [];
    TRBE "trbe" UNREPORTED, [];
    UAOPS "uaops" UNREPORTED, [];
    WFXT "wfxt" hwcap2(&[31]), [];
    XS "xs" UNREPORTED, [];
}

/// What compilers assume of each version of the architecture. The first is the baseline.
#[rustfmt::skip]
pub const PROFILES: &[(&str, &[Feature])] = &[
    ("armv8-a", &[NEON]),
    ("armv8.1-a", &[NEON, CRC, LSE, RDM, LOR, PAN]),
    ("armv8.2-a", &[NEON, CRC, LSE, RDM, LOR, PAN, RAS, CCPP, PAN_RWV, UAOPS]),
    ("armv8.3-a", &[NEON, CRC, LSE, RDM, LOR, PAN, RAS, CCPP, PAN_RWV, UAOPS, RCPC, PAUTH, JSCONV, COMPLXNUM]),
    ("armv8.4-a", &[NEON, CRC, LSE, RDM, LOR, PAN, RAS, CCPP, PAN_RWV, UAOPS, RCPC, PAUTH, JSCONV, COMPLXNUM, DOTPROD,
        FLAGM, RCPC_IMMO, DIT, TLB_RMI, TRACEV8_4]),
    ("armv8.5-a", &[NEON, CRC, LSE, RDM, LOR, PAN, RAS, CCPP, PAN_RWV, UAOPS, RCPC, PAUTH, JSCONV, COMPLXNUM, DOTPROD,
        FLAGM, RCPC_IMMO, DIT, TLB_RMI, TRACEV8_4, ALTNZCV, FPTOINT, SB, PREDRES, CCDP]),
    ("armv8.6-a", &[NEON, CRC, LSE, RDM, LOR, PAN, RAS, CCPP, PAN_RWV, UAOPS, RCPC, PAUTH, JSCONV, COMPLXNUM, DOTPROD,
        FLAGM, RCPC_IMMO, DIT, TLB_RMI, TRACEV8_4, ALTNZCV, FPTOINT, SB, PREDRES, CCDP, BF16, I8MM]),
    ("armv8.7-a", &[NEON, CRC, LSE, RDM, LOR, PAN, RAS, CCPP, PAN_RWV, UAOPS, RCPC, PAUTH, JSCONV, COMPLXNUM, DOTPROD,
        FLAGM, RCPC_IMMO, DIT, TLB_RMI, TRACEV8_4, ALTNZCV, FPTOINT, SB, PREDRES, CCDP, BF16, I8MM, WFXT, XS]),
    ("armv8.8-a", &[NEON, CRC, LSE, RDM, LOR, PAN, RAS, CCPP, PAN_RWV, UAOPS, RCPC, PAUTH, JSCONV, COMPLXNUM, DOTPROD,
        FLAGM, RCPC_IMMO, DIT, TLB_RMI, TRACEV8_4, ALTNZCV, FPTOINT, SB, PREDRES, CCDP, BF16, I8MM, WFXT, XS, HBC,
        MOPS, NMI]),
    ("armv8.9-a", &[NEON, CRC, LSE, RDM, LOR, PAN, RAS, CCPP, PAN_RWV, UAOPS, RCPC, PAUTH, JSCONV, COMPLXNUM, DOTPROD,
        FLAGM, RCPC_IMMO, DIT, TLB_RMI, TRACEV8_4, ALTNZCV, FPTOINT, SB, PREDRES, CCDP, BF16, I8MM, WFXT, XS, HBC,
        MOPS, NMI, CSSC, SPECRES2, CHK]),
    ("armv9-a", &[NEON, CRC, LSE, RDM, LOR, PAN, RAS, CCPP, PAN_RWV, UAOPS, RCPC, PAUTH, JSCONV, COMPLXNUM, DOTPROD,
        FLAGM, RCPC_IMMO, DIT, TLB_RMI, TRACEV8_4, ALTNZCV, FPTOINT, SB, PREDRES, CCDP, SVE2]),
    ("armv9.1-a", &[NEON, CRC, LSE, RDM, LOR, PAN, RAS, CCPP, PAN_RWV, UAOPS, RCPC, PAUTH, JSCONV, COMPLXNUM, DOTPROD,
        FLAGM, RCPC_IMMO, DIT, TLB_RMI, TRACEV8_4, ALTNZCV, FPTOINT, SB, PREDRES, CCDP, BF16, I8MM, SVE2]),
    ("armv9.2-a", &[NEON, CRC, LSE, RDM, LOR, PAN, RAS, CCPP, PAN_RWV, UAOPS, RCPC, PAUTH, JSCONV, COMPLXNUM, DOTPROD,
        FLAGM, RCPC_IMMO, DIT, TLB_RMI, TRACEV8_4, ALTNZCV, FPTOINT, SB, PREDRES, CCDP, BF16, I8MM, WFXT, XS, SVE2]),
    ("armv9.3-a", &[NEON, CRC, LSE, RDM, LOR, PAN, RAS, CCPP, PAN_RWV, UAOPS, RCPC, PAUTH, JSCONV, COMPLXNUM, DOTPROD,
        FLAGM, RCPC_IMMO, DIT, TLB_RMI, TRACEV8_4, ALTNZCV, FPTOINT, SB, PREDRES, CCDP, BF16, I8MM, WFXT, XS, HBC,
        MOPS, NMI, SVE2]),
    ("armv9.4-a", &[NEON, CRC, LSE, RDM, LOR, PAN, RAS, CCPP, PAN_RWV, UAOPS, RCPC, PAUTH, JSCONV, COMPLXNUM, DOTPROD,
        FLAGM, RCPC_IMMO, DIT, TLB_RMI, TRACEV8_4, ALTNZCV, FPTOINT, SB, PREDRES, CCDP, BF16, I8MM, WFXT, XS, HBC,
        MOPS, NMI, CSSC, SPECRES2, CHK, SVE2]),
];
