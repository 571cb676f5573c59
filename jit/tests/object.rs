//! Object files, made through the library.

use opsmith_core::{Binding, Buffer, Code, Fixup, FixupKind, Sink, Symbol, Visibility};
use opsmith_jit::{Machine, ObjectFile};

fn function(name: &str) -> Code {
    let mut buffer = Buffer::new();
    buffer.begin_function(name).unwrap();
    buffer.data(&[0; 4]).unwrap();
    buffer.end_function().unwrap();
    buffer.finish().unwrap()
}

#[test]
fn refused_code_leaves_the_file_as_it_was() {
    let mut file = ObjectFile::new(Machine::RV64GC);
    file.add(&function("f")).unwrap();
    let (mut foreign, mut short) = (Buffer::new(), Buffer::new());
    foreign.address(Symbol::new(9).unwrap(), 0).unwrap();
    let target = file.symbol("f").unwrap().into();
    short.annotate(None, Some(Fixup { offset: 0, kind: &FixupKind::RELATIVE_8, target, addend: 0 })).unwrap();
    short.append(&[0]);
    let before = file.to_bytes().unwrap();
    for (code, reason) in [
        (function("f"), "function \"f\" is defined twice"),
        (function("a\0b"), "\"a\\0b\" cannot be the name of a symbol"),
        (foreign.finish().unwrap(), "the symbol at offset 0 is not one of this file's"),
        (short.finish().unwrap(), "ELF has no relocation for the 8-bit distance to \"f\" at offset 0"),
    ] {
        assert_eq!(file.add(&code).unwrap_err().to_string(), reason);
        assert_eq!(file.to_bytes().unwrap(), before);
    }
    let twice = file.add(&function("f")).unwrap_err();
    assert!(matches!(twice.kind(), opsmith_core::ErrorKind::DuplicateFunction { name } if name == "f"));
    file.set_linkage("g", Binding::Local, Visibility::Default).unwrap();
    assert_eq!(file.to_bytes().unwrap_err().to_string(), "symbol \"g\" is local but never defined");
}

#[test]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
fn an_object_links_with_cc_and_runs() -> Result<(), Box<dyn std::error::Error>> {
    use std::{fs, process::Command};

    use opsmith_core::UnwindStep;
    use opsmith_x64::{Assembler, forms::*, mem, registers::*};

    let mut file = ObjectFile::new(Machine::X64);
    let mut a = Assembler::new();
    let text = a.constant(b"hello\0", 1)?;
    a.begin_function("greet")?;
    a.emit(leaq_rm::new(RDI, mem(text)))?;
    a.emit(jmp_d32::new(file.symbol("puts")?))?;
    a.end_function()?;
    file.add(&a.finish()?)?;
    file.set_linkage("greet", Binding::Local, Visibility::Default)?;

    let mut a = Assembler::new();
    a.begin_function("generated")?;
    a.emit(pushq_o::new(RAX))?;
    a.unwind(UnwindStep::CfaOffset(16));
    a.emit(callq_d32::new(file.symbol("greet")?))?;
    a.emit(callq_d32::new(file.symbol("depth")?))?;
    a.emit(addl_mr::new(mem(file.symbol("total")?), EAX))?;
    a.emit(popq_o::new(RAX))?;
    a.emit(retq_zo::new())?;
    a.end_function()?;
    file.add(&a.finish()?)?;

    let main = "#include <execinfo.h>
        int total; void generated(void);
        int depth(void) { void *frames[32]; return backtrace(frames, 32); }
        int main(void) { total = 40 - depth(); generated(); return total; }";
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("main.c"), main)?;
    fs::write(folder.path().join("code.o"), file.to_bytes()?)?;
    let linked = Command::new("cc").args(["-Wl,--fatal-warnings", "main.c", "code.o"]).current_dir(&folder).output()?;
    assert!(linked.status.success(), "{}", String::from_utf8_lossy(&linked.stderr));
    let run = Command::new(folder.path().join("a.out")).output()?;
    // The backtrace is whole, and one frame deeper.
    assert_eq!((run.status.code(), &run.stdout[..]), (Some(41), &b"hello\n"[..]));
    Ok(())
}

#[test]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
fn sections_groups_tables_and_notes_reach_the_program() -> Result<(), Box<dyn std::error::Error>> {
    use std::fs;
    use std::process::Command;

    use opsmith_jit::{DataObject, Section};
    use opsmith_x64::Assembler;
    use opsmith_x64::forms::*;
    use opsmith_x64::registers::EAX;

    let returning = |name: &str, value: u32| {
        let mut a = Assembler::new();
        a.begin_function(name)?;
        a.emit(movl_oi::new(EAX, value))?;
        a.emit(retq_zo::new())?;
        a.end_function()?;
        a.finish()
    };
    let folder = tempfile::tempdir()?;
    // Both files define `shared`, which only their group allows, and the same constant and common symbol.
    for (index, name) in [(0, "a"), (1, "b")] {
        let mut file = ObjectFile::new(Machine::X64);
        file.add(&returning(&format!("before_{name}"), 1 + index)?)?;
        file.add_section(".text.shared", Section::CODE.in_group("shared"))?;
        file.add_to(".text.shared", &returning("shared", 30)?)?;
        file.add(&returning(&format!("after_{name}"), 10 + index)?)?;
        let entries = [file.symbol(&format!("after_{name}"))?, file.symbol("shared")?, file.symbol("before_b")?];
        file.add_table(&format!("table_{name}"), &entries)?;
        file.add_section(".rodata.cst8", Section::READ_ONLY.merged(8))?;
        let section = Some(".rodata.cst8".into());
        file.add_data(
            &format!("pi_{name}"),
            DataObject { bytes: vec![3; 8], alignment: 8, section, ..Default::default() },
        )?;
        file.add_common("counter", 4, 4)?;
        file.add_note(".note.test", "Opsmith", 7, b"noted")?;
        assert!(file.add_to(".rodata.cst8", &returning("f", 0)?).is_err());
        assert!(file.add_section(".text.shared", Section::DATA).is_err());
        fs::write(folder.path().join(format!("{name}.o")), file.to_bytes()?)?;
    }
    let main = "extern const int table_a[]; extern const char pi_a[], pi_b[]; extern int counter;
        static int entry(int n) { return ((int (*)(void))((const char *)table_a + table_a[n]))(); }
        int main(void) { const char *volatile pi = pi_a; return entry(0) + entry(1) + entry(2) + (pi == pi_b) + counter++; }";
    fs::write(folder.path().join("main.c"), main)?;
    let linked =
        Command::new("cc").args(["-Wl,--fatal-warnings", "main.c", "a.o", "b.o"]).current_dir(&folder).output()?;
    assert!(linked.status.success(), "{}", String::from_utf8_lossy(&linked.stderr));
    assert_eq!(Command::new(folder.path().join("a.out")).status()?.code(), Some(10 + 30 + 2 + 1));
    let note = b"\x08\0\0\0\x05\0\0\0\x07\0\0\0Opsmith\0noted\0\0\0";
    assert!(fs::read(folder.path().join("a.out"))?.windows(note.len()).any(|window| window == note));
    Ok(())
}
