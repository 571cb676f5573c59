//! Random programs for no machine in particular, and what they compute.

use crate::Arch;

/// How many 64-bit words of memory a program has.
pub const WORDS: usize = 64;
/// How many integers and floating-point numbers each of the callees takes. The last needs the stack on every machine.
pub const CALLEES: [(usize, usize); 3] = [(0, 0), (3, 2), (11, 10)];
/// What a callee multiplies by before it adds each argument.
pub const MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;

/// The scalars that count the rounds of loops. Nothing else writes them.
const FUEL: usize = 0;
const ONE: usize = 1;
/// The scalar that lives in a register which is held through the manager.
pub const HELD: usize = 2;

#[derive(Clone, Copy, Debug)]
pub enum Arithmetic {
    Add,
    Subtract,
    Xor,
    Multiply,
    /// Unsigned, by the second operand with its lowest bit set.
    Divide,
    Remainder,
    /// Left, by the second operand modulo 64.
    Shift,
}

/// The numbers are those of variables, the destination first, or of words in memory. A vector has two 64-bit lanes, and
/// a floating-point variable is only ever moved.
#[derive(Clone, Debug)]
pub enum Op {
    Constant(usize, u64),
    Copy(usize, usize),
    Arithmetic(Arithmetic, usize, usize, usize),
    /// The third or the fourth source, as the first is below the second or not.
    Select(usize, [usize; 4]),
    Load(usize, usize),
    Store(usize, usize),
    /// Two scalars from an even word, through a pair of registers.
    LoadPair([usize; 2], usize),
    Call {
        result: usize,
        callee: usize,
        scalars: Vec<usize>,
        floats: Vec<usize>,
    },
    FloatImm(usize, u64),
    FloatCopy(usize, usize),
    ToFloat(usize, usize),
    FromFloat(usize, usize),
    VectorLoad(usize, usize),
    VectorStore(usize, usize),
    VectorCopy(usize, usize),
    VectorAdd(usize, usize, usize),
    Insert {
        vector: usize,
        lane: u8,
        scalar: usize,
    },
    Extract {
        scalar: usize,
        vector: usize,
        lane: u8,
    },
    /// Sets a mask where the first vector is greater, with sign.
    Compare(usize, usize, usize),
    /// The first vector, plus the second where the mask is set.
    MaskedAdd {
        to: usize,
        mask: usize,
        sources: [usize; 2],
    },
    /// As `ld4` and `st4` of 64-bit lanes.
    LoadFour([usize; 4], usize),
    StoreFour(usize, [usize; 4]),
    /// As `tbl`, with the low six bits of each index.
    Lookup {
        to: usize,
        table: Vec<usize>,
        indices: usize,
    },
}

#[derive(Clone, Debug)]
pub enum Exit {
    Jump(usize),
    /// To the first block if the first scalar is below the second.
    Branch([usize; 2], [usize; 2]),
    /// By the top two bits of a scalar; the last block is the default.
    Table(usize, [usize; 4]),
    Return,
}

/// One function with its target.
#[derive(Clone, Debug)]
pub struct Program {
    /// The instruction set.
    pub arch: Arch,
    /// Whether it has pairs or lists.
    pub has_groups: bool,
    /// Whether it gets hardly more registers than one instruction needs.
    pub has_tiny_pools: bool,
    /// Chooses the registers of a tiny pool, the callees' convention and the extensions.
    pub(super) variant: u64,
    pub(super) scalars: usize,
    pub(super) floats: usize,
    pub(super) vectors: usize,
    pub(super) masks: usize,
    pub(super) blocks: Vec<(Vec<Op>, Exit)>,
    pub(super) memory: [u64; WORDS],
}

/// A fuzzer's bytes as long as they last, and then numbers that depend on them.
struct Choices<'a> {
    bytes: &'a [u8],
    random: fastrand::Rng,
}

