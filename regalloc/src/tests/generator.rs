//! Seeded random problems with every kind of constraint. Each has a solution, unless it has pinned values.

use fastrand::Rng;

use super::*;

const SCALAR: ClassId = ClassId(0);
const VECTOR: ClassId = ClassId(1);

/// What a random problem may contain.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Level {
    /// Few values, many copies and few constraints, so that many colourings need no repair.
    Easy,
    /// What regalloc2 takes.
    Singles,
    /// Also groups and halves.
    Groups,
    /// Also pinned values, with which there may be no solution.
    Pinned,
}

struct Generator {
    rng: Rng,
    problem: Problem,
    /// The values of each class.
    values: [Vec<ValueId>; 3],
    pools: [Vec<u8>; 2],
}

pub fn generate(seed: u64, level: Level) -> (RegisterFile, Problem) {
    let mut rng = Rng::with_seed(seed);
    let mut scalars: Vec<u8> = (0..16).collect();
    rng.shuffle(&mut scalars);
    scalars.truncate([4, 4, 6, 14][if level == Level::Easy { 3 } else { rng.usize(..4) }]);
    let vectors: Vec<u8> = (0..[12, 16, 32][rng.usize(..3)]).collect();
    let mut file = RegisterFile::default();
    file.add(Class::new("r", 16, scalars.clone()).banked(rng.u8(1..=2), rng.u8(1..=2)));
    file.add(Class::new("v", 32, vectors.clone()));
    if level > Level::Singles {
        file.add(Class::new("h", 32, 0..32).aliasing(SCALAR, 2));
    }
    let mut generator =
        Generator { rng, problem: Problem::new(), values: Default::default(), pools: [scalars, vectors] };
    generator.function(level);
    (file, generator.problem)
}

impl Generator {
    fn function(&mut self, level: Level) {
        let rng = &mut self.rng;
        for index in 0..if level == Level::Easy { 8 } else { rng.usize(8..60) } {
            let class = ClassId(if index < 8 {
                index as u8 % 2
            } else {
                rng.u8(..if level <= Level::Singles { 2 } else { 3 })
            });
            let sizes = [Size::Bytes(4), Size::Bytes(8), Size::Bytes(16), Size::Scalable];
            let mut value = Value::new(class, sizes[rng.usize(..if class == VECTOR { 4 } else { 2 })]);
            if class == VECTOR && index >= 8 && level > Level::Singles {
                value = Value::new(class, Size::Bytes(16));
                value = [
                    value,
                    value.group(2, 2),
                    value.group(4, 4),
                    value.group(3, 1).wrapping(),
                    value.group(2, 1).strided(2),
                ][rng.usize(..5)];
            }
            value.is_pinned = level == Level::Pinned && index >= 8 && rng.u8(..12) == 0;
            self.values[usize::from(class.0)].push(self.problem.add_value(value));
        }
        let is_lenient = level != Level::Easy && rng.u8(..4) == 0;
        if is_lenient {
            self.problem.allow_undefined();
        }
        for value in (0..self.problem.values().len() as u32).map(ValueId) {
            match self.rng.u8(..4) {
                0 if is_lenient => continue,
                1 if self.problem.value(value).count == 1 => self.problem.push_constant(value),
                _ => self.problem.push([Operand::write(value)]),
            };
        }
        let blocks = self.rng.usize(1..12);
        for block in 0..blocks {
            for _ in 0..self.rng.usize(..14) {
                if level == Level::Easy { self.easy_instruction() } else { self.instruction() }
            }
            match self.rng.u8(..4) {
                0 => self.plain(),
                1 if level != Level::Easy => self.call(),
                _ => _ = self.problem.push([]),
            }
            let mut successors: Vec<usize> = (0..self.rng.usize(..3)).map(|_| self.rng.usize(..blocks)).collect();
            successors.extend((block + 1 < blocks && self.rng.u8(..8) != 0).then_some(block + 1));
            self.problem.end_block(successors);
        }
    }

    fn value(&mut self, class: ClassId) -> ValueId {
        let values = &self.values[usize::from(class.0)];
        self.rng.choice(values).copied().unwrap_or(self.values[0][0])
    }

    fn part(&mut self, class: ClassId) -> Part {
        let value = self.value(class);
        let count = self.problem.value(value).count;
        let first = self.rng.u8(..count);
        if self.rng.bool() { value.part(0, count) } else { value.part(first, self.rng.u8(1..=count - first)) }
    }

    fn single(&mut self, class: ClassId) -> Part {
        Part { count: 1, ..self.part(class) }
    }

