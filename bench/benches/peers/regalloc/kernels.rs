//! Kernels for x86-64-v3 with 14 general and 16 vector registers, written as a simple compiler would: each result is a
//! new value, and a variable is assigned by a copy.

use opsmith_regalloc_glue::x64::{Abi, X64};
use opsmith_regalloc_glue::{Callee, FunctionBuilder, Signature, Type, Virtual};
use opsmith_x64::{forms::*, registers::*, *};

type Int = Gpr64<Virtual>;
type Vector = Ymm<Virtual>;
type Double = Xmm<Virtual>;

/// A function of six integers that returns one.
pub struct Kernel<'a>(pub FunctionBuilder<'a, X64>);

pub type Body = fn(&mut Kernel<'_>, [Int; 6]) -> Int;

pub const KERNELS: [(&str, Body); 14] = [
    ("sgemm-6x16", |k, arguments| sgemm(k, arguments, 6, 2)),
    ("sgemm-5x24", |k, arguments| sgemm(k, arguments, 5, 3)),
    ("sha512", sha512),
    ("chacha", chacha),
    ("keccak", keccak),
    ("multiply-384", multiply),
    ("stencil", stencil),
    ("fir", fir),
    ("n-body", n_body),
    ("interpreter", interpreter),
    ("sort-with-calls", sort),
    ("radix-digits", digits),
    ("bit-unpack", unpack),
    ("phases", phases),
];

macro_rules! two_address {
    ($($name:ident $form:ident $source:ty;)*) => {$(
        fn $name(&mut self, a: Int, b: $source) -> Int {
            let result = self.variable(a);
            self.emit($form::new(result, b));
            result
        }
    )*};
}

impl Kernel<'_> {
    fn emit(&mut self, inst: impl Into<Inst<Virtual>>) {
        self.0.emit(inst).unwrap();
    }

    /// A new value that an instruction writes.
    fn result<T, I>(&mut self, inst: impl FnOnce(T::Virtual) -> I) -> T::Virtual
    where
        T: opsmith_regalloc_glue::RegisterType<Isa = X64>,
        I: Into<Inst<Virtual>>,
    {
        let value = self.0.value::<T>();
        self.emit(inst(value));
        value
    }

    fn assign(&mut self, to: Int, from: Int) {
        self.0.copy(to, from).unwrap();
    }

    fn variable(&mut self, first: Int) -> Int {
        let variable = self.0.value::<Gpr64>();
        self.assign(variable, first);
        variable
    }

    fn constant(&mut self, bits: u64) -> Int {
        let value = self.0.value::<Gpr64>();
        self.0.constant(value, bits.into()).unwrap();
        value
    }

    fn load(&mut self, base: Int, word: usize) -> Int {
        self.result::<Gpr64, _>(|to| movq_rm::new(to, base + 8 * word as i32))
    }

    fn load_all<const N: usize>(&mut self, base: Int) -> [Int; N] {
        std::array::from_fn(|word| self.load(base, word))
    }

    fn store_all(&mut self, base: Int, values: &[Int]) {
        (0..).zip(values).for_each(|(word, &value)| self.emit(movq_mr::new(base + 8 * word, value)));
    }

    fn load_double(&mut self, base: Int, word: usize) -> Double {
        self.result::<Xmm, _>(|to| vmovsd_rm::new(to, base + 8 * word as i32))
    }

    two_address! {
        add addq_rm Int;
        subtract subq_rm Int;
        xor xorq_rm Int;
        and andq_rm Int;
        multiply imulq_rm Int;
        rotate rolq_mi u8;
        shift_right shrq_mi u8;
    }

    fn advance(&mut self, variable: Int, step: i32) {
        self.emit(addq_mi_sxlq::new(variable, step));
    }

    /// Runs `body` with an index that counts up to `end`.
    fn count(&mut self, end: Int, body: impl FnOnce(&mut Self, Int)) {
        let (index, top) = (self.constant(0), self.0.label());
        self.0.bind(top);
        body(self, index);
        self.advance(index, 1);
        self.emit(cmpq_rm::new(index, end));
        self.emit(jb_d32::new(top));
    }

    fn if_below(&mut self, a: Int, b: Int, body: impl FnOnce(&mut Self)) {
        let after = self.0.label();
        self.emit(cmpq_rm::new(a, b));
        self.emit(jae_d32::new(after));
        body(self);
        self.0.bind(after);
    }

    fn call(&mut self, arguments: &[Int]) -> Int {
        let signature = Signature::new(Abi::SysV, &vec![Type::I64; arguments.len()], &[Type::I64]).unwrap();
        let (result, arguments) =
            (self.0.value::<Gpr64>(), arguments.iter().map(|&value| value.into()).collect::<Vec<_>>());
        self.0.call(Callee::Address(0x1000), &signature, &arguments, &[result.into()]).unwrap();
        result
    }
}

