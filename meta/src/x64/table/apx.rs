//! APX: the integer instructions in EVEX, with a new data destination and without flags, and its new instructions.
//!
//! r16 to r31 in the older forms need no lines: the encoder adds REX2 or EVEX's bits for them.

use crate::x64::dsl::*;

pub fn table() -> Vec<Definition> {
    [arithmetic(), shifts(), conditional(), stack(), bit_manipulation(), others(), vex_forms()].concat()
}

#[track_caller]
fn binary(mnemonic: &str, number: u8, flags: Flags) -> Vec<Definition> {
    let opcode = u64::from(number) << 3;
    let lines = [
        inst(mnemonic, fmt("MI", [rw(rm), sx(imm8)]), promoted(0x83).digit(number).ib(), APX_F).widths(WLQ),
        inst(mnemonic, fmt("MI", [rw(rm), r(imm)]), promoted(0x81).digit(number).iz(), APX_F).widths(BWLQ),
        inst(mnemonic, fmt("MR", [rw(rm), r(reg)]), promoted(opcode + 1), APX_F).widths(BWLQ),
        inst(mnemonic, fmt("RM", [rw(reg), r(rm)]), promoted(opcode + 3), APX_F).widths(BWLQ),
    ];
    lines.map(|line| with_variants(line, flags)).into()
}

/// An instruction that reads a flag has no form without flags.
fn with_variants(line: Definition, flags: Flags) -> Definition {
    let line = line.flags(flags).explicit_evex().ndd();
    if flags.read == 0 && flags.written != 0 { line.no_flags() } else { line }
}

#[track_caller]
fn widening(mnemonic: &str, digit: u8, high: fn(Type) -> Operand, flags: Flags) -> Vec<Definition> {
    let line = inst(mnemonic, fmt("M", [r(rm)]), promoted(0xF7).digit(digit), APX_F).flags(flags).explicit_evex().no_flags();
    vec![line.clone().implicit([rw(ax)]).widths(&[Width::B]), line.implicit([rw(acc), high(acc_high)]).widths(WLQ)]
}

fn arithmetic() -> Vec<Definition> {
    let by_constant = |line: Definition| line.widths(WLQ).flags(PRODUCT).no_flags().notation(Notation::DestinationIsSource);
    [
        binary("add", 0, ARITHMETIC),
        binary("or", 1, LOGIC),
        binary("adc", 2, ARITHMETIC.reads(CF)),
        binary("sbb", 3, ARITHMETIC.reads(CF)),
        binary("and", 4, LOGIC),
        binary("sub", 5, ARITHMETIC),
        binary("xor", 6, LOGIC),
        widening("mul", 4, w, PRODUCT),
        widening("imul", 5, w, PRODUCT),
        widening("div", 6, rw, defines_only(0)),
        widening("idiv", 7, rw, defines_only(0)),
        vec![
            with_variants(inst("inc", fmt("M", [rw(rm)]), promoted(0xFF).digit(0), APX_F).widths(BWLQ), writes(STATUS & !CF)),
            with_variants(inst("dec", fmt("M", [rw(rm)]), promoted(0xFF).digit(1), APX_F).widths(BWLQ), writes(STATUS & !CF)),
            with_variants(inst("not", fmt("M", [rw(rm)]), promoted(0xF7).digit(2), APX_F).widths(BWLQ), writes(0)),
            with_variants(inst("neg", fmt("M", [rw(rm)]), promoted(0xF7).digit(3), APX_F).widths(BWLQ), ARITHMETIC),
            with_variants(inst("imul", fmt("RM", [rw(reg), r(rm)]), promoted(0xAF), APX_F).widths(WLQ), PRODUCT),
            by_constant(inst("imul", fmt("RMI", [w(reg), r(rm), sx(imm8)]), promoted(0x6B).ib(), APX_F).explicit_evex()),
            by_constant(inst("imul", fmt("RMI", [w(reg), r(rm), r(imm)]), promoted(0x69).iz(), APX_F).explicit_evex()),
            by_constant(inst("imulzu", fmt("RMI", [w(reg), r(rm), sx(imm8)]), promoted(0x6B).nd().ib(), APX_F)),
            by_constant(inst("imulzu", fmt("RMI", [w(reg), r(rm), r(imm)]), promoted(0x69).nd().iz(), APX_F)),
            inst("adcx", fmt("RM", [rw(reg), r(rm)]), promoted(0x66_66), APX_F & ADX).widths(LQ).flags(writes(CF).reads(CF)).evex_for_extended().ndd(),
            inst("adox", fmt("RM", [rw(reg), r(rm)]), promoted(0xF3_66), APX_F & ADX).widths(LQ).flags(writes(OF).reads(OF)).evex_for_extended().ndd(),
        ],
    ]
    .concat()
}

