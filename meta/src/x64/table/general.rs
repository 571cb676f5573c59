//! The general-purpose instructions, in the groups of the manual's first volume.

use crate::x64::dsl::*;

pub fn table() -> Vec<Definition> {
    [data_transfer(), stack(), arithmetic(), shifts(), bits(), control_transfer(), strings(), miscellaneous()].concat()
}

fn data_transfer() -> Vec<Definition> {
    vec![
        inst("mov", fmt("MR", [w(rm), r(reg)]), rex(0x89), BASE).widths(BWLQ),
        inst("mov", fmt("RM", [w(reg), r(rm)]), rex(0x8B), BASE).widths(BWLQ),
        inst("movb", fmt("OI", [w(r8), r(imm8)]), rex(0xB0).ib(), BASE).also("mov"),
        inst("mov", fmt("OI", [w(reg), r(imm)]), rex(0xB8).iz(), BASE).widths(&[Width::W, Width::L]),
        inst("mov", fmt("MI", [w(rm), r(imm)]), rex(0xC7).digit(0).iz(), BASE).widths(BWLQ),
        inst("movabsq", fmt("OI", [w(r64), r(imm64)]), rex(0xB8).w1().io(), BASE).also("movabs").also("movq").also("mov").intel("movabs").intel("mov"),
        inst("movabs", fmt("FD", [w(acc), r(moffs)]), rex(0xA1), BASE).widths(BWLQ).intel("movabs").intel("mov"),
        inst("movabs", fmt("TD", [w(moffs), r(acc)]), rex(0xA3), BASE).widths(BWLQ).intel("movabs").intel("mov"),
        inst("movsb", fmt("RM", [w(reg), r(rm8)]), rex(0x0F_BE), BASE).widths(WLQ).also("movsx").intel("movsx"),
        inst("movsw", fmt("RM", [w(reg), r(rm16)]), rex(0x0F_BF), BASE).widths(LQ).also("movsx").intel("movsx"),
        inst("movslq", fmt("RM", [w(r64), r(rm32)]), rex(0x63).w1(), BASE).also("movsxd").also("movsx").intel("movsxd").intel("movsx"),
        inst("movzb", fmt("RM", [w(reg), r(rm8)]), rex(0x0F_B6), BASE).widths(WLQ).also("movzx").intel("movzx"),
        inst("movzw", fmt("RM", [w(reg), r(rm16)]), rex(0x0F_B7), BASE).widths(LQ).also("movzx").intel("movzx"),
        inst("movbe", fmt("RM", [w(reg), r(mem)]), rex(0x0F_38_F0), MOVBE).widths(WLQ),
        inst("movbe", fmt("MR", [w(mem), r(reg)]), rex(0x0F_38_F1), MOVBE).widths(WLQ),
        inst("movnti", fmt("MR", [w(mem), r(reg)]), rex(0x0F_C3), SSE2).widths(LQ),
        inst("cmov", fmt("RM", [cw(reg), r(rm)]), rex(0x0F_40), CMOV).conditions().widths(WLQ),
        inst("bswap", fmt("O", [rw(reg)]), rex(0x0F_C8), BASE).widths(LQ),

        // With the accumulator on both sides this would be `nop`, which does not clear the upper half of rax.
        inst("xchg", fmt("O", [rw(acc), rw(reg.only(!1))]), rex(0x90), BASE).widths(WLQ).notation(Notation::EitherOrder),
        inst("xchg", fmt("RM", [rw(reg), rw(reg)]), rex(0x87), BASE).widths(BWLQ),
        inst("xchg", fmt("MR", [rw(mem), rw(reg)]), rex(0x87), BASE).widths(BWLQ).lockable().notation(Notation::EitherOrder),
        inst("xadd", fmt("MR", [rw(rm), rw(reg)]), rex(0x0F_C1), BASE).widths(BWLQ).lockable().flags(ARITHMETIC),
        inst("cmpxchg", fmt("MR", [rw(rm), r(reg)]), rex(0x0F_B1), BASE).implicit([rw(acc)]).widths(BWLQ).lockable().flags(ARITHMETIC),
        inst("cmpxchg8b", fmt("M", [rw(m64)]), rex(0x0F_C7).digit(1), CX8).implicit([rw(eax), rw(edx), r(ebx), r(ecx)]).lockable().flags(writes(ZF)),
        inst("cmpxchg16b", fmt("M", [rw(m128)]), rex(0x0F_C7).w1().digit(1), CX16).implicit([rw(rax), rw(rdx), r(rbx), r(rcx)]).lockable().flags(writes(ZF)),

        inst("cbtw", fmt("ZO", []), rex(0x66_98), BASE).implicit([rw(ax)]).also("cbw").intel("cbw"),
        inst("cwtl", fmt("ZO", []), rex(0x98), BASE).implicit([rw(eax)]).also("cwde").intel("cwde"),
        inst("cltq", fmt("ZO", []), rex(0x98).w1(), BASE).implicit([rw(rax)]).also("cdqe").intel("cdqe"),
        inst("cwtd", fmt("ZO", []), rex(0x66_99), BASE).implicit([w(dx), r(ax)]).also("cwd").intel("cwd"),
        inst("cltd", fmt("ZO", []), rex(0x99), BASE).implicit([w(edx), r(eax)]).also("cdq").intel("cdq"),
        inst("cqto", fmt("ZO", []), rex(0x99).w1(), BASE).implicit([w(rdx), r(rax)]).also("cqo").intel("cqo"),
    ]
}

