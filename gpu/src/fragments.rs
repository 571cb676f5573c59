//! How many registers a thread gives to each matrix of a tensor instruction, in PTX and SASS alike.

use crate::profile::WORD_BITS;
use crate::sm::WARP_THREADS;

/// The threads of the four warps that run a `wgmma` together.
pub const WARPGROUP_THREADS: usize = 4 * WARP_THREADS as usize;

/// A product of an m by k and a k by n matrix.
#[derive(Clone, Copy)]
pub struct Product {
    pub m: usize,
    pub n: usize,
    pub k: usize,
    /// How many threads share the matrices.
    pub threads: usize,
    /// Whether A has 2:4 sparsity, and so stores half of its elements.
    pub is_sparse: bool,
}

impl Product {
    /// Reads a shape such as `m16n8k16` or `16x8x16`, for a dense product by a warp.
    pub fn parse(shape: &str) -> Option<Self> {
        let shape = shape.strip_prefix('m').unwrap_or(shape);
        let (m, rest) = shape.split_once(['n', 'x'])?;
        let (n, k) = rest.split_once(['k', 'x'])?;
        let number = |digits: &str| digits.parse::<u16>().ok().map(usize::from);
        Some(Self { m: number(m)?, n: number(n)?, k: number(k)?, threads: WARP_THREADS as usize, is_sparse: false })
    }

    fn registers(self, elements: usize, bits: usize) -> usize {
        (elements * bits).div_ceil(self.threads * WORD_BITS as usize)
    }

    /// The registers of a thread's fragment of A, for elements of this many bits.
    pub fn a(self, bits: usize) -> usize {
        self.registers(self.m * self.k / if self.is_sparse { 2 } else { 1 }, bits)
    }

    pub fn b(self, bits: usize) -> usize {
        self.registers(self.k * self.n, bits)
    }

    pub fn accumulator(self, bits: usize) -> usize {
        self.registers(self.m * self.n, bits)
    }
}

/// The bits of an element type, as PTX or SASS spells it.
pub fn element_bits(name: &str) -> Option<usize> {
    Some(match name.to_ascii_lowercase().as_str() {
        "b1" => 1,
        "s4" | "u4" | "e2m1" => 4,
        "s8" | "u8" | "e4m3" | "e5m2" | "e3m2" | "e2m3" => 8,
        "f16" | "bf16" => 16,
        "f32" | "s32" | "tf32" => 32,
        "f64" => 64,
        _ => return None,
    })
}

/// The number in a modifier such as `x4`.
pub fn repeats(modifier: &str) -> Option<usize> {
    modifier.strip_prefix('x')?.parse::<u8>().ok().map(usize::from)
}

/// The registers of a load from or a store to tensor memory, whose modifiers give a shape such as `16x256b`.
pub fn tensor_memory(modifiers: &[&str]) -> usize {
    let has = |bits: &str| modifiers.iter().any(|modifier| modifier.starts_with("16") && modifier.contains(bits));
    // 16 rows of 64 bits fill one register in each thread of a warp, as do the other shapes.
    let each = if has("256b") {
        4
    } else if has("128b") {
        2
    } else {
        1
    };
    each * modifiers.iter().find_map(|modifier| repeats(modifier)).unwrap_or(1)
}
