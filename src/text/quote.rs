//! Users' bytes made safe and short enough for a message.

use std::fmt::Write;

/// The most characters that a quotation shows.
const BRIEF: usize = 40;

/// `bytes` in quotes, cut short, with everything invisible escaped.
pub fn brief(bytes: &[u8]) -> String {
    let mut shown = characters(bytes);
    let start: String = shown.by_ref().take(BRIEF).collect();
    format!("\"{start}{}\"", if shown.next().is_some() { "..." } else { "" })
}

/// All of `bytes`, with everything invisible escaped, so that a terminal shows it as text.
pub fn visible(bytes: &[u8]) -> String {
    characters(bytes).collect()
}

/// A path as [`visible`] text.
pub fn path(path: &std::path::Path) -> String {
    visible(path.as_os_str().as_encoded_bytes())
}

fn characters(bytes: &[u8]) -> impl Iterator<Item = String> {
    bytes.utf8_chunks().flat_map(|chunk| {
        let valid = chunk.valid().chars().map(|character| match character {
            '"' | '\'' | '\\' => character.to_string(),
            _ => character.escape_debug().to_string(),
        });
        valid.chain(chunk.invalid().iter().map(|byte| format!("\\x{byte:02x}")))
    })
}

/// `number` with commas between thousands.
pub fn grouped(number: u64) -> String {
    if number < 1_000 {
        return number.to_string();
    }
    let mut text = grouped(number / 1_000);
    let _ = write!(text, ",{:03}", number % 1_000);
    text
}

/// "1 case" or "2,000 cases".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn invisible_characters_are_escaped() {
        let text = ["a\x1b[2J\r\0\u{feff}\u{a0}\u{202e}é".as_bytes(), &[0xff]].concat();
        assert_eq!(visible(&text), r"a\u{1b}[2J\r\0\u{feff}\u{a0}\u{202e}é\xff");
    }

    #[test]
    fn long_text_is_cut() {
        assert_eq!(brief(&[b'x'; BRIEF]), format!("\"{}\"", "x".repeat(BRIEF)));
        assert_eq!(brief(&[b'x'; 9_999]), format!("\"{}...\"", "x".repeat(BRIEF)));
    }

    #[test]
    fn counts_read_naturally() {
        assert_eq!([1, 1_002_003].map(|n| counted(n, "case")), ["1 case", "1,002,003 cases"]);
    }
}
