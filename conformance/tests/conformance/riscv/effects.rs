//! Runs each form on random state: only its declared outputs may change, and only its declared inputs may matter.

use std::collections::{BTreeSet, HashSet};

use fastrand::Rng;
use opsmith_conformance::qemu::{CODE_ADDRESS, Call, DATA_END, Ending, Qemu, Trial, Verdict, data_address};
use opsmith_conformance::{Arch, Faults};
use opsmith_core::{Access, Flow, RegisterClass, RegisterUse};
use opsmith_riscv::{forms::*, registers::*, *};

use opsmith_conformance::riscv::cases::*;

/// The layout of the state. The CSRs are in the order of their numbers in `state`.
const X: usize = 0;
const F: usize = 256;
const CSRS: usize = 512;
const CSR_NAMES: [Csr; 6] = [csr::VL, csr::VTYPE, csr::FRM, csr::FFLAGS, csr::VXRM, csr::VXSAT];
/// The address of the instruction, the caller's, and whether a jump was taken.
const START: usize = 560;
const RETURN: usize = 568;
const PATH: usize = 576;
const V: usize = 640;
/// A page that cannot be touched follows it.
const MEMORY: usize = V + 32 * VLENB;
const SIZE: usize = MEMORY + 512;
const STATE: u64 = data_address(SIZE);

/// One of these, which the instruction does not name, holds the address of the state.
const SPARES: [Gpr; 5] = [T3, T4, T5, T6, GP];
const SAMPLES: usize = 10;

struct Harness {
    a: Assembler,
    /// By spare register: where the state is loaded, and where it is stored without and with a jump.
    routines: Vec<[Label; 3]>,
    /// Where the next instruction under test goes.
    end: usize,
}

impl Harness {
    const ROUTINE_BYTES: usize = 1024;

    fn new() -> Result<Self, Error> {
        let mut harness = Self { a: Assembler::new(), routines: Vec::new(), end: SPARES.len() * Self::ROUTINE_BYTES };
        SPARES.into_iter().try_for_each(|spare| harness.routines_for(spare))?;
        Ok(harness)
    }

    fn routines_for(&mut self, spare: Gpr) -> Result<(), Error> {
        let a = &mut self.a;
        let [load, straight, jumped, store] = [(); 4].map(|()| a.label());
        let at = |offset: usize| mem(spare + offset as i32);
        let others = || (1..32).map(|number| Gpr::new(number).unwrap()).filter(|&register| register != spare);
        let floats = || (0..32).map(|number| Fpr::new(number).unwrap());
        let groups = || [V0, V8, V16, V24].map(|group| (group, (V + VLENB * usize::from(group.number())) as i32));
        let slot = |file: usize, number: u8| at(file + 8 * usize::from(number));

        a.bind(load)?;
        a.li(spare, STATE as i64)?;
        a.emit(sd::new(RA, at(RETURN)))?;
        // Drops the reservation of an earlier trial.
        a.emit(sc_d::new(ZERO, ZERO, at(X)))?;
        a.emit(ld::new(T0, slot(CSRS, state::VL)))?;
        a.emit(ld::new(T1, slot(CSRS, state::VTYPE)))?;
        a.emit(vsetvl::new(ZERO, T0, T1))?;
        for number in state::FRM..=state::VXSAT {
            a.emit(ld::new(T0, slot(CSRS, number)))?;
            a.emit(csrrw::new(ZERO, CSR_NAMES[usize::from(number)], T0))?;
        }
        for (group, offset) in groups() {
            a.emit(addi::new(T0, spare, offset))?;
            a.emit(vl8re8_v::new(group, mem(T0)))?;
        }
        floats().try_for_each(|register| a.emit(fld::new(register, slot(F, register.number()))))?;
        others().try_for_each(|register| a.emit(ld::new(register, slot(X, register.number()))))?;
        a.emit(ld::new(spare, at(START)))?;
        a.emit(jalr::new(ZERO, mem(spare)))?;

        for (label, path) in [(straight, ZERO), (jumped, spare)] {
            a.bind(label)?;
            a.li(spare, STATE as i64)?;
            a.emit(sd::new(path, at(PATH)))?;
            a.jump(store)?;
        }
        a.bind(store)?;
        others().try_for_each(|register| a.emit(sd::new(register, slot(X, register.number()))))?;
        floats().try_for_each(|register| a.emit(fsd::new(register, slot(F, register.number()))))?;
        for (number, name) in (0..).zip(CSR_NAMES) {
            a.emit(csrrs::new(T0, name, ZERO))?;
            a.emit(sd::new(T0, slot(CSRS, number)))?;
        }
        for (group, offset) in groups() {
            a.emit(addi::new(T0, spare, offset))?;
            a.emit(vs8r_v::new(group, mem(T0)))?;
        }
        a.emit(ld::new(RA, at(RETURN)))?;
        a.emit(jalr::new(ZERO, mem(RA)))?;
        self.routines.push([load, straight, jumped]);
        a.align(Self::ROUTINE_BYTES)
    }