/// The stack instructions are 64 bits wide without REX.W, and that is the width of a mnemonic without a suffix.
fn stack() -> Vec<Definition> {
    let all_flags = STATUS | DF;
    vec![
        inst("pushw", fmt("O", [r(r16)]), rex(0x66_50), BASE).pushes(m16).also("push"),
        inst("pushq", fmt("O", [r(r64)]), rex(0x50), BASE).pushes(m64).also("push"),
        inst("pushw", fmt("M", [r(rm16)]), rex(0x66_FF).digit(6), BASE).pushes(m16).intel("push"),
        inst("pushq", fmt("M", [r(rm64)]), rex(0xFF).digit(6), BASE).pushes(m64).also("push"),
        inst("pushw", fmt("I", [sxw(imm8)]), rex(0x66_6A).ib(), BASE).pushes(m16),
        inst("pushw", fmt("I", [r(imm16)]), rex(0x66_68).iw(), BASE).pushes(m16),
        inst("pushq", fmt("I", [sxq(imm8)]), rex(0x6A).ib(), BASE).pushes(m64).also("push"),
        inst("pushq", fmt("I", [sxq(imm32)]), rex(0x68).id(), BASE).pushes(m64).also("push"),
        inst("popw", fmt("O", [w(r16)]), rex(0x66_58), BASE).pops(m16).also("pop"),
        inst("popq", fmt("O", [w(r64)]), rex(0x58), BASE).pops(m64).also("pop"),
        inst("popw", fmt("M", [w(rm16)]), rex(0x66_8F).digit(0), BASE).pops(m16).intel("pop"),
        inst("popq", fmt("M", [w(rm64)]), rex(0x8F).digit(0), BASE).pops(m64).also("pop"),
        inst("pushfw", fmt("ZO", []), rex(0x66_9C), BASE).pushes(m16).flags(reads(all_flags)),
        inst("pushfq", fmt("ZO", []), rex(0x9C), BASE).pushes(m64).flags(reads(all_flags)).also("pushf").intel("pushfq").intel("pushf"),
        inst("popfw", fmt("ZO", []), rex(0x66_9D), BASE).pops(m16).flags(writes(all_flags)),
        inst("popfq", fmt("ZO", []), rex(0x9D), BASE).pops(m64).flags(writes(all_flags)).also("popf").intel("popfq").intel("popf"),
        inst("enter", fmt("II", [r(uimm16), r(uimm8)]), rex(0xC8).iw().ib(), BASE).implicit([rw(rsp), rw(rbp), rw(at(rsp, m64))]).unbounded().notation(Notation::ManualOrder).also("enterq"),
        inst("leave", fmt("ZO", []), rex(0xC9), BASE).implicit([w(rsp), rw(rbp), r(at(rbp, m64))]).also("leaveq"),
    ]
}

/// The eight operations that share one pattern of opcodes, by their number in it.
#[track_caller]
fn binary(mnemonic: &str, number: u8, destination: fn(Type) -> Operand, flags: Flags) -> Vec<Definition> {
    let opcode = u64::from(number) << 3;
    let lockable = |line: Definition| if destination(rm).access == Access::Read { line } else { line.lockable() };
    let lines = [
        lockable(inst(mnemonic, fmt("MI", [destination(rm), sx(imm8)]), rex(0x83).digit(number).ib(), BASE).widths(WLQ)),
        inst(mnemonic, fmt("I", [destination(acc), r(imm)]), rex(opcode + 5).iz(), BASE).widths(BWLQ),
        lockable(inst(mnemonic, fmt("MI", [destination(rm), r(imm)]), rex(0x81).digit(number).iz(), BASE).widths(BWLQ)),
        lockable(inst(mnemonic, fmt("MR", [destination(rm), r(reg)]), rex(opcode + 1), BASE).widths(BWLQ)),
        inst(mnemonic, fmt("RM", [destination(reg), r(rm)]), rex(opcode + 3), BASE).widths(BWLQ),
    ];
    lines.map(|line| line.flags(flags)).into()
}

