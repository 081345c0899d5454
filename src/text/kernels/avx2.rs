//! The kernels for 256-bit vectors.

use std::arch::x86_64::*;

use bytemuck::cast;

use super::gather::{self, Masks};
use super::{SPELLABLE, Word};
use crate::cpu::SET_BITS;
use crate::text::window::{BLOCK, Contents, Found, Frame, REACH};

#[target_feature(enable = "avx2,bmi1,popcnt")]
pub fn scan(frame: &Frame, found: &mut Found<'_>) -> Option<Contents> {
    let classify = |digits: &mut Masks| classify(frame, digits);
    gather::scan(frame, found, classify, |words| parse_short(words), |words| parse_long(words))
}

#[inline]
#[target_feature(enable = "avx2")]
fn classify(frame: &Frame, digits: &mut Masks) -> Option<Contents> {
    const LINE_FEED: u8 = 1;
    const RETURN: u8 = 2;
    let zero = _mm256_setzero_si256();
    let (mut largest, mut seen, mut line_feeds) = (zero, zero, zero);
    // Xor with its entry gives a byte's class. A shuffle takes a byte modulo 16, so each entry
    // serves one space, and other bytes keep some higher bit.
    let mut to_class = [0x80; 16];
    for (space, class) in
        [(b' ', 0), (b'\t', 0), (b'\n', LINE_FEED), (11, 0), (12, 0), (b'\r', RETURN)]
    {
        to_class[usize::from(space % 16)] = space ^ class;
    }
    for (digits, &block) in digits.iter_mut().zip(frame[REACH..].as_chunks::<BLOCK>().0) {
        let mut halves = [0; 2];
        for (half, bytes) in halves.iter_mut().zip(cast::<_, [__m256i; 2]>(block)) {
            let is_digit = _mm256_cmpgt_epi8(bytes, _mm256_set1_epi8(b'0' as i8 - 1));
            let entries = _mm256_shuffle_epi8(cast([to_class; 2]), bytes);
            let classes = _mm256_andnot_si256(is_digit, _mm256_xor_si256(entries, bytes));
            (largest, seen) = (_mm256_max_epu8(largest, bytes), _mm256_or_si256(seen, classes));
            // The sum counts only if there are no other classes. A window has 128 vectors, so it fits.
            line_feeds = _mm256_add_epi8(line_feeds, classes);
            *half = _mm256_movemask_epi8(is_digit);
        }
        *digits = cast(halves);
    }
    let all_up_to = |bytes, last| _mm256_movemask_epi8(within(bytes, 0, last)) == -1;
    let line_feeds = cast::<_, [u64; 4]>(_mm256_sad_epu8(line_feeds, zero)).iter().sum();
    let line_ends = all_up_to(seen, LINE_FEED).then_some(line_feeds);
    (all_up_to(seen, LINE_FEED | RETURN) && all_up_to(largest, b'9'))
        .then_some(Contents { line_ends, is_positive: true })
}

#[inline]
#[target_feature(enable = "avx2")]
fn parse_short(words: [[u64; 1]; 8]) -> [u64; 8] {
    let (zero, all) = (_mm256_setzero_si256(), _mm256_set1_epi8(-1));
    let [first, second] = cast(words);
    let eights = sum_eights(sum_fours(reverse(first), all).0, sum_fours(reverse(second), all).0);
    cast([_mm256_unpacklo_epi32(eights, zero), _mm256_unpackhi_epi32(eights, zero)])
}

#[inline]
#[target_feature(enable = "avx2")]
fn parse_long(words: [[u64; 2]; 4]) -> [u64; 4] {
    let zero = _mm256_setzero_si256();
    let [first, second] = cast(words);
    let (first, second) = (reverse(first), reverse(second));
    let (low, goes_on) = sum_fours(_mm256_unpackhi_epi64(first, second), _mm256_set1_epi8(-1));
    let eights = sum_eights(low, sum_fours(_mm256_unpacklo_epi64(first, second), goes_on).0);
    let high =
        _mm256_mul_epu32(_mm256_unpackhi_epi32(eights, zero), _mm256_set1_epi64x(100_000_000));
    let numbers = _mm256_add_epi64(_mm256_unpacklo_epi32(eights, zero), high);
    cast(_mm256_permute4x64_epi64::<0b11_01_10_00>(numbers))
}

/// Turns each word round.
#[inline]
#[target_feature(enable = "avx2")]
fn reverse(words: __m256i) -> __m256i {
    _mm256_shuffle_epi8(words, cast([[7u8, 6, 5, 4, 3, 2, 1, 0, 15, 14, 13, 12, 11, 10, 9, 8]; 2]))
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

#[target_feature(enable = "avx2")]
pub fn spell(numbers: &[u64], zero: Word, texts: &mut [u64], lens: &mut [u64]) -> Option<usize> {
    let (vectors, none) = (numbers.as_chunks::<4>().0, _mm256_setzero_si256());
    let (texts, lens) = (texts.as_chunks_mut::<4>().0, lens.as_chunks_mut::<4>().0);
    let ([zero_text, zero_len], mut largest) =
        ([zero.text, zero.len].map(|it| cast([it; 4])), none);
    // Two short loops overlap their turns better than one long one.
    for (&numbers, digits) in vectors.iter().zip(&mut *texts) {
        let numbers = cast(numbers);
        largest = _mm256_max_epu32(largest, numbers);
        // Each round halves the digits in a lane. Its quotient is an exact product and shift.
        let high =
            _mm256_srli_epi64::<40>(_mm256_mul_epu32(numbers, _mm256_set1_epi64x(109_951_163)));
        let low = _mm256_sub_epi32(numbers, _mm256_madd_epi16(high, _mm256_set1_epi64x(10_000)));
        *digits = cast(_mm256_or_si256(high, _mm256_slli_epi64::<32>(low)));
    }
    for (text, len) in texts[..vectors.len()].iter_mut().zip(lens) {
        let fours = cast(*text);
        let high = _mm256_srli_epi16::<3>(_mm256_mulhi_epu16(fours, _mm256_set1_epi16(5_243)));
        let low = _mm256_sub_epi16(fours, _mm256_mullo_epi16(high, _mm256_set1_epi16(100)));
        let twos = _mm256_or_si256(high, _mm256_slli_epi32::<16>(low));
        let tens = _mm256_mulhi_epu16(twos, _mm256_set1_epi16(6_554));
        let digits = _mm256_sub_epi16(
            _mm256_slli_epi16::<8>(twos),
            _mm256_mullo_epi16(tens, _mm256_set1_epi16((10 << 8) - 1)),
        );
        // Negating flips every bit above the lowest that is set, which lies in the first digit.
        let from_first = _mm256_or_si256(digits, _mm256_sub_epi64(none, digits));
        let bits = _mm256_srli_epi64::<1>(_mm256_sad_epu8(
            _mm256_andnot_si256(from_first, _mm256_set1_epi8(0x10)),
            none,
        ));
        let spelled =
            _mm256_srlv_epi64(_mm256_or_si256(digits, _mm256_set1_epi8(b'0' as i8)), bits);
        let is_zero = _mm256_cmpeq_epi64(fours, none);
        let spelled_len = _mm256_sub_epi64(_mm256_set1_epi64x(8), _mm256_srli_epi64::<3>(bits));
        *text = cast(_mm256_or_si256(spelled, _mm256_and_si256(is_zero, zero_text)));
        *len = cast(_mm256_or_si256(spelled_len, _mm256_and_si256(is_zero, zero_len)));
    }
    cast::<_, [u64; 4]>(largest).iter().all(|&it| it < SPELLABLE).then_some(4 * vectors.len())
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
