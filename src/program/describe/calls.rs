//! The ledger's calls, in words.

use crate::backend::CopyKind;
use crate::ledger::{self, Request, Shape, status};
use crate::machine::Machine;
use crate::memory::size::{self, count};
use crate::program::Call;

pub fn calls(machine: &Machine) -> Vec<Call> {
    (0..).zip(machine.ledger.calls.iter()).map(|(index, record)| call(machine, index, record)).collect()
}

fn call(machine: &Machine, index: u64, record: &ledger::Call) -> Call {
    let launch = match record.request {
        Request::Launch { shape, blocks_run } => Some((shape, blocks_run)),
        _ => None,
    };
    Call {
        step: record.step,
        line: machine.ledger.line(record.span),
        name: record.name.to_string(),
        detail: details(machine, record).join(", "),
        result: record.status.map_or_else(|| "did not return".to_owned(), status::name),
        launch: launch.map(|(shape, _)| shape.into()),
        blocks_run: launch.map(|(_, blocks_run)| blocks_run),
        accesses: launch.map(|_| {
            super::traffic::by_line(machine, machine.traffic.get(&index).map_or(&[], |sites| sites))
        }),
    }
}

fn details(machine: &Machine, record: &ledger::Call) -> Vec<String> {
    let mut words = match record.request {
        Request::Allocate { bytes, flags } => {
            let flags = flags.names().into_iter().map(str::to_owned);
            std::iter::once(size::bytes(bytes)).chain(flags).collect()
        }
        Request::AllocateRows(rows) => {
            let pitch = (rows.pitch_bytes > 0).then(|| format!("pitch {} B", count(rows.pitch_bytes)));
            std::iter::once(rows_of(rows.rows.saturating_mul(rows.slices), rows.row_bytes))
                .chain(pitch)
                .collect()
        }
        Request::Release(id) | Request::DevicePointer(id) => vec![super::label(machine, id)],
        Request::Register { bytes } => vec![size::bytes(bytes)],
        Request::Copy(shape, kind) => vec![extent(&shape), direction(kind).to_owned()],
        Request::Fill(shape, value) => vec![format!("{} to {value}", extent(&shape))],
        Request::Launch { shape, .. } => vec![shape.to_string()],
        Request::SetFlags(flags) => vec![format!("{flags:#x}")],
        Request::CreateStream { .. }
        | Request::CreateTexture
        | Request::Wait
        | Request::LastError
        | Request::Other => Vec::new(),
    };
    words.extend(record.stream.map(|stream| format!("stream {}", stream.number())));
    if let Request::CreateStream { is_blocking: false } = record.request {
        words.push("non-blocking".to_owned());
    }
    words.retain(|word| !word.is_empty());
    words
}

fn rows_of(rows: u64, row_bytes: u64) -> String {
    format!("{} of {}", size::counted(rows, "row"), size::bytes(row_bytes))
}

fn extent(shape: &Shape) -> String {
    if shape.is_pitched {
        rows_of(shape.total_rows(), shape.width.bits)
    } else {
        size::bytes(shape.width.bits)
    }
}

fn direction(kind: CopyKind) -> &'static str {
    match kind {
        CopyKind::HostToHost => "host to host",
        CopyKind::HostToDevice => "host to device",
        CopyKind::DeviceToHost => "device to host",
        CopyKind::DeviceToDevice => "device to device",
        CopyKind::Inferred => "direction inferred",
    }
}
