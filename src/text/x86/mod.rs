//! The x86-64 kernels for text. Loads and stores are checked copies, so the only `unsafe` is the
//! call into each kernel, here.

#![allow(unsafe_code)]

mod avx2;
mod avx512;

use super::Buffer;
use super::window::{Contents, Ends, Frame};
use crate::cpu::{Avx2, Avx512, Cpu};

/// As [`words::scan`](super::words::scan), four numbers to a vector.
pub fn scan_avx2(
    _: Avx2,
    frame: &Frame,
    ends: &mut Ends,
    numbers: &mut Buffer<u64>,
) -> Option<Contents> {
    // SAFETY: the `Avx2` value proves that the CPU has the kernel's features.
    unsafe { avx2::scan(frame, ends, numbers) }
}

/// As [`words::scan`](super::words::scan), eight numbers to a vector.
pub fn scan_avx512(
    _: Avx512,
    frame: &Frame,
    ends: &mut Ends,
    numbers: &mut Buffer<u64>,
) -> Option<Contents> {
    // SAFETY: the `Avx512` value proves that the CPU has the kernel's features.
    unsafe { avx512::scan(frame, ends, numbers) }
}

/// Squeezes the whole vectors of `text` into `out`, which is no shorter, as
/// [`Squeezer`](super::Squeezer) does. Returns the bytes read and the bytes written.
pub fn squeeze(cpu: Cpu, text: &[u8], after_space: &mut bool, out: &mut [u8]) -> (usize, usize) {
    match cpu {
        Cpu::Baseline => (0, 0),
        // SAFETY: the value in the variant proves that the CPU has the kernel's features.
        Cpu::Avx2(_) => unsafe { avx2::squeeze(text, after_space, out) },
        // SAFETY: as above.
        Cpu::Avx512(_) => unsafe { avx512::squeeze(text, after_space, out) },
    }
}

/// Writes each of `firsts`, the same of `seconds` and `tail`, all without their NUL bytes.
/// Returns the length. `out` has 32 bytes for each row, and 64 more.
pub fn join_rows(
    _: Avx512,
    firsts: &[[[u8; 8]; 8]],
    seconds: &[[u64; 8]],
    tail: [u8; 16],
    out: &mut [u8],
) -> usize {
    // SAFETY: the `Avx512` value proves that the CPU has the kernel's features.
    unsafe { avx512::join_rows(firsts, seconds, tail, out) }
}
