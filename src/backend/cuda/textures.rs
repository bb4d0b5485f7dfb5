//! The driver's calls for arrays and texture objects.

use std::ptr::{null, null_mut};

use cudarc::driver::sys::{self, CUaddress_mode, CUarray_format, CUfilter_mode, CUresourcetype};

use super::calls::{answer, call};
use super::copies::describe;
use super::raw::{CUDA_ARRAY3D_DESCRIPTOR, CUDA_RESOURCE_DESC, CUDA_TEXTURE_DESC, CUarray, CUmemorytype};
use crate::backend::{
    AddressMode, ArrayHandle, ArrayShape, ChannelKind, CopyKind, PitchedCopy, PitchedSide, Resource, Result,
    Sampling, TexelFormat,
};
use crate::memory::Address;

fn channel_format(format: TexelFormat) -> CUarray_format {
    match (format.kind, format.channel_bytes) {
        (ChannelKind::Signed, 1) => CUarray_format::CU_AD_FORMAT_SIGNED_INT8,
        (ChannelKind::Signed, 2) => CUarray_format::CU_AD_FORMAT_SIGNED_INT16,
        (ChannelKind::Signed, _) => CUarray_format::CU_AD_FORMAT_SIGNED_INT32,
        (ChannelKind::Unsigned, 1) => CUarray_format::CU_AD_FORMAT_UNSIGNED_INT8,
        (ChannelKind::Unsigned, 2) => CUarray_format::CU_AD_FORMAT_UNSIGNED_INT16,
        (ChannelKind::Unsigned, _) => CUarray_format::CU_AD_FORMAT_UNSIGNED_INT32,
        (ChannelKind::Float, 2) => CUarray_format::CU_AD_FORMAT_HALF,
        (ChannelKind::Float, _) => CUarray_format::CU_AD_FORMAT_FLOAT,
    }
}

pub(super) fn create_array(shape: &ArrayShape) -> Result<CUarray> {
    let description = CUDA_ARRAY3D_DESCRIPTOR {
        Width: shape.sides[0] as usize,
        Height: shape.sides[1] as usize,
        Depth: shape.sides[2] as usize,
        Format: channel_format(shape.format),
        NumChannels: shape.format.channels as u32,
        Flags: if shape.is_layered { sys::CUDA_ARRAY3D_LAYERED } else { 0 },
    };
    answer(null_mut(), |array| call!(cuArray3DCreate_v2(array, &raw const description)))
}

pub(super) fn destroy_array(array: CUarray) -> Result<()> {
    call!(cuArrayDestroy(array))
}

pub(super) fn fill_array(array: CUarray, shape: &ArrayShape, from: Address) -> Result<()> {
    let mut copy = describe(&PitchedCopy {
        to: PitchedSide::default(),
        from: PitchedSide { slice_rows: shape.rows(), ..PitchedSide::rows(from, shape.row_bytes()) },
        row_bytes: shape.row_bytes(),
        rows: shape.rows(),
        slices: Some(shape.slices()),
        kind: CopyKind::DeviceToDevice,
    });
    copy.dstMemoryType = CUmemorytype::CU_MEMORYTYPE_ARRAY;
    copy.dstArray = array;
    call!(cuMemcpy3D_v2(&raw const copy))
}

/// `array` finds the driver's array behind a handle.
pub(super) fn describe_resource(
    resource: &Resource,
    texel: TexelFormat,
    array: impl FnOnce(ArrayHandle) -> Result<CUarray>,
) -> Result<CUDA_RESOURCE_DESC> {
    let reserved = sys::CUDA_RESOURCE_DESC_st__bindgen_ty_1__bindgen_ty_5 { reserved: [0; 32] };
    let mut parts = sys::CUDA_RESOURCE_DESC_st__bindgen_ty_1 { reserved };
    let kind = match *resource {
        Resource::Array(handle) => {
            parts.array.hArray = array(handle)?;
            CUresourcetype::CU_RESOURCE_TYPE_ARRAY
        }
        Resource::Linear { start, bytes } => {
            parts.linear.devPtr = start.0;
            parts.linear.format = channel_format(texel);
            parts.linear.numChannels = texel.channels as u32;
            parts.linear.sizeInBytes = bytes as usize;
            CUresourcetype::CU_RESOURCE_TYPE_LINEAR
        }
        Resource::Pitched { start, width, height, pitch_bytes } => {
            parts.pitch2D.devPtr = start.0;
            parts.pitch2D.format = channel_format(texel);
            parts.pitch2D.numChannels = texel.channels as u32;
            parts.pitch2D.width = width as usize;
            parts.pitch2D.height = height as usize;
            parts.pitch2D.pitchInBytes = pitch_bytes as usize;
            CUresourcetype::CU_RESOURCE_TYPE_PITCH2D
        }
    };
    Ok(CUDA_RESOURCE_DESC { resType: kind, res: parts, flags: 0 })
}

pub(super) fn create_texture(resource: &CUDA_RESOURCE_DESC, sampling: &Sampling) -> Result<u64> {
    let address_mode = |mode| match mode {
        AddressMode::Wrap => CUaddress_mode::CU_TR_ADDRESS_MODE_WRAP,
        AddressMode::Clamp => CUaddress_mode::CU_TR_ADDRESS_MODE_CLAMP,
        AddressMode::Mirror => CUaddress_mode::CU_TR_ADDRESS_MODE_MIRROR,
        AddressMode::Border => CUaddress_mode::CU_TR_ADDRESS_MODE_BORDER,
    };
    let point = CUfilter_mode::CU_TR_FILTER_MODE_POINT;
    let as_integer = if sampling.is_scaled { 0 } else { sys::CU_TRSF_READ_AS_INTEGER };
    let normalized = if sampling.is_normalized { sys::CU_TRSF_NORMALIZED_COORDINATES } else { 0 };
    let description = CUDA_TEXTURE_DESC {
        addressMode: sampling.modes.map(address_mode),
        filterMode: if sampling.is_filtered { CUfilter_mode::CU_TR_FILTER_MODE_LINEAR } else { point },
        flags: as_integer | normalized,
        maxAnisotropy: 0,
        mipmapFilterMode: point,
        mipmapLevelBias: 0.0,
        minMipmapLevelClamp: 0.0,
        maxMipmapLevelClamp: 0.0,
        borderColor: sampling.border,
        reserved: [0; 12],
    };
    answer(0, |texture| call!(cuTexObjectCreate(texture, resource, &raw const description, null())))
}

pub(super) fn destroy_texture(texture: u64) -> Result<()> {
    call!(cuTexObjectDestroy(texture))
}
