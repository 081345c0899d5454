//! Where a stream may be cut so that each piece can be scanned alone.

use memchr::{memrchr_iter, memrchr2, memrchr3};

use super::lexer::{MAX_STRING, MAX_TOKEN, space_len};

/// How far back from the end of a text the next bytes can change where it may be cut.
pub const SETTLED: usize = 4 * MAX_TOKEN;

/// The DOS end-of-file mark, Ctrl-Z.
pub const END_MARK: u8 = 0x1a;

/// What must stay in one piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unit {
    Number,
    String,
    /// A whole line, since a string may run to its end.
    Line,
}

impl Unit {
    /// A unit longer than this is a fault, so it may be cut.
    pub fn longest(self) -> usize {
        SETTLED + if self == Self::Number { 0 } else { MAX_STRING }
    }

    /// How much of `text` can go now, when more may follow.
    pub fn edge(self, text: &[u8], is_strict: bool) -> usize {
        match self {
            Self::Line => between_lines(text),
            _ if is_strict => between_lines(text).max(after_single_space(text)),
            _ => between_tokens(text),
        }
    }
}

/// `text` without the end whose meaning the next bytes could change.
fn settled(text: &[u8]) -> &[u8] {
    let text = without_end_mark(text);
    // A CR waits for its LF, so that a line end is counted once.
    text.strip_suffix(b"\r").unwrap_or(text)
}

fn between_tokens(text: &[u8]) -> usize {
    let text = settled(text);
    let floor = memrchr3(b' ', b'\n', b'\r', text).map_or(0, |space| space + 1);
    let after_space = |at| Some(at + space_len(&text[at..])).filter(|&end| end > at);
    (floor..text.len()).rev().find_map(after_space).unwrap_or(floor)
}

fn between_lines(text: &[u8]) -> usize {
    memrchr2(b'\n', b'\r', settled(text)).map_or(0, |end| end + 1)
}

/// A cut here never parts a space from what would make it a doubled or a trailing one.
fn after_single_space(text: &[u8]) -> usize {
    let is_visible = |at: usize| text.get(at).is_some_and(u8::is_ascii_graphic);
    let is_single = |&at: &usize| is_visible(at.wrapping_sub(1)) && is_visible(at + 1);
    memrchr_iter(b' ', text).find(is_single).map_or(0, |at| at + 1)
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

    fn rest(unit: Unit, is_strict: bool, text: &str) -> &str {
        &text[unit.edge(text.as_bytes(), is_strict)..]
    }

    #[test]
    fn a_cut_leaves_only_what_the_next_bytes_could_change() {
        let rest = |text| rest(Unit::Number, false, text);
        assert_eq!(rest("1 2\n"), "");
        assert_eq!(rest("1 23"), "23");
        assert_eq!(rest("1\t2\u{3000}34"), "34");
        assert_eq!(rest("1 2\r"), "2\r");
        assert_eq!(rest("1\r\r"), "\r");
        assert_eq!(rest("1 2\x1a\r\n"), "2\x1a\r\n");
        assert_eq!(rest("1 \x1a 2 "), "");
    }

    #[test]
    fn a_strict_cut_splits_neither_a_token_nor_a_gap() {
        assert_eq!(rest(Unit::Number, true, "1\n2 34"), "34");
        assert_eq!(rest(Unit::Number, true, "1\n2 3 "), "3 ");
        assert_eq!(rest(Unit::Number, true, "1\n2 3\r"), "3\r");
        assert_eq!(rest(Unit::Line, true, "1\na b c"), "a b c");
    }
}
