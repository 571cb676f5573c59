//! What the visitor reports, against iced-x86's instruction information.

use std::collections::BTreeMap;

use iced_x86::{FlowControl, Instruction, InstructionInfoFactory, Mnemonic, OpAccess, OpKind, Register, RflagsBits};
use opsmith_conformance::Faults;
use opsmith_core::{Access, FlagEffects, Flow, RegisterClass};
use opsmith_x64::{Argument, Inst, Operand, Physical, flags};

use opsmith_conformance::x64::cases::*;

/// All that an allocator or a scheduler asks of an access.
#[derive(Clone, Copy, Default, PartialEq)]
struct Use {
    needs_value: bool,
    writes: bool,
}

impl Use {
    fn add(&mut self, needs_value: bool, writes: bool) {
        *self = Self { needs_value: self.needs_value | needs_value, writes: self.writes | writes };
    }
}

impl std::fmt::Debug for Use {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", if self.needs_value { "r" } else { "" }, if self.writes { "w" } else { "" })
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Effects {
    registers: BTreeMap<Register, Use>,
    /// Whether it reads, whether it writes, and how many bytes if that is fixed.
    memory: Vec<(bool, bool, Option<usize>)>,
    /// Those that are read, defined and undefined.
    flags: [u32; 3],
    flow: Option<Flow>,
}

fn whole_register(class: RegisterClass, number: u8) -> Register {
    let first = match class {
        RegisterClass::General => Register::RAX,
        RegisterClass::Vector => Register::ZMM0,
        RegisterClass::Mask => Register::K0,
        RegisterClass::Float => Register::ST0,
        RegisterClass::Mmx => Register::MM0,
        RegisterClass::Segment => Register::ES,
        RegisterClass::Control => Register::CR0,
        RegisterClass::Debug => Register::DR0,
        RegisterClass::Tile => Register::TMM0,
        other => panic!("iced-x86's first register of the class {other:?} is missing here"),
    };
    first + u32::from(number)
}

/// iced-x86 does not track these.
const ENVIRONMENT: u32 = flags::MXCSR_CONTROL | flags::MXCSR_EXCEPTIONS | flags::X87_CONTROL | flags::X87_STATUS;

fn ours(inst: &Inst) -> Effects {
    let mut effects = Effects::default();
    let mut add = |class, number, access: Access| {
        effects.registers.entry(whole_register(class, number)).or_default().add(access.needs_value(), access.writes());
    };
    inst.visit(|operand| match operand {
        Operand::Register(Physical(first), usage) => {
            (0..usage.constraint.group.count).for_each(|member| add(usage.class, first + member, usage.access));
        }
        Operand::State(class, numbers, access) => numbers.iter().for_each(|number| add(class, number, access)),
        Operand::Memory(memory) => {
            let reads = matches!(memory.access, Access::Read | Access::ReadWrite);
            effects.memory.push((reads, memory.access.writes(), memory.bytes.map(usize::from)));
        }
        Operand::Flags(FlagEffects { read, written, undefined, .. }) => {
            effects.flags = [read, written, undefined].map(|bits| bits & !ENVIRONMENT);
        }
        Operand::Flow(flow) => effects.flow = Some(flow),
        other => panic!("{inst:?} reports {other:?}"),
    });
    effects.memory.sort_unstable();
    effects
}

fn our_flags(theirs: u32) -> u32 {
    const PAIRS: [(u32, u32); 11] = [
        (RflagsBits::CF, flags::CF),
        (RflagsBits::PF, flags::PF),
        (RflagsBits::AF, flags::AF),
        (RflagsBits::ZF, flags::ZF),
        (RflagsBits::SF, flags::SF),
        (RflagsBits::DF, flags::DF),
        (RflagsBits::OF, flags::OF),
        (RflagsBits::C0, flags::C0),
        (RflagsBits::C1, flags::C1),
        (RflagsBits::C2, flags::C2),
        (RflagsBits::C3, flags::C3),
    ];
    PAIRS.iter().filter(|(bit, _)| theirs & bit != 0).map(|(_, ours)| ours).sum()
}

fn iced(decoded: &Instruction, factory: &mut InstructionInfoFactory) -> Effects {
    use OpAccess::*;
    let reads = |access| matches!(access, Read | CondRead | ReadWrite | ReadCondWrite);
    let writes = |access| matches!(access, Write | CondWrite | ReadWrite | ReadCondWrite);
    let (info, mut effects) = (factory.info(decoded), Effects::default());
    for used in info.used_registers() {
        let (register, access) = (used.register(), used.access());
        let keeps_a_part = access == CondWrite || register.is_gpr8() || register.is_gpr16();
        effects
            .registers
            .entry(register.full_register())
            .or_default()
            .add(reads(access) || keeps_a_part, writes(access));
    }
    for used in info.used_memory() {
        let bytes = Some(used.memory_size().size()).filter(|&bytes| bytes != 0 && used.vsib_size() == 0);
        effects.memory.push((reads(used.access()), writes(used.access()), bytes));
    }
    effects.memory.sort_unstable();
    let undefined = decoded.rflags_undefined();
    effects.flags = [decoded.rflags_read(), decoded.rflags_modified() & !undefined, undefined].map(our_flags);
    effects.flow = match decoded.flow_control() {
        FlowControl::UnconditionalBranch | FlowControl::IndirectBranch => Some(Flow::Jump),
        FlowControl::ConditionalBranch | FlowControl::XbeginXabortXend => Some(Flow::Branch),
        FlowControl::Call | FlowControl::IndirectCall => Some(Flow::Call),
        FlowControl::Return => Some(Flow::Return),
        FlowControl::Interrupt => Some(Flow::Interrupt),
        FlowControl::Exception => Some(Flow::Fault),
        FlowControl::Next => Option::None,
    };
    effects
}

/// Each form with a register and with memory, under each kind of mask, and with a broadcast.
fn instructions() -> impl Iterator<Item = Inst> {
    plain_instructions().flat_map(with_and_without_broadcast).flat_map(|inst| {
        let masked = |zeroing| decorated(&inst, |new| (new.mask, new.zeroing) = (Some(Physical(7)), zeroing)).ok();
        [Some(inst), masked(false), masked(true)].into_iter().flatten()
    })
}

/// A difference from iced-x86 that the manual bears out.
struct Exception {
    reason: &'static str,
    /// Each stands for every mnemonic that begins so, once a `lock` is taken off.
    mnemonics: &'static [&'static str],
    /// Turns iced-x86's answer into the manual's.
    amend: fn(&Instruction, &mut Effects),
}

