//! The impls that read the same for every instruction set.

/// Implements `RegisterType` and `VirtualType` for an assembler's register types. A row has the type, its class, the
/// lowest and highest number that it can have, and its size. `$untyped` takes the register out of any of them.
macro_rules! register_types {
    ($isa:ident, |$typed:ident| $untyped:expr; $($name:ident $class:ident $first:literal..=$last:literal $unit:ident($size:literal);)*) => {$(
        impl $crate::sealed::Sealed for $name {}

        impl $crate::isa::RegisterType for $name {
            type Isa = $isa;
            type Virtual = $name<$crate::register::Virtual>;
            type Of<R: opsmith_core::Register> = $name<R>;
            const CLASS: opsmith_core::RegisterClass = opsmith_core::RegisterClass::$class;
            const NUMBERS: opsmith_core::RegisterSet =
                opsmith_core::RegisterSet($crate::register::bit_range($first, $last));
            const SIZE: $crate::register::MoveSize = $crate::register::MoveSize::$unit($size);
            const NAME: &'static str = stringify!($name);

            #[inline]
            fn machine(self) -> $crate::register::MachineRegister {
                $crate::register::MachineRegister { class: Self::CLASS, number: self.number() }
            }

            #[inline]
            fn from_number(number: u8) -> Result<Self, opsmith_core::Error> {
                Self::new(number)
            }

            #[inline]
            fn of_machine(self) -> Self {
                self
            }

            #[inline]
            fn of_virtual(register: $crate::register::Virtual) -> Self::Virtual {
                $name::of(register)
            }
        }

        impl<R> From<$name<R>> for $crate::register::UntypedRegister<R> {
            #[inline]
            fn from($typed: $name<R>) -> Self {
                Self { class: opsmith_core::RegisterClass::$class, register: $untyped }
            }
        }

        impl<R> From<$name<R>> for $crate::address::Callee<$crate::register::UntypedRegister<R>> {
            fn from(register: $name<R>) -> Self {
                Self::Register(register.into())
            }
        }

        impl<T: $crate::isa::RegisterType + Into<$name>> From<&$crate::manager::Scoped<'_, T>> for $name {
            #[inline(always)]
            fn from(guard: &$crate::manager::Scoped<'_, T>) -> Self {
                (**guard).into()
            }
        }

        impl $crate::sealed::Sealed for $name<$crate::register::Virtual> {}

        impl $crate::isa::VirtualType for $name<$crate::register::Virtual> {
            type Machine = $name;

            #[inline]
            fn view(register: $crate::register::Virtual) -> Self {
                Self::of(register)
            }
        }

        impl From<$name<$crate::register::Virtual>> for $crate::register::Virtual {
            #[inline]
            fn from(register: $name<$crate::register::Virtual>) -> Self {
                register.value()
            }
        }
    )*};
}
pub(super) use register_types;

/// The items of `BuilderOps` that forward to methods which every assembler crate has under the same name.
macro_rules! forward_to_assembler {
    ($assembler:ident, word: $word:ident) => {
        type Allocated = $assembler::Inst;

        fn check_available(
            inst: &$assembler::Inst<$crate::register::Virtual>,
            features: &$assembler::Features,
        ) -> Result<(), opsmith_core::Error> {
            inst.check_available(features)
        }

        #[inline]
        fn summarize(inst: &$assembler::Inst<$crate::register::Virtual>) -> $crate::isa::InstSummary {
            $crate::isa::InstSummary { traits: inst.traits(), reference: inst.reference(), slot_frame: inst.slot() }
        }

        #[inline]
        fn ignored_inputs(inst: &$assembler::Inst<$crate::register::Virtual>) -> opsmith_core::internal::IgnoredInputs {
            inst.ignored_inputs()
        }

        fn allocated(
            inst: &$assembler::Inst<$crate::register::Virtual>,
            number: &mut dyn FnMut($crate::register::Virtual, opsmith_core::RegisterUse) -> u8,
        ) -> Result<$assembler::Inst, opsmith_core::Error> {
            inst.map_registers(|register, usage| opsmith_core::Physical(number(register, usage)))
        }

        const ORDINARY: [(opsmith_core::RegisterClass, opsmith_core::RegisterSet); 2] = <$assembler::Inst>::ORDINARY;

        fn from_bare(
            bare: opsmith_core::internal::Bare,
            registers: &[$crate::register::Virtual],
        ) -> Option<$assembler::Inst<$crate::register::Virtual>> {
            $assembler::Inst::from_bare(bare, registers)
        }

        fn emit_bare(
            a: &mut $assembler::Assembler,
            bare: opsmith_core::internal::Bare,
            numbers: [u8; opsmith_core::internal::PLAIN_OPERANDS],
        ) -> $crate::isa::Emitted {
            let inst = $assembler::Inst::from_bare(bare, &numbers.map(opsmith_core::Physical));
            a.emit(inst.ok_or_else(|| opsmith_core::Error::invalid("a plain instruction has an invalid operand"))?)
        }

        fn emit(a: &mut $assembler::Assembler, inst: $assembler::Inst) -> $crate::isa::Emitted {
            a.emit(inst)
        }

        fn jump(a: &mut $assembler::Assembler, target: opsmith_core::Label) -> $crate::isa::Emitted {
            a.jump(target)
        }

        fn align(a: &mut $assembler::Assembler, boundary: usize) -> $crate::isa::Emitted {
            a.align(boundary)
        }

        fn site_jump(a: &mut $assembler::Assembler, site: opsmith_core::BranchSite) -> $crate::isa::Emitted {
            a.append_site_jump(site)
        }

        fn site_field(
            a: &mut $assembler::Assembler,
            label: opsmith_core::Label,
            inst: $assembler::Inst,
            is_displacement: bool,
        ) -> $crate::isa::Emitted {
            a.append_site_field(label, inst, is_displacement)
        }

        fn site_constant(
            a: &mut $assembler::Assembler,
            label: opsmith_core::Label,
            to: u8,
            value: u64,
        ) -> $crate::isa::Emitted {
            a.append_site_constant(label, $word::new(to)?, value)
        }

        fn site_region(
            a: &mut $assembler::Assembler,
            label: opsmith_core::Label,
            bytes: usize,
        ) -> $crate::isa::Emitted {
            a.append_site_region(label, bytes).map(drop)
        }
    };
}
pub(super) use forward_to_assembler;

/// A load or a store as an `Inst`, by one of two forms that take their operands in the same order.
#[cfg(any(feature = "aarch64", feature = "riscv"))]
macro_rules! access {
    ($direction:expr, $load:ident $store:ident, $($operand:expr),*) => {
        match $direction {
            $crate::isa::Direction::Load => $load::new($($operand),*).into(),
            $crate::isa::Direction::Store => $store::new($($operand),*).into(),
        }
    };
}
#[cfg(any(feature = "aarch64", feature = "riscv"))]
pub(super) use access;
