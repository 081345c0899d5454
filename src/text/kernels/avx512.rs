//! The kernels for 512-bit vectors, where one shuffle picks eight numbers out of the text.

use std::arch::x86_64::*;

use bytemuck::{cast, pod_read_unaligned};

use super::{Rows, SPELLABLE, avx2};
use crate::cpu::prefetch_output;
use crate::text::Buffer;
use crate::text::window::{BLOCK, Contents, Ends, Found, Frame, REACH, WINDOW};

#[target_feature(enable = "avx512bw,avx512vbmi,avx512vbmi2,bmi1,popcnt")]
pub fn scan(frame: &Frame, found: &mut Found<'_>) -> Option<Contents> {
    let contents = find_ends(frame, found.ends)?;
    let (ends, numbers) = (&mut *found.ends, &mut *found.numbers);
    let is_positive = match ends.widest_span(1) {
        ..=9 if ends.widest_span(8) <= BLOCK as u16 => parse_short::<1>(frame, ends, numbers),
        ..=9 => parse_short::<2>(frame, ends, numbers),
        // Seven such steps and the 16 bytes of the first number are within reach.
        10..=16 => parse_long(frame, ends, numbers),
        _ => return avx2::scan(frame, found),
    };
    Some(Contents { is_positive, ..contents })
}

impl Ends {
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

