//! What an `#include` names: one of the project's files, a built-in header, or nothing.

use super::files::Files;
use super::lex::spell;
use super::{Kind, Remarks, Result, Token};
use crate::language::project::{folder_of, has_source_extension, resolve};
use crate::ledger::Span;

/// Libraries that are not supported, by the start of their headers' names.
/// A start that ends in `/` is a library's own folder, of which no copy is read.
const LIBRARIES: [(&str, &str); 24] = [
    ("thrust/", "Thrust"),
    ("cub/", "CUB"),
    ("cublas", "cuBLAS"),
    ("cufft", "cuFFT"),
    ("curand", "cuRAND"),
    ("cusparse", "cuSPARSE"),
    ("cusolver", "cuSOLVER"),
    ("cudnn", "cuDNN"),
    ("opencv2/", "OpenCV"),
    ("opencv", "OpenCV"),
    ("mpi.h", "MPI"),
    ("nccl", "NCCL"),
    ("mma.h", "tensor cores"),
    ("GL/", "OpenGL"),
    ("GLUT/", "OpenGL"),
    ("GLFW/", "OpenGL"),
    ("OpenGL/", "OpenGL"),
    ("cuda_gl_interop.h", "OpenGL"),
    ("pthread.h", "host threads"),
    ("omp.h", "host threads"),
    ("torch/", "PyTorch"),
    ("ATen/", "PyTorch"),
    ("c10/", "PyTorch"),
    ("pybind11/", "pybind11"),
];

/// The toolkit's own headers. They stay built in even where a project keeps a copy.
const TOOLKIT: &str = "builtin_types.h channel_descriptor.h cooperative_groups.h cuda.h cuda_device_runtime_api.h \
    cuda_fp16.h cuda_profiler_api.h cuda_runtime.h cuda_runtime_api.h cuda_texture_types.h device_atomic_functions.h \
    device_functions.h device_launch_parameters.h device_types.h driver_functions.h driver_types.h host_defines.h \
    math_constants.h math_functions.h texture_fetch_functions.h texture_types.h vector_functions.h vector_types.h";

/// The macros that bind functions to Python. Each heads a body, which becomes that of a template that nothing uses.
const BINDINGS: &str = "
#define __BINDING_NAMED(number, m) template <class Module> void __binding_##number(Module m)
#define __BINDING(number, m) __BINDING_NAMED(number, m)
#define PYBIND11_MODULE(name, m, ...) __BINDING(__COUNTER__, m)
#define TORCH_LIBRARY(name, m) __BINDING(__COUNTER__, m)
#define TORCH_LIBRARY_FRAGMENT(name, m) __BINDING(__COUNTER__, m)
#define TORCH_LIBRARY_IMPL(name, key, m) __BINDING(__COUNTER__, m)
";

pub struct Header {
    pub name: String,
    is_quoted: bool,
}

pub enum Found {
    File(usize),
    BuiltIn,
    Nowhere,
}

impl Header {
    /// Reads `"name"` or `<name>`.
    pub fn parse(tokens: &[Token]) -> Option<Self> {
        match tokens {
            [text, ..] if text.kind == Kind::Text => {
                Some(Self { name: text.text.trim_matches('"').to_owned(), is_quoted: true })
            }
            [open, rest @ ..] if open.is("<") => {
                let name = rest.split(|token| token.is(">")).next().unwrap_or_default();
                Some(Self { name: spell(name), is_quoted: false })
            }
            _ => None,
        }
    }

    fn file_name(&self) -> &str {
        self.name.rsplit(['/', '\\']).next().unwrap_or_default()
    }

    /// `includer` is the file that asks.
    pub fn find(&self, includer: &str, files: &mut Files<'_>, remarks: &mut Remarks) -> Result<Found> {
        if TOOLKIT.split_whitespace().any(|known| known == self.file_name()) {
            return Ok(Found::BuiltIn);
        }
        // An absolute path is of the machine that the program was written on.
        let is_absolute = self.name.starts_with(['/', '\\']) || self.name.contains(':');
        let path = if is_absolute { self.file_name() } else { &self.name };
        if !LIBRARIES.iter().any(|(start, _)| start.ends_with('/') && path.starts_with(start)) {
            let beside = self.is_quoted.then(|| folder_of(includer));
            for folder in beside.into_iter().chain(files.include_folders.iter().map(String::as_str)) {
                if let Some(index) = files.named(&resolve(folder, path), remarks)? {
                    return Ok(Found::File(index));
                }
            }
        }
        let is_listed = include_str!("../library/headers.txt").split_whitespace().any(|known| known == path);
        Ok(if is_listed || !path.contains(['.', '/']) { Found::BuiltIn } else { Found::Nowhere })
    }
}

/// A header that is neither built in nor among the files. It matters only if a name from it is used.
#[derive(Clone, Debug)]
pub struct MissingHeader {
    pub name: String,
    pub span: Span,
    /// The unsupported library that it is part of.
    pub library: Option<&'static str>,
}

impl MissingHeader {
    pub fn new(name: String, span: Span) -> Self {
        let library =
            LIBRARIES.iter().find(|(start, _)| name.starts_with(start)).map(|&(_, library)| library);
        Self { name, span, library }
    }

    /// What is read in its place, so that the code around its macros can still be told apart.
    pub fn stand_in(&self) -> &'static str {
        if matches!(self.library, Some("PyTorch" | "pybind11")) { BINDINGS } else { "" }
    }

    /// To follow its name.
    pub fn why(&self) -> String {
        match self.library {
            Some(library) => format!("not supported: {library}"),
            None if has_source_extension(&self.name) => "not found".to_owned(),
            None => "not read: it has no source or header extension".to_owned(),
        }
    }
}
