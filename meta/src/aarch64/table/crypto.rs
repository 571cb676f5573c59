//! The cryptographic extensions of Advanced SIMD. The headings are Arm's names for the encoding classes.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Table) {
    // crypto3_imm2
    t.inst("sm3tt1a=00 sm3tt1b=01 sm3tt2a=10 sm3tt2b=11", "<rw Vd>.4s, <Vn>.4s, <Vm>.s[<index>]", "11001110010 Rm 10 index:2 op:2 Rn Rd", SM4);

    // crypto3_imm6
    t.inst("xar", "<w Vd>.2d, <Vn>.2d, <Vm>.2d, #<imm>", "11001110100 Rm imm:6 Rn Rd", SHA3);

    // crypto4
    t.inst("eor3=0 bcax=1", "<w Vd>.16b, <Vn>.16b, <Vm>.16b, <Va>.16b", "1100111000 op:1 Rm 0 Ra Rn Rd", SHA3);
    t.inst("sm3ss1", "<w Vd>.4s, <Vn>.4s, <Vm>.4s, <Va>.4s", "11001110010 Rm 0 Ra Rn Rd", SM4);

    // cryptoaes
    t.inst("aese=0 aesd=1", "<rw Vd>.16b, <Vn>.16b", "0100111000101000010 op:1 10 Rn Rd", AES);
    t.inst("aesmc=0 aesimc=1", "<w Vd>.16b, <Vn>.16b", "0100111000101000011 op:1 10 Rn Rd", AES);

    // cryptosha2
    t.inst("sha1h", "<w Sd>, <Sn>", "0101111000101000000010 Rn Rd", SHA2);
    t.inst("sha1su1=01 sha256su0=10", "<rw Vd>.4s, <Vn>.4s", "010111100010100000 op:2 10 Rn Rd", SHA2);

    // cryptosha3
    t.inst("sha1c=00 sha1p=01 sha1m=10", "<rw Qd>, <Sn>, <Vm>.4s", "01011110000 Rm 00 op:2 00 Rn Rd", SHA2);
    t.inst("sha1su0=01 sha256su1=10", "<rw Vd>.4s, <Vn>.4s, <Vm>.4s", "01011110000 Rm 0 op[1] 1 op[0] 00 Rn Rd", SHA2);
    t.inst("sha256h=0 sha256h2=1", "<rw Qd>, <Qn>, <Vm>.4s", "01011110000 Rm 010 op:1 00 Rn Rd", SHA2);

    // cryptosha512_2
    t.inst("sha512su0", "<rw Vd>.2d, <Vn>.2d", "1100111011000000100000 Rn Rd", SHA3);
    t.inst("sm4e", "<rw Vd>.4s, <Vn>.4s", "1100111011000000100001 Rn Rd", SM4);

    // cryptosha512_3
    t.inst("sha512h=0 sha512h2=1", "<rw Qd>, <Qn>, <Vm>.2d", "11001110011 Rm 10000 op:1 Rn Rd", SHA3);
    t.inst("sha512su1", "<rw Vd>.2d, <Vn>.2d, <Vm>.2d", "11001110011 Rm 100010 Rn Rd", SHA3);
    t.inst("rax1", "<w Vd>.2d, <Vn>.2d, <Vm>.2d", "11001110011 Rm 100011 Rn Rd", SHA3);
    t.inst("sm3partw1=0 sm3partw2=1", "<rw Vd>.4s, <Vn>.4s, <Vm>.4s", "11001110011 Rm 11000 op:1 Rn Rd", SM4);
    t.inst("sm4ekey", "<w Vd>.4s, <Vn>.4s, <Vm>.4s", "11001110011 Rm 110010 Rn Rd", SM4);
}
