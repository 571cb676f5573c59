use std::collections::BTreeMap;
use std::fmt::{Debug, Display};

const MOST_SHOWN: usize = 400;

/// Collects what a sweep finds, so that one run shows every faulty form, each with its first fault.
#[derive(Default)]
#[must_use = "`finish` fails the test"]
pub struct Faults {
    first: BTreeMap<String, String>,
    checks: usize,
}

impl Faults {
    /// Counts one check of `form`.
    pub fn check(&mut self, form: impl Debug, outcome: Result<(), impl Display>) {
        self.checks += 1;
        if let Err(fault) = outcome {
            self.first.entry(format!("{form:?}")).or_insert_with(|| fault.to_string());
        }
    }

    /// Counts one check of `form`, which has the fault that `describe` tells unless `holds`.
    pub fn require(&mut self, form: impl Debug, holds: bool, describe: impl FnOnce() -> String) {
        self.check(form, if holds { Ok(()) } else { Err(describe()) });
    }

    /// # Panics
    /// If there was a fault, or no check at all.
    #[track_caller]
    pub fn finish(self) {
        assert!(self.checks > 0, "nothing was checked");
        println!("{} checks", self.checks);
        let lines: Vec<_> =
            self.first.iter().take(MOST_SHOWN).map(|(form, fault)| format!("{form}: {fault}")).collect();
        assert!(lines.is_empty(), "{} forms are at fault:\n{}", self.first.len(), lines.join("\n"));
    }
}
