//! The recorder's file. An input is the start of its header, and then its records without their lengths.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use memloupe::capture::Capture;
use memloupe::report::trace::TraceReport;
use memloupe::trace::format::{
    BYTES_EXTENSION, CHUNK_BYTES, Field, HEADER_BYTES, PADDING_WORD, RECORDS_EXTENSION, Record,
};
use memloupe::trace::{self, Recording, Setup, perfetto};

use crate::{capture, files_in, in_repository, text_of};

/// Up to the second frame of a fault.
const USED_HEADER_BYTES: usize = 64;

/// What the real recorder writes of each function of the tests' program, on their stand-in for CUDA.
pub fn seeds() -> Vec<Vec<u8>> {
    let toolkit = tempfile::tempdir().unwrap();
    let program = build_mock(toolkit.path());
    let source = text_of("tests/fixtures/trace/program.rs");
    let functions =
        source.lines().filter_map(|line| Some(line.trim().strip_prefix('"')?.split_once("\" =>")?.0));
    let mut seeds = Vec::new();
    for function in functions.filter(|function| !["many", "waits", "echo"].contains(function)) {
        for keeps_bytes in [false, true] {
            let folder = tempfile::tempdir().unwrap();
            let command = [program.clone().into(), function.into()];
            let setup = Setup { command: &command, keeps_bytes, records_folder: Some(folder.path()) };
            let mut recording = Recording::prepare(&setup).unwrap();
            recording.command.env("LD_LIBRARY_PATH", toolkit.path()).output().unwrap();
            seeds.extend(files_in(folder.path(), &[RECORDS_EXTENSION]).iter().map(|file| as_input(file)));
        }
    }
    seeds
}

fn build_mock(folder: &Path) -> PathBuf {
    let compile = |source: &str, options: &[&str]| {
        let mut rustc = Command::new("rustc");
        rustc.current_dir(folder).arg("--edition=2024").arg(in_repository(source)).args(options);
        assert!(rustc.status().unwrap().success());
    };
    compile("tests/fixtures/trace/mock_cuda.rs", &["--crate-type=cdylib", "-o", "libcuda.so.1"]);
    std::os::unix::fs::symlink("libcuda.so.1", folder.join("libcupti.so.13")).unwrap();
    compile("tests/fixtures/trace/program.rs", &["-L.", "-ldylib:+verbatim=libcuda.so.1"]);
    folder.join("program")
}

fn as_input(file: &[u8]) -> Vec<u8> {
    let mut input = file[..USED_HEADER_BYTES].to_vec();
    let mut rest = &file[HEADER_BYTES..];
    while let Some((&length, after)) = rest.split_first_chunk().filter(|(length, _)| **length != [0; 4]) {
        rest = after;
        input.extend(rest.split_off(..u32::from_le_bytes(length) as usize).unwrap());
    }
    input
}

/// What follows the last whole record is kept only if it starts with 0xff, since it mostly spoils the file.
fn as_file(input: &[u8]) -> Vec<u8> {
    let (header, mut rest) = input.split_at(USED_HEADER_BYTES.min(input.len()));
    let mut file = vec![0; HEADER_BYTES];
    file[..header.len()].copy_from_slice(header);
    let mut after = rest;
    while Record::take(&mut after).is_some() {
        let record = &rest[..rest.len() - after.len()];
        file.extend_from_slice(&(record.len() as u32).to_le_bytes());
        file.extend_from_slice(record);
        rest = after;
    }
    file.extend_from_slice(rest.strip_prefix(b"\xff").unwrap_or_default());
    file
}

/// It has a file of kept bytes, with padding among them.
static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap().keep();
    let words =
        (0..1_u32 << 15).map(|at| if at % 128 < 100 { (at / 77).to_le_bytes() } else { PADDING_WORD });
    std::fs::write(folder.join("a").with_extension(BYTES_EXTENSION), Vec::from_iter(words.flatten()))
        .unwrap();
    folder
});

pub fn print(input: &[u8]) {
    let path = FOLDER.join("a").with_extension(RECORDS_EXTENSION);
    std::fs::write(&path, as_file(input)).unwrap();
    std::fs::File::options().write(true).open(path).unwrap().set_len(CHUNK_BYTES as u64).unwrap();
    let Ok(trace) = trace::read_folder(&FOLDER) else { return };
    perfetto::document(&trace);
    let snapshot = TraceReport::new(trace).snapshot();
    capture::print_snapshot(&snapshot);
    // What was read can be saved, and opens again.
    Capture::read(&Capture::new(vec![snapshot], Vec::new()).encode().unwrap()[..]).unwrap();
}