/// A tile of a matrix product, with as many accumulators as fit, or a few more.
fn sgemm(k: &mut Kernel<'_>, [a, b, c, depth, stride, tiles]: [Int; 6], rows: i32, columns: i32) -> Int {
    k.count(tiles, |k, _| {
        let sums: Vec<Vector> =
            (0..rows * columns).map(|index| k.result::<Ymm, _>(|to| vmovups_rm_256::new(to, c + 32 * index))).collect();
        let (a, b) = (k.variable(a), k.variable(b));
        k.count(depth, |k, _| {
            let line: Vec<Vector> =
                (0..columns).map(|column| k.result::<Ymm, _>(|to| vmovups_rm_256::new(to, b + 32 * column))).collect();
            for (row, sums) in (0..).zip(sums.chunks(line.len())) {
                let factor = k.result::<Ymm, _>(|to| vbroadcastss_rm_256::new(to, a + 4 * row));
                sums.iter().zip(&line).for_each(|(&sum, &other)| k.emit(vfmadd231ps_rvm_256::new(sum, factor, other)));
            }
            k.advance(a, 4 * rows);
            k.emit(addq_rm::new(b, stride));
        });
        (0..).zip(sums).for_each(|(index, sum)| k.emit(vmovups_mr_256::new(c + 32 * index, sum)));
        k.advance(c, 32 * rows * columns);
    });
    c
}

/// Rounds that pass eight words along, with the message schedule in memory.
fn sha512(k: &mut Kernel<'_>, [hash, schedule, constants, blocks, rounds, _]: [Int; 6]) -> Int {
    k.count(blocks, |k, _| {
        let state: [Int; 8] = k.load_all(hash);
        k.count(rounds, |k, round| {
            let mut words = state;
            for step in 0..2 {
                let [a, b, c, d, e, f, g, h] = words;
                let mut sigma = |word, [x, y, z]: [u8; 3]| {
                    let [x, y, z] = [x, y, z].map(|bits| k.rotate(word, 64 - bits));
                    let both = k.xor(x, y);
                    k.xor(both, z)
                };
                let (sigma0, sigma1) = (sigma(a, [28, 34, 39]), sigma(e, [14, 18, 41]));
                let mut choose = |selector, x, y| {
                    let difference = k.xor(x, y);
                    let chosen = k.and(difference, selector);
                    k.xor(chosen, y)
                };
                let (choice, majority) = (choose(e, f, g), choose(c, a, b));
                let first = [sigma1, choice].into_iter().fold(h, |sum, term| k.add(sum, term));
                [schedule, constants]
                    .into_iter()
                    .for_each(|table| k.emit(addq_rm::new(first, table + round * 8 + 8 * step)));
                let second = k.add(sigma0, majority);
                words = [k.add(second, first), a, b, c, k.add(d, first), e, f, g];
            }
            state.into_iter().zip(words).rev().for_each(|(to, from)| k.assign(to, from));
        });
        (0..).zip(state).for_each(|(word, value)| k.emit(addq_mr::new(hash + 8 * word, value)));
        k.advance(schedule, 640);
    });
    hash
}

/// Sixteen words of state in fourteen registers.
fn chacha(k: &mut Kernel<'_>, [input, output, blocks, rounds, ..]: [Int; 6]) -> Int {
    k.count(blocks, |k, _| {
        let state: [Int; 16] = k.load_all(input);
        k.count(rounds, |k, _| {
            for (shift, column) in (0..2).flat_map(|shift| (0..4).map(move |column| (shift, column))) {
                let [a, b, c, d] = [0, 1, 2, 3].map(|row| state[4 * row + (column + shift * row) % 4]);
                for (sum, term, mixed, bits) in [(a, b, d, 32), (c, d, b, 24), (a, b, d, 16), (c, d, b, 63)] {
                    k.emit(addq_rm::new(sum, term));
                    k.emit(xorq_rm::new(mixed, sum));
                    k.emit(rolq_mi::new(mixed, bits));
                }
            }
        });
        k.store_all(output, &state);
        k.advance(output, 128);
    });
    output
}

