//! Disassembles code into a form that does not depend on the choice of encodings.

use std::io::Write;
use std::process::Command;

use iced_x86::{Decoder, Formatter, GasFormatter, OpKind};

pub struct Decoded {
    pub length: usize,
    /// Without the distance.
    pub text: String,
    /// From its first byte to what it refers to.
    pub distance: Option<i64>,
}

pub fn x64(code: &[u8]) -> Vec<Decoded> {
    let mut formatter = GasFormatter::new();
    formatter.options_mut().set_show_branch_size(false);
    formatter.options_mut().set_rip_relative_addresses(true);
    let decode = |mut instruction: iced_x86::Instruction| {
        assert!(!instruction.is_invalid(), "no instruction at {}", instruction.ip());
        let mut target = None;
        if instruction.is_ip_rel_memory_operand() {
            target = Some(instruction.ip_rel_memory_address());
            instruction.set_memory_displacement64(instruction.next_ip());
        } else if instruction.op0_kind() == OpKind::NearBranch64 {
            target = Some(instruction.near_branch64());
            instruction.set_near_branch64(0);
        }
        let mut text = String::new();
        formatter.format(&instruction, &mut text);
        let distance = target.map(|target| target.wrapping_sub(instruction.ip()) as i64);
        Decoded { length: instruction.len(), text, distance }
    };
    Decoder::new(64, code, 0).into_iter().map(decode).collect()
}

pub fn aarch64(code: &[u8]) -> Vec<Decoded> {
    with_llvm(code, &["-triple=aarch64"], |mnemonic, text| {
        let is_literal_load = mnemonic == "ldr" && !text.contains('[');
        is_literal_load
            || mnemonic.starts_with("b.")
            || ["b", "bl", "cbz", "cbnz", "tbz", "tbnz", "adr"].contains(&mnemonic)
    })
}

/// `llvm-mc` prints a compressed instruction as its expansion. A far branch and `la` become one instruction each.
pub fn riscv64(code: &[u8]) -> Vec<Decoded> {
    let is_relative = |mnemonic: &str, _: &str| mnemonic.starts_with('b') || ["j", "jal"].contains(&mnemonic);
    let mut joined: Vec<Decoded> = Vec::new();
    for next in with_llvm(code, &["-triple=riscv64", "-mattr=+m,+d,+c"], is_relative) {
        match joined.last().and_then(|last| far_branch(last, &next).or_else(|| load_address(last, &next))) {
            Some(pair) => *joined.last_mut().expect("it is the pair's first") = pair,
            None => joined.push(next),
        }
    }
    joined
}

fn far_branch(branch: &Decoded, jump: &Decoded) -> Option<Decoded> {
    const OPPOSITES: [[&str; 2]; 5] =
        [["beq", "bne"], ["beqz", "bnez"], ["blt", "bge"], ["bltz", "bgez"], ["bltu", "bgeu"]];
    let length = branch.length + jump.length;
    if jump.text != "j" || branch.distance != Some(length as i64) {
        return None;
    }
    let (mnemonic, compared) = branch.text.split_once(' ')?;
    let opposite = OPPOSITES.iter().find(|pair| pair.contains(&mnemonic))?.iter().find(|other| **other != mnemonic)?;
    Some(Decoded {
        length,
        text: format!("{opposite} {compared}"),
        distance: Some(branch.length as i64 + jump.distance?),
    })
}

fn load_address(upper: &Decoded, lower: &Decoded) -> Option<Decoded> {
    let (register, page) = upper.text.strip_prefix("auipc ")?.split_once(", ")?;
    let low = match lower.text.strip_prefix(&format!("addi {register}, {register}, ")) {
        Some(low) => low.parse().ok()?,
        None => (lower.text == format!("mv {register}, {register}")).then_some(0)?,
    };
    let high = i64::from((page.parse::<u32>().ok()? << 12) as i32);
    Some(Decoded { length: upper.length + lower.length, text: format!("la {register}"), distance: Some(high + low) })
}

/// `is_relative` tells from the mnemonic and the whole text whether the last operand is a distance.
fn with_llvm(code: &[u8], target: &[&str], is_relative: fn(&str, &str) -> bool) -> Vec<Decoded> {
    let mut input = tempfile::NamedTempFile::new().expect("a temporary file");
    let bytes: String = code.iter().map(|byte| format!("{byte}\n")).collect();
    input.write_all(bytes.as_bytes()).expect("room for the code");
    let mut llvm = Command::new("llvm-mc-22");
    llvm.args(target).args(["--disassemble", "--show-encoding"]).arg(input.path());
    let output = llvm.output().expect("this benchmark needs llvm-mc-22");
    assert!(output.status.success() && output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    let decode = |(text, encoding): (&str, &str)| {
        let mut words: Vec<_> = text.trim_end_matches([' ', '#', '/']).split_whitespace().collect();
        let distance = is_relative(words[0], text).then(|| {
            let last = words.pop().expect("it has a mnemonic");
            last.trim_start_matches('#').parse().unwrap_or_else(|_| panic!("{text} ends in no distance"))
        });
        Decoded { length: encoding.split(',').count(), text: words.join(" "), distance }
    };
    String::from_utf8_lossy(&output.stdout)
        .lines()
        .filter_map(|line| line.split_once("encoding:"))
        .map(decode)
        .collect()
}
