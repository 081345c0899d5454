//! Where a stream may be cut so that each piece can be scanned alone.

use memchr::{memrchr, memrchr3};

use super::lexer::{MAX_TOKEN, space_len};

/// The most bytes that a cut leaves for the next piece.
pub const MAX_REST: usize = 4 * MAX_TOKEN;

/// The DOS end-of-file mark, Ctrl-Z.
pub const END_MARK: u8 = 0x1a;

/// How much of `text` can go now, when more may follow: all but an unfinished token.
pub fn between_tokens(text: &[u8]) -> usize {
    let text = without_end_mark(text);
    // A CR waits for its LF, so that a line end is counted once.
    let text = text.strip_suffix(b"\r").unwrap_or(text);
    let floor = memrchr3(b' ', b'\n', b'\r', text).map_or(0, |space| space + 1);
    let after_space = |at| Some(at + space_len(&text[at..])).filter(|&end| end > at);
    let edge = (floor..text.len()).rev().find_map(after_space).unwrap_or(floor);
    // Even if it ends in part of a space, such a token is too long. The scanner will say so.
    if text.len() - edge > MAX_TOKEN + 2 { text.len() } else { edge }
}

/// How much of `text` can go now: all but an unfinished line, unless that is overlong.
pub fn between_lines(text: &[u8]) -> usize {
    let edge = memrchr(b'\n', text).map_or(0, |end| end + 1);
    if text.len() - edge > MAX_REST { text.len() } else { edge }
}

/// `text` up to a DOS end mark that only white space and more marks follow.
pub fn without_end_mark(text: &[u8]) -> &[u8] {
    let tail = text.iter().enumerate().rev().take(MAX_TOKEN);
    let blank_tail = tail.take_while(|&(_, &byte)| byte == END_MARK || byte.is_ascii_whitespace());
    let first_mark = blank_tail.filter(|&(_, &byte)| byte == END_MARK).last();
    &text[..first_mark.map_or(text.len(), |(at, _)| at)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_leaves_only_what_the_next_bytes_could_change() {
        let rest = |text: &'static str| &text[between_tokens(text.as_bytes())..];
        assert_eq!(rest("1 2\n"), "");
        assert_eq!(rest("1 23"), "23");
        assert_eq!(rest("1\t2\u{3000}34"), "34");
        assert_eq!(rest("1 2\r"), "2\r");
        assert_eq!(rest("1\r\r"), "\r");
        assert_eq!(rest("1 2\x1a\r\n"), "2\x1a\r\n");
        assert_eq!(rest("1 \x1a 2 "), "");
    }

    #[test]
    fn the_rest_is_bounded() {
        for filler in [b'7', b' ', b'\r', END_MARK, 0xe3] {
            let text = [filler; 3 * MAX_REST];
            assert!(text.len() - between_tokens(&text) <= MAX_REST);
            assert!(text.len() - between_lines(&text) <= MAX_REST);
        }
    }
}