/// Multiplication and division, whose other operand and result are ax for bytes and the pair of rdx and rax else.
#[track_caller]
fn widening(mnemonic: &str, digit: u8, high: fn(Type) -> Operand, flags: Flags) -> Vec<Definition> {
    vec![
        inst(mnemonic, fmt("M", [r(rm)]), rex(0xF7).digit(digit), BASE).implicit([rw(ax)]).widths(&[Width::B]).flags(flags),
        inst(mnemonic, fmt("M", [r(rm)]), rex(0xF7).digit(digit), BASE).implicit([rw(acc), high(acc_high)]).widths(WLQ).flags(flags),
    ]
}

fn arithmetic() -> Vec<Definition> {
    [
        binary("add", 0, rw, ARITHMETIC),
        binary("or", 1, rw, LOGIC),
        binary("adc", 2, rw, ARITHMETIC.reads(CF)),
        binary("sbb", 3, rw, ARITHMETIC.reads(CF)),
        binary("and", 4, rw, LOGIC),
        binary("sub", 5, rw, ARITHMETIC),
        binary("xor", 6, rw, LOGIC),
        binary("cmp", 7, r, ARITHMETIC),
        widening("mul", 4, w, PRODUCT),
        widening("imul", 5, w, PRODUCT),
        widening("div", 6, rw, defines_only(0)),
        widening("idiv", 7, rw, defines_only(0)),
        vec![
            inst("imul", fmt("RM", [rw(reg), r(rm)]), rex(0x0F_AF), BASE).widths(WLQ).flags(PRODUCT),
            inst("imul", fmt("RMI", [w(reg), r(rm), sx(imm8)]), rex(0x6B).ib(), BASE).widths(WLQ).flags(PRODUCT).notation(Notation::DestinationIsSource),
            inst("imul", fmt("RMI", [w(reg), r(rm), r(imm)]), rex(0x69).iz(), BASE).widths(WLQ).flags(PRODUCT).notation(Notation::DestinationIsSource),
            inst("inc", fmt("M", [rw(rm)]), rex(0xFF).digit(0), BASE).widths(BWLQ).lockable().flags(writes(STATUS & !CF)),
            inst("dec", fmt("M", [rw(rm)]), rex(0xFF).digit(1), BASE).widths(BWLQ).lockable().flags(writes(STATUS & !CF)),
            inst("not", fmt("M", [rw(rm)]), rex(0xF7).digit(2), BASE).widths(BWLQ).lockable(),
            inst("neg", fmt("M", [rw(rm)]), rex(0xF7).digit(3), BASE).widths(BWLQ).lockable().flags(ARITHMETIC),
            inst("adcx", fmt("RM", [rw(reg), r(rm)]), rex(0x66_0F_38_F6), ADX).widths(LQ).flags(writes(CF).reads(CF)),
            inst("adox", fmt("RM", [rw(reg), r(rm)]), rex(0xF3_0F_38_F6), ADX).widths(LQ).flags(writes(OF).reads(OF)),
        ],
    ]
    .concat()
}

/// A shift or rotation by one, by an immediate and by cl.
#[track_caller]
fn by_count(mnemonic: &str, synonyms: &'static [&str], digit: u8, flags: Flags) -> Vec<Definition> {
    let lines = [
        inst(mnemonic, fmt("M1", [rw(rm), optional(r(one))]), rex(0xD1).digit(digit), BASE).flags(flags.by_one()),
        inst(mnemonic, fmt("MI", [rw(rm), r(uimm8)]), rex(0xC1).digit(digit).ib(), BASE).flags(flags.by_any_count()),
        inst(mnemonic, fmt("MC", [rw(rm), r(cl)]), rex(0xD3).digit(digit), BASE).flags(flags.by_any_count()),
    ];
    lines.map(|line| line.widths(BWLQ).synonyms(synonyms)).into()
}

