//! F, D, Q, Zfh, Zfhmin, Zfbfmin and Zfa.

use crate::riscv::dsl::*;

const OP_FP: &str = "1010011";

#[derive(Clone, Copy)]
struct Format {
    suffix: &'static str,
    code: u8,
    bytes: u16,
    arithmetic: Feature,
    /// What conversions to other floating-point formats need.
    conversion: Feature,
}

const HALF: Format = Format { suffix: "h", code: 0b10, bytes: 2, arithmetic: ZFH, conversion: ZFHMIN };
const SINGLE: Format = Format { suffix: "s", code: 0b00, bytes: 4, arithmetic: F, conversion: F };
const DOUBLE: Format = Format { suffix: "d", code: 0b01, bytes: 8, arithmetic: D, conversion: D };
const QUAD: Format = Format { suffix: "q", code: 0b11, bytes: 16, arithmetic: Q, conversion: Q };
const FORMATS: [Format; 4] = [HALF, SINGLE, DOUBLE, QUAD];

/// The integer types of conversions, by their code in `rs2`.
const INTEGERS: [(&str, u16); 4] = [("w", 4), ("wu", 4), ("l", 8), ("lu", 8)];

impl Format {
    /// `{}` in the mnemonic stands for the format's suffix, and `fmt` in the pattern for its code.
    #[track_caller]
    fn inst(self, mnemonic: &str, operands: &[Operand], pattern: &str) -> Line {
        let sized = |operand: &Operand| match operand.kind {
            Kind::Fpr if operand.bytes == 0 => operand.bytes(self.bytes),
            _ => *operand,
        };
        let operands: Vec<_> = operands.iter().map(sized).collect();
        let pattern = pattern.replace("fmt", &format!("{:02b}", self.code));
        let line = inst(mnemonic.replace("{}", self.suffix), &operands, pattern, self.arithmetic);
        match mnemonic.strip_suffix(".{}") {
            Some(operation) => line.sized_variant_of(operation, self.bytes),
            None => line,
        }
    }

    /// `middle` is the pattern from `rs2` to `funct3`.
    #[track_caller]
    fn op(self, mnemonic: &str, operands: &[Operand], funct5: &str, middle: &str) -> Line {
        self.inst(mnemonic, operands, &format!("{funct5} fmt {middle} rd {OP_FP}"))
    }

    #[track_caller]
    fn fused(self, mnemonic: &str, opcode: &str) -> Line {
        self.inst(mnemonic, &[FD, FS1, FS2, FS3, RM], &format!("rs3 fmt rs2 rs1 rm rd {opcode}")).signals()
    }

    fn conversions(self) -> Line {
        let rounding = |is_exact| if is_exact { EXACT } else { RM };
        let mut all = Vec::new();
        for (code, (integer, bytes)) in INTEGERS.into_iter().enumerate() {
            let middle = format!("{code:05b} rs1 rm");
            all.push(self.op(&format!("fcvt.{integer}.{{}}"), &[XD, FS1, RM], "11000", &middle));
            all.push(self.op(
                &format!("fcvt.{{}}.{integer}"),
                &[FD, XS1, rounding(self.bytes > bytes)],
                "11010",
                &middle,
            ));
        }
        for from in FORMATS.into_iter().filter(|from| from.code != self.code) {
            let operands = [FD, FS1.bytes(from.bytes), rounding(self.bytes > from.bytes)];
            let line = self.op(
                &format!("fcvt.{{}}.{}", from.suffix),
                &operands,
                "01000",
                &format!("{:05b} rs1 rm", from.code),
            );
            all.push(
                line.needs(self.conversion & from.conversion)
                    .sized_variant_of(&format!("fcvt.{}", self.suffix), from.bytes),
            );
        }
        Line::from_iter(all).signals()
    }

