//! The choice of vector instructions, made once at run time.

use std::sync::OnceLock;

/// The instruction set that kernels may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cpu {
    /// Only what the compilation target guarantees.
    Baseline,
    /// AVX2 and the bit instructions of its generation.
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
}

impl Cpu {
    /// The best set this machine has, unless `STONEMILL_BASELINE` is set.
    pub fn detect() -> Self {
        static BEST: OnceLock<Cpu> = OnceLock::new();
        *BEST.get_or_init(|| match std::env::var_os("STONEMILL_BASELINE") {
            Some(_) => Self::Baseline,
            None => Self::available().last().unwrap_or(Self::Baseline),
        })
    }

    /// Every set this machine has, slowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let sets = [
            Some(Self::Baseline),
            #[cfg(target_arch = "x86_64")]
            Avx2::detect().map(Self::Avx2),
        ];
        sets.into_iter().flatten()
    }

    /// The name shown to users.
    pub fn name(self) -> &'static str {
        match self {
            Self::Baseline => "baseline",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "avx2",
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
        }
    }
}

/// Proof that the CPU has AVX2, BMI1, BMI2, LZCNT and POPCNT: only detection makes one.
#[cfg(target_arch = "x86_64")]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Avx2(());

#[cfg(target_arch = "x86_64")]
impl Avx2 {
    fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt");
        present.then_some(Self(()))
    }

    #[inline]
    #[allow(unsafe_code)]
    fn enable<R>(self, kernel: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        fn enabled<R>(kernel: impl FnOnce() -> R) -> R {
            kernel()
        }
        // SAFETY: `self` proves that the CPU has these features.
        unsafe { enabled(kernel) }
    }
}

/// Starts loading `slice[index]` into the cache. An index out of range is harmless.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
#[allow(unsafe_code)]
pub fn prefetch<T>(slice: &[T], index: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: SSE is part of x86-64, and a prefetch never faults, whatever the address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(slice.as_ptr().wrapping_add(index).cast());
    }
}

/// For each 8-bit mask, the positions of its set bits, one a byte: the shuffle that packs the
/// chosen lanes together.
#[cfg(target_arch = "x86_64")]
pub static SET_BITS: [u64; 256] = {
    let mut table = [0; 256];
    let mut mask = 1;
    while mask < 256 {
        table[mask] = table[mask & (mask - 1)] << 8 | mask.trailing_zeros() as u64;
        mask += 1;
    }
    table
};
