//! The typed forms, the assembler and the messages, as a user meets them. Expected bytes are those of `llvm-mc`.

use std::fmt;
use std::num::NonZeroU8;

use opsmith_core::{Access, Flow, RegisterClass, RegisterSet, Scaling};
use opsmith_riscv::{forms::*, registers::*, *};

fn features(list: &str) -> Features {
    list.parse().unwrap()
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn assembled(mut a: Assembler, body: impl FnOnce(&mut Assembler) -> Result<(), Error>) -> Result<String, String> {
    body(&mut a).and_then(|()| a.finish()).map(|code| hex(code.bytes())).map_err(|error| error.to_string())
}

fn parsed(source: &str) -> Result<String, String> {
    Parser::new().assemble(source).map(|code| hex(code.bytes())).map_err(|error| error.to_string())
}

#[test]
fn each_kind_of_slot_reaches_its_field() -> Result<(), Error> {
    macro_rules! cases {
        ($($form:expr => $text:literal $bytes:literal;)*) => {$(
            let (form, mut typed, mut dynamic) = ($form, Vec::new(), Vec::new());
            form.encode(&mut typed)?;
            let inst = Inst::from(form);
            inst.encode(&mut dynamic)?;
            assert_eq!((form.to_string(), hex(&typed), hex(&dynamic)), ($text.into(), $bytes.into(), $bytes.into()));
            assert_eq!(Inst::new(inst.form(), &inst.arguments().collect::<Vec<_>>())?, inst);
            assert_eq!(inst.try_into(), Ok(form));
        )*};
    }
    cases! {
        add::new(A0, S11, T6) => "add a0, s11, t6" "3385fd01";
        addi::new(SP, SP, -2048) => "addi sp, sp, -2048" "13010180";
        sd::new(RA, mem(FP - 8)) => "sd ra, -8(s0)" "233c14fe";
        lui::new(T0, 0xF_FFFF) => "lui t0, 1048575" "b7f2ffff";
        bgeu::new(A0, A1, -4096) => "bgeu a0, a1, -4096" "6370b580";
        <ecall>::new() => "ecall" "73000000";
        <fence>::new(FenceSet::R | FenceSet::I, FenceSet::W) => "fence ir, w" "0f00100a";
        csrrwi::new(A0, csr::MSTATUS, 31) => "csrrwi a0, mstatus, 31" "73d50f30";
        amocas_q_aqrl::new(A0, A2, mem(A5)) => "amocas.q.aqrl a0, a2, (a5)" "2fc5c72e";
        fmadd_d::new(FA0, FS11, FT11, FT0, Rounding::NearestAway) => "fmadd.d fa0, fs11, ft11, ft0, rmm" "43c5fd03";
        fcvtmod_w_d::new(A0, FA1) => "fcvtmod.w.d a0, fa1, rtz" "539585c2";
        fli_s::new(FA0, FloatImm::new(0.3125)?) => "fli.s fa0, 0.3125" "538514f0";
        c_fsdsp::new(FS1, mem(SP + 504)) => "c.fsdsp fs1, 504(sp)" "a6bf";
        c_jalr::new(T3) => "c.jalr t3" "029e";
        <cm_push>::new(PushFrame::new(12, 160)?) => "cm.push {ra, s0-s11}, -160" "feb8";
        vsetivli::new(A0, 9, Vtype::new(Sew::E16, Lmul::Mf2).tail_undisturbed()) => "vsetivli a0, 9, e16, mf2, tu, ma" "57f5f4c8";
        vadd_vi::new(V1, V2, -16, V0_T) => "vadd.vi v1, v2, -16, v0.t" "d7302800";
        vfmacc_vf::new(V4, FA0, V8, Unmasked) => "vfmacc.vf v4, fa0, v8" "575285b2";
        vlsseg3e16_v::new(V29, mem(A0), A1, Some(V0_T)) => "vlsseg3e16.v v29, (a0), a1, v0.t" "875eb548";
        vmerge_vxm::new(V1, V2, A0, V0) => "vmerge.vxm v1, v2, a0, v0" "d740255c";
    }
    Ok(())
}

#[test]
fn an_invalid_form_is_refused_with_its_cause_and_leaves_the_code_as_it_was() {
    macro_rules! cases {
        ($($form:expr => $message:literal;)*) => {$(
            for target in ["rv64i", "rv64gc"] {
                let mut a = Assembler::new().target(features(target));
                assert_eq!(a.emit($form).unwrap_err().to_string(), $message);
                assert_eq!(a.emit(Inst::from($form.trap(TrapCode(NonZeroU8::MIN)))).unwrap_err().to_string(), $message);
                let code = a.finish().unwrap();
                assert!(code.bytes().is_empty() && code.traps().is_empty());
            }
            assert_eq!(Inst::from($form).check().unwrap_err().to_string(), $message);
        )*};
    }
    let late = LateOffset::new(0).unwrap();
    cases! {
        addi::new(A0, A0, 4096) => "addi: operand 3: immediate 4096 is outside the range -2048 to 2047";
        slli::new(A0, A0, 65) => "slli: operand 3: immediate 65 is outside the range 0 to 63";
        ld::new(A0, mem(A0 + i32::MAX + 9 - i32::MAX)) => "ld: operand 2: offset of at least 2147483647 is outside the range -2048 to 2047";
        beq::new(A0, ZERO, 3) => "beq: operand 3: branch distance 3 is no multiple of 2";
        lr_w::new(A0, mem(A1 + 4)) => "lr_w: operand 2: offset 4 is outside the range 0 to 0";
        c_lw::new(A0, mem(A1 + 2)) => "c_lw: operand 2: offset 2 is no multiple of 4";
        c_lw::new(A6, mem(A1)) => "c_lw: operand 1: a6 is number 16, and only 8-15 can be encoded here";
        c_lwsp::new(A0, mem(A1)) => "c_lwsp: operand 2: it must be sp, not a1";
        c_lwsp::new(A0, mem(SP + late)) => "c_lwsp: operand 2: late0 cannot be a part of this operand";
        c_addi16sp::new(SP, 0) => "c_addi16sp: operand 2: immediate 0 is reserved";
        c_lui::new(A0, 32) => "c_lui: operand 2: immediate 32 is outside the ranges 1 to 31 and 1048544 to 1048575";
        amocas_q::new(A1, A2, mem(A5)) => "amocas_q: operand 1: a group of 2 starts at a multiple of 2, and a1 is 11";
        vlseg8e8_v::new(V28, mem(A0), Unmasked) => "vlseg8e8_v: operand 1: 8 fields from v28 go past v31";
        vadd_vv::new(V0, V1, V2, V0_T) => "vadd_vv: operand 1: the destination v0 must not overlap the mask v0";
        vwadd_vv::new(V2, V4, V2, Unmasked) => "vwadd_vv: operand 1: the destination v2 must not overlap the source v2";
    }
}

#[test]
fn a_late_offset_is_filled_in_whenever_it_is_set_and_checked_either_way() {
    let slot = LateOffset::new(3).unwrap();
    let program = |value, is_early: bool| {
        assembled(Assembler::new().target(features("rv64gc")), |a| {
            is_early.then(|| a.set_late_offset(slot, value)).transpose()?;
            a.emit(addi::new(A0, SP, slot))?;
            a.emit(sd::new(A0, mem(SP + slot + 8)))?;
            (!is_early).then(|| a.set_late_offset(slot, value)).transpose().map(drop)
        })
    };
    for is_early in [true, false] {
        assert_eq!(program(2039, is_early).unwrap(), "1305717fa33fa17e");
        assert!(program(2040, is_early).unwrap_err().ends_with("offset 2048 is outside the range -2048 to 2047"));
    }
}

#[test]
fn compression_is_a_choice_and_a_trap_follows_its_instruction() {
    let mut a = Assembler::with_listing().target(features("rv64gc"));
    let (end, code) = (a.label(), TrapCode(NonZeroU8::MAX));
    a.jump_if(Condition::Equal, A0, ZERO, end).unwrap();
    a.emit(ld::new(A0, mem(A0)).trap(code)).unwrap();
    a.set_compression(false);
    a.emit(ld::new(A0, mem(A0)).trap(code)).unwrap();
    a.emit(c_addi::new(A0, 1)).unwrap();
    a.align(16).unwrap();
    a.bind(end).unwrap();
    let code = a.finish().unwrap();
    assert_eq!(hex(code.bytes()), "01c90861033505000505010013000000");
    assert_eq!(code.traps().iter().map(|trap| trap.offset).collect::<Vec<_>>(), [2, 4]);
    let listing = code.listing().to_string();
    assert!(listing.contains("beqz a0, .L0") && listing.contains("c.ld a0, 0(a0)"), "{listing}");
    assert_eq!(assembled(Assembler::new(), |a| a.li(A0, 1)).unwrap(), "13051000");
    let options = ".option push; .option norvc; nop; .option pop; nop";
    assert_eq!(parsed(options).unwrap(), "130000000100");
}

#[test]
fn a_call_to_a_symbol_is_a_relocation_of_both_instructions() {
    let (mut a, symbol) = (Assembler::new(), Symbol::new(0).unwrap());
    a.call(symbol).unwrap();
    a.set_scratch(T2).unwrap();
    a.tail(symbol).unwrap();
    assert!(
        a.set_scratch(ZERO).is_err() && a.la(ZERO, symbol).is_err() && a.call(LateOffset::new(0).unwrap()).is_err()
    );
    let (code, mut memory) = (a.finish().unwrap(), [0; 16]);
    code.load(&mut memory, 0x1000, |_| Some(0x1234_6800)).unwrap();
    assert_eq!(hex(&memory), "97603412e7800080975334126780837f");
    assert!(code.load(&mut memory, 0x1000, |_| Some(0x2001)).is_err());
    assert!(code.load(&mut memory, 0, |_| Some(1 << 31)).is_err());
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Value {
    Free(u8),
    Pinned(u8),
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Free(index) | Self::Pinned(index)) = self;
        write!(f, "%{index}")
    }
}

