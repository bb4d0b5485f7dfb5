//! Exercises: what stays hidden, when one is clean, and how solutions are marked.

use std::path::Path;

use egui::{Key, Modifiers};
use memloupe::backend::sim::Simulator;
use memloupe::capture::Capture;
use memloupe::export::PageSize;
use memloupe::labs::run_alone;
use memloupe::program::exercise::{Exercise, Hint, without_answer};
use memloupe::program::lessons::{self, Lesson};
use memloupe::program::{Look, Position, ProgramSource, RunProgram, Session};
use memloupe::report::Report;
use memloupe::report::program::{ProgramReport, ShownExercise};

use crate::lecture::replace_text;
use crate::lessons::{drawn, report_of};
use crate::program_view::{opened, report, type_over};
use crate::support::command::{self, memloupe};
use crate::support::window::Window;

fn lesson(name: &str) -> &'static Lesson {
    lessons::named(name).unwrap()
}

fn attempt(exercise: &Exercise, source: ProgramSource) -> ProgramReport {
    let run = run_alone(RunProgram::new(source.clone()), &mut Session::default(), &mut Simulator::default());
    let mut report = ProgramReport::new("test.cu", source, run.unwrap());
    report.set_as_exercise(exercise);
    report.moment = ProgramReport::task_moment();
    report
}

fn standing(exercise: &Exercise, text: &str) -> ShownExercise {
    attempt(exercise, ProgramSource::new(text)).exercise.unwrap()
}

fn asking(exercise: &Exercise, text: &str, hint: Hint) -> Exercise {
    Exercise { asked: standing(exercise, text).asking(hint), ..exercise.clone() }
}

fn hand_out(lesson: &str, file: &Path) {
    let run = memloupe(&[
        "run",
        "--lesson",
        lesson,
        "--exercise",
        "--device",
        "sim",
        "--save",
        file.to_str().unwrap(),
    ]);
    assert!(run.status == 1 && run.stdout.contains("1 mistake to find"), "{run:?}");
}

#[test]
fn every_lesson_is_an_exercise_that_its_fix_solves() {
    for lesson in lessons::ALL {
        let exercise = Exercise::of_lesson(lesson);
        let before = standing(&exercise, &lesson.text(false));
        assert!(!before.is_clean() && before.mistakes > 0, "{}", lesson.name);
        let after = standing(&exercise, &lesson.text(true));
        assert!(after.is_clean(), "{}: {:?}", lesson.name, after.checks);
    }
}

#[test]
fn nothing_of_a_lessons_answer_shows_at_its_task_or_at_the_step_of_its_mistake() {
    for lesson in lessons::ALL {
        let source = ProgramSource::new(lesson.text(false));
        let open = report_of(source.clone());
        let mut secrets = vec![lesson.title(), lesson.name.to_owned(), "No variable points".to_owned()];
        for own in &open.run.findings {
            secrets.extend([own.code.name(), own.code.title(), &own.message, &own.fix].map(str::to_owned));
        }
        let mut hidden = attempt(&Exercise::of_lesson(lesson), source.clone());
        let end = Look { source, at: Position::END, open: None, keeps_bytes: false };
        let end = run_alone(end, &mut Session::default(), &mut Simulator::default()).unwrap();
        for moment in [hidden.moment.clone(), open.moment, end] {
            hidden.moment = moment;
            let heading = hidden.heading();
            let shown = [
                drawn(hidden.clone(), PageSize::Wide),
                hidden.text(),
                hidden.json().to_string(),
                heading.detail,
            ]
            .concat();
            let told: Vec<_> =
                secrets.iter().filter(|secret| !secret.is_empty() && shown.contains(*secret)).collect();
            assert!(told.is_empty(), "{} tells {told:?}", lesson.name);
            assert!(!heading.title.contains("No memory mistakes"), "{}", lesson.name);
            assert!(hidden.line_marks().is_empty() && hidden.annotations().is_empty(), "{}", lesson.name);
            assert!(hidden.line_costs().is_empty() && hidden.opened.is_none(), "{}", lesson.name);
        }
    }
}

