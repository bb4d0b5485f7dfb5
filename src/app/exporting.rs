//! Where an export is made: on a thread, or for a page in a Web Worker that ends with it.

use super::background::Task;
use crate::backend::{DeviceChoice, SimProfile};
use crate::export::jobs::ExportJob;
use crate::labs::{Job, LabError, Outcome};
use crate::platform::IN_BROWSER;
use crate::worker::{Failure, Target, Worker};

pub type Exporting<J> = Task<Outcome<<J as Job>::Output>>;

/// `progress` is as in [`crate::export::Progress`].
pub fn start<J: ExportJob>(
    task: &mut Exporting<J>,
    ctx: &egui::Context,
    job: J,
    mut progress: impl FnMut(f32) -> bool + Send + 'static,
) {
    if IN_BROWSER {
        let simulator = Target::local(DeviceChoice::Simulator(SimProfile::default()));
        let worker = Worker::new(Target { program: "exporter".into(), ..simulator });
        let mut ticket = worker.submit(&job);
        task.watch(ctx, move || {
            if !progress(worker.activity().and_then(|activity| activity.done).unwrap_or(0.0)) {
                return Some(Err(LabError::Cancelled));
            }
            Some(ticket.poll()?.map_err(|failure| match failure {
                Failure::Lab(error) => error,
                other => LabError::Refused(other.to_string()),
            }))
        });
    } else {
        task.start(ctx, move || Ok(job.export(&mut progress)?));
    }
}
