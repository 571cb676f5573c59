//! This crate's instructions, as the shared methods in core see them.

use opsmith_core::internal::watch::{Effects, Summary};
use opsmith_core::internal::{Architecture, Isa};
use opsmith_core::{Buffer, Error, Operand, Physical, Register, RegisterUse, TrapCode, VirtualRegister};

use crate::architecture::{ARCHITECTURE, Aarch64};
use crate::body::Body;
use crate::inst::{Argument, Inst};
use crate::movprfx::is_movprfx;
use crate::table::{FormId, Spec};

impl Isa for Aarch64 {
    type Spec = Spec;
    type Body<R: Register> = Body<R>;
    type Inst<R: Register> = Inst<R>;
    type Argument<R: Register> = Argument<R>;

    const ARCHITECTURE: &'static Architecture = &ARCHITECTURE;

    fn spec(form: FormId) -> Spec {
        form.spec()
    }

    #[inline(always)]
    fn blank<R: Register>(form: FormId) -> Body<R> {
        Body::new(form)
    }

    #[inline]
    fn inst<R: Register>(body: Body<R>) -> Inst<R> {
        Inst::from_body(body)
    }

    #[inline(always)]
    fn body<R: Register>(inst: &Inst<R>) -> &Body<R> {
        inst.body()
    }

    #[inline(always)]
    fn form<R: Register>(body: &Body<R>) -> FormId {
        body.form()
    }

    #[inline(always)]
    fn set_trap<R: Register>(body: &mut Body<R>, code: TrapCode) {
        body.set_trap(code);
    }

    #[inline]
    fn arguments<R: Register>(body: &Body<R>) -> impl Iterator<Item = Argument<R>> {
        body.form().parameters().map(|parameter| body.argument(parameter))
    }

    #[inline]
    fn check<R: Register>(body: &Body<R>) -> Result<(), Error> {
        body.check()
    }

    #[inline]
    fn visit<R: Register>(body: &Body<R>, visitor: impl FnMut(Operand<R>)) {
        body.visit(visitor);
    }

    #[inline]
    fn map_registers<R: Register, T: Register>(
        body: &Body<R>,
        map: impl FnMut(R, RegisterUse) -> T,
    ) -> Result<Body<T>, Error> {
        body.map_registers(map)
    }

    #[inline]
    fn with_fixed<V: VirtualRegister>(body: Body<V>, values: &[V]) -> Result<Body<V>, Error> {
        body.with_fixed(values)
    }

    #[inline]
    fn append(inst: &Inst, buffer: &mut Buffer) -> Result<(), Error> {
        inst.encode(buffer)
    }

    fn summarize(inst: &Inst) -> Summary {
        let mut effects = Effects::default();
        inst.visit(|operand| effects.add(operand));
        Summary { effects, target: inst.target(), traits: inst.traits(), slot: inst.slot() }
    }

    #[cold]
    #[inline(never)]
    fn encode_in_frame(spec: &Spec, body: Body<Physical>, buffer: &mut Buffer) -> Result<(), Error> {
        buffer.append_in_frame(&body, &mut |buffer| body.encode_with(spec, buffer))
    }

    /// The instruction after a `movprfx` has to be checked against it.
    #[inline(always)]
    fn is_slow_form(form: FormId) -> bool {
        is_movprfx(form.word())
    }
}
