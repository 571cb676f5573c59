//! The register manager, which tracks the owner of each machine register.

mod scoped;

use std::cell::Cell;
use std::panic::Location;

use opsmith_core::internal::watch::FAMILIES;
use opsmith_core::{FeatureSet, RegisterClass, RegisterSet};

use crate::error::{Error, Holder};
use crate::isa::{Convention, FrameOps, Isa, RegisterType};
use crate::register::{MAX_REGISTERS, MachineRegister, MoveSize, RegisterSets, VECTOR_BYTES, bit_range, family};
pub use scoped::{Owned, RegisterGroup, Scoped};

/// Hands out the registers of one function, each to one owner at a time.
///
/// Its methods take `&self`, so that any number of [`Scoped`] guards can be alive. None of them allocates memory
/// unless it fails.
#[derive(Debug)]
pub struct RegisterManager<I: Isa> {
    abi: I::Abi,
    features: FeatureSet<I::Feature>,
    protection: Protection,
    existing: RegisterSets,
    preserved: RegisterSets,
    pool: Cell<RegisterSets>,
    in_use: Cell<RegisterSets>,
    /// Those in use that a guard will free.
    guarded: Cell<RegisterSets>,
    /// Those that were ever handed out or named by an accessor.
    used: Cell<RegisterSets>,
    /// By vector register, the [width](MoveSize::width) of the widest view that was taken of it.
    vector_widths: [Cell<u16>; MAX_REGISTERS as usize],
    /// Whether one of those views is a wide vector of a fixed size.
    has_wide_vectors: Cell<bool>,
    /// By family and number, the call that took the register.
    holders: [[Cell<&'static Location<'static>>; MAX_REGISTERS as usize]; FAMILIES.len()],
}

/// What a system may ask of code, against the misuse of its branches. On a processor without it, each is a no-operation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Protection {
    /// `endbr64`, `bti` or `lpad` wherever an indirect call or jump arrives: for IBT, BTI and Zicfilp.
    pub landing_pads: bool,
    /// On AArch64, a return address that is saved gets signed.
    pub signed_returns: bool,
    /// It is signed with the key B, as Apple's systems expect, and not with A. The unwind tables do not say so.
    pub key_b: bool,
}

impl Protection {
    /// Both, as with a C compiler's `-mbranch-protection=standard` or `-fcf-protection`.
    pub const STANDARD: Self = Self { landing_pads: true, signed_returns: true, key_b: false };
}

/// The state of one family of registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Family {
    /// All that the target has.
    pub existing: RegisterSet,
    /// Those that can be handed out now, preserved ones too.
    pub free: RegisterSet,
    /// Those that someone holds.
    pub in_use: RegisterSet,
    /// The callee-saved ones, which a function has to save before it changes them.
    pub preserved: RegisterSet,
    /// Those that were ever handed out or named by an accessor.
    pub used: RegisterSet,
}

impl<I: Isa> RegisterManager<I> {
    /// A manager for the registers that `features` has, with none in use.
    pub fn new<A: Convention<Isa = I>>(abi: A, features: FeatureSet<I::Feature>) -> Self
    where
        I: Isa<Abi = A>,
    {
        let existing = I::Ops::existing(&features);
        Self {
            abi,
            features,
            protection: Protection {
                landing_pads: I::Ops::has_landing_pads(&features),
                signed_returns: false,
                key_b: false,
            },
            existing,
            preserved: I::Ops::preserved(abi).registers & existing,
            pool: Cell::new(existing - I::Ops::RESERVED),
            in_use: Cell::default(),
            guarded: Cell::default(),
            used: Cell::default(),
            vector_widths: [const { Cell::new(0) }; _],
            has_wide_vectors: Cell::new(false),
            holders: std::array::from_fn(|_| std::array::from_fn(|_| Cell::new(Location::caller()))),
        }
    }

    /// The same manager, whose functions get this protection. Without it they have none, except for landing pads on a
    /// target that names Zicfilp.
    #[must_use]
    pub fn protected(self, protection: Protection) -> Self {
        Self { protection, ..self }
    }

    /// The protection of its functions.
    pub fn protection(&self) -> Protection {
        self.protection
    }

    /// The calling convention.
    pub fn abi(&self) -> I::Abi {
        self.abi
    }

    /// The target.
    pub fn features(&self) -> &FeatureSet<I::Feature> {
        &self.features
    }

    /// The sets of the general, vector, mask or floating-point registers. Those of any other class are empty.
    pub fn family(&self, class: RegisterClass) -> Family {
        let [existing, free, in_use, preserved, used] =
            [self.existing, self.free_registers(), self.in_use.get(), self.preserved, self.used.get()]
                .map(|registers| RegisterSet(registers[class]));
        Family { existing, free, in_use, preserved, used }
    }

    /// Whether someone holds `register`, in any view.
    pub fn is_in_use(&self, register: impl RegisterType<Isa = I>) -> bool {
        self.in_use.get().contains(register.machine())
    }

    /// Whether someone holds the register with this number. One that the target lacks is not in use.
    pub fn is_number_in_use(&self, class: RegisterClass, number: u8) -> bool {
        self.family(class).in_use.contains(number)
    }

