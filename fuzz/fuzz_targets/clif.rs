//! Gives the CLIF reader damaged functions. What it accepts has to compile, or be refused, for each instruction set.

#![cfg_attr(fuzzing, no_main)]

use std::sync::LazyLock;

use arbitrary::{Result, Unstructured};
use opsmith_backend::{Backend, Error, Target};

const SAMPLES: [&str; 3] = [
    include_str!("../../backend/tests/files/portable.clif"),
    include_str!("../../backend/tests/files/x86.clif"),
    include_str!("../../bench/benches/peers/clif/kernels.clif"),
];

/// Each function of the samples, with the commands after it.
static FUNCTIONS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let bodies = SAMPLES.iter().flat_map(|sample| sample.split("\nfunction ").skip(1));
    bodies.map(|body| format!("test run\ntarget x86_64 has_avx\nfunction {body}")).collect()
});

static BACKENDS: LazyLock<[Backend; 4]> = LazyLock::new(|| {
    let targets = [
        Target::X64("x86-64-v2".parse().unwrap()),
        Target::X64("x86-64-v3".parse().unwrap()),
        Target::Aarch64("armv8-a".parse().unwrap()),
        Target::Riscv64("rva23u64".parse().unwrap()),
    ];
    targets.map(Backend::new)
});

/// Words and what lies between them, so that a change mostly leaves a text that can be read.
fn pieces(text: &str) -> Vec<&[u8]> {
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    text.as_bytes().chunk_by(|left, right| is_in_word(left) == is_in_word(right)).collect()
}

fn damaged(input: &mut Unstructured<'_>) -> Result<Vec<u8>> {
    let mut text = pieces(input.choose(&FUNCTIONS)?);
    for _ in 0..input.int_in_range(1..=3)? {
        let at = input.choose_index(text.len())?;
        text[at] = match input.int_in_range(0..=3)? {
            0 => input.arbitrary()?,
            1 => input.choose(&text)?,
            // A word that starts alike is mostly of the same kind.
            _ => {
                let mut others = pieces(input.choose(&FUNCTIONS)?);
                others.retain(|other| other.first() == text[at].first());
                input.choose(&others).copied().unwrap_or_default()
            }
        };
    }
    Ok(text.concat())
}

fn fuzz(data: &[u8]) {
    let mut input = Unstructured::new(data);
    let is_raw = input.ratio(1, 8).expect("any input makes a choice");
    let bytes = if is_raw { input.take_rest().to_vec() } else { damaged(&mut input).expect("any input makes a text") };
    let text = String::from_utf8_lossy(&bytes);
    match opsmith_backend::parse(&text) {
        Ok(functions) => {
            for backend in &*BACKENDS {
                let outcome = backend.compile(&functions);
                assert!(!matches!(outcome, Err(Error::Invalid(_))), "{outcome:?}\n{text}");
            }
        }
        Err(Error::Text(error)) => {
            let line = text.replace("\r\n", "\n").split(['\n', '\r']).nth(error.line() as usize - 1).map(str::len);
            assert!(line.is_some_and(|len| error.column() as usize <= len + 1), "{text:?} has no place {error}");
        }
        Err(error) => assert!(matches!(error, Error::Unsupported(_)), "{error}\n{text}"),
    }
}

opsmith_fuzz::target!(fuzz);
