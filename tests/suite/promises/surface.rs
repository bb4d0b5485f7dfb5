//! Flags, exit statuses, JSON fields and finding codes, one promise to a line of `tests/fixtures/promised.txt`.
//!
//! `MEMLOUPE_PROMISE=1` adds new promises to that file. Nothing ever takes one out.

use std::collections::BTreeSet;

use memloupe::program::Code;
use serde_json::Value;

use crate::support::command::{command, run};
use crate::support::fixture;

/// Between them, these reach the fields that need no card. They run in `tests/fixtures`.
const COMMANDS: &[&str] = &[
    "pitch --device sim --kernel flat --colour warp",
    "pitch --device sim --kernel pitch-as-elements --beyond neighbour",
    "pitch --device sim --pitch 402",
    "pitch --device sim --width 0",
    "copy --device sim --depth 2 --mistake other-pitch",
    "copy --device sim --from-pitch 8",
    "waste --device sim --max-width 4",
    "map --device sim,split-registered",
    "bench --device sim",
    "bench --recorded sweep",
    "bench --recorded pinning",
    "bench --recorded rows",
    "bench --recorded overlap",
    "bench --recorded zero-copy",
    "bench --recorded stride",
    "check --recorded",
    "check --recorded --min-bandwidth 1000",
    "check --deep --recorded",
    "hierarchy --recorded",
    "hierarchy --device sim",
    "memtest --recorded",
    "memtest --device sim --size 64k --plant coupled",
    "memtest --device sim --size 1T",
    "compare reports/v1-check.json captures/v1-check.loupe",
    "run --device sim --lesson pitch-in-bytes",
    "run --device sim --lesson pitch-in-bytes --fixed",
    "run --device sim --lesson pitch-in-bytes --fixed --max-steps 1",
    "run --device sim --lesson last-block --kernel none",
    "run --device sim ../programs/closeup/transpose.cu --line 10",
    "run --device sim ../programs/closeup/shapes.cu --line 34 --buffers reads",
    "kernels --recorded",
    "kernels --recorded stride --stride 3 --offset 5 --buffers reads",
    "kernels --recorded --padding 9",
    "lessons",
    "run --device sim --lesson last-block --exercise --hint line",
    "slide --title Plan",
    "show captures/v1-waste.loupe",
    "show captures/trace-bytes.loupe",
];

fn flags(path: &str, command: &clap::Command, promises: &mut BTreeSet<String>) {
    for argument in command.get_arguments() {
        let long = argument.get_long().into_iter().chain(argument.get_all_aliases().unwrap_or_default());
        let mut spellings: Vec<_> = long.map(|name| format!("--{name}")).collect();
        spellings.extend(argument.get_short().map(|letter| format!("-{letter}")));
        spellings.extend(argument.is_positional().then(|| "ARGUMENT".to_owned()));
        promises.extend(spellings.iter().map(|spelling| format!("{path} {spelling}")));
        if argument.get_action().takes_values() {
            let values = argument.get_possible_values();
            promises
                .extend(values.iter().map(|value| format!("{path} {} {}", spellings[0], value.get_name())));
        }
    }
    for below in command.get_subcommands().filter(|below| !below.is_hide_set()) {
        flags(&format!("{path} {}", below.get_name()), below, promises);
    }
}

fn fields(path: &str, value: &Value, promises: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Object(members) => {
            return members
                .iter()
                .for_each(|(name, member)| fields(&format!("{path}.{name}"), member, promises));
        }
        Value::Array(items) => {
            return items.iter().for_each(|item| fields(&format!("{path}[]"), item, promises));
        }
        Value::Null => "",
        Value::Bool(_) => " boolean",
        Value::Number(_) => " number",
        Value::String(_) => " string",
    };
    promises.insert(format!("{path}{kind}"));
}

fn offered() -> BTreeSet<String> {
    let mut promises = BTreeSet::new();
    flags("memloupe", &memloupe::cli::grammar(), &mut promises);
    promises.extend(Code::ALL.iter().map(|code| format!("finding {} {:?}", code.name(), code.severity())));
    for line in COMMANDS {
        let words: Vec<_> = line.split(' ').collect();
        let result = run(command().current_dir(fixture("")).args(&words).arg("--json"));
        promises.insert(format!("status {} from {line}", result.status));
        if !result.stdout.is_empty() {
            fields(&format!("json {} ", words[0]), &result.json(), &mut promises);
        }
    }
    promises
}

/// Whether `other` promises all that `line` does. A field that was null has no type, so any value will do for it.
fn covers(line: &str, other: &str) -> bool {
    other.strip_prefix(line).is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '.', '[']))
}

fn missing<'a>(wanted: &'a BTreeSet<String>, given: &BTreeSet<String>) -> Vec<&'a String> {
    wanted.iter().filter(|line| !given.iter().any(|other| covers(line, other))).collect()
}

#[test]
fn whatever_was_offered_is_still_offered() {
    let (file, offered) = (fixture("promised.txt"), offered());
    let mut promised: BTreeSet<_> =
        std::fs::read_to_string(&file).unwrap().lines().map(String::from).collect();
    let (broken, new) = (missing(&promised, &offered), missing(&offered, &promised));
    assert!(broken.is_empty(), "scripts rely on these: {broken:#?}");
    if std::env::var_os("MEMLOUPE_PROMISE").is_none() {
        return assert!(new.is_empty(), "if these are to last, run this with MEMLOUPE_PROMISE=1: {new:#?}");
    }
    promised.extend(new.into_iter().cloned());
    let lines =
        promised.iter().filter(|line| !promised.iter().any(|other| other != *line && covers(line, other)));
    std::fs::write(file, lines.flat_map(|line| [line, "\n"]).collect::<String>()).unwrap();
}
