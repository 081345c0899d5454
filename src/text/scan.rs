//! A chunk of text to a column of numbers.

use super::Buffer;
use super::lexer::{Token, tokens};
use crate::cpu::Cpu;

/// The bytes that one call of a kernel, or of the lexer in its place, works through.
pub const WINDOW: usize = 4096;

/// Appends the numbers of `text`, up to the first token that is not one.
///
/// A kernel takes each window of ASCII white space and short numbers. The lexer takes the rest.
pub fn scan(cpu: Cpu, text: &[u8], numbers: &mut Buffer<u64>) -> Result<(), Token> {
    let mut at = 0;
    while at < text.len() {
        let scanned = match cpu {
            Cpu::Baseline => None,
            #[cfg(target_arch = "x86_64")]
            Cpu::Avx2(avx2) => super::avx2::scan_window(avx2, text, at, numbers),
        };
        at = match scanned {
            Some(end) => end,
            None => lex_window(text, at, numbers)?,
        };
    }
    Ok(())
}

/// Lexes about a window from `start`, and returns where it stopped.
fn lex_window(text: &[u8], start: usize, numbers: &mut Buffer<u64>) -> Result<usize, Token> {
    for token in tokens(text, start) {
        match token.value {
            Ok(number) => numbers.extend(&[number]),
            Err(_) => return Err(token),
        }
        if token.span.end >= start + WINDOW {
            return Ok(token.span.end);
        }
    }
    Ok(text.len())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{naive_numbers, seeded, typed_text};

    fn assert_matches_naive(text: &[u8]) {
        for cpu in Cpu::available() {
            let mut numbers = Buffer::default();
            let bad = scan(cpu, text, &mut numbers).err().map(|token| token.span.start);
            assert_eq!((numbers.to_vec(), bad), naive_numbers(text), "{cpu:?}");
        }
    }

    #[test]
    fn every_length_of_number_at_every_alignment() {
        for padding in (0..130).chain(WINDOW - 70..WINDOW + 70).chain(2 * WINDOW - 20..2 * WINDOW) {
            for digits in 1..=20 {
                let number = &"98765432109876543210"[..digits];
                for tail in ["", " 5", "\n12 34 56 78\n"] {
                    assert_matches_naive(format!("{:padding$}{number}{tail}", "").as_bytes());
                }
            }
        }
    }

    #[test]
    fn every_byte_between_and_beside_digits() {
        for byte in 0..=255 {
            assert_matches_naive(&[b'1', byte, b'2', b' ', byte, b'3', byte]);
        }
    }

    #[test]
    fn windows_that_are_all_tokens_or_all_one_token() {
        assert_matches_naive(&b"7 ".repeat(2 * WINDOW));
        assert_matches_naive(&b" 7".repeat(2 * WINDOW));
        assert_matches_naive(&b"7".repeat(2 * WINDOW));
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn typed_text_matches_the_naive_tokeniser(text in typed_text(2_000)) {
            assert_matches_naive(&text);
        }

        #[test]
        fn arbitrary_bytes_match_the_naive_tokeniser(text in any::<Vec<u8>>()) {
            assert_matches_naive(&text);
        }
    }
}
