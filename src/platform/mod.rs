//! Everything that differs between operating systems.

#![allow(unsafe_code)]

pub mod process;
