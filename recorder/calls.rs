//! Hears the program's CUDA calls, and writes one record for each outermost one.
//!
//! The runtime calls the driver. Only the runtime knows what it refused, and only the driver knows a kernel's handle
//! or a symbol's address. So a call has the outer name, time and status, and the request of whichever knows more.

use std::cell::{Cell, RefCell};
use std::ffi::{c_char, c_void};
use std::mem::ManuallyDrop;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU64, Ordering::Relaxed};

use crate::cupti::Cupti;
use crate::format::{self, Call, ContextEnd, Record, Request, Trouble};
use crate::requests::{self, Arguments, Form};
use crate::{Recorder, bytes, driver, guarded, lock, stacks, system};

const DRIVER: u32 = 1;
const RUNTIME: u32 = 2;
const RESOURCE: u32 = 3;
const CONTEXT_STARTS: u32 = 1;
const CONTEXT_ENDS: u32 = 2;
const MODULE_UNLOADS: u32 = 7;
const MOST_FUNCTIONS: u32 = 1500;
/// This many launches of a process get a stack. After that each kernel's first launch does, and a sample of the rest.
const LAUNCHES_WITH_STACKS: u64 = 2000;
/// A prime, so that it does not fall in step with a loop.
const LAUNCHES_BETWEEN_SAMPLES: u64 = 251;

/// Calls that only ask or select. Frameworks make thousands in a step, so they are not listened to.
const UNHEARD: [&str; 11] = [
    "Get",
    "Query",
    "PeekAt",
    "IsCapturing",
    "Occupancy",
    "CallConfiguration",
    "Current",
    "ExchangeStreamCaptureMode",
    "__cudaRegister",
    "__cudaUnregister",
    "cuInit",
];

/// What these return is no status, and would be taken for a failure.
const WITHOUT_STATUS: [&str; 2] = ["cudaCreateChannelDesc", "__cudaInitModule"];

/// What CUPTI tells of a call.
#[repr(C)]
struct Heard {
    is_exit: u32,
    function: *const c_char,
    arguments: u64,
    status: *const u32,
    kernel: *const c_char,
    context: u64,
    context_number: u32,
    spare: *mut u64,
    correlation: u32,
}

struct Function {
    /// Without the suffixes of its versions.
    name: String,
    number: OnceLock<u32>,
    form: Option<Form>,
    has_own_default_stream: bool,
}

/// The outermost call of a thread, while it runs.
struct Running {
    depth: u32,
    start: u64,
    /// What the driver was asked on its behalf.
    inner: Vec<Request>,
    inner_correlation: Option<u32>,
    is_new_kernel: bool,
}

thread_local! {
    static IS_UNHEARD: Cell<bool> = const { Cell::new(false) };
    // With no destructor, it also serves the calls that a program makes as it exits.
    static RUNNING: ManuallyDrop<RefCell<Running>> = const {
        let running = Running { depth: 0, start: 0, inner: Vec::new(), inner_correlation: None, is_new_kernel: false };
        ManuallyDrop::new(RefCell::new(running))
    };
}

/// The driver's functions and the runtime's, by CUPTI's numbers.
static FUNCTIONS: OnceLock<[Vec<Option<Function>>; 2]> = OnceLock::new();
static OPEN_CAPTURES: AtomicI32 = AtomicI32::new(0);

/// Runs something whose CUDA calls are not the program's.
pub fn unheard<T>(body: impl FnOnce() -> T) -> T {
    let was_unheard = IS_UNHEARD.replace(true);
    let result = body();
    IS_UNHEARD.set(was_unheard);
    result
}

pub fn subscribe(cupti: &Cupti) -> Result<(), Trouble> {
    const TOO_MANY: u32 = 12;
    const ONLY_ONE_SUBSCRIBER: u32 = 39;
    let mut subscriber = 0;
    match (cupti.subscribe)(&mut subscriber, hear, 0) {
        0 => {}
        TOO_MANY | ONLY_ONE_SUBSCRIBER => return Err(Trouble::CuptiIsTaken),
        status => return Err(Trouble::CuptiRefused(status)),
    }
    let list = |domain| (0..MOST_FUNCTIONS).map(|id| function(cupti, domain, id)).collect();
    let functions = FUNCTIONS.get_or_init(|| [DRIVER, RUNTIME].map(list));
    for (domain, functions) in [DRIVER, RUNTIME].into_iter().zip(functions) {
        for (id, _) in (0..).zip(functions).filter(|(_, function)| function.is_some()) {
            (cupti.enable_callback)(1, subscriber, domain, id);
        }
    }
    for id in [CONTEXT_STARTS, CONTEXT_ENDS, MODULE_UNLOADS] {
        (cupti.enable_callback)(1, subscriber, RESOURCE, id);
    }
    Ok(())
}

