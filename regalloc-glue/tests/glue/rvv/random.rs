//! Random programs through the builder, against the same with a `vsetvli` before every instruction.
//!
//! The reference keeps every vector in memory, and runs each instruction on fixed registers. It shares neither the
//! passes nor an allocator with the builder.

use fastrand::Rng;
use opsmith_conformance::qemu::{Call, Ending};
use opsmith_core::{Operand, RegisterClass};
use opsmith_regalloc_glue::allocation::Settings;
use opsmith_regalloc_glue::riscv::{Abi, Config, Length, Riscv64};
use opsmith_regalloc_glue::{Error, FunctionBuilder, RegisterManager, Signature, Type, Virtual};
use opsmith_riscv::{forms::*, registers::*, *};

use super::generate::{Instruction, *};
use super::{VLENS, adder, clobber_vectors, qemu};

/// What the builder and the reference each do in their own way.
trait Backend {
    type Register: opsmith_core::Register;

    /// The scalars of the program, and then zero, the data's address and three temporaries.
    fn scalars(&self) -> [Gpr<Self::Register>; SCALARS + 5];
    fn emit(&mut self, inst: impl Into<Inst<Self::Register>>) -> Result<(), Error>;
    fn constant(&mut self, to: usize, value: i64) -> Result<(), Error>;
    fn copy_scalar(&mut self, to: usize, from: usize) -> Result<(), Error>;
    fn label(&mut self) -> Label;
    fn bind(&mut self, label: Label) -> Result<(), Error>;
    fn branch(&mut self, condition: Condition, scalar: usize, target: Label) -> Result<(), Error>;
    fn vector(&mut self, instruction: &Instruction) -> Result<(), Error>;
    fn copy(&mut self, to: usize, from: usize) -> Result<(), Error>;
    fn grant(&mut self, to: usize, vtype: Vtype, count: Count) -> Result<(), Error>;
    /// Adds the first length to the hash.
    fn call(&mut self) -> Result<(), Error>;
    fn float(&self) -> Fpr<Self::Register>;
}

const NOTHING: usize = SCALARS;
const DATA: usize = SCALARS + 1;
const ADDRESS: usize = SCALARS + 2;
const RESULT: usize = SCALARS + 3;
const SOURCE: usize = SCALARS + 4;

fn write<B: Backend>(b: &mut B, program: &Program, statements: &[Statement]) -> Result<(), Error> {
    let x = b.scalars();
    for statement in statements {
        match *statement {
            Statement::Vector(ref instruction) => {
                let kinds: Vec<_> = instruction.form.parameters().map(Parameter::kind).collect();
                if kinds.contains(&ParameterKind::Memory) {
                    b.constant(ADDRESS, program.offset(instruction))?;
                    b.emit(add::new(x[ADDRESS], x[ADDRESS], x[DATA]))?;
                }
                // A stride of zero would leave the order of stores open.
                match (kinds[1..].contains(&ParameterKind::Gpr), kinds.contains(&ParameterKind::Memory)) {
                    (true, true) => b.constant(SOURCE, 8)?,
                    (true, false) => b.emit(andi::new(x[SOURCE], x[HASH], [3, -1][instruction.number % 2]))?,
                    _ => {}
                }
                if kinds[1..].contains(&ParameterKind::Fpr) {
                    b.emit(fmv_w_x::new(b.float(), x[HASH]))?;
                }
                b.vector(instruction)?;
                if kinds[0] == ParameterKind::Fpr {
                    b.emit(fmv_x_d::new(x[RESULT], b.float()))?;
                }
                if kinds[0] != ParameterKind::Vr {
                    b.emit(add::new(x[HASH], x[HASH], x[RESULT]))?;
                    b.constant(RESULT, 0x9E37_79B1)?;
                    b.emit(mul::new(x[HASH], x[HASH], x[RESULT]))?;
                }
            }
            Statement::Copy(to, from) => b.copy(to, from)?,
            Statement::Grant(to, vtype, count) => {
                b.grant(to, vtype, count)?;
                b.emit(add::new(x[HASH], x[HASH], x[to]))?;
            }
            Statement::Pick(to, bits) => b.emit(andi::new(x[to], x[HASH], bits))?,
            Statement::Assign(to, Count::Scalar(from)) => b.copy_scalar(to, from)?,
            Statement::Assign(to, Count::Constant(count)) => b.constant(to, count.into())?,
            Statement::Assign(to, Count::Max) => b.constant(to, -1)?,
            Statement::Call => b.call()?,
            Statement::If(bit, ref first, ref second) => {
                let (other, end) = (b.label(), b.label());
                b.emit(addi::new(x[HASH], x[HASH], 0x35B))?;
                b.emit(andi::new(x[RESULT], x[HASH], bit))?;
                b.branch(Condition::Equal, RESULT, other)?;
                write(b, program, first)?;
                if !second.is_empty() {
                    b.branch(Condition::Equal, NOTHING, end)?;
                }
                b.bind(other)?;
                write(b, program, second)?;
                b.bind(end)?;
            }
            Statement::Loop(counter, count, ref body) => {
                let top = b.label();
                b.constant(counter, count)?;
                b.bind(top)?;
                write(b, program, body)?;
                b.emit(addi::new(x[counter], x[counter], -1))?;
                b.branch(Condition::NotEqual, counter, top)?;
            }
        }
    }
    Ok(())
}

