//! The record file, as the recorder writes it and memloupe reads it. Both compile this one source.
//!
//! A process has one file, in chunks of [`CHUNK_BYTES`]. The first chunk starts with a [`Header`]. A record is a
//! little-endian `u32` length and then its fields, with numbers as LEB128. The length is written last, and the file
//! is mapped, so whatever kills the process leaves only whole records. A length of 0 ends a chunk.

pub const MAGIC: u64 = u64::from_le_bytes(*b"loupe\0r1");
pub const CHUNK_BYTES: usize = 1 << 20;
pub const HEADER_BYTES: usize = 4096;
/// Past this, records are counted as dropped.
pub const MOST_FILE_BYTES: u64 = 4 << 30;
pub const MOST_FRAMES: usize = 64;
/// What `--bytes` keeps of one process, and of one buffer at one step.
pub const BYTES_BUDGET: u64 = 96 << 20;
pub const MOST_BUFFER_BYTES: u64 = 8 << 20;

pub const RECORDS_EXTENSION: &str = "records";
pub const BYTES_EXTENSION: &str = "bytes";

/// The variables through which memloupe instructs the recorder.
pub const FOLDER_VARIABLE: &str = "MEMLOUPE_TRACE_FOLDER";
pub const BYTES_VARIABLE: &str = "MEMLOUPE_TRACE_BYTES";
pub const FOUND_CUPTI_VARIABLE: &str = "MEMLOUPE_TRACE_CUPTI";
/// The user's own choice of CUPTI, which is then the only one tried.
pub const CHOSEN_CUPTI_VARIABLE: &str = "MEMLOUPE_CUPTI";

/// The places of the header's `u64` values, which can be written with no lock and no room left on the disk.
#[derive(Clone, Copy)]
pub enum Header {
    Magic,
    Dropped,
    /// 1 once the process has begun an orderly exit.
    HasExited,
    /// The last segmentation fault. Its time is 0 if there was none.
    FaultTime,
    FaultAddress,
    FaultIsWrite,
    /// [`MOST_FRAMES`] values start here, as in [`Stack::native`], and 0 ends them.
    FaultFrames,
}

/// The number that a launcher of many processes gave this one.
pub fn rank() -> Option<u32> {
    const LAUNCHERS: [(&str, &str); 4] = [
        ("RANK", "WORLD_SIZE"),
        ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
        ("PMI_RANK", "PMI_SIZE"),
        ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS"),
    ];
    let number = |name: &str| std::env::var(name).ok()?.parse::<u32>().ok();
    LAUNCHERS.iter().find_map(|(rank, size)| number(rank).filter(|_| number(size) > Some(1)))
}

/// Whether a file belongs to Python itself or to an installed package.
pub fn is_python_library(path: &str) -> bool {
    const SIGNS: [&str; 5] =
        ["/site-packages/", "/dist-packages/", "/lib/python3", "/lib64/python3", "/torchinductor_"];
    let is_typed_in =
        ["<string>", "<stdin>", "<ipython-input", "<python-input"].iter().any(|own| path.starts_with(own));
    SIGNS.iter().any(|sign| path.contains(sign)) || path.starts_with('<') && !is_typed_in
}

pub fn bare_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Whose code an executable or a shared library is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Binary {
    /// It only carries a call to the card, or starts a thread.
    Carrier,
    Library,
    Own,
}

impl Binary {
    pub fn at(path: &str, is_program: bool) -> Self {
        const CARRIERS: &str = "libmemloupe_recorder libcupti libcuda.so libcudart libc.so libgcc_s libpthread libstdc++ ld-linux";
        const LIBRARIES: &str = "libcublas libcudnn libcufft libcurand libcusolver libcusparse libnccl libnpp libnv \
            libtorch libc10 libopencv libpython libffi libmpi libuc";
        const FOLDERS: &str = "/usr/lib /lib/ /lib64/ /usr/local/lib /usr/local/cuda";
        let is_among =
            |starts: &str, text: &str| starts.split_whitespace().any(|start| text.starts_with(start));
        let name = bare_name(path);
        if is_program {
            if name.starts_with("python") { Self::Library } else { Self::Own }
        } else if is_among(CARRIERS, name) {
            Self::Carrier
        } else if is_among(LIBRARIES, name) || is_among(FOLDERS, path) || is_python_library(path) {
            Self::Library
        } else {
            Self::Own
        }
    }
}

/// Whether a status is that of a kernel's fault, after which every call fails. Both APIs number these alike.
pub fn is_sticky(status: u32) -> bool {
    matches!(status, 700 | 702 | 710 | 714..=719 | 721)
}

/// What `--bytes` fills padding with. Programs do not write it, and as any type of number it is so large that it
/// comes through a maximum, or a sum with ordinary values, unchanged.
pub const PADDING_WORD: [u8; 4] = [0xa7, 0x63, 0x5a, 0x7e];

pub trait Field: Sized {
    fn put(&self, out: &mut Vec<u8>);
    /// `None` if the bytes are no such value.
    fn take(from: &mut &[u8]) -> Option<Self>;
}

