//! The two threads of a race, or of a barrier that they do not both reach.

use super::ProgramReport;
use crate::memory::size;
use crate::program::{
    Absentee, Buffer, ByteSpan, Cure, Finding, Position, ProgramState, Race, SourceLine, ThreadId, Touch,
};

const WAITS: &str = "waits";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Encounter {
    /// In the order that the program means them to have.
    pub parties: [Party; 2],
    /// `None` when one thread waits at a barrier that the other does not come to.
    pub race: Option<Race>,
}

/// One thread, and what it does there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Party {
    pub thread: ThreadId,
    pub line: SourceLine,
    /// `writes`.
    pub verb: &'static str,
    /// `s[16]`, or empty.
    pub element: String,
}

impl Party {
    fn new(thread: ThreadId, line: SourceLine, verb: &'static str, element: &str) -> Self {
        Self { thread, line, verb, element: element.to_owned() }
    }

    pub fn is_waiting(&self) -> bool {
        self.verb == WAITS
    }

    /// `writes s[16]`.
    pub fn action(&self) -> String {
        format!("{} {}", self.verb, self.element).trim_end().to_owned()
    }
}

impl Encounter {
    fn of_race(race: Race, element: &str) -> Self {
        let parties = race.accesses.map(|access| {
            let verb = match access.touch {
                Touch::Read => "reads",
                Touch::Write => "writes",
                Touch::Atomic => "atomically changes",
            };
            Party::new(access.thread, access.line, verb, element)
        });
        Self { parties, race: Some(race) }
    }

    fn of_divergence(finding: &Finding) -> Option<Self> {
        let Absentee { thread, line, is_waiting } = finding.absentee?;
        let waiting = Party::new(finding.thread?, finding.line, WAITS, "");
        let absent = Party::new(thread, line, if is_waiting { WAITS } else { "goes on" }, "");
        Some(Self { parties: [waiting, absent], race: None })
    }

    pub fn crosses_blocks(&self) -> bool {
        self.parties[0].thread.block != self.parties[1].thread.block
    }

    /// What would put it right, in a few words. Names are between backticks.
    pub fn cure_words(&self) -> &'static str {
        match self.race.map(|race| race.cure) {
            None => "one place where both wait",
            Some(Cure::Barrier) => "`__syncthreads()`",
            Some(Cure::WarpBarrier) => "`__syncwarp()`",
            Some(Cure::Fence) => "`__threadfence()`",
            Some(Cure::SecondLaunch) => "a second launch",
            Some(Cure::Atomic) => "one atomic call",
            Some(Cure::SecondBuffer) => "write to a second buffer",
            Some(Cure::OneWriter) => "one writer for each element",
        }
    }
}

impl ProgramReport {
    /// That of the finding in focus, wherever the moment is.
    pub fn encounter(&self) -> Option<Encounter> {
        let finding = self.focused_finding()?;
        match finding.race {
            Some(race) => Some(Encounter::of_race(race, &self.contested_element(finding))),
            None => Encounter::of_divergence(finding),
        }
    }

    /// The same, while the moment lies within its launch or just after it.
    pub fn shown_encounter(&self) -> Option<Encounter> {
        let launch = self.focused_finding()?.thread?.call;
        let is_near = match self.moment.at {
            Position::Thread(at) => at.thread.call == launch,
            Position::Host(step) => step == self.run.telling_step(self.finding),
        };
        self.encounter().filter(|_| is_near)
    }

    /// The finding whose bytes are outlined. Those of a race stay so while its threads are followed.
    pub fn outlined_finding(&self) -> Option<&Finding> {
        self.shown_finding().or_else(|| self.shown_encounter().and(self.focused_finding()))
    }

    fn contested_element(&self, finding: &Finding) -> String {
        let named = finding
            .bytes
            .and_then(|span| Some(element_name(&self.moment.state, self.moment.buffer(span.buffer)?, span)));
        named.unwrap_or_else(|| "the same bytes".to_owned())
    }
}

/// `s[16]`, `tile[2][5]`, or an offset where the buffer has no such index. A long name is cut.
pub fn element_name(state: &ProgramState, buffer: &Buffer, span: ByteSpan) -> String {
    const LONGEST_NAME_CHARS: usize = 14;
    let offset = span.clamped(buffer.bytes).start;
    let element_bytes = buffer.element_bytes.max(1);
    let mut name: String = buffer.name.chars().take(LONGEST_NAME_CHARS).collect();
    if name.len() < buffer.name.len() {
        name.push('…');
    }
    if name.is_empty() || buffer.element.is_none() {
        return format!("byte {}", size::count(offset));
    }
    if let Some(lengths) = declared_lengths(state, buffer) {
        let mut step = buffer.bytes;
        for length in lengths {
            step /= length;
            name = format!("{name}[{}]", offset / step % length);
        }
        return name;
    }
    match buffer.rows.filter(|rows| rows.pitch_bytes > 0) {
        Some(rows) => {
            let row = offset / rows.pitch_bytes;
            let column = offset % rows.pitch_bytes / element_bytes;
            format!("{name}, row {row}, column {column}")
        }
        None => format!("{name}[{}]", offset / element_bytes),
    }
}

/// `[4, 8]` for a variable of type `int[4][8]`, and none for one that is no array.
fn declared_lengths(state: &ProgramState, buffer: &Buffer) -> Option<Vec<u64>> {
    let mut variables = state.frames.iter().flat_map(|frame| &frame.variables).chain(&state.globals);
    let type_name = &variables.find(|variable| variable.buffer == Some(buffer.id))?.type_name;
    let lengths = type_name.split('[').skip(1).map(|rest| rest.strip_suffix(']')?.parse().ok());
    let lengths: Vec<u64> = lengths.collect::<Option<_>>()?;
    let count = lengths.iter().try_fold(1_u64, |count, &length| count.checked_mul(length))?;
    (1..=buffer.bytes).contains(&count).then_some(lengths)
}
