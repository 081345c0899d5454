//! The scanning kernel for any CPU: eight bytes at a time in an ordinary word.

use super::Buffer;
use super::window::{BLOCK, Contents, Ends, Frame, REACH, load};
use crate::cpu::SET_BITS;

/// A 1 in each byte.
const ONES: u64 = u64::MAX / 0xff;

/// Lists the window's ends, and writes its numbers into the room of `numbers`.
///
/// Gives `None` unless it holds only ASCII white space and numbers of up to 15 digits.
pub fn scan(frame: &Frame, ends: &mut Ends, numbers: &mut Buffer<u64>) -> Option<Contents> {
    let contents = survey(frame)?;
    find_ends(frame, ends);
    let has_zero = if ends.widest_step() <= 9 {
        parse::<false>(frame, ends, numbers)
    } else {
        parse::<true>(frame, ends, numbers)
    }?;
    Some(Contents { has_zero, ..contents })
}

/// Gives `None` if a byte is neither digit nor space. The compiler makes this a vector loop.
fn survey(frame: &Frame) -> Option<Contents> {
    let (mut is_known, mut has_return, mut line_feeds) = (true, false, 0);
    for block in frame[REACH..].as_chunks::<128>().0 {
        let mut in_block = 0;
        for &byte in block {
            is_known &= byte.is_ascii_digit() | (b'\t'..=b'\r').contains(&byte) | (byte == b' ');
            has_return |= byte == b'\r';
            in_block += u8::from(byte == b'\n');
        }
        line_feeds += u64::from(in_block);
    }
    is_known.then_some(Contents { line_ends: (!has_return).then_some(line_feeds), has_zero: false })
}

/// A 1 in each byte that is a digit, where all the others are white space.
fn digits_in(word: u64) -> u64 {
    word >> 4 & ONES
}

fn find_ends(frame: &Frame, ends: &mut Ends) {
    let classify = |block: [u8; BLOCK]| {
        // The product gathers the low bit of every byte in its top byte.
        let gather = |word| digits_in(u64::from_le(word)).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        u64::from_le_bytes(bytemuck::cast::<_, [u64; 8]>(block).map(|word| gather(word) as u8))
    };
    let mut offset = 0;
    ends.list(frame, classify, |end_bits, room| {
        let mut found = 0;
        for bits in end_bits.to_le_bytes() {
            let places = SET_BITS[usize::from(bits)].to_le_bytes();
            // Every end follows a digit, so at most half of the bytes are ends.
            let places = [0, 1, 2, 3].map(|index| offset + u16::from(places[index]));
            room[found..found + 4].copy_from_slice(&places);
            found += bits.count_ones() as usize;
            offset += 8;
        }
    });
}

/// Parses numbers of up to 8 digits, or if `IS_LONG` 15, or gives `None`. Returns whether any is 0.
fn parse<const IS_LONG: bool>(
    frame: &Frame,
    ends: &mut Ends,
    numbers: &mut Buffer<u64>,
) -> Option<bool> {
    let (mut has_zero, mut is_too_long) = (false, false);
    for (&[end], [number]) in ends.groups(numbers) {
        let [high, low] = load(frame, end);
        let (mut value, goes_on) = last_digits(low, true);
        if IS_LONG {
            let (high, goes_on) = last_digits(high, goes_on);
            value += high * 100_000_000;
            is_too_long |= goes_on;
        }
        has_zero |= value == 0;
        *number = value;
    }
    (!is_too_long).then_some(has_zero)
}

/// The value of the digits that `bytes` end with, and whether they fill it. If not `is_live`, none.
#[inline(always)]
fn last_digits(bytes: [u8; 8], is_live: bool) -> (u64, bool) {
    // With the last byte lowest, subtracting 1 from the gaps sets just the bytes after the last gap.
    let word = u64::from_be_bytes(bytes);
    let gaps = (digits_in(word) ^ ONES) | u64::from(!is_live);
    let digits = (word & !gaps & gaps.wrapping_sub(1) & (0x0f * ONES)).swap_bytes();
    let twos = digits.wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
    let fours = twos.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(10_000 << 32 | 1) >> 32, gaps == 0)
}
