//! The card that a program sees.

use crate::backend::{Attribute, DeviceInfo};

/// The memory of the card that programs see on the simulator: an 80 GB H100's.
const SIMULATED_BYTES: u64 = 85_017_624_576;

/// An H100's values, for attributes that programs ask for and the simulator has no use for.
const SIMULATED_ATTRIBUTES: [(&str, i64); 50] = [
    ("MAX_REGISTERS_PER_BLOCK", 65_536),
    ("MAX_REGISTERS_PER_MULTIPROCESSOR", 65_536),
    ("CLOCK_RATE", 1_980_000),
    ("GPU_OVERLAP", 1),
    ("CONCURRENT_KERNELS", 1),
    ("ECC_ENABLED", 1),
    ("MAX_THREADS_PER_MULTIPROCESSOR", 2048),
    ("MAX_BLOCKS_PER_MULTIPROCESSOR", 32),
    ("MAX_SHARED_MEMORY_PER_MULTIPROCESSOR", 233_472),
    ("MAX_SHARED_MEMORY_PER_BLOCK_OPTIN", 232_448),
    ("STREAM_PRIORITIES_SUPPORTED", 1),
    ("COOPERATIVE_LAUNCH", 1),
    ("GLOBAL_L1_CACHE_SUPPORTED", 1),
    ("LOCAL_L1_CACHE_SUPPORTED", 1),
    ("COMPUTE_PREEMPTION_SUPPORTED", 1),
    ("MAX_PERSISTING_L2_CACHE_SIZE", 32_768_000),
    ("RESERVED_SHARED_MEMORY_PER_BLOCK", 1024),
    ("READ_ONLY_HOST_REGISTER_SUPPORTED", 1),
    ("SURFACE_ALIGNMENT", 512),
    ("MAXIMUM_TEXTURE1D_WIDTH", 131_072),
    ("MAXIMUM_TEXTURE2D_WIDTH", 131_072),
    ("MAXIMUM_TEXTURE2D_HEIGHT", 65_536),
    ("MAXIMUM_TEXTURE3D_WIDTH", 16_384),
    ("MAXIMUM_TEXTURE3D_HEIGHT", 16_384),
    ("MAXIMUM_TEXTURE3D_DEPTH", 16_384),
    ("MAXIMUM_TEXTURE3D_WIDTH_ALTERNATE", 8192),
    ("MAXIMUM_TEXTURE3D_HEIGHT_ALTERNATE", 8192),
    ("MAXIMUM_TEXTURE3D_DEPTH_ALTERNATE", 32_768),
    ("MAXIMUM_TEXTURE1D_LINEAR_WIDTH", 268_435_456),
    ("MAXIMUM_TEXTURE2D_LINEAR_WIDTH", 131_072),
    ("MAXIMUM_TEXTURE2D_LINEAR_HEIGHT", 65_000),
    ("MAXIMUM_TEXTURE2D_LINEAR_PITCH", 2_097_120),
    ("MAXIMUM_TEXTURE1D_LAYERED_WIDTH", 32_768),
    ("MAXIMUM_TEXTURE1D_LAYERED_LAYERS", 2048),
    ("MAXIMUM_TEXTURE2D_LAYERED_WIDTH", 32_768),
    ("MAXIMUM_TEXTURE2D_LAYERED_HEIGHT", 32_768),
    ("MAXIMUM_TEXTURE2D_LAYERED_LAYERS", 2048),
    ("MAXIMUM_TEXTURE2D_GATHER_WIDTH", 32_768),
    ("MAXIMUM_TEXTURE2D_GATHER_HEIGHT", 32_768),
    ("MAXIMUM_SURFACE1D_WIDTH", 32_768),
    ("MAXIMUM_SURFACE2D_WIDTH", 131_072),
    ("MAXIMUM_SURFACE2D_HEIGHT", 65_536),
    ("MAXIMUM_SURFACE3D_WIDTH", 16_384),
    ("MAXIMUM_SURFACE3D_HEIGHT", 16_384),
    ("MAXIMUM_SURFACE3D_DEPTH", 16_384),
    ("MAXIMUM_SURFACE1D_LAYERED_WIDTH", 32_768),
    ("MAXIMUM_SURFACE1D_LAYERED_LAYERS", 2048),
    ("MAXIMUM_SURFACE2D_LAYERED_WIDTH", 32_768),
    ("MAXIMUM_SURFACE2D_LAYERED_HEIGHT", 32_768),
    ("MAXIMUM_SURFACE2D_LAYERED_LAYERS", 2048),
];

#[derive(Clone, Debug)]
pub struct Device {
    pub info: DeviceInfo,
    pub attributes: Vec<Attribute>,
}

impl Device {
    pub fn is_card(&self) -> bool {
        !self.info.is_simulator()
    }

    pub fn total_bytes(&self) -> u64 {
        if self.is_card() { self.info.total_bytes } else { SIMULATED_BYTES }
    }

    pub fn attribute(&self, name: &str) -> Option<i64> {
        let own = self.attributes.iter().find(|attribute| attribute.name == name);
        let simulated = || SIMULATED_ATTRIBUTES.iter().find(|(known, _)| *known == name && !self.is_card());
        own.map(|attribute| attribute.value).or_else(|| simulated().map(|&(_, value)| value))
    }
}