impl VirtualRegister for Value {
    fn pinned(_: RegisterClass, number: u8) -> Self {
        Self::Pinned(number)
    }

    fn number(self) -> Option<u8> {
        if let Self::Pinned(number) = self { Some(number) } else { None }
    }
}

#[test]
fn virtual_vector_groups_tell_their_sizes_and_overlaps() {
    let [d, s, t, m] = [0, 1, 2, 3].map(Value::Free);
    let inst = Inst::from(vwadd_wv::new(Vr::of(d), Vr::of(s), Vr::of(t), Masked::of(m)));
    assert_eq!(inst.to_string(), "vwadd.wv %0, %1, %2, %3.t");
    let describe = |vtype: Option<Vtype>| {
        let (mut groups, mut state) = (Vec::new(), Vec::new());
        let visitor = |operand| match operand {
            Operand::Register(_, usage) => {
                let (it, group) = (usage.constraint, usage.constraint.group);
                groups.push((usage.access, group.scaling, group.count, it.apart_from, it.may_overlap));
            }
            other => state.push(other),
        };
        match vtype {
            Some(vtype) => inst.visit_under(vtype, visitor),
            None => inst.visit(visitor),
        }
        let configuration = RegisterSet(1 << state::VL | 1 << state::VTYPE);
        assert_eq!(state, [Operand::State(RegisterClass::Control, configuration, Access::Read)]);
        groups
    };
    let expected = [
        (Access::PartialWrite, Scaling::Relative(1), 1, 0b1100, 0b0100),
        (Access::Read, Scaling::Relative(1), 1, 0b1100, 0),
        (Access::Read, Scaling::Relative(0), 1, 0b1011, 0b0001),
        (Access::Read, Scaling::Mask, 1, 0b0111, 0),
    ];
    assert_eq!(describe(None), expected);
    assert_eq!(describe(Some(Vtype::new(Sew::E8, Lmul::M2)))[0], (Access::Write, Scaling::None, 4, 0b1100, 0b0100));
    assert_eq!(describe(Some(Vtype::new(Sew::E8, Lmul::Mf2)))[0], (Access::Write, Scaling::None, 1, 0b1100, 0));

    let allocate = |numbers: [u8; 4]| inst.map_registers(|_, usage| Physical(numbers[usize::from(usage.id)]));
    assert_eq!(allocate([8, 12, 10, 0]), Ok(vwadd_wv::new(V8, V12, V10, V0_T).into()));
    assert_eq!(allocate([8, 12, 10, 1]).unwrap_err().to_string(), "vwadd_wv: operand 4: it must be v0, not v1");
    let misaligned = allocate([8, 12, 10, 0]).unwrap().check_vtype(Vtype::new(Sew::E8, Lmul::M4), &features("v"));
    let message = "vwadd_wv: operand 2: under `e8, m4, ta, ma`, it starts at a multiple of 8, which v12 is not";
    assert_eq!(misaligned.unwrap_err().to_string(), message);
}