    /// Places `inst`, whose jump has to go 4 bytes past its end. Gives the entry and the instruction's address.
    fn add(&mut self, inst: Inst, spare: usize) -> (usize, u64) {
        let [_, straight, jumped] = self.routines[spare];
        self.a.emit(inst).unwrap();
        [straight, jumped].into_iter().try_for_each(|label| self.a.emit(jal::new(ZERO, label))).unwrap();
        let address = CODE_ADDRESS + self.end as u64;
        self.end += inst.form().bytes() + 8;
        (spare * Self::ROUTINE_BYTES, address)
    }
}

fn put(state: &mut [u8], offset: usize, value: u64) {
    state[offset..][..8].copy_from_slice(&value.to_le_bytes());
}

fn random_state(random: &mut Rng, vl: usize, vtype: Vtype) -> Vec<u8> {
    let mut state = vec![0; SIZE];
    random.fill(&mut state[8..]);
    let csrs = [
        vl as u64,
        vtype.bits().into(),
        random.u64(..5),
        random.u64(..32) & random.u64(..),
        random.u64(..4),
        random.u64(..2),
    ];
    state[CSRS..][..48].copy_from_slice(&words(&csrs));
    state
}

/// Keeps a branch near, and a CSR among those that the state holds.
fn runnable(inst: Inst, random: &mut Rng) -> Inst {
    let adapt = |(parameter, argument): (&Parameter, Argument)| match parameter.kind() {
        ParameterKind::Relative => Argument::Immediate(inst.form().bytes() as i64 + 4),
        ParameterKind::Csr => Argument::Immediate([1, 2, 3, 9, 10, 15][random.usize(..6)]),
        _ => argument,
    };
    Inst::new(inst.form(), &inst.form().parameters().zip(inst.arguments()).map(adapt).collect::<Vec<_>>()).unwrap()
}

struct Experiment {
    inst: Inst,
    vtype: Vtype,
    trial: Trial,
    /// A run whose access ends one step into the guard page.
    overrun: Option<Call>,
    /// A run on the trial's state, and one of the 32-bit instruction that a 16-bit one stands for.
    plain: Call,
    expanded: Option<Call>,
    flow: Option<Flow>,
}

