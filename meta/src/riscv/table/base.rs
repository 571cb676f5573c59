//! RV64I and Zifencei.

use crate::riscv::dsl::*;

const LOAD: &str = "0000011";
const STORE: &str = "0100011";

#[track_caller]
fn i_type(mnemonic: &str, funct3: &str, opcode: &str) -> Line {
    inst(mnemonic, &[XD, XS1, IMM12], format!("imm:12 rs1 {funct3} rd {opcode}"), BASE)
}

#[track_caller]
fn branch(mnemonic: &str, funct3: &str) -> Line {
    let pattern = format!("imm[12|10:5] rs2 rs1 {funct3} imm[4:1|11] 1100011");
    inst(mnemonic, &[XS1, XS2, REL], pattern, BASE).flow(Flow::Branch)
}

/// The mnemonics that also take an immediate in place of `rs2`, each with the instruction that it then means.
const WITH_IMMEDIATE: [(&str, &str); 13] = [
    ("add", "addi"),
    ("slt", "slti"),
    ("sltu", "sltiu"),
    ("xor", "xori"),
    ("or", "ori"),
    ("and", "andi"),
    ("sll", "slli"),
    ("srl", "srli"),
    ("sra", "srai"),
    ("addw", "addiw"),
    ("sllw", "slliw"),
    ("srlw", "srliw"),
    ("sraw", "sraiw"),
];

