//! Links what Cranelift compiles into a program that makes the calls of a run test, and checks their results.

use std::collections::HashMap;
use std::fmt::Write;
use std::time::Duration;

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::data_value::DataValue;
use cranelift_codegen::ir::{ExternalName, Function, Signature};
use cranelift_codegen::isa::{self, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{CompiledCode, FinalizedRelocTarget};
use cranelift_reader::{RunCommand, parse_functions};
use opsmith_runner::{Arch, Program, Runner, Segment};

use crate::{Result, compile, share};

const CODE: u64 = 0x1000_0000;
/// The address of the calls. Each has a header, and then a slot for each argument, which the results replace.
const CALLS: u64 = 0x5000_0000;
const SLOT_BYTES: usize = 16;
/// The addresses of the trampoline, the function and the next call, and a spare word.
const HEADER_BYTES: usize = 32;
/// Enough for the constants of a function, and for `log2_min_function_alignment` in Cranelift's tests.
const FUNCTION_ALIGNMENT: usize = 1 << 10;
const TIME_LIMIT: Duration = Duration::from_secs(60);

pub fn runner(arch: Arch) -> Result<Runner> {
    Ok(match arch {
        Arch::X64 if cfg!(target_arch = "x86_64") => Runner::native(),
        Arch::Riscv64 => Runner::qemu(arch, "max,vlen=1024,rvv_ta_all_1s=true,rvv_ma_all_1s=true")?,
        _ => Runner::qemu(arch, "max")?,
    })
}

/// The numbers of `write` and `exit`, and the code of `%syscall(first, second, third, number)`. The bytes are LLVM's,
/// so that the runner without the integration has nothing of Opsmith's assemblers.
fn system_calls(arch: Arch) -> (u32, u32, &'static [u8]) {
    match arch {
        // mov rax, rcx; syscall; ret
        Arch::X64 => (1, 60, b"\x48\x89\xC8\x0F\x05\xC3"),
        // mov x8, x3; svc #0; ret
        Arch::Aarch64 => (64, 93, b"\xE8\x03\x03\xAA\x01\x00\x00\xD4\xC0\x03\x5F\xD6"),
        // mv a7, a3; ecall; ret
        _ => (64, 93, b"\x93\x88\x06\x00\x73\x00\x00\x00\x67\x80\x00\x00"),
    }
}

/// Goes through the calls, and then writes all of them to the standard output. A call without a trampoline is the end.
fn driver(write: u32, exit: u32) -> String {
    format!(
        "function %opsmith_driver() system_v {{
            sig0 = (i64, i64) system_v
            fn0 = %opsmith_syscall(i64, i64, i64, i64) system_v
        block0:
            v0 = iconst.i64 {CALLS}
            jump block1(v0)
        block1(v1: i64):
            v2 = load.i64 v1
            v3 = load.i64 v1+8
            v4 = load.i64 v1+16
            brif v2, block2, block3
        block2:
            call_indirect sig0, v2(v3, v1)
            jump block1(v4)
        block3:
            v5 = iconst.i64 1
            v6 = isub v1, v0
            v7 = iconst.i64 {write}
            call fn0(v5, v0, v6, v7)
            v8 = iconst.i64 {exit}
            call fn0(v2, v2, v2, v8)
            trap user1
        }}"
    )
}

/// Calls the function in its first argument with the slots of the call in its second.
fn trampoline(name: &str, signature: &Signature) -> String {
    let (parameters, results) = (2..2 + signature.params.len(), 2 + signature.params.len()..);
    let list =
        |values: &mut dyn Iterator<Item = usize>| values.map(|it| format!("v{it}")).collect::<Vec<_>>().join(", ");
    let offsets = (HEADER_BYTES..).step_by(SLOT_BYTES);
    let mut text = format!("function {name}(i64, i64) system_v {{\nsig0 = {signature}\nblock0(v0: i64, v1: i64):\n");
    for ((value, parameter), offset) in parameters.clone().zip(&signature.params).zip(offsets.clone()) {
        let _ = writeln!(text, "v{value} = load.{} notrap aligned v1+{offset}", parameter.value_type);
    }
    let results = results.take(signature.returns.len());
    let equals = if signature.returns.is_empty() { "" } else { "=" };
    let _ =
        writeln!(text, "{} {equals} call_indirect sig0, v0({})", list(&mut results.clone()), list(&mut { parameters }));
    results.zip(offsets).for_each(|(value, offset)| _ = writeln!(text, "store notrap aligned v{value}, v1+{offset}"));
    text + "return\n}"
}

/// The library function `name`, such as `%CeilF32`, if one x86-64 instruction does its work.
fn library_function(name: &str) -> Option<String> {
    let (operation, ty) =
        name.to_lowercase().strip_prefix('%')?.rsplit_once('f').map(|(a, b)| (a.to_owned(), format!("f{b}")))?;
    let (parameters, operands) = match &operation[..] {
        "ceil" | "floor" | "trunc" | "nearest" => (vec![&ty[..]], "v0"),
        "fma" => (vec![&ty[..]; 3], "v0, v1, v2"),
        _ => return None,
    };
    let values: Vec<_> = parameters.iter().enumerate().map(|(index, ty)| format!("v{index}: {ty}")).collect();
    let (parameters, values) = (parameters.join(", "), values.join(", "));
    Some(format!(
        "function {name}({parameters}) -> {ty} system_v {{\nblock0({values}):\nv3 = {operation} {operands}\nreturn v3\n}}"
    ))
}

