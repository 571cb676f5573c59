//! Both modules, with data that points to functions and to other data, and with imports.

#![cfg(all(target_arch = "x86_64", target_os = "linux"))]
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks, clippy::result_large_err)]

use std::process::Command;

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, InstBuilder, MemFlagsData, Signature, Value};
use cranelift_codegen::isa::{self, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_module::*;
use opsmith_module::*;

fn isa(triple: &str, is_pic: bool) -> OwnedTargetIsa {
    let mut flags = settings::builder();
    flags.set("is_pic", &is_pic.to_string()).unwrap();
    isa::lookup_by_name(triple).unwrap().finish(settings::Flags::new(flags)).unwrap()
}

fn jit() -> JITBuilder {
    JITBuilder::with_isa(isa("x86_64-unknown-linux-gnu", false), default_libcall_names())
}

fn signature(module: &dyn Module) -> Signature {
    Signature { params: vec![AbiParam::new(I64)], returns: vec![AbiParam::new(I64)], ..module.make_signature() }
}

fn declare(module: &mut dyn Module, name: &str, linkage: Linkage) -> FuncId {
    module.declare_function(name, linkage, &signature(module)).unwrap()
}

fn define(
    module: &mut dyn Module,
    id: FuncId,
    body: impl FnOnce(&mut dyn Module, &mut FunctionBuilder<'_>, Value) -> Value,
) -> Result<(), String> {
    let (mut ctx, mut scratch) = (module.make_context(), FunctionBuilderContext::new());
    ctx.func.signature = signature(module);
    let mut builder = FunctionBuilder::new(&mut ctx.func, &mut scratch);
    let entry = builder.create_block();
    let argument = builder.append_block_param(entry, I64);
    builder.switch_to_block(entry);
    let result = body(module, &mut builder, argument);
    builder.ins().return_(&[result]);
    builder.seal_all_blocks();
    builder.finalize(module.target_config());
    module.define_function(id, &mut ctx).map_err(|error| error.to_string())
}

fn calling(callee: FuncId) -> impl FnOnce(&mut dyn Module, &mut FunctionBuilder<'_>, Value) -> Value {
    move |module, b, argument| {
        let callee = module.declare_func_in_func(callee, b.func);
        let call = b.ins().call(callee, &[argument]);
        b.inst_results(call)[0]
    }
}

fn call(module: &JITModule, id: FuncId, argument: i64) -> i64 {
    (unsafe { std::mem::transmute::<*const u8, extern "C" fn(i64) -> i64>(module.get_finalized_function(id)) })(
        argument,
    )
}

/// `entry(x)` adds `outer(twice(outer(x))) + outside[1] + primes[2]` to a total that starts at zero, and gives that. The
/// functions and the primes are reached through a table, except for the second `outer`, whose address is taken.
fn program(module: &mut dyn Module) -> FuncId {
    let [twice, outer, entry] = [("twice", Linkage::Local), ("outer", Linkage::Import), ("entry", Linkage::Export)]
        .map(|(name, linkage)| declare(module, name, linkage));
    let outside = module.declare_data("outside", Linkage::Import, false, false).unwrap();
    let total = module.declare_data("total", Linkage::Hidden, true, false).unwrap();
    let [table, primes] = [(); 2].map(|()| module.declare_anonymous_data(false, false).unwrap());
    let mut descriptions = [(); 3].map(|()| DataDescription::new());
    descriptions[0].define_zeroinit(24);
    for (offset, function) in [(0, outer), (8, twice)] {
        let function = module.declare_func_in_data(function, &mut descriptions[0]);
        descriptions[0].write_function_addr(offset, function);
    }
    let global = module.declare_data_in_data(primes, &mut descriptions[0]);
    descriptions[0].write_data_addr(16, global, 16);
    descriptions[1].define([2_u64, 3, 5].map(u64::to_le_bytes).concat().into());
    descriptions[1].set_custom_section("primes");
    descriptions[2].define_zeroinit(8);
    descriptions[2].set_align(4096);
    [table, primes, total].into_iter().zip(&descriptions).for_each(|(id, it)| module.define_data(id, it).unwrap());

    let body = |module: &mut dyn Module, b: &mut FunctionBuilder<'_>, mut value| {
        let [table, outside, total] = [table, outside, total].map(|id| {
            let global = module.declare_data_in_func(id, b.func);
            b.ins().symbol_value(I64, global)
        });
        let (flags, signature) = (MemFlagsData::trusted(), b.import_signature(signature(module)));
        let [first, second, prime] = [0, 8, 16].map(|offset| b.ins().load(I64, flags, table, offset));
        let outer = module.declare_func_in_func(outer, b.func);
        for callee in [first, second, b.ins().func_addr(I64, outer)] {
            let call = b.ins().call_indirect(signature, callee, &[value]);
            value = b.inst_results(call)[0];
        }
        for (base, offset) in [(outside, 8), (prime, 0), (total, 0)] {
            let more = b.ins().load(I64, flags, base, offset);
            value = b.ins().iadd(value, more);
        }
        b.ins().store(flags, value, total, 0);
        value
    };
    define(module, entry, body).unwrap();
    define(module, twice, |_, b, value| b.ins().iadd(value, value)).unwrap();
    entry
}

/// With `outer(x) = x + 100` and `outside[1] = 1000`, for the arguments 1 and 2.
const EXPECTED: [i64; 2] = [1307, 1307 + 1309];

#[test]
fn the_program_runs_in_process() {
    static OUTSIDE: [i64; 2] = [0, 1000];
    extern "C" fn outer(value: i64) -> i64 {
        value + 100
    }
    let mut builder = jit();
    builder.symbol("outer", outer as *const u8);
    builder.symbol_lookup_fn(Box::new(|name| (name == "outside").then_some(OUTSIDE.as_ptr().cast())));
    let mut module = JITModule::new(builder);
    let entry = program(&mut module);
    module.finalize_definitions().unwrap();
    assert_eq!([1, 2].map(|argument| call(&module, entry, argument)), EXPECTED);
    let Some(FuncOrDataId::Data(total)) = module.get_name("total") else { panic!() };
    let (address, size) = module.get_finalized_data(total);
    assert_eq!((address.addr() % 4096, size, unsafe { *address.cast::<i64>() }), (0, 8, EXPECTED[1]));
    let found = module.heap().find(module.get_finalized_function(entry)).unwrap();
    assert_eq!(found.function().unwrap().name, "entry");
    assert!(module.compiled_code(entry).unwrap().code().bytes().ends_with(&[0xC3]));
}

fn link_and_run(triple: &str, commands: &str) {
    let mut module = ObjectModule::new(ObjectBuilder::new(isa(triple, true), "p", default_libcall_names()).unwrap());
    program(&mut module);
    let c = format!(
        "long outside[] = {{0, 1000}}, entry(long); long outer(long x) {{ return x + 100; }}
        int main(void) {{ return entry(1) != {} || entry(2) != {}; }}
        #ifndef __x86_64__
        void _start(void) {{ if (main()) __builtin_trap();
        #ifdef __riscv\n asm(\"li a0, 0; li a7, 93; ecall\");\n#else\n asm(\"mov x0, 0; mov x8, 93; svc 0\");\n#endif
        }}\n#endif\n",
        EXPECTED[0], EXPECTED[1]
    );
    run_with(module, &c, commands);
}

fn run_with(module: ObjectModule, c: &str, commands: &str) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("p.o"), module.finish().emit().unwrap()).unwrap();
    std::fs::write(folder.path().join("main.c"), c).unwrap();
    let output = Command::new("sh").args(["-c", commands]).current_dir(&folder).output().unwrap();
    assert!(output.status.success(), "{commands}: {output:?}");
}

