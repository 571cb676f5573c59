//! What the types `FormId` and `Assembler` have on every instruction set. These are macros so that each assembler has
//! the methods as its own.

/// Defines `FormId`, the first `$count` of which are public. The calling module has in scope `Feature`, `Row`, whose
/// field `$requirement` is an index, and `generated::{ROWS, REQUIREMENTS}`. It adds the method `name`.
#[doc(hidden)]
#[macro_export]
macro_rules! form_id {
    ($(#[$doc:meta])* count: $count:expr, requirement: $requirement:tt) => {
        $(#[$doc])*
        ///
        /// The order of the forms changes with the version and the Cargo features, so store the name instead.
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub struct FormId(pub(crate) u16);

        impl FormId {
            /// Every form that has a type in [`forms`](crate::forms).
            pub fn all() -> impl ExactSizeIterator<Item = Self> + Clone {
                (0..$count).map(Self)
            }

            /// The features that it needs, whatever its operands are.
            #[inline]
            pub fn features(self) -> $crate::Requirement<Feature> {
                generated::REQUIREMENTS[usize::from(self.requirement())]
            }

            /// Identifies its [`features`](Self::features), which many forms share.
            #[inline(always)]
            pub(crate) const fn requirement(self) -> u8 {
                // The last index is for what operands need beyond their form.
                const { assert!(generated::REQUIREMENTS.len() < 256) };
                self.row().$requirement as u8
            }

            /// Whether it runs on every processor, so that there is no need to record its requirement.
            pub(crate) const fn needs_no_feature(self) -> bool {
                generated::REQUIREMENTS[self.requirement() as usize].0[0].is_empty()
            }

            /// The opposite of [`requirement`](Self::requirement).
            pub(crate) fn features_at(index: u8) -> Option<$crate::Requirement<Feature>> {
                generated::REQUIREMENTS.get(usize::from(index)).copied()
            }

            /// Whether `target` meets each [`requirement`](Self::requirement).
            pub(crate) fn requirements_met(target: &$crate::FeatureSet<Feature>) -> [bool; 256] {
                core::array::from_fn(|index| generated::REQUIREMENTS.get(index).is_some_and(|all| all.is_met_by(target)))
            }

            #[inline(always)]
            const fn row(self) -> &'static Row {
                &generated::ROWS[self.0 as usize]
            }
        }

        impl core::fmt::Debug for FormId {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.write_str(self.name())
            }
        }
    };
}

