//! Four numbers to a vector, each from a load of its own.

use std::arch::x86_64::*;

use bytemuck::cast;

use crate::cpu::SET_BITS;
use crate::text::window::{BLOCK, Contents, Ends, Frame, load};
use crate::text::{Buffer, words};

/// Lists the window's ends, and writes its numbers into the room of `numbers`.
#[target_feature(enable = "avx2,popcnt")]
pub fn scan(frame: &Frame, ends: &mut Ends, numbers: &mut Buffer<u64>) -> Option<Contents> {
    let contents = find_ends(frame, ends)?;
    let is_positive = if ends.widest_step() <= 9 {
        !parse_short(frame, ends, numbers)
    } else {
        parse_any(frame, ends, numbers)?
    };
    Some(Contents { is_positive, ..contents })
}

/// As [`words::parse_longest`], in vectors if no number has more than 15 digits.
#[inline]
#[target_feature(enable = "avx2")]
pub fn parse_any(frame: &Frame, ends: &mut Ends, numbers: &mut Buffer<u64>) -> Option<bool> {
    let has_zero = parse_long(frame, ends, numbers);
    has_zero.map(|has_zero| !has_zero).or_else(|| words::parse_longest(frame, ends, numbers))
}

/// Gives `None` if a byte is neither digit nor space.
#[inline]
#[target_feature(enable = "avx2,popcnt")]
fn find_ends(frame: &Frame, ends: &mut Ends) -> Option<Contents> {
    let zero = _mm256_setzero_si256();
    let (mut known, mut line_feeds, mut returns) = (_mm256_set1_epi8(-1), zero, zero);
    let classify = |block: [u8; BLOCK]| {
        let mut digits = 0;
        for (half, bytes) in cast::<_, [__m256i; 2]>(block).into_iter().enumerate() {
            let is_digit = within(bytes, b'0', b'9');
            let is_space = _mm256_or_si256(within(bytes, b'\t', b'\r'), equals(bytes, b' '));
            known = _mm256_and_si256(known, _mm256_or_si256(is_digit, is_space));
            // A window has 128 vectors, so a byte lane cannot overflow.
            line_feeds = _mm256_sub_epi8(line_feeds, equals(bytes, b'\n'));
            returns = _mm256_or_si256(returns, equals(bytes, b'\r'));
            digits |= u64::from(_mm256_movemask_epi8(is_digit) as u32) << (32 * half);
        }
        digits
    };
    let mut offset = _mm_setzero_si128();
    ends.list(frame, classify, |end_bits, room| {
        // A table lookup for each 8 bits has no branch to mispredict, unlike a loop over bits.
        let mut found = 0;
        for bits in end_bits.to_le_bytes() {
            let places = _mm_cvtepu8_epi16(cast([SET_BITS[usize::from(bits)], 0]));
            let places: [u16; 8] = cast(_mm_add_epi16(places, offset));
            room[found..found + 8].copy_from_slice(&places);
            found += bits.count_ones() as usize;
            offset = _mm_add_epi16(offset, _mm_set1_epi16(8));
        }
    });
    let line_feeds = cast::<_, [u64; 4]>(_mm256_sad_epu8(line_feeds, zero)).iter().sum();
    let line_ends = (_mm256_movemask_epi8(returns) == 0).then_some(line_feeds);
    (_mm256_movemask_epi8(known) == -1).then_some(Contents { line_ends, is_positive: true })
}

