//! Typed indices, and the containers that they index.

mod ids;
mod lists;
mod union_find;

pub(crate) use ids::{Id, IdRange, IdVec, PackedOption, id_types};
pub(crate) use lists::Lists;
pub(crate) use union_find::UnionFind;