pub fn table() -> Vec<Line> {
    vec![
        inst("lui", &[XD, UIMM], "imm:20 rd 0110111", BASE),
        inst("auipc", &[XD, UIMM], "imm:20 rd 0010111", BASE),
        // Control transfer
        inst("jal", &[XD, REL], "imm[20|10:1|11|19:12] rd 1101111", BASE).flow(Flow::Call),
        inst("jalr", &[XD, MEM12], "imm:12 rs1 000 rd 1100111", BASE).flow(Flow::Call),
        branch("beq", "000"),
        branch("bne", "001"),
        branch("blt", "100"),
        branch("bge", "101"),
        branch("bltu", "110"),
        branch("bgeu", "111"),
        // Loads and stores
        load("lb", XD, 1, "000", LOAD, BASE),
        load("lh", XD, 2, "001", LOAD, BASE),
        load("lw", XD, 4, "010", LOAD, BASE),
        load("ld", XD, 8, "011", LOAD, BASE),
        load("lbu", XD, 1, "100", LOAD, BASE),
        load("lhu", XD, 2, "101", LOAD, BASE),
        load("lwu", XD, 4, "110", LOAD, BASE),
        store("sb", XS2, 1, "000", STORE, BASE),
        store("sh", XS2, 2, "001", STORE, BASE),
        store("sw", XS2, 4, "010", STORE, BASE),
        store("sd", XS2, 8, "011", STORE, BASE),
        // Register and immediate
        i_type("addi", "000", OP_IMM).variant_of("add"),
        i_type("slti", "010", OP_IMM).variant_of("slt"),
        i_type("sltiu", "011", OP_IMM).variant_of("sltu"),
        i_type("xori", "100", OP_IMM).variant_of("xor"),
        i_type("ori", "110", OP_IMM).variant_of("or"),
        i_type("andi", "111", OP_IMM).variant_of("and"),
        shift("slli", "000000", "001", OP_IMM, BASE).variant_of("sll"),
        shift("srli", "000000", "101", OP_IMM, BASE).variant_of("srl"),
        shift("srai", "010000", "101", OP_IMM, BASE).variant_of("sra"),
        i_type("addiw", "000", OP_IMM_32).word_variant_of("add"),
        shift("slliw", "0000000", "001", OP_IMM_32, BASE).word_variant_of("sll"),
        shift("srliw", "0000000", "101", OP_IMM_32, BASE).word_variant_of("srl"),
        shift("sraiw", "0100000", "101", OP_IMM_32, BASE).word_variant_of("sra"),
        // Register and register
        r_type("add", "0000000", "000", OP, BASE),
        r_type("sub", "0100000", "000", OP, BASE).cancels(),
        r_type("sll", "0000000", "001", OP, BASE),
        r_type("slt", "0000000", "010", OP, BASE).cancels(),
        r_type("sltu", "0000000", "011", OP, BASE).cancels(),
        r_type("xor", "0000000", "100", OP, BASE).cancels(),
        r_type("srl", "0000000", "101", OP, BASE),
        r_type("sra", "0100000", "101", OP, BASE),
        r_type("or", "0000000", "110", OP, BASE),
        r_type("and", "0000000", "111", OP, BASE),
        r_type("addw", "0000000", "000", OP_32, BASE).word_variant_of("add"),
        r_type("subw", "0100000", "000", OP_32, BASE).word_variant_of("sub").cancels(),
        r_type("sllw", "0000000", "001", OP_32, BASE).word_variant_of("sll"),
        r_type("srlw", "0000000", "101", OP_32, BASE).word_variant_of("srl"),
        r_type("sraw", "0100000", "101", OP_32, BASE).word_variant_of("sra"),
        // Ordering and environment
        inst("fence", &[PRED, SUCC], "0000 pred:4 succ:4 00000 000 00000 0001111", BASE).orders_memory(),
        inst("fence.tso", &[], "1000 0011 0011 00000 000 00000 0001111", BASE).orders_memory(),
        inst("fence.i", &[], "000000000000 00000 001 00000 0001111", ZIFENCEI).orders_memory(),
        inst("ecall", &[], "000000000000 00000 000 00000 1110011", BASE).flow(Flow::Interrupt),
        inst("ebreak", &[], "000000000001 00000 000 00000 1110011", BASE).flow(Flow::Interrupt),
        // A write to the read-only `cycle`, which is illegal with or without Zicsr.
        inst("unimp", &[], "110000000000 00000 001 00000 1110011", BASE).flow(Flow::Fault).special_case(),
        // Pseudo-instructions
        alias("nop", "addi", "rd=0, rs1=0, imm=0"),
        alias("li rd, imm", "addi", "rs1=0"),
        alias("mv rd, rs1", "addi", "imm=0"),
        synonym("move rd, rs1", "addi", "imm=0"),
        alias("not rd, rs1", "xori", "imm=-1"),
        alias("neg rd, rs2", "sub", "rs1=0"),
        alias("negw rd, rs2", "subw", "rs1=0"),
        alias("sext.w rd, rs1", "addiw", "imm=0"),
        alias("zext.b rd, rs1", "andi", "imm=255"),
        alias("seqz rd, rs1", "sltiu", "imm=1"),
        alias("snez rd, rs2", "sltu", "rs1=0"),
        alias("sltz rd, rs1", "slt", "rs2=0"),
        alias("sgtz rd, rs2", "slt", "rs1=0"),
        synonym("sgt rd, rs2, rs1", "slt", ""),
        synonym("sgtu rd, rs2, rs1", "sltu", ""),
        alias("beqz rs1, imm", "beq", "rs2=0"),
        alias("bnez rs1, imm", "bne", "rs2=0"),
        alias("blez rs2, imm", "bge", "rs1=0"),
        alias("bgez rs1, imm", "bge", "rs2=0"),
        alias("bltz rs1, imm", "blt", "rs2=0"),
        alias("bgtz rs2, imm", "blt", "rs1=0"),
        synonym("bgt rs2, rs1, imm", "blt", ""),
        synonym("ble rs2, rs1, imm", "bge", ""),
        synonym("bgtu rs2, rs1, imm", "bltu", ""),
        synonym("bleu rs2, rs1, imm", "bgeu", ""),
        alias("j imm", "jal", "rd=0"),
        alias("jal imm", "jal", "rd=1"),
        alias("ret", "jalr", "rd=0, rs1=1, imm=0"),
        alias("jr rs1", "jalr", "rd=0, imm=0"),
        alias("jr imm(rs1)", "jalr", "rd=0"),
        alias("jalr rs1", "jalr", "rd=1, imm=0"),
        alias("jalr imm(rs1)", "jalr", "rd=1"),
        alias("jalr rd, rs1", "jalr", "imm=0"),
        synonym("jalr rd, rs1, imm", "jalr", ""),
        synonym("jalr rs1, imm", "jalr", "rd=1"),
        synonym("jr rs1, imm", "jalr", "rd=0"),
        alias("fence", "fence", "pred=15, succ=15"),
        synonym("scall", "ecall", ""),
        synonym("sbreak", "ebreak", ""),
        WITH_IMMEDIATE.iter().map(|&(name, original)| synonym(format!("{name} rd, rs1, imm"), original, "")).collect(),
    ]
}
