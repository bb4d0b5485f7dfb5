//! The Mapping picture in the window: buffers to click, values to edit, and the program below.

use egui::{Align, Button, DragValue, Layout, Rect, Role, Sense, Ui, WidgetInfo, vec2};

use crate::app::{ViewContext, code};
use crate::figure::mapping::{self, Places};
use crate::figure::theme::GAP;
use crate::figure::{fonts, glossary, paint};
use crate::labs::mapping::{BufferSpec, Settings, Sharing, source};
use crate::report::mapping::{MappingReport, Picture};

pub fn show(ui: &mut Ui, report: &MappingReport, settings: &mut Settings, cx: &mut ViewContext<'_>) {
    let room = paint::claim(ui);
    let below = room.with_min_y(room.max.y - (room.height() * 0.25).clamp(136.0, 220.0));
    // The access table is about no one buffer, and needs the height.
    let has_cards = !cx.presenting && report.picture != Picture::Access;
    let places = mapping::draw(
        ui,
        if has_cards { room.with_max_y(below.min.y - GAP) } else { room },
        report,
        cx.presenting,
    );
    select_on_click(ui, &places, settings);
    if let (Some(spec), Some(sharing)) = (settings.selected_mut(), &report.seen.sharing) {
        edit_values(ui, &places.values, spec);
        if let Some(title) = places.sharing_title {
            sharing_buttons(ui, title, spec, sharing);
        }
    }
    if !has_cards {
        return;
    }
    let mut listing_room = below;
    if !places.has_facts {
        let facts = below.with_max_x(below.min.x + (below.width() * 0.42).min(460.0));
        mapping::facts_card(ui, facts, report);
        listing_room.min.x = facts.max.x + GAP;
    }
    let program = source::program(&report.seen);
    let excerpt = source::excerpt(&report.seen);
    let mistake = Some(source::STALE_MARK);
    code::card(
        ui,
        listing_room,
        &code::Listing { name: "mapping.cu", program: &program, excerpt: &excerpt, mistake },
        cx,
    );
}

/// A buffer may be drawn in several places. Only the first is a stop for Tab.
fn select_on_click(ui: &Ui, places: &Places, settings: &mut Settings) {
    for (index, &(id, rect)) in places.buffers.iter().enumerate() {
        let Some(spec) = settings.buffers.iter().find(|spec| spec.id == id) else { continue };
        let earlier = places.buffers[..index].iter().filter(|(other, _)| *other == id).count();
        let sense = if earlier == 0 { Sense::click() } else { Sense::CLICK };
        let response = ui.interact(rect, ui.scope_id().with(("buffer", id, earlier)), sense);
        if earlier == 0 {
            response
                .widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Select {}", spec.name())));
        }
        if glossary::explain(response, spec.memory.kind.name()).clicked() {
            settings.selected = Some(id);
        }
    }
}

fn edit_values(ui: &mut Ui, cells: &[Rect], spec: &mut BufferSpec) {
    for (index, (&cell, value)) in cells.iter().zip(&mut spec.values).enumerate() {
        paint::within(ui, cell, |ui| {
            let font =
                paint::fitted(ui.painter(), &value.to_string(), fonts::mono(13.0), cell.width() - 4.0, 6.0);
            ui.style_mut().override_font_id = Some(font);
            (ui.spacing_mut().button_padding, ui.spacing_mut().interact_size) = (vec2(1.0, 0.0), cell.size());
            let response = ui.put(cell, DragValue::new(value).update_while_editing(false));
            ui.ctx().accesskit_node_builder(response.id, |node| node.set_label(format!("Value {index}")));
            response.on_hover_text("Type or drag a value: the CPU writes it, and the kernel runs again.");
        });
    }
}

fn sharing_buttons(ui: &mut Ui, title: Rect, spec: &mut BufferSpec, sharing: &Sharing) {
    paint::within(ui, title, |ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.spacing_mut().button_padding.y = 2.0;
            if ui.add(Button::new("Add 1 again")).clicked() {
                spec.values.iter_mut().zip(&sharing.after_sync).for_each(|(value, after)| *value = *after);
            }
        });
    });
}
