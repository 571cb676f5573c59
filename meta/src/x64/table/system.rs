//! Segments, ports, processor state, caches, transactions and the privileged instructions.

use crate::x64::dsl::*;

pub fn table() -> Vec<Definition> {
    [segments(), far_transfers(), ports(), privileged(), saved_state(), caches_and_waiting(), shadow_stack()].concat()
}

fn segments() -> Vec<Definition> {
    let loadable = sreg.only(!0b10); // cs changes only by a far transfer
    vec![
        inst("mov", fmt("MR_SREG", [w(reg), r(sreg)]), rex(0x8C), BASE).widths(WLQ),
        inst("movw", fmt("MR_SREG_M", [w(m16), r(sreg)]), rex(0x8C), BASE).also("mov"),
        inst("mov", fmt("RM_SREG", [w(loadable), r(reg)]), rex(0x8E), BASE).widths(WLQ),
        inst("movw", fmt("RM_SREG_M", [w(loadable), r(m16)]), rex(0x8E), BASE).also("mov"),
        inst("pushw", fmt("ZO_FS", [r(fs)]), rex(0x66_0F_A0), BASE).pushes(m16),
        inst("pushq", fmt("ZO_FS", [r(fs)]), rex(0x0F_A0), BASE).pushes(m64).also("push"),
        inst("pushw", fmt("ZO_GS", [r(gs)]), rex(0x66_0F_A8), BASE).pushes(m16),
        inst("pushq", fmt("ZO_GS", [r(gs)]), rex(0x0F_A8), BASE).pushes(m64).also("push"),
        inst("popw", fmt("ZO_FS", [w(fs)]), rex(0x66_0F_A1), BASE).pops(m16),
        inst("popq", fmt("ZO_FS", [w(fs)]), rex(0x0F_A1), BASE).pops(m64).also("pop"),
        inst("popw", fmt("ZO_GS", [w(gs)]), rex(0x66_0F_A9), BASE).pops(m16),
        inst("popq", fmt("ZO_GS", [w(gs)]), rex(0x0F_A9), BASE).pops(m64).also("pop"),
        inst("lss", fmt("RM", [w(reg), r(far)]), rex(0x0F_B2), BASE).implicit([w(ss)]).widths(WLQ).intel_size(0),
        inst("lfs", fmt("RM", [w(reg), r(far)]), rex(0x0F_B4), BASE).implicit([w(fs)]).widths(WLQ).intel_size(0),
        inst("lgs", fmt("RM", [w(reg), r(far)]), rex(0x0F_B5), BASE).implicit([w(gs)]).widths(WLQ).intel_size(0),
        inst("rdfsbase", fmt("M", [w(reg)]), rex(0xF3_0F_AE).digit(0), FSGSBASE).widths(LQ),
        inst("rdgsbase", fmt("M", [w(reg)]), rex(0xF3_0F_AE).digit(1), FSGSBASE).widths(LQ),
        inst("wrfsbase", fmt("M", [r(reg)]), rex(0xF3_0F_AE).digit(2), FSGSBASE).widths(LQ),
        inst("wrgsbase", fmt("M", [r(reg)]), rex(0xF3_0F_AE).digit(3), FSGSBASE).widths(LQ),
        inst("swapgs", fmt("ZO", []), rex(0x0F_01_F8), BASE),
    ]
}

fn far_transfers() -> Vec<Definition> {
    let restored = writes(STATUS | DF);
    vec![
        inst("lcall", fmt("M", [r(far)]), rex(0xFF).digit(3), BASE).pushes(mem).unbounded().widths(WLQ).flow(Flow::Call).intel("call").intel("lcall"),
        inst("ljmp", fmt("M", [r(far)]), rex(0xFF).digit(5), BASE).widths(WLQ).flow(Flow::Jump).intel("jmp").intel("ljmp"),
        inst("lret", fmt("ZO", []), rex(0xCB), BASE).pops(mem).unbounded().widths(WLQ).flow(Flow::Return).intel("retf").intel_suffixes(&["w", "", "q"]),
        inst("lret", fmt("I", [r(uimm16)]), rex(0xCA).iw(), BASE).pops(mem).unbounded().widths(WLQ).flow(Flow::Return).intel("retf").intel_suffixes(&["w", "", "q"]),
        inst("iret", fmt("ZO", []), rex(0xCF), BASE).pops(mem).unbounded().widths(WLQ).flags(restored).flow(Flow::Return).intel_suffixes(&["", "d", "q"]),
        inst("sysret", fmt("ZO", []), rex(0x0F_07), BASE).implicit([r(counter), r(r11)]).widths(LQ).flags(restored).flow(Flow::Return).intel_suffixes(&["", "q"]),
    ]
}