impl Choices<'_> {
    fn below(&mut self, bound: usize) -> usize {
        self.bytes.split_off_first().map_or_else(|| self.random.usize(..), |&byte| byte.into()) % bound
    }

    fn bits(&mut self) -> u64 {
        self.random.u64(..).unbounded_shr([0, 0, 33, 57, 64][self.below(5)])
    }

    /// Different numbers below `bound`; now and then neighbours, as the members of a group are.
    fn list<const N: usize>(&mut self, bound: usize) -> [usize; N] {
        let mut all: Vec<usize> = (0..bound).collect();
        if self.below(2) == 0 {
            self.random.shuffle(&mut all);
        }
        std::array::from_fn(|index| all[index])
    }
}

impl Program {
    /// The program that these bytes stand for.
    pub fn new(arch: Arch, bytes: &[u8]) -> Self {
        let seed = bytes.iter().take(8).fold(0, |seed: u64, &byte| seed.rotate_left(8) ^ u64::from(byte));
        let mut choices = Choices { bytes, random: fastrand::Rng::with_seed(seed) };
        let has_vectors = arch != Arch::Riscv64;
        let mut program = Self {
            arch,
            has_groups: choices.below(2) == 1,
            has_tiny_pools: choices.below(2) == 1,
            variant: choices.random.u64(..),
            scalars: 5 + choices.below(40),
            floats: 1 + choices.below(if has_vectors { 12 } else { 40 }),
            vectors: if has_vectors { 4 + choices.below(34) } else { 0 },
            masks: if has_vectors { choices.below(3) * choices.below(10) } else { 0 },
            blocks: Vec::new(),
            memory: std::array::from_fn(|_| choices.random.u64(..)),
        };
        let (first, count) = (program.prologue(&mut choices), 1 + choices.below(10));
        // Back edges go through a block that counts iterations, so each random block gets one in front of it.
        let last = 2 * count + 1;
        program.blocks.push((first, Exit::Jump(2)));
        for index in 0..count {
            let own = 2 * index + 2;
            let round = vec![Op::Arithmetic(Arithmetic::Subtract, FUEL, FUEL, ONE)];
            program.blocks.push((round, Exit::Branch([FUEL, ONE], [last, own])));
            let ops = (0..choices.below(16)).map(|_| program.op(&mut choices)).collect();
            let [a, b, c] = [(); 3].map(|()| 2 * choices.below(count) + 2).map(|to| to - usize::from(to <= own));
            let (next, operands) = ((own + 2).min(last), [(); 2].map(|()| choices.below(program.scalars)));
            let exit = match choices.below(8) {
                0 => Exit::Jump(next),
                1 => Exit::Table(operands[0], [a, next, b, c]),
                2 => Exit::Branch(operands, [a, b]),
                3 => Exit::Branch(operands, [next, a]),
                _ => Exit::Branch(operands, [a, next]),
            };
            program.blocks.push((ops, exit));
        }
        program.blocks.push((program.epilogue(&mut choices), Exit::Return));
        program
    }

    fn prologue(&self, choices: &mut Choices<'_>) -> Vec<Op> {
        let mut ops = vec![Op::Constant(FUEL, 12), Op::Constant(ONE, 1)];
        for scalar in HELD..self.scalars {
            ops.push(if choices.below(3) == 0 {
                Op::Constant(scalar, choices.bits())
            } else {
                Op::Load(scalar, scalar)
            });
        }
        for float in 0..self.floats {
            let scalar = float % self.scalars;
            ops.push(if choices.below(3) == 0 {
                Op::FloatImm(float, choices.bits())
            } else {
                Op::ToFloat(float, scalar)
            });
        }
        ops.extend((0..self.vectors).map(|vector| Op::VectorLoad(vector, vector * 2 % WORDS)));
        ops.extend((0..self.masks).map(|mask| Op::Compare(mask, mask % self.vectors, (mask + 1) % self.vectors)));
        if self.has_groups {
            ops.push(Op::LoadPair([HELD + 1, HELD + 2], 0));
        }
        ops
    }

