//! Figures as files.

use std::path::Path;

use egui::{Color32, Rect, pos2};
use memloupe::export::{self, Background, Boxes, Drawing, PageSize, Style};
use memloupe::labs::memtest::{Plant, PlantKind};
use memloupe::report::device::DeviceReport;

use crate::support::command::memloupe;

const FLAT: &[&str] = &["pitch", "--device", "sim", "--width", "100", "--height", "24", "--kernel", "flat"];

fn exported(args: &[&str], path: &Path) -> Vec<u8> {
    let run = memloupe(&[args, &["--export", path.to_str().unwrap()]].concat());
    assert_eq!(run.status, 0, "{run:?}");
    std::fs::read(path).unwrap()
}

fn svg_of(args: &[&str]) -> String {
    String::from_utf8(exported(args, &tempfile::tempdir().unwrap().path().join("figure.svg"))).unwrap()
}

fn texts(svg: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).unwrap();
    document
        .descendants()
        .filter(|node| node.has_tag_name("text"))
        .map(|node| node.text().unwrap().to_owned())
        .collect()
}

#[test]
fn the_layout_figure_is_vector_and_stands_alone() {
    let svg = svg_of(FLAT);
    let words = texts(&svg).join("\n");
    for wanted in ["512 B", "100 of 2,400", "Padding", "Simulated"] {
        assert!(words.contains(wanted), "{wanted} is missing from {words}");
    }
    assert!(!svg.contains("<image") && svg.contains("@font-face"));
}