fn function(cupti: &Cupti, domain: u32, id: u32) -> Option<Function> {
    let mut name = std::ptr::null();
    if id == 0 || (cupti.callback_name)(domain, id, &mut name) != 0 {
        return None;
    }
    // SAFETY: CUPTI gave a C string, which it keeps.
    let full = str::from_utf8(unsafe { system::text(name) }).ok()?;
    let has_own_default_stream = full.contains("_ptsz") || full.contains("_ptds");
    let versioned = full.replace("_ptsz", "").replace("_ptds", "");
    let bare = versioned.split("_v").next()?;
    // The driver's first versions had other layouts, so there the version is part of the name.
    let form = requests::form_of(if domain == DRIVER { &versioned } else { bare });
    let is_heard = form.is_some() || !UNHEARD.iter().chain(&WITHOUT_STATUS).any(|word| bare.contains(word));
    let name = bare.trim_start_matches('_').to_owned();
    is_heard.then(|| Function { name, number: OnceLock::new(), form, has_own_default_stream })
}

extern "C" fn hear(_: *mut c_void, domain: u32, id: u32, data: *const c_void) {
    if IS_UNHEARD.replace(true) {
        return;
    }
    guarded(|recorder| {
        if (domain, id) == (RESOURCE, CONTEXT_STARTS) {
            return RUNNING.with(|running| running.borrow_mut().context_starts(recorder));
        }
        if domain == RESOURCE {
            // SAFETY: what CUPTI tells of a resource starts with its context.
            return resource_ends(recorder, id, unsafe { system::read(data as u64, 0) });
        }
        let functions = FUNCTIONS.get().and_then(|all| all.get(domain.wrapping_sub(DRIVER) as usize));
        if let Some(Some(function)) = functions.and_then(|functions| functions.get(id as usize)) {
            // SAFETY: that is what CUPTI passes for a call.
            let heard = unsafe { &*data.cast::<Heard>() };
            RUNNING.with(|running| running.borrow_mut().hear(recorder, function, heard));
        }
    });
    IS_UNHEARD.set(false);
}

fn resource_ends(recorder: &Recorder, id: u32, context: u64) {
    // Another kernel may get a handle that is now free.
    lock(&recorder.kernels).clear();
    if id == CONTEXT_ENDS {
        recorder.file.write(&Record::ContextEnd(ContextEnd { context, time: recorder.now() }));
        bytes::forget_context(recorder, context);
    }
}

impl Running {
    /// Whichever call comes first pays for the context. That time is written apart, since it is not the call's own.
    fn context_starts(&mut self, recorder: &Recorder) {
        if self.depth == 0 {
            return;
        }
        let now = recorder.now();
        recorder.file.write(&Record::Call(Call {
            name: recorder.name(b"Starting CUDA"),
            thread: system::thread(),
            start: self.start,
            duration: now.saturating_sub(self.start),
            stack: stacks::current(recorder),
            request: Request::Start,
            ..Call::default()
        }));
        self.start = now;
    }

    fn hear(&mut self, recorder: &Recorder, function: &Function, heard: &Heard) {
        if heard.is_exit == 0 {
            if self.depth == 0 {
                self.start = recorder.now();
            }
            self.depth += 1;
            return;
        }
        // SAFETY: at the exit it is null, or points at what the call returns.
        let status = unsafe { heard.status.as_ref() }.copied().unwrap_or(0);
        if self.depth > 1 {
            self.depth -= 1;
            self.decode(recorder, function, heard, status);
            return;
        }
        let end = recorder.now();
        // The call that started the driver began before anyone listened.
        let start = if self.depth == 0 { end } else { self.start };
        self.depth = 0;
        let knows_less = function.form.is_none_or(|form| form.is_launch) && !self.inner.is_empty();
        let correlation = self.inner_correlation.unwrap_or(heard.correlation);
        if !knows_less {
            let asked_of_driver = self.inner.len();
            self.decode(recorder, function, heard, status);
            if self.inner.len() > asked_of_driver {
                self.inner.drain(..asked_of_driver);
            }
        }
        let call =
            Call { start, duration: end.saturating_sub(start), status, correlation, ..Call::default() };
        self.write(recorder, function, call);
        self.inner_correlation = None;
        self.is_new_kernel = false;
    }

