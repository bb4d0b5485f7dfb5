//! Titles, notes, slides of text, CUDA lines and animations.

use std::path::Path;

use egui::{Event, Key, Modifiers};
use egui_kittest::kittest::Queryable;
use memloupe::capture::Capture;
use memloupe::export::{self, Drawing, PageSize, Style};
use memloupe::figure::glossary;
use memloupe::figure::page::PageNumber;
use memloupe::program::lessons;
use memloupe::report::{Scene, TextLine, TextSlide};

use crate::lecture::replace_text;
use crate::pictures::painted::{Easel, lines};
use crate::program_view::pasted;
use crate::support::command::memloupe;
use crate::support::window::Window;

/// The scene that a command line makes on the simulator.
fn scene_of(line: &str) -> Scene {
    let folder = tempfile::tempdir().unwrap();
    let deck = folder.path().join("deck.loupe");
    let rest = ["--device", "sim", "--add-scene", deck.to_str().unwrap()];
    let run = memloupe(&line.split_whitespace().chain(rest).collect::<Vec<_>>());
    assert!(run.status <= 1, "{run:?}");
    Capture::open(&deck).unwrap().scenes.remove(0)
}

fn exported(line: &str, file: &Path) -> Vec<u8> {
    let rest = ["--device", "sim", "--scale", "0.25", "--export", file.to_str().unwrap()];
    let run = memloupe(&line.split_whitespace().chain(rest).collect::<Vec<_>>());
    std::fs::read(file).unwrap_or_else(|_| panic!("{run:?}"))
}

/// Each frame as it is seen, with those before it showing through.
fn gif_pictures(file: &[u8]) -> Vec<Vec<[u8; 4]>> {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let decoder = options.read_info(file).unwrap();
    let width = usize::from(decoder.width());
    let mut screen = vec![[0; 4]; width * usize::from(decoder.height())];
    let show = |frame: gif::Frame<'_>| {
        for (index, pixel) in
            frame.buffer.as_chunks::<4>().0.iter().enumerate().filter(|(_, pixel)| pixel[3] > 0)
        {
            let row = usize::from(frame.top) + index / usize::from(frame.width);
            screen[row * width + usize::from(frame.left) + index % usize::from(frame.width)] = *pixel;
        }
        screen.clone()
    };
    decoder.into_iter().map(Result::unwrap).map(show).collect()
}

fn type_text(window: &mut Window, text: &str) {
    window.0.event(Event::Text(text.to_owned()));
    window.settle();
}

#[test]
fn a_title_stands_over_the_headline_which_keeps_its_numbers() {
    let svg =
        Drawing::of_scene(&scene_of("pitch --title Padding<1>"), PageNumber::of(2, 12), Style::default())
            .svg();
    for words in [">Padding&lt;1&gt;</text>", "pads each row of 400", ">3 / 12</text>"] {
        assert!(svg.contains(words), "{words}");
    }
}

#[test]
fn notes_are_drawn_only_on_request_and_all_of_them() {
    let notes = (1..=40).map(|line| format!("Point {line}")).collect::<Vec<_>>().join("\n");
    let scene = Scene { notes, ..scene_of("pitch") };
    assert!(!Drawing::of_scene(&scene, None, Style::default()).svg().contains("Point"));
    let with_notes = Drawing::of_scene(&scene, None, Style { with_notes: true, ..Style::default() });
    assert!(with_notes.svg().contains(">Point 40</text>"));
    assert!(
        export::pixels(&with_notes, 0.25, &mut export::Boxes::default()).unwrap().height() * 4
            > 540 + 40 * 15
    );
}

#[test]
fn commands_give_a_deck_its_words() {
    let folder = tempfile::tempdir().unwrap();
    let deck = folder.path().join("talk.loupe");
    let deck = deck.to_str().unwrap();
    memloupe(&["slide", "--title", "Plan", "--notes", "Smile", "--add-scene", deck, "--", "- One", "- Two"]);
    memloupe(&["pitch", "--device", "sim", "--add-scene", deck]);
    let scenes = &memloupe(&["show", deck, "--json"]).json()["scenes"];
    assert_eq!(
        [&scenes[0]["title"], &scenes[0]["speaker_notes"], &scenes[0]["text"]],
        ["Plan", "Smile", "- One\n- Two"]
    );
    assert_eq!(scenes[1]["title"], scenes[1]["headline"]);
}

