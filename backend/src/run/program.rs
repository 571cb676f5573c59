//! A program that makes a list of calls and writes their results to its standard output.

use std::collections::HashMap;
use std::fmt::Write;

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, AbiParam, Function, InstBuilder, MemFlagsData, UserFuncName};
use cranelift_codegen::isa::CallConv;
use opsmith_core::{Code, Symbol};
use opsmith_runner::{Arch, Output, Runner, Segment};

use super::Call;
use super::limit::TIME_LIMIT;
use crate::{Backend, Error, Module, Target};

/// The room for one argument or result.
pub(super) const SLOT_BYTES: usize = 16;
/// The address of the code.
const CODE: u64 = 0x1000_0000;
/// The address of the calls' records. Each has a header, and then its slots.
const CALLS: u64 = 0x5000_0000;
/// A header has four words: the trampoline, the function, the size of the report and the size of the record.
const HEADER_BYTES: usize = 32;

/// The bytes that a call writes when it returns. Even a call without results writes a slot, to show that it did.
pub(super) fn report_bytes(results: usize) -> usize {
    SLOT_BYTES * results.max(1)
}

pub(super) struct Program {
    /// What the processor has to have.
    pub target: Target,
    /// By function.
    result_counts: Vec<usize>,
    platform: Platform,
    /// The code, which lies at [`CODE`].
    image: Vec<u8>,
    entry: u64,
    /// By function: its address, and that of its trampoline.
    addresses: Vec<[u64; 2]>,
}

/// The part of a program that depends on the instruction set.
struct Platform {
    arch: Arch,
    /// The numbers of the system calls `write` and `exit`.
    calls: (u32, u32),
    /// The entry code, which calls symbol 0, and the offset in it of `%syscall(first, second, third, number)`.
    start: (Code, usize),
}

impl Platform {
    fn of(target: Target) -> Result<Self, opsmith_core::Error> {
        let main = Symbol::new(0)?;
        macro_rules! start {
            ($isa:ident, |$a:ident| $call:expr, $($inst:expr),*) => {{
                use $isa::{forms::*, registers::*};
                let mut $a = $isa::Assembler::new();
                let syscall = $a.label();
                $call?;
                $a.bind(syscall)?;
                $($a.emit($inst)?;)*
                let code = $a.finish()?;
                let offset = code.offset(syscall)?;
                (code, offset)
            }};
        }
        Ok(match target {
            Target::X64(_) => {
                let start = start! {
                    opsmith_x64, |a| a.emit(callq_d32::new(main)), movq_mr::new(RAX, RCX), syscall_zo::new(), retq_zo::new()
                };
                Self { arch: Arch::X64, calls: (1, 60), start }
            }
            Target::Aarch64(_) => {
                let start = start! {
                    opsmith_aarch64, |a| a.emit(bl_label::new(main)), mov_x_x::new(X8, X3), svc_imm::new(0), ret::new()
                };
                Self { arch: Arch::Aarch64, calls: (64, 93), start }
            }
            Target::Riscv64(_) => {
                let start = start! {
                    opsmith_riscv, |a| a.call(main), addi::new(A7, A3, 0), ecall::new(), jalr::new(ZERO, RA + 0)
                };
                Self { arch: Arch::Riscv64, calls: (64, 93), start }
            }
        })
    }

    /// The CLIF of the loop that goes through the records.
    fn main(&self) -> String {
        let (write, exit) = self.calls;
        format!(
            "function %main() system_v {{
                sig0 = (i64, i64) system_v
                fn0 = %syscall(i64, i64, i64, i64) system_v
            block0:
                v0 = iconst.i64 {CALLS}
                jump block1(v0)
            block1(v1: i64):
                v2 = load.i64 v1
                brif v2, block2, block3
            block2:
                v3 = load.i64 v1+8
                v4 = iconst.i64 {HEADER_BYTES}
                v5 = iadd v1, v4
                call_indirect sig0, v2(v3, v5)
                v6 = iconst.i64 1
                v7 = load.i64 v1+16
                v8 = iconst.i64 {write}
                call fn0(v6, v5, v7, v8)
                v9 = load.i64 v1+24
                v10 = iadd v1, v9
                jump block1(v10)
            block3:
                v11 = iconst.i64 {exit}
                call fn0(v2, v2, v2, v11)
                trap user1
            }}"
        )
    }
}

/// The CLIF of a library function that is one instruction.
fn library_function(name: &str) -> Option<String> {
    let (operation, ty) = name.strip_prefix('%')?.split_at_checked(name.len().checked_sub(4)?)?;
    let is_known = ["F32", "F64"].contains(&ty) && ["Ceil", "Floor", "Trunc", "Nearest", "Fma"].contains(&operation);
    let (count, opcode, ty) = (if operation == "Fma" { 3 } else { 1 }, operation.to_lowercase(), ty.to_lowercase());
    let list = |item: &dyn Fn(usize) -> String| (0..count).map(item).collect::<Vec<_>>().join(", ");
    let (types, parameters) = (list(&|_| ty.clone()), list(&|index| format!("v{index}: {ty}")));
    let body = format!("block0({parameters}):\nv3 = {opcode} {}\nreturn v3", list(&|index| format!("v{index}")));
    is_known.then(|| format!("function {name}({types}) -> {ty} system_v {{\n{body}\n}}"))
}

