//! Fused multiply-add, in VEX and EVEX.

use crate::x64::dsl::*;

pub fn table() -> Vec<Definition> {
    all(vex, FMA.into())
}

pub fn evex_table() -> Vec<Definition> {
    all(evex, AVX512F.into())
}

fn all(encoding: fn(u64) -> Encoding, features: Requirement) -> Vec<Definition> {
    [
        orders("vfmaddsub", encoding(0x66_0F_38_96), None, &features),
        orders("vfmsubadd", encoding(0x66_0F_38_97), None, &features),
        orders("vfmadd", encoding(0x66_0F_38_98), Some(0x99), &features),
        orders("vfmsub", encoding(0x66_0F_38_9A), Some(0x9B), &features),
        orders("vfnmadd", encoding(0x66_0F_38_9C), Some(0x9D), &features),
        orders("vfnmsub", encoding(0x66_0F_38_9E), Some(0x9F), &features),
    ]
    .concat()
}

/// One operation in the orders 132, 213 and 231, which are 0x10 apart, and in both precisions, which W tells apart.
#[track_caller]
fn orders(stem: &str, encoding: Encoding, scalar_opcode: Option<u8>, features: &Requirement) -> Vec<Definition> {
    let is_evex = encoding.family == Family::Evex;
    let mut lines = Vec::new();
    for (order, step) in [("132", 0x00), ("213", 0x10), ("231", 0x20)] {
        for (precision, element, is_double) in [("s", m32, false), ("d", m64, true)] {
            let at = |opcode: u8| Encoding { opcode: vec![opcode + step], w: Some(is_double), ..encoding.clone() };
            let line = packed(&format!("{stem}{order}p{precision}"), at(encoding.opcode[0]), features.clone());
            lines.push(if is_evex { line.broadcast(8 * element.size.bytes()) } else { line });
            if let Some(opcode) = scalar_opcode {
                lines.push(scalar(&format!("{stem}{order}s{precision}"), element, at(opcode), features.clone()));
            }
        }
    }
    lines.into_iter().map(|line| if is_evex { line.accumulates().rounding() } else { line.accumulates() }).collect()
}
