//! The extensions, with the manual's names for them.

use crate::model::features::{Feature, Probe, features};

macro_rules! extensions {
    ($($variant:ident $name:literal $([$($implied:ident),*])?;)*) => {
        features! { $($variant $name Probe::IsaString, [$($($implied),*)?];)* }
    };
}

extensions! {
    M "m" [ZMMUL];
    A "a" [ZAAMO, ZALRSC];
    F "f" [ZICSR];
    D "d" [F];
    Q "q" [D];
    C "c" [ZCA];
    B "b" [ZBA, ZBB, ZBS];
    V "v" [ZVE64D, ZVL128B];
    H "h" [ZICSR];

    ZICBOM "zicbom"; ZICBOP "zicbop"; ZICBOZ "zicboz";
    ZICFILP "zicfilp" [ZICSR];
    ZICFISS "zicfiss" [ZICSR, ZIMOP, ZAAMO];
    ZICNTR "zicntr" [ZICSR];
    ZICOND "zicond"; ZICSR "zicsr"; ZIFENCEI "zifencei"; ZIHINTNTL "zihintntl"; ZIHINTPAUSE "zihintpause";
    ZIHPM "zihpm" [ZICSR];
    ZIMOP "zimop"; ZMMUL "zmmul";

    ZAAMO "zaamo"; ZALASR "zalasr"; ZALRSC "zalrsc"; ZAWRS "zawrs";
    ZABHA "zabha" [ZAAMO];
    ZACAS "zacas" [ZAAMO];

    ZFA "zfa" [F];
    ZFBFMIN "zfbfmin" [F];
    ZFH "zfh" [ZFHMIN];
    ZFHMIN "zfhmin" [F];

    ZCA "zca";
    ZCB "zcb" [ZCA];
    ZCD "zcd" [ZCA, D];
    ZCE "zce" [ZCB, ZCMP, ZCMT];
    ZCMOP "zcmop" [ZCA];
    ZCMP "zcmp" [ZCA];
    ZCMT "zcmt" [ZCA, ZICSR];

    ZBA "zba"; ZBB "zbb"; ZBC "zbc"; ZBKB "zbkb"; ZBKC "zbkc"; ZBKX "zbkx"; ZBS "zbs";
    ZK "zk" [ZKN, ZKR, ZKT];
    ZKN "zkn" [ZBKB, ZBKC, ZBKX, ZKND, ZKNE, ZKNH];
    ZKS "zks" [ZBKB, ZBKC, ZBKX, ZKSED, ZKSH];
    ZKND "zknd"; ZKNE "zkne"; ZKNH "zknh"; ZKR "zkr"; ZKSED "zksed"; ZKSH "zksh"; ZKT "zkt";

    ZVE32X "zve32x" [ZICSR, ZVL32B];
    ZVE32F "zve32f" [ZVE32X, F];
    ZVE64X "zve64x" [ZVE32X, ZVL64B];
    ZVE64F "zve64f" [ZVE64X, ZVE32F];
    ZVE64D "zve64d" [ZVE64F, D];
    ZVFBFMIN "zvfbfmin" [ZVE32F];
    ZVFBFWMA "zvfbfwma" [ZVFBFMIN, ZFBFMIN];
    ZVFH "zvfh" [ZVFHMIN, ZFHMIN];
    ZVFHMIN "zvfhmin" [ZVE32F];
    ZVBB "zvbb" [ZVKB];
    ZVBC "zvbc" [ZVE64X];
    ZVKB "zvkb" [ZVE32X];
    ZVKG "zvkg" [ZVE32X];
    ZVKN "zvkn" [ZVKNED, ZVKNHB, ZVKB, ZVKT];
    ZVKNC "zvknc" [ZVKN, ZVBC];
    ZVKNED "zvkned" [ZVE32X];
    ZVKNG "zvkng" [ZVKN, ZVKG];
    ZVKNHA "zvknha" [ZVE32X];
    ZVKNHB "zvknhb" [ZVE64X];
    ZVKS "zvks" [ZVKSED, ZVKSH, ZVKB, ZVKT];
    ZVKSC "zvksc" [ZVKS, ZVBC];
    ZVKSED "zvksed" [ZVE32X];
    ZVKSG "zvksg" [ZVKS, ZVKG];
    ZVKSH "zvksh" [ZVE32X];
    ZVKT "zvkt";
    ZVL32B "zvl32b";
    ZVL64B "zvl64b" [ZVL32B];
    ZVL128B "zvl128b" [ZVL64B];
    ZVL256B "zvl256b" [ZVL128B];
    ZVL512B "zvl512b" [ZVL256B];
    ZVL1024B "zvl1024b" [ZVL512B];
    ZVL2048B "zvl2048b" [ZVL1024B];
    ZVL4096B "zvl4096b" [ZVL2048B];
    ZVL8192B "zvl8192b" [ZVL4096B];
    ZVL16384B "zvl16384b" [ZVL8192B];
    ZVL32768B "zvl32768b" [ZVL16384B];
    ZVL65536B "zvl65536b" [ZVL32768B];

    SDEXT "sdext"; SMRNMI "smrnmi"; SVINVAL "svinval";
    SMCTR "smctr" [SSCSRIND];
    SSCTR "ssctr" [SSCSRIND];

    // These have no instructions. They are here so that a processor's ISA string can be given as it is.
    ZA64RS "za64rs"; ZA128RS "za128rs"; ZAMA16B "zama16b"; ZIC64B "zic64b"; ZICCAMOA "ziccamoa"; ZICCAMOC "ziccamoc";
    ZICCIF "ziccif"; ZICCLSM "zicclsm"; ZICCRSE "ziccrse"; ZTSO "ztso"; SDTRIG "sdtrig";
    SHA "sha" [H, SSSTATEEN, SHCOUNTERENW, SHVSTVALA, SHTVALA, SHVSTVECD, SHVSATPA, SHGATPA];
    SHCOUNTERENW "shcounterenw"; SHGATPA "shgatpa"; SHLCOFIDELEG "shlcofideleg"; SHTVALA "shtvala";
    SHVSATPA "shvsatpa"; SHVSTVALA "shvstvala"; SHVSTVECD "shvstvecd";
    SMAIA "smaia"; SMCDELEG "smcdeleg"; SMCNTRPMF "smcntrpmf"; SMCSRIND "smcsrind"; SMDBLTRP "smdbltrp" [ZICSR];
    SMEPMP "smepmp"; SMMPM "smmpm"; SMNPM "smnpm"; SMSTATEEN "smstateen";
    SSAIA "ssaia"; SSCCFG "ssccfg"; SSCCPTR "ssccptr"; SSCOFPMF "sscofpmf"; SSCOUNTERENW "sscounterenw";
    SSCSRIND "sscsrind"; SSDBLTRP "ssdbltrp" [ZICSR]; SSNPM "ssnpm"; SSPM "sspm";
    SSQOSID "ssqosid"; SSSTATEEN "ssstateen";
    SSSTRICT "ssstrict"; SSTC "sstc"; SSTVALA "sstvala"; SSTVECD "sstvecd"; SSU64XL "ssu64xl"; SUPM "supm";
    SVADE "svade"; SVADU "svadu"; SVBARE "svbare"; SVNAPOT "svnapot"; SVPBMT "svpbmt"; SVVPTC "svvptc";
}

