//! The scanning algorithm that each instruction set fills in with its own vectors.
//!
//! It takes three passes over a window. The first marks the digits. The second copies the words that
//! end where each number ends into a list. The third masks off the bytes in that list that are not
//! the number's, and multiplies the digits together.

use bytemuck::{cast_slice, cast_slice_mut, pod_read_unaligned};

use crate::text::lexer::MAX_NUMBER;
use crate::text::window::{BLOCK, Contents, Found, Frame, LIST, REACH, WINDOW};

const BLOCKS: usize = WINDOW / BLOCK;

/// A bit for each byte of a window.
pub type Masks = [u64; BLOCKS];

/// Scans a window, or gives `None` if a byte is neither digit nor space, or a number is too large.
///
/// `classify` marks the digits. `short` does as [`parse`] does where each number fits one word, and
/// `long` parses numbers that end two words each.
#[inline(always)]
pub fn scan<const LONG: usize>(
    frame: &Frame,
    found: &mut Found<'_>,
    classify: impl FnOnce(&mut Masks) -> Option<Contents>,
    short: impl FnOnce(&Masks, &mut Found<'_>) -> bool,
    long: impl Fn([[u64; 2]; LONG]) -> [u64; LONG],
) -> Option<Contents> {
    let (mut digits, mut ends) = ([0; BLOCKS + 1], [0; BLOCKS]);
    let contents = classify(digits.last_chunk_mut().expect("it is longer"))?;
    for (ends, (&before, &digits)) in ends.iter_mut().zip(digits.iter().zip(&digits[1..])) {
        *ends = !digits & (digits << 1 | before >> 63);
    }

    // A run that crosses into a block starts in the last half of the one before.
    let in_any_block = |runs: fn(u64) -> u64| {
        let is_in = |(before, own): (&[u64; 16], &[u64; 16])| {
            let blocks = before.iter().zip(own);
            blocks.fold(0, |all, (&before, &own)| all | runs(own) | runs(own << 32 | before >> 32))
                != 0
        };
        digits.as_chunks().0.iter().zip(digits[1..].as_chunks().0).any(is_in)
    };
    let is_positive = if !in_any_block(runs_of_9) {
        short(&ends, found)
    } else if !in_any_block(runs_of_17) {
        parse(frame, &ends, found, long)
    } else {
        parse(frame, &ends, found, |[words]| [super::words::parse::<3>(words)]);
        let largest = found.numbers.room(found.ends.len).iter().fold(0, |most, &it| it.max(most));
        i64::try_from(largest).ok()?;
        largest <= MAX_NUMBER && !found.numbers.room(found.ends.len).contains(&0)
    };
    Some(Contents { is_positive, ..contents })
}

#[inline(always)]
fn runs_of_9(bits: u64) -> u64 {
    [1, 2, 4, 1].into_iter().fold(bits, |runs, more| runs & runs << more)
}

#[inline(always)]
fn runs_of_17(bits: u64) -> u64 {
    runs_of_9(bits) & runs_of_9(bits) << 8
}

/// Parses the numbers that end at `ends`, `LANES` at a time. Returns whether none is 0.
#[inline(always)]
pub fn parse<const WORDS: usize, const LANES: usize>(
    frame: &Frame,
    ends: &Masks,
    found: &mut Found<'_>,
    parse_lanes: impl Fn([[u64; WORDS]; LANES]) -> [u64; LANES],
) -> bool {
    let len = ends.iter().map(|ends| ends.count_ones() as usize).sum();
    found.ends.len = len;
    let words = cast_slice_mut(found.scratch.room(LIST * WORDS));
    let words: &mut [[u64; WORDS]; LIST] = words.first_chunk_mut().expect("there is room");
    match found.needs_ends {
        true => gather::<WORDS, true>(frame, ends, len, words, &mut found.ends.offsets),
        false => gather::<WORDS, false>(frame, ends, len, words, &mut found.ends.offsets),
    }
    words[len..][..LANES].fill([u64::from_ne_bytes(*b"       1"); WORDS]);

    let groups: &[[[u64; WORDS]; LANES]] = cast_slice(&words[..len.next_multiple_of(LANES)]);
    let room = found.numbers.room(groups.len() * LANES).as_chunks_mut().0;
    let mut less_one = [0; LANES];
    for (numbers, &words) in room.iter_mut().zip(groups) {
        *numbers = parse_lanes(words);
        less_one = std::array::from_fn(|lane| less_one[lane] | numbers[lane].wrapping_sub(1));
    }
    less_one.iter().all(|bits| bits >> 63 == 0)
}

/// Copies the words before each of `len` ends, and if `LISTS_ENDS` its offset.
#[inline(always)]
fn gather<const WORDS: usize, const LISTS_ENDS: bool>(
    frame: &Frame,
    ends: &Masks,
    len: usize,
    words: &mut [[u64; WORDS]; LIST],
    offsets: &mut [u16; LIST],
) {
    // Nearly every block takes the same number of steps, with some idle, so no branch is missed.
    match len / BLOCKS {
        ..4 => gather_by::<WORDS, LISTS_ENDS, 4>(frame, ends, words, offsets),
        4..6 => gather_by::<WORDS, LISTS_ENDS, 6>(frame, ends, words, offsets),
        6..8 => gather_by::<WORDS, LISTS_ENDS, 8>(frame, ends, words, offsets),
        _ => gather_by::<WORDS, LISTS_ENDS, 12>(frame, ends, words, offsets),
    }
}

#[inline(always)]
fn gather_by<const WORDS: usize, const LISTS_ENDS: bool, const STEPS: usize>(
    frame: &Frame,
    ends: &Masks,
    words: &mut [[u64; WORDS]; LIST],
    offsets: &mut [u16; LIST],
) {
    let (size, mut done) = (size_of::<[u64; WORDS]>(), 0);
    for (index, &all) in ends.iter().enumerate() {
        let bytes = &frame[REACH + index * BLOCK - size..][..size + BLOCK];
        let (mut bits, mut at) = (all, done);
        loop {
            for (words, offset) in words[at..][..STEPS].iter_mut().zip(&mut offsets[at..]) {
                let end = bits.trailing_zeros() as usize;
                bits &= bits.wrapping_sub(1);
                *words = pod_read_unaligned(&bytes[end..end + size]);
                if LISTS_ENDS {
                    *offset = (index * BLOCK + end) as u16;
                }
            }
            if bits == 0 {
                break;
            }
            at += STEPS;
        }
        done += all.count_ones() as usize;
    }
}
