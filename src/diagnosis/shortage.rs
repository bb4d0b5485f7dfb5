//! A traced program asked for memory, and there was no room. It is a note, since a program may try again with less.

use crate::memory::size::bytes;

#[derive(Clone, Copy)]
pub struct Shortage {
    pub asked_bytes: u64,
    pub is_on_host: bool,
    /// The device memory that this process held then.
    pub held_bytes: u64,
    pub card_bytes: Option<u64>,
}

impl Shortage {
    pub fn message(self) -> String {
        let asked = bytes(self.asked_bytes);
        if self.is_on_host {
            return format!("The host could not pin {asked}.");
        }
        let held = if self.held_bytes == 0 { "nothing".to_owned() } else { bytes(self.held_bytes) };
        let card =
            self.card_bytes.map(|all| format!(", and the card has {}", bytes(all))).unwrap_or_default();
        let seems_to_fit = self.card_bytes >= Some(self.asked_bytes.saturating_add(self.held_bytes));
        let rest = if seems_to_fit { ", which it shares with CUDA itself and any other process" } else { "" };
        format!("There was no room for {asked}. This process held {held}{card}{rest}.")
    }

    pub fn fix(self) -> &'static str {
        let needed_bytes = self.asked_bytes.saturating_add(self.held_bytes);
        match self.card_bytes {
            _ if self.is_on_host => "Pin less at a time, such as one buffer that is used again.",
            Some(all) if self.asked_bytes > all => {
                "That is more than the whole card. Check how the size is worked out, or work in pieces."
            }
            // CUDA takes a little for itself.
            Some(all) if needed_bytes < all / 4 * 3 => {
                "That would have fitted, so something else holds the rest. `nvidia-smi` lists the card's processes."
            }
            _ => "Release what is no longer needed before this line, or work in smaller batches.",
        }
    }
}
