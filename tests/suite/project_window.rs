//! Projects, arguments and kernels with no `main`, in the window.

use egui::{Event, Key, Modifiers};
use egui_kittest::kittest::Queryable;
use memloupe::app::{Addition, Startup, Storage};
use memloupe::program::{Code, Coverage};
use memloupe::report::program::ProgramReport;

use crate::program_view::{click_containing, opened, pasted, report};
use crate::project_command::{FILL, Folder, HEADER, MAIN};
use crate::support::window::Window;
use crate::support::{simulator, wait_until};

fn complete(window: &mut Window, folder: &Folder) {
    window.0.state_mut().add_to_program(Addition::Source(folder.path.join("src/fill.cu")));
    window.0.state_mut().add_to_program(Addition::IncludeFolder(folder.path.join("include")));
    window.settle();
}

fn project(folder: &Folder) -> Window {
    let mut window = opened(&folder.path.join("src/main.cu"));
    complete(&mut window, folder);
    window
}

fn editor_text(window: &Window) -> String {
    window.0.get_by_label("Source code").value().unwrap()
}

fn type_into(window: &mut Window, field: &str, text: &str) {
    window.0.get_all_by_label(field).last().unwrap().focus();
    window.0.run_steps(2);
    window.0.key_press_modifiers(Modifiers::COMMAND, Key::A);
    window.0.event(Event::Paste(text.to_owned()));
    window.0.run_steps(2);
}

#[track_caller]
fn wait_for_run(window: &mut Window, is_it: impl Fn(&ProgramReport) -> bool) {
    wait_until("the run is shown", || {
        window.0.step();
        is_it(&report(window))
    });
    window.settle();
}

#[test]
fn the_editor_follows_a_finding_and_a_step_into_their_files() {
    let folder = Folder::project();
    let mut window = project(&folder);
    assert_eq!(editor_text(&window), FILL);
    assert!(window.shows("✕ fill.cu") && window.shows("out-of-bounds · fill.cu:4"));
    window.click("fill.h");
    assert_eq!(editor_text(&window), HEADER);
    window.chord(Modifiers::COMMAND | Modifiers::SHIFT, Key::Enter);
    assert_eq!(editor_text(&window), MAIN);
    window.click("✕ fill.cu");
    window.click("Run to line 6");
    assert_eq!(window.heading().title, "Line 6 of fill.cu is next, in fill");
}

#[test]
fn any_file_is_reloaded_and_the_arguments_stay() {
    let folder = Folder::project();
    let mut window = project(&folder);
    type_into(&mut window, "Arguments", "8 'two words'");
    wait_for_run(&mut window, |report| report.source.arguments == ["8", "two words"]);
    assert!(!report(&window).run.has_errors());

    folder.write("include/fill.h", "#include \"n.h\"\nvoid fill(int *v, int n);\n");
    wait_for_run(&mut window, |report| report.run.coverage() == Coverage::None);
    folder.write("include/n.h", "#define N 4\n");
    wait_for_run(&mut window, |report| report.run.has_errors());
    folder.write("src/main.cu", &format!("// Changed.\n{MAIN}"));
    wait_for_run(&mut window, |report| report.source.text.starts_with("// Changed."));
    assert_eq!(report(&window).source.arguments, ["8", "two words"]);
}

#[test]
fn an_edited_header_is_saved_and_never_lost() {
    let folder = Folder::project();
    let home = tempfile::tempdir().unwrap();
    let start = |file| {
        Window::with_storage(Startup { target: simulator(), file }, Some(Storage::in_folder(home.path())))
    };
    let mut window = start(Some(folder.path.join("src/main.cu")));
    complete(&mut window, &folder);
    window.click("fill.h");
    let edited = HEADER.replace('8', "16");
    type_into(&mut window, "Source code", &edited);
    wait_for_run(&mut window, |report| report.source.texts().any(|text| text == edited));
    assert_eq!(editor_text(&window), edited);
    drop(window);

    let mut window = start(None);
    assert!(window.shows("fill.h ●"));
    folder.write("include/fill.h", &HEADER.replace('8', "321"));
    window.wait_for("fill.h has changed on disk");
    window.click("Keep my edits");
    window.chord(Modifiers::COMMAND, Key::S);
    assert_eq!([folder.read("include/fill.h"), folder.read("src/main.cu")], [&edited, MAIN]);
    drop(window);

    assert_eq!(report(&start(None)).source.texts().collect::<Vec<_>>(), [MAIN, FILL, &edited]);
    assert!(
        !std::fs::read_to_string(Storage::in_folder(home.path()).settings_file)
            .unwrap()
            .contains("void fill")
    );
}