#[test]
fn breaking_emptying_or_resizing_the_program_solves_nothing() {
    let lesson = lesson("last-block");
    let exercise = Exercise::of_lesson(lesson);
    let fixed = lesson.text(true);
    let cheats = [
        ProgramSource::new(fixed.replace("int i", "nonsense i")),
        ProgramSource::new(""),
        ProgramSource::new(lesson.text(false).replace("N 100", "N 128")),
        ProgramSource::new(lesson.text(false).replace("N * sizeof(int)", "2 * N * sizeof(int)")),
        ProgramSource::new("int main() {}"),
        ProgramSource::new("int main() { printf(\"kernel: cudaSuccess\"); }"),
        ProgramSource::new(fixed.replace("cudaFree(ids);", "for (;;) {}")),
        ProgramSource::new(fixed.replace("cudaFree(ids);", "return 3;")),
        ProgramSource::new(fixed.replace("kernel:", "other:")),
        ProgramSource { defines: vec![("N".into(), "128".into())], ..ProgramSource::new(lesson.text(false)) },
    ];
    for cheat in cheats {
        let report = attempt(&exercise, ProgramSource { max_steps: Some(200_000), ..cheat.clone() });
        assert!(report.failed() && !report.heading().title.starts_with("Clean"), "{}", cheat.text);
    }
    assert!(
        !attempt(&exercise, ProgramSource { max_steps: Some(200_000), ..ProgramSource::new(fixed) }).failed()
    );
}

#[test]
fn a_lesson_lists_the_buffers_that_it_overruns() {
    for lesson in lessons::ALL {
        let run = report_of(ProgramSource::new(lesson.text(false))).run;
        let listed = Exercise::of_lesson(lesson).overrun_buffers;
        assert_eq!(listed, Exercise::overrun_buffers_of(&run), "{}", lesson.name);
    }
}

#[test]
fn enlarging_an_overrun_buffer_solves_nothing_unless_its_size_is_freed() {
    let programs = [
        "__global__ void k(int *v) { v[threadIdx.x] = 1; }
         int main() { int *room; cudaMalloc(&room, LENGTH * sizeof(int)); k<<<1, 32>>>(room); cudaFree(room); }",
        "__global__ void k() { __shared__ int room[LENGTH]; room[threadIdx.x] = 1; }
         int main() { k<<<1, 32>>>(); }",
        "int main() { int room[LENGTH]; for (int i = 0; i < 32; i++) room[i] = i; }",
        "int main() { int *room = new int[LENGTH]; for (int i = 0; i < 32; i++) room[i] = i; delete[] room; }",
    ];
    for program in programs {
        let source = ProgramSource::new(program.replace("LENGTH", "30"));
        let mut exercise = Exercise::of_run(&source, &report_of(source.clone()).run);
        assert!(standing(&exercise, &source.text.replace("32", "30")).is_clean(), "{program}");
        let enlarged = program.replace("LENGTH", "32");
        let checks = standing(&exercise, &enlarged).checks;
        assert!(
            checks.last().unwrap().words.starts_with("`room` must stay at 120 B"),
            "{program}: {checks:?}"
        );
        exercise.free_sizes();
        assert!(standing(&exercise, &enlarged).is_clean(), "{program}");
    }
}

#[test]
fn a_sample_of_the_blocks_is_not_clean() {
    let text = "__global__ void k(int *v) { v[blockIdx.x * 256 + threadIdx.x] = 1; }
        int main() { int *v; cudaMalloc(&v, 4096 * 1024); k<<<4096, 256>>>(v); cudaFree(v); }";
    let report =
        attempt(&Exercise::default(), ProgramSource { max_steps: Some(200_000), ..ProgramSource::new(text) });
    assert_eq!(report.heading().title, "Not clean yet");
    assert_eq!(report.heading().detail, "Not all of it could be checked.");
}

