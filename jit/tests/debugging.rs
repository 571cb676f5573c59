//! What unwinders and profilers learn about loaded code.

#![cfg(all(target_arch = "x86_64", target_os = "linux"))]
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks)]

use std::backtrace::Backtrace;
use std::{fs, panic};

use opsmith_core::UnwindStep;
use opsmith_jit::{CodeHeap, Executable, PerfMap};
use opsmith_x64::{forms::*, registers::*, *};

type Callback = extern "C-unwind" fn(&mut String);
type Caller = extern "C-unwind" fn(*mut String, Callback);

/// Functions with ever larger frames, of which each calls the next and the last calls back.
fn chain(names: &[&str]) -> Code {
    let mut a = Assembler::new();
    for (index, name) in names.iter().enumerate() {
        let (size, next) = (160 * index as i32, a.label());
        a.begin_function(name).unwrap();
        a.emit(pushq_o::new(RBX)).unwrap();
        a.unwind(UnwindStep::CfaOffset(16));
        a.unwind(UnwindStep::Saved { register: 3, offset: -16 });
        a.emit(leaq_rm::new(RSP, RSP - size)).unwrap();
        a.unwind(UnwindStep::CfaOffset(16 + size));
        a.emit(xorl_mr::new(EBX, EBX)).unwrap();
        if index + 1 < names.len() { a.emit(callq_d32::new(next)) } else { a.emit(callq_m::new(RSI)) }.unwrap();
        a.emit(leaq_rm::new(RSP, RSP + size)).unwrap();
        a.emit(popq_o::new(RBX)).unwrap();
        a.emit(retq_zo::new()).unwrap();
        a.end_function().unwrap();
        a.bind(next).unwrap();
    }
    a.finish().unwrap()
}

#[inline(never)]
fn the_rust_caller(executable: &Executable, callback: Callback) -> String {
    let mut text = String::new();
    unsafe { executable.entry::<Caller>() }.call(&mut text, callback);
    text
}

#[test]
fn backtraces_and_panics_pass_through_generated_frames() {
    extern "C-unwind" fn trace(text: &mut String) {
        *text = Backtrace::force_capture().to_string();
    }
    extern "C-unwind" fn fail(_: &mut String) {
        panic::resume_unwind(Box::new(7_u8));
    }
    let heap = CodeHeap::new();
    // Each round's code takes the place of the last one's, with other frames.
    for names in [&["a", "b", "c"][..], &["a"], &["a", "b"]] {
        for executable in [heap.add(chain(names)).unwrap(), Executable::new(chain(names)).unwrap()] {
            assert!(the_rust_caller(&executable, trace).contains("the_rust_caller"));
            let caught = panic::catch_unwind(|| the_rust_caller(&executable, fail));
            assert_eq!(caught.unwrap_err().downcast_ref(), Some(&7_u8));
        }
    }
}

#[test]
fn the_unwinder_forgets_dropped_code() {
    unsafe extern "C" {
        fn _Unwind_Find_FDE(address: *const u8, bases: *mut [usize; 3]) -> *const u8;
    }
    let heap = CodeHeap::new();
    let executable = heap.add(chain(&["a", "b", "c"])).unwrap();
    let inside =
        [0, 1, 2].map(|index| &raw const executable.bytes()[executable.code().functions()[index].range.start + 1]);
    let known = || inside.map(|address| !unsafe { _Unwind_Find_FDE(address, &mut [0; 3]) }.is_null());
    assert_eq!(known(), [true; 3]);
    drop(executable);
    assert_eq!(known(), [false; 3]);
}

#[test]
fn steps_that_cannot_work_are_refused() {
    let refusal = |is_in_function: bool| {
        let mut a = Assembler::new();
        is_in_function.then(|| a.begin_function("f").unwrap());
        a.emit(retq_zo::new()).unwrap();
        a.unwind(UnwindStep::RestoreState);
        is_in_function.then(|| a.end_function().unwrap());
        Executable::new(a.finish().unwrap()).unwrap_err().to_string()
    };
    assert_eq!(refusal(false), "`.cfi_restore_state` at offset 1 lies in no function");
    assert_eq!(refusal(true), "function \"f\" restores a state it never remembered");
}

#[test]
fn a_perf_map_has_one_line_for_each_function_whatever_its_name() {
    let folder = tempfile::tempdir().unwrap();
    let (path, link) = (folder.path().join("map"), folder.path().join("link"));
    fs::write(&path, "1 1 earlier\n").unwrap();
    let executable = Executable::new(chain(&["gemm 4×8", "a\n1 2 b\r\u{2028}"])).unwrap();
    PerfMap::at(&path).unwrap().add(&executable).unwrap();
    let (start, [first, second]) = (executable.bytes().as_ptr().addr(), [1 + 4 + 2 + 5 + 4 + 2, 1 + 8 + 2 + 2 + 8 + 2]);
    let expected =
        format!("1 1 earlier\n{start:x} {first:x} gemm 4×8\n{:x} {second:x} a\\n1 2 b\\r\\u{{2028}}\n", start + first);
    assert_eq!(fs::read_to_string(&path).unwrap(), expected);

    std::os::unix::fs::symlink(&path, &link).unwrap();
    assert!(PerfMap::at(&link).is_err());
}
