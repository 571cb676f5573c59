//! Runs every form that qemu can run on random state: only declared outputs change, only declared inputs matter, and
//! an access of known size stays in front of a guard page.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::Range;

use opsmith_aarch64::{Argument, Features, FormId, Inst, Operand, Parser, flags};
use opsmith_conformance::qemu::{CODE_ADDRESS, DATA_END, Ending, Qemu, Trial, Verdict, data_address};
use opsmith_conformance::{Arch, Faults};
use opsmith_core::{Access, Flow, RegisterClass};

use opsmith_conformance::aarch64::cases;
use opsmith_conformance::aarch64::cases::{bytes, has_distinct_registers, instances, members, parse};

/// The bytes of a vector, in and out of streaming mode.
const VL: usize = 32;
/// Where the state has x0 to x30 and sp, then the rest.
const FLAGS: usize = 256;
const FPCR: usize = 264;
const FPSR: usize = 268;
const PREDICATES: usize = 272;
const FFR: usize = PREDICATES + 16 * VL / 8;
const VECTORS: usize = 384;
const ZA: usize = VECTORS + 32 * VL;
const ZT0: usize = ZA + VL * VL;
const MEMORY: usize = ZT0 + 64 + 64;
const STATE: usize = MEMORY + 512;

/// What any qemu from 10.0 on has to run.
const RUNS: &str = "armv8.6-a,aes,sha3,sm4,fp16fml,mte,sve2,sve-aes,sve-bitperm,sve-sha3,sve-sm4,f32mm,f64mm,sme-i16i64,sme-f64f64,hbc,mops";

/// They need privilege, wait, change the mode that the state is kept in, or need a valid signature or a guarded stack.
#[rustfmt::skip]
const NOT_RUN: &[&str] = &[
    "msr", "mrs", "mrrs", "sys", "tlbi", "at_", "ic_", "dc_", "cfp", "dvp", "cpp", "apas", "eret", "drps", "wf", "hint", "smst",
    "ldgm", "stgm", "stzgm", "aut", "bra", "blra", "reta", "ldra", "gcsst",
];

/// `load` and `store`, which move the state at x0 but for x0 and x30, and their parts for SME.
fn routines(has_zt0: bool) -> String {
    let mut text = String::new();
    for (name, verb) in [("load", "ldr"), ("store", "str")] {
        let general = (1..30).map(|n| format!("{verb} x{n}, [x0, {}]\n", 8 * n)).collect::<String>();
        let vectors = (0..32).map(|n| format!("{verb} z{n}, [x1, {n}, mul vl]\n")).collect::<String>();
        let predicates = (0..16).map(|n| format!("{verb} p{n}, [x2, {n}, mul vl]\n")).collect::<String>();
        let rows = (0..VL)
            .map(|n| format!("mov w12, {n}; add x1, x0, {}; {verb} za[w12, 0], [x1]\n", ZA + n * VL))
            .collect::<String>();
        let table = if has_zt0 { format!("add x1, x0, {ZT0}; {verb} zt0, [x1]") } else { String::new() };
        let bases = format!("add x1, x0, {VECTORS}; add x2, x0, {PREDICATES}");
        // SME's state is moved whenever ZA is on.
        let za = format!("mrs x1, svcr; tbz x1, 1, 1f\n{rows}{table}\n1:");
        let body = if name == "load" {
            format!(
                "{za} {bases}; ldr p0, [x2, 16, mul vl]; wrffr p0.b\n{vectors}{predicates}
                 ldr x1, [x0, {FLAGS}]; msr nzcv, x1; ldr w1, [x0, {FPCR}]; msr fpcr, x1; ldr w1, [x0, {FPSR}]; msr fpsr, x1
                 ldr x1, [x0, 248]; mov sp, x1; clrex\n{general}ret"
            )
        } else {
            format!(
                "{general}mrs x1, tpidr_el0; str x1, [x0]; mov x1, sp; str x1, [x0, 248]; mrs x1, nzcv; str x1, [x0, {FLAGS}]
                 mrs x1, fpcr; str w1, [x0, {FPCR}]; mrs x1, fpsr; str w1, [x0, {FPSR}]; msr fpcr, xzr
                 {bases}\n{vectors}{predicates}rdffr p0.b; str p0, [x2, 16, mul vl]\n{za} smstop; mrs x30, tpidr2_el0; ret"
            )
        };
        writeln!(text, "{name}: {body}").unwrap();
    }
    text
}

