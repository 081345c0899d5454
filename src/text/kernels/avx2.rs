//! The kernels for 256-bit vectors.

use std::arch::x86_64::*;

use bytemuck::{cast, pod_read_unaligned};

use super::gather::{self, Masks};
use super::{SPELLABLE, Word};
use crate::cpu::{Aligned, SET_BITS};
use crate::text::window::{BLOCK, Contents, Found, Frame, LIST, REACH};

#[target_feature(enable = "avx2,bmi1,popcnt")]
pub fn scan(frame: &Frame, found: &mut Found<'_>) -> Option<Contents> {
    let classify = |digits: &mut Masks| classify(frame, digits);
    let short = |ends: &Masks, found: &mut Found<'_>| {
        found.ends.len = match found.needs_ends {
            true => pick_words::<true>(frame, ends, found),
            false => pick_words::<false>(frame, ends, found),
        };
        parse_short(found)
    };
    gather::scan(frame, found, classify, short, |words| parse_long(words))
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

/// For each mask of the ends in eight bytes, of which there are at most four, the shuffle that picks
/// the word before each end out of those bytes and the eight before them, last byte first.
static PICKS: Aligned<[[u8; 32]; 256]> = {
    let (mut picks, mut cell) = ([[0; 32]; 256], 0);
    while cell < 32 * 256 {
        let (mask, byte) = (cell / 32, cell % 32);
        picks[mask][byte] = SET_BITS[mask].to_le_bytes()[byte / 8] + 7 - byte as u8 % 8;
        cell += 1;
    }
    Aligned(picks)
};

/// For each such mask, the places of its ends in 16 bits each.
static PLACES: [u64; 256] = {
    let (mut places, mut cell) = ([0; 256], 0);
    while cell < 4 * 256 {
        places[cell / 4] |= (SET_BITS[cell / 4].to_le_bytes()[cell % 4] as u64) << (cell % 4 * 16);
        cell += 1;
    }
    places
};

/// Lists the word before each end in the scratch, last byte first, and returns how many they are.
///
/// Its steps go by the bytes and not by the numbers, so it has no branch to miss.
#[inline]
#[target_feature(enable = "avx2,popcnt")]
fn pick_words<const LISTS_ENDS: bool>(frame: &Frame, ends: &Masks, found: &mut Found<'_>) -> usize {
    const EACH: u64 = 0x0001_0001_0001_0001;
    /// Room for a block, even if each of its bytes were an end.
    const ROOM: usize = BLOCK + 4;
    let (words, mut len) = (found.scratch.room(LIST), 0);
    let words: &mut [u64; LIST] = words.first_chunk_mut().expect("there is room");
    for (index, masks) in bytemuck::cast_slice::<_, [u8; 8]>(ends).iter().enumerate() {
        let bytes = &frame[REACH + index * BLOCK - 8..][..BLOCK + 8];
        let (words, offsets) = (&mut words[len..][..ROOM], &mut found.ends.offsets[len..][..ROOM]);
        let mut count = 0;
        for (at, &mask) in (0..BLOCK).step_by(8).zip(masks) {
            let both = _mm256_broadcastsi128_si256(pod_read_unaligned(&bytes[at..at + 16]));
            let picked: [u64; 4] = cast(_mm256_shuffle_epi8(both, cast(PICKS[usize::from(mask)])));
            words[count..count + 4].copy_from_slice(&picked);
            if LISTS_ENDS {
                let places = PLACES[usize::from(mask)] + (index * BLOCK + at) as u64 * EACH;
                offsets[count..count + 4].copy_from_slice(&cast::<_, [u16; 4]>(places));
            }
            count += mask.count_ones() as usize;
        }
        len += count;
    }
    len
}

