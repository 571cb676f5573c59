//! The Rust behind `rules/prelude.isle`. Each instruction set has a `Context` trait of its own, so this is a macro.

macro_rules! lowering_methods {
    () => {
        #[inline]
        fn emit(&mut self, inst: &rules::MInst) {
            // A sequence only needs its flags kept, and the glue's inserted code keeps them anyway.
            match inst {
                rules::MInst::External { inst } => self.emit_external(inst),
                rules::MInst::ExternalSequence { insts } => insts.iter().for_each(|inst| self.emit_external(inst)),
            }
        }

        #[inline]
        fn inst_data_value(&mut self, inst: Inst) -> (Type, InstructionData) {
            (self.plan.result_type(inst), self.canonical(inst))
        }

        #[inline]
        fn shape(&mut self, ty: Type) -> rules::Shape {
            let size = match ty.lane_type() {
                I8 => Size::S8,
                I16 => Size::S16,
                I32 | F32 => Size::S32,
                _ => Size::S64,
            };
            match (ty.is_vector(), ty.lane_type().is_float()) {
                (false, false) => rules::Shape::Int { size },
                (false, true) => rules::Shape::Float { size },
                (true, false) => rules::Shape::Ints { size },
                (true, true) => rules::Shape::Floats { size },
            }
        }

        fn slot_address(&mut self, slot: StackSlot, offset: i32) -> Reg {
            let start = self.fresh(Kind::General);
            let set = self.builder.slot_address(start, self.slots[slot.index()], 0);
            self.check(set);
            rules::constructor_computed(self, &rules::Address::Based { base: start, offset })
        }

        fn near_slot(&mut self, slot: StackSlot, start: i32, offset: i32) -> Option<i32> {
            let distance = self.slots[slot.index()].offset().checked_add(start)?.checked_add(offset)?;
            (0..$crate::lower::NEAR_SLOT_BYTES).contains(&distance).then_some(distance)
        }

        fn function_address(&mut self, callee: FuncRef) -> Reg {
            let callee = &self.function.dfg.ext_funcs[callee];
            let address = self.address_of(&callee.name, callee.colocated);
            self.check(address).unwrap_or_else(|| self.fresh(Kind::General))
        }

        fn symbol_address(&mut self, global: GlobalValue) -> Option<Reg> {
            let GlobalValueData::Symbol { ref name, offset, colocated, tls } = self.function.global_values[global]
            else {
                return None;
            };
            let start = if tls { self.thread_local_address(name) } else { self.address_of(name, colocated) };
            let start = self.check(start).unwrap_or_else(|| self.fresh(Kind::General));
            Some(match offset.bits() {
                0 => start,
                value => rules::constructor_add(self, I64, start, &rules::Operand::Imm { value }),
            })
        }

        fn frame_pointer(&mut self) -> Reg {
            let instructions = "`get_frame_pointer` and `get_return_address` need";
            self.require(self.settings.keeps_frame_pointers, instructions, "preserve_frame_pointers");
            Reg::pinned(RegisterClass::General, Self::FRAME_POINTER)
        }

        fn pinned_register(&mut self) -> Option<Reg> {
            let (number, instructions) = (Self::PINNED_REGISTER?, "`get_pinned_reg` and `set_pinned_reg` need");
            self.require(self.settings.has_pinned_register, instructions, "enable_pinned_reg");
            Some(Reg::pinned(RegisterClass::General, number))
        }

        fn begin_unit(&mut self) {
            self.unit = Some(Vec::new());
        }

        fn end_unit(&mut self) {
            let unit = self.unit.take().expect("a rule has begun it");
            let emitted = self.builder.emit_unit(&unit);
            self.check(emitted);
        }

        fn call_fma(&mut self, ty: Type, x: Reg, y: Reg, z: Reg) -> Reg {
            let result = self.call_library_fma(ty, [x, y, z]);
            self.check(result).unwrap_or(x)
        }

        fn unwrap_head_value_list_1(&mut self, list: ValueList) -> (Value, ValueSlice) {
            (list.as_slice(&self.function.dfg.value_lists)[0], (list, 1))
        }

        fn big_endian(&mut self, flags: MemFlags) -> Option<()> {
            (self.function.dfg.mem_flags[flags].explicit_endianness() == Some(Endianness::Big)).then_some(())
        }

        #[inline]
        fn none(&mut self, (): ()) -> Outputs {
            [None, None]
        }

        #[inline]
        fn one(&mut self, only: Reg) -> Outputs {
            [Some(only), None]
        }

        fn two(&mut self, first: Reg, second: Reg) -> Outputs {
            [Some(first), Some(second)]
        }

        fn unit(&mut self) {}

        fn load_constant(&mut self, value: i64) -> Reg {
            self.fresh_constant(Kind::General, (value as u64).into())
        }

        fn pooled(&mut self, ty: Type, bits: u128) -> Reg {
            self.fresh_constant(ty.into(), bits)
        }

        fn variable(&mut self, ty: Type) -> Reg {
            self.fresh(ty.into())
        }

        fn assign(&mut self, ty: Type, to: Reg, from: Reg) {
            self.copy(ty.into(), to, from);
        }

        fn new_label(&mut self) -> Label {
            self.builder.label()
        }

        fn bind(&mut self, label: Label) {
            self.builder.bind(label);
        }

        fn label_target(&mut self, label: Label) -> assembler::Target {
            label.into()
        }

        fn trap_label(&mut self, code: &TrapCode) -> Label {
            self.label_of_trap(*code)
        }

        #[inline]
        fn may_trap(&mut self, flags: MemFlags) {
            if !flags.is_reserved_value() {
                self.expect_trap(flags);
            }
        }

        fn no_flags(&mut self) -> MemFlags {
            MemFlags::reserved_value()
        }

        #[inline]
        fn def_inst(&mut self, value: Value) -> Option<Inst> {
            self.unlowered(value)
        }

        fn value_list_slice(&mut self, list: ValueList) -> ValueSlice {
            (list, 0)
        }

        #[inline]
        fn type_of(&mut self, value: Value) -> Type {
            self.plan.facts(value).ty
        }

        #[inline]
        fn type_of_value(&mut self, value: Value) -> Type {
            self.plan.facts(value).ty
        }

        #[inline]
        fn constant(&mut self, value: Value) -> Option<i64> {
            self.plan.facts(value).constant.map(i64::from)
        }

        #[inline]
        fn put_in_reg(&mut self, value: Value) -> Reg {
            self.register_of(value)
        }

        #[inline]
        fn offset_value(&mut self, offset: Offset32) -> i32 {
            offset.into()
        }

        fn lane_number(&mut self, lane: Uimm8) -> i64 {
            lane.into()
        }

        fn integer_bits(&mut self, value: Imm64) -> i64 {
            value.bits()
        }

        fn single_bits(&mut self, value: Ieee32) -> i64 {
            value.bits().into()
        }

        fn double_bits(&mut self, value: Ieee64) -> i64 {
            value.bits() as i64
        }

        fn constant_bytes(&mut self, name: Constant) -> u128 {
            constants::vector(self.function.dfg.constants.get(name).as_slice())
        }

        fn immediate_bytes(&mut self, name: Immediate) -> u128 {
            constants::vector(self.function.dfg.immediates[name].as_slice())
        }

        fn int_opposite(&mut self, cc: &IntCC) -> IntCC {
            cc.complement()
        }

        fn float_opposite(&mut self, cc: &FloatCC) -> FloatCC {
            cc.complement()
        }

        fn pack_value_array_2(&mut self, x: Value, y: Value) -> ValueArray2 {
            [x, y]
        }

        fn pack_value_array_3(&mut self, x: Value, y: Value, z: Value) -> ValueArray3 {
            [x, y, z]
        }

        fn pack_block_array_2(&mut self, x: BlockCall, y: BlockCall) -> BlockArray2 {
            [x, y]
        }

        fn unpack_value_array_2(&mut self, values: &ValueArray2) -> (Value, Value) {
            (*values).into()
        }

        fn unpack_value_array_3(&mut self, values: &ValueArray3) -> (Value, Value, Value) {
            (*values).into()
        }

        fn unpack_block_array_2(&mut self, blocks: &BlockArray2) -> (BlockCall, BlockCall) {
            (*blocks).into()
        }

        #[inline]
        fn narrow(&mut self, ty: Type) -> Option<()> {
            matches!(ty, I8 | I16).then_some(())
        }

        #[inline]
        fn vector(&mut self, ty: Type) -> Option<()> {
            ty.is_vector().then_some(())
        }

        fn up_to_16(&mut self, size: &Size) -> Option<Size> {
            matches!(size, Size::S8 | Size::S16).then_some(*size)
        }

        fn up_to_32(&mut self, size: &Size) -> Option<Size> {
            matches!(size, Size::S8 | Size::S16 | Size::S32).then_some(*size)
        }

        fn lane_type(&mut self, ty: Type) -> Type {
            ty.lane_type()
        }

        fn lane_count(&mut self, ty: Type) -> i64 {
            ty.lane_count().into()
        }

        fn bits(&mut self, ty: Type) -> i64 {
            ty.lane_bits().into()
        }

        fn as_int(&mut self, ty: Type) -> Type {
            ty.as_int()
        }

        fn wider(&mut self, ty: Type) -> Type {
            ty.merge_lanes().expect("the rules widen no 64-bit lanes")
        }

        fn plus(&mut self, x: i64, y: i64) -> i64 {
            x.wrapping_add(y)
        }

        fn minus(&mut self, x: i64, y: i64) -> i64 {
            x.wrapping_sub(y)
        }

        fn common_bits(&mut self, x: i64, y: i64) -> i64 {
            x & y
        }

        fn power(&mut self, exponent: i64) -> i64 {
            1 << exponent
        }

        fn wrap(&mut self, ty: Type, value: i64) -> i64 {
            constants::wrap(ty, value)
        }

        #[inline]
        fn within(&mut self, value: i64, least: i64, most: i64) -> Option<i64> {
            (least..=most).contains(&value).then_some(value)
        }

        #[inline]
        fn offset_plus(&mut self, offset: i32, more: i64) -> Option<i32> {
            offset.checked_add(more.try_into().ok()?)
        }

        fn widened_offset(&mut self, offset: i32) -> i64 {
            offset.into()
        }

        fn float_power(&mut self, ty: Type, exponent: i64) -> i64 {
            constants::float_power(ty, exponent)
        }

        fn float_below(&mut self, ty: Type, least: i64) -> i64 {
            constants::float_below(ty, least)
        }

        fn in_every_lane(&mut self, ty: Type, value: i64) -> u128 {
            constants::in_every_lane(ty, value)
        }

        fn halves(&mut self, bytes: u128) -> (i64, i64) {
            (bytes as i64, (bytes >> 64) as i64)
        }

        fn indices_into(&mut self, indices: u128, vector: u8) -> u128 {
            constants::indices_into(indices, vector)
        }

        fn alternate_lanes(&mut self, ty: Type, parity: u8) -> u128 {
            constants::alternate_lanes(ty, parity)
        }

        fn reversed_lanes(&mut self, ty: Type) -> u128 {
            constants::reversed_lanes(ty)
        }

        fn gathering_factor(&mut self, ty: Type) -> i64 {
            constants::gathering_factor(ty)
        }
    };
}

pub(crate) use lowering_methods;
