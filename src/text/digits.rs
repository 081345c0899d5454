//! Numbers to decimal digits, eight at a time in one word.

/// The numbers below this fit one [`Spelling`].
pub const SPELLABLE: u64 = 100_000_000;
/// The room that [`write`] needs.
pub const ROOM: usize = 24;

const ZEROS: u64 = u64::from_le_bytes([b'0'; 8]);

/// Up to eight bytes of text, padded in front with the digit 0.
///
/// Each byte is stored xor `'0'`, so the padding is the word's low zero bytes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spelling(u64);

impl Spelling {
    /// The digits of `number`, or nonsense from [`SPELLABLE`] on. A loop over this vectorises.
    #[inline(always)]
    pub fn of_number(number: u32) -> Self {
        let high = number / 10_000;
        let [high, low] = [high, number - high * 10_000].map(four_digits);
        Self(u64::from(high) | u64::from(low) << 32)
    }

    /// `word`, if it fits and cannot be taken for padding.
    pub fn of_word(word: &str) -> Option<Self> {
        let mut bytes = [b'0'; 8];
        bytes[8usize.checked_sub(word.len())?..].copy_from_slice(word.as_bytes());
        let is_distinct = word.bytes().next().is_some_and(|first| first != b'0');
        is_distinct.then_some(Self(u64::from_le_bytes(bytes) ^ ZEROS))
    }

    /// The text from the lowest byte up, and its length.
    #[inline(always)]
    pub fn trimmed(self) -> (u64, u8) {
        // The last byte is never padding, so 0 is "0".
        let padding_bits = u64::from((self.0 | 1 << 56).trailing_zeros()) & 56;
        ((self.0 ^ ZEROS) >> padding_bits, (8 - padding_bits / 8) as u8)
    }

    /// Writes eight bytes, the text first, and returns the text's length.
    #[inline(always)]
    fn write(self, out: &mut [u8]) -> usize {
        let (text, len) = self.trimmed();
        out[..8].copy_from_slice(&text.to_le_bytes());
        len.into()
    }
}

/// The digits of `number`, which is below 10,000, one a byte with the first lowest.
#[inline(always)]
fn four_digits(number: u32) -> u32 {
    // Each multiply and shift divides exactly in this range. The second does two lanes at once.
    let hundreds = number.wrapping_mul(5_243) >> 19;
    let pairs = hundreds | number.wrapping_sub(hundreds * 100) << 16;
    let tens = (pairs.wrapping_mul(103) >> 10) & 0x000f_000f;
    tens | pairs.wrapping_sub(tens * 10) << 8
}

/// Writes `number` at the start of `out`, which has [`ROOM`], and returns its length.
#[inline(always)]
pub fn write(number: u64, out: &mut [u8]) -> usize {
    let group = |digits: u64| Spelling::of_number((digits % SPELLABLE) as u32);
    if number < SPELLABLE {
        return group(number).write(out);
    }
    let append = |out: &mut [u8], len: usize, digits: u64| {
        out[len..len + 8].copy_from_slice(&(group(digits).0 ^ ZEROS).to_le_bytes());
        len + 8
    };
    let high = number / SPELLABLE;
    let len = if high < SPELLABLE {
        group(high).write(out)
    } else {
        let len = group(high / SPELLABLE).write(out);
        append(out, len, high)
    };
    append(out, len, number)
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
        fn any_number(number in any_size(64)) {
            assert_matches_display(number);
        }
    }
}
