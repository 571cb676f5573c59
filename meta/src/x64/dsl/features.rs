//! The extensions, with LLVM's names for them and their `cpuid` bits.

use crate::model::features::{Feature, Probe, features};

const EAX: u8 = 0;
const EBX: u8 = 1;
const ECX: u8 = 2;
const EDX: u8 = 3;

const fn saved(state: u64, leaf: u32, subleaf: u32, register: u8, bit: u8) -> Probe {
    Probe::Cpuid { leaf, subleaf, register, bit, state }
}

const fn cpuid(leaf: u32, subleaf: u32, register: u8, bit: u8) -> Probe {
    saved(0, leaf, subleaf, register, bit)
}

/// The bits of XCR0 for each register file. A feature that builds on another needs its state too.
const X87_STATE: u64 = 0x01;
const YMM_STATE: u64 = 0x06;
const ZMM_STATE: u64 = 0xE6;
const TILE_STATE: u64 = 0x6_0000;
const APX_STATE: u64 = 0x8_0000;

const EXTENDED: u32 = 0x8000_0001;

features! {
    X87 "x87" cpuid(1, 0, EDX, 0), [];
    CX8 "cx8" cpuid(1, 0, EDX, 8), [];
    CMOV "cmov" cpuid(1, 0, EDX, 15), [];
    MMX "mmx" cpuid(1, 0, EDX, 23), [];
    FXSR "fxsr" cpuid(1, 0, EDX, 24), [];
    SSE "sse" cpuid(1, 0, EDX, 25), [];
    SSE2 "sse2" cpuid(1, 0, EDX, 26), [SSE];
    SSE3 "sse3" cpuid(1, 0, ECX, 0), [SSE2];
    SSSE3 "ssse3" cpuid(1, 0, ECX, 9), [SSE3];
    SSE4_1 "sse4.1" cpuid(1, 0, ECX, 19), [SSSE3];
    SSE4_2 "sse4.2" cpuid(1, 0, ECX, 20), [SSE4_1];
    SSE4A "sse4a" cpuid(EXTENDED, 0, ECX, 6), [SSE3];
    AES "aes" cpuid(1, 0, ECX, 25), [SSE2];
    PCLMULQDQ "pclmul" cpuid(1, 0, ECX, 1), [SSE2];
    SHA "sha" cpuid(7, 0, EBX, 29), [SSE2];
    GFNI "gfni" cpuid(7, 0, ECX, 8), [SSE2];

    CX16 "cx16" cpuid(1, 0, ECX, 13), [CX8];
    SAHF "sahf" cpuid(EXTENDED, 0, ECX, 0), [];
    POPCNT "popcnt" cpuid(1, 0, ECX, 23), [];
    LZCNT "lzcnt" cpuid(EXTENDED, 0, ECX, 5), [];
    MOVBE "movbe" cpuid(1, 0, ECX, 22), [];
    BMI1 "bmi" cpuid(7, 0, EBX, 3), [];
    BMI2 "bmi2" cpuid(7, 0, EBX, 8), [];
    ADX "adx" cpuid(7, 0, EBX, 19), [];
    RDRAND "rdrnd" cpuid(1, 0, ECX, 30), [];
    RDSEED "rdseed" cpuid(7, 0, EBX, 18), [];
    PREFETCHW "prfchw" cpuid(EXTENDED, 0, ECX, 8), [];
    PREFETCHI "prefetchi" cpuid(7, 1, EDX, 14), [];

    AVX "avx" saved(YMM_STATE, 1, 0, ECX, 28), [SSE4_2];
    AVX2 "avx2" cpuid(7, 0, EBX, 5), [AVX];
    FMA "fma" cpuid(1, 0, ECX, 12), [AVX];
    F16C "f16c" cpuid(1, 0, ECX, 29), [AVX];
    VAES "vaes" cpuid(7, 0, ECX, 9), [AES, AVX2];
    VPCLMULQDQ "vpclmulqdq" cpuid(7, 0, ECX, 10), [PCLMULQDQ, AVX];
    AVX_VNNI "avxvnni" cpuid(7, 1, EAX, 4), [AVX2];
    AVX_IFMA "avxifma" cpuid(7, 1, EAX, 23), [AVX2];
    SHA512 "sha512" cpuid(7, 1, EAX, 0), [AVX2];
    SM3 "sm3" cpuid(7, 1, EAX, 1), [AVX];
    SM4 "sm4" cpuid(7, 1, EAX, 2), [AVX2];

    AVX512F "avx512f" saved(ZMM_STATE, 7, 0, EBX, 16), [AVX2, FMA, F16C];
    AVX512VL "avx512vl" cpuid(7, 0, EBX, 31), [AVX512F];
    AVX512BW "avx512bw" cpuid(7, 0, EBX, 30), [AVX512F];
    AVX512CD "avx512cd" cpuid(7, 0, EBX, 28), [AVX512F];
    AVX512DQ "avx512dq" cpuid(7, 0, EBX, 17), [AVX512F];
    AVX512_BF16 "avx512bf16" cpuid(7, 1, EAX, 5), [AVX512BW];
    AVX512_BITALG "avx512bitalg" cpuid(7, 0, ECX, 12), [AVX512BW];
    AVX512_IFMA "avx512ifma" cpuid(7, 0, EBX, 21), [AVX512F];
    AVX512_VBMI "avx512vbmi" cpuid(7, 0, ECX, 1), [AVX512BW];
    AVX512_VBMI2 "avx512vbmi2" cpuid(7, 0, ECX, 6), [AVX512BW];
    AVX512_VNNI "avx512vnni" cpuid(7, 0, ECX, 11), [AVX512F];
    AVX512_VP2INTERSECT "avx512vp2intersect" cpuid(7, 0, EDX, 8), [AVX512F];
    AVX512_VPOPCNTDQ "avx512vpopcntdq" cpuid(7, 0, ECX, 14), [AVX512F];

    CLDEMOTE "cldemote" cpuid(7, 0, ECX, 25), [];
    CLFLUSH "clflush" cpuid(1, 0, EDX, 19), [];
    CLFLUSHOPT "clflushopt" cpuid(7, 0, EBX, 23), [];
    CLWB "clwb" cpuid(7, 0, EBX, 24), [];
    FSGSBASE "fsgsbase" cpuid(7, 0, EBX, 0), [];
    HLE "hle" cpuid(7, 0, EBX, 4), [];
    MONITOR "monitor" cpuid(1, 0, ECX, 3), [];
    MOVDIRI "movdiri" cpuid(7, 0, ECX, 27), [];
    // The bit is OSPKE: the processor has protection keys and the system has turned them on.
    PKU "pku" cpuid(7, 0, ECX, 4), [];
    RDPID "rdpid" cpuid(7, 0, ECX, 22), [];
    RDTSCP "rdtscp" cpuid(EXTENDED, 0, EDX, 27), [];
    RTM "rtm" cpuid(7, 0, EBX, 11), [];
    SERIALIZE "serialize" cpuid(7, 0, EDX, 14), [];
    SHSTK "shstk" cpuid(7, 0, ECX, 7), [];
    WAITPKG "waitpkg" cpuid(7, 0, ECX, 5), [];
    XSAVE "xsave" saved(X87_STATE, 1, 0, ECX, 26), [];
    XSAVEC "xsavec" cpuid(0xD, 1, EAX, 1), [XSAVE];
    XSAVEOPT "xsaveopt" cpuid(0xD, 1, EAX, 0), [XSAVE];
    XSAVES "xsaves" cpuid(0xD, 1, EAX, 3), [XSAVE];

    AVX_NE_CONVERT "avxneconvert" cpuid(7, 1, EDX, 5), [AVX2];
    AVX_VNNI_INT8 "avxvnniint8" cpuid(7, 1, EDX, 4), [AVX2];
    AVX_VNNI_INT16 "avxvnniint16" cpuid(7, 1, EDX, 10), [AVX2];
    AVX512_FP16 "avx512fp16" cpuid(7, 0, EDX, 23), [AVX512BW];
    // AVX10.1 is a name for these parts of AVX-512 at every vector length.
    AVX10_1 "avx10.1" cpuid(7, 1, EDX, 19), [
        AVX512VL, AVX512CD, AVX512DQ, AVX512_BF16, AVX512_BITALG, AVX512_FP16, AVX512_IFMA, AVX512_VBMI, AVX512_VBMI2,
        AVX512_VNNI, AVX512_VPOPCNTDQ
    ];
    AVX10_2 "avx10.2" Probe::CpuidVersion { leaf: 0x24, least: 2 }, [AVX10_1];
    APX_F "apxf" saved(APX_STATE, 7, 1, EDX, 21), [];

    AMX_TILE "amx-tile" saved(TILE_STATE, 7, 0, EDX, 24), [];
    AMX_INT8 "amx-int8" cpuid(7, 0, EDX, 25), [AMX_TILE];
    AMX_BF16 "amx-bf16" cpuid(7, 0, EDX, 22), [AMX_TILE];
    AMX_FP16 "amx-fp16" cpuid(7, 1, EAX, 21), [AMX_TILE];
    AMX_COMPLEX "amx-complex" cpuid(7, 1, EDX, 8), [AMX_TILE];
    AMX_FP8 "amx-fp8" cpuid(0x1E, 1, EAX, 4), [AMX_TILE];
    AMX_TF32 "amx-tf32" cpuid(0x1E, 1, EAX, 6), [AMX_TILE];
    AMX_AVX512 "amx-avx512" cpuid(0x1E, 1, EAX, 7), [AMX_TILE];
    AMX_MOVRS "amx-movrs" cpuid(0x1E, 1, EAX, 8), [AMX_TILE];

    CLZERO "clzero" cpuid(0x8000_0008, 0, EBX, 0), [];
    CMPCCXADD "cmpccxadd" cpuid(7, 1, EAX, 7), [];
    ENQCMD "enqcmd" cpuid(7, 0, ECX, 29), [];
    FRED "fred" cpuid(7, 1, EAX, 17), [];
    HRESET "hreset" cpuid(7, 1, EAX, 22), [];
    INVLPGB "invlpgb" cpuid(0x8000_0008, 0, EBX, 3), [];
    INVPCID "invpcid" cpuid(7, 0, EBX, 10), [];
    // The bit is AESKLE: the system has turned Key Locker on.
    KEYLOCKER "kl" cpuid(0x19, 0, EBX, 0), [SSE2];
    KEYLOCKER_WIDE "widekl" cpuid(0x19, 0, EBX, 2), [KEYLOCKER];
    LKGS "lkgs" cpuid(7, 1, EAX, 18), [];
    MONITORX "mwaitx" cpuid(EXTENDED, 0, ECX, 29), [];
    MOVDIR64B "movdir64b" cpuid(7, 0, ECX, 28), [];
    MOVRS "movrs" cpuid(7, 1, EAX, 31), [];
    MSRLIST "msrlist" cpuid(7, 1, EAX, 27), [];
    MSR_IMM "msr-imm" cpuid(7, 1, ECX, 5), [];
    PBNDKB "pbndkb" cpuid(7, 1, EBX, 1), [];
    PCONFIG "pconfig" cpuid(7, 0, EDX, 18), [];
    PTWRITE "ptwrite" cpuid(0x14, 0, EBX, 4), [];
    RAO_INT "raoint" cpuid(7, 1, EAX, 3), [];
    RDPRU "rdpru" cpuid(0x8000_0008, 0, EBX, 4), [];
    SEP "sep" cpuid(1, 0, EDX, 11), [];
    SGX "sgx" cpuid(7, 0, EBX, 2), [];
    SMAP "smap" cpuid(7, 0, EBX, 20), [];
    SMX "smx" cpuid(1, 0, ECX, 6), [];
    SNP "snp" cpuid(0x8000_001F, 0, EAX, 4), [];
    SVM "svm" cpuid(EXTENDED, 0, ECX, 2), [];
    TSXLDTRK "tsxldtrk" cpuid(7, 0, EDX, 16), [];
    UINTR "uintr" cpuid(7, 0, EDX, 5), [];
    USER_MSR "usermsr" cpuid(7, 1, EDX, 15), [];
    VMX "vmx" cpuid(1, 0, ECX, 5), [];
    WBNOINVD "wbnoinvd" cpuid(0x8000_0008, 0, EBX, 9), [];
    WRMSRNS "wrmsrns" cpuid(7, 1, EAX, 19), [];
}

/// The levels of the System V psABI. Each lists what it adds to the baseline, which is the first.
pub const PROFILES: &[(&str, &[Feature])] = &[
    ("x86-64", &[X87, CX8, CMOV, CLFLUSH, MMX, FXSR, SSE2]),
    ("x86-64-v2", &[CX16, SAHF, POPCNT, SSE4_2]),
    ("x86-64-v3", &[CX16, SAHF, POPCNT, AVX2, BMI1, BMI2, F16C, FMA, LZCNT, MOVBE, XSAVE]),
    ("x86-64-v4", &[CX16, SAHF, POPCNT, BMI1, BMI2, LZCNT, MOVBE, XSAVE, AVX512BW, AVX512CD, AVX512DQ, AVX512VL]),
];