fn add_all(effects: &mut Effects, first: Register, count: u32, needs_value: bool, writes: bool) {
    (0..count).for_each(|number| effects.registers.entry(first + number).or_default().add(needs_value, writes));
}

fn forget_extents(effects: &mut Effects) {
    effects.memory.iter_mut().for_each(|(_, _, bytes)| *bytes = None);
    effects.memory.dedup();
}

const X87_CODES: u32 = flags::C0 | flags::C1 | flags::C2 | flags::C3;

const EXCEPTIONS: &[Exception] = &[
    Exception {
        reason: "a push or pop renumbers every x87 register",
        mnemonics: &["f"],
        amend: |decoded, effects| {
            // These set the top of the stack without reading it. Later exceptions cover them.
            let resets = matches!(
                decoded.mnemonic(),
                Mnemonic::Fninit | Mnemonic::Frstor | Mnemonic::Fxrstor | Mnemonic::Fxrstor64
            );
            if decoded.fpu_stack_increment_info().writes_top() && !resets {
                add_all(effects, Register::ST0, 8, true, true);
            }
        },
    },
    Exception {
        reason: "an x87 register that is tagged as empty has lost its value",
        mnemonics: &["emms", "fninit", "ffree"],
        amend: |decoded, effects| match decoded.op_count() {
            0 => add_all(effects, Register::ST0, 8, false, true),
            _ => add_all(effects, decoded.op0_register(), 1, false, true),
        },
    },
    Exception {
        reason: "the manual leaves C0 to C3 undefined",
        mnemonics: &["fnop", "wait"],
        amend: |_, effects| effects.flags[2] = X87_CODES,
    },
    Exception {
        reason: "the processor may keep C1, as the native test shows",
        mnemonics: &["fcmov", "fcomi", "fcompi", "fucomi", "fucompi"],
        amend: |_, effects| {
            effects.flags[1] &= !flags::C1;
            effects.flags[2] |= flags::C1;
        },
    },
    Exception {
        reason: "the tag word that is stored tells what kind of value each register holds",
        mnemonics: &["fnstenv"],
        amend: |_, effects| add_all(effects, Register::ST0, 8, true, false),
    },
    Exception {
        reason: "iced-x86 leaves out the state that is saved and restored",
        mnemonics: &["fxsave", "fxrstor", "xsave", "xrstor"],
        amend: |_, effects| {
            // Only the XSAVE family has a mask in eax, which can also keep a register from being restored.
            let has_mask = effects.registers.contains_key(&Register::RAX);
            let restores = !effects.memory[0].1;
            let (vectors, masks) = if has_mask { (32, 8) } else { (16, 0) };
            for (first, count) in
                [(Register::ST0, 8), (Register::MM0, 8), (Register::ZMM0, vectors), (Register::K0, masks)]
            {
                add_all(effects, first, count, !restores || has_mask, restores);
            }
            if has_mask {
                add_all(effects, Register::TMM0, 8, true, restores);
                // iced-x86 has no r16 to r31, and the numbers after r15 are of no whole register.
                add_all(effects, whole_register(RegisterClass::General, 16), 16, true, restores);
            }
            effects.flags[usize::from(restores)] = X87_CODES;
        },
    },
    Exception {
        reason: "a bit number in a register, or al, is added to the address",
        mnemonics: &["bt", "xlat"],
        amend: |decoded, effects| {
            if decoded.op1_kind() != OpKind::Immediate8 {
                forget_extents(effects);
            }
        },
    },
    Exception {
        reason: "how much of the stack a far transfer takes depends on its gate and the privilege level",
        mnemonics: &["lcall", "lret", "iret", "uiret", "eret"],
        amend: |_, effects| forget_extents(effects),
    },
    Exception {
        reason: "the new cs and ss are a part of the transfer of control, as iced-x86 has it for a far call",
        mnemonics: &["iret", "sysret", "sysexit", "eret"],
        amend: |_, effects| effects.registers.retain(|register, _| !register.is_segment_register()),
    },
    Exception {
        reason: "the frame pointers that are copied are one access of open extent",
        mnemonics: &["enter"],
        amend: |_, effects| effects.memory = vec![(true, true, None)],
    },
    Exception {
        reason: "Intel's processors ignore the prefix and pop eight bytes",
        mnemonics: &["retw"],
        amend: |_, effects| effects.memory[0].2 = Some(8),
    },
    Exception {
        reason: "it is ordered and checked like a load of one byte",
        mnemonics: &["monitor"],
        amend: |_, effects| effects.memory.push((true, false, Some(1))),
    },
    Exception {
        reason: "a register that is only encoded still has to be allocated, so it counts as read",
        mnemonics: &["nop", "ud1"],
        amend: |decoded, effects| {
            for register in
                (0..decoded.op_count()).map(|operand| decoded.op_register(operand)).chain([decoded.memory_base()])
            {
                add_all(effects, register.full_register(), u32::from(register != Register::None), true, false);
            }
        },
    },
    Exception {
        reason: "the destination keeps its other bits, or all of them without a shadow stack",
        mnemonics: &["insertq", "rdssp"],
        amend: |decoded, effects| add_all(effects, decoded.op0_register().full_register(), 1, true, true),
    },
    Exception {
        reason: "an abort puts its status in eax",
        mnemonics: &["xabort"],
        amend: |_, effects| add_all(effects, Register::RAX, 1, true, true),
    },
    Exception {
        reason: "it can enter the system, a hypervisor, a guest or an enclave, which is no call of a function",
        mnemonics: &[
            "syscall", "sysenter", "vmcall", "vmmcall", "vmlaunch", "vmresume", "vmrun", "enclu", "getsec", "tdcall",
            "seamcall", "seamret",
        ],
        amend: |_, effects| effects.flow = Some(Flow::Interrupt),
    },
    Exception {
        reason: "the leaf in eax, or the module that is entered, decides which registers and flags it uses",
        mnemonics: &["getsec", "tdcall", "seamcall", "seamret"],
        amend: |_, effects| {
            add_all(effects, Register::RAX, 4, true, true);
            effects.flags[1] = flags::CF | flags::PF | flags::AF | flags::ZF | flags::SF | flags::OF;
        },
    },
    Exception {
        reason: "its one function, the switch of page tables, changes no flag",
        mnemonics: &["vmfunc"],
        amend: |_, effects| effects.flags = [0; 3],
    },
    Exception {
        reason: "it clears the cache line that rax points into",
        mnemonics: &["clzero"],
        amend: |_, effects| effects.memory.push((false, true, None)),
    },
];

