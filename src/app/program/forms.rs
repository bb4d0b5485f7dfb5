//! Under the editor: the program's arguments, or how to launch a kernel that has no `main`.

use egui::containers::menu::MenuButton;
use egui::{Align, Button, Label, Layout, RichText, ScrollArea, TextEdit, Ui, vec2};

use super::document::Document;
use crate::app::controls;
use crate::figure::fonts;
use crate::figure::theme::palette;
use crate::program::{Kernel, KernelLaunch};
use crate::report::program::shell_word;

const FIELD_HEIGHT: f32 = 24.0;
const ROW_HEIGHT: f32 = 29.0;
const GAP: f32 = 10.0;
const LEAST_WIDTH: f32 = 122.0;
const LABEL_WIDTH: f32 = 44.0;

#[derive(Default)]
pub struct Forms {
    /// Those of the last source that could be read, so that the form outlasts a typing mistake.
    pub kernels: Vec<Kernel>,
    /// The arguments as typed, and the words that they were last read as.
    typed: String,
    words: Vec<String>,
}

fn columns(width: f32) -> usize {
    (((width + GAP) / (LEAST_WIDTH + GAP)) as usize).clamp(3, 4)
}

fn launch_of(kernel: &Kernel) -> KernelLaunch {
    KernelLaunch { kernel: kernel.name.clone(), ..KernelLaunch::default() }
}

impl Forms {
    fn has_launch(&self, document: &Document) -> bool {
        !self.kernels.is_empty() || document.project.launch.is_some()
    }

    fn kernel(&self, launch: Option<&KernelLaunch>) -> Option<&Kernel> {
        let Some(launch) = launch else { return self.kernels.first() };
        let called = || self.kernels.iter().filter(|kernel| kernel.is_called(&launch.kernel));
        let has_all = |kernel: &&Kernel| {
            kernel.parameters.iter().map(|it| &it.name).eq(launch.arguments.iter().map(|it| &it.0))
        };
        called().find(has_all).or_else(|| called().next())
    }

    /// Past `most_rows`, half a row peeps out to show that it scrolls.
    pub fn height(&self, document: &Document, width: f32, most_rows: usize) -> f32 {
        if !self.has_launch(document) {
            let takes_arguments =
                !document.arguments.is_empty() || document.files().any(|file| file.text.contains("argv"));
            return if takes_arguments { ROW_HEIGHT + 3.0 } else { 0.0 };
        }
        let parameters =
            self.kernel(document.project.launch.as_ref()).map_or(0, |kernel| kernel.parameters.len());
        let rows = 1 + (3 + parameters).div_ceil(columns(width));
        (rows as f32).min(most_rows as f32 + 0.45) * ROW_HEIGHT + 3.0
    }

    /// Gives whether anything was typed.
    pub fn show(&mut self, ui: &mut Ui, document: &mut Document) -> bool {
        if ui.available_height() < FIELD_HEIGHT {
            return false;
        }
        ui.spacing_mut().item_spacing = vec2(6.0, ROW_HEIGHT - FIELD_HEIGHT);
        ui.spacing_mut().interact_size.y = FIELD_HEIGHT;
        ui.spacing_mut().button_padding.y = 2.0;
        if !self.has_launch(document) {
            return self.arguments(ui, &mut document.arguments);
        }
        ui.spacing_mut().scroll = egui::style::ScrollStyle::solid();
        let height = ui.available_height() - 4.0;
        let area = ScrollArea::vertical().id_salt("launch").auto_shrink(false).min_scrolled_height(0.0);
        area.max_height(height).show(ui, |ui| self.launch(ui, &mut document.project.launch)).inner
    }

    fn arguments(&mut self, ui: &mut Ui, arguments: &mut Vec<String>) -> bool {
        if self.words != *arguments {
            self.words.clone_from(arguments);
            self.typed = arguments.iter().map(|word| shell_word(word)).collect::<Vec<_>>().join(" ");
        }
        let is_unfinished = shlex::split(&self.typed).is_none();
        let label = if is_unfinished { "Close the quote" } else { "Arguments" };
        let field = Field {
            label,
            name: "Arguments",
            hint: "as a shell would split them",
            width: ui.available_width(),
        };
        let has_changed = field.show(ui, &mut self.typed);
        if let Some(words) = shlex::split(&self.typed).filter(|_| has_changed) {
            arguments.clone_from(&words);
            self.words = words;
        }
        has_changed
    }

