//! Every integration test, in one binary because linking is slow.

#![allow(clippy::unwrap_used, clippy::expect_used)]

mod support;

mod contract;
mod driver_start;
mod layout_lab;
mod worker;