/// iced-x86 has the MMX and x87 registers as two files.
fn alias_mmx_and_x87(decoded: &Instruction, effects: &mut Effects) {
    let may_be_mmx = decoded.op_code().op_kinds().contains(&iced_x86::OpCodeOperandKind::mm_or_mem);
    let has_mmx = may_be_mmx || effects.registers.keys().any(|register| register.is_mm());
    let writes_x87 = effects.registers.iter().filter(|(register, _)| register.is_st()).map(|(_, it)| it.writes).max();
    match (has_mmx, writes_x87) {
        (true, None) => add_all(effects, Register::ST0, 8, true, true),
        (false, Some(writes)) => add_all(effects, Register::MM0, 8, true, writes),
        _ => {}
    }
}

#[test]
fn registers_memory_flags_and_flow_are_those_of_iced() {
    let (mut faults, mut factory) = (Faults::default(), InstructionInfoFactory::new());
    let mut is_needed = [false; EXCEPTIONS.len()];
    for inst in instructions() {
        let Some(decoded) = decoded(&inst) else { continue };
        let (ours, mut theirs) = (ours(&inst), iced(&decoded, &mut factory));
        let mnemonic = inst.form().mnemonic().trim_start_matches("lock ");
        for (exception, is_needed) in EXCEPTIONS.iter().zip(&mut is_needed) {
            if exception.mnemonics.iter().any(|start| mnemonic.starts_with(start)) {
                let before = theirs.clone();
                (exception.amend)(&decoded, &mut theirs);
                *is_needed |= theirs != before;
            }
        }
        alias_mmx_and_x87(&decoded, &mut theirs);
        faults.require(inst.form(), ours == theirs, || format!("`{inst}` has {ours:x?}, not {theirs:x?}"));
    }
    for (exception, is_needed) in EXCEPTIONS.iter().zip(is_needed) {
        faults.require(exception.reason, is_needed, || "this exception changes nothing".into());
    }
    faults.finish();
}

