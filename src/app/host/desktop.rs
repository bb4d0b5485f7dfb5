//! The window on a desktop.

use std::time::{Duration, Instant};

use eframe::egui_wgpu::{WgpuConfiguration, WgpuSetup};
use eframe::wgpu::PowerPreference;
use egui::{Vec2, vec2};

use super::{Browse, Chosen, Purpose};
use crate::app::{Addition, App, Startup, Storage};
use crate::report::Snapshot;

/// A missing file dialog answers as a cancelled one does, only sooner than a person could.
const QUICKEST_CANCEL: Duration = Duration::from_millis(400);
const USUAL_SIZE: Vec2 = vec2(1440.0, 900.0);
const LEAST_SIZE: Vec2 = vec2(880.0, 460.0);

/// Shows the window until it is closed. `additions` join the program that it opens, and `shown` is a
/// picture to start on. The error is a cause in words.
pub fn run(startup: Startup, additions: Vec<Addition>, shown: Option<&Snapshot>) -> Result<(), String> {
    let storage = storage_of_user();
    let (size, is_maximised) = storage.as_ref().map(Storage::last_window).unwrap_or_default();
    let mut viewport = egui::ViewportBuilder::default()
        .with_app_id("memloupe")
        .with_inner_size(size.unwrap_or(USUAL_SIZE).max(LEAST_SIZE))
        .with_maximized(is_maximised)
        .with_min_inner_size(LEAST_SIZE);
    if let Ok(icon) = eframe::icon_data::from_png_bytes(include_bytes!("../../../assets/icon.png")) {
        viewport = viewport.with_icon(icon);
    }
    let options =
        eframe::NativeOptions { viewport, wgpu_options: low_power_graphics(), ..Default::default() };
    eframe::run_native(
        "memloupe",
        options,
        Box::new(|creation| {
            let mut app = App::with_storage(&creation.egui_ctx, startup, storage);
            for addition in additions {
                app.add_to_program(addition);
            }
            if let Some(snapshot) = shown {
                app.restore(snapshot);
            }
            Ok(Box::new(app))
        }),
    )
    .map_err(|error| without_source_path(&error.to_string()).to_owned())
}

/// Draws on the integrated GPU where there is one, which leaves the card to the measurements.
/// `WGPU_POWER_PREF` overrules it.
fn low_power_graphics() -> WgpuConfiguration {
    let mut configuration = WgpuConfiguration::default();
    if let WgpuSetup::CreateNew(setup) = &mut configuration.wgpu_setup {
        setup.power_preference = PowerPreference::from_env().unwrap_or(PowerPreference::LowPower);
    }
    configuration
}

/// winit puts `os error at FILE:LINE: ` before a cause, with a path from the machine that built it.
fn without_source_path(message: &str) -> &str {
    message.split_once(".rs:").and_then(|(_, rest)| rest.split_once(": ")).map_or(message, |(_, cause)| cause)
}

/// The system's usual places. `None` when the user has no home folder.
fn storage_of_user() -> Option<Storage> {
    let folders = directories::ProjectDirs::from("", "", "memloupe")?;
    let state = folders.state_dir().unwrap_or(folders.data_local_dir());
    Some(Storage { recovery_folder: state.join("unsaved"), ..Storage::in_folder(folders.config_dir()) })
}

/// Shows the desktop's file dialog, and answers from another thread.
pub fn browse(question: Browse, answer: impl FnOnce(Chosen) + Send + 'static) {
    std::thread::spawn(move || answer(ask(&question)));
}

fn ask(Browse { start, purpose, extensions }: &Browse) -> Chosen {
    let mut dialog = rfd::FileDialog::new();
    if !extensions.is_empty() {
        dialog = dialog.add_filter(extensions.join(", "), extensions);
    }
    if let Some(folder) = start.ancestors().take(2).find(|folder| folder.is_dir()) {
        dialog = dialog.set_directory(folder);
    }
    let since = Instant::now();
    let chosen = match purpose {
        Purpose::Open => dialog.pick_file().map(|file| vec![file]),
        Purpose::OpenSeveral => dialog.pick_files(),
        Purpose::Folder => dialog.pick_folder().map(|folder| vec![folder]),
        Purpose::Save => {
            let name = start.file_name().unwrap_or_default().to_string_lossy();
            dialog.set_file_name(name).save_file().map(|file| vec![file])
        }
    };
    if chosen.is_none() && since.elapsed() < QUICKEST_CANCEL {
        return Err("This desktop has no file dialog. Type the name instead.");
    }
    Ok(chosen.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::{PowerPreference, WgpuSetup};

    #[test]
    fn the_window_asks_for_the_low_power_adapter() {
        let WgpuSetup::CreateNew(setup) = super::low_power_graphics().wgpu_setup else {
            panic!("the window does not choose its adapter")
        };
        assert_eq!(setup.power_preference, PowerPreference::from_env().unwrap_or(PowerPreference::LowPower));
    }

    #[test]
    fn a_cause_loses_the_path_before_it() {
        let message =
            "winit EventLoopError: os error at /build/winit/src/mod.rs:788: Failed to open connection";
        assert_eq!(super::without_source_path(message), "Failed to open connection");
        assert_eq!(super::without_source_path("WGPU error: no adapter"), "WGPU error: no adapter");
    }
}
