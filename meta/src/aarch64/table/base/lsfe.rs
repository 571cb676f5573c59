//! FEAT_LSFE: atomic floating-point operations. They round as FPCR says, and raise nothing.

use super::*;

const FORMATS: Axis = "<f> <T> size <bytes>: bf h 00 2, f h 01 2, f s 10 4, f d 11 8";
const OPERATIONS: Axis = "<op> opc: add 000, max 100, min 101, maxnm 110, minnm 111";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    t.inst("VR o3: ld<f><op><a><l> 1 0", [FS, w(FT), at(XN_SP)], MEMOP, LSFE).over(FORMATS).over(OPERATIONS).over(ORDER)
        .loads_and_stores("<bytes>").aligned().reads(FPCR);
    t.inst("VR A o3 Rt: st<f><op><l> 1 0 1 11111", [FS, at(XN_SP)], MEMOP, LSFE).over(FORMATS).over(OPERATIONS).over(ORDER)
        .loads_and_stores("<bytes>").aligned().reads(FPCR);
}