    /// How many registers of `class` the target has, the reserved ones too. They are numbered from zero. On AArch64,
    /// general register 31 is sp.
    pub fn register_count(&self, class: RegisterClass) -> u8 {
        self.existing[class].count_ones() as u8
    }

    /// Takes the cheapest free register: a caller-saved one, else a callee-saved one that the function saves already,
    /// else any.
    #[track_caller]
    pub fn alloc<T: RegisterType<Isa = I>>(&self) -> Result<T, Error> {
        self.alloc_among(T::NUMBERS)
    }

    /// As [`alloc`](Self::alloc), but only among `numbers`. That serves an instruction which can name only some
    /// registers, such as p0 to p7.
    #[track_caller]
    pub fn alloc_among<T: RegisterType<Isa = I>>(&self, numbers: RegisterSet) -> Result<T, Error> {
        self.take_consecutive(1, numbers.0).map(RegisterGroup::first)
    }

    /// Takes `count` consecutive registers, from a multiple of `alignment`.
    #[track_caller]
    pub fn alloc_group<T: RegisterType<Isa = I>>(&self, count: u8, alignment: u8) -> Result<RegisterGroup<T>, Error> {
        Error::check_range("size of a group", count.into(), 1, MAX_REGISTERS.into())?;
        Error::check_alignment(alignment.into(), MAX_REGISTERS.into())?;
        // The quotient has one bit at each multiple of `alignment`.
        self.take_consecutive(count, u64::MAX / bit_range(0, alignment - 1))
    }

    /// Takes exactly this register.
    #[track_caller]
    pub fn alloc_given<T: RegisterType<Isa = I>>(&self, register: T) -> Result<T, Error> {
        self.check_free(register.machine())?;
        self.check_view::<T>()?;
        self.hold(register.machine().into());
        self.note_view(register.machine(), T::SIZE);
        Ok(register)
    }

    /// Gives a register or a group back.
    pub fn free(&self, owned: impl Owned<Isa = I>) -> Result<(), Error> {
        self.check_owned(owned.registers())?;
        self.release(owned.registers());
        Ok(())
    }

