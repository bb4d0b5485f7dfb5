//! The copy as a CUDA program: whole, and as the call alone.

use super::{Argument, Observation, PitchRule, Settings, Side, WidthRule};
use crate::backend::CopyKind;
use crate::memory::{Element, MemoryKind};

const TEMPLATE: &str = include_str!("template.cu.in");
/// Ends the line that holds the argument at fault.
pub const FAULT_MARK: &str = "// at fault";

/// A complete program, which prints the call's status and the counts under their JSON names.
pub fn program(seen: &Observation) -> String {
    let settings = seen.settings.effective();
    let lines = |indent: &str, of: &dyn Fn(Side) -> String| {
        Side::BOTH.map(of).join("\n").replace('\n', &format!("\n{indent}"))
    };
    let box_of = |side| {
        let end = &settings.ends[side];
        let spare_rows = seen.contents[side].geometry.guard_rows();
        format!(
            "const Buffer {} = {{{{{}}}, {{{}}}, {spare_rows}}};",
            side.pick("FROM", "TO"),
            list(end.size),
            list(end.origin)
        )
    };
    [
        ("element", size_of(settings.element)),
        ("buffers", lines("", &box_of)),
        ("extent", list(settings.extent)),
        ("allocation", lines("    ", &|side| allocation(&settings, side))),
        ("call", call(seen).replace('\n', "\n        ")),
        ("release", lines("    ", &|side| release(&settings, side))),
    ]
    .iter()
    .fold(TEMPLATE.to_owned(), |text, (name, value)| text.replace(&format!("${name}$"), value))
}

/// The call, with the line that holds the argument at fault marked.
pub fn call(seen: &Observation) -> String {
    let settings = seen.settings.effective();
    let lines = if settings.has_positions() { call_3d(seen, &settings) } else { call_2d(seen, &settings) };
    let at_fault = seen.blame.as_ref().filter(|_| !seen.is_exact()).map(|blame| blame.argument);
    let marked = lines.into_iter().map(|(line, arguments)| match at_fault {
        Some(argument) if arguments.contains(&argument) => format!("{line} {FAULT_MARK}"),
        _ => line,
    });
    marked.collect::<Vec<_>>().join("\n")
}

/// Code, and the arguments in it.
type CodeLine = (String, Vec<Argument>);

fn call_2d(seen: &Observation, settings: &Settings) -> Vec<CodeLine> {
    let side = |side, lead: &str| {
        let pitch = if settings.is_flat { String::new() } else { format!(" {},", pitch(settings, side)) };
        (format!("{lead}{},{pitch}", corner(settings, side)), vec![Argument::Pitch(side)])
    };
    let lead = format!("status = {}(", settings.call_name());
    let indent = "    ";
    let joint = if settings.is_flat { " *" } else { "," };
    let rest = format!(
        "{indent}{}{joint} {}, {});",
        width(settings),
        settings.rows(),
        direction(seen.arguments.direction)
    );
    vec![
        side(Side::Destination, &lead),
        side(Side::Source, indent),
        (rest, vec![Argument::Width, Argument::Height, Argument::Count, Argument::Direction]),
    ]
}

fn call_3d(seen: &Observation, settings: &Settings) -> Vec<CodeLine> {
    let size = size_of(settings.element);
    let [_, height, depth] = settings.extent;
    let mut lines = vec![("cudaMemcpy3DParms copy = {0};".to_owned(), vec![])];
    for side in Side::BOTH {
        let name = name(side);
        let end = &settings.ends[side];
        let [x, y, z] = settings.ends[side].origin;
        let shape =
            format!("{}, {}, {}", pitch(settings, side), end.size[0], seen.arguments.slice_rows[side]);
        let arguments = vec![Argument::Pitch(side), Argument::SliceRows(side)];
        lines.push((format!("copy.{name}Ptr = make_cudaPitchedPtr({name}, {shape});"), arguments));
        if end.origin != [0; 3] {
            lines.push((format!("copy.{name}Pos = make_cudaPos({x} * {size}, {y}, {z});"), vec![]));
        }
    }
    let extent = format!("copy.extent = make_cudaExtent({}, {height}, {depth});", width(settings));
    lines.push((extent, vec![Argument::Width, Argument::Height, Argument::Depth]));
    lines.push((format!("copy.kind = {};", direction(seen.arguments.direction)), vec![Argument::Direction]));
    lines.push(("status = cudaMemcpy3D(&copy);".to_owned(), vec![]));
    lines
}