/// A permutation of 25 words.
fn keccak(k: &mut Kernel<'_>, [memory, constants, rounds, ..]: [Int; 6]) -> Int {
    let state: [Int; 25] = k.load_all(memory);
    k.count(rounds, |k, round| {
        let parity = [0, 1, 2, 3, 4].map(|x| (1..5).fold(state[x], |sum, y| k.xor(sum, state[x + 5 * y])));
        let mut moved = state;
        for x in 0..5 {
            let rotated = k.rotate(parity[(x + 1) % 5], 1);
            let change = k.xor(rotated, parity[(x + 4) % 5]);
            for y in 0..5 {
                let word = k.xor(state[x + 5 * y], change);
                moved[y + 5 * ((2 * x + 3 * y) % 5)] = k.rotate(word, (x * 12 + y + 2) as u8);
            }
        }
        for (index, &to) in state.iter().enumerate() {
            let [own, next, after] = [0, 1, 2].map(|step| moved[index / 5 * 5 + (index + step) % 5]);
            let masked = k.result::<Gpr64, _>(|to| andnq_rvm::new(to, next, after));
            let word = k.xor(masked, own);
            k.assign(to, word);
        }
        k.emit(xorq_rm::new(state[0], constants + round * 8));
    });
    k.store_all(memory, &state);
    memory
}

/// Products of six words by six, column by column, through rax and rdx.
fn multiply(k: &mut Kernel<'_>, [left, right, out, count, ..]: [Int; 6]) -> Int {
    let factor: [Int; 6] = k.load_all(left);
    k.count(count, |k, _| {
        let other: [Int; 6] = k.load_all(right);
        let mut sum = [(); 3].map(|()| k.constant(0));
        for column in 0..11_usize {
            for index in column.saturating_sub(5)..=column.min(5) {
                let (low, high) = (k.variable(factor[index]), k.0.value::<Gpr64>());
                k.emit(mulq_m::new(other[column - index]).with_fixed(&[low.into(), high.into()]).unwrap());
                k.emit(addq_rm::new(sum[0], low));
                k.emit(adcq_rm::new(sum[1], high));
                k.emit(adcq_mi_sxbq::new(sum[2], 0));
            }
            k.emit(movq_mr::new(out + 8 * column as i32, sum[0]));
            sum = [sum[1], sum[2], k.constant(0)];
        }
        k.advance(right, 48);
        k.advance(out, 96);
    });
    out
}

/// Three nested loops with nine row pointers.
fn stencil(k: &mut Kernel<'_>, [input, output, weights, width, height, depth]: [Int; 6]) -> Int {
    let weights: Vec<Double> = (0..4).map(|word| k.load_double(weights, word)).collect();
    let plane = k.multiply(width, height);
    k.count(depth, |k, z| {
        k.count(height, |k, y| {
            let (above, beside) = (k.multiply(z, plane), k.multiply(y, width));
            let offset = k.add(above, beside);
            let (mut start, out) = (k.add(input, offset), k.add(output, offset));
            let mut rows = Vec::new();
            for _ in 0..3 {
                let second = k.add(start, width);
                rows.extend([start, second, k.add(second, width)]);
                start = k.add(start, plane);
            }
            k.count(width, |k, x| {
                let sum = k.result::<Xmm, _>(|to| vmovsd_rm::new(to, out + x * 8));
                for (index, &row) in rows.iter().enumerate() {
                    (0..3).for_each(|step| {
                        k.emit(vfmadd231sd_rvm::new(sum, weights[(index + step) % 4], row + x * 8 + 8 * step as i32))
                    });
                }
                k.emit(vmovsd_mr::new(out + x * 8, sum));
            });
        });
    });
    output
}