fn ports() -> Vec<Definition> {
    vec![
        inst("in", fmt("I", [w(acc), r(uimm8)]), rex(0xE5).ib(), BASE).widths(BWL),
        inst("in", fmt("ZO", [w(acc), r(dx)]), rex(0xED), BASE).widths(BWL),
        inst("out", fmt("I", [r(uimm8), r(acc)]), rex(0xE7).ib(), BASE).widths(BWL),
        inst("out", fmt("ZO", [r(dx), r(acc)]), rex(0xEF), BASE).widths(BWL),
        inst("ins", fmt("ZO", [optional(w(at(rdi, mem))), optional(r(dx))]), rex(0x6D), BASE).implicit([rw(rdi)]).widths(BWL).repeatable().flags(reads(DF)).intel_suffixes(BWDQ),
        inst("outs", fmt("ZO", [optional(r(dx)), optional(r(at(rsi, mem)))]), rex(0x6F), BASE).implicit([rw(rsi)]).widths(BWL).repeatable().flags(reads(DF)).intel_suffixes(BWDQ),
    ]
}

fn privileged() -> Vec<Definition> {
    vec![
        inst("movq", fmt("MR_CR", [w(r64), r(creg)]), rex(0x0F_20), BASE).flags(defines_only(0)).also("mov"),
        inst("movq", fmt("MR_DR", [w(r64), r(dreg)]), rex(0x0F_21), BASE).flags(defines_only(0)).also("mov"),
        inst("movq", fmt("RM_CR", [w(creg), r(r64)]), rex(0x0F_22), BASE).flags(defines_only(0)).also("mov"),
        inst("movq", fmt("RM_DR", [w(dreg), r(r64)]), rex(0x0F_23), BASE).flags(defines_only(0)).also("mov"),
        inst("cli", fmt("ZO", []), rex(0xFA), BASE),
        inst("sti", fmt("ZO", []), rex(0xFB), BASE),
        inst("hlt", fmt("ZO", []), rex(0xF4), BASE),
        inst("clts", fmt("ZO", []), rex(0x0F_06), BASE).implicit([rw(creg.all(1))]),
        inst("invd", fmt("ZO", []), rex(0x0F_08), BASE),
        inst("wbinvd", fmt("ZO", []), rex(0x0F_09), BASE),
        inst("invlpg", fmt("M", [r(address)]), rex(0x0F_01).digit(7), BASE),
        inst("wrmsr", fmt("ZO", []), rex(0x0F_30), BASE).implicit([r(eax), r(edx), r(ecx)]),
        inst("rdmsr", fmt("ZO", []), rex(0x0F_32), BASE).implicit([w(eax), w(edx), r(ecx)]),
        inst("rdpmc", fmt("ZO", []), rex(0x0F_33), BASE).implicit([w(eax), w(edx), r(ecx)]),
    ]
}

/// An XSAVE instruction and its REX.W twin. The mask in edx and eax decides how much memory it reaches.
#[track_caller]
fn xsave(mnemonic: &str, encoding: Encoding, feature: impl Into<Requirement> + Copy, effects: &[Operand]) -> Vec<Definition> {
    let area = Operand { ty: m512, ..effects[0] };
    let lines = [
        inst(mnemonic, fmt("M", [area]), encoding.clone(), feature),
        inst(format!("{mnemonic}64"), fmt("M", [area]), encoding.w1(), feature),
    ];
    // The x87 control and status words and MXCSR are parts of the state, and the mask can leave them out.
    let flags = if area.access == Access::Read { Flags { conditional: true, ..writes(X87_WORDS | MXCSR) } } else { reads(X87_WORDS | MXCSR) };
    lines.map(|line| line.implicit([r(eax), r(edx)]).implicit(effects[1..].to_vec()).aligned().unbounded().without_rex2().intel_size(0).flags(flags)).into()
}

