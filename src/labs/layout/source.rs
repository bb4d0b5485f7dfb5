//! The experiment as a CUDA program: whole, and as the few lines that matter.

use super::{Beyond, Content, Observation, Pitch, ReadBack, RowRule, SENTINELS, Settings};
use crate::memory::Element;

const TEMPLATE: &str = include_str!("template.cu.in");

/// The allocation, the kernel's store and the copy, and the text that marks the line at fault.
pub fn excerpt(seen: &Observation, is_brief: bool) -> (String, Option<&'static str>) {
    let settings = &seen.settings;
    let geometry = seen.geometry();
    let allocation = allocation(settings).replace("\n    ", "\n").replace("(void **)", "");
    let pitch = geometry.pitch_bytes();
    let place = place(settings.kernel);
    let copy = read_back(settings);
    let name = settings.element.c_name();
    let answer =
        if settings.pitch == Pitch::Driver { format!("  // pitch = {pitch}") } else { String::new() };
    let allocation = format!("{allocation}{answer}");
    let store = format!("{place} = value(x, y);");
    let lines = if is_brief {
        format!("{allocation}\n{store}  // in the kernel\n{copy}")
    } else {
        format!(
            "{name} *d; size_t pitch;\n{allocation}\n// in the kernel\n{store}\n// back on the host\n{copy}"
        )
    };
    let spellings = [
        ("(ROWS + GUARD_ROWS)", "ROWS".to_owned()),
        (" + GUARD_ROWS", String::new()),
        (" + GUARD_SLICES", String::new()),
        ("ROW_BYTES", geometry.row_bytes().to_string()),
        ("ROWS", geometry.rows().to_string()),
        ("WIDTH", settings.width.to_string()),
        ("HEIGHT", settings.height.to_string()),
        ("DEPTH", geometry.slices().to_string()),
        ("(T *)", format!("({name} *)")),
    ];
    let lines = spellings.iter().fold(lines, |lines, (symbol, spelling)| lines.replace(symbol, spelling));
    let is_step_wrong = settings.kernel.step_bytes(geometry) != pitch || settings.is_misaligned();
    let is_copy_wrong = settings.read_back == ReadBack::Flat && geometry.padding_bytes() > 0;
    (lines, is_step_wrong.then_some("] = value(x, y);").or(is_copy_wrong.then_some("cudaMemcpy(h,")))
}

/// A complete program, which prints the pitch and the counts under their JSON names.
pub fn program(seen: &Observation) -> String {
    let settings = &seen.settings;
    let geometry = seen.geometry();
    let has_neighbour = settings.beyond == Beyond::Neighbour;
    let reach_rows = settings.kernel.reach_bytes(geometry).div_ceil(geometry.pitch_bytes());
    let guard_rows =
        if has_neighbour { 0 } else { reach_rows.saturating_sub(geometry.rows()).min(geometry.guard_rows()) };
    let is_held_back = !has_neighbour && reach_rows > geometry.rows_with_guard();
    let stray = settings.stray_byte.map(|offset| {
        format!(
            "cudaMemset((char *)d + {offset}, {}, 1);",
            seen.pattern().wrong_byte(offset.min(geometry.buffer_bytes() - 1))
        )
    });
    let flags = [
        ("picture", settings.content == Content::Picture),
        ("neighbour", has_neighbour),
        ("guard", !has_neighbour),
        ("held-back", is_held_back),
        ("3d", settings.depth.is_some() && settings.pitch == Pitch::Driver),
        ("stray", stray.is_some()),
    ];
    let fields = [
        ("type", declaration(settings.element)),
        ("width", settings.width.to_string()),
        ("height", settings.height.to_string()),
        ("depth", geometry.slices().to_string()),
        ("guard_rows", guard_rows.to_string()),
        ("number", number(settings).into()),
        ("cast", cast(settings.element).into()),
        ("place", place(settings.kernel).into()),
        ("allocation", allocation(settings)),
        ("block", format!("{}, {}", settings.block[0], settings.block[1])),
        ("sentinels", SENTINELS.map(|byte| format!("{byte:#04x}")).join(", ")),
        ("stray", stray.unwrap_or_default()),
        ("read_back", read_back(settings).into()),
    ];
    fields.iter().fold(chosen_lines(&flags), |text, (name, value)| text.replace(&format!("${name}$"), value))
}

