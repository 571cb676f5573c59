//! FEAT_CRC32.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    t.inst("C: crc32<b> 0, crc32c<b> 1", [w(WD), WN, RM], DP_2SRC, CRC).fix("S=0 opcode=(010 C sz)")
        .over("<b> <R> sf sz: b W 0 00, h W 0 01, w W 0 10, x X 1 11");
}
