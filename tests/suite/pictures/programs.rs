//! The pictures of programs: races stay legible, and legends show the colours that are drawn.

use egui::epaint::ClippedShape;
use egui::{Color32, Pos2, Rect};
use memloupe::backend::sim::Simulator;
use memloupe::export::PageSize;
use memloupe::figure::theme::LIGHT;
use memloupe::labs::run_alone;
use memloupe::program::{Home, Look, Position, ProgramSource, Session, ThreadId, ThreadStep, lessons};
use memloupe::report::program::{ByteColours, OpenBuffer, ProgramReport};
use memloupe::report::{Scene, Snapshot, Source, SourceKind};

use super::colours::{boxes, is_near, is_swatch};
use super::legibility::{assert_none, faults, faults_at_every_size};
use super::painted::{Easel, lines};
use crate::lessons::report_of;
use crate::program_threads::{RACES, launching, sampled};
use crate::program_view::pasted;

/// Writes one member of each struct, in two blocks, beside buffers of other kinds.
const MEMBERS: &str = "struct P { float x, y, z; };
__global__ void k(P *p) { p[blockIdx.x * 16 + threadIdx.x].x = 1; }
int main() {
    P *p;
    cudaMalloc(&p, 32 * sizeof(P));
    int host[4] = {1, 2, 3, 4};
    k<<<2, 16>>>(p);
    cudaDeviceSynchronize();
    cudaFree(p);
}";

fn draw(report: ProgramReport, page: PageSize) -> Vec<ClippedShape> {
    let source = Source { kind: SourceKind::Simulated, device: "test".to_owned(), date: None };
    let scene = Scene::of(Snapshot::new(source, report));
    Easel::new().draw("program", &scene, page.points())
}

fn on_device_bytes(mut report: ProgramReport, colours: ByteColours) -> ProgramReport {
    let buffer = report.moment.state.buffers.iter().find(|buffer| buffer.home == Home::Device).unwrap().id;
    report.opened = Some(OpenBuffer { buffer, colours, ..OpenBuffer::default() });
    report
}

fn says(shapes: &[ClippedShape], words: &str) -> bool {
    lines(shapes).iter().any(|line| line.words == words)
}

fn encounters() -> impl Iterator<Item = String> {
    let races = RACES.into_iter().map(|(_, shape, body, _)| launching(shape, body));
    races.chain(lessons::ALL.iter().filter(|it| it.topic == "Threads").map(|lesson| lesson.text(false)))
}

#[test]
fn races_are_legible_on_every_page() {
    for report in encounters().map(|text| report_of(ProgramSource::new(text))).chain([sampled()]) {
        for page in [PageSize::Wide, PageSize::Classic, PageSize::Column] {
            assert_none(&faults(&draw(report.clone(), page), Rect::from_min_size(Pos2::ZERO, page.points())));
        }
    }
}

#[test]
fn races_are_legible_in_the_window() {
    for text in encounters().step_by(3).chain(encounters().skip(1).take(1)).chain(encounters().last()) {
        assert_none(&faults_at_every_size(&mut pasted(&text)));
    }
}

#[test]
fn unwritten_members_are_drawn_so() {
    let report = report_of(ProgramSource::new(MEMBERS));
    assert!(says(&draw(report.clone(), PageSize::Wide), "unwritten"));
    let bytes = draw(on_device_bytes(report, ByteColours::Value), PageSize::Wide);
    assert!(says(&bytes, ".x") && says(&bytes, "never written") && !says(&bytes, ".y"));
}

#[test]
fn a_struct_of_mixed_members_is_read_by_field() {
    let report = report_of(ProgramSource::new(
        "struct Body { char alive; struct { float x, y; } at; short hits[2]; };
         int main() { Body *bodies = new Body[4](); }",
    ));
    let buffer = report.moment.state.buffers.iter().find(|buffer| buffer.name == "bodies").unwrap();
    let member = |offset| buffer.member_at(offset).map(|member| (member.name, member.offsets));
    assert_eq!(member(16 + 9), Some(("bodies[1].at.y".to_owned(), 24..28)));
    assert_eq!(member(48 + 15), Some(("bodies[3].hits[1]".to_owned(), 62..64)));
    assert_eq!(member(2), None);
}

#[test]
fn each_place_inside_a_kernel_has_its_own_name_and_colour() {
    let mut report = report_of(ProgramSource::new(include_str!("../../programs/spaces.cu")));
    let call = report.run.calls.iter().position(|call| call.name == "k").unwrap() as u64;
    let at = Position::Thread(ThreadStep { thread: ThreadId { call, ..ThreadId::default() }, step: 9 });
    report.finding = None;
    report.closeup = None;
    report.moment =
        run_alone(Look { at, ..report.look() }, &mut Session::default(), &mut Simulator::default()).unwrap();
    let buffer = |name: &str| report.moment.state.buffers.iter().find(|buffer| buffer.name == name).unwrap();
    assert_eq!(
        ["coef", "counter", "s", "loc", "m"].map(|name| buffer(name).home),
        [Home::Constant, Home::Symbol, Home::Shared, Home::Local, Home::Managed]
    );
    assert_eq!(buffer("m").pages.as_ref().unwrap().on_device, 1);

    let shapes = draw(report, PageSize::Classic);
    assert_none(&faults(&shapes, Rect::from_min_size(Pos2::ZERO, PageSize::Classic.points())));
    assert!(["Registers", "Local", "Shared", "Constant", "Global"].iter().all(|name| says(&shapes, name)));
    let colours = [LIGHT.registers, LIGHT.local, LIGHT.shared, LIGHT.constant, LIGHT.device, LIGHT.managed];
    for (index, &colour) in colours.iter().enumerate() {
        assert!(boxes(&shapes).any(|(shape, _)| shape.stroke.color == colour), "{index}");
        assert!(!colours[..index].iter().any(|&other| is_near(other, colour)), "{index}");
    }
}

#[test]
fn what_was_not_computed_has_its_own_entry() {
    for report in [sampled(), on_device_bytes(sampled(), ByteColours::Value)] {
        let shapes = draw(report, PageSize::Wide);
        assert!(
            says(&shapes, "not computed") && !says(&shapes, "unwritten") && !says(&shapes, "never written")
        );
    }
}

#[test]
fn a_legend_has_the_colours_of_its_picture() {
    let members = report_of(ProgramSource::new(MEMBERS));
    let opened = |colours| on_device_bytes(members.clone(), colours);
    let pictures = [
        (members.clone(), 3),
        (sampled(), 2),
        (opened(ByteColours::Value), 2),
        (opened(ByteColours::Line), 2),
        (opened(ByteColours::Block), 3),
    ];
    for (report, least_colours) in pictures {
        let shapes = draw(report, PageSize::Wide);
        let (swatches, rest): (Vec<_>, Vec<_>) = boxes(&shapes).map(|it| it.0).partition(|it| is_swatch(it));
        let mut keyed: Vec<Color32> = swatches.iter().map(|swatch| swatch.fill).collect();
        keyed.dedup();
        assert!(keyed.len() >= least_colours, "{keyed:?}");
        for colour in keyed {
            assert!(rest.iter().any(|shape| is_near(colour, shape.fill)), "{colour:?}");
        }
    }
}
