//! Small problems through the public API.

mod analysis;
mod errors;
mod quality;
mod satisfiability;

use opsmith_regalloc::*;

const CLASS: ClassId = ClassId(0);
const WORD: Value = Value::new(CLASS, Size::Bytes(8));

/// The allocators that are compiled in.
const ALLOCATORS: &[Allocator] =
    if cfg!(feature = "regalloc2") { &[Allocator::Colouring, Allocator::Regalloc2] } else { &[Allocator::Colouring] };

/// One class of 32 registers, the first `pool` of them free.
fn file(pool: u8) -> RegisterFile {
    let mut file = RegisterFile::default();
    file.add(Class::new("r", 32, 0..pool));
    file
}

/// Shorthand for writing problems.
trait Shorthand {
    fn define(&mut self, value: Value) -> ValueId;
    fn words<const N: usize>(&mut self) -> [ValueId; N];
    fn read_each(&mut self, values: impl IntoIterator<Item = impl Into<Part>>);
    fn call(&mut self, clobbered: std::ops::Range<u8>) -> usize;
    fn jump(&mut self, successors: impl IntoIterator<Item = usize>);
}

impl Shorthand for Problem {
    fn define(&mut self, value: Value) -> ValueId {
        let id = self.add_value(value);
        self.push([Operand::write(id)]);
        id
    }

    fn words<const N: usize>(&mut self) -> [ValueId; N] {
        [(); N].map(|()| self.define(WORD))
    }

    fn read_each(&mut self, values: impl IntoIterator<Item = impl Into<Part>>) {
        values.into_iter().for_each(|value| _ = self.push([Operand::read(value)]));
    }

    fn call(&mut self, clobbered: std::ops::Range<u8>) -> usize {
        let call = self.push([]);
        self.clobber(CLASS, Registers::from_iter(clobbered), 0);
        call
    }

    fn jump(&mut self, successors: impl IntoIterator<Item = usize>) {
        self.push([]);
        self.end_block(successors);
    }
}

/// The default settings, but for what `change` does.
fn settings(change: impl FnOnce(&mut Settings)) -> Settings {
    let mut settings = Settings::default();
    change(&mut settings);
    settings
}

#[track_caller]
fn checked(file: &RegisterFile, problem: &Problem, settings: impl Into<Settings>) -> Allocation {
    let allocation = allocate(file, problem, &settings.into()).unwrap();
    check(file, problem, &allocation).unwrap();
    allocation
}

#[track_caller]
fn coloured(file: &RegisterFile, problem: &Problem) -> Allocation {
    checked(file, problem, Allocator::Colouring)
}

fn register(allocation: &Allocation, instruction: usize, position: usize) -> u8 {
    match allocation.locations(instruction)[position] {
        Location::Register(number) => number,
        other => panic!("the operand is in {other:?}"),
    }
}
