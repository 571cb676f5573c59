//! FEAT_S1POE2: `plbi`, the invalidation of cached permissions.

use super::*;

const DOMAIN: Axis = "<domain> <nxs> CRm: os - 0001, is - 0011, - - 0111, os nxs 1001, is nxs 1011, - nxs 1111";
const ALL_ENTRIES: Axis = "<op> op1 op2: vmalle1 000 000, alle2 100 000, alle1 100 100, alle3 110 000";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    let op = word("<op><domain><nxs>");
    t.alias("plbi", [op, XT], "sys", "CRn=1010").requires(POE2).over(DOMAIN)
        .over("<op> op1 op2: perme1 000 001, aside1 000 010, permae1 000 011, perme2 100 001, perme3 110 001");
    t.alias("plbi", [op, XT], "sys", "CRn=1010").requires(POE2 & TLBID).over(DOMAIN).over(ALL_ENTRIES).except("<domain>=-").except("<op>=alle3");
    t.alias("plbi", [op], "sys", "CRn=1010 Rt=11111").requires(POE2).over(DOMAIN).over(ALL_ENTRIES);
}