fn random_state(random: &mut fastrand::Rng) -> Vec<u8> {
    let mut state = vec![0; STATE];
    random.fill(&mut state);
    state[FLAGS..][..8].copy_from_slice(&(u64::from(random.u8(..16)) << 28).to_le_bytes());
    // AHP, DN, FZ, the rounding mode, FZ16, AH and FIZ. Half of the states have no sticky bit set, so that a new one shows.
    state[FPCR..][..4].copy_from_slice(&(random.u32(..) & 0x07C8_0003).to_le_bytes());
    state[FPSR..][..4].copy_from_slice(&(random.u32(..) & if random.bool() { 0x0800_009F } else { 0 }).to_le_bytes());
    // The first-fault register has to be ones followed by zeros.
    state[FFR..][..4].copy_from_slice(&(u32::MAX >> random.u32(..32)).to_le_bytes());
    state
}

fn place(class: RegisterClass, number: usize) -> Range<usize> {
    let (start, size) = match class {
        RegisterClass::General => (0, 8),
        RegisterClass::Vector => (VECTORS, VL),
        _ => (PREDICATES, VL / 8),
    };
    start + number * size..start + (number + 1) * size
}

/// Sets the register that the text calls `name`, or each of its elements.
fn set(state: &mut [u8], name: &str, value: u64) {
    let (register, element) = name.split_once('.').unwrap_or((name, "d"));
    let number = if register == "sp" { Ok(31) } else { register[1..].parse() };
    let class = if register.starts_with('z') { RegisterClass::Vector } else { RegisterClass::General };
    for lane in number.map_or(&mut [][..], |number| &mut state[place(class, number)]).chunks_mut(if element == "s" {
        4
    } else {
        8
    }) {
        lane.copy_from_slice(&value.to_le_bytes()[..lane.len()]);
    }
}

/// Makes each address in `text` come out at `address`.
fn aim(state: &mut [u8], text: &str, address: u64) {
    for inside in text.split(" [").skip(1).map(|rest| rest.split(']').next().unwrap()) {
        let parts: Vec<_> = inside.split(", ").collect();
        let offset: i64 =
            parts.get(1).and_then(|part| part.strip_prefix('#')).map_or(0, |offset| offset.parse().unwrap());
        set(state, parts[0], address.wrapping_add_signed(-offset));
        parts.get(1).filter(|part| !part.starts_with('#')).into_iter().for_each(|index| set(state, index, 0));
    }
}