/// Defines the trait `Instruction`, and the common methods of `Assembler`. The attributes document `emit`.
///
/// The calling module has in scope `ARCHITECTURE`, `Features`, `Form`, `FormId`, `Id` and `Inst`, and:
/// - `Assembler`, with `Default` and the fields `buffer`, `met` and `plain`. The last two say by requirement whether
///   the target meets it, and whether besides there is neither a listing nor an open frame;
/// - its `is_plain(requirement) -> bool`, and `emit_with_care(Inst)` for what is not plain.
///
/// An instruction is never plain if the constant expression `$by_form` holds, or `$by_operands`.
#[doc(hidden)]
#[macro_export]
macro_rules! assembler_impls {
    (
        $(#[$emit:meta])*
        needs_care: |$form:pat_param| $by_form:expr, |$inst:pat_param| $by_operands:expr;
        inst_encoder: #[$inline:meta]
    ) => {
        /// A form or an [`Inst`], with machine registers.
        pub trait Instruction: Copy + Into<Inst> {
            #[doc(hidden)]
            fn append_to(&self, buffer: &mut $crate::Buffer) -> Result<(), $crate::Error>;

            /// The form's requirement, or `None` if there is more to check.
            #[doc(hidden)]
            fn requirement(&self) -> Option<u8>;
        }

        impl Instruction for Inst {
            #[$inline]
            fn append_to(&self, buffer: &mut $crate::Buffer) -> Result<(), $crate::Error> {
                self.encode(buffer)
            }

            #[inline]
            fn requirement(&self) -> Option<u8> {
                let ($form, $inst) = (self.form(), self);
                if $by_form || $by_operands { None } else { Some(self.form().requirement()) }
            }
        }

        impl<S, const N: u16> Instruction for Form<$crate::Physical, S, Id<N>> {
            #[inline(always)]
            fn append_to(&self, buffer: &mut $crate::Buffer) -> Result<(), $crate::Error> {
                self.encode_unnoted(buffer)?;
                if const { !FormId(N).needs_no_feature() } {
                    buffer.require(const { FormId(N).requirement() });
                }
                Ok(())
            }

            #[inline(always)]
            fn requirement(&self) -> Option<u8> {
                let $inst = Inst::from(*self);
                let requirement = const {
                    let $form = FormId(N);
                    if $by_form { None } else { Some(FormId(N).requirement()) }
                };
                if $by_operands { None } else { requirement }
            }
        }

        impl Inst {
            /// For a user who encodes straight into the assembler's buffer.
            #[cold]
            #[inline(never)]
            pub(crate) fn encode_in_frame(self, buffer: &mut $crate::Buffer) -> Result<(), $crate::Error> {
                self.show_to_frame(buffer, &self, &mut |buffer| self.encode(buffer))
            }

            /// Has `append` add what does the same, if the open frame admits it.
            fn show_to_frame(
                &self,
                buffer: &mut $crate::Buffer,
                text: &dyn core::fmt::Display,
                append: &mut dyn FnMut(&mut $crate::Buffer) -> Result<(), $crate::Error>,
            ) -> Result<(), $crate::Error> {
                let mut effects = $crate::watch::Effects::default();
                self.visit(|operand| effects.add(operand));
                let (target, traits, slot) = (self.target(), self.traits(), self.slot());
                buffer.append_watched(&$crate::watch::Watched { text, effects: &effects, target, traits, slot }, append)
            }
        }

        impl Assembler {
            /// An empty assembler without a [`target`](Self::target), which takes every extension.
            pub fn new() -> Self {
                Self::default()
            }

            /// As [`new`](Self::new), and keeps each instruction's text for [`Code::listing`](crate::Code::listing).
            pub fn with_listing() -> Self {
                Self { buffer: $crate::Buffer::for_architecture(&ARCHITECTURE, true), plain: [false; _], ..Self::default() }
            }

            $(#[$emit])*
            #[inline(always)]
            pub fn emit(&mut self, instruction: impl Instruction) -> Result<(), $crate::Error> {
                if instruction.requirement().is_some_and(|index| self.is_plain(index)) {
                    return instruction.append_to(&mut self.buffer);
                }
                self.emit_with_care(instruction.into())
            }

            /// Places the constants, sizes the branches and fills in the labels.
            pub fn finish(self) -> Result<$crate::Code, $crate::Error> {
                self.buffer.finish()
            }

            /// Starts or stops showing each instruction to a frame, and returns the watch so far.
            #[doc(hidden)]
            pub fn set_watch(&mut self, watch: Option<$crate::watch::Watch>) -> Option<$crate::watch::Watch> {
                let earlier = self.buffer.replace_watch(watch);
                self.update_fast_path();
                earlier
            }

            fn set_met(&mut self, target: &Features) {
                self.met = FormId::requirements_met(target);
                self.update_fast_path();
            }

            fn update_fast_path(&mut self) {
                self.plain = if self.buffer.is_listing() || self.buffer.is_watched() { [false; _] } else { self.met };
            }

            /// As [`listed`](Self::listed), and shows an open frame that it does what `inst` does.
            #[inline(always)]
            fn watched(
                &mut self,
                text: impl core::fmt::Display + Copy,
                inst: impl FnOnce() -> Inst,
                mut append: impl FnMut(&mut $crate::Buffer) -> Result<(), $crate::Error>,
            ) -> Result<(), $crate::Error> {
                if self.buffer.is_watched() {
                    return self.append_in_frame(&{ text }, inst(), &mut append);
                }
                self.listed(text, append)
            }

            #[cold]
            #[inline(never)]
            fn append_in_frame(
                &mut self,
                text: &dyn core::fmt::Display,
                inst: Inst,
                append: &mut dyn FnMut(&mut $crate::Buffer) -> Result<(), $crate::Error>,
            ) -> Result<(), $crate::Error> {
                inst.show_to_frame(&mut self.buffer, text, &mut |buffer| {
                    let start = buffer.position();
                    append(buffer).map(|()| buffer.list(start, text))
                })
            }

            /// Shows `text` in the listing, beside what `append` adds.
            #[inline(always)]
            fn listed(
                &mut self,
                text: impl core::fmt::Display,
                append: impl FnOnce(&mut $crate::Buffer) -> Result<(), $crate::Error>,
            ) -> Result<(), $crate::Error> {
                let start = self.buffer.position();
                append(&mut self.buffer)?;
                self.buffer.list(start, text);
                Ok(())
            }

            fn pad(&mut self, boundary: usize, nops: fn(&mut [u8])) -> Result<(), $crate::Error> {
                let fill = $crate::Fill::With(nops);
                self.listed(format_args!(".balign {boundary}"), |buffer| buffer.pad(boundary, usize::MAX, fill))
            }
        }

        impl core::ops::Deref for Assembler {
            type Target = $crate::Buffer;

            #[inline]
            fn deref(&self) -> &$crate::Buffer {
                &self.buffer
            }
        }

        impl core::ops::DerefMut for Assembler {
            #[inline]
            fn deref_mut(&mut self) -> &mut $crate::Buffer {
                &mut self.buffer
            }
        }
    };
}
