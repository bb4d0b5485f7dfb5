//! Names the features that programs may not use.

use crate::program::front::{Result, Token, unsupported};

/// A name that ends in `*` stands for all that start so.
const FEATURES: [(&str, &str); 19] = [
    ("exceptions", "try catch throw runtime_error exception"),
    ("classes with methods", "virtual this friend explicit dynamic_cast typeid"),
    ("inline assembly", "asm __asm__ __asm"),
    ("Thrust", "thrust"),
    ("CUB", "cub"),
    ("cooperative groups", "cooperative_groups cudaLaunchCooperativeKernel"),
    (
        "textures and surfaces",
        "texture surface tex1D* tex2D* tex3D* surf1D* surf2D* surf3D* cudaTexture* cudaSurface* cudaBindTexture* \
         cudaCreateTexture* cudaArray* cudaMallocArray cudaMalloc3DArray cudaChannelFormat* cudaCreateChannel* \
         cudaResourceDesc",
    ),
    ("CUDA graphs", "cudaGraph* cudaStreamBeginCapture"),
    ("cuRAND", "curand*"),
    ("cuBLAS", "cublas*"),
    ("half-precision numbers", "half __half* half2 __nv_bfloat* __float2half*"),
    ("the driver API", "CUdevice* CUcontext CUresult CUmodule cuInit cuMem* cuCtx* cuDevice*"),
    (
        "access to files",
        "fopen* freopen open fread fscanf fgets fclose fseek ifstream ofstream fstream remove mmap",
    ),
    ("reading input", "scanf scanf_s cin getline gets"),
    ("starting processes", "system popen fork exec*"),
    ("access to the network", "socket connect"),
    ("host threads", "pthread_* thread omp_get_thread_num omp_set_num_threads"),
    ("functions with variable arguments", "va_list va_start va_arg"),
    (
        "this part of the C++ library",
        "map unordered_map set unordered_set list deque queue stack tuple unique_ptr shared_ptr make_unique \
         make_shared function stringstream ostringstream istringstream complex optional",
    ),
];

/// The unsupported feature that an undeclared name belongs to.
pub fn refused_name(name: &str) -> Option<String> {
    let matches =
        |pattern: &str| pattern.strip_suffix('*').map_or(pattern == name, |start| name.starts_with(start));
    let (feature, _) = FEATURES.iter().find(|(_, names)| names.split_whitespace().any(matches))?;
    Some(format!("{feature} (`{name}`)"))
}

pub fn check(token: &Token) -> Result<()> {
    refused_name(&token.text).map_or(Ok(()), |feature| unsupported(token.line, &feature))
}
