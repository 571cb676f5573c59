//! The general-purpose instructions, in the groups of the manual's first volume.

use crate::x64::dsl::*;

pub fn table() -> Vec<Line> {
    [data_transfer(), stack(), arithmetic(), shifts(), bits(), control_transfer(), strings(), miscellaneous()].concat()
}

fn data_transfer() -> Vec<Line> {
    vec![
        inst("mov", fmt("MR", [w(rm), r(reg)]), rex(0x89), BASE).widths(BWLQ),
        inst("mov", fmt("RM", [w(reg), r(rm)]), rex(0x8B), BASE).widths(BWLQ),
        inst("mov", fmt("OI", [w(r8), r(imm8)]), rex(0xB0).ib(), BASE).suffix(B),
        inst("mov", fmt("OI", [w(reg), r(imm)]), rex(0xB8).iz(), BASE).widths(&[W, L]),
        inst("mov", fmt("MI", [w(rm), r(imm)]), rex(0xC7).digit(0).iz(), BASE).widths(BWLQ),
        inst("movabs", fmt("OI", [w(r64), r(imm64)]), rex(0xB8).w1().io(), BASE).suffix(Q).spelling("movq").intel("movabs").in_both("mov"),
        inst("movabs", fmt("FD", [w(acc), r(moffs)]), rex(0xA1), BASE).widths(BWLQ).intel("movabs").intel("mov"),
        inst("movabs", fmt("TD", [w(moffs), r(acc)]), rex(0xA3), BASE).widths(BWLQ).intel("movabs").intel("mov"),
        inst("movsb", fmt("RM", [w(reg), r(rm8)]), rex(0x0F_BE), BASE).widths(WLQ).in_both("movsx"),
        inst("movsw", fmt("RM", [w(reg), r(rm16)]), rex(0x0F_BF), BASE).widths(LQ).in_both("movsx"),
        inst("movsl", fmt("RM", [w(r64), r(rm32)]), rex(0x63).w1(), BASE).always_suffixed(Q).in_both("movsxd").in_both("movsx"),
        inst("movzb", fmt("RM", [w(reg), r(rm8)]), rex(0x0F_B6), BASE).widths(WLQ).in_both("movzx"),
        inst("movzw", fmt("RM", [w(reg), r(rm16)]), rex(0x0F_B7), BASE).widths(LQ).in_both("movzx"),
        inst("movbe", fmt("RM", [w(reg), r(mem)]), rex(0x0F_38_F0), MOVBE).widths(WLQ),
        inst("movbe", fmt("MR", [w(mem), r(reg)]), rex(0x0F_38_F1), MOVBE).widths(WLQ),
        inst("movnti", fmt("MR", [w(mem), r(reg)]), rex(0x0F_C3), SSE2).widths(LQ),
        inst("cmov", fmt("RM", [cw(reg), r(rm)]), rex(0x0F_40), CMOV).conditions().widths(WLQ),
        inst("bswap", fmt("O", [rw(reg)]), rex(0x0F_C8), BASE).widths(LQ),

        // With the accumulator on both sides this would be `nop`, which does not clear the upper half of rax.
        inst("xchg", fmt("O", [rw(acc), rw(reg.except(rax))]), rex(0x90), BASE).widths(WLQ).notation(Notation::EitherOrder),
        inst("xchg", fmt("RM", [rw(reg), rw(reg)]), rex(0x87), BASE).widths(BWLQ),
        inst("xchg", fmt("MR", [rw(mem), rw(reg)]), rex(0x87), BASE).widths(BWLQ).lockable().notation(Notation::EitherOrder),
        inst("xadd", fmt("MR", [rw(rm), rw(reg)]), rex(0x0F_C1), BASE).widths(BWLQ).lockable().flags(ARITHMETIC),
        inst("cmpxchg", fmt("MR", [rw(rm), r(reg)]), rex(0x0F_B1), BASE).implicit([rw(acc)]).widths(BWLQ).lockable().flags(ARITHMETIC),
        inst("cmpxchg8b", fmt("M", [rw(m64)]), rex(0x0F_C7).digit(1), CX8).implicit([rw(eax), rw(edx), r(ebx), r(ecx)]).lockable().writes(ZF),
        inst("cmpxchg16b", fmt("M", [rw(m128)]), rex(0x0F_C7).w1().digit(1), CX16).implicit([rw(rax), rw(rdx), r(rbx), r(rcx)]).lockable().writes(ZF),

        inst("cbtw", fmt("ZO", []), rex(0x66_98), BASE).implicit([rw(ax)]).in_both("cbw"),
        inst("cwtl", fmt("ZO", []), rex(0x98), BASE).implicit([rw(eax)]).in_both("cwde"),
        inst("cltq", fmt("ZO", []), rex(0x98).w1(), BASE).implicit([rw(rax)]).in_both("cdqe"),
        inst("cwtd", fmt("ZO", []), rex(0x66_99), BASE).implicit([w(dx), r(ax)]).in_both("cwd"),
        inst("cltd", fmt("ZO", []), rex(0x99), BASE).implicit([w(edx), r(eax)]).in_both("cdq"),
        inst("cqto", fmt("ZO", []), rex(0x99).w1(), BASE).implicit([w(rdx), r(rax)]).in_both("cqo"),
    ]
}

