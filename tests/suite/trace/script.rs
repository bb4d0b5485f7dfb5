//! Records that a test writes itself, so that every time is known.

use std::path::Path;

use memloupe::trace::format::{
    Allocation, CHUNK_BYTES, Call, End, Field, HEADER_BYTES, Header, Launch, MAGIC, Memory, Process,
    PythonLine, Record, Release, Request, Stack, Transfer, WaitScope, Work, WorkKind,
};
use memloupe::trace::{self, Trace};

pub const MICROSECOND: u64 = 1000;
pub const MIB: u64 = 1 << 20;

/// A Python program of nine lines, on a clock of its own.
pub struct Script {
    pub records: Vec<Record>,
    pub now: u64,
    pub thread: u32,
    /// When the card will have finished all that it has been given.
    pub card_free: u64,
}

impl Script {
    pub fn new() -> Self {
        let mut records = vec![
            Record::Process(Process { origin: 1, ..Process::default() }),
            Record::Name("call".to_owned()),
        ];
        let stack = |line| Stack {
            native: Vec::new(),
            python: Some(PythonLine { file: "/project/a.py".to_owned(), line }),
        };
        records.extend((1..10).map(stack).map(Record::Stack));
        Self { records, now: 1, thread: 1, card_free: 0 }
    }

    pub fn call(&mut self, line: u32, microseconds: u64, request: Request) -> u32 {
        let correlation = self.records.len() as u32;
        let duration = microseconds * MICROSECOND;
        let call = Call {
            name: 1,
            thread: self.thread,
            start: self.now,
            duration,
            stack: line,
            correlation,
            request,
            ..Call::default()
        };
        self.records.push(Record::Call(call));
        self.now += duration;
        correlation
    }

    /// Makes the newest call a failed one.
    pub fn fail(&mut self, status: u32) {
        let Some(Record::Call(call)) = self.records.last_mut() else { panic!("no call") };
        call.status = status;
    }

    pub fn work(&mut self, kind: WorkKind, correlation: u32, start: u64, microseconds: u64, bytes: u64) {
        let duration = microseconds * MICROSECOND;
        self.records.push(Record::Work(Work {
            kind,
            correlation,
            start,
            duration,
            bytes,
            ..Work::default()
        }));
        self.card_free = start + duration;
    }

    pub fn launch(&mut self, microseconds: u64) {
        self.launch_at(9, microseconds);
    }

    /// Line 0 is that of a launch with no stack.
    pub fn launch_at(&mut self, line: u32, microseconds: u64) {
        let correlation = self.call(line, 5, Request::Launch(Launch { kernel: 1, ..Launch::default() }));
        self.work(WorkKind::Kernel, correlation, self.now.max(self.card_free), microseconds, 0);
    }

    pub fn waiting(&self) -> u64 {
        self.card_free.saturating_sub(self.now) / MICROSECOND
    }

    pub fn wait(&mut self, line: u32) {
        self.call(line, self.waiting() + 2, Request::Wait(WaitScope::Device));
    }

    pub fn copy(&mut self, line: u32, ends: [Memory; 2], bytes: u64, microseconds: u64) {
        let [from, to] = ends.map(|memory| End { memory, ..End::default() });
        let start = self.now.max(self.card_free);
        let copy = Transfer { to, from: Some(from), extent: [bytes, 1, 1], ..Transfer::default() };
        let correlation = self.call(line, self.waiting() + microseconds, Request::Transfer(copy));
        self.work(WorkKind::Copy(ends), correlation, start, microseconds, bytes);
    }

    pub fn allocate(&mut self, line: u32, address: u64) {
        self.call(
            line,
            100,
            Request::Allocate(Allocation {
                memory: Memory::Device,
                address,
                bytes: MIB,
                ..Allocation::default()
            }),
        );
    }

    pub fn free(&mut self, address: u64) {
        self.call(8, self.waiting() + 50, Request::Release(Release { memory: Memory::Device, address }));
    }

    pub fn file(&self) -> Vec<u8> {
        let mut file = vec![0; HEADER_BYTES];
        file[..8].copy_from_slice(&MAGIC.to_le_bytes());
        file[Header::HasExited as usize * 8] = 1;
        for record in &self.records {
            let mut fields = Vec::new();
            record.put(&mut fields);
            if file.len() % CHUNK_BYTES + 4 + fields.len() > CHUNK_BYTES {
                file.resize(file.len().next_multiple_of(CHUNK_BYTES), 0);
            }
            file.extend((fields.len() as u32).to_le_bytes().into_iter().chain(fields));
        }
        file.resize(file.len().next_multiple_of(CHUNK_BYTES), 0);
        file
    }

    pub fn trace(&self) -> Trace {
        let folder = tempfile::tempdir().unwrap();
        read(folder.path(), &self.file()).unwrap()
    }
}

pub fn read(folder: &Path, file: &[u8]) -> Result<Trace, trace::Error> {
    std::fs::write(folder.join("a.records"), file).unwrap();
    trace::read_folder(folder)
}

pub fn looped(turns: u64, turn: impl Fn(&mut Script, u64)) -> Script {
    let mut script = Script::new();
    (1..=turns).for_each(|number| turn(&mut script, number));
    script
}