fn saved_state() -> Vec<Definition> {
    let legacy = |access: fn(Type) -> Operand| [sti.all(0xFF), mm.all(0xFF), xmm.all(0xFFFF)].map(access);
    let extended = |area: Operand, access: fn(Type) -> Operand| {
        let files = [sti.all(0xFF), mm.all(0xFF), zmm.all(u32::MAX), k.all(0xFF), tmm.all(0xFF), r64.all(0xFFFF_0000)];
        [&[area][..], &files.map(access)].concat()
    };
    [
        vec![
            // The last bytes of the area keep their values.
            inst("fxsave", fmt("M", [cw(bytes(512))]), rex(0x0F_AE).digit(0), FXSR).implicit(legacy(r)).aligned_to(16).flags(reads(X87_WORDS | MXCSR)),
            inst("fxsave64", fmt("M", [cw(bytes(512))]), rex(0x0F_AE).w1().digit(0), FXSR).implicit(legacy(r)).aligned_to(16).flags(reads(X87_WORDS | MXCSR)),
            inst("fxrstor", fmt("M", [r(bytes(512))]), rex(0x0F_AE).digit(1), FXSR).implicit(legacy(w)).aligned_to(16).flags(writes(X87_WORDS | MXCSR)),
            inst("fxrstor64", fmt("M", [r(bytes(512))]), rex(0x0F_AE).w1().digit(1), FXSR).implicit(legacy(w)).aligned_to(16).flags(writes(X87_WORDS | MXCSR)),
            inst("xgetbv", fmt("ZO", []), rex(0x0F_01_D0), XSAVE).implicit([w(eax), w(edx), r(ecx)]),
            inst("xsetbv", fmt("ZO", []), rex(0x0F_01_D1), XSAVE).implicit([r(eax), r(edx), r(ecx)]),
            inst("rdpkru", fmt("ZO", []), rex(0x0F_01_EE), PKU).implicit([w(eax), w(edx), r(ecx)]),
            inst("wrpkru", fmt("ZO", []), rex(0x0F_01_EF), PKU).implicit([r(eax), r(edx), r(ecx)]),
            inst("rdpid", fmt("M", [w(r64)]), rex(0xF3_0F_C7).digit(7), RDPID),
        ],
        xsave("xsave", rex(0x0F_AE).digit(4), XSAVE, &extended(rw(mem), r)),
        xsave("xsaveopt", rex(0x0F_AE).digit(6), XSAVEOPT, &extended(rw(mem), r)),
        xsave("xsavec", rex(0x0F_C7).digit(4), XSAVEC, &extended(w(mem), r)),
        xsave("xsaves", rex(0x0F_C7).digit(5), XSAVES, &extended(w(mem), r)),
        xsave("xrstor", rex(0x0F_AE).digit(5), XSAVE, &extended(r(mem), cw)),
        xsave("xrstors", rex(0x0F_C7).digit(3), XSAVES, &extended(r(mem), cw)),
    ]
    .concat()
}

fn caches_and_waiting() -> Vec<Definition> {
    vec![
        inst("clflush", fmt("M", [r(m8)]), rex(0x0F_AE).digit(7), CLFLUSH),
        inst("clflushopt", fmt("M", [r(m8)]), rex(0x66_0F_AE).digit(7), CLFLUSHOPT),
        inst("clwb", fmt("M", [r(m8)]), rex(0x66_0F_AE).digit(6), CLWB),
        inst("cldemote", fmt("M", [r(address)]), rex(0x0F_1C).digit(0), CLDEMOTE),
        inst("movdiri", fmt("MR", [w(mem), r(reg)]), rex(0x0F_38_F9), MOVDIRI).widths(LQ).unsuffixed(),
        inst("serialize", fmt("ZO", []), rex(0x0F_01_E8), SERIALIZE),
        inst("monitor", fmt("ZO", []), rex(0x0F_01_C8), MONITOR).implicit([r(rax), r(ecx), r(edx), r(at(rax, m8))]),
        inst("mwait", fmt("ZO", []), rex(0x0F_01_C9), MONITOR).implicit([r(eax), r(ecx)]),
        inst("tpause", fmt("M", [r(r32)]), rex(0x66_0F_AE).digit(6), WAITPKG).implicit([r(eax), r(edx)]).flags(ARITHMETIC),
        inst("umwait", fmt("M", [r(r32)]), rex(0xF2_0F_AE).digit(6), WAITPKG).implicit([r(eax), r(edx)]).flags(ARITHMETIC),
        inst("xbegin", fmt("D32", [r(rel32)]), rex(0xC7_F8).cd(), RTM).implicit([cw(eax)]).flow(Flow::Branch),
        inst("xabort", fmt("I", [r(uimm8)]), rex(0xC6_F8).ib(), RTM).implicit([cw(eax)]),
        inst("xend", fmt("ZO", []), rex(0x0F_01_D5), RTM),
        inst("xtest", fmt("ZO", []), rex(0x0F_01_D6), HLE | RTM).flags(ARITHMETIC),
    ]
}

fn shadow_stack() -> Vec<Definition> {
    vec![
        inst("incsspd", fmt("M", [r(r32)]), rex(0xF3_0F_AE).digit(5), SHSTK),
        inst("incsspq", fmt("M", [r(r64)]), rex(0xF3_0F_AE).w1().digit(5), SHSTK),
        // Without a shadow stack these leave the register as it is.
        inst("rdsspd", fmt("M", [cw(r32)]), rex(0xF3_0F_1E).digit(1), SHSTK),
        inst("rdsspq", fmt("M", [cw(r64)]), rex(0xF3_0F_1E).w1().digit(1), SHSTK),
        inst("rstorssp", fmt("M", [rw(m64)]), rex(0xF3_0F_01).digit(5), SHSTK).aligned().flags(ARITHMETIC).intel_size(4),
        inst("saveprevssp", fmt("ZO", []), rex(0xF3_0F_01_EA), SHSTK).flags(reads(CF)),
    ]
}
