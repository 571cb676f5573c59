//! Gives the parsers damaged text, and requires code or an error with its place.

#![cfg_attr(fuzzing, no_main)]

use arbitrary::{Result, Unstructured};
use opsmith_conformance::Isa;
use opsmith_conformance::aarch64::Aarch64;
use opsmith_conformance::riscv::Riscv;
use opsmith_conformance::x64::X64;
use opsmith_core::text::{Parser, Syntax};

/// Statements that are no instruction, for the input to damage.
const STATEMENTS: &[&str] = &[
    ".L0:",
    "1: .quad 1b, .L0 + 8",
    "n = (3 << 4) - ~'a' % 0x7 | 0b1",
    ".long .L0 - 1f; 1:",
    ".byte -1, 255 /* note */",
    ".asciz \"a\\x41\\101\\n\" // note",
    ".double -1.5e3",
    ".p2align 4, , 7",
    ".fill 3, 2, 0x90",
    ".skip 130",
    ".set m, 017",
    ".globl f; .type f, @function; f: .size f, .-f",
    ".weak .L0; .L0:",
    "jne f; jmp g@PLT",
    "beqz a0, f; j g + 8",
    "cbz x0, f; bl g",
    ".cfi_startproc; .cfi_offset 6, -16; .cfi_endproc",
];

fn fuzz(data: &[u8]) {
    const ALL: &[fn(&mut Unstructured<'_>) -> Result<()>] = &[
        |input| fuzz_one::<Aarch64, _>(input, ToString::to_string, opsmith_aarch64::Parser::new()),
        |input| fuzz_one::<X64, _>(input, |inst| inst.intel().to_string(), opsmith_x64::IntelParser::new()),
        |input| fuzz_one::<X64, _>(input, ToString::to_string, opsmith_x64::Parser::new()),
        |input| fuzz_one::<Riscv, _>(input, ToString::to_string, opsmith_riscv::Parser::new()),
    ];
    let mut input = Unstructured::new(data);
    input.choose(ALL).and_then(|one| one(&mut input)).expect("any input makes a text");
}

fn fuzz_one<I: Isa, S: Syntax>(
    input: &mut Unstructured<'_>,
    print: fn(&I::Inst) -> String,
    parser: Parser<S>,
) -> Result<()> {
    let (parser, is_object) = (parser.with_listing(), input.arbitrary()?);
    let mut source = Vec::new();
    for _ in 0..input.int_in_range(1..=3)? {
        let mut line = match input.int_in_range(0..=3)? {
            0 => input.arbitrary::<&[u8]>()?.to_vec(),
            1 => input.choose(STATEMENTS)?.as_bytes().to_vec(),
            _ => print(&opsmith_conformance::roundtrip::arbitrary_inst::<I>(input)?).into_bytes(),
        };
        for _ in 0..input.int_in_range(0..=2)? {
            let start = input.int_in_range(0..=line.len())?;
            let end = line.len().min(start + input.int_in_range(0..=4)?);
            let count = input.int_in_range(0..=4)?.min(input.len());
            line.splice(start..end, input.bytes(count)?.iter().map(|byte| byte & 0x7F));
        }
        source.extend(line.into_iter().chain([b'\n']));
    }
    let source = String::from_utf8_lossy(&source);
    if may_fill_memory(&source) {
        return Ok(());
    }
    match if is_object { parser.assemble_object(&source).map(|(code, _)| code) } else { parser.assemble(&source) } {
        Ok(code) => assert!(code.bytes().is_empty() || !code.listing().to_string().is_empty(), "{source:?}"),
        Err(error) => {
            let line = source.replace("\r\n", "\n").split(['\n', '\r']).nth(error.line() as usize - 1).map(str::len);
            assert!(line.is_some_and(|len| error.column() as usize <= len + 1), "{source:?} has no place {error}");
            assert!(!error.message().is_empty() && !error.message().contains(['\n', '\r']), "{source:?}: {error}");
        }
    }
    Ok(())
}

/// A gigabyte of padding is valid, but libFuzzer would report it, so such directives keep to small, plain counts.
fn may_fill_memory(source: &str) -> bool {
    let source = source.to_ascii_lowercase();
    let is_large = |rest: &str| rest.split([',', '\n']).next().unwrap_or_default().trim().parse::<u16>().is_err();
    [".skip", ".space", ".zero", ".fill"].iter().any(|name| source.split(name).skip(1).any(is_large))
}

opsmith_fuzz::target!(fuzz);