#[test]
fn an_implicit_register_can_be_virtual_but_must_become_its_own() {
    let call = Inst::from(c_jalr::new(Gpr::of(Value::Free(0)))).with_fixed(&[Value::Free(1)]).unwrap();
    let mut seen = Vec::new();
    let allocated = call.map_registers(|value, usage| {
        seen.push((value, usage.access));
        Physical(usage.constraint.fixed().unwrap_or(10))
    });
    assert_eq!(seen, [(Value::Free(0), Access::Read), (Value::Free(1), Access::Write)]);
    assert_eq!(allocated, Ok(c_jalr::new(A0).into()));
    assert!(call.map_registers(|_, _| Physical(10)).is_err() && call.with_fixed(&[]).is_err());
}

#[test]
fn the_registers_tell_a_call_from_a_jump_and_a_return() {
    let cases: [(Inst, _); _] = [
        (jal::new(RA, 8).into(), Flow::Call),
        (jal::new(ZERO, 8).into(), Flow::Jump),
        (jalr::new(T0, mem(RA)).into(), Flow::Call),
        (jalr::new(ZERO, mem(RA)).into(), Flow::Return),
        (jalr::new(ZERO, mem(RA + 4)).into(), Flow::Jump),
        (c_jr::new(RA).into(), Flow::Return),
        (c_jr::new(A0).into(), Flow::Jump),
        (c_jalr::new(RA).into(), Flow::Call),
    ];
    for (inst, flow) in cases {
        let mut last = None;
        inst.visit(|operand| last = Some(operand));
        assert_eq!(last, Some(Operand::Flow(flow)), "{inst}");
    }
}

