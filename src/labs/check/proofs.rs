//! Quick proofs that pitched copies and mapped memory put every byte where it belongs.

use super::Proof;
use super::progress::Rig;
use crate::backend::{CopyKind, PitchedCopy, PitchedSide};
use crate::labs::Outcome;
use crate::labs::timing::{Buffer, kernels};

const ROW_BYTES: u64 = 400;
const ROWS: u64 = 24;
const PADDING: u8 = 0xA5;

/// Rows go up into a pitched buffer and come back. `host` holds at least 64 KiB.
pub fn pitched_copies(rig: &mut Rig<'_, '_>, host: Buffer) -> Outcome<Proof> {
    let (device, pitch_bytes) = rig.pitched(ROW_BYTES, ROWS)?;
    let pattern = rig.new_pattern();
    let stream = rig.stream;
    let bytes = ROW_BYTES * ROWS;
    let data = pattern.bytes(bytes);
    let returned = host.address + bytes;
    let pitched = PitchedSide::rows(device.address, pitch_bytes);
    let tight = |at| PitchedSide::rows(at, ROW_BYTES);
    let copy =
        |to, from, kind| PitchedCopy { to, from, row_bytes: ROW_BYTES, rows: ROWS, slices: None, kind };
    let backend = rig.backend();
    backend.cpu_write(host.address, &data)?;
    backend.set(device.address, PADDING, pitch_bytes * ROWS, stream)?;
    backend.copy_pitched(&copy(pitched, tight(host.address), CopyKind::HostToDevice), Some(stream))?;
    backend.copy_pitched(&copy(tight(returned), pitched, CopyKind::DeviceToHost), Some(stream))?;
    backend.synchronize()?;

    let mut on_card = vec![0; (pitch_bytes * ROWS) as usize];
    let mut back = vec![0; data.len()];
    backend.download(device.address, &mut on_card)?;
    backend.cpu_read(returned, &mut back)?;
    let padded = |row| <[u8]>::iter(row).chain(std::iter::repeat(&PADDING)).take(pitch_bytes as usize);
    let misplaced =
        data.chunks(ROW_BYTES as usize).flat_map(padded).zip(&on_card).filter(|(a, b)| a != b).count();
    Ok(Proof {
        id: "pitched_copies".into(),
        what: format!("2D copies of {ROW_BYTES} B rows at a pitch of {pitch_bytes} B"),
        wrong_bytes: misplaced as u64 + pattern.wrong_bytes(&back),
    })
}

/// The CPU writes, a kernel adds, and the CPU reads, with no copy.
pub fn mapped_memory(rig: &mut Rig<'_, '_>, host: Buffer) -> Outcome<Proof> {
    const BYTES: u64 = 4096;
    const ADDED: u32 = 7;
    let pattern = rig.new_pattern();
    let mut bytes = pattern.bytes(BYTES);
    rig.backend().cpu_write(host.address, &bytes)?;
    rig.launch(&kernels::compute(host.kernel_address()?, BYTES, ADDED), rig.stream)?;
    rig.backend().synchronize()?;
    rig.backend().cpu_read(host.address, &mut bytes)?;
    Ok(Proof {
        id: "mapped_memory".into(),
        what: "a kernel's update of mapped memory".into(),
        wrong_bytes: pattern.plus(ADDED).wrong_bytes(&bytes),
    })
}
