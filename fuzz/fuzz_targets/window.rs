//! The whole window, with no display and no worker.

use std::cell::Cell;

use egui_kittest::Harness;
use memloupe::app::{App, Startup};
use memloupe::backend::{DeviceChoice, SimProfile};
use memloupe::worker::Target;

/// The harness keeps every texture that it is given, so a window serves only so many inputs.
const MOST_USES: u32 = 200;

thread_local! {
    static KEPT: Cell<Option<(Harness<'static, App>, u32)>> = const { Cell::new(None) };
}

fn open() -> Harness<'static, App> {
    let device = DeviceChoice::Simulator(SimProfile::default());
    let target = Target { program: "/no/worker".into(), ssh: "/no/ssh".into(), device, remote: None };
    let builder = Harness::builder().with_size([1440.0, 900.0]).allow_missing_glyphs();
    builder.build_eframe(|creation| App::new(&creation.egui_ctx, Startup { target, file: None }))
}

pub fn draw_after(action: impl FnOnce(&mut App)) {
    let (mut window, uses) = KEPT.take().filter(|(_, uses)| *uses < MOST_USES).unwrap_or_else(|| (open(), 0));
    action(window.state_mut());
    window.step();
    KEPT.set(Some((window, uses + 1)));
}
