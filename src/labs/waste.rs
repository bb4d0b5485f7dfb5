//! The pitch that the driver gives for every width, asked one width at a time.

use serde::{Deserialize, Serialize};

use super::{Context, Job, LabError, Order, Outcome};
use crate::memory::Element;
use crate::memory::size::count;

pub const MAX_WIDTH: u64 = 8192;
/// More than one, because a lone row would need no pitch.
const ROWS: u64 = 2;

/// Asks for the pitch of each width from 1 to `max_width`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sweep {
    pub element: Element,
    pub max_width: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pitches {
    pub sweep: Sweep,
    /// For each width from 1.
    pub bytes: Vec<u64>,
}

impl Job for Sweep {
    const NAME: &'static str = "waste.sweep";
    const ORDER: Order = Order::NewestWins;
    type State = ();
    type Progress = ();
    type Output = Pitches;

    fn run(self, (): &mut (), cx: &mut Context<'_, ()>) -> Outcome<Pitches> {
        if !(1..=MAX_WIDTH).contains(&self.max_width) {
            return Err(LabError::Refused(format!(
                "The widest row must have from 1 to {} elements.",
                count(MAX_WIDTH)
            )));
        }
        // While one byte stays allocated, the driver keeps its block mapped, and each question is cheap.
        let anchor = cx.backend.alloc_device(1)?;
        let ask = |width| {
            cx.stop_if_cancelled()?;
            let (address, pitch_bytes) = cx.backend.alloc_pitched(width * self.element.bytes(), ROWS, 4)?;
            cx.backend.free_device(address)?;
            Ok(pitch_bytes)
        };
        let bytes: Outcome<_> = (1..=self.max_width).map(ask).collect();
        cx.backend.free_device(anchor)?;
        Ok(Pitches { sweep: self, bytes: bytes? })
    }
}

impl Sweep {
    /// The lines of [`Sweep::program`] that ask the question.
    pub fn excerpt(&self) -> String {
        let size = super::copy::source::size_of(self.element);
        let max_width = self.max_width;
        format!(
            r#"for (size_t width = 1; width <= {max_width}; width++) {{
    if (cudaMallocPitch(&rows, &pitch, width * {size}, {ROWS}) != cudaSuccess) return 1;
    printf("%zu,%zu,%zu\n", width, width * {size}, pitch);
    cudaFree(rows);
}}"#
        )
    }

    /// A complete program, which prints the first three columns of the CSV.
    pub fn program(&self) -> String {
        format!(
            r#"// Asks the driver for the pitch of every width. Build with: nvcc waste.cu
#include <cuda_runtime.h>
#include <stdio.h>

int main() {{
    void *rows;
    size_t pitch;
    printf("width,row_bytes,pitch_bytes\n");
    {}
    return 0;
}}
"#,
            self.excerpt().replace('\n', "\n    ")
        )
    }
}