#[derive(Default)]
struct Image {
    bytes: Vec<u8>,
    addresses: HashMap<String, u64>,
    /// The offset of each address that is still to be filled in, with its function and addend.
    references: Vec<(usize, String, i64)>,
}

impl Image {
    fn add_bytes(&mut self, name: String, code: &[u8]) -> usize {
        let start = self.bytes.len().next_multiple_of(FUNCTION_ALIGNMENT);
        self.bytes.resize(start, 0);
        self.bytes.extend(code);
        self.addresses.insert(name, CODE + start as u64);
        start
    }

    /// Returns its address. No callee counts as near, so every relocation is an absolute address.
    fn add(&mut self, isa: &OwnedTargetIsa, mut function: Function) -> Result<u64> {
        function.dfg.ext_funcs.values_mut().for_each(|callee| callee.colocated = false);
        let (code, function): (CompiledCode, _) = compile(isa, function)?;
        let start = self.add_bytes(function.name.to_string(), code.code_buffer());
        for relocation in code.buffer.relocs() {
            let (Reloc::Abs8, FinalizedRelocTarget::ExternalName(name)) = (relocation.kind, &relocation.target) else {
                return Err(format!("the runner has no relocation {}", relocation.kind).into());
            };
            let name = match name {
                ExternalName::LibCall(call) => format!("%{call}"),
                other => other.display(Some(&function.params)).to_string(),
            };
            self.references.push((start + relocation.offset as usize, name, relocation.addend));
        }
        Ok(CODE + start as u64)
    }

    fn add_text(&mut self, isa: &OwnedTargetIsa, text: &str) -> Result<u64> {
        self.add(isa, parse_functions(text)?.remove(0))
    }

    fn link(mut self, arch: Arch) -> Result<Vec<u8>> {
        for (offset, name, addend) in std::mem::take(&mut self.references) {
            if !self.addresses.contains_key(&name) {
                let text =
                    library_function(&name).filter(|_| arch == Arch::X64).ok_or(format!("{name} is not defined"))?;
                let mut builder = isa::lookup_by_name("x86_64")?;
                builder.enable("x86-64-v3")?;
                self.add_text(&builder.finish(settings::Flags::new(settings::builder()))?, &text)?;
            }
            let address = self.addresses[&name].wrapping_add_signed(addend);
            self.bytes[offset..][..size_of::<u64>()].copy_from_slice(&address.to_le_bytes());
        }
        Ok(self.bytes)
    }
}

/// Runs each of the `commands`, which has the index of its function.
pub fn check(
    arch: Arch,
    runner: &Runner,
    isa: &OwnedTargetIsa,
    functions: &[Function],
    commands: &[(usize, RunCommand)],
) -> Result<()> {
    let (mut image, (write, exit, syscall)) = (Image::default(), system_calls(arch));
    image.add_bytes("%opsmith_syscall".into(), syscall);
    let entry = image.add_text(isa, &driver(write, exit))?;
    let add = |function: &Function| image.add(isa, function.clone());
    let addresses = share::counted(|| functions.iter().map(add).collect::<Result<Vec<_>>>())?;

    let (mut calls, mut starts, mut trampolines) = (Vec::new(), Vec::new(), HashMap::new());
    for (index, RunCommand::Print(invocation) | RunCommand::Run(invocation, ..)) in commands {
        let signature = &functions[*index].signature;
        if !trampolines.contains_key(signature) {
            trampolines.insert(signature, image.add_text(isa, &trampoline("%opsmith_trampoline", signature))?);
        }
        let start = calls.len() + HEADER_BYTES;
        let end = start + SLOT_BYTES * signature.params.len().max(signature.returns.len());
        calls.extend(
            [trampolines[signature], addresses[*index], CALLS + end as u64].map(u64::to_le_bytes).as_flattened(),
        );
        calls.resize(end, 0);
        invocation
            .args
            .iter()
            .zip(calls[start..].chunks_mut(SLOT_BYTES))
            .for_each(|(it, slot)| it.write_to_slice_le(slot));
        starts.push(start);
    }
    let written = calls.len();
    calls.resize(written + HEADER_BYTES, 0);

    let code = image.link(arch)?;
    let segments = &[Segment::code(CODE, &code), Segment::data(CALLS, &calls)];
    let output = runner.run(&Program { arch, entry, segments }, &[], TIME_LIMIT)?;
    if output.stdout.len() != written {
        return Err(format!("the program ended with the signal {:?}", output.signal).into());
    }
    for ((index, command), start) in commands.iter().zip(starts) {
        let slots = output.stdout[start..].chunks(SLOT_BYTES).zip(&functions[*index].signature.returns);
        let results = slots.map(|(slot, result)| DataValue::read_from_slice_le(slot, result.value_type)).collect();
        if let RunCommand::Run(..) = command {
            command.run(|_, _| Ok(results))?;
        }
    }
    Ok(())
}