#[test]
fn the_program_links_into_a_shared_library_without_text_relocations() {
    link_and_run("x86_64-unknown-linux-gnu", "cc -shared -Wl,-z,text -o libp.so p.o && cc main.c ./libp.so && ./a.out");
}

#[test]
#[ignore = "needs clang-22, lld-22 and qemu-user"]
fn the_program_runs_on_the_other_instruction_sets() {
    for arch in ["aarch64", "riscv64"] {
        let compile = format!("clang-22 --target={arch}-linux-gnu -c main.c && ld.lld-22 -o main main.o p.o");
        link_and_run(&format!("{arch}-unknown-linux-gnu"), &format!("{compile} && qemu-{arch} main"));
    }
}

#[test]
fn what_is_missing_is_named_and_can_still_be_defined() {
    let mut module = JITModule::new(jit());
    let [first, second, third] = ["first", "second", "third"].map(|name| declare(&mut module, name, Linkage::Local));
    let [absolute, absent] = ["labs", "no_such_function"].map(|name| declare(&mut module, name, Linkage::Import));
    define(&mut module, second, calling(first)).unwrap();
    assert!(module.finalize_definitions().unwrap_err().to_string().contains("\"first\" is used"));
    define(&mut module, first, calling(absolute)).unwrap();
    module.finalize_definitions().unwrap();
    assert_eq!(call(&module, second, -5), 5);

    assert!(define(&mut module, first, calling(first)).unwrap_err().contains("Duplicate definition"));
    assert!(define(&mut module, absent, calling(first)).unwrap_err().contains("declared as an import"));
    define(&mut module, third, calling(absent)).unwrap();
    assert!(module.finalize_definitions().unwrap_err().to_string().contains("no_such_function"));
    assert!(module.declare_data("t", Linkage::Local, true, true).unwrap_err().to_string().contains("thread-local"));

    let builder = |triple| ObjectBuilder::new(isa(triple, true), "p", default_libcall_names());
    assert!(builder("x86_64-apple-darwin").err().unwrap().to_string().contains("macho"));
    let mut object = ObjectModule::new(builder("x86_64-unknown-linux-gnu").unwrap());
    declare(&mut object, "forgotten", Linkage::Export);
    assert!(object.finish().emit().unwrap_err().to_string().contains("forgotten"));
}

