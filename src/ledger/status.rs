//! The runtime's error codes, with the names and sentences that it gives for them.

use crate::backend::DriverError;

pub const SUCCESS: u32 = 0;
pub const INVALID_VALUE: u32 = 1;
pub const MEMORY_ALLOCATION: u32 = 2;
pub const INVALID_CONFIGURATION: u32 = 9;
pub const INVALID_PITCH: u32 = 12;
pub const INVALID_SYMBOL: u32 = 13;
pub const INVALID_CHANNEL_DESCRIPTOR: u32 = 20;
pub const INVALID_DIRECTION: u32 = 21;
pub const INVALID_FILTER_SETTING: u32 = 26;
pub const INVALID_NORM_SETTING: u32 = 27;
pub const INVALID_DEVICE_FUNCTION: u32 = 98;
pub const INVALID_DEVICE: u32 = 101;
pub const PEER_UNSUPPORTED: u32 = 217;
pub const INVALID_HANDLE: u32 = 400;
pub const PEER_NOT_ENABLED: u32 = 705;
pub const ALREADY_REGISTERED: u32 = 712;
pub const NOT_REGISTERED: u32 = 713;
pub const NOT_PERMITTED: u32 = 800;

/// Programs print these sentences, so they are the runtime's own.
const KNOWN: [(u32, &str, &str); 41] = [
    (SUCCESS, "cudaSuccess", "no error"),
    (INVALID_VALUE, "cudaErrorInvalidValue", "invalid argument"),
    (MEMORY_ALLOCATION, "cudaErrorMemoryAllocation", "out of memory"),
    (3, "cudaErrorInitializationError", "initialization error"),
    (4, "cudaErrorCudartUnloading", "driver shutting down"),
    (INVALID_CONFIGURATION, "cudaErrorInvalidConfiguration", "invalid configuration argument"),
    (INVALID_PITCH, "cudaErrorInvalidPitchValue", "invalid pitch argument"),
    (INVALID_SYMBOL, "cudaErrorInvalidSymbol", "invalid device symbol"),
    (16, "cudaErrorInvalidHostPointer", "invalid host pointer"),
    (17, "cudaErrorInvalidDevicePointer", "invalid device pointer"),
    (18, "cudaErrorInvalidTexture", "invalid texture reference"),
    (INVALID_CHANNEL_DESCRIPTOR, "cudaErrorInvalidChannelDescriptor", "invalid channel descriptor"),
    (INVALID_DIRECTION, "cudaErrorInvalidMemcpyDirection", "invalid copy direction for memcpy"),
    (
        INVALID_FILTER_SETTING,
        "cudaErrorInvalidFilterSetting",
        "linear filtering not supported for non-float type",
    ),
    (
        INVALID_NORM_SETTING,
        "cudaErrorInvalidNormSetting",
        "read as normalized float not supported for data type",
    ),
    (35, "cudaErrorInsufficientDriver", "CUDA driver version is insufficient for CUDA runtime version"),
    (46, "cudaErrorDevicesUnavailable", "CUDA-capable device(s) is/are busy or unavailable"),
    (INVALID_DEVICE_FUNCTION, "cudaErrorInvalidDeviceFunction", "invalid device function"),
    (100, "cudaErrorNoDevice", "no CUDA-capable device is detected"),
    (INVALID_DEVICE, "cudaErrorInvalidDevice", "invalid device ordinal"),
    (209, "cudaErrorNoKernelImageForDevice", "no kernel image is available for execution on the device"),
    (214, "cudaErrorECCUncorrectable", "uncorrectable ECC error encountered"),
    (
        PEER_UNSUPPORTED,
        "cudaErrorPeerAccessUnsupported",
        "peer access is not supported between these two devices",
    ),
    (INVALID_HANDLE, "cudaErrorInvalidResourceHandle", "invalid resource handle"),
    (600, "cudaErrorNotReady", "device not ready"),
    (700, "cudaErrorIllegalAddress", "an illegal memory access was encountered"),
    (701, "cudaErrorLaunchOutOfResources", "too many resources requested for launch"),
    (702, "cudaErrorLaunchTimeout", "the launch timed out and was terminated"),
    (704, "cudaErrorPeerAccessAlreadyEnabled", "peer access is already enabled"),
    (PEER_NOT_ENABLED, "cudaErrorPeerAccessNotEnabled", "peer access has not been enabled"),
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
    (715, "cudaErrorIllegalInstruction", "an illegal instruction was encountered"),
    (716, "cudaErrorMisalignedAddress", "misaligned address"),
    (717, "cudaErrorInvalidAddressSpace", "operation not supported on global/shared address space"),
    (719, "cudaErrorLaunchFailure", "unspecified launch failure"),
    (NOT_PERMITTED, "cudaErrorNotPermitted", "operation not permitted"),
    (801, "cudaErrorNotSupported", "operation not supported"),
    (999, "cudaErrorUnknown", "unknown error"),
];

const UNRECOGNIZED: &str = "unrecognized error code";

fn known(status: u32) -> Option<(&'static str, &'static str)> {
    KNOWN.iter().find(|(code, ..)| *code == status).map(|&(_, name, sentence)| (name, sentence))
}

/// A card may give rarer errors, which the backend knows.
fn rare(status: u32) -> Option<DriverError> {
    Some(DriverError(status)).filter(|error| error.runtime_name().starts_with("cudaError"))
}

pub fn name(status: u32) -> String {
    let name = known(status).map(|(name, _)| name.to_owned());
    name.or_else(|| Some(rare(status)?.runtime_name())).unwrap_or_else(|| UNRECOGNIZED.to_owned())
}

pub fn sentence(status: u32) -> String {
    let sentence = known(status).map(|(_, sentence)| sentence.to_owned());
    sentence.or_else(|| Some(rare(status)?.to_string())).unwrap_or_else(|| UNRECOGNIZED.to_owned())
}

/// The library's `enum cudaError`.
pub fn declaration() -> String {
    let values: Vec<String> = KNOWN.iter().map(|(code, name, _)| format!("{name} = {code}")).collect();
    format!("enum cudaError {{ {} }};", values.join(", "))
}
