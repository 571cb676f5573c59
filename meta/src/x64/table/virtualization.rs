//! VMX, SVM, and the instructions for enclaves and confidential machines.

use crate::x64::dsl::*;

pub fn table() -> Vec<Line> {
    [vmx(), svm(), leaves()].concat()
}

fn vmx() -> Vec<Line> {
    let lines = [
        inst("vmcall", fmt("ZO", []), rex(0x0F_01_C1), VMX).flow(Flow::Interrupt),
        inst("vmlaunch", fmt("ZO", []), rex(0x0F_01_C2), VMX).flow(Flow::Interrupt),
        inst("vmresume", fmt("ZO", []), rex(0x0F_01_C3), VMX).flow(Flow::Interrupt),
        inst("vmxoff", fmt("ZO", []), rex(0x0F_01_C4), VMX),
        inst("vmxon", fmt("M", [r(m64)]), rex(0xF3_0F_C7).digit(6), VMX),
        inst("vmclear", fmt("M", [r(m64)]), rex(0x66_0F_C7).digit(6), VMX),
        inst("vmptrld", fmt("M", [r(m64)]), rex(0x0F_C7).digit(6), VMX),
        inst("vmptrst", fmt("M", [w(m64)]), rex(0x0F_C7).digit(7), VMX),
        inst("vmread", fmt("MR", [w(rm64), r(r64)]), rex(0x0F_78), VMX).suffix(Q),
        inst("vmwrite", fmt("RM", [r(r64), r(rm64)]), rex(0x0F_79), VMX).suffix(Q),
        inst("invept", fmt("RM", [r(r64), r(m128)]), rex(0x66_0F_38_80), VMX).unaligned(),
        inst("invvpid", fmt("RM", [r(r64), r(m128)]), rex(0x66_0F_38_81), VMX).unaligned(),
    ];
    let mut lines = lines.map(|line| line.flags(ARITHMETIC)).to_vec();
    lines.push(inst("vmfunc", fmt("ZO", []), rex(0x0F_01_D4), VMX).implicit([r(eax), r(ecx)]));
    lines
}

fn svm() -> Vec<Line> {
    let result = writes(STATUS & !CF);
    let reset = [r64.numbered(1..16), sreg.all(), creg.numbered([0, 2, 3, 4]), dreg.numbered([0, 1, 2, 3, 6, 7])];
    vec![
        inst("vmrun", fmt("ZO", []), rex(0x0F_01_D8), SVM).implicit([r(rax)]).reads(STATUS | DF).flow(Flow::Interrupt),
        inst("vmmcall", fmt("ZO", []), rex(0x0F_01_D9), SVM).flow(Flow::Interrupt),
        inst("vmload", fmt("ZO", []), rex(0x0F_01_DA), SVM).implicit([r(rax), w(fs), w(gs)]),
        inst("vmsave", fmt("ZO", []), rex(0x0F_01_DB), SVM).implicit([r(rax), r(fs), r(gs)]),
        inst("stgi", fmt("ZO", []), rex(0x0F_01_DC), SVM),
        inst("clgi", fmt("ZO", []), rex(0x0F_01_DD), SVM),
        inst("skinit", fmt("ZO", []), rex(0x0F_01_DE), SVM).implicit([rw(eax)]).implicit(reset.map(w)).writes(STATUS | DF).flow(Flow::Return),
        inst("invlpga", fmt("ZO", []), rex(0x0F_01_DF), SVM).implicit([r(rax), r(ecx)]),
        inst("invlpgb", fmt("ZO", []), rex(0x0F_01_FE), INVLPGB).implicit([r(rax), r(ecx), r(edx)]),
        inst("tlbsync", fmt("ZO", []), rex(0x0F_01_FF), INVLPGB),
        inst("psmash", fmt("ZO", []), rex(0xF3_0F_01_FF), SNP).implicit([rw(rax)]).flags(result),
        inst("pvalidate", fmt("ZO", []), rex(0xF2_0F_01_FF), SNP).implicit([rw(rax), r(ecx), r(edx)]).flags(ARITHMETIC),
        inst("rmpadjust", fmt("ZO", []), rex(0xF3_0F_01_FE), SNP).implicit([rw(rax), r(rcx), r(rdx)]).flags(result),
        inst("rmpupdate", fmt("ZO", []), rex(0xF2_0F_01_FE), SNP).implicit([rw(rax), r(rcx), r(at(rcx, m128))]).flags(result),
    ]
}

/// The number in eax chooses what these do, so they are declared with all that any of their leaves may touch.
fn leaves() -> Vec<Line> {
    let any_leaf = [rw(rax), rw(rbx), rw(rcx), rw(rdx)];
    let lines = [
        inst("encls", fmt("ZO", []), rex(0x0F_01_CF), SGX).implicit(any_leaf),
        inst("enclu", fmt("ZO", []), rex(0x0F_01_D7), SGX).implicit(any_leaf).flow(Flow::Interrupt),
        inst("enclv", fmt("ZO", []), rex(0x0F_01_C0), SGX).implicit(any_leaf),
        inst("getsec", fmt("ZO", []), rex(0x0F_37), SMX).implicit(any_leaf).flow(Flow::Interrupt),
        inst("pconfig", fmt("ZO", []), rex(0x0F_01_C5), PCONFIG).implicit(any_leaf),
        inst("pbndkb", fmt("ZO", []), rex(0x0F_01_C7), PBNDKB).implicit([w(rax), r(rbx), r(rcx), r(at(rbx, m512)), w(at(rcx, m512))]).unbounded(),
        // TDX has no bit in `cpuid`; it is a part of VMX.
        inst("tdcall", fmt("ZO", []), rex(0x66_0F_01_CC), VMX).implicit(any_leaf).flow(Flow::Interrupt),
        inst("seamret", fmt("ZO", []), rex(0x66_0F_01_CD), VMX).implicit(any_leaf).flow(Flow::Interrupt),
        inst("seamops", fmt("ZO", []), rex(0x66_0F_01_CE), VMX).implicit([rw(rax), r(rcx), r(rdx), r(r64.numbered([8, 9]))]),
        inst("seamcall", fmt("ZO", []), rex(0x66_0F_01_CF), VMX).implicit(any_leaf).flow(Flow::Interrupt),
    ];
    lines.map(|line| line.flags(ARITHMETIC)).into()
}