/// Twenty coefficients that a loop only reads.
fn fir(k: &mut Kernel<'_>, [input, output, taps, count, ..]: [Int; 6]) -> Int {
    let taps: Vec<Vector> =
        (0..20).map(|tap| k.result::<Ymm, _>(|to| vbroadcastss_rm_256::new(to, taps + 4 * tap))).collect();
    k.count(count, |k, index| {
        let sums = [0, 1]
            .map(|tap| k.result::<Ymm, _>(|to| vmulps_rvm_256::new(to, taps[tap], input + index * 4 + 4 * tap as i32)));
        (2..taps.len()).for_each(|tap| {
            k.emit(vfmadd231ps_rvm_256::new(sums[tap % 2], taps[tap], input + index * 4 + 4 * tap as i32))
        });
        let sum = k.result::<Ymm, _>(|to| vaddps_rvm_256::new(to, sums[0], sums[1]));
        k.emit(vmovups_mr_256::new(output + index * 4, sum));
    });
    output
}

/// Floating-point values that live across a call in the outer loop, which keeps none of their registers.
fn n_body(k: &mut Kernel<'_>, [bodies, constants, count, ..]: [Int; 6]) -> Int {
    let [softening, step] = [0, 1].map(|word| k.load_double(constants, word));
    let own = k.variable(bodies);
    k.count(count, |k, index| {
        let [position, speed] = [0, 3].map(|first| [0, 1, 2].map(|axis| k.load_double(own, first + axis)));
        let other = k.variable(bodies);
        k.count(count, |k, _| {
            let distance = [0, 1, 2]
                .map(|axis| k.result::<Xmm, _>(|to| vsubsd_rvm::new(to, position[axis], other + 8 * axis as i32)));
            let square = k.0.value::<Xmm>();
            k.0.copy(square, softening).unwrap();
            distance.into_iter().for_each(|part| k.emit(vfmadd231sd_rvm::new(square, part, part)));
            let root = k.result::<Xmm, _>(|to| vsqrtsd_rvm::new(to, square, square));
            let cube = k.result::<Xmm, _>(|to| vmulsd_rvm::new(to, root, square));
            let pull = k.result::<Xmm, _>(|to| vdivsd_rvm::new(to, step, cube));
            speed.into_iter().zip(distance).for_each(|(speed, part)| k.emit(vfmadd231sd_rvm::new(speed, part, pull)));
            k.advance(other, 48);
        });
        k.call(&[index, own]);
        for (axis, (position, speed)) in (0..).zip(position.into_iter().zip(speed)) {
            k.emit(vfmadd231sd_rvm::new(position, speed, step));
            k.emit(vmovsd_mr::new(own + 8 * axis, position));
        }
        k.advance(own, 48);
    });
    bodies
}

/// A dispatch loop with twelve handlers, a few of which call out.
fn interpreter(k: &mut Kernel<'_>, [code, stack, frame, heap, context, fuel]: [Int; 6]) -> Int {
    let ([top, flags, limit], dispatch, done) = (k.load_all(context), k.0.label(), k.0.label());
    let handlers = [(); 12].map(|()| k.0.label());
    k.0.bind(dispatch);
    let [opcode, operand] = k.load_all(code);
    k.advance(code, 16);
    k.0.jump_table(opcode, &handlers, done).unwrap();
    for (index, handler) in handlers.into_iter().enumerate() {
        k.0.bind(handler);
        let other = k.result::<Gpr64, _>(|to| movq_rm::new(to, [stack, frame, heap][index % 3] + operand * 8));
        let result = match index / 3 {
            0 => k.add(top, other),
            1 => k.multiply(other, flags),
            2 => k.call(&[context, top, other]),
            _ => {
                k.if_below(other, limit, |k| k.emit(addq_rm::new(code, operand)));
                k.subtract(top, operand)
            }
        };
        k.assign([top, flags][index % 2], result);
        k.advance([stack, fuel][index % 2], -8);
        k.0.jump(dispatch);
    }
    k.0.bind(done);
    k.add(top, fuel)
}

