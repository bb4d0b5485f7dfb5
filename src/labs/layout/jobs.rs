//! What the window and the commands ask of the Layout lab.

use serde::{Deserialize, Serialize};

use super::guarded::{self, Bench};
use super::kernels::Target;
use super::{Beyond, Observation, Settings, unguarded};
use crate::labs::{Context, Faults, Job, LabError, Order, Outcome};
use crate::memory::size::{KIB, MIB};
use crate::memory::{Contents, Geometry, StoredBytes, Tile, TileRequest};

/// Runs the experiment, or predicts its outcome if the kernel might fault the card.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct RunLayout(pub Settings);

/// Runs the experiment, even if the kernel faults the card.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct TryFaults(pub Settings);

/// Finer tiles of the buffer that these settings make.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FetchTiles(pub Settings, pub Vec<TileRequest>);

/// Every byte of the buffer that these settings make, for a capture.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct FetchWhole(pub Settings);

impl RunLayout {
    /// A buffer of up to this size is smaller than a tile, so it comes whole with the result.
    pub const MAX_WHOLE_BYTES: u64 = 256 * KIB;
}

impl FetchWhole {
    /// The largest buffer that a capture keeps whole, its guard included.
    pub const MAX_BYTES: u64 = 16 * MIB;

    /// Whether the buffer is small enough to keep whole, and is not whole already.
    pub fn is_needed_for(seen: &Observation) -> bool {
        seen.fault.is_none() && seen.device.stored().is_none() && Self::fits(seen.geometry())
    }

    /// The one clean row that ends every guard does not count.
    fn fits(geometry: &Geometry) -> bool {
        geometry.bytes_with_guard() - geometry.pitch_bytes() * geometry.guard_rows().min(1) <= Self::MAX_BYTES
    }
}

impl Job for RunLayout {
    const NAME: &'static str = "layout.run";
    const ORDER: Order = Order::GivesWay;
    const IS_CANCELLABLE: bool = true;
    type State = Bench;
    type Progress = ();
    type Output = Observation;

    fn run(self, bench: &mut Bench, cx: &mut Context<'_, ()>) -> Outcome<Observation> {
        run(bench, cx, &self.0, Faults::Predict)
    }
}

impl Job for TryFaults {
    const NAME: &'static str = "layout.try-faults";
    // A job that gives way is started again, and this one is asked for once.
    const ORDER: Order = Order::NewestWins;
    type State = Bench;
    type Progress = ();
    type Output = Observation;

    fn run(self, bench: &mut Bench, cx: &mut Context<'_, ()>) -> Outcome<Observation> {
        run(bench, cx, &self.0, Faults::Try)
    }
}

fn run(
    bench: &mut Bench,
    cx: &mut Context<'_, ()>,
    settings: &Settings,
    faults: Faults,
) -> Outcome<Observation> {
    settings.check()?;
    match settings.beyond {
        Beyond::Guard => bench.run(cx, settings, faults),
        Beyond::Neighbour => unguarded::run(cx.backend, settings, faults),
    }
}

impl Job for FetchTiles {
    const NAME: &'static str = "layout.tiles";
    const ORDER: Order = Order::NewestWins;
    type State = Bench;
    type Progress = ();
    type Output = Vec<Tile>;

    fn run(self, bench: &mut Bench, cx: &mut Context<'_, ()>) -> Outcome<Vec<Tile>> {
        let target = target(bench, cx, &self.0)?;
        let requests = self.1.iter().filter(|request| request.suits(&target.pattern.geometry));
        let requests: Vec<_> = requests.take(Contents::MAX_VIEWED).collect();
        let mut pace = cx.pace(requests.len() as u32);
        requests.into_iter().map(|request| guarded::tile(&mut pace, &target, request)).collect()
    }
}

impl Job for FetchWhole {
    const NAME: &'static str = "layout.whole";
    const ORDER: Order = Order::NewestWins;
    type State = Bench;
    type Progress = ();
    type Output = StoredBytes;

    fn run(self, bench: &mut Bench, cx: &mut Context<'_, ()>) -> Outcome<StoredBytes> {
        let target = target(bench, cx, &self.0)?;
        if !Self::fits(&target.pattern.geometry) {
            return Err(LabError::Refused("The buffer is too large to fetch whole.".into()));
        }
        Ok(guarded::download(cx.backend, &target)?)
    }
}

/// The buffer that these settings make: the one held, or a new one after a change of worker.
fn target(bench: &mut Bench, cx: &mut Context<'_, ()>, settings: &Settings) -> Outcome<Target> {
    if bench.held(settings).is_none() && !settings.is_hazardous() {
        RunLayout(*settings).run(bench, cx)?;
    }
    bench.held(settings).ok_or_else(|| LabError::Refused("That buffer is gone.".into()))
}
