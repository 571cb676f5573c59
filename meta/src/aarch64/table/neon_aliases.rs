//! Other ways to write Advanced SIMD instructions.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Table) {
    t.alias("mov", "<w Vd>.(8b|16b), <Vn>.T", "0 (0|1) 001110101 Rn 000111 Rn Rd", NEON);
    t.spelling("mov", "<w Vd>.(4h|8h|2s|4s|1d|2d), <Vn>.T", "0 (0|1|0|1|0|1) 001110101 Rn 000111 Rn Rd", NEON);
    t.synonym("sxtl=0 uxtl=1", "<w Vd>.(8h|4s|2d), <Vn>.(8b|4h|2s)", "00 op:1 0111100 (001|010|100) 000101001 Rn Rd", NEON);
    t.synonym("sxtl2=0 uxtl2=1", "<w Vd>.(8h|4s|2d), <Vn>.(16b|8h|4s)", "01 op:1 0111100 (001|010|100) 000101001 Rn Rd", NEON);

    // Comparisons with the sources swapped
    t.spelling("cmlt=00 cmle=01 cmlo=10 cmls=11", "<w Vd>.(8b|16b|4h|8h|2s|4s|2d), <Vm>.T, <Vn>.T", "0 (0|1|0|1|0|1|1) op[1] 01110 (00|00|01|01|10|10|11) 1 Rm 0011 op[0] 1 Rn Rd", NEON);
    t.spelling("cmlt=00 cmle=01 cmlo=10 cmls=11", "<w Dd>, <Dm>, <Dn>", "01 op[1] 11110111 Rm 0011 op[0] 1 Rn Rd", NEON);
    t.spelling("fcmle=00 facle=01 fcmlt=10 faclt=11", "<w Vd>.(2s|4s|2d), <Vm>.T, <Vn>.T", "0 (0|1|1) 101110 op[1] (0|0|1) 1 Rm 1110 op[0] 1 Rn Rd", NEON);
    t.spelling("fcmle=00 facle=01 fcmlt=10 faclt=11", "<w (S|D)d>, <Tm>, <Tn>", "01111110 op[1] (0|1) 1 Rm 1110 op[0] 1 Rn Rd", NEON);
    t.spelling("fcmle=00 facle=01 fcmlt=10 faclt=11", "<w Vd>.(4h|8h), <Vm>.T, <Vn>.T", "0 (0|1) 101110 op[1] 10 Rm 0010 op[0] 1 Rn Rd", NEON & FULLFP16);

    // Zero is no floating-point immediate.
    t.spelling("fmov", "<w (S|D)d>, #0.0", "(0|1) 0011110 (00|01) 100111000000 11111 Rd", FP_ARMV8);
    t.spelling("fmov", "<w Hd>, #0.0", "0001111011100111000000 11111 Rd", FULLFP16);
}
