//! The x86-64 kernels for text. Loads and stores are checked copies, so the only `unsafe` is the
//! call into each kernel, here.
//!
//! A window is scanned in two passes. The first lists where numbers end. The second loads the bytes
//! before each end, masks off those that are not the number's, and multiplies the digits together.

#![allow(unsafe_code)]

mod avx2;
mod avx512;

use super::Buffer;
use super::scan::{Contents, WINDOW};
use crate::cpu::{Avx512, Cpu};

const BLOCK: usize = 64;
/// How far a load may reach back from the end of a number.
const REACH: usize = 128;

/// A window, after the bytes that loads for its first numbers reach back to.
type Frame = [u8; REACH + WINDOW];

/// The offsets just past each number of a window, with room for a kernel to overrun.
#[derive(Debug)]
pub struct Ends {
    offsets: [u16; WINDOW / 2 + BLOCK],
    len: usize,
}

impl Ends {
    pub const EMPTY: Self = Self { offsets: [0; WINDOW / 2 + BLOCK], len: 0 };

    /// Fills the list. `classify` gives a block's mask of digits, and `store` writes its ends.
    #[inline(always)]
    fn list(
        &mut self,
        frame: &Frame,
        mut classify: impl FnMut([u8; BLOCK]) -> u64,
        mut store: impl FnMut(u64, &mut [u16; BLOCK]),
    ) {
        let (mut len, mut after_digit) = (0, 0);
        for &block in frame[REACH..].as_chunks().0 {
            let digits = classify(block);
            let end_bits = !digits & (digits << 1 | after_digit);
            store(end_bits, self.offsets[len..].first_chunk_mut().expect("there is room"));
            (len, after_digit) = (len + end_bits.count_ones() as usize, digits >> 63);
        }
        self.len = len;
    }

    /// The most bytes from one end to the next: a bound on a number's digits and the space before.
    #[inline(always)]
    fn widest_step(&self) -> u16 {
        let ends = &self.offsets[..self.len];
        let steps =
            ends.iter().zip(ends.get(1..).unwrap_or_default()).map(|(end, next)| next - end);
        steps.fold(ends.first().map_or(0, |first| first + 1), u16::max)
    }

    /// The ends in groups, each with room for its numbers. Spare lanes repeat the last end.
    #[inline(always)]
    fn groups<'a, const LANES: usize>(
        &'a mut self,
        numbers: &'a mut Buffer<u64>,
    ) -> impl Iterator<Item = (&'a [u16; LANES], &'a mut [u64; LANES])> {
        let last = self.offsets[self.len.saturating_sub(1)];
        self.offsets[self.len..][..LANES].fill(last);
        let room = numbers.room(self.len.next_multiple_of(LANES));
        self.offsets.as_chunks().0.iter().zip(room.as_chunks_mut().0)
    }
}

/// Appends the numbers that end in the window at `start`, and returns where to go on.
///
/// Returns `None`, with nothing appended, unless the window holds only ASCII white space and
/// numbers of up to 15 digits. `start` is not inside a token, nor just after any other kind.
pub fn scan_window(
    cpu: Cpu,
    text: &[u8],
    start: usize,
    ends: &mut Ends,
    numbers: &mut Buffer<u64>,
) -> Option<(usize, Contents)> {
    let mut padded;
    let frame: &Frame = match start.checked_sub(REACH).and_then(|from| text[from..].first_chunk()) {
        Some(frame) => frame,
        None => {
            let len = WINDOW.min(text.len() - start);
            padded = [b' '; REACH + WINDOW];
            padded[REACH..][..len].copy_from_slice(&text[start..][..len]);
            &padded
        }
    };
    let unfinished = frame.iter().rev().take(16).position(|byte| !byte.is_ascii_digit())?;
    let contents = match cpu {
        Cpu::Baseline => None,
        // SAFETY: the value in the variant proves that the CPU has the kernel's features.
        Cpu::Avx2(_) => unsafe { avx2::scan(frame, ends, numbers) },
        // SAFETY: as above.
        Cpu::Avx512(_) => unsafe { avx512::scan(frame, ends, numbers) },
    }?;
    numbers.advance(ends.len);
    Some((start + WINDOW - unfinished, contents))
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
