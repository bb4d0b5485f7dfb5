//! Names the features that programs may not use.

use crate::language::front::{Result, Token, problem};
use crate::ledger::Span;

/// A name that ends in `*` stands for all that start so.
const FEATURES: [(&str, &str); 19] = [
    ("exceptions", "try catch throw runtime_error exception"),
    ("classes with methods", "virtual this friend explicit dynamic_cast typeid"),
    ("inline assembly", "asm __asm__ __asm"),
    ("Thrust", "thrust"),
    ("CUB", "cub"),
    ("cooperative groups", "cooperative_groups cudaLaunchCooperativeKernel"),
    ("textures and surfaces", "texture_"),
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

/// What a program can do without, and still show its memory.
const OPTIONAL: [&str; 3] = ["access to files", "reading input", "starting processes"];

/// Refuses the unsupported feature that an undeclared name belongs to, if any.
pub fn refuse_name(name: &str, span: Span) -> Result<()> {
    let matches =
        |pattern: &str| pattern.strip_suffix('*').map_or(pattern == name, |start| name.starts_with(start));
    let Some((feature, _)) = FEATURES.iter().find(|(_, names)| names.split_whitespace().any(matches)) else {
        return Ok(());
    };
    let advice = if OPTIONAL.contains(feature) {
        " Leave that part out, or put it under `#ifndef __MEMLOUPE__`."
    } else {
        ""
    };
    problem(span, format!("Not supported: {feature} (`{name}`).{advice}"))
}

pub fn check(token: &Token) -> Result<()> {
    refuse_name(&token.text, token.span)
}
