//! The Program view, used as a person would.

use std::fmt::Write;
use std::path::Path;

use egui::{Event, Key, Modifiers};
use egui_kittest::kittest::Queryable;
use memloupe::app::Startup;
use memloupe::capture::Capture;
use memloupe::export::PageSize;
use memloupe::program::{Code, Position, ProgramSource};
use memloupe::report::program::ProgramReport;
use memloupe::report::{Content, SourceKind};

use crate::lessons::{drawn, report_of};
use crate::support::window::Window;
use crate::support::{simulator, wait_until};

const SQUARES: &str = "#define N 8
__global__ void square(int *v) {
    int i = threadIdx.x;
    v[i] = i * i;
}
int main() {
    int *gpu, host[N];
    cudaMalloc(&gpu, sizeof(host));
    square<<<1, N>>>(gpu);
    cudaMemcpy(host, gpu, sizeof(host), cudaMemcpyDeviceToHost);
    printf(\"last %d\\n\", host[N - 1]);
    cudaFree(gpu);
}
";

pub fn report(window: &Window) -> ProgramReport {
    let Content::Program(report) = window.snapshot().content else { panic!("another view is on screen") };
    *report
}

pub fn pasted(text: &str) -> Window {
    let mut window = Window::on("Program");
    window.0.event(Event::Paste(text.to_owned()));
    window.settle();
    window
}

pub fn opened(file: &Path) -> Window {
    Window::open(Startup { target: simulator(), file: Some(file.to_owned()) })
}

pub fn click_containing(window: &mut Window, words: &str) {
    window.0.get_all_by_label_contains(words).next().unwrap().click_accesskit();
    window.settle();
}

pub fn type_over(window: &mut Window, text: &str) {
    window.0.get_by_label("Source code").focus();
    window.0.run_steps(2);
    window.0.key_press_modifiers(Modifiers::COMMAND, Key::A);
    window.0.event(Event::Paste(text.to_owned()));
    wait_for_source(window, text);
}

fn wait_for_source(window: &mut Window, text: &str) {
    wait_until("the new text has run", || {
        window.0.step();
        report(window).source.text == text
    });
    window.settle();
}

fn with_ctrl(window: &mut Window, key: Key) {
    window.0.key_press_modifiers(Modifiers::COMMAND, key);
    window.settle();
}

#[test]
fn it_opens_on_a_lesson_whose_switch_shows_the_fix() {
    let mut window = Window::on("Program");
    assert_eq!(window.heading().title, Code::LostAllocation.title());
    assert!(window.shows("samples = NULL") && window.shows("C passes arguments by value"));
    window.click("Show it fixed");
    assert_eq!(window.heading().title, "No memory mistakes found");
    assert!(window.shows("last sample: 510"));
    window.click("Mistake");
    assert!(report(&window).run.has_errors());
}

#[test]
fn a_slider_sets_a_define_until_the_text_changes_it() {
    let mut window = pasted(SQUARES);
    window.enter("N", "12");
    assert_eq!(report(&window).run.stdout, "last 121\n");
    type_over(&mut window, &SQUARES.replace("N 8", "N 4"));
    assert_eq!(report(&window).run.stdout, "last 9\n");
}

#[test]
fn it_steps_by_statement_by_call_and_to_a_line() {
    let mut window = pasted(SQUARES);
    let steps = [
        ("Go to the start", 7),
        ("Step forward", 8),
        ("Next CUDA call", 9),
        ("Next CUDA call", 10),
        ("Run to line 12", 12),
        ("Step back", 11),
        ("Previous CUDA call", 10),
    ];
    for (control, line) in steps {
        window.click(control);
        assert_eq!(report(&window).moment.state.line.number, line, "after {control}");
    }
    assert_eq!(report(&window).moment.state.pending[0].name, "square");
    window.click("Run to the end");
    assert!(report(&window).is_at_end());
}

#[test]
fn a_chosen_thread_is_followed_through_its_kernel_and_out() {
    let mut window = pasted(SQUARES);
    window.0.get_by_label("Follow a thread").click();
    window.settle();
    window.0.get_by_label("threadIdx.x").focus();
    window.settle();
    window.0.event(Event::Text("5".to_owned()));
    window.press(Key::Enter);
    window.click("Follow it");
    window.press(Key::F10);
    assert_eq!(window.heading().title, "Thread 5 of block 0 is at line 4");
    assert!(window.shows("int i = 5") && window.shows("Thread step 1 of 2"));
    window.press(Key::F9);
    assert_eq!((report(&window).moment.thread(), report(&window).moment.state.line.number), (None, 10));
    window.click("Run to line 4");
    assert_eq!(window.heading().title, "Thread 0 of block 0 is at line 4");
}

#[test]
fn a_byte_names_the_line_and_thread_that_wrote_it_however_large_its_buffer() {
    for text in [SQUARES.to_owned(), SQUARES.replace("&gpu, sizeof(host)", "&gpu, 3 << 20")] {
        let mut window = pasted(&text);
        click_containing(&mut window, "of device memory");
        window.0.get_by_label("Go to").focus();
        window.0.run_steps(2);
        window.0.event(Event::Text("+12".to_owned()));
        window.press(Key::Enter);
        assert!(window.shows("Element 3 = 9") && window.shows("on line 4 by thread 3 of block 0 in square"));
        window.click("Follow its writer");
        assert_eq!(window.heading().title, "Thread 3 of block 0 is at line 4");
    }
}

#[test]
fn a_finding_leads_to_its_bytes_and_its_thread() {
    let mut window = pasted(&SQUARES.replace("<<<1, N>>>", "<<<1, N + 1>>>"));
    window.click("Show the bytes");
    let shown = report(&window);
    assert_eq!(shown.opened_bytes().unwrap().1.name, "gpu");
    window.click("Follow thread 8 of block 0");
    assert!(window.shows("int i = 8"));
}

#[test]
fn a_refusal_names_its_line_and_mending_it_runs_again() {
    let mut window = pasted(SQUARES);
    type_over(&mut window, &SQUARES.replace("i * i", "i * j"));
    assert!(window.heading().title.ends_with("line 4"), "{:?}", window.heading());
    assert!(window.shows("N value"), "the sliders outlast a typing mistake");
    type_over(&mut window, SQUARES);
    assert_eq!(report(&window).run.stdout, "last 49\n");
}

#[test]
fn an_endless_program_can_be_cancelled() {
    let mut window = Window::on("Program");
    window.0.event(Event::Paste("int main() { int i = 0; for (;;) i ^= 1; }".to_owned()));
    window.wait_for("Running… ");
    window.click("Cancel");
    assert!(window.shows("The run was cancelled.") && window.shows("Run again"));
}

#[test]
fn a_utf16_file_opens_reloads_and_saves_with_its_line_endings() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("squares.cu");
    let write = |text: &str| {
        let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        std::fs::write(&file, text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap();
    };
    write(SQUARES);
    let mut window = opened(&file);
    assert!(report(&window).run.repairs.iter().any(|note| note.message.contains("UTF-16")));
    let changed = SQUARES.replace("N 8", "N 10");
    write(&changed);
    wait_for_source(&mut window, &changed);
    type_over(&mut window, SQUARES);
    with_ctrl(&mut window, Key::S);
    assert_eq!(std::fs::read_to_string(&file).unwrap(), SQUARES.replace('\n', "\r\n"));
}

#[test]
fn a_change_on_disk_loses_neither_text() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("squares.cu");
    std::fs::write(&file, SQUARES).unwrap();
    let mut window = opened(&file);
    let [mine, theirs] = ["i + 1", "i + 200"].map(|value| SQUARES.replace("i * i", value));
    type_over(&mut window, &mine);
    std::fs::write(&file, &theirs).unwrap();
    window.wait_for("has changed on disk");
    with_ctrl(&mut window, Key::S);
    assert_eq!(
        (report(&window).source.text, std::fs::read_to_string(&file).unwrap()),
        (mine.clone(), theirs.clone())
    );

    window.click("Load the file");
    assert_eq!(report(&window).source.text, theirs);
    window.click("Lessons and programs");
    click_containing(&mut window, "squares.cu · 13 lines");
    assert_eq!(report(&window).source.text, mine);
}

