//! AES, SHA-3 and SM4 on scalable vectors.

use super::*;

const CRYPTO_BINARY_DEST: &str = "01000101 size=00 10001 op 11100 o2 Zm Zdn";
const CRYPTO_BINARY_CONST: &str = "01000101 size=00 1 Zm 11110 op Zn Zd";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    let aes = || (SVE & SVE_AES) | SSVE_AES;
    // sve_crypto_unary
    t.inst("op: aesmc 0, aesimc 1", [rw(ZDN.b()), ZDN.b()], "01000101 size=00 100000 11100 op 00000 Zdn", aes());
    t.inst("op o2: aese 0 0, aesd 0 1", [rw(ZDN.b()), ZDN.b(), ZM.b()], CRYPTO_BINARY_DEST, aes());
    t.inst("T: pmullb 0, pmullt 1", [w(ZD.q()), ZN.d(), ZM.d()], INTX_CONS_MUL_LONG, aes()).fix("size=00 op=0 U=1");

    let aes2 = || (SVE & SVE_AES2) | (SVE_AES2 & SSVE_AES);
    let rounds = "op o2: aese 0 0, aesd 0 1, aesemc 1 0, aesdimc 1 1";
    let states = |count: i32| [list(rw(ZDN.b()), count), list(ZDN.b(), count), ZM.q().lane(INDEX)];
    // sve_crypto_binary_multi2 and sve_crypto_binary_multi4
    t.inst(rounds, states(2), "01000101 size=00 1 index:2 01 op 11101 o2 Zm Zdn[4:1] o3=0", aes2());
    t.inst(rounds, states(4), "01000101 size=00 1 index:2 11 op 11101 o2 Zm Zdn[4:2] opc3=00", aes2());
    // sve_crypto_pmull_multi and sve_crypto_pmlal_multi
    t.inst("pmull", [list(w(ZD.q()), 2), ZN.d(), ZM.d()], "01000101 size=00 1 Zm 111110 Zn Zd[4:1] 0", aes2());
    t.inst("pmlal", [list(rw(ZDA.q()), 2), ZN.d(), ZM.d()], "01000101 size=00 1 Zm 111111 Zn Zda[4:1] 0", aes2());

    t.inst("op: rax1 1", [w(ZD.d()), ZN.d(), ZM.d()], CRYPTO_BINARY_CONST, (SVE & SVE_SHA3) | (SVE_SHA3 & SME2P1));
    t.inst("op o2: sm4e 1 0", [rw(ZDN.s()), ZDN.s(), ZM.s()], CRYPTO_BINARY_DEST, SVE_SM4);
    t.inst("op: sm4ekey 0", [w(ZD.s()), ZN.s(), ZM.s()], CRYPTO_BINARY_CONST, SVE_SM4);
}
