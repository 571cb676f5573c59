//! What the kernels of all instruction sets compute.

use opsmith_regalloc_glue::Error;

/// The rows of C whose sums a kernel keeps in registers at once.
pub const ROWS: usize = 6;

/// The sizes of `C = A × B`, where A has `m` rows and `k` columns, and B has `n` columns. Each matrix is `f32`s, row
/// after row. A kernel is made for one shape, and takes the addresses of A, B and C.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// The rows of A and C.
    pub m: usize,
    /// The columns of B and C.
    pub n: usize,
    /// The columns of A and the rows of B.
    pub k: usize,
}

impl Shape {
    /// A block of rows is then within the reach of a 32-bit displacement.
    const LARGEST: usize = 1 << 26;

    /// Refuses sizes that are too large for the kernels.
    pub fn new(m: usize, n: usize, k: usize) -> Result<Self, Error> {
        match m.max(n).max(k) {
            ..=Self::LARGEST => Ok(Self { m, n, k }),
            size => Err(opsmith_core::Error::out_of_range("size", size as i128, 0..=Self::LARGEST as i128).into()),
        }
    }

    /// An A and a B of small whole numbers, whose products add up exactly in any order.
    pub fn inputs(self) -> [Vec<f32>; 2] {
        let matrix =
            |len: usize, period: usize| (0..len).map(|index| (index % period) as f32 - (period / 2) as f32).collect();
        [matrix(self.m * self.k, 7), matrix(self.k * self.n, 11)]
    }

    /// In plain Rust, with the loops in the order that the compiler can vectorise.
    pub fn multiply(self, a: &[f32], b: &[f32], c: &mut [f32]) {
        c.fill(0.0);
        for (c_row, a_row) in c.chunks_exact_mut(self.n.max(1)).zip(a.chunks_exact(self.k.max(1))) {
            for (factor, b_row) in a_row.iter().zip(b.chunks_exact(self.n)) {
                c_row.iter_mut().zip(b_row).for_each(|(sum, element)| *sum += factor * element);
            }
        }
    }
}
