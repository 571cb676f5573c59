//! The random bytecode that both JITs compile.

use fastrand::Rng;

/// Enough operations that a branch predictor cannot learn their order.
const FUNCTIONS: usize = 192;
const OPERATIONS_IN_A_BLOCK: usize = 5;
/// The bytecode of rank `n` has the weight `1 / (n + SKEW)`, so the first five are about two fifths of all.
const SKEW: f64 = 3.0;

/// How many bytecodes an instruction set has templates for. The plain ones come first in the table.
#[derive(Clone, Copy)]
pub struct Bytecodes {
    pub plain: usize,
    pub linking: usize,
}

/// What a program is made of.
#[derive(Clone, Copy)]
pub struct Mix {
    /// The share of operations whose registers are chosen at run time.
    pub chosen: f64,
    /// The share of operations that call a label or symbol, or have a PC-relative operand.
    pub linking: f64,
}

/// One bytecode with its operands. Each template takes those that it needs.
pub struct Operation {
    pub template: usize,
    pub registers: [u8; 3],
    /// The offsets of two slots of the frame.
    pub from: i32,
    pub to: i32,
    pub field: i32,
    pub number: i32,
    pub shift: i32,
    pub bits: i64,
    pub block: usize,
    pub symbol: u32,
}

/// The blocks of a function.
pub type Function = Vec<Vec<Operation>>;

pub fn generate(bytecodes: Bytecodes, mix: Mix, allocatable: &[u8]) -> Vec<Function> {
    let mut generator = Generator { random: Rng::with_seed(3), bytecodes, mix, allocatable: allocatable.to_vec() };
    (0..FUNCTIONS).map(|_| generator.function()).collect()
}

struct Generator {
    random: Rng,
    bytecodes: Bytecodes,
    mix: Mix,
    allocatable: Vec<u8>,
}

impl Generator {
    /// Most functions are short. The longest, of 64 blocks, exceed the 4 KiB that a RISC-V branch reaches.
    fn function(&mut self) -> Function {
        let most = 4 << self.random.u32(0..5);
        let blocks = self.random.usize(2..=most);
        (0..blocks).map(|block| self.block(block, blocks)).collect()
    }

    fn block(&mut self, block: usize, blocks: usize) -> Vec<Operation> {
        let length = self.random.usize(1..2 * OPERATIONS_IN_A_BLOCK);
        (0..length).map(|_| self.operation(block, blocks)).collect()
    }

    fn operation(&mut self, block: usize, blocks: usize) -> Operation {
        let Self { random, bytecodes, mix, allocatable } = self;
        let bytecode = if random.f64() < mix.linking {
            bytecodes.plain + skewed(random, bytecodes.linking)
        } else {
            skewed(random, bytecodes.plain)
        };
        random.shuffle(allocatable);
        let nearby = block.saturating_sub(1)..blocks.min(block + 4);
        Operation {
            template: 2 * bytecode + usize::from(random.f64() < mix.chosen),
            registers: [allocatable[0], allocatable[1], allocatable[2]],
            from: 8 * skewed(random, 40) as i32,
            to: 8 * skewed(random, 40) as i32,
            field: 8 * random.i32(1..20),
            number: if random.u8(0..4) == 0 { random.i32(1..2048) } else { random.i32(1..32) },
            shift: random.i32(1..32),
            bits: (0.1 + skewed(random, 32) as f64).to_bits() as i64,
            block: if random.u8(0..8) == 0 { random.usize(0..blocks) } else { random.usize(nearby) },
            symbol: skewed(random, 24) as u32,
        }
    }
}

/// A rank below `count`, by the inverse of the weights' integral.
fn skewed(random: &mut Rng, count: usize) -> usize {
    let rank = SKEW * (1.0 + count as f64 / SKEW).powf(random.f64()) - SKEW;
    (rank as usize).min(count - 1)
}
