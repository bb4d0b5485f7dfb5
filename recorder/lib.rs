//! The library that `memloupe trace` has the CUDA driver load into a program.
//!
//! It writes down what CUPTI reports, and leaves all judgement to memloupe. It must not change what the program does:
//! it prints nothing, holds no descriptor, takes no signal that it does not pass on, and no panic leaves it.
//! It has no dependencies, because `build.rs` compiles it with `rustc` alone.

#![cfg(target_os = "linux")]
#![allow(unsafe_code)]

mod activity;
mod arrays;
mod bytes;
mod calls;
mod cupti;
mod driver;
mod fault;
mod file;
#[allow(dead_code, reason = "memloupe uses the half that reads")]
mod format;
mod kernels;
mod nvtx;
mod python;
mod requests;
mod stacks;
mod system;

use std::collections::HashMap;
use std::ffi::c_int;
use std::path::PathBuf;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::sync::{Mutex, MutexGuard, Once, OnceLock, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use file::RecordFile;
use format::{Process, Record};

/// Tables that only save work are emptied at this size, so that the recorder's memory stays flat.
const MOST_REMEMBERED: usize = 1 << 16;

/// One process's recording.
struct Recorder {
    file: RecordFile,
    origin: u64,
    /// The executable's path.
    program: String,
    names: Mutex<Names>,
    stacks: Mutex<stacks::Known>,
    kernels: Mutex<kernels::Known>,
    bytes: Option<Mutex<bytes::Keeper>>,
}

#[derive(Default)]
struct Names {
    numbers: HashMap<Vec<u8>, u32>,
    count: u32,
}

/// A forked child forgets its parent's, whose locks may be held by threads that it does not have.
static RECORDER: AtomicPtr<OnceLock<Option<Recorder>>> = AtomicPtr::new(null_mut());

impl Recorder {
    /// Starts the recording on first use. `None` if its file cannot be made.
    fn get() -> Option<&'static Self> {
        if RECORDER.load(Ordering::Acquire).is_null() {
            let fresh = Box::into_raw(Box::default());
            RECORDER.compare_exchange(null_mut(), fresh, Ordering::AcqRel, Ordering::Acquire).ok();
        }
        // SAFETY: it is null or a box that is never freed.
        unsafe { RECORDER.load(Ordering::Acquire).as_ref() }?.get_or_init(Self::start).as_ref()
    }

    /// Neither waits nor allocates.
    fn if_started() -> Option<&'static Self> {
        // SAFETY: as in `get`.
        unsafe { RECORDER.load(Ordering::Acquire).as_ref() }?.get()?.as_ref()
    }

    fn start() -> Option<Self> {
        static ONCE: Once = Once::new();
        extern "C" fn forget() {
            RECORDER.store(null_mut(), Ordering::Release);
        }
        ONCE.call_once(|| {
            system::pthread_atfork(None, None, Some(forget));
            std::panic::set_hook(Box::new(|_| ()));
        });
        let origin = clock();
        let pid = std::process::id();
        let stem = PathBuf::from(std::env::var_os(format::FOLDER_VARIABLE)?).join(format!("{origin}-{pid}"));
        let file = RecordFile::create(stem.with_extension(format::RECORDS_EXTENSION))?;
        let program = std::env::current_exe().unwrap_or_default().to_string_lossy().into_owned();
        file.write(&Record::Process(Process { pid, rank: format::rank(), program: program.clone(), origin }));
        let keeper = || Mutex::new(bytes::Keeper::new(stem.with_extension(format::BYTES_EXTENSION)));
        Some(Self {
            file,
            origin,
            program,
            names: Mutex::default(),
            stacks: Mutex::default(),
            kernels: Mutex::default(),
            bytes: std::env::var_os(format::BYTES_VARIABLE).map(|_| keeper()),
        })
    }

    fn now(&self) -> u64 {
        clock().saturating_sub(self.origin)
    }

    /// The number of a name, which is written down the first time.
    fn name(&self, text: &[u8]) -> u32 {
        const MOST_NAME_BYTES: usize = 4096;
        let text = &text[..text.len().min(MOST_NAME_BYTES)];
        let mut names = lock(&self.names);
        if let Some(&number) = names.numbers.get(text) {
            return number;
        }
        if !self.file.write(&Record::Name(String::from_utf8_lossy(text).into_owned())) {
            return 0;
        }
        if names.numbers.len() >= MOST_REMEMBERED {
            names.numbers.clear();
        }
        names.count += 1;
        let number = names.count;
        names.numbers.insert(text.to_vec(), number);
        number
    }
}

/// Nanoseconds since 1970, which lines up processes and machines.
///
/// The date is read only once, since it can jump backwards while a program runs, as it does under WSL.
extern "C" fn clock() -> u64 {
    static START: OnceLock<(Duration, Instant)> = OnceLock::new();
    let (date, start) =
        START.get_or_init(|| (SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default(), Instant::now()));
    (*date + start.elapsed()).as_nanos() as u64
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs the body of a function that the program's side calls. A panic costs one record, and `errno` is kept.
fn guarded(body: impl FnOnce(&'static Recorder)) {
    // SAFETY: each thread has its own `errno`, for as long as it lives.
    let errno = unsafe { system::__errno_location().read() };
    if let Some(recorder) = Recorder::get()
        && std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| body(recorder))).is_err()
    {
        recorder.file.count_dropped(1);
    }
    // SAFETY: as above.
    unsafe { system::__errno_location().write(errno) };
}

/// The driver calls this as it starts, because `CUDA_INJECTION64_PATH` names this library.
#[unsafe(no_mangle)]
extern "C" fn InitializeInjection() -> c_int {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        guarded(|recorder| {
            let started = cupti::load().and_then(|cupti| {
                calls::subscribe(cupti)?;
                fault::watch();
                activity::start(cupti)
            });
            if let Err(trouble) = started {
                recorder.file.write(&Record::Trouble(trouble));
            }
        });
    });
    1
}
