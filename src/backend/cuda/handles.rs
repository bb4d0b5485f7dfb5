//! Tables of what the driver has made, so that a stale handle is an error rather than a dangling pointer.

use std::collections::{BTreeMap, HashMap};
use std::ffi::CString;

use super::calls;
use super::raw::{CUfunction, CUmodule};
use crate::backend::{DriverError, Kernel, Module, Result};
use crate::memory::Address;

/// Numbers start at 1 and are never reused.
pub(super) struct Handles<T> {
    live: BTreeMap<u64, T>,
    last: u64,
}

impl<T> Default for Handles<T> {
    fn default() -> Self {
        Self { live: BTreeMap::new(), last: 0 }
    }
}

impl<T> Handles<T> {
    pub fn add(&mut self, value: T) -> u64 {
        self.last += 1;
        self.live.insert(self.last, value);
        self.last
    }

    pub fn get(&mut self, number: u64) -> Result<&mut T> {
        self.live.get_mut(&number).ok_or(DriverError::INVALID_HANDLE)
    }

    pub fn remove(&mut self, number: u64) -> Result<T> {
        self.live.remove(&number).ok_or(DriverError::INVALID_HANDLE)
    }
}

struct Loaded {
    module: CUmodule,
    functions: HashMap<String, CUfunction>,
}

/// Loaded modules and their functions. A built-in kernel's PTX loads on first use.
#[derive(Default)]
pub(super) struct Modules {
    loaded: Handles<Loaded>,
    built_in: BTreeMap<&'static str, Module>,
}

impl Modules {
    pub fn load(&mut self, image: &[u8]) -> Result<Module> {
        let module = calls::load_module(image)?;
        Ok(Module(self.loaded.add(Loaded { module, functions: HashMap::new() })))
    }

    pub fn unload(&mut self, module: Module) -> Result<()> {
        calls::unload_module(self.loaded.remove(module.0)?.module)
    }

    pub fn global(&mut self, module: Module, name: &str) -> Result<(Address, u64)> {
        calls::global(self.loaded.get(module.0)?.module, &c_name(name)?)
    }

    pub fn function(&mut self, module: Module, name: &str) -> Result<CUfunction> {
        let loaded = self.loaded.get(module.0)?;
        if let Some(&function) = loaded.functions.get(name) {
            return Ok(function);
        }
        let function = calls::function(loaded.module, &c_name(name)?)?;
        loaded.functions.insert(name.to_owned(), function);
        Ok(function)
    }

    pub fn kernel(&mut self, kernel: &Kernel) -> Result<CUfunction> {
        if let Some(&module) = self.built_in.get(kernel.ptx.name) {
            return self.function(module, kernel.name);
        }
        let module = self.load(kernel.ptx.text.as_bytes())?;
        self.built_in.insert(kernel.ptx.name, module);
        self.function(module, kernel.name)
    }
}

fn c_name(name: &str) -> Result<CString> {
    CString::new(name).map_err(|_| DriverError::NOT_FOUND)
}