impl Field for u64 {
    #[inline]
    fn put(&self, out: &mut Vec<u8>) {
        let mut rest = *self;
        while rest >= 0x80 {
            out.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        out.push(rest as u8);
    }

    #[inline]
    fn take(from: &mut &[u8]) -> Option<Self> {
        let mut value = 0;
        let mut shift = 0;
        loop {
            let (&byte, rest) = from.split_first()?;
            *from = rest;
            value |= u64::from(byte & 0x7f).checked_shl(shift)?;
            if byte < 0x80 {
                return Some(value);
            }
            shift += 7;
        }
    }
}

impl Field for u32 {
    fn put(&self, out: &mut Vec<u8>) {
        u64::from(*self).put(out);
    }

    fn take(from: &mut &[u8]) -> Option<Self> {
        u64::take(from)?.try_into().ok()
    }
}

impl Field for bool {
    fn put(&self, out: &mut Vec<u8>) {
        out.push(u8::from(*self));
    }

    fn take(from: &mut &[u8]) -> Option<Self> {
        Some(u64::take(from)? != 0)
    }
}

impl Field for String {
    fn put(&self, out: &mut Vec<u8>) {
        (self.len() as u64).put(out);
        out.extend_from_slice(self.as_bytes());
    }

    fn take(from: &mut &[u8]) -> Option<Self> {
        let length = u64::take(from)? as usize;
        Some(Self::from_utf8_lossy(from.split_off(..length)?).into_owned())
    }
}

impl<T: Field> Field for Vec<T> {
    fn put(&self, out: &mut Vec<u8>) {
        (self.len() as u64).put(out);
        for item in self {
            item.put(out);
        }
    }

    fn take(from: &mut &[u8]) -> Option<Self> {
        (0..u64::take(from)?).map(|_| T::take(from)).collect()
    }
}

impl<T: Field> Field for Option<T> {
    fn put(&self, out: &mut Vec<u8>) {
        self.is_some().put(out);
        if let Some(value) = self {
            value.put(out);
        }
    }

    fn take(from: &mut &[u8]) -> Option<Self> {
        if bool::take(from)? { T::take(from).map(Some) } else { Some(None) }
    }
}

impl<T: Field + Copy + Default, const N: usize> Field for [T; N] {
    fn put(&self, out: &mut Vec<u8>) {
        for item in self {
            item.put(out);
        }
    }

