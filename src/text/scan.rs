//! A chunk of text to a column of numbers.

use super::lexer::{Token, tokens};
use super::window::{Contents, Ends, Frame, REACH, WINDOW};
use super::{Buffer, words};
use crate::cpu::Cpu;

/// Appends the numbers of `text`, up to the first token that is not one.
///
/// A kernel takes each window of ASCII white space and short numbers. The lexer takes the rest.
pub fn scan(cpu: Cpu, text: &[u8], numbers: &mut Buffer<u64>) -> Result<Contents, Token> {
    let mut whole = Contents { line_ends: Some(0), has_zero: false };
    let mut ends = Ends::EMPTY;
    let mut at = 0;
    while at < text.len() {
        if let Some((end, window)) = scan_window(cpu, text, at, &mut ends, numbers) {
            whole.line_ends = whole.line_ends.zip(window.line_ends).map(|(sum, more)| sum + more);
            whole.has_zero |= window.has_zero;
            at = end;
        } else {
            at = lex_window(text, at, numbers)?;
            whole = Contents::UNKNOWN;
        }
    }
    Ok(whole)
}

/// Appends the numbers that end in the window at `start`, and returns where to go on.
///
/// Returns `None`, with nothing appended, unless the window holds only ASCII white space and
/// numbers of up to 15 digits. `start` is not inside a token, nor just after any other kind.
fn scan_window(
    cpu: Cpu,
    text: &[u8],
    start: usize,
    ends: &mut Ends,
    numbers: &mut Buffer<u64>,
) -> Option<(usize, Contents)> {
    let mut padded;
    let frame: &Frame = match start.checked_sub(REACH).and_then(|from| text[from..].first_chunk()) {
        Some(frame) => frame,
        None => {
            let len = WINDOW.min(text.len() - start);
            padded = [b' '; REACH + WINDOW];
            padded[REACH..][..len].copy_from_slice(&text[start..][..len]);
            &padded
        }
    };
    let unfinished = frame.iter().rev().take(16).position(|byte| !byte.is_ascii_digit())?;
    let contents = match cpu {
        Cpu::Baseline => words::scan(frame, ends, numbers),
        #[cfg(target_arch = "x86_64")]
        Cpu::Avx2(avx2) => super::x86::scan_avx2(avx2, frame, ends, numbers),
        #[cfg(target_arch = "x86_64")]
        Cpu::Avx512(avx512) => super::x86::scan_avx512(avx512, frame, ends, numbers),
    }?;
    numbers.advance(ends.count());
    Some((start + WINDOW - unfinished, contents))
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
    use crate::text::Position;

    fn assert_matches_naive(text: &[u8]) {
        for cpu in Cpu::available() {
            let mut numbers = Buffer::default();
            let scanned = scan(cpu, text, &mut numbers);
            if let Ok(Contents { line_ends, has_zero }) = scanned {
                let lines = Position::across(Cpu::Baseline, text).line() - 1;
                assert!(line_ends.is_none_or(|line_ends| line_ends == lines), "{cpu:?}");
                assert!(has_zero || !numbers.contains(&0), "{cpu:?}");
            }
            let bad = scanned.err().map(|token| token.span.start);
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
        fn each_width_of_clean_text_matches_the_naive_tokeniser(
            text in (1..18u32, prop::sample::select(vec!["[ \n]", "[ \n\t\r]{1,3}"])).prop_flat_map(|(digits, gap)| {
                prop::string::string_regex(&format!("([0-9]{{1,{digits}}}{gap}){{0,1500}}")).unwrap()
            }),
        ) {
            assert_matches_naive(text.as_bytes());
        }

        #[test]
        fn arbitrary_bytes_match_the_naive_tokeniser(text in any::<Vec<u8>>()) {
            assert_matches_naive(&text);
        }
    }
}
