//! Element types: their sizes, their C names, and how their bytes read as numbers and colours.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Element {
    U8,
    Rgb8,
    Rgba8,
    U16,
    I32,
    U32,
    U64,
    #[default]
    F32,
    F64,
    Float4,
    I8,
    I16,
    I64,
    Pointer,
    F16,
    BF16,
    /// A struct of this many bytes, aligned to one.
    Struct(u16),
}

impl Element {
    pub const MAX_STRUCT_BYTES: u16 = 1024;

    /// Each type but the struct, with its name here and in CUDA C.
    const NAMED: [(Self, &'static str, &'static str); 10] = [
        (Self::U8, "u8", "unsigned char"),
        (Self::Rgb8, "rgb8", "uchar3"),
        (Self::Rgba8, "rgba8", "uchar4"),
        (Self::U16, "u16", "unsigned short"),
        (Self::I32, "i32", "int"),
        (Self::U32, "u32", "unsigned int"),
        (Self::U64, "u64", "unsigned long long"),
        (Self::F32, "f32", "float"),
        (Self::F64, "f64", "double"),
        (Self::Float4, "float4", "float4"),
    ];

    /// Types that only a program's buffers have. They are stored and shown, and no setting takes them.
    const IN_PROGRAMS: [(Self, &'static str); 6] = [
        (Self::I8, "i8"),
        (Self::I16, "i16"),
        (Self::I64, "i64"),
        (Self::Pointer, "pointer"),
        (Self::F16, "f16"),
        (Self::BF16, "bf16"),
    ];

    /// The 16-bit float that a CUDA type of this name is, or is a pair of.
    pub fn narrow_float(name: &str) -> Option<Self> {
        match name {
            "__half" | "__half2" => Some(Self::F16),
            "__nv_bfloat16" | "__nv_bfloat162" => Some(Self::BF16),
            _ => None,
        }
    }

    /// Never zero.
    pub const fn bytes(self) -> u64 {
        match self {
            Self::U8 | Self::I8 | Self::Struct(0) => 1,
            Self::U16 | Self::I16 | Self::F16 | Self::BF16 => 2,
            Self::Rgb8 => 3,
            Self::Rgba8 | Self::I32 | Self::U32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 | Self::Pointer => 8,
            Self::Float4 => 16,
            Self::Struct(bytes) => bytes as u64,
        }
    }

    /// A kernel faults on an element whose address is not a multiple of this.
    pub fn alignment_bytes(self) -> u64 {
        match self {
            Self::Rgb8 | Self::Struct(_) => 1,
            _ => self.bytes(),
        }
    }

    pub fn c_name(self) -> &'static str {
        Self::NAMED.iter().find(|(element, ..)| *element == self).map_or("Element", |(.., c_name)| c_name)
    }

    /// Whether its first three bytes are red, green and blue.
    pub fn has_colour(self) -> bool {
        matches!(self, Self::Rgb8 | Self::Rgba8 | Self::Struct(3..))
    }

    /// The number that an element's leading bytes hold: the first lane of a `float4`, and the
    /// little-endian integer of a pixel or a struct. Missing bytes read as zero.
    pub fn number(self, bytes: &[u8]) -> f64 {
        let bits = self.leading_bits(bytes);
        match self {
            Self::F32 | Self::Float4 => f32::from_bits(bits as u32).into(),
            Self::F64 => f64::from_bits(bits),
            Self::F16 => half::f16::from_bits(bits as u16).into(),
            Self::BF16 => half::bf16::from_bits(bits as u16).into(),
            Self::I8 | Self::I16 | Self::I32 | Self::I64 => self.signed(bits) as f64,
            _ => bits as f64,
        }
    }

    /// The element as a pixel. Numbers are grey levels from 0 to 255.
    pub fn pixel(self, bytes: &[u8]) -> [u8; 3] {
        match bytes {
            &[red, green, blue, ..] if self.has_colour() => [red, green, blue],
            _ => [self.number(bytes) as u8; 3],
        }
    }

