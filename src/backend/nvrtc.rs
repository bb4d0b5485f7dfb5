//! NVRTC, loaded at run time from a CUDA toolkit or a pip or conda install, to compile a program's kernels.

#![allow(unsafe_code)]

mod search;

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::path::Path;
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
    #[error(
        "NVRTC 11 to 13 was not found: install the CUDA toolkit or `pip install nvidia-cuda-nvrtc-cu12`, or set MEMLOUPE_NVRTC to the library"
    )]
    NotFound,
    #[error("no NVRTC that was found can compile for this card and its driver")]
    Unsuitable,
    #[error("NVRTC did not compile its kernels: {0}")]
    Refused(String),
}

type Program = *mut c_void;

struct Nvrtc {
    library: Library,
    /// NVRTC opens this by name when it compiles, and finds it only if it is already loaded.
    _builtins: Option<Library>,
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
    let architecture = card.compute_capability[0] * 10 + card.compute_capability[1];
    let nvrtc = if let Some(found) = FOUND.get() {
        found
    } else {
        let mut loaded = search::candidates().into_iter().filter_map(|path| Nvrtc::load(&path)).peekable();
        loaded.peek().ok_or(Error::NotFound)?;
        let suitable = loaded
            .find(|nvrtc| nvrtc.suits(architecture, card.driver_cuda_version))
            .ok_or(Error::Unsuitable)?;
        FOUND.get_or_init(|| suitable)
    };
    nvrtc.compile(source, names, architecture)
}

fn c_string(text: &str) -> Result<CString, Error> {
    CString::new(text).map_err(|_| Error::Refused("the source holds a zero byte".to_owned()))
}

impl Nvrtc {
    fn load(path: &Path) -> Option<Self> {
        // SAFETY: loading runs the library's initialisers, and NVRTC's have no preconditions.
        let open = |path: &Path| unsafe { Library::new(path) }.ok();
        let library = open(path)?;
        Some(Self { library, _builtins: search::builtins_beside(path).and_then(|path| open(&path)) })
    }

    /// A driver loads cubins from its own major version and earlier ones.
    fn suits(&self, architecture: u32, driver_version: u32) -> bool {
        let (mut major, mut minor, mut count) = (0, 0, 0);
        let answered = call!(self, "nvrtcVersion", &raw mut major => *mut c_int, &raw mut minor => *mut c_int)
            && call!(self, "nvrtcGetNumSupportedArchs", &raw mut count => *mut c_int);
        let mut supported: Vec<c_int> = vec![0; count as usize];
        answered
            && major as u32 <= driver_version / 1000
            && call!(self, "nvrtcGetSupportedArchs", supported.as_mut_ptr() => *mut c_int)
            && supported.contains(&(architecture as c_int))
    }

    fn compile(&self, source: &str, names: &[&str], architecture: u32) -> Result<Cubin, Error> {
        let (source, mut program) = (c_string(source)?, ptr::null_mut());
        let names = names.iter().map(|name| c_string(name)).collect::<Result<Vec<_>, _>>()?;
        let created = call!(self, "nvrtcCreateProgram",
            &raw mut program => *mut Program, source.as_ptr() => *const c_char, c"program.cu".as_ptr() => *const c_char,
            0 => c_int, ptr::null() => *const *const c_char, ptr::null() => *const *const c_char);
        if !created {
            return Err(Error::Refused("it could not start".to_owned()));
        }
        let cubin = self.build(program, &names, &c_string(&format!("--gpu-architecture=sm_{architecture}"))?);
        let cubin = cubin.ok_or_else(|| Error::Refused(self.first_error(program)));
        let _destroyed = call!(self, "nvrtcDestroyProgram", &raw mut program => *mut Program);
        cubin
    }

    fn build(&self, program: Program, names: &[CString], target: &CStr) -> Option<Cubin> {
        let options = [target, c"--std=c++17", c"-default-device", c"-w"].map(CStr::as_ptr);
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
        log.lines()
            .find(|line| read && line.contains("error"))
            .unwrap_or("it gave no reason")
            .trim_matches(['\0', ' '])
            .to_owned()
    }
}
