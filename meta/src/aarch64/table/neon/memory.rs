//! Loads and stores of structures.

use super::*;

const ASISDLSE: &str = "0 Q 0011000 L 000000 opcode size Rn Rt";
const ASISDLSEP: &str = "0 Q 0011001 L 0 Rm opcode size Rn Rt";
const ASISDLSO: &str = "0 Q 0011010 L R 00000 opcode S size Rn Rt";
const ASISDLSOP: &str = "0 Q 0011011 L R Rm opcode S size Rn Rt";

const ARRANGEMENT: Axis = "<T> size Q: 8b 00 0, 16b 00 1, 4h 01 0, 8h 01 1, 2s 10 0, 4s 10 1, 1d 11 0, 2d 11 1";
// `<bytes>` is what each of the `<n>` registers moves.
const WHOLE: Axis = "Q <bytes>: 0 8, 1 16";
const REPLICATED: Axis = "size <bytes>: 00 1, 01 2, 10 4, 11 8";
/// `scale` is the upper two bits of `opcode`.
const ONE_LANE: Axis = "<T> <bytes> scale Q S size:
    b 1 00 index[3] index[2] index[1:0]
    h 2 01 index[2] index[1] (index[0] 0)
    s 4 10 index[1] index[0] 00
    d 8 10 index[0] 0        01";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    let (registers, bytes) = (list(VT.t(), "<n>"), "<n>*<bytes>");
    let (whole, lane) = (accessed("<access>", registers), accessed("<access>", registers.lane(INDEX)));
    for (multiple, single, address, rm) in [
        (ASISDLSE, ASISDLSO, at(XN_SP), ""),
        (ASISDLSEP, ASISDLSOP, post(XN_SP, XM.nozr()), ""),
        (ASISDLSEP, ASISDLSOP, post(XN_SP, bytes), "Rm=11111"),
    ] {
        t.inst("<n> opcode: <ld>1 1 0111, <ld>1 2 1010, <ld>1 3 0110, <ld>1 4 0010", [whole, address], multiple, NEON).fix(rm)
            .over(LOAD_STORE).over(ARRANGEMENT).over(WHOLE).loads_or_stores(bytes);
        t.inst("<n> opcode: <ld>2 2 1000, <ld>3 3 0100, <ld>4 4 0000", [whole, address], multiple, NEON).fix(rm)
            .over(LOAD_STORE).over(VECTOR).over(WHOLE).loads_or_stores(bytes);
        t.inst("<n> R opcode: <ld>1 1 0 (scale 0), <ld>2 2 1 (scale 0), <ld>3 3 0 (scale 1), <ld>4 4 1 (scale 1)", [lane, address], single, NEON).fix(rm)
            .over("<ld> L <access>: st 0 r, ld 1 rw").over(ONE_LANE).loads_or_stores(bytes);
        t.inst("<n> R opcode: ld1r 1 0 110, ld2r 2 1 110, ld3r 3 0 111, ld4r 4 1 111", [w(registers), address], single, NEON).fix(rm)
            .fix("L=1 S=0").over(ARRANGEMENT).over(REPLICATED).loads(bytes);
    }
    // `asisdlso`, with a bit that is zero for all others.
    t.inst("L <access>: stl1 0 r, ldap1 1 rw", [lane, at(XN_SP)], "0 Q=index:1 0011010 L R=0 00001 opcode=100 S=0 size=01 Rn Rt", NEON & RCPC3)
        .fix("<T>=d <n>=1").loads_or_stores(8);
}
