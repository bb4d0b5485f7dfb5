//! A link. An input is an address, or the JSON that one is made of here.

use memloupe::backend::SimProfile;
use memloupe::link::{Link, Site};
use serde_json::Value;

use crate::{text_of, window};

fn site() -> Site {
    "https://example.edu/".parse().unwrap()
}

/// For each view of the stored settings, the link that the window makes of them.
pub fn seeds() -> Vec<Vec<u8>> {
    let stored: Value = serde_json::from_str(&text_of("tests/fixtures/v1-settings.json")).unwrap();
    let mut seeds = Vec::new();
    for view in ["Layout", "Copies", "Mapping", "Transfers", "Kernels", "Program", "Trace", "Device"] {
        let simulator = Some(SimProfile::default());
        let link = Link { view: view.to_owned(), settings: stored["views"][view].clone(), simulator };
        seeds.push(serde_json::to_vec(&link).unwrap());
        window::draw_after(|app| {
            app.open_link(&link.address(&site()).unwrap());
            if let Ok(address) = app.link(&site()) {
                seeds.push(serde_json::to_vec(&Link::read(&address).unwrap()).unwrap());
                seeds.push(address.into_bytes());
            }
        });
    }
    seeds
}

pub fn follow(input: &[u8]) {
    let made = serde_json::from_slice::<Link>(input).ok().and_then(|link| link.address(&site()).ok());
    let address = made.unwrap_or_else(|| String::from_utf8_lossy(input).into_owned());
    Link::is_meant_by(&address);
    if Link::read(&address).is_ok() {
        window::draw_after(|app| app.open_link(&address));
    }
}