/// A view that is too narrow would let an allocator spill or move only a part of a live value.
#[test]
fn no_register_is_reported_narrower_than_it_is_read() {
    let (mut faults, mut factory) = (Faults::default(), InstructionInfoFactory::new());
    for inst in plain_instructions() {
        let Some(decoded) = decoded(&inst) else { continue };
        let used = factory.info(&decoded).used_registers();
        let mut widest = BTreeMap::<_, usize>::new();
        inst.visit(|operand| {
            if let Operand::Register(Physical(number), usage) = operand {
                let bytes = widest.entry(whole_register(usage.class, number)).or_default();
                *bytes = usage.bytes.map_or(usize::MAX, usize::from).max(*bytes);
            }
        });
        for read in used.iter().filter(|used| matches!(used.access(), OpAccess::Read | OpAccess::CondRead)) {
            let register = read.register();
            let ours = widest.get(&register.full_register());
            faults.require(inst.form(), ours.is_none_or(|&bytes| bytes >= register.size()), || {
                format!("`{inst}` reads {register:?}, and reports {ours:?} bytes")
            });
        }
    }
    faults.finish();
}

fn flag_effects(inst: &Inst) -> FlagEffects {
    let mut effects = FlagEffects::default();
    inst.visit(|operand| {
        if let Operand::Flags(flags) = operand {
            effects = flags;
        }
    });
    effects
}

