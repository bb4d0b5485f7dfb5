//! Everything that a picture of one moment needs, gathered in one job.

use serde::{Deserialize, Serialize};

use super::lockstep::Recording;
use super::{
    AccessChoice, Buffer, BufferBytes, BufferId, Bytes, Cell, Closeup, Code, Datum, Ending, Examine,
    FindStep, Finding, FollowThread, Home, Inspect, Overview, Position, ProgramSource, ProgramState, Run,
    RunProgram, Session, SourceLine, Target, ThreadId, ThreadStep, Wish,
};
use crate::backend::DeviceInfo;
use crate::labs::{Context, Faults, Job, LabError, Order, Outcome};
use crate::memory::size::MIB;

const MOST_PREVIEWS: usize = 128;
/// What the buffers kept with a scene may take together.
const KEPT_BYTES: u64 = 16 * MIB;

/// A buffer at a glance.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preview {
    pub buffer: BufferId,
    /// The bytes that one row of the buffer takes: its pitch, or where it is folded.
    pub row_bytes: u64,
    pub columns: u32,
    /// Row by row.
    pub cells: Vec<Cell>,
    /// The buffer's first bytes, as far as they were written.
    #[serde(with = "serde_bytes")]
    pub head: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Moment {
    pub at: Position,
    pub state: ProgramState,
    pub previews: Vec<Preview>,
    /// The buffers that can be opened without asking the worker.
    pub bytes: Vec<BufferBytes>,
}

impl Default for Moment {
    fn default() -> Self {
        Self { at: Position::END, state: ProgramState::default(), previews: Vec::new(), bytes: Vec::new() }
    }
}

impl Moment {
    pub fn buffer(&self, id: BufferId) -> Option<&Buffer> {
        self.state.buffers.iter().find(|buffer| buffer.id == id)
    }

    pub fn preview(&self, id: BufferId) -> Option<&Preview> {
        self.previews.iter().find(|preview| preview.buffer == id)
    }

    pub fn bytes_of(&self, id: BufferId) -> Option<&BufferBytes> {
        self.bytes.iter().find(|bytes| bytes.buffer == id)
    }

    pub fn thread(&self) -> Option<ThreadStep> {
        match self.at {
            Position::Host(_) => None,
            Position::Thread(step) => Some(step),
        }
    }
}

impl Run {
    /// The finding to show first: one with the code asked for, or else the first that is more than a leak.
    pub fn leading_finding(&self, code: Option<Code>) -> Option<usize> {
        let first = |is_wanted: &dyn Fn(&Finding) -> bool| self.findings.iter().position(is_wanted);
        first(&|finding| Some(finding.code) == code).or_else(|| first(&|finding| finding.code != Code::Leak))
    }

    /// The moment whose picture tells most: just after a finding, or else before the closing releases.
    pub fn telling_position(&self, finding: Option<usize>) -> Position {
        let within_kernel = finding.and_then(|index| self.findings.get(index)?.within_kernel());
        within_kernel.map_or_else(|| Position::Host(self.telling_step(finding)), Position::Thread)
    }

    /// The host's step that comes nearest to it.
    pub fn telling_step(&self, finding: Option<usize>) -> u64 {
        let end = self.timeline.count;
        match finding.and_then(|index| self.findings.get(index)) {
            // The damage shows only in the caller, where the pointer is missed.
            Some(finding) if finding.code == Code::LostAllocation && self.has_crashed() => end,
            Some(finding) if finding.code == Code::Leak => end,
            Some(finding) => finding.step.saturating_add(1).min(end),
            None if self.has_crashed() || self.problem().is_some() => end,
            None => {
                let releases = |name: &str| {
                    ["Free", "Destroy", "Unregister", "Reset"].iter().any(|word| name.contains(word))
                };
                let closing = self.calls.iter().rev().take_while(|call| releases(&call.name)).last();
                closing.map_or(end, |call| call.step)
            }
        }
    }

    /// The buffer that a race is about, whose bytes are shown at once.
    pub fn contested_buffer(&self, finding: Option<usize>) -> Option<BufferId> {
        let finding = self.findings.get(finding?)?;
        finding.race.and(finding.bytes).map(|bytes| bytes.buffer)
    }

    fn has_crashed(&self) -> bool {
        matches!(self.ending, Ending::Crashed { .. })
    }
}

/// One moment, with a preview of each buffer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Look {
    pub source: ProgramSource,
    pub at: Position,
    /// The buffer whose bytes are wanted.
    pub open: Option<BufferId>,
    /// Also brings the bytes of the other buffers, as far as they are small.
    pub keeps_bytes: bool,
}

impl Job for Look {
    const NAME: &'static str = "program.look";
    const ORDER: Order = Order::NewestWins;
    type State = Session;
    type Progress = ();
    type Output = Moment;

