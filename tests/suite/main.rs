//! Every integration test, in one binary because linking is slow.

#![allow(clippy::unwrap_used, clippy::expect_used)]

mod support;

mod captures;
mod contract;
mod driver_start;
mod fuzz;
mod kills;
mod layout_lab;
mod ssh;
mod window_files;
mod command_line;
mod contract;
mod display;
mod driver_start;
mod export;
mod layout_lab;
mod lecture;
mod monkey;
mod worker;
