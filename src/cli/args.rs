//! The options that commands share.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PathBufValueParser, TypedValueParser};

use super::output;
use crate::backend::{DeviceChoice, SimProfile};
use crate::export::{self, Background, Format, PageSize, Style};
use crate::labs::{Faults, XID_WARNING};
use crate::memory::size;
use crate::report::{Scene, Snapshot};
use crate::worker::{Host, Remote, Target};

#[derive(Args, Clone)]
pub struct Options {
    /// A card's number, or `sim` [default: card 0, else the simulator]
    ///
    /// The simulator can model other cards: add `,pitch=N`, `,split-registered` or `,pageable-access`.
    #[arg(long, global = true, value_name = "N|sim", value_parser = parse_device, allow_hyphen_values = true)]
    #[arg(help_heading = "Source")]
    pub device: Option<DeviceChoice>,

    /// Use the cards of another machine, through your own ssh; memloupe must be installed there too
    #[arg(long, global = true, value_name = "HOST", help_heading = "Source")]
    remote: Option<Host>,

    /// Where memloupe is on that machine [default: on its PATH, or in ~/.cargo/bin or ~/.local/bin]
    #[arg(long, global = true, value_name = "PATH", requires = "remote", help_heading = "Source")]
    remote_program: Option<String>,

    /// Print one JSON document instead of text
    #[arg(long, global = true, help_heading = "Output")]
    pub json: bool,

    /// Save the result as a capture, which opens anywhere with no GPU; scenes already in the file stay
    #[arg(long, global = true, value_name = "FILE.loupe", help_heading = "Output")]
    pub save: Option<PathBuf>,

    /// Add the result as a scene to a capture, which is made if need be
    #[arg(long, global = true, value_name = "FILE.loupe", help_heading = "Output")]
    pub add_scene: Option<PathBuf>,

    /// Words under the exported figure or the scene
    #[arg(long, global = true, value_name = "TEXT", default_value = "", hide_default_value = true)]
    #[arg(help_heading = "Output")]
    caption: String,

    /// A title over the headline of the exported figure or the scene
    #[arg(long, global = true, value_name = "TEXT", help_heading = "Output")]
    title: Option<String>,

    /// The speaker's notes for the scene
    #[arg(long, global = true, value_name = "TEXT", help_heading = "Output")]
    notes: Option<String>,

    /// Show the CUDA lines in the exported figure or the scene; for a program, its whole source
    #[arg(long, global = true, help_heading = "Output")]
    pub code: bool,

    /// Put the speaker's notes under each exported slide
    #[arg(long, global = true, requires = "export", help_heading = "Output")]
    with_notes: bool,

    /// Write the figure as .svg, .png or .pdf, or its playback as .gif; %d in the name numbers the frames
    #[arg(long, global = true, value_name = "FILE", help_heading = "Output")]
    #[arg(value_parser = PathBufValueParser::new().try_map(named_as_a_figure))]
    pub export: Option<PathBuf>,

    /// The exported figure's shape
    #[arg(long, global = true, value_enum, default_value_t, help_heading = "Output")]
    page: PageSize,

    /// The exported figure's colours
    #[arg(long, global = true, value_enum, default_value_t, help_heading = "Output")]
    theme: Background,

    /// Pixels per point in an exported PNG or GIF [default: 2 for PNG, 1 for GIF]
    #[arg(long, global = true, value_parser = parse_scale, allow_hyphen_values = true, help_heading = "Output")]
    scale: Option<f32>,
}

impl Options {
    pub fn target(&self) -> Target {
        let remote = self.remote.clone().map(|host| Remote::new(host, self.remote_program.as_deref()));
        Target { remote, ..Target::local(self.device.clone().unwrap_or_default()) }
    }

    /// Whether the result will be stored, and so needs the bytes to explore it.
    pub fn stores(&self) -> bool {
        self.save.is_some() || self.add_scene.is_some()
    }

    pub fn style(&self) -> Style {
        Style { page: self.page, background: self.theme, scale: self.scale, with_notes: self.with_notes }
    }

    /// A picture with the words that the options give it.
    pub fn scene(&self, snapshot: Snapshot) -> Scene {
        Scene {
            title: self.title.clone().unwrap_or_default(),
            caption: self.caption.clone(),
            notes: self.notes.clone().unwrap_or_default(),
            shows_code: self.code,
            snapshot,
        }
    }
}

/// The option of every command that could fault a card.
#[derive(Args)]
pub struct FaultOption {
    #[arg(long, help_heading = "Source")]
    #[arg(help = format!("Really run what may fault the card, instead of predicting it. {XID_WARNING}"))]
    try_faults: bool,
}

impl FaultOption {
    pub fn faults(&self) -> Faults {
        if self.try_faults { Faults::Try } else { Faults::Predict }
    }

    /// Tells how to try what a result only predicts.
    pub fn offer() {
        output::note(&format!(
            "note: what may fault the card was not run; --try-faults runs it. {XID_WARNING}"
        ));
    }
}

fn parse_device(text: &str) -> Result<DeviceChoice, String> {
    let mut parts = text.split(',').map(str::trim);
    if parts.next() != Some("sim") {
        return text
            .parse()
            .map(DeviceChoice::Card)
            .map_err(|_| "give a card's number, from 0, or `sim`".to_owned());
    }
    let mut profile = SimProfile::default();
    for part in parts {
        match part.split_once('=') {
            None if part == "split-registered" => profile.registered_pairs_differ = true,
            None if part == "pageable-access" => profile.kernels_reach_pageable = true,
            Some(("pitch", bytes)) => match size::parse(bytes) {
                Ok(bytes @ 16..=4096) if bytes.is_power_of_two() => profile.pitch_alignment = bytes as u32,
                _ => return Err("the pitch alignment must be a power of two from 16 to 4096".to_owned()),
            },
            _ => {
                return Err(format!(
                    "the simulator takes pitch=N, split-registered and pageable-access, not {part:?}"
                ));
            }
        }
    }
    Ok(DeviceChoice::Simulator(profile))
}

fn named_as_a_figure(path: PathBuf) -> Result<PathBuf, export::Error> {
    Format::of(&path).map(|_| path)
}

fn parse_scale(text: &str) -> Result<f32, String> {
    let scale = text.parse().ok().filter(|scale| Style::SCALES.contains(scale));
    scale.ok_or_else(|| format!("give a number from {} to {}", Style::SCALES.start(), Style::SCALES.end()))
}
