//! The runtime's error codes, with the names and sentences that it gives for them.

use crate::backend::DriverError;

pub const SUCCESS: u32 = 0;
pub const INVALID_VALUE: u32 = 1;
pub const MEMORY_ALLOCATION: u32 = 2;
pub const INVALID_CONFIGURATION: u32 = 9;
pub const INVALID_PITCH: u32 = 12;
pub const INVALID_SYMBOL: u32 = 13;
pub const INVALID_DIRECTION: u32 = 21;
pub const INVALID_DEVICE_FUNCTION: u32 = 98;
pub const INVALID_DEVICE: u32 = 101;
pub const INVALID_HANDLE: u32 = 400;
pub const ALREADY_REGISTERED: u32 = 712;
pub const NOT_REGISTERED: u32 = 713;

/// Programs print these sentences, so they are the runtime's own.
const KNOWN: [(u32, &str, &str); 27] = [
    (SUCCESS, "cudaSuccess", "no error"),
    (INVALID_VALUE, "cudaErrorInvalidValue", "invalid argument"),
    (MEMORY_ALLOCATION, "cudaErrorMemoryAllocation", "out of memory"),
    (3, "cudaErrorInitializationError", "initialization error"),
    (INVALID_CONFIGURATION, "cudaErrorInvalidConfiguration", "invalid configuration argument"),
    (INVALID_PITCH, "cudaErrorInvalidPitchValue", "invalid pitch argument"),
    (INVALID_SYMBOL, "cudaErrorInvalidSymbol", "invalid device symbol"),
    (16, "cudaErrorInvalidHostPointer", "invalid host pointer"),
    (17, "cudaErrorInvalidDevicePointer", "invalid device pointer"),
    (INVALID_DIRECTION, "cudaErrorInvalidMemcpyDirection", "invalid copy direction for memcpy"),
    (35, "cudaErrorInsufficientDriver", "CUDA driver version is insufficient for CUDA runtime version"),
    (INVALID_DEVICE_FUNCTION, "cudaErrorInvalidDeviceFunction", "invalid device function"),
    (100, "cudaErrorNoDevice", "no CUDA-capable device is detected"),
    (INVALID_DEVICE, "cudaErrorInvalidDevice", "invalid device ordinal"),
    (INVALID_HANDLE, "cudaErrorInvalidResourceHandle", "invalid resource handle"),
    (600, "cudaErrorNotReady", "device not ready"),
    (700, "cudaErrorIllegalAddress", "an illegal memory access was encountered"),
    (701, "cudaErrorLaunchOutOfResources", "too many resources requested for launch"),
    (702, "cudaErrorLaunchTimeout", "the launch timed out and was terminated"),
    (708, "cudaErrorSetOnActiveProcess", "cannot set while device is active in this process"),
    (710, "cudaErrorAssert", "device-side assert triggered"),
    (
        ALREADY_REGISTERED,
        "cudaErrorHostMemoryAlreadyRegistered",
        "part or all of the requested memory range is already mapped",
    ),
    (
        NOT_REGISTERED,
        "cudaErrorHostMemoryNotRegistered",
        "pointer does not correspond to a registered memory region",
    ),
    (716, "cudaErrorMisalignedAddress", "misaligned address"),
    (719, "cudaErrorLaunchFailure", "unspecified launch failure"),
    (801, "cudaErrorNotSupported", "operation not supported"),
    (999, "cudaErrorUnknown", "unknown error"),
];

pub fn name(status: u32) -> String {
    KNOWN
        .iter()
        .find(|(code, ..)| *code == status)
        .map_or_else(|| DriverError(status).runtime_name(), |(_, name, _)| (*name).to_owned())
}

pub fn sentence(status: u32) -> String {
    KNOWN
        .iter()
        .find(|(code, ..)| *code == status)
        .map_or_else(|| DriverError(status).to_string(), |(.., text)| (*text).to_owned())
}

/// The library's `enum cudaError`.
pub fn declaration() -> String {
    let values: Vec<String> = KNOWN.iter().map(|(code, name, _)| format!("{name} = {code}")).collect();
    format!("enum cudaError {{ {} }};", values.join(", "))
}
