//! Time, laid across a width.

use egui::Rangef;

#[derive(Clone, Copy)]
pub struct TimeAxis {
    pub stretch_ns: [u64; 2],
    pub across: Rangef,
}

impl TimeAxis {
    fn points_per_ns(self) -> f64 {
        f64::from(self.across.span()) / (self.stretch_ns[1] - self.stretch_ns[0]) as f64
    }

    /// Within the width.
    pub fn x(self, time_ns: u64) -> f32 {
        let since = time_ns.clamp(self.stretch_ns[0], self.stretch_ns[1]) - self.stretch_ns[0];
        self.across.min + (since as f64 * self.points_per_ns()) as f32
    }

    pub fn length_ns(self, points: f32) -> u64 {
        (f64::from(points) / self.points_per_ns()) as u64
    }
}