    /// The element as a debugger would print it: `684.0`, `(12, 0, 255)`.
    pub fn format(self, bytes: &[u8]) -> String {
        let lanes = |lane: Self| {
            let lanes = bytes.chunks(lane.bytes() as usize).map(|bytes| lane.format(bytes));
            format!("({})", lanes.collect::<Vec<_>>().join(", "))
        };
        let bits = self.leading_bits(bytes);
        match self {
            // Past 2^24 the shortest digits that read back are not the number that is held.
            Self::F32 if (1e7..1e15).contains(&self.number(bytes).abs()) => {
                format!("{:.1}", self.number(bytes))
            }
            Self::F32 => format!("{:?}", f32::from_bits(bits as u32)),
            Self::F64 => format!("{:?}", f64::from_bits(bits)),
            Self::I8 | Self::I16 | Self::I32 | Self::I64 => self.signed(bits).to_string(),
            Self::F16 | Self::BF16 => format!("{:?}", self.number(bytes) as f32),
            Self::Pointer => format!("{bits:#x}"),
            Self::Rgb8 | Self::Rgba8 => lanes(Self::U8),
            Self::Float4 => lanes(Self::F32),
            Self::Struct(_) if bytes.len() > 8 => format!("{{{} …}}", hex(&bytes[..8])),
            Self::Struct(_) => format!("{{{}}}", hex(bytes)),
            Self::U8 | Self::U16 | Self::U32 | Self::U64 => bits.to_string(),
        }
    }

    fn signed(self, bits: u64) -> i64 {
        let unused_bits = 64 - 8 * self.bytes();
        (bits << unused_bits) as i64 >> unused_bits
    }

    fn leading_bits(self, bytes: &[u8]) -> u64 {
        let leading = &bytes[..bytes.len().min(self.bytes().min(8) as usize)];
        leading.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
    }
}

/// `00 00 2b 44`.
pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(" ")
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut names =
            Self::NAMED.map(|(element, name, _)| (element, name)).into_iter().chain(Self::IN_PROGRAMS);
        match names.find(|(element, _)| element == self) {
            Some((_, name)) => f.pad(name),
            None => f.pad(&format!("struct:{}", self.bytes())),
        }
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ElementError {
    #[error("use u8, rgb8, rgba8, u16, i32, u32, u64, f32, f64, float4, or struct:BYTES such as struct:12")]
    Unknown,
    #[error("a struct takes from 1 to {} bytes", Element::MAX_STRUCT_BYTES)]
    StructSize,
}

impl FromStr for Element {
    type Err = ElementError;

    fn from_str(text: &str) -> Result<Self, ElementError> {
        let text = text.trim().to_lowercase();
        if let Some(size) = text.strip_prefix("struct:") {
            let bytes = super::size::parse(size).ok().and_then(|bytes| u16::try_from(bytes).ok());
            let bytes = bytes.filter(|&bytes| bytes <= Self::MAX_STRUCT_BYTES);
            return bytes.map(Self::Struct).ok_or(ElementError::StructSize);
        }
        let named = Self::NAMED.iter().find(|(_, name, c_name)| text == *name || text == *c_name);
        named.map(|&(element, ..)| element).ok_or(ElementError::Unknown)
    }
}

impl TryFrom<String> for Element {
    type Error = ElementError;

    fn try_from(text: String) -> Result<Self, ElementError> {
        let own = Self::IN_PROGRAMS.iter().find(|(_, name)| text == *name);
        own.map_or_else(|| text.parse(), |&(element, _)| Ok(element))
    }
}

impl From<Element> for String {
    fn from(element: Element) -> Self {
        element.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_read_back() {
        for element in Element::NAMED.map(|(element, ..)| element).into_iter().chain([Element::Struct(12)]) {
            assert_eq!(element.to_string().parse(), Ok(element));
        }
        assert_eq!("struct:0".parse::<Element>(), Err(ElementError::StructSize));
        assert_eq!("struct:2k".parse::<Element>(), Err(ElementError::StructSize));
        assert_eq!("f16".parse::<Element>(), Err(ElementError::Unknown));
    }

    #[test]
    fn prints_values() {
        assert_eq!(Element::F32.format(&684_f32.to_le_bytes()), "684.0");
        assert_eq!(Element::I32.format(&(-3_i32).to_le_bytes()), "-3");
        assert_eq!(Element::Rgb8.format(&[12, 0, 255]), "(12, 0, 255)");
        assert_eq!(Element::F16.format(&[0, 0xbe]), "-1.5");
        assert_eq!(Element::BF16.format(&[0xc0, 0x3f]), "1.5");
        assert_eq!(Element::U16.format(&[1]), "1");
        assert_eq!(Element::I16.format(&[0xfe, 0xff]), "-2");
    }
}
