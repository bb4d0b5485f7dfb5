//! Runs compiled code: the host a statement at a time, and kernels a warp at a time.
//!
//! It knows which buffer each pointer came from and who last wrote each byte. It keeps the ledger, and announces
//! what happens to an [`Observer`], whose answers change only tags. A run depends on nothing but its program, its
//! options and its driver's answers, and a copy of the machine is a checkpoint.
//!
//! The usual instruction is carried out by `host::quick` or `kernel::quick`. The rest come to [`Machine::operate`].
#![cfg_attr(
    not(debug_assertions),
    expect(
        clippy::inline_always,
        reason = "the quick paths must be one function, for its vector instructions"
    )
)]

mod access;
mod builtin;
mod calls;
mod control;
mod cost;
mod driver;
mod evidence;
mod file_system;
mod habit;
mod halt;
mod host;
mod kernel;
mod lanes;
pub mod limits;
mod managed;
mod memory;
mod naming;
mod objects;
mod operate;
mod plain;
mod race;
mod record;
mod run_kernel;
mod slice;
mod stack;
mod steps;
mod tags;
mod variables;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

pub use builtin::Output;
pub use control::{Goal, LoopTest, Statement};
pub use driver::{CardWork, Doubt, Driver, Model, Patch, Question, Ran};
pub use file_system::{FailedOpen, FileSystem, STANDARD_INPUT};
pub use halt::Halt;
pub use kernel::{Sampled, traffic};
pub use memory::{Mark, Memory, Storage, stored_pointers};
pub use plain::bit_field;
pub use stack::Frame;
pub use variables::{FrameView, ReturnedFrame};

use crate::backend;
use crate::language::Problem;
use crate::language::code::{Constant, History, Op, Program};
use crate::ledger::event::{Death, Died, Event, Exited, Observer};
use crate::ledger::traffic::Traffic;
use crate::ledger::{
    BufferId, Cause, Declarations, Device, Ledger, Remark, Sort, Span, StreamId, Tag, ThreadId, Value,
};
use builtin::{BuiltIn, Process};
use control::Control;
use evidence::Witness;
use halt::{Result, Stop};
use host::{Code, Host};
use kernel::{Grid, Meeting, Threads};
use stack::{FUNCTIONS_ADDRESS, Stack};

/// How a program is to be run.
#[derive(Clone, Default)]
pub struct Options {
    /// What `main` finds in `argv` after the program's name.
    pub arguments: Vec<String>,
    /// The files that it can read, by path.
    pub inputs: Vec<(String, Arc<[u8]>)>,
    /// Replaces [`limits::STEPS`].
    pub max_steps: Option<u64>,
}

struct Listener(Box<dyn Observer>);

impl Clone for Listener {
    fn clone(&self) -> Self {
        Self(self.0.duplicate())
    }
}

#[derive(Clone)]
pub struct Machine {
    pub program: Rc<Program>,
    pub ledger: Ledger,
    pub memory: Memory,
    pub output: Output,
    pub files: FileSystem,
    /// Remarks on how the program was run.
    pub notes: Vec<Remark>,
    /// The last frames of functions that lost an allocation.
    pub returned: Vec<ReturnedFrame>,
    pub sampled: Option<Sampled>,
    /// The routines of the kernels that the program has tried to launch.
    pub launched: BTreeSet<usize>,
    /// What the listed launches asked of memory, by their index among the calls.
    pub traffic: Rc<BTreeMap<u64, Rc<[Traffic]>>>,
    host: Host,
    naming: naming::Naming,
    /// The kernel that is running, while the host waits in its launch.
    grid: Option<Box<Grid>>,
    threads: Threads,
    /// Set only in a replay that records requests.
    recorder: Option<Rc<std::cell::RefCell<traffic::Recorder>>>,
    device_work: u64,
    control: Control,
    process: Process,
    listener: Listener,
    /// How many requests the driver has had.
    requests: usize,
    /// Each routine's registers on entry.
    entry_registers: Rc<[Vec<Value>]>,
    /// What each site calls.
    built_ins: Rc<[Option<BuiltIn>]>,
    meetings: Rc<[Option<Meeting>]>,
}

