//! nvcc reads a unit twice, with `__CUDA_ARCH__` defined only for the device. This joins the two readings.
//!
//! Declarations come from the device's reading, and each function's body from that of the side that runs it.

use std::collections::HashMap;

use super::Token;
use super::cursor::{Cursor, Sides};
use crate::ledger::Span;

/// Each `{` by its place. Those that one macro gives share a span, so they are numbered too.
fn braces(reading: &Cursor) -> HashMap<(Span, usize), usize> {
    let mut counts: HashMap<Span, usize> = HashMap::new();
    let numbered = |(at, token): (usize, &Token)| {
        let count = counts.entry(token.span).or_default();
        *count += 1;
        ((token.span, *count), at)
    };
    reading.tokens().iter().enumerate().filter(|(_, token)| token.is("{")).map(numbered).collect()
}

pub fn join(device: &Cursor, host: &Cursor) -> Cursor {
    let host_start = device.tokens().len();
    let mut sides = Sides::default();
    let on_host = braces(host);
    for (place, at) in braces(device) {
        let Some(&twin) = on_host.get(&place) else { continue };
        let [own, other] = [device.moved_to(at), host.moved_to(twin)];
        if !own.group().iter().map(|token| &token.text).eq(other.group().iter().map(|token| &token.text)) {
            let both = [at, host_start + twin];
            sides.bodies.extend(both.map(|start| (start, both)));
        }
    }
    for (before, at) in host_only_declarations(device, host) {
        sides.host_only.entry(before).or_default().push(host_start + at);
    }
    device.with_host_reading(host, sides)
}

/// Where each starts, after the index of the device's token that it comes before.
fn host_only_declarations(device: &Cursor, host: &Cursor) -> Vec<(usize, usize)> {
    let shared: HashMap<Span, usize> =
        device.tokens().iter().enumerate().rev().map(|(at, token)| (token.span, at)).collect();
    let mut found = Vec::new();
    let mut waiting = Vec::new();
    let mut cursor = host.clone();
    while !cursor.is_at_end() {
        let start = cursor.at;
        if cursor.enter_namespace().is_none() {
            cursor.skip_declaration();
            cursor.at = cursor.at.max(start + 1);
        }
        let tokens = &host.tokens()[start..cursor.at];
        let has = |word| tokens.iter().any(|token| token.is(word));
        match tokens.iter().find_map(|token| shared.get(&token.span)) {
            Some(&before) => found.extend(waiting.drain(..).map(|at| (before, at))),
            // `#if __CUDA_ARCH__ < 600` holds on the host too, but what it guards is for old cards.
            None if has("__device__") && !has("__host__") || tokens[0].is("}") => {}
            None if tokens.last().is_some_and(|last| last.is("{")) => {
                cursor = host.moved_to(cursor.at - 1);
                cursor.skip();
                waiting.push(start);
            }
            None => waiting.push(start),
        }
    }
    found.extend(waiting.into_iter().map(|at| (device.tokens().len() - 1, at)));
    found
}
