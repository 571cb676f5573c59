//! The kernels of the example `sgemm`, at sizes on both sides of each of their blocks.

#![cfg(unix)]

use std::collections::HashMap;

use opsmith_conformance::Arch;
use opsmith_conformance::llvm::Disassembler;
use opsmith_conformance::qemu::{Call, Ending, Qemu};
use opsmith_examples::sgemm::{Shape, aarch64, riscv, x64};
use opsmith_regalloc_glue::Error;

/// The three matrices in one block of memory, with a number between them that must stay.
struct Case {
    shape: Shape,
    /// Of A, B and C, in bytes.
    offsets: [usize; 3],
    before: Vec<f32>,
    after: Vec<f32>,
}

/// Each matrix is the last in some cases, where qemu has a guard page after it.
fn cases() -> Vec<Case> {
    let sizes = [0, 1, 3, 4, 7, 8, 9, 15, 16, 17, 31, 47, 64, 65, 130, 300].into_iter();
    let shapes = sizes
        .flat_map(|n| [(1, 1), (5, 3), (6, 2), (13, 5), (0, 2), (2, 0), (7, 1100 / (n + 1))].map(|(m, k)| (m, n, k)));
    let case = |(index, (m, n, k)): (usize, _)| {
        let shape = Shape::new(m, n, k).unwrap();
        let ([a, b], mut before, mut offsets) = (shape.inputs(), Vec::new(), [0; 3]);
        let matrices = [&a, &b, &vec![-77.0; m * n]];
        for matrix in (index..index + 3).map(|turn| turn % 3) {
            before.extend([12345.0; 4]);
            offsets[matrix] = 4 * before.len();
            before.extend(matrices[matrix]);
        }
        let mut after = before.clone();
        shape.multiply(&a, &b, &mut after[offsets[2] / 4..][..m * n]);
        Case { shape, offsets, before, after }
    };
    shapes.enumerate().map(case).collect()
}

/// `program` makes a function that takes the block and goes to the kernel.
fn check_under_qemu(arch: Arch, cpus: &[String], program: impl Fn(&Case) -> Result<opsmith_core::Code, Error>) {
    let bytes = |numbers: &[f32]| numbers.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<_>>();
    let (cases, mut code, mut calls) = (cases(), Vec::new(), Vec::new());
    for case in &cases {
        calls.push(Call { entry: code.len(), data: bytes(&case.before) });
        code.extend(program(case).unwrap().bytes());
    }
    for cpu in cpus {
        for (case, outcome) in cases.iter().zip(Qemu::new(arch).cpu(cpu).run_each(&code, &calls)) {
            assert_eq!(outcome.ending, Ending::Returned, "{:?} on {cpu}", case.shape);
            assert!(outcome.data == bytes(&case.after), "{:?} on {cpu}", case.shape);
        }
    }
}

fn check_aarch64(features: &str, cpus: &[String]) {
    use opsmith_aarch64::{registers::*, *};
    check_under_qemu(Arch::Aarch64, cpus, |case| {
        let target = features.parse()?;
        let mut a = Assembler::new().target(target);
        for (pointer, offset) in [X0, X1, X2].into_iter().zip(case.offsets).rev() {
            a.add_constant(pointer, X0, offset as i64, X9)?;
        }
        aarch64::generate(&mut a, target, case.shape)?;
        Ok(a.finish()?)
    });
}

#[test]
#[ignore = "needs qemu-user"]
fn the_neon_kernel_multiplies() {
    check_aarch64("armv8-a", &["cortex-a53".into()]);
}

#[test]
#[ignore = "needs qemu-user"]
fn the_sve_kernel_multiplies_at_any_vector_length() {
    check_aarch64("sve", &[16, 32, 48, 256].map(|bytes| format!("max,sve-default-vector-length={bytes}")));
}

#[test]
#[ignore = "needs qemu-user"]
fn the_rvv_kernel_multiplies_at_any_vector_length() {
    use opsmith_riscv::{registers::*, *};
    let cpus = [128, 256, 1024].map(|bits| format!("rv64,v=true,vext_spec=v1.0,vlen={bits},rvv_ta_all_1s=true"));
    check_under_qemu(Arch::Riscv64, &cpus, |case| {
        let target = "rv64gcv".parse()?;
        let mut a = Assembler::new().target(target);
        for (pointer, offset) in [A0, A1, A2].into_iter().zip(case.offsets).rev() {
            a.li(T0, offset as i64)?;
            a.add(pointer, A0, T0)?;
        }
        riscv::generate(&mut a, target, case.shape)?;
        Ok(a.finish()?)
    });
}

fn x64_kernel(target: opsmith_x64::Features, shape: Shape) -> opsmith_core::Code {
    let mut a = opsmith_x64::Assembler::new().target(target);
    x64::generate(&mut a, target, shape).unwrap();
    a.finish().unwrap()
}

