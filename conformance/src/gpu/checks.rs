//! Holds the reports of `opsmith-gpu` against ptxas and nvdisasm.

use opsmith_gpu::{Function, Options, Report, Sm};

use super::{suite, tools};

/// The functions that can be launched.
pub fn kernels(report: &Report) -> impl Iterator<Item = &Function> {
    report.functions.iter().filter(|function| function.launch.is_some())
}

/// Allocates `ptx`, and requires that ptxas takes the result with these flags.
pub fn rewrite_is_accepted(ptx: &str, options: &Options, flags: &[&str]) -> Report {
    let report = opsmith_gpu::analyse(ptx.as_bytes(), options).unwrap_or_else(|error| panic!("{options:?}: {error}"));
    let cubin = tools::ptxas(report.rewritten.as_ref().unwrap(), options.sm, flags);
    cubin.unwrap_or_else(|complaint| panic!("{options:?}: {complaint}"));
    report
}

/// Requires that ptxas's code for each kernel breaks no rule, and that recolouring needs about as many registers.
pub fn check_recolouring(sms: impl IntoIterator<Item = Sm>) {
    let (mut fewer, mut equal, mut more) = (0, 0, 0);
    for sm in sms {
        let cubin = tools::ptxas(&suite::module(sm), sm, &[]).unwrap();
        let report = opsmith_gpu::analyse(cubin.listing().as_bytes(), &Options::new(sm))
            .unwrap_or_else(|error| panic!("{sm}: {error}"));
        assert_eq!((report.violations().next(), &report.notes[..]), (None, &[][..]), "{sm}");
        assert_eq!(kernels(&report).count(), suite::kernels(sm).count());
        for Function { name, registers, machine, .. } in kernels(&report) {
            let (theirs, ours) = (cubin.reported(name, " registers"), machine.as_ref().unwrap().recoloured.unwrap());
            println!("{sm} {name}: ptxas {theirs}, recoloured {ours}");
            // The count can include a routine of the driver, which the listing lacks.
            assert!(*registers == theirs || sm.number == 120 && name == "tma", "{sm} {name}: {registers}");
            assert!(ours * 10 <= registers * 11, "{sm} {name}: {ours} against {registers}");
            *[&mut fewer, &mut equal, &mut more][(ours.cmp(registers) as i8 + 1) as usize] += 1;
        }
    }
    println!("recoloured: {fewer} with fewer registers, {equal} with as many, {more} with more");
    assert!(more * 10 <= fewer + equal + more);
}

/// Requires that `assorted.cu`, built with these flags, can be rewritten as PTX and read as machine code.
pub fn check_assorted_code(sm: Sm, nvcc_flags: &[&str], ptxas_flags: &[&str]) {
    let ptx = tools::nvcc(&suite::source("assorted.cu"), sm, nvcc_flags);
    let mut limited = Options::new(sm);
    limited.max_registers = Some(24);
    rewrite_is_accepted(&ptx, &limited, ptxas_flags);
    let listing = tools::ptxas(&ptx, sm, ptxas_flags).unwrap().listing();
    let report = opsmith_gpu::analyse(listing.as_bytes(), &Options::new(sm));
    let report = report.unwrap_or_else(|error| panic!("{sm}: {error}"));
    assert_eq!(report.violations().next(), None, "{sm}");
    assert!(kernels(&report).all(|kernel| kernel.machine.as_ref().unwrap().recoloured.is_some()));
}
