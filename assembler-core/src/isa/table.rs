//! An assembler's table of forms.

use crate::features::Feature;
use crate::features::requirement::{Requirement, RequirementId};

/// What core needs from an assembler's generated table.
pub trait Table {
    /// The extensions of the instruction set.
    type Feature: Feature;
    /// A row of the table.
    type FormId: Copy;

    /// How many rows have a type in the module `forms`. They come first.
    const FORM_COUNT: u16;
    /// By [`RequirementId`].
    const REQUIREMENTS: &'static [Requirement<Self::Feature>];

    /// The name of the form's type.
    fn name(form: Self::FormId) -> &'static str;

    /// What the form needs, whatever its operands are.
    fn requirement(form: Self::FormId) -> RequirementId;

    /// The features behind [`requirement`](Self::requirement).
    #[inline]
    fn features(form: Self::FormId) -> Requirement<Self::Feature> {
        const { assert!(Self::REQUIREMENTS.len() <= RequirementId::OF_OPERANDS.0 as usize) };
        Self::REQUIREMENTS[usize::from(Self::requirement(form).0)]
    }
}

/// Whether some processor fails to meet the requirement. If none does, a buffer need not record it.
pub const fn needs_feature<T: Table>(id: RequirementId) -> bool {
    !T::REQUIREMENTS[id.0 as usize].0[0].is_empty()
}

/// The requirement, unless every processor meets it.
pub const fn to_record<T: Table>(id: RequirementId) -> Option<RequirementId> {
    if needs_feature::<T>(id) { Some(id) } else { None }
}

/// Defines the [`Table::FormId`] of `$table`.
#[doc(hidden)]
#[macro_export]
macro_rules! form_id {
    ($(#[$doc:meta])* pub struct $name:ident; table: $table:ty, feature: $feature:ty) => {
        $(#[$doc])*
        ///
        /// The order of the forms changes with the version and the Cargo features, so store the name instead.
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub struct $name(pub(crate) u16);

        impl $name {
            /// Every form that has a type in [`forms`](crate::forms).
            pub fn all() -> impl ExactSizeIterator<Item = Self> + Clone {
                (0..<$table as $crate::internal::Table>::FORM_COUNT).map(Self)
            }

            /// The features that it needs, whatever its operands are.
            #[inline]
            pub fn features(self) -> $crate::Requirement<$feature> {
                <$table as $crate::internal::Table>::features(self)
            }
        }

        impl ::core::fmt::Debug for $name {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                f.write_str(<$table as $crate::internal::Table>::name(*self))
            }
        }
    };
}