/// `None` if these operands cannot be run: the base is zero or has another use, or no vector type suits them.
fn experiment(harness: &mut Harness, inst: Inst, knows_vtype: bool, random: &mut Rng) -> Option<Experiment> {
    let legal =
        vtypes().filter(|&vtype| vtype.check(&Features::all()).is_ok() && !qemu_is_too_strict(inst.form(), vtype));
    let target = Features::all().without(Feature::ZVL512B);
    let mut vtype = random.choice(legal.filter(|&it| inst.check_vtype(it, &target).is_ok()).collect::<Vec<_>>())?;
    // qemu leaves the tail of these as it is, which the agnostic policy allows too.
    let keeps_tail = matches!(inst.form().mnemonic(), "vmv.s.x" | "vfmv.s.f");
    vtype = if keeps_tail || random.u8(..3) == 0 { vtype.tail_undisturbed() } else { vtype };
    vtype = if random.u8(..3) == 0 { vtype.mask_undisturbed() } else { vtype };
    let declared = operands(&inst, knows_vtype.then_some(vtype));
    let memory = declared.iter().find_map(|it| if let Operand::Memory(memory) = it { Some(*memory) } else { None });
    let flow = declared.iter().find_map(|it| if let Operand::Flow(flow) = it { Some(*flow) } else { None });
    let registers = declared
        .iter()
        .filter_map(|it| if let Operand::Register(Physical(n), usage) = it { Some((*n, *usage)) } else { None });
    let registers: Vec<_> = registers.collect();
    let is_named = |spare: Gpr| {
        let covers = |&(first, usage): &(u8, RegisterUse)| {
            (first..first + usage.constraint.group.count).contains(&spare.number())
        };
        registers.iter().any(|register| register.1.class == RegisterClass::General && covers(register))
    };
    let spare = random.choice((0..SPARES.len()).filter(|&index| !is_named(SPARES[index])).collect::<Vec<_>>())?;

    let most = (8 * VLENB) << (vtype.lmul().exponent() + 3) >> 3 >> vtype.sew().bits().ilog2();
    let is_crypto = bytes(&inst)[0] & 0x7F == 0x77;
    let vl = if is_crypto { most } else { random.usize(1..=if memory.is_some() { most.min(6) } else { most }) };
    let mut state = random_state(random, vl, vtype);
    let other_vl = random.usize(1..=4);
    let other = random_state(random, other_vl, Vtype::new(Sew::E8, Lmul::M8));
    let mnemonic = inst.form().mnemonic();
    let equal = random.bool().then(|| random.u64(..2));
    for &(number, usage) in &registers {
        let number = usize::from(number);
        match usage.class {
            // A value that is not NaN-boxed would count as NaN, whatever its bits.
            RegisterClass::Float => {
                let bytes = usage.bytes.map_or(usize::from(vtype.sew().bits() / 8), usize::from).min(8);
                state[F + 8 * number..][bytes..8].fill(0xFF);
            }
            // Strides, lengths and the operands of a branch are often small, and indices are zero.
            RegisterClass::General if number != 0 && is_vector(inst.form()) => {
                put(&mut state, X + 8 * number, 8 * random.u64(..4))
            }
            RegisterClass::General if let Some(value) = equal.filter(|_| number != 0 && flow.is_some()) => {
                put(&mut state, X + 8 * number, value)
            }
            RegisterClass::Vector if memory.is_some() && mnemonic.contains("ei") && usage.id == 2 => {
                state[V + VLENB * number..][..VLENB * shape(usage.constraint.group, vtype).1].fill(0);
            }
            _ => {}
        }
    }

    let base = inst.arguments().find_map(|it| if let Argument::Memory(address) = it { Some(address) } else { None });
    let base = base.map(|address| (address.base().number(), i64::from(address.offset())));
    let base = base.or((mnemonic.starts_with("cm.p")).then_some((2, if mnemonic == "cm.push" { -256 } else { 0 })));
    let base = base.or(matches!(mnemonic, "c.jr" | "c.jalr").then(|| (registers[0].0, 0)));
    let extent = memory.and_then(|memory| memory.bytes).map_or(MEMORY..SIZE, |bytes| SIZE - usize::from(bytes)..SIZE);
    if base.is_some_and(|(number, _)| number == 0) {
        return None;
    }
    let is_stride = |&(number, usage): &(u8, RegisterUse)| {
        usage.class == RegisterClass::General && usage.id == 2 && base.is_some_and(|base| base.0 == number)
    };
    if is_vector(inst.form()) && registers.iter().any(is_stride) {
        return None;
    }
    let (entry, address) = harness.add(inst, spare);
    let jump_target = address + inst.form().bytes() as u64 + 4;
    let point = |state: &mut [u8], at: u64| {
        base.into_iter()
            .for_each(|(number, offset)| put(state, X + 8 * usize::from(number), at.wrapping_sub(offset as u64)));
    };
    point(&mut state, if memory.is_some() { STATE + extent.start as u64 } else { jump_target });
    if mnemonic.starts_with("cm.popret") {
        extent.clone().step_by(8).for_each(|offset| put(&mut state, offset, jump_target));
    }
    put(&mut state, START, address);

    let mut trial = Trial::new(entry, state.clone(), other);
    trial.declare(START..RETURN, Access::Read);
    trial.declare(RETURN..PATH + 8, Access::Write);
    for operand in &declared {
        let (file, size, numbers, access): (_, _, Vec<usize>, _) = match *operand {
            Operand::Register(Physical(first), usage) => {
                let numbers = (first.into()..usize::from(first) + shape(usage.constraint.group, vtype).1).collect();
                match usage.class {
                    RegisterClass::General => (X, 8, numbers, usage.access),
                    RegisterClass::Float => (F, 8, numbers, usage.access),
                    _ => (V, VLENB, numbers, usage.access),
                }
            }
            Operand::State(class, set, access) => {
                let is_held = |&number: &u8| class == RegisterClass::General || number != state::OTHER;
                (
                    if class == RegisterClass::General { X } else { CSRS },
                    8,
                    set.iter().filter(is_held).map(usize::from).collect(),
                    access,
                )
            }
            Operand::Memory(memory) if base.is_some() => {
                let is_open = memory.bytes.is_none() && memory.access == Access::Write;
                (extent.start, extent.len(), vec![0], if is_open { Access::PartialWrite } else { memory.access })
            }
            _ => continue,
        };
        numbers.into_iter().for_each(|number| trial.declare(file + size * number..file + size * (number + 1), access));
    }

    let overrun = memory
        .filter(|it| it.bytes.is_some() && it.access != Access::ConditionalWrite && base.is_some())
        .map(|memory| {
            let mut data = state.clone();
            point(&mut data, DATA_END - extent.len() as u64 + u64::from(memory.alignment));
            Call { entry, data }
        });
    let expanded = inst.expanded().filter(|_| flow.is_none()).map(|expanded| {
        let mut data = state.clone();
        put(&mut data, START, harness.add(expanded, spare).1);
        Call { entry, data }
    });
    Some(Experiment { inst, vtype, trial, overrun, plain: Call { entry, data: state }, expanded, flow })
}

