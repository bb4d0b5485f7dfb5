//! The Layout view's traffic with the workers: runs, tiles, and whole buffers to keep.

use std::task::Poll;

use crate::app::latest::Latest;
use crate::app::try_it::Attempt;
use crate::labs::layout::{FetchTiles, FetchWhole, Observation, RunLayout, Settings, TryFaults};
use crate::memory::{Area, Contents, StoredBytes, TileRequest};
use crate::report::Source;
use crate::report::layout::LayoutReport;
use crate::worker::{Slot, Status, Ticket, Worker};

/// The elements across and down in the tile that is fetched around the pointer.
const CLOSE_UP_SIDE: u64 = 32;

#[derive(Default)]
pub struct Feed {
    run: Slot<RunLayout>,
    /// Runs that may fault or overwrite other buffers go here, so that other views lose nothing.
    spare: Option<Worker>,
    attempt: Option<Attempt<TryFaults>>,
    /// The worker that made the result on screen, and can give more of it.
    live_on: Option<u64>,
    view: Tiles,
    close_up: Tiles,
    close_up_contents: Option<Contents>,
    whole: Option<Ticket<FetchWhole>>,
}

/// A slot for tiles that does not ask for the same ones twice.
#[derive(Default)]
struct Tiles {
    asked: Vec<TileRequest>,
    slot: Slot<FetchTiles>,
}

impl Tiles {
    fn request(&mut self, worker: &Worker, settings: Settings, requests: &[TileRequest]) {
        if !requests.is_empty() && self.asked != requests {
            self.asked = requests.to_vec();
            self.slot.request(worker, &FetchTiles(settings, self.asked.clone()));
        }
    }
}

impl Feed {
    pub fn is_running(&self) -> bool {
        self.run.is_busy() || self.attempt.is_some()
    }

    /// Really runs `settings`, once, although they may fault the card.
    pub fn try_faults(&mut self, worker: &Worker, settings: Settings) {
        self.attempt = Some(Attempt::start(worker, &TryFaults(settings)));
    }

    /// Runs `settings` unless they were the last to be run on this worker.
    pub fn request(
        &mut self,
        worker: &Worker,
        latest: &mut Latest<LayoutReport, Settings>,
        settings: Settings,
    ) {
        latest.source_changed(worker);
        if latest.has_asked(&settings) {
            return;
        }
        self.attempt = None;
        worker.start();
        let wants_spare = match worker.status() {
            // Only an open worker can tell its spare which device to take.
            Status::Stopped | Status::Starting if settings.is_hazardous() => return,
            Status::Ready(opened) => settings.is_hazardous() && !opened.info.exclusive,
            _ => false,
        };
        let last = latest.asked.replace(settings);
        let goes_to_same_worker = last.is_some_and(|last| last.is_hazardous() == settings.is_hazardous());
        if !goes_to_same_worker {
            self.run.clear();
            self.spare = None;
        }
        (self.view, self.close_up) = Default::default();
        let runner = if wants_spare { self.spare.get_or_insert_with(|| worker.spare()) } else { worker };
        self.run.request(runner, &RunLayout(settings));
    }

    /// The newest run's result with its source, or why there is none.
    pub fn poll_run(&mut self, worker: &Worker) -> Option<Result<(Observation, Source), String>> {
        let source = match worker.status() {
            Status::Ready(opened) => Ok(Source::of(&opened.info)),
            Status::Unavailable(reason) => Err(reason),
            Status::Stopped | Status::Starting => return None,
        };
        let result = self
            .run
            .poll_or_cancelled()
            .or_else(|| Attempt::finish(&mut self.attempt))?
            .map_err(|failure| failure.to_string())
            .and_then(|seen| Ok((seen, source?)));
        if let Ok((seen, _)) = &result {
            self.live_on =
                (!seen.settings.is_hazardous() && seen.fault.is_none()).then_some(worker.identity());
            (self.view, self.close_up, self.close_up_contents, self.whole) = Default::default();
        }
        Some(result)
    }

    fn can_fetch(&self, worker: &Worker) -> bool {
        self.live_on == Some(worker.identity()) && !self.run.is_busy()
    }

    /// Asks for the tiles that the picture lacks, and for the bytes around the pointer.
    pub fn fetch(
        &mut self,
        worker: &Worker,
        seen: &Observation,
        missing: &[TileRequest],
        pointed: Option<u64>,
    ) {
        if !self.can_fetch(worker) {
            return;
        }
        self.view.request(worker, seen.settings, missing);
        let geometry = seen.geometry();
        if let Some(offset) = pointed.filter(|&offset| seen.device.element_at(offset).is_none()) {
            let (row, byte) = geometry.locate(offset);
            let around = |index: u64, side: u64| index / side * side..(index / side + 1) * side;
            let area = Area {
                bytes: around(byte, CLOSE_UP_SIDE * geometry.element().bytes()),
                rows: around(row, CLOSE_UP_SIDE),
            };
            self.close_up.request(
                worker,
                seen.settings,
                &[TileRequest::with_cells(geometry, &area, 1.0, 1.0)],
            );
        }
    }

    /// Takes in the tiles that have come, and gives whether any had. A failed fetch leaves the coarser picture.
    pub fn poll_tiles(&mut self, contents: &mut Contents) -> bool {
        let view = self.view.slot.poll().and_then(Result::ok).map(|tiles| contents.set_viewed(tiles));
        let close_up = self.close_up.slot.poll().and_then(|tiles| tiles.ok()?.pop());
        let has_news = view.is_some() || close_up.is_some();
        if let Some(tile) = close_up {
            self.close_up_contents = Some(Contents::overview(contents.geometry, tile));
        }
        has_news
    }

    pub fn close_up(&self) -> Option<&Contents> {
        self.close_up_contents.as_ref()
    }

    /// Every byte of the buffer on screen, if it is live and small enough to keep.
    pub fn whole(&mut self, worker: &Worker, seen: &Observation) -> Poll<Option<StoredBytes>> {
        if self.live_on != Some(worker.identity()) || !FetchWhole::is_needed_for(seen) {
            return Poll::Ready(None);
        }
        let Some(result) = self.whole.get_or_insert_with(|| worker.submit(&FetchWhole(seen.settings))).poll()
        else {
            return Poll::Pending;
        };
        self.whole = None;
        Poll::Ready(result.ok())
    }
}
