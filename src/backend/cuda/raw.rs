//! The driver's library and its entry points.
//!
//! cudarc supplies the types, and the compiler checks each prototype against its own. Its functions are not
//! called: they return an enum that ends at CUDA 11.8, for which a newer driver's error is undefined behaviour.

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::sync::OnceLock;

use cudarc::driver::sys::{self, CUcontext, CUdevice, CUdeviceptr};
pub(super) use sys::{
    CUDA_ARRAY3D_DESCRIPTOR, CUDA_MEMCPY2D, CUDA_MEMCPY3D, CUDA_RESOURCE_DESC, CUDA_TEXTURE_DESC, CUarray,
    CUevent, CUfunction, CUmemorytype, CUmodule, CUpointer_attribute, CUstream,
};

/// The names that drivers install come first. The last is a link for builds, often to the toolkit's stub.
const LIBRARY_NAMES: [&str; 3] = ["libcuda.so.1", "nvcuda.dll", "libcuda.so"];

/// A `CUresult`, as a number.
pub(super) type Status = u32;

macro_rules! entry_points {
    ($($name:ident($($parameter:ty),*);)*) => {
        /// Every function but the version's, which is asked for before these must exist.
        #[expect(non_snake_case, reason = "they are the driver's names")]
        pub(super) struct EntryPoints {
            $(pub $name: unsafe extern "system" fn($($parameter),*) -> Status,)*
            /// It takes a number, since cudarc's enum of attributes ends at CUDA 11.8 too.
            pub cuDeviceGetAttribute: unsafe extern "system" fn(*mut c_int, c_uint, CUdevice) -> Status,
        }

        $(const _: unsafe fn($($parameter),*) -> sys::CUresult = sys::$name;)*

        impl Library {
            fn find_all(self) -> Result<EntryPoints, &'static str> {
                // SAFETY: each field's type is the function's prototype in `cuda.h`.
                unsafe {
                    Ok(EntryPoints {
                        $($name: self.find(stringify!($name))?,)*
                        cuDeviceGetAttribute: self.find("cuDeviceGetAttribute")?,
                    })
                }
            }
        }
    };
}

