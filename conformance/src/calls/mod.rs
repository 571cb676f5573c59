//! Compiles and runs calls of the mnemonic builders, as a user's program would.
//!
//! Only the compiler can choose among a builder's impls, so a sweep has to be source code. It is written when the test
//! runs, and linked to an assembler that Cargo builds for it.

mod rustc;
mod virtuals;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::env;

use self::rustc::{Profile, compile, line_of, output_of};
use crate::{Arch, Faults};

/// Compile time grows faster than a function's length, so the calls are split among short functions.
const CALLS_PER_FUNCTION: usize = 50;
/// An optimised call takes far longer to compile, so a sweep takes one in this many, or as the variable says.
const STRIDE: usize = 16;
const STRIDE_VARIABLE: &str = "OPSMITH_CALL_STRIDE";
/// This bounds the compiler's memory.
const OPTIMISED_CALLS_PER_PROGRAM: usize = 1000;

/// Binds label 0 at the start of an empty assembler. An assembler without memory would take the slow path to get some.
const WARM: &str = "fn warm(a: &mut Assembler) -> Label {
    let l = a.label();
    a.jump(l).unwrap();
    a.clear();
    let l = a.label();
    a.bind(l).unwrap();
    l
}";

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

/// What a call appends, or its error.
pub type Outcome = Result<Vec<u8>, String>;

/// The outcome of each call on each of `assemblers`, which are Rust expressions, in a debug build.
///
/// # Panics
/// If the program does not compile, or fails.
pub fn run<const N: usize>(arch: Arch, assemblers: [&str; N], calls: &[impl AsRef<str>]) -> Vec<[Outcome; N]> {
    run_as(arch, Profile::Debug, "type Receiver = Assembler;", assemblers, calls)
}

/// As [`run`], and checks that an optimised build and virtual registers give the same.
///
/// # Panics
/// If they do not.
pub fn sweep<const N: usize>(arch: Arch, assemblers: [&str; N], calls: &[String]) -> Vec<[Outcome; N]> {
    let (outcomes, mut faults) = (run(arch, assemblers, calls), Faults::default());
    let stride = env::var(STRIDE_VARIABLE).map_or(STRIDE, |text| text.parse().expect("the stride is a number"));
    let some: Vec<_> = calls.iter().zip(&outcomes).step_by(stride).collect();
    for part in some.chunks(OPTIMISED_CALLS_PER_PROGRAM) {
        let calls: Vec<_> = part.iter().map(|case| case.0).collect();
        let optimised = run_as(arch, Profile::Release, "type Receiver = Assembler;", assemblers, &calls);
        for ((call, expected), outcome) in part.iter().zip(optimised) {
            faults.require(call, outcome == **expected, || format!("optimised {outcome:x?}, else {expected:x?}"));
        }
    }
    virtuals::check(arch, calls, outcomes.iter().map(|outcome| &outcome[0]), &mut faults);
    faults.finish();
    outcomes
}