    /// Folds most variables into the scalar that the manager holds, and stores that.
    fn epilogue(&self, choices: &mut Choices<'_>) -> Vec<Op> {
        let spare = HELD + 1;
        let fold = |scalar| [Op::Arithmetic(Arithmetic::Subtract, HELD, scalar, HELD), Op::Store(scalar, HELD)];
        let mut is_kept = |_: &usize| choices.random.u8(..4) != 0;
        let mut ops: Vec<Op> = (HELD + 1..self.scalars).filter(&mut is_kept).flat_map(fold).collect();
        for float in (0..self.floats).filter(&mut is_kept) {
            ops.extend([Op::FromFloat(spare, float)].into_iter().chain(fold(spare)));
        }
        ops.extend((0..self.masks).filter(&mut is_kept).map(|mask| Op::MaskedAdd { to: 0, mask, sources: [0, 1] }));
        ops.extend((1..self.vectors).filter(&mut is_kept).map(|vector| Op::VectorAdd(0, 0, vector)));
        ops.extend((self.vectors > 0).then_some(Op::VectorStore(WORDS - 2, 0)));
        ops.push(Op::Store(0, HELD));
        ops
    }

    fn op(&self, choices: &mut Choices<'_>) -> Op {
        let kind = choices.below(if self.vectors == 0 { 17 } else { 30 });
        let to = HELD + choices.below(self.scalars - HELD);
        let mut any = |bound: usize| choices.below(bound.max(1));
        let (scalars, floats) = (self.scalars, self.floats);
        let ([a, b], word) = ([(); 2].map(|()| any(scalars)), any(WORDS - 8));
        let [x, y, z] = if kind < 17 { [0; 3] } else { [(); 3].map(|()| any(self.vectors)) };
        match kind {
            0 => Op::Constant(to, choices.bits()),
            1 | 2 => Op::Copy(to, a),
            3 => Op::Select(to, [a, b, any(scalars), any(scalars)]),
            4 => Op::Load(to, word),
            5 => Op::Store(word, a),
            6 => {
                let callee = any(CALLEES.len());
                let scalars = (0..CALLEES[callee].0).map(|_| any(scalars)).collect();
                Op::Call { result: to, callee, scalars, floats: (0..CALLEES[callee].1).map(|_| any(floats)).collect() }
            }
            7 => Op::ToFloat(any(floats), a),
            8 => Op::FromFloat(to, any(floats)),
            9 => Op::FloatCopy(any(floats), any(floats)),
            10 if self.has_groups => Op::LoadPair(choices.list(scalars - HELD).map(|index| index + HELD), word & !1),
            17 => Op::VectorLoad(x, word & !1),
            18 => Op::VectorStore(word & !1, x),
            19 => Op::VectorCopy(x, y),
            20 => Op::Insert { vector: x, lane: word as u8 % 2, scalar: a },
            21 => Op::Extract { scalar: to, vector: x, lane: word as u8 % 2 },
            22 if self.masks > 0 => Op::Compare(any(self.masks), x, y),
            23 | 24 if self.masks > 0 => Op::MaskedAdd { to: x, mask: any(self.masks), sources: [y, z] },
            25 if self.has_groups => Op::LoadFour(choices.list(self.vectors), word),
            26 if self.has_groups => Op::StoreFour(word, choices.list(self.vectors)),
            27 | 28 if self.has_groups && self.arch == Arch::Aarch64 => {
                let skipped = any(3);
                Op::Lookup { to: x, table: choices.list::<4>(self.vectors)[skipped..].to_vec(), indices: y }
            }
            22.. => Op::VectorAdd(x, y, z),
            _ => {
                use Arithmetic::*;
                Op::Arithmetic([Add, Subtract, Xor, Multiply, Divide, Remainder, Shift][any(7)], to, a, b)
            }
        }
    }

    /// The memory that the program leaves.
    pub fn evaluate(&self) -> [u64; WORDS] {
        let mut state = State {
            scalars: vec![0; self.scalars],
            floats: vec![0; self.floats],
            vectors: vec![[0; 2]; self.vectors],
            masks: vec![[false; 2]; self.masks],
            memory: self.memory,
        };
        let mut block = 0;
        loop {
            let (ops, exit) = &self.blocks[block];
            ops.iter().for_each(|op| state.run(op));
            block = match *exit {
                Exit::Jump(next) => next,
                Exit::Branch([a, b], targets) => targets[usize::from(state.scalars[a] >= state.scalars[b])],
                Exit::Table(index, targets) => targets[(state.scalars[index] >> 62) as usize],
                Exit::Return => return state.memory,
            };
        }
    }
}

