//! The operands of every PTX instruction, in the order of the manual's chapters.

use opsmith_regalloc::Access;

use super::lexer::type_bits;
use crate::fragments::{self, Product, WARPGROUP_THREADS, element_bits, repeats};
use crate::pattern::Name;
use crate::profile::{Tensor, WORD_BITS};
use crate::sm::WARP_THREADS;

/// The size of wmma's fragments of A and B in f16, whatever the shape. Several threads hold each element.
const WMMA_F16_REGISTERS: usize = 8;

/// What an instruction does with its first operand, and how many operands it takes. It reads all but the first.
#[derive(Clone, Copy)]
pub struct Roles {
    pub first: Access,
    pub least: usize,
    pub most: usize,
}

const fn writes(least: usize, most: usize) -> Roles {
    Roles { first: Access::Write, least, most }
}

const fn reads(least: usize, most: usize) -> Roles {
    Roles { first: Access::Read, least, most }
}

/// Each row has patterns for [`Name::matches`], and the first row with a match counts.
const ROLES: &[(&str, Roles)] = &[
    // Arithmetic
    ("abs neg popc clz bfind brev testp rcp sqrt rsqrt sin cos lg2 ex2 tanh", writes(2, 2)),
    ("add addc sub subc mul mul24 div rem szext bmsk copysign", writes(3, 3)),
    ("min max", writes(3, 4)),
    ("mad madc mad24 clmad fma sad fns bfe dp2a dp4a", writes(4, 4)),
    ("bfi", writes(5, 5)),
    // Comparison and logic
    ("set setp", writes(3, 4)),
    ("selp slct shf", writes(4, 4)),
    ("not cnot", writes(2, 2)),
    ("and or xor shl shr", writes(3, 3)),
    ("lop3", writes(5, 6)),
    // Data movement
    ("mov ldu cvta isspacep getctarank multimem.ld_reduce tensormap.query", writes(2, 2)),
    ("ld alloca", writes(2, 3)),
    ("mapa", writes(3, 3)),
    ("prmt", writes(4, 4)),
    ("shfl", writes(4, 5)),
    ("cvt", writes(2, 5)),
    ("createpolicy", writes(1, 4)),
    ("stacksave activemask", writes(1, 1)),
    ("stackrestore prefetch prefetchu", reads(1, 1)),
    ("st multimem.st multimem.red", reads(2, 3)),
    ("applypriority discard", reads(1, 3)),
    ("cp.async.commit_group cp.async.wait_all cp.async.bulk.commit_group", reads(0, 0)),
    ("cp.async cp.reduce.async multimem.cp", reads(1, 8)),
    ("tensormap.replace tensormap.cp_fenceproxy", reads(2, 3)),
    ("fabric", reads(0, 6)),
    // Textures and surfaces
    ("tex tld4", writes(2, 6)),
    ("txq suq suld istypep", writes(2, 3)),
    ("sust sured", reads(2, 2)),
    // Control flow
    ("bra", reads(1, 1)),
    ("brx.idx", reads(2, 2)),
    ("call", reads(1, 4)),
    ("ret exit trap brkpt", reads(0, 0)),
    // Synchronisation
    ("bar.red barrier.red", writes(3, 4)),
    ("bar barrier fence", reads(0, 2)),
    ("membar griddepcontrol", reads(0, 0)),
    ("atom", writes(3, 5)),
    ("red", reads(2, 3)),
    ("vote", writes(2, 3)),
    ("match.sync redux.sync", writes(3, 3)),
    ("elect.sync mbarrier.pending_count mbarrier.check_layout clusterlaunchcontrol.query_cancel", writes(2, 2)),
    ("mbarrier.arrive mbarrier.arrive_drop", writes(2, 4)),
    ("mbarrier.test_wait mbarrier.try_wait", writes(3, 5)),
    ("mbarrier.init mbarrier.inval mbarrier.expect_tx mbarrier.complete_tx", reads(1, 3)),
    ("clusterlaunchcontrol.try_cancel", reads(2, 2)),
    // Matrices
    ("wmma.load", writes(2, 3)),
    ("wmma.store", reads(2, 3)),
    ("wmma.mma", writes(4, 4)),
    ("mma", writes(4, 10)),
    ("ldmatrix movmatrix", writes(2, 2)),
    ("stmatrix", reads(2, 2)),
    ("wgmma.mma_async", Roles { first: Access::ReadWrite, least: 4, most: 10 }),
    ("wgmma.fence wgmma.commit_group", reads(0, 0)),
    ("wgmma.wait_group setmaxnreg", reads(1, 1)),
    ("tcgen05.ld", writes(2, 3)),
    ("tcgen05.st tcgen05.alloc tcgen05.dealloc tcgen05.cp", reads(2, 3)),
    ("tcgen05.mma", reads(5, 9)),
    ("tcgen05.shift tcgen05.commit", reads(1, 2)),
    ("tcgen05.wait::ld tcgen05.wait::st tcgen05.relinquish_alloc_permit", reads(0, 0)),
    ("tcgen05.fence::before_thread_sync tcgen05.fence::after_thread_sync", reads(0, 0)),
    // Video. One that writes a part of its result takes the rest from its last operand.
    ("vadd vsub vabsdiff vmin vmax vshl vshr vmad vset", writes(3, 4)),
    ("vadd2 vsub2 vavrg2 vabsdiff2 vmin2 vmax2 vset2 vadd4 vsub4 vavrg4 vabsdiff4 vmin4 vmax4 vset4", writes(4, 4)),
    // The rest
    ("nanosleep pmevent", reads(1, 1)),
];

