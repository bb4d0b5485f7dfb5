//! From a stack to the user's own line: the innermost frame that belongs to no library.

use std::collections::HashMap;
use std::io::Read;
use std::path::Path;

use addr2line::Loader;

use super::kernels::short_name;
use crate::diagnosis::framework::Framework;
use crate::files;
use crate::trace::Site;
use crate::trace::format::{Binary, Module, PythonLine, Stack, bare_name, is_python_library};

/// The site of whatever has no stack.
pub const UNKNOWN: usize = 0;
const MOST_SOURCE_BYTES: u64 = 16 << 20;
const MOST_LINE_CHARS: usize = 160;

/// Sources that are compiled into the program, and that its author did not write.
const LIBRARY_SOURCES: [&str; 13] = [
    "/thrust/",
    "/cub/",
    "/cccl/",
    "/include/cuda/",
    "/include/c++/",
    "/usr/include/",
    "/opencv2/",
    "/ATen/",
    "/c10/",
    "/rustc/",
    "/.cargo/registry/",
    "/site-packages/",
    "/dist-packages/",
];
const LIBRARY_NAMESPACES: [&str; 6] = ["thrust::", "cub::", "cuda::", "std::", "__gnu_cxx::", "cv::"];
/// By a part of their libraries' paths.
const FRAMEWORKS: [(&str, Framework); 6] = [
    ("/libc10_cuda", Framework::PyTorch),
    ("/cupy/cuda/", Framework::CuPy),
    ("/jax_plugins/", Framework::Jax),
    ("/libtensorflow", Framework::TensorFlow),
    ("/librmm", Framework::Rmm),
    ("/numba/", Framework::Numba),
];

/// Debug information and source text, which the processes of one run share.
#[derive(Default)]
pub struct Binaries {
    loaders: HashMap<String, Option<Loader>>,
    sources: HashMap<String, Vec<String>>,
}

/// A file's whole path, and a line of it.
pub type SourcePlace = (String, u32);

/// Where a call came from.
#[derive(Clone, Copy, Default)]
pub struct Caller {
    pub site: usize,
    /// The user's own code chose the call and its arguments, and no library did.
    pub is_direct: bool,
    pub is_python: bool,
}

pub struct Sites<'a> {
    binaries: &'a mut Binaries,
    pub program: String,
    pub modules: Vec<Module>,
    pub all: Vec<Site>,
    numbers: HashMap<SourcePlace, usize>,
    /// Some of the user's code had no debug information.
    pub lacks_lines: bool,
}

/// One function on a stack, which may have been inlined into the next.
struct Frame {
    function: String,
    place: Option<SourcePlace>,
    /// From the start of its function, or of its binary if that has no symbols.
    offset: u64,
}

enum Role {
    /// The CUDA runtime, or its wrappers.
    Carrier,
    /// What nvcc writes to launch a kernel. Its caller bears the kernel's own name and line.
    LaunchStub,
    Library,
    Own,
}

impl<'a> Sites<'a> {
    pub fn new(binaries: &'a mut Binaries) -> Self {
        let unknown = Site { file: "an unknown place".to_owned(), ..Site::default() };
        let numbers = HashMap::new();
        Self {
            binaries,
            program: String::new(),
            modules: Vec::new(),
            all: vec![unknown],
            numbers,
            lacks_lines: false,
        }
    }

    pub fn framework(&self) -> Option<Framework> {
        let is_loaded = |sign: &str| self.modules.iter().any(|module| module.path.contains(sign));
        FRAMEWORKS.iter().find(|(sign, _)| is_loaded(sign)).map(|&(_, framework)| framework)
    }

