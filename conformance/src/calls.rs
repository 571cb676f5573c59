//! Compiles and runs calls of the mnemonic builders, as a user's program would.
//!
//! Only the compiler can choose among a builder's impls, so a sweep has to be source code. It is written when the test
//! runs, and linked to an assembler that Cargo builds for it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;
use std::{env, fs};

use crate::Arch;

/// Compile time grows faster than a function's length, so the calls are split among short functions.
const CALLS_PER_FUNCTION: usize = 50;

/// A mnemonic and the Rust text of its operands. `l` is a label at the start of the code.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    /// The method's name, without the number of operands.
    pub mnemonic: String,
    /// Rust expressions.
    pub operands: Vec<String>,
}

/// The text of each call, by the documented naming rule. The method with the fewest operands has the bare mnemonic,
/// unless `plain` gives another count. The other methods end in their number of operands.
pub fn spell<'a>(calls: impl Iterator<Item = &'a Call> + Clone, plain: &[(&str, usize)]) -> Vec<String> {
    let mut fewest = HashMap::new();
    for Call { mnemonic, operands } in calls.clone() {
        let least = fewest.entry(mnemonic.as_str()).or_insert(usize::MAX);
        *least = operands.len().min(*least);
    }
    fewest.extend(plain.iter().copied());
    let text = |Call { mnemonic, operands }: &Call| {
        let ending =
            if fewest[mnemonic.as_str()] == operands.len() { String::new() } else { format!("_{}", operands.len()) };
        format!("r#{mnemonic}{ending}({})", operands.join(", "))
    };
    calls.map(text).collect()
}

/// An integer as a user would write it: without a suffix if it can be.
pub fn integer(text: &str) -> Option<String> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let value =
        sign * digits.strip_prefix("0x").map_or(digits.parse().ok(), |hex| i128::from_str_radix(hex, 16).ok())?;
    let suffix = if i32::try_from(value).is_ok() {
        ""
    } else if value < 0 {
        "_i64"
    } else {
        "_u64"
    };
    Some(format!("{value}{suffix}"))
}

