//! NVRTC, loaded at run time from a CUDA toolkit or a pip or conda install, to compile a program's kernels.

#![allow(unsafe_code)]

mod search;

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::path::{Path, PathBuf};
use std::ptr;
use std::sync::OnceLock;

use libloading::Library;

use super::DeviceInfo;

pub struct Cubin {
    pub image: Vec<u8>,
    /// The symbol of each name that was asked for.
    pub lowered_names: Vec<String>,
}

/// Each completes the sentence "The program ran on the simulator because …".
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("NVRTC was not found: {remedy}")]
    NotFound { remedy: String },
    #[error("{objections}: {remedy}")]
    Unsuitable { objections: String, remedy: String },
    #[error("NVRTC did not compile its kernels: {0}")]
    Refused(String),
}

type Program = *mut c_void;

struct Nvrtc {
    library: Library,
    /// Major and minor.
    version: [u32; 2],
    /// NVRTC opens this by name when it compiles, and finds it only if it is already loaded.
    builtins: Option<Library>,
    headers: Vec<PathBuf>,
}

/// Calls a function of NVRTC. The argument types must be those of its prototype in `nvrtc.h`.
macro_rules! call {
    ($nvrtc:expr, $name:literal, $($argument:expr => $ty:ty),*) => {
        // SAFETY: the library stays loaded, the types are the prototype's, and each pointer is to a live local.
        unsafe {
            match $nvrtc.library.get::<unsafe extern "C" fn($($ty),*) -> c_int>($name) {
                Ok(function) => function($($argument),*) == 0,
                Err(_) => false,
            }
        }
    };
}

/// Compiles device code for a card. `names` are expressions that name kernels and variables.
pub fn compile(source: &str, names: &[&str], card: &DeviceInfo) -> Result<Cubin, Error> {
    static FOUND: OnceLock<Nvrtc> = OnceLock::new();
    let nvrtc = if let Some(found) = FOUND.get() {
        found
    } else {
        let suitable = first_suitable(card)?;
        FOUND.get_or_init(|| suitable)
    };
    nvrtc.compile(source, names, architecture(card))
}

/// As in `sm_89`.
fn architecture(card: &DeviceInfo) -> u32 {
    card.compute_capability[0] * 10 + card.compute_capability[1]
}

/// The first NVRTC on this machine that can compile for the card and its driver.
fn first_suitable(card: &DeviceInfo) -> Result<Nvrtc, Error> {
    let mut objections = Vec::new();
    for nvrtc in search::candidates().iter().filter_map(|path| Nvrtc::load(path)) {
        match nvrtc.objection(card) {
            None => return Ok(nvrtc),
            Some(objection) if !objections.contains(&objection) => objections.push(objection),
            Some(_) => {}
        }
    }
    let remedy = remedy(card);
    Err(if objections.is_empty() {
        Error::NotFound { remedy }
    } else {
        Error::Unsuitable { objections: objections.join(", and "), remedy }
    })
}

/// How to get an NVRTC that suits the card and its driver, as a clause.
fn remedy(card: &DeviceInfo) -> String {
    const OLDEST_ARCHITECTURE_OF_13: u32 = 75;
    let (major, package) = match card.driver_cuda_version / 1000 {
        ..=11 => (11, "nvidia-cuda-nvrtc-cu11"),
        13.. if architecture(card) >= OLDEST_ARCHITECTURE_OF_13 => (13, "\"nvidia-cuda-nvrtc<14\""),
        _ => (12, "nvidia-cuda-nvrtc-cu12"),
    };
    let install = format!("install the latest CUDA {major} toolkit or `pip install -U {package}`");
    // The sentence goes into captures, so it leaves out the path.
    if search::chosen().is_some() {
        format!("MEMLOUPE_NVRTC allows only the library that it names, so unset it, and if need be {install}")
    } else {
        format!("{install}, or set MEMLOUPE_NVRTC to such a library")
    }
}

fn c_string(text: &str) -> Result<CString, Error> {
    CString::new(text).map_err(|_| Error::Refused("the source holds a zero byte".to_owned()))
}

impl Nvrtc {
    fn load(path: &Path) -> Option<Self> {
        // SAFETY: loading runs the library's initialisers, and NVRTC's have no preconditions.
        let open = |path: &Path| unsafe { Library::new(path) }.ok();
        let mut nvrtc = Self {
            library: open(path)?,
            version: [0; 2],
            builtins: None,
            headers: search::headers_beside(path),
        };
        let mut version: [c_int; 2] = [0; 2];
        call!(nvrtc, "nvrtcVersion", &raw mut version[0] => *mut c_int, &raw mut version[1] => *mut c_int)
            .then_some(())?;
        nvrtc.version = version.map(c_int::unsigned_abs);
        nvrtc.builtins = search::builtins_beside(path, nvrtc.version).and_then(|path| open(&path));
        Some(nvrtc)
    }

