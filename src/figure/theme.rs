//! Every colour, by its role, and the style of egui's own widgets.

use egui::{Color32, CornerRadius, Margin, Shadow, Stroke, TextStyle, Theme, Ui, vec2};

use super::fonts;
use crate::memory::MemoryKind;
use crate::report::{SourceKind, Tone};

pub struct Palette {
    pub is_dark: bool,
    /// Behind everything.
    pub page: Color32,
    /// Panels and cards.
    pub card: Color32,
    /// Controls, and boxes inside cards.
    pub raised: Color32,
    /// Borders and grid lines.
    pub line: Color32,
    pub text: Color32,
    /// Details and labels.
    pub muted: Color32,
    /// Rulers, ticks and titles of cards.
    pub faint: Color32,
    pub accent: Color32,
    pub on_accent: Color32,
    /// The ring around the control that has the keyboard.
    pub focus: Color32,
    /// Behind the chosen option.
    pub selected: Color32,
    pub good: Color32,
    pub warning: Color32,
    /// Red is for mistakes only.
    pub mistake: Color32,
    pub pageable: Color32,
    pub pinned: Color32,
    pub write_combined: Color32,
    pub registered: Color32,
    pub device: Color32,
    pub shared: Color32,
    pub constant: Color32,
    pub managed: Color32,
    pub local: Color32,
    pub registers: Color32,
    /// Bytes that nothing wrote.
    pub untouched: Color32,
    pub hatch: Color32,
    /// The ends of the ramp that colours data in device memory.
    pub data_ramp: [Color32; 2],
    /// The same for data in the wrong place. It is the darker of the two, so that they differ in grey too.
    pub misplaced_ramp: [Color32; 2],
}