/// Partitions with a comparison function: more values across the call than registers that it keeps.
fn sort(k: &mut Kernel<'_>, [array, context, count, passes, size, _]: [Int; 6]) -> Int {
    let swaps = k.constant(0);
    k.count(passes, |k, pass| {
        let (pivot, split) = (k.result::<Gpr64, _>(|to| movq_rm::new(to, array + pass * 8)), k.variable(array));
        k.count(count, |k, index| {
            let element = k.result::<Gpr64, _>(|to| movq_rm::new(to, array + index * 8));
            let order = k.call(&[element, pivot, context]);
            k.if_below(order, size, |k| {
                let other = k.load(split, 0);
                k.emit(movq_mr::new(array + index * 8, other));
                k.store_all(split, &[element]);
                k.advance(split, 8);
                k.advance(swaps, 1);
            });
        });
        k.call(&[array, split, pass, size]);
    });
    swaps
}

/// Divisions, which take rax and rdx, by six radices that stay live.
fn digits(k: &mut Kernel<'_>, [input, output, radices, count, ..]: [Int; 6]) -> Int {
    let (radices, checksum): ([Int; 6], _) = (k.load_all(radices), k.constant(0));
    k.count(count, |k, index| {
        let mut rest = k.result::<Gpr64, _>(|to| movq_rm::new(to, input + index * 8));
        let digits = radices.map(|radix| {
            let remainder = k.constant(0);
            rest = k.variable(rest);
            k.emit(divq_m::new(radix).with_fixed(&[rest.into(), remainder.into()]).unwrap());
            remainder
        });
        digits.into_iter().for_each(|digit| k.emit(addq_rm::new(checksum, digit)));
        k.store_all(output, &digits);
        k.advance(output, 48);
    });
    checksum
}

/// Shifts, which take cl, by four widths in turn, with a refill on a branch.
fn unpack(k: &mut Kernel<'_>, [input, output, layout, count, ..]: [Int; 6]) -> Int {
    let fields: [Int; 8] = k.load_all(layout);
    let (bits, left) = (k.constant(0), k.constant(0));
    k.count(count, |k, _| {
        for (index, (&width, &mask)) in (0..).zip(fields[..4].iter().zip(&fields[4..])) {
            k.if_below(left, width, |k| {
                let more = k.load(input, 0);
                k.emit(shlq_mc::new(more).with_fixed(&[left.into()]).unwrap());
                k.emit(orq_rm::new(bits, more));
                k.advance(input, 4);
                k.advance(left, 32);
            });
            let field = k.and(bits, mask);
            k.emit(movq_mr::new(output + 8 * index, field));
            k.emit(shrq_mc::new(bits).with_fixed(&[width.into()]).unwrap());
            k.emit(subq_rm::new(left, width));
        }
        k.advance(output, 32);
    });
    left
}

/// Three loops in a loop, each of which works on its own third of the live values.
fn phases(k: &mut Kernel<'_>, [memory, outer, inner, ..]: [Int; 6]) -> Int {
    let state: [Int; 24] = k.load_all(memory);
    k.count(outer, |k, _| {
        for own in state.chunks(8) {
            let multiplier = k.constant(0x9E37_79B9_7F4A_7C15);
            k.count(inner, |k, _| {
                for (index, &to) in own.iter().enumerate() {
                    let high = k.shift_right(own[(index + 3) % 8], 29);
                    let mixed = k.xor(high, to);
                    let product = k.multiply(mixed, multiplier);
                    k.assign(to, product);
                }
            });
        }
    });
    k.store_all(memory, &state);
    memory
}

/// About `instructions` instructions at the same pressure throughout: loops, branches and calls over twenty variables.
pub fn long(k: &mut Kernel<'_>, [memory, end, ..]: [Int; 6], instructions: usize) -> Int {
    let (state, mut random): ([Int; 20], _) = (k.load_all(memory), fastrand::Rng::with_seed(7));
    let mut mix = |k: &mut Kernel<'_>, steps| {
        for _ in 0..steps {
            let [to, a, b, c] = [(); 4].map(|()| state[random.usize(..state.len())]);
            let sum = k.add(a, b);
            let mixed = k.xor(sum, c);
            k.emit(addq_rm::new(mixed, to));
            k.assign(to, mixed);
        }
    };
    for _ in 0..instructions / 100 {
        k.count(end, |k, index| {
            mix(k, 8);
            k.if_below(index, state[0], |k| mix(k, 3));
        });
        mix(k, 3);
        let result = k.call(&state[..2]);
        k.assign(state[2], result);
    }
    k.store_all(memory, &state);
    memory
}
