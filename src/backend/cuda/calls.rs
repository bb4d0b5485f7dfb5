//! Driver calls as functions that return `Result`.
//!
//! Addresses pass through unchecked. A wrong one may end the process, which is why only a worker gets here.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::null_mut;

use super::raw::{self, CUevent, CUfunction, CUmodule, CUpointer_attribute, CUstream, Status};
use crate::backend::{Arg, DriverError, Launch, PointerAttributes, Result};
use crate::memory::{Address, HostFlags};

pub(super) fn check(status: Status) -> Result<()> {
    match status {
        0 => Ok(()),
        code => Err(DriverError(code)),
    }
}

/// Calls an entry point of [`raw`].
macro_rules! call {
    ($name:ident($($argument:expr),*)) => {
        match $crate::backend::cuda::raw::entry_points() {
            // SAFETY: callers pass live handles, and outputs that point at locals of the right type. Any other
            // address is the driver's to judge.
            Some(driver) => $crate::backend::cuda::calls::check(unsafe { (driver.$name)($($argument),*) }),
            None => Err($crate::backend::DriverError::NOT_INITIALIZED),
        }
    };
}
pub(super) use call;

/// Runs a call that gives its answer through a pointer.
pub(super) fn answer<T>(mut value: T, call: impl FnOnce(*mut T) -> Result<()>) -> Result<T> {
    call(&raw mut value).map(|()| value)
}

fn text(call: impl FnOnce(*mut c_char, c_int) -> Result<()>) -> Result<String> {
    let mut bytes = [0_u8; 256];
    call(bytes.as_mut_ptr().cast(), bytes.len() as c_int - 1)?;
    Ok(CStr::from_bytes_until_nul(&bytes).unwrap_or_default().to_string_lossy().into_owned())
}

pub(super) fn pointer(address: Address) -> *mut c_void {
    std::ptr::with_exposed_provenance_mut(address.0 as usize)
}

pub(super) fn address_of<T>(pointer: *const T) -> Address {
    Address(pointer.expose_provenance() as u64)
}

pub(super) fn init() -> Result<()> {
    call!(cuInit(0))
}

pub(super) fn device_count() -> Result<u32> {
    answer(0, |count| call!(cuDeviceGetCount(count))).map(|count| count.max(0) as u32)
}

pub(super) fn device(index: u32) -> Result<c_int> {
    answer(0, |device| call!(cuDeviceGet(device, index as c_int)))
}

pub(super) fn device_name(device: c_int) -> Result<String> {
    text(|name, length| call!(cuDeviceGetName(name, length, device)))
}

pub(super) fn pci_bus_id(device: c_int) -> Result<String> {
    text(|id, length| call!(cuDeviceGetPCIBusId(id, length, device))).map(|id| id.to_lowercase())
}

pub(super) fn attribute(number: u32, device: c_int) -> Result<c_int> {
    answer(0, |value| call!(cuDeviceGetAttribute(value, number, device)))
}

pub(super) fn total_bytes(device: c_int) -> Result<u64> {
    answer(0, |bytes| call!(cuDeviceTotalMem_v2(bytes, device))).map(|bytes| bytes as u64)
}

/// Makes the primary context, the one that the runtime API uses, current on this thread.
pub(super) fn enter_context(device: c_int) -> Result<()> {
    let context = answer(null_mut(), |context| call!(cuDevicePrimaryCtxRetain(context, device)))?;
    call!(cuCtxSetCurrent(context))
}

pub(super) fn release_context(device: c_int) -> Result<()> {
    call!(cuDevicePrimaryCtxRelease_v2(device))
}

pub(super) fn synchronize() -> Result<()> {
    call!(cuCtxSynchronize())
}

pub(super) fn free_bytes() -> Result<u64> {
    let mut total = 0;
    answer(0, |free| call!(cuMemGetInfo_v2(free, &raw mut total))).map(|free| free as u64)
}

pub(super) fn alloc_device(bytes: u64) -> Result<Address> {
    answer(0, |address| call!(cuMemAlloc_v2(address, bytes as usize))).map(Address)
}

pub(super) fn alloc_pitched(row_bytes: u64, rows: u64, element_bytes: u32) -> Result<(Address, u64)> {
    let mut pitch = 0;
    let address = answer(0, |address| {
        call!(cuMemAllocPitch_v2(address, &raw mut pitch, row_bytes as usize, rows as usize, element_bytes))
    })?;
    Ok((Address(address), pitch as u64))
}

pub(super) fn free_device(address: Address) -> Result<()> {
    call!(cuMemFree_v2(address.0))
}

pub(super) fn alloc_pinned(bytes: u64, flags: HostFlags) -> Result<Address> {
    answer(null_mut(), |host| call!(cuMemHostAlloc(host, bytes as usize, flags.0)))
        .map(|host| address_of(host))
}

pub(super) fn free_pinned(address: Address) -> Result<()> {
    call!(cuMemFreeHost(pointer(address)))
}

pub(super) fn register(address: Address, bytes: u64, flags: HostFlags) -> Result<()> {
    call!(cuMemHostRegister_v2(pointer(address), bytes as usize, flags.0))
}

pub(super) fn unregister(address: Address) -> Result<()> {
    call!(cuMemHostUnregister(pointer(address)))
}

pub(super) fn device_pointer(host: Address) -> Result<Address> {
    answer(0, |device| call!(cuMemHostGetDevicePointer_v2(device, pointer(host), 0))).map(Address)
}

