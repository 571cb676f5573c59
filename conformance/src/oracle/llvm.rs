//! LLVM 22: its disassembler in this process, and `llvm-mc` for batches of text.

#![allow(unsafe_code)]

use std::cell::OnceCell;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::fmt::Write as _;
use std::io::{Seek, Write as _};
use std::process::Command;
use std::ptr::{NonNull, null, null_mut};
use std::sync::LazyLock;

use libloading::Library;

use super::consult;
use crate::{ADDRESS, Arch, Reading};

const LIBRARY: &str = "libLLVM.so.22.1";
const ASSEMBLER: &str = "llvm-mc-22";
const HOW_TO_INSTALL: &str = "scripts/test installs it (Debian package llvm-22)";

/// All that do not clash. Zcmp and Zcmt take the encodings of Zcd.
const RISCV_FEATURES: &str = "+m,+a,+f,+d,+q,+c,+v,+b,+h,+zabha,+zacas,+zawrs,+zbc,+zbkb,+zbkc,+zbkx,+zcb,+zcmop,+zfa,\
    +zfbfmin,+zfh,+zicbom,+zicbop,+zicboz,+zicond,+zicsr,+zifencei,+zihintntl,+zihintpause,+zimop,+zk,+zks,+zvbb,\
    +zvbc,+zvfbfmin,+zvfbfwma,+zvfh,+zvkng,+zvksg,+svinval,+smrnmi,+ssctr,+sdext";

/// The features that [`read`] and [`assemble`] turn on.
pub fn all_features(arch: Arch) -> &'static str {
    ["", "+all", RISCV_FEATURES][arch as usize]
}

fn triple(arch: Arch) -> &'static CStr {
    [c"x86_64", c"aarch64", c"riscv64"][arch as usize]
}

type Text = *const c_char;
type Opaque = *mut c_void;

/// The functions of `llvm-c/Disassembler.h`. The library is never unloaded, as this lives in a static.
struct Api {
    create: unsafe extern "C" fn(Text, Text, Text, Opaque, c_int, *const c_void, *const c_void) -> Opaque,
    read: unsafe extern "C" fn(Opaque, *const u8, u64, u64, *mut c_char, usize) -> usize,
    set_options: unsafe extern "C" fn(Opaque, u64) -> c_int,
    dispose: unsafe extern "C" fn(Opaque),
    _library: Library,
}

static API: LazyLock<Result<Api, libloading::Error>> = LazyLock::new(|| {
    // SAFETY: LLVM's initialisers have no preconditions, and each type is that of the function in its C header.
    unsafe {
        let library = Library::new(LIBRARY)?;
        for backend in ["X86", "AArch64", "RISCV"] {
            for part in ["TargetInfo", "TargetMC", "Disassembler"] {
                library.get::<unsafe extern "C" fn()>(format!("LLVMInitialize{backend}{part}").as_str())?();
            }
        }
        Ok(Api {
            create: *library.get("LLVMCreateDisasmCPUFeatures")?,
            read: *library.get("LLVMDisasmInstruction")?,
            set_options: *library.get("LLVMSetDisasmOptions")?,
            dispose: *library.get("LLVMDisasmDispose")?,
            _library: library,
        })
    }
});

/// Whether the library can be loaded.
pub fn is_installed() -> bool {
    API.is_ok()
}

/// A disassembler for one set of features.
pub struct Disassembler {
    api: &'static Api,
    context: NonNull<c_void>,
}

impl Disassembler {
    /// `features` is a list as `-mattr` takes it.
    ///
    /// # Panics
    /// If LLVM is not installed.
    pub fn new(arch: Arch, features: &str) -> Self {
        let api = API.as_ref().unwrap_or_else(|error| panic!("cannot load {LIBRARY}: {error}; {HOW_TO_INSTALL}"));
        let features = CString::new(features).expect("a list of features has no NUL");
        // SAFETY: the strings end in NUL and outlive the call, and the callbacks may be null.
        let context = unsafe {
            (api.create)(triple(arch).as_ptr(), c"".as_ptr(), features.as_ptr(), null_mut(), 0, null(), null())
        };
        Self { api, context: NonNull::new(context).expect("LLVM has this target") }
    }

    /// One for x86-64 that prints Intel syntax.
    pub fn intel() -> Self {
        /// `LLVMDisassembler_Option_AsmPrinterVariant`
        const OTHER_SYNTAX: u64 = 4;
        let disassembler = Self::new(Arch::X64, all_features(Arch::X64));
        // SAFETY: the context is live.
        let is_set = unsafe { (disassembler.api.set_options)(disassembler.context.as_ptr(), OTHER_SYNTAX) };
        assert_eq!(is_set, 1, "LLVM has Intel syntax");
        disassembler
    }

