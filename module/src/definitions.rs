//! What both modules do: declare, compile, and keep the definitions.

use std::collections::HashMap;
use std::fmt::Display;

use cranelift_codegen::binemit::Reloc;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::{LibCall, UserFuncName};
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::OptLevel;
use cranelift_codegen::{CodegenError, Context};
use cranelift_module::{
    DataDescription, DataId, FuncId, Init, Linkage, ModuleDeclarations, ModuleError, ModuleReloc, ModuleRelocTarget,
    ModuleResult,
};
use opsmith_backend::{Backend, SymbolName, Tier};
use opsmith_core::{Buffer, Code, Fill, Fixup, FixupKind, Sink, Symbol};

use crate::LibcallNames;

/// The namespaces of `cranelift_module`'s names.
pub(crate) const FUNCTIONS: u32 = 0;
pub(crate) const DATA: u32 = 1;

/// As the backend aligns its functions.
pub(crate) const FUNCTION_ALIGNMENT: usize = 16;
pub(crate) const ADDRESS_BYTES: usize = size_of::<u64>();

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Item {
    Function(FuncId),
    Data(DataId),
    Library(LibCall),
}

/// What a symbol of a function stands for.
#[derive(Clone, Copy)]
pub(crate) enum Reference {
    To(Item),
    ThroughWord(Item),
    ThreadLocalAccessor(Item),
}

enum Body {
    Compiled(opsmith_backend::Module),
    Bytes(Code),
}

pub(crate) struct Defined {
    body: Body,
    /// By symbol.
    pub references: Vec<Reference>,
}

impl Defined {
    pub fn code(&self) -> &Code {
        match &self.body {
            Body::Compiled(compiled) => compiled.code(),
            Body::Bytes(code) => code,
        }
    }
}

/// A [`DataDescription`] that has been checked.
pub(crate) struct Data<'a> {
    pub bytes: &'a [u8],
    pub size: usize,
    pub alignment: usize,
    /// The offset of each, its item and its addend.
    pub addresses: Vec<(usize, Item, i64)>,
}

pub(crate) struct Definitions {
    pub isa: OwnedTargetIsa,
    pub declarations: ModuleDeclarations,
    pub functions: HashMap<FuncId, Defined>,
    /// The error is kept, since making a `JITModule` cannot fail.
    backend: Result<Backend, opsmith_backend::Error>,
    context: opsmith_backend::Context,
    pub tier: Tier,
    libcall_names: LibcallNames,
    /// By namespace, how many have been declared.
    declared: [u32; 2],
}

pub(crate) fn failure(reason: impl Display) -> ModuleError {
    ModuleError::Backend(std::io::Error::other(reason.to_string()).into())
}

fn compile_error(error: opsmith_backend::Error) -> ModuleError {
    match error {
        opsmith_backend::Error::Unsupported(what) => CodegenError::Unsupported(what).into(),
        other => ModuleError::Backend(other.into()),
    }
}

impl Definitions {
    pub fn new(isa: OwnedTargetIsa, libcall_names: LibcallNames) -> Self {
        let (backend, declarations) = (Backend::for_isa(&*isa), ModuleDeclarations::default());
        let (functions, context, tier, declared) = Default::default();
        Self { isa, declarations, functions, backend, context, tier, libcall_names, declared }
    }

    pub fn backend(&self) -> ModuleResult<Backend> {
        Ok(self.backend.clone().map_err(compile_error)?.tier(self.tier))
    }

    pub fn note_declared(&mut self, namespace: u32, index: u32) {
        self.declared[namespace as usize] = self.declared[namespace as usize].max(index + 1);
    }

    pub fn name(&self, item: Item) -> String {
        match item {
            Item::Function(id) => self.declarations.get_function_decl(id).linkage_name(id).into(),
            Item::Data(id) => self.declarations.get_data_decl(id).linkage_name(id).into(),
            Item::Library(call) => (self.libcall_names)(call),
        }
    }

    pub fn linkage(&self, item: Item) -> Linkage {
        match item {
            Item::Function(id) => self.declarations.get_function_decl(id).linkage,
            Item::Data(id) => self.declarations.get_data_decl(id).linkage,
            Item::Library(_) => Linkage::Import,
        }
    }

    pub fn compiled(&self, id: FuncId) -> Option<&opsmith_backend::Module> {
        if let Body::Compiled(compiled) = &self.functions.get(&id)?.body { Some(compiled) } else { None }
    }

