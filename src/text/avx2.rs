//! The AVX2 kernels for text. Loads and stores are checked copies, so the only `unsafe` is the
//! call into each kernel.

use std::arch::x86_64::*;

use bytemuck::{cast, pod_read_unaligned};

use super::Buffer;
use super::scan::WINDOW;
use crate::cpu::{Avx2, SET_BITS};

/// The bytes loaded for a number. They end where it ends, and one must not be a digit.
const REACH: usize = 16;
const BLOCK: usize = 64;

/// A window, after the bytes that a load for its first number reaches back to.
type Frame = [u8; REACH + WINDOW];

/// Appends the numbers that end in the window at `start`, and returns where to go on.
///
/// Returns `None`, with nothing appended, unless the window holds only ASCII white space and
/// numbers of up to 15 digits.
#[allow(unsafe_code)]
pub fn scan_window(_: Avx2, text: &[u8], start: usize, numbers: &mut Buffer<u64>) -> Option<usize> {
    let mut padded;
    let frame = match start.checked_sub(REACH).and_then(|from| text[from..].first_chunk()) {
        Some(frame) => frame,
        None => {
            let len = WINDOW.min(text.len() - start);
            padded = [b' '; REACH + WINDOW];
            padded[REACH..][..len].copy_from_slice(&text[start..][..len]);
            &padded
        }
    };
    // SAFETY: the `Avx2` value proves that the CPU has the kernel's features.
    unsafe { scan_frame(frame, numbers) }.map(|scanned| start + scanned)
}

#[target_feature(enable = "avx2,popcnt")]
fn scan_frame(frame: &Frame, numbers: &mut Buffer<u64>) -> Option<usize> {
    let mut ends = [0; WINDOW / 2 + BLOCK];
    let count = find_ends(&frame[REACH..], &mut ends)?;
    let scanned = match frame[REACH + WINDOW - 1] {
        b'0'..=b'9' => usize::from(*ends[..count].last()?),
        _ => WINDOW,
    };

    // Spare lanes read the first number again, which cannot raise a false alarm.
    let first = ends[0];
    ends[count..count + 4].fill(first);
    let room = numbers.room(count.next_multiple_of(4)).as_chunks_mut::<4>().0;
    let mut too_long = _mm256_setzero_si256();
    for (values, &[a, b, c, d]) in room.iter_mut().zip(ends.as_chunks().0) {
        let load = |end: u16| pod_read_unaligned(&frame[usize::from(end) % WINDOW..][..REACH]);
        let (parsed, all_digits) =
            parse_four(_mm256_set_m128i(load(c), load(a)), _mm256_set_m128i(load(d), load(b)));
        *values = cast(parsed);
        too_long = _mm256_or_si256(too_long, all_digits);
    }
    (_mm256_movemask_epi8(too_long) == 0).then(|| {
        numbers.advance(count);
        scanned
    })
}

/// Lists the offsets just past each run of digits, unless a byte is neither digit nor space.
#[inline]
#[target_feature(enable = "avx2,popcnt")]
fn find_ends(window: &[u8], ends: &mut [u16; WINDOW / 2 + BLOCK]) -> Option<usize> {
    let mut known = _mm256_set1_epi8(-1);
    let mut offset = _mm_setzero_si128();
    let (mut count, mut after_digit) = (0, 0);
    for &block in window.as_chunks::<BLOCK>().0 {
        let mut digits = 0;
        for (half, bytes) in cast::<_, [__m256i; 2]>(block).into_iter().enumerate() {
            let is_digit = within(bytes, b'0', b'9');
            let is_space = _mm256_or_si256(within(bytes, b'\t', b'\r'), equals(bytes, b' '));
            known = _mm256_and_si256(known, _mm256_or_si256(is_digit, is_space));
            digits |= u64::from(_mm256_movemask_epi8(is_digit) as u32) << (32 * half);
        }
        let end_bits = !digits & (digits << 1 | after_digit);
        after_digit = digits >> 63;

        // A table lookup for each 8 bits has no branch to mispredict, unlike a loop over bits.
        let room = &mut ends[count..][..BLOCK];
        let mut found = 0;
        for bits in end_bits.to_le_bytes() {
            let places = _mm_cvtepu8_epi16(cast([SET_BITS[usize::from(bits)], 0]));
            let places: [u16; 8] = cast(_mm_add_epi16(places, offset));
            room[found..found + 8].copy_from_slice(&places);
            found += bits.count_ones() as usize;
            offset = _mm_add_epi16(offset, _mm_set1_epi16(8));
        }
        count += found;
    }
    (_mm256_movemask_epi8(known) == -1).then_some(count)
}