/// The stack instructions are 64 bits wide without REX.W, and that is the width of a mnemonic without a suffix.
fn stack() -> Vec<Line> {
    let all_flags = STATUS | DF;
    vec![
        inst("push", fmt("O", [r(r16)]), rex(0x66_50), BASE).suffix(W).pushes(m16),
        inst("push", fmt("O", [r(r64)]), rex(0x50), BASE).suffix(Q).pushes(m64),
        inst("push", fmt("M", [r(rm16)]), rex(0x66_FF).digit(6), BASE).always_suffixed(W).pushes(m16),
        inst("push", fmt("M", [r(rm64)]), rex(0xFF).digit(6), BASE).suffix(Q).default_64().pushes(m64),
        inst("pushw", fmt("I", [sxw(imm8)]), rex(0x66_6A).ib(), BASE).pushes(m16),
        inst("pushw", fmt("I", [r(imm16)]), rex(0x66_68).iw(), BASE).pushes(m16),
        inst("push", fmt("I", [sxq(imm8)]), rex(0x6A).ib(), BASE).suffix(Q).pushes(m64),
        inst("push", fmt("I", [sxq(imm32)]), rex(0x68).id(), BASE).suffix(Q).pushes(m64),
        inst("pop", fmt("O", [w(r16)]), rex(0x66_58), BASE).suffix(W).pops(m16),
        inst("pop", fmt("O", [w(r64)]), rex(0x58), BASE).suffix(Q).pops(m64),
        inst("pop", fmt("M", [w(rm16)]), rex(0x66_8F).digit(0), BASE).always_suffixed(W).pops(m16),
        inst("pop", fmt("M", [w(rm64)]), rex(0x8F).digit(0), BASE).suffix(Q).default_64().pops(m64),
        inst("pushfw", fmt("ZO", []), rex(0x66_9C), BASE).pushes(m16).reads(all_flags),
        inst("pushf", fmt("ZO", []), rex(0x9C), BASE).suffix(Q).pushes(m64).reads(all_flags).intel("pushfq").intel("pushf"),
        inst("popfw", fmt("ZO", []), rex(0x66_9D), BASE).pops(m16).writes(all_flags),
        inst("popf", fmt("ZO", []), rex(0x9D), BASE).suffix(Q).pops(m64).writes(all_flags).intel("popfq").intel("popf"),
        inst("enter", fmt("II", [r(uimm16), r(uimm8)]), rex(0xC8).iw().ib(), BASE)
            .implicit([rw(rsp), rw(rbp), rw(at(rsp, m64))]).unbounded().notation(Notation::ManualOrder).spelling("enterq"),
        inst("leave", fmt("ZO", []), rex(0xC9), BASE).implicit([w(rsp), rw(rbp), r(at(rbp, m64))]).spelling("leaveq"),
    ]
}

