//! Where toolkits, pip and conda put NVRTC.

use std::env;
use std::path::{Path, PathBuf};

/// Newest first. NVRTC 11.2 to 11.8 all use the name of 11.2.
const NAMES: [&str; 6] = [
    "libnvrtc.so.13",
    "libnvrtc.so.12",
    "libnvrtc.so.11.2",
    "nvrtc64_130_0.dll",
    "nvrtc64_120_0.dll",
    "nvrtc64_112_0.dll",
];
const PREFIX_VARIABLES: [&str; 5] = ["CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CONDA_PREFIX", "VIRTUAL_ENV"];
const IN_HOME: [&str; 8] =
    [".local", ".venv", "miniconda3", "anaconda3", "miniforge3", "mambaforge", "micromamba", ".conda"];
const IN_PREFIX: [&str; 6] = ["lib64", "lib", "bin", "bin/x64", "Library/bin", "targets/x86_64-linux/lib"];
const IN_SITE_PACKAGES: [&str; 4] =
    ["nvidia/cu13/lib", "nvidia/cu13/bin/x86_64", "nvidia/cuda_nvrtc/lib", "nvidia/cuda_nvrtc/bin"];

/// The entries of a folder whose names start so, the last in order first.
fn entries(folder: &Path, start: &str) -> Vec<PathBuf> {
    let all = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut found: Vec<PathBuf> = all
        .filter(|entry| entry.file_name().to_string_lossy().starts_with(start))
        .map(|entry| entry.path())
        .collect();
    found.sort_by(|a, b| b.cmp(a));
    found
}

fn prefixes() -> Vec<PathBuf> {
    let mut prefixes: Vec<PathBuf> =
        PREFIX_VARIABLES.iter().filter_map(env::var_os).map(PathBuf::from).collect();
    prefixes.extend(
        env::split_paths(&env::var_os("PATH").unwrap_or_default())
            .filter_map(|bin| bin.parent().map(Path::to_owned)),
    );
    prefixes.extend(["/usr/local", "/opt"].into_iter().flat_map(|parent| entries(Path::new(parent), "cuda")));
    let homes = env::home_dir().into_iter().flat_map(|home| IN_HOME.map(|name| home.join(name)));
    for root in homes.chain([PathBuf::from("/opt/conda")]) {
        let environments = entries(&root.join("envs"), "");
        prefixes.extend([root].into_iter().chain(environments));
    }
    prefixes
}

fn libraries_under(prefix: &Path) -> Vec<PathBuf> {
    let pythons = entries(&prefix.join("lib"), "python3").into_iter().chain([prefix.join("Lib")]);
    let sites = pythons.flat_map(|python| ["site-packages", "dist-packages"].map(|site| python.join(site)));
    let folders = IN_PREFIX
        .iter()
        .map(|folder| prefix.join(folder))
        .chain(sites.flat_map(|site| IN_SITE_PACKAGES.map(|folder| site.join(folder))));
    folders
        .filter(|folder| folder.is_dir())
        .flat_map(|folder| NAMES.map(|name| folder.join(name)))
        .filter(|path| path.is_file())
        .collect()
}

/// Libraries to try, in order. `MEMLOUPE_NVRTC` names the only one; bare names are for the system's loader.
pub fn candidates() -> Vec<PathBuf> {
    match env::var_os("MEMLOUPE_NVRTC") {
        Some(chosen) => vec![chosen.into()],
        None => prefixes()
            .iter()
            .flat_map(|prefix| libraries_under(prefix))
            .chain(NAMES.map(PathBuf::from))
            .collect(),
    }
}

pub fn builtins_beside(library: &Path) -> Option<PathBuf> {
    ["libnvrtc-builtins.so.", "nvrtc-builtins64_"]
        .into_iter()
        .find_map(|start| entries(library.parent()?, start).into_iter().next())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_toolkit_conda_and_pip_layouts() {
        let prefix = tempfile::tempdir().unwrap();
        let files = [
            "lib64/libnvrtc.so.13",
            "lib/libnvrtc.so.12",
            "lib/python3.12/site-packages/nvidia/cu13/lib/libnvrtc.so.13",
            "lib/python3.11/site-packages/nvidia/cuda_nvrtc/lib/libnvrtc.so.11.2",
        ]
        .map(|file| prefix.path().join(file));
        for file in &files {
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, "").unwrap();
        }
        assert_eq!(libraries_under(prefix.path()), files);
    }
}
