//! The words for effects that all tables use. The generators write each as the variant of the same name in
//! `opsmith_core`, which documents them.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    Read,
    Write,
    ReadWrite,
    PartialWrite,
    ConditionalWrite,
    EarlyWrite,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Flow {
    Jump,
    Branch,
    Call,
    Return,
    Interrupt,
    Fault,
}