/// The numbers that end each 16-byte half, in the order `even.0, odd.0, even.1, odd.1`, and a
/// mask of the halves that hold nothing but digits.
#[inline]
#[target_feature(enable = "avx2")]
fn parse_four(even: __m256i, odd: __m256i) -> (__m256i, __m256i) {
    let zero = _mm256_setzero_si256();
    let reverse = cast([[15u8, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0]; 2]);
    let (even, odd) = (_mm256_shuffle_epi8(even, reverse), _mm256_shuffle_epi8(odd, reverse));
    let (low, high) = (_mm256_unpacklo_epi64(even, odd), _mm256_unpackhi_epi64(even, odd));

    // Reversed, a number is the bytes below the first gap. Subtracting 1 from the mask of gaps
    // sets just those bytes, and the borrow reaches `high` only if `low` is all digits.
    let digits_below_gap = |bytes, borrow| {
        let gaps = _mm256_cmpgt_epi8(_mm256_set1_epi8(b'0' as i8), bytes);
        let below = _mm256_andnot_si256(gaps, _mm256_add_epi64(gaps, borrow));
        let digits = _mm256_and_si256(_mm256_and_si256(bytes, below), _mm256_set1_epi8(0x0f));
        (digits, _mm256_and_si256(_mm256_cmpeq_epi64(gaps, zero), borrow))
    };
    let (low, borrow) = digits_below_gap(low, _mm256_set1_epi8(-1));
    let (high, all_digits) = digits_below_gap(high, borrow);

    let fours = |digits| {
        let twos = _mm256_maddubs_epi16(digits, cast([[1u8, 10]; 16]));
        _mm256_madd_epi16(twos, cast([[1u16, 100]; 8]))
    };
    let fours = _mm256_packus_epi32(fours(low), fours(high));
    let eights = _mm256_madd_epi16(fours, cast([[1u16, 10_000]; 8]));
    let (low, high) = (_mm256_unpacklo_epi32(eights, zero), _mm256_unpackhi_epi32(eights, zero));
    (_mm256_add_epi64(low, _mm256_mul_epu32(high, _mm256_set1_epi64x(100_000_000))), all_digits)
}

/// Squeezes the whole vectors of `text` into `out`, which is no shorter, as
/// [`Squeezer`](super::Squeezer) does. Returns the bytes read and the bytes written.
#[allow(unsafe_code)]
pub fn squeeze(_: Avx2, text: &[u8], after_space: &mut bool, out: &mut [u8]) -> (usize, usize) {
    // SAFETY: the `Avx2` value proves that the CPU has the kernel's features.
    unsafe { squeeze_vectors(text, after_space, out) }
}

#[target_feature(enable = "avx2,popcnt")]
fn squeeze_vectors(text: &[u8], after_space: &mut bool, out: &mut [u8]) -> (usize, usize) {
    let vectors = text.as_chunks::<32>().0;
    let (mut written, mut carry) = (0, u32::from(*after_space));
    for &bytes in vectors {
        let bytes = cast(bytes);
        let is_blank = _mm256_or_si256(within(bytes, b'\t', b'\n'), equals(bytes, b'\r'));
        let bytes = _mm256_blendv_epi8(bytes, _mm256_set1_epi8(b' ' as i8), is_blank);
        let spaces = _mm256_movemask_epi8(equals(bytes, b' ')) as u32;
        let keep = !(spaces & (spaces << 1 | carry));
        carry = spaces >> 31;

        let room = &mut out[written..][..32];
        written += keep.count_ones() as usize;
        if keep == u32::MAX {
            room.copy_from_slice(&cast::<_, [u8; 32]>(bytes));
            continue;
        }
        let mut kept = 0;
        for (eight, keep) in cast::<_, [u64; 4]>(bytes).into_iter().zip(keep.to_le_bytes()) {
            let order = cast([SET_BITS[usize::from(keep)], 0]);
            let [packed, _]: [[u8; 8]; 2] = cast(_mm_shuffle_epi8(cast([eight, 0]), order));
            room[kept..kept + 8].copy_from_slice(&packed);
            kept += keep.count_ones() as usize;
        }
    }
    *after_space = carry == 1;
    (vectors.len() * 32, written)
}

#[inline]
#[target_feature(enable = "avx2")]
fn equals(bytes: __m256i, byte: u8) -> __m256i {
    _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(byte as i8))
}

#[inline]
#[target_feature(enable = "avx2")]
fn within(bytes: __m256i, first: u8, last: u8) -> __m256i {
    // Moves `last` to the largest signed byte, so that one comparison tests both ends.
    let moved = _mm256_add_epi8(bytes, _mm256_set1_epi8(i8::MAX - last as i8));
    _mm256_cmpgt_epi8(moved, _mm256_set1_epi8(i8::MAX - (last - first) as i8 - 1))
}
