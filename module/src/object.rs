//! A module that becomes an ELF object.

use std::collections::HashSet;

use cranelift_codegen::CodegenError;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_module::{DataDescription, DataId, FuncId, Linkage, Module, ModuleResult};
use opsmith_backend::Target;
use opsmith_core::internal::Linked;
use opsmith_core::{Binding, Code, Error, Symbol, Visibility};
use opsmith_jit::{DataObject, Machine, ObjectFile};

use crate::LibcallNames;
use crate::definitions::{ADDRESS_BYTES, Definitions, FUNCTION_ALIGNMENT, Item, Reference, common_methods, failure};

/// What an [`ObjectModule`] is made from.
pub struct ObjectBuilder(ObjectModule);

impl ObjectBuilder {
    /// It refuses a target that the backend lacks, or whose objects are not ELF. The object does not record `_name`.
    pub fn new(isa: OwnedTargetIsa, _name: impl Into<Vec<u8>>, libcall_names: LibcallNames) -> ModuleResult<Self> {
        let format = isa.triple().binary_format.into_str();
        if format != "elf" {
            return Err(CodegenError::Unsupported(format!("the object format {format}")).into());
        }
        let definitions = Definitions::new(isa, libcall_names);
        let machine = match definitions.backend()?.target() {
            Target::X64(_) => Machine::X64,
            Target::Aarch64(_) => Machine::Aarch64,
            Target::Riscv64(features) => {
                let compressed = features.contains(opsmith_riscv::Feature::ZCA);
                Machine::Riscv64 { float_bytes: size_of::<f64>() as u8, compressed, total_store_order: false }
            }
            other => return Err(CodegenError::Unsupported(format!("an object for {other:?}")).into()),
        };
        let (file, new_functions, data) = (ObjectFile::new(machine), Vec::new(), HashSet::new());
        Ok(Self(ObjectModule { definitions, new_functions, data, file }))
    }

    /// Chooses the backend's tier.
    pub fn tier(&mut self, tier: crate::Tier) -> &mut Self {
        self.0.definitions.tier = tier;
        self
    }
}

/// A module whose functions and data go into a relocatable ELF file, with unwind tables.
pub struct ObjectModule {
    definitions: Definitions,
    /// All that are defined, in their order.
    new_functions: Vec<FuncId>,
    data: HashSet<DataId>,
    file: ObjectFile,
}

/// A finished [`ObjectModule`].
#[must_use]
pub struct ObjectProduct(ModuleResult<ObjectFile>);

impl ObjectProduct {
    /// The file, to add more to it.
    pub fn into_file(self) -> ModuleResult<ObjectFile> {
        self.0
    }

    /// The bytes of the file.
    pub fn emit(self) -> ModuleResult<Vec<u8>> {
        self.0?.to_bytes().map_err(failure)
    }
}

impl ObjectModule {
    /// An empty module.
    pub fn new(builder: ObjectBuilder) -> Self {
        builder.0
    }

    /// The code and the records of a function that has been compiled, in place of `Context::compiled_code`.
    pub fn compiled_code(&self, id: FuncId) -> Option<&opsmith_backend::Module> {
        self.definitions.compiled(id)
    }

    /// Ends the module. What is declared and has to be defined, but is not, makes the product an error.
    pub fn finish(mut self) -> ObjectProduct {
        ObjectProduct(self.add_functions().map_err(failure).map(|()| self.file))
    }

    fn check_thread_local(_: bool) -> ModuleResult<()> {
        Ok(())
    }

    fn add_functions(&mut self) -> Result<(), Error> {
        let Self { definitions, new_functions, data, file } = self;
        let (declarations, is_defined) = (&definitions.declarations, |id| definitions.functions.contains_key(&id));
        let functions = declarations.get_functions().map(|(id, _)| (Item::Function(id), is_defined(id)));
        let objects = declarations.get_data_objects().map(|(id, _)| (Item::Data(id), data.contains(&id)));
        for (item, is_defined) in functions.chain(objects) {
            let (name, linkage) = (definitions.name(item), definitions.linkage(item));
            let (binding, visibility) = match linkage {
                _ if linkage.requires_definition() && !is_defined => {
                    return Err(Error::invalid(format_args!("{name:?} is declared as {linkage:?}, but not defined")));
                }
                Linkage::Import => continue,
                Linkage::Local => (Binding::Local, Visibility::Default),
                Linkage::Preemptible => (Binding::Weak, Visibility::Default),
                Linkage::Hidden => (Binding::Global, Visibility::Hidden),
                Linkage::Export => (Binding::Global, Visibility::Default),
            };
            file.set_linkage(&name, binding, visibility)?;
        }

        let mut words = HashSet::new();
        let mut symbol = |reference: &Reference| match *reference {
            Reference::To(item) => file.symbol(&definitions.name(item)),
            Reference::ThreadLocalAccessor(item) => file.thread_local_accessor(&definitions.name(item)),
            Reference::ThroughWord(item) => {
                let name = format!(".Laddress.{}", definitions.name(item));
                if words.insert(item) {
                    let (addresses, zeros) = (vec![(0, file.symbol(&definitions.name(item))?, 0)], ADDRESS_BYTES);
                    file.add_data(&name, DataObject { zeros, alignment: zeros, addresses, ..DataObject::default() })?;
                    file.set_linkage(&name, Binding::Local, Visibility::Default)?;
                }
                file.symbol(&name)
            }
        };
        let symbols =
            new_functions.iter().map(|id| definitions.functions[id].references.iter().map(&mut symbol).collect());
        let symbols = symbols.collect::<Result<Vec<Vec<Symbol>>, _>>()?;
        let names: Vec<_> = new_functions.iter().map(|&id| definitions.name(Item::Function(id))).collect();
        let pieces = new_functions.iter().zip(&names).map(|(id, name)| (definitions.functions[id].code(), &name[..]));
        let resolve = &mut |piece: usize, own: Symbol| Linked::Symbol(symbols[piece][own.index() as usize]);
        file.add(&Code::link(&pieces.collect::<Vec<_>>(), FUNCTION_ALIGNMENT, resolve)?.0)
    }
}

impl Module for ObjectModule {
    common_methods!();

    fn define_data(&mut self, id: DataId, description: &DataDescription) -> ModuleResult<()> {
        let (definitions, file) = (&self.definitions, &mut self.file);
        let data = definitions.check_data(id, description, self.data.contains(&id))?;
        let address = |&(offset, item, addend)| Ok((offset, file.symbol(&definitions.name(item))?, addend));
        let object = DataObject {
            addresses: data.addresses.iter().map(address).collect::<Result<_, Error>>().map_err(failure)?,
            bytes: data.bytes.into(),
            zeros: data.size - data.bytes.len(),
            alignment: data.alignment,
            is_writable: definitions.declarations.get_data_decl(id).writable,
            is_thread_local: definitions.declarations.get_data_decl(id).tls,
            section: description.custom_section.clone(),
        };
        file.add_data(&definitions.name(Item::Data(id)), object).map_err(failure)?;
        self.data.insert(id);
        Ok(())
    }
}
