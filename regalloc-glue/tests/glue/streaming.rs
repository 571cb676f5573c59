//! Spills in streaming mode, whose vectors are longer than the others.

use opsmith_aarch64::{forms::*, registers::*, *};
use opsmith_conformance::Arch;
use opsmith_conformance::qemu::{Ending, Qemu};
use opsmith_regalloc_glue::aarch64::Abi;
use opsmith_regalloc_glue::{FunctionBuilder, RegisterManager, Signature, Type};

const VECTORS: usize = 40;
const STREAMING_BYTES: usize = 256;

/// Reverses the order of more vectors than there are registers.
fn reverse(features: &str) -> Result<Code, opsmith_regalloc_glue::Error> {
    let (mut a, manager) = (Assembler::new(), RegisterManager::new(Abi::Aapcs64, features.parse()?));
    let signature = Signature::new(Abi::Aapcs64, &[Type::I64], &[])?;
    let mut f = FunctionBuilder::new(&mut a, &manager, "reverse", &signature)?;
    let (data, vectors) = (f.argument::<X>(0)?, [(); VECTORS].map(|()| f.value::<Z>()));
    f.emit(smstart_sm::new())?;
    (0..).zip(vectors).try_for_each(|(index, vector)| f.emit(ldr_z_at_x_imm::new(vector, data, index)))?;
    (0..).zip(vectors.iter().rev()).try_for_each(|(index, &it)| f.emit(str_z_at_x_imm::new(it, data, index)))?;
    f.emit(smstop_sm::new())?;
    f.ret(&[])?;
    f.finish()?;
    Ok(a.finish()?)
}

#[test]
#[ignore = "needs qemu-user"]
fn spills_stay_in_the_frame_with_and_without_sve() {
    let mut data = vec![0; VECTORS * STREAMING_BYTES];
    fastrand::Rng::with_seed(1).fill(&mut data);
    let reversed: Vec<_> = data.chunks(STREAMING_BYTES).rev().flatten().copied().collect();
    let qemu = Qemu::new(Arch::Aarch64)
        .cpu(format!("max,sve-default-vector-length=16,sme-default-vector-length={STREAMING_BYTES}"));
    for features in ["armv9-a,sme", "armv8.6-a,sme"] {
        let code = reverse(features).unwrap();
        let outcome = qemu.run(code.bytes(), &data);
        assert!(outcome.ending == Ending::Returned && outcome.data == reversed, "{features}: {:?}", outcome.ending);
        // qemu cannot have SME alone. There, these are illegal outside streaming mode.
        let words =
            code.bytes().chunks(4).map(|word| opsmith_conformance::llvm::read(Arch::Aarch64, word).unwrap().text);
        let prologue: Vec<_> = words.take_while(|text| !text.starts_with("smstart")).collect();
        assert!(!prologue.iter().any(|text| ["addvl", "addpl", "rdvl", "cnt"].iter().any(|it| text.starts_with(it))));
    }
}

#[test]
fn a_scalable_value_cannot_live_across_a_change_of_mode() {
    let (mut a, manager) = (Assembler::new(), RegisterManager::new(Abi::Aapcs64, "armv9-a,sme".parse().unwrap()));
    let signature = Signature::new(Abi::Aapcs64, &[Type::I64], &[]).unwrap();
    let mut f = FunctionBuilder::new(&mut a, &manager, "f", &signature).unwrap();
    let (data, vector) = (f.argument::<X>(0).unwrap(), f.value::<Z>());
    f.emit(ldr_z_at_x::new(vector, data)).and_then(|()| f.emit(smstart_sm::new())).unwrap();
    f.emit(str_z_at_x::new(vector, data)).and_then(|()| f.ret(&[])).unwrap();
    assert!(f.finish().unwrap_err().to_string().contains("different lengths"));
}
