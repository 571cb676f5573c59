//! Checks that two JITs have written the same program.

use opsmith_core::{Code, Label, RelocationTarget};

use super::compilers::Compiled;
use super::decode::Decoded;

pub type Decode = fn(&[u8]) -> Vec<Decoded>;

/// What an instruction refers to.
#[derive(Debug, PartialEq)]
enum Reference {
    /// The index of an instruction in the function.
    Instruction(usize),
    Constant([u8; 8]),
    /// A symbol, and the distance that stands in the field until a loader fills it.
    Symbol(u32, Option<i64>),
}

/// Opsmith's code in the shape of dynasm's.
pub fn compiled((code, end): (Code, Label)) -> Compiled {
    let symbols = code.relocations().iter().map(|relocation| match relocation.target {
        RelocationTarget::Symbol(symbol) => (relocation.offset, symbol.index()),
        other => panic!("no template has a relocation to {other:?}"),
    });
    Compiled { bytes: code.bytes().to_vec(), end: code.offset(end).expect("it is bound"), symbols: symbols.collect() }
}

/// Gives the number of instructions, once both sides have the same ones with the same references.
pub fn same_instructions(workload: &str, decode: Decode, ours: &[Compiled], theirs: &[Compiled]) -> usize {
    let (ours, theirs) = (listing(decode, ours), listing(decode, theirs));
    for (index, (ours, theirs)) in ours.iter().zip(&theirs).enumerate() {
        assert_eq!(ours, theirs, "{workload}: Opsmith and dynasm differ in instruction {index}");
    }
    assert_eq!(ours.len(), theirs.len(), "{workload}: Opsmith and dynasm differ in the number of instructions");
    ours.len()
}

fn listing(decode: Decode, functions: &[Compiled]) -> Vec<(String, Option<Reference>)> {
    let code: Vec<u8> = functions.iter().flat_map(|function| &function.bytes[..function.end]).copied().collect();
    let (mut decoded, mut lines) = (decode(&code).into_iter(), Vec::new());
    for function in functions {
        let (mut instructions, mut offset) = (Vec::new(), 0);
        while offset < function.end {
            let instruction = decoded.next().expect("all the code is decoded");
            let start = offset;
            offset += instruction.length;
            instructions.push((start, instruction));
        }
        for (start, instruction) in &instructions {
            let symbol = function.symbols.iter().find(|(at, _)| (*start..start + instruction.length).contains(at));
            let target = instruction.distance.map(|distance| (*start as i64 + distance) as usize);
            let reference = match (symbol, target) {
                (Some(&(_, symbol)), _) => Some(Reference::Symbol(symbol, instruction.distance)),
                (None, Some(target)) if target >= function.end => {
                    Some(Reference::Constant(*function.bytes[target..].first_chunk().expect("a whole constant")))
                }
                (None, Some(target)) => {
                    let index = instructions.binary_search_by_key(&target, |(start, _)| *start);
                    Some(Reference::Instruction(index.expect("a label is at the start of an instruction")))
                }
                (None, None) => None,
            };
            lines.push((instruction.text.clone(), reference));
        }
    }
    lines
}
