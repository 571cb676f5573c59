//! The kernel of the example `softmax`, between pages that fault.

#![cfg(all(target_arch = "x86_64", target_os = "linux"))]
#![allow(unsafe_code)]

use opsmith_examples::softmax::{Registers, Softmax, check, generate, inputs, lengths};
use opsmith_regalloc_glue::x64::prelude::*;

const PAGE_BYTES: usize = 4096;

/// A page with one that faults on each side.
fn fenced_page() -> &'static mut [f32] {
    // SAFETY: the mapping is fresh, and is never unmapped.
    unsafe {
        let all = libc::mmap(
            std::ptr::null_mut(),
            3 * PAGE_BYTES,
            libc::PROT_NONE,
            libc::MAP_PRIVATE | libc::MAP_ANON,
            -1,
            0,
        );
        assert_ne!(all, libc::MAP_FAILED);
        let page = all.byte_add(PAGE_BYTES);
        assert_eq!(libc::mprotect(page, PAGE_BYTES, libc::PROT_READ | libc::PROT_WRITE), 0);
        std::slice::from_raw_parts_mut(page.cast(), PAGE_BYTES / size_of::<f32>())
    }
}

#[test]
fn both_kinds_of_register_give_plain_rusts_results_and_stay_within_the_rows() -> Result<(), Error> {
    let (left, right) = (fenced_page(), fenced_page());
    for registers in [Registers::Machine, Registers::Virtual] {
        let code = generate(Abi::SysV, "x86-64-v3".parse()?, registers)?;
        if !(is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")) {
            continue;
        }
        let executable = Executable::new(code)?;
        // SAFETY: the kernel is the first function of the code, and has the host's convention.
        let softmax = unsafe { executable.entry::<Softmax>() };
        for row in lengths().flat_map(inputs) {
            for start in [0, left.len() - row.len()] {
                let (input, output) = (&mut left[start..][..row.len()], &mut right[start..][..row.len()]);
                input.copy_from_slice(&row);
                output.fill(f32::NAN);
                // SAFETY: both rows have this length.
                unsafe { softmax.call(input.as_ptr(), output.as_mut_ptr(), row.len()) };
                check(&row, output).unwrap();
            }
        }
    }
    Ok(())
}
