//! Moving memory out of the CPU's caches.

/// Writes `bytes` back to RAM and drops them from every cache. It does nothing on a CPU with no quick way to.
pub fn evict(bytes: &[u8]) {
    #[cfg(target_arch = "x86_64")]
    {
        const LINE_BYTES: usize = 64;
        const CLFLUSHOPT_BIT: u32 = 23;
        let ask = std::arch::x86_64::__cpuid_count;
        if ask(0, 0).eax < 7 || ask(7, 0).ebx >> CLFLUSHOPT_BIT & 1 == 0 {
            return;
        }
        for line in bytes.chunks(LINE_BYTES) {
            // SAFETY: the CPU has the instruction, which needs only a readable address and changes no value.
            unsafe {
                std::arch::asm!("clflushopt [{}]", in(reg) line.as_ptr(), options(nostack, preserves_flags));
            }
        }
        std::sync::atomic::fence(std::sync::atomic::Ordering::SeqCst);
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = bytes;
}