fn write_all<B: Backend>(b: &mut B, program: &Program) -> Result<(), Error> {
    let x = b.scalars();
    b.constant(ADDRESS, program.data_bytes() as i64 - 8)?;
    b.emit(add::new(x[ADDRESS], x[ADDRESS], x[DATA]))?;
    b.emit(ld::new(x[HASH], mem(x[ADDRESS])))?;
    write(b, program, &program.statements)?;
    b.constant(ADDRESS, program.data_bytes() as i64 - 8)?;
    b.emit(add::new(x[ADDRESS], x[ADDRESS], x[DATA]))?;
    b.emit(sd::new(x[HASH], mem(x[ADDRESS])))
}

struct Reference<'a>(&'a mut Assembler);

impl Reference<'_> {
    /// Moves `count` registers between `first` and the home of `variable`, below the stack pointer.
    fn transfer(&mut self, first: u8, count: u8, variable: usize, is_load: bool) -> Result<(), Error> {
        self.0.li(T0, -(((variable + 1) * AREA) as i64))?;
        self.0.emit(add::new(T0, T0, SP))?;
        let form = form_named(&if is_load { format!("vl{count}re8.v") } else { format!("vs{count}r.v") });
        Ok(self.0.emit(Inst::new(form, &[Argument::Register(Physical(first)), Argument::Memory(mem(T0))])?)?)
    }

    fn configure(&mut self, to: Gpr, vtype: Vtype, count: Count) -> Result<(), Error> {
        let length = match count {
            Count::Constant(count) => self.0.li(T0, count.into()).map(|()| T0)?,
            Count::Scalar(scalar) => self.scalars()[scalar],
            Count::Max => ZERO,
        };
        Ok(self.0.emit(vsetvli::new(to, length, vtype))?)
    }
}

impl Backend for Reference<'_> {
    type Register = Physical;

    fn scalars(&self) -> [Gpr; SCALARS + 5] {
        [S2, S3, S4, S5, S6, S7, S8, ZERO, A0, T2, T3, T4]
    }

    fn float(&self) -> Fpr {
        Fpr::new(T5.number()).unwrap()
    }

    fn emit(&mut self, inst: impl Into<Inst>) -> Result<(), Error> {
        Ok(self.0.emit(inst.into())?)
    }

    fn constant(&mut self, to: usize, value: i64) -> Result<(), Error> {
        Ok(self.0.li(self.scalars()[to], value)?)
    }

    fn copy_scalar(&mut self, to: usize, from: usize) -> Result<(), Error> {
        self.emit(addi::new(self.scalars()[to], self.scalars()[from], 0))
    }

    fn label(&mut self) -> Label {
        self.0.label()
    }

    fn bind(&mut self, label: Label) -> Result<(), Error> {
        Ok(self.0.bind(label)?)
    }

    fn branch(&mut self, condition: Condition, scalar: usize, target: Label) -> Result<(), Error> {
        Ok(self.0.jump_if(condition, self.scalars()[scalar], ZERO, target)?)
    }

    fn vector(&mut self, instruction: &Instruction) -> Result<(), Error> {
        let (inst, mut groups) =
            (on_fixed_registers(instruction.form, instruction.number, instruction.is_masked), vec![]);
        inst.visit_under(instruction.vtype, |operand| match operand {
            Operand::Register(Physical(first), usage) if usage.class == RegisterClass::Vector => {
                groups.push((first, usage.constraint.group.alignment, usage.access.writes()));
            }
            _ => {}
        });
        for is_load in [true, false] {
            for (&(first, size, is_written), fields) in groups.iter().zip(&instruction.vectors) {
                for (field, &variable) in (0..).zip(fields).filter(|_| is_load || is_written) {
                    self.transfer(first + field * size, size, variable, is_load)?;
                }
            }
            if is_load {
                self.configure(T0, instruction.vtype, instruction.count)?;
                self.emit(inst)?;
            }
        }
        instruction.remainder.map_or(Ok(()), |to| self.emit(csrrs::new(self.scalars()[to], csr::VL, ZERO)))
    }

    fn copy(&mut self, to: usize, from: usize) -> Result<(), Error> {
        self.transfer(8, 8, from, true).and_then(|()| self.transfer(8, 8, to, false))
    }

    fn grant(&mut self, to: usize, vtype: Vtype, count: Count) -> Result<(), Error> {
        self.configure(self.scalars()[to], vtype, count)
    }

    fn call(&mut self) -> Result<(), Error> {
        self.emit(add::new(S5, S5, S2))
    }
}