#[test]
fn isa_strings_profiles_and_lists_give_the_same_sets() {
    for (one, other) in [
        ("rv64gcv_zba", "m,a,d,zifencei,c,v,zba"),
        ("RV64I2p1_M2p0_A2_Zicsr2p0_zvl256b1p0_zve32x", "rv64ima_zve32x_zvl256b"),
        ("rv64gczba_zbb_zbs", "g, c, +zba, zbb, zbs"),
        ("rva23u64_zvkng", "rva23u64,zvkng"),
        ("rv64gc,-c", "rv64g"),
        ("rv64imafdb,-m,-a,-b", "d"),
    ] {
        assert_eq!(features(one), features(other), "{one}");
    }
    assert!(!features("rva23u64,-v").contains(Feature::ZVE32X));
    assert!(Features::all().contains(Feature::ZCD) && !Features::all().contains(Feature::ZCMP));
    for (list, message) in [
        ("rv32imac", "only RV64 is supported"),
        ("rv64e", "must be followed by the base `i` or by `g`"),
        ("rv64gc_zfoo1p0", "\"zfoo\" is not a supported extension"),
        ("rv64gcé", "\"é\" is not a supported extension"),
        ("rv64gc_zcmp", "zcmp takes the encodings of zcd"),
        ("zcmt,rva20u64", "zcmt takes the encodings of zcd"),
    ] {
        let error = list.parse::<Features>().unwrap_err().to_string();
        assert!(error.contains(message), "{list}: {error}");
    }
}

#[test]
fn text_with_the_parts_of_a_number_and_older_names_assembles() {
    let source = "lui a0, %hi(0x12345fff); addi a0, a0, %lo(0x12345fff); sw a0, %lo(0x800)(a1); frsr a0; scall";
    assert_eq!(parsed(source).unwrap(), "376534127d1523a0a5807325300073000000");
}

#[test]
fn faulty_text_is_reported_where_it_is_and_by_its_cause() {
    for (source, message) in [
        ("nop\n  addi a0, a1, 2048", "2:16: immediate 2048 is outside the range -2048 to 2047"),
        ("add a0, a1, 4096", "1:13: immediate 4096 is outside the range -2048 to 2047"),
        ("add a0, fa1, a2", "1:9: expected an integer register, found `fa1`"),
        ("add a0, a1", "1:11: expected `,`, found the end of the line"),
        ("lw a0, a1", "1:8: expected an address such as `0(a0)`, found `a1`"),
        ("sw a0, data", "1:12: expected `,` and a register for the label's address, found the end of the line"),
        ("csrr a0, mstatsu", "1:10: expected the name or number of a CSR, found `mstatsu`; did you mean `mstatus`?"),
        ("fadd.s f0, f1, f2, near", "1:20: expected a rounding mode: rne, rtz, rdn, rup, rmm or dyn, found `near`"),
        ("vadd.vv v1, v2, v3, v1.t", "1:21: expected `v0.t`, found `v1.t`"),
        ("cm.push {ra}, -16", "1:1: the target lacks zcmp"),
        ("c.flw fa0, 0(a0)", "1:1: `c.flw` is not an instruction of RV64; did you mean `c.fld` or `c.lw`?"),
        ("c.beqz a0, far; .skip 254; far:", "1:1: 9-bit branch distance 256 is outside the range -256 to 254"),
        ("j odd; .byte 0; odd:", "1:1: branch distance 3 is no multiple of 2"),
        ("call nowhere", "1:6: label `nowhere` is used but never defined"),
        (".option pop", "1:9: `.option pop` has no `.option push` before it"),
    ] {
        assert_eq!(parsed(source).unwrap_err(), message);
    }
}