#[test]
fn hints_come_in_order_and_lapse_with_their_mistake() {
    let two = "int main() {\n  char *a = (char *)malloc(4);\n  a[4] = 1;\n  char *b = (char *)malloc(4);\n  b[9] = 1;\n}";
    let exercise = Exercise::default();
    let told = |hint| {
        let report = attempt(&asking(&exercise, two, hint), ProgramSource::new(two));
        (report.exercise.as_ref().unwrap().hints(&report.run), report.run.findings.len())
    };
    let kind = "An access leaves its allocation.".to_owned();
    assert_eq!(told(Hint::Kind), (vec![kind.clone()], 0));
    assert_eq!(told(Hint::Line), (vec![kind, "It shows on line 3.".to_owned()], 0));
    assert_eq!(told(Hint::Fix).1, 1);
    let next = standing(&asking(&exercise, two, Hint::Fix), &two.replace("a[4]", "a[3]"));
    assert_eq!((next.mistakes, next.hint), (1, None));
}

#[test]
fn a_fix_and_its_comment_are_taken_out_of_a_file() {
    let stripped = |text: &str| without_answer(&ProgramSource::new(text)).map(|source| source.text);
    for lesson in lessons::ALL {
        let file = std::fs::read_to_string(format!(
            "{}/assets/lessons/{}.cu",
            env!("CARGO_MANIFEST_DIR"),
            lesson.name
        ))
        .unwrap();
        assert_eq!(stripped(&file.replace('\n', "\r\n")).unwrap(), lesson.text(false));
    }
    let nested = "/* why */\n#define FIXED 0\n#if defined(FIXED) // ok\n#if A\nfix\n#else\nfix\n#endif\n#else\n#if B\nbug\n#endif\n#endif\n";
    assert_eq!(stripped(nested).unwrap(), "#if B\nbug\n#endif\n");
    assert_eq!(stripped("// Mine\nint FIXED;").unwrap(), "// Mine\nint FIXED;");
    assert!(stripped("#if FIXED > 1\nfix\n#endif").unwrap_err().contains("line 1"));
}

#[test]
fn a_student_asks_for_hints_and_solves_it_in_the_window() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("week1.loupe");
    hand_out("column-of-tile", &file);
    let mut window = opened(&file);
    let tells = |window: &Window| {
        ["queue for a bank", "shows on line 8", "Pad each row"].map(|words| window.shows(words))
    };
    assert!(
        window.shows("1 mistake to find")
            && !window.shows("Cost of line")
            && !window.shows("column of a tile")
    );
    window.press(Key::F7);
    window.press(Key::F8);
    assert_eq!(tells(&window), [false; 3]);
    window.click("Hint: what kind?");
    assert_eq!(tells(&window), [true, false, false]);
    window.click("Hint: which line?");
    assert_eq!(tells(&window), [true, true, false]);
    window.click("Show the fix");
    assert!(window.shows("Pad each row"));
    window.click("Hide the hints");
    assert_eq!(tells(&window), [false; 3]);
    window.chord(Modifiers::COMMAND, Key::Enter);
    assert!(window.shows("1 mistake to find") && window.shows("Back to the task"));
    type_over(&mut window, "int main( {");
    assert!(window.shows("It does not compile") && !window.shows("Clean"));
    type_over(&mut window, &lesson("column-of-tile").text(true));
    assert!(window.shows("Clean: the exercise is solved"));
}

