//! In a browser, which reaches no driver.

use super::Unavailable;
use super::sim::Simulator;

pub enum Card {}

impl Card {
    pub fn open(_index: u32) -> Result<Simulator, Unavailable> {
        Err(Unavailable::Browser)
    }
}

pub enum Driver {}

impl Driver {
    pub fn start() -> Result<Self, Unavailable> {
        Err(Unavailable::Browser)
    }

    pub fn card_names(&self) -> Result<Vec<String>, Unavailable> {
        match *self {}
    }
}
