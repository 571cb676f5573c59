//! Cranelift's verifier, and the checks that have to come before it.

use cranelift_codegen::ir::entities::AnyEntity;
use cranelift_codegen::ir::{Function, Opcode};
use cranelift_codegen::settings;

use crate::callees::check_names;
use crate::error::Error;

pub(crate) struct Rejection {
    pub error: Error,
    /// The instruction, block or declaration at fault, if there is one.
    pub entity: Option<AnyEntity>,
}

impl From<Error> for Rejection {
    fn from(error: Error) -> Self {
        Self { error, entity: None }
    }
}

pub(crate) fn verify(function: &Function) -> Result<(), Rejection> {
    let (name, layout) = (&function.name, &function.layout);
    if layout.entry_block().is_none() {
        return Err(Error::Invalid(format!("{name}: it has no block")).into());
    }
    check_names(function)?;
    cranelift_codegen::verify_function(function, &settings::Flags::new(settings::builder())).map_err(|errors| {
        // The verifier accepts these only with one of Cranelift's own backends. They are valid CLIF, so they count as
        // unsupported.
        use Opcode::{GetFramePointer, GetPinnedReg, GetReturnAddress, SetPinnedReg};
        let insts = layout.blocks().flat_map(|block| layout.block_insts(block));
        let mut opcodes = insts.map(|inst| function.dfg.insts[inst].opcode());
        match opcodes.find(|opcode| matches!(opcode, GetPinnedReg | SetPinnedReg | GetFramePointer | GetReturnAddress))
        {
            Some(opcode) => Error::Unsupported(format!("`{opcode}` in {name}")).into(),
            None => Rejection {
                error: Error::Invalid(format!("{name}: {}", errors.0[0])),
                entity: Some(errors.0[0].location),
            },
        }
    })
}