fn name(side: Side) -> &'static str {
    side.pick("src", "dst")
}

fn list(numbers: [u64; 3]) -> String {
    numbers.map(|number| number.to_string()).join(", ")
}

/// The size of an element, as C would ask for it.
pub fn size_of(element: Element) -> String {
    match element {
        Element::Struct(_) => element.bytes().to_string(),
        _ => format!("sizeof({})", element.c_name()),
    }
}

/// The pointer to the rectangle's first element.
fn corner(settings: &Settings, side: Side) -> String {
    let name = name(side);
    let end = &settings.ends[side];
    let row = end.origin[2].saturating_mul(end.size[1]).saturating_add(end.origin[1]);
    let terms = [(row, format!("{name}_pitch")), (end.origin[0], size_of(settings.element))];
    let terms =
        terms.iter().filter(|(times, _)| *times > 0).map(|(times, unit)| format!(" + {times} * {unit}"));
    name.to_owned() + &terms.collect::<String>()
}

fn pitch(settings: &Settings, side: Side) -> String {
    match settings.ends[side].pitch {
        PitchRule::Own => format!("{}_pitch", name(side)),
        PitchRule::OtherSide => format!("{}_pitch", name(side.other())),
        PitchRule::Elements => format!("{}_pitch / {}", name(side), size_of(settings.element)),
        PitchRule::Bytes(bytes) => bytes.to_string(),
    }
}

fn width(settings: &Settings) -> String {
    match settings.width {
        WidthRule::Rectangle => format!("{} * {}", settings.extent[0], size_of(settings.element)),
        WidthRule::Elements => settings.extent[0].to_string(),
        WidthRule::Bytes(bytes) => bytes.to_string(),
    }
}

fn direction(kind: CopyKind) -> &'static str {
    match kind {
        CopyKind::HostToHost => "cudaMemcpyHostToHost",
        CopyKind::HostToDevice => "cudaMemcpyHostToDevice",
        CopyKind::DeviceToHost => "cudaMemcpyDeviceToHost",
        CopyKind::DeviceToDevice => "cudaMemcpyDeviceToDevice",
        CopyKind::Inferred => "cudaMemcpyDefault",
    }
}

fn allocation(settings: &Settings, side: Side) -> String {
    let name = name(side);
    let shape = side.pick("FROM", "TO");
    let row_bytes = format!("{shape}.size[0] * ELEMENT");
    let rows = format!("rows(&{shape})");
    match settings.ends[side].kind {
        MemoryKind::Device => {
            format!("cudaMallocPitch((void **)&{name}, &{name}_pitch, {row_bytes}, {rows});")
        }
        MemoryKind::Pinned => {
            format!("{name}_pitch = {row_bytes};\ncudaMallocHost((void **)&{name}, {name}_pitch * {rows});")
        }
        _ => format!(
            "{name}_pitch = {row_bytes};\n{name} = (char *)malloc({name}_pitch * ({rows} + {shape}.spare_rows));"
        ),
    }
}

fn release(settings: &Settings, side: Side) -> String {
    let call = match settings.ends[side].kind {
        MemoryKind::Device => "cudaFree",
        MemoryKind::Pinned => "cudaFreeHost",
        _ => "free",
    };
    format!("{call}({});", name(side))
}
