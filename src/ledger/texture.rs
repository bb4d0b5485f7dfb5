//! CUDA arrays and texture objects, and which of them the runtime refuses.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::device::Device;
use super::scalar::Scalar;
use super::span::Span;
use super::tag::{BufferId, Value};
use crate::backend::{ArrayHandle, ArrayShape, ChannelKind, Sampling, TexelFormat};

/// Its texels lie densely in a buffer. A card has that buffer too, and a real array beside it.
#[derive(Clone, Copy)]
pub struct Array {
    pub shape: ArrayShape,
    pub flags: u64,
    pub real: Option<ArrayHandle>,
}

/// How a texture's texels lie in its buffer.
#[derive(Clone, Copy)]
pub enum Layout {
    Array(ArrayShape),
    Linear { bytes: u64 },
    Pitched { width: u64, height: u64, pitch: Value },
}

#[derive(Clone)]
pub struct Texture {
    pub buffer: BufferId,
    /// Its first texel.
    pub start: Value,
    pub layout: Layout,
    pub format: TexelFormat,
    pub sampling: Sampling,
    pub span: Span,
    pub destroyed: Option<Span>,
    /// Whether a card knows its handle.
    pub is_real: bool,
}

#[derive(Clone, Default)]
pub struct Textures {
    pub arrays: Rc<BTreeMap<BufferId, Array>>,
    /// By handle. A destroyed one stays until a card gives its handle out again.
    pub objects: Rc<BTreeMap<u64, Rc<Texture>>>,
}

/// The function that reads a texture, in the order of the library's `__texture_form`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReadForm {
    Fetch,
    Line,
    Plane,
    Volume,
    LineLayers,
    PlaneLayers,
}

impl ReadForm {
    pub const ALL: [Self; 6] =
        [Self::Fetch, Self::Line, Self::Plane, Self::Volume, Self::LineLayers, Self::PlaneLayers];

    pub fn name(self) -> &'static str {
        ["tex1Dfetch", "tex1D", "tex2D", "tex3D", "tex1DLayered", "tex2DLayered"][self as usize]
    }

    /// A card reads a line as a plane of one row, and a plane's first row as a line.
    pub fn suits(self, own: Self) -> bool {
        self == own || matches!((self, own), (Self::Line, Self::Plane) | (Self::Plane, Self::Line))
    }
}

/// Why the runtime refuses an array or a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextureFlaw {
    /// With the bits of each channel.
    Format([i32; 4]),
    /// With the sides asked for, and the most allowed.
    Size([u64; 3], [u64; 3]),
    /// An array has a depth and no height, or layers and no count of them.
    MissingSide,
    /// An array that is not a plane is made for gathering.
    Gather,
    /// Integers that are not scaled cannot be blended.
    Filter,
    /// Only integers of 8 or 16 bits can be scaled.
    Scaling,
    /// Each has the multiple that is needed.
    Start(u64),
    Pitch(u64),
}

impl Scalar {
    /// What a channel is stored as. A half is its 16 bits.
    pub fn of_channel(format: TexelFormat) -> Self {
        match (format.kind, format.channel_bytes) {
            (ChannelKind::Signed, 1) => Self::I8,
            (ChannelKind::Signed, 2) => Self::I16,
            (ChannelKind::Signed, _) => Self::I32,
            (_, 1) => Self::U8,
            (_, 2) => Self::U16,
            (ChannelKind::Unsigned, _) => Self::U32,
            (ChannelKind::Float, _) => Self::F32,
        }
    }
}

impl Texture {
    pub fn form(&self) -> ReadForm {
        match self.layout {
            Layout::Linear { .. } => ReadForm::Fetch,
            Layout::Pitched { .. } => ReadForm::Plane,
            Layout::Array(shape) => match (shape.is_layered, shape.sides) {
                (true, [_, 0, _]) => ReadForm::LineLayers,
                (true, _) => ReadForm::PlaneLayers,
                (false, [_, 0, _]) => ReadForm::Line,
                (false, [.., 0]) => ReadForm::Plane,
                (false, _) => ReadForm::Volume,
            },
        }
    }

    /// In texels.
    pub fn sides(&self) -> [u64; 3] {
        match self.layout {
            Layout::Array(shape) => [shape.sides[0], shape.rows(), shape.slices()],
            Layout::Linear { bytes } => [bytes / self.format.bytes(), 1, 1],
            Layout::Pitched { width, height, .. } => [width.max(1), height.max(1), 1],
        }
    }

