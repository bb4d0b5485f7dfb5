//! The recorder's own questions to the driver, which has loaded it.

use std::ffi::{CStr, c_int, c_void};
use std::sync::OnceLock;

use crate::format::{Card, Memory};
use crate::system;

/// Declares a function that calls the driver's, and gives `None` if this driver has none.
macro_rules! entry_points {
    ($($name:ident = $symbol:literal($($argument:ident: $type:ty),*);)*) => {$(
        fn $name($($argument: $type),*) -> Option<u32> {
            static FOUND: OnceLock<Option<extern "C" fn($($type),*) -> u32>> = OnceLock::new();
            // SAFETY: the list below gives each function its own type.
            Some(FOUND.get_or_init(|| unsafe { find($symbol) }).as_ref()?($($argument),*))
        }
    )*};
}

entry_points! {
    get_version = c"cuDriverGetVersion"(version: &mut u32);
    get_count = c"cuDeviceGetCount"(count: &mut u32);
    get_name = c"cuDeviceGetName"(name: &mut [u8; 256], bytes: c_int, card: u32);
    get_uuid = c"cuDeviceGetUuid_v2"(uuid: &mut [u64; 2], card: u32);
    get_total = c"cuDeviceTotalMem_v2"(bytes: &mut u64, card: u32);
    get_attribute = c"cuDeviceGetAttribute"(value: &mut u32, attribute: u32, card: u32);
    get_card = c"cuCtxGetDevice"(card: &mut u32);
    get_context = c"cuCtxGetCurrent"(context: &mut u64);
    get_pointer = c"cuPointerGetAttributes"(count: u32, which: &[u32; 2], values: &[*mut u32; 2], address: u64);
    get_array = c"cuArray3DGetDescriptor_v2"(description: &mut [u64; 5], array: u64);
    get_capture = c"cuStreamIsCapturing"(stream: u64, status: &mut u32);
    get_function_parameter = c"cuFuncGetParamInfo"(function: u64, index: usize, offset: &mut u64, bytes: &mut u64);
    get_kernel_parameter = c"cuKernelGetParamInfo"(kernel: u64, index: usize, offset: &mut u64, bytes: &mut u64);
    synchronize = c"cuStreamSynchronize"(stream: u64);
    copy = c"cuMemcpy"(to: u64, from: u64, bytes: usize);
}

/// # Safety
/// As for [`system::symbol`].
unsafe fn find<T>(name: &CStr) -> Option<T> {
    // SAFETY: the name ends in a zero, and the caller vouches for the type.
    unsafe {
        let library: *mut c_void =
            system::dlopen(c"libcuda.so.1".as_ptr(), system::RTLD_LAZY | system::RTLD_NOLOAD);
        system::symbol(library, name)
    }
}

pub fn version() -> Option<u32> {
    let mut version = 0;
    (get_version(&mut version)? == 0).then_some(version)
}

/// Empty until the driver has started.
pub fn cards() -> Vec<Card> {
    let mut count = 0;
    get_count(&mut count);
    (0..count).map(card).collect()
}

fn card(ordinal: u32) -> Card {
    let attribute = |number| {
        let mut value = 0;
        get_attribute(&mut value, number, ordinal);
        value
    };
    let mut name = [0; 256];
    get_name(&mut name, 255, ordinal);
    let mut card = Card {
        ordinal,
        name: CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into_owned(),
        driver_version: version().unwrap_or(0),
        max_threads_per_block: attribute(1),
        max_block: [2, 3, 4].map(attribute),
        max_grid: [5, 6, 7].map(attribute),
        kernels_reach_pageable: attribute(88) != 0,
        ..Card::default()
    };
    get_uuid(&mut card.uuid, ordinal);
    get_total(&mut card.total_bytes, ordinal);
    card
}

pub fn current_card() -> u32 {
    let mut card = 0;
    get_card(&mut card);
    card
}

pub fn current_context() -> u64 {
    let mut context = 0;
    get_context(&mut context);
    context
}

pub fn memory_at(address: u64) -> Memory {
    const MEMORY_TYPE: u32 = 2;
    const IS_MANAGED: u32 = 8;
    let mut memory_type = 0;
    let mut is_managed = 0;
    let status =
        get_pointer(2, &[MEMORY_TYPE, IS_MANAGED], &[&raw mut memory_type, &raw mut is_managed], address);
    match (status, memory_type) {
        (Some(0), _) if is_managed != 0 => Memory::Managed,
        (Some(0), 0) => Memory::Pageable,
        (Some(0), 1) => Memory::Pinned,
        (Some(0), 2) => Memory::Device,
        _ => Memory::Unknown,
    }
}

/// Its format and its count of channels.
pub fn array_format(array: u64) -> Option<[u32; 2]> {
    let mut description = [0; 5];
    (get_array(&mut description, array)? == 0).then(|| [description[3] as u32, (description[3] >> 32) as u32])
}

pub fn is_capturing(stream: u64) -> bool {
    let mut status = 0;
    get_capture(stream, &mut status) == Some(0) && status != 0
}

/// The offset and size of each parameter. Drivers before CUDA 12.4 do not tell.
pub fn parameters(kernel: u64) -> Vec<[u64; 2]> {
    let parameter = |index| {
        let mut offset = 0;
        let mut bytes = 0;
        // A launch takes either kind of handle.
        let is_known = get_function_parameter(kernel, index, &mut offset, &mut bytes) == Some(0)
            || get_kernel_parameter(kernel, index, &mut offset, &mut bytes) == Some(0);
        is_known.then_some([offset, bytes])
    };
    (0..4096).map_while(parameter).collect()
}

/// Gives the status.
pub fn wait_for(stream: u64) -> u32 {
    synchronize(stream).unwrap_or(0)
}

pub fn read(address: u64, bytes: u64) -> Option<Vec<u8>> {
    let mut contents = vec![0; bytes as usize];
    (copy(contents.as_mut_ptr() as u64, address, contents.len())? == 0).then_some(contents)
}

/// Returns once the bytes have landed, since the program's other streams would not wait for them.
pub fn write(address: u64, contents: &[u8]) -> bool {
    copy(address, contents.as_ptr() as u64, contents.len()) == Some(0) && wait_for(0) == 0
}
