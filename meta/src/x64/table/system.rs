//! Segments, ports, processor state, caches, transactions and the privileged instructions.

use crate::x64::dsl::*;

pub fn table() -> Vec<Line> {
    [segments(), far_transfers(), ports(), privileged(), saved_state(), caches_and_waiting(), shadow_stack()].concat()
}

fn segments() -> Vec<Line> {
    let loadable = sreg.except(cs); // Only a far transfer changes cs.
    vec![
        inst("mov", fmt("MR_SREG", [w(reg), r(sreg)]), rex(0x8C), BASE).widths(WLQ),
        inst("mov", fmt("MR_SREG_M", [w(m16), r(sreg)]), rex(0x8C), BASE).suffix(W),
        inst("mov", fmt("RM_SREG", [w(loadable), r(reg)]), rex(0x8E), BASE).widths(WLQ),
        inst("mov", fmt("RM_SREG_M", [w(loadable), r(m16)]), rex(0x8E), BASE).suffix(W),
        inst("pushw", fmt("ZO_FS", [r(fs)]), rex(0x66_0F_A0), BASE).pushes(m16),
        inst("push", fmt("ZO_FS", [r(fs)]), rex(0x0F_A0), BASE).suffix(Q).pushes(m64),
        inst("pushw", fmt("ZO_GS", [r(gs)]), rex(0x66_0F_A8), BASE).pushes(m16),
        inst("push", fmt("ZO_GS", [r(gs)]), rex(0x0F_A8), BASE).suffix(Q).pushes(m64),
        inst("popw", fmt("ZO_FS", [w(fs)]), rex(0x66_0F_A1), BASE).pops(m16),
        inst("pop", fmt("ZO_FS", [w(fs)]), rex(0x0F_A1), BASE).suffix(Q).pops(m64),
        inst("popw", fmt("ZO_GS", [w(gs)]), rex(0x66_0F_A9), BASE).pops(m16),
        inst("pop", fmt("ZO_GS", [w(gs)]), rex(0x0F_A9), BASE).suffix(Q).pops(m64),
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

fn far_transfers() -> Vec<Line> {
    let restored = writes(STATUS | DF);
    let far_return = |line: Line| line.pops(mem).unbounded().widths(WLQ).flow(Flow::Return);
    vec![
        inst("lcall", fmt("M", [r(far)]), rex(0xFF).digit(3), BASE).pushes(mem).unbounded().widths(WLQ).flow(Flow::Call).intel("call").intel("lcall"),
        inst("ljmp", fmt("M", [r(far)]), rex(0xFF).digit(5), BASE).widths(WLQ).flow(Flow::Jump).intel("jmp").intel("ljmp"),
        far_return(inst("lret", fmt("ZO", []), rex(0xCB), BASE)).intel("retf").intel_suffixes(&["w", "", "q"]),
        far_return(inst("lret", fmt("I", [r(uimm16)]), rex(0xCA).iw(), BASE)).intel("retf").intel_suffixes(&["w", "", "q"]),
        far_return(inst("iret", fmt("ZO", []), rex(0xCF), BASE)).flags(restored).intel_suffixes(&["", "d", "q"]),
        inst("sysret", fmt("ZO", []), rex(0x0F_07), BASE).implicit([r(counter), r(r11)])
            .widths(LQ).flags(restored).flow(Flow::Return).intel_suffixes(&["", "q"]),
    ]
}

fn ports() -> Vec<Line> {
    let string = |line: Line| line.widths(BWL).intel_suffixes(BWDQ).repeatable().reads(DF);
    vec![
        inst("in", fmt("I", [w(acc), r(uimm8)]), rex(0xE5).ib(), BASE).widths(BWL),
        inst("in", fmt("ZO", [w(acc), r(dx)]), rex(0xED), BASE).widths(BWL),
        inst("out", fmt("I", [r(uimm8), r(acc)]), rex(0xE7).ib(), BASE).widths(BWL),
        inst("out", fmt("ZO", [r(dx), r(acc)]), rex(0xEF), BASE).widths(BWL),
        string(inst("ins", fmt("ZO", [optional(w(at(rdi, mem))), optional(r(dx))]), rex(0x6D), BASE).implicit([rw(rdi)])),
        string(inst("outs", fmt("ZO", [optional(r(dx)), optional(r(at(rsi, mem)))]), rex(0x6F), BASE).implicit([rw(rsi)])),
    ]
}

fn privileged() -> Vec<Line> {
    vec![
        inst("mov", fmt("MR_CR", [w(r64), r(creg)]), rex(0x0F_20), BASE).suffix(Q).flags(defines_only(0)),
        inst("mov", fmt("MR_DR", [w(r64), r(dreg)]), rex(0x0F_21), BASE).suffix(Q).flags(defines_only(0)),
        inst("mov", fmt("RM_CR", [w(creg), r(r64)]), rex(0x0F_22), BASE).suffix(Q).flags(defines_only(0)),
        inst("mov", fmt("RM_DR", [w(dreg), r(r64)]), rex(0x0F_23), BASE).suffix(Q).flags(defines_only(0)),
        inst("cli", fmt("ZO", []), rex(0xFA), BASE),
        inst("sti", fmt("ZO", []), rex(0xFB), BASE),
        inst("hlt", fmt("ZO", []), rex(0xF4), BASE),
        inst("clts", fmt("ZO", []), rex(0x0F_06), BASE).implicit([rw(cr0)]),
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
fn xsave(mnemonic: &str, encoding: Encoding, feature: impl Into<Requirement> + Copy, effects: &[Operand]) -> Line {
    let area = Operand { ty: m512, ..effects[0] };
    let lines = [
        inst(mnemonic, fmt("M", [area]), encoding.clone(), feature),
        inst(format!("{mnemonic}64"), fmt("M", [area]), encoding.w1(), feature),
    ];
    // The x87 control and status words and MXCSR are parts of the state, and the mask can leave them out.
    let flags = if area.access == Access::Read { Flags { conditional: true, ..writes(X87_WORDS | MXCSR) } } else { reads(X87_WORDS | MXCSR) };
    Line::from_iter(lines).implicit([r(eax), r(edx)]).implicit(effects[1..].to_vec()).aligned().unbounded().without_rex2().intel_size(0).flags(flags)
}

fn saved_state() -> Vec<Line> {
    let legacy = |access: fn(Type) -> Operand| [sti.all(), mm.all(), xmm.numbered(0..16)].map(access);
    let extended = |area: Operand, access: fn(Type) -> Operand| {
        let files = [sti.all(), mm.all(), zmm.all(), k.all(), tmm.all(), r64.numbered(16..32)];
        [&[area][..], &files.map(access)].concat()
    };
    vec![
        // The last bytes of the area keep their values.
        inst("fxsave", fmt("M", [cw(bytes(512))]), rex(0x0F_AE).digit(0), FXSR).implicit(legacy(r)).aligned_to(16).reads(X87_WORDS | MXCSR),
        inst("fxsave64", fmt("M", [cw(bytes(512))]), rex(0x0F_AE).w1().digit(0), FXSR).implicit(legacy(r)).aligned_to(16).reads(X87_WORDS | MXCSR),
        inst("fxrstor", fmt("M", [r(bytes(512))]), rex(0x0F_AE).digit(1), FXSR).implicit(legacy(w)).aligned_to(16).writes(X87_WORDS | MXCSR),
        inst("fxrstor64", fmt("M", [r(bytes(512))]), rex(0x0F_AE).w1().digit(1), FXSR).implicit(legacy(w)).aligned_to(16).writes(X87_WORDS | MXCSR),
        inst("xgetbv", fmt("ZO", []), rex(0x0F_01_D0), XSAVE).implicit([w(eax), w(edx), r(ecx)]),
        inst("xsetbv", fmt("ZO", []), rex(0x0F_01_D1), XSAVE).implicit([r(eax), r(edx), r(ecx)]),
        inst("rdpkru", fmt("ZO", []), rex(0x0F_01_EE), PKU).implicit([w(eax), w(edx), r(ecx)]),
        inst("wrpkru", fmt("ZO", []), rex(0x0F_01_EF), PKU).implicit([r(eax), r(edx), r(ecx)]),
        inst("rdpid", fmt("M", [w(r64)]), rex(0xF3_0F_C7).digit(7), RDPID),
        xsave("xsave", rex(0x0F_AE).digit(4), XSAVE, &extended(rw(mem), r)),
        xsave("xsaveopt", rex(0x0F_AE).digit(6), XSAVEOPT, &extended(rw(mem), r)),
        xsave("xsavec", rex(0x0F_C7).digit(4), XSAVEC, &extended(w(mem), r)),
        xsave("xsaves", rex(0x0F_C7).digit(5), XSAVES, &extended(w(mem), r)),
        xsave("xrstor", rex(0x0F_AE).digit(5), XSAVE, &extended(r(mem), cw)),
        xsave("xrstors", rex(0x0F_C7).digit(3), XSAVES, &extended(r(mem), cw)),
    ]
}

fn caches_and_waiting() -> Vec<Line> {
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

fn shadow_stack() -> Vec<Line> {
    vec![
        inst("incsspd", fmt("M", [r(r32)]), rex(0xF3_0F_AE).digit(5), SHSTK),
        inst("incsspq", fmt("M", [r(r64)]), rex(0xF3_0F_AE).w1().digit(5), SHSTK),
        // Without a shadow stack these leave the register as it is.
        inst("rdsspd", fmt("M", [cw(r32)]), rex(0xF3_0F_1E).digit(1), SHSTK),
        inst("rdsspq", fmt("M", [cw(r64)]), rex(0xF3_0F_1E).w1().digit(1), SHSTK),
        inst("rstorssp", fmt("M", [rw(m64)]), rex(0xF3_0F_01).digit(5), SHSTK).aligned().flags(ARITHMETIC).intel_size(4),
        inst("saveprevssp", fmt("ZO", []), rex(0xF3_0F_01_EA), SHSTK).reads(CF),
    ]
}
