//! Small programs whose code is from `llvm-mc`.

use opsmith_runner::{Arch, Error, Program, Segment};

#[test]
fn segments_that_share_a_page_or_descend_are_refused() {
    let error = |address| {
        let segments = [Segment::zeroed(0x2_0000, 0x1_0001), Segment::zeroed(address, 1)];
        Program { arch: Arch::X64, entry: 0, segments: &segments }.to_elf().err()
    };
    assert!(matches!(error(0x3_8000), Some(Error::Overlap(0x3_8000))));
    assert!(matches!(error(0x1_0000), Some(Error::Overlap(0x1_0000))));
    assert!(error(0x4_0000).is_none());
}

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod x64 {
    use std::time::Duration;

    use opsmith_runner::{Output, Runner};

    use super::*;

    /// Neither lies at the start of a page.
    const CODE: u64 = 0x10_0123;
    const DATA: u64 = 0x20_0004;
    const MINUTE: Duration = Duration::from_secs(60);

    /// Reads two bytes over the start of the data, and writes the data's four.
    const ECHO: &[u8] = &[
        0x31, 0xC0, // xorl %eax, %eax
        0x31, 0xFF, // xorl %edi, %edi
        0xBE, 0x04, 0x00, 0x20, 0x00, // movl $DATA, %esi
        0xBA, 0x02, 0x00, 0x00, 0x00, // movl $2, %edx
        0x0F, 0x05, // syscall
        0xB0, 0x01, // movb $1, %al
        0xFF, 0xC7, // incl %edi
        0xB2, 0x04, // movb $4, %dl
        0x0F, 0x05, // syscall
    ];
    const UD2: &[u8] = &[0x0F, 0x0B];
    const JUMP_TO_ITSELF: &[u8] = &[0xEB, 0xFE];

    /// `movl $status, %edi; movl $60, %eax; syscall`
    fn exit(status: u8) -> [u8; 12] {
        [0xBF, status, 0, 0, 0, 0xB8, 60, 0, 0, 0, 0x0F, 0x05]
    }

    fn run(runner: &Runner, ending: &[u8], time_limit: Duration) -> Result<Output, Error> {
        let code = [ECHO, ending].concat();
        let segments = [Segment::code(CODE, &code), Segment::data(DATA, b"data")];
        runner.run(&Program { arch: Arch::X64, entry: CODE, segments: &segments }, b"be", time_limit)
    }

    fn check_endings(runner: &Runner) {
        const SIGILL: i32 = 4;
        for (ending, signal) in [(&exit(0)[..], None), (UD2, Some(SIGILL))] {
            let output = run(runner, ending, MINUTE).unwrap();
            assert_eq!((&output.stdout[..], output.signal), (&b"beta"[..], signal));
        }
        assert!(matches!(run(runner, &exit(3), MINUTE), Err(Error::Failed(status, _)) if status.code() == Some(3)));
        assert!(matches!(run(runner, JUMP_TO_ITSELF, Duration::from_millis(20)), Err(Error::TimedOut(_))));
    }

    #[test]
    fn each_way_to_end_is_told_apart_natively() {
        check_endings(&Runner::native());
    }

    #[test]
    #[ignore = "needs qemu-user"]
    fn each_way_to_end_is_told_apart_under_qemu() {
        check_endings(&Runner::qemu(Arch::X64, "max").unwrap());
        let refusal = run(&Runner::qemu(Arch::X64, "z80").unwrap(), &exit(0), MINUTE).unwrap_err().to_string();
        assert!(refusal.contains("z80"), "{refusal}");
    }
}
