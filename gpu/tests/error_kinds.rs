//! Each fault that a caller may want to handle has its own [`ErrorKind`].

use opsmith_gpu::{ErrorKind, Options, Sm, analyse, verify};

fn options(max_registers: Option<u32>) -> Options {
    let mut options = Options::new("sm_80".parse().unwrap());
    options.max_registers = max_registers;
    options
}

fn kernel(body: &str) -> String {
    format!(".version 8.0 .target sm_80 .entry k() {{ .reg .b32 %r<4>; {body} }}")
}

#[test]
fn analysis_tells_its_faults_apart() {
    let load = kernel("ld.shared.v4.b32 {%r0, %r1, %r2, %r3}, [0];");
    let cases = [
        (load.clone(), Some(0), ErrorKind::InvalidOption),
        (load, Some(5), ErrorKind::DoesNotFit),
        ("\x7fELF".into(), None, ErrorKind::Cubin),
        (kernel("add.s32 %r0 %r1;"), None, ErrorKind::Malformed),
        (kernel("frob.b32 %r0;"), None, ErrorKind::UnknownInstruction),
        (kernel("wgmma.fence.sync.aligned;"), None, ErrorKind::WrongSm),
        (kernel("mov.u32 %r0, %clusterid.x;"), None, ErrorKind::WrongSm),
        (".target sm_90\n.elftype".into(), None, ErrorKind::WrongSm),
    ];
    for (source, max_registers, kind) in cases {
        let error = analyse(source.as_bytes(), &options(max_registers)).unwrap_err();
        assert_eq!(error.kind, kind, "{source}: {error}");
    }
    assert_eq!("sm_61".parse::<Sm>().unwrap_err().kind, ErrorKind::InvalidOption);
}

#[test]
fn a_rewrite_that_differs_is_a_wrong_rewrite() {
    let original = kernel("ld.shared.b32 %r0, [0]; st.shared.b32 [4], %r0;");
    let rewritten = analyse(original.as_bytes(), &options(None)).unwrap().rewritten.unwrap();
    let error = verify(original.as_bytes(), rewritten.replace("[4]", "[8]").as_bytes(), &options(None)).unwrap_err();
    assert_eq!(error.kind, ErrorKind::WrongRewrite, "{error}");
}