pub(super) fn host_flags(host: Address) -> Result<HostFlags> {
    answer(0, |flags| call!(cuMemHostGetFlags(flags, pointer(host)))).map(HostFlags)
}

pub(super) fn pointer_attributes(address: Address) -> Result<PointerAttributes> {
    use CUpointer_attribute as Ask;
    let memory_type = answer(0_u32, |value| {
        call!(cuPointerGetAttribute(value.cast(), Ask::CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address.0))
    })?;
    let wide = |ask| answer(0_u64, |value| call!(cuPointerGetAttribute(value.cast(), ask, address.0)));
    Ok(PointerAttributes {
        on_device: memory_type == raw::CUmemorytype::CU_MEMORYTYPE_DEVICE as u32,
        host_address: wide(Ask::CU_POINTER_ATTRIBUTE_HOST_POINTER).ok().map(Address),
        device_address: wide(Ask::CU_POINTER_ATTRIBUTE_DEVICE_POINTER).ok().map(Address),
        range_start: Address(wide(Ask::CU_POINTER_ATTRIBUTE_RANGE_START_ADDR)?),
        range_bytes: wide(Ask::CU_POINTER_ATTRIBUTE_RANGE_SIZE)?,
    })
}

pub(super) fn set(address: Address, value: u8, bytes: u64, stream: CUstream) -> Result<()> {
    call!(cuMemsetD8Async(address.0, value, bytes as usize, stream))
}

pub(super) fn set_rows(first: Address, value: u8, sizes: [u64; 3], stream: CUstream) -> Result<()> {
    let [pitch_bytes, row_bytes, rows] = sizes.map(|size| size as usize);
    call!(cuMemsetD2D8Async(first.0, pitch_bytes, value, row_bytes, rows, stream))
}

pub(super) fn load_module(image: &[u8]) -> Result<CUmodule> {
    // PTX must end in a zero byte and a cubin must be aligned. A copy into zeroed words gives both.
    let mut words = vec![0_u64; image.len() / 8 + 1];
    bytemuck::cast_slice_mut(&mut words)[..image.len()].copy_from_slice(image);
    answer(null_mut(), |module| call!(cuModuleLoadData(module, words.as_ptr().cast())))
}

pub(super) fn unload_module(module: CUmodule) -> Result<()> {
    call!(cuModuleUnload(module))
}

pub(super) fn function(module: CUmodule, name: &CStr) -> Result<CUfunction> {
    answer(null_mut(), |function| call!(cuModuleGetFunction(function, module, name.as_ptr())))
}

pub(super) fn global(module: CUmodule, name: &CStr) -> Result<(Address, u64)> {
    let mut bytes = 0;
    let address =
        answer(0, |address| call!(cuModuleGetGlobal_v2(address, &raw mut bytes, module, name.as_ptr())))?;
    Ok((Address(address), bytes as u64))
}

pub(super) fn launch(function: CUfunction, launch: &Launch, stream: CUstream) -> Result<()> {
    let location = |arg: &Arg| -> *const c_void {
        match arg {
            Arg::Pointer(Address(value)) | Arg::U64(value) => std::ptr::from_ref(value).cast(),
            Arg::U32(value) => std::ptr::from_ref(value).cast(),
            Arg::Bytes(bytes) => bytes.as_ptr().cast(),
        }
    };
    let mut args: Vec<*mut c_void> = launch.args.iter().map(|arg| location(arg).cast_mut()).collect();
    let args = if args.is_empty() { null_mut() } else { args.as_mut_ptr() };
    let [gx, gy, gz] = launch.grid;
    let [bx, by, bz] = launch.block;
    call!(cuLaunchKernel(function, gx, gy, gz, bx, by, bz, launch.shared_bytes, stream, args, null_mut()))
}

pub(super) fn create_stream(non_blocking: bool) -> Result<CUstream> {
    answer(null_mut(), |stream| call!(cuStreamCreate(stream, non_blocking.into())))
}

pub(super) fn destroy_stream(stream: CUstream) -> Result<()> {
    call!(cuStreamDestroy_v2(stream))
}

pub(super) fn stream_is_idle(stream: CUstream) -> Result<bool> {
    match call!(cuStreamQuery(stream)) {
        Err(DriverError::NOT_READY) => Ok(false),
        other => other.map(|()| true),
    }
}

pub(super) fn synchronize_stream(stream: CUstream) -> Result<()> {
    call!(cuStreamSynchronize(stream))
}

pub(super) fn wait_event(stream: CUstream, event: CUevent) -> Result<()> {
    call!(cuStreamWaitEvent(stream, event, 0))
}

pub(super) fn create_event() -> Result<CUevent> {
    answer(null_mut(), |event| call!(cuEventCreate(event, 0)))
}

pub(super) fn destroy_event(event: CUevent) -> Result<()> {
    call!(cuEventDestroy_v2(event))
}

pub(super) fn record_event(event: CUevent, stream: CUstream) -> Result<()> {
    call!(cuEventRecord(event, stream))
}

pub(super) fn synchronize_event(event: CUevent) -> Result<()> {
    call!(cuEventSynchronize(event))
}

pub(super) fn elapsed_seconds(start: CUevent, end: CUevent) -> Result<f64> {
    answer(0.0, |milliseconds| call!(cuEventElapsedTime(milliseconds, start, end)))
        .map(|ms| f64::from(ms) / 1e3)
}