    pub fn caller(&mut self, stack: &Stack) -> Caller {
        let mut library = None;
        let mut is_direct = true;
        let mut unlined: Option<(Frame, bool)> = None;
        let mut is_stripped = false;
        let mut stub: Option<String> = None;
        for &address in &stack.native {
            let Some((path, offset)) = self.module_of(address) else { continue };
            match Binary::at(&path, path == self.program) {
                Binary::Carrier => continue,
                Binary::Library => {
                    library = bare_name(&path).split(['.', '_', '-']).next().map(str::to_owned);
                    is_direct = false;
                    continue;
                }
                Binary::Own => {}
            }
            for frame in self.binaries.frames(&path, offset) {
                match (frame.role(), &frame.place) {
                    (Role::LaunchStub, _) => stub = Some(frame.function),
                    (Role::Carrier, _) => {}
                    (Role::Library, _) => is_direct = false,
                    (Role::Own, _) if stub.take().is_some_and(|stub| frame.is_kernel_of(&stub)) => {}
                    (Role::Own, Some((file, line))) => {
                        return Caller { site: self.site(file, *line), is_direct, is_python: false };
                    }
                    // In a stripped binary nothing tells the program's functions from the runtime's.
                    (Role::Own, None) if frame.function.is_empty() => {
                        library = Some(bare_name(&path).to_owned());
                        is_stripped = true;
                    }
                    (Role::Own, None) => {
                        unlined.get_or_insert((frame, is_direct));
                        // If a caller further out has lines, this was a library that was linked in.
                        is_direct = false;
                    }
                }
            }
        }
        if let Some(python) = &stack.python {
            let site = if is_python_library(&python.file) {
                self.site(&place_in_package(python), 0)
            } else {
                self.site(&python.file, python.line)
            };
            return Caller { site, is_direct: false, is_python: true };
        }
        if let Some((frame, is_direct)) = unlined {
            self.lacks_lines = true;
            let place = format!("{}+{:#x}", frame.function.replace('/', " "), frame.offset);
            return Caller { site: self.site(&place, 0), is_direct, is_python: false };
        }
        self.lacks_lines |= is_stripped;
        Caller { site: library.map_or(UNKNOWN, |library| self.site(&library, 0)), ..Caller::default() }
    }

    /// The user's line that led to `site`. It is no site yet, since a site's text is stored.
    pub fn outer_place(&mut self, stack: &Stack, site: usize) -> Option<SourcePlace> {
        let mut is_outside = false;
        for &address in &stack.native {
            let own = self
                .module_of(address)
                .filter(|(path, _)| Binary::at(path, *path == self.program) == Binary::Own);
            let Some((path, offset)) = own else { continue };
            let frames = self.binaries.frames(&path, offset).into_iter();
            for place in
                frames.filter(|frame| matches!(frame.role(), Role::Own)).filter_map(|frame| frame.place)
            {
                let is_site = self.numbers.get(&place) == Some(&site);
                if is_outside && !is_site {
                    return Some(place);
                }
                is_outside |= is_site;
            }
        }
        None
    }

    /// The binary's path, and the address as its file has it.
    fn module_of(&self, address: u64) -> Option<(String, u64)> {
        let module = self.modules.iter().rfind(|module| (module.start..module.end).contains(&address))?;
        let path = if module.path.is_empty() { &self.program } else { &module.path };
        Some((path.clone(), address.wrapping_sub(module.bias)))
    }

    pub fn site(&mut self, path: &str, line: u32) -> usize {
        *self.numbers.entry((path.to_owned(), line)).or_insert_with(|| {
            let text = self.binaries.source_line(path, line);
            self.all.push(Site { file: bare_name(path).to_owned(), line, text });
            self.all.len() - 1
        })
    }
}

impl Frame {
    /// Whether it is the host's function that stands for the kernel which a stub launches.
    fn is_kernel_of(&self, stub: &str) -> bool {
        let name = self.function.rsplit("::").next().unwrap_or_default();
        stub.contains(&format!("{}{name}", name.len())) || stub.ends_with(&format!("_stub_{name}"))
    }

    fn role(&self) -> Role {
        let function = self.function.as_str();
        let file = self.place.as_ref().map_or("", |(file, _)| file);
        if function.contains("__device_stub_") {
            Role::LaunchStub
        } else if LIBRARY_SOURCES.iter().any(|sign| file.contains(sign)) && !is_runtime_source(file) {
            Role::Library
        } else if is_runtime_source(file) || file.is_empty() && is_runtime_function(function) {
            Role::Carrier
        } else if file.is_empty()
            && LIBRARY_NAMESPACES.iter().any(|namespace| function.starts_with(namespace))
        {
            Role::Library
        } else {
            Role::Own
        }
    }
}

/// `torch's pin_memory.py:57`, which nobody takes for a line of their own.
fn place_in_package(PythonLine { file, line }: &PythonLine) -> String {
    let package = file.rsplit_once("-packages/").and_then(|(_, within)| within.split_once('/'));
    format!("{}'s {}:{line}", package.map_or("Python", |(package, _)| package), bare_name(file))
}

