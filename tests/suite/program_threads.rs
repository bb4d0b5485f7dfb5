//! What the Program view and its figures show of races, barriers and runs that were only partly checked.

use egui::Key;
use egui_kittest::kittest::Queryable;
use memloupe::export::PageSize;
use memloupe::memory::Marks;
use memloupe::program::{Code, Coverage, Cure, Position, ProgramSource, lessons};
use memloupe::report::program::{Meaning, ProgramReport};

use crate::lessons::{drawn, report_of};
use crate::program_view::{click_containing, opened, pasted, report};
use crate::support::command::memloupe;
use crate::support::window::Window;

/// A program that launches the kernel `k`, whose body is given, on a zeroed buffer.
pub fn launching(shape: &str, body: &str) -> String {
    format!(
        "__global__ void k(int *v) {{\n{body}\n}}
int main() {{
    int *d;
    cudaMalloc(&d, 4096);
    cudaMemset(d, 0, 4096);
    k<<<{shape}>>>(d);
    cudaDeviceSynchronize();
    cudaFree(d);
}}"
    )
}

const NEIGHBOUR: &str = "__shared__ int s[64];
s[threadIdx.x] = threadIdx.x;
v[threadIdx.x] = s[(threadIdx.x + 1) % 64];";

/// A race for each cure: the launch's shape, the kernel's body, and what the lanes call the cure.
pub const RACES: [(Cure, &str, &str, &str); 8] = [
    (Cure::Barrier, "1, 64", NEIGHBOUR, "__syncthreads()"),
    (
        Cure::Barrier,
        "dim3(2, 2, 2), dim3(4, 4, 4)",
        "__shared__ int the_tile_of_neighbouring_temperatures[4][4][4];
the_tile_of_neighbouring_temperatures[threadIdx.z][threadIdx.y][threadIdx.x] = threadIdx.x;
if (blockIdx.z == 1 && threadIdx.z == 3) v[0] = 0 * the_tile_of_neighbouring_temperatures[1][2][3];",
        "__syncthreads()",
    ),
    (
        Cure::WarpBarrier,
        "1, 64",
        "__shared__ int s[64];\ns[threadIdx.x] = threadIdx.x;\nv[threadIdx.x] = s[threadIdx.x ^ 1];",
        "__syncwarp()",
    ),
    (Cure::Atomic, "2, 32", "v[threadIdx.x % 4] += 1;", "one atomic call"),
    (
        Cure::Fence,
        "2, 1",
        "while (atomicCAS(v, 0, 1) != 0) {}\nv[1] += 1;\natomicExch(v, 0);",
        "__threadfence()",
    ),
    (
        Cure::SecondLaunch,
        "2, 1",
        "v[blockIdx.x] = 7;\nv[8 + blockIdx.x] = v[1 - blockIdx.x];",
        "a second launch",
    ),
    (Cure::SecondBuffer, "1, 32", "v[threadIdx.x] = v[threadIdx.x + 1] + 1;", "write to a second buffer"),
    (Cure::OneWriter, "1, 32", "v[900] = threadIdx.x;", "one writer for each element"),
];

fn lesson(name: &str) -> String {
    lessons::named(name).unwrap().text(false)
}

#[test]
fn a_race_is_drawn_on_its_bytes_with_both_threads_and_its_cure() {
    for (cure, shape, body, words) in RACES {
        let shown = report_of(ProgramSource::new(launching(shape, body)));
        let finding = shown.focused_finding().unwrap().clone();
        assert_eq!(finding.race.map(|race| race.cure), Some(cure), "{body}");
        assert_eq!(shown.moment.thread(), finding.within_kernel(), "{body}");
        assert_eq!(
            shown.opened_bytes().map(|(_, buffer, _)| buffer.id),
            finding.bytes.map(|span| span.buffer)
        );
        let parties = shown.shown_encounter().unwrap().parties;
        let svg = drawn(shown, PageSize::Wide);
        assert!(
            parties.iter().all(|party| svg.contains(&format!(">{}<", party.thread.in_block()))),
            "{body}"
        );
        assert!(svg.contains(words) && svg.contains("Both threads touch"), "{body}");
    }
}

#[test]
fn an_element_is_named_as_it_was_declared() {
    let (_, shape, body, _) = RACES[1];
    let encounter = report_of(ProgramSource::new(launching(shape, body))).encounter().unwrap();
    assert!(encounter.parties[0].element.ends_with("…[1][2][3]"), "{encounter:?}");
}

