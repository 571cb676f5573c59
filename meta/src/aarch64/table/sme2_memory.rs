//! Contiguous loads and stores of two or four vectors. Each has four sizes and two addresses, and goes both ways.

use super::*;

#[rustfmt::skip]
pub fn table(t: &mut Table) {
    // The list, the bit that says whether it is strided, the offset with the bit for four vectors, and the lowest bits.
    vectors(t, "x2", 0, ("simm[4:1]", 0), "Zt[4:1] op:1", SVE2P1 | SME2);
    vectors(t, "x4", 0, ("simm[5:2]", 1), "Zt[4:2] 0 op:1", SVE2P1 | SME2);
    vectors(t, "x2 by 8", 1, ("simm[4:1]", 0), "Zt[4] op:1 Zt[2:0]", SME2.into());
    vectors(t, "x4 by 4", 1, ("simm[5:2]", 1), "Zt[4] op:1 0 Zt[1:0]", SME2.into());
}

#[track_caller]
fn vectors(t: &mut Table, list: &str, strided: u8, (offset, four): (&str, u8), low: &str, features: Requirement) {
    for (stem, written, zeroing, stores) in [("ld", "w ", "/z", 0), ("st", "", "", 1)] {
        let mnemonics: &'static str = format!("{stem}1(b|h|w|d)=0 {stem}nt1(b|h|w|d)=1").leak();
        let addresses = [
            ("(, #<simm>, mul vl)?", format!("1{stores}0 {offset}")),
            (", <Xm>(|, lsl #1|, lsl #2|, lsl #3)", format!("0{stores} Rm")),
        ];
        for (address, its_bits) in addresses {
            let syntax = format!("{{<{written}Zt>.(b|h|s|d) {list}}}, <PNg+8>{zeroing}, [<Xn|SP>{address}]");
            let bits = format!("1010000{strided}0{its_bits} {four} (00|01|10|11) PNg:3 Rn {low}");
            let line = t.inst(mnemonics, syntax.leak(), bits.leak(), features.clone());
            if stores == 0 {
                line.loads(&[])
            } else {
                line.stores(&[])
            };
        }
    }
}
