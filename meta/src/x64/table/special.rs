//! The small extensions for atomics, devices, keys and interrupts, and the descriptor tables.

use crate::x64::dsl::*;

pub fn table() -> Vec<Line> {
    [memory(), model_specific(), key_locker(), interrupts(), descriptors(), miscellaneous()].concat()
}

fn memory() -> Vec<Line> {
    vec![
        inst("cmp*xadd", fmt("MRV", [rw(mem), rw(reg), r(reg)]), vex(0x66_0F_38_E0).l0(), CMPCCXADD)
            .conditions().compares_first().widths(LQ).unsuffixed().aligned().flags(ARITHMETIC),
        inst("aadd", fmt("MR", [rw(mem), r(reg)]), rex(0x0F_38_FC), RAO_INT).widths(LQ).aligned(),
        inst("aand", fmt("MR", [rw(mem), r(reg)]), rex(0x66_0F_38_FC), RAO_INT).widths(LQ).aligned(),
        inst("aor", fmt("MR", [rw(mem), r(reg)]), rex(0xF2_0F_38_FC), RAO_INT).widths(LQ).aligned(),
        inst("axor", fmt("MR", [rw(mem), r(reg)]), rex(0xF3_0F_38_FC), RAO_INT).widths(LQ).aligned(),
        inst("movrs", fmt("RM", [w(reg), r(mem)]), rex(0x0F_38_8B), MOVRS).widths(BWLQ),
        inst("prefetchrst2", fmt("M", [r(address)]), rex(0x0F_18).digit(4), MOVRS),
        inst("prefetchit0", fmt("M", [r(address)]), rex(0x0F_18).digit(7), PREFETCHI),
        inst("prefetchit1", fmt("M", [r(address)]), rex(0x0F_18).digit(6), PREFETCHI),
        inst("movdir64b", fmt("RM", [r(r64), r(m512)]), rex(0x66_0F_38_F8), MOVDIR64B).stores_through_register(),
        inst("enqcmd", fmt("RM", [r(r64), r(m512)]), rex(0xF2_0F_38_F8), ENQCMD).stores_through_register().flags(ARITHMETIC),
        inst("enqcmds", fmt("RM", [r(r64), r(m512)]), rex(0xF3_0F_38_F8), ENQCMD).stores_through_register().flags(ARITHMETIC),
        // It clears the cache line that rax points into, which may start before that address.
        inst("clzero", fmt("ZO", []), rex(0x0F_01_FC), CLZERO).implicit([r(rax), w(at(rax, m512))]).unbounded(),
        inst("wrssd", fmt("MR", [w(m32), r(r32)]), rex(0x0F_38_F6), SHSTK).aligned(),
        inst("wrssq", fmt("MR", [w(m64), r(r64)]), rex(0x0F_38_F6).w1(), SHSTK).aligned(),
        inst("wrussd", fmt("MR", [w(m32), r(r32)]), rex(0x66_0F_38_F5), SHSTK).aligned(),
        inst("wrussq", fmt("MR", [w(m64), r(r64)]), rex(0x66_0F_38_F5).w1(), SHSTK).aligned(),
        inst("setssbsy", fmt("ZO", []), rex(0xF3_0F_01_E8), SHSTK),
        inst("clrssbsy", fmt("M", [rw(m64)]), rex(0xF3_0F_AE).digit(6), SHSTK).aligned().flags(ARITHMETIC).intel_size(4),
        inst("invpcid", fmt("RM", [r(r64), r(m128)]), rex(0x66_0F_38_82), INVPCID).unaligned(),
        inst("wbnoinvd", fmt("ZO", []), rex(0xF3_0F_09), WBNOINVD),
    ]
}

