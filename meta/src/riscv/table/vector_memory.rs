//! V: configuration, loads and stores.

use crate::riscv::dsl::*;

/// Bits, the code in the `width` field, and what the width needs.
const WIDTHS: [(u8, &str, Feature); 4] =
    [(8, "000", ZVE32X), (16, "101", ZVE32X), (32, "110", ZVE32X), (64, "111", ZVE64X)];

/// A load if `data` is `VD`, else a store.
#[track_caller]
fn transfer(mnemonic: String, operands: &[Operand], upper: String, width: &str, features: Feature) -> Line {
    let data = operands[0].name;
    let is_load = operands[0].access == Access::Write;
    let opcode = if is_load { LOAD_FP } else { STORE_FP };
    let line = inst(mnemonic, operands, format!("{upper} rs1 {width} {data} {opcode}"), features);
    if is_load { line.loads(UNBOUNDED) } else { line.stores(UNBOUNDED) }
}

/// Each width with one to eight fields. In `name`, `{seg}` stands for `seg2` and the like, and `{}` for the width.
/// `field` is `rs2` for a stride, `vs2` for indices, or else its bits.
#[track_caller]
fn segments(name: &str, data: Operand, mop: &str, field: &str) -> Line {
    let mut all = Vec::new();
    for fields in 1..=8 {
        for (bits, width, features) in WIDTHS {
            let (data, sized) = (data.fields(fields), Scaling::ElementBits(bits));
            let operands = match field {
                "rs2" => vec![data.scaled(sized), MEM, XS2, VM],
                "vs2" => vec![data, MEM, VS2.scaled(sized), VM],
                _ => vec![data.scaled(sized), MEM, VM],
            };
            let segment = if fields == 1 { String::new() } else { format!("seg{fields}") };
            let mnemonic = name.replace("{seg}", &segment).replace("{}", &bits.to_string());
            let line = transfer(mnemonic, &operands, format!("{:03b} 0 {mop} vm {field}", fields - 1), width, features);
            all.push(if fields > 1 && data.access == Access::Write { line.distinct(VD, &[VS2]) } else { line });
        }
    }
    Line::from_iter(all).reads(VL | VTYPE_CSR)
}

#[track_caller]
fn whole_registers(count: u8) -> Line {
    let upper = || format!("{:03b} 0 00 1 01000", count - 1);
    let mut all = vec![
        transfer(format!("vs{count}r.v"), &[VS3.group(count), MEM], upper(), "000", ZVE32X),
        alias(format!("vl{count}r.v vd, (rs1)"), format!("vl{count}re8.v"), ""),
    ];
    for (bits, width, features) in WIDTHS {
        all.push(transfer(format!("vl{count}re{bits}.v"), &[VD.group(count), MEM], upper(), width, features));
    }
    Line::from_iter(all)
}

#[track_caller]
fn mask(mnemonic: &str, data: Operand) -> Line {
    let operands = [data.scaled(Scaling::Mask), MEM];
    transfer(mnemonic.into(), &operands, "000 0 00 1 01011".into(), "000", ZVE32X).reads(VL | VTYPE_CSR)
}

pub fn table() -> Vec<Line> {
    vec![
        inst("vsetvli", &[XD, XS1, VTYPE], "0 vtype:11 rs1 111 rd 1010111", ZVE32X)
            .writes(VL | VTYPE_CSR)
            .variant_of("vsetvl"),
        inst("vsetivli", &[XD, UIMM, VTYPE], "11 vtype:10 imm:5 111 rd 1010111", ZVE32X).writes(VL | VTYPE_CSR),
        inst("vsetvl", &[XD, XS1, XS2], "1000000 rs2 rs1 111 rd 1010111", ZVE32X).writes(VL | VTYPE_CSR),
        segments("vl{seg}e{}.v", VD, "00", "00000"),
        segments("vs{seg}e{}.v", VS3, "00", "00000"),
        segments("vl{seg}e{}ff.v", VD, "00", "10000").writes(VL),
        segments("vls{seg}e{}.v", VD, "10", "rs2"),
        segments("vss{seg}e{}.v", VS3, "10", "rs2"),
        segments("vlux{seg}ei{}.v", VD, "01", "vs2"),
        segments("vsux{seg}ei{}.v", VS3, "01", "vs2"),
        segments("vlox{seg}ei{}.v", VD, "11", "vs2"),
        segments("vsox{seg}ei{}.v", VS3, "11", "vs2"),
        mask("vlm.v", VD),
        mask("vsm.v", VS3),
        synonym("vle1.v vd, (rs1)", "vlm.v", ""),
        synonym("vse1.v vs3, (rs1)", "vsm.v", ""),
        whole_registers(1),
        whole_registers(2),
        whole_registers(4),
        whole_registers(8),
    ]
}
