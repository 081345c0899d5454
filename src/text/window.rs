//! What the scanning kernels share.
//!
//! A window is scanned in two passes. The first lists where numbers end. The second loads the bytes
//! before each end, masks off those that are not the number's, and multiplies the digits together.

use super::Buffer;

/// The bytes that one call of a kernel, or of the lexer in its place, works through.
pub const WINDOW: usize = 4096;
/// The bytes that one mask describes.
pub const BLOCK: usize = 64;
/// How far a load may reach back from the end of a number.
pub const REACH: usize = 128;

/// A window, after the bytes that loads for its first numbers reach back to.
pub type Frame = [u8; REACH + WINDOW];

/// What kernels notice on their way through a text, which saves the pipeline two passes.
#[derive(Clone, Copy, Debug)]
pub struct Contents {
    /// How many lines end in it, if they were counted. Then it is all ASCII.
    pub line_ends: Option<u64>,
    /// True only if every token is a number from 1 to 10^18.
    pub is_positive: bool,
}

impl Contents {
    pub const UNKNOWN: Self = Self { line_ends: None, is_positive: false };
}

/// The offsets just past each number of a window, with room for a kernel to overrun.
#[derive(Debug)]
pub struct Ends {
    offsets: [u16; WINDOW / 2 + BLOCK],
    len: usize,
}

impl Ends {
    pub const EMPTY: Self = Self { offsets: [0; WINDOW / 2 + BLOCK], len: 0 };

    pub fn offsets(&self) -> &[u16] {
        &self.offsets[..self.len]
    }

    /// Fills the list. `classify` gives a block's mask of digits, and `store` writes its ends.
    #[inline(always)]
    pub fn list(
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
    pub fn widest_step(&self) -> u16 {
        let ends = &self.offsets[..self.len];
        let steps =
            ends.iter().zip(ends.get(1..).unwrap_or_default()).map(|(end, next)| next - end);
        steps.fold(ends.first().map_or(0, |first| first + 1), u16::max)
    }

    /// The ends in groups, each with room for its numbers. Spare lanes repeat the last end.
    #[inline(always)]
    pub fn groups<'a, const LANES: usize>(
        &'a mut self,
        numbers: &'a mut Buffer<u64>,
    ) -> impl Iterator<Item = (&'a [u16; LANES], &'a mut [u64; LANES])> {
        let last = self.offsets[self.len.saturating_sub(1)];
        self.offsets[self.len..][..LANES].fill(last);
        let room = numbers.room(self.len.next_multiple_of(LANES));
        self.offsets.as_chunks().0.iter().zip(room.as_chunks_mut().0)
    }
}

/// The bytes of a `T` that end at `end` in the window.
#[inline(always)]
pub fn load<T: bytemuck::Pod>(frame: &Frame, end: u16) -> T {
    let end = REACH + usize::from(end) % WINDOW;
    bytemuck::pod_read_unaligned(&frame[end - size_of::<T>()..end])
}