fn barrier_line(report: &ProgramReport) -> u32 {
    let cure = report.annotations().into_iter().find(|it| it.meaning == Meaning::Fix).unwrap();
    assert!(cure.words.ends_with("belongs here"), "{cure:?}");
    cure.line.number
}

#[test]
fn a_barrier_put_where_it_is_said_to_belong_ends_the_race() {
    let reloaded = "__shared__ int s[64];
for (int round = 0; round < 3; round++) {
    s[threadIdx.x] = round + threadIdx.x;
    __syncthreads();
    for (int i = 0; i < threadIdx.x; i++) {
        v[threadIdx.x] += s[i];
    }
}";
    let braced =
        lesson("sum-without-barrier").replace("part[t] += part[t + k];", "{\npart[t] += part[t + k];\n}");
    for text in
        [launching("1, 64", NEIGHBOUR), launching("1, 64", reloaded), lesson("sum-without-barrier"), braced]
    {
        let mut lines: Vec<_> = text.lines().collect();
        lines.insert(barrier_line(&report_of(ProgramSource::new(&text))) as usize, "__syncthreads();");
        assert_eq!(report_of(ProgramSource::new(lines.join("\n"))).run.findings, [], "{text}");
    }
}

#[test]
fn threads_at_different_barriers_are_both_named() {
    let shown = report_of(ProgramSource::new(lesson("barrier-in-branch")));
    let parties = shown
        .shown_encounter()
        .unwrap()
        .parties
        .map(|party| (party.thread.in_block().to_string(), party.line.number));
    assert_eq!(parties, [("thread 0".to_owned(), 9), ("thread 32".to_owned(), 12)]);
    assert_eq!(barrier_line(&shown), 13);
    assert!(drawn(shown, PageSize::Wide).contains("never comes to line 12"));
}

#[test]
fn the_window_opens_on_a_race_and_steps_away_and_back() {
    let mut window = pasted(&launching("1, 64", NEIGHBOUR));
    let at_race = report(&window).moment.at;
    assert_eq!(report(&window).opened_bytes().unwrap().1.name, "s");
    assert!(window.shows("Line 3: __syncthreads() belongs here") && window.shows("Thread step 3 of 3"));

    window.click("Step back");
    assert!(window.shows("Thread step 2 of 3") && report(&window).opened_bytes().is_some());
    window.click("thread 1 of block 0 writes s[1] on line 3");
    assert_eq!(window.heading().title, "Thread 1 of block 0 is at line 3");
    assert!(report(&window).opened_bytes().is_some());

    window.press(Key::Escape);
    window.click("Run to the end");
    assert!(!window.shows("Two threads"));
    window.press(Key::F8);
    assert_eq!(report(&window).moment.at, at_race);
    assert!(window.shows("Two threads") && report(&window).opened_bytes().is_some());
}

#[test]
fn next_finding_goes_from_one_race_to_another() {
    let mut window = pasted(&launching("1, 64", &format!("{NEIGHBOUR}\n__syncthreads();\nv[100] += 1;")));
    let mut seen = Vec::new();
    for _ in 0..3 {
        seen.push(report(&window).opened_bytes().unwrap().1.name.clone());
        window.press(Key::F8);
    }
    assert!(seen == ["s", "d", "s"] || seen == ["d", "s", "d"], "{seen:?}");
}

#[test]
fn a_capture_of_a_race_opens_on_it_and_can_be_scrubbed() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("race.loupe");
    memloupe(&["run", "--lesson", "sum-without-barrier", "--save", file.to_str().unwrap()]);
    let mut window = opened(&file);
    assert_eq!(window.heading().title, Code::SharedRace.title());
    assert!(window.shows("Two threads") && report(&window).opened_bytes().is_some());
    window.0.get_by_label("Position in the run").focus();
    window.settle();
    window.press(Key::Home);
    assert!(matches!(report(&window).moment.at, Position::Thread(at) if at.step == 0));
    assert!(window.shows("Two threads") && report(&window).opened_bytes().is_some());
}

#[test]
fn the_bytes_of_shared_and_local_arrays_open() {
    for (declaration, name) in [("__shared__ int s[4];", "s"), ("int own[4];", "own")] {
        let body = format!("{declaration}\n{name}[threadIdx.x] = 1;");
        let mut window = pasted(&launching("1, 5", &body));
        window.click("Run to the end");
        window.click("Show the bytes");
        let shown = report(&window);
        let (opened, buffer, _) = shown.opened_bytes().unwrap();
        assert_eq!((buffer.name.as_str(), opened.viewpoint.selection.unwrap().cursor), (name, 15));
    }
}

