//! The Layout view's controls.

use egui::{ComboBox, RichText, Ui};
use serde::{Deserialize, Serialize};

use crate::app::controls::{Number, checkbox, element, hint, menu, radios, section, segmented};
use crate::labs::layout::{Beyond, Pitch, ReadBack, RowRule, Settings};
use crate::report::layout::{ColourBy, EXAMPLES, Example};

const COLOURINGS: [(ColourBy, &str); 6] = [
    (ColourBy::Value, "Value"),
    (ColourBy::Row, "Row"),
    (ColourBy::Warp, "Warp"),
    (ColourBy::Block, "Block"),
    (ColourBy::Correctness, "Correctness"),
    (ColourBy::Image, "Test image"),
];

/// What the controls hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Choices {
    pub settings: Settings,
    pub colour_by: ColourBy,
}

impl Default for Choices {
    fn default() -> Self {
        EXAMPLES[0].into()
    }
}

impl From<Example> for Choices {
    fn from(Example { settings, colour_by, .. }: Example) -> Self {
        Self { settings, colour_by }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    Linear,
    Pitched,
    Pitched3d,
}

impl Choices {
    /// `pitch_bytes` is the pitch on screen, which a pitch chosen by hand starts from.
    pub fn panel(&mut self, ui: &mut Ui, pitch_bytes: Option<u64>) {
        self.examples(ui);
        let before = *self;
        section(ui, "Buffer");
        self.shape(ui);
        self.size(ui);
        element(ui, &mut self.settings.element);
        self.hand_pitch(ui, pitch_bytes);

        section(ui, "Kernel finds a row by");
        let rules = [
            (RowRule::Pitched, "Pitch in bytes (correct)"),
            (RowRule::Flat, "Width, ignoring the pitch"),
            (RowRule::PitchAsElements, "Pitch as an element count"),
        ];
        radios(ui, &mut self.settings.kernel, &rules);
        self.block(ui);

        section(ui, "Read back with");
        self.read_back(ui);
        section(ui, "Colour by");
        for row in COLOURINGS.chunks(4) {
            segmented(ui, &mut self.colour_by, row);
        }
        if self.colour_by == ColourBy::Warp {
            hint(ui, "Click an element to pick its warp.");
        }

        section(ui, "Past the end lies");
        segmented(
            ui,
            &mut self.settings.beyond,
            &[(Beyond::Guard, "A guard"), (Beyond::Neighbour, "A neighbour")],
        );
        let mut is_spoiled = self.settings.stray_byte.is_some();
        if checkbox(ui, &mut is_spoiled, "Spoil one byte")
            .on_hover_text("Changes one byte after the kernel has run.")
            .changed()
        {
            self.settings.stray_byte = is_spoiled.then_some(0);
        }
        self.reconcile(&before);
    }

    /// The controls that stay while presenting.
    pub fn row(&mut self, ui: &mut Ui) {
        let before = *self;
        Number::new("Width", &mut self.settings.width, 1..=4096).logarithmic().show(ui);
        let rules = [
            (RowRule::Pitched, "By pitch"),
            (RowRule::Flat, "By width"),
            (RowRule::PitchAsElements, "Pitch as elements"),
        ];
        segmented(ui, &mut self.settings.kernel, &rules);
        self.read_back(ui);
        menu(ui, "Colour by", &mut self.colour_by, &COLOURINGS);
        self.reconcile(&before);
    }

    /// Brings along the settings that depend on the one that the user has just changed.
    fn reconcile(&mut self, before: &Self) {
        if self == before {
            return;
        }
        let settings = &mut self.settings;
        settings.content = self.colour_by.content();
        if let (Pitch::Chosen(pitch), true) = (settings.pitch, settings.pitch == before.settings.pitch) {
            settings.pitch =
                Pitch::Chosen(pitch.max(settings.width.saturating_mul(settings.element.bytes())));
        }
        if settings.stray_byte.is_some() && *settings != before.settings {
            *settings = settings.with_stray_byte();
        }
    }

