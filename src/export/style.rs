//! The shape and colours of an exported figure.

use std::ops::RangeInclusive;

use clap::ValueEnum;
use egui::{Vec2, vec2};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Style {
    pub page: PageSize,
    pub background: Background,
    /// Pixels per point in PNG and GIF; `None` is the format's default.
    pub scale: Option<f32>,
    /// Whether each page has the speaker's notes under its slide.
    pub with_notes: bool,
}

impl Style {
    pub const SCALES: RangeInclusive<f32> = 0.25..=8.0;

    pub fn scale_for(self, format: super::Format) -> f32 {
        self.scale.unwrap_or(if format == super::Format::Gif { 1.0 } else { 2.0 })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PageSize {
    #[default]
    #[value(name = "16:9")]
    Wide,
    #[value(name = "4:3")]
    Classic,
    Column,
}

impl PageSize {
    /// Slides are 960 points wide, as in presentation programs, so type stays legible when projected.
    pub fn points(self) -> Vec2 {
        match self {
            Self::Wide => vec2(960.0, 540.0),
            Self::Classic => vec2(960.0, 720.0),
            Self::Column => vec2(640.0, 640.0),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Background {
    #[default]
    Light,
    Dark,
    /// No background, for a light slide
    Transparent,
    /// No background, for a dark slide
    TransparentDark,
}

impl Background {
    pub fn is_dark(self) -> bool {
        matches!(self, Self::Dark | Self::TransparentDark)
    }

    pub fn opaque(self) -> Self {
        if self.is_dark() { Self::Dark } else { Self::Light }
    }
}
