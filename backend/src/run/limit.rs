//! The time limit of a test.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use crate::Error;

/// Work that takes longer counts as an endless loop.
pub(super) const TIME_LIMIT: Duration = Duration::from_secs(60);
/// As much as a main thread has.
const STACK_BYTES: usize = 8 << 20;

/// Gives up on `work` after `limit`. A thread cannot be stopped, so it runs on until the process ends.
pub(super) fn within<T: Send + 'static>(
    limit: Duration,
    what: &str,
    work: impl FnOnce() -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    let (sender, receiver) = mpsc::channel();
    let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || drop(sender.send(work())));
    let worker = worker.map_err(|error| Error::Environment(format!("cannot start a thread: {error}")))?;
    match receiver.recv_timeout(limit) {
        Ok(result) => result,
        Err(RecvTimeoutError::Timeout) => Err(Error::Execution(format!("it was still {what} after {limit:?}"))),
        Err(RecvTimeoutError::Disconnected) => {
            std::panic::resume_unwind(worker.join().expect_err("it has sent nothing"))
        }
    }
}

#[test]
fn work_that_never_ends_is_given_up() {
    let endless = || -> Result<(), Error> {
        loop {
            thread::park();
        }
    };
    assert_eq!(
        within(Duration::ZERO, "compiling", endless).unwrap_err().to_string(),
        "it was still compiling after 0ns"
    );
}
