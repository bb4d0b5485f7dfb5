//! `memloupe map`: buffers of each kind, their two addresses, and who may touch them.

use std::ops::Range;
use std::process::ExitCode;

use super::args::FaultOption;
use super::session::Session;
use super::{Error, Options, Result, output, values};
use crate::labs::mapping::{Arrange, MemoryType, Settings, VALUE_COUNT, source};
use crate::memory::{HostFlags, MemoryKind, size};
use crate::report::Snapshot;
use crate::report::mapping::{MappingReport, Picture};
use crate::worker::survey_access;

#[derive(clap::Args)]
pub struct Args {
    /// Each buffer's size; repeat it for several
    #[arg(long, default_value = "1MiB", value_parser = size::parse, allow_hyphen_values = true)]
    size: Vec<u64>,

    /// The kinds to allocate, separated by commas [default: all]
    #[arg(long, value_delimiter = ',', value_parser = values::memory_kind(MemoryType::KINDS))]
    kind: Vec<MemoryKind>,

    /// The flags for each kind that takes them, separated by commas [default: every set in turn]
    #[arg(long, value_delimiter = ',', value_parser = ["none", "mapped", "portable", "write-combined"])]
    flags: Vec<String>,

    /// Register only this part of each registered buffer, as in 4k:64k
    #[arg(long, value_name = "OFFSET:SIZE", value_parser = parse_range, allow_hyphen_values = true)]
    range: Option<Range<u64>>,

    /// An offset to carry through both addresses [default: 256, or the last byte]
    #[arg(long, value_parser = size::parse_offset, allow_hyphen_values = true)]
    offset: Option<u64>,

    /// The buffer to describe and to share with a kernel [default: the first pinned one]
    #[arg(long, value_name = "NAME")]
    select: Option<String>,

    /// Up to 16 integers for the CPU to write, separated by commas
    #[arg(long, value_delimiter = ',', allow_hyphen_values = true)]
    values: Vec<i32>,

    /// What the headline and the exported figure show
    #[arg(long, value_enum, default_value_t, help_heading = "Output")]
    picture: Picture,

    /// Print the same as a CUDA program instead
    #[arg(long, conflicts_with = "json", help_heading = "Output")]
    cuda: bool,

    #[command(flatten)]
    fault: FaultOption,
}

fn parse_range(text: &str) -> std::result::Result<Range<u64>, String> {
    let (offset, bytes) = text.split_once(':').ok_or("write it as OFFSET:SIZE, such as 4k:64k")?;
    let offset = size::parse_offset(offset).map_err(|error| format!("the offset: {error}"))?;
    let bytes = size::parse(bytes).map_err(|error| format!("the size: {error}"))?;
    Ok(offset..offset.checked_add(bytes).ok_or("its end does not fit in 64 bits")?)
}

impl Args {
    fn types(&self) -> Result<Vec<MemoryType>> {
        let kinds = if self.kind.is_empty() { &MemoryType::KINDS[..] } else { &self.kind };
        if self.range.is_some() && !kinds.contains(&MemoryKind::Registered) {
            return Err(Error::Input("--range applies only to the kind `registered`.".to_owned()));
        }
        if self.flags.is_empty() {
            return Ok(kinds.iter().flat_map(|&kind| MemoryType::every_of(kind)).collect());
        }
        let mut flags = HostFlags::NONE;
        for (flag, name) in
            HostFlags::NAMED.into_iter().filter(|(_, name)| self.flags.iter().any(|f| f == name))
        {
            let takes = |kind: &MemoryKind| MemoryType::flags_taken(*kind).contains(flag);
            if !kinds.iter().any(takes) {
                let names: Vec<_> = MemoryKind::ALL.into_iter().filter(takes).map(MemoryKind::name).collect();
                return Err(Error::Input(format!(
                    "Only {} memory takes the flag {name}.",
                    names.join(" and ")
                )));
            }
            flags = flags.with(flag, true);
        }
        Ok(kinds.iter().map(|&kind| MemoryType::new(kind, flags)).collect())
    }

    fn settings(&self) -> Result<Settings> {
        let sized = |memory| self.size.iter().map(move |&bytes| (memory, bytes));
        let mut settings = Settings::of(self.types()?.into_iter().flat_map(sized));
        if self.values.len() > VALUE_COUNT {
            return Err(Error::Input(format!("--values takes at most {VALUE_COUNT} integers.")));
        }
        for spec in &mut settings.buffers {
            if let Some(offset) = self.offset.filter(|&offset| offset >= spec.bytes) {
                let [offset, bytes] = [offset, spec.bytes].map(size::count);
                return Err(Error::Input(format!("Offset {offset} lies outside a buffer of {bytes} bytes.")));
            }
            spec.range.clone_from(&self.range);
            spec.values[..self.values.len()].copy_from_slice(&self.values);
        }
        settings.offset = self.offset.unwrap_or(settings.offset);
        if let Some(name) = &self.select {
            let found = settings.buffers.iter().find(|spec| spec.name() == *name);
            let unknown =
                || Error::Input(format!("No buffer is named `{name}`: they are a, b, c and so on."));
            settings.selected = Some(found.ok_or_else(unknown)?.id);
        }
        Ok(settings)
    }
}

pub fn run(args: &Args, options: &Options) -> Result<ExitCode> {
    let settings = args.settings()?;
    let session = Session::open(options)?;
    // The spare starts only afterwards, or its context would count as a buffer's cost.
    let seen = session.worker.call(&Arrange(settings))?;
    if let Some(refusal) = seen.refusals.first() {
        return Err(Error::Input(refusal.reason.clone()));
    }
    let access = survey_access([&session.worker, &session.worker.spare()], &seen.card, args.fault.faults());
    if let Some(problem) = &access.problem {
        output::note(&format!("note: access could not be tried. {problem}"));
    }
    if access.has_predictions() {
        FaultOption::offer();
    }
    let program = args.cuda.then(|| source::program(&seen));
    let snapshot = Snapshot::new(session.source(), MappingReport { seen, access, picture: args.picture });
    output::finish(&snapshot, program, options)
}