    fn run(self, session: &mut Session, cx: &mut Context<'_, ()>) -> Outcome<Moment> {
        let mut state = Inspect { source: self.source.clone(), at: self.at }.run(session, cx)?;
        name_after_pointers(&mut state);
        let mut previews = Vec::new();
        let mut bytes = Vec::new();
        let mut kept_bytes = 0;
        let is_live = |buffer: &&Buffer| buffer.freed_on_line.is_none() && buffer.bytes > 0;
        for buffer in state.buffers.iter().filter(is_live) {
            cx.stop_if_cancelled()?;
            if previews.len() < MOST_PREVIEWS {
                previews.push(self.preview(buffer, session, cx)?);
            }
            let is_kept =
                self.keeps_bytes && buffer.home != Home::Literal && kept_bytes + buffer.bytes <= KEPT_BYTES;
            kept_bytes += if is_kept { buffer.bytes } else { 0 };
            if (is_kept || self.open == Some(buffer.id))
                && let Some(geometry) = buffer.geometry(&state.buffers)
            {
                bytes.push(BufferBytes::read(&self.source, self.at, buffer, geometry, is_kept, session, cx)?);
            }
        }
        Ok(Moment { at: self.at, state, previews, bytes })
    }
}

/// An allocation that no expression named, such as a `cudaPitchedPtr`'s, takes the name of a pointer to it.
fn name_after_pointers(state: &mut ProgramState) {
    fn points_to(datum: &Datum, id: BufferId) -> bool {
        match datum {
            Datum::Pointer(pointer) => pointer.target == Target::Buffer { buffer: id, offset: 0 },
            Datum::Parts(parts) => parts.iter().any(|part| points_to(&part.value, id)),
            Datum::Unset | Datum::Text(_) => false,
        }
    }
    for buffer in
        state.buffers.iter_mut().filter(|buffer| buffer.name.is_empty() && !buffer.allocator.is_empty())
    {
        let mut variables = state.frames.iter().flat_map(|frame| &frame.variables).chain(&state.globals);
        if let Some(variable) = variables.find(|variable| points_to(&variable.value, buffer.id)) {
            buffer.name.clone_from(&variable.name);
        }
    }
}

impl Look {
    fn preview(&self, buffer: &Buffer, session: &mut Session, cx: &mut Context<'_, ()>) -> Outcome<Preview> {
        const COLUMNS: u64 = 32;
        const MOST_ROWS: u64 = 16;
        let source = self.source.clone();
        let at = self.at;
        let id = buffer.id;
        let element_bytes = buffer.element_bytes.max(1);
        let elements = buffer.bytes.div_ceil(element_bytes);
        let cells_each = element_bytes / buffer.cell_type().bytes();
        let in_row = (COLUMNS / cells_each.max(1)).min(elements);
        let (row_bytes, columns) = match buffer.rows {
            None if !buffer.shown_fields().is_empty() && elements <= MOST_ROWS * in_row => {
                (in_row * element_bytes, in_row * cells_each)
            }
            Some(rows) if rows.pitch_bytes > 0 => {
                (rows.pitch_bytes, rows.pitch_bytes.div_ceil(element_bytes).min(2 * COLUMNS))
            }
            _ => {
                let columns = elements.min(COLUMNS);
                (elements.div_ceil(4 * COLUMNS) * columns * element_bytes, columns)
            }
        };
        let columns = columns as u32;
        let rows = buffer.bytes.div_ceil(row_bytes).min(MOST_ROWS) as u32;
        let cells =
            Overview { source: source.clone(), at, buffer: id, row_bytes, columns, rows }.run(session, cx)?;
        let mut head = Bytes { source, at, buffer: id, offset: 0, bytes: 64 }.run(session, cx)?;
        if let Some(gap) = head.writers.iter().find(|writer| writer.state != super::ByteState::Written) {
            head.bytes.truncate(gap.offset as usize);
        }
        Ok(Preview { buffer: id, row_bytes, columns, cells, head: head.bytes })
    }
}

/// Runs a program and looks at its most telling moment, so that a picture never mixes two runs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RunAndLook {
    pub source: ProgramSource,
    /// The kind of finding to show, if there is one.
    pub code: Option<Code>,
    /// Another moment than the most telling.
    pub at: Option<Position>,
    pub open: Option<BufferId>,
    pub wish: Wish,
    pub faults: Faults,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Seen {
    pub source: ProgramSource,
    pub run: Run,
    pub moment: Moment,
    /// The choice that met the wish, and what it gave.
    pub closeup: Option<(AccessChoice, Closeup)>,
    pub device: DeviceInfo,
    /// Set when the run faulted the card, which ends this worker, or tried to, which a spare one does.
    pub handover: Option<Adopt>,
}

/// Gives a new worker the run that another one made, so that stepping faults no card again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Adopt {
    source: ProgramSource,
    recording: Recording,
}

impl Job for Adopt {
    const NAME: &'static str = "program.adopt";
    const ORDER: Order = Order::InTurn;
    type State = Session;
    type Progress = ();
    type Output = ();

    fn run(self, session: &mut Session, cx: &mut Context<'_, ()>) -> Outcome<()> {
        session.adopt(self.source, self.recording, cx)
    }
}

impl Job for RunAndLook {
    const NAME: &'static str = "program.run-and-look";
    const ORDER: Order = Order::NewestWins;
    type State = Session;
    type Progress = ();
    type Output = Seen;