/// They reuse the encodings of `c.fsdsp`.
pub const EXCLUSIVE: &[Feature] = &[ZCE, ZCMP, ZCMT];

/// The mandatory extensions of each ratified profile. The first is the baseline.
pub fn profiles() -> Vec<(&'static str, Vec<Feature>)> {
    let rva20 = [M, A, D, C, ZICNTR, ZICCIF, ZICCRSE, ZICCAMOA, ZICCLSM];
    let bits_and_caches = [B, ZA64RS, ZIHINTPAUSE, ZIC64B, ZICBOM, ZICBOP, ZICBOZ, ZIHPM, ZKT];
    let rva22 = [&rva20[..], &bits_and_caches, &[ZFHMIN]].concat();
    let rvb23 = [&rva20[..], &bits_and_caches, &[ZIHINTNTL, ZICOND, ZIMOP, ZCMOP, ZCB, ZFA, ZAWRS]].concat();
    let rva23 = [&rvb23[..], &[ZFHMIN, V, ZVFHMIN, ZVBB, ZVKT, SUPM]].concat();
    let supervisor20 = [ZIFENCEI, SVBARE, SVADE, SSCCPTR, SSTVECD, SSTVALA];
    let supervisor22 = [&supervisor20[..], &[SSCOUNTERENW, SVPBMT, SVINVAL]].concat();
    let supervisor23 = [&supervisor22[..], &[SVNAPOT, SSTC, SSCOFPMF, SSU64XL]].concat();
    vec![
        ("rvi20u64", vec![]),
        ("rva20s64", [&rva20[..], &[ZA128RS], &supervisor20].concat()),
        ("rva22s64", [&rva22[..], &supervisor22].concat()),
        ("rva23s64", [&rva23[..], &supervisor23, &[SSNPM, SHA]].concat()),
        ("rvb23s64", [&rvb23[..], &supervisor23].concat()),
        ("rva20u64", [&rva20[..], &[ZA128RS]].concat()),
        ("rva22u64", rva22),
        ("rva23u64", rva23),
        ("rvb23u64", rvb23),
    ]
}