    fn item(&self, namespace: u32, index: u32) -> ModuleResult<Item> {
        match self.declared.get(namespace as usize).filter(|&&count| index < count) {
            Some(_) if namespace == FUNCTIONS => Ok(Item::Function(FuncId::from_u32(index))),
            Some(_) => Ok(Item::Data(DataId::from_u32(index))),
            None => Err(ModuleError::Undeclared(format!("u{namespace}:{index}"))),
        }
    }

    pub fn target(&self, target: &ModuleRelocTarget) -> ModuleResult<Item> {
        match *target {
            ModuleRelocTarget::User { namespace, index } => self.item(namespace, index),
            ModuleRelocTarget::LibCall(call) => Ok(Item::Library(call)),
            _ => Err(CodegenError::Unsupported(format!("a reference to {target}")).into()),
        }
    }

    fn check_definable(&self, namespace: u32, index: u32, is_defined: bool) -> ModuleResult<()> {
        match self.item(namespace, index)? {
            item if !self.linkage(item).is_definable() => Err(ModuleError::InvalidImportDefinition(self.name(item))),
            item if is_defined => Err(ModuleError::DuplicateDefinition(self.name(item))),
            _ => Ok(()),
        }
    }

    pub fn define_function(&mut self, id: FuncId, ctx: &mut Context, control: &mut ControlPlane) -> ModuleResult<()> {
        self.check_definable(FUNCTIONS, id.as_u32(), self.functions.contains_key(&id))?;
        let mut backend = self.backend()?;
        ctx.func.params.user_named_funcs().values().try_for_each(|it| self.item(it.namespace, it.index).map(drop))?;
        if self.isa.flags().opt_level() != OptLevel::None {
            ctx.verify_if(&*self.isa)?;
            ctx.optimize(&*self.isa, control)?;
            backend = backend.without_verifier();
        }
        let function = &mut ctx.func;
        // For the errors.
        let name = std::mem::replace(&mut function.name, UserFuncName::testcase(self.name(Item::Function(id))));
        let compiled = backend.compile_in(&mut self.context, function);
        function.name = name;
        let compiled = compiled.map_err(compile_error)?;
        let item = |name: &SymbolName, text: &String| match *name {
            SymbolName::User { namespace, index } => self.item(namespace, index),
            SymbolName::Library(call) => Ok(Item::Library(call)),
            _ => Err(ModuleError::Undeclared(text.clone())),
        };
        let reference = |(name, text): (&SymbolName, _)| match name {
            SymbolName::AddressWord(name) => item(name, text).map(Reference::ThroughWord),
            SymbolName::ThreadLocalAccessor(name) => item(name, text).map(Reference::ThreadLocalAccessor),
            name => item(name, text).map(Reference::To),
        };
        let references = compiled.names().iter().zip(compiled.symbols()).map(reference).collect::<Result<_, _>>()?;
        self.functions.insert(id, Defined { body: Body::Compiled(compiled), references });
        Ok(())
    }

    pub fn define_bytes(
        &mut self,
        id: FuncId,
        alignment: u64,
        bytes: &[u8],
        relocs: &[ModuleReloc],
    ) -> ModuleResult<()> {
        self.check_definable(FUNCTIONS, id.as_u32(), self.functions.contains_key(&id))?;
        let (mut relocs, mut buffer, mut references, mut done) = (relocs.to_vec(), Buffer::new(), Vec::new(), 0);
        relocs.sort_by_key(|reloc| reloc.offset);
        buffer.pad(alignment.max(1) as usize, usize::MAX, Fill::Byte(0)).map_err(failure)?;
        for ModuleReloc { offset, kind, name, addend } in relocs {
            let kind = match kind {
                Reloc::Abs8 => &FixupKind::ABSOLUTE_64,
                Reloc::X86PCRel4 | Reloc::X86CallPCRel4 | Reloc::X86CallPLTRel4 => &FixupKind::RELATIVE_32,
                _ => return Err(CodegenError::Unsupported(format!("the relocation {kind:?} in given bytes")).into()),
            };
            let (start, end) = (offset as usize, offset as usize + kind.bytes());
            let outside = || failure(format_args!("the relocation at offset {offset} overlaps another or the end"));
            let (before, field) = bytes.get(done..start).zip(bytes.get(start..end)).ok_or_else(outside)?;
            let target = Symbol::new(references.len() as u32).map_err(failure)?.into();
            references.push(Reference::To(self.target(&name)?));
            buffer.data(before).map_err(failure)?;
            buffer.annotate(None, Some(Fixup { offset: 0, kind, target, addend })).map_err(failure)?;
            buffer.append(field);
            done = end;
        }
        let code = buffer.data(&bytes[done..]).and_then(|()| buffer.finish()).map_err(failure)?;
        self.functions.insert(id, Defined { body: Body::Bytes(code), references });
        Ok(())
    }