/// Gives the forms that ran.
fn check(qemu: &Qemu, forms: &[FormId], faults: &mut Faults) -> HashSet<FormId> {
    let (mut harness, mut random) = (Harness::new().unwrap(), Rng::with_seed(2));
    let mut all = Vec::new();
    for &form in forms {
        let mut attempt =
            |(index, inst)| experiment(&mut harness, runnable(inst, &mut random), index % 2 == 0, &mut random);
        all.extend(samples(form, 5 * SAMPLES).enumerate().filter_map(&mut attempt).take(SAMPLES));
    }
    let code = harness.a.finish().unwrap();
    let run = |call: fn(&Experiment) -> Option<&Call>| {
        qemu.run_each(code.bytes(), &all.iter().filter_map(call).cloned().collect::<Vec<_>>()).into_iter()
    };
    let (mut overruns, mut twins) = (run(|it| it.overrun.as_ref()), run(|it| it.expanded.as_ref()));
    let verdicts = qemu.check_effects(code.bytes(), &all.iter().map(|it| it.trial.clone()).collect::<Vec<_>>());
    let mut ran = HashSet::new();
    for ((experiment, verdict), plain) in all.iter().zip(verdicts).zip(run(|it| Some(&it.plain))) {
        let Experiment { inst, vtype, flow, .. } = experiment;
        let overrun = experiment.overrun.as_ref().and_then(|_| overruns.next());
        let twin = experiment.expanded.as_ref().and_then(|_| twins.next());
        let mut require =
            |holds, what: &str| faults.require(inst.form(), holds, || format!("{inst} under {vtype}: {what}"));
        if verdict == Verdict::DidNotRun(Ending::IllegalInstruction) && !ran.contains(&inst.form()) {
            continue;
        }
        ran.insert(inst.form());
        require(verdict == Verdict::Holds, &format!("{verdict:?}"));
        let has_jumped = word_at(&plain.data, PATH) != 0;
        require(*flow == Some(Flow::Branch) || has_jumped == flow.is_some(), "its flow is wrong");
        require(overrun.is_none_or(|it| it.ending == Ending::BadAccess), "it touches less memory than declared");
        let is_alike = |data: &[u8]| data[..START] == plain.data[..START] && data[PATH..] == plain.data[PATH..];
        require(twin.is_none_or(|it| is_alike(&it.data)), "its expansion does something else");
    }
    ran
}

/// User mode may run Zicbom only if the supervisor permits it. qemu-user 10.0.2 does, and 10.0.13 does not.
fn qemu_forbids_zicbom() -> bool {
    // `cbo.clean (a0); ret`, from `llvm-mc`.
    let code = [0x0015_200F, 0x0000_8067].map(u32::to_le_bytes);
    qemu().run(code.as_flattened(), &[0; 64]).ending == Ending::IllegalInstruction
}

/// What qemu-user cannot run, by the start of the mnemonic or by a feature, and why.
fn excuse(form: FormId) -> Option<&'static str> {
    let is = |names: &str| names.split(' ').any(|name| form.mnemonic().starts_with(name));
    let needs = |feature| form.features().0[0].contains(&feature);
    match () {
        () if is("ecall ebreak c.ebreak unimp c.unimp") => Some("always traps"),
        () if needs(Feature::Q) || needs(Feature::ZALASR) => Some("qemu lacks Q and Zalasr"),
        () if is("ssamoswap cm.j") => Some("needs a shadow stack or a jump table"),
        () if is("sret mret mnret dret wfi sctrclr sfence sinval hfence hinval hlv hsv") => Some("privileged"),
        () if needs(Feature::ZICBOM) && qemu_forbids_zicbom() => Some("this qemu forbids Zicbom in user mode"),
        () => None,
    }
}

#[test]
#[ignore = "needs qemu-user"]
fn declared_effects_are_those_of_execution() {
    let (excused, forms): (Vec<_>, Vec<_>) = FormId::all().partition(|&form| excuse(form).is_some());
    let (exclusive, common): (Vec<_>, Vec<_>) = forms.iter().partition(|it| !it.features().is_met_by(&Features::all()));
    let embedded = Qemu::new(Arch::Riscv64).cpu(format!("rv64,c=false,zca=true,zcmp=true,v=true,vlen={}", 8 * VLENB));
    let mut faults = Faults::default();
    let ran = &check(&qemu(), &common, &mut faults) | &check(&embedded, &exclusive, &mut faults);
    forms.iter().for_each(|form| faults.require(form, ran.contains(form), || "it never ran".into()));
    println!("{} of {} forms ran", ran.len(), FormId::all().len());
    for reason in excused.iter().map(|&form| excuse(form)).collect::<BTreeSet<_>>() {
        println!("{}: {}", reason.unwrap(), excused.iter().filter(|&&form| excuse(form) == reason).count());
    }
    faults.finish();
}
