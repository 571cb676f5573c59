//! The enums whose values go into the generated code.

/// The generated code names the variants of such an enum, and can define the enum itself.
pub(crate) trait Enumeration: Copy {
    const NAME: &'static str;
    const DOC: &'static [&'static str];
    /// Each with the lines of its documentation.
    const VARIANTS: &'static [(&'static str, &'static [&'static str])];

    fn name(self) -> &'static str;
}

/// Declares an [`Enumeration`].
macro_rules! enumeration {
    ($(#[doc = $doc:literal])* enum $name:ident { $($(#[doc = $variant_doc:literal])* $variant:ident,)* }) => {
        $(#[doc = $doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($(#[doc = $variant_doc])* $variant,)*
        }

        impl $crate::model::Enumeration for $name {
            const NAME: &'static str = stringify!($name);
            const DOC: &'static [&'static str] = &[$($doc),*];
            const VARIANTS: &'static [(&'static str, &'static [&'static str])] =
                &[$((stringify!($variant), &[$($variant_doc),*])),*];

            fn name(self) -> &'static str {
                Self::VARIANTS[self as usize].0
            }
        }
    };
}
pub(crate) use enumeration;
