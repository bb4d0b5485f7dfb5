//! The job that does nothing, to learn that a worker answers.

use serde::{Deserialize, Serialize};

use super::{Context, Job, Order, Outcome};

#[derive(Serialize, Deserialize)]
pub struct Ping;

impl Job for Ping {
    const NAME: &'static str = "ping";
    const ORDER: Order = Order::InTurn;
    type State = ();
    type Progress = ();
    type Output = ();

    fn run(self, (): &mut (), _: &mut Context<'_, ()>) -> Outcome<()> {
        Ok(())
    }
}
