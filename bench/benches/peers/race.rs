//! Times contestants side by side.

use std::time::{Duration, Instant};

/// How many instructions an encoding benchmark emits in one run.
pub const INSTRUCTIONS: usize = 65_536;

/// How long a race goes on. The best run counts, and it takes many to find one that nothing disturbed.
const DURATION: Duration = Duration::from_secs(3);

/// A name, and one run of the work.
pub type Contestant<'a> = (&'static str, &'a mut dyn FnMut());

#[derive(Default)]
pub struct Report {
    ratios: Vec<String>,
}

impl Report {
    /// Runs the contestants in turns, so that they meet the same machine. Ours is the first; a run is `items` of work.
    pub fn race(&mut self, workload: &str, items: usize, contestants: &mut [Contestant<'_>]) {
        let mut best = vec![Duration::MAX; contestants.len()];
        let start = Instant::now();
        while start.elapsed() < DURATION {
            for ((_, run), best) in contestants.iter_mut().zip(&mut best) {
                // The second run finds the caches as the first left them.
                for _ in 0..2 {
                    let begin = Instant::now();
                    run();
                    *best = begin.elapsed().min(*best);
                }
            }
        }
        let times: Vec<_> = contestants.iter().map(|contestant| contestant.0).zip(best).collect();
        self.record(workload, items, &times);
    }

    /// Takes down what each contestant needs for `items` of work. Ours is the first.
    pub fn record(&mut self, workload: &str, items: usize, times: &[(&str, Duration)]) {
        for (index, (name, time)) in times.iter().enumerate() {
            println!("{workload:<28} {name:<10} {:>8.2} ns", time.as_secs_f64() * 1e9 / items as f64);
            if index > 0 {
                self.compare(workload, name, time.div_duration_f64(times[0].1));
            }
        }
    }

    /// Records the peer's cost divided by ours.
    pub fn compare(&mut self, workload: &str, peer: &str, ratio: f64) {
        self.ratios.push(format!("ratio {workload} {peer} {ratio:.2}"));
    }

    /// One line per comparison: the peer's cost divided by ours.
    pub fn print_ratios(&self) {
        println!("{}", self.ratios.join("\n"));
    }
}
