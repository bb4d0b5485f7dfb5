//! The unit of work that a worker runs, and the table that finds one by name.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::marker::PhantomData;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Tab;
use crate::backend::{Backend, DriverError};
use crate::msgpack;

/// A typed request that runs beside the backend, in the worker process.
pub trait Job: Listed + Serialize + DeserializeOwned + Send + 'static {
    /// Its name in the worker's protocol.
    const NAME: &'static str;
    const ORDER: Order;
    /// How long it may go without a call on its [`Context`] before the worker counts as hung.
    const PATIENCE: Duration = Duration::from_secs(30);
    /// Whether its view explains a cancelled run, so that the window may offer to cancel it.
    const IS_CANCELLABLE: bool = false;

    /// What the worker keeps between jobs. Jobs that name the same type share it; a new worker starts afresh.
    type State: Default + 'static;
    type Progress: Serialize + DeserializeOwned + Send + 'static;
    type Output: Serialize + DeserializeOwned + Send + 'static;

    fn run(self, state: &mut Self::State, cx: &mut Context<'_, Self::Progress>) -> Outcome<Self::Output>;
}

/// What [`list_jobs!`] gives a job. So one that is left out of its list, which no worker could run, does not compile.
#[diagnostic::on_unimplemented(note = "add the job to its folder's `list_jobs!`")]
pub trait Listed {
    /// The tab that it works for.
    const TAB: Option<Tab>;
}

/// Lists a folder's jobs under their tabs, and defines `register` to make them known to a worker.
macro_rules! list_jobs {
    ($($tab:expr => [$($job:ty),* $(,)?],)*) => {
        $($(impl $crate::labs::Listed for $job {
            const TAB: Option<$crate::labs::Tab> = $tab;
        })*)*

        pub const JOB_NAMES: &[&str] = &[$($(<$job as $crate::labs::Job>::NAME,)*)*];

        pub fn register(jobs: &mut $crate::labs::Registry) {
            $($(jobs.add::<$job>();)*)*
        }
    };
}

pub(crate) use list_jobs;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// It changes state, so it runs in turn even when nobody waits for the answer.
    InTurn,
    /// It only recomputes a picture: dropping its ticket takes it off the queue, or cancels it.
    NewestWins,
    /// The same, but once it proves slow it is cancelled for any other kind of job that waits, and started
    /// again afterwards. Whoever asked only sees it take longer.
    GivesWay,
}

pub type Outcome<T> = Result<T, LabError>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum LabError {
    /// The settings or the input cannot be run. A whole sentence, with the cause.
    #[error("{0}")]
    Refused(String),
    /// This device cannot do it. A whole sentence, with the remedy.
    #[error("{0}")]
    Unsupported(String),
    #[error("The driver refused a call: {0}.")]
    Driver(#[from] DriverError),
    #[error("Cancelled.")]
    Cancelled,
}

/// A running job's line to whoever asked for it.
pub trait Caller {
    fn progress(&mut self, encoded: Vec<u8>);
    /// Also tells the supervisor that the job is alive.
    fn is_cancelled(&mut self) -> bool;
    /// The share of the job that is done, from 0 to 1.
    fn advance(&mut self, _done: f32) {}
}

pub struct Context<'a, P> {
    pub backend: &'a mut dyn Backend,
    pub(super) caller: &'a mut dyn Caller,
    progress: PhantomData<P>,
}

impl<P: Serialize> Context<'_, P> {
    pub fn report(&mut self, progress: &P) {
        if let Ok(encoded) = rmp_serde::to_vec_named(progress) {
            self.caller.progress(encoded);
        }
    }

    /// Says what share of the job is done, from 0 to 1, to whoever shows a bar. It is as cheap as asking.
    pub fn advance(&mut self, done: f32) {
        self.caller.advance(done);
    }

    /// Cheap enough to ask every millisecond. Asking shows that the job has not hung.
    pub fn is_cancelled(&mut self) -> bool {
        self.caller.is_cancelled()
    }

    pub fn stop_if_cancelled(&mut self) -> Outcome<()> {
        if self.is_cancelled() { Err(LabError::Cancelled) } else { Ok(()) }
    }
}

type States = HashMap<TypeId, Box<dyn Any>>;
type Runner = fn(&[u8], &mut States, &mut dyn Backend, &mut dyn Caller) -> Outcome<Vec<u8>>;

/// Jobs by name, and the state that they keep.
#[derive(Default)]
pub struct Registry {
    runners: HashMap<&'static str, Runner>,
    states: States,
}

impl Registry {
    /// Takes the `register` of each folder whose jobs it is to run.
    pub fn of(folders: &[fn(&mut Self)]) -> Self {
        let mut jobs = Self::default();
        for register in folders {
            register(&mut jobs);
        }
        jobs
    }

    pub fn add<J: Job>(&mut self) {
        self.runners.insert(J::NAME, run_encoded::<J>);
    }

    /// Runs an encoded job and encodes its output.
    pub fn run(
        &mut self,
        name: &str,
        job: &[u8],
        backend: &mut dyn Backend,
        caller: &mut dyn Caller,
    ) -> Outcome<Vec<u8>> {
        let runner = self.runners.get(name).ok_or_else(|| garbled(name, &"no such job"))?;
        runner(job, &mut self.states, backend, caller)
    }
}

fn run_encoded<J: Job>(
    job: &[u8],
    states: &mut States,
    backend: &mut dyn Backend,
    caller: &mut dyn Caller,
) -> Outcome<Vec<u8>> {
    let job: J = msgpack::decode(job).map_err(|error| garbled(J::NAME, &error))?;
    let state = states.entry(TypeId::of::<J::State>()).or_insert_with(|| Box::new(J::State::default()));
    let state = state.downcast_mut().ok_or_else(|| garbled(J::NAME, &"its state has another type"))?;
    let output = job.run(state, &mut Context { backend, caller, progress: PhantomData })?;
    rmp_serde::to_vec_named(&output).map_err(|error| garbled(J::NAME, &error))
}

fn garbled(name: &str, cause: &dyn std::fmt::Display) -> LabError {
    LabError::Refused(format!("The worker cannot run the request {name:?}: {cause}."))
}

/// Runs a job in this process, with nobody to report to or be cancelled by: for tests and benchmarks.
pub fn run_alone<J: Job>(job: J, state: &mut J::State, backend: &mut dyn Backend) -> Outcome<J::Output> {
    struct Nobody;
    impl Caller for Nobody {
        fn progress(&mut self, _: Vec<u8>) {}
        fn is_cancelled(&mut self) -> bool {
            false
        }
    }
    job.run(state, &mut Context { backend, caller: &mut Nobody, progress: PhantomData })
}
