//! Brings the worker's buffers into line with the settings, and asks the driver about each.
//!
//! The job names the whole wanted state rather than one change, so undo, a stored session and a new
//! worker all get their buffers back by the same path. Buffers that stay are not touched.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::held::Held;
use super::{BufferSpec, Settings, Sharing, sharing};
use crate::backend::{Backend, DeviceInfo, DriverError, PointerAttributes};
use crate::labs::{Context, Job, Order, Outcome};
use crate::memory::size::{bytes, count};
use crate::memory::{Address, HostFlags, MemoryKind};

#[derive(Serialize, Deserialize)]
pub struct Arrange(pub Settings);

/// The worker's buffers, by their ids.
#[derive(Default)]
pub struct Shelf(BTreeMap<u32, Held>);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Observation {
    pub settings: Settings,
    pub card: DeviceInfo,
    pub buffers: Vec<Buffer>,
    pub refusals: Vec<Refusal>,
    /// `None` unless both sides can touch the selected buffer.
    pub sharing: Option<Sharing>,
}

/// What the driver says of one buffer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Buffer {
    pub spec: BufferSpec,
    /// Where the allocation starts. The two addresses below are those of its [`BufferSpec::span`].
    pub base: Address,
    pub host_address: Option<Address>,
    pub device_address: Option<Address>,
    pub reported_flags: Option<HostFlags>,
    /// How far the card's free memory fell when it was allocated.
    pub cost_bytes: Option<u64>,
    pub carried: Carried,
}

/// The driver's answers for a pointer into a buffer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Carried {
    /// From the start of the allocation.
    pub offset: u64,
    pub host_address: Option<Address>,
    pub device_address: Option<Address>,
    /// `None` when the driver does not know the pointer.
    pub attributes: Option<PointerAttributes>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refusal {
    pub id: u32,
    pub reason: String,
}

impl Observation {
    pub fn selected(&self) -> Option<&Buffer> {
        self.buffers.iter().find(|buffer| Some(buffer.spec.id) == self.settings.selected)
    }
}

impl Buffer {
    pub fn kind(&self) -> MemoryKind {
        self.spec.memory.kind
    }

    /// `None` unless it has both addresses.
    pub fn addresses_equal(&self) -> Option<bool> {
        Some(self.host_address? == self.device_address?)
    }
}

impl Job for Arrange {
    const NAME: &'static str = "mapping.arrange";
    const ORDER: Order = Order::NewestWins;
    // Page-locking most of a large host's RAM is one call that takes this long.
    const PATIENCE: Duration = Duration::from_mins(5);
    type State = Shelf;
    type Progress = ();
    type Output = Observation;

    fn run(self, buffers: &mut Shelf, cx: &mut Context<'_, ()>) -> Outcome<Observation> {
        let Self(settings) = self;
        let is_wanted =
            |id, held: &Held| settings.buffers.iter().any(|spec| spec.id == id && held.suits(spec));
        for (_, held) in buffers.0.extract_if(.., |&id, held| !is_wanted(id, held)) {
            held.free(cx.backend)?;
        }
        let mut seen = Observation { card: cx.backend.info().clone(), ..Observation::default() };
        for spec in &settings.buffers {
            cx.stop_if_cancelled()?;
            match buffers.provide(cx.backend, spec) {
                Ok(held) => seen.buffers.push(observe(cx.backend, held, spec, settings.offset)),
                Err(reason) => seen.refusals.push(Refusal { id: spec.id, reason }),
            }
        }
        seen.settings = settings;
        if let Some(buffer) = seen.selected() {
            seen.sharing = sharing::share(cx.backend, buffer)?;
        }
        Ok(seen)
    }
}

impl Shelf {
    /// The buffer that `spec` describes, made or changed if need be; else why there is none.
    fn provide(&mut self, backend: &mut dyn Backend, spec: &BufferSpec) -> Result<&Held, String> {
        let span = spec.span();
        if spec.bytes == 0 {
            return Err("A buffer needs at least 1 byte.".to_owned());
        }
        if span.is_empty() || span.end > spec.bytes {
            let [start, end, size] = [span.start, span.end, spec.bytes].map(count);
            return Err(format!("Bytes {start} to {end} cannot be registered: the buffer has {size}."));
        }
        let held = match self.0.entry(spec.id) {
            Entry::Occupied(entry) if entry.get().suits(spec) => entry.into_mut(),
            Entry::Occupied(_) => return Err(format!("Two buffers are named {}.", spec.name())),
            Entry::Vacant(entry) => entry.insert(
                Held::allocate(backend, spec.memory, spec.bytes)
                    .map_err(|error| refusal(backend, spec, error))?,
            ),
        };
        held.register(backend, spec.memory, span).map_err(|error| refusal(backend, spec, error))?;
        Ok(held)
    }
}

fn refusal(backend: &mut dyn Backend, spec: &BufferSpec, error: DriverError) -> String {
    let kind = spec.memory.kind;
    let free = match backend.free_bytes() {
        Ok(free) if kind == MemoryKind::Device => format!(" The card has {} free.", bytes(free)),
        _ => String::new(),
    };
    format!("{} of {} memory was refused: {error}.{free}", bytes(spec.span_bytes()), kind.name())
}

fn observe(backend: &mut dyn Backend, held: &Held, spec: &BufferSpec, offset: u64) -> Buffer {
    let offset = offset.min(spec.bytes - 1);
    let (host_address, device_address) = held.addresses(backend, offset);
    let attributes = backend.pointer_attributes(held.base + offset).ok();
    let carried = Carried { offset, host_address, device_address, attributes };
    let (host_address, device_address) = held.addresses(backend, spec.span().start);
    Buffer {
        spec: spec.clone(),
        base: held.base,
        host_address,
        device_address,
        reported_flags: host_address.and_then(|host| backend.host_flags(host).ok()),
        cost_bytes: held.cost_bytes,
        carried,
    }
}
