//! The card's own times, from CUPTI's activity records.

use std::alloc::{Layout, alloc_zeroed, dealloc};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use crate::cupti::{self, Cupti};
use crate::format::{Header, Memory, Record, Trouble, Work, WorkKind};
use crate::system::{self, read};
use crate::{Recorder, calls, guarded, lock};

const COPY: u32 = 1;
const FILL: u32 = 2;
const KERNEL: u32 = 10;
const PEER_COPY: u32 = 22;
/// Also hands over records that are not complete.
const FORCED: u32 = 1;
const SET_MASK: i32 = 2;

/// CUPTI keeps a buffer until all its records are complete, so a small one loses little to a kill.
const BUFFER: Layout = Layout::new::<[u64; 1 << 16]>();
const TIME_BETWEEN_FLUSHES: Duration = Duration::from_millis(250);

/// A new buffer would cost the program a page fault for every few launches.
static SPARE_BUFFERS: Mutex<Vec<usize>> = Mutex::new(Vec::new());
const MOST_SPARE_BUFFERS: usize = 16;
/// Held during a flush. After the last, CUPTI may be gone.
static IS_OVER: Mutex<bool> = Mutex::new(false);
/// A flush holds up the program's launches. A busy program needs none, since its buffers fill and come by themselves.
static HAS_TAKEN_BUFFER: AtomicBool = AtomicBool::new(false);
/// A forked child runs its parent's exit handlers too.
static OWNER: OnceLock<u32> = OnceLock::new();

pub fn start(cupti: &'static Cupti) -> Result<(), Trouble> {
    OWNER.get_or_init(std::process::id);
    system::atexit(finish);
    (cupti.register_clock)(crate::clock);
    let check = |status| if status == 0 { Ok(()) } else { Err(Trouble::NoActivity(status)) };
    check((cupti.register_buffers)(give_buffer, take_buffer))?;
    [COPY, FILL, KERNEL, PEER_COPY].into_iter().try_for_each(|kind| check((cupti.enable_activity)(kind)))?;
    // The thread inherits a full mask, so that the program's signals go to the program's threads.
    let mut usual_mask = [0; 16];
    system::pthread_sigmask(SET_MASK, &[u64::MAX; 16], Some(&mut usual_mask));
    std::thread::Builder::new().name("memloupe".to_owned()).spawn(|| flush_now_and_then(cupti)).ok();
    system::pthread_sigmask(SET_MASK, &usual_mask, None);
    Ok(())
}

fn flush_now_and_then(cupti: &Cupti) {
    loop {
        std::thread::sleep(TIME_BETWEEN_FLUSHES);
        let is_over = lock(&IS_OVER);
        if *is_over {
            return;
        }
        if !HAS_TAKEN_BUFFER.load(Relaxed) {
            calls::unheard(|| (cupti.flush)(0));
        }
        HAS_TAKEN_BUFFER.store(false, Relaxed);
    }
}

extern "C" fn finish() {
    let Some(cupti) = cupti::loaded().filter(|_| OWNER.get() == Some(&std::process::id())) else { return };
    guarded(|recorder| recorder.file.set(Header::HasExited as usize, 1));
    *lock(&IS_OVER) = true;
    calls::unheard(|| (cupti.flush)(FORCED));
}

extern "C" fn give_buffer(buffer: &mut *mut u8, bytes: &mut usize, most_records: &mut usize) {
    let spare = lock(&SPARE_BUFFERS).pop();
    // SAFETY: the layout is not empty. CUPTI counts a null buffer's records as dropped.
    *buffer = spare.map_or_else(|| unsafe { alloc_zeroed(BUFFER) }, |address| address as *mut u8);
    *bytes = BUFFER.size();
    *most_records = 0;
}

extern "C" fn take_buffer(context: u64, stream: u32, buffer: *mut u8, _: usize, filled: usize) {
    let Some(cupti) = cupti::loaded().filter(|_| !buffer.is_null()) else { return };
    HAS_TAKEN_BUFFER.store(true, Relaxed);
    guarded(|recorder| {
        let mut record = 0;
        let mut all = Vec::new();
        // SAFETY: CUPTI has filled this much of the buffer, and steps through its own records.
        unsafe {
            while (cupti.next_record)(buffer, filled, &mut record) == 0 {
                all.extend(work_in(recorder, record));
            }
        }
        recorder.file.write_all(all.into_iter().map(Record::Work));
        let mut dropped = 0;
        (cupti.dropped_records)(context, stream, &mut dropped);
        recorder.file.count_dropped(dropped as u64);
    });
    let mut spares = lock(&SPARE_BUFFERS);
    if spares.len() < MOST_SPARE_BUFFERS {
        return spares.push(buffer as usize);
    }
    // SAFETY: `give_buffer` made it, and CUPTI is done with it.
    unsafe { dealloc(buffer, BUFFER) };
}

/// Reads only fields that every version of these records has, in CUDA 12 and 13, at the same offsets.
///
/// # Safety
/// `record` is the address of an activity record.
unsafe fn work_in(recorder: &Recorder, record: u64) -> Option<Work> {
    // SAFETY: each offset lies within a record of that kind.
    unsafe {
        let ends = || [5, 6].map(|offset| memory(read(record, offset)));
        let (kind, card_at, correlation_at, graph_at) = match read(record, 0) {
            COPY => (WorkKind::Copy(ends()), 32, 44, 72),
            PEER_COPY => (WorkKind::Copy(ends()), 32, 60, 80),
            FILL => (WorkKind::Fill, 32, 44, 72),
            KERNEL => (WorkKind::Kernel, 40, 92, 156),
            _ => return None,
        };
        let [start, end]: [u64; 2] = read(record, 16);
        // Work that faulted, or was still running at the exit, has no times.
        if start < recorder.origin || end < start {
            return None;
        }
        let is_kernel = kind == WorkKind::Kernel;
        let name = || if is_kernel { recorder.name(system::text(read(record, 104))) } else { 0 };
        Some(Work {
            kind,
            correlation: read(record, correlation_at),
            card: read(record, card_at),
            stream: read(record, card_at + 8),
            start: start - recorder.origin,
            duration: end - start,
            bytes: if is_kernel { 0 } else { read(record, 8) },
            in_graph: (read::<u32>(record, graph_at) != 0).then(name),
        })
    }
}

fn memory(kind: u8) -> Memory {
    match kind {
        1 => Memory::Pageable,
        2 => Memory::Pinned,
        3 | 6 => Memory::Device,
        4 => Memory::Array,
        5 | 7 => Memory::Managed,
        _ => Memory::Unknown,
    }
}
