//! Starts a machine on a compiled program, and keeps it going.

use std::rc::Rc;
use std::sync::Arc;

use super::ProgramSource;
use super::checkpoints::Checkpoints;
use crate::diagnosis::Diagnosis;
use crate::labs::{LabError, Outcome};
use crate::language::code::Program;
use crate::ledger::{Declarations, Device};
use crate::machine::{Driver, Halt, Machine, Options};

pub fn start(
    program: Rc<Program>,
    declarations: Arc<Declarations>,
    device: Device,
    source: &ProgramSource,
) -> Machine {
    let inputs = source.inputs.iter().map(|input| (input.path.clone(), input.bytes.clone())).collect();
    let options = Options { inputs, arguments: source.arguments.clone(), max_steps: source.max_steps };
    Machine::new(program, declarations, Rc::new(device), options, Box::new(Diagnosis::default()))
}

/// Runs through the machine's rests, with a checkpoint at each if any are kept.
pub fn run_on(
    machine: &mut Machine,
    driver: &mut dyn Driver,
    mut checkpoints: Option<&mut Checkpoints>,
) -> Outcome<Halt> {
    loop {
        match (machine.run(driver), &mut checkpoints) {
            (Halt::Rest, Some(checkpoints)) => checkpoints.add(machine),
            (Halt::Rest, None) => {}
            (Halt::Cancelled, _) => return Err(LabError::Cancelled),
            (halt, _) => return Ok(halt),
        }
    }
}