/// The eight operations that share one pattern of opcodes, by their number in it.
#[track_caller]
fn binary(mnemonic: &str, number: u8, destination: fn(Type) -> Operand, flags: Flags) -> Line {
    let opcode = u64::from(number) << 3;
    let lockable = |line: Line| if destination(rm).access == Access::Read { line } else { line.lockable() };
    let lines = [
        lockable(inst(mnemonic, fmt("MI", [destination(rm), sx(imm8)]), rex(0x83).digit(number).ib(), BASE).widths(WLQ)),
        inst(mnemonic, fmt("I", [destination(acc), r(imm)]), rex(opcode + 5).iz(), BASE).widths(BWLQ),
        lockable(inst(mnemonic, fmt("MI", [destination(rm), r(imm)]), rex(0x81).digit(number).iz(), BASE).widths(BWLQ)),
        lockable(inst(mnemonic, fmt("MR", [destination(rm), r(reg)]), rex(opcode + 1), BASE).widths(BWLQ)),
        inst(mnemonic, fmt("RM", [destination(reg), r(rm)]), rex(opcode + 3), BASE).widths(BWLQ),
    ];
    Line::from_iter(lines).flags(flags)
}

/// Multiplication and division. The other operand and the result are in ax for bytes, and in rdx and rax for the rest.
#[track_caller]
fn widening(mnemonic: &str, digit: u8, high: fn(Type) -> Operand, flags: Flags) -> Line {
    Line::from_iter([
        inst(mnemonic, fmt("M", [r(rm)]), rex(0xF7).digit(digit), BASE).implicit([rw(ax)]).widths(&[B]).flags(flags),
        inst(mnemonic, fmt("M", [r(rm)]), rex(0xF7).digit(digit), BASE).implicit([rw(acc), high(acc_high)]).widths(WLQ).flags(flags),
    ])
}

fn arithmetic() -> Vec<Line> {
    vec![
        binary("add", 0, rw, ARITHMETIC),
        binary("or", 1, rw, LOGIC),
        binary("adc", 2, rw, ARITHMETIC.reads(CF)),
        binary("sbb", 3, rw, ARITHMETIC.reads(CF)).cancels(),
        binary("and", 4, rw, LOGIC),
        binary("sub", 5, rw, ARITHMETIC).cancels(),
        binary("xor", 6, rw, LOGIC).cancels(),
        binary("cmp", 7, r, ARITHMETIC),
        widening("mul", 4, w, PRODUCT),
        widening("imul", 5, w, PRODUCT),
        widening("div", 6, rw, defines_only(0)),
        widening("idiv", 7, rw, defines_only(0)),
        inst("imul", fmt("RM", [rw(reg), r(rm)]), rex(0x0F_AF), BASE).widths(WLQ).flags(PRODUCT),
        inst("imul", fmt("RMI", [w(reg), r(rm), sx(imm8)]), rex(0x6B).ib(), BASE).widths(WLQ).flags(PRODUCT).notation(Notation::DestinationIsSource),
        inst("imul", fmt("RMI", [w(reg), r(rm), r(imm)]), rex(0x69).iz(), BASE).widths(WLQ).flags(PRODUCT).notation(Notation::DestinationIsSource),
        inst("inc", fmt("M", [rw(rm)]), rex(0xFF).digit(0), BASE).widths(BWLQ).lockable().writes(STATUS & !CF),
        inst("dec", fmt("M", [rw(rm)]), rex(0xFF).digit(1), BASE).widths(BWLQ).lockable().writes(STATUS & !CF),
        inst("not", fmt("M", [rw(rm)]), rex(0xF7).digit(2), BASE).widths(BWLQ).lockable(),
        inst("neg", fmt("M", [rw(rm)]), rex(0xF7).digit(3), BASE).widths(BWLQ).lockable().flags(ARITHMETIC),
        inst("adcx", fmt("RM", [rw(reg), r(rm)]), rex(0x66_0F_38_F6), ADX).widths(LQ).updates(CF),
        inst("adox", fmt("RM", [rw(reg), r(rm)]), rex(0xF3_0F_38_F6), ADX).widths(LQ).updates(OF),
    ]
}

/// A shift or rotation by one, by an immediate and by cl.
#[track_caller]
fn by_count(mnemonic: &str, digit: u8, flags: Flags) -> Line {
    let lines = [
        inst(mnemonic, fmt("M1", [rw(rm), optional(r(one))]), rex(0xD1).digit(digit), BASE).flags(flags.by_one()),
        inst(mnemonic, fmt("MI", [rw(rm), r(uimm8)]), rex(0xC1).digit(digit).ib(), BASE).flags(flags.by_any_count()),
        inst(mnemonic, fmt("MC", [rw(rm), r(cl)]), rex(0xD3).digit(digit), BASE).flags(flags.by_any_count()),
    ];
    Line::from_iter(lines).widths(BWLQ)
}