#[track_caller]
fn by_count(mnemonic: &str, synonyms: &'static [&str], digit: u8, flags: Flags) -> Vec<Definition> {
    let lines = [
        with_variants(inst(mnemonic, fmt("M1", [rw(rm), optional(r(one))]), promoted(0xD1).digit(digit), APX_F), flags.by_one()),
        with_variants(inst(mnemonic, fmt("MI", [rw(rm), r(uimm8)]), promoted(0xC1).digit(digit).ib(), APX_F), flags.by_any_count()),
        with_variants(inst(mnemonic, fmt("MC", [rw(rm), r(cl)]), promoted(0xD3).digit(digit), APX_F), flags.by_any_count()),
    ];
    lines.map(|line| line.widths(BWLQ).synonyms(synonyms)).into()
}

fn shifts() -> Vec<Definition> {
    let double = |line: Definition| with_variants(line.widths(WLQ), SHIFT.by_any_count());
    [
        by_count("rol", &[], 0, writes(CF)),
        by_count("ror", &[], 1, writes(CF)),
        by_count("rcl", &[], 2, writes(CF).reads(CF)),
        by_count("rcr", &[], 3, writes(CF).reads(CF)),
        by_count("shl", &["sal"], 4, SHIFT),
        by_count("shr", &[], 5, SHIFT),
        by_count("sar", &[], 7, SHIFT),
        vec![
            double(inst("shld", fmt("MRI", [rw(rm), r(reg), r(uimm8)]), promoted(0x24).ib(), APX_F)),
            double(inst("shld", fmt("MRC", [rw(rm), r(reg), r(cl)]), promoted(0xA5), APX_F)),
            double(inst("shrd", fmt("MRI", [rw(rm), r(reg), r(uimm8)]), promoted(0x2C).ib(), APX_F)),
            double(inst("shrd", fmt("MRC", [rw(rm), r(reg), r(cl)]), promoted(0xAD), APX_F)),
        ],
    ]
    .concat()
}

fn conditional() -> Vec<Definition> {
    let lines = [
        inst("ccmp", fmt("MIV", [r(rm), sx(imm8), r(dfv)]), promoted(0x83).scc().digit(7).ib(), APX_F).widths(WLQ).flags(ARITHMETIC),
        inst("ccmp", fmt("MIV", [r(rm), r(imm), r(dfv)]), promoted(0x81).scc().digit(7).iz(), APX_F).widths(BWLQ).flags(ARITHMETIC),
        inst("ccmp", fmt("MRV", [r(rm), r(reg), r(dfv)]), promoted(0x39).scc(), APX_F).widths(BWLQ).flags(ARITHMETIC),
        inst("ccmp", fmt("RMV", [r(reg), r(rm), r(dfv)]), promoted(0x3B).scc(), APX_F).widths(BWLQ).flags(ARITHMETIC),
        inst("ctest", fmt("MIV", [r(rm), r(imm), r(dfv)]), promoted(0xF7).scc().digit(0).iz(), APX_F).widths(BWLQ).flags(LOGIC),
        inst("ctest", fmt("MRV", [r(rm), r(reg), r(dfv)]), promoted(0x85).scc(), APX_F).widths(BWLQ).flags(LOGIC),
        inst("cmov", fmt("VRM", [w(reg), r(reg), r(rm)]), promoted(0x40).nd(), APX_F).widths(WLQ),
        // NF gives these their direction. A false condition clears a register, and leaves memory alone.
        inst("cfcmov", fmt("MR_R", [w(reg), r(reg)]), promoted(0x40).nf(), APX_F).widths(WLQ),
        inst("cfcmov", fmt("MR_M", [cw(mem), r(reg)]), promoted(0x40).nf(), APX_F).widths(WLQ),
        inst("cfcmov", fmt("RM", [w(reg), r(rm)]), promoted(0x40), APX_F).widths(WLQ),
        inst("cfcmov", fmt("VRM", [w(reg), r(reg), r(rm)]), promoted(0x40).nd().nf(), APX_F).widths(WLQ),
        inst("set", fmt("M", [w(rm8)]), promoted(0xF2_40).digit(0), APX_F).explicit_evex(),
        inst("setzu", fmt("M", [w(rm8)]), promoted(0xF2_40).nd().digit(0), APX_F),
    ];
    lines.map(Definition::conditions).into()
}

