//! A real card. Three layers: `raw` entry points, `calls` and `copies` that return `Result`, and [`Card`],
//! which owns what they make.
#![allow(unsafe_code, reason = "this module is the boundary with the driver")]

mod attribute_names;
mod calls;
mod card;
mod copies;
mod driver;
mod handles;
mod host;
mod raw;
mod textures;

pub use card::Card;
pub use driver::Driver;
