//! Advanced SIMD loads and stores of structures. Each has three addresses, and most go both ways.

use super::*;

/// The choices of one kind of list: their syntax, the bit Q, the bits below the opcode, and the bytes of a member.
struct Layout(&'static str, &'static str, &'static str, &'static [u16]);

const WHOLE: Layout =
    Layout("8b|16b|4h|8h|2s|4s|1d|2d", "0|1|0|1|0|1|0|1", "00|00|01|01|10|10|11|11", &[8, 16, 8, 16, 8, 16, 8, 16]);
const INTERLEAVED: Layout =
    Layout("8b|16b|4h|8h|2s|4s|2d", "0|1|0|1|0|1|1", "00|00|01|01|10|10|11", &[8, 16, 8, 16, 8, 16, 16]);
const REPLICATED: Layout = Layout(WHOLE.0, WHOLE.1, WHOLE.2, &[1, 1, 2, 2, 4, 4, 8, 8]);
const LANE: Layout =
    Layout("b|h|s|d", "index[3]|index[2]|index[1]|index:1", "index[2:0]|index[1:0] 0|index[0] 00|001", &[1, 2, 4, 8]);

#[rustfmt::skip]
pub fn table(t: &mut Table) {
    // The mnemonics, the length of the list, the bits S and R, and the opcode.
    structures(t, "st1 ld1", 1, &WHOLE, "00", "0111");
    structures(t, "st1 ld1", 2, &WHOLE, "00", "1010");
    structures(t, "st1 ld1", 3, &WHOLE, "00", "0110");
    structures(t, "st1 ld1", 4, &WHOLE, "00", "0010");
    structures(t, "st2 ld2", 2, &INTERLEAVED, "00", "1000");
    structures(t, "st3 ld3", 3, &INTERLEAVED, "00", "0100");
    structures(t, "st4 ld4", 4, &INTERLEAVED, "00", "0000");

    structures(t, "st1 ld1", 1, &LANE, "10", "(00|01|10|10) 0");
    structures(t, "st2 ld2", 2, &LANE, "11", "(00|01|10|10) 0");
    structures(t, "st3 ld3", 3, &LANE, "10", "(00|01|10|10) 1");
    structures(t, "st4 ld4", 4, &LANE, "11", "(00|01|10|10) 1");

    structures(t, "ld1r", 1, &REPLICATED, "10", "1100");
    structures(t, "ld2r", 2, &REPLICATED, "11", "1100");
    structures(t, "ld3r", 3, &REPLICATED, "10", "1110");
    structures(t, "ld4r", 4, &REPLICATED, "11", "1110");

    t.inst("stl1", "{<Vt>.d}[<index>], [<Xn|SP>]", "0 index:1 00110100000001100001 Rn Rt", NEON & RCPC3).stores(&[8]);
    t.inst("ldap1", "{<rw Vt>.d}[<index>], [<Xn|SP>]", "0 index:1 00110101000001100001 Rn Rt", NEON & RCPC3).loads(&[8]);
}

/// Each mnemonic without an offset, and advancing its base by a register or by the bytes that it moves.
#[track_caller]
fn structures(t: &mut Table, mnemonics: &'static str, count: u16, layout: &Layout, s_and_r: &str, opcode: &str) {
    let (Layout(arrangements, q, size, member), (s, r)) = (layout, s_and_r.split_at(1));
    let bytes: &'static [u16] = member.iter().map(|bytes| count * bytes).collect::<Vec<_>>().leak();
    let steps = bytes.iter().map(u16::to_string).collect::<Vec<_>>().join("|");
    let length = if count == 1 { String::new() } else { format!(" x{count}") };
    let (index, loaded) = if *arrangements == LANE.0 { ("[<index>]", "rw ") } else { ("", "w ") };
    let addresses = [
        ("[<Xn|SP>]", 0, "00000"),
        ("[<rw Xn|SP>], <Xm nozr>", 1, " Rm "),
        (&format!("[<rw Xn|SP>], #({steps})"), 1, "11111"),
    ];
    for mnemonic in mnemonics.split(' ') {
        let is_load = mnemonic.starts_with("ld");
        let (access, l) = (if is_load { loaded } else { "" }, u8::from(is_load));
        for (address, post, rm) in addresses {
            let syntax = format!("{{<{access}Vt>.({arrangements}){length}}}{index}, {address}");
            let bits = format!("0 ({q}) 00110{s}{post}{l}{r}{rm}{opcode} ({size}) Rn Rt");
            let line = t.inst(mnemonic, syntax.leak(), bits.leak(), NEON);
            if is_load {
                line.loads(bytes)
            } else {
                line.stores(bytes)
            };
        }
    }
}
