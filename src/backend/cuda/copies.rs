//! The driver's copy calls. A `stream` of `None` picks the blocking form.

use std::ptr::null_mut;

use super::calls::{call, pointer};
use super::raw::{CUDA_MEMCPY2D, CUDA_MEMCPY3D, CUmemorytype, CUstream};
use crate::backend::{CopyKind, FlatCopy, PitchedCopy, Result};

pub(super) fn flat(copy: &FlatCopy, stream: Option<CUstream>) -> Result<()> {
    use CopyKind::{DeviceToDevice, DeviceToHost, HostToDevice, HostToHost, Inferred};
    let to = copy.to;
    let from = copy.from;
    let bytes = copy.bytes as usize;
    match (copy.kind, stream) {
        (HostToDevice, None) => call!(cuMemcpyHtoD_v2(to.0, pointer(from), bytes)),
        (HostToDevice, Some(stream)) => call!(cuMemcpyHtoDAsync_v2(to.0, pointer(from), bytes, stream)),
        (DeviceToHost, None) => call!(cuMemcpyDtoH_v2(pointer(to), from.0, bytes)),
        (DeviceToHost, Some(stream)) => call!(cuMemcpyDtoHAsync_v2(pointer(to), from.0, bytes, stream)),
        (DeviceToDevice, None) => call!(cuMemcpyDtoD_v2(to.0, from.0, bytes)),
        (DeviceToDevice, Some(stream)) => call!(cuMemcpyDtoDAsync_v2(to.0, from.0, bytes, stream)),
        (HostToHost | Inferred, None) => call!(cuMemcpy(to.0, from.0, bytes)),
        (HostToHost | Inferred, Some(stream)) => call!(cuMemcpyAsync(to.0, from.0, bytes, stream)),
    }
}

pub(super) fn pitched(copy: &PitchedCopy, stream: Option<CUstream>) -> Result<()> {
    let deep = describe(copy);
    match (copy.slices, stream) {
        // Plain `cuMemcpy2D` may refuse pitches that `cuMemAllocPitch` did not choose.
        (None, None) => call!(cuMemcpy2DUnaligned_v2(&first_slice(&deep))),
        (None, Some(stream)) => call!(cuMemcpy2DAsync_v2(&first_slice(&deep), stream)),
        (Some(_), None) => call!(cuMemcpy3D_v2(&raw const deep)),
        (Some(_), Some(stream)) => call!(cuMemcpy3DAsync_v2(&raw const deep, stream)),
    }
}

/// Gives each address in both forms: the driver reads the one that the memory type names.
pub(super) fn describe(copy: &PitchedCopy) -> CUDA_MEMCPY3D {
    use CUmemorytype::{
        CU_MEMORYTYPE_DEVICE as DEVICE, CU_MEMORYTYPE_HOST as HOST, CU_MEMORYTYPE_UNIFIED as ANY,
    };
    let (from_type, to_type) = match copy.kind {
        CopyKind::HostToHost => (HOST, HOST),
        CopyKind::HostToDevice => (HOST, DEVICE),
        CopyKind::DeviceToHost => (DEVICE, HOST),
        CopyKind::DeviceToDevice => (DEVICE, DEVICE),
        CopyKind::Inferred => (ANY, ANY),
    };
    let (from, to) = (&copy.from, &copy.to);
    CUDA_MEMCPY3D {
        srcXInBytes: from.x_bytes as usize,
        srcY: from.y as usize,
        srcZ: from.z as usize,
        srcLOD: 0,
        srcMemoryType: from_type,
        srcHost: pointer(from.base),
        srcDevice: from.base.0,
        srcArray: null_mut(),
        reserved0: null_mut(),
        srcPitch: from.pitch_bytes as usize,
        srcHeight: from.slice_rows as usize,
        dstXInBytes: to.x_bytes as usize,
        dstY: to.y as usize,
        dstZ: to.z as usize,
        dstLOD: 0,
        dstMemoryType: to_type,
        dstHost: pointer(to.base),
        dstDevice: to.base.0,
        dstArray: null_mut(),
        reserved1: null_mut(),
        dstPitch: to.pitch_bytes as usize,
        dstHeight: to.slice_rows as usize,
        WidthInBytes: copy.row_bytes as usize,
        Height: copy.rows as usize,
        Depth: copy.slices.unwrap_or(1) as usize,
    }
}

fn first_slice(deep: &CUDA_MEMCPY3D) -> CUDA_MEMCPY2D {
    CUDA_MEMCPY2D {
        srcXInBytes: deep.srcXInBytes,
        srcY: deep.srcY,
        srcMemoryType: deep.srcMemoryType,
        srcHost: deep.srcHost,
        srcDevice: deep.srcDevice,
        srcArray: deep.srcArray,
        srcPitch: deep.srcPitch,
        dstXInBytes: deep.dstXInBytes,
        dstY: deep.dstY,
        dstMemoryType: deep.dstMemoryType,
        dstHost: deep.dstHost,
        dstDevice: deep.dstDevice,
        dstArray: deep.dstArray,
        dstPitch: deep.dstPitch,
        WidthInBytes: deep.WidthInBytes,
        Height: deep.Height,
    }
}
