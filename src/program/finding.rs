//! A diagnosed mistake, and the public codes that name one.

use serde::{Deserialize, Serialize};

use super::{BufferId, ThreadId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    Error,
    Note,
}

macro_rules! codes {
    ($($code:ident $name:literal $severity:ident $title:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum Code {
            $(#[serde(rename = $name)] $code,)*
        }

        impl Code {
            pub const ALL: &[Self] = &[$(Self::$code,)*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$code => $name,)* }
            }

            pub fn severity(self) -> Severity {
                match self { $(Self::$code => Severity::$severity,)* }
            }

            /// A headline, without this run's numbers.
            pub fn title(self) -> &'static str {
                match self { $(Self::$code => $title,)* }
            }
        }
    };
}

codes! {
    PitchIgnored "pitch-ignored" Error "Padding is taken for data",
    PitchAsElements "pitch-as-elements" Error "The pitch counts bytes, not elements",
    WidthAsElements "width-as-elements" Error "A count of elements stands where bytes are due",
    BadPitch "bad-pitch" Error "The rows do not fit their pitch",
    OutOfBounds "out-of-bounds" Error "An access leaves its allocation",
    UninitializedRead "uninitialized-read" Error "A value that nothing wrote is used",
    Misaligned "misaligned" Error "A kernel's access is not aligned",
    MemsetValue "memset-value" Error "A memset sets bytes, not numbers",
    SizeOverflow "size-overflow" Error "A size wrapped in 32 bits",
    HostDerefDevice "host-deref-device" Error "The host follows a device pointer",
    DeviceDerefHost "device-deref-host" Error "A kernel follows a host pointer",
    InvalidPointer "invalid-pointer" Error "The pointer points nowhere",
    LostAllocation "lost-allocation" Error "The allocation never reached the caller",
    PointerTableCopied "pointer-table-copied" Error "The row pointers are copied, not the rows",
    WrongDirection "wrong-direction" Error "The copy's direction is wrong",
    NotMapped "not-mapped" Error "Only page-locked memory has a device address",
    AlreadyRegistered "already-registered" Error "The memory is already page-locked",
    WrongFree "wrong-free" Error "Memory is released the wrong way",
    DoubleFree "double-free" Error "Memory is released twice",
    UseAfterFree "use-after-free" Error "Released memory is used",
    MissingSync "missing-sync" Error "Nothing waits for the work in flight",
    BadLaunch "bad-launch" Error "The kernel never ran",
    StickyError "sticky-error" Note "The error belongs to an earlier call",
    PitchLatent "pitch-latent" Note "This works at this width only",
    AsyncPageable "async-pageable" Note "An asynchronous copy can block",
    Leak "leak" Note "An allocation is never released",
}

/// Bytes counted from the start of a buffer. They may lie outside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ByteSpan {
    pub buffer: BufferId,
    pub offset: i64,
    pub bytes: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub code: Code,
    pub severity: Severity,
    /// Counted from 1.
    pub line: u32,
    /// Up to three lines where the bad value came from or a symptom appeared.
    pub related_lines: Vec<u32>,
    /// What each of `related_lines` has to do with it.
    #[serde(default)]
    pub related_labels: Vec<String>,
    pub message: String,
    #[serde(default)]
    pub fix: String,
    /// The first bytes concerned.
    #[serde(default)]
    pub bytes: Option<ByteSpan>,
    /// The host step during which it first happened.
    #[serde(default)]
    pub step: u64,
    /// The first thread that did it, when a kernel did.
    #[serde(default)]
    pub thread: Option<ThreadId>,
    /// How often it happened.
    #[serde(default)]
    pub count: u64,
}