fn model_specific() -> Vec<Line> {
    vec![
        inst("rdmsr", fmt("MI", [w(r64), r(uimm32)]), vex(0xF2_F6).map(7).l0().w0().digit(0).id(), MSR_IMM),
        inst("wrmsrns", fmt("IM", [r(uimm32), r(r64)]), vex(0xF3_F6).map(7).l0().w0().digit(0).id(), MSR_IMM),
        inst("wrmsrns", fmt("ZO", []), rex(0x0F_01_C6), WRMSRNS).implicit([r(eax), r(edx), r(ecx)]),
        inst("urdmsr", fmt("MR", [w(r64), r(r64)]), rex(0xF2_0F_38_F8), USER_MSR),
        inst("urdmsr", fmt("MI", [w(r64), r(uimm32)]), vex(0xF2_F8).map(7).l0().w0().digit(0).id(), USER_MSR),
        inst("uwrmsr", fmt("RM", [r(r64), r(r64)]), rex(0xF3_0F_38_F8), USER_MSR),
        inst("uwrmsr", fmt("IM", [r(uimm32), r(r64)]), vex(0xF3_F8).map(7).l0().w0().digit(0).id(), USER_MSR),
        inst("rdmsrlist", fmt("ZO", []), rex(0xF2_0F_01_C6), MSRLIST).implicit([rw(rcx), r(rsi), r(rdi), r(at(rsi, m64)), cw(at(rdi, m64))]).unbounded(),
        inst("wrmsrlist", fmt("ZO", []), rex(0xF3_0F_01_C6), MSRLIST).implicit([rw(rcx), r(rsi), r(rdi), r(at(rsi, m64)), r(at(rdi, m64))]).unbounded(),
        inst("rdpru", fmt("ZO", []), rex(0x0F_01_FD), RDPRU).implicit([w(eax), w(edx), r(ecx)]).flags(ARITHMETIC),
    ]
}

fn key_locker() -> Vec<Line> {
    let m384 = bytes(48);
    let blocks = [rw(xmm.numbered(0..8))];
    let lines = [
        inst("loadiwkey", fmt("RM", [r(xmm), r(xmm)]), rex(0xF3_0F_38_DC), KEYLOCKER).implicit([r(eax), r(xmm0)]),
        inst("encodekey128", fmt("RM", [w(r32), r(r32)]), rex(0xF3_0F_38_FA), KEYLOCKER).implicit([rw(xmm0), w(xmm.numbered([1, 2, 4, 5, 6]))]),
        inst("encodekey256", fmt("RM", [w(r32), r(r32)]), rex(0xF3_0F_38_FB), KEYLOCKER).implicit([rw(xmm0), rw(xmm1), w(xmm.numbered(2..7))]),
        inst("aesenc128kl", fmt("RM", [rw(xmm), r(m384)]), rex(0xF3_0F_38_DC), KEYLOCKER),
        inst("aesdec128kl", fmt("RM", [rw(xmm), r(m384)]), rex(0xF3_0F_38_DD), KEYLOCKER),
        inst("aesenc256kl", fmt("RM", [rw(xmm), r(m512)]), rex(0xF3_0F_38_DE), KEYLOCKER).intel_size(0),
        inst("aesdec256kl", fmt("RM", [rw(xmm), r(m512)]), rex(0xF3_0F_38_DF), KEYLOCKER).intel_size(0),
        inst("aesencwide128kl", fmt("M", [r(m384)]), rex(0xF3_0F_38_D8).digit(0), KEYLOCKER_WIDE).implicit(blocks),
        inst("aesdecwide128kl", fmt("M", [r(m384)]), rex(0xF3_0F_38_D8).digit(1), KEYLOCKER_WIDE).implicit(blocks),
        inst("aesencwide256kl", fmt("M", [r(m512)]), rex(0xF3_0F_38_D8).digit(2), KEYLOCKER_WIDE).implicit(blocks).intel_size(0),
        inst("aesdecwide256kl", fmt("M", [r(m512)]), rex(0xF3_0F_38_D8).digit(3), KEYLOCKER_WIDE).implicit(blocks).intel_size(0),
    ];
    lines.map(|line| line.flags(ARITHMETIC)).into()
}

fn interrupts() -> Vec<Line> {
    let restored = writes(STATUS | DF);
    vec![
        inst("clui", fmt("ZO", []), rex(0xF3_0F_01_EE), UINTR),
        inst("stui", fmt("ZO", []), rex(0xF3_0F_01_EF), UINTR),
        inst("testui", fmt("ZO", []), rex(0xF3_0F_01_ED), UINTR).flags(ARITHMETIC),
        inst("senduipi", fmt("M", [r(r64)]), rex(0xF3_0F_C7).digit(6), UINTR),
        inst("uiret", fmt("ZO", []), rex(0xF3_0F_01_EC), UINTR).pops(m64).unbounded().flags(restored).flow(Flow::Return),
        inst("erets", fmt("ZO", []), rex(0xF2_0F_01_CA), FRED).pops(m64).unbounded().flags(restored).flow(Flow::Return),
        inst("eretu", fmt("ZO", []), rex(0xF3_0F_01_CA), FRED).pops(m64).unbounded().flags(restored).flow(Flow::Return),
        inst("sysenter", fmt("ZO", []), rex(0x0F_34), SEP).implicit([w(rsp)]).flow(Flow::Interrupt),
        inst("sysexit", fmt("ZO", []), rex(0x0F_35), SEP).implicit([w(rsp), r(counter), r(acc_high)]).widths(LQ).flow(Flow::Return).intel_suffixes(&["", "q"]),
        inst("rsm", fmt("ZO", []), rex(0x0F_AA), BASE).flags(restored).flow(Flow::Return),
    ]
}

