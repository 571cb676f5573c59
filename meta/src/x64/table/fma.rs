//! Fused multiply-add, in VEX and EVEX.

use crate::x64::dsl::*;

/// An element type: what the mnemonic ends in when it is packed and when it is scalar, its size, and W.
type Element = (&'static str, Option<&'static str>, Type, bool);
const SINGLE_AND_DOUBLE: &[Element] = &[("ps", Some("ss"), m32, false), ("pd", Some("sd"), m64, true)];

pub fn table() -> Vec<Line> {
    vec![all(vex(0x66_0F_38_00), SINGLE_AND_DOUBLE, FMA.into()).signals()]
}

pub fn evex_table() -> Vec<Line> {
    vec![all(evex(0x66_0F_38_00), SINGLE_AND_DOUBLE, AVX512F.into()).rounding()]
}

pub fn half_table() -> Vec<Line> {
    vec![
        all(evex(0x66_00).map(6), &[("ph", Some("sh"), m16, false)], AVX512_FP16.into()).rounding(),
        // BF16 always rounds to nearest, and ignores MXCSR.
        fused(&evex(0x00).map(6), &[("bf16", None, m16, false)], &AVX10_2.into()),
    ]
}

/// `space` has the prefix and the map.
fn all(space: Encoding, elements: &[Element], features: Requirement) -> Line {
    Line::from_iter([
        orders("vfmaddsub", &space, 0x96, None, elements, &features),
        orders("vfmsubadd", &space, 0x97, None, elements, &features),
        fused(&space, elements, &features),
    ])
}

fn fused(space: &Encoding, elements: &[Element], features: &Requirement) -> Line {
    Line::from_iter([
        orders("vfmadd", space, 0x98, Some(0x99), elements, features),
        orders("vfmsub", space, 0x9A, Some(0x9B), elements, features),
        orders("vfnmadd", space, 0x9C, Some(0x9D), elements, features),
        orders("vfnmsub", space, 0x9E, Some(0x9F), elements, features),
    ])
}

/// One operation in the orders 132, 213 and 231, whose opcodes are 0x10 apart.
#[track_caller]
fn orders(stem: &str, space: &Encoding, opcode: u8, scalar_opcode: Option<u8>, elements: &[Element], features: &Requirement) -> Line {
    let is_evex = space.opcode.family == Family::Evex;
    let mut lines = Vec::new();
    for (order, step) in [("132", 0x00), ("213", 0x10), ("231", 0x20)] {
        for &(packed_ending, scalar_ending, element, is_w1) in elements {
            let at = |opcode: u8| space.clone().byte(opcode + step).w(is_w1);
            let line = packed(&format!("{stem}{order}{packed_ending}"), at(opcode), features.clone());
            lines.push(if is_evex { line.broadcast(8 * element.size.bytes()) } else { line });
            if let (Some(opcode), Some(ending)) = (scalar_opcode, scalar_ending) {
                lines.push(scalar(&format!("{stem}{order}{ending}"), element, at(opcode), features.clone()));
            }
        }
    }
    Line::from_iter(lines).accumulates()
}