/// `prelude` defines the type `Receiver` of the calls, which is an assembler or dereferences to one.
fn run_as<const N: usize>(
    arch: Arch,
    profile: Profile,
    prelude: &str,
    receivers: [&str; N],
    calls: &[impl AsRef<str>],
) -> Vec<[Outcome; N]> {
    let functions = calls.chunks(CALLS_PER_FUNCTION).enumerate().map(|(index, calls)| {
        let body: String = calls.iter().map(|call| format!("show(a.{}, a, new);\n", call.as_ref())).collect();
        format!("fn f{index}(a: &mut Receiver, l: Label, new: New) {{\n{body}}}\n")
    });
    let names: String = (0..functions.len()).map(|index| format!("f{index}, ")).collect();
    let source = format!(
        "{prelude}
        {WARM}
        type New = fn() -> Receiver;
        fn fresh(new: New) -> Receiver {{ let mut a = new(); warm(&mut a); a }}
        #[inline(never)]
        fn show(result: Result<(), Error>, a: &mut Receiver, new: New) {{
            let code = std::mem::replace(a, fresh(new)).finish_and_clear();
            assert!(result.is_ok() || code.as_ref().unwrap().bytes().is_empty(), \"{{result:?}} left bytes behind\");
            match result.and(code) {{
                Ok(code) => println!(\"{{:?}}\", code.bytes()),
                Err(error) => println!(\"!{{error}}\"),
            }}
        }}
        {}
        static FUNCTIONS: &[fn(&mut Receiver, Label, New)] = &[{names}];
        fn main() {{
            for new in [{}] {{
                FUNCTIONS.iter().for_each(|function| function(&mut fresh(new), Label::new(0).unwrap(), new));
            }}
        }}",
        functions.collect::<String>(),
        receivers.map(|receiver| format!("(|| {receiver}) as New")).join(", "),
    );
    let read = |line: &str| match line.strip_prefix('!') {
        Some(error) => Err(error.to_owned()),
        None => Ok(line.split(['[', ',', ' ', ']']).filter_map(|byte| byte.parse().ok()).collect()),
    };
    let outcomes: Vec<_> = output_of(arch, profile, &source).lines().map(read).collect();
    assert_eq!(outcomes.len(), N * calls.len());
    (0..calls.len()).map(|call| std::array::from_fn(|index| outcomes[index * calls.len() + call].clone())).collect()
}

/// Checks in an optimised build that the fast paths give what the slow path gives, errors included.
///
/// Each of `loops` is the head of nested loops, such as `r in [RAX, R8]; n in 0..9`, and a call that uses their
/// variables, which the optimiser cannot see through. `l` is a label and `s` a symbol.
///
/// # Panics
/// If they differ.
pub fn check_fast_paths(arch: Arch, prelude: &str, targets: &[&str], loops: &[(&str, &str)]) {
    let function = |(index, (heads, call)): (usize, &(&str, &str))| {
        let body = format!("same(pair, {call:?}, &|a, l, s| a.{call})");
        let nest = |body, head: &str| {
            let (variable, values) = head.split_once(" in ").expect("it is the head of a loop");
            format!("for {variable} in std::hint::black_box({values}) {{ {body} }}")
        };
        format!("fn f{index}(pair: &mut [Assembler; 2]) {{ {} }}\n", heads.split("; ").fold(body, nest))
    };
    let source = format!(
        "{prelude}
        {WARM}
        #[inline(never)]
        fn same(pair: &mut [Assembler; 2], text: &str, call: &dyn Fn(&mut Assembler, Label, Symbol) -> Result<(), Error>) {{
            let [fast, slow] = pair.each_mut().map(|a| {{
                let l = warm(a);
                let result = call(a, l, Symbol::new(7).unwrap());
                let code = a.finish_and_clear().unwrap();
                let features: Vec<_> = code.requirements::<Feature>().collect();
                (result.map_err(|error| error.to_string()), code.bytes().to_vec(), code.relocations().to_vec(), features)
            }});
            assert!(fast == slow, \"{{text}}: {{fast:x?}}, and with a listing {{slow:x?}}\");
            println!(\"{{text}} {{}}\", fast.0.is_ok());
        }}
        {}
        fn main() {{
            for target in {targets:?} {{
                // A listing sends every call down the slow path.
                let pair = &mut [Assembler::new(), Assembler::with_listing()].map(|a| a.target(target.parse().unwrap()));
                {}
            }}
        }}",
        loops.iter().enumerate().map(function).collect::<String>(),
        (0..loops.len()).map(|index| format!("f{index}(pair);")).collect::<String>(),
    );
    let output = output_of(arch, Profile::Release, &source);
    let lines: BTreeSet<_> = output.lines().collect();
    for (_, call) in loops {
        assert!(lines.contains(format!("{call} true").as_str()), "`{call}` never gave an instruction");
    }
}

/// The headline of the compiler's first error for each call, or `None` if it compiles.
pub fn refusals(arch: Arch, calls: &[impl AsRef<str>]) -> Vec<Option<String>> {
    let function = |(index, call): (usize, &str)| format!("fn f{index}(a: &mut Assembler, l: Label) {{ a.{call}; }}\n");
    let source: String = calls.iter().map(AsRef::as_ref).enumerate().map(function).collect();
    let folder = tempfile::tempdir().expect("there is a folder for temporary files");
    let compiled = compile(
        arch,
        Profile::Debug,
        &(source + "fn main() {}"),
        folder.path(),
        &["--emit=metadata", "--error-format=short"],
    );
    let mut errors = BTreeMap::new();
    for line in String::from_utf8_lossy(&compiled.stderr).lines() {
        if let Some((number, (_, message))) = line_of(line).zip(line.split_once("]: ")) {
            errors.entry(number).or_insert_with(|| without_paths(message));
        }
    }
    (0..calls.len()).map(|number| errors.remove(&number)).collect()
}

/// The compiler gives a type its path if the name is not unique.
pub(crate) fn without_paths(message: &str) -> String {
    let is_name = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let (start, last) = message.rsplit_once("::").unwrap_or(("", message));
    start.split("::").map(|part| part.trim_end_matches(is_name)).chain([last]).collect()
}

/// Checks that the compiler refuses each call, with a message that contains the given text.
///
/// # Panics
/// If one is not.
pub fn check_messages(arch: Arch, cases: &[(&str, &str)]) {
    let mut faults = Faults::default();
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
    let mut faults = Faults::default();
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
