//! What to do about each cost, in the terms of the program's language and framework.

use super::usage::Setting;
use crate::diagnosis::framework::Framework;

pub fn pageable(setting: Setting, is_upload: bool, is_set_up: bool) -> &'static str {
    match setting.framework {
        _ if !setting.is_python => {
            "Allocate the host's buffer once with `cudaMallocHost`, and copy with `cudaMemcpyAsync`."
        }
        _ if is_set_up && is_upload => {
            "These copies set the run up, and pinning data to copy it once gains little. Make the data on the GPU, or read it straight into pinned memory."
        }
        Some(Framework::PyTorch) if is_upload => {
            "Pin the source, with `pin_memory=True` in a `DataLoader` or `.pin_memory()` once on a reused tensor. Only then does `non_blocking=True` not block."
        }
        Some(Framework::PyTorch) => {
            "Copy into a tensor that is made once, by `torch.empty(…, pin_memory=True)`."
        }
        Some(Framework::CuPy) if is_upload => "Keep the source in an array from `cupyx.empty_pinned`.",
        Some(Framework::CuPy) => {
            "Make an array once with `cupyx.empty_pinned`, and fill it with `.get(out=…)`."
        }
        Some(Framework::Numba) => "Keep the host's side in a `cuda.pinned_array` that is made once.",
        _ => "Keep the host's side in pinned memory that is allocated once, or keep the data on the GPU.",
    }
}

/// `stalls` is whether the waiting costs more than the copying.
pub fn small(setting: Setting, are_downloads: bool, stalls: bool) -> &'static str {
    if are_downloads && (stalls || setting.is_python) {
        "Keep the values on the GPU, as in a running sum, and fetch them once or every few steps."
    } else if stalls {
        "Copy from pinned memory without waiting, or upload the values of all steps at once."
    } else if setting.is_python {
        "Join the pieces on the host, and copy them once."
    } else {
        "Gather the pieces and copy them once. For rows, use `cudaMemcpy2D`."
    }
}

pub const NEEDLESS_SYNC: &str = "Unless the host times the work or hands its result on, as to MPI, drop the wait: \
    a stream runs its work in order. Order streams with events.";

pub fn churn(setting: Setting) -> &'static str {
    if setting.is_python {
        "Keep the array and reuse it, and let the framework keep its cache."
    } else {
        "Allocate once before the loop, or take it from a pool with `cudaMallocAsync`."
    }
}

pub fn growth(setting: Setting, is_pinned: bool) -> &'static str {
    if !setting.is_python {
        "Release each when its turn of the loop is done with it."
    } else if is_pinned {
        "Reuse a few pinned buffers. A new one is made while each earlier one is kept, or still waits for its copy."
    } else {
        "Find what keeps each step's arrays, such as a list of results or a sum of losses with their graphs."
    }
}

pub fn host_bound(setting: Setting) -> &'static str {
    if setting.framework == Some(Framework::PyTorch) {
        "Speed up what runs on the CPU before this line. If that is a `DataLoader`, give it more `num_workers`, or less to do for each sample."
    } else {
        "Speed up what runs on the CPU before this line, or do it while the GPU still has work."
    }
}
