//! The kernels for Arm's 128-bit vectors.

use std::arch::aarch64::*;

use bytemuck::cast;

use super::gather::{self, Masks};
use crate::cpu::SET_BITS;
use crate::text::window::{BLOCK, Contents, Found, Frame, REACH};

#[target_feature(enable = "neon")]
pub fn scan(frame: &Frame, found: &mut Found<'_>) -> Option<Contents> {
    let classify = |digits: &mut Masks| classify(frame, digits);
    let short = |ends: &Masks, found: &mut Found<'_>| {
        gather::parse(frame, ends, found, |words| parse_short(words))
    };
    gather::scan(frame, found, classify, short, |words| parse_long(words))
}

#[inline]
#[target_feature(enable = "neon")]
fn classify(frame: &Frame, digits: &mut Masks) -> Option<Contents> {
    const LINE_FEED: u8 = 1;
    const RETURN: u8 = 2;
    const OTHER_SPACE: u8 = 4;
    const DIGIT: u8 = 8;
    // A lookup gives 0 for a byte past its table.
    let classes: [u8; BLOCK] = std::array::from_fn(|byte| match byte as u8 {
        b'\n' => LINE_FEED,
        b'\r' => RETURN,
        b' ' | b'\t'..=b'\r' => OTHER_SPACE,
        b'0'..=b'9' => DIGIT,
        _ => 0,
    });
    let (mut least, mut seen, mut line_feeds) =
        (vdupq_n_u8(u8::MAX), vdupq_n_u8(0), vdupq_n_u16(0));
    for (digits, &block) in digits.iter_mut().zip(frame[REACH..].as_chunks::<BLOCK>().0) {
        let (mut is_digit, mut in_block) = (cast::<_, [uint8x16_t; 4]>(block), vdupq_n_u8(0));
        for bytes in &mut is_digit {
            let class = vqtbl4q_u8(cast(classes), *bytes);
            (least, seen) = (vminq_u8(least, class), vorrq_u8(seen, class));
            in_block = vsubq_u8(in_block, vceqq_u8(class, vdupq_n_u8(LINE_FEED)));
            *bytes = vceqq_u8(class, vdupq_n_u8(DIGIT));
        }
        line_feeds = vpadalq_u8(line_feeds, in_block);
        *digits = mask(is_digit);
    }
    let has_return = vmaxvq_u8(vandq_u8(seen, vdupq_n_u8(RETURN))) != 0;
    let line_ends = (!has_return).then_some(vaddvq_u16(line_feeds).into());
    (vminvq_u8(least) != 0).then_some(Contents { line_ends, is_positive: true })
}

/// A bit for each of 64 lanes, which are all ones or all zeros.
#[inline]
#[target_feature(enable = "neon")]
fn mask([a, b, c, d]: [uint8x16_t; 4]) -> u64 {
    let bit = |lanes| vandq_u8(lanes, cast([[1u8, 2, 4, 8, 16, 32, 64, 128]; 2]));
    let fours = vpaddq_u8(vpaddq_u8(bit(a), bit(b)), vpaddq_u8(bit(c), bit(d)));
    cast(vget_low_u8(vpaddq_u8(fours, fours)))
}

#[inline]
#[target_feature(enable = "neon")]
fn parse_short(words: [[u64; 1]; 4]) -> [u64; 4] {
    let ([first, second], all) = (cast(words), vdupq_n_u64(u64::MAX));
    let eights = sum_eights(last_digits(first, all).0, last_digits(second, all).0);
    cast([vmovl_u32(vget_low_u32(eights)), vmovl_high_u32(eights)])
}

#[inline]
#[target_feature(enable = "neon")]
fn parse_long(words: [[u64; 2]; 2]) -> [u64; 2] {
    let [first, second] = cast(words);
    let (low, goes_on) = last_digits(vzip2q_u64(first, second), vdupq_n_u64(u64::MAX));
    let eights = sum_eights(low, last_digits(vzip1q_u64(first, second), goes_on).0);
    cast(vmlal_high_n_u32(vmovl_u32(vget_low_u32(eights)), eights, 100_000_000))
}

/// The digits that each `live` word ends with, last digit first. Also gives the words that had no gap.
#[inline]
#[target_feature(enable = "neon")]
fn last_digits(words: uint64x2_t, live: uint64x2_t) -> (uint8x16_t, uint64x2_t) {
    let bytes = vrev64q_u8(cast(words));
    // A live lane is -1, and subtracting 1 from the mask of gaps sets just the bytes below the first.
    let gaps: uint64x2_t = cast(vcltq_u8(bytes, vdupq_n_u8(b'0')));
    let below = cast(vbicq_u64(vaddq_u64(gaps, live), gaps));
    (vandq_u8(vqsubq_u8(bytes, vdupq_n_u8(b'0')), below), vandq_u64(vceqzq_u64(gaps), live))
}

/// The values of two words of digits from `first`, then of two from `second`.
#[inline]
#[target_feature(enable = "neon")]
fn sum_eights(first: uint8x16_t, second: uint8x16_t) -> uint32x4_t {
    let twos = vmlaq_u8(vuzp1q_u8(first, second), vuzp2q_u8(first, second), vdupq_n_u8(10));
    // As one wider lane, the upper of two neighbours weighs too much by a known amount.
    let fours = vmlsq_n_u16(cast(twos), vshrq_n_u16::<8>(cast(twos)), (1 << 8) - 100);
    vmlsq_n_u32(cast(fours), vshrq_n_u32::<16>(cast(fours)), (1 << 16) - 10_000)
}

#[target_feature(enable = "neon")]
pub fn squeeze(text: &[u8], after_space: &mut bool, out: &mut [u8]) -> (usize, usize) {
    let (blocks, space) = (text.as_chunks::<BLOCK>().0, vdupq_n_u8(b' '));
    let (mut written, mut carry) = (0, u64::from(*after_space));
    for &block in blocks {
        // A byte past the table stays as it is.
        let blanked =
            cast::<[u8; 16], _>(*b"\0\x01\x02\x03\x04\x05\x06\x07\x08  \x0b\x0c \x0e\x0f");
        let vectors = cast::<_, [uint8x16_t; 4]>(block).map(|it| vqtbx1q_u8(it, blanked, it));
        let spaces = mask(vectors.map(|bytes| vceqq_u8(bytes, space)));
        let keep = !(spaces & (spaces << 1 | carry));
        carry = spaces >> 63;

        let room = &mut out[written..][..BLOCK];
        written += keep.count_ones() as usize;
        if keep == u64::MAX {
            room.copy_from_slice(&cast::<_, [u8; BLOCK]>(vectors));
            continue;
        }
        let mut kept = 0;
        for (eight, keep) in cast::<_, [uint8x8_t; 8]>(vectors).into_iter().zip(keep.to_le_bytes())
        {
            let packed: [u8; 8] = cast(vtbl1_u8(eight, cast(SET_BITS[usize::from(keep)])));
            room[kept..kept + 8].copy_from_slice(&packed);
            kept += keep.count_ones() as usize;
        }
    }
    *after_space = carry == 1;
    (blocks.len() * BLOCK, written)
}
