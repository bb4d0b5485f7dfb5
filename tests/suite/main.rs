//! Every integration test, in one binary because linking is slow.

#![allow(clippy::unwrap_used, clippy::expect_used)]

mod support;

mod captures;
mod command_line;
mod contract;
mod display;
mod driver_start;
mod export;
mod fuzz;
mod kills;
mod layout_lab;
mod lecture;
mod monkey;
mod ssh;
mod window_files;
mod layout_view;
mod pitch;
mod worker;
