//! Which differences between two outputs count.

use crate::grammar::output::Output;
use crate::task::{Matching, Spacing, Tolerance};
use crate::text::edge::END_MARK;
use crate::text::lexer::MAX_TOKEN;

/// Few statements allow a larger error.
const NEAR: f64 = 1e-3;

#[derive(Clone, Copy, Debug, Default)]
pub struct Rules {
    /// White space must match too.
    pub exact_spacing: bool,
    pub ignore_case: bool,
    pub tolerance: Option<Tolerance>,
    /// As in a [`Matching`].
    pub takes_nan: bool,
    /// Pass over a byte-order mark at the start, as testlib does.
    pub skip_bom: bool,
    /// What else is white space, beside spaces, tabs and line ends.
    pub more_spaces: &'static [u8],
}

impl From<Matching> for Rules {
    fn from(Matching { spacing, ignores_case, tolerance, takes_nan }: Matching) -> Self {
        Self {
            exact_spacing: spacing == Spacing::Exact,
            ignore_case: ignores_case,
            tolerance,
            takes_nan,
            ..Self::default()
        }
    }
}

impl Rules {
    /// These rules with what a description allows, unless `is_exact` asks for the very bytes.
    pub fn for_problem(self, output: &Output, is_exact: bool) -> Self {
        if is_exact {
            return Self { exact_spacing: true, ignore_case: false, tolerance: None, ..self };
        }
        let tolerance = self.tolerance.or(output.tolerance.map(Tolerance::either));
        Self { ignore_case: self.ignore_case || output.ignores_letter_case, tolerance, ..self }
    }

    /// These rules for a file that an editor may have saved, with form feeds or a DOS end mark.
    pub fn for_saved_text(self) -> Self {
        Self { exact_spacing: false, more_spaces: &[0x0b, 0x0c, END_MARK], ..self }
    }

    #[inline(always)]
    pub fn is_space(&self, byte: u8) -> bool {
        byte <= b' '
            && (matches!(byte, b' ' | b'\t' | b'\n' | b'\r') || self.more_spaces.contains(&byte))
    }

    /// The length of the white space that `text` starts with.
    #[inline(always)]
    pub fn gap_len(&self, text: &[u8]) -> usize {
        text.iter().take_while(|&&byte| self.is_space(byte)).count()
    }

    /// The length of the token that `text` starts with.
    #[inline(always)]
    pub fn token_len(&self, text: &[u8]) -> usize {
        const ONES: u64 = u64::MAX / 255;
        let mut len = 0;
        while let Some(&word) = text[len..].first_chunk() {
            let word = u64::from_le_bytes(word);
            // The lowest bit set is that of the first byte below 0x21.
            let low = word.wrapping_sub(0x21 * ONES) & !word & (0x80 * ONES);
            if low != 0 {
                len += low.trailing_zeros() as usize / 8;
                break;
            }
            len += 8;
        }
        len + text[len..].iter().take_while(|&&byte| !self.is_space(byte)).count()
    }

    pub fn tokens<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
        text.split(|&byte| self.is_space(byte)).filter(|token| !token.is_empty())
    }

    pub fn is_same_text(&self, expected: &[u8], found: &[u8]) -> bool {
        expected == found || (self.ignore_case && expected.eq_ignore_ascii_case(found))
    }

    #[inline(always)]
    pub fn is_same_token(&self, expected: &[u8], found: &[u8]) -> bool {
        if let Some(tolerance) = self.tolerance {
            match real(expected) {
                // A float would round numbers that differ to the same one.
                Some(_) if tolerance.is_zero() => {
                    return real(found).is_some() && exact(expected) == exact(found);
                }
                Some(expected) => {
                    return real(found).is_some_and(|it| tolerance.admits(expected, it));
                }
                None if is_nan(expected) && !self.takes_nan => return false,
                None => {}
            }
        }
        self.is_same_text(expected, found)
    }

    /// How far apart two reals are that a usual tolerance would take for the same, if none is set.
    pub fn near_miss(&self, expected: &[u8], found: &[u8]) -> Option<f64> {
        let has_point = [expected, found].iter().any(|token| token.contains(&b'.'));
        let (expected, found) = real(expected).zip(real(found))?;
        let is_near = Tolerance::either(NEAR).admits(expected, found);
        (has_point && is_near && self.tolerance.is_none() && !self.exact_spacing)
            .then_some((expected - found).abs())
    }

    /// Whether `text` has a token that does not even match itself.
    pub fn has_nan(&self, text: &[u8]) -> bool {
        let may_have = || {
            memchr::memchr2_iter(b'n', b'N', text)
                .any(|at| is_nan(&text[at..text.len().min(at + 3)]))
        };
        self.tolerance.is_some() && !self.takes_nan && may_have() && self.tokens(text).any(is_nan)
    }
}

