//! A module that runs in this process.

#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::mem::ManuallyDrop;

use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_module::{DataDescription, DataId, FuncId, Module, ModuleError, ModuleResult};
use opsmith_core::internal::Linked;
use opsmith_core::{Code, Symbol};
use opsmith_jit::{CodeHeap, Executable, LoadError};

use crate::LibcallNames;
use crate::definitions::{Definitions, FUNCTION_ALIGNMENT, Item, Reference, common_methods, failure};

type Lookup = Box<dyn Fn(&str) -> Option<*const u8> + Send>;

/// What a [`JITModule`] is made from.
pub struct JITBuilder(JITModule);

impl JITBuilder {
    /// The ISA has to be this host's, as `cranelift_native::builder` makes it, and without `is_pic`.
    pub fn with_isa(isa: OwnedTargetIsa, libcall_names: LibcallNames) -> Self {
        let (new_functions, new_data, addresses, symbols, lookups, heap, memory) = Default::default();
        let definitions = Definitions::new(isa, libcall_names);
        Self(JITModule { definitions, new_functions, new_data, addresses, symbols, lookups, heap, memory })
    }

    /// Chooses the backend's tier.
    pub fn tier(&mut self, tier: crate::Tier) -> &mut Self {
        self.0.definitions.tier = tier;
        self
    }

    /// Gives an imported name its address.
    pub fn symbol(&mut self, name: impl Into<String>, address: *const u8) -> &mut Self {
        self.0.symbols.insert(name.into(), address.expose_provenance());
        self
    }

    /// As [`symbol`](Self::symbol), for many.
    pub fn symbols<K: Into<String>>(&mut self, symbols: impl IntoIterator<Item = (K, *const u8)>) -> &mut Self {
        symbols.into_iter().fold(self, |this, (name, address)| this.symbol(name, address))
    }

    /// Adds a function that is asked for the other names, before the earlier ones. On Unix, `dlsym` is asked last.
    pub fn symbol_lookup_fn(&mut self, lookup: Lookup) -> &mut Self {
        self.0.lookups.push(lookup);
        self
    }
}

/// A module whose functions and data are loaded into this process.
///
/// They outlive it, as with cranelift-jit, since their addresses are plain pointers. [`free_memory`](Self::free_memory)
/// frees them.
pub struct JITModule {
    definitions: Definitions,
    /// Those that are defined but not loaded.
    new_functions: Vec<FuncId>,
    /// The data whose addresses are not filled in yet, with the offset, the item and the addend of each.
    new_data: HashMap<DataId, Vec<(usize, Item, i64)>>,
    /// Of all that is loaded, and of all data that is defined.
    addresses: HashMap<Item, usize>,
    symbols: HashMap<String, usize>,
    lookups: Vec<Lookup>,
    heap: CodeHeap,
    memory: ManuallyDrop<Memory>,
}

#[derive(Default)]
struct Memory {
    code: Vec<Executable>,
    data: HashMap<DataId, Allocation>,
}

struct Allocation {
    address: usize,
    size: usize,
    layout: Layout,
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: it was allocated with this layout.
        unsafe { alloc::dealloc(std::ptr::with_exposed_provenance_mut(self.address), self.layout) };
    }
}

#[cfg(unix)]
fn in_process(name: &str) -> Option<*const u8> {
    let name = std::ffi::CString::new(name).ok()?;
    // SAFETY: the name ends in a zero.
    let address = unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) };
    (!address.is_null()).then_some(address.cast_const().cast())
}

#[cfg(not(unix))]
fn in_process(_: &str) -> Option<*const u8> {
    None
}

impl JITModule {
    fn check_thread_local(is_thread_local: bool) -> ModuleResult<()> {
        if is_thread_local { Err(failure("a `JITModule` has no thread-local data")) } else { Ok(()) }
    }

    /// An empty module.
    pub fn new(builder: JITBuilder) -> Self {
        builder.0
    }

    /// The code and the records of a function that has been compiled, in place of `Context::compiled_code`.
    pub fn compiled_code(&self, id: FuncId) -> Option<&opsmith_backend::Module> {
        self.definitions.compiled(id)
    }

    /// The heap that has the code. It finds the function and the trap for a program counter.
    pub fn heap(&self) -> &CodeHeap {
        &self.heap
    }

    /// The code of each [`finalize_definitions`](Self::finalize_definitions), for a profiler or a debugger.
    pub fn executables(&self) -> &[Executable] {
        &self.memory.code
    }