fn shifts() -> Vec<Definition> {
    [
        by_count("rol", &[], 0, writes(CF)),
        by_count("ror", &[], 1, writes(CF)),
        by_count("rcl", &[], 2, writes(CF).reads(CF)),
        by_count("rcr", &[], 3, writes(CF).reads(CF)),
        by_count("shl", &["sal"], 4, SHIFT),
        by_count("shr", &[], 5, SHIFT),
        by_count("sar", &[], 7, SHIFT),
        vec![
            inst("shld", fmt("MRI", [rw(rm), r(reg), r(uimm8)]), rex(0x0F_A4).ib(), BASE).widths(WLQ).flags(SHIFT.by_any_count()),
            inst("shld", fmt("MRC", [rw(rm), r(reg), optional(r(cl))]), rex(0x0F_A5), BASE).widths(WLQ).flags(SHIFT.by_any_count()),
            inst("shrd", fmt("MRI", [rw(rm), r(reg), r(uimm8)]), rex(0x0F_AC).ib(), BASE).widths(WLQ).flags(SHIFT.by_any_count()),
            inst("shrd", fmt("MRC", [rw(rm), r(reg), optional(r(cl))]), rex(0x0F_AD), BASE).widths(WLQ).flags(SHIFT.by_any_count()),
        ],
    ]
    .concat()
}

fn bits() -> Vec<Definition> {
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
        inst("crc32b", fmt("RM_Q", [rw(r64), r(rm8)]), rex(0xF2_0F_38_F0).w1(), SSE4_2).also("crc32"),
        inst("crc32q", fmt("RM", [rw(r64), r(rm64)]), rex(0xF2_0F_38_F1).w1(), SSE4_2).also("crc32"),
    ]
}

fn control_transfer() -> Vec<Definition> {
    vec![
        inst("jmp", fmt("D8", [r(rel8)]), rex(0xEB).cb(), BASE).flow(Flow::Jump).also("jmpq"),
        inst("jmp", fmt("D32", [r(rel32)]), rex(0xE9).cd(), BASE).flow(Flow::Jump).also("jmpq"),
        inst("jmpq", fmt("M", [r(rm64)]), rex(0xFF).digit(4), BASE).flow(Flow::Jump).also("jmp"),
        inst("notrack jmpq", fmt("M", [r(rm64)]), rex(0x3E_FF).digit(4), BASE).flow(Flow::Jump).also("notrack jmp"),
        inst("j", fmt("D8", [r(rel8)]), rex(0x70).cb(), BASE).conditions().flow(Flow::Branch),
        inst("j", fmt("D32", [r(rel32)]), rex(0x0F_80).cd(), BASE).conditions().flow(Flow::Branch),
        inst("jecxz", fmt("D8", [r(rel8)]), rex(0x67_E3).cb(), BASE).implicit([r(ecx)]).flow(Flow::Branch),
        inst("jrcxz", fmt("D8", [r(rel8)]), rex(0xE3).cb(), BASE).implicit([r(rcx)]).flow(Flow::Branch),
        inst("loop", fmt("D8", [r(rel8)]), rex(0xE2).cb(), BASE).implicit([rw(rcx)]).flow(Flow::Branch),
        inst("loope", fmt("D8", [r(rel8)]), rex(0xE1).cb(), BASE).implicit([rw(rcx)]).flags(reads(ZF)).flow(Flow::Branch),
        inst("loopz", fmt("D8", [r(rel8)]), rex(0xE1).cb(), BASE).implicit([rw(rcx)]).alias_of("loope"),
        inst("loopne", fmt("D8", [r(rel8)]), rex(0xE0).cb(), BASE).implicit([rw(rcx)]).flags(reads(ZF)).flow(Flow::Branch),
        inst("loopnz", fmt("D8", [r(rel8)]), rex(0xE0).cb(), BASE).implicit([rw(rcx)]).alias_of("loopne"),
        inst("callq", fmt("D32", [r(rel32)]), rex(0xE8).cd(), BASE).pushes(m64).flow(Flow::Call).also("call"),
        inst("callq", fmt("M", [r(rm64)]), rex(0xFF).digit(2), BASE).pushes(m64).flow(Flow::Call).also("call"),
        inst("notrack callq", fmt("M", [r(rm64)]), rex(0x3E_FF).digit(2), BASE).pushes(m64).flow(Flow::Call).also("notrack call"),
        inst("retq", fmt("ZO", []), rex(0xC3), BASE).pops(m64).flow(Flow::Return).also("ret"),
        inst("retq", fmt("I", [r(uimm16)]), rex(0xC2).iw(), BASE).pops(m64).flow(Flow::Return).also("ret"),
        // AMD's processors pop two bytes here. Intel's ignore the prefix.
        inst("retw", fmt("ZO", []), rex(0x66_C3), BASE).pops(m64).flow(Flow::Return),
        inst("retw", fmt("I", [r(uimm16)]), rex(0x66_C2).iw(), BASE).pops(m64).flow(Flow::Return),
        inst("int1", fmt("ZO", []), rex(0xF1), BASE).flow(Flow::Interrupt),
        inst("int3", fmt("ZO", []), rex(0xCC), BASE).flow(Flow::Interrupt),
        inst("int", fmt("I", [r(uimm8)]), rex(0xCD).ib(), BASE).flow(Flow::Interrupt),
        inst("syscall", fmt("ZO", []), rex(0x0F_05), BASE).implicit([w(rcx), w(r11)]).flags(writes(STATUS | DF).reads(STATUS | DF)).flow(Flow::Interrupt),
        inst("ud1", fmt("RM", [r(reg), r(reg.or(address))]), rex(0x0F_B9), BASE).widths(WLQ).flow(Flow::Fault),
        inst("ud2", fmt("ZO", []), rex(0x0F_0B), BASE).flow(Flow::Fault).also("ud2a"),
        // These are no-operations on processors without branch tracking, so compilers emit them for every target.
        inst("endbr32", fmt("ZO", []), rex(0xF3_0F_1E_FB), BASE),
        inst("endbr64", fmt("ZO", []), rex(0xF3_0F_1E_FA), BASE),
    ]
}

