//! Runs one program unseen, so that the user's first long one is fast.
//!
//! A browser optimises a module's code only once it has seen it run, and then for every Web Worker on that module.

use egui::{Context, Event};

use crate::platform::browser::site;
use crate::program::{ProgramSource, RunProgram};
use crate::worker::{Ticket, Worker};

const PROGRAM: &str = include_str!("../../../assets/rehearsal.cu");

pub enum Rehearsal {
    /// For the first picture, and for a sign that someone is there.
    Waiting,
    /// In a worker of its own, which no job of the user's waits for.
    Running {
        _worker: Worker,
        ticket: Ticket<RunProgram>,
    },
    Over,
}

impl Rehearsal {
    /// Call it in each frame.
    pub fn tend(&mut self, ctx: &Context, users_worker: &Worker) {
        let is_by_hand = |event: &Event| matches!(event, Event::PointerMoved(_) | Event::Key { .. });
        let is_someone_there = ctx.input(|input| input.raw.events.iter().any(is_by_hand));
        match self {
            Self::Waiting if site::saves_data() => *self = Self::Over,
            Self::Waiting if is_someone_there && !users_worker.is_busy() => {
                let worker = users_worker.sibling(users_worker.target().clone());
                let job = RunProgram { will_step: true, ..RunProgram::new(ProgramSource::new(PROGRAM)) };
                *self = Self::Running { ticket: worker.submit(&job), _worker: worker };
            }
            // A failure is left for the user's own run to meet and report.
            Self::Running { ticket, .. } => {
                if ticket.poll().is_some() {
                    *self = Self::Over;
                }
            }
            Self::Waiting | Self::Over => {}
        }
    }
}