#[test]
fn earlier_work_of_its_stream_is_over_for_a_thread() {
    let text = launching("1, 8", "v[threadIdx.x] = 1;").replace("    k<<<", "    k<<<1, 8>>>(d);\n    k<<<");
    let mut window = pasted(&text);
    window.click("Run to line 10");
    assert!(report(&window).moment.state.pending.iter().any(|work| work.line.number == 9));
    window.click("Follow a thread");
    window.click("Follow it");
    let shown = report(&window);
    assert_eq!(shown.call(shown.moment.thread().unwrap().thread.call).unwrap().line.number, 9);
    assert!(!drawn(shown, PageSize::Wide).contains("may still be"));
}

const TOO_LARGE: &str = "__global__ void fill(float *v) { v[blockIdx.x * 256 + threadIdx.x] = 1.5f; }
int main() {
    int n = 1 << 18;
    float *v;
    cudaMalloc(&v, n * sizeof(float));
    fill<<<n / 256, 256>>>(v);
    cudaDeviceSynchronize();
    cudaFree(v);
}";

pub fn sampled() -> ProgramReport {
    report_of(ProgramSource { max_steps: Some(200_000), ..ProgramSource::new(TOO_LARGE) })
}

fn opened_on_a_sample() -> Window {
    let folder = tempfile::tempdir().unwrap();
    let [source, capture] =
        ["large.cu", "large.loupe"].map(|name| folder.path().join(name).display().to_string());
    std::fs::write(&source, TOO_LARGE).unwrap();
    memloupe(&["run", &source, "--max-steps", "200000", "--save", &capture]);
    opened(capture.as_ref())
}

#[test]
fn a_thread_that_was_not_run_is_not_followed() {
    let mut window = opened_on_a_sample();
    let contents = &report(&window).moment.bytes[0].contents;
    let skipped = (0..1024).find(|block| contents.is_unknown(block * 1024)).unwrap();
    window.0.get_by_label("Follow a thread").click();
    window.settle();
    window.0.get_by_label("blockIdx.x").focus();
    window.settle();
    window.0.event(egui::Event::Text(skipped.to_string()));
    window.press(Key::Enter);
    window.click("Follow it");
    assert!(window.shows("That thread never ran. Only ") && report(&window).moment.thread().is_none());
}

#[test]
fn a_sampled_run_says_how_much_ran_and_shrinks_in_one_click() {
    let mut window = opened_on_a_sample();
    let run = report(&window).run;
    let words = format!("Partial check: {} of 1,024 blocks ran", run.calls[1].blocks_run.unwrap());
    assert!(window.shows(&words) && drawn(report(&window), PageSize::Wide).contains(&words));
    assert!(!window.heading().title.contains("No memory mistakes"));

    click_containing(&mut window, "Set n to ");
    let shown = report(&window);
    assert_eq!(shown.source.defines, [("n".to_owned(), run.smaller.unwrap().value.to_string())]);
    assert!(shown.run.coverage() == Coverage::Whole && !window.shows("Partial check"));
}

#[test]
fn a_byte_that_was_not_computed_is_no_number_and_is_not_unwritten() {
    let shown = sampled();
    let contents = &shown.moment.bytes[0].contents;
    let marks = |offset| contents.element_at(offset).unwrap().0;
    let skipped = (0..1 << 20).step_by(1024).find(|&offset| marks(offset) != Marks::WRITTEN).unwrap();
    assert_eq!(marks(skipped), Marks::UNKNOWN);
    assert_eq!(contents.hex(&(skipped - 2..skipped + 2)).unwrap().replace('\n', " "), "c0 3f ?? ??");
}

#[test]
fn sizes_that_are_variables_have_sliders() {
    let text =
        "constexpr int A = 2;\nint main() { const int b = 3; int c = 1 << 20; printf(\"%d\", A * b + c); }";
    let mut window = pasted(text);
    for (name, value, printed) in [("A", "5", "1048591"), ("b", "4", "1048596"), ("c", "100", "120")] {
        window.enter(name, value);
        assert_eq!(report(&window).run.stdout, printed);
    }
}