/// The template's lines, without those that begin with `?flag` for a flag that is off.
fn chosen_lines(flags: &[(&str, bool)]) -> String {
    let chosen = TEMPLATE.lines().filter_map(|line| match line.strip_prefix('?') {
        Some(tagged) => {
            let (flag, text) = tagged.split_once(' ').unwrap_or((tagged, ""));
            flags.contains(&(flag, true)).then_some(text)
        }
        None => Some(line),
    });
    chosen.flat_map(|line| [line, "\n"]).collect()
}

fn declaration(element: Element) -> String {
    match element {
        Element::Struct(_) => {
            format!("struct Element {{ unsigned char bytes[{}]; }};\ntypedef Element T;", element.bytes())
        }
        _ => format!("typedef {} T;", element.c_name()),
    }
}

fn number(settings: &Settings) -> &'static str {
    match (settings.content, settings.element.has_colour()) {
        (Content::Index, _) => "y * WIDTH + x",
        (Content::Picture, true) => "picture(x, y % HEIGHT) | 0xff000000u",
        (Content::Picture, false) => {
            "picture(x, y % HEIGHT);\n    n = ((n & 255) + 2 * (n >> 8 & 255) + (n >> 16)) / 4"
        }
    }
}

fn cast(element: Element) -> &'static str {
    match element {
        Element::Rgb8 => "return make_uchar3(n & 255, n >> 8 & 255, n >> 16 & 255);",
        Element::Rgba8 => "return make_uchar4(n & 255, n >> 8 & 255, n >> 16 & 255, n >> 24 & 255);",
        Element::Float4 => "return make_float4((float)n, (float)n, (float)n, (float)n);",
        Element::Struct(_) => {
            "T element;\n    for (size_t i = 0; i < sizeof(T); i++) element.bytes[i] = n >> (i % 8 * 8) & 255;\n    return element;"
        }
        _ => "return (T)n;",
    }
}

fn place(rule: RowRule) -> &'static str {
    match rule {
        RowRule::Pitched => "((T *)((char *)d + y * pitch))[x]",
        RowRule::Flat => "d[y * WIDTH + x]",
        RowRule::PitchAsElements => "d[y * pitch + x]",
    }
}

fn allocation(settings: &Settings) -> String {
    let by_hand =
        |pitch: &str| format!("pitch = {pitch};\n    cudaMalloc((void **)&d, pitch * (ROWS + GUARD_ROWS));");
    match settings.pitch {
        Pitch::Linear => by_hand("ROW_BYTES"),
        Pitch::Chosen(bytes) => by_hand(&bytes.to_string()),
        Pitch::Driver if settings.depth.is_some() => "cudaMalloc3D(&volume, make_cudaExtent(ROW_BYTES, HEIGHT, DEPTH + GUARD_SLICES));\n    d = (T *)volume.ptr; pitch = volume.pitch;".into(),
        Pitch::Driver => "cudaMallocPitch((void **)&d, &pitch, ROW_BYTES, ROWS + GUARD_ROWS);".into(),
    }
}

fn read_back(settings: &Settings) -> &'static str {
    match settings.read_back {
        ReadBack::Pitched => "cudaMemcpy2D(h, ROW_BYTES, d, pitch, ROW_BYTES, ROWS, cudaMemcpyDeviceToHost);",
        ReadBack::Flat => "cudaMemcpy(h, d, ROW_BYTES * ROWS, cudaMemcpyDeviceToHost);",
    }
}
