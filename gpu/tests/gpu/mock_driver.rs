//! The comparison that `tests/device.rs` makes on a GPU, run without one.

use opsmith_conformance::gpu::compare::Launcher;
use opsmith_conformance::gpu::{suite, tools};

#[test]
#[ignore = "needs NVIDIA's tools"]
fn the_comparison_finds_one_flipped_bit_behind_a_mock_driver() {
    let sm = "90".parse().unwrap();
    let original = tools::ptxas(&suite::module(sm), sm, &[]).unwrap().path;
    let mut launcher = Launcher::with_mock_driver().unwrap();
    launcher.set_variable("ORIGINAL", original);
    launcher.set_variable("FAULTY", "");
    // Thirteen kernels in three ways, less the two wide ones under each of the two limits.
    assert_eq!(launcher.compare_all(), Ok(13 * 3 - 4));
    launcher.set_variable("FAULTY", "stencil");
    assert_eq!(launcher.compare_all(), Err("stencil on 255 registers differs from its original at byte 1001".into()));
}