    fn instruction(&mut self) {
        let class = ClassId(self.rng.u8(..3));
        match self.rng.u8(..16) {
            0..3 => {
                let (to, from) = (self.part(class), self.part(class));
                let sizes = [to, from].map(|part| self.problem.value(part.value).size);
                let count = if to.value == from.value || sizes[0] != sizes[1] { 1 } else { to.count.min(from.count) };
                self.problem.push_copy(Part { count, ..to }, Part { count, ..from });
            }
            3 => {
                let to = self.single(class);
                self.problem.push_constant(to);
            }
            4 => self.call(),
            5 => self.division(),
            6 => self.joined(),
            7 | 8 => {
                let (to, from, other) = (self.single(class), self.single(class), self.single(class));
                let access = if self.rng.u8(..4) == 0 { Access::EarlyWrite } else { Access::Write };
                self.problem.push([Operand::new(to, access).tied(1), Operand::read(from), Operand::read(other)]);
            }
            _ => self.plain(),
        }
    }

    fn easy_instruction(&mut self) {
        let class = ClassId(self.rng.u8(..2));
        let (to, from) = (self.value(class), self.value(class));
        match self.rng.u8(..40) {
            0..16 => _ = self.problem.push_copy(to, from),
            16..19 => _ = self.problem.push_constant(to),
            19 => _ = self.problem.push([Operand::read(from).fixed(self.pools[usize::from(class.0)][1])]),
            20 | 21 => {
                self.problem.push([Operand::write(to), Operand::read(from)]);
                self.problem.clobber(class, Registers::from_iter(0..self.rng.u8(1..16)), self.rng.u16(..2) * 8);
            }
            22 => self.joined(),
            23..30 => self.plain(),
            _ => _ = self.problem.push([Operand::new(to, Access::ReadWrite), Operand::read(from)]),
        }
    }

    fn plain(&mut self) {
        let accesses =
            [Access::Write, Access::ReadWrite, Access::PartialWrite, Access::ConditionalWrite, Access::EarlyWrite];
        let mut operands: Vec<Operand> = Vec::new();
        for position in 0..self.rng.usize(1..=3) {
            let class = ClassId(self.rng.u8(..3));
            let part = self.part(class);
            let is_written = operands.iter().any(|other| other.part.value == part.value && other.access.writes());
            let is_read = is_written || position > 0 && self.rng.u8(..5) != 0;
            let mut operand = Operand::new(part, if is_read { Access::Read } else { accesses[self.rng.usize(..5)] });
            if position == 0 && class == SCALAR && self.rng.u8(..4) == 0 {
                let allowed = match self.rng.bool() {
                    true => {
                        self.pools[0].iter().copied().filter(|_| self.rng.bool()).chain([self.pools[0][0]]).collect()
                    }
                    false => Registers::from_iter((0..8).chain([self.pools[0][0]])),
                };
                operand = operand.within(self.problem.allow(allowed));
            }
            operands.push(if position > 0 && self.rng.u8(..8) == 0 { operand.apart(1) } else { operand });
        }
        self.problem.push(operands);
    }

    fn call(&mut self) {
        let mut operands = Vec::new();
        for register in 0..self.rng.u8(..6) {
            operands.push(Operand::read(self.value(SCALAR)).fixed(register));
            if self.rng.u8(..3) == 0 {
                operands.push(Operand::read(self.single(VECTOR)).fixed(register));
            }
        }
        for _ in 0..self.rng.u8(..4) * self.rng.u8(..3) {
            operands.push(Operand::read(self.value(SCALAR)).or_slot());
        }
        if self.rng.bool() {
            operands.push(Operand::write(self.value(SCALAR)).fixed(0));
        }
        self.problem.push(operands);
        self.problem.clobber(SCALAR, Registers::from_iter(0..9), 0);
        self.problem.clobber(VECTOR, Registers::from_iter((0..8).chain(16..32)), 0);
        self.problem.clobber(VECTOR, Registers::from_iter(8..16), 8);
    }

    fn division(&mut self) {
        let [low, high] = [0, 1].map(|index| self.values[0][index + 2 * self.rng.usize(..2)]);
        let halves =
            [(low, 0), (high, 2)].map(|(value, register)| Operand::new(value, Access::ReadWrite).fixed(register));
        let divisor = Operand::read(self.value(SCALAR));
        self.problem.push(halves.into_iter().chain([divisor]));
    }

    /// A prefixed instruction as in SVE, sometimes with a third that uses its result and clobbers a register.
    fn joined(&mut self) {
        let class = ClassId(self.rng.u8(..2));
        let [to, from, other, last] = [(); 4].map(|()| self.single(class));
        self.problem.push([Operand::write(to), Operand::read(from)]);
        self.problem.push([Operand::new(to, Access::ReadWrite), Operand::read(other)]);
        self.problem.join_to_previous();
        if self.rng.bool() {
            self.problem.clobber(class, Registers::from_iter([self.pools[usize::from(class.0)][0]]), 0);
            self.problem.push([Operand::write(last), Operand::read(to)]);
            self.problem.join_to_previous();
        }
    }
}
