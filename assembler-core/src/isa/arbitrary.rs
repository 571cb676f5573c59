//! Random instructions, for the assemblers' Cargo feature `arbitrary`.

/// Implements `Arbitrary` of the crate `$arbitrary` for an assembler's three types. `$random` makes an instruction of a
/// given form from the input.
#[doc(hidden)]
#[macro_export]
macro_rules! arbitrary_impls {
    (
        crate: $arbitrary:ident, form_id: $form_id:ident, inst: $inst:ident, form: $form:ident, id: $id:ident,
        random: $random:path
    ) => {
        impl<'a> ::$arbitrary::Arbitrary<'a> for $form_id {
            fn arbitrary(input: &mut ::$arbitrary::Unstructured<'a>) -> ::$arbitrary::Result<Self> {
                Ok(Self(input.choose_index(Self::all().len())? as u16))
            }
        }

        impl<'a> ::$arbitrary::Arbitrary<'a> for $inst {
            fn arbitrary(input: &mut ::$arbitrary::Unstructured<'a>) -> ::$arbitrary::Result<Self> {
                $random(input.arbitrary()?, input)
            }
        }

        impl<'a, S, const N: u16> ::$arbitrary::Arbitrary<'a> for $form<$crate::Physical, S, $id<N>> {
            fn arbitrary(input: &mut ::$arbitrary::Unstructured<'a>) -> ::$arbitrary::Result<Self> {
                Ok($random(Self::ID, input)?.try_into().expect("it was made of this form"))
            }
        }
    };
}
