//! A call of the CUDA runtime, as a typed record.

use super::buffer::Rows;
use super::kernel::LaunchShape;
use super::span::{Name, Span};
use super::streams::StreamId;
use super::tag::{BufferId, Cause};
use super::transfer::Shape;
use crate::backend::CopyKind;
use crate::memory::HostFlags;

#[derive(Clone, Debug)]
pub struct Call {
    /// The function, or the kernel.
    pub name: Name,
    pub span: Span,
    /// The host step that makes it.
    pub step: u64,
    pub request: Request,
    /// `None` is the default stream, or a call that takes none.
    pub stream: Option<StreamId>,
    /// `None` when the call did not return.
    pub status: Option<u32>,
}

/// What a call asks for.
#[derive(Clone, Copy, Debug, Default)]
pub enum Request {
    Allocate {
        bytes: u64,
        flags: HostFlags,
    },
    /// The pitch is 0 until the allocation has succeeded.
    AllocateRows(Rows),
    Release(BufferId),
    Register {
        bytes: u64,
    },
    DevicePointer(BufferId),
    Copy(Shape, CopyKind),
    Fill(Shape, i32),
    Launch {
        shape: LaunchShape,
        /// Fewer than the grid has, when the launch was refused, faulted or was too large to run whole.
        blocks_run: u64,
    },
    CreateStream {
        is_blocking: bool,
    },
    CreateTexture,
    SetFlags(u64),
    /// The host waits for a stream, an event or the device.
    Wait,
    LastError,
    #[default]
    Other,
}

/// A kernel's fault. It surfaces when the host next waits, and stays.
#[derive(Clone, Copy)]
pub struct Fault {
    pub status: u32,
    pub cause: Option<Cause>,
    pub span: Span,
    pub has_surfaced: bool,
}