struct State {
    scalars: Vec<u64>,
    floats: Vec<u64>,
    vectors: Vec<[u64; 2]>,
    masks: Vec<[bool; 2]>,
    memory: [u64; WORDS],
}

impl State {
    fn run(&mut self, op: &Op) {
        let Self { scalars, floats, vectors, masks, memory } = self;
        let lanes = [0, 1];
        match *op {
            Op::Constant(to, bits) => scalars[to] = bits,
            Op::Copy(to, from) => scalars[to] = scalars[from],
            Op::Arithmetic(kind, to, a, b) => {
                let (a, b) = (scalars[a], scalars[b]);
                scalars[to] = match kind {
                    Arithmetic::Add => a.wrapping_add(b),
                    Arithmetic::Subtract => a.wrapping_sub(b),
                    Arithmetic::Xor => a ^ b,
                    Arithmetic::Multiply => a.wrapping_mul(b),
                    Arithmetic::Divide => a / (b | 1),
                    Arithmetic::Remainder => a % (b | 1),
                    Arithmetic::Shift => a << (b % 64),
                };
            }
            Op::Select(to, [a, b, x, y]) => scalars[to] = scalars[if scalars[a] < scalars[b] { x } else { y }],
            Op::Load(to, word) => scalars[to] = memory[word],
            Op::Store(word, from) => memory[word] = scalars[from],
            Op::LoadPair([low, high], word) => (scalars[low], scalars[high]) = (memory[word], memory[word + 1]),
            Op::Call { result, scalars: ref integers, floats: ref others, .. } => {
                let arguments =
                    integers.iter().map(|&index| scalars[index]).chain(others.iter().map(|&index| floats[index]));
                scalars[result] =
                    arguments.fold(1, |hash: u64, argument| hash.wrapping_mul(MULTIPLIER).wrapping_add(argument));
            }
            Op::FloatImm(to, bits) => floats[to] = bits,
            Op::FloatCopy(to, from) => floats[to] = floats[from],
            Op::ToFloat(to, from) => floats[to] = scalars[from],
            Op::FromFloat(to, from) => scalars[to] = floats[from],
            Op::VectorLoad(to, word) => vectors[to] = [memory[word], memory[word + 1]],
            Op::VectorStore(word, from) => memory[word..word + 2].copy_from_slice(&vectors[from]),
            Op::VectorCopy(to, from) => vectors[to] = vectors[from],
            Op::VectorAdd(to, a, b) => vectors[to] = lanes.map(|lane| vectors[a][lane].wrapping_add(vectors[b][lane])),
            Op::Insert { vector, lane, scalar } => vectors[vector][usize::from(lane)] = scalars[scalar],
            Op::Extract { scalar, vector, lane } => scalars[scalar] = vectors[vector][usize::from(lane)],
            Op::Compare(to, a, b) => masks[to] = lanes.map(|lane| vectors[a][lane] as i64 > vectors[b][lane] as i64),
            Op::MaskedAdd { to, mask, sources: [a, b] } => {
                vectors[to] =
                    lanes.map(|lane| vectors[a][lane].wrapping_add(vectors[b][lane] * u64::from(masks[mask][lane])));
            }
            Op::LoadFour(list, word) => {
                (word..).zip(list).for_each(|(word, to)| vectors[to] = [memory[word], memory[word + 4]])
            }
            Op::StoreFour(word, list) => {
                (word..).zip(list).for_each(|(word, from)| [memory[word], memory[word + 4]] = vectors[from])
            }
            Op::Lookup { to, ref table, indices } => {
                let bytes: Vec<u8> =
                    table.iter().flat_map(|&vector| vectors[vector]).flat_map(u64::to_le_bytes).collect();
                let look_up = |index: u8| bytes.get(usize::from(index % 64)).copied().unwrap_or(0);
                vectors[to] = vectors[indices].map(|lane| u64::from_le_bytes(lane.to_le_bytes().map(look_up)));
            }
        }
    }
}