    /// How far a texel lies from the first.
    pub fn offset_of(&self, [x, y, z]: [u64; 3]) -> u64 {
        let row_start = match self.layout {
            Layout::Array(shape) => (z * shape.rows() + y) * shape.row_bytes(),
            Layout::Linear { .. } => 0,
            Layout::Pitched { pitch, .. } => y * pitch.bits,
        };
        row_start + x * self.format.bytes()
    }

    pub fn gives_floats(&self) -> bool {
        self.sampling.is_scaled || self.format.kind == ChannelKind::Float
    }

    pub fn flaw(&self, device: &Device) -> Option<TextureFlaw> {
        let is_narrow_integer = self.format.kind != ChannelKind::Float && self.format.channel_bytes < 4;
        let can_blend =
            self.format.kind == ChannelKind::Float || self.sampling.is_scaled && is_narrow_integer;
        if self.sampling.is_filtered && !can_blend {
            return Some(TextureFlaw::Filter);
        }
        if self.sampling.is_scaled && !is_narrow_integer {
            return Some(TextureFlaw::Scaling);
        }
        let start_multiple = limit(device, "TEXTURE_ALIGNMENT");
        let pitch_multiple = limit(device, "TEXTURE_PITCH_ALIGNMENT");
        match self.layout {
            Layout::Array(_) => None,
            _ if !self.start.bits.is_multiple_of(start_multiple) => Some(TextureFlaw::Start(start_multiple)),
            Layout::Linear { .. } => too_large(device, self.sides(), "TEXTURE", &["1D_LINEAR_WIDTH"]),
            Layout::Pitched { pitch, .. } => {
                let is_too_wide = pitch.bits > limit(device, "MAXIMUM_TEXTURE2D_LINEAR_PITCH");
                if is_too_wide || !pitch.bits.is_multiple_of(pitch_multiple) {
                    return Some(TextureFlaw::Pitch(pitch_multiple));
                }
                too_large(device, self.sides(), "TEXTURE", &["2D_LINEAR_WIDTH", "2D_LINEAR_HEIGHT"])
            }
        }
    }
}

pub fn array_flaw(device: &Device, shape: &ArrayShape, flags: u64) -> Option<TextureFlaw> {
    const FOR_SURFACES: u64 = 2;
    const FOR_GATHERING: u64 = 8;
    let sides = shape.sides;
    let is_gathered = flags & FOR_GATHERING != 0;
    let limits: &[&str] = match (shape.is_layered, sides) {
        (_, [0, ..]) | (true, [.., 0]) | (false, [_, 0, (1..)]) => return Some(TextureFlaw::MissingSide),
        (false, [_, (1..), 0]) => &["2D_WIDTH", "2D_HEIGHT"],
        _ if is_gathered => return Some(TextureFlaw::Gather),
        (true, [_, 0, _]) => &["1D_LAYERED_WIDTH", "2D_LAYERED_HEIGHT", "1D_LAYERED_LAYERS"],
        (true, _) => &["2D_LAYERED_WIDTH", "2D_LAYERED_HEIGHT", "2D_LAYERED_LAYERS"],
        (false, [_, 0, 0]) => &["1D_WIDTH"],
        (false, _) => &["3D_WIDTH", "3D_HEIGHT", "3D_DEPTH"],
    };
    let past = |usage, limits: &[&str]| too_large(device, sides, usage, limits);
    let as_texture = if is_gathered {
        past("TEXTURE", &["2D_GATHER_WIDTH", "2D_GATHER_HEIGHT"])
    } else if !shape.is_layered && sides[2] > 0 {
        // A card takes a second, narrower and deeper, shape of volume.
        past("TEXTURE", &["3D_WIDTH_ALTERNATE", "3D_HEIGHT_ALTERNATE", "3D_DEPTH_ALTERNATE"])
            .and(past("TEXTURE", limits))
    } else {
        past("TEXTURE", limits)
    };
    as_texture.or_else(|| past("SURFACE", limits).filter(|_| flags & FOR_SURFACES != 0))
}

fn limit(device: &Device, attribute: &str) -> u64 {
    device.attribute(attribute).map_or(1, |value| value.max(1) as u64)
}

/// The attribute that bounds a side is named by `usage` and then by one of `limits`.
fn too_large(device: &Device, sides: [u64; 3], usage: &str, limits: &[&str]) -> Option<TextureFlaw> {
    let most_along =
        |axis: usize| limits.get(axis).map_or(1, |name| limit(device, &format!("MAXIMUM_{usage}{name}")));
    let most = [0, 1, 2].map(most_along);
    sides.iter().zip(most).any(|(&side, most)| side > most).then_some(TextureFlaw::Size(sides, most))
}