    fn take(from: &mut &[u8]) -> Option<Self> {
        let mut items = [T::default(); N];
        for item in &mut items {
            *item = T::take(from)?;
        }
        Some(items)
    }
}

/// Declares structs that are stored as their fields, in order.
macro_rules! structs {
    ($($(#[$meta:meta])* struct $name:ident { $($(#[$doc:meta])* $field:ident: $type:ty,)* })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, Default, PartialEq, Eq)]
        pub struct $name { $($(#[$doc])* pub $field: $type,)* }

        impl Field for $name {
            fn put(&self, out: &mut Vec<u8>) {
                $(self.$field.put(out);)*
            }

            fn take(from: &mut &[u8]) -> Option<Self> {
                Some(Self { $($field: Field::take(from)?,)* })
            }
        }
    )*};
}

/// Declares enums that are stored as a variant's number, and then what it holds.
macro_rules! enums {
    ($($(#[$meta:meta])* enum $name:ident {
        $($(#[$doc:meta])* $number:literal $variant:ident $(($value:ident: $type:ty))?,)*
    })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, Eq)]
        pub enum $name { $($(#[$doc])* $variant $(($type))?,)* }

        impl Field for $name {
            fn put(&self, out: &mut Vec<u8>) {
                match self {
                    $(Self::$variant $(($value))? => {
                        out.push($number);
                        $($value.put(out);)?
                    })*
                }
            }

            fn take(from: &mut &[u8]) -> Option<Self> {
                match u64::take(from)? {
                    $($number => Some(Self::$variant $((<$type>::take(from)?))?),)*
                    _ => None,
                }
            }
        }
    )*};
}

enums! {
    enum Record {
        0 Process(process: Process),
        1 Card(card: Card),
        2 Module(module: Module),
        /// Names and stacks are each numbered from 1, in the order of their records. 0 is none.
        3 Name(name: String),
        4 Stack(stack: Stack),
        5 Call(call: Call),
        6 Work(work: Work),
        7 Range(range: Range),
        8 ContextEnd(end: ContextEnd),
        /// The starts and ends of the host's own memory, when a kernel's fault first shows.
        9 HostMemory(ranges: Vec<[u64; 2]>),
        10 Trouble(trouble: Trouble),
    }

    #[derive(Copy)]
    enum Trouble {
        0 NoCupti,
        1 CuptiIsTaken,
        2 CuptiRefused(status: u32),
        /// Calls are recorded, but not the card's times.
        3 NoActivity(status: u32),
        4 BytesBudgetSpent,
    }

    /// What a call asks for.
    #[derive(Default)]
    enum Request {
        #[default]
        0 Other,
        1 Allocate(allocation: Allocation),
        2 Release(release: Release),
        /// The host address, and the device address that was given for it.
        3 Alias(pair: [u64; 2]),
        4 Transfer(transfer: Transfer),
        5 Launch(launch: Launch),
        6 GraphLaunch(stream: u64),
        7 Wait(scope: WaitScope),
        /// The address, the size and the handle of the physical memory.
        8 Map(mapping: [u64; 3]),
        /// The address and the size.
        9 Unmap(range: [u64; 2]),
        /// The first part of a call, until CUDA had made a context for it.
        10 Start,
    }

    #[derive(Copy)]
    enum WaitScope {
        0 Device,
        1 Stream(stream: u64),
        2 Event,
    }

    #[derive(Copy, Default)]
    enum Memory {
        /// The driver could not be asked.
        #[default]
        0 Unknown,
        /// The driver knows nothing of it.
        1 Pageable,
        2 Pinned,
        3 Registered,
        4 Device,
        5 Managed,
        6 Pooled,
        /// From `cuMemCreate`. Its address is a handle.
        7 Virtual,
        /// A CUDA array. Its address is a handle.
        8 Array,
    }

    #[derive(Copy, Default)]
    enum WorkKind {
        #[default]
        0 Kernel,
        1 Copy(ends: [Memory; 2]),
        2 Fill,
    }
}

structs! {
    struct Process {
        pid: u32,
        rank: Option<u32>,
        /// The executable's path.
        program: String,
        /// Nanoseconds since 1970. Every other time is nanoseconds since this one.
        origin: u64,
    }

    struct Card {
        ordinal: u32,
        name: String,
        uuid: [u64; 2],
        total_bytes: u64,
        driver_version: u32,
        max_threads_per_block: u32,
        max_block: [u32; 3],
        max_grid: [u32; 3],
        kernels_reach_pageable: bool,
    }

    /// The executable, or a shared library.
    struct Module {
        path: String,
        /// What the loader added to the file's addresses.
        bias: u64,
        start: u64,
        end: u64,
    }

    struct Stack {
        /// An address within each calling instruction, innermost first.
        native: Vec<u64>,
        /// The innermost line of Python that is the user's, or failing that the innermost.
        python: Option<PythonLine>,
    }

    struct PythonLine {
        file: String,
        line: u32,
    }

    /// The outermost CUDA call: the runtime's, where that calls the driver.
    struct Call {
        name: u32,
        thread: u32,
        start: u64,
        duration: u64,
        status: u32,
        stack: u32,
        /// The card's [`Work`] for it has the same.
        correlation: u32,
        /// It went into a graph, and did not run.
        is_captured: bool,
        request: Request,
        aftermath: Option<Aftermath>,
    }

    /// What `--bytes` found once a call's work was over.
    struct Aftermath {
        /// Of the wait for it.
        status: u32,
        buffers: Vec<KeptBuffer>,
    }

    struct KeptBuffer {
        address: u64,
        /// Where its first bytes lie in the file of bytes. An unchanged buffer names the same place again.
        position: u64,
        bytes: u64,
    }

    struct Allocation {
        memory: Memory,
        /// 0 if the call failed.
        address: u64,
        bytes: u64,
        /// The bytes in a row, the pitch, the rows in a slice and the slices.
        rows: Option<[u64; 4]>,
        flags: u32,
        card: u32,
        context: u64,
    }

    struct Release {
        /// The kind that the call is for.
        memory: Memory,
        address: u64,
    }

    struct End {
        address: u64,
        pitch: u64,
        slice_rows: u64,
        memory: Memory,
    }

    /// A copy, or with no source a memset.
    struct Transfer {
        to: End,
        from: Option<End>,
        /// The bytes in a row, the rows and the slices.
        extent: [u64; 3],
        is_pitched: bool,
        /// The runtime's `cudaMemcpyKind`. The driver's calls have none.
        kind: Option<u32>,
        is_async: bool,
        stream: u64,
    }

    struct Launch {
        /// The kernel's mangled name.
        kernel: u32,
        grid: [u32; 3],
        block: [u32; 3],
        shared_bytes: u64,
        stream: u64,
        /// The words of its arguments that could be addresses.
        words: Vec<Word>,
    }

    #[derive(Copy)]
    struct Word {
        /// Counted from 0.
        argument: u32,
        /// It is the whole argument, and no part of a struct.
        is_whole: bool,
        value: u64,
    }

    /// What the card did, by its own clock.
    struct Work {
        kind: WorkKind,
        correlation: u32,
        card: u32,
        stream: u32,
        start: u64,
        duration: u64,
        bytes: u64,
        /// If it is part of a graph: a kernel's name, or 0.
        in_graph: Option<u32>,
    }

    /// An NVTX range.
    struct Range {
        name: u32,
        thread: u32,
        start: u64,
        duration: u64,
        depth: u32,
    }

    struct ContextEnd {
        context: u64,
        time: u64,
    }
}
