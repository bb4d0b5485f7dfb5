//! The kinds of finding. Their names are public, and never change.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Note,
}

macro_rules! codes {
    ($($code:ident $name:literal $severity:ident $title:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Code {
            $($code,)*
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
    InvalidPointer "invalid-pointer" Error "The pointer points nowhere",
    HostDerefDevice "host-deref-device" Error "The host follows a device pointer",
    UseAfterFree "use-after-free" Error "Released memory is used",
    DeviceDerefHost "device-deref-host" Error "A kernel follows a host pointer",
    PointerTableCopied "pointer-table-copied" Error "The row pointers are copied, not the rows",
    WrongDirection "wrong-direction" Error "The copy's direction is wrong",
    BadPitch "bad-pitch" Error "The rows do not fit their pitch",
    PitchAsElements "pitch-as-elements" Error "The pitch counts bytes, not elements",
    PitchIgnored "pitch-ignored" Error "Padding is taken for data",
    AlreadyRegistered "already-registered" Error "The memory is already page-locked",
    OutOfBounds "out-of-bounds" Error "An access leaves its allocation",
    Misaligned "misaligned" Error "A kernel's access is not aligned",
    MissingSync "missing-sync" Error "Nothing waits for the work in flight",
    DoubleFree "double-free" Error "Memory is released twice",
    WrongFree "wrong-free" Error "Memory is released the wrong way",
    NotMapped "not-mapped" Error "Only page-locked memory has a device address",
    BadTexture "bad-texture" Error "The texture does not suit its use",
    BadLaunch "bad-launch" Error "The kernel never ran",
    SizeOverflow "size-overflow" Error "A size wrapped in 32 bits",
    UninitializedRead "uninitialized-read" Error "A value that nothing wrote is used",
    MemsetValue "memset-value" Error "A memset sets bytes, not numbers",
    WidthAsElements "width-as-elements" Error "A count of elements stands where bytes are due",
    LostAllocation "lost-allocation" Error "The allocation never reached the caller",
    SharedRace "shared-race" Error "Threads race on shared memory",
    GlobalRace "global-race" Error "Threads race on global memory",
    DivergentBarrier "divergent-barrier" Error "Threads do not reach the same barrier",
    StackOverflow "stack-overflow" Error "The stack overflows",
    Crash "crash" Error "The program dies",
    PitchLatent "pitch-latent" Note "The rows are found only by luck",
    StickyError "sticky-error" Note "The error belongs to an earlier call",
    AsyncPageable "async-pageable" Note "An asynchronous copy can block",
    Leak "leak" Note "An allocation is never released",
    PageableAccess "pageable-access" Note "This works on this kind of card only",
    Uncoalesced "uncoalesced" Note "Most of what a warp fetches goes unused",
    BankConflict "bank-conflict" Note "Threads queue for a bank of shared memory",
    PageBounce "page-bounce" Note "Managed pages go back and forth",
    PageableCopies "pageable-copies" Note "Copies go through pageable memory",
    SmallCopies "small-copies" Note "Many small copies each cost a call",
    NeedlessSync "needless-sync" Note "The host waits only to launch more",
    AllocationChurn "allocation-churn" Note "Memory is allocated and released over and over",
    HostBound "host-bound" Note "The GPU waits for the host's own work",
    MemoryGrowth "memory-growth" Note "Memory grows all through the run",
    OutOfMemory "out-of-memory" Note "An allocation finds no room",
}

impl Code {
    /// The notes that need a real card's times or its size, and so come only from a trace.
    pub const OF_TRACES: [Self; 7] = [
        Self::PageableCopies,
        Self::SmallCopies,
        Self::NeedlessSync,
        Self::AllocationChurn,
        Self::HostBound,
        Self::MemoryGrowth,
        Self::OutOfMemory,
    ];

    /// Findings of which this one is only a consequence, when they concern the same buffer.
    pub(super) fn follows(self) -> &'static [Self] {
        match self {
            Self::UseAfterFree => &[Self::LostAllocation],
            Self::DoubleFree => &[Self::UseAfterFree, Self::LostAllocation],
            Self::WrongFree => &[Self::AlreadyRegistered],
            Self::UninitializedRead => &[Self::SharedRace, Self::GlobalRace],
            _ => &[],
        }
    }
}