    fn examples(&mut self, ui: &mut Ui) {
        let current = EXAMPLES.iter().find(|&&example| Self::from(example) == *self);
        ui.add_space(4.0);
        let menu = ComboBox::from_id_salt("examples").width(ui.available_width()).height(400.0).truncate();
        let menu = menu.selected_text(current.map_or("Examples", |example| example.name)).show_ui(ui, |ui| {
            for example in EXAMPLES {
                if ui.selectable_value(self, example.into(), example.name).clicked() {
                    ui.close();
                }
            }
        });
        menu.response.accessible_name("Examples");
        // It is always there, so that the controls under it keep their places.
        let next = current.and_then(|current| EXAMPLES.iter().skip_while(|&own| own != current).nth(1));
        let words = next
            .map_or_else(|| "Back to the first example".to_owned(), |next| format!("Next: {}", next.name));
        if ui.link(RichText::new(words).size(12.0)).clicked() {
            *self = next.copied().unwrap_or(EXAMPLES[0]).into();
        }
    }

    fn shape(&mut self, ui: &mut Ui) {
        let settings = &mut self.settings;
        let mut shape = match (settings.pitch, settings.depth) {
            (Pitch::Linear, _) => Shape::Linear,
            (_, None) => Shape::Pitched,
            (_, Some(_)) => Shape::Pitched3d,
        };
        if segmented(
            ui,
            &mut shape,
            &[(Shape::Linear, "Linear"), (Shape::Pitched, "Pitched"), (Shape::Pitched3d, "Pitched 3D")],
        ) {
            settings.depth = (shape == Shape::Pitched3d).then_some(3);
            settings.pitch = match (shape, settings.pitch) {
                (Shape::Linear, _) => Pitch::Linear,
                (_, Pitch::Linear) => Pitch::Driver,
                (_, kept) => kept,
            };
        }
    }

    fn size(&mut self, ui: &mut Ui) {
        Number::new("Width", &mut self.settings.width, 1..=8192).logarithmic().show(ui);
        Number::new("Height", &mut self.settings.height, 1..=4096).logarithmic().show(ui);
        if let Some(depth) = &mut self.settings.depth {
            Number::new("Slices", depth, 1..=64).logarithmic().show(ui);
        }
    }

    fn hand_pitch(&mut self, ui: &mut Ui, pitch_bytes: Option<u64>) {
        let settings = &mut self.settings;
        if settings.pitch == Pitch::Linear {
            return;
        }
        let row_bytes = settings.width.saturating_mul(settings.element.bytes());
        let mut is_by_hand = settings.pitch != Pitch::Driver;
        if checkbox(ui, &mut is_by_hand, "Choose the pitch by hand").changed() {
            settings.pitch = if is_by_hand {
                Pitch::Chosen(pitch_bytes.unwrap_or(0).max(row_bytes))
            } else {
                Pitch::Driver
            };
        }
        if let Pitch::Chosen(pitch) = &mut settings.pitch {
            let has_moved = Number::new("Pitch", pitch, row_bytes..=row_bytes.saturating_add(1024)).show(ui);
            // Dragging keeps rows aligned; an odd pitch, which faults, can be typed or stepped to.
            if has_moved && ui.input(|input| input.pointer.any_down()) {
                *pitch -= *pitch % settings.element.alignment_bytes();
            }
        }
    }

    fn block(&mut self, ui: &mut Ui) {
        let mut block = self.settings.block.map(u64::from);
        let spacing = std::mem::replace(&mut ui.spacing_mut().item_spacing.x, 18.0);
        ui.columns_const(|columns: &mut [Ui; 2]| {
            for (axis, (ui, label)) in columns.iter_mut().zip(["Block x", "Block y"]).enumerate() {
                if Number::new(label, &mut block[axis], 1..=Settings::MAX_BLOCK_THREADS)
                    .logarithmic()
                    .strict()
                    .show(ui)
                {
                    block[1 - axis] = block[1 - axis].min(Settings::MAX_BLOCK_THREADS / block[axis]);
                }
            }
        });
        ui.spacing_mut().item_spacing.x = spacing;
        self.settings.block = block.map(|threads| threads as u32);
    }

    fn read_back(&mut self, ui: &mut Ui) {
        segmented(
            ui,
            &mut self.settings.read_back,
            &[(ReadBack::Pitched, "2D copy"), (ReadBack::Flat, "Flat copy")],
        );
    }
}