    fn run(self, session: &mut Session, cx: &mut Context<'_, ()>) -> Outcome<Seen> {
        let Self { source, code, at, open, wish, faults } = self;
        let run = RunProgram { source: source.clone(), faults, will_step: true }.run(session, cx)?;
        let finding = run.leading_finding(code);
        let open = run.contested_buffer(finding).filter(|_| at.is_none()).or(open);
        let at = at.unwrap_or_else(|| run.telling_position(finding));
        let moment = match run.ending {
            Ending::Refused(_) => Moment::default(),
            _ => Look { source: source.clone(), at, open, keeps_bytes: false }.run(session, cx)?,
        };
        let mut closeup = None;
        for choice in wish.choices(&run, finding).into_iter().filter(|_| !run.line_costs.is_empty()) {
            match (Examine { source: source.clone(), choice: choice.clone() }).run(session, cx) {
                Ok(found) => {
                    closeup = Some((choice, found));
                    break;
                }
                Err(LabError::Refused(_)) => {}
                Err(other) => return Err(other),
            }
        }
        let is_handed_over = faults == Faults::Try || cx.backend.sticky_error().is_some();
        let recording = is_handed_over.then(|| session.recording()).flatten();
        let handover = recording.map(|recording| Adopt { source: source.clone(), recording });
        Ok(Seen { source, run, moment, closeup, device: cx.backend.info().clone(), handover })
    }
}

/// The next time that a line is reached, by the host or else by one of `threads`; past the last, the first.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SeekLine {
    pub source: ProgramSource,
    pub line: SourceLine,
    pub from: Position,
    /// The step of the host at `from`.
    pub host_step: u64,
    pub threads: Vec<ThreadId>,
}

impl Job for SeekLine {
    const NAME: &'static str = "program.seek-line";
    const ORDER: Order = Order::NewestWins;
    type State = Session;
    type Progress = ();
    type Output = Option<Position>;

    fn run(self, session: &mut Session, cx: &mut Context<'_, ()>) -> Outcome<Option<Position>> {
        let Self { source, line, from, host_step, threads } = self;
        if let Position::Thread(from) = from
            && let Some(position) = seek_in_thread(&source, from.thread, line, Some(from.step), session, cx)?
        {
            return Ok(Some(position));
        }
        for after in [host_step, 0] {
            if let Some(step) = (FindStep { source: source.clone(), line, after }).run(session, cx)? {
                return Ok(Some(Position::Host(step)));
            }
        }
        if (Inspect { source: source.clone(), at: Position::Host(0) }).run(session, cx)?.line == line {
            return Ok(Some(Position::Host(0)));
        }
        for thread in threads {
            if let Some(position) = seek_in_thread(&source, thread, line, None, session, cx)? {
                return Ok(Some(position));
            }
        }
        Ok(None)
    }
}

fn seek_in_thread(
    source: &ProgramSource,
    thread: ThreadId,
    line: SourceLine,
    after: Option<u64>,
    session: &mut Session,
    cx: &mut Context<'_, ()>,
) -> Outcome<Option<Position>> {
    let timeline = FollowThread { source: source.clone(), thread }.run(session, cx)?;
    let steps = || (0..).zip(&timeline.steps).filter(|(_, step)| step.line == line).map(|(index, _)| index);
    let step = steps().find(|&index| Some(index) > after).or_else(|| steps().next());
    Ok(step.map(|step| Position::Thread(ThreadStep { thread, step })))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::SimProfile;
    use crate::backend::sim::Simulator;
    use crate::labs::run_alone;

    #[test]
    fn a_flat_copy_of_a_pitched_image_is_folded_at_the_images_width() {
        let source = ProgramSource::new(
            "int main() { char *v, *flat = new char[300]; size_t pitch; cudaMallocPitch(&v, &pitch, 100, 3); }",
        );
        let look = Look { source, at: Position::END, open: None, keeps_bytes: true };
        let moment = run_alone(look, &mut Session::default(), &mut Simulator::default()).unwrap();
        let flat = moment.state.buffers.iter().find(|buffer| buffer.bytes == 300).unwrap();
        assert_eq!(moment.bytes_of(flat.id).unwrap().contents.geometry.width(), 100);
    }

    #[test]
    fn an_adopted_run_keeps_the_first_backends_answers() {
        let source =
            ProgramSource::new("int main() { char *p; size_t pitch; cudaMallocPitch(&p, &pitch, 100, 2); }");
        let look = Look { source: source.clone(), at: Position::END, open: None, keeps_bytes: false };
        let (mut first, mut second) = (Session::default(), Session::default());
        let original = run_alone(look.clone(), &mut first, &mut Simulator::default()).unwrap();

        let other = &mut Simulator::new(SimProfile { pitch_alignment: 128, ..SimProfile::default() });
        run_alone(Adopt { source, recording: first.recording().unwrap() }, &mut second, other).unwrap();
        assert_eq!(run_alone(look.clone(), &mut second, other).unwrap(), original);
        assert_ne!(run_alone(look, &mut Session::default(), other).unwrap(), original);
    }
}