    pub fn check_data<'a>(&self, id: DataId, data: &'a DataDescription, is_defined: bool) -> ModuleResult<Data<'a>> {
        self.check_definable(DATA, id.as_u32(), is_defined)?;
        let refuse = |reason: &str| failure(format_args!("the data object {:?} {reason}", self.name(Item::Data(id))));
        let (bytes, size) = match &data.init {
            Init::Uninitialized => return Err(refuse("has no contents; call `define` or `define_zeroinit`")),
            Init::Zeros { size } => (&[][..], *size),
            Init::Bytes { contents } => (&contents[..], contents.len()),
        };
        let address = |reloc: ModuleReloc| match reloc.offset as usize {
            offset if offset + ADDRESS_BYTES <= size => Ok((offset, self.target(&reloc.name)?, reloc.addend)),
            offset => Err(refuse(&format!("has {size} bytes, and an address at offset {offset}"))),
        };
        let addresses = data.all_relocs(Reloc::Abs8).map(address).collect::<Result<_, _>>()?;
        Ok(Data { bytes, size, alignment: data.align.map_or(ADDRESS_BYTES, |it| it as usize), addresses })
    }
}

/// The methods of `Module` that only need the fields `definitions` and `new_functions`, and
/// `check_thread_local`.
macro_rules! common_methods {
    () => {
        fn isa(&self) -> &dyn cranelift_codegen::isa::TargetIsa {
            &*self.definitions.isa
        }

        fn declarations(&self) -> &cranelift_module::ModuleDeclarations {
            &self.definitions.declarations
        }

        fn declare_function(
            &mut self,
            name: &str,
            linkage: cranelift_module::Linkage,
            signature: &cranelift_codegen::ir::Signature,
        ) -> ModuleResult<FuncId> {
            let (id, _) = self.definitions.declarations.declare_function(name, linkage, signature)?;
            self.definitions.note_declared($crate::definitions::FUNCTIONS, id.as_u32());
            Ok(id)
        }

        fn declare_anonymous_function(&mut self, signature: &cranelift_codegen::ir::Signature) -> ModuleResult<FuncId> {
            let id = self.definitions.declarations.declare_anonymous_function(signature)?;
            self.definitions.note_declared($crate::definitions::FUNCTIONS, id.as_u32());
            Ok(id)
        }

        fn declare_data(
            &mut self,
            name: &str,
            linkage: cranelift_module::Linkage,
            writable: bool,
            tls: bool,
        ) -> ModuleResult<DataId> {
            Self::check_thread_local(tls)?;
            let (id, _) = self.definitions.declarations.declare_data(name, linkage, writable, tls)?;
            self.definitions.note_declared($crate::definitions::DATA, id.as_u32());
            Ok(id)
        }

        fn declare_anonymous_data(&mut self, writable: bool, tls: bool) -> ModuleResult<DataId> {
            Self::check_thread_local(tls)?;
            let id = self.definitions.declarations.declare_anonymous_data(writable, tls)?;
            self.definitions.note_declared($crate::definitions::DATA, id.as_u32());
            Ok(id)
        }

        fn define_function_with_control_plane(
            &mut self,
            id: FuncId,
            ctx: &mut cranelift_codegen::Context,
            control: &mut cranelift_codegen::control::ControlPlane,
        ) -> ModuleResult<()> {
            self.definitions.define_function(id, ctx, control).map(|()| self.new_functions.push(id))
        }

        fn define_function_bytes(
            &mut self,
            id: FuncId,
            alignment: u64,
            bytes: &[u8],
            relocs: &[cranelift_module::ModuleReloc],
        ) -> ModuleResult<()> {
            self.definitions.define_bytes(id, alignment, bytes, relocs).map(|()| self.new_functions.push(id))
        }
    };
}
pub(crate) use common_methods;
