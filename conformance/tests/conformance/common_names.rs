//! What has one name on every instruction set. Expected bytes are those of `llvm-mc`.

/// Runs the same checks with `$base`, which `$target` has, and `$extended`, for which it lacks `$lack`.
macro_rules! same_on_every_isa {
    ($($isa:ident: $target:literal, $base:expr, $extended:expr, $lack:literal, $to:expr => $load:expr;)*) => {$(
        mod $isa {
            use ::$isa::{forms::*, registers::*, *};

            #[test]
            fn a_target_refuses_what_it_lacks() {
                let target: Features = $target.parse().unwrap();
                let lack = $extended.check_available(&target).unwrap_err().to_string();
                assert!(lack.ends_with(concat!("the target lacks ", $lack)), "{lack}");
                for mut a in [Assembler::new(), Assembler::with_listing()].map(|a| a.target(target)) {
                    assert!(a.emit($extended).unwrap_err().to_string().ends_with(&lack));
                    assert!(a.emit(Inst::from($extended)).unwrap_err().to_string().ends_with(&lack));
                    assert!(a.finish_and_clear().unwrap().bytes().is_empty());
                    a.emit($base).unwrap();
                }
                Assembler::new().emit($extended).unwrap();
                Inst::from($extended).check().unwrap();
            }

            #[test]
            fn a_constant_is_loaded() {
                let mut a = Assembler::new();
                a.load_constant($to, -2_i64 as u64).unwrap();
                assert_eq!(a.finish().unwrap().bytes(), $load);
            }
        }
    )*};
}

same_on_every_isa! {
    opsmith_x64: "x86-64-v2", addq_rm::new(RAX, RCX), andnq_rvm::new(RAX, RCX, RDX), "bmi",
        RAX => [0x48, 0xC7, 0xC0, 0xFE, 0xFF, 0xFF, 0xFF];
    opsmith_aarch64: "armv8-a", add_x_x_x::new(X0, X1, X2), ptrue_ps::new(P0), "sve or sme",
        X0 => [0x20, 0x00, 0x80, 0x92];
    opsmith_riscv: "rv64g", add::new(A0, A1, A2), sh1add::new(A0, A1, A2), "zba",
        A0 => [0x13, 0x05, 0xE0, 0xFF];
}

#[test]
fn a_condition_has_one_name() {
    macro_rules! suffixes {
        ($isa:ident) => {{
            use ::$isa::Condition as C;
            [C::Below, C::BelowOrEqual, C::Above, C::AboveOrEqual, C::Less, C::Greater].map(C::suffix)
        }};
    }
    assert_eq!(suffixes!(opsmith_x64), ["b", "be", "a", "ae", "l", "g"]);
    assert_eq!(suffixes!(opsmith_aarch64), ["lo", "ls", "hi", "hs", "lt", "gt"]);
    assert_eq!(suffixes!(opsmith_riscv), ["ltu", "leu", "gtu", "geu", "lt", "gt"]);
}
