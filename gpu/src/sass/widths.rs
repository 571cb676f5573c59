//! How many registers each operand of a machine instruction takes. The listing names only the first.

use crate::fragments::{self, Product, WARPGROUP_THREADS, element_bits};
use crate::pattern::Name;
use crate::profile::WORD_BITS;

/// Instructions whose operands are single registers, unless a modifier in [`widths`] says otherwise.
const SCALAR: &str = "FADD*|FMUL*|FFMA*|FMNMX*|FSEL|FSET|FSETP|FCHK|FSWZADD|FHADD|FHFMA|MUFU|HADD2*|HMUL2*|HFMA2*|HMNMX2|\
    VHMNMX|HSET2|HSETP2|IADD*|ISCADD*|IMAD|IMUL*|IABS|IMNMX|ISETP|IDP*|VIADD*|VIMNMX*|VABSDIFF*|LEA|LOP*|SHF|SHL|SHR|BMSK|\
    BREV|FLO|POPC|SGXT|PRMT|MOV|MOV32I|SEL|SHFL|VOTE|REDUX|CREDUX|F2FP|F2IP|I2FP|I2I|I2IP|P2R|R2P|R2UR|S2R|B2R|R2B|BMOV|\
    BAR|WARPSYNC|NANOSLEEP|RPCMOV";

/// Instructions whose widths depend on more than the model knows. nvdisasm's marks give them.
pub const MARKED: &str = "TEX|TLD|TLD4|TMML|TXD|TXQ|SU*|SYNCS|MOVM|CCTL*|QSPC|ARRIVES|ATOM*|LDSM|STSM|LDTM|STTM|BR*";

/// Numbers of registers.
pub struct Widths {
    /// For the operands that are not predicates, in their order. The last width serves for all further ones.
    pub data: Vec<usize>,
    /// The width of an address that does not give its own.
    pub address: usize,
    /// Whether the widths are a rule of the model, so that other marks are a violation. If not, the marks win.
    pub is_rule: bool,
}

fn rule(data: &[usize]) -> Option<Widths> {
    Some(Widths { data: data.into(), address: 1, is_rule: true })
}

fn usual(data: &[usize]) -> Option<Widths> {
    Some(Widths { is_rule: false, ..rule(data)? })
}

/// `has_matrix_a` says whether a warpgroup's product takes its A from registers.
pub fn widths(name: &Name, has_matrix_a: bool) -> Option<Widths> {
    let pair_if = |pattern: &str| 1 + usize::from(name.matches(pattern));
    match name.opcode {
        // The two values of a compare-and-swap lie side by side.
        _ if name.matches("ATOM*.CAS|CAST") => None,
        "LD" | "LDG" | "LDS" | "LDL" | "LDC" | "ST" | "STG" | "STS" | "STL" | "ATOM" | "ATOMG" | "ATOMS" | "RED"
        | "REDG" | "LDGMC" | "STAS" | "REDAS" | "LDGSTS" => {
            let quad = name.matches("*.128|256|F32x4|F16x8|BF16x8|E4M3x16|E5M2x16");
            let data = if quad { 4 } else { pair_if("*.64|U64|S64|F64|F32x2|F16x4|BF16x4|E4M3x8|E5M2x8") };
            let is_rule = name.matches("LD|LDG|LDS|LDL|ST|STG|STS|STL") && !name.has("256");
            Some(Widths {
                data: vec![data],
                address: if name.opcode == "LDGSTS" { 1 } else { pair_if("*.E") },
                is_rule,
            })
        }
        "LDSM" | "STSM" if !name.has("MT1616") => rule(&[if name.has("4") { 4 } else { pair_if("*.2") }]),
        "LDTM" | "STTM" => rule(&[fragments::tensor_memory(&name.modifiers)]),
        "DADD" | "DMUL" | "DFMA" | "DSETP" | "DMNMX" => rule(&[2]),
        "IMAD" if name.has("WIDE") => rule(&[2, 1, 1, 2]),
        "IMAD" if name.has("HI") => usual(&[1, 1, 1, 2]),
        "IMUL" if name.has("WIDE") => usual(&[2, 1]),
        "CLMAD" | "LEPC" | "BRX" | "JMX" | "CALL" | "RET" | "MOV64IUR" => usual(&[2]),
        "CS2R" => usual(&[if name.has("32") { 1 } else { 2 }]),
        "MATCH" => usual(&[1, pair_if("*.U64")]),
        "FRND" => usual(&[pair_if("*.F64")]),
        "F2I" => usual(&[pair_if("*.S64|U64"), pair_if("*.F64")]),
        "I2F" => usual(&[pair_if("*.F64"), pair_if("*.S64|U64")]),
        "F2F" => {
            let formats = name.modifiers.iter().filter_map(|modifier| element_bits(modifier));
            usual(
                Some(&formats.map(|bits| bits.div_ceil(WORD_BITS as usize)).collect::<Vec<_>>())
                    .filter(|both| both.len() == 2)?,
            )
        }
        "HMMA" if name.has("884") => usual(&[2]),
        "HMMA" | "IMMA" | "BMMA" | "DMMA" | "QMMA" | "OMMA" | "HGMMA" | "IGMMA" | "BGMMA" | "QGMMA" => {
            product(name, has_matrix_a)
        }
        _ if name.matches("IADD*|MOV|SEL|ISETP|IMNMX|VIMNMX.64|U64|S64") => usual(&[2]),
        _ if name.matches(SCALAR) => usual(&[1]),
        _ => None,
    }
}

/// The widths of a matrix product.
fn product(name: &Name, has_matrix_a: bool) -> Option<Widths> {
    // `16816` is m16n8k16, and `884` m8n8k4.
    let packed = |shape: &str| {
        let (m, k) = shape.strip_prefix("168").map(|k| (16, k)).or(shape.strip_prefix("88").map(|k| (8, k)))?;
        Product::parse(&format!("{m}x8x{k}"))
    };
    let dense = name.modifiers.iter().find_map(|shape| Product::parse(shape).or_else(|| packed(shape)))?;
    let product = Product { is_sparse: name.has("SP"), ..dense };
    // The opcode's first letter gives the bits of the elements.
    let (inputs, results) = match name.opcode.as_bytes()[0] {
        b'D' => (64, 64),
        b'B' => (1, 32),
        b'O' => (4, 32),
        b'I' => (if name.matches("*.S4|U4") { 4 } else { 8 }, 32),
        first => {
            let inputs = if name.has("TF32") { 32 } else { 16 };
            (if first == b'Q' { 8 } else { inputs }, if name.has("F32") { 32 } else { 16 })
        }
    };
    if name.opcode.ends_with("GMMA") {
        let accumulator = Product { threads: WARPGROUP_THREADS, ..product }.accumulator(results);
        return if has_matrix_a {
            rule(&[accumulator, 4, 1, accumulator, 1])
        } else {
            rule(&[accumulator, 1, accumulator, 1])
        };
    }
    let accumulator = product.accumulator(results);
    // Sparsity metadata and the scale factor of A share a pair.
    let extra = if product.is_sparse && name.has("SF") { 2 } else { 1 };
    rule(&[accumulator, product.a(inputs), product.b(inputs), accumulator, extra, 1])
}