#[test]
fn a_text_has_points_code_and_prose() {
    let slide = TextSlide { text: "\nPlain\n- a point\n\n    f(-1);\n".to_owned() };
    let expected =
        [TextLine::Prose("Plain"), TextLine::Bullet("a point"), TextLine::Blank, TextLine::Code("f(-1);")];
    assert_eq!(slide.lines().collect::<Vec<_>>(), expected);
}

#[test]
fn cuda_lines_are_whole_on_every_page() {
    let easel = Easel::new();
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    for line in [
        "pitch",
        "copy --depth 3",
        "waste",
        "map",
        "bench overlap --recorded",
        "run --lesson table-to-2d-copy",
    ] {
        let scene = scene_of(&format!("{line} --code"));
        let code = scene.snapshot.content.report().cuda_lines().unwrap();
        for page in [PageSize::Wide, PageSize::Classic, PageSize::Column] {
            let drawn: String = lines(&easel.draw(line, &scene, page.points()))
                .iter()
                .map(|it| squeezed(&it.words))
                .collect();
            let missing: Vec<_> = code.text.lines().filter(|line| !drawn.contains(&squeezed(line))).collect();
            assert!(missing.is_empty(), "{line} on {page:?} lacks {missing:?}");
        }
    }
}

#[test]
fn no_line_of_a_lessons_listing_is_cut() {
    let easel = Easel::new();
    for lesson in lessons::ALL.iter().step_by(4) {
        let scene = scene_of(&format!("run --lesson {}", lesson.name));
        let drawn = lines(&easel.draw(lesson.name, &scene, PageSize::Wide.points()));
        let source = lesson.text(false);
        let is_code = |words: &str| words.len() > 12 && source.contains(words.trim().trim_end_matches('…'));
        let cut: Vec<_> = drawn
            .iter()
            .filter(|line| line.is_cut_short && line.rect.min.x < 150.0 && is_code(&line.words))
            .collect();
        assert!(cut.is_empty(), "{}: {cut:?}", lesson.name);
    }
}

#[test]
fn a_gif_ends_on_the_picture_that_a_png_has() {
    let folder = tempfile::tempdir().unwrap();
    let line = "pitch --width 96 --height 16 --colour image --type rgba8";
    let pictures = gif_pictures(&exported(line, &folder.path().join("play.gif")));
    let still = Drawing::of_scene(&scene_of(line), None, Style::default());
    let still = export::pixels(&still, 0.25, &mut export::Boxes::default()).unwrap();
    // The last rows name the source, which differs for a stored scene.
    let compared = pictures.last().unwrap().iter().zip(still.pixels()).take(240 * 120);
    let error =
        |(gif, png): (&[u8; 4], &egui::Color32)| (0..3).map(|at| gif[at].abs_diff(png[at])).max().unwrap();
    let errors: Vec<u8> = compared.map(error).collect();
    assert!(errors.iter().filter(|&&error| error > 0).count() < errors.len() / 2);
    assert!(errors.iter().filter(|&&error| error > 32).count() < errors.len() / 200);
}

#[test]
fn each_frame_of_a_gif_is_the_picture_of_its_step() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("play.gif");
    let style = Style { scale: Some(0.5), ..Style::default() };
    // One is drawn from shapes, and one has a texture.
    for line in ["pitch --width 40 --height 12 --kernel flat", "copy --width 1000 --height 3"] {
        let mut scene = scene_of(line);
        export::scenes_to_file(std::slice::from_ref(&scene), style, &path, &mut |_| true).unwrap();
        for (step, picture) in (0..).zip(gif_pictures(&std::fs::read(&path).unwrap())) {
            scene.snapshot.content.report_mut().seek(Some(step));
            let still =
                export::pixels(&Drawing::of_scene(&scene, None, style), 0.5, &mut export::Boxes::default())
                    .unwrap();
            let differs =
                |(gif, png): &(&[u8; 4], &egui::Color32)| (0..3).any(|at| gif[at].abs_diff(png[at]) > 48);
            assert!(picture.iter().zip(still.pixels()).filter(differs).count() < 10, "{line}, step {step}");
        }
    }
}