#[test]
fn a_lecturer_hands_out_a_file_with_neither_the_lesson_nor_the_deck() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("week1.loupe");
    let mut window = Window::on("Program");
    window.chord(Modifiers::COMMAND, Key::D);
    window.click("Fix");
    window.click("Lessons and programs");
    window.click("Make it an exercise…");
    replace_text(&mut window, "The task", "Double the samples");
    window.click("Make the exercise");
    assert_eq!(report(&window).source.text, lessons::ALL[0].text(false));
    window.click("Hand out");
    window.click("Save as a file…");
    replace_text(&mut window, "File name", file.to_str().unwrap());
    window.click("Save the file");
    assert!(Capture::open(&file).unwrap().scenes.is_empty());
    let student = opened(&file);
    assert!(student.shows("Double the samples") && student.shows("It crashes"));
    assert!(!student.shows("lost") && !student.shows("by value") && !student.shows("Show it fixed"));

    let link = window.0.state().link(&"https://example.edu/memloupe/".parse().unwrap()).unwrap();
    let mut student = Window::on("Layout");
    student.0.state_mut().open_link(&link);
    student.settle();
    assert!(student.shows("Double the samples") && report(&student).hides_answer());
}

#[test]
fn an_exercise_is_not_saved_into_a_deck() {
    let folder = tempfile::tempdir().unwrap();
    let deck = folder.path().join("talk.loupe");
    let deck = deck.to_str().unwrap();
    memloupe(&["run", "--lesson", "last-block", "--fixed", "--device", "sim", "--add-scene", deck]);
    let before = std::fs::read(deck).unwrap();
    memloupe(&["run", "--lesson", "last-block", "--exercise", "--device", "sim", "--save", deck])
        .assert_refused(2, "students would get that too");
    assert_eq!(std::fs::read(deck).unwrap(), before);
    memloupe(&["run", "-", "--mark", deck]).assert_refused(2, "holds no exercise");
}

#[test]
#[cfg(unix)]
fn the_documented_lines_mark_a_folder() {
    let manual = include_str!("../../docs/exercises.md");
    let after_heading = manual.split_once("## Marking").unwrap().1.lines();
    let is_code = |line: &&str| line.starts_with("    ");
    let script: Vec<_> = after_heading.skip_while(|line| !is_code(line)).take_while(is_code).collect();

    let folder = tempfile::tempdir().unwrap();
    hand_out("lost-counts", &folder.path().join("week1.loupe"));
    let submissions = folder.path().join("submissions");
    std::fs::create_dir(&submissions).unwrap();
    let lesson = lesson("lost-counts");
    let files = [
        ("ada l", lesson.text(true)),
        ("bob", lesson.text(false)),
        ("cy", "int main( {".into()),
        ("di, jr", "int main() {}".into()),
        ("ed", "int main() { return totl; }".into()),
        ("flo", "int main() { thrust::device_vector<int> v(4); }".into()),
        ("gus", "int main() { cudaMemcopy(0, 0, 0); }".into()),
        ("hal", "int main(int n, char **) { int *p; if (n > 1) cudaMalloc(&p, 4); }".into()),
    ];
    for (student, text) in files {
        std::fs::write(submissions.join(format!("{student}.cu")), text).unwrap();
    }
    std::os::unix::fs::symlink("nowhere", submissions.join("ida.cu")).unwrap();
    let path = format!("{}:/usr/bin:/bin", crate::support::binary().parent().unwrap().display());
    let mut shell = std::process::Command::new("sh");
    let run = crate::support::command::run(
        shell.args(["-c", &script.join("\n")]).env("PATH", path).current_dir(&folder),
    );
    let marks =
        csv::ReaderBuilder::new().has_headers(false).from_path(folder.path().join("marks.csv")).unwrap();
    let marks: Vec<(String, String, String)> = marks.into_deserialize().map(Result::unwrap).collect();
    let wanted = [
        ("ada l", "clean", ""),
        ("bob", "not clean", "global-race on line"),
        ("cy", "does not compile", "cy.cu:1"),
        ("di, jr", "not clean", "must still launch"),
        ("ed", "does not compile", "`totl`"),
        ("flo", "not supported", "Thrust"),
        ("gus", "not in the library", "`cudaMemcopy`"),
        ("hal", "not checked", "before any of its CUDA work"),
        ("ida", "not checked", "ida.cu"),
    ];
    assert_eq!(marks.len(), wanted.len(), "{run:?}");
    for (row, (student, verdict, reason)) in marks.iter().zip(wanted) {
        assert!(
            row.0 == format!("submissions/{student}.cu") && row.1 == verdict && row.2.contains(reason),
            "{row:?}"
        );
    }

    let [bob, exercise] = [submissions.join("bob.cu"), folder.path().join("week1.loupe")];
    let bob =
        memloupe(&["run", bob.to_str().unwrap(), "--mark", exercise.to_str().unwrap(), "--json"]).json();
    assert_eq!(bob["exercise"]["verdict"], "not clean");
    assert_eq!(bob["findings"][0]["code"], "global-race");
}

