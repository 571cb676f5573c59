//! The kernels in `gpu/kernels` through nvcc, the allocator and ptxas.

use opsmith_conformance::gpu::checks::{check_assorted_code, check_recolouring, kernels, rewrite_is_accepted};
use opsmith_conformance::gpu::{suite, tools};
use opsmith_gpu::{Function, Profile, Sm};

use crate::analyse;

fn sm(number: u16) -> Sm {
    number.to_string().parse().unwrap()
}

#[test]
#[ignore = "needs NVIDIA's tools"]
fn each_kernel_is_allocated_on_each_sm_and_ptxas_accepts_the_rewrite() {
    for sm in Sm::ALL {
        let module = suite::module(sm);
        for (options, limit) in suite::settings(sm) {
            let report =
                rewrite_is_accepted(&suite::select(&module, |kernel| suite::fits(kernel, limit)), &options, &[]);
            assert_eq!(
                kernels(&report).count(),
                suite::kernels(sm).filter(|kernel| suite::fits(kernel, limit)).count()
            );
            for Function { name, registers, spills, peak, .. } in kernels(&report) {
                println!("{sm} limit {limit} {name}: {registers} registers, peak {}, {spills} spills", peak.registers);
                assert!(*registers <= limit && (*spills == 0 || limit < 255), "{sm} {name} at {limit}");
                // Each of these keeps at least 24 floats.
                assert!(*spills > 0 || limit == 255 || !["sgemm", "softmax", "mma_dense"].contains(&name.as_str()));
            }
        }
    }
}

#[test]
#[ignore = "needs NVIDIA's tools"]
fn tuples_beyond_the_limit_are_refused_at_their_instruction() {
    let module = suite::module(sm(90));
    for (options, limit) in suite::settings(sm(90)) {
        for wide in suite::kernels(sm(90)).filter(|kernel| !suite::fits(kernel, limit)) {
            let ptx = suite::select(&module, |kernel| kernel.name == wide.name);
            let error = opsmith_gpu::analyse(ptx.as_bytes(), &options).unwrap_err();
            let line = ptx.lines().nth(error.line.unwrap() - 1).unwrap();
            assert!(
                line.contains(&format!("{}.", wide.name)) && error.message.contains("does not fit"),
                "{error}: {line}"
            );
        }
    }
}

#[test]
#[ignore = "needs NVIDIA's tools"]
fn the_notes_rules_hold_the_wide_kernels_given_room() {
    let mut options = crate::options(90, Some(64));
    options.profile = Profile::NOTE;
    rewrite_is_accepted(&suite::select(&suite::module(sm(90)), |kernel| kernel.is_wide), &options, &[]);
}

#[test]
#[ignore = "needs NVIDIA's tools"]
fn shared_memory_is_what_ptxas_reports() {
    let module = suite::module(sm(80));
    let cubin = tools::ptxas(&module, sm(80), &[]).unwrap();
    for kernel in kernels(&analyse(&module, 80, None).unwrap()) {
        assert_eq!(kernel.launch.unwrap().shared_memory, u64::from(cubin.reported(&kernel.name, " bytes smem")));
    }
}

/// `tests/sm_70.rs` has the SM that this nvdisasm lacks.
#[test]
#[ignore = "needs NVIDIA's tools"]
fn ptxas_keeps_the_rules_and_recolouring_matches_its_count() {
    check_recolouring(Sm::ALL.into_iter().filter(|sm| sm.number != 70));
}

#[test]
#[ignore = "needs NVIDIA's tools"]
fn debug_builds_separate_compilation_and_library_code_are_read() {
    check_assorted_code(sm(86), &["-G"], &[]);
    check_assorted_code(sm(90), &["-rdc=true"], &["-c"]);
    check_assorted_code(sm(120), &["-lineinfo"], &[]);
}

#[test]
#[ignore = "needs NVIDIA's tools"]
fn warpgroups_keep_to_their_budgets() {
    let ptx = tools::nvcc(&suite::source("specialised.cu"), sm(90), &[]);
    let report = rewrite_is_accepted(&ptx, &crate::options(90, None), &[]);
    let cubin = tools::ptxas(&ptx, sm(90), &[]).unwrap();
    let kernel = &report.functions[0];
    assert_eq!((kernel.registers, &kernel.budgets[..]), (cubin.reported("specialised", " registers"), &[24, 240][..]));
    assert!(kernel.peak.registers > kernel.registers && kernel.spills > 0, "{report}");

    let report = analyse(&cubin.listing(), 90, None).unwrap();
    assert_eq!((report.violations().next(), &report.functions[0].budgets), (None, &kernel.budgets));
    assert!(report.functions[0].machine.as_ref().unwrap().recoloured.is_some());
}

#[test]
#[ignore = "needs NVIDIA's tools"]
fn each_form_of_the_listing_gives_the_same_counts_and_ptxas_s_spills() {
    let ptx = suite::select(&suite::module(sm(80)), |kernel| kernel.name == "sgemm").replace(".maxntid 128, 1, 1", "");
    let cubin = tools::ptxas(&ptx, sm(80), &["-maxrregcount", "24"]).unwrap();
    let spills = cubin.reported("sgemm", " bytes spill stores") / 4;
    let counts = |flags: &[&str]| {
        let report = analyse(&cubin.disassemble(flags), 80, None).unwrap();
        let kernel = kernels(&report).next().unwrap();
        (kernel.spills, kernel.peak.values.clone(), kernel.machine.as_ref().unwrap().recoloured)
    };
    let narrow = counts(&["-c", "-plr", "-lrm", "narrow"]);
    assert!(spills > 0 && narrow.0 == spills, "{narrow:?} against {spills}");
    assert_eq!(counts(&["-plr", "-lrm", "wide", "-hex"]), narrow);
    for flags in [&["-c"][..], &["-c", "-plr", "-lrm", "count"]] {
        assert!(analyse(&cubin.disassemble(flags), 80, None).unwrap_err().message.contains("-lrm narrow"));
    }
}
