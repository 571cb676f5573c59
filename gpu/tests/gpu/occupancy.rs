//! Occupancy against NVIDIA's own calculator.

use std::fs::{self, File};
use std::process::Command;

use opsmith_conformance::gpu::tools;
use opsmith_gpu::{Launch, Sm};

/// The header leaves these to the device: resident threads and KiB of shared memory, from the CUDA programming guide.
const DEVICES: [[u32; 3]; 8] = [
    [70, 2048, 96],
    [75, 1024, 64],
    [80, 2048, 164],
    [86, 1536, 100],
    [89, 1536, 100],
    [90, 2048, 228],
    [100, 2048, 228],
    [120, 1536, 100],
];

#[test]
#[ignore = "needs NVIDIA's tools and a C++ compiler"]
fn occupancy_is_that_of_nvidias_header() {
    let folder = tempfile::tempdir().unwrap();
    let (program, questions) = (folder.path().join("occupancy"), folder.path().join("questions"));
    let source = tools::source_file("tests/gpu/occupancy.cpp");
    tools::output(Command::new("c++").arg("-I").arg(tools::toolkit("include")).arg(source).arg("-o").arg(&program))
        .unwrap();

    let launch = |registers, block_size, shared_memory| Launch { registers, block_size, shared_memory };
    let block_sizes = (32..=1056).step_by(32).flat_map(|whole| [whole - 31, whole]);
    let by_registers = block_sizes.flat_map(|threads| (0..=257).map(move |registers| launch(registers, threads, 0)));
    let by_shared = (1..240_000).step_by(127).flat_map(|bytes| [launch(16, 32, bytes), launch(72, 128, bytes)]);
    let launches: Vec<_> = by_registers.chain(by_shared).collect();
    let lines =
        launches.iter().map(|launch| format!("{} {} {}\n", launch.registers, launch.block_size, launch.shared_memory));
    fs::write(&questions, lines.collect::<String>()).unwrap();
    println!("{} launches on each SM", launches.len());

    for (sm, device) in Sm::ALL.into_iter().zip(DEVICES) {
        let mut command = Command::new(&program);
        let answers =
            tools::output(command.args(device.map(|n| n.to_string())).stdin(File::open(&questions).unwrap())).unwrap();
        let answers: Vec<u32> = str::from_utf8(&answers).unwrap().lines().map(|line| line.parse().unwrap()).collect();
        assert_eq!(answers.len(), launches.len());
        for (launch, blocks) in launches.iter().zip(answers) {
            assert_eq!(sm.occupancy(*launch).blocks, blocks, "{sm}: {launch:?}");
        }
    }
}

#[test]
fn the_next_step_is_the_most_registers_that_let_another_block_in() {
    let sm: Sm = "sm_80".parse().unwrap();
    let launch = |registers, shared_memory| Launch { registers, block_size: 256, shared_memory };
    // 65,536 registers hold three blocks of 256 threads with 72 each, and four with 64.
    assert_eq!((sm.occupancy(launch(72, 0)).blocks, sm.occupancy(launch(72, 0)).limited_by), (3, "registers"));
    assert_eq!(sm.next_step(launch(72, 0)), Some(64));
    assert_eq!(sm.next_step(launch(32, 0)), None);
    assert_eq!(
        (sm.next_step(launch(72, 48 << 10)), sm.occupancy(launch(72, 48 << 10)).limited_by),
        (None, "shared memory")
    );
}