    /// The most bytes that `count` numbers in a row take, each with the space before it.
    #[inline(always)]
    fn widest_span(&self, count: usize) -> u16 {
        let ends = &self.offsets[..self.len];
        let (first, later) = ends.split_at(count.min(ends.len()));
        let spans = ends.iter().zip(later).map(|(end, later)| later - end);
        spans.fold(first.last().map_or(0, |end| end + 1), u16::max)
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

#[inline(always)]
fn lanes(value: impl Fn(u8) -> u8) -> __m512i {
    cast(std::array::from_fn::<u8, BLOCK, _>(|lane| value(lane as u8)))
}

#[inline]
#[target_feature(enable = "avx512bw")]
fn within(bytes: __m512i, first: u8, last: u8) -> u64 {
    let moved = _mm512_sub_epi8(bytes, _mm512_set1_epi8(first as i8));
    _mm512_cmple_epu8_mask(moved, _mm512_set1_epi8((last - first) as i8))
}

#[inline]
#[target_feature(enable = "avx512bw")]
fn equals(bytes: __m512i, byte: u8) -> u64 {
    _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8(byte as i8))
}

/// Gives `None` if a byte is neither digit nor space.
#[inline]
#[target_feature(enable = "avx512bw,avx512vbmi,avx512vbmi2,popcnt")]
fn find_ends(frame: &Frame, ends: &mut Ends) -> Option<Contents> {
    const LINE_FEED: u8 = 1;
    const RETURN: u8 = 2;
    const UNKNOWN: u8 = 4;
    let zero = _mm512_setzero_si512();
    let (mut seen, mut line_feeds) = (zero, zero);
    // Xor with its entry gives a byte's class. A shuffle takes a byte modulo 64, and so larger
    // ones keep their top bits.
    let to_class = lanes(|byte| {
        byte ^ match byte {
            b'\n' => LINE_FEED,
            b'\r' => RETURN,
            b' ' | b'\t'..=b'\r' | b'0'..=b'9' => 0,
            _ => UNKNOWN,
        }
    });
    let classify = |block: [u8; BLOCK]| {
        let bytes = cast(block);
        let classes = _mm512_xor_si512(_mm512_permutexvar_epi8(bytes, to_class), bytes);
        seen = _mm512_or_si512(seen, classes);
        // The sum counts only if there are no other classes. A window has 64 vectors, so it fits.
        line_feeds = _mm512_add_epi8(line_feeds, classes);
        _mm512_cmpgt_epu8_mask(bytes, _mm512_set1_epi8(b' ' as i8))
    };
    let (places, mut offset) = (lanes(|lane| lane), _mm256_setzero_si256());
    ends.list(frame, classify, |end_bits, room| {
        // At most every other byte is an end, and seldom more than one in four.
        let [found, _]: [[__m128i; 2]; 2] = cast(_mm512_maskz_compress_epi8(end_bits, places));
        let widen =
            |found| cast::<_, [u16; 16]>(_mm256_add_epi16(_mm256_cvtepu8_epi16(found), offset));
        room[..16].copy_from_slice(&widen(found[0]));
        if end_bits.count_ones() > 16 {
            room[16..32].copy_from_slice(&widen(found[1]));
        }
        offset = _mm256_add_epi16(offset, _mm256_set1_epi16(BLOCK as i16));
    });
    let line_feeds = _mm512_reduce_add_epi64(_mm512_sad_epu8(line_feeds, zero)) as u64;
    let has_only = |classes: u8| within(seen, 0, classes) == u64::MAX;
    let line_ends = has_only(LINE_FEED).then_some(line_feeds);
    has_only(LINE_FEED | RETURN).then_some(Contents { line_ends, is_positive: true })
}

/// Parses numbers of up to 8 digits, of which any eight lie within so many `BLOCKS`. Returns
/// whether none is 0.
#[inline]
#[target_feature(enable = "avx512bw,avx512vbmi")]
fn parse_short<const BLOCKS: usize>(
    frame: &Frame,
    ends: &mut Ends,
    numbers: &mut Buffer<u64>,
) -> bool {
    let (zero, mut least) = (_mm512_setzero_si512(), _mm512_set1_epi8(-1));
    for (&ends, values) in ends.groups::<16>(numbers) {
        let fours = |ends| sum_fours(pick::<BLOCKS>(frame, ends, 0), u8::MAX).0;
        let [first, second] = cast(ends);
        let eights = sum_eights(fours(first), fours(second));
        least = _mm512_min_epu32(least, eights);
        *values = cast([_mm512_unpacklo_epi32(eights, zero), _mm512_unpackhi_epi32(eights, zero)]);
    }
    _mm512_cmpeq_epi32_mask(least, zero) == 0
}

/// Parses numbers of up to 15 digits. Returns whether none is 0.
#[inline]
#[target_feature(enable = "avx512bw,avx512vbmi")]
fn parse_long(frame: &Frame, ends: &mut Ends, numbers: &mut Buffer<u64>) -> bool {
    let (zero, mut least) = (_mm512_setzero_si512(), _mm512_set1_epi8(-1));
    for (&ends, values) in ends.groups::<8>(numbers) {
        let (low, goes_on) = sum_fours(pick::<2>(frame, ends, 0), u8::MAX);
        let eights = sum_eights(low, sum_fours(pick::<2>(frame, ends, 8), goes_on).0);
        let high =
            _mm512_mul_epu32(_mm512_unpackhi_epi32(eights, zero), _mm512_set1_epi64(100_000_000));
        let parsed = _mm512_add_epi64(_mm512_unpacklo_epi32(eights, zero), high);
        least = _mm512_min_epu64(least, parsed);
        *values = cast(parsed);
    }
    _mm512_cmpeq_epi64_mask(least, zero) == 0
}

/// The eight bytes before each end, last byte first, once `skipped` are passed. Only those within
/// so many `BLOCKS` of the last end are right.
#[inline]
#[target_feature(enable = "avx512bw,avx512vbmi")]
fn pick<const BLOCKS: usize>(frame: &Frame, ends: [u16; 8], skipped: i8) -> __m512i {
    /// From the last end on, what turns any end into the places of the bytes before it.
    static COUNTDOWN: [u8; REACH + 8] = {
        let (mut table, mut index) = ([0; _], 0);
        while index < table.len() {
            (table[index], index) = (!(index as u8), index + 1);
        }
        table
    };
    let last = usize::from(ends[7]) % WINDOW;
    let [first, second]: [__m512i; 2] = pod_read_unaligned(&frame[last..][..REACH]);
    // A shuffle takes its places modulo the bytes that it picks from, so low bytes are enough.
    let each_end =
        _mm512_shuffle_epi8(_mm512_broadcast_i32x4(cast(ends)), lanes(|lane| lane / 8 * 2));
    let backward = _mm512_set1_epi64(pod_read_unaligned(&COUNTDOWN[last % REACH..][..8]));
    let places = _mm512_sub_epi8(_mm512_add_epi8(each_end, backward), _mm512_set1_epi8(skipped));
    match BLOCKS {
        1 => _mm512_permutexvar_epi8(places, second),
        _ => _mm512_permutex2var_epi8(first, places, second),
    }
}

/// Sums the digits of each `live` 64-bit lane in fours, last digit first, up to the first gap.
/// Also gives the lanes that had no gap.
#[inline]
#[target_feature(enable = "avx512bw")]
fn sum_fours(bytes: __m512i, live: u8) -> (__m512i, u8) {
    // Digits have bit 4 set and white space does not. Subtracting 1 sets the bits below the first gap.
    let gaps = _mm512_andnot_si512(bytes, _mm512_set1_epi8(0x10));
    let below = _mm512_andnot_si512(gaps, _mm512_add_epi64(gaps, _mm512_set1_epi8(-1)));
    let values = _mm512_subs_epu8(bytes, _mm512_set1_epi8(b'0' as i8));
    let twos = _mm512_maddubs_epi16(
        _mm512_maskz_and_epi64(live, values, below),
        _mm512_set1_epi16(10 << 8 | 1),
    );
    (_mm512_madd_epi16(twos, _mm512_set1_epi32(100 << 16 | 1)), _mm512_testn_epi64_mask(gaps, gaps))
}

/// Each quarter of the result holds two sums of eight digits from `low`, then two from `high`.
#[inline]
#[target_feature(enable = "avx512bw")]
fn sum_eights(low: __m512i, high: __m512i) -> __m512i {
    _mm512_madd_epi16(_mm512_packus_epi32(low, high), _mm512_set1_epi32(10_000 << 16 | 1))
}

#[target_feature(enable = "avx512bw,avx512vbmi2,popcnt")]
pub fn squeeze(text: &[u8], after_space: &mut bool, out: &mut [u8]) -> (usize, usize) {
    let vectors = text.as_chunks::<BLOCK>().0;
    let (mut written, mut carry) = (0, u64::from(*after_space));
    for &bytes in vectors {
        let bytes = cast(bytes);
        let spaces = within(bytes, b'\t', b'\n') | equals(bytes, b'\r') | equals(bytes, b' ');
        let keep = !(spaces & (spaces << 1 | carry));
        carry = spaces >> 63;
        let kept =
            _mm512_maskz_compress_epi8(keep, _mm512_mask_set1_epi8(bytes, spaces, b' ' as i8));
        out[written..][..BLOCK].copy_from_slice(&cast::<_, [u8; BLOCK]>(kept));
        written += keep.count_ones() as usize;
    }
    *after_space = carry == 1;
    (vectors.len() * BLOCK, written)
}

/// Spells eight numbers, lays their rows two to a vector, and packs the bytes that are not NUL.
#[target_feature(enable = "avx512bw,avx512vbmi2,popcnt")]
pub fn write_rows(rows: &Rows<'_>, out: &mut [u8]) -> Option<usize> {
    let tails = cast([[0; 16], rows.tail, [0; 16], rows.tail]);
    let (mut written, mut largest) = (0, _mm512_setzero_si512());
    let spell_next = |numbers: Option<&[u64; 8]>, largest: &mut __m512i| {
        let numbers = cast(numbers.copied().unwrap_or_default());
        *largest = _mm512_max_epu64(*largest, numbers);
        spell(numbers, rows.zero)
    };
    let mut numbers = rows.numbers.iter();
    let mut next = spell_next(numbers.next(), &mut largest);
    for &heads in rows.heads {
        // Spelling is a long chain, so it runs one turn ahead.
        let texts = std::mem::replace(&mut next, spell_next(numbers.next(), &mut largest));
        let room: &mut [u8; 5 * BLOCK] = out[written..].first_chunk_mut().expect("there is room");
        prefetch_output(room, 3);
        let mut len = 0;
        for row in [0, 2, 4, 6] {
            let order = _mm512_setr_epi64(row, row + 8, 0, 0, row + 1, row + 9, 0, 0);
            let words = _mm512_permutex2var_epi64(cast(heads), order, texts);
            let rows = _mm512_mask_blend_epi64(0b0011_0011, tails, words);
            let keep = _mm512_test_epi8_mask(rows, rows);
            let kept: [u8; BLOCK] = cast(_mm512_maskz_compress_epi8(keep, rows));
            room[len..len + BLOCK].copy_from_slice(&kept);
            len += keep.count_ones() as usize;
        }
        written += len;
    }
    (_mm512_reduce_max_epu64(largest) < SPELLABLE).then_some(written)
}

/// The eight digits of each number, with NUL bytes for leading zeros, or `zero` for 0.
#[inline]
#[target_feature(enable = "avx512bw")]
fn spell(numbers: __m512i, zero: u64) -> __m512i {
    // Each round halves the digits in a lane. Its quotient is an exact product and shift.
    let high = _mm512_srli_epi64::<40>(_mm512_mul_epu32(numbers, _mm512_set1_epi64(109_951_163)));
    let low = _mm512_sub_epi32(numbers, _mm512_madd_epi16(high, _mm512_set1_epi64(10_000)));
    let fours = _mm512_or_si512(high, _mm512_slli_epi64::<32>(low));
    let high = _mm512_srli_epi16::<3>(_mm512_mulhi_epu16(fours, _mm512_set1_epi16(5_243)));
    let low = _mm512_sub_epi16(fours, _mm512_mullo_epi16(high, _mm512_set1_epi16(100)));
    let twos = _mm512_or_si512(high, _mm512_slli_epi32::<16>(low));
    let tens = _mm512_mulhi_epu16(twos, _mm512_set1_epi16(6_554));
    let digits = _mm512_sub_epi16(
        _mm512_slli_epi16::<8>(twos),
        _mm512_mullo_epi16(tens, _mm512_set1_epi16((10 << 8) - 1)),
    );
    // Negating flips every bit above the lowest that is set, which lies in the first digit.
    let from_first = _mm512_or_si512(digits, _mm512_sub_epi64(_mm512_setzero_si512(), digits));
    let texts = _mm512_or_si512(digits, _mm512_and_si512(from_first, _mm512_set1_epi8(b'0' as i8)));
    _mm512_mask_set1_epi64(texts, _mm512_testn_epi64_mask(numbers, numbers), zero as i64)
}
