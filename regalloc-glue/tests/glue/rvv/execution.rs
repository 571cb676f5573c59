//! The example's kernels under qemu, against plain Rust.

use opsmith_conformance::qemu::{Call, Ending, data_address};
use opsmith_examples::rvv_kernels::{self as kernels, llvm};
use opsmith_riscv::{Assembler, forms::*, mem, registers::*};

use super::{VLENS, adder, clobber_vectors, qemu};

const FACTOR: f32 = 2.5;

fn words(bytes: &[u8]) -> Vec<i32> {
    bytes.as_chunks().0.iter().map(|word| i32::from_le_bytes(*word)).collect()
}

fn put<const N: usize>(to: &mut [u8], values: impl IntoIterator<Item = [u8; N]>) {
    to.as_chunks_mut().0.iter_mut().zip(values).for_each(|(place, value)| *place = value);
}

fn put_words(to: &mut [u8], values: impl IntoIterator<Item = i32>) {
    put(to, values.into_iter().map(i32::to_le_bytes));
}

fn sum(terms: impl Iterator<Item = i32>) -> i32 {
    terms.fold(0, i32::wrapping_add)
}

/// Gives the input what a kernel needs of it, and returns where `a` starts.
fn prepare(name: &str, n: usize, [a, b, out]: [&mut [u8]; 3]) -> usize {
    put(b, [FACTOR.to_le_bytes()]);
    match name {
        "saxpy" => [a, out].into_iter().for_each(|it| put(it, words(it).iter().map(|&x| (x as f32).to_le_bytes()))),
        "full_length_clamp" => put_words(a, words(a).iter().map(|word| word % 700)),
        // The string ends with the memory.
        "strlen" => {
            a.iter_mut().for_each(|byte| *byte = (*byte).max(1));
            *a.last_mut().unwrap() = 0;
            return a.len() - 1 - n;
        }
        _ => {}
    }
    0
}

fn reference(name: &str, n: usize, [a, b, out]: [&mut [u8]; 3]) {
    let (all, others, old) = (words(a), words(b), words(out));
    let (x, pairs) = (all[..n].iter().copied(), all[..n].iter().copied().zip(old));
    let half = |bytes: &[u8], index: usize| i32::from(i16::from_le_bytes(bytes.as_chunks().0[index]));
    let float = |bits: i32| f32::from_bits(bits as u32);
    match name {
        "saxpy" => put(out, pairs.map(|(x, y)| FACTOR.mul_add(float(x), float(y)).to_le_bytes())),
        "memcpy" => out[..n].copy_from_slice(&a[..n]),
        "strlen" => put(out, [n.to_le_bytes()]),
        "widening_dot" => put_words(out, [sum((0..n).map(|index| half(a, index) * half(b, index)))]),
        "mixed_widths" => put(out, a[..n].iter().map(|&x| ((FACTOR * f32::from(x as i8)) as i16).to_le_bytes())),
        "masked_update" => put_words(out, pairs.map(|(x, y)| y.wrapping_add(x.max(0)))),
        "segment_gray" => {
            let pixels = a.as_chunks().0[..n].iter().map(|pixel: &[u8; 3]| pixel.map(u32::from));
            put(out, pixels.map(|[red, green, blue]| [((77 * red + 150 * green + 29 * blue) >> 8) as u8]));
        }
        "two_lengths" => {
            put_words(out, x);
            put_words(b, others[..n / 2].iter().map(|y| y.wrapping_neg()));
        }
        "call_in_loop" => put_words(out, x.map(|x| x.wrapping_add(n as i32 + 1))),
        "spills_at_m8" => {
            let powers = x.map(|x| [1, 2, 3, 4, 5].map(|exponent| x.wrapping_pow(exponent)));
            put_words(out, powers.map(|[x1, x2, x3, x4, x5]| ((x5 ^ x4).wrapping_add(x3) ^ x2).wrapping_add(x1)));
        }
        "full_length_clamp" => put_words(out, x.map(|x| (3 * x).clamp(-1000, 1000))),
        "keep_positive" => put_words(out, x.filter(|&x| x > 0)),
        "quad_dots" => {
            put_words(out, all.chunks(4).take(n).map(|x| sum(x.iter().zip(&others).map(|(x, y)| x.wrapping_mul(*y)))));
        }
        "row_sums" => put_words(out, (0..3).map(|row| sum(all[row * n..][..n].iter().copied()))),
        _ => panic!("{name} has no reference"),
    }
}

/// The data is four arguments, then `out`, `b` and `a`.
const HEADER: usize = 32;

fn areas(data: &mut [u8]) -> [&mut [u8]; 3] {
    let size = (data.len() - HEADER) / 3;
    let (out, rest) = data[HEADER..].split_at_mut(size);
    let (b, a) = rest.split_at_mut(size);
    [a, b, out]
}

fn check(compiled: impl Fn(&str, kernels::Kernel) -> Vec<u8>) {
    let mut a = Assembler::new();
    let add = a.begin_function("add").unwrap();
    adder(&mut a);
    a.end_function().unwrap();
    for (name, kernel) in kernels::KERNELS {
        a.begin_function(name).unwrap();
        clobber_vectors(&mut a);
        a.la(A4, add).unwrap();
        for (register, offset) in [(A3, 24), (A2, 16), (A1, 8), (A0, 0)] {
            a.emit(ld::new(register, mem(A0 + offset))).unwrap();
        }
        a.data(&compiled(name, kernel)).unwrap();
        a.end_function().unwrap();
    }
    let (code, mut random) = (a.finish().unwrap(), fastrand::Rng::with_seed(8));
    for (vlen, halves) in VLENS.into_iter().zip([true, false, true]) {
        // The kernels have VLMAX at a quarter of VLEN, or at all of it.
        let around = [vlen / 4, vlen / 2, vlen].map(|most| [most - 1, most, most + 1]);
        let (mut calls, mut expected) = (Vec::new(), Vec::new());
        for function in &code.functions()[1..] {
            for &n in [0, 1, 2, 2 * vlen + 1].iter().chain(around.as_flattened()) {
                let size = 16 * (n + 1);
                let mut data = vec![0; HEADER + 3 * size];
                random.fill(&mut data);
                let start = prepare(&function.name, n, areas(&mut data));
                let out = data_address(data.len()) as usize + HEADER;
                put(&mut data, [n, out + 2 * size + start, out + size, out].map(usize::to_le_bytes));
                calls.push(Call { entry: function.range.start, data: data.clone() });
                reference(&function.name, n, areas(&mut data));
                expected.push((&function.name, n, data));
            }
        }
        for (outcome, (name, n, data)) in qemu(vlen, halves).run_each(code.bytes(), &calls).iter().zip(expected) {
            assert_eq!(outcome.ending, Ending::Returned, "{name} of {n} at VLEN {vlen}");
            assert!(outcome.data == data, "{name} of {n} is wrong at VLEN {vlen}");
        }
    }
}

#[test]
#[ignore = "needs qemu"]
fn the_kernels_compute_what_plain_rust_does() {
    check(|name, kernel| kernels::compile(name, kernel, "rv64gcv".parse().unwrap()).unwrap().bytes().to_vec());
}

#[test]
#[ignore = "needs qemu and LLVM 22"]
fn the_benchmarks_kernels_in_llvm_ir_compute_the_same() {
    let compiled = llvm::compile();
    check(|name, _| compiled[name].clone());
}
