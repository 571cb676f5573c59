//! The backend's records, in Cranelift's terms.

use std::collections::HashMap;

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::ir::{ExternalName, Function, TrapCode, UserExternalNameRef};
use cranelift_codegen::isa::unwind::UnwindInst;
use cranelift_codegen::opsmith::{Call, Records, real_register};
use cranelift_codegen::{
    ExceptionContextLoc, FinalizedMachExceptionHandler, FinalizedMachReloc, FinalizedRelocTarget, MachDebugTagPos,
    MachTrap,
};
use opsmith_backend::{CallSite, Error, Handler, Module, SymbolName, Target};
use opsmith_core::{FixupKind, Relocation, RelocationTarget, UnwindStep, ValueLocation};

/// The frame pointer and the return address.
const FRAME_RECORD_BYTES: u32 = 16;
/// Cranelift gives the place of a saved register from the bottom of an area. No prologue needs a larger one.
const SAVE_AREA_BYTES: u32 = 1024;

/// What differs between the instruction sets. A register has its DWARF number.
struct Facts {
    frame_pointer: u16,
    /// The link register, or the column of the return address.
    return_address: u16,
    first_float: u16,
    /// The numbers that the first general registers have in an instruction, if they are others.
    general: &'static [u8],
    call: Reloc,
    is_call: fn(&'static FixupKind) -> bool,
    nops: &'static [&'static [u8]],
}

const X64: Facts = Facts {
    frame_pointer: 6,
    return_address: 16,
    first_float: 17,
    general: &[0, 2, 1, 3, 6, 7, 5, 4],
    call: Reloc::X86CallPCRel4,
    is_call: |kind| *kind == FixupKind::RELATIVE_32,
    nops: &[&[0x90], &[0x0F, 0x1F, 0x44, 0, 0]],
};

const AARCH64: Facts = Facts {
    frame_pointer: 29,
    return_address: 30,
    first_float: 64,
    general: &[],
    call: Reloc::Arm64Call,
    is_call: |kind| kind.name() == "26-bit branch distance",
    nops: &[&0xD503_201F_u32.to_le_bytes()],
};

const RISCV64: Facts = Facts {
    frame_pointer: 8,
    return_address: 1,
    first_float: 32,
    general: &[],
    call: Reloc::RiscvCallPlt,
    is_call: |kind| kind.name() == "call distance",
    nops: &[&0x0000_0013_u32.to_le_bytes()],
};

pub fn of(compiled: &Module, function: &Function, target: Target) -> Result<Records, Error> {
    let facts = match target {
        Target::X64(_) => &X64,
        Target::Aarch64(_) => &AARCH64,
        Target::Riscv64(_) => &RISCV64,
        other => return Err(Error::Unsupported(format!("Wasmtime on {other:?}"))),
    };
    let (code, frame) = (compiled.code(), &compiled.frames()[0]);
    let users =
        function.params.user_named_funcs().iter().map(|(own, name)| ((name.namespace, name.index), own)).collect();
    let relocation = |&Relocation { offset, kind, target, addend, .. }: &Relocation| {
        let name = match target {
            RelocationTarget::Symbol(symbol) if (facts.is_call)(kind) => &compiled.names()[symbol.index() as usize],
            _ => return Err(Error::Unsupported(format!("a relocation of a {}", kind.name()))),
        };
        let target = FinalizedRelocTarget::ExternalName(external(name, &users));
        Ok(FinalizedMachReloc { offset: offset as u32, kind: facts.call, target, addend })
    };
    let points = compiled.sequence_points().iter().map(|it| (it.offset, MachDebugTagPos::Pre, &it.debug_tags));
    let calls = compiled.call_sites().iter().map(|it| (it.offset, MachDebugTagPos::Post, &it.debug_tags));
    let tagged = calls.chain(points).filter(|it| !it.2.is_empty());
    let mut debug_tags: Vec<_> = tagged.map(|(offset, side, tags)| (offset as u32, side, tags.clone())).collect();
    debug_tags.sort_by_key(|it| it.0);
    let trap =
        |trap: &opsmith_core::Trap| MachTrap { offset: trap.offset as u32, code: TrapCode::from_raw(trap.code.0) };
    Ok(Records {
        bytes: code.bytes().into(),
        alignment: code.alignment() as u32,
        relocations: code.relocations().iter().map(relocation).collect::<Result<_, _>>()?,
        traps: code.traps().iter().map(trap).collect(),
        calls: compiled.call_sites().iter().map(call).collect::<Result<_, _>>()?,
        sources: compiled.source_locations().map(|(range, at)| (range.start as u32..range.end as u32, at)).collect(),
        debug_tags,
        frame: frame.bytes.map(|bytes| (bytes, frame.slots.clone())),
        unwind: prologue(&code.functions()[0].unwind, facts),
        nops: facts.nops.iter().map(|&nop| nop.into()).collect(),
        listing: None,
    })
}