/// What each call appends to each of `assemblers`, which are Rust expressions, or its error.
///
/// In a release build, where each call has its own copy of the encoder, the program is optimised too.
///
/// # Panics
/// If the program does not compile, or fails.
pub fn run<const N: usize>(
    arch: Arch,
    assemblers: [&str; N],
    calls: &[impl AsRef<str>],
) -> Vec<[Result<Vec<u8>, String>; N]> {
    let functions = calls.chunks(CALLS_PER_FUNCTION).enumerate().map(|(index, calls)| {
        let body: String = calls.iter().map(|call| format!("show(a.{}, a, new);\n", call.as_ref())).collect();
        format!("fn f{index}(a: &mut Assembler, l: Label, new: New) {{\n{body}}}\n")
    });
    let names: String = (0..functions.len()).map(|index| format!("f{index}, ")).collect();
    let source = format!(
        "type New = fn() -> Assembler;
        fn fresh(new: New) -> Assembler {{ let mut a = new(); let l = a.label(); a.bind(l).unwrap(); a }}
        #[inline(never)]
        fn show(result: Result<(), Error>, a: &mut Assembler, new: New) {{
            let code = std::mem::replace(a, fresh(new)).finish();
            assert!(result.is_ok() || code.as_ref().unwrap().bytes().is_empty(), \"{{result:?}} left bytes behind\");
            match result.and(code) {{
                Ok(code) => println!(\"{{:?}}\", code.bytes()),
                Err(error) => println!(\"!{{error}}\"),
            }}
        }}
        {}
        static FUNCTIONS: &[fn(&mut Assembler, Label, New)] = &[{names}];
        fn main() {{
            for new in [{}] {{
                FUNCTIONS.iter().for_each(|function| function(&mut fresh(new), Label::new(0).unwrap(), new));
            }}
        }}",
        functions.collect::<String>(),
        assemblers.map(|assembler| format!("(|| {assembler}) as New")).join(", "),
    );
    let folder = tempfile::tempdir().expect("there is a folder for temporary files");
    let optimisation = if cfg!(debug_assertions) { "-Copt-level=0" } else { "-Copt-level=3" };
    let compiled = compile(arch, &source, folder.path(), &[optimisation, "--error-format=short"]);
    let messages = String::from_utf8_lossy(&compiled.stderr);
    let quoted = messages.lines().take(60).map(|line| {
        let call = line_of(line).and_then(|number| source.lines().nth(number));
        format!("{}\n    {line}\n", call.unwrap_or_default())
    });
    assert!(compiled.status.success(), "the calls do not compile:\n{}", quoted.collect::<String>());

    let output = Command::new(folder.path().join("calls")).output().expect("the program starts");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let read = |line: &str| match line.strip_prefix('!') {
        Some(error) => Err(error.to_owned()),
        None => Ok(line.split(['[', ',', ' ', ']']).filter_map(|byte| byte.parse().ok()).collect()),
    };
    let outcomes: Vec<_> = String::from_utf8_lossy(&output.stdout).lines().map(read).collect();
    assert_eq!(outcomes.len(), N * calls.len());
    (0..calls.len()).map(|call| std::array::from_fn(|index| outcomes[index * calls.len() + call].clone())).collect()
}

/// The headline of the compiler's first error for each call, or `None` if it compiles.
pub fn refusals(arch: Arch, calls: &[impl AsRef<str>]) -> Vec<Option<String>> {
    let function = |(index, call): (usize, &str)| format!("fn f{index}(a: &mut Assembler, l: Label) {{ a.{call}; }}\n");
    let source: String = calls.iter().map(AsRef::as_ref).enumerate().map(function).collect();
    let folder = tempfile::tempdir().expect("there is a folder for temporary files");
    let compiled =
        compile(arch, &(source + "fn main() {}"), folder.path(), &["--emit=metadata", "--error-format=short"]);
    let mut errors = BTreeMap::new();
    for line in String::from_utf8_lossy(&compiled.stderr).lines() {
        if let Some((number, (_, message))) = line_of(line).zip(line.split_once("]: ")) {
            errors.entry(number).or_insert_with(|| without_paths(message));
        }
    }
    (0..calls.len()).map(|number| errors.remove(&number)).collect()
}

/// The compiler gives a type its path if the name is not unique.
fn without_paths(message: &str) -> String {
    let is_name = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let (start, last) = message.rsplit_once("::").unwrap_or(("", message));
    start.split("::").map(|part| part.trim_end_matches(is_name)).chain([last]).collect()
}

/// The index of the line that a message is about.
fn line_of(message: &str) -> Option<usize> {
    message.split_once("calls.rs:")?.1.split(':').next()?.parse::<usize>().ok()?.checked_sub(1)
}

fn compile(arch: Arch, source: &str, folder: &Path, options: &[&str]) -> Output {
    let name = ["opsmith_x64", "opsmith_aarch64", "opsmith_riscv"][arch as usize];
    let header = format!("#![allow(unused)] use {name}::{{registers::*, *}}; ");
    fs::write(folder.join("calls.rs"), header + source).expect("the folder takes a file");
    let files = || LIBRARIES.values().flatten();
    let library = LIBRARIES[name].iter().find(|file| file.extension() == Some("rlib".as_ref())).expect("it is built");
    let folders: BTreeSet<_> = files().filter_map(|file| file.parent()).collect();
    Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()))
        .args(["--edition=2024", "--out-dir"])
        .args([folder, &folder.join("calls.rs")])
        .args(folders.iter().map(|folder| format!("-Ldependency={}", folder.display())))
        .arg(format!("--extern={name}={}", library.display()))
        .args(options)
        .output()
        .expect("rustc is installed")
}

/// The files of the assemblers and of their dependencies, by crate. Cargo brings them up to date and names them.
static LIBRARIES: LazyLock<HashMap<String, Vec<PathBuf>>> = LazyLock::new(|| {
    let output = Command::new(env!("CARGO"))
        .args(["build", "--offline", "--all-features", "--message-format=json-render-diagnostics"])
        .args(["--profile", if cfg!(debug_assertions) { "test" } else { "release" }])
        .args(["-p", "opsmith-x64", "-p", "opsmith-aarch64", "-p", "opsmith-riscv"])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .expect("Cargo starts");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<serde_json::Value>();
    let artifact = |message: serde_json::Value| {
        let files = message["filenames"].as_array()?.iter().filter_map(|file| file.as_str().map(PathBuf::from));
        Some((message["target"]["name"].as_str()?.to_owned(), files.collect()))
    };
    messages.filter_map(|message| artifact(message.expect("Cargo prints JSON"))).collect()
});

/// A sweep compiles one call in this many, as an optimised call takes far longer to compile.
pub const THINNING: usize = if cfg!(debug_assertions) { 1 } else { 16 };

/// Checks that the compiler refuses each call, with a message that contains the given text.
///
/// # Panics
/// If one is not.
pub fn check_messages(arch: Arch, cases: &[(&str, &str)]) {
    let mut faults = crate::Faults::default();
    let calls: Vec<_> = cases.iter().map(|case| case.0).collect();
    for ((call, expected), message) in cases.iter().zip(refusals(arch, &calls)) {
        let holds = message.as_ref().is_some_and(|message| message.contains(expected));
        faults.require(call, holds, || format!("the compiler says {message:?}"));
    }
    faults.finish();
}

/// Checks that each call gives these bytes in hexadecimal, or an error that ends so, with and without a listing.
///
/// # Panics
/// If one does not.
pub fn check_outcomes(arch: Arch, target: Option<&str>, cases: &[(&str, &str)]) {
    let mut faults = crate::Faults::default();
    let target = target.map(|target| format!(".target({target:?}.parse().unwrap())")).unwrap_or_default();
    let assemblers = ["new", "with_listing"].map(|new| format!("Assembler::{new}(){target}"));
    let calls: Vec<_> = cases.iter().map(|case| case.0).collect();
    for ((call, expected), outcomes) in cases.iter().zip(run(arch, assemblers.each_ref().map(String::as_str), &calls)) {
        for outcome in outcomes {
            let outcome = outcome.map(|bytes| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>());
            let holds = outcome.as_ref().map_or_else(|error| error.ends_with(expected), |bytes| bytes == expected);
            faults.require(call, holds, || format!("{outcome:?}"));
        }
    }
    faults.finish();
}
