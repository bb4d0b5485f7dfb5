//! Large blocks of zeroed memory that may be refused.

/// Anonymous pages, so that memory nobody writes costs nothing.
#[cfg(not(target_family = "wasm"))]
pub type Pages = memmap2::MmapMut;

/// A browser has only the heap.
#[cfg(target_family = "wasm")]
pub type Pages = Box<[u8]>;

pub fn zeroed_pages(bytes: u64) -> Option<Pages> {
    let length = usize::try_from(bytes).ok()?;
    #[cfg(not(target_family = "wasm"))]
    return Pages::map_anon(length).ok();
    #[cfg(target_family = "wasm")]
    return bytemuck::try_zeroed_slice_box(length).ok();
}