/// A final `p` tells the processor that a push and a pop belong together.
fn stack() -> Vec<Definition> {
    let not_rsp = r64.only(!(1 << 4));
    vec![
        inst("pushp", fmt("O", [r(r64)]), rex(0xD5_50).w1(), APX_F).pushes(m64),
        inst("popp", fmt("O", [w(r64)]), rex(0xD5_58).w1(), APX_F).pops(m64),
        inst("push2", fmt("VM", [r(not_rsp), r(not_rsp)]), promoted(0xFF).nd().w0().digit(6), APX_F).pushes(m128).aligned(),
        inst("push2p", fmt("VM", [r(not_rsp), r(not_rsp)]), promoted(0xFF).nd().w1().digit(6), APX_F).pushes(m128).aligned(),
        inst("pop2", fmt("VM", [w(not_rsp), w(not_rsp)]), promoted(0x8F).nd().w0().digit(0), APX_F).pops(m128).aligned().distinct(),
        inst("pop2p", fmt("VM", [w(not_rsp), w(not_rsp)]), promoted(0x8F).nd().w1().digit(0), APX_F).pops(m128).aligned().distinct(),
        inst("jmpabs", fmt("I", [r(imm64)]), rex(0xD5_A1).io(), APX_F).flow(Flow::Jump),
    ]
}

fn bit_manipulation() -> Vec<Definition> {
    let count = defines_only(CF | ZF);
    vec![
        inst("popcnt", fmt("RM", [w(reg), r(rm)]), promoted(0x88), APX_F & POPCNT).widths(WLQ).flags(ARITHMETIC).explicit_evex().no_flags(),
        inst("tzcnt", fmt("RM", [w(reg), r(rm)]), promoted(0xF4), APX_F & BMI1).widths(WLQ).flags(count).explicit_evex().no_flags(),
        inst("lzcnt", fmt("RM", [w(reg), r(rm)]), promoted(0xF5), APX_F & LZCNT).widths(WLQ).flags(count).explicit_evex().no_flags(),
    ]
}

