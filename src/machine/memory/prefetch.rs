//! Asks the processor for memory that is about to be used. It changes no result.

/// `index` may lie past the end.
#[inline]
pub fn prefetch<T>(slice: &[T], index: usize) {
    at_address(slice.as_ptr().wrapping_add(index).cast());
}

#[cfg(target_arch = "x86_64")]
#[inline]
fn at_address(address: *const i8) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};

    fearless_simd::kernel!(
        #[inline]
        fn with_sse2(sse2: Sse2, address: *const i8) {
            _mm_prefetch::<_MM_HINT_T0>(address);
        }
    );
    if let Some(sse2) = fearless_simd::Level::baseline().as_sse2() {
        with_sse2(sse2, address);
    }
}

#[cfg(not(target_arch = "x86_64"))]
fn at_address(_: *const i8) {}