#[test]
fn the_author_is_told_of_exactly_the_words_that_are_cut() {
    let easel = Easel::new();
    let picture = scene_of("pitch --width 8 --height 4");
    let mut counts = [0; 2];
    for length in [6, 30, 45, 90, 200] {
        let words = "pitch ".repeat(length);
        let scenes = [
            ("title", Scene { title: words.clone(), ..picture.clone() }),
            ("caption", Scene { caption: words.clone(), ..picture.clone() }),
            ("title", Scene::of_text(&words, "- A point")),
            ("text", Scene::of_text("Points", &"- A point\n".repeat(length / 2))),
        ];
        for (part, scene) in scenes {
            let drawn = lines(&easel.draw(part, &scene, PageSize::Wide.points()));
            let is_cut =
                drawn.iter().any(|line| line.is_cut_short || line.words.starts_with("The rest of the text"));
            let wanted = Vec::from_iter(is_cut.then(|| format!("The slide cuts off the end of its {part}.")));
            assert_eq!(export::cut_words(&[scene], Style::default()), wanted, "{part} of {length}");
            counts[usize::from(is_cut)] += 1;
        }
    }
    assert!(counts.iter().all(|&count| count >= 4), "{counts:?}");
}

#[test]
fn a_command_and_the_window_both_warn_of_cut_words() {
    let folder = tempfile::tempdir().unwrap();
    let title = "pitch ".repeat(90);
    for (flag, file) in [("--add-scene", "talk.loupe"), ("--export", "slide.svg")] {
        let run = memloupe(&["slide", "--title", &title, flag, folder.path().join(file).to_str().unwrap()]);
        assert!(run.status == 0 && run.stderr.contains("cuts off the end of its title"), "{run:?}");
    }
    let mut window = Window::on("Layout");
    window.chord(Modifiers::COMMAND, Key::M);
    replace_text(&mut window, "Title of scene 1", &title);
    assert!(window.shows("It is full, at 120 characters") && !window.shows("cuts off"));
    replace_text(&mut window, "Text of scene 1", &"- A point\n".repeat(40));
    assert!(window.shows("cuts off the end of its text"));
}

#[test]
fn stepping_a_program_exports_as_frames_and_as_a_gif() {
    let folder = tempfile::tempdir().unwrap();
    let line = "run --lesson host-reads-device --fixed";
    let pictures = gif_pictures(&exported(line, &folder.path().join("steps.gif")));
    assert!(pictures.len() >= 6 && pictures.windows(2).all(|pair| pair[0] != pair[1]));
    let source = folder.path().join("hello.cu");
    std::fs::write(&source, "int main() {\n int *p;\n cudaMalloc(&p, 4);\n puts(\"hi\");\n cudaFree(p);\n}")
        .unwrap();
    let pattern = folder.path().join("step-%d.svg");
    memloupe(&["run", source.to_str().unwrap(), "--device", "sim", "--export", pattern.to_str().unwrap()]);
    let frame = |name: &str| std::fs::read_to_string(folder.path().join(name)).unwrap();
    assert!(frame("step-000.svg").contains("No CUDA call has been made yet"));
    assert!(!frame("step-000.svg").contains(">prints<"));
    assert!(frame("step-002.svg").contains("returned cudaSuccess"));
    assert!(frame("step-003.svg").contains(">prints<"));
}

#[test]
fn the_window_exports_a_programs_steps() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("steps.gif");
    let mut window = pasted("int main() {\n  int *p;\n  cudaMalloc(&p, 64);\n  cudaFree(p);\n}\n");
    window.click("Export");
    window.click("GIF");
    replace_text(&mut window, "File name", path.to_str().unwrap());
    window.click("Write the file");
    window.wait_for("Exported");
    assert_eq!(gif_pictures(&std::fs::read(path).unwrap()).len(), 4);
}

#[test]
fn the_timeline_plays_and_has_the_one_stream_run() {
    let mut scene = scene_of("bench overlap --recorded");
    let svg = |scene: &Scene| Drawing::of_scene(scene, None, Style::default()).svg();
    let whole = svg(&scene);
    assert!(whole.contains("Pinned, 1 stream · ") && whole.contains("Pinned, 4 streams · "));
    scene.snapshot.content.report_mut().seek(Some(20));
    let bars = |svg: &str| svg.matches("in the upload call").count();
    assert!((1..bars(&whole)).contains(&bars(&svg(&scene))));
}

#[test]
fn an_export_tells_its_progress_and_a_cancelled_one_writes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("play.gif");
    let style = Style { scale: Some(0.25), ..Style::default() };
    let mut told = Vec::new();
    let result =
        export::scenes_to_file(&[scene_of("pitch --width 96 --height 8")], style, &path, &mut |done| {
            told.push(done);
            done < 0.5
        });
    assert_eq!(told, [0.0, 0.25, 0.5]);
    assert!(matches!(result, Err(export::Error::Cancelled)) && !path.exists());
}