#[test]
fn given_bytes_are_relocated_to_code_that_was_loaded_earlier() {
    let mut module = JITModule::new(jit());
    let [twice, jump] = ["twice", "jump"].map(|name| declare(&mut module, name, Linkage::Local));
    define(&mut module, twice, |_, b, value| b.ins().iadd(value, value)).unwrap();
    module.finalize_definitions().unwrap();
    let reloc = |offset| [ModuleReloc { offset, kind: Reloc::X86CallPCRel4, name: twice.into(), addend: -4 }];
    assert!(module.define_function_bytes(jump, 16, &[0xE9, 0, 0, 0, 0], &reloc(2)).is_err());
    module.define_function_bytes(jump, 64, &[0xE9, 0, 0, 0, 0], &reloc(1)).unwrap();
    module.finalize_definitions().unwrap();
    assert_eq!((call(&module, jump, 21), module.get_finalized_function(jump).addr() % 64), (42, 0));
    unsafe { module.free_memory() };
}

/// `bump(x)` adds `x` to a variable of its own that starts at 40, to one that starts at zero and to one of the C program.
/// It gives their sum.
fn thread_locals(triple: &str, commands: &str) {
    let mut module = ObjectModule::new(ObjectBuilder::new(isa(triple, true), "p", default_libcall_names()).unwrap());
    let variables = [("forty", Linkage::Local), ("zero", Linkage::Export), ("theirs", Linkage::Import)]
        .map(|(name, linkage)| module.declare_data(name, linkage, true, true).unwrap());
    let mut descriptions = [(); 2].map(|()| DataDescription::new());
    descriptions[0].define(40_u64.to_le_bytes().into());
    descriptions[1].define_zeroinit(8);
    variables.into_iter().zip(&descriptions).for_each(|(id, it)| module.define_data(id, it).unwrap());
    let bump = declare(&mut module, "bump", Linkage::Export);
    let body = |module: &mut dyn Module, b: &mut FunctionBuilder<'_>, step| {
        let zero = b.ins().iconst(I64, 0);
        variables.into_iter().fold(zero, |sum, id| {
            let global = module.declare_data_in_func(id, b.func);
            let (address, flags) = (b.ins().tls_value(I64, global), MemFlagsData::trusted());
            let old = b.ins().load(I64, flags, address, 0);
            let new = b.ins().iadd(old, step);
            b.ins().store(flags, new, address, 0);
            b.ins().iadd(sum, new)
        })
    };
    define(&mut module, bump, body).unwrap();
    let c = "#include <pthread.h>
        __thread long theirs = 500; extern __thread long zero; long bump(long);
        void *other(void *unused) { return (void *) bump(2); }
        int main(void) {
            pthread_t thread; void *result;
            if (bump(1) != 543) return 1;
            pthread_create(&thread, 0, other, 0), pthread_join(thread, &result);
            return (long) result != 546 || bump(10) != 573 || zero != 11 || theirs != 511;
        }";
    run_with(module, c, commands);
}

#[test]
fn each_thread_has_its_own_variables_in_a_program_and_in_a_library() {
    let library = "cc -shared -Wl,-z,text -o libp.so p.o && cc -pthread main.c ./libp.so && ./a.out";
    thread_locals("x86_64-unknown-linux-gnu", &format!("cc -pthread main.c p.o && ./a.out && {library}"));
}

#[test]
#[ignore = "needs clang-22, lld-22, qemu-user and the other C libraries"]
fn each_thread_has_its_own_variables_on_the_other_instruction_sets() {
    for arch in ["aarch64", "riscv64"] {
        let cc = format!("clang-22 --target={arch}-linux-gnu -fuse-ld=lld -pthread");
        let run = format!("qemu-{arch} -L /usr/{arch}-linux-gnu a.out");
        let library = format!("{cc} -shared -o libp.so p.o && {cc} main.c ./libp.so && {run}");
        thread_locals(&format!("{arch}-unknown-linux-gnu"), &format!("{cc} main.c p.o && {run} && {library}"));
    }
}
