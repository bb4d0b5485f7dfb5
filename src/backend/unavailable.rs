//! Why a card cannot be used.

use serde::{Deserialize, Serialize};

use super::DriverError;

/// Each message gives the cause and the remedy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Unavailable {
    #[error(
        "No NVIDIA driver is installed: its CUDA library was not found. Install the driver, start a \
         container with --gpus all, or reach another machine's card with --remote HOST."
    )]
    NoDriver,
    #[error(
        "The CUDA library that was found is the toolkit's stub, not a driver. Take its stubs folder out of \
         LD_LIBRARY_PATH, and install the NVIDIA driver if there is none."
    )]
    StubDriver,
    #[error(
        "The NVIDIA driver is too old: it supports CUDA {}.{}, and memloupe needs 11.8. Update it to \
         version 520 or later.",
        cuda_version / 1000,
        cuda_version % 1000 / 10
    )]
    DriverTooOld { cuda_version: u32 },
    #[error(
        "The NVIDIA driver's library lacks {symbol}, so it is damaged or not NVIDIA's. Reinstall the driver."
    )]
    DriverIncomplete { symbol: String },
    #[error(
        "The NVIDIA driver's library and its kernel module are different versions, as after an update. \
         Reboot; in a container, remove its CUDA compatibility package."
    )]
    DriverMismatch,
    #[error(
        "The NVIDIA driver is not ready. On a server with NVSwitch, start the nvidia-fabricmanager service; \
         otherwise wait and try again."
    )]
    NotReady,
    #[error(
        "The NVIDIA driver finds no card. Check that nvidia-smi -L lists one (in MIG mode, an instance), or \
         reach another machine's card with --remote HOST."
    )]
    NoCard,
    #[error(
        "The NVIDIA driver finds no card while CUDA_VISIBLE_DEVICES is {visible:?}. Unset it, or set it to a \
         card that nvidia-smi -L lists."
    )]
    Hidden { visible: String },
    #[error("There is no card {index}: {}", choices(*cards))]
    NoSuchCard { index: u32, cards: u32 },
    #[error(
        "Card {index} is too old: it has compute capability {}.{}, and memloupe needs 5.0. Choose another \
         card, or the simulator with --device sim.",
        compute_capability[0],
        compute_capability[1]
    )]
    CardTooOld { index: u32, compute_capability: [u32; 2] },
    #[error(
        "Card {index} is busy: another process has exclusive use of it. Wait for that process (nvidia-smi \
         lists it), or choose another card with --device."
    )]
    Busy { index: u32 },
    #[error(
        "Card {index} is busy: too little of its memory is free to start on it. End a process that uses it \
         (nvidia-smi lists them), or choose another card with --device."
    )]
    Full { index: u32 },
    #[error(
        "Card {index} is closed to compute work: its compute mode is Prohibited. An administrator can open \
         it with nvidia-smi -c DEFAULT."
    )]
    Prohibited { index: u32 },
    #[error("This virtual GPU has no licence. Check that `nvidia-smi -q` shows it as licensed.")]
    Unlicensed,
    #[error(
        "The card is shared through NVIDIA's Multi-Process Service, and {0}. Try again later, or look in the \
         log of nvidia-cuda-mps-control."
    )]
    Mps(DriverError),
    #[error(
        "The NVIDIA driver could not start: {0}. Check that nvidia-smi works; after a suspend or a driver \
         update, reboot."
    )]
    Failed(DriverError),
    #[error("A browser cannot reach a card. The desktop app can, also over ssh.")]
    Browser,
}

fn choices(cards: u32) -> String {
    match cards {
        0 | 1 => "this machine has one. Use --device 0, or --device sim.".to_owned(),
        _ => format!("this machine has {cards}. Use --device 0 to {}, or --device sim.", cards - 1),
    }
}