    /// Loads all that has been defined since the last call. After an error nothing has changed, so what was missing can
    /// be defined and this be called again.
    pub fn finalize_definitions(&mut self) -> ModuleResult<()> {
        let new: HashMap<_, _> = self.new_functions.iter().map(|&id| Item::Function(id)).zip(0..).collect();
        // Each item that lies outside the new code is looked up once, however many refer to it.
        let (mut outside, mut symbols) = (Vec::new(), HashMap::new());
        let mut link = |item: Item| -> ModuleResult<Linked> {
            Ok(match (new.get(&item), symbols.entry(item)) {
                (Some(&piece), _) => Linked::Piece(piece),
                (None, Entry::Occupied(known)) => Linked::Symbol(*known.get()),
                (None, Entry::Vacant(place)) => {
                    let symbol = Symbol::new(outside.len() as u32).map_err(failure)?;
                    outside.push(self.address(item)?);
                    Linked::Symbol(*place.insert(symbol))
                }
            })
        };
        let (mut pieces, mut links) = (Vec::new(), Vec::new());
        let names: Vec<_> = self.new_functions.iter().map(|&id| self.definitions.name(Item::Function(id))).collect();
        for (defined, name) in self.new_functions.iter().map(|id| &self.definitions.functions[id]).zip(&names) {
            let own = defined.references.iter().map(|reference| match *reference {
                Reference::To(item) => link(item),
                Reference::ThroughWord(_) => Err(failure("a `JITModule` needs an ISA without `is_pic`")),
                Reference::ThreadLocalAccessor(_) => Err(failure("a `JITModule` has no thread-local data")),
            });
            links.push(own.collect::<Result<Vec<_>, _>>()?);
            pieces.push((defined.code(), &name[..]));
        }
        self.new_data.values().flatten().try_for_each(|&(_, item, _)| link(item).map(drop))?;

        if !pieces.is_empty() {
            let resolve = &mut |piece: usize, own: Symbol| links[piece][own.index() as usize];
            let (code, starts) = Code::link(&pieces, FUNCTION_ALIGNMENT, resolve).map_err(failure)?;
            let address = |symbol: Symbol| Some(std::ptr::with_exposed_provenance(outside[symbol.index() as usize]));
            let loaded = self.heap.add_with_symbols(code, address).map_err(|error| match error {
                LoadError::Memory(err) => ModuleError::Allocation { err },
                other => failure(other),
            })?;
            let start = loaded.start().expose_provenance();
            self.addresses.extend(new.iter().map(|(&item, &piece)| (item, start + starts[piece])));
            self.memory.code.push(loaded);
            self.new_functions.clear();
        }
        for (id, addresses) in self.new_data.drain() {
            for (offset, item, addend) in addresses {
                let known = symbols.get(&item).map(|symbol| outside[symbol.index() as usize]);
                let value = known.unwrap_or_else(|| self.addresses[&item]).wrapping_add(addend as usize);
                let place = std::ptr::with_exposed_provenance_mut::<usize>(self.memory.data[&id].address + offset);
                // SAFETY: the place lies in the object, which nothing uses before it is finalized.
                unsafe { place.write_unaligned(value) };
            }
        }
        Ok(())
    }

    fn address(&self, item: Item) -> ModuleResult<usize> {
        if let Some(&address) = self.addresses.get(&item) {
            return Ok(address);
        }
        let (name, linkage) = (self.definitions.name(item), self.definitions.linkage(item));
        if linkage.requires_definition() {
            return Err(failure(format_args!("{name:?} is used, and declared as {linkage:?}, but not defined")));
        }
        let asked = || self.lookups.iter().rev().find_map(|lookup| lookup(&name)).or_else(|| in_process(&name));
        let found = self.symbols.get(&name).copied().or_else(|| Some(asked()?.expose_provenance()));
        found.ok_or_else(|| failure(format_args!("the import {name:?} is not found; give it to `JITBuilder::symbol`")))
    }

    /// The address of a function.
    ///
    /// # Panics
    /// If it has not been defined and finalized.
    pub fn get_finalized_function(&self, id: FuncId) -> *const u8 {
        let address = self.addresses.get(&Item::Function(id));
        std::ptr::with_exposed_provenance(*address.unwrap_or_else(|| panic!("{id} is not finalized")))
    }

    /// The address and the size of a data object.
    ///
    /// # Panics
    /// If it has not been defined and finalized.
    pub fn get_finalized_data(&self, id: DataId) -> (*const u8, usize) {
        let data = self.memory.data.get(&id).filter(|_| !self.new_data.contains_key(&id));
        let data = data.unwrap_or_else(|| panic!("{id} is not finalized"));
        (std::ptr::with_exposed_provenance(data.address), data.size)
    }

    /// Frees the code and the data.
    ///
    /// # Safety
    /// None of it is running or will be used again.
    pub unsafe fn free_memory(self) {
        drop(ManuallyDrop::into_inner(self.memory));
    }
}

impl Module for JITModule {
    common_methods!();

    fn define_data(&mut self, id: DataId, description: &DataDescription) -> ModuleResult<()> {
        let data = self.definitions.check_data(id, description, self.memory.data.contains_key(&id))?;
        // An empty object gets an address of its own too.
        let layout = Layout::from_size_align(data.size.max(1), data.alignment).map_err(failure)?;
        // SAFETY: the size is not zero.
        let start = unsafe { alloc::alloc_zeroed(layout) };
        if start.is_null() {
            return Err(ModuleError::Allocation { err: std::io::ErrorKind::OutOfMemory.into() });
        }
        // SAFETY: the allocation is new, and has room for the bytes.
        unsafe { start.copy_from_nonoverlapping(data.bytes.as_ptr(), data.bytes.len()) };
        let address = start.expose_provenance();
        self.memory.data.insert(id, Allocation { address, size: data.size, layout });
        self.addresses.insert(Item::Data(id), address);
        self.new_data.insert(id, data.addresses);
        Ok(())
    }
}