fn shifts() -> Vec<Line> {
    vec![
        by_count("rol", 0, writes(CF)),
        by_count("ror", 1, writes(CF)),
        by_count("rcl", 2, writes(CF).reads(CF)),
        by_count("rcr", 3, writes(CF).reads(CF)),
        by_count("shl", 4, SHIFT).synonyms(&["sal"]),
        by_count("shr", 5, SHIFT),
        by_count("sar", 7, SHIFT),
        inst("shld", fmt("MRI", [rw(rm), r(reg), r(uimm8)]), rex(0x0F_A4).ib(), BASE).widths(WLQ).flags(SHIFT.by_any_count()),
        inst("shld", fmt("MRC", [rw(rm), r(reg), optional(r(cl))]), rex(0x0F_A5), BASE).widths(WLQ).flags(SHIFT.by_any_count()),
        inst("shrd", fmt("MRI", [rw(rm), r(reg), r(uimm8)]), rex(0x0F_AC).ib(), BASE).widths(WLQ).flags(SHIFT.by_any_count()),
        inst("shrd", fmt("MRC", [rw(rm), r(reg), optional(r(cl))]), rex(0x0F_AD), BASE).widths(WLQ).flags(SHIFT.by_any_count()),
    ]
}

fn bits() -> Vec<Line> {
    let tested = writes(CF).undefines(PF | AF | SF | OF);
    vec![
        // A bit number in a register reaches beyond the memory operand.
        inst("bt", fmt("MR", [r(rm), r(reg)]), rex(0x0F_A3), BASE).widths(WLQ).unbounded().flags(tested),
        inst("bts", fmt("MR", [rw(rm), r(reg)]), rex(0x0F_AB), BASE).widths(WLQ).unbounded().lockable().flags(tested),
        inst("btr", fmt("MR", [rw(rm), r(reg)]), rex(0x0F_B3), BASE).widths(WLQ).unbounded().lockable().flags(tested),
        inst("btc", fmt("MR", [rw(rm), r(reg)]), rex(0x0F_BB), BASE).widths(WLQ).unbounded().lockable().flags(tested),
        inst("bt", fmt("MI", [r(rm), r(uimm8)]), rex(0x0F_BA).digit(4).ib(), BASE).widths(WLQ).flags(tested),
        inst("bts", fmt("MI", [rw(rm), r(uimm8)]), rex(0x0F_BA).digit(5).ib(), BASE).widths(WLQ).lockable().flags(tested),
        inst("btr", fmt("MI", [rw(rm), r(uimm8)]), rex(0x0F_BA).digit(6).ib(), BASE).widths(WLQ).lockable().flags(tested),
        inst("btc", fmt("MI", [rw(rm), r(uimm8)]), rex(0x0F_BA).digit(7).ib(), BASE).widths(WLQ).lockable().flags(tested),
        inst("bsf", fmt("RM", [cw(reg), r(rm)]), rex(0x0F_BC), BASE).widths(WLQ).flags(defines_only(ZF)),
        inst("bsr", fmt("RM", [cw(reg), r(rm)]), rex(0x0F_BD), BASE).widths(WLQ).flags(defines_only(ZF)),
        inst("popcnt", fmt("RM", [w(reg), r(rm)]), rex(0xF3_0F_B8), POPCNT).widths(WLQ).flags(ARITHMETIC),
        inst("set", fmt("M", [w(rm8)]), rex(0x0F_90).digit(0), BASE).conditions(),
        inst("test", fmt("I", [r(acc), r(imm)]), rex(0xA9).iz(), BASE).widths(BWLQ).flags(LOGIC),
        inst("test", fmt("MI", [r(rm), r(imm)]), rex(0xF7).digit(0).iz(), BASE).widths(BWLQ).flags(LOGIC),
        inst("test", fmt("MR", [r(rm), r(reg)]), rex(0x85), BASE).widths(BWLQ).flags(LOGIC).notation(Notation::EitherOrder),
        // The suffix of `crc32` is the width of its source.
        inst("crc32", fmt("RM", [rw(r32), r(rm)]), rex(0xF2_0F_38_F1), SSE4_2).widths(BWL),
        inst("crc32", fmt("RM_Q", [rw(r64), r(rm8)]), rex(0xF2_0F_38_F0).w1(), SSE4_2).suffix(B),
        inst("crc32", fmt("RM", [rw(r64), r(rm64)]), rex(0xF2_0F_38_F1).w1(), SSE4_2).suffix(Q),
    ]
}

