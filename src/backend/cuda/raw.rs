//! The driver's entry points, from cudarc, and the guarantee that each exists.
//!
//! cudarc panics on a missing library or symbol. The other layers reach the driver only through this list,
//! and only after [`Library::missing_symbol`] has found all of it.

use std::ffi::c_int;

use cudarc::driver::sys;
pub(super) use sys::{
    CUDA_MEMCPY2D, CUDA_MEMCPY3D, CUevent, CUfunction, CUmemorytype, CUmodule, CUpointer_attribute, CUresult,
    CUstream,
};

macro_rules! entry_points {
    ($($name:ident)*) => {
        pub(super) use sys::{$($name),*};
        const ENTRY_POINTS: &[&str] = &[$(stringify!($name),)* GET_ATTRIBUTE];
    };
}

entry_points! {
    cuInit cuDeviceGetCount cuDeviceGet cuDeviceGetName cuDeviceGetPCIBusId cuDeviceTotalMem_v2
    cuDevicePrimaryCtxRetain cuDevicePrimaryCtxRelease_v2 cuCtxSetCurrent cuCtxSynchronize
    cuMemGetInfo_v2 cuMemAlloc_v2 cuMemAllocPitch_v2 cuMemFree_v2 cuMemHostAlloc cuMemFreeHost
    cuMemHostRegister_v2 cuMemHostUnregister cuMemHostGetDevicePointer_v2 cuMemHostGetFlags
    cuPointerGetAttribute cuMemcpy cuMemcpyAsync cuMemcpyHtoD_v2 cuMemcpyHtoDAsync_v2 cuMemcpyDtoH_v2
    cuMemcpyDtoHAsync_v2 cuMemcpyDtoD_v2 cuMemcpyDtoDAsync_v2 cuMemcpy2DUnaligned_v2 cuMemcpy2DAsync_v2
    cuMemcpy3D_v2 cuMemcpy3DAsync_v2 cuMemsetD8Async cuMemsetD2D8Async
    cuModuleLoadData cuModuleUnload cuModuleGetFunction cuModuleGetGlobal_v2 cuLaunchKernel
    cuStreamCreate cuStreamDestroy_v2 cuStreamQuery cuStreamSynchronize cuStreamWaitEvent
    cuEventCreate cuEventDestroy_v2 cuEventRecord cuEventSynchronize cuEventElapsedTime
}

const GET_ATTRIBUTE: &str = "cuDeviceGetAttribute";
const GET_VERSION: &str = "cuDriverGetVersion";

/// The driver's library, loaded.
#[derive(Clone, Copy)]
pub(super) struct Library(&'static libloading::Library);

impl Library {
    pub fn load() -> Option<Self> {
        // SAFETY: this runs the initialisers of the driver's library, which is made to be loaded at run time.
        unsafe { sys::is_culib_present().then(|| Self(sys::culib())) }
    }

    pub fn missing_symbol(self) -> Option<&'static str> {
        // SAFETY: the symbol's address is not used.
        let exists = |name: &str| unsafe { self.0.get::<*const ()>(name.as_bytes()) }.is_ok();
        ENTRY_POINTS.iter().copied().chain([GET_VERSION]).find(|name| !exists(name))
    }

    /// `cuDriverGetVersion`, which works before `cuInit` and on drivers too old for the rest.
    pub fn version(self) -> Option<(u32, c_int)> {
        let mut version = 0;
        // SAFETY: this is the function's C signature, and the pointer is to a live integer.
        let status = unsafe {
            self.0.get::<unsafe extern "C" fn(*mut c_int) -> u32>(GET_VERSION.as_bytes()).ok()?(
                &raw mut version,
            )
        };
        Some((status, version))
    }

    /// `cuDeviceGetAttribute` by number, because cudarc's enum ends at CUDA 11.8.
    pub fn attribute(self, number: u32, device: c_int) -> Option<c_int> {
        type GetAttribute = unsafe extern "C" fn(*mut c_int, u32, c_int) -> u32;
        let mut value = 0;
        // SAFETY: this is the function's C signature, and the pointer is to a live integer.
        let status = unsafe {
            self.0.get::<GetAttribute>(GET_ATTRIBUTE.as_bytes()).ok()?(&raw mut value, number, device)
        };
        (status == 0).then_some(value)
    }
}
