//! Machine code for sm_70, which only nvdisasm 12 reads. `scripts/test-sm70` installs it and runs these tests.

use opsmith_conformance::gpu::checks::{check_assorted_code, check_recolouring};

#[test]
fn ptxas_keeps_the_rules_and_recolouring_matches_its_count() {
    check_recolouring(["70".parse().unwrap()]);
}

#[test]
fn library_code_is_read() {
    check_assorted_code("70".parse().unwrap(), &[], &[]);
}
