//! Numbers to decimal digits, eight at a time in one word.

use bytemuck::{cast, cast_slice_mut};

use super::Buffer;
use super::kernels::{self, SPELLABLE, Word};
use crate::cpu::{Aligned, Cpu};

/// The room that [`write`] needs.
pub const ROOM: usize = 24;

const ZEROS: u64 = u64::from_le_bytes([b'0'; 8]);

/// The most numbers that [`Spellings`] holds.
pub const COLUMN: usize = 1_000;

/// A column of numbers as text, spelled in vector lanes.
#[derive(Debug)]
pub struct Spellings {
    /// Each as in a [`Word`].
    pub texts: Aligned<[u64; COLUMN]>,
    pub lens: Aligned<[u64; COLUMN]>,
}

impl Spellings {
    pub const EMPTY: Self = Self { texts: Aligned([0; COLUMN]), lens: Aligned([0; COLUMN]) };

    /// Spells up to a [`COLUMN`] of numbers, with `zero` for 0. Returns whether all have fitted.
    pub fn spell(&mut self, cpu: Cpu, numbers: &[u64], zero: Word) -> bool {
        let Self { texts: Aligned(texts), lens: Aligned(lens) } = self;
        kernels::spell(cpu, numbers, zero, texts, lens).is_some_and(|done| {
            let rest = &numbers[done..];
            rest.is_empty() || spell_column(rest, zero, &mut texts[done..], &mut lens[done..])
        })
    }
}

/// Each loop is kept free of branches and simple, so that the compiler makes it a vector loop.
fn spell_column(numbers: &[u64], zero: Word, texts: &mut [u64], lens: &mut [u64]) -> bool {
    // What turns the spelling of 0 into that of `zero`.
    let change = (zero.text ^ u64::from(b'0'), zero.len ^ 1);
    let overflow =
        numbers.iter().fold(0, |all, &number| all | (SPELLABLE - 1).wrapping_sub(number) | number);
    let texts = &mut texts[..numbers.len()];
    eight_digits_each(numbers.iter().map(|&number| number as u32), texts);
    for (text, len) in texts.iter_mut().zip(lens) {
        let digits = u64::from_le(*text);
        // A 1 in each byte below the first digit, summed by doubling. The last digit always counts.
        let mut padding = (!digits & digits.wrapping_sub(1)) >> 4 & 0x0001_0101_0101_0101;
        padding += padding >> 32;
        padding += padding >> 16;
        padding = (padding + (padding >> 8)) & 7;
        let if_zero = u64::from(digits == 0).wrapping_neg();
        *text = (digits ^ ZEROS) >> (8 * padding) ^ (change.0 & if_zero);
        *len = (8 - padding) ^ (change.1 & if_zero);
    }
    overflow >> 63 == 0
}

/// As [`eight_digits`] in memory order, for up to a [`COLUMN`] of numbers.
#[inline(always)]
fn eight_digits_each(numbers: impl Iterator<Item = u32>, digits: &mut [u64]) {
    let mut all_halves = [[0; 2]; COLUMN];
    for (pair, number) in all_halves.iter_mut().zip(numbers) {
        *pair = halves(number);
    }
    for (digits, &half) in cast_slice_mut(digits).iter_mut().zip(all_halves.as_flattened()) {
        *digits = four_digits(half);
    }
}

/// The digits of `number`, which is below [`SPELLABLE`], one a byte with the first lowest.
#[inline(always)]
fn eight_digits(number: u32) -> u64 {
    u64::from_le(cast(halves(number).map(four_digits)))
}

/// The first and the last four digits of `number`, which is below [`SPELLABLE`].
#[inline(always)]
fn halves(number: u32) -> [u16; 2] {
    let high = number / 10_000;
    // Packing them in one lane spares the vector loop its shuffles.
    let packed = high & 0xffff | (number - high * 10_000) << 16;
    cast::<_, [u16; 2]>(packed.to_le()).map(u16::from_le)
}

