//! NVTX ranges. Each copy of NVTX in the program loads this library, which `NVTX_INJECTION64_PATH` names.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::{c_char, c_int};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::format::{Range, Record};
use crate::system::{self, read};
use crate::{MOST_REMEMBERED, Recorder, guarded, lock};

/// NVTX's tables of functions, by number.
const CORE: c_int = 1;
const DOMAINS: c_int = 5;

type GetTable = unsafe extern "C" fn(c_int, &mut *mut *mut usize, &mut u32) -> c_int;

thread_local! {
    /// The ranges that were pushed and not yet popped, each with its domain.
    static PUSHED: RefCell<Vec<(u64, Range)>> = const { RefCell::new(Vec::new()) };
}
/// The ranges that any thread may end.
static STARTED: Mutex<BTreeMap<u64, Range>> = Mutex::new(BTreeMap::new());

#[unsafe(no_mangle)]
unsafe extern "C" fn InitializeInjectionNvtx2(exports: unsafe extern "C" fn(u32) -> u64) -> c_int {
    const CALLBACKS: u32 = 1;
    let functions: [(c_int, u32, *const ()); 16] = [
        (CORE, 4, start_described as _),
        (CORE, 5, start_named as _),
        (CORE, 6, start_wide as _),
        (CORE, 7, end as _),
        (CORE, 8, push_described as _),
        (CORE, 9, push_named as _),
        (CORE, 10, push_wide as _),
        (CORE, 11, pop as _),
        (DOMAINS, 2, start_in as _),
        (DOMAINS, 3, end_in as _),
        (DOMAINS, 4, push_in as _),
        (DOMAINS, 5, pop_in as _),
        (DOMAINS, 10, register_name as _),
        (DOMAINS, 11, register_wide_name as _),
        (DOMAINS, 12, create_domain as _),
        (DOMAINS, 13, create_wide_domain as _),
    ];
    // SAFETY: NVTX gives a size and a function, which gives tables of pointers to its own slots.
    unsafe {
        let callbacks = exports(CALLBACKS);
        if callbacks == 0 {
            return 0;
        }
        let get_table: GetTable = read(callbacks, 8);
        for (module, index, function) in functions {
            let mut table = std::ptr::null_mut();
            let mut count = 0;
            if get_table(module, &mut table, &mut count) != 0
                && index < count
                && let Some(slot) = table.add(index as usize).read().as_mut()
            {
                *slot = function as usize;
            }
        }
    }
    1
}

fn name_of(text: *const c_char) -> u32 {
    let mut name = 0;
    // SAFETY: the program gives NVTX a C string.
    guarded(|recorder| name = recorder.name(unsafe { system::text(text) }));
    name
}

/// A `wchar_t` holds a whole character on Linux.
fn wide_name_of(text: u64) -> u32 {
    // SAFETY: the program gives NVTX null, or characters that end in a zero.
    let codes = (0..).map_while(|index| (text != 0).then(|| unsafe { read::<u32>(text, 4 * index) }));
    let mut name = 0;
    guarded(|recorder| {
        let letters: String = codes.take_while(|&code| code != 0).filter_map(char::from_u32).collect();
        name = recorder.name(letters.as_bytes());
    });
    name
}

fn name_in(attributes: u64) -> u32 {
    const TEXT: u32 = 1;
    const WIDE_TEXT: u32 = 2;
    const REGISTERED: u32 = 3;
    // SAFETY: the program gives NVTX its attributes, which end with the type of the message and the message.
    unsafe {
        match (attributes != 0).then(|| read(attributes, 32)) {
            Some(TEXT) => name_of(read(attributes, 40)),
            Some(WIDE_TEXT) => wide_name_of(read(attributes, 40)),
            Some(REGISTERED) => read(attributes, 40),
            _ => 0,
        }
    }
}

fn open(recorder: &Recorder, name: u32, depth: usize) -> Range {
    Range { name, thread: system::thread(), start: recorder.now(), duration: 0, depth: depth as u32 }
}

fn close(recorder: &Recorder, range: &Range) {
    let duration = recorder.now().saturating_sub(range.start);
    recorder.file.write(&Record::Range(Range { duration, ..*range }));
}

/// Gives the range's depth.
fn push(domain: u64, name: u32) -> c_int {
    let mut depth = 0;
    guarded(|recorder| {
        let add = |pushed: &RefCell<Vec<_>>| {
            depth = pushed.borrow().len();
            if depth < MOST_REMEMBERED {
                pushed.borrow_mut().push((domain, open(recorder, name, depth)));
            }
        };
        PUSHED.try_with(add).ok();
    });
    depth as c_int
}

fn start(name: u32) -> u64 {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    let number = COUNT.fetch_add(1, Ordering::Relaxed) + 1;
    guarded(|recorder| {
        let mut started = lock(&STARTED);
        if started.len() >= MOST_REMEMBERED {
            started.pop_first();
        }
        let depth = started.len();
        started.insert(number, Range { thread: 0, ..open(recorder, name, depth) });
    });
    number
}

extern "C" fn pop_in(domain: u64) -> c_int {
    let mut depth = -1;
    guarded(|recorder| {
        let take = |pushed: &RefCell<Vec<(u64, Range)>>| {
            let newest = pushed.borrow().iter().rposition(|(own, _)| *own == domain)?;
            Some(pushed.borrow_mut().remove(newest).1)
        };
        if let Ok(Some(range)) = PUSHED.try_with(take) {
            close(recorder, &range);
            depth = range.depth as c_int;
        }
    });
    depth
}

extern "C" fn end(number: u64) {
    guarded(|recorder| {
        if let Some(range) = lock(&STARTED).remove(&number) {
            close(recorder, &range);
        }
    });
}

extern "C" fn push_named(text: *const c_char) -> c_int {
    push(0, name_of(text))
}

extern "C" fn push_wide(text: u64) -> c_int {
    push(0, wide_name_of(text))
}

extern "C" fn push_described(attributes: u64) -> c_int {
    push(0, name_in(attributes))
}

extern "C" fn push_in(domain: u64, attributes: u64) -> c_int {
    push(domain, name_in(attributes))
}

extern "C" fn pop() -> c_int {
    pop_in(0)
}

extern "C" fn start_named(text: *const c_char) -> u64 {
    start(name_of(text))
}

extern "C" fn start_wide(text: u64) -> u64 {
    start(wide_name_of(text))
}

extern "C" fn start_described(attributes: u64) -> u64 {
    start(name_in(attributes))
}

extern "C" fn start_in(_domain: u64, attributes: u64) -> u64 {
    start(name_in(attributes))
}

extern "C" fn end_in(_domain: u64, number: u64) {
    end(number);
}

/// A name's number serves as its handle.
extern "C" fn register_name(_domain: u64, text: *const c_char) -> u64 {
    name_of(text).into()
}

extern "C" fn register_wide_name(_domain: u64, text: u64) -> u64 {
    wide_name_of(text).into()
}

extern "C" fn create_domain(text: *const c_char) -> u64 {
    name_of(text).into()
}

extern "C" fn create_wide_domain(text: u64) -> u64 {
    wide_name_of(text).into()
}
