//! One byte for each of the commonest instructions, so that running one takes a single jump.

use super::op::Op;
use crate::ledger::scalar::{Arith, Compare, Scalar};

/// Calls a macro with its own arguments, and then each common arithmetic operation with its name.
macro_rules! with_common_arithmetic {
    ($receiver:ident, $($own:tt)*) => {
        $receiver! {
            $($own)*
            AddI32 Arith(Arith::Add, Scalar::I32), SubI32 Arith(Arith::Sub, Scalar::I32),
            MulI32 Arith(Arith::Mul, Scalar::I32), DivI32 Arith(Arith::Div, Scalar::I32),
            RemI32 Arith(Arith::Rem, Scalar::I32), AndI32 Arith(Arith::And, Scalar::I32),
            ShlI32 Arith(Arith::Shl, Scalar::I32), ShrI32 Arith(Arith::Shr, Scalar::I32),
            XorI32 Arith(Arith::Xor, Scalar::I32), OrI32 Arith(Arith::Or, Scalar::I32),
            AddU32 Arith(Arith::Add, Scalar::U32), SubU32 Arith(Arith::Sub, Scalar::U32),
            MulU32 Arith(Arith::Mul, Scalar::U32), DivU32 Arith(Arith::Div, Scalar::U32),
            RemU32 Arith(Arith::Rem, Scalar::U32), AndU32 Arith(Arith::And, Scalar::U32),
            ShlU32 Arith(Arith::Shl, Scalar::U32), ShrU32 Arith(Arith::Shr, Scalar::U32),
            XorU32 Arith(Arith::Xor, Scalar::U32), OrU32 Arith(Arith::Or, Scalar::U32),
            AddI64 Arith(Arith::Add, Scalar::I64), SubI64 Arith(Arith::Sub, Scalar::I64),
            MulI64 Arith(Arith::Mul, Scalar::I64),
            DivI64 Arith(Arith::Div, Scalar::I64), RemI64 Arith(Arith::Rem, Scalar::I64),
            AddU64 Arith(Arith::Add, Scalar::U64), SubU64 Arith(Arith::Sub, Scalar::U64),
            MulU64 Arith(Arith::Mul, Scalar::U64), AndU64 Arith(Arith::And, Scalar::U64),
            DivU64 Arith(Arith::Div, Scalar::U64), RemU64 Arith(Arith::Rem, Scalar::U64),
            ShrU64 Arith(Arith::Shr, Scalar::U64),
            AddF32 Arith(Arith::Add, Scalar::F32), SubF32 Arith(Arith::Sub, Scalar::F32),
            MulF32 Arith(Arith::Mul, Scalar::F32), DivF32 Arith(Arith::Div, Scalar::F32),
            AddF64 Arith(Arith::Add, Scalar::F64), SubF64 Arith(Arith::Sub, Scalar::F64),
            MulF64 Arith(Arith::Mul, Scalar::F64), DivF64 Arith(Arith::Div, Scalar::F64),
            IndexI32 Index(Scalar::I32), IndexU32 Index(Scalar::U32),
            MulAddF32 MulAdd(Scalar::F32), MulAddF64 MulAdd(Scalar::F64),
            ResignI32 Resign(Scalar::I32), ResignU32 Resign(Scalar::U32), NegateF32 Negate(Scalar::F32),
            I32ToF32 Convert(Scalar::I32, Scalar::F32), I32ToF64 Convert(Scalar::I32, Scalar::F64),
            F32ToI32 Convert(Scalar::F32, Scalar::I32), F32ToF64 Convert(Scalar::F32, Scalar::F64),
            F64ToF32 Convert(Scalar::F64, Scalar::F32), U8ToF32 Convert(Scalar::U8, Scalar::F32),
            I32ToU8 Convert(Scalar::I32, Scalar::U8), U64ToI32 Convert(Scalar::U64, Scalar::I32),
            U32ToF32 Convert(Scalar::U32, Scalar::F32)
        }
    };
}
pub(crate) use with_common_arithmetic;

macro_rules! declare {
    ($($name:ident $op:ident($($part:path),*)),*) => {
        /// A pair stands on its first instruction. The second keeps its own shortcut, since a jump may lead there.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub enum Shortcut {
            #[default]
            None,
            Step,
            Move,
            Offset,
            /// An `Offset`, and the load or store through its result.
            LoadF32At,
            LoadI32At,
            LoadF64At,
            Store4At,
            Store8At,
            /// A jump taken when one signed number is below another, or when it is not.
            JumpIfLess,
            JumpUnlessLess,
            /// An addition of `int`s and a [`Shortcut::JumpIfLess`], as at the end of most loops.
            CountUp,
            $($name,)*
        }

        fn arithmetic(op: Op) -> Shortcut {
            match op {
                $(Op::$op($($part),*) => Shortcut::$name,)*
                _ => Shortcut::None,
            }
        }
    };
}
with_common_arithmetic!(declare,);

/// Matches a shortcut. `$compute!` gets each common arithmetic operation as a constant, and `$arms` take the rest.
macro_rules! match_shortcut {
    ($shortcut:expr, $compute:ident, $arms:tt) => {
        $crate::language::shortcut::with_common_arithmetic!(match_shortcut, @list $shortcut, $compute, $arms)
    };
    (@list $shortcut:expr, $compute:ident, { $($arms:tt)* } $($name:ident $op:ident($($part:path),*)),*) => {
        match $shortcut {
            $(Shortcut::$name => $compute!(Op::$op($($part),*)),)*
            $($arms)*
        }
    };
}
pub(crate) use match_shortcut;

pub fn of_one(op: Op) -> Shortcut {
    match op {
        Op::Step => Shortcut::Step,
        Op::Move => Shortcut::Move,
        Op::Offset => Shortcut::Offset,
        Op::JumpCompare(Compare::Lt, Scalar::I32 | Scalar::I64, true) => Shortcut::JumpIfLess,
        Op::JumpCompare(Compare::Lt, Scalar::I32 | Scalar::I64, false) => Shortcut::JumpUnlessLess,
        _ => arithmetic(op),
    }
}

/// `second` takes the result of `first` as its `b`.
pub(super) fn of_pair(first: Op, second: Op) -> Option<Shortcut> {
    match (of_one(first), second) {
        (Shortcut::Offset, Op::Load(Scalar::F32, _)) => Some(Shortcut::LoadF32At),
        (Shortcut::Offset, Op::Load(Scalar::I32, _)) => Some(Shortcut::LoadI32At),
        (Shortcut::Offset, Op::Load(Scalar::F64, _)) => Some(Shortcut::LoadF64At),
        (Shortcut::Offset, Op::Store(scalar, _)) if scalar.bytes() == 4 => Some(Shortcut::Store4At),
        (Shortcut::Offset, Op::Store(scalar, _)) if scalar.bytes() == 8 => Some(Shortcut::Store8At),
        (Shortcut::AddI32, op) if of_one(op) == Shortcut::JumpIfLess => Some(Shortcut::CountUp),
        _ => None,
    }
}
