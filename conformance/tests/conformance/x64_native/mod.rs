//! What the visitor reports, against the processor that runs the test.

#![cfg(all(target_arch = "x86_64", target_os = "linux"))]

mod case;
mod declared;
mod exclusions;
mod processor;
mod state;
mod trial;
mod wrong;

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;
use std::{env, thread};

use opsmith_conformance::roundtrip::samples;
use opsmith_conformance::x64::{X64, has_memory};
use opsmith_conformance::{Faults, Seeded};
use opsmith_core::{Feature as _, Flow};
use opsmith_jit::Host;
use opsmith_x64::{Feature, Features, FormId, Inst, ParameterKind};

use declared::{Declared, operands};
use processor::{Ending, Exception};
use trial::Bench;

/// How many instructions of a form have to complete, and how many are tried for that.
const WANTED: usize = 32;
const MOST_TRIED: usize = 400;

/// Starts the calling test again in a process of its own, and runs `body` there.
fn in_child(body: impl FnOnce(&mut Bench, &Features)) {
    const MARK: &str = "OPSMITH_NATIVE_CHILD";
    const DONE: &str = "the child has finished";
    let host = Features::host();
    if !host.contains(Feature::XSAVE) {
        return println!("no form ran: the harness needs XSAVE");
    }
    if env::var_os(MARK).is_some() {
        body(&mut Bench::new(), &host);
        return eprintln!("{DONE}");
    }
    let test = thread::current().name().expect("a test's thread has its name").to_owned();
    let mut child = Command::new(env::current_exe().unwrap());
    let output = child.args(["--exact", &test, "--nocapture"]).env(MARK, "1").output().unwrap();
    let report = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && report.contains(DONE), "{}\n{report}", output.status);
    print!("{}", report.replace(DONE, ""));
}

fn seeds(form: FormId) -> impl Iterator<Item = u64> {
    let first: u64 = Seeded::named(form).input().arbitrary().expect("any bytes are a number");
    (0..).map(move |index| first.wrapping_add(index))
}

/// Checks instructions of one form, and tells what became of it.
fn run_form(bench: &mut Bench, host: &Features, form: FormId) -> Result<&'static str, String> {
    let mut available = samples::<X64>(form, MOST_TRIED).filter(|inst| inst.is_available(host)).peekable();
    let Some(&first) = available.peek() else { return Ok(LACKING) };
    if let Some(reason) = exclusions::reason_not_to_run(&first) {
        return Ok(reason);
    }
    let always_faults = Declared::new(&operands(&first)).flow == Some(Flow::Fault);
    let (mut completed, mut last): (Vec<Inst>, _) = (Vec::new(), None);
    for (inst, seed) in available.zip(seeds(form)) {
        let Some(ending) = bench.check(inst, &Declared::new(&operands(&inst)), seed)? else { continue };
        let is_invalid = ending == Ending::Raised(Exception::INVALID_OPCODE);
        if is_invalid && !always_faults && !exclusions::may_be_refused(&inst) {
            return Err(format!("`{inst}` {ending}, though the host has its features"));
        }
        last = Some(format!("`{inst}` {ending}"));
        completed.extend((matches!(ending, Ending::At(_)) || (is_invalid && always_faults)).then_some(inst));
        if completed.len() == WANTED {
            break;
        }
    }
    let takes_either = form.parameters().any(|parameter| parameter.kind() == ParameterKind::RegisterOrMemory);
    let variants: BTreeSet<_> = completed.iter().map(has_memory).collect();
    match variants.len() > usize::from(takes_either) {
        true if exclusions::is_nondeterministic(form) => Ok(RAN_WITHOUT_COMPARISON),
        true => Ok(RAN),
        false if exclusions::may_be_refused(&first) => Ok("fault in a user program"),
        false => Err(format!("it does not complete: {}", last.unwrap_or_default())),
    }
}

const RAN: &str = "ran";
const RAN_WITHOUT_COMPARISON: &str = "ran with only their outputs checked, as their results vary";
const LACKING: &str = "need features that the host lacks";

#[test]
fn every_form_that_the_host_can_run_does_only_what_it_declares() {
    in_child(|bench, host| {
        let mut faults = Faults::default();
        let mut outcomes = BTreeMap::<_, Vec<FormId>>::new();
        for form in FormId::all() {
            let outcome = run_form(bench, host, form);
            outcomes.entry(*outcome.as_ref().unwrap_or(&"are at fault")).or_default().push(form);
            faults.check(form, outcome.map(drop));
        }
        let ran: usize = [RAN, RAN_WITHOUT_COMPARISON].iter().filter_map(|key| outcomes.get(key)).map(Vec::len).sum();
        eprintln!("{ran} forms ran, {} times in all, and {} could not", bench.runs, FormId::all().len() - ran);
        for (&outcome, forms) in &outcomes {
            let names: BTreeSet<_> = match outcome {
                RAN => BTreeSet::new(),
                LACKING => {
                    Features::all().iter().filter(|&it| !host.contains(it)).map(|it| it.name().to_owned()).collect()
                }
                _ => forms.iter().map(|form| form.mnemonic().to_owned()).collect(),
            };
            let separator = if names.is_empty() { "" } else { ": " };
            eprintln!("{:6} {outcome}{separator}{}", forms.len(), Vec::from_iter(names).join(", "));
        }
        faults.finish();
        assert!(ran > 0, "no form ran");
    });
}