const fn rgb(hex: u32) -> Color32 {
    Color32::from_rgb((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}

#[expect(clippy::unreadable_literal, reason = "colours are written as in CSS")]
pub static DARK: Palette = Palette {
    is_dark: true,
    page: rgb(0x0f1217),
    card: rgb(0x171b22),
    raised: rgb(0x222833),
    line: rgb(0x2d3541),
    text: rgb(0xe8ecf2),
    muted: rgb(0xa5afbe),
    faint: rgb(0x828d9e),
    accent: rgb(0x5ca8ff),
    on_accent: rgb(0x0a1524),
    focus: rgb(0xb5d7ff),
    selected: rgb(0x2b4366),
    good: rgb(0x45d19e),
    warning: rgb(0xf2c14e),
    mistake: rgb(0xff6b5e),
    pageable: rgb(0xd2a864),
    pinned: rgb(0xb88cff),
    write_combined: rgb(0xf29ad0),
    registered: rgb(0x5ab4f0),
    device: rgb(0x45d19e),
    shared: rgb(0xbfe35a),
    constant: rgb(0x62d0e8),
    managed: rgb(0xe884ec),
    local: rgb(0x949eff),
    registers: rgb(0xf5a26f),
    untouched: rgb(0x20262f),
    hatch: rgb(0x465162),
    data_ramp: [rgb(0x1d6b75), rgb(0x8fe3b4)],
    misplaced_ramp: [rgb(0x5c2030), rgb(0xd27884)],
};

#[expect(clippy::unreadable_literal, reason = "colours are written as in CSS")]
pub static LIGHT: Palette = Palette {
    is_dark: false,
    page: rgb(0xffffff),
    card: rgb(0xf4f6f9),
    raised: rgb(0xe6eaf0),
    line: rgb(0xd3d9e2),
    text: rgb(0x161b24),
    muted: rgb(0x475263),
    faint: rgb(0x636e7f),
    accent: rgb(0x1667d1),
    on_accent: rgb(0xffffff),
    focus: rgb(0x0b3f87),
    selected: rgb(0xc6dbf8),
    good: rgb(0x0a7d57),
    warning: rgb(0x946400),
    mistake: rgb(0xd1301f),
    pageable: rgb(0x96661a),
    pinned: rgb(0x7440d4),
    write_combined: rgb(0xb5388a),
    registered: rgb(0x0f6fb0),
    device: rgb(0x0a7d57),
    shared: rgb(0x557a00),
    constant: rgb(0x08768f),
    managed: rgb(0xa524ad),
    local: rgb(0x4450cf),
    registers: rgb(0xad4e0c),
    untouched: rgb(0xe4e8ee),
    hatch: rgb(0xa3adbb),
    data_ramp: [rgb(0x1f7a85), rgb(0x9be2bb)],
    misplaced_ramp: [rgb(0xa32c4a), rgb(0xf59da6)],
};

pub fn palette(ui: &Ui) -> &'static Palette {
    if ui.visuals().dark_mode { &DARK } else { &LIGHT }
}

impl Palette {
    pub fn memory(&self, kind: MemoryKind) -> Color32 {
        match kind {
            MemoryKind::Pageable => self.pageable,
            MemoryKind::Pinned => self.pinned,
            MemoryKind::Registered => self.registered,
            MemoryKind::Device => self.device,
        }
    }

    pub fn tone(&self, tone: Tone) -> Color32 {
        match tone {
            Tone::Plain => self.text,
            Tone::Good => self.good,
            Tone::Warning => self.warning,
            Tone::Mistake => self.mistake,
            Tone::Memory(kind) => self.memory(kind),
            Tone::WriteCombined => self.write_combined,
        }
    }

    pub fn source(&self, kind: SourceKind) -> Color32 {
        match kind {
            SourceKind::Live => self.good,
            SourceKind::Simulated => self.warning,
            SourceKind::Recorded => self.accent,
        }
    }

    /// An opaque wash of `colour` over a card, `strength` from 0 to 1.
    pub fn tint(&self, colour: Color32, strength: f32) -> Color32 {
        self.card.lerp_to_gamma(colour, strength)
    }
}

pub const CARD_RADIUS: u8 = 8;
pub const CONTROL_RADIUS: u8 = 6;
pub const FOCUS_WIDTH: f32 = 2.0;
/// Between cards.
pub const GAP: f32 = 12.0;

/// Gives a context the fonts and both themes. Fonts take effect from its next pass.
pub fn install(ctx: &egui::Context) {
    ctx.set_fonts(fonts::definitions());
    for (theme, palette) in [(Theme::Dark, &DARK), (Theme::Light, &LIGHT)] {
        ctx.style_mut_of(theme, |style| {
            set_metrics(style);
            set_colours(&mut style.visuals, palette);
        });
    }
}

fn set_metrics(style: &mut egui::Style) {
    style.text_styles.extend([
        (TextStyle::Small, fonts::text(11.5)),
        (TextStyle::Body, fonts::text(13.0)),
        (TextStyle::Button, fonts::text(13.0)),
        (TextStyle::Heading, fonts::strong(17.0)),
        (TextStyle::Monospace, fonts::mono(12.5)),
    ]);
    style.interaction.selectable_labels = false;
    let spacing = &mut style.spacing;
    spacing.item_spacing = vec2(8.0, 6.0);
    spacing.button_padding = vec2(10.0, 5.0);
    spacing.interact_size = vec2(28.0, 22.0);
    spacing.slider_rail_height = 4.0;
    spacing.icon_width = 16.0;
    spacing.icon_spacing = 8.0;
    spacing.tooltip_width = 420.0;
    // A bar that shows at rest says that there is more to see.
    spacing.scroll.dormant_handle_opacity = 0.35;
    spacing.scroll.floating_width = 4.0;
    spacing.menu_margin = Margin::same(8);
    spacing.window_margin = Margin::same(16);
}

fn set_colours(visuals: &mut egui::Visuals, palette: &Palette) {
    let alpha = if palette.is_dark { 110 } else { 36 };
    let shadow = Shadow { offset: [0, 6], blur: 20, spread: 0, color: Color32::from_black_alpha(alpha) };
    visuals.panel_fill = palette.card;
    visuals.window_fill = if palette.is_dark { palette.card } else { palette.page };
    visuals.window_stroke = Stroke::new(1.0, palette.line);
    visuals.window_shadow = shadow;
    visuals.popup_shadow = shadow;
    visuals.window_corner_radius = CornerRadius::same(CARD_RADIUS);
    visuals.menu_corner_radius = CornerRadius::same(CARD_RADIUS);
    visuals.extreme_bg_color = palette.page;
    visuals.faint_bg_color = palette.tint(palette.raised, 0.5);
    visuals.weak_text_color = Some(palette.faint);
    visuals.hyperlink_color = palette.accent;
    visuals.warn_fg_color = palette.warning;
    visuals.error_fg_color = palette.mistake;
    visuals.selection.bg_fill = palette.selected;
    visuals.selection.stroke = Stroke::new(1.0, palette.text);
    visuals.slider_trailing_fill = true;
    visuals.handle_shape = egui::style::HandleShape::Circle;
    // A blinking cursor would repaint an idle window.
    visuals.text_cursor.blink = false;

    let widgets = &mut visuals.widgets;
    for (state, fill, border) in [
        (&mut widgets.noninteractive, palette.card, palette.line),
        (&mut widgets.inactive, palette.raised, palette.raised),
        (&mut widgets.hovered, palette.line, palette.line),
        (&mut widgets.open, palette.line, palette.line),
        (&mut widgets.active, palette.selected, palette.accent),
    ] {
        state.bg_fill = fill;
        state.weak_bg_fill = fill;
        state.bg_stroke = Stroke::new(1.0, border);
        state.fg_stroke = Stroke::new(1.0, palette.text);
        state.corner_radius = CornerRadius::same(CONTROL_RADIUS);
        state.expansion = 0.0;
    }
}