fn descriptors() -> Vec<Line> {
    vec![
        inst("lar", fmt("RM", [cw(reg), r(rm16)]), rex(0x0F_02), BASE).widths(WLQ).writes(ZF),
        inst("lsl", fmt("RM", [cw(reg), r(rm16)]), rex(0x0F_03), BASE).widths(WLQ).writes(ZF),
        inst("sldt", fmt("M_R", [w(reg)]), rex(0x0F_00).digit(0), BASE).widths(WLQ),
        inst("sldt", fmt("M_M", [w(m16)]), rex(0x0F_00).digit(0), BASE).suffix(W),
        inst("str", fmt("M_R", [w(reg)]), rex(0x0F_00).digit(1), BASE).widths(WLQ),
        inst("str", fmt("M_M", [w(m16)]), rex(0x0F_00).digit(1), BASE).suffix(W),
        inst("lldt", fmt("M", [r(rm16)]), rex(0x0F_00).digit(2), BASE).suffix(W),
        inst("ltr", fmt("M", [r(rm16)]), rex(0x0F_00).digit(3), BASE).suffix(W),
        inst("verr", fmt("M", [r(rm16)]), rex(0x0F_00).digit(4), BASE).writes(ZF),
        inst("verw", fmt("M", [r(rm16)]), rex(0x0F_00).digit(5), BASE).writes(ZF),
        inst("lkgs", fmt("M", [r(rm16)]), rex(0xF2_0F_00).digit(6), LKGS).implicit([w(gs)]),
        inst("sgdt", fmt("M", [w(m80)]), rex(0x0F_01).digit(0), BASE).suffix(Q).intel_size(0),
        inst("sidt", fmt("M", [w(m80)]), rex(0x0F_01).digit(1), BASE).suffix(Q).intel_size(0),
        inst("lgdt", fmt("M", [r(m80)]), rex(0x0F_01).digit(2), BASE).suffix(Q).intel_size(0),
        inst("lidt", fmt("M", [r(m80)]), rex(0x0F_01).digit(3), BASE).suffix(Q).intel_size(0),
        inst("smsw", fmt("M_R", [w(reg)]), rex(0x0F_01).digit(4), BASE).implicit([r(cr0)]).widths(WLQ),
        inst("smsw", fmt("M_M", [w(m16)]), rex(0x0F_01).digit(4), BASE).suffix(W).implicit([r(cr0)]),
        inst("lmsw", fmt("M", [r(rm16)]), rex(0x0F_01).digit(6), BASE).suffix(W).implicit([rw(cr0)]),
    ]
}

fn miscellaneous() -> Vec<Line> {
    vec![
        inst("clac", fmt("ZO", []), rex(0x0F_01_CA), SMAP),
        inst("stac", fmt("ZO", []), rex(0x0F_01_CB), SMAP),
        inst("hreset", fmt("I", [r(uimm8)]), rex(0xF3_0F_3A_F0_C0).ib(), HRESET).implicit([r(eax)]),
        inst("monitorx", fmt("ZO", []), rex(0x0F_01_FA), MONITORX).implicit([r(rax), r(ecx), r(edx), r(at(rax, m8))]),
        inst("mwaitx", fmt("ZO", []), rex(0x0F_01_FB), MONITORX).implicit([r(eax), r(ecx), r(ebx)]),
        inst("umonitor", fmt("M", [r(r64)]), rex(0xF3_0F_AE).digit(6), WAITPKG).implicit([r(at(r64, m8))]),
        inst("ptwrite", fmt("M", [r(rm)]), rex(0xF3_0F_AE).digit(4), PTWRITE).widths(LQ),
        inst("xsusldtrk", fmt("ZO", []), rex(0xF2_0F_01_E8), TSXLDTRK),
        inst("xresldtrk", fmt("ZO", []), rex(0xF2_0F_01_E9), TSXLDTRK),
    ]
}