struct Implicit<'a> {
    f: FunctionBuilder<'a, Riscv64>,
    scalars: [Gpr<Virtual>; SCALARS + 5],
    float: Fpr<Virtual>,
    vectors: Vec<Vr<Virtual>>,
    adder: Label,
}

impl Implicit<'_> {
    fn config(&self, vtype: Vtype, count: Count, is_open: bool) -> Config {
        let config = Config::new(vtype.sew()).length(match count {
            Count::Constant(count) => Length::Constant(count),
            Count::Scalar(scalar) => Length::Value(self.scalars[scalar]),
            Count::Max => Length::Max,
        });
        let config = if is_open { config } else { config.lmul(vtype.lmul()) };
        let config = if vtype.is_tail_agnostic() { config } else { config.tail_undisturbed() };
        if vtype.is_mask_agnostic() { config } else { config.mask_undisturbed() }
    }
}

impl Backend for Implicit<'_> {
    type Register = Virtual;

    fn scalars(&self) -> [Gpr<Virtual>; SCALARS + 5] {
        self.scalars
    }

    fn float(&self) -> Fpr<Virtual> {
        self.float
    }

    fn emit(&mut self, inst: impl Into<Inst<Virtual>>) -> Result<(), Error> {
        self.f.emit(inst.into())
    }

    fn constant(&mut self, to: usize, value: i64) -> Result<(), Error> {
        self.f.constant(self.scalars[to], (value as u64).into())
    }

    fn copy_scalar(&mut self, to: usize, from: usize) -> Result<(), Error> {
        self.f.copy(self.scalars[to], self.scalars[from])
    }

    fn label(&mut self) -> Label {
        self.f.label()
    }

    fn bind(&mut self, label: Label) -> Result<(), Error> {
        self.f.bind(label);
        Ok(())
    }

    fn branch(&mut self, condition: Condition, scalar: usize, target: Label) -> Result<(), Error> {
        match scalar {
            NOTHING => self.f.emit(jal::new(self.f.zero(), target)),
            _ => self.f.jump_if(condition, self.scalars[scalar], self.f.zero(), target),
        }
    }

    fn vector(&mut self, instruction: &Instruction) -> Result<(), Error> {
        let mut vectors = instruction.vectors.iter().map(|fields| self.vectors[fields[0]].value());
        let mask = instruction.is_masked.then(|| vectors.next_back().unwrap());
        let (address, scalars) =
            (self.scalars[ADDRESS], [self.scalars[RESULT].value(), self.scalars[SOURCE].value(), self.float.value()]);
        let inst =
            instantiate(instruction.form, instruction.number, mask, || vectors.next().unwrap(), address, scalars);
        let inst = inst.with_fixed(&vectors.collect::<Vec<_>>())?;
        let config = self.config(instruction.vtype, instruction.count, instruction.is_open);
        match instruction.remainder {
            Some(to) => self.f.vector_until_fault(config, inst).and_then(|got| self.f.copy(self.scalars[to], got)),
            None => self.f.vector(config, inst),
        }
    }

    fn copy(&mut self, to: usize, from: usize) -> Result<(), Error> {
        self.f.copy(self.vectors[to], self.vectors[from])
    }

    fn grant(&mut self, to: usize, vtype: Vtype, count: Count) -> Result<(), Error> {
        let granted = self.f.vector_length(self.config(vtype, count, false))?;
        self.f.copy(self.scalars[to], granted)
    }

    fn call(&mut self) -> Result<(), Error> {
        let (signature, hash) = (Signature::new(Abi::Lp64d, &[Type::I64; 2], &[Type::I64])?, self.scalars[HASH].into());
        self.f.call(self.adder, &signature, &[hash, self.scalars[0].into()], &[hash])
    }
}