#[test]
fn a_file_that_is_no_program_is_refused_and_the_text_stays() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a.out");
    std::fs::write(&file, b"\x7fELF\x02\x01\0\0\0").unwrap();
    let window = opened(&file);
    assert!(window.shows("neither source text nor a capture"));
    assert_eq!(report(&window).name, "lost-allocation.cu");
}

#[test]
fn a_capture_opens_its_bytes_with_no_worker_and_runs_only_to_step() {
    let mut window = pasted(SQUARES);
    with_ctrl(&mut window, Key::D);
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("talk.loupe");
    Capture::new(Vec::new(), window.0.state().scenes().to_vec()).save(&file).unwrap();

    let mut window = opened(&file);
    click_containing(&mut window, "of device memory");
    assert!(report(&window).opened_bytes().is_some());
    assert_eq!(
        (window.snapshot().source.kind, window.0.state().worker().process_id()),
        (SourceKind::Recorded, None)
    );
    window.click("Go to the start");
    assert_eq!(
        (window.snapshot().source.kind, report(&window).moment.at),
        (SourceKind::Simulated, Position::Host(0))
    );
}

#[test]
fn another_views_cuda_opens_here() {
    let mut window = Window::on("Layout");
    window.click("Open as program");
    let shown = report(&window);
    assert_eq!((shown.name.as_str(), shown.run.problem()), ("layout.cu", None));
}

