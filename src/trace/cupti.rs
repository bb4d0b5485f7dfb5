//! Finds NVIDIA's CUPTI library, through which the recorder hears a program's calls.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use crate::backend::installed;

const CUPTI_NAMES: [&str; 2] = ["libcupti.so.13", "libcupti.so.12"];
const CUPTI_IN_PREFIX: [&str; 5] =
    ["lib64", "lib", "extras/CUPTI/lib64", "targets/x86_64-linux/lib", "targets/sbsa-linux/lib"];
const CUPTI_IN_SITE_PACKAGES: [&str; 3] = ["nvidia/cu13/lib", "nvidia/cuda_cupti/lib", "torch/lib"];

pub const INSTALL_CUPTI: &str = "Install it with `pip install nvidia-cuda-cupti`, or `nvidia-cuda-cupti-cu12` \
    for a driver before CUDA 13, or name its library in MEMLOUPE_CUPTI.";

/// Those of the program's own environment come first. The recorder picks one that suits the driver.
pub fn find(program: &OsStr) -> Vec<PathBuf> {
    let folders = env::var_os("PATH").unwrap_or_default();
    let is_bare = Path::new(program).components().count() == 1;
    let on_path =
        env::split_paths(&folders).map(|folder| folder.join(program)).find(|path| is_bare && path.is_file());
    let path = on_path.unwrap_or_else(|| program.into());
    let own = std::path::absolute(path).ok().and_then(|path| Some(path.parent()?.parent()?.to_owned()));
    let library = installed::Library {
        names: &CUPTI_NAMES,
        in_prefix: &CUPTI_IN_PREFIX,
        in_site_packages: &CUPTI_IN_SITE_PACKAGES,
    };
    let mut found = Vec::new();
    let system = ["/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu"].map(PathBuf::from);
    let searched = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    let in_prefixes = own.into_iter().chain(installed::prefixes()).flat_map(|prefix| library.under(&prefix));
    for path in in_prefixes
        .chain(env::split_paths(&searched).chain(system).flat_map(|folder| library.within(&folder)))
    {
        if path.is_absolute() && !found.contains(&path) && env::join_paths([&path]).is_ok() {
            found.push(path);
        }
    }
    found
}
