//! The scanning kernel for any CPU: eight bytes at a time in an ordinary word.

use super::Buffer;
use super::lexer::MAX_NUMBER;
use super::window::{BLOCK, Contents, Ends, Frame, REACH, load};
use crate::cpu::SET_BITS;

/// A 1 in each byte.
const ONES: u64 = u64::MAX / 0xff;

/// Lists the window's ends, and writes its numbers into the room of `numbers`.
///
/// Gives `None` unless it holds only ASCII white space and unsigned numbers of up to 19 digits
/// that are below 2^63.
pub fn scan(frame: &Frame, ends: &mut Ends, numbers: &mut Buffer<u64>) -> Option<Contents> {
    let contents = survey(frame)?;
    find_ends(frame, ends);
    let is_positive = match ends.widest_step() {
        ..=9 => parse::<1>(frame, ends, numbers),
        10..=17 => parse::<2>(frame, ends, numbers),
        _ => parse_longest(frame, ends, numbers),
    }?;
    Some(Contents { is_positive, ..contents })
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
    is_known
        .then_some(Contents { line_ends: (!has_return).then_some(line_feeds), is_positive: true })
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

/// As [`parse`] for any length. Vector kernels leave their numbers of 16 digits and more to this.
pub fn parse_longest(frame: &Frame, ends: &mut Ends, numbers: &mut Buffer<u64>) -> Option<bool> {
    parse::<3>(frame, ends, numbers)
}

/// Parses numbers that fit `WORDS` words and 63 bits. Returns whether all are from 1 to 10^18.
#[inline(always)]
fn parse<const WORDS: usize>(
    frame: &Frame,
    ends: &mut Ends,
    numbers: &mut Buffer<u64>,
) -> Option<bool> {
    let (mut is_positive, mut is_too_large) = (true, false);
    for (&[end], [number]) in ends.groups(numbers) {
        let words: [[u8; 8]; WORDS] = load(frame, end);
        let (mut value, mut goes_on) = (0u64, true);
        for (&word, weight) in words.iter().rev().zip([1, 10u64.pow(8), 10u64.pow(16)]) {
            let digits;
            (digits, goes_on) = last_digits(word, goes_on);
            value = value.wrapping_add(digits.wrapping_mul(weight));
            is_too_large |=
                weight == 10u64.pow(16) && (goes_on || digits > 999 || value >> 63 == 1);
        }
        is_positive &= value.wrapping_sub(1) < MAX_NUMBER;
        *number = value;
    }
    (!is_too_large).then_some(is_positive)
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
