//! Writes a program with the function builder: the part that is the same on every instruction set.

use opsmith_core::{Code, FeatureSet, Label};
use opsmith_regalloc_glue::allocation::{Allocator, ClassId, Settings};
use opsmith_regalloc_glue::{
    Error, FunctionBuilder, Isa, RegisterClass, RegisterManager, RegisterType, Signature, Type, Virtual, VirtualType,
    pinned,
};

use super::program::{Arithmetic, CALLEES, Exit, HELD, MULTIPLIER, Op, Program};

pub type Done = Result<(), Error>;

/// What differs between the instruction sets.
pub trait Target: Isa {
    type General: RegisterType<Isa = Self>;
    type Float: RegisterType<Isa = Self>;
    type Vector: RegisterType<Isa = Self>;

    /// The number of a general register that no instruction or convention has a fixed use for.
    const HELD: u8;

    fn features(variant: u64) -> FeatureSet<Self::Feature>;
    /// The conventions of the program and of its callees.
    fn abis(variant: u64) -> [Self::Abi; 2];
    /// Appends a function that overwrites all that `abi` lets it. The registers are listed from the convention's own
    /// document, not taken from the glue.
    fn clobberer(a: &mut Self::Assembler, abi: Self::Abi) -> Done;
    fn new_mask(w: &mut Writer<'_, Self>) -> Virtual;
    fn branch_if_below(w: &mut Writer<'_, Self>, a: Virtual, b: Virtual, target: Label) -> Done;
    fn top_two_bits(w: &mut Writer<'_, Self>, to: Virtual, from: Virtual) -> Done;
    /// Any operation but a constant, a copy or a call.
    fn op(w: &mut Writer<'_, Self>, op: &Op) -> Done;
}

/// A function that is being written, with the registers of its variables.
pub struct Writer<'a, T: Isa> {
    pub f: FunctionBuilder<'a, T>,
    pub variant: u64,
    pub memory: Virtual,
    pub scalars: Vec<Virtual>,
    pub floats: Vec<Virtual>,
    pub vectors: Vec<Virtual>,
    pub masks: Vec<Virtual>,
}

fn view<R: RegisterType>(register: Virtual) -> R::Virtual {
    R::Virtual::view(register)
}

impl<'a, T: Target> Writer<'a, T> {
    fn new(mut f: FunctionBuilder<'a, T>, variant: u64) -> Self {
        let memory = f.value::<T::General>().into();
        Self { f, variant, memory, scalars: Vec::new(), floats: Vec::new(), vectors: Vec::new(), masks: Vec::new() }
    }

    pub fn temporary<R: RegisterType<Isa = T>>(&mut self) -> Virtual {
        self.f.value::<R>().into()
    }

    pub fn copy<R: RegisterType<Isa = T>>(&mut self, to: Virtual, from: Virtual) -> Done {
        self.f.copy(view::<R>(to), view::<R>(from))
    }

    /// A new register with the contents of `from`.
    pub fn duplicate<R: RegisterType<Isa = T>>(&mut self, from: Virtual) -> Result<Virtual, Error> {
        let to = self.temporary::<R>();
        self.copy::<R>(to, from).map(|()| to)
    }

    pub fn group<R: RegisterType<Isa = T>>(&mut self, count: usize) -> Result<Vec<Virtual>, Error> {
        Ok(self.f.group::<R>(count as u8)?.iter().map(Into::into).collect())
    }

    /// A register group that holds `vectors`. Vectors 0 to 3 form a group, so a run of those needs no copy.
    pub fn list(&mut self, vectors: &[usize]) -> Result<Vec<Virtual>, Error> {
        if vectors.windows(2).all(|pair| pair[0] + 1 == pair[1] && pair[1] < 4) {
            return Ok(vectors.iter().map(|&vector| self.vectors[vector]).collect());
        }
        self.group::<T::Vector>(vectors.len())
    }

    /// The same, holding those vectors.
    pub fn gather(&mut self, vectors: &[usize]) -> Result<Vec<Virtual>, Error> {
        let list = self.list(vectors)?;
        list.iter().zip(vectors).try_for_each(|(&to, &from)| self.copy::<T::Vector>(to, self.vectors[from]))?;
        Ok(list)
    }

    pub fn scatter(&mut self, vectors: &[usize], list: &[Virtual]) -> Done {
        vectors.iter().zip(list).try_for_each(|(&to, &from)| self.copy::<T::Vector>(self.vectors[to], from))
    }

    /// Two groups of two, all zero, for a compare-and-swap that only loads.
    pub fn zero_pairs(&mut self) -> Result<[Vec<Virtual>; 2], Error> {
        let pairs = [self.group::<T::General>(2)?, self.group::<T::General>(2)?];
        pairs.iter().flatten().try_for_each(|&member| self.f.constant(view::<T::General>(member), 0))?;
        Ok(pairs)
    }

    pub fn unpair(&mut self, scalars: [usize; 2], pair: &[Virtual]) -> Done {
        scalars.into_iter().zip(pair).try_for_each(|(to, &from)| self.copy::<T::General>(self.scalars[to], from))
    }

    fn op(&mut self, op: &Op, callees: &[(Label, Signature<T>)]) -> Done {
        match *op {
            Op::Constant(to, bits) => self.f.constant(view::<T::General>(self.scalars[to]), bits.into()),
            Op::FloatImm(to, bits) => self.f.constant(view::<T::Float>(self.floats[to]), bits.into()),
            Op::Copy(to, from) => self.copy::<T::General>(self.scalars[to], self.scalars[from]),
            Op::FloatCopy(to, from) => self.copy::<T::Float>(self.floats[to], self.floats[from]),
            Op::VectorCopy(to, from) => self.copy::<T::Vector>(self.vectors[to], self.vectors[from]),
            Op::Call { result, callee, ref scalars, ref floats } => {
                let arguments = scalars.iter().map(|&index| self.scalars[index]);
                let arguments: Vec<_> = arguments.chain(floats.iter().map(|&index| self.floats[index])).collect();
                self.f.call(callees[callee].0, &callees[callee].1, &arguments, &[self.scalars[result]])
            }
            _ => T::op(self, op),
        }
    }

    fn body(&mut self, program: &Program, callees: &[(Label, Signature<T>)]) -> Done {
        let labels: Vec<Label> = program.blocks.iter().map(|_| self.f.label()).collect();
        for ((ops, exit), &label) in program.blocks.iter().zip(&labels) {
            self.f.bind(label);
            ops.iter().try_for_each(|op| self.op(op, callees))?;
            match *exit {
                Exit::Jump(next) => self.f.jump(labels[next]),
                Exit::Branch([a, b], [taken, other]) => {
                    T::branch_if_below(self, self.scalars[a], self.scalars[b], labels[taken])?;
                    self.f.jump(labels[other]);
                }
                Exit::Table(scalar, targets) => {
                    let (index, targets) = (self.temporary::<T::General>(), targets.map(|block| labels[block]));
                    T::top_two_bits(self, index, self.scalars[scalar])?;
                    self.f.jump_table(index, &targets[..3], targets[3])?;
                }
                Exit::Return => self.f.ret(&[])?,
            }
        }
        Ok(())
    }

    /// Allocates, checks and emits the function, and tells which allocator ran.
    fn finish(self, settings: &Settings) -> Result<(Label, Allocator), Error> {
        let allocated = self.f.allocate(settings)?;
        allocated.check()?;
        let allocator = allocated.allocation().allocator();
        Ok((allocated.emit()?, allocator))
    }
}

/// A program as machine code.
#[derive(Clone, Debug)]
pub struct Compiled {
    /// The program with its callees.
    pub code: Code,
    /// The program's entry.
    pub entry: Label,
    /// The allocator that ran on it.
    pub allocator: Allocator,
}

/// Hashes the arguments, which it keeps live across a call of the function that clobbers registers.
fn callee<T: Target>(w: &mut Writer<'_, T>, (integers, floats): (usize, usize), clobberer: Label, abi: T::Abi) -> Done {
    let (hash, multiplier, spare) = (0, 1, 2);
    w.scalars = (0..3).map(|_| w.temporary::<T::General>()).collect();
    let mut ops = vec![Op::Constant(hash, 1), Op::Constant(multiplier, MULTIPLIER)];
    for index in 0..integers + floats {
        ops.push(Op::Arithmetic(Arithmetic::Multiply, hash, hash, multiplier));
        if index < integers {
            ops.push(Op::Arithmetic(Arithmetic::Add, hash, hash, w.scalars.len()));
            w.scalars.push(w.f.argument::<T::General>(index)?.into());
        } else {
            ops.extend([Op::FromFloat(spare, w.floats.len()), Op::Arithmetic(Arithmetic::Add, hash, hash, spare)]);
            w.floats.push(w.f.argument::<T::Float>(index)?.into());
        }
    }
    w.f.call(clobberer, &Signature::new(abi, &[], &[])?, &[], &[])?;
    ops.iter().try_for_each(|op| w.op(op, &[]))?;
    w.f.ret(&[w.scalars[hash]])
}

/// Leaves five registers of each class: general ones from anywhere, the others from the front of the allocation order.
fn shrink_pools<T: Target>(registers: &RegisterManager<T>, settings: &mut Settings, variant: u64) -> Done {
    // A pair needs an even register and the next.
    let free = registers.family(RegisterClass::General).free;
    let mut pairs: Vec<u8> = free.iter().filter(|&number| number % 2 == 0 && free.contains(number + 1)).collect();
    let mut random = fastrand::Rng::with_seed(variant);
    random.shuffle(&mut pairs);
    let mut others: Vec<u8> = free.iter().filter(|number| !pairs[..2].contains(&(number & !1))).collect();
    random.shuffle(&mut others);
    others[1..].iter().try_for_each(|&number| registers.reserve(T::General::from_number(number)?))?;
    settings.limits = (1..4).map(|class| (ClassId(class), 5)).collect();
    Ok(())
}

pub fn compile<T: Target>(program: &Program, allocator: Option<Allocator>) -> Result<Compiled, Error> {
    let (variant, mut a, mut settings) = (program.variant, T::Assembler::default(), Settings::default());
    settings.allocator = allocator;
    let [abi, callee_abi] = T::abis(variant);
    let clobberer = a.label();
    a.bind(clobberer)?;
    T::clobberer(&mut a, callee_abi)?;
    let mut callees = Vec::new();
    for (index, (integers, floats)) in CALLEES.into_iter().enumerate() {
        let parameters = [vec![Type::I64; integers], vec![Type::F64; floats]].concat();
        let (signature, mut entry) = (Signature::new(callee_abi, &parameters, &[Type::I64])?, clobberer);
        let mut ops = program.blocks.iter().flat_map(|block| &block.0);
        if ops.any(|op| matches!(op, Op::Call { callee, .. } if *callee == index)) {
            let registers = RegisterManager::new(callee_abi, T::features(variant));
            let mut w = Writer::new(FunctionBuilder::new(&mut a, &registers, "callee", &signature)?, variant);
            callee(&mut w, (integers, floats), clobberer, callee_abi)?;
            entry = w.finish(&settings)?.0;
        }
        callees.push((entry, signature));
    }

    let (registers, signature) =
        (RegisterManager::new(abi, T::features(variant)), Signature::new(abi, &[Type::I64], &[])?);
    let held = registers.alloc_given(T::General::from_number(T::HELD)?)?;
    if program.has_tiny_pools {
        shrink_pools(&registers, &mut settings, variant)?;
    }
    let mut w = Writer::new(FunctionBuilder::new(&mut a, &registers, "program", &signature)?, variant);
    w.memory = w.f.argument::<T::General>(0)?.into();
    w.scalars = (0..program.scalars).map(|_| w.temporary::<T::General>()).collect();
    w.scalars[HELD] = pinned(held).into();
    w.floats = (0..program.floats).map(|_| w.temporary::<T::Float>()).collect();
    w.masks = (0..program.masks).map(|_| T::new_mask(&mut w)).collect();
    if program.has_groups && program.vectors > 0 {
        w.vectors = w.group::<T::Vector>(4)?;
    }
    while w.vectors.len() < program.vectors {
        let vector = w.temporary::<T::Vector>();
        w.vectors.push(vector);
    }
    w.body(program, &callees)?;
    let (entry, allocator) = w.finish(&settings)?;
    Ok(Compiled { code: a.finish_and_clear()?, entry, allocator })
}
