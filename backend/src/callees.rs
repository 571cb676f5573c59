//! Where calls go.

use std::fmt::Display;

use cranelift_codegen::ir::{ExternalName, Function, KnownSymbol, LibCall, UserFuncName};
use opsmith_core::{Label, Symbol, Target};
use rustc_hash::FxHashMap;

use crate::error::Error;

/// What a symbol stands for. A user's function can have the name of a library call and still be a different function.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SymbolName {
    /// A name such as `%sin`.
    Testcase(Vec<u8>),
    /// A name such as `u0:7`.
    User {
        /// The number before the colon.
        namespace: u32,
        /// The one after it.
        index: u32,
    },
    /// A function of the C library.
    Library(LibCall),
    /// A symbol of the linker.
    Known(KnownSymbol),
    /// With `is_pic`, a word that holds the address of a name which is not `colocated`. It is spelt `NAME@got`.
    AddressWord(Box<Self>),
    /// A function of the convention for library calls that returns the address of a thread-local variable. It is spelt
    /// `NAME@tls`.
    ThreadLocalAccessor(Box<Self>),
}

impl SymbolName {
    fn of(function: &Function, external: &ExternalName) -> Result<Self, Error> {
        Ok(match external {
            ExternalName::User(reference) => {
                let user = function.params.user_named_funcs().get(*reference);
                let user = user.ok_or_else(|| undeclared(function, reference))?;
                Self::User { namespace: user.namespace, index: user.index }
            }
            ExternalName::TestCase(name) => Self::Testcase(name.raw().into()),
            ExternalName::LibCall(call) => Self::Library(*call),
            ExternalName::KnownSymbol(symbol) => Self::Known(*symbol),
        })
    }
}

#[derive(Default)]
pub(crate) struct Callees {
    known: FxHashMap<SymbolName, Target>,
    /// By symbol, the name that a loader has to resolve.
    pub symbols: Vec<String>,
    pub names: Vec<SymbolName>,
}

impl Callees {
    pub fn define(&mut self, function: &UserFuncName, label: Label) -> Result<(), Error> {
        let name = match function {
            UserFuncName::User(user) => SymbolName::User { namespace: user.namespace, index: user.index },
            UserFuncName::Testcase(name) => SymbolName::Testcase(name.raw().into()),
        };
        match self.known.insert(name, label.into()) {
            None => Ok(()),
            Some(_) => Err(Error::Invalid(format!("two functions are named {function}"))),
        }
    }

    /// The label or symbol that a name stands for in `function`.
    pub fn find(&mut self, function: &Function, external: &ExternalName) -> Result<Target, Error> {
        self.known_or_symbol(SymbolName::of(function, external)?, external.display(Some(&function.params)))
    }

    /// The word with the address of a name. `None` for one of the module's own functions, which needs none.
    pub fn address_word(&mut self, function: &Function, external: &ExternalName) -> Result<Option<Target>, Error> {
        let (name, text) = (SymbolName::of(function, external)?, external.display(Some(&function.params)));
        if let Some(Target::Label(_)) = self.known.get(&name) {
            return Ok(None);
        }
        self.known_or_symbol(SymbolName::AddressWord(name.into()), format_args!("{text}@got")).map(Some)
    }

    pub fn thread_local_accessor(&mut self, function: &Function, external: &ExternalName) -> Result<Target, Error> {
        let (name, text) = (SymbolName::of(function, external)?, external.display(Some(&function.params)));
        self.known_or_symbol(SymbolName::ThreadLocalAccessor(name.into()), format_args!("{text}@tls"))
    }

    pub fn library(&mut self, call: LibCall) -> Result<Target, Error> {
        self.known_or_symbol(SymbolName::Library(call), format_args!("%{call}"))
    }

    fn known_or_symbol(&mut self, name: SymbolName, text: impl Display) -> Result<Target, Error> {
        if let Some(&known) = self.known.get(&name) {
            return Ok(known);
        }
        let symbol = Symbol::new(self.symbols.len() as u32)?.into();
        self.symbols.push(text.to_string());
        self.names.push(name.clone());
        self.known.insert(name, symbol);
        Ok(symbol)
    }
}

/// Refuses a name that the function has not declared, on which Cranelift's printer would panic.
pub(crate) fn check_names(function: &Function) -> Result<(), Error> {
    let globals = function.global_values.values().filter_map(|value| match value {
        cranelift_codegen::ir::GlobalValueData::Symbol { name, .. } => Some(name),
        _ => None,
    });
    function.dfg.ext_funcs.values().map(|callee| &callee.name).chain(globals).try_for_each(|name| match name {
        ExternalName::User(reference) if !function.params.user_named_funcs().is_valid(*reference) => {
            Err(undeclared(function, reference))
        }
        _ => Ok(()),
    })
}

fn undeclared(function: &Function, reference: impl Display) -> Error {
    Error::Invalid(format!("{}: {reference} is not declared; write the name itself, such as u0:3", function.name))
}
