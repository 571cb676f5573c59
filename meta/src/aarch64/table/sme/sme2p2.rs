//! SME2.2: products of lists, with their rows for BFloat16.

use super::*;

const MULTI_FMUL_MM: &str = "11000001 size 1 {Zm} four 111001 {Zn} 0 {Zd} 0";
const MULTI_FMUL_SM: &str = "11000001 size 1 Zm:4 four 111010 {Zn} 0 {Zd} 0";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    for (zm, class) in [(multi(ZM.t()), MULTI_FMUL_MM), (ZM.t(), MULTI_FMUL_SM)] {
        t.inst("fmul", [w(multi(ZD.t())), multi(ZN.t()), zm], class, SME2P2).over(NREG).over(HSD).fp();
        t.inst("bfmul", [w(multi(ZD.t())), multi(ZN.t()), zm], class, SVE_BFSCALE & SME2).over(NREG).fix(BFLOAT).fp();
    }
}