/// Parses the words that are listed. Returns whether no number is 0.
#[inline]
#[target_feature(enable = "avx2")]
fn parse_short(Found { numbers, ends, scratch, .. }: &mut Found<'_>) -> bool {
    let (zero, all) = (_mm256_setzero_si256(), _mm256_set1_epi8(-1));
    let words = scratch.room(ends.len + 8);
    words[ends.len..].fill(u64::from_ne_bytes(*b"1       "));
    let (room, mut least) =
        (numbers.room(ends.len.next_multiple_of(8)).as_chunks_mut::<8>().0, all);
    for (numbers, &words) in room.iter_mut().zip(words.as_chunks::<8>().0) {
        let [first, second] = cast(words);
        let eights = sum_eights(sum_fours(first, all).0, sum_fours(second, all).0);
        least = _mm256_min_epu32(least, eights);
        *numbers = cast([_mm256_unpacklo_epi32(eights, zero), _mm256_unpackhi_epi32(eights, zero)]);
    }
    !cast::<_, [u32; 8]>(least).contains(&0)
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
    // A live lane is -1, and subtracting 1 from the mask of gaps sets the bytes below the first. What
    // stays set above it are gaps, whose value is 0.
    let gaps = _mm256_cmpgt_epi8(_mm256_set1_epi8(b'0' as i8), bytes);
    let values = _mm256_subs_epu8(bytes, _mm256_set1_epi8(b'0' as i8));
    let digits = _mm256_and_si256(values, _mm256_add_epi64(gaps, live));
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
        // A shuffle takes a byte modulo 16, and only the spaces find themselves there.
        let found = _mm256_shuffle_epi8(cast([*b" \0\0\0\0\0\0\0\0\t\n\0\0\r\0\0"; 2]), bytes);
        let is_space = _mm256_cmpeq_epi8(found, bytes);
        let bytes = _mm256_blendv_epi8(bytes, _mm256_set1_epi8(b' ' as i8), is_space);
        let spaces = _mm256_movemask_epi8(is_space) as u32;
        let keep = !(spaces & (spaces << 1 | carry));
        carry = spaces >> 31;

        let room = &mut out[written..][..32];
        written += keep.count_ones() as usize;
        if keep == u32::MAX {
            room.copy_from_slice(&cast::<_, [u8; 32]>(bytes));
            continue;
        }
        // One shuffle packs each quarter within itself.
        let orders = cast(keep.to_le_bytes().map(|keep| SET_BITS[usize::from(keep)]));
        let orders = _mm256_or_si256(orders, cast([[[0u8; 8], [8; 8]]; 2]));
        let quarters: [[u8; 8]; 4] = cast(_mm256_shuffle_epi8(bytes, orders));
        for (quarter, before) in quarters.iter().zip([0, 0xff, 0xffff, 0xff_ffff]) {
            room[(keep & before).count_ones() as usize..][..8].copy_from_slice(quarter);
        }
    }
    *after_space = carry == 1;
    (vectors.len() * 32, written)
}

/// Spreads the text out to where the copy has its bytes, and compares those.
#[target_feature(enable = "avx2,popcnt")]
pub fn skip_crlf_copy(text: &[u8], copy: &[u8]) -> Option<(usize, usize)> {
    let lanes: __m256i = cast([std::array::from_fn::<u8, 16, _>(|lane| lane as u8); 2]);
    let (mut in_text, mut in_copy) = (0, 0);
    while let (Some(wanted), Some(given)) =
        (text[in_text..].first_chunk::<32>(), copy[in_copy..].first_chunk::<33>())
    {
        let [bytes, next] = [0, 1].map(|at| pod_read_unaligned(&given[at..at + 32]));
        let is_return = equals(bytes, b'\r');
        let returns = _mm256_movemask_epi8(is_return) as u32;
        // Each half sums its own CRs, of which each is -1, up to each lane.
        let mut moves = _mm256_add_epi8(is_return, _mm256_slli_si256::<1>(is_return));
        moves = _mm256_add_epi8(moves, _mm256_slli_si256::<2>(moves));
        moves = _mm256_add_epi8(moves, _mm256_slli_si256::<4>(moves));
        moves = _mm256_add_epi8(moves, _mm256_slli_si256::<8>(moves));
        let starts = [0, 16 - (returns & 0xffff).count_ones() as usize];
        let halves: [__m128i; 2] = starts.map(|at| pod_read_unaligned(&wanted[at..at + 16]));
        let spread = _mm256_shuffle_epi8(cast(halves), _mm256_add_epi8(lanes, moves));
        let is_right =
            _mm256_blendv_epi8(_mm256_cmpeq_epi8(spread, bytes), equals(next, b'\n'), is_return);
        if _mm256_movemask_epi8(is_right) != -1 {
            return None;
        }
        (in_text, in_copy) = (in_text + 32 - returns.count_ones() as usize, in_copy + 32);
    }
    Some((in_text, in_copy))
}

