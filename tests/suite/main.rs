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
mod worker;
