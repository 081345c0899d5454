//! What the processor has, found once at run time: its vector instructions and its cache.

use std::ops::{Deref, DerefMut};
use std::sync::OnceLock;

const VARIABLE: &str = "STONEMILL_CPU";

/// The instruction set that kernels may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cpu {
    /// Only what the compilation target guarantees.
    Baseline,
    /// 256-bit vectors: Intel Haswell, AMD Zen and later.
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    /// 512-bit vectors with byte shuffles: Intel Ice Lake, AMD Zen 4 and later.
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512),
    /// 128-bit vectors: every 64-bit Arm computer.
    #[cfg(target_arch = "aarch64")]
    Neon(Neon),
}

impl Cpu {
    /// The set that `STONEMILL_CPU` names if this machine has it, and otherwise its best.
    pub fn detect() -> Self {
        static CHOSEN: OnceLock<Cpu> = OnceLock::new();
        *CHOSEN.get_or_init(|| {
            let wanted = std::env::var(VARIABLE).unwrap_or_default();
            let named = Self::available().find(|cpu| cpu.name() == wanted);
            named.or(Self::available().last()).unwrap_or(Self::Baseline)
        })
    }

    /// What `STONEMILL_CPU` names, if this machine does not have it.
    pub fn unavailable() -> Option<String> {
        std::env::var(VARIABLE)
            .ok()
            .filter(|name| !name.is_empty() && name != Self::detect().name())
    }

    /// Every set this machine has, slowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let sets = [
            Some(Self::Baseline),
            #[cfg(target_arch = "x86_64")]
            Avx2::detect().map(Self::Avx2),
            #[cfg(target_arch = "x86_64")]
            Avx512::detect().map(Self::Avx512),
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            Neon::detect().map(Self::Neon),
        ];
        sets.into_iter().flatten()
    }

    /// The name shown to users.
    pub fn name(self) -> &'static str {
        match self {
            Self::Baseline => "baseline",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => "avx512",
            #[cfg(target_arch = "aarch64")]
            Self::Neon(_) => "neon",
        }
    }

    /// Runs `kernel` compiled for this set, so that its plain loops become vector loops.
    ///
    /// Only inlined code gains: mark the closure, and all it calls, `#[inline(always)]`.
    #[inline]
    pub fn vectorize<R>(self, kernel: impl FnOnce() -> R) -> R {
        match self {
            Self::Baseline => kernel(),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(avx2) => avx2.enable(kernel),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(avx512) => avx512.enable(kernel),
            #[cfg(target_arch = "aarch64")]
            Self::Neon(neon) => neon.enable(kernel),
        }
    }
}

/// The bytes of a core's second-level cache, or the KiB in `STONEMILL_CACHE`.
pub fn cache_size() -> usize {
    /// For a processor that does not tell, as is usual on Arm.
    const USUAL_KIB: usize = 1024;
    static SIZE: OnceLock<usize> = OnceLock::new();
    *SIZE.get_or_init(|| {
        let wanted = std::env::var("STONEMILL_CACHE").ok().and_then(|kib| kib.parse().ok());
        #[cfg(target_arch = "x86_64")]
        let wanted = wanted.or_else(|| {
            let caches = raw_cpuid::CpuId::new().get_l2_l3_cache_and_tlb_info()?;
            Some(caches.l2cache_size().into())
        });
        wanted.filter(|&kib| kib > 0).unwrap_or(USUAL_KIB).saturating_mul(1 << 10)
    })
}

/// Defines a value that exists only if the CPU has all of some features.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! proof {
    ($name:ident, $has:ident: $($feature:tt),+) => {
        #[doc = concat!("Proof that the CPU has", $(" ", $feature,)+ ". Only detection makes one.")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $name(());

        impl $name {
            fn detect() -> Option<Self> {
                ($(std::arch::$has!($feature))&&+).then_some(Self(()))
            }

            #[inline]
            #[allow(unsafe_code)]
            fn enable<R>(self, kernel: impl FnOnce() -> R) -> R {
                $(#[target_feature(enable = $feature)])+
                fn enabled<R>(kernel: impl FnOnce() -> R) -> R {
                    kernel()
                }
                // SAFETY: `self` proves that the CPU has these features.
                unsafe { enabled(kernel) }
            }
        }
    };
}

#[cfg(target_arch = "x86_64")]
proof!(Avx2, is_x86_feature_detected: "avx2", "bmi1", "bmi2", "lzcnt", "popcnt");
#[cfg(target_arch = "x86_64")]
proof!(Avx512, is_x86_feature_detected: "avx2", "bmi1", "bmi2", "lzcnt", "popcnt", "avx512f",
    "avx512bw", "avx512cd", "avx512dq", "avx512vl", "avx512vbmi", "avx512vbmi2");
#[cfg(target_arch = "aarch64")]
proof!(Neon, is_aarch64_feature_detected: "neon");

/// A value that starts a cache line, so that none of its vectors straddles two.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub struct Aligned<T>(pub T);

impl<T> Deref for Aligned<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Aligned<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

/// The cache that a prefetch fills.
#[derive(Clone, Copy, Debug)]
pub enum Cache {
    First,
    /// For what is far away: Intel cores keep more fetches in flight to this one.
    Second,
}

/// Starts loading `slice[index]` into a cache. An index out of range is harmless.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
#[allow(unsafe_code)]
pub fn prefetch<T>(cache: Cache, slice: &[T], index: usize) {
    let address = slice.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: SSE is part of x86-64, and a prefetch never faults, whatever the address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _MM_HINT_T1, _mm_prefetch};
        match cache {
            Cache::First => _mm_prefetch::<_MM_HINT_T0>(address.cast()),
            Cache::Second => _mm_prefetch::<_MM_HINT_T1>(address.cast()),
        }
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch never faults, whatever the address, and changes nothing.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
}

/// Starts loading the part of `out` that a run of small stores will reach a little later.
///
/// Another core has read it since it was last written, and stores alone would wait for each cache line.
#[inline(always)]
pub fn prefetch_output(out: &[u8], cache_lines: usize) {
    (0..cache_lines).for_each(|line| prefetch(Cache::First, out, 2048 + 64 * line));
}

/// For each 8-bit mask, the positions of its set bits, one a byte: the shuffle that packs the
/// chosen lanes together.
pub static SET_BITS: [u64; 256] = {
    let mut table = [0; 256];
    let mut mask = 1;
    while mask < 256 {
        table[mask] = table[mask & (mask - 1)] << 8 | mask.trailing_zeros() as u64;
        mask += 1;
    }
    table
};
