//! The plain tokeniser: the definition of a number and of white space.

use std::ops::Range;

/// The longest token that can be a number, in bytes.
pub const MAX_TOKEN: usize = 1024;
/// The longest string, in bytes.
pub const MAX_STRING: usize = 256 << 20;
/// The largest number that a count or a game takes.
pub const MAX_NUMBER: u64 = 10u64.pow(18);
/// A byte-order mark in UTF-8.
pub const BOM: &[u8] = "\u{feff}".as_bytes();

/// Whether `bytes` starts with the byte-order mark of UTF-16, in either order.
pub fn has_utf16_mark(bytes: &[u8]) -> bool {
    matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..])
}

/// Why a token is not a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    NotDigits,
    TooLarge,
    TooLong,
}

/// A run of bytes between white space.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    pub span: Range<usize>,
    pub value: Result<i64, Flaw>,
}

/// The length of the Unicode white-space character that `bytes` starts with, or 0.
#[inline]
pub fn space_len(bytes: &[u8]) -> usize {
    match bytes {
        [b'\t'..=b'\r' | b' ', ..] => 1,
        [0xc2, 0x85 | 0xa0, ..] => 2,
        [0xe2, 0x80, 0x80..=0x8a | 0xa8 | 0xa9 | 0xaf, ..]
        | [0xe1, 0x9a, 0x80, ..]
        | [0xe2, 0x81, 0x9f, ..]
        | [0xe3, 0x80, 0x80, ..] => 3,
        _ => 0,
    }
}

/// The tokens of `text` from the offset `from`, which must not be inside one.
pub fn tokens(text: &[u8], from: usize) -> impl Iterator<Item = Token> {
    let mut at = from;
    std::iter::from_fn(move || {
        loop {
            while let len @ 1.. = space_len(&text[at..]) {
                at += len;
            }
            let mut start = at;
            let is_visible =
                |block: &[u8; 16]| block.iter().fold(true, |all, &b| all & (b as i8 > 32));
            while text[at..].first_chunk().is_some_and(is_visible) {
                at += 16;
            }
            while at < text.len() && (text[at].is_ascii_graphic() || space_len(&text[at..]) == 0) {
                at += 1;
            }
            if at == start {
                return None;
            }
            if at - start > MAX_TOKEN {
                return Some(Token { span: start..at, value: Err(Flaw::TooLong) });
            }
            // Joining files saved by Notepad leaves a mark at the start of each part.
            while text[start..at].starts_with(BOM) {
                start += BOM.len();
            }
            if start < at {
                return Some(Token { span: start..at, value: parse_integer(&text[start..at]) });
            }
        }
    })
}

/// Reads an integer as `scanf` would, so `+5` and `05` are 5.
#[inline]
pub fn parse_integer(token: &[u8]) -> Result<i64, Flaw> {
    let (sign, digits) = match token {
        [b'-', digits @ ..] => (-1, digits),
        [b'+', digits @ ..] | digits => (1, digits),
    };
    if digits.is_empty() || !digits.iter().all(u8::is_ascii_digit) {
        return Err(Flaw::NotDigits);
    }
    let append =
        |value: i64, digit: &u8| value.checked_mul(10)?.checked_add(sign * i64::from(digit - b'0'));
    digits.iter().try_fold(0, append).ok_or(Flaw::TooLarge)
}

/// Where the last run of visible ASCII starts, which in any sound file is its last token.
pub fn last_token_start(text: &[u8]) -> Option<usize> {
    let last = text.iter().rposition(u8::is_ascii_graphic)?;
    Some(text[..last].iter().rposition(|byte| !byte.is_ascii_graphic()).map_or(0, |gap| gap + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(text: &str) -> Vec<Result<i64, Flaw>> {
        tokens(text.as_bytes(), 0).map(|token| token.value).collect()
    }

    #[test]
    fn white_space_is_what_unicode_says() {
        for character in '\0'..=char::MAX {
            let expected = if character.is_whitespace() { character.len_utf8() } else { 0 };
            assert_eq!(space_len(character.encode_utf8(&mut [0; 4]).as_bytes()), expected);
        }
    }

    #[test]
    fn numbers_are_read_as_scanf_reads_them() {
        assert_eq!(values("\u{feff}+5\t007\u{a0}-12 -0"), [Ok(5), Ok(7), Ok(-12), Ok(0)]);
        assert_eq!(
            values("9223372036854775807 -9223372036854775808"),
            [Ok(i64::MAX), Ok(i64::MIN)]
        );
        assert_eq!(values("9223372036854775808 -18446744073709551632"), [Err(Flaw::TooLarge); 2]);
        assert_eq!(values("+ 1- 1e8 1,0 1.0 +-1 1\u{feff}2"), [Err(Flaw::NotDigits); 7]);
        assert_eq!(values(&"0".repeat(MAX_TOKEN)), [Ok(0)]);
        assert_eq!(values(&"0".repeat(MAX_TOKEN + 1)), [Err(Flaw::TooLong)]);
    }
}
