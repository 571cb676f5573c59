//! The AVX twin of each SSE form.

use std::collections::HashSet;

use iced_x86::{Code, EncodingKind};
use opsmith_conformance::Faults;
use opsmith_x64::registers::XMM0;
use opsmith_x64::{Argument, FormId, Inst};

use opsmith_conformance::x64::cases::*;

/// Requires that `twin`, with the operands of `sse`, has its text with a `v` and at most the destination once more.
fn is_twin(sse: &Inst, twin: FormId) -> Result<(), String> {
    let (mut arguments, mut expected): (Vec<_>, _) = (sse.arguments().collect(), format!("v{sse}"));
    if let (true, Argument::Register(destination)) = (twin.parameters().count() > arguments.len(), arguments[0]) {
        arguments.insert(1, arguments[0]);
        expected += &format!(", {destination}");
    }
    if sse.form().mnemonic().contains("blendv") {
        arguments.push(Argument::Register(XMM0.into()));
    }
    let avx = Inst::new(twin, &arguments, sse.decorations()).map_err(|error| error.to_string())?;
    // With memory, only a suffix tells the length of a conversion that narrows.
    let is_same =
        avx.to_string().replace("dqx ", "dq ").replace("psx ", "ps ") == expected && twin.opcode().starts_with("VEX");
    if is_same { Ok(()) } else { Err(format!("{avx:?} is not `{expected}` in VEX")) }
}

#[test]
fn exactly_the_sse_forms_with_a_vex_equivalent_have_a_twin_and_it_has_their_text() {
    let in_vex = Code::values().filter(|code| code.encoding() == EncodingKind::VEX);
    let in_vex: HashSet<_> = in_vex.map(|code| format!("{:?}", code.mnemonic()).to_lowercase()).collect();
    let mut faults = Faults::default();
    for inst in plain_instructions() {
        let form = inst.form();
        let has_xmm = form.syntax().contains("xmm");
        let is_sse = !form.opcode().contains("VEX") && (has_xmm || form.mnemonic().ends_with("mxcsr"));
        let is_due = is_sse && in_vex.contains(&format!("v{:?}", decode(&bytes(&inst)).mnemonic()).to_lowercase());
        faults.require(form, form.avx_twin().is_some() == is_due, || format!("its twin is {:?}", form.avx_twin()));
        if let Some(twin) = form.avx_twin() {
            faults.check(form, is_twin(&inst, twin));
        }
    }
    faults.finish();
}