/// Parses numbers of up to 8 digits. Returns whether any is 0.
#[inline]
#[target_feature(enable = "avx2")]
fn parse_short(frame: &Frame, ends: &mut Ends, numbers: &mut Buffer<u64>) -> bool {
    let zero = _mm256_setzero_si256();
    let reverse = cast([[7u8, 6, 5, 4, 3, 2, 1, 0, 15, 14, 13, 12, 11, 10, 9, 8]; 2]);
    let mut least = _mm256_set1_epi8(-1);
    for (&ends, values) in ends.groups::<8>(numbers) {
        // Shifting one word is quicker than the compiler's way of picking lanes from a vector.
        let fours = |ends: u64| {
            let lane = |index: u32| load(frame, (ends >> (16 * index)) as u16);
            let bytes = _mm256_set_epi64x(lane(3), lane(2), lane(1), lane(0));
            sum_fours(_mm256_shuffle_epi8(bytes, reverse), _mm256_set1_epi8(-1)).0
        };
        let [first, second]: [u64; 2] = cast(ends);
        let eights = sum_eights(fours(first), fours(second));
        least = _mm256_min_epu32(least, eights);
        *values = cast([_mm256_unpacklo_epi32(eights, zero), _mm256_unpackhi_epi32(eights, zero)]);
    }
    _mm256_movemask_epi8(_mm256_cmpeq_epi32(least, zero)) != 0
}

/// Parses numbers of up to 15 digits, or gives `None`. Returns whether any is 0.
#[inline]
#[target_feature(enable = "avx2")]
fn parse_long(frame: &Frame, ends: &mut Ends, numbers: &mut Buffer<u64>) -> Option<bool> {
    let zero = _mm256_setzero_si256();
    let reverse = cast([[15u8, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0]; 2]);
    let (mut zeros, mut too_long) = (zero, zero);
    for (ends, values) in ends.groups::<4>(numbers) {
        let [a, b, c, d] = *ends;
        let even = _mm256_shuffle_epi8(_mm256_set_m128i(load(frame, c), load(frame, a)), reverse);
        let odd = _mm256_shuffle_epi8(_mm256_set_m128i(load(frame, d), load(frame, b)), reverse);
        let (low, goes_on) = sum_fours(_mm256_unpacklo_epi64(even, odd), _mm256_set1_epi8(-1));
        let (high, goes_on) = sum_fours(_mm256_unpackhi_epi64(even, odd), goes_on);
        let eights = sum_eights(low, high);
        let high =
            _mm256_mul_epu32(_mm256_unpackhi_epi32(eights, zero), _mm256_set1_epi64x(100_000_000));
        let parsed = _mm256_add_epi64(_mm256_unpacklo_epi32(eights, zero), high);
        zeros = _mm256_or_si256(zeros, _mm256_cmpeq_epi64(parsed, zero));
        too_long = _mm256_or_si256(too_long, goes_on);
        *values = cast(parsed);
    }
    (_mm256_movemask_epi8(too_long) == 0).then(|| _mm256_movemask_epi8(zeros) != 0)
}

/// Sums the digits of each `live` 64-bit lane in fours, last digit first, up to the first gap.
/// Also gives the lanes that had no gap.
#[inline]
#[target_feature(enable = "avx2")]
fn sum_fours(bytes: __m256i, live: __m256i) -> (__m256i, __m256i) {
    // A live lane is -1, and subtracting 1 from the mask of gaps sets just the bytes below the first.
    let gaps = _mm256_cmpgt_epi8(_mm256_set1_epi8(b'0' as i8), bytes);
    let below = _mm256_andnot_si256(gaps, _mm256_add_epi64(gaps, live));
    let digits = _mm256_and_si256(_mm256_and_si256(bytes, below), _mm256_set1_epi8(0x0f));
    let twos = _mm256_maddubs_epi16(digits, cast([[1u8, 10]; 16]));
    let goes_on = _mm256_and_si256(_mm256_cmpeq_epi64(gaps, _mm256_setzero_si256()), live);
    (_mm256_madd_epi16(twos, cast([[1u16, 100]; 8])), goes_on)
}

/// Each half of the result holds two sums of eight digits from `low`, then two from `high`.
#[inline]
#[target_feature(enable = "avx2")]
fn sum_eights(low: __m256i, high: __m256i) -> __m256i {
    _mm256_madd_epi16(_mm256_packus_epi32(low, high), cast([[1u16, 10_000]; 8]))
}

#[target_feature(enable = "avx2,popcnt")]
pub fn squeeze(text: &[u8], after_space: &mut bool, out: &mut [u8]) -> (usize, usize) {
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
