//! Terms that explain themselves on hover.

use egui::Response;

use super::hover::is_under_dialog;

/// Each entry is a headword, the start of the words that it covers, and its meaning. The first match wins, so narrower terms come first.
const TERMS: &[(&str, &str, &str)] = &[
    (
        "Slice",
        "slice",
        "A slice is one 2D layer of a 3D buffer. The slice pitch, pitch × rows, leads from one to the next.",
    ),
    (
        "Pitch",
        "pitch",
        "The pitch is the distance in bytes from the start of one row to the start of the next. The driver rounds it up so that every row starts aligned.",
    ),
    (
        "Padding",
        "padding",
        "Padding is the bytes between the end of a row's data and the start of the next row. Nothing should read or write it.",
    ),
    (
        "Write-combined",
        "write-combined",
        "Write-combined memory is pinned memory that bypasses the CPU's caches: quick to fill, and on many machines slow for the CPU to read.",
    ),
    ("WC", "wc", "WC is short for write-combined."),
    (
        "Pageable",
        "pageable",
        "Pageable memory is ordinary malloc memory. The system may move it, so the driver copies it through a page-locked staging buffer.",
    ),
    (
        "Pinned",
        "pinn",
        "Pinned memory is page-locked host RAM from cudaHostAlloc. It cannot move, so the card reads and writes it directly.",
    ),
    (
        "Page-locked",
        "page-lock",
        "Page-locked memory is host RAM that the system has promised not to move or page out.",
    ),
    (
        "Registered",
        "regist",
        "Registered memory is ordinary memory that cudaHostRegister has page-locked where it lies.",
    ),
    (
        "Mapped",
        "mapped",
        "Mapped memory is page-locked host RAM with a device address, so kernels reach it across the link with no copy.",
    ),
    (
        "Zero-copy",
        "zero-copy",
        "Zero-copy: a kernel works on mapped host memory directly, crossing the link on every access.",
    ),
    (
        "Portable",
        "portable",
        "Portable memory counts as page-locked in every CUDA context, not only the one that allocated it.",
    ),
    (
        "Managed",
        "managed",
        "Managed memory has one address for both sides. The driver moves each page to the side that touches it.",
    ),
    ("Warp", "warp", "A warp is 32 consecutive threads of a block. Their accesses go to memory together."),
    (
        "Sector",
        "sector",
        "A sector is the 32 aligned bytes that the card fetches at once; four make a 128 B cache line.",
    ),
    ("Block", "block", "A block is a group of up to 1,024 threads that run together on one multiprocessor."),
    (
        "Stream",
        "stream",
        "A stream is a queue of copies and kernels that run in order. Work in different streams may overlap.",
    ),
    ("Stride", "stride", "The stride is the distance between the elements that neighbouring threads read."),
    (
        "Guard",
        "guard",
        "The guard is memory that memloupe owns after the buffer, so that an overrun lands where it can be shown.",
    ),
    ("Latency", "latency", "Latency is the time that the smallest operation takes, whatever its size."),
    (
        "PCIe",
        "pcie",
        "PCI Express is the link between host and card. Its generation and number of lanes set the ceiling for copies.",
    ),
    (
        "NUMA node",
        "numa",
        "A NUMA node is a CPU socket with its own RAM. Copies are fastest from the node that the card is wired to.",
    ),
    (
        "Bank",
        "bank",
        "Shared memory has 32 banks, and each serves one 4 B word at a time. Threads of a warp that want different words of one bank take turns.",
    ),
    (
        "Coalescing",
        "coalesc",
        "A warp's access is coalesced when its threads touch neighbouring bytes, so that it needs few sectors.",
    ),
    (
        "Barrier",
        "barrier",
        "A barrier, such as __syncthreads(), holds each thread of a block until all have reached it.",
    ),
    (
        "Race",
        "race",
        "In a race, two threads touch the same bytes, at least one writes, and nothing says which comes first.",
    ),
];

/// Every headword with its meaning, in alphabetical order.
pub fn all() -> Vec<(&'static str, &'static str)> {
    let mut all: Vec<_> = TERMS.iter().map(|&(headword, _, meaning)| (headword, meaning)).collect();
    all.sort_by_key(|(headword, _)| headword.to_lowercase());
    all
}

/// The meaning of the first known term in `label`.
pub fn meaning(label: &str) -> Option<&'static str> {
    let label = label.to_lowercase();
    let has =
        |stem| label.split(|c: char| !c.is_alphanumeric() && c != '-').any(|word| word.starts_with(stem));
    TERMS.iter().find(|&&(_, stem, _)| has(stem)).map(|&(.., meaning)| meaning)
}

/// Gives a widget the meaning of its label as a tooltip and as its spoken description, if the label has a known term.
pub fn explain(response: Response, label: &str) -> Response {
    match meaning(label).filter(|_| !is_under_dialog(&response.ctx, response.layer_id)) {
        Some(meaning) => {
            if response.ctx.has_accesskit_node(response.id) {
                response.ctx.accesskit_node_builder(response.id, |node| node.set_description(meaning));
            }
            response.on_hover_text(meaning)
        }
        None => response,
    }
}