fn control_transfer() -> Vec<Line> {
    vec![
        inst("jmp", fmt("D8", [r(rel8)]), rex(0xEB).cb(), BASE).flow(Flow::Jump).spelling("jmpq"),
        inst("jmp", fmt("D32", [r(rel32)]), rex(0xE9).cd(), BASE).flow(Flow::Jump).spelling("jmpq"),
        inst("jmp", fmt("M", [r(rm64)]), rex(0xFF).digit(4), BASE).suffix(Q).default_64().notrack().flow(Flow::Jump),
        inst("j", fmt("D8", [r(rel8)]), rex(0x70).cb(), BASE).conditions().flow(Flow::Branch),
        inst("j", fmt("D32", [r(rel32)]), rex(0x0F_80).cd(), BASE).conditions().flow(Flow::Branch),
        inst("jecxz", fmt("D8", [r(rel8)]), rex(0x67_E3).cb(), BASE).implicit([r(ecx)]).flow(Flow::Branch),
        inst("jrcxz", fmt("D8", [r(rel8)]), rex(0xE3).cb(), BASE).implicit([r(rcx)]).flow(Flow::Branch),
        inst("loop", fmt("D8", [r(rel8)]), rex(0xE2).cb(), BASE).implicit([rw(rcx)]).flow(Flow::Branch),
        inst("loope", fmt("D8", [r(rel8)]), rex(0xE1).cb(), BASE).implicit([rw(rcx)]).reads(ZF).flow(Flow::Branch).synonyms(&["loopz"]),
        inst("loopne", fmt("D8", [r(rel8)]), rex(0xE0).cb(), BASE).implicit([rw(rcx)]).reads(ZF).flow(Flow::Branch).synonyms(&["loopnz"]),
        inst("call", fmt("D32", [r(rel32)]), rex(0xE8).cd(), BASE).suffix(Q).pushes(m64).flow(Flow::Call),
        inst("call", fmt("M", [r(rm64)]), rex(0xFF).digit(2), BASE).suffix(Q).default_64().notrack().pushes(m64).flow(Flow::Call),
        inst("ret", fmt("ZO", []), rex(0xC3), BASE).suffix(Q).pops(m64).flow(Flow::Return),
        inst("ret", fmt("I", [r(uimm16)]), rex(0xC2).iw(), BASE).suffix(Q).pops(m64).flow(Flow::Return),
        // AMD's processors pop two bytes here. Intel's ignore the prefix.
        inst("retw", fmt("ZO", []), rex(0x66_C3), BASE).pops(m64).flow(Flow::Return),
        inst("retw", fmt("I", [r(uimm16)]), rex(0x66_C2).iw(), BASE).pops(m64).flow(Flow::Return),
        inst("int1", fmt("ZO", []), rex(0xF1), BASE).flow(Flow::Interrupt),
        inst("int3", fmt("ZO", []), rex(0xCC), BASE).flow(Flow::Interrupt),
        inst("int", fmt("I", [r(uimm8)]), rex(0xCD).ib(), BASE).flow(Flow::Interrupt),
        inst("syscall", fmt("ZO", []), rex(0x0F_05), BASE).implicit([w(rcx), w(r11)]).updates(STATUS | DF).flow(Flow::Interrupt),
        inst("ud1", fmt("RM", [r(reg), r(reg.or(address))]), rex(0x0F_B9), BASE).widths(WLQ).flow(Flow::Fault),
        inst("ud2", fmt("ZO", []), rex(0x0F_0B), BASE).flow(Flow::Fault).spelling("ud2a"),
        // These are no-operations on processors without branch tracking, so compilers emit them for every target.
        inst("endbr32", fmt("ZO", []), rex(0xF3_0F_1E_FB), BASE),
        inst("endbr64", fmt("ZO", []), rex(0xF3_0F_1E_FA), BASE),
    ]
}

