//! Tries every type of memory from both sides, in workers that may die of it.

use std::collections::VecDeque;
use std::time::Duration;

use super::{Ending, Failure, Ticket, Worker};
use crate::backend::DeviceInfo;
use crate::labs::Faults;
use crate::labs::mapping::{Access, AccessRow, AccessTable, MemoryType, Side, Trial, Tried};
use crate::memory::MemoryKind;

/// Runs a [`Survey`] to its end.
pub fn survey_access(workers: [&Worker; 2], card: &DeviceInfo, faults: Faults) -> AccessTable {
    let mut survey = Survey::start(workers, card.clone(), faults);
    loop {
        if let Some(table) = survey.wait_for(workers, Duration::from_mins(1)) {
            return table;
        }
    }
}

/// Runs the CPU's trials in one worker while the other runs the kernels'. Both may lose their buffers.
///
/// A second round crosses the addresses of each type whose two differ.
pub struct Survey {
    card: DeviceInfo,
    faults: Faults,
    /// One worker serves both sides, because a card in exclusive mode admits one process at a time.
    is_sharing: bool,
    /// Empty during the first round.
    rows: Vec<AccessRow>,
    /// The round's trials. For each type the CPU's comes first, then the kernel's.
    pending: VecDeque<Ticket<Trial>>,
    tried: Vec<Tried>,
}

impl Survey {
    pub fn start(workers: [&Worker; 2], card: DeviceInfo, faults: Faults) -> Self {
        let mut survey = Self {
            card,
            faults,
            is_sharing: false,
            rows: Vec::new(),
            pending: VecDeque::new(),
            tried: Vec::new(),
        };
        survey.start_round(workers);
        survey
    }

    /// Gives the table once it is whole, or nothing when no answer comes within `timeout`.
    pub fn wait_for(&mut self, workers: [&Worker; 2], timeout: Duration) -> Option<AccessTable> {
        loop {
            let Some(ticket) = self.pending.front_mut() else {
                if self.finish_round() {
                    return Some(AccessTable { rows: std::mem::take(&mut self.rows), problem: None });
                }
                self.start_round(workers);
                continue;
            };
            let result = ticket.wait_for(timeout)?;
            self.pending.pop_front();
            match result {
                Ok(tried) => self.tried.push(tried),
                Err(Failure::Ended(Ending::Segfault)) => self.tried.push(Tried::only(Access::Segfault)),
                Err(failure) if self.is_sharing => return Some(self.given_up(&failure)),
                Err(_) => {
                    self.is_sharing = true;
                    self.rows.clear();
                    self.start_round(workers);
                }
            }
        }
    }

    fn start_round(&mut self, [cpu_worker, gpu_worker]: [&Worker; 2]) {
        let crossed = !self.rows.is_empty();
        let types: Vec<_> = if crossed {
            self.rows.iter().filter(|row| is_split(row)).map(|row| row.memory).collect()
        } else {
            MemoryType::every().collect()
        };
        let queue = |worker: &Worker, side, likely_fault: MemoryKind| {
            // What is likely to kill the worker goes last, so that one process serves for all the trials.
            let mut order: Vec<_> = types.iter().enumerate().collect();
            order.sort_by_key(|(_, memory)| memory.kind == likely_fault);
            let trial =
                |memory| Trial { memory, side, crossed, card_index: self.card.index, faults: self.faults };
            let mut tickets: Vec<_> =
                order.into_iter().map(|(index, &memory)| (index, worker.submit(&trial(memory)))).collect();
            tickets.sort_by_key(|&(index, _)| index);
            tickets.into_iter().map(|(_, ticket)| ticket)
        };
        let cpu = queue(cpu_worker, Side::Cpu, MemoryKind::Device);
        let gpu =
            queue(if self.is_sharing { cpu_worker } else { gpu_worker }, Side::Gpu, MemoryKind::Pageable);
        self.pending = cpu.zip(gpu).flat_map(<[_; 2]>::from).collect();
        self.tried.clear();
    }

    /// Gives whether that was the last round.
    fn finish_round(&mut self) -> bool {
        let mut tried = std::mem::take(&mut self.tried).into_iter();
        let pairs = std::iter::from_fn(|| Some([tried.next()?, tried.next()?]));
        if !self.rows.is_empty() {
            for (row, pair) in self.rows.iter_mut().filter(|row| is_split(row)).zip(pairs) {
                row.crossed = Some(pair.map(|tried| tried.access));
            }
            return true;
        }
        let row = |(memory, [cpu, gpu]): (_, [Tried; 2])| AccessRow {
            memory,
            reported_flags: gpu.reported_flags,
            addresses_equal: gpu.addresses_equal,
            cpu: cpu.access,
            gpu: gpu.access,
            crossed: None,
        };
        self.rows = MemoryType::every().zip(pairs).map(row).collect();
        false
    }

    fn given_up(&self, failure: &Failure) -> AccessTable {
        let problem = if self.card.exclusive {
            "The card admits one process at a time. `memloupe map` tries these, once this one has ended."
                .to_owned()
        } else {
            failure.to_string()
        };
        AccessTable { rows: Vec::new(), problem: Some(problem) }
    }
}

fn is_split(row: &AccessRow) -> bool {
    row.addresses_equal == Some(false)
}
