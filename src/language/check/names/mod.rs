//! Scopes, and how a name finds its meaning in them.

mod access;
mod associated;
mod lookup;
mod missing;
pub mod optional;
pub mod scope;
mod spell;
