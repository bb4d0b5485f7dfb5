//! Every integration test, in one binary because linking is slow.

#![allow(clippy::unwrap_used, clippy::expect_used)]

mod support;

mod captures;
mod closeup;
mod command_line;
mod contract;
mod copies;
mod device;
mod display;
mod endurance;
mod engine;
mod export;
mod fuzz;
mod kernels;
mod keyboard;
mod kills;
mod layers;
mod layout_lab;
mod layout_view;
mod lecture;
mod lessons;
mod links;
mod mapping;
mod mock_driver;
mod monkey;
mod pacing;
mod pictures;
mod pitch;
mod predicted_faults;
mod program_threads;
mod program_view;
mod project_command;
mod project_window;
mod promises;
mod ssh;
mod timed;
mod trace;
mod window_files;
mod window_work;
mod wording;
mod worker;
mod writes;