    fn decode(&mut self, recorder: &Recorder, function: &Function, heard: &Heard, status: u32) {
        let Some(form) = function.form else { return };
        // SAFETY: the form is that of the function which CUPTI says has these arguments.
        let mut arguments = unsafe {
            Arguments::new(recorder, heard.arguments, heard.kernel, status, function.has_own_default_stream)
        };
        (form.decode)(&mut arguments, &mut self.inner);
        self.is_new_kernel |= arguments.is_new_kernel;
        self.inner_correlation = Some(heard.correlation);
    }

    fn write(&mut self, recorder: &Recorder, function: &Function, mut call: Call) {
        const NOT_READY: u32 = 600;
        if self.inner.is_empty() {
            follow_captures(&function.name, call.status);
            if call.status == 0 || call.status == NOT_READY {
                return;
            }
            self.inner.push(Request::Other);
        }
        describe_once(recorder, call.status);
        call.name = *function.number.get_or_init(|| recorder.name(function.name.as_bytes()));
        call.thread = system::thread();
        if self.deserves_a_stack(call.status) {
            call.stack = stacks::current(recorder);
        }
        let is_any_capturing = OPEN_CAPTURES.load(Relaxed) > 0;
        for request in self.inner.drain(..) {
            let is_captured =
                is_any_capturing && requests::stream_of(&request).is_some_and(driver::is_capturing);
            let aftermath = bytes::after(recorder, &request, call.status, is_any_capturing);
            if let Some(aftermath) = &aftermath {
                describe_once(recorder, aftermath.status);
            }
            recorder.file.write(&Record::Call(Call { is_captured, request, aftermath, ..call }));
            // The parts of a batch share one call's time.
            call.duration = 0;
        }
    }

    /// A stack costs more than the launch itself.
    fn deserves_a_stack(&self, status: u32) -> bool {
        static LAUNCHES: AtomicU64 = AtomicU64::new(0);
        if !matches!(self.inner.first(), Some(Request::Launch(_) | Request::GraphLaunch(_))) {
            return true;
        }
        let earlier = LAUNCHES.fetch_add(1, Relaxed);
        earlier < LAUNCHES_WITH_STACKS
            || earlier.is_multiple_of(LAUNCHES_BETWEEN_SAMPLES)
            || status != 0
            || self.is_new_kernel
    }
}

fn follow_captures(name: &str, status: u32) {
    // A capture that fails in either way is over too.
    const WAS_SPOILT: u32 = 901;
    const LEFT_A_STREAM_UNJOINED: u32 = 904;
    if name.contains("StreamBegin") && status == 0 {
        OPEN_CAPTURES.fetch_add(1, Relaxed);
    } else if name.contains("StreamEndCapture") && matches!(status, 0 | WAS_SPOILT | LEFT_A_STREAM_UNJOINED) {
        OPEN_CAPTURES.fetch_sub(1, Relaxed);
    }
}

/// Writes the cards before the first call, and the host's memory before the first that shows a fault.
fn describe_once(recorder: &Recorder, status: u32) {
    static HAS_CARDS: AtomicBool = AtomicBool::new(false);
    static HAS_FAULTED: AtomicBool = AtomicBool::new(false);
    if !HAS_CARDS.load(Relaxed) {
        for card in driver::cards() {
            HAS_CARDS.store(true, Relaxed);
            recorder.file.write(&Record::Card(card));
        }
    }
    if format::is_sticky(status) && !HAS_FAULTED.swap(true, Relaxed) {
        recorder.file.write(&Record::HostMemory(host_memory()));
    }
}

/// What the host can read, less what the driver has mapped.
fn host_memory() -> Vec<[u64; 2]> {
    let maps = std::fs::read("/proc/self/maps").unwrap_or_default();
    let range = |line: &str| {
        let (range, rest) = line.split_once(' ')?;
        let (start, end) = range.split_once('-')?;
        let is_private = rest.starts_with('r') && rest.get(3..4) == Some("p");
        is_private.then_some([u64::from_str_radix(start, 16).ok()?, u64::from_str_radix(end, 16).ok()?])
    };
    String::from_utf8_lossy(&maps).lines().filter_map(range).take(50_000).collect()
}