#[test]
fn typing_right_after_pinning_goes_to_the_caption() {
    let mut window = Window::on("Program");
    window.0.get_by_label("Source code").focus();
    window.settle();
    let source = crate::program_view::report(&window).source.text;
    let pin = Event::Key {
        key: Key::D,
        physical_key: None,
        pressed: true,
        repeat: false,
        modifiers: Modifiers::COMMAND,
    };
    window.0.input_mut().events.extend([pin, Event::Text("No ".to_owned())]);
    window.0.step();
    type_text(&mut window, "loss");
    window.0.run_steps(3);
    assert_eq!(window.0.state().scenes()[0].caption, "No loss");
    assert_eq!(window.0.get_by_label("Source code").value().unwrap(), source);
}

#[test]
fn a_slide_of_text_is_typed_and_presented_with_its_notes() {
    let mut window = Window::on("Layout");
    window.chord(Modifiers::COMMAND, Key::M);
    type_text(&mut window, "Plan");
    replace_text(&mut window, "Text of scene 1", "- rows");
    replace_text(&mut window, "Notes of scene 1", "Speak up");
    window.press(Key::F5);
    assert!(window.shows("Plan\n- rows") && !window.shows("Speak up") && !window.shows("Width"));
    window.press(Key::N);
    assert!(window.shows("Speak up"));
    window.press(Key::Escape);
    window.click("Layout");
    assert!(window.shows("Width") && !window.shows("Plan\n- rows"));
}

#[test]
fn a_title_goes_with_the_settings_that_it_is_about() {
    let mut window = Window::on("Layout");
    window.chord(Modifiers::COMMAND, Key::D);
    replace_text(&mut window, "Title of scene 1", "A hundred across");
    window.click("Scenes");
    assert!(window.shows("A hundred across"));
    window.enter("Width", "11");
    assert!(!window.shows("A hundred across"));
}

#[test]
fn presenting_offers_every_slider_and_the_cuda_lines() {
    let mut window = pasted(
        "#define A 1\n#define B 2\n#define C 3\n#define D 4\n#define E 5\n#define F 6\n\
         int main() { return A + B + C + D - E - F + 1; }\n",
    );
    window.press(Key::F5);
    window.resize(egui::vec2(1024.0, 640.0));
    let bar = window.0.get_by_label("Stop presenting").rect().y_range().expand(14.0);
    assert!(bar.contains(window.0.get_by_label("A value").rect().min.y), "it has one row");
    window.click("More controls");
    for name in ["A value", "B value", "C value", "D value", "E value", "F value", "Step forward"] {
        let control = window.0.get_by_label(name).rect();
        assert!(window.0.ctx.content_rect().contains_rect(control), "{name}");
    }
    window.chord(Modifiers::COMMAND, Key::Num1);
    assert!(window.shows("Colour by") && !window.shows("cudaMallocPitch("));
    window.press(Key::C);
    assert!(window.shows("cudaMallocPitch("));
}

#[test]
fn a_notice_leaves_the_headline_clear() {
    let mut window = Window::on("Layout");
    window.resize(egui::vec2(1024.0, 640.0));
    window.click("Copy");
    let headline = window.0.get_by_label_contains("The driver pads").rect();
    assert!(window.0.get_by_label("Dismiss").rect().min.y > headline.max.y + 300.0);
}

#[test]
fn terms_are_sorted_under_headwords() {
    let headwords: Vec<_> = glossary::all().iter().map(|(headword, _)| headword.to_lowercase()).collect();
    assert!(headwords.is_sorted() && headwords[0] == "bank");
    let mut window = Window::on("Layout");
    window.press(Key::F1);
    window.click("Terms");
    assert!(window.0.query_by_label("Zero-copy").is_some());
}

#[test]
fn layout_explains_a_pitch_first_and_copies_folds_its_rarer_controls() {
    let mut window = Window::on("Layout");
    assert!(window.heading().detail.starts_with("The pitch is the distance"));
    window.click("Next: A kernel that ignores the pitch");
    assert!(window.heading().title.starts_with("The kernel ignores the pitch"));
    window.click("Copies");
    assert!(!window.shows("src pitch"));
    window.click("Arguments of the call");
    assert!(window.shows("src pitch"));
}
