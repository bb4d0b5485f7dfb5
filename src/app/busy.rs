//! Says what the worker is doing when that takes long, on whichever tab is waiting for it.

use egui::{Align, Button, Layout, Rect, RichText, Ui, UiBuilder, vec2};

use super::controls;
use crate::figure::theme::palette;
use crate::labs::Tab;
use crate::worker::{Activity, Worker};

/// A shorter wait shows no sign, so that dragging a slider does not flicker.
const QUIET_SECONDS: f64 = 0.5;

/// Times a wait.
#[derive(Default)]
pub struct Patience {
    busy_since: Option<f64>,
}

impl Patience {
    /// Call it every frame. Gives whether the wait is long enough to mention.
    pub fn has_run_out(&mut self, ui: &Ui, is_busy: bool) -> bool {
        let now = ui.input(|input| input.time);
        self.busy_since = is_busy.then(|| self.busy_since.unwrap_or(now));
        let Some(waited) = self.busy_since.map(|since| now - since) else { return false };
        if waited < QUIET_SECONDS {
            ui.ctx().request_repaint_after_secs(QUIET_SECONDS as f32);
        }
        waited >= QUIET_SECONDS
    }

    /// The whole seconds waited so far. It asks for a frame when they next change.
    pub fn count_seconds(&self, ui: &Ui) -> u64 {
        let waited = self.busy_since.map_or(0.0, |since| ui.input(|input| input.time) - since);
        ui.ctx().request_repaint_after_secs((1.05 - waited.fract()) as f32);
        waited as u64
    }

    /// Draws at the right end of `strip`, under the picture. Gives the width taken, if any.
    ///
    /// It says nothing of the jobs of `self_reporting`, a tab that is on screen and shows their progress itself.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        strip: Rect,
        worker: &Worker,
        self_reporting: Option<Tab>,
    ) -> Option<f32> {
        let activity = worker.activity();
        let is_slow = self.has_run_out(ui, activity.is_some());
        let Activity { tab, is_cancellable, done } = activity.filter(|_| is_slow)?;
        let owner = tab.filter(|_| tab != self_reporting)?.title();
        let ui =
            &mut ui.new_child(UiBuilder::new().max_rect(strip).layout(Layout::right_to_left(Align::Center)));
        ui.spacing_mut().button_padding = vec2(8.0, 2.0);
        if is_cancellable && ui.add(Button::new("Cancel the run")).clicked() {
            worker.cancel_running();
        }
        if let Some(done) = done {
            controls::progress(ui, &format!("Progress of {owner}"), done, 110.0);
        }
        ui.label(
            RichText::new(format!("The worker is busy with {owner}")).size(12.0).color(palette(ui).muted),
        );
        Some(ui.min_rect().width() + 12.0)
    }
}