    /// Why it cannot compile for the card, as a clause.
    fn objection(&self, card: &DeviceInfo) -> Option<String> {
        let [major, minor] = self.version;
        // A driver loads cubins from its own major version and earlier ones.
        let driver_major = card.driver_cuda_version / 1000;
        if major > driver_major {
            return Some(format!("NVRTC {major}.{minor} is too new for this driver of CUDA {driver_major}"));
        }
        let architecture = architecture(card);
        (!self.architectures().contains(&(architecture as c_int)))
            .then(|| format!("NVRTC {major}.{minor} does not know this card's sm_{architecture}"))
    }

    fn architectures(&self) -> Vec<c_int> {
        let mut count = 0;
        let counted = call!(self, "nvrtcGetNumSupportedArchs", &raw mut count => *mut c_int);
        let mut known = vec![0; count as usize];
        let listed = counted && call!(self, "nvrtcGetSupportedArchs", known.as_mut_ptr() => *mut c_int);
        if listed { known } else { Vec::new() }
    }

    fn compile(&self, source: &str, names: &[&str], architecture: u32) -> Result<Cubin, Error> {
        let source = c_string(source)?;
        let mut program = ptr::null_mut();
        let names = names.iter().map(|name| c_string(name)).collect::<Result<Vec<_>, _>>()?;
        let options = self.options(architecture)?;
        let created = call!(self, "nvrtcCreateProgram",
            &raw mut program => *mut Program, source.as_ptr() => *const c_char, c"program.cu".as_ptr() => *const c_char,
            0 => c_int, ptr::null() => *const *const c_char, ptr::null() => *const *const c_char);
        if !created {
            return Err(Error::Refused("it could not start".to_owned()));
        }
        let cubin = self.build(program, &names, &options);
        let cubin = cubin.ok_or_else(|| Error::Refused(self.first_error(program)));
        let _destroyed = call!(self, "nvrtcDestroyProgram", &raw mut program => *mut Program);
        cubin
    }

    fn options(&self, architecture: u32) -> Result<Vec<CString>, Error> {
        let target = format!("--gpu-architecture=sm_{architecture}");
        let usual = [&target, "--std=c++17", "-default-device", "-w"].map(c_string);
        let headers = self.headers.iter().map(|folder| c_string(&format!("-I{}", folder.display())));
        usual.into_iter().chain(headers).collect()
    }

    fn build(&self, program: Program, names: &[CString], options: &[CString]) -> Option<Cubin> {
        let options: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();
        let registered = names.iter().all(
            |name| call!(self, "nvrtcAddNameExpression", program => Program, name.as_ptr() => *const c_char),
        );
        let mut bytes = 0;
        let compiled = registered
            && call!(self, "nvrtcCompileProgram", program => Program, options.len() as c_int => c_int, options.as_ptr() => *const *const c_char)
            && call!(self, "nvrtcGetCUBINSize", program => Program, &raw mut bytes => *mut usize);
        let mut image = vec![0; bytes];
        (compiled && call!(self, "nvrtcGetCUBIN", program => Program, image.as_mut_ptr() => *mut u8))
            .then_some(())?;
        let lowered = |name: &CString| {
            let mut symbol = ptr::null();
            let found = call!(self, "nvrtcGetLoweredName", program => Program, name.as_ptr() => *const c_char, &raw mut symbol => *mut *const c_char);
            // SAFETY: on success it is a terminated string that lives as long as the program.
            found.then(|| unsafe { CStr::from_ptr(symbol) }.to_string_lossy().into_owned())
        };
        Some(Cubin { image, lowered_names: names.iter().map(lowered).collect::<Option<_>>()? })
    }

    fn first_error(&self, program: Program) -> String {
        let mut bytes = 0;
        let sized = call!(self, "nvrtcGetProgramLogSize", program => Program, &raw mut bytes => *mut usize);
        let mut log = vec![0; bytes];
        let read =
            sized && call!(self, "nvrtcGetProgramLog", program => Program, log.as_mut_ptr() => *mut u8);
        let log = String::from_utf8_lossy(&log);
        let error = log.lines().find(|line| read && line.contains("error")).unwrap_or("it gave no reason");
        if error.contains("open source file") {
            return "they need CUDA's headers, which come with a whole toolkit".to_owned();
        }
        // The sentence goes into captures, so it leaves out where the headers are.
        let without_paths = self
            .headers
            .iter()
            .fold(error.to_owned(), |text, folder| text.replace(&*folder.to_string_lossy(), ""));
        without_paths.trim_matches(['\0', ' ']).to_owned()
    }
}
