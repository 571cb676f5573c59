//! Instructions whose form is known only at run time.

use opsmith_core::internal::watch::Traits;
use opsmith_core::internal::{Isa, Stamp};
use opsmith_core::{Error, Flow, Operand, Physical, Register, RegisterClass, Sink, Target, TrapCode};

use crate::Features;
use crate::architecture::{ARCHITECTURE, X64};
use crate::argument::Argument;
use crate::body::Body;
use crate::decorations::Decorations;
use crate::encode::{Shape, encode_any};
use crate::forms::{int1_zo, int3_zo, retq_zo};
use crate::table::FormId;

macro_rules! inst {
    ($($shape:ident)*) => {
        /// An instruction of any form. Every form converts into it, and back with `try_from`.
        ///
        /// There is a variant for each shape of encoding, which holds the form's id and operands; a variant per form
        /// would take minutes to compile. The variants are the encoder's matter: to tell forms apart, match on
        /// [`form`](Self::form).
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        #[repr(align(8))]
        pub enum Inst<R = Physical> {
            $(#[doc(hidden)] #[non_exhaustive] $shape(Body<R>),)*
        }

        impl<R: Register> Inst<R> {
            #[inline(always)]
            pub(crate) fn with_shape(shape: Shape, body: Body<R>) -> Self {
                match shape {
                    $(Shape::$shape => Self::$shape(body),)*
                }
            }

            #[inline(always)]
            fn shape(&self) -> Shape {
                match self {
                    $(Self::$shape(_) => Shape::$shape,)*
                }
            }

            #[inline(always)]
            pub(crate) fn body(&self) -> &Body<R> {
                let ($(Self::$shape(body))|*) = self;
                body
            }
        }
    };
}

inst!(Legacy0 Legacy1 Legacy1Memory Legacy2 Legacy2Memory Legacy3 Legacy3Memory Vex VexMemory Evex EvexMemory Slow);

const _: () = assert!(size_of::<Inst>() <= 24);

impl<R: Register> Inst<R> {
    /// An instruction of a form that is known only at run time. `arguments` follow [`FormId::parameters`].
    pub fn new(form: FormId, arguments: &[Argument<R>], decorations: Decorations<R>) -> Result<Self, Error> {
        Body::build(form, arguments, decorations).map(Self::from_body).map_err(|error| error.in_form(form.name()))
    }

    #[inline]
    pub(crate) fn from_body(body: Body<R>) -> Self {
        Self::with_shape(Shape::of(&body, body.form().encoding()), body)
    }

    /// Its form.
    #[inline]
    pub fn form(&self) -> FormId {
        self.body().form()
    }

    /// Its mask, broadcast and rounding.
    pub fn decorations(&self) -> Decorations<R> {
        self.body().decorations()
    }

    /// Has the sink record `code` for this instruction, as one that may fault.
    #[must_use]
    pub fn trap(self, code: TrapCode) -> Self {
        let mut body = *self.body();
        body.set_trap(code);
        Self::from_body(body)
    }

    /// Reports all that it uses and changes: first the registers, implicit ones too, then memory, flags, control
    /// flow and its trap code.
    pub fn visit(&self, visitor: impl FnMut(Operand<R>)) {
        self.body().visit(visitor);
    }
}

/// What a frame and the function builder ask of an instruction.
#[doc(hidden)]
impl<R: Register> Inst<R> {
    /// What sets it apart for a frame, besides its operands.
    pub fn traits(&self) -> Traits {
        let (form, signature) = (self.form(), self.form().signature());
        let is_vector = |class| matches!(class, RegisterClass::Vector | RegisterClass::Mask);
        let is_avx = !form.is_legacy() && signature.parameters.iter().any(|it| is_vector(it.register.class()));
        let is_breakpoint = matches!(form, <int1_zo>::ID | <int3_zo>::ID);
        Traits::AVX.only_if(is_avx)
            | Traits::SYSTEM_CALL.only_if(signature.flow == Some(Flow::Interrupt) && !is_breakpoint)
            | Traits::PLAIN_RETURN.only_if(form == <retq_zo>::ID && { self.body().scalars.trap }.is_none())
    }

    /// The frame of the stack slot that it names.
    pub fn slot(&self) -> Stamp {
        self.body().scalars.reference().slot()
    }

    /// The label, symbol or late offset that it names, in memory too.
    #[inline]
    pub fn reference(&self) -> Option<Target> {
        self.body().scalars.target()
    }

    /// The label, symbol or late offset that is an argument by itself.
    pub fn target(&self) -> Option<Target> {
        self.arguments().find_map(|it| if let Argument::Target(target, _) = it { Some(target) } else { None })
    }
}

impl Inst {
    /// Appends the instruction to `sink`. After an error the sink is as it was.
    #[inline(always)]
    pub fn encode(&self, sink: &mut impl Sink) -> Result<(), Error> {
        if let Some(buffer) = sink.in_frame() {
            return X64::encode_in_frame(&self.form().spec(), *self.body(), buffer);
        }
        encode_any(self.shape(), self.body(), sink)?;
        sink.note_requirement(&ARCHITECTURE, self.form().requirement());
        Ok(())
    }
}

opsmith_core::inst_methods! {
    /// AT&T syntax, as LLVM prints it.
    isa: X64, inst: Inst, argument: Argument, features: Features
}
