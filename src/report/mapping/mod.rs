//! The Mapping view's state, and its JSON.

mod headline;
mod terminal;
pub mod words;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{CudaLines, Heading, Report};
use crate::labs::mapping::{Access, AccessRow, AccessTable, Buffer, Observation, Side, source};
use crate::memory::HostFlags;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Picture {
    /// Each buffer's two addresses, and where its bytes live
    #[default]
    Addresses,
    /// The selected buffer, shared with a kernel
    Sharing,
    /// The address map, to scale
    Map,
    /// Who may touch what
    Access,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct MappingReport {
    pub seen: Observation,
    pub access: AccessTable,
    pub picture: Picture,
}

impl MappingReport {
    /// `None` until it has been tried.
    pub fn access_to(&self, buffer: &Buffer, side: Side) -> Option<Access> {
        self.access.access(buffer.spec.memory, side)
    }

    /// Whether the picture shows an outcome that was predicted and not tried.
    pub fn shows_prediction(&self) -> bool {
        let is_predicted = |buffer| self.access_to(buffer, Side::Gpu).is_some_and(Access::is_predicted);
        match self.picture {
            Picture::Addresses => self.seen.buffers.iter().any(is_predicted),
            Picture::Sharing => self.seen.selected().is_some_and(is_predicted),
            Picture::Map => false,
            Picture::Access => self.access.has_predictions(),
        }
    }

    /// The buffers by rising address.
    pub fn by_address(&self) -> Vec<&Buffer> {
        let mut buffers: Vec<_> = self.seen.buffers.iter().collect();
        buffers.sort_by_key(|buffer| buffer.base);
        buffers
    }

    fn buffer_json(&self, buffer: &Buffer) -> Value {
        let spec = &buffer.spec;
        let carried = &buffer.carried;
        let attributes = carried.attributes.map(|attributes| {
            json!({
                "memory_type": if attributes.on_device { "device" } else { "host" },
                "range_start": attributes.range_start,
                "range_bytes": attributes.range_bytes,
            })
        });
        json!({
            "name": spec.name(),
            "kind": buffer.kind(),
            "flags": spec.memory.flags.names(),
            "reported_flags": buffer.reported_flags.map(HostFlags::names),
            "bytes": spec.span_bytes(),
            "host_address": buffer.host_address,
            "device_address": buffer.device_address,
            "cpu_access": verdict(self.access_to(buffer, Side::Cpu)),
            "gpu_access": verdict(self.access_to(buffer, Side::Gpu)),
            "gpu_access_tried": self.access_to(buffer, Side::Gpu).is_some_and(Access::was_tried),
            "explanation": headline::explanation(&self.seen.card, buffer),
            "allocation": { "address": buffer.base, "bytes": spec.bytes, "device_cost_bytes": buffer.cost_bytes },
            "at_offset": {
                "offset": carried.offset,
                "host_address": carried.host_address,
                "device_address": carried.device_address,
                "pointer_attributes": attributes,
            },
        })
    }
}

fn verdict(access: Option<Access>) -> Option<&'static str> {
    match access? {
        Access::Ok => Some("ok"),
        Access::Refused(_) => None,
        _ => Some("fault"),
    }
}

fn access_json(row: &AccessRow) -> Value {
    let fault = |access: Access| access.is_fault().then(|| words::cause(access));
    json!({
        "kind": row.memory.kind,
        "flags": row.memory.flags.names(),
        "reported_flags": row.reported_flags.map(HostFlags::names),
        "addresses_equal": row.addresses_equal,
        "cpu_access": verdict(Some(row.cpu)),
        "gpu_access": verdict(Some(row.gpu)),
        "gpu_access_tried": row.gpu.was_tried(),
        "cpu_fault": fault(row.cpu),
        "gpu_fault": fault(row.gpu),
        "cpu_access_by_device_address": verdict(row.crossed.map(|[cpu, _]| cpu)),
        "gpu_access_by_host_address": verdict(row.crossed.map(|[_, gpu]| gpu)),
        "gpu_access_by_host_address_tried": row.crossed.map(|[_, gpu]| gpu.was_tried()),
    })
}

impl Report for MappingReport {
    fn cuda_lines(&self) -> Option<CudaLines> {
        CudaLines::excerpt(source::excerpt(&self.seen), Some(source::STALE_MARK))
    }

    fn heading(&self) -> Heading {
        headline::of(self)
    }

    fn text(&self) -> String {
        terminal::text(self)
    }

    fn json(&self) -> Value {
        let sharing = self.seen.selected().zip(self.seen.sharing.as_ref()).map(|(buffer, sharing)| {
            json!({
                "buffer": buffer.spec.name(),
                "cpu_wrote": sharing.cpu_wrote,
                "kernel_read": sharing.kernel_read,
                "before_sync": sharing.before_sync,
                "after_sync": sharing.after_sync,
            })
        });
        json!({
            "headline": self.heading().title,
            "buffers": self.seen.buffers.iter().map(|buffer| self.buffer_json(buffer)).collect::<Vec<_>>(),
            "access": self.access.rows.iter().map(access_json).collect::<Vec<_>>(),
            "sharing": sharing,
        })
    }
}
