//! Each line of `instructions.txt` against ptxas.

use std::collections::BTreeSet;

use opsmith_conformance::gpu::tools;
use opsmith_gpu::Sm;

use crate::analyse;

const REGISTERS: &str = ".reg .pred p<4>; .reg .b16 h<8>; .reg .b32 r<128>, t, a; .reg .b64 l<20>; .reg .b128 q<3>;";

/// Where a test kernel's registers start in shared memory.
const STORES: usize = 64;

fn samples() -> Vec<String> {
    let expand = |word: &str| {
        let Some((first, last)) = word.split_once("..") else { return word.to_string() };
        let (start, end) = (first.find(char::is_numeric).unwrap(), last.find(|c: char| !c.is_numeric()).unwrap());
        let numbers = first[start..].parse::<u8>().unwrap()..=last[..end].parse().unwrap();
        let list: Vec<_> = numbers.map(|number| format!("{}{number}", &first[start - 1..start])).collect();
        format!("{}{}{}", &first[..start - 1], list.join(", "), &last[end..])
    };
    let lines = include_str!("instructions.txt").lines().filter(|line| !line.is_empty() && !line.starts_with("//"));
    lines.map(|line| line.split(' ').map(expand).collect::<Vec<_>>().join(" ")).collect()
}

/// A kernel that loads each register of an instruction, runs it, and stores each one and a copy of its old value.
fn kernel(name: usize, sample: &str) -> String {
    let is_register =
        |word: &&str| word.len() > 1 && word.starts_with(['p', 'h', 'r', 'l', 'q']) && word[1..].parse::<u8>().is_ok();
    let words =
        sample.split(|c: char| !c.is_alphanumeric() && c != '.' && c != '_').filter_map(|word| word.split('.').next());
    let (mut before, mut after) = (String::new(), String::new());
    for (index, register) in words.filter(is_register).collect::<BTreeSet<_>>().into_iter().enumerate() {
        let kinds = [("p", "pred"), ("h", "b16"), ("r", "b32"), ("l", "b64"), ("q", "b128")];
        let kind = kinds.iter().find(|kind| register.starts_with(kind.0)).unwrap().1;
        let store = |offset: usize, register: &str| match kind {
            "pred" => format!("selp.b32 t, 5, 3, {register}; st.volatile.shared.b32 [a+{offset}], t;\n"),
            _ => format!("st.volatile.shared.{kind} [a+{offset}], {register};\n"),
        };
        let offset = STORES + index * 64;
        before += &match kind {
            "pred" => format!("ld.volatile.shared.b32 t, [a+{offset}]; setp.gt.s32 {register}, t, 9;\n"),
            _ => format!("ld.volatile.shared.{kind} {register}, [a+{offset}];\n"),
        };
        after += &store(offset, register);
        if index < 8 {
            before += &format!(".reg .{kind} old{index}; mov.{kind} old{index}, {register};\n");
            after += &store(offset + 32, &format!("old{index}"));
        }
    }
    if sample.contains("mma_async") {
        before += "wgmma.fence.sync.aligned;\n";
        after.insert_str(0, "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;\n");
    }
    format!(
        ".entry k{name}() .maxntid 128 .maxnreg 168 {{ {REGISTERS} mov.u32 a, %tid.x;\n{before}{sample};\n{after}ret; }}\n"
    )
}

/// Whether ptxas has each sample on an SM.
fn verdicts(samples: &[String], sm: Sm) -> Vec<bool> {
    let module = format!("{}.entry k() {{ {REGISTERS}\n{};\n}}\n", tools::head(sm), samples.join(";\n"));
    let complaint = tools::ptxas(&module, sm, &[]).err().expect("no SM has them all");
    assert!(!complaint.contains("syntax error"), "{complaint}");
    (5..).take(samples.len()).map(|line| !complaint.contains(&format!("line {line}; error"))).collect()
}