fn trial(inst: &Inst, entry: usize, next: u64, random: &mut fastrand::Rng) -> Trial {
    let (mut state, mut operands) = (random_state(random), Vec::new());
    inst.visit(|operand| operands.push(operand));
    let is_relative =
        inst.form().parameters().any(|parameter| parameter.takes_target()) && !inst.form().syntax().contains("lo12");
    let memory =
        operands.iter().find_map(|operand| if let Operand::Memory(memory) = operand { Some(*memory) } else { None });
    let memory =
        memory.filter(|_| !is_relative).map(|memory| (memory.bytes.map_or(STATE - MEMORY, usize::from), memory.access));
    if let Some((bytes, _)) = memory {
        let (text, start) = (inst.to_string(), DATA_END - bytes as u64);
        let length = text.split(", ").filter_map(|part| part.strip_suffix('!')).find(|part| !part.ends_with(']'));
        // After the prologue of a memory copy or set, qemu has the end addresses, minus the length, and clear flags.
        let is_under_way =
            length.is_some() && operands.iter().any(|it| matches!(it, Operand::Flags(it) if it.read & flags::C != 0));
        aim(&mut state, &text, if is_under_way { start + 48 } else { start });
        length.into_iter().for_each(|length| set(&mut state, length, if is_under_way { -48_i64 as u64 } else { 48 }));
        if is_under_way {
            state[FLAGS + 3] = 0;
        }
    }
    if let (Some(Operand::Register(target, _)), Some(Operand::Flow(_)), false) =
        (operands.first(), operands.last(), is_relative)
    {
        set(&mut state, &format!("x{}", target.0), next);
    }
    let mut trial = Trial::new(entry, state, random_state(random));
    memory.into_iter().for_each(|(bytes, access)| trial.declare(STATE - bytes..STATE, access));
    for operand in operands {
        match operand {
            // qemu 10.0 forgets to clear the rest of the scalable vector.
            Operand::Register(to, usage) if usage.id == 0 && inst.form().mnemonic().starts_with("shll") => {
                let whole = place(usage.class, to.0.into());
                trial.declare(whole.start..whole.start + 16, usage.access);
                trial.declare(whole.start + 16..whole.end, Access::ConditionalWrite);
            }
            Operand::Register(first, usage) => {
                members(first.0, usage)
                    .filter(|&number| number != 63)
                    .for_each(|number| trial.declare(place(usage.class, number.into()), usage.access));
            }
            Operand::State(RegisterClass::Tile, tiles, access) => {
                (0..VL)
                    .filter(|row| tiles.contains(*row as u8 % 8))
                    .for_each(|row| trial.declare(ZA + row * VL..ZA + (row + 1) * VL, access));
                trial.declare(ZT0..ZT0 + if tiles.contains(8) { 64 } else { 0 }, access);
            }
            Operand::State(class, set, access) => {
                set.iter().for_each(|number| trial.declare(place(class, number.into()), access))
            }
            Operand::Flags(effects) => {
                for (bits, access) in [(effects.read, Access::Read), (effects.written, Access::Write)] {
                    trial.declare_bits(FLAGS + 3, (bits << 4) as u8, access);
                    for (bit, at) in [(flags::FPCR, FPCR), (flags::FPSR, FPSR)] {
                        trial.declare(at..at + if bits & bit != 0 { 4 } else { 0 }, access);
                    }
                }
            }
            _ => {}
        }
    }
    trial
}

/// Branches go to the next instruction, and offsets in vectors are zero.
fn runnable(inst: Inst) -> Option<Inst> {
    let (form, mut arguments) = (inst.form(), inst.arguments().collect::<Vec<_>>());
    let (is_relative, mut stops) = (form.syntax().contains("<label>"), false);
    inst.visit(|operand| stops |= matches!(operand, Operand::Flow(Flow::Interrupt | Flow::Fault)));
    if is_relative || form.syntax().ends_with("mul vl]") {
        let last = arguments.iter().rposition(|argument| matches!(argument, Argument::Immediate(_)))?;
        arguments[last] = Argument::Immediate(if is_relative { 4 } else { 0 });
    }
    let text = inst.to_string();
    let jumps_to_zero = text.ends_with(" xzr") && matches!(form.mnemonic(), "br" | "blr" | "ret");
    Inst::new(form, &arguments).ok().filter(|_| !stops && !jumps_to_zero)
}