/// `fn(function, slots)`, which takes the arguments from the slots and puts the results there.
fn trampoline(index: usize, signature: &ir::Signature) -> Function {
    let mut own = ir::Signature::new(CallConv::SystemV);
    own.params = vec![AbiParam::new(I64); 2];
    let mut function = Function::with_name_signature(UserFuncName::user(0, index as u32), own);
    let (callee, block) = (function.import_signature(signature.clone()), function.dfg.make_block());
    let [address, slots] = [I64; 2].map(|ty| function.dfg.append_block_param(block, ty));
    let mut cursor = FuncCursor::new(&mut function);
    cursor.insert_block(block);
    let (flags, offsets) = (MemFlagsData::trusted(), (0..).step_by(SLOT_BYTES));
    let loads = signature.params.iter().zip(offsets.clone());
    let arguments: Vec<_> =
        loads.map(|(one, offset)| cursor.ins().load(one.value_type, flags, slots, offset)).collect();
    let call = cursor.ins().call_indirect(callee, address, &arguments);
    let results = cursor.func.dfg.inst_results(call).to_vec();
    results.into_iter().zip(offsets).for_each(|(result, offset)| _ = cursor.ins().store(flags, result, slots, offset));
    cursor.ins().return_(&[]);
    function
}

impl Program {
    pub fn new(backend: Backend, functions: &[Function]) -> Result<Self, Error> {
        let target = backend.target();
        let (platform, tested) = (Platform::of(target)?, backend.compile(functions)?);
        let mut text = platform.main();
        for name in tested.symbols() {
            let missing = || Error::Unsupported(format!("a call of {name}, which is not defined,"));
            let _ = write!(text, "\n{}", library_function(name).ok_or_else(missing)?);
        }
        let mut support = cranelift_reader::parse_functions(&text).expect("this is CLIF");
        let mut known = HashMap::new();
        let trampolines = functions.iter().map(|function| {
            *known.entry(&function.signature).or_insert_with(|| {
                support.push(trampoline(support.len(), &function.signature));
                support.len() - 1
            })
        });
        let trampolines: Vec<usize> = trampolines.collect();
        let target = with_library_features(target, &tested);
        let support = Backend::new(target).compile(&support)?;

        let (start, syscall) = &platform.start;
        let mut image = Vec::new();
        let [at_start, at_support, at_tested] = [start, support.code(), tested.code()].map(|code| {
            let offset = image.len().next_multiple_of(code.alignment().max(16));
            image.resize(offset + code.bytes().len(), 0);
            offset
        });
        let address = |offset: usize| CODE + offset as u64;
        let supporting = |index: usize| address(at_support + support.entries()[index]);
        start.load(&mut image[at_start..], address(at_start), |_| Some(supporting(0)))?;
        support.code().load(&mut image[at_support..], address(at_support), |_| Some(address(at_start + syscall)))?;
        let library = |symbol: Symbol| Some(supporting(1 + symbol.index() as usize));
        tested.code().load(&mut image[at_tested..], address(at_tested), library)?;
        let entries = tested.entries().iter().zip(trampolines);
        let addresses =
            entries.map(|(entry, trampoline)| [address(at_tested + entry), supporting(trampoline)]).collect();
        let result_counts = functions.iter().map(|function| function.signature.returns.len()).collect();
        Ok(Self { target, result_counts, platform, image, entry: address(at_start), addresses })
    }

    /// Makes the calls in one process, up to the first that raises a signal.
    pub fn run(&self, runner: &Runner, calls: &[Call]) -> Result<Output, Error> {
        if self.image.len() as u64 > CALLS - CODE {
            return Err(Error::Execution("the code is larger than 1 GiB".into()));
        }
        let records = self.records(calls);
        let segments = &[Segment::code(CODE, &self.image), Segment::data(CALLS, &records)];
        let program = opsmith_runner::Program { arch: self.platform.arch, entry: self.entry, segments };
        let failure =
            |error| Error::Execution(format!("{}: {error}", runner.emulator().unwrap_or("cannot run the code")));
        runner.run(&program, &[], TIME_LIMIT).map_err(failure)
    }

    fn records(&self, calls: &[Call]) -> Vec<u8> {
        let mut records = Vec::new();
        for call in calls {
            let [function, trampoline] = self.addresses[call.function];
            let report = report_bytes(self.result_counts[call.function]);
            let slots = report.max(SLOT_BYTES * call.arguments.len());
            let header = [trampoline, function, report as u64, (HEADER_BYTES + slots) as u64];
            records.extend(header.map(u64::to_le_bytes).as_flattened());
            let start = records.len();
            records.resize(start + slots, 0);
            let slots = records[start..].chunks_mut(SLOT_BYTES);
            call.arguments.iter().zip(slots).for_each(|(argument, slot)| argument.write_to_slice_le(slot));
        }
        // A null trampoline ends the list.
        records.extend(0_u64.to_le_bytes());
        records
    }
}

/// As a C library does, the library's `fma` uses the processor's instruction.
fn with_library_features(target: Target, tested: &Module) -> Target {
    match target {
        Target::X64(features) if !tested.symbols().is_empty() => Target::X64(features.with(opsmith_x64::Feature::FMA)),
        other => other,
    }
}