fn external(name: &SymbolName, users: &HashMap<(u32, u32), UserExternalNameRef>) -> ExternalName {
    match *name {
        SymbolName::User { namespace, index } => ExternalName::user(users[&(namespace, index)]),
        SymbolName::Testcase(ref name) => ExternalName::testcase(name),
        SymbolName::Library(call) => ExternalName::LibCall(call),
        SymbolName::Known(symbol) => ExternalName::KnownSymbol(symbol),
        _ => unreachable!("the backend is of this release"),
    }
}

fn call(site: &CallSite) -> Result<Call, Error> {
    if site.frame_bytes.is_none() && !site.stack_map.is_empty() {
        return Err(Error::Unsupported("a stack map in a frame whose size varies".into()));
    }
    let handler = |handler: &Handler| match *handler {
        Handler::Catch { tag: Some(tag), offset } => Ok(FinalizedMachExceptionHandler::Tag(tag, offset as u32)),
        Handler::Catch { tag: None, offset } => Ok(FinalizedMachExceptionHandler::Default(offset as u32)),
        Handler::Context(ValueLocation::Stack(offset)) => {
            Ok(FinalizedMachExceptionHandler::Context(ExceptionContextLoc::SPOffset(offset as u32)))
        }
        other => Err(Error::Unsupported(format!("the handler {other:?}"))),
    };
    Ok(Call {
        return_address: site.offset as u32,
        frame_bytes: site.frame_bytes,
        handlers: site.handlers.iter().map(handler).collect::<Result<_, _>>()?,
        stack_map: site.stack_map.clone(),
        patchable_bytes: site.patchable.as_ref().map(|range| range.len() as u32),
    })
}

/// Cranelift describes only the prologue, which here ends at the first epilogue. Like its own, this takes the frame
/// record for the top of the frame, even where room for tail calls lies above it.
fn prologue(steps: &[(usize, UnwindStep)], facts: &Facts) -> Vec<(u32, UnwindInst)> {
    const UNKNOWN: i32 = i32::MIN;
    let (mut all, mut top) = (Vec::new(), UNKNOWN);
    for &(at, step) in steps.iter().take_while(|it| it.1 != UnwindStep::RememberState) {
        let offset_upward_to_caller_sp = FRAME_RECORD_BYTES;
        all.push((
            at as u32,
            match step {
                UnwindStep::Saved { register, offset } if register == facts.frame_pointer => {
                    top = offset + FRAME_RECORD_BYTES as i32;
                    UnwindInst::PushFrameRegs { offset_upward_to_caller_sp }
                }
                UnwindStep::Cfa { register, .. } if register == facts.frame_pointer => UnwindInst::DefineNewFrame {
                    offset_upward_to_caller_sp,
                    offset_downward_to_clobbers: SAVE_AREA_BYTES,
                },
                UnwindStep::NegateReturnAddressState => UnwindInst::Aarch64SetPointerAuth { return_addresses: true },
                UnwindStep::Saved { register, offset } if register != facts.return_address && top != UNKNOWN => {
                    let reg = match register.checked_sub(facts.first_float) {
                        Some(number) => real_register(number as u8, false),
                        None => {
                            real_register(*facts.general.get(usize::from(register)).unwrap_or(&(register as u8)), true)
                        }
                    };
                    let clobber_offset = (SAVE_AREA_BYTES + FRAME_RECORD_BYTES).wrapping_add_signed(offset - top);
                    UnwindInst::SaveReg { clobber_offset, reg }
                }
                _ => continue,
            },
        ));
    }
    all
}
