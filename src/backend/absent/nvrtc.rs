//! In a browser, which has no card to compile for.

use super::{DeviceInfo, Unavailable};

pub struct Cubin {
    pub image: Vec<u8>,
    pub lowered_names: Vec<String>,
}

pub fn compile(_source: &str, _names: &[&str], _card: &DeviceInfo) -> Result<Cubin, Unavailable> {
    Err(Unavailable::Browser)
}
