//! Values, and the tag that says where each came from.

use super::scalar::Scalar;
use super::span::Span;

/// Names a buffer within one run. That of a variable may name another once its function has returned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BufferId(pub u32);

/// An observer's number for the mistake that explains an event. Only that observer knows what it stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cause(pub usize);

macro_rules! sorts {
    ($($(#[$doc:meta])* $sort:ident,)*) => {
        /// What a tag says. When two values meet, the later sort wins.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Sort {
            $($(#[$doc])* $sort,)*
        }

        const SORTS: &[Sort] = &[$(Sort::$sort,)*];
    };
}

sorts! {
    Plain,

    // Pointers. The number is their buffer.
    Pointer,
    /// From `cudaHostGetDevicePointer`.
    Alias,
    /// Moved by the buffer's own pitch.
    OwnPitch,
    /// Moved by a fraction of that pitch.
    ShortPitch,
    /// Moved by `pitch / sizeof(T)`, which left a remainder.
    TruncatedPitch,
    ForeignPitch,
    /// Moved by the pitch counted in elements.
    ScaledPitch,

    /// `sizeof` went into it.
    Bytes,
    /// The difference of pointers into two buffers, which leads from one to the other.
    Distance,
    /// A pitch went into it. The number is a `Stride`.
    Pitch,
    /// A timer went into it.
    Unmeasured,
    /// It wrapped in 32 bits. The number is the span.
    Wrapped,
    /// A memset's bytes, read as a wider number. The number is a `Fill`.
    Repeated,
    /// From a variable that nothing wrote. The number is the variable.
    Unset,
    /// A shuffle read it from a lane outside its mask. The number is the span.
    Unoffered,
    /// From an allocation that nothing wrote. The number is a `BlankRead`.
    Blank,
    /// Nonsense that a mistake already accounts for. The number is its [`Cause`].
    Explained,
    /// From a block of a launch that was not run.
    NotComputed,

    // Only in memory: a load turns each into one of the above.
    /// The number is the buffer that it was first part of.
    Unwritten,
    /// The same, for padding that was copied along with the rows.
    Padding,
    /// A memset wrote it. The number is a `Fill`.
    Filled,
    /// A copy that looks too short left it out. The number is a `Shortfall`.
    LeftOut,
}

/// A sort in the top five bits and a number below, so that merging two is taking the larger.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tag(u32);

impl Tag {
    pub const PLAIN: Self = Self(0);
    pub const NOT_COMPUTED: Self = Self::new(Sort::NotComputed, 0);
    const NUMBER_BITS: u32 = 27;
    const NUMBER_MASK: u32 = (1 << Self::NUMBER_BITS) - 1;

    #[inline]
    pub const fn new(sort: Sort, number: usize) -> Self {
        Self((sort as u32) << Self::NUMBER_BITS | number as u32 & Self::NUMBER_MASK)
    }

    #[inline]
    pub fn pointer(sort: Sort, buffer: BufferId) -> Self {
        Self::new(sort, buffer.0 as usize)
    }

    pub fn wrapped_at(span: Span) -> Self {
        Self::new(Sort::Wrapped, span.number())
    }

    pub fn unoffered_at(span: Span) -> Self {
        Self::new(Sort::Unoffered, span.number())
    }

    /// The shuffle that read a value from outside its mask, if one did.
    pub fn shuffle_span(self) -> Option<Span> {
        (self.sort() == Sort::Unoffered).then(|| Span::numbered(self.number()))
    }

    /// The tag of nonsense, if it has a known cause.
    pub fn explained_by(cause: Option<Cause>) -> Self {
        cause.map_or(Self::PLAIN, |cause| Self::new(Sort::Explained, cause.0))
    }

    pub fn cause(self) -> Option<Cause> {
        (self.sort() == Sort::Explained).then(|| Cause(self.number()))
    }

    /// Where a value wrapped in 32 bits, if it did.
    pub fn wrap_span(self) -> Option<Span> {
        (self.sort() == Sort::Wrapped).then(|| Span::numbered(self.number()))
    }

    /// Only a 32- or 64-bit integer can go on to be a size or a stride.
    #[inline]
    pub fn converted(self, to: Scalar) -> Self {
        let is_size = matches!(to, Scalar::I32 | Scalar::U32 | Scalar::I64 | Scalar::U64);
        match self.sort() {
            Sort::Repeated if to.bytes() == 1 => Self::PLAIN,
            sort if is_size || sort == Sort::Unmeasured || sort >= Sort::Repeated => self,
            _ => Self::PLAIN,
        }
    }

    #[inline]
    pub fn sort(self) -> Sort {
        SORTS[(self.0 >> Self::NUMBER_BITS) as usize]
    }

    #[inline]
    pub fn number(self) -> usize {
        (self.0 & Self::NUMBER_MASK) as usize
    }

    /// Plain only if both are. It is quicker than merging, and means nothing else.
    #[inline]
    pub fn joined(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline]
    pub fn at_least(self, sort: Sort) -> bool {
        self >= Self::new(sort, 0)
    }

    #[inline]
    pub fn buffer(self) -> Option<BufferId> {
        (self.at_least(Sort::Pointer) && !self.at_least(Sort::Bytes))
            .then_some(BufferId(self.0 & Self::NUMBER_MASK))
    }

    /// Whether the program decided these bits.
    pub fn is_defined(self) -> bool {
        !self.at_least(Sort::Unset) || self.sort() == Sort::Filled
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Value {
    pub bits: u64,
    pub tag: Tag,
}

impl Value {
    pub const ZERO: Self = Self::plain(0);

    #[inline]
    pub const fn plain(bits: u64) -> Self {
        Self { bits, tag: Tag::PLAIN }
    }

    pub fn int(value: i64) -> Self {
        Self::plain(value as u64)
    }

    /// The byte that a memset of this value writes.
    pub fn low_byte(self) -> Self {
        Self { bits: self.bits & 0xff, tag: if self.tag.is_defined() { Tag::PLAIN } else { self.tag } }
    }

    #[inline]
    pub fn plus(self, bytes: u64) -> Self {
        Self { bits: self.bits.wrapping_add(bytes), tag: self.tag }
    }
}