/// The digits of `number`, which is below 10,000, one a byte in memory order.
#[inline(always)]
fn four_digits(number: u16) -> [u16; 2] {
    // Vector units take the top half of a 16-bit product at once. Here it is an exact quotient.
    let two_digits = |pair: u16| {
        let tens = ((u32::from(pair) * 6_554) >> 16) as u16;
        (tens | pair.wrapping_sub(tens.wrapping_mul(10)) << 8).to_le()
    };
    let hundreds = ((u32::from(number) * 5_243) >> 16) as u16 >> 3;
    [two_digits(hundreds), two_digits(number.wrapping_sub(hundreds * 100))]
}

/// Writes `number` at the start of `out`, which has [`ROOM`], and returns its length.
#[inline(always)]
pub fn write(number: u64, out: &mut [u8]) -> usize {
    let append = |out: &mut [u8], len: usize, digits: u64| {
        let digits = eight_digits((digits % SPELLABLE) as u32);
        out[len..len + 8].copy_from_slice(&(digits ^ ZEROS).to_le_bytes());
        len + 8
    };
    if number < SPELLABLE {
        return write_short(number as u32, out);
    }
    let high = number / SPELLABLE;
    let len = if high < SPELLABLE {
        write_short(high as u32, out)
    } else {
        let len = write_short((high / SPELLABLE) as u32, out);
        append(out, len, high)
    };
    append(out, len, number)
}

/// Appends signed numbers, which are in two's complement, each with its separator.
pub fn append_all(cpu: Cpu, numbers: &[u64], separators: &[u8], out: &mut Buffer<u8>) {
    /// Fewer numbers than this do not pay for setting up columns.
    const FEW: usize = 48;
    for (numbers, separators) in
        numbers.chunks(COLUMN).zip(separators[..numbers.len()].chunks(COLUMN))
    {
        let room = out.room(numbers.len() * (ROOM + 2));
        let quick = (numbers.len() >= FEW).then(|| {
            cpu.vectorize(
                #[inline(always)]
                || write_columns(cpu, numbers, separators, room),
            )
        });
        let len = quick.flatten().unwrap_or_else(|| write_each(numbers, separators, room));
        out.advance(len);
    }
}

/// As [`write_columns`], without vectors.
fn write_each(numbers: &[u64], separators: &[u8], room: &mut [u8]) -> usize {
    numbers.iter().zip(separators).fold(0, |at, (number, &separator)| {
        room[at] = b'-';
        let start = at + (number >> 63) as usize;
        let end = start + write(number.cast_signed().unsigned_abs(), &mut room[start..]);
        room[end] = separator;
        end + 1
    })
}