/// The legacy instructions of the maps that REX2 has no room for.
fn others() -> Vec<Definition> {
    let lines = [
        inst("crc32", fmt("RM", [rw(r32), r(rm)]), promoted(0xF1), APX_F & SSE4_2).widths(BWL),
        inst("crc32b", fmt("RM_Q", [rw(r64), r(rm8)]), promoted(0xF0).w1(), APX_F & SSE4_2).also("crc32"),
        inst("crc32q", fmt("RM", [rw(r64), r(rm64)]), promoted(0xF1).w1(), APX_F & SSE4_2).also("crc32"),
        inst("movbe", fmt("MR", [w(rm), r(reg)]), promoted(0x61), APX_F & MOVBE).widths(WLQ),
        inst("movbe", fmt("RM", [w(reg), r(rm)]), promoted(0x60), APX_F & MOVBE).widths(WLQ),
        inst("movrs", fmt("RM", [w(reg), r(mem)]), promoted(0x8B), APX_F & MOVRS).widths(BWLQ),
        inst("movdiri", fmt("MR", [w(mem), r(reg)]), promoted(0xF9), APX_F & MOVDIRI).widths(LQ).unsuffixed(),
        inst("movdir64b", fmt("RM", [r(r64), r(m512)]), promoted(0x66_F8).w0(), APX_F & MOVDIR64B).stores_through_register(),
        inst("enqcmd", fmt("RM", [r(r64), r(m512)]), promoted(0xF2_F8).w0(), APX_F & ENQCMD).stores_through_register().flags(ARITHMETIC),
        inst("enqcmds", fmt("RM", [r(r64), r(m512)]), promoted(0xF3_F8).w0(), APX_F & ENQCMD).stores_through_register().flags(ARITHMETIC),
        inst("aadd", fmt("MR", [rw(mem), r(reg)]), promoted(0xFC), APX_F & RAO_INT).widths(LQ).aligned(),
        inst("aand", fmt("MR", [rw(mem), r(reg)]), promoted(0x66_FC), APX_F & RAO_INT).widths(LQ).aligned(),
        inst("aor", fmt("MR", [rw(mem), r(reg)]), promoted(0xF2_FC), APX_F & RAO_INT).widths(LQ).aligned(),
        inst("axor", fmt("MR", [rw(mem), r(reg)]), promoted(0xF3_FC), APX_F & RAO_INT).widths(LQ).aligned(),
        inst("wrssd", fmt("MR", [w(m32), r(r32)]), promoted(0x66).w0(), APX_F & SHSTK).aligned(),
        inst("wrssq", fmt("MR", [w(m64), r(r64)]), promoted(0x66).w1(), APX_F & SHSTK).aligned(),
        inst("wrussd", fmt("MR", [w(m32), r(r32)]), promoted(0x66_65).w0(), APX_F & SHSTK).aligned(),
        inst("wrussq", fmt("MR", [w(m64), r(r64)]), promoted(0x66_65).w1(), APX_F & SHSTK).aligned(),
        inst("invept", fmt("RM", [r(r64), r(m128)]), promoted(0xF3_F0).w0(), APX_F & VMX).flags(ARITHMETIC),
        inst("invvpid", fmt("RM", [r(r64), r(m128)]), promoted(0xF3_F1).w0(), APX_F & VMX).flags(ARITHMETIC),
        inst("invpcid", fmt("RM", [r(r64), r(m128)]), promoted(0xF3_F2).w0(), APX_F & INVPCID),
        inst("urdmsr", fmt("MR", [w(r64), r(r64)]), promoted(0xF2_F8).w0(), APX_F & USER_MSR),
        inst("uwrmsr", fmt("RM", [r(r64), r(r64)]), promoted(0xF3_F8).w0(), APX_F & USER_MSR),
    ];
    lines.map(Definition::evex_for_extended).into()
}

/// The VEX instructions with general registers keep their map and opcode.
fn vex_forms() -> Vec<Definition> {
    let kmov = |line: &Definition| line.form.mnemonic.starts_with("kmov");
    let tile_memory = |line: &Definition| line.form.arguments().any(|operand| operand.ty.kind == Kind::Memory);
    let lines = [
        super::bmi::table(),
        super::special::table(),
        super::opmask::table().into_iter().filter(kmov).collect(),
        super::amx::table().into_iter().filter(tile_memory).collect(),
    ];
    let promote = |mut line: Definition| {
        line.form.encoding.family = Family::Evex;
        // `cmpccxadd` is nothing without its flags.
        line.no_flags = line.form.traits.flags.written != 0 && !line.conditions;
        line.requires(APX_F).evex_for_extended()
    };
    lines.concat().into_iter().filter(|line| line.form.encoding.family == Family::Vex).map(promote).collect()
}
