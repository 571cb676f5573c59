//! The body of the `gpu` fuzz target, which the tests run on seeded input.

use opsmith_gpu::{Options, Profile, Sm};

const PTX: &str = include_str!("../../../gpu/tests/gpu/samples/scale.ptx");
const SASS: &str = include_str!("../../../gpu/tests/gpu/samples/scale.sass");
const INSTRUCTIONS: &str = include_str!("../../../gpu/tests/gpu/instructions.txt");

/// Statements for random kernels. `R`, `L`, `H` and `P` become registers, and `T` a label.
const STATEMENTS: [&str; 26] = [
    "add.s32 R, R, R;",
    "fma.rn.f32 R, R, R, R;",
    "mov.b32 R, R;",
    "mov.b32 R, 7;",
    "mov.b64 L, L;",
    "mov.pred P, P;",
    "mad.wide.s32 L, R, R, L;",
    "mov.b64 {R, H2}, L;",
    "cvt.u16.u32 H, R;",
    "mov.b32 R, {H, H};",
    "setp.lt.and.s32 P, R, R, P;",
    "selp.b64 L, L, L, P;",
    "@P add.s32 R, R, 1;",
    "@!P ld.global.v2.b64 {L, L}, [L];",
    "ld.global.v4.b32 {R, R, R, R}, [L];",
    "st.global.v4.b32 [L], {R, 0, R, R};",
    "mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {R, R}, {R, R}, {R}, {R, R};",
    "tcgen05.ld.sync.aligned.32x32b.x2.b32 {R, R}, [R]; add.s64 L, L, L; tcgen05.wait::ld.sync.aligned;",
    "tcgen05.st.sync.aligned.32x32b.x2.b32 [R], {R, R}; add.s32 R, R, R; tcgen05.wait::st.sync.aligned;",
    "{ .param .b32 a; .param .b64 b; st.param.b32 [a], R; call (b), outside, (a); ld.param.b64 L, [b]; }",
    "@P bra T;",
    "@!P bra T;",
    "@P bra T; st.global.b32 [L], R; bra T;",
    "{ list: .branchtargets T, T, T; @P brx.idx R, list; }",
    "@P ret;",
    "st.global.b16 [L], H;",
];

struct Input<'a>(std::slice::Iter<'a, u8>);

impl Input<'_> {
    fn below(&mut self, end: usize) -> usize {
        let bytes = self.0.by_ref().take(if end > 256 { 2 } else { 1 });
        bytes.fold(0, |number, &byte| number << 8 | usize::from(byte)) % end
    }
}

/// A valid kernel with loops, irreducible flow, and reads of registers that may not have been written.
fn random_kernel(input: &mut Input) -> String {
    let mut text = String::from(".version 8.8\n.target sm_100a\n.address_size 64\n");
    text += ".extern .func (.param .b64 b) outside(.param .b32 a);\n.entry k() {\n";
    text += ".reg .b32 r<14>, other; .reg .b64 l<5>; .reg .b16 h<3>; .reg .pred p<12>;\n";
    for label in 0..6 {
        text += &format!("t{label}:\n");
        for _ in 0..input.below(12) {
            for character in STATEMENTS[input.below(STATEMENTS.len())].replace("H2", "other").chars().chain(['\n']) {
                match [('R', 14), ('L', 5), ('H', 3), ('P', 12), ('T', 6)].iter().find(|kind| kind.0 == character) {
                    Some(&(kind, count)) => text += &format!("{}{}", kind.to_ascii_lowercase(), input.below(count)),
                    None => text.push(character),
                }
            }
        }
    }
    text + "ret;\n}\n"
}

fn damaged(sample: &str, input: &mut Input) -> Vec<u8> {
    let mut lines: Vec<Vec<u8>> = sample.lines().map(Vec::from).collect();
    for _ in 0..=input.below(3) {
        let (line, other) = (input.below(lines.len()), input.below(lines.len()));
        let at = input.below(lines[line].len() + 1);
        match input.below(7) {
            0 => lines[line] = lines[other].clone(),
            1 => lines.swap(line, other),
            2 => lines[line].truncate(at),
            3 => lines[line] = format!("{};", INSTRUCTIONS.lines().nth(input.below(450)).unwrap_or_default()).into(),
            // These keep the columns of a listing.
            4 | 5 if at < lines[line].len() => lines[line][at] = b"0123456789^vx: RP,"[input.below(18)],
            _ => {
                let end = lines[line].len().min(at + input.below(4));
                let count = input.below(4);
                lines[line].splice(at..end, input.0.by_ref().take(count).map(|byte| byte & 0x7F));
            }
        }
    }
    lines.join(&b'\n')
}

/// Makes a source of `data`, and requires a report or an error with its line.
pub fn fuzz(data: &[u8]) {
    let mut input = Input(data.iter());
    let kind = input.below(8);
    let mut options = Options::new(Sm::ALL[if kind < 2 { 6 } else { 2 }]);
    options.max_registers = [None, Some(14), Some(16), Some(24)][input.below(4)];
    if input.below(4) == 0 {
        options.profile = Profile::NOTE;
    }
    let source = match kind {
        0 | 1 => random_kernel(&mut input).into(),
        2..=4 => damaged(PTX, &mut input),
        5 | 6 => damaged(SASS, &mut input),
        _ => input.0.as_slice().to_vec(),
    };
    let text = String::from_utf8_lossy(&source);
    match opsmith_gpu::analyse(&source, &options) {
        Ok(report) => assert!(report.json().starts_with('[') && report.to_string().contains("registers")),
        Err(error) => {
            // A rewrite that fails its verification gives an error without a line.
            let has_place = error.line.is_some_and(|line| (1..=text.split(['\n', '\r']).count()).contains(&line));
            let is_excused = kind >= 2 && !error.message.contains("wrong allocation");
            assert!(has_place && is_excused && !error.message.contains('\n'), "{error}\n{options:?}\n{text}");
        }
    }
}