fn strings() -> Vec<Definition> {
    let (source, destination) = (at(rsi, mem), at(rdi, mem));
    let lines = [
        inst("movs", fmt("ZO", [optional(w(destination)), optional(r(source))]), rex(0xA5), BASE).implicit([rw(rdi), rw(rsi)]).flags(reads(DF)),
        inst("cmps", fmt("ZO", [optional(r(source)), optional(r(destination))]), rex(0xA7), BASE).implicit([rw(rdi), rw(rsi)]).flags(ARITHMETIC.reads(DF)),
        inst("stos", fmt("ZO", [optional(w(destination)), optional(r(acc))]), rex(0xAB), BASE).implicit([rw(rdi)]).flags(reads(DF)),
        inst("lods", fmt("ZO", [optional(w(acc)), optional(r(source))]), rex(0xAD), BASE).implicit([rw(rsi)]).flags(reads(DF)),
        inst("scas", fmt("ZO", [optional(r(acc)), optional(r(destination))]), rex(0xAF), BASE).implicit([rw(rdi)]).flags(ARITHMETIC.reads(DF)),
    ];
    lines.map(|line| line.widths(BWLQ).intel_suffixes(BWDQ).repeatable()).into()
}

fn miscellaneous() -> Vec<Definition> {
    vec![
        inst("clc", fmt("ZO", []), rex(0xF8), BASE).flags(writes(CF)),
        inst("stc", fmt("ZO", []), rex(0xF9), BASE).flags(writes(CF)),
        inst("cmc", fmt("ZO", []), rex(0xF5), BASE).flags(writes(CF).reads(CF)),
        inst("cld", fmt("ZO", []), rex(0xFC), BASE).flags(writes(DF)),
        inst("std", fmt("ZO", []), rex(0xFD), BASE).flags(writes(DF)),
        inst("lahf", fmt("ZO", []), rex(0x9F), SAHF).implicit([w(ax)]).flags(reads(STATUS & !OF)),
        inst("sahf", fmt("ZO", []), rex(0x9E), SAHF).implicit([r(ax)]).flags(writes(STATUS & !OF)),
        inst("lea", fmt("RM", [w(reg), r(address)]), rex(0x8D), BASE).widths(WLQ),
        inst("nop", fmt("ZO", []), rex(0x90), BASE),
        inst("nop", fmt("M", [r(reg.or(address))]), rex(0x0F_1F).digit(0), BASE).widths(WLQ),
        inst("pause", fmt("ZO", []), rex(0xF3_90), BASE).also("rep nop").intel("pause").intel("rep nop"),
        inst("xlatb", fmt("ZO", []), rex(0xD7), BASE).implicit([rw(al), r(rbx), r(at(rbx, m8))]).unbounded().also("xlat").intel("xlatb").intel("xlat"),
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
