//! APX: the older instructions promoted to EVEX, and its new instructions.
//!
//! A promoted instruction has the operands and effects of its older line. r16 to r31 in the older forms need no lines:
//! the encoder adds REX2 or EVEX's bits for them.

use super::{amx, bmi, general, opmask, special, system, virtualization};
use crate::x64::dsl::*;

pub fn table() -> Vec<Line> {
    let older = [general::table, bmi::table, system::table, special::table, virtualization::table];
    let older: Line = older.into_iter().flat_map(|table| table()).collect();
    [arithmetic(&older), shifts(&older), conditional(&older), stack(), counts(&older), from_maps_2_and_3(&older), from_vex(older)].concat()
}

fn arithmetic(older: &Line) -> Vec<Line> {
    let zero_upper = |line: Line| line.widths(WLQ).flags(PRODUCT).no_flags().notation(Notation::DestinationIsSource);
    vec![
        older.promote("add").ndd().no_flags(),
        older.promote("or").ndd().no_flags(),
        older.promote("adc").ndd(),
        older.promote("sbb").ndd(),
        older.promote("and").ndd().no_flags(),
        older.promote("sub").ndd().no_flags(),
        older.promote("xor").ndd().no_flags(),
        older.promote("mul").no_flags(),
        older.promote_opcode("imul", 0xF7, 0xF7).no_flags(),
        older.promote("div").no_flags(),
        older.promote("idiv").no_flags(),
        older.promote("inc").ndd().no_flags(),
        older.promote("dec").ndd().no_flags(),
        older.promote("not").ndd(),
        older.promote("neg").ndd().no_flags(),
        older.promote_opcode("imul", 0x0F_AF, 0xAF).ndd().no_flags(),
        older.promote_opcode("imul", 0x6B, 0x6B).no_flags(),
        older.promote_opcode("imul", 0x69, 0x69).no_flags(),
        zero_upper(inst("imulzu", fmt("RMI", [w(reg), r(rm), sx(imm8)]), promoted(0x6B).nd().ib(), APX_F)),
        zero_upper(inst("imulzu", fmt("RMI", [w(reg), r(rm), r(imm)]), promoted(0x69).nd().iz(), APX_F)),
        older.promote_opcode("adcx", 0x66_0F_38_F6, 0x66_66).ndd(),
        older.promote_opcode("adox", 0xF3_0F_38_F6, 0xF3_66).ndd(),
    ]
}

fn shifts(older: &Line) -> Vec<Line> {
    vec![
        older.promote("rol").ndd().no_flags(),
        older.promote("ror").ndd().no_flags(),
        older.promote("rcl").ndd(),
        older.promote("rcr").ndd(),
        older.promote("shl").ndd().no_flags(),
        older.promote("shr").ndd().no_flags(),
        older.promote("sar").ndd().no_flags(),
        older.promote_opcode("shld", 0x0F_A4, 0x24).ndd().no_flags(),
        // With cl left out, a text with three registers could mean the form with a new destination or the one without.
        older.promote_opcode("shld", 0x0F_A5, 0xA5).ndd().no_flags().nothing_optional(),
        older.promote_opcode("shrd", 0x0F_AC, 0x2C).ndd().no_flags(),
        older.promote_opcode("shrd", 0x0F_AD, 0xAD).ndd().no_flags().nothing_optional(),
    ]
}

fn conditional(older: &Line) -> Vec<Line> {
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
        older.promote_opcode("set", 0x0F_90, 0xF2_40).wig(),
        inst("setzu", fmt("M", [w(rm8)]), promoted(0xF2_40).nd().digit(0), APX_F),
    ];
    lines.map(Line::conditions).into()
}

/// A final `p` tells the processor that a push and a pop belong together.
fn stack() -> Vec<Line> {
    let not_rsp = r64.except(rsp);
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

fn counts(older: &Line) -> Vec<Line> {
    vec![
        older.promote_opcode("popcnt", 0xF3_0F_B8, 0x88).no_flags(),
        older.promote_opcode("tzcnt", 0xF3_0F_BC, 0xF4).no_flags(),
        older.promote_opcode("lzcnt", 0xF3_0F_BD, 0xF5).no_flags(),
    ]
}

/// REX2 has no room for these maps, so only EVEX gives their instructions r16 to r31.
fn from_maps_2_and_3(older: &Line) -> Vec<Line> {
    vec![
        older.promote("crc32"),
        // Unlike the older `movbe`, these also take two registers.
        inst("movbe", fmt("MR", [w(rm), r(reg)]), promoted(0x61), APX_F & MOVBE).widths(WLQ).evex_for_extended(),
        inst("movbe", fmt("RM", [w(reg), r(rm)]), promoted(0x60), APX_F & MOVBE).widths(WLQ).evex_for_extended(),
        older.promote("movrs"),
        older.promote("movdiri"),
        older.promote_opcode("movdir64b", 0x66_0F_38_F8, 0x66_F8),
        older.promote_opcode("enqcmd", 0xF2_0F_38_F8, 0xF2_F8),
        older.promote_opcode("enqcmds", 0xF3_0F_38_F8, 0xF3_F8),
        older.promote("aadd"),
        older.promote_opcode("aand", 0x66_0F_38_FC, 0x66_FC),
        older.promote_opcode("aor", 0xF2_0F_38_FC, 0xF2_FC),
        older.promote_opcode("axor", 0xF3_0F_38_FC, 0xF3_FC),
        older.promote_opcode("wrssd", 0x0F_38_F6, 0x66),
        older.promote_opcode("wrssq", 0x0F_38_F6, 0x66),
        older.promote_opcode("wrussd", 0x66_0F_38_F5, 0x66_65),
        older.promote_opcode("wrussq", 0x66_0F_38_F5, 0x66_65),
        older.promote_opcode("invept", 0x66_0F_38_80, 0xF3_F0),
        older.promote_opcode("invvpid", 0x66_0F_38_81, 0xF3_F1),
        older.promote_opcode("invpcid", 0x66_0F_38_82, 0xF3_F2),
        older.promote_opcode("urdmsr", 0xF2_0F_38_F8, 0xF2_F8),
        older.promote_opcode("uwrmsr", 0xF3_0F_38_F8, 0xF3_F8),
    ]
}

/// The VEX instructions with a general register or an address, apart from those of AVX.
fn from_vex(older: Line) -> Vec<Line> {
    vec![older.promote_vex(), opmask::moves().promote_vex(), Line::from_iter(amx::table()).with_memory().promote_vex()]
}