impl Machine {
    pub fn new(
        program: Rc<Program>,
        declarations: Arc<Declarations>,
        device: Rc<Device>,
        options: Options,
        observer: Box<dyn Observer>,
    ) -> Self {
        let mut ledger = Ledger::new(declarations, device);
        let mut memory = Memory::new();
        variables::add_globals(&program, &mut ledger, &mut memory);
        let entry_registers = program.routines.iter().map(|routine| {
            let unset = |local| plain::unset(routine, local);
            let mut registers: Vec<Value> = (0..routine.locals.len()).map(unset).collect();
            registers.resize(routine.first_constant, Value::ZERO);
            registers.extend(routine.constants.iter().map(|constant| constant_value(*constant, &ledger)));
            registers
        });
        let entry_registers: Rc<[Vec<Value>]> = entry_registers.collect();
        Self {
            host: Host::new(entry_registers[0].clone()),
            entry_registers,
            naming: naming::Naming::default(),
            built_ins: program.sites.iter().map(|site| builtin::named(&site.name)).collect(),
            meetings: program.sites.iter().map(|site| Meeting::named(&site.name)).collect(),
            program,
            ledger,
            memory,
            output: Output::default(),
            files: FileSystem::new(&options.inputs),
            notes: Vec::new(),
            returned: Vec::new(),
            sampled: None,
            launched: BTreeSet::new(),
            traffic: Rc::default(),
            grid: None,
            threads: Threads::default(),
            recorder: None,
            device_work: 0,
            control: Control::new(options.max_steps),
            process: Process::new(options.arguments),
            listener: Listener(observer),
            requests: 0,
        }
    }

    /// Runs until the program ends, pauses, rests or cannot go on.
    pub fn run(&mut self, driver: &mut dyn Driver) -> Halt {
        let Err(stop) = self.run_host(driver);
        match *stop {
            Halt::Exit(status) => _ = self.announce(&Exited { status: status & 0xff }),
            Halt::Problem(_) => builtin::break_off_launch(self),
            _ => {}
        }
        *stop
    }

    fn run_host(&mut self, driver: &mut dyn Driver) -> Result<std::convert::Infallible> {
        let program = Rc::clone(&self.program);
        let entry_registers = Rc::clone(&self.entry_registers);
        loop {
            if self.grid.is_some() {
                builtin::go_on_with_launch(self, driver)?;
                self.check_work()?;
            }
            let code = Code { program: &program, entry_registers: &entry_registers };
            let instruction = host::quick::run(code, &mut self.host, &mut self.memory);
            match instruction.op {
                Op::Step => self.begin_host_statement(instruction.span, driver)?,
                Op::Tick => self.poll(driver)?,
                Op::Call => self.enter_on_host(instruction)?,
                Op::Return => self.leave_on_host(instruction)?,
                Op::JumpIf(_) | Op::JumpCompare(..) => {
                    self.host.work += cost::SLOW_INSTRUCTION;
                    if self.takes_jump(instruction)? {
                        self.host.stack.frame.next = instruction.d as usize;
                    }
                }
                _ => {
                    // A store also comes here to copy a checkpoint's page, which must cost the same as not to.
                    self.host.work +=
                        if matches!(instruction.op, Op::Store(..)) { 0 } else { cost::SLOW_INSTRUCTION };
                    if let Some(result) = self.operate(instruction, driver)? {
                        self.host.registers[self.host.stack.frame.base + instruction.a as usize] = result;
                    }
                    self.check_work()?;
                }
            }
        }
    }

    pub fn observer(&self) -> &dyn Observer {
        &*self.listener.0
    }