#[test]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
#[allow(unsafe_code)]
fn the_x64_kernels_that_the_host_has_multiply() {
    use opsmith_jit::{Executable, Host};
    for name in ["x86-64-v3", "x86-64-v4"] {
        let target: opsmith_x64::Features = name.parse().unwrap();
        if !target.iter().all(|feature| opsmith_x64::Features::host().contains(feature)) {
            println!("not run: the host is no {name}");
            continue;
        }
        for Case { shape, offsets, mut before, after } in cases() {
            let (executable, block) = (Executable::new(x64_kernel(target, shape)).unwrap(), before.as_mut_ptr());
            let [a, b, c] = offsets.map(|offset| block.wrapping_byte_add(offset));
            // SAFETY: the host has the kernel's features, and the block has the matrices of its shape.
            unsafe { executable.entry::<unsafe extern "C" fn(*mut f32, *mut f32, *mut f32)>().call(a, b, c) };
            assert!(before == after, "{shape:?} on {name}");
        }
    }
}

/// Does what LLVM reads in the AVX-512 kernel, as neither qemu nor every host runs it. Addresses count from the block.
#[derive(Default)]
struct Model {
    numbers: HashMap<String, i64>,
    vectors: HashMap<String, [f32; 16]>,
}

impl Model {
    /// The 32-bit registers that the kernel uses hold small counts, so they can share the 64-bit ones' places.
    fn number(&mut self, name: &str) -> &mut i64 {
        self.numbers.entry(name.trim_start_matches(['r', 'e']).trim_end_matches('d').into()).or_insert(1 << 40)
    }

    fn sum(&mut self, text: &str) -> i64 {
        let terms = text.split(['[', ']']).nth(1).unwrap_or(text).split(" + ");
        terms.map(|term| term.parse().unwrap_or_else(|_| *self.number(term))).sum()
    }

    fn run(&mut self, llvm: &Disassembler, code: &[u8], block: &mut [f32]) {
        let (mut next, mut is_zero, mut readings) = (0, false, HashMap::new());
        loop {
            let reading = readings.entry(next).or_insert_with(|| llvm.read(&code[next..]).expect("LLVM knows it"));
            next += reading.len;
            let text = reading.text.split(" #").next().unwrap();
            let (mnemonic, operands) = text.split_once(' ').unwrap_or((text, ""));
            let mask = operands.split(['{', '}']).nth(1).map_or(-1, |mask| *self.number(mask));
            let lanes = (0..16).filter(|lane| mask >> lane & 1 != 0);
            let operands: Vec<_> = operands.split(", ").map(|operand| operand.split(" {").next().unwrap()).collect();
            match (mnemonic, &operands[..]) {
                ("ret", _) => return,
                ("nop" | "push" | "pop" | "vzeroupper", _) => {}
                ("mov" | "kmovw", [to, from]) => *self.number(to) = self.sum(from),
                ("add", [to, more]) => *self.number(to) += self.sum(more),
                ("dec", [count]) => {
                    *self.number(count) -= 1;
                    is_zero = *self.number(count) == 0;
                }
                ("jne", [distance]) if !is_zero => next = next.strict_add_signed(distance.parse().unwrap()),
                ("jne", _) => {}
                ("vmovups", [to, from]) if to.starts_with("zmmword") => {
                    let start = self.sum(to) as usize / 4;
                    lanes.for_each(|lane| block[start + lane] = self.vectors[*from][lane]);
                }
                (_, [to, sources @ ..]) if to.starts_with("zmm") => {
                    let mut result = [0.0; 16];
                    for lane in lanes {
                        result[lane] = match (mnemonic, sources) {
                            ("vxorps", [left, right]) if left == right => 0.0,
                            ("vmovups", [from]) => block[self.sum(from) as usize / 4 + lane],
                            ("vbroadcastss", [from]) => block[self.sum(from) as usize / 4],
                            ("vfmadd231ps", [left, right]) => {
                                self.vectors[*to][lane] + self.vectors[*left][lane] * self.vectors[*right][lane]
                            }
                            _ => panic!("the model lacks `{text}`"),
                        };
                    }
                    self.vectors.insert((*to).into(), result);
                }
                _ => panic!("the model lacks `{text}`"),
            }
        }
    }
}

#[test]
#[ignore = "needs LLVM 22"]
fn what_llvm_reads_in_the_avx512_kernel_multiplies() {
    let llvm = Disassembler::intel();
    for Case { shape, offsets, mut before, after } in cases().into_iter().filter(|case| case.shape.k < 20) {
        let mut model = Model::default();
        ["rdi", "rsi", "rdx"].into_iter().zip(offsets).for_each(|(name, offset)| *model.number(name) = offset as i64);
        model.run(&llvm, x64_kernel("x86-64-v4".parse().unwrap(), shape).bytes(), &mut before);
        assert!(before == after, "{shape:?}");
    }
}