#[test]
fn flags_are_conditional_wherever_a_count_can_leave_them_alone() {
    let mut faults = Faults::default();
    for inst in plain_instructions().filter(|inst| flag_effects(inst).written & !ENVIRONMENT != 0) {
        let Some(info) = decoded(&inst) else { continue };
        let is_repeated = info.is_string_instruction() && (info.has_rep_prefix() || info.has_repne_prefix());
        let counts_by_cl = (1..info.op_count()).any(|operand| info.op_register(operand) == Register::CL);
        if is_repeated || counts_by_cl {
            faults.require(inst.form(), flag_effects(&inst).conditional, || "the count can be zero".into());
        }
        let Some(position) = inst.arguments().position(|argument| matches!(argument, Argument::Immediate(_))) else {
            continue;
        };
        for counted in (0..=255).flat_map(|count| with_argument(&inst, position, Argument::Immediate(count))) {
            let (ours, theirs) = (flag_effects(&counted), our_flags(decode(&bytes(&counted)).rflags_modified()));
            // A flag that is read, or left undefined, may as well keep its value.
            let is_covered = theirs & !(ours.written | ours.undefined) == 0;
            let is_kept = ours.written & !ours.read & !theirs != 0;
            faults.require(inst.form(), is_covered && (ours.conditional || !is_kept), || {
                format!("`{counted}` has {ours:x?}, and changes {theirs:#x}")
            });
        }
    }
    faults.finish();
}

/// iced-x86 does not know alignments, so this is the manual's table of exception classes in words.
fn required_alignment(inst: &Inst, access: Access, bytes: u16) -> u16 {
    let starts = |starts: &[&str]| starts_with_any(inst, starts);
    match () {
        () if starts(&["xsave", "xrstor"]) => 64,
        () if starts(&["fxsave", "fxrstor"]) => 16,
        () if starts(&["vmovap", "vmovdqa", "vmovnt", "rstorssp"]) => bytes,
        () if starts(&["aadd", "aand", "aor", "axor", "wrss", "wruss", "clrssbsy", "push2", "pop2"]) => bytes,
        () if starts(&["cmp"]) && inst.form().mnemonic().ends_with("xadd") => bytes,
        () if starts(&["movdir64b", "enqcmd"]) && access.writes() => bytes,
        () if starts(&["invept", "invvpid", "invpcid", "rmpupdate"]) => 1,
        () if starts(&["movup", "movdqu", "lddqu", "pcmpestr", "pcmpistr", "maskmov"]) => 1,
        () if bytes == 16 && !inst.form().opcode().contains("VEX") => 16,
        () => 1,
    }
}

#[test]
fn memory_has_to_be_aligned_where_the_manual_says_so() {
    let mut faults = Faults::default();
    for inst in plain_instructions() {
        inst.visit(|operand| {
            if let Operand::Memory(memory) = operand {
                let required = required_alignment(&inst, memory.access, memory.bytes.unwrap_or(0));
                faults.require(inst.form(), memory.alignment == required, || {
                    format!("{memory:?} should need {required}")
                });
            }
        });
    }
    faults.finish();
}
