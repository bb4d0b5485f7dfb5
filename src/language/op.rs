//! What an instruction does.

use crate::ledger::scalar::{Arith, Compare, Scalar};

/// How a load or a store reaches memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Via {
    Aligned,
    /// Byte by byte, so a kernel need not have it aligned.
    Unaligned,
    Volatile,
    /// A load that comes before an `atomicCAS`, `atomicMin` or `atomicMax`, which will settle what it only glimpsed.
    Glimpse,
}

/// `a` is the register written, and `b`, `c` and `d` are those read, unless an operation says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    /// A statement begins.
    Step,
    /// A turn of a loop in the library, which counts against the limit but is no step.
    Tick,
    Move,
    /// `b × c + d` in `int` or `unsigned`: the heart of most indices.
    Index(Scalar),
    /// Between `int` and `unsigned`.
    Resign(Scalar),
    Arith(Arith, Scalar),
    /// `b × c + d`, rounded once on a GPU, as nvcc compiles it, and twice on the host.
    MulAdd(Scalar),
    Negate(Scalar),
    Compare(Compare, Scalar),
    Convert(Scalar, Scalar),
    ToPointer,
    ToInteger,
    /// Pointer `b` plus index `c` times the number `d`.
    Offset,
    /// Checks that index `b`, which led to pointer `d`, is below `c`. `a` is the size of an element.
    Within,
    /// From pointer `b` plus the number `d`.
    Load(Scalar, Via),
    /// `c` to pointer `b` plus the number `d`.
    Store(Scalar, Via),
    /// The bit-field of `b` at this shift and width, which may be signed.
    Extract(u8, u8, bool),
    /// `b` with that bit-field replaced by `c`.
    Insert(u8, u8),
    /// `d` bytes from pointer `c` to pointer `b`, aligned to two to this power.
    Copy(u8),
    /// `c` bytes at pointer `b`.
    Zero,
    /// To instruction `d`.
    Jump,
    JumpIf(bool),
    JumpCompare(Compare, Scalar, bool),
    /// Gives local `a` a buffer of `b` bytes aligned to two to this power, or makes the one that it has unwritten again.
    Reserve(u8),
    /// Makes the register of local `a` unwritten.
    Forget,
    /// The block of local `a` ends.
    Retire,
    /// Function `b`, with arguments in the registers from the number `d` on.
    Call,
    /// The site numbered `c`, with arguments as for a call. `b` is 1 when nothing uses the result.
    Native,
    Return,
}

impl Op {
    /// How many of `b`, `c` and `d` are registers that it reads. A call also reads its arguments.
    #[inline]
    pub const fn operand_count(self) -> usize {
        match self {
            Self::Step | Self::Tick | Self::Jump | Self::Forget | Self::Retire | Self::Native => 0,
            Self::Move
            | Self::Resign(_)
            | Self::Negate(_)
            | Self::Convert(..)
            | Self::ToPointer
            | Self::ToInteger
            | Self::Load(..)
            | Self::Extract(..)
            | Self::JumpIf(_)
            | Self::Reserve(_)
            | Self::Call
            | Self::Return => 1,
            Self::Arith(..)
            | Self::Compare(..)
            | Self::Offset
            | Self::Store(..)
            | Self::Insert(..)
            | Self::Zero
            | Self::JumpCompare(..) => 2,
            Self::Index(_) | Self::MulAdd(_) | Self::Within | Self::Copy(_) => 3,
        }
    }

    /// Whether its result depends on its operands alone.
    #[inline]
    pub fn is_arithmetic(self) -> bool {
        matches!(
            self,
            Self::Index(_)
                | Self::Resign(_)
                | Self::Arith(..)
                | Self::MulAdd(_)
                | Self::Negate(_)
                | Self::Compare(..)
                | Self::Convert(..)
                | Self::ToInteger
                | Self::Extract(..)
                | Self::Insert(..)
        )
    }
}