#[test]
fn a_nearby_header_and_another_source_are_added_from_the_window() {
    let folder = Folder::project();
    let mut window = opened(&folder.path.join("src/main.cu"));
    assert!(window.shows("fill.h is in the folder “include”"));
    window.click("Use that folder");
    window.click("The program's files");
    window.click("Add a source file…");
    type_into(&mut window, "File name", folder.path.join("src/fill.cu").to_str().unwrap());
    window.click("Add it");
    assert_eq!(report(&window).run.findings[0].code, Code::OutOfBounds);
    window.click("The program's files");
    window.click("Remove ✕ fill.cu");
    assert_eq!(report(&window).source.texts().collect::<Vec<_>>(), [MAIN, HEADER]);
}

#[test]
fn a_capture_runs_from_its_own_files_and_reads_none() {
    let folder = Folder::project();
    folder.memloupe("run src/main.cu src/fill.cu -I include --save src/out.loupe");
    folder.write("include/fill.h", "#error from the disk");
    folder.write("src/other.h", "#error from the disk");
    let mut window = opened(&folder.path.join("src/out.loupe"));
    assert_eq!(editor_text(&window), FILL);
    let other = folder.path.join("src/other.h");
    let edited = format!("#include \"other.h\"\n#include \"{}\"\n{FILL}", other.display());
    type_into(&mut window, "Source code", &edited);
    wait_for_run(&mut window, |report| report.text_of(1) == edited);
    let run = report(&window).run;
    assert_eq!((run.coverage(), run.findings[0].line.number), (Coverage::Whole, 6));
}

#[test]
fn a_file_is_given_and_what_was_written_is_saved() {
    let text = "__global__ void k() {}\nint main() { char c; int f = __file_open(\"data/in\", 0); if (f < 0) return 1;
        __file_read(f, &c, 1); __file_write(__file_open(\"out\", 0101), &c, 1); printf(\"%c\", c); k<<<1, 1>>>(); }";
    let folder = Folder::of(&[("a.cu", text), ("data/in", "x")]);
    let mut window = opened(&folder.path.join("a.cu"));
    window.click("Give it the file…");
    window.click("Add it");
    assert_eq!(report(&window).run.stdout, "x");
    folder.write("data/in", "yz");
    wait_for_run(&mut window, |report| report.run.stdout == "y");
    assert!(!folder.path.join("out").exists());
    window.click("The program's files");
    click_containing(&mut window, "Save out");
    window.click("Save the file");
    assert_eq!(folder.read("out"), "y");
}

#[test]
fn a_kernel_with_no_main_runs_from_the_form() {
    let text =
        "__global__ void other() {}\n__global__ void set(int *v, int to) {\n  v[threadIdx.x] = to;\n}\n";
    let mut window = pasted(text);
    assert_eq!(window.heading().title, "Say how to launch a kernel");
    assert!(window.shows("Is main in another file?"));
    window.click("Choose a kernel");
    window.click("set(v, to)");
    for (field, value) in
        [("Grid", "1"), ("Block", "9"), ("The length of v (int *)", "8"), ("The value of to (int)", "5")]
    {
        type_into(&mut window, field, value);
    }
    wait_for_run(&mut window, |report| report.run.has_errors());
    assert_eq!(report(&window).run.findings[0].line.number, 3);
    window.click("(launch).cu");
    type_into(&mut window, "Source code", "overwritten");
    assert!(editor_text(&window).contains("set<<<1, 9>>>(v, to);"));
    window.click("✕ untitled.cu ●");
    assert_eq!(editor_text(&window), text);
}

#[test]
fn undo_goes_back_past_an_include_that_was_typed() {
    let text = "int main() {}\n";
    let folder = Folder::of(&[("a.cu", text), ("b.h", "")]);
    let mut window = opened(&folder.path.join("a.cu"));
    type_into(&mut window, "Source code", &format!("#include \"b.h\"\n{text}"));
    window.0.key_press(Key::Escape);
    wait_for_run(&mut window, |report| report.source.other_files.len() == 1);
    for _ in 0..2 {
        window.chord(Modifiers::COMMAND, Key::Z);
    }
    assert_eq!(report(&window).source.texts().collect::<Vec<_>>(), [text]);
}
