//! Users' bytes made safe and short enough for a message.

use std::fmt::Write;

/// The most characters that a quotation shows.
pub const BRIEF: usize = 40;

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

/// A path for a report that is not for a terminal. Bytes that are not UTF-8 stay apart as `\xNN`.
pub fn name(path: &std::path::Path) -> String {
    let chunks = path.as_os_str().as_encoded_bytes().utf8_chunks();
    chunks.map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
}

/// The end of what a program has said, each line on a new one and behind a bar.
pub fn last_lines(said: &[u8]) -> String {
    let lines = said
        .trim_ascii_end()
        .rsplit(|&byte| byte == b'\n')
        .take(12)
        .take_while(|_| !said.is_empty());
    let lines = lines.map(|line| format!("\n  | {}", visible(&line[..line.len().min(200)])));
    lines.fold(String::new(), |later, line| line + &later)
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

/// A word as a shell would take it back, with nothing that a terminal would act on.
#[cfg(feature = "cli")]
pub fn shell_word(word: impl AsRef<std::ffi::OsStr>) -> String {
    let bytes = word.as_ref().as_encoded_bytes();
    match word.as_ref().to_str().filter(|text| visible(bytes) == *text).map(shlex::try_quote) {
        Some(Ok(quoted)) => quoted.into_owned(),
        _ => format!("$'{}'", bytes.escape_ascii()),
    }
}

/// A command as a shell would take it back.
#[cfg(feature = "cli")]
pub fn shell_words(words: &[std::ffi::OsString]) -> String {
    words.iter().map(shell_word).collect::<Vec<_>>().join(" ")
}

/// A time in the unit that suits it.
pub fn duration(seconds: f64) -> String {
    match seconds {
        ..0.0095 => format!("{:.1} ms", seconds * 1e3),
        ..0.1 => format!("{:.0} ms", seconds * 1e3),
        ..10.0 => format!("{seconds:.2} s"),
        ..120.0 => format!("{seconds:.0} s"),
        ..7_200.0 => format!("{:.0} min", seconds / 60.0),
        _ => format!("{:.1} h", seconds / 3_600.0),
    }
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
    fn shell_words_stay_words() {
        let words = ["./a.out", "my prog", "$(rm x)", "", "a\x1b[2J'\n"].map(shell_word);
        assert_eq!(words, ["./a.out", "'my prog'", "'$(rm x)'", "''", r"$'a\x1b[2J\'\n'"]);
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
