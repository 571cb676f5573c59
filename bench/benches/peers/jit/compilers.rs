//! The two JITs of each instruction set: the same loop around the templates that the build script has written.

use dynasmrt::relocations::Relocation;
use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi, VecAssembler};

/// The labels of the function that is being compiled.
pub struct Labels<'a, Label> {
    blocks: &'a [Label],
    /// Where a failed guard goes.
    bail: Label,
    subroutine: Label,
}

/// What Opsmith's assembler keeps, and a user of dynasm has to.
#[derive(Default)]
pub struct Links {
    constants: Vec<(i64, DynamicLabel)>,
    /// The offset of each call to a symbol, and the symbol.
    symbols: Vec<(usize, u32)>,
}

impl Links {
    fn constant<R: Relocation>(&mut self, asm: &mut VecAssembler<R>, bits: i64) -> DynamicLabel {
        if let Some(&(_, label)) = self.constants.iter().find(|constant| constant.0 == bits) {
            return label;
        }
        let label = asm.new_dynamic_label();
        self.constants.push((bits, label));
        label
    }

    fn append_constants<R: Relocation>(&mut self, asm: &mut VecAssembler<R>) {
        if !self.constants.is_empty() {
            asm.align(8, 0);
        }
        for (bits, label) in self.constants.drain(..) {
            asm.dynamic_label(label);
            asm.push_i64(bits);
        }
    }
}

/// A function from dynasm. Like Opsmith's `Code`, it owns its memory.
pub struct Compiled {
    pub bytes: Vec<u8>,
    /// Where the instructions end and the constants start.
    pub end: usize,
    pub symbols: Vec<(usize, u32)>,
}

macro_rules! compilers {
    ($isa:ident, $opsmith:ident, $relocation:ty) => {
        pub mod $isa {
            use crate::jit::program::Bytecodes;

            pub const BYTECODES: Bytecodes = include!(concat!(env!("OUT_DIR"), "/", stringify!($isa), "-bytecodes.rs"));

            #[allow(unused_variables, clippy::identity_op, reason = "all templates are written alike")]
            pub mod opsmith {
                use $opsmith::{registers::*, *};

                use crate::jit::compilers::Labels;
                use crate::jit::program::{Function, Operation};

                type Template = fn(&mut Assembler, &Labels<Label>, &Operation) -> Result<(), Error>;
                include!(concat!(env!("OUT_DIR"), "/", stringify!($isa), "-opsmith.rs"));

                /// It gives a function's code, and the label at the end of its instructions.
                pub fn compiler(target: &str) -> impl FnMut(&Function) -> Result<(Code, Label), Error> + use<> {
                    let mut asm = Assembler::new().target(target.parse().expect("the target is known"));
                    let mut blocks = Vec::new();
                    move |function| {
                        let (asm, first) = (&mut asm, &function[0][0]);
                        blocks.clear();
                        blocks.extend(function.iter().map(|_| asm.label()));
                        let labels = Labels { blocks: &blocks, bail: asm.label(), subroutine: asm.label() };
                        prologue(asm, &labels, first)?;
                        for (block, &label) in function.iter().zip(&blocks) {
                            asm.bind(label)?;
                            for op in block {
                                TEMPLATES[op.template](asm, &labels, op)?;
                            }
                        }
                        epilogue(asm, &labels, first)?;
                        asm.bind(labels.bail)?;
                        epilogue(asm, &labels, first)?;
                        asm.bind(labels.subroutine)?;
                        subroutine(asm, &labels, first)?;
                        let end = asm.label();
                        asm.bind(end)?;
                        Ok((asm.finish_and_clear()?, end))
                    }
                }
            }

            #[allow(unused_variables, clippy::all, reason = "the macro converts and masks every operand")]
            pub mod dynasm {
                use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi, dynasm};

                use crate::jit::compilers::{Compiled, Labels, Links};
                use crate::jit::program::{Function, Operation};

                type Assembler = dynasmrt::VecAssembler<$relocation>;
                type Template = fn(&mut Assembler, &mut Links, &Labels<DynamicLabel>, &Operation);
                include!(concat!(env!("OUT_DIR"), "/", stringify!($isa), "-dynasm.rs"));

                pub fn compiler() -> impl FnMut(&Function) -> Compiled {
                    let (mut asm, mut links, mut blocks) = (Assembler::new(0), Links::default(), Vec::new());
                    move |function| {
                        let (asm, links, first) = (&mut asm, &mut links, &function[0][0]);
                        blocks.clear();
                        blocks.extend(function.iter().map(|_| asm.new_dynamic_label()));
                        let (bail, called) = (asm.new_dynamic_label(), asm.new_dynamic_label());
                        let labels = Labels { blocks: &blocks, bail, subroutine: called };
                        prologue(asm, links, &labels, first);
                        for (block, &label) in function.iter().zip(&blocks) {
                            asm.dynamic_label(label);
                            for op in block {
                                TEMPLATES[op.template](asm, links, &labels, op);
                            }
                        }
                        epilogue(asm, links, &labels, first);
                        asm.dynamic_label(labels.bail);
                        epilogue(asm, links, &labels, first);
                        asm.dynamic_label(labels.subroutine);
                        subroutine(asm, links, &labels, first);
                        let end = asm.offset().0;
                        links.append_constants(asm);
                        // `drain` resolves the labels, and keeps the memory for the next function.
                        let bytes = asm.drain().expect("the labels are in reach").collect();
                        Compiled { bytes, end, symbols: links.symbols.drain(..).collect() }
                    }
                }
            }
        }
    };
}

compilers!(x64, opsmith_x64, dynasmrt::x64::X64Relocation);
compilers!(aarch64, opsmith_aarch64, dynasmrt::aarch64::Aarch64Relocation);
compilers!(riscv64, opsmith_riscv, dynasmrt::riscv::RiscvRelocation);
