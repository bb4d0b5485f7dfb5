//! Keeps what is typed right after a shortcut, until the field that the shortcut opens has the keyboard.

use egui::{Context, Event, Key};

#[derive(Default)]
pub struct TypeAhead {
    held: Vec<Event>,
}

fn is_typing(event: &Event) -> bool {
    matches!(event, Event::Text(_) | Event::Paste(_) | Event::Key { .. })
}

impl TypeAhead {
    /// Call before anything reads the keys. `is_waiting` says that a field is on its way, and `opens_field`
    /// which keys send for one.
    pub fn tend(&mut self, ctx: &Context, is_waiting: bool, opens_field: impl Fn(&Event) -> bool) {
        ctx.input_mut(|input| {
            let events = &mut input.events;
            if events.iter().any(|event| matches!(event, Event::Key { key: Key::Escape, .. })) && is_waiting {
                return self.held.clear();
            }
            let first_held = if is_waiting {
                0
            } else {
                events.splice(..0, self.held.drain(..));
                events.iter().position(opens_field).map_or(events.len(), |at| at + 1)
            };
            self.held.extend(events.extract_if(first_held.., |event| is_typing(event)));
        });
        if !self.held.is_empty() {
            ctx.request_repaint();
        }
    }
}
