//! Where code is mapped: in a window beside the program's own, so that most calls need no veneer.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use opsmith_core::MAX_ALIGNMENT;

/// All of the window is within 2 GiB of the program.
const WINDOW_BYTES: usize = 1 << 30;
/// The room that is left to the program's read-only data, which lies below its code.
const MARGIN_BYTES: usize = 32 << 20;
/// What a mapping can start at a multiple of, on any system that this one may be.
pub(crate) const GRANULE: usize = if cfg!(all(unix, not(target_arch = "aarch64"))) { 4096 } else { MAX_ALIGNMENT };

/// Below a position-independent program, and else well above it. Systems put no mapping there unasked.
pub(crate) fn window() -> Range<usize> {
    let program = (window as *const ()).addr() / MAX_ALIGNMENT * MAX_ALIGNMENT;
    let end =
        if program > 2 * WINDOW_BYTES { program - MARGIN_BYTES } else { program + 2 * WINDOW_BYTES - MARGIN_BYTES };
    end - WINDOW_BYTES..end
}

/// An address to ask for. It goes round the window, and where that place is still taken the system chooses another.
pub(crate) fn hint(len: usize) -> usize {
    static USED: AtomicUsize = AtomicUsize::new(0);
    let len = len.next_multiple_of(GRANULE);
    if len > WINDOW_BYTES {
        return 0;
    }
    let after = |used: usize| if used + len > WINDOW_BYTES { len } else { used + len };
    window().end - after(USED.update(Relaxed, Relaxed, after))
}