/// Whether a token is how some language prints what is not a number.
pub fn is_nan(token: &[u8]) -> bool {
    let ([b'-' | b'+', unsigned @ ..] | unsigned) = token;
    unsigned.split(|&byte| byte == b'(').next().is_some_and(|it| it.eq_ignore_ascii_case(b"nan"))
}

/// A finite number, in decimal or scientific form.
#[inline(always)]
fn real(token: &[u8]) -> Option<f64> {
    let number = (token.len() <= MAX_TOKEN).then(|| fast_float2::parse::<f64, _>(token).ok());
    number.flatten().filter(|number| number.is_finite())
}

/// The sign, the significant digits and the power of ten of a token that is a [`real`].
#[cold]
fn exact(token: &[u8]) -> (bool, String, i128) {
    let text = String::from_utf8_lossy(token);
    let (number, exponent) = text.split_once(['e', 'E']).unwrap_or((&text, "0"));
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digits = [whole.trim_start_matches(['+', '-']), fraction].concat();
    let significant = digits.trim_matches('0');
    if significant.is_empty() {
        return Default::default();
    }
    let zeros = digits.len() - digits.trim_end_matches('0').len();
    let power =
        exponent.parse().unwrap_or(i64::MIN) as i128 + zeros as i128 - fraction.len() as i128;
    (number.starts_with('-'), significant.to_owned(), power)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_letters_have_a_case() {
        let rules = Rules { ignore_case: true, ..Rules::default() };
        assert!(rules.is_same_token(b"Yes", b"yES") && !rules.is_same_token(b"[", b"{"));
    }

    #[test]
    fn a_tolerance_of_zero_takes_any_spelling_of_the_very_number() {
        let rules = Rules { tolerance: Some(Tolerance::either(0.0)), ..Rules::default() };
        for (expected, found, is_same) in [
            ("1.50", "+15e-1", true),
            ("-0.0", "0", true),
            ("1200", "1.2E3", true),
            ("9007199254740993", "9007199254740992", false),
            ("0.1", "0.10000000000000000001", false),
            ("0", "1e-400", false),
            ("1", "-1", false),
        ] {
            assert_eq!(
                rules.is_same_token(expected.as_bytes(), found.as_bytes()),
                is_same,
                "{found}"
            );
        }
    }

    #[test]
    fn reals_are_right_within_either_error() {
        let rules = Rules { tolerance: Some(Tolerance::either(1e-6)), ..Rules::default() };
        for (expected, found, is_same) in [
            ("0.5", "0.500001", true),
            ("0.5", "0.5000011", false),
            ("-1000000", "-1000000.9", true),
            ("1000000", "1000001.1", false),
            ("200", "2.0e2", true),
            ("0", "-0.0", true),
            ("1", "1x", false),
            ("1", "nan", false),
            ("1", "inf", false),
            ("1e308", "1e999", false),
            ("nan", "nan", false),
            ("-nan(ind)", "-nan(ind)", false),
            ("inf", "inf", true),
            ("nano", "nano", true),
        ] {
            let (expected, found) = (expected.as_bytes(), found.as_bytes());
            assert_eq!(rules.is_same_token(expected, found), is_same, "{}", found.escape_ascii());
            assert_eq!(rules.has_nan(expected), !rules.is_same_token(expected, expected));
        }
    }
}
