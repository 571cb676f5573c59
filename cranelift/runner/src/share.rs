//! Counts the instructions that lowering rules emit. The changed Cranelift logs for each whether it is Opsmith's.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use log::{LevelFilter, Log, Metadata, Record};

/// Opsmith's instructions, and all.
struct Counter([AtomicUsize; 2]);

static COUNTER: Counter = Counter([const { AtomicUsize::new(0) }; _]);

impl Log for Counter {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.target() == "opsmith"
    }

    fn log(&self, record: &Record<'_>) {
        if self.enabled(record.metadata()) {
            self.0[0].fetch_add((record.args().to_string() == "true").into(), Relaxed);
            self.0[1].fetch_add(1, Relaxed);
        }
    }

    fn flush(&self) {}
}

pub fn start() {
    log::set_logger(&COUNTER).expect("there is no other logger");
}

/// Only what is lowered within `work` counts.
pub fn counted<T>(work: impl FnOnce() -> T) -> T {
    struct Stop;
    impl Drop for Stop {
        fn drop(&mut self) {
            log::set_max_level(LevelFilter::Off);
        }
    }
    let _also_on_a_panic = Stop;
    log::set_max_level(LevelFilter::Info);
    work()
}

pub fn counts() -> [usize; 2] {
    COUNTER.0.each_ref().map(|count| count.load(Relaxed))
}