#[target_feature(enable = "avx2")]
pub fn spell(numbers: &[u64], zero: Word, texts: &mut [u64], lens: &mut [u64]) -> Option<usize> {
    if let Some(done) = spell_small(numbers, zero, texts, lens) {
        return Some(done);
    }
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
        let digits = digits_of_fours(fours);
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

/// As [`spell`] with twice the lanes, if no text is longer than four bytes.
#[inline]
#[target_feature(enable = "avx2")]
fn spell_small(numbers: &[u64], zero: Word, texts: &mut [u64], lens: &mut [u64]) -> Option<usize> {
    let (eights, none) = (numbers.as_chunks::<8>().0, _mm256_setzero_si256());
    let [zero_text, zero_len] =
        [u32::try_from(zero.text).ok()?, zero.len as u32].map(|it| cast([it; 8]));
    let (texts, lens) = (texts.as_chunks_mut::<8>().0, lens.as_chunks_mut::<8>().0);
    let apart = |lanes| {
        cast([_mm256_blend_epi32::<0b1010_1010>(lanes, none), _mm256_srli_epi64::<32>(lanes)])
    };
    for ((&numbers, text), len) in eights.iter().zip(texts).zip(lens) {
        let [first, second] = cast(numbers);
        let beyond = _mm256_subs_epu16(_mm256_max_epu16(first, second), _mm256_set1_epi64x(9_999));
        if _mm256_testz_si256(beyond, beyond) == 0 {
            return None;
        }
        let fours = _mm256_or_si256(first, _mm256_slli_epi64::<32>(second));
        let digits = digits_of_fours(fours);
        let from_first = _mm256_or_si256(digits, _mm256_sub_epi32(none, digits));
        let padding = _mm256_andnot_si256(from_first, _mm256_set1_epi8(0x10));
        let bits = _mm256_srli_epi32::<25>(_mm256_mullo_epi32(padding, _mm256_set1_epi8(1)));
        let spelled =
            _mm256_srlv_epi32(_mm256_or_si256(digits, _mm256_set1_epi8(b'0' as i8)), bits);
        let spelled_len = _mm256_sub_epi32(_mm256_set1_epi32(4), _mm256_srli_epi32::<3>(bits));
        let is_zero = _mm256_cmpeq_epi32(fours, none);
        *text = apart(_mm256_or_si256(spelled, _mm256_and_si256(is_zero, zero_text)));
        *len = apart(_mm256_or_si256(spelled_len, _mm256_and_si256(is_zero, zero_len)));
    }
    Some(8 * eights.len())
}

/// The digits of each 32-bit lane, which is below 10,000, one a byte with the first lowest.
#[inline]
#[target_feature(enable = "avx2")]
fn digits_of_fours(fours: __m256i) -> __m256i {
    let high = _mm256_srli_epi16::<3>(_mm256_mulhi_epu16(fours, _mm256_set1_epi16(5_243)));
    let low = _mm256_sub_epi16(fours, _mm256_mullo_epi16(high, _mm256_set1_epi16(100)));
    let twos = _mm256_or_si256(high, _mm256_slli_epi32::<16>(low));
    let tens = _mm256_mulhi_epu16(twos, _mm256_set1_epi16(6_554));
    _mm256_sub_epi16(
        _mm256_slli_epi16::<8>(twos),
        _mm256_mullo_epi16(tens, _mm256_set1_epi16((10 << 8) - 1)),
    )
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