fn write_implicit(a: &mut Assembler, program: &Program, adder: Label, target: Features) -> Result<(), Error> {
    let (registers, signature) =
        (RegisterManager::new(Abi::Lp64d, target), Signature::new(Abi::Lp64d, &[Type::I64], &[])?);
    let mut f = FunctionBuilder::new(a, &registers, "implicit", &signature)?;
    let mut scalars = [(); _].map(|()| f.value::<Gpr>());
    (scalars[NOTHING], scalars[DATA]) = (f.zero(), f.argument::<Gpr>(0)?);
    let mut vectors: Vec<_> = (0..program.tuples.0).map(|_| f.value::<Vr>()).collect();
    vectors.extend(f.group::<Vr>(program.tuples.1 as u8)?.iter());
    let mut backend = Implicit { float: f.value::<Fpr>(), f, scalars, vectors, adder };
    write_all(&mut backend, program)?;
    backend.f.ret(&[])?;
    let allocated = backend.f.allocate(&Settings::default())?;
    allocated.check()?;
    allocated.emit().map(drop)
}

#[test]
#[ignore = "needs qemu"]
fn random_programs_compute_what_they_do_with_a_vsetvli_before_every_instruction() {
    let target: Features = "rv64gcv".parse().unwrap();
    let is_wanted = |form: &FormId| {
        let (name, is_memory) = (form.mnemonic(), form.parameters().any(|it| it.kind() == ParameterKind::Memory));
        // Indices and long strides would leave the data, and a stored mask has unspecified bits.
        let is_wild = is_memory
            && (name.contains("xei") || name.contains("xseg") || name.contains("sseg") && !name.starts_with("vsseg"));
        let takes_config = form.effects().to_string().contains("vl vtype") || name.ends_with(".s");
        name.starts_with('v') && takes_config && !is_wild && !name.starts_with("vset") && name != "vsm.v"
    };
    let mut forms: Vec<_> = FormId::all().filter(|form| form.features().is_met_by(&target)).filter(is_wanted).collect();
    // The few instructions that work across elements have special rules, so they are drawn more often.
    let special = "vslide vfslide vrgather vcompress vmv. vfmv. vred vwred vcpop vfirst vle vse viota vmsbf vlm";
    let is_special = |form: &FormId| special.split(' ').any(|start| form.mnemonic().starts_with(start));
    let favourites: Vec<_> = forms.iter().copied().filter(is_special).collect();
    forms.extend(favourites.repeat(5));

    let count = std::env::var("OPSMITH_PROGRAMS").map_or(300, |count| count.parse().unwrap());
    let long = (0..count).map(|seed| generate(seed, &forms, target, false));
    let short =
        (count..4 * count).zip(favourites.iter().cycle()).map(|(seed, &form)| generate(seed, &[form], target, true));
    let mut a = Assembler::new().target(target);
    let add = a.label();
    a.bind(add).unwrap();
    adder(&mut a);
    let mut entries = Vec::new();
    for (seed, program) in (0..).zip(long.chain(short)) {
        let labels = [a.label(), a.label()];
        a.bind(labels[0]).unwrap();
        write_all(&mut Reference(&mut a), &program).unwrap();
        a.emit(jalr::new(ZERO, mem(RA))).unwrap();
        a.bind(labels[1]).unwrap();
        clobber_vectors(&mut a);
        write_implicit(&mut a, &program, add, target).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        let mut data = vec![0; program.data_bytes()];
        Rng::with_seed(seed).fill(&mut data);
        entries.extend(labels.map(|label| (label, data.clone())));
    }
    let code = a.finish().unwrap();
    let calls: Vec<_> =
        entries.into_iter().map(|(label, data)| Call { entry: code.offset(label).unwrap(), data }).collect();
    for vlen in VLENS {
        let outcomes = qemu(vlen, vlen == 256).run_each(code.bytes(), &calls);
        for (seed, [reference, implicit]) in outcomes.as_chunks().0.iter().enumerate() {
            assert_eq!([reference.ending, implicit.ending], [Ending::Returned; 2], "seed {seed} at VLEN {vlen}");
            assert!(reference.data == implicit.data, "seed {seed} differs at VLEN {vlen}");
        }
    }
}
