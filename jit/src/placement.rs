//! Where code is mapped: in a window beside the program's own, so that most calls need no veneer.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use opsmith_core::MAX_ALIGNMENT;

/// All of the window is within 2 GiB of the program.
const WINDOW_BYTES: usize = 1 << 30;
/// The room that is left to the program's read-only data, which lies below its code.
const MARGIN_BYTES: usize = 32 << 20;
/// No system has smaller pages.
pub(crate) const MIN_PAGE_BYTES: usize = 4096;
/// The alignment of a mapping: the page size, or the largest that this kind of system can have.
pub(crate) const GRANULE: usize =
    if cfg!(all(unix, not(target_arch = "aarch64"))) { MIN_PAGE_BYTES } else { MAX_ALIGNMENT };

/// The window lies below a position-independent program. A program at a low fixed address has it well above. Systems
/// map nothing in either place unless asked.
pub(crate) fn window() -> Range<usize> {
    let program = (window as *const ()).addr() / MAX_ALIGNMENT * MAX_ALIGNMENT;
    let end =
        if program > 2 * WINDOW_BYTES { program - MARGIN_BYTES } else { program + 2 * WINDOW_BYTES - MARGIN_BYTES };
    end - WINDOW_BYTES..end
}

/// The address to suggest for a new mapping of `len` bytes. Successive hints cycle through the window. If the place is
/// still taken, the system chooses another.
pub(crate) fn hint(len: usize) -> usize {
    static USED: AtomicUsize = AtomicUsize::new(0);
    let len = len.next_multiple_of(GRANULE);
    if len > WINDOW_BYTES {
        return 0;
    }
    let after = |used: usize| if used + len > WINDOW_BYTES { len } else { used + len };
    window().end - after(USED.update(Relaxed, Relaxed, after))
}
