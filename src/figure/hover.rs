//! What a picture says about one of its parts, to the pointer, the keyboard and a screen reader alike.

use egui::{EventFilter, Id, Key, Modifiers, Rect, RichText, Role, Sense, Tooltip, Ui, Vec2, WidgetInfo};

use super::fonts;
use super::theme::palette;
use crate::report::Tone;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hover {
    pub title: String,
    /// In monospace, under the title.
    pub arithmetic: String,
    pub lines: Vec<(String, Tone)>,
}

impl Hover {
    /// With no line in colour. Empty lines are left out.
    pub fn plain(
        title: impl Into<String>,
        arithmetic: String,
        lines: impl IntoIterator<Item = String>,
    ) -> Self {
        let lines = lines.into_iter().filter(|line| !line.is_empty()).map(|line| (line, Tone::Plain));
        Self { title: title.into(), arithmetic, lines: lines.collect() }
    }

    /// The accessible name of the picture called `picture`, while it says `this`.
    pub fn spoken(this: Option<&Self>, picture: &str) -> String {
        let Some(Self { title, arithmetic, lines }) = this else { return picture.to_owned() };
        let parts = [title, arithmetic].into_iter().chain(lines.iter().map(|(line, _)| line));
        format!("{picture}: {}", parts.flat_map(|part| part.lines()).collect::<Vec<_>>().join(". "))
    }

    /// Shows it beside `anchor`, as the tooltip of the widget `owner`.
    pub fn show(&self, ui: &Ui, owner: Id, anchor: Rect) {
        if is_under_dialog(ui.ctx(), ui.layer_id()) {
            return;
        }
        let palette = palette(ui);
        Tooltip::always_open(ui.ctx().clone(), ui.layer_id(), owner, anchor).show(|ui| {
            ui.set_max_width(ui.spacing().tooltip_width);
            ui.spacing_mut().item_spacing.y = 4.0;
            ui.label(RichText::new(&self.title).font(fonts::strong(13.0)));
            if !self.arithmetic.is_empty() {
                ui.add(egui::Label::new(RichText::new(&self.arithmetic).font(fonts::mono(12.0))).extend());
            }
            for (line, tone) in &self.lines {
                let colour = if *tone == Tone::Plain { palette.muted } else { palette.tone(*tone) };
                ui.label(RichText::new(line).size(12.5).color(colour));
            }
        });
    }
}

/// egui keeps a tooltip open for as long as the pointer rests, even over a dialog that a key has opened.
pub fn is_under_dialog(ctx: &egui::Context, layer: egui::LayerId) -> bool {
    !ctx.memory(|memory| memory.is_above_modal_layer(layer))
}

/// Whether the picture `id` has the focus, and a key was pressed since the pointer last moved.
pub fn follows_keys(ui: &Ui, id: Id) -> bool {
    let has_focus = ui.memory(|memory| memory.has_focus(id));
    let (has_moved, is_typing) = ui.input(|input| {
        (
            input.pointer.delta() != Vec2::ZERO,
            input.events.iter().any(|it| matches!(it, egui::Event::Key { .. })),
        )
    });
    ui.data_mut(|data| {
        let follows = data.get_temp_mut_or_default::<bool>(id.with("keys"));
        *follows = has_focus && (is_typing || (*follows && !has_moved));
        *follows
    })
}

/// A part of a picture that has something to say. The spots of one row, such as a chart's line, are adjacent.
#[derive(Clone, Copy)]
pub struct Spot {
    pub row: usize,
    pub rect: Rect,
}

/// A picture that is one stop for Tab, and whose spots the arrow keys visit.
pub struct Spots<'a> {
    /// Tells the pictures of one `ui` apart, and is its accessible name.
    pub name: &'a str,
    pub area: Rect,
    /// How near the pointer must come to a spot.
    pub reach: f32,
    pub spots: &'a [Spot],
}

impl Spots<'_> {
    /// `describe` gets a spot's position in the list.
    pub fn explore(&self, ui: &Ui, describe: impl FnOnce(usize) -> Hover) {
        let id = ui.scope_id().with(self.name);
        let response = ui.interact(self.area, id, Sense::focusable_noninteractive());
        let is_typing = follows_keys(ui, id);
        let cursor = response.has_focus().then(|| self.move_cursor(ui, id)).flatten();
        let chosen = if is_typing { cursor } else { response.hover_pos().and_then(|at| self.near(at)) };
        let hover = chosen.map(|index| {
            let hover = describe(index);
            let rect = self.spots[index].rect.expand(3.0);
            ui.painter().rect_stroke(rect, 7, (1.5, palette(ui).text), egui::StrokeKind::Inside);
            hover.show(ui, id, rect.expand(3.0));
            hover
        });
        response
            .widget_info(|| WidgetInfo::labeled(Role::Image, true, Hover::spoken(hover.as_ref(), self.name)));
    }

    fn near(&self, pointer: egui::Pos2) -> Option<usize> {
        let distances = self.spots.iter().map(|spot| spot.rect.distance_to_pos(pointer)).enumerate();
        let near = distances.filter(|&(_, distance)| distance <= self.reach);
        near.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(index, _)| index)
    }

    fn move_cursor(&self, ui: &Ui, id: Id) -> Option<usize> {
        let filter = EventFilter { horizontal_arrows: true, vertical_arrows: true, ..EventFilter::default() };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(id, filter));
        let here = ui.data(|data| data.get_temp(id)).unwrap_or(0).min(self.spots.len().checked_sub(1)?);
        let keys = [Key::ArrowLeft, Key::ArrowRight, Key::ArrowUp, Key::ArrowDown, Key::Home, Key::End];
        let key = ui.input_mut(|input| keys.into_iter().find(|&key| input.consume_key(Modifiers::NONE, key)));
        let to = key.and_then(|key| self.neighbour(here, key)).unwrap_or(here);
        ui.data_mut(|data| data.insert_temp(id, to));
        Some(to)
    }

    fn neighbour(&self, here: usize, key: Key) -> Option<usize> {
        let spots = self.spots;
        let from = self.spots[here];
        let in_row = |row: usize| (0..spots.len()).filter(move |&index| spots[index].row == row);
        let nearest_in = |other: &Spot| {
            in_row(other.row)
                .min_by_key(|&index| (spots[index].rect.center().x - from.rect.center().x).abs() as u32)
        };
        match key {
            Key::ArrowLeft => in_row(from.row).rfind(|&index| index < here),
            Key::ArrowRight => in_row(from.row).find(|&index| index > here),
            Key::ArrowUp => nearest_in(spots[..here].iter().rfind(|spot| spot.row != from.row)?),
            Key::ArrowDown => nearest_in(spots[here..].iter().find(|spot| spot.row != from.row)?),
            Key::Home => in_row(from.row).next(),
            _ => in_row(from.row).next_back(),
        }
    }
}