#[test]
fn a_chart_is_vector_and_stands_alone() {
    let svg = svg_of(&["bench", "--recorded"]);
    let words = texts(&svg).join("\n");
    for wanted in ["GB/s", "MiB", "Pinned", "Recorded · NVIDIA"] {
        assert!(words.contains(wanted), "{wanted} is missing from {words}");
    }
    assert!(!svg.contains("<image") && svg.contains(r#"stroke-width="2.2""#));
}

#[test]
fn a_huge_buffer_makes_a_small_file() {
    let svg =
        svg_of(&["pitch", "--device", "sim", "--width", "2000", "--height", "1500", "--kernel", "flat"]);
    assert!(svg.contains("<image") && svg.len() < 2_000_000, "{} bytes", svg.len());
}

#[test]
fn a_png_has_the_page_and_scale_asked_for() {
    let folder = tempfile::tempdir().unwrap();
    let args = [FLAT, &["--page", "4:3", "--scale", "0.5", "--theme", "transparent"]].concat();
    let file = exported(&args, &folder.path().join("figure.PNG"));
    let mut reader = png::Decoder::new(std::io::Cursor::new(file)).read_info().unwrap();
    assert_eq!(reader.info().size(), (480, 360));
    assert_eq!(reader.next_row().unwrap().unwrap().data()[3], 0, "the corner is transparent");
}

#[test]
fn playback_exports_as_a_gif_and_as_frames() {
    let folder = tempfile::tempdir().unwrap();
    let two_blocks = ["pitch", "--device", "sim", "--width", "64", "--height", "8", "--scale", "0.25"];
    let file = exported(&two_blocks, &folder.path().join("play.gif"));
    let frames: Vec<_> =
        gif::DecodeOptions::new().read_info(&file[..]).unwrap().into_iter().map(Result::unwrap).collect();
    assert_eq!(frames.len(), 3);
    assert_ne!(frames[0].buffer, frames[1].buffer);

    let pattern = folder.path().join("f-%d.svg");
    assert_eq!(memloupe(&[&two_blocks[..], &["--export", pattern.to_str().unwrap()]].concat()).status, 0);
    let middle = std::fs::read_to_string(folder.path().join("f-001.svg")).unwrap();
    assert!(middle.contains("1 of 2 blocks · order is illustrative"));
    assert!(folder.path().join("f-002.svg").exists() && !folder.path().join("f-003.svg").exists());
}

#[test]
fn refusals_name_the_cause() {
    memloupe(&[FLAT, &["--export", "figure.bmp"]].concat()).assert_refused(2, ".svg, .png, .pdf or .gif");
    memloupe(&[FLAT, &["--export", "figure.png", "--scale", "900"]].concat()).assert_refused(2, "0.25 to 8");
    memloupe(&[FLAT, &["--export", "/no/such/folder/figure.svg"]].concat()).assert_refused(2, "no folder");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_loses_no_result() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("figure.svg");
    std::os::unix::fs::symlink("/dev/full", &file).unwrap();
    let run = memloupe(&[FLAT, &["--json", "--export", file.to_str().unwrap()]].concat());
    run.assert_refused(2, "no space left");
    assert_eq!(run.json()["pitch_bytes"], 512);
}

#[test]
fn markup_in_words_stays_text() {
    let words = "</text><script>alert(1)</script> & \"co\"";
    let drawing = Drawing::new(format!("{words}\u{1}"), Style::default(), |ui| drop(ui.label(words)));
    assert_eq!(texts(&drawing.svg()), [words]);
}

#[test]
fn no_control_character_reaches_an_svg() {
    let controls = ('\0'..='\u{9f}').filter(|c| c.is_control());
    let words: String = controls.chain(['\u{fffe}', '\u{ffff}']).flat_map(|c| [c, 'x']).collect();
    let svg = Drawing::new(words.clone(), Style::default(), |ui| drop(ui.label(&words))).svg();
    assert!(texts(&svg).concat().contains('x'));
    assert_eq!(svg.chars().find(|&c| c.is_control() && c != '\n'), None);
}

#[test]
fn the_charts_of_one_report_share_no_id_and_words_stay_as_they_are() {
    const NAME: &str = "\"url(#c1)";
    let (source, mut card) = memloupe::report::device::recording();
    card.host = Some(NAME.into());
    card.machine.card = NAME.into();
    let test = crate::device::memtest::simulated(&[Plant::of(PlantKind::Stuck)]);
    card.memtest = Some(test);
    let page = export::check_html(&DeviceReport::of_all(vec![card.clone(), card]), &source, &[]);
    let mut ids = std::collections::BTreeSet::new();
    for (start, _) in page.match_indices("<svg") {
        let chart = page[start..].split_inclusive("</svg>").next().unwrap();
        assert!(texts(chart).iter().any(|words| words.contains(NAME)));
        for node in roxmltree::Document::parse(chart).unwrap().descendants() {
            assert!(node.attribute("id").is_none_or(|id| ids.insert(id.to_owned())));
        }
    }
    assert!(ids.len() >= 2, "{ids:?}");
}

#[test]
fn shapes_and_textures_land_where_they_were_drawn() {
    let style = Style { page: PageSize::Column, background: Background::Dark, ..Style::default() };
    let drawing = Drawing::new(String::new(), style, |ui| {
        let square = |x| Rect::from_min_max(pos2(x, 100.0), pos2(x + 100.0, 200.0));
        let clipped = ui.painter().with_clip_rect(square(100.0).with_max_x(150.0));
        clipped.rect_filled(square(100.0), 4, Color32::RED);
        let image = egui::ColorImage::new([3, 1], vec![Color32::WHITE, Color32::GREEN, Color32::BLUE]);
        let texture = ui.ctx().load_texture("three", image, egui::TextureOptions::NEAREST);
        let last_two = Rect::from_min_max(pos2(1.0 / 3.0, 0.0), pos2(1.0, 1.0));
        ui.painter().image(texture.id(), square(300.0), last_two, Color32::WHITE);
    });
    let pixels = export::pixels(&drawing, 1.0, &mut Boxes::default()).unwrap();
    let page = memloupe::figure::theme::DARK.page;
    assert_eq!(
        [125, 175, 295, 325, 375].map(|x| pixels[(x, 150)]),
        [Color32::RED, page, page, Color32::GREEN, Color32::BLUE]
    );
}

#[test]
fn a_pdf_has_its_fonts_a_title_and_bookmarks() {
    let file = exported(FLAT, &tempfile::tempdir().unwrap().path().join("figure.pdf"));
    let file = String::from_utf8_lossy(&file);
    for wanted in ["%PDF-", "Inter-SemiBold", "/FontFile", "/ToUnicode", "/Outlines", "<dc:title>"] {
        assert!(file.contains(wanted), "{wanted} is missing");
    }
}

#[test]
fn other_scripts_stay_whole_and_in_order() {
    let words = "A مرحبا, بالعالم b 行列: שָׁלוֹם\nnext";
    let drawing = Drawing::new(String::new(), Style::default(), |ui| drop(ui.label(words)));
    assert_eq!(texts(&drawing.svg()), ["A", "مرحبا, بالعالم", "b", "行列", ":", "שָׁלוֹם", "next"]);
}

#[test]
fn a_character_that_no_font_has_is_reported() {
    let folder = tempfile::tempdir().unwrap();
    // Unicode has assigned nothing to U+0378.
    for (name, title, warns) in [
        ("a.png", "x\u{378}", true),
        ("b.pdf", "x\u{378}", true),
        ("c.svg", "x\u{378}", false),
        ("d.pdf", "ÿ×", false),
    ] {
        let path = folder.path().join(name);
        let run = memloupe(
            &[FLAT, &["--title", title, "--scale", "0.25", "--export", path.to_str().unwrap()]].concat(),
        );
        assert!(run.status == 0 && path.exists(), "{run:?}");
        assert_eq!(run.stderr.contains("boxes, for want of a font: \u{378}."), warns, "{run:?}");
    }
}

#[test]
#[ignore = "needs a system font with Arabic and Hebrew, such as DejaVu Sans"]
fn a_system_font_draws_other_scripts() {
    let drawing = Drawing::new(String::new(), Style::default(), |ui| drop(ui.label("مرحبا بالعالم x שלום")));
    let mut boxes = Boxes::default();
    let file = export::pdf([Ok(drawing)], &mut boxes).unwrap();
    assert_eq!(boxes.warning(), None);
    assert!(String::from_utf8_lossy(&file).matches("/FontFile").count() > 1);
}