const PROJECT: [(&str, &str); 3] = [
    (
        "main.cpp",
        "#include <cstdio>\n#include \"src/count.h\"\nint main() {\n    printf(\"count %d\\n\", count());\n}\n",
    ),
    (
        "src/count.cu",
        "#include \"count.h\"\n__global__ void add(int *total) {\n    ADD(total);\n}\nint count() {\n    \
         int *total, result = 0;\n    cudaMalloc(&total, 4);\n    cudaMemset(total, 0, 4);\n    add<<<1, 64>>>(total);\n    \
         cudaMemcpy(&result, total, 4, cudaMemcpyDefault);\n    cudaFree(total);\n    return result;\n}\n",
    ),
    ("src/count.h", "int count();\n#define ADD(total) *total += 1\n"),
];

#[test]
fn a_students_file_takes_the_place_of_the_one_that_it_was_made_from() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    };
    let run = |line: &str| {
        command::run(command::command().args(line.split(' ')).args(["--device", "sim"]).current_dir(&folder))
    };
    for (name, text) in PROJECT {
        write(name, text);
    }
    run("run main.cpp src/count.cu --exercise --prints 64 --save week.loupe");
    let mended = PROJECT[1].1.replace("ADD(total)", "atomicAdd(total, 1)");
    write("ada/count.cu", &mended);
    write("bob/bob_4711_late.cu", &mended);
    write("cy/count.h", &PROJECT[2].1.replace("*total += 1", "atomicAdd(total, 1)"));
    write("di/count.cu", PROJECT[1].1);
    write("ed/count.cu", &mended.replace("int count()", "long count_all()"));
    write("ed/count.h", "long count_all();\ninline int count() { return count_all(); }\n");
    for (files, verdict) in [
        ("ada/count.cu", "ada/count.cu,clean"),
        ("bob/bob_4711_late.cu", "bob/bob_4711_late.cu,clean"),
        ("main.cpp ada/count.cu", "main.cpp,clean"),
        ("ada/count.cu main.cpp", "ada/count.cu,clean"),
        ("cy/count.h", "cy/count.h,clean"),
        ("di/count.cu", "di/count.cu,not clean"),
        ("ed/count.cu", "ed/count.cu,clean"),
        ("main.cpp", "main.cpp,not clean"),
    ] {
        let row = run(&format!("run {files} --mark week.loupe --csv")).stdout;
        assert!(row.starts_with(verdict), "{files}: {row}");
    }
}

#[test]
fn an_exercise_replaces_only_itself() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("week.loupe");
    hand_out("lost-counts", &file);
    hand_out("lost-counts", &file);
    let before = std::fs::read(&file).unwrap();
    let other =
        memloupe(&["run", "--lesson", "column-of-tile", "--exercise", "--save", file.to_str().unwrap()]);
    assert!(other.status == 2 && other.stderr.contains("holds another exercise"), "{other:?}");
    assert_eq!(std::fs::read(&file).unwrap(), before);
}