    fn table(self) -> Vec<Line> {
        let f = self.suffix;
        vec![
            self.fused("fmadd.{}", "1000011"),
            self.fused("fmsub.{}", "1000111"),
            self.fused("fnmsub.{}", "1001011"),
            self.fused("fnmadd.{}", "1001111"),
            self.op("fadd.{}", &[FD, FS1, FS2, RM], "00000", "rs2 rs1 rm").signals(),
            self.op("fsub.{}", &[FD, FS1, FS2, RM], "00001", "rs2 rs1 rm").signals(),
            self.op("fmul.{}", &[FD, FS1, FS2, RM], "00010", "rs2 rs1 rm").signals(),
            self.op("fdiv.{}", &[FD, FS1, FS2, RM], "00011", "rs2 rs1 rm").signals(),
            self.op("fsqrt.{}", &[FD, FS1, RM], "01011", "00000 rs1 rm").signals(),
            self.op("fsgnj.{}", &[FD, FS1, FS2], "00100", "rs2 rs1 000"),
            self.op("fsgnjn.{}", &[FD, FS1, FS2], "00100", "rs2 rs1 001"),
            self.op("fsgnjx.{}", &[FD, FS1, FS2], "00100", "rs2 rs1 010"),
            self.op("fmin.{}", &[FD, FS1, FS2], "00101", "rs2 rs1 000").signals(),
            self.op("fmax.{}", &[FD, FS1, FS2], "00101", "rs2 rs1 001").signals(),
            self.op("fle.{}", &[XD, FS1, FS2], "10100", "rs2 rs1 000").signals(),
            self.op("flt.{}", &[XD, FS1, FS2], "10100", "rs2 rs1 001").signals(),
            self.op("feq.{}", &[XD, FS1, FS2], "10100", "rs2 rs1 010").signals(),
            self.op("fclass.{}", &[XD, FS1], "11100", "00000 rs1 001"),
            self.conversions(),
            self.op("fli.{}", &[FD, CONSTANT], "11110", "00001 constant:5 000").requires(ZFA),
            self.op("fminm.{}", &[FD, FS1, FS2], "00101", "rs2 rs1 010").signals().requires(ZFA),
            self.op("fmaxm.{}", &[FD, FS1, FS2], "00101", "rs2 rs1 011").signals().requires(ZFA),
            self.op("fround.{}", &[FD, FS1, RM], "01000", "00100 rs1 rm").signals().requires(ZFA),
            self.op("froundnx.{}", &[FD, FS1, RM], "01000", "00101 rs1 rm").signals().requires(ZFA),
            self.op("fleq.{}", &[XD, FS1, FS2], "10100", "rs2 rs1 100").signals().requires(ZFA),
            self.op("fltq.{}", &[XD, FS1, FS2], "10100", "rs2 rs1 101").signals().requires(ZFA),
            alias(format!("fmv.{f} rd, rs1"), format!("fsgnj.{f}"), "rs2=rs1"),
            alias(format!("fneg.{f} rd, rs1"), format!("fsgnjn.{f}"), "rs2=rs1"),
            alias(format!("fabs.{f} rd, rs1"), format!("fsgnjx.{f}"), "rs2=rs1"),
            synonym(format!("fgt.{f} rd, rs2, rs1"), format!("flt.{f}"), ""),
            synonym(format!("fge.{f} rd, rs2, rs1"), format!("fle.{f}"), ""),
            synonym(format!("fgtq.{f} rd, rs2, rs1"), format!("fltq.{f}"), ""),
            synonym(format!("fgeq.{f} rd, rs2, rs1"), format!("fleq.{f}"), ""),
        ]
    }
}

pub fn table() -> Vec<Line> {
    let any_half = || -> Requirement { ZFHMIN | ZFBFMIN };
    let mut table = vec![
        load("flh", FD.bytes(2), 2, "001", LOAD_FP, any_half()),
        load("flw", FD.bytes(4), 4, "010", LOAD_FP, F),
        load("fld", FD.bytes(8), 8, "011", LOAD_FP, D),
        load("flq", FD.bytes(16), 16, "100", LOAD_FP, Q),
        store("fsh", FS2.bytes(2), 2, "001", STORE_FP, any_half()),
        store("fsw", FS2.bytes(4), 4, "010", STORE_FP, F),
        store("fsd", FS2.bytes(8), 8, "011", STORE_FP, D),
        store("fsq", FS2.bytes(16), 16, "100", STORE_FP, Q),
        HALF.op("fmv.x.{}", &[XD, FS1], "11100", "00000 rs1 000").needs(any_half()),
        HALF.op("fmv.h.x", &[FD, XS1], "11110", "00000 rs1 000").needs(any_half()),
        SINGLE.op("fmv.x.w", &[XD, FS1], "11100", "00000 rs1 000"),
        SINGLE.op("fmv.w.x", &[FD, XS1], "11110", "00000 rs1 000"),
        DOUBLE.op("fmv.x.{}", &[XD, FS1], "11100", "00000 rs1 000"),
        DOUBLE.op("fmv.d.x", &[FD, XS1], "11110", "00000 rs1 000"),
        QUAD.op("fmvh.x.q", &[XD, FS1], "11100", "00001 rs1 000").requires(ZFA),
        QUAD.op("fmvp.q.x", &[FD, XS1, XS2], "10110", "rs2 rs1 000").requires(ZFA),
        DOUBLE.op("fcvtmod.w.d", &[XD, FS1, RTZ], "11000", "01000 rs1 001").signals().requires(ZFA),
        HALF.op("fcvt.bf16.s", &[FD, FS1.bytes(4), RM], "01000", "01000 rs1 rm").signals().needs(ZFBFMIN),
        SINGLE.op("fcvt.s.bf16", &[FD, FS1.bytes(2), EXACT], "01000", "00110 rs1 rm").signals().needs(ZFBFMIN),
        synonym("fmv.x.s rd, rs1", "fmv.x.w", ""),
        synonym("fmv.s.x rd, rs1", "fmv.w.x", ""),
    ];
    table.extend(FORMATS.into_iter().flat_map(Format::table));
    table
}