/// Writes numbers of up to 16 digits without a branch on their lengths, or gives `None`.
#[inline(always)]
fn write_columns(cpu: Cpu, numbers: &[u64], separators: &[u8], room: &mut [u8]) -> Option<usize> {
    let magnitudes = || numbers.iter().map(|number| number.cast_signed().unsigned_abs());
    let (mut at, len) = (0, numbers.len());
    if numbers.iter().fold(true, |all, &number| all & (number < SPELLABLE)) {
        let mut spellings = Spellings::EMPTY;
        spellings.spell(cpu, numbers, Word::new("0")?);
        for ((text, &len), &separator) in
            spellings.texts.iter().zip(&*spellings.lens).zip(separators)
        {
            let (slot, len) = (&mut room[at..at + 16], len as usize % 16);
            slot[..8].copy_from_slice(&text.to_le_bytes());
            slot[len] = separator;
            at += len + 1;
        }
        return Some(at);
    } else if !magnitudes().fold(true, |all, magnitude| all & (magnitude < SPELLABLE * SPELLABLE)) {
        return None;
    }
    let (mut parts, mut digits) = ([[0u32; COLUMN]; 2], [[0; COLUMN]; 2]);
    let [highs, lows] = &mut parts;
    for ((high, low), magnitude) in highs.iter_mut().zip(lows).zip(magnitudes()) {
        (*high, *low) = ((magnitude / SPELLABLE) as u32, (magnitude % SPELLABLE) as u32);
    }
    for (part, digits) in parts.iter().zip(&mut digits) {
        eight_digits_each(part[..len].iter().copied(), &mut digits[..len]);
    }
    for (((&high, &low), number), &separator) in
        digits[0].iter().zip(&digits[1]).zip(numbers).zip(separators)
    {
        let (all, sign) = (
            u128::from(u64::from_le(low)) << 64 | u128::from(u64::from_le(high)),
            (number >> 63) as usize,
        );
        let padding = (all | 1 << 120).trailing_zeros() as usize / 8;
        let slot = &mut room[at..at + ROOM];
        slot[0] = b'-';
        slot[sign..sign + 16].copy_from_slice(
            &((all ^ u128::from_le_bytes([b'0'; 16])) >> (8 * padding)).to_le_bytes(),
        );
        slot[sign + 16 - padding] = separator;
        at += sign + 17 - padding;
    }
    Some(at)
}

/// Appends `number`.
#[inline(always)]
pub fn append(number: u64, out: &mut Buffer<u8>) {
    let len = write(number, out.room(ROOM));
    out.advance(len);
}

#[inline(always)]
fn write_short(number: u32, out: &mut [u8]) -> usize {
    let digits = eight_digits(number);
    // The last digit is never padding, so 0 is "0".
    let padding_bits = (digits | 1 << 56).trailing_zeros() & 56;
    out[..8].copy_from_slice(&((digits ^ ZEROS) >> padding_bits).to_le_bytes());
    8 - padding_bits as usize / 8
}

/// How many digits `number` has.
#[inline(always)]
pub fn count(number: u64) -> usize {
    // A number has as many digits as its power of two, or one more.
    const POWERS: [u64; 20] = {
        let mut powers = [0; 20];
        let mut exponent = 1;
        while exponent < 20 {
            powers[exponent] = 10u64.pow(exponent as u32);
            exponent += 1;
        }
        powers
    };
    let guess = (((number | 1).ilog2() as usize + 1) * 1_233) >> 12;
    guess + usize::from(number >= POWERS[guess])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{any_size, seeded};

    fn assert_matches_display(number: u64) {
        let mut out = [0; ROOM];
        let len = write(number, &mut out);
        assert_eq!(&out[..len], number.to_string().as_bytes());
        assert_eq!(count(number), len);
    }

    #[test]
    fn small_numbers_and_every_change_of_length() {
        let powers = (1..20).map(|digits| 10u64.pow(digits)).chain((1..64).map(|bits| 1 << bits));
        let near_powers = powers.flat_map(|power| power - 1..=power + 1);
        (0..20_000).chain(near_powers).chain([u64::MAX]).for_each(assert_matches_display);
    }

    proptest! {
        #![proptest_config(seeded(5_000))]

        #[test]
        fn columns_of_signed_numbers_on_every_path(
            numbers in (1..64u32, any::<bool>()).prop_flat_map(|(bits, is_signed)| {
                let signed = (any_size(bits), -i64::from(is_signed)..=1).prop_map(|(size, sign)| size as i64 * sign);
                prop::collection::vec(signed, 0..120)
            }),
        ) {
            let expected: String = numbers.iter().map(|number| format!("{number},")).collect();
            for cpu in Cpu::available() {
                let mut out = Buffer::default();
                append_all(cpu, bytemuck::cast_slice(&numbers), &[b','; 120], &mut out);
                prop_assert_eq!(&out[..], expected.as_bytes());
            }
        }

        #[test]
        fn any_number(number in any_size(64)) {
            assert_matches_display(number);
        }
    }
}