fn is_runtime_source(file: &str) -> bool {
    let name = bare_name(file);
    name.starts_with("cuda_runtime") || name.ends_with(".stub.c") || file.contains("/crt/")
}

fn is_runtime_function(function: &str) -> bool {
    let after_cuda = function.trim_start_matches('_').strip_prefix("cuda");
    after_cuda.is_some_and(|rest| {
        rest.starts_with(|next: char| next.is_ascii_uppercase()) || rest.starts_with("rt")
    }) || function.starts_with("libcudart_static")
        || function == "_start"
}

impl Binaries {
    /// Innermost first.
    fn frames(&mut self, path: &str, offset: u64) -> Vec<Frame> {
        let load = || Path::new(path).is_file().then(|| Loader::new(path).ok()).flatten();
        let Some(loader) = self.loaders.entry(path.to_owned()).or_insert_with(load) else {
            return vec![Frame { function: String::new(), place: None, offset }];
        };
        let symbol = loader.find_symbol_info(offset);
        let within = offset.wrapping_sub(symbol.as_ref().map_or(0, addr2line::Symbol::address));
        let outermost = symbol.map(|symbol| short_name(symbol.name())).unwrap_or_default();
        let mut frames = Vec::new();
        if let Ok(mut found) = loader.find_frames(offset) {
            while let Ok(Some(frame)) = found.next() {
                let name = frame.function.as_ref().and_then(|function| function.raw_name().ok());
                let place = frame.location.and_then(|at| Some((at.file?.to_owned(), at.line?)));
                let function = name.map_or_else(|| outermost.clone(), |name| short_name(&name));
                frames.push(Frame { function, place, offset: within });
            }
        }
        if frames.is_empty() {
            frames.push(Frame { function: outermost, place: None, offset: within });
        }
        frames
    }

    fn source_line(&mut self, path: &str, line: u32) -> String {
        let Some(index) = line.checked_sub(1) else { return String::new() };
        let lines = self.sources.entry(path.to_owned()).or_insert_with(|| {
            let mut bytes = Vec::new();
            // Opening a pipe could wait for ever.
            if let Some(Ok(file)) = Path::new(path).is_file().then(|| std::fs::File::open(path)) {
                file.take(MOST_SOURCE_BYTES).read_to_end(&mut bytes).ok();
            }
            files::decode(&bytes).text.lines().map(str::to_owned).collect()
        });
        let text = lines.get(index as usize).map_or("", |text| text.trim());
        text.chars()
            .map(|letter| if letter.is_control() { ' ' } else { letter })
            .take(MOST_LINE_CHARS)
            .collect()
    }
}

/// The variable that a line hands to an allocator: `rows` in `cudaMalloc((void **)&rows, n)`.
pub fn allocated_variable(text: &str, call: &str) -> Option<String> {
    let mut calls = text.split(call).skip(1).filter_map(|rest| rest.trim_start().strip_prefix('('));
    let arguments = calls.next().filter(|_| calls.next().is_none())?;
    let first = arguments.split(',').next()?.trim_end_matches([')', ' ']);
    let name = first.rsplit_once('&')?.1.trim_matches(['(', ' ']);
    let is_plain = |letter: char| letter.is_alphanumeric() || "_.->[]".contains(letter);
    (!name.is_empty() && name.chars().all(is_plain)).then(|| name.to_owned())
}

#[cfg(test)]
mod tests {
    use super::allocated_variable;

    #[test]
    fn an_allocation_is_named_only_when_its_line_is_plain() {
        for (text, name) in [
            ("CHECK(cudaMalloc((void **)&job.rows, n));", Some("job.rows")),
            ("cudaMalloc(reinterpret_cast<void **>(&d_in), n);", Some("d_in")),
            ("cudaMalloc(&a, n, cudaMallocFlag);", Some("a")),
            ("cudaMalloc(out, n & mask);", None),
            ("cudaMalloc(&a, n); cudaMalloc(&b, n);", None),
            ("cudaMallocHost(&a, n);", None),
        ] {
            assert_eq!(allocated_variable(text, "cudaMalloc").as_deref(), name, "{text}");
        }
    }
}
