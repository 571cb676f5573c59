//! Invalidation of the TLBs. An operation's name is put together from the cells of its axes.

use super::*;

const NXS: Axis = "<nxs> CRn FEAT: - 1000 -, nxs 1001 XS";
const DOMAIN: Axis = "<domain> CRm FEAT: os 0001 TLB_RMI, is 0011 -, - 0111 -";
const RANGE: Axis = "<r> <domain> CRm FEAT:
    - os 0001 TLB_RMI, - is 0011 -,       - - 0111 -
    r os 0101 TLB_RMI, r is 0010 TLB_RMI, r - 0110 TLB_RMI";

const BY_VA: Axis = "<op> op1 op2:
    vae1 000 001, vale1 000 101, vaae1 000 011, vaale1 000 111
    vae2 100 001, vale2 100 101
    vae3 110 001, vale3 110 101";
const BY_IPA: Axis = "<op> op1 CRm op2 FEAT:
    ipas2e1os   100 0100 000 TLB_RMI, ipas2e1is   100 0000 001 -,       ipas2e1   100 0100 001 -
    ipas2le1os  100 0100 100 TLB_RMI, ipas2le1is  100 0000 101 -,       ipas2le1  100 0100 101 -
    ripas2e1os  100 0100 011 TLB_RMI, ripas2e1is  100 0000 010 TLB_RMI, ripas2e1  100 0100 010 TLB_RMI
    ripas2le1os 100 0100 111 TLB_RMI, ripas2le1is 100 0000 110 TLB_RMI, ripas2le1 100 0100 110 TLB_RMI";
const ALL_ENTRIES: Axis =
    "<op> op1 op2: vmalle1 000 000, alle2 100 000, alle1 100 100, vmalls12e1 100 110, alle3 110 000";
const DIRTY_STATE: Axis =
    "<op> <domain> op1 CRm op2: vmallws2e1 os 100 0101 010, vmallws2e1 is 100 0010 010, vmallws2e1 - 100 0110 010";

#[rustfmt::skip]
pub fn table(t: &mut Lines) {
    let (op, in_domain) = (word("<op><nxs>"), word("<op><domain><nxs>"));
    t.alias("tlbi", [word("<r><op><domain><nxs>"), XT], "sys", "").over(BY_VA).over(RANGE).over(NXS);
    t.alias("tlbi", [op, XT], "sys", "").over(BY_IPA).over(NXS);
    t.alias("tlbi", [in_domain, XT], "sys", "<op>=aside1 op1=000 op2=010").over(DOMAIN).over(NXS);
    t.alias("tlbi", [op, XT], "sys", "op1=110 CRm=0100").requires(RME).over("<op> op2: rpaos 011, rpalos 111").over(NXS);
    t.alias("tlbi", [op], "sys", "op1=110 op2=100 Rt=11111").requires(RME).over("<op> CRm: paallos 0001, paall 0111").over(NXS);

    // With FEAT_TLBID, those that are broadcast can take a register.
    t.alias("tlbi", [in_domain, XT], "sys", "").over(ALL_ENTRIES).over(DOMAIN).over("FEAT: TLBID").over(NXS).except("<domain>=-");
    t.alias("tlbi", [in_domain], "sys", "Rt=11111").over(ALL_ENTRIES).over(DOMAIN).over(NXS);
    t.alias("tlbi", [in_domain, XT], "sys", "").requires(TLBID & TLBIW).over(DIRTY_STATE).over(NXS).except("<domain>=-");
    t.alias("tlbi", [in_domain], "sys", "Rt=11111").requires(TLBIW).over(DIRTY_STATE).over(NXS);

    let (by_va, by_ipa) = (word("<r><op><domain><nxs>"), word("<op><nxs>"));
    // `sysp` has one line for pairs of registers, and one for `Rt` = 31.
    t.alias("tlbip", [by_va, XT, XT.plus(1)], "sysp", "").over(BY_VA).over(RANGE).over(NXS).except("Rt=11111");
    t.alias("tlbip", [by_va, XZR, XZR], "sysp", "Rt=11111").over(BY_VA).over(RANGE).over(NXS);
    t.alias("tlbip", [by_ipa, XT, XT.plus(1)], "sysp", "").over(BY_IPA).over(NXS).except("Rt=11111");
    t.alias("tlbip", [by_ipa, XZR, XZR], "sysp", "Rt=11111").over(BY_IPA).over(NXS);
}
