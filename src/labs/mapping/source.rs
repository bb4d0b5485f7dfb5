//! The buffers as a CUDA program: whole, and as the few lines that matter.

use super::{Buffer, BufferSpec, MemoryType, Observation};
use crate::memory::{HostFlags, MemoryKind};

const TEMPLATE: &str = include_str!("template.cu.in");
/// Ends the line that reads too early.
pub const STALE_MARK: &str = "// too early: stale";

/// A complete program, which prints what the driver says of each buffer and the shared values.
pub fn program(seen: &Observation) -> String {
    let mut body = Vec::new();
    for buffer in &seen.buffers {
        let spec = &buffer.spec;
        let name = buffer.spec.name();
        body.extend(allocation(spec));
        body.push(format!("describe(\"{name}\", {}, {name} + {});", start(spec), buffer.carried.offset));
        body.push(String::new());
    }
    if let (Some(buffer), Some(sharing)) = (seen.selected(), &seen.sharing) {
        let values: Vec<_> = sharing.cpu_wrote.iter().map(i32::to_string).collect();
        body.push(format!("int values[{}] = {{{}}};", values.len(), values.join(", ")));
        body.extend(sharing_lines(buffer));
        body.push(String::new());
    } else if let Some(buffer) = seen.selected() {
        body.extend(trial_lines(buffer));
    }
    body.extend(seen.buffers.iter().flat_map(|buffer| release(&buffer.spec)));
    let indented =
        body.iter().map(|line| if line.is_empty() { String::new() } else { format!("    {line}") });
    TEMPLATE.replace("$body$", &indented.collect::<Vec<_>>().join("\n"))
}

/// The selected buffer's lines.
pub fn excerpt(seen: &Observation) -> String {
    let Some(buffer) = seen.selected() else { return String::new() };
    let uses = if seen.sharing.is_some() {
        sharing_lines(buffer)
    } else {
        [trial_lines(buffer), release(&buffer.spec)].concat()
    };
    let lines = allocation(&buffer.spec).into_iter().chain(uses);
    let lines = lines.filter(|line| !line.contains("values") && !line.ends_with(" = NULL;"));
    lines.collect::<Vec<_>>().join("\n")
}

fn start(spec: &BufferSpec) -> String {
    plus(spec, spec.span().start)
}

fn plus(spec: &BufferSpec, offset: u64) -> String {
    if offset == 0 { spec.name() } else { format!("{} + {offset}", spec.name()) }
}

fn allocation(spec: &BufferSpec) -> Vec<String> {
    let name = spec.name();
    let bytes = spec.bytes;
    let flags = flag_names(spec.memory);
    let malloc = format!("char *{name} = (char *)malloc({bytes});");
    let null = format!("char *{name} = NULL;");
    match spec.memory.kind {
        MemoryKind::Pageable => vec![malloc],
        MemoryKind::Registered => {
            vec![malloc, format!("CHECK(cudaHostRegister({}, {}, {flags}));", start(spec), spec.span_bytes())]
        }
        MemoryKind::Pinned => {
            vec![null, format!("CHECK(cudaHostAlloc((void **)&{name}, {bytes}, {flags}));")]
        }
        MemoryKind::Device => vec![null, format!("CHECK(cudaMalloc((void **)&{name}, {bytes}));")],
    }
}

fn flag_names(memory: MemoryType) -> String {
    let prefix = memory.kind.allocator();
    let words = [
        (HostFlags::MAPPED, "Mapped"),
        (HostFlags::PORTABLE, "Portable"),
        (HostFlags::WRITE_COMBINED, "WriteCombined"),
    ];
    let asked = words.iter().filter(|(flag, _)| memory.flags.contains(*flag));
    let names: Vec<_> = asked.map(|(_, word)| format!("{prefix}{word}")).collect();
    if names.is_empty() { format!("{prefix}Default") } else { names.join(" | ") }
}

fn sharing_lines(buffer: &Buffer) -> Vec<String> {
    let (offset, count) = buffer.spec.value_place();
    let place = plus(&buffer.spec, offset);
    let place = if offset == 0 { place } else { format!("({place})") };
    vec![
        format!("int *on_cpu = (int *){place}, *on_gpu;"),
        if buffer.device_address.is_some() {
            "CHECK(cudaHostGetDevicePointer((void **)&on_gpu, on_cpu, 0));".to_owned()
        } else {
            "on_gpu = on_cpu; // needs a card with cudaDevAttrPageableMemoryAccess".to_owned()
        },
        "memcpy(on_cpu, values, sizeof(values));".to_owned(),
        format!("add_one<<<1, {count}>>>(on_gpu);"),
        format!("show(\"before_sync\", on_cpu, {count}); {STALE_MARK}"),
        "CHECK(cudaDeviceSynchronize());".to_owned(),
        format!("show(\"after_sync\", on_cpu, {count});"),
    ]
}

/// The side that has no address for the buffer uses the other's.
fn trial_lines(buffer: &Buffer) -> Vec<String> {
    let name = buffer.spec.name();
    let lines = match (buffer.host_address, buffer.device_address) {
        (None, _) => vec![format!("printf(\"the CPU reads %d\\n\", {name}[0]);")],
        (_, None) if buffer.spec.bytes >= 4 => {
            vec![format!("add_one<<<1, 1>>>((int *){name});"), "CHECK(cudaDeviceSynchronize());".to_owned()]
        }
        _ => return Vec::new(),
    };
    [vec!["#ifdef TRY // build with -DTRY to see the fault".to_owned()], lines, vec!["#endif".to_owned()]]
        .concat()
}

fn release(spec: &BufferSpec) -> Vec<String> {
    let name = spec.name();
    match spec.memory.kind {
        MemoryKind::Pageable => vec![format!("free({name});")],
        MemoryKind::Registered => {
            vec![format!("CHECK(cudaHostUnregister({}));", start(spec)), format!("free({name});")]
        }
        MemoryKind::Pinned => vec![format!("CHECK(cudaFreeHost({name}));")],
        MemoryKind::Device => vec![format!("CHECK(cudaFree({name}));")],
    }
}