pub fn opcodes() -> impl Iterator<Item = &'static str> {
    ROLES.iter().flat_map(|(patterns, _)| patterns.split(' ')).filter_map(|pattern| pattern.split('.').next())
}

impl Name<'_> {
    pub fn roles(&self) -> Option<Roles> {
        ROLES.iter().find(|(patterns, _)| self.matches(patterns)).map(|&(_, roles)| roles)
    }

    /// Whether the machine wants the elements of a vector operand in consecutive registers.
    pub fn takes_tuples(&self) -> bool {
        // Elements of less than 32 bits are packed first, and TMA and tcgen05.mma take theirs in uniform registers.
        let is_packed =
            self.modifiers.iter().rev().find_map(|name| type_bits(name)).is_none_or(|bits| bits < WORD_BITS);
        self.matches("wmma|mma|wgmma|ldmatrix|stmatrix|tex|tld4 tcgen05.ld|st")
            || self.matches("ld|ldu|st|atom|red|multimem|suld|sust|sured") && !is_packed
    }

    /// Its family, if its first operand is an accumulator.
    pub fn accumulates(&self) -> Option<Tensor> {
        let families = [
            ("wmma.mma", Tensor::Wmma),
            ("mma", Tensor::Mma),
            ("wgmma", Tensor::Wgmma),
            ("tcgen05.ld", Tensor::Tcgen05),
        ];
        families.into_iter().find(|(pattern, _)| self.matches(pattern)).map(|(_, family)| family)
    }

    /// For each matrix fragment, its position among the operands and its number of registers. It is `None` if the name
    /// lacks a shape or a type.
    pub fn fragments(&self, operands: usize) -> Option<Vec<(usize, usize)>> {
        let types: Vec<_> = self.modifiers.iter().filter_map(|modifier| element_bits(modifier)).collect();
        let product = || {
            let dense = self.modifiers.iter().find_map(|modifier| Product::parse(modifier))?;
            Some(Product { is_sparse: self.matches("*.sp|sp::ordered_metadata"), ..dense })
        };
        let in_order = |sizes: &[usize]| sizes.iter().copied().enumerate().collect();
        let matrices = || self.modifiers.iter().find_map(|modifier| repeats(modifier));
        Some(match (self.opcode, &types[..]) {
            ("mma", &[d, a, _, c]) => {
                let mut product = product()?;
                // Each quarter of the warp computes a product of its own.
                if self.has("m8n8k4") && a == 16 {
                    product.threads = WARP_THREADS as usize / 4;
                }
                // These kinds pad narrower elements to a byte, and B's elements are as wide as A's.
                let a = if self.matches("mma.kind::f8f6f4|kind::mxf8f6f4") { 8 } else { a };
                in_order(&[product.accumulator(d), product.a(a), product.b(a), product.accumulator(c)])
            }
            ("wmma", &[d, c]) => in_order(&[
                product()?.accumulator(d),
                WMMA_F16_REGISTERS,
                WMMA_F16_REGISTERS,
                product()?.accumulator(c),
            ]),
            ("wmma", &[_]) if self.matches("wmma.a|b.f16") => vec![(0, WMMA_F16_REGISTERS)],
            ("wmma", &[d, a, b, c]) => {
                let product = product()?;
                in_order(&[product.accumulator(d), product.a(a), product.b(b), product.accumulator(c)])
            }
            ("wmma", &[bits]) if self.has("a") => vec![(0, product()?.a(bits))],
            ("wmma", &[bits]) if self.has("b") => vec![(0, product()?.b(bits))],
            ("wmma", &[bits]) => vec![(self.has("store").into(), product()?.accumulator(bits))],
            ("wgmma", &[d, _, _]) => vec![(0, Product { threads: WARPGROUP_THREADS, ..product()? }.accumulator(d))],
            ("mma" | "wmma", _) => return None,
            ("wgmma", _) if self.has("mma_async") => return None,
            ("ldmatrix", _) => vec![(0, matrices()? * if self.has("m16n16") { 2 } else { 1 })],
            ("stmatrix", _) => vec![(1, matrices()?)],
            ("tcgen05", _) if self.has("ld") => vec![(0, fragments::tensor_memory(&self.modifiers))],
            ("tcgen05", _) if self.has("st") => vec![(operands - 1, fragments::tensor_memory(&self.modifiers))],
            _ => Vec::new(),
        })
    }
}
