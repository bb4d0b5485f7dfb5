//! What travels on the worker's standard input and output.
//!
//! The worker first writes a line with its version. After that each frame is a little-endian `u32` length and
//! that many bytes of MessagePack. One job runs at a time.

use std::io::{self, BufRead, Read, Write};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::backend::{DeviceChoice, DeviceInfo, DriverError, Unavailable};
use crate::labs::Outcome;
use crate::msgpack;

/// Both ends must be the same version.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
const GREETING: &str = "memloupe worker ";
/// How much a remote shell may print before the worker does.
const MAX_BANNER_BYTES: u64 = 1 << 20;
const MAX_FRAME_BYTES: u32 = 256 << 20;

#[derive(Debug, Serialize, Deserialize)]
pub enum ToWorker {
    Open(DeviceChoice),
    Run {
        id: u64,
        name: String,
        job: ByteBuf,
    },
    Cancel {
        id: u64,
    },
    /// The worker ends itself unless another lease comes within this time.
    Lease(Duration),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum FromWorker {
    Opened(Result<Box<Opened>, Unavailable>),
    Progress(ByteBuf),
    /// The share of the running job that is done.
    Advanced(f32),
    /// The running job has not hung.
    Alive,
    Done {
        outcome: Outcome<ByteBuf>,
        sticky_error: Option<DriverError>,
    },
}

/// The device that a worker opened, and what else its machine has.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Opened {
    pub info: DeviceInfo,
    /// Why the automatic choice fell back to the simulator.
    pub fallback: Option<Unavailable>,
    /// Every card's name, or why there are none. `None` when the simulator was asked for by name, which
    /// leaves the driver alone.
    pub cards: Option<Result<Vec<String>, Unavailable>>,
}

pub fn write_greeting(to: &mut impl Write) -> io::Result<()> {
    writeln!(to, "{GREETING}{VERSION}")?;
    to.flush()
}

/// Passes over a login banner, which need not end its last line, and gives the worker's version.
pub fn read_greeting(from: &mut impl BufRead) -> Option<String> {
    let is_version = |text: &str| {
        text.starts_with(|c: char| c.is_ascii_digit())
            && text.len() <= 40
            && text.contains('.')
            && text.chars().all(|c| c.is_ascii_alphanumeric() || ".-+".contains(c))
    };
    from.take(MAX_BANNER_BYTES).split(b'\n').map_while(Result::ok).find_map(|line| {
        let line = String::from_utf8_lossy(&line);
        line.rsplit_once(GREETING)
            .map(|(_, version)| version.to_owned())
            .filter(|version| is_version(version))
    })
}

pub fn write_frame(to: &mut impl Write, frame: &impl Serialize) -> io::Result<()> {
    let mut bytes = vec![0; 4];
    rmp_serde::encode::write_named(&mut bytes, frame).map_err(io::Error::other)?;
    let length = checked_length(bytes.len() as u64 - 4)?;
    bytes[..4].copy_from_slice(&length.to_le_bytes());
    to.write_all(&bytes)?;
    to.flush()
}

pub fn read_frame<T: DeserializeOwned>(from: &mut impl Read) -> io::Result<T> {
    let mut length = [0; 4];
    from.read_exact(&mut length)?;
    let length = checked_length(u32::from_le_bytes(length).into())?;
    let mut bytes = Vec::new();
    if from.take(length.into()).read_to_end(&mut bytes)? < length as usize {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    msgpack::decode(&bytes).map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))
}

fn checked_length(bytes: u64) -> io::Result<u32> {
    if bytes > MAX_FRAME_BYTES.into() {
        return Err(io::Error::new(
            io::ErrorKind::InvalidData,
            format!("a message of {bytes} bytes is too long"),
        ));
    }
    Ok(bytes as u32)
}