    /// As [`alloc`](Self::alloc), until the guard is dropped.
    #[track_caller]
    pub fn scoped<T: RegisterType<Isa = I>>(&self) -> Result<Scoped<'_, T>, Error> {
        self.guard(self.alloc()?)
    }

    /// Hands a register or group that is in use to a guard, which frees it when dropped.
    pub fn guard<T: Owned<Isa = I>>(&self, owned: T) -> Result<Scoped<'_, T>, Error> {
        self.check_owned(owned.registers())?;
        self.set_guarded(owned.registers(), true);
        Ok(Scoped::new(self, owned))
    }

    /// Lets a reserved register be handed out like any other, for example the frame pointer. The stack pointer, zero,
    /// and x18 on Apple's systems and Windows are refused.
    pub fn add_to_pool(&self, register: impl RegisterType<Isa = I>) -> Result<(), Error> {
        let register = register.machine();
        self.check_exists(register)?;
        if self.pool.get().contains(register) {
            return Err(Error::AlreadyTracked(register.named::<I>()));
        }
        if I::Ops::never_allocatable(self.abi).contains(register) {
            return Err(Error::NotAllocatable(register.named::<I>()));
        }
        self.pool.update(|pool| pool | register.into());
        Ok(())
    }

    /// Takes a free register out of the pool. Unlike one that is held, it is not saved by a frame or around a call.
    pub fn reserve(&self, register: impl RegisterType<Isa = I>) -> Result<(), Error> {
        self.check_free(register.machine())?;
        self.pool.update(|pool| pool - register.machine().into());
        Ok(())
    }

    /// Records that the function names a reserved register, so that its frame sets it up or saves it.
    pub(crate) fn mark_used<T: RegisterType>(&self, register: T) -> T {
        self.mark_machine_used(register.machine());
        register
    }

    pub(crate) fn mark_machine_used(&self, register: MachineRegister) {
        self.used.update(|used| used | register.into());
    }

    pub(crate) fn pool(&self) -> RegisterSets {
        self.pool.get()
    }

    pub(crate) fn free_registers(&self) -> RegisterSets {
        self.pool.get() - self.in_use.get()
    }

    pub(crate) fn held(&self) -> RegisterSets {
        self.in_use.get()
    }

    pub(crate) fn used(&self) -> RegisterSets {
        self.used.get()
    }

    pub(crate) fn has_wide_vectors(&self) -> bool {
        self.has_wide_vectors.get()
    }

    /// Refuses a type that the target's registers are too narrow for.
    #[inline]
    pub(crate) fn check_view<T: RegisterType>(&self) -> Result<(), Error> {
        if T::CLASS != RegisterClass::Vector {
            return Ok(());
        }
        Ok(I::Ops::check_vector_view(&self.features, T::SIZE).map_err(|error| error.in_form(T::NAME))?)
    }

    /// Records that a view of `size` is taken of `register`, which decides how much of it is saved around calls.
    pub(crate) fn note_view(&self, register: MachineRegister, size: MoveSize) {
        if register.class == RegisterClass::Vector {
            self.vector_widths[usize::from(register.number)].update(|width| width.max(size.width()));
            self.has_wide_vectors.update(|has| has || matches!(size, MoveSize::Bytes(bytes) if bytes > VECTOR_BYTES));
        }
    }

    pub(crate) fn vector_width(&self, number: u8) -> u16 {
        self.vector_widths[usize::from(number)].get()
    }

    pub(crate) fn existing(&self) -> RegisterSets {
        self.existing
    }

    #[track_caller]
    pub(crate) fn take_any(&self, class: RegisterClass) -> Result<MachineRegister, Error> {
        let register = MachineRegister { class, number: self.find_consecutive(class, u64::MAX, 1, u64::MAX)? };
        self.hold(register.into());
        Ok(register)
    }

    pub(crate) fn release(&self, registers: RegisterSets) {
        self.in_use.update(|in_use| in_use - registers);
        self.set_guarded(registers, false);
    }

    pub(crate) fn set_guarded(&self, registers: RegisterSets, is_guarded: bool) {
        self.guarded.update(|guarded| if is_guarded { guarded | registers } else { guarded - registers });
    }

    /// Refuses if someone holds one of `registers`.
    pub(crate) fn check_unheld(&self, registers: RegisterSets) -> Result<(), Error> {
        (registers & self.in_use.get()).iter().next().map_or(Ok(()), |held| Err(Error::InUse(self.holder(held))))
    }

    pub(crate) fn check_exists(&self, register: MachineRegister) -> Result<(), Error> {
        if self.existing.contains(register) { Ok(()) } else { Err(Error::OutOfRange(register.named::<I>())) }
    }

    /// Takes `count` consecutive registers that start at one of `firsts`.
    #[track_caller]
    fn take_consecutive<T: RegisterType<Isa = I>>(&self, count: u8, firsts: u64) -> Result<RegisterGroup<T>, Error> {
        let group =
            RegisterGroup::new(T::from_number(self.find_consecutive(T::CLASS, T::NUMBERS.0, count, firsts)?)?, count);
        self.check_view::<T>()?;
        self.hold(group.registers());
        group.registers().iter().for_each(|register| self.note_view(register, T::SIZE));
        Ok(group)
    }

    /// The first of `count` consecutive free registers among `numbers`. It has to be one of `firsts`.
    fn find_consecutive(&self, class: RegisterClass, numbers: u64, count: u8, firsts: u64) -> Result<u8, Error> {
        let (free, preserved) = (self.free_registers()[class] & numbers, self.preserved[class]);
        let unsaved = preserved & !self.used.get()[class];
        let starts = |among: u64| (0..count).fold(firsts, |starts, step| starts & among >> step);
        let Some(starts) = [free & !preserved, free & !unsaved, free].into_iter().map(starts).find(|&set| set != 0)
        else {
            let held = RegisterSets::of(class, u64::MAX) & self.in_use.get();
            let holders = held.iter().map(|register| self.holder(register)).collect();
            return Err(Error::Exhausted { class, count, holders });
        };
        let from = family(class).map_or(0, |family| I::Ops::FIRST_CHOICE[family]);
        Ok((starts.rotate_right(from.into()).trailing_zeros() as u8 + from) % u64::BITS as u8)
    }

    #[track_caller]
    pub(crate) fn hold(&self, registers: RegisterSets) {
        self.in_use.update(|in_use| in_use | registers);
        self.used.update(|used| used | registers);
        for register in registers.iter() {
            self.holder_cell(register).set(Location::caller());
        }
    }

    pub(crate) fn check_free(&self, register: MachineRegister) -> Result<(), Error> {
        self.check_exists(register)?;
        self.check_unheld(register.into())?;
        if self.pool.get().contains(register) { Ok(()) } else { Err(Error::NotAllocatable(register.named::<I>())) }
    }

    /// Refuses unless all of `registers` are in use and have no guard.
    pub(crate) fn check_owned(&self, registers: RegisterSets) -> Result<(), Error> {
        if let Some(register) = (registers - self.in_use.get()).iter().next() {
            self.check_exists(register)?;
            return Err(Error::NotInUse(register.named::<I>()));
        }
        (registers & self.guarded.get()).iter().next().map_or(Ok(()), |held| Err(Error::Guarded(self.holder(held))))
    }

    fn holder(&self, register: MachineRegister) -> Holder {
        Holder { register: register.named::<I>(), since: self.holder_cell(register).get() }
    }

    fn holder_cell(&self, register: MachineRegister) -> &Cell<&'static Location<'static>> {
        &self.holders[family(register.class).expect("it is in a pool")][usize::from(register.number)]
    }
}

/// The host's convention and features. On a host of another instruction set, the most common convention and the
/// baseline.
impl<I: Isa<Abi: Default>> Default for RegisterManager<I> {
    fn default() -> Self {
        let host = <FeatureSet<I::Feature> as opsmith_jit::Host>::host();
        Self::new(I::Abi::default(), host.iter().fold(FeatureSet::baseline(), FeatureSet::with))
    }
}