    fn announce<'a>(&mut self, event: impl Into<Event<'a>>) -> Option<Cause> {
        self.charge(cost::EVENT);
        self.name_after_callers();
        let Self { program, ledger, memory, host, grid, threads, listener, .. } = self;
        let mut witness = Witness { program, ledger, memory, host, grid: grid.as_deref(), threads };
        listener.0.hear(event.into(), ledger, &mut witness)
    }

    #[inline]
    pub fn on_device(&self) -> bool {
        self.grid.is_some()
    }

    /// That of the host, or of the lanes that are running.
    #[inline]
    fn stack(&self) -> &Stack {
        self.grid.as_ref().map_or(&self.host.stack, |grid| &grid.warp().path.stack)
    }

    /// The place that is running; within the library, the one that called it.
    pub fn span(&self) -> Span {
        self.stack().span(&self.program)
    }

    /// How many statements the host has begun.
    pub fn host_steps(&self) -> u64 {
        self.host.steps
    }

    /// How many statements the attended GPU thread has begun.
    pub fn thread_steps(&self) -> Option<u64> {
        self.grid.as_ref().map(|grid| grid.warp().steps.of(grid.lane))
    }

    /// The stream of the running kernel.
    pub fn stream(&self) -> Option<StreamId> {
        self.grid.as_ref().map(|grid| grid.launch.stream)
    }

    /// The thread behind a byte's mark; `None` is the host.
    pub fn thread_of(&self, writer: u32) -> Option<ThreadId> {
        self.threads.thread(writer)
    }

    /// The variable, such as a `std::vector`, whose elements a buffer holds.
    pub fn container_of(&self, id: BufferId) -> Option<BufferId> {
        evidence::container_of(&self.program, &self.ledger, &self.memory, &self.host, id)
    }

    fn routine_at(&self, pointer: Value) -> Option<usize> {
        stack::routine_at(&self.program, pointer)
    }

    fn keep_traffic(&mut self, call: u64, traffic: Vec<Traffic>) {
        if call < Ledger::LISTED_CALLS as u64 {
            Rc::make_mut(&mut self.traffic).insert(call, traffic.into());
        }
    }

    fn note(&mut self, message: &str) {
        Remark { span: self.span().written(), message: message.to_owned() }.add_to(&mut self.notes);
    }

    fn problem<T>(&self, message: impl Into<String>) -> Result<T> {
        Halt::Problem(Problem::new(self.span(), message)).now()
    }

    fn past_limit<T>(&self, message: impl Into<String>) -> Result<T> {
        // Between two blocks no statement of the kernel is running.
        let span = self.span().written().unwrap_or_else(|| self.host.stack.span(&self.program));
        Halt::Problem(Problem::limit(span, message)).now()
    }

    /// Ends the process on the host, and the kernel on the device.
    fn die<T>(&mut self, death: Death, cause: Option<Cause>) -> Result<T> {
        let cause = self.announce(&Died { death: death.clone(), cause }).or(cause);
        let error = match death {
            _ if !self.on_device() => return Halt::Crash(death).now(),
            Death::FailedAssertion => backend::DriverError::ASSERT,
            Death::SegmentationFault => backend::DriverError::ILLEGAL_ADDRESS,
            _ => backend::DriverError::LAUNCH_FAILED,
        };
        Halt::Fault(error, cause).now()
    }

    fn ask(
        &mut self,
        driver: &mut dyn Driver,
        mut question: impl FnMut(&mut dyn backend::Backend) -> backend::Result<[u64; 2]>,
    ) -> backend::Result<[u64; 2]> {
        self.requests += 1;
        driver.ask(self.requests - 1, &mut question)
    }

    fn tell(
        &mut self,
        driver: &mut dyn Driver,
        order: impl Fn(&mut dyn backend::Backend) -> backend::Result<()>,
    ) -> backend::Result<()> {
        self.ask(driver, |backend| order(backend).map(|()| [0; 2])).map(drop)
    }

    /// Does on the card what the model does, if there is a card.
    fn mirror(&mut self, driver: &mut dyn Driver, work: &CardWork<'_>) -> backend::Result<()> {
        // After a fault the card refuses everything, and the model's account of that stands.
        if !self.ledger.device.is_card() || self.ledger.fault.is_some() {
            return Ok(());
        }
        self.requests += 1;
        let model =
            Model { program: &self.program, ledger: &self.ledger, memory: &self.memory, span: self.span() };
        let (result, patches) = driver.mirror(self.requests - 1, work, model);
        for patch in patches {
            let (storage, usage) = self.memory.storage(patch.buffer);
            storage.write(patch.offset, &patch.bytes, usage);
        }
        result
    }
}

fn constant_value(constant: Constant, ledger: &Ledger) -> Value {
    match constant {
        Constant::Number(bits, History::Plain) => Value::plain(bits),
        Constant::Number(bits, History::Bytes) => Value { bits, tag: Tag::new(Sort::Bytes, 0) },
        Constant::Number(bits, History::Wrapped(span)) => Value { bits, tag: Tag::wrapped_at(span) },
        Constant::GlobalAddress(index) => ledger[BufferId(index as u32)].pointer(BufferId(index as u32)),
        Constant::Coordinate(_) => Value::ZERO,
        Constant::Function(index) => Value::plain(FUNCTIONS_ADDRESS + index as u64),
    }
}