#[test]
#[ignore = "needs qemu-user"]
fn declared_effects_are_the_real_ones() {
    let qemu =
        Qemu::new(Arch::Aarch64).cpu(format!("max,sve-default-vector-length={VL},sme-default-vector-length={VL}"));
    let has_zt0 = qemu.run(&parse("smstart; zero {zt0}; smstop; ret").unwrap(), &[]).ending == Ending::Returned;
    let (runs, without_sme): (Features, _) = (RUNS.parse().unwrap(), Features::all().with_list("-sme").unwrap());
    let forms: Vec<_> = FormId::all().collect();
    let (mut faults, mut random) = (Faults::default(), fastrand::Rng::with_seed(1));
    let (mut checked, mut left) = (0, BTreeMap::<String, usize>::new());
    for batch in forms.chunks(1000) {
        let wanted = batch.iter().filter(|form| !NOT_RUN.iter().any(|start| form.name().starts_with(start)));
        let samples = |&form| instances(form).filter(has_distinct_registers).filter_map(runnable).take(4);
        let insts: Vec<_> = wanted.flat_map(samples).collect();
        let mut text = routines(has_zt0);
        let start = parse(&text).unwrap().len();
        let base = data_address(STATE);
        for inst in &insts {
            let (mode, word) = (
                if inst.is_available(&without_sme) { "smstop" } else { "smstart" },
                u32::from_le_bytes(bytes(inst).try_into().unwrap()),
            );
            writeln!(text, "msr tpidr2_el0, x30; {mode}; bl load; ldr x30, [x0, 240]; ldr x0, [x0]; .word {word}")
                .unwrap();
            writeln!(
                text,
                "msr tpidr_el0, x0; mov x0, {}; movk x0, {}; str x30, [x0, 240]; b store",
                base & !0xFFFF,
                base & 0xFFFF
            )
            .unwrap();
        }
        let entries = (start..).step_by(4 * 11);
        let trials: Vec<_> = insts
            .iter()
            .zip(entries)
            .map(|(inst, entry)| trial(inst, entry, CODE_ADDRESS + entry as u64 + 4 * 6, &mut random))
            .collect();
        let verdicts = qemu.check_effects(Parser::new().assemble(&text).unwrap().bytes(), &trials);
        let mut held = std::collections::HashSet::new();
        for (inst, verdict) in insts.iter().zip(verdicts) {
            let is_unknown = verdict == Verdict::DidNotRun(Ending::IllegalInstruction) && !inst.is_available(&runs);
            faults.require(inst.form(), verdict == Verdict::Holds || is_unknown, || format!("`{inst}`: {verdict:?}"));
            held.extend((verdict == Verdict::Holds).then_some(inst.form()));
        }
        checked += held.len();
        batch
            .iter()
            .filter(|form| !held.contains(form))
            .for_each(|form| *left.entry(form.features().to_string()).or_default() += 1);
    }
    println!("{checked} of {} forms ran; the others, by feature: {left:?}", forms.len());
    faults.finish();
}

/// qemu 10 has no FP8, and the test above runs no `mrs` or `msr`. These are from the manual's pseudocode.
#[test]
fn the_floating_point_environment_is_declared() {
    use flags::{FPCR, FPMR, FPSR};
    use opsmith_aarch64::{SystemRegister, forms::*, registers::X0};
    let of = |name: &str| cases::instance(FormId::all().find(|form| form.name() == name).unwrap());
    for (inst, read, written) in [
        (of("fadd_d_d_d"), FPCR | FPSR, FPSR),
        (of("fneg_zs_pm_zs"), FPCR, 0),
        (of("fmov_d_d"), 0, 0),
        (of("sqadd_v8b_v8b_v8b"), FPSR, FPSR),
        (of("sqadd_zb_zb_zb"), 0, 0),
        (of("fmopa_zas_pm_pm_zs_zs"), FPCR, 0),
        (of("fmopa_zas_pm_pm_zb_zb"), FPCR | FPMR, 0),
        (of("fcvtn_v8b_v4h_v4h"), FPCR | FPSR | FPMR, FPSR),
        (mrs_x_sysreg::new(X0, SystemRegister::FPCR).into(), FPCR, 0),
        (msr_sysreg_x::new(SystemRegister::FPSR, X0).into(), 0, FPSR),
        (msr_sysreg_x::new(SystemRegister::FPMR, X0).into(), 0, FPMR),
        (of("smstart_sm"), 0, FPSR | FPMR),
        (of("smstart_za"), 0, 0),
    ] {
        let mut found = (0, 0);
        inst.visit(|operand| {
            if let Operand::Flags(effects) = operand {
                found = (effects.read, effects.written);
            }
        });
        assert_eq!(found, (read, written), "{inst}");
    }
}