// The names that CUDA 11.8's header gives them. Later drivers keep each, also where their header has moved on.
entry_points! {
    cuInit(c_uint);
    cuDeviceGetCount(*mut c_int);
    cuDeviceGet(*mut CUdevice, c_int);
    cuDeviceGetName(*mut c_char, c_int, CUdevice);
    cuDeviceGetPCIBusId(*mut c_char, c_int, CUdevice);
    cuDeviceTotalMem_v2(*mut usize, CUdevice);
    cuDevicePrimaryCtxRetain(*mut CUcontext, CUdevice);
    cuDevicePrimaryCtxRelease_v2(CUdevice);
    cuCtxSetCurrent(CUcontext);
    cuCtxSynchronize();

    cuMemGetInfo_v2(*mut usize, *mut usize);
    cuMemAlloc_v2(*mut CUdeviceptr, usize);
    cuMemAllocPitch_v2(*mut CUdeviceptr, *mut usize, usize, usize, c_uint);
    cuMemFree_v2(CUdeviceptr);
    cuMemHostAlloc(*mut *mut c_void, usize, c_uint);
    cuMemFreeHost(*mut c_void);
    cuMemHostRegister_v2(*mut c_void, usize, c_uint);
    cuMemHostUnregister(*mut c_void);
    cuMemHostGetDevicePointer_v2(*mut CUdeviceptr, *mut c_void, c_uint);
    cuMemHostGetFlags(*mut c_uint, *mut c_void);
    cuPointerGetAttribute(*mut c_void, CUpointer_attribute, CUdeviceptr);

    cuMemcpy(CUdeviceptr, CUdeviceptr, usize);
    cuMemcpyAsync(CUdeviceptr, CUdeviceptr, usize, CUstream);
    cuMemcpyHtoD_v2(CUdeviceptr, *const c_void, usize);
    cuMemcpyHtoDAsync_v2(CUdeviceptr, *const c_void, usize, CUstream);
    cuMemcpyDtoH_v2(*mut c_void, CUdeviceptr, usize);
    cuMemcpyDtoHAsync_v2(*mut c_void, CUdeviceptr, usize, CUstream);
    cuMemcpyDtoD_v2(CUdeviceptr, CUdeviceptr, usize);
    cuMemcpyDtoDAsync_v2(CUdeviceptr, CUdeviceptr, usize, CUstream);
    cuMemcpy2DUnaligned_v2(*const CUDA_MEMCPY2D);
    cuMemcpy2DAsync_v2(*const CUDA_MEMCPY2D, CUstream);
    cuMemcpy3D_v2(*const CUDA_MEMCPY3D);
    cuMemcpy3DAsync_v2(*const CUDA_MEMCPY3D, CUstream);
    cuMemsetD8Async(CUdeviceptr, u8, usize, CUstream);
    cuMemsetD2D8Async(CUdeviceptr, usize, u8, usize, usize, CUstream);

    cuArray3DCreate_v2(*mut CUarray, *const CUDA_ARRAY3D_DESCRIPTOR);
    cuArrayDestroy(CUarray);
    cuTexObjectCreate(
        *mut sys::CUtexObject, *const CUDA_RESOURCE_DESC, *const CUDA_TEXTURE_DESC,
        *const sys::CUDA_RESOURCE_VIEW_DESC
    );
    cuTexObjectDestroy(sys::CUtexObject);

    cuModuleLoadData(*mut CUmodule, *const c_void);
    cuModuleUnload(CUmodule);
    cuModuleGetFunction(*mut CUfunction, CUmodule, *const c_char);
    cuModuleGetGlobal_v2(*mut CUdeviceptr, *mut usize, CUmodule, *const c_char);
    cuLaunchKernel(
        CUfunction, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, CUstream,
        *mut *mut c_void, *mut *mut c_void
    );

    cuStreamCreate(*mut CUstream, c_uint);
    cuStreamDestroy_v2(CUstream);
    cuStreamQuery(CUstream);
    cuStreamSynchronize(CUstream);
    cuStreamWaitEvent(CUstream, CUevent, c_uint);
    cuEventCreate(*mut CUevent, c_uint);
    cuEventDestroy_v2(CUevent);
    cuEventRecord(CUevent, CUstream);
    cuEventSynchronize(CUevent);
    cuEventElapsedTime(*mut f32, CUevent, CUevent);
}

static BOUND: OnceLock<EntryPoints> = OnceLock::new();

/// `None` until [`Library::bind`] has succeeded.
pub(super) fn entry_points() -> Option<&'static EntryPoints> {
    BOUND.get()
}

/// The driver's library, which stays loaded. An error is the name of a function that it lacks.
#[derive(Clone, Copy)]
pub(super) struct Library(&'static libloading::Library);

impl Library {
    pub fn load() -> Option<Self> {
        static LOADED: OnceLock<Option<libloading::Library>> = OnceLock::new();
        // SAFETY: this runs the initialisers of the driver's library, which is made to be loaded at run time.
        let open = |name| unsafe { libloading::Library::new(name) }.ok();
        LOADED.get_or_init(|| LIBRARY_NAMES.into_iter().find_map(open)).as_ref().map(Self)
    }

    /// `cuDriverGetVersion`, which works before `cuInit` and on drivers too old for the rest.
    pub fn version(self) -> Result<(Status, c_int), &'static str> {
        type GetVersion = unsafe extern "system" fn(*mut c_int) -> Status;
        let mut version = 0;
        // SAFETY: this is the function's prototype, and the pointer is to a live integer.
        let status = unsafe { self.find::<GetVersion>("cuDriverGetVersion")?(&raw mut version) };
        Ok((status, version))
    }

    /// Finds every entry point, so that no later call can miss one.
    pub fn bind(self) -> Result<(), &'static str> {
        let found = self.find_all()?;
        BOUND.get_or_init(|| found);
        Ok(())
    }

    /// # Safety
    ///
    /// `F` must be the function's prototype.
    unsafe fn find<F: Copy>(self, name: &'static str) -> Result<F, &'static str> {
        // SAFETY: the caller vouches for the type, and the library is never unloaded.
        unsafe { self.0.get::<F>(name.as_bytes()) }.map(|function| *function).map_err(|_| name)
    }
}