    fn launch(&self, ui: &mut Ui, stored: &mut Option<KernelLaunch>) -> bool {
        let kernel = self.kernel(stored.as_ref());
        let mut launch = stored.clone().or_else(|| kernel.map(launch_of)).unwrap_or_default();
        let parameters = kernel.map_or(&[][..], |kernel| &kernel.parameters);
        if kernel.is_some() {
            launch.arguments = arguments_for(kernel, &launch);
        }
        let mut has_changed = false;
        let mut chosen = None;
        ui.horizontal(|ui| {
            let field = Field {
                label: "Kernel",
                name: "Kernel",
                hint: "name<float>",
                width: ui.available_width() - 36.0,
            };
            has_changed |= field.show(ui, &mut launch.kernel);
            chosen = self.choice(ui);
        });

        let shape = [
            ("Grid", "Grid".to_owned(), "X,Y,Z", &mut launch.grid),
            ("Block", "Block".to_owned(), "X,Y,Z", &mut launch.block),
            ("Shared", "Dynamic shared memory, in bytes".to_owned(), "0 B", &mut launch.shared_bytes),
        ];
        let arguments = parameters.iter().zip(&mut launch.arguments).map(|(parameter, (_, value))| {
            let hint = if parameter.is_pointer { "length" } else { "value" };
            (
                &*parameter.name,
                format!("The {hint} of {} ({})", parameter.name, parameter.type_name),
                hint,
                value,
            )
        });
        let mut cells: Vec<_> = shape.into_iter().chain(arguments).collect();
        let columns = columns(ui.available_width());
        let width = (ui.available_width() + GAP) / columns as f32 - GAP;
        for row in cells.chunks_mut(columns) {
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = GAP;
                for (label, name, hint, text) in row {
                    has_changed |= Field { label, name, hint, width }.show(ui, text);
                }
            });
        }

        let is_outdated = stored.as_ref().is_some_and(|stored| *stored != launch);
        match chosen {
            Some(Choice::Kernel(kernel)) => {
                let arguments = arguments_for(Some(kernel), &launch);
                *stored = Some(KernelLaunch { kernel: kernel.name.clone(), arguments, ..launch });
            }
            Some(Choice::Main) => *stored = None,
            None if has_changed || is_outdated => *stored = Some(launch),
            None => {}
        }
        has_changed
    }

    fn choice(&self, ui: &mut Ui) -> Option<Choice<'_>> {
        let mut chosen = None;
        let (response, _) =
            MenuButton::from_button(Button::new("▾").min_size(vec2(30.0, FIELD_HEIGHT))).ui(ui, |ui| {
                ui.set_max_width(420.0);
                ScrollArea::vertical().max_height(320.0).show(ui, |ui| {
                    for kernel in &self.kernels {
                        let names: Vec<&str> =
                            kernel.parameters.iter().map(|parameter| &*parameter.name).collect();
                        if ui
                            .add(Button::new(format!("{}({})", kernel.name, names.join(", "))).truncate())
                            .clicked()
                        {
                            chosen = Some(Choice::Kernel(kernel));
                        }
                    }
                    if ui.button("No kernel: run main").clicked() {
                        chosen = Some(Choice::Main);
                    }
                });
            });
        controls::named(response, "Choose a kernel");
        chosen
    }
}

enum Choice<'a> {
    Kernel(&'a Kernel),
    Main,
}

/// One for each of a kernel's parameters, with what `launch` has under that name.
fn arguments_for(kernel: Option<&Kernel>, launch: &KernelLaunch) -> Vec<(String, String)> {
    let given = |name: &String| launch.arguments.iter().rfind(|(own, _)| own == name).cloned();
    let names = kernel.iter().flat_map(|kernel| &kernel.parameters).map(|parameter| &parameter.name);
    names.map(|name| given(name).unwrap_or_else(|| (name.clone(), String::new()))).collect()
}

/// One line of text after its label.
#[derive(Clone, Copy)]
struct Field<'a> {
    label: &'a str,
    /// In full, spoken and on hover.
    name: &'a str,
    hint: &'a str,
    width: f32,
}

impl Field<'_> {
    /// Gives whether it was edited.
    fn show(self, ui: &mut Ui, text: &mut String) -> bool {
        let across = Layout::left_to_right(Align::Center);
        let shown = ui.allocate_ui_with_layout(vec2(self.width, FIELD_HEIGHT), across, |ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            ui.allocate_ui_with_layout(vec2(self.width * 0.55, FIELD_HEIGHT), across, |ui| {
                ui.set_min_width(LABEL_WIDTH);
                let words = RichText::new(self.label).size(12.5).color(palette(ui).muted);
                ui.add(Label::new(words).truncate().show_tooltip_when_elided(false)).on_hover_text(self.name);
            });
            let hint = RichText::new(self.hint).size(12.0).color(palette(ui).faint);
            let field = TextEdit::singleline(text).id_salt(self.name).font(fonts::mono(12.0)).hint_text(hint);
            let field = field.char_limit(4096).margin(vec2(5.0, 4.0)).desired_width(f32::INFINITY);
            ui.add(field).accessible_name(self.name).changed()
        });
        shown.inner
    }
}