fn strings() -> Vec<Line> {
    let (source, destination) = (at(rsi, mem), at(rdi, mem));
    let lines = [
        inst("movs", fmt("ZO", [optional(w(destination)), optional(r(source))]), rex(0xA5), BASE).implicit([rw(rdi), rw(rsi)]).reads(DF),
        inst("cmps", fmt("ZO", [optional(r(source)), optional(r(destination))]), rex(0xA7), BASE).implicit([rw(rdi), rw(rsi)]).flags(ARITHMETIC.reads(DF)),
        inst("stos", fmt("ZO", [optional(w(destination)), optional(r(acc))]), rex(0xAB), BASE).implicit([rw(rdi)]).reads(DF),
        inst("lods", fmt("ZO", [optional(w(acc)), optional(r(source))]), rex(0xAD), BASE).implicit([rw(rsi)]).reads(DF),
        inst("scas", fmt("ZO", [optional(r(acc)), optional(r(destination))]), rex(0xAF), BASE).implicit([rw(rdi)]).flags(ARITHMETIC.reads(DF)),
    ];
    lines.map(|line| line.widths(BWLQ).intel_suffixes(BWDQ).repeatable()).into()
}

fn miscellaneous() -> Vec<Line> {
    vec![
        inst("clc", fmt("ZO", []), rex(0xF8), BASE).writes(CF),
        inst("stc", fmt("ZO", []), rex(0xF9), BASE).writes(CF),
        inst("cmc", fmt("ZO", []), rex(0xF5), BASE).updates(CF),
        inst("cld", fmt("ZO", []), rex(0xFC), BASE).writes(DF),
        inst("std", fmt("ZO", []), rex(0xFD), BASE).writes(DF),
        inst("lahf", fmt("ZO", []), rex(0x9F), SAHF).implicit([w(ax)]).reads(STATUS & !OF),
        inst("sahf", fmt("ZO", []), rex(0x9E), SAHF).implicit([r(ax)]).writes(STATUS & !OF),
        inst("lea", fmt("RM", [w(reg), r(address)]), rex(0x8D), BASE).widths(WLQ),
        inst("nop", fmt("ZO", []), rex(0x90), BASE),
        inst("nop", fmt("M", [r(reg.or(address))]), rex(0x0F_1F).digit(0), BASE).widths(WLQ),
        inst("pause", fmt("ZO", []), rex(0xF3_90), BASE).intel("pause").in_both("rep nop"),
        inst("xlatb", fmt("ZO", []), rex(0xD7), BASE).implicit([rw(al), r(rbx), r(at(rbx, m8))]).unbounded().intel("xlatb").in_both("xlat"),
        inst("cpuid", fmt("ZO", []), rex(0x0F_A2), BASE).implicit([rw(eax), rw(ecx), w(edx), w(ebx)]),
        inst("rdtsc", fmt("ZO", []), rex(0x0F_31), BASE).implicit([w(eax), w(edx)]),
        inst("rdtscp", fmt("ZO", []), rex(0x0F_01_F9), RDTSCP).implicit([w(eax), w(edx), w(ecx)]),
        inst("rdrand", fmt("M", [w(reg)]), rex(0x0F_C7).digit(6), RDRAND).widths(WLQ).flags(ARITHMETIC),
        inst("rdseed", fmt("M", [w(reg)]), rex(0x0F_C7).digit(7), RDSEED).widths(WLQ).flags(ARITHMETIC),
        inst("lfence", fmt("ZO", []), rex(0x0F_AE_E8), SSE2),
        inst("mfence", fmt("ZO", []), rex(0x0F_AE_F0), SSE2),
        inst("sfence", fmt("ZO", []), rex(0x0F_AE_F8), SSE),
        inst("prefetchnta", fmt("M", [r(address)]), rex(0x0F_18).digit(0), SSE),
        inst("prefetcht0", fmt("M", [r(address)]), rex(0x0F_18).digit(1), SSE),
        inst("prefetcht1", fmt("M", [r(address)]), rex(0x0F_18).digit(2), SSE),
        inst("prefetcht2", fmt("M", [r(address)]), rex(0x0F_18).digit(3), SSE),
        inst("prefetch", fmt("M", [r(address)]), rex(0x0F_0D).digit(0), PREFETCHW),
        inst("prefetchw", fmt("M", [r(address)]), rex(0x0F_0D).digit(1), PREFETCHW),
    ]
}