    /// The first instruction of `code`.
    pub fn read(&self, code: &[u8]) -> Option<Reading> {
        let mut text = [0_u8; 512];
        let (context, room) = (self.context.as_ptr(), text.len());
        let len = consult(|| {
            // SAFETY: the context is live and on its own thread. LLVM only reads `code`, and keeps to both lengths.
            unsafe {
                (self.api.read)(context, code.as_ptr(), code.len() as u64, ADDRESS, text.as_mut_ptr().cast(), room)
            }
        });
        let text = CStr::from_bytes_until_nul(&text).expect("LLVM ends the text");
        let first = (len != 0).then(|| Reading::new(len, &[text.to_bytes()]))?;
        // LLVM takes x86's leading `lock` for an instruction of its own.
        if first.text == "lock" {
            return self.read(&code[len..]).map(|rest| Reading::new(len + rest.len, &[b"lock", rest.text.as_bytes()]));
        }
        Some(first)
    }
}

impl Drop for Disassembler {
    fn drop(&mut self) {
        // SAFETY: the context came from `create` and is not used again.
        unsafe { (self.api.dispose)(self.context.as_ptr()) }
    }
}

/// The first instruction of `code`, with [`all_features`].
pub fn read(arch: Arch, code: &[u8]) -> Option<Reading> {
    thread_local!(static DISASSEMBLERS: [OnceCell<Disassembler>; 3] = const { [const { OnceCell::new() }; 3] });
    DISASSEMBLERS.with(|all| all[arch as usize].get_or_init(|| Disassembler::new(arch, all_features(arch))).read(code))
}

/// As [`assemble_with`], with [`all_features`].
pub fn assemble(arch: Arch, lines: &[impl AsRef<str>]) -> Vec<Result<Vec<u8>, String>> {
    assemble_with(arch, all_features(arch), lines)
}

/// Each line's bytes, or why there are none: LLVM refuses it, warns of it, or leaves a field to the linker.
///
/// # Panics
/// If LLVM is not installed, or crashes.
pub fn assemble_with(arch: Arch, features: &str, lines: &[impl AsRef<str>]) -> Vec<Result<Vec<u8>, String>> {
    let mut source = String::new();
    for (index, line) in lines.iter().enumerate() {
        assert!(!line.as_ref().contains('\n'), "a case is one line");
        // The labels keep the output in step when a line is refused. The nop takes what LLVM says of the
        // instruction after a `movprfx`.
        writeln!(source, "case{index}: {}\nend{index}: nop", line.as_ref()).expect("a string takes any text");
    }
    let (listing, messages) = run_assembler(arch, features, &source)
        .unwrap_or_else(|error| panic!("cannot run {ASSEMBLER}: {error}; {HOW_TO_INSTALL}"));

    let mut results = vec![Ok(Vec::new()); lines.len()];
    let (mut current, mut seen) = (None, 0);
    for line in listing.lines() {
        if let Some(index) = line.strip_prefix("case").and_then(|rest| rest.strip_suffix(':')?.parse::<usize>().ok()) {
            (current, seen) = (Some(index), seen + 1);
        } else if line.starts_with("end") {
            current = None;
        } else if let (Some(index), Some((_, list))) = (current, line.split_once("encoding: [")) {
            let list = list.trim_end().trim_end_matches(']').split(',');
            let bytes: Option<Vec<u8>> =
                list.map(|byte| u8::from_str_radix(byte.strip_prefix("0x")?, 16).ok()).collect();
            match (&mut results[index], bytes) {
                (Ok(code), Some(bytes)) => code.extend(bytes),
                (result, _) => *result = Err("a field is left to the linker".to_owned()),
            }
        }
    }
    assert_eq!(seen, lines.len(), "{ASSEMBLER} stopped early:\n{messages}");
    for message in messages.lines().filter_map(|line| line.strip_prefix("<stdin>:")) {
        if let [line, _column, text] = message.splitn(3, ':').collect::<Vec<_>>()[..]
            && let Ok(line) = line.parse::<usize>()
            && line % 2 == 1
            && !text.starts_with(" note")
        {
            results[line / 2] = Err(text.trim().to_owned());
        }
    }
    results
}

fn run_assembler(arch: Arch, features: &str, source: &str) -> std::io::Result<(String, String)> {
    let mut input = tempfile::tempfile()?;
    input.write_all(source.as_bytes())?;
    input.rewind()?;
    let output = Command::new(ASSEMBLER)
        .args([&format!("-triple={}", triple(arch).to_string_lossy()), &format!("-mattr={features}"), "-show-encoding"])
        .stdin(input)
        .output()?;
    Ok((String::from_utf8_lossy(&output.stdout).into(), String::from_utf8_lossy(&output.stderr).into()))
}
