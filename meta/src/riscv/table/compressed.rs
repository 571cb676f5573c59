//! Zca, Zcd, Zcb, Zcmp and Zcmt. Where two forms can replace an instruction, the earlier one does.

use crate::riscv::dsl::*;

const STACK: Operand = UMEM.only(&[SP]);

/// A load or store, by its first operand. Its mnemonic is that of `original` between `c.` and `suffix`.
#[track_caller]
fn transfer(
    original: &'static str,
    operands: [Operand; 2],
    bytes: u16,
    pattern: &str,
    features: impl Into<Requirement>,
) -> Line {
    let suffix = if operands[1] == STACK { "sp" } else { "" };
    let line = inst(format!("c.{original}{suffix}"), &operands, pattern, features).expands_to(original, "");
    if operands[0].access == Access::Write { line.loads(bytes) } else { line.stores(bytes) }
}

/// `rd', rs2'`
#[track_caller]
fn arithmetic(original: &'static str, funct6: &str, funct2: &str, features: impl Into<Requirement>) -> Line {
    let pattern = format!("{funct6} rd' {funct2} rs2' 01");
    inst(format!("c.{original}"), &[rw(XD), XS2], pattern, features).expands_to(original, "rs1=rd")
}

#[track_caller]
fn commutative(original: &'static str, funct6: &str, funct2: &str, features: impl Into<Requirement>) -> Line {
    arithmetic(original, funct6, funct2, features).expands_to(original, "rs1=rs2, rs2=rd")
}

#[track_caller]
fn in_place(mnemonic: &str, funct3: &str, features: impl Into<Requirement>) -> Line {
    inst(mnemonic, &[rw(XD)], format!("100111 rd' 11 {funct3} 01"), features)
}

#[track_caller]
fn pop(mnemonic: &str, funct5: &str) -> Line {
    inst(mnemonic, &[POP], format!("101 {funct5} frame:6 10"), ZCMP).implicit([rw(SP)]).loads(UNBOUNDED)
}