fn module(samples: &[String], sm: Sm) -> String {
    let verdicts = verdicts(samples, sm);
    let kernels =
        samples.iter().enumerate().filter(|(index, _)| verdicts[*index]).map(|(index, sample)| kernel(index, sample));
    tools::head(sm) + &kernels.collect::<String>()
}

#[test]
#[ignore = "needs NVIDIA's tools"]
fn an_sm_has_the_instructions_that_ptxas_gives_it() {
    let (samples, mut faults) = (samples(), Vec::new());
    for sm in Sm::ALL {
        for (sample, is_there) in samples.iter().zip(verdicts(&samples, sm)) {
            let module = format!("{}.entry k() {{ {REGISTERS}\n{sample};\n}}\n", tools::head(sm));
            match analyse(&module, sm.number, None) {
                Ok(_) if is_there => {}
                Err(error) if !is_there && error.line == Some(5) && error.message.contains("needs sm_") => {}
                result => faults.push(format!("{sm}: {sample}: {:?}", result.err())),
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// For each kernel, by its number, whether ptxas stores each register and its old value from the same place.
fn unchanged(ptx: &str, sm: Sm) -> Vec<(usize, Vec<bool>)> {
    let listing =
        tools::ptxas(ptx, sm, &[]).unwrap_or_else(|complaint| panic!("{sm}: {complaint}")).disassemble(&["-c"]);
    let section = |text: &str| {
        let source = |offset: usize| {
            let address = format!("+{offset:#x}], ");
            text.lines()
                .filter(|line| line.contains(" STS"))
                .find_map(|line| line.split_once(&address)?.1.split(['.', ' ']).next())
        };
        let same = (STORES..)
            .step_by(64)
            .take(8)
            .map(|offset| source(offset).is_some() && source(offset) == source(offset + 32));
        (text.split(',').next().unwrap().parse().unwrap(), same.collect())
    };
    let mut sections: Vec<_> = listing.split(".section\t.text.k").skip(1).map(section).collect();
    sections.sort();
    sections
}

/// If a def were mistaken for a use, the rewrite would share a register between the operand and its old value. If a use
/// were mistaken for a def, it would split them. Either changes what ptxas stores.
#[test]
#[ignore = "needs NVIDIA's tools"]
fn an_instruction_writes_the_operands_that_ptxas_has_it_write() {
    let (samples, mut faults) = (samples(), Vec::new());
    for sm in Sm::ALL.into_iter().filter(|sm| sm.number >= 90) {
        let original = module(&samples, sm);
        let rewritten = analyse(&original, sm.number, None).unwrap().rewritten.unwrap();
        let (old, new) = (unchanged(&original, sm), unchanged(&rewritten, sm));
        assert!(old.len() == new.len() && old.iter().filter(|kernel| kernel.1.contains(&true)).count() > 250);
        faults.extend(
            old.iter().zip(&new).filter(|(old, new)| old != new).map(|(old, _)| format!("{sm}: {}", samples[old.0])),
        );
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
#[ignore = "needs NVIDIA's tools"]
fn the_machine_code_of_each_instruction_is_known_and_keeps_the_rules() {
    let samples = samples();
    for sm in Sm::ALL.into_iter().filter(|sm| sm.number == 75 || sm.number >= 89) {
        let listing = tools::ptxas(&module(&samples, sm), sm, &[]).unwrap().listing();
        let report = analyse(&listing, sm.number, None).unwrap_or_else(|error| panic!("{sm}: {error}"));
        assert_eq!(Vec::from_iter(report.violations()), Vec::<&opsmith_gpu::Error>::new(), "{sm}");
        assert!(!report.notes.iter().any(|note| note.contains("does not know")), "{sm}: {:?}", report.notes);
        for kernel in &report.functions {
            let recoloured = kernel.machine.as_ref().unwrap().recoloured;
            assert!(recoloured.is_some_and(|count| count > kernel.peak.registers), "{sm}: {}", kernel.name);
        }
    }
}
