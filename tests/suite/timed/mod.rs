//! The experiments, the check and the comparison: their logic on a card with known speeds, then their
//! commands and views on the bundled recordings.

pub mod check_lab;
mod commands;
mod comparing;
mod experiments;
pub mod fake_card;
mod sampling;
mod views;