pub fn table() -> Vec<Line> {
    let zcd = || ZCD | C & D;
    // The low three bits of their numbers tell s0 to s7 apart.
    let saved = |access: fn(Operand) -> Operand| [XS1, XS2].map(|register| access(register).only(&[S0_TO_S7]));
    // A signed six-bit value, written as the 20 bits that `lui` would take.
    let upper = UIMM.within(1..=0xF_FFFF).but_not(32..=0xF_FFDF);
    vec![
        // Loads and stores
        transfer("lw", [XD, UMEM], 4, "010 imm[5:3] rs1' imm[2|6] rd' 00", ZCA),
        transfer("ld", [XD, UMEM], 8, "011 imm[5:3] rs1' imm[7:6] rd' 00", ZCA),
        transfer("fld", [FD.bytes(8), UMEM], 8, "001 imm[5:3] rs1' imm[7:6] rd' 00", zcd()),
        transfer("sw", [XS2, UMEM], 4, "110 imm[5:3] rs1' imm[2|6] rs2' 00", ZCA),
        transfer("sd", [XS2, UMEM], 8, "111 imm[5:3] rs1' imm[7:6] rs2' 00", ZCA),
        transfer("fsd", [FS2.bytes(8), UMEM], 8, "101 imm[5:3] rs1' imm[7:6] rs2' 00", zcd()),
        transfer("lw", [XD.except(ZERO), STACK], 4, "010 imm[5] rd imm[4:2|7:6] 10", ZCA),
        transfer("ld", [XD.except(ZERO), STACK], 8, "011 imm[5] rd imm[4:3|8:6] 10", ZCA),
        transfer("fld", [FD.bytes(8), STACK], 8, "001 imm[5] rd imm[4:3|8:6] 10", zcd()),
        transfer("sw", [XS2, STACK], 4, "110 imm[5:2|7:6] rs2 10", ZCA),
        transfer("sd", [XS2, STACK], 8, "111 imm[5:3|8:6] rs2 10", ZCA),
        transfer("fsd", [FS2.bytes(8), STACK], 8, "101 imm[5:3|8:6] rs2 10", zcd()),
        // Control transfer
        inst("c.j", &[REL], "101 imm[11|4|9:8|10|6|7|3:1|5] 01", ZCA).flow(Flow::Jump).expands_to("jal", "rd=0"),
        inst("c.jr", &[XS1.except(ZERO)], "100 0 rs1 00000 10", ZCA)
            .flow(Flow::Jump)
            .special_case()
            .expands_to("jalr", "rd=0, imm=0"),
        inst("c.jalr", &[XS1.except(ZERO)], "100 1 rs1 00000 10", ZCA)
            .implicit([w(RA)])
            .flow(Flow::Call)
            .special_case()
            .expands_to("jalr", "rd=1, imm=0"),
        inst("c.beqz", &[XS1, REL], "110 imm[8|4:3] rs1' imm[7:6|2:1|5] 01", ZCA)
            .flow(Flow::Branch)
            .expands_to("beq", "rs2=0")
            .expands_to("beq", "rs1=0, rs2=rs1"),
        inst("c.bnez", &[XS1, REL], "111 imm[8|4:3] rs1' imm[7:6|2:1|5] 01", ZCA)
            .flow(Flow::Branch)
            .expands_to("bne", "rs2=0")
            .expands_to("bne", "rs1=0, rs2=rs1"),
        // Integer computation
        inst("c.nop", &[], "000 0 00000 00000 01", ZCA).special_case().expands_to("addi", "rd=0, rs1=0, imm=0"),
        inst("c.li", &[XD, SIMM], "010 imm[5] rd imm[4:0] 01", ZCA)
            .expands_to("addi", "rs1=0, rd!=0")
            .expands_to("addiw", "rs1=0, rd!=0"),
        inst("c.lui", &[XD.except(SP), upper], "011 imm[5] rd imm[4:0] 01", ZCA).expands_to("lui", "rd!=0"),
        inst("c.addi", &[rw(XD), SIMM], "000 imm[5] rd imm[4:0] 01", ZCA).expands_to("addi", "rs1=rd, rd!=0, imm!=0"),
        alias("c.nop imm", "c.addi", "rd=0, imm!=0"),
        inst("c.addiw", &[rw(XD).except(ZERO), SIMM], "001 imm[5] rd imm[4:0] 01", ZCA).expands_to("addiw", "rs1=rd"),
        synonym("c.sext.w rd", "c.addiw", "imm=0"),
        inst("c.addi16sp", &[rw(XD).only(&[SP]), SIMM.nonzero()], "011 imm[9] 00010 imm[4|6|8:7|5] 01", ZCA)
            .special_case()
            .expands_to("addi", "rs1=rd"),
        inst("c.addi4spn", &[XD, XS1.only(&[SP]), UIMM.nonzero()], "000 imm[5:4|9:6|2|3] rd' 00", ZCA)
            .expands_to("addi", ""),
        inst("c.slli", &[rw(XD), UIMM], "000 imm[5] rd imm[4:0] 10", ZCA).expands_to("slli", "rs1=rd, rd!=0, imm!=0"),
        inst("c.srli", &[rw(XD), UIMM], "100 imm[5] 00 rd' imm[4:0] 01", ZCA).expands_to("srli", "rs1=rd, imm!=0"),
        inst("c.srai", &[rw(XD), UIMM], "100 imm[5] 01 rd' imm[4:0] 01", ZCA).expands_to("srai", "rs1=rd, imm!=0"),
        synonym("c.slli64 rd", "c.slli", "imm=0"),
        synonym("c.srli64 rd", "c.srli", "imm=0"),
        synonym("c.srai64 rd", "c.srai", "imm=0"),
        inst("c.andi", &[rw(XD), SIMM], "100 imm[5] 10 rd' imm[4:0] 01", ZCA).expands_to("andi", "rs1=rd"),
        inst("c.mv", &[XD, XS2.except(ZERO)], "100 0 rd rs2 10", ZCA)
            .expands_to("addi", "rs1=rs2, imm=0, rd!=0")
            .expands_to("add", "rs1=0, rd!=0")
            .expands_to("add", "rs1=rs2, rs2=0, rd!=0"),
        inst("c.add", &[rw(XD), XS2.except(ZERO)], "100 1 rd rs2 10", ZCA)
            .expands_to("add", "rs1=rd, rd!=0")
            .expands_to("add", "rs1=rs2, rs2=rd, rd!=0"),
        arithmetic("sub", "100011", "00", ZCA).cancels(),
        commutative("xor", "100011", "01", ZCA).cancels(),
        commutative("or", "100011", "10", ZCA),
        commutative("and", "100011", "11", ZCA),
        arithmetic("subw", "100111", "00", ZCA).cancels(),
        commutative("addw", "100111", "01", ZCA),
        inst("c.ebreak", &[], "100 1 00000 00000 10", ZCA)
            .flow(Flow::Interrupt)
            .special_case()
            .expands_to("ebreak", ""),
        inst("c.unimp", &[], "000 00000000 000 00", ZCA).flow(Flow::Fault).special_case().expands_to("unimp", ""),
        // Zcb
        transfer("lbu", [XD, UMEM], 1, "100000 rs1' imm[0|1] rd' 00", ZCB),
        transfer("lhu", [XD, UMEM], 2, "100001 rs1' 0 imm[1] rd' 00", ZCB),
        transfer("lh", [XD, UMEM], 2, "100001 rs1' 1 imm[1] rd' 00", ZCB),
        transfer("sb", [XS2, UMEM], 1, "100010 rs1' imm[0|1] rs2' 00", ZCB),
        transfer("sh", [XS2, UMEM], 2, "100011 rs1' 0 imm[1] rs2' 00", ZCB),
        in_place("c.zext.b", "000", ZCB).expands_to("andi", "rs1=rd, imm=255"),
        in_place("c.sext.b", "001", ZCB & ZBB).expands_to("sext.b", "rs1=rd"),
        in_place("c.zext.h", "010", ZCB & ZBB).expands_to("zext.h", "rs1=rd"),
        in_place("c.sext.h", "011", ZCB & ZBB).expands_to("sext.h", "rs1=rd"),
        in_place("c.zext.w", "100", ZCB & ZBA).expands_to("add.uw", "rs1=rd, rs2=0"),
        in_place("c.not", "101", ZCB).expands_to("xori", "rs1=rd, imm=-1"),
        commutative("mul", "100111", "10", ZCB & ZMMUL),
        // Zcmp and Zcmt, in the encodings of `c.fsdsp`
        Line::from_iter([
            inst("cm.push", &[PUSH], "101 11000 frame:6 10", ZCMP).implicit([rw(SP)]).stores(UNBOUNDED),
            pop("cm.pop", "11010"),
            pop("cm.popretz", "11100").implicit([w(A0)]).flow(Flow::Return),
            pop("cm.popret", "11110").flow(Flow::Return),
            inst("cm.mvsa01", &saved(w), "101 011 rs1' 01 rs2' 10", ZCMP)
                .implicit([r(A0), r(A1)])
                .distinct(XS1, &[XS2]),
            inst("cm.mva01s", &saved(r), "101 011 rs1' 11 rs2' 10", ZCMP).implicit([w(A0), w(A1)]),
            inst("cm.jt", &[UIMM], "101 000 000 imm:5 10", ZCMT).reads(OTHER).flow(Flow::Jump),
            inst("cm.jalt", &[UIMM.within(32..=255)], "101 000 imm:8 10", ZCMT)
                .implicit([w(RA)])
                .reads(OTHER)
                .flow(Flow::Call),
        ])
        .special_case(),
    ]
}