#[test]
fn a_crowded_diagram_keeps_what_is_at_fault_and_counts_the_rest() {
    let mut text = "int main() {\n".to_owned();
    for index in 0..40 {
        writeln!(text, "int *b{index}; cudaMalloc(&b{index}, 64);").unwrap();
    }
    text.push_str("return b7[0];\n}");
    let svg = drawn(report_of(ProgramSource::new(&text)), PageSize::Wide);
    assert!(svg.matches(">b7<").count() == 3 && !svg.contains(">b8<") && svg.contains(" more"));

    let mut window = pasted(&text);
    let boxes = |window: &Window| window.0.query_all_by_label_contains("of device memory").count();
    assert!(boxes(&window) < 40);
    window.click("Show everything");
    assert_eq!(boxes(&window), 40);
}

#[test]
fn stepping_after_a_kernel_fault_costs_no_further_worker() {
    let mut window = pasted(&SQUARES.replace("(gpu);\n    cudaMemcpy", "(host);\n    cudaMemcpy"));
    assert_eq!(report(&window).run.findings[0].code, Code::DeviceDerefHost);
    let generation = window.0.state().worker().generation();
    window.click("Step back");
    window.click("Step back");
    assert_eq!(
        (report(&window).moment.state.line.number, window.0.state().worker().generation()),
        (8, generation)
    );
}

#[test]
fn typing_lands_at_the_cursor_after_right_to_left_text() {
    let mut window = Window::for_any_text();
    window.click("Program");
    let text = "// مرحبا بالعالم\n// שלום עולם\nint main() {\n}\n";
    type_over(&mut window, text);
    window.chord(Modifiers::COMMAND | Modifiers::CTRL, Key::Home);
    for key in [Key::ArrowDown, Key::ArrowDown, Key::End] {
        window.press(key);
    }
    window.0.event(Event::Text("return 0;".to_owned()));
    window.settle();
    assert_eq!(window.0.get_by_label("Source code").value().unwrap(), text.replace('{', "{return 0;"));
}

#[test]
fn notices_leave_the_slider_clear() {
    let mut window = Window::on("Program");
    window.resize(egui::vec2(1280.0, 800.0));
    for address in ["https://example.edu/#v1.cut", "https://example.edu/#v9.a.b"] {
        window.0.state_mut().open_link(address);
    }
    window.settle();
    let slider = window.0.get_by_label("Position in the run").rect();
    let tops: Vec<_> = window.0.get_all_by_label("Dismiss").map(|link| link.rect().min.y).collect();
    assert!(tops.len() == 2 && tops.iter().all(|&top| top > slider.max.y), "{tops:?} {slider:?}");
}
