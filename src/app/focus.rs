//! Where the keyboard is: the ring that shows it, and keeping its place when a control lets go of it.

use egui::accesskit::{Action, ActionRequest, TreeId};
use egui::{Context, Event, FocusDirection, Id, Key, Memory, Order, Painter, StrokeKind, Ui, WidgetRect};

use crate::figure::theme::{CONTROL_RADIUS, FOCUS_WIDTH, palette};

/// A taller control, such as the editor, is never scrolled to as a whole.
const TALLEST_TO_REVEAL: f32 = 120.0;

/// The parts of the window that one key goes between.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Pane {
    #[default]
    TopBar,
    Controls,
    Picture,
    Scenes,
}

#[derive(Default)]
pub struct Focus {
    /// The control that had the keyboard last, outside any dialog or menu.
    last: Option<WidgetRect>,
    /// The control that was last scrolled into view.
    revealed: Option<Id>,
    /// The ring shows only while the pointer is not in use.
    is_keyboard_newest: bool,
    had_dialog: bool,
    pane: Pane,
    wanted_pane: Option<Pane>,
}

impl Focus {
    /// Call before anything is drawn.
    pub fn begin_frame(&mut self, ctx: &Context) {
        let (is_pointing, is_typing, is_tab) = ctx.input(|input| {
            let is_key = |event: &Event| matches!(event, Event::Key { pressed: true, .. });
            (input.pointer.any_pressed(), input.events.iter().any(is_key), input.key_pressed(Key::Tab))
        });
        self.is_keyboard_newest = is_typing || (self.is_keyboard_newest && !is_pointing);
        if is_pointing {
            self.last = None;
            self.pane = Pane::TopBar;
        }

        let has_dialog = ctx.memory(Memory::top_modal_layer).is_some();
        let has_dialog_closed = std::mem::replace(&mut self.had_dialog, has_dialog) && !has_dialog;
        match ctx.memory(Memory::focused) {
            Some(id) => self.reveal(ctx, id),
            None if has_dialog_closed || (is_tab && !has_dialog) => self.return_to_last(ctx),
            None => self.revealed = None,
        }
    }

    /// Goes back to where the keyboard was, or to the nearest control if that one has gone.
    fn return_to_last(&self, ctx: &Context) {
        let Some(last) = self.last else { return };
        let distance = |widget: &&WidgetRect| {
            (widget.id != last.id, widget.rect.center().distance(last.rect.center()) as u32)
        };
        let nearest = ctx.viewport(|viewport| {
            let widgets = viewport.prev_pass.widgets.layers().flat_map(|(_, widgets)| widgets);
            widgets.filter(|it| it.enabled && it.sense.is_focusable()).min_by_key(distance).map(|it| it.id)
        });
        nearest.inspect(|&id| ctx.memory_mut(|memory| memory.request_focus(id)));
    }

    /// Scrolls a newly focused control into view, with the request that a screen reader would make.
    fn reveal(&mut self, ctx: &Context, id: Id) {
        let Some(widget) = ctx.viewport(|viewport| viewport.prev_pass.widgets.get(id).copied()) else {
            return;
        };
        let is_new = self.revealed.replace(id) != Some(id);
        let is_hidden = widget.interact_rect.height() + 1.0 < widget.rect.height();
        if is_new && is_hidden && widget.rect.height() <= TALLEST_TO_REVEAL {
            let request = ActionRequest {
                action: Action::ScrollIntoView,
                target_tree: TreeId::ROOT,
                target_node: id.accesskit_id(),
                data: None,
            };
            ctx.input_mut(|input| input.events.push(Event::AccessKitActionRequest(request)));
        }
    }

    /// Keeps the keyboard from going back to where it was, once a dialog has closed.
    pub fn forget_place(&mut self) {
        self.last = None;
    }

    /// `panes` are those on screen, in order.
    pub fn go_to_next_pane(&mut self, panes: &[Pane]) {
        let next = panes.iter().skip_while(|&&pane| pane != self.pane).nth(1);
        self.wanted_pane = next.or(panes.first()).copied();
    }

    /// Call just before a pane is drawn.
    pub fn enter(&mut self, ctx: &Context, pane: Pane) {
        let focused = ctx.memory(Memory::focused);
        if self.wanted_pane.take_if(|wanted| *wanted == pane).is_some() {
            self.pane = pane;
            ctx.memory_mut(|memory| {
                focused.inspect(|&id| memory.surrender_focus(id));
                memory.move_focus(FocusDirection::Next);
            });
        } else if focused.is_some_and(|id| drawn(ctx, id).is_none()) {
            // The focused control is still to come, so it lies in this pane or a later one.
            self.pane = pane;
        }
    }

    /// Call after everything is drawn.
    pub fn end_frame(&mut self, ui: &Ui) {
        let ctx = ui.ctx();
        let Some(id) = ctx.memory(Memory::focused) else { return };
        let Some(widget) = drawn(ctx, id) else {
            self.pane = Pane::TopBar;
            return;
        };
        if widget.layer_id.order == Order::Background {
            self.last = Some(widget);
        }
        if self.revealed != Some(widget.id) {
            ctx.request_repaint();
        }
        if self.is_keyboard_newest && widget.interact_rect.is_positive() {
            Painter::new(ctx.clone(), widget.layer_id, ctx.content_rect()).rect_stroke(
                widget.interact_rect.expand(1.5),
                CONTROL_RADIUS + 1,
                (FOCUS_WIDTH, palette(ui).focus),
                StrokeKind::Outside,
            );
        }
    }
}

fn drawn(ctx: &Context, id: Id) -> Option<WidgetRect> {
    ctx.viewport(|viewport| viewport.this_pass.widgets.get(id).copied())
}
