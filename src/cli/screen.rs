//! Reports for people: built as text with styles, which only a terminal gets.

use std::fmt::{Display, Write as _};
use std::io::{ErrorKind, Write, stdout};

use anstream::AutoStream;
use anstyle::{AnsiColor, Style};
use anyhow::Context;

use crate::os::Blocking;
use crate::text::quote;

pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const HEADING: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();

/// The width that prose is wrapped to.
const WIDTH: usize = 80;

pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

/// A report under construction.
#[derive(Debug, Default)]
pub struct Screen(String);

impl Screen {
    pub fn line(&mut self, text: impl Display) {
        let _ = writeln!(self.0, "{text}");
    }

    /// `text` beside a heading in a margin of `margin` columns. Its lines stay aligned.
    pub fn row(&mut self, margin: usize, heading: &str, text: &str) {
        let headings = std::iter::once(heading).chain(std::iter::repeat(""));
        for (heading, line) in headings.zip(text.lines()) {
            self.line(format_args!(
                "  {}  {line}",
                paint(FAINT, format_args!("{heading:margin$}"))
            ));
        }
    }

    /// A [`row`](Self::row) of prose, broken at spaces to fit the width.
    pub fn wrapped(&mut self, margin: usize, heading: &str, text: &str) {
        // A long word may be a path, which must stay whole to be copied.
        let options = textwrap::Options::new(WIDTH.saturating_sub(margin + 4))
            .break_words(false)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        self.row(margin, heading, &textwrap::fill(text, options));
    }

    pub fn print(self) -> anyhow::Result<()> {
        print(&self.0)
    }
}

/// Writes to stdout. A reader that has gone away changes no exit status.
pub fn print(text: &str) -> anyhow::Result<()> {
    let blocking: Box<dyn Write> = Box::new(Blocking(stdout().lock()));
    let mut stdout = AutoStream::new(blocking, AutoStream::choice(&stdout()));
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write <stdout>"),
    }
}

pub fn print_json(value: &impl serde::Serialize) -> anyhow::Result<()> {
    // Past the styles' filter, which would drop a DEL that JSON leaves unescaped.
    print(&(serde_json::to_string_pretty(value)?.replace('\x7f', "\\u007f") + "\n"))
}

/// A few lines of a user's text, around the one with index `focus` or else the last.
pub fn excerpt(bytes: &[u8], focus: usize) -> String {
    if bytes.is_empty() { paint(FAINT, "(nothing)") } else { plain_excerpt(bytes, focus) }
}

/// As [`excerpt`], without styles and empty for no text.
pub fn plain_excerpt(bytes: &[u8], focus: usize) -> String {
    const LINES: usize = 12;
    const COLUMNS: usize = 160;
    if bytes.is_empty() {
        return String::new();
    }
    let lines: Vec<&[u8]> =
        bytes.strip_suffix(b"\n").unwrap_or(bytes).split(|&byte| byte == b'\n').collect();
    let start = focus.saturating_sub(LINES / 2).min(lines.len().saturating_sub(LINES));
    let end = lines.len().min(start + LINES);
    let show = |line: &&[u8]| {
        quote::visible(&line[..line.len().min(COLUMNS)])
            + if line.len() > COLUMNS { "...\n" } else { "\n" }
    };
    let left_out = |count: usize| match count {
        0 => String::new(),
        _ => format!("({})\n", quote::counted(count as u64, "more line")),
    };
    left_out(start)
        + &lines[start..end].iter().map(show).collect::<String>()
        + &left_out(lines.len() - end)
}

/// A bar of `share` times `width` columns. Anything above 0 shows.
pub fn bar(share: f64, width: usize) -> String {
    "#".repeat((share.clamp(0.0, 1.0) * width as f64).ceil() as usize)
}

/// What a verdict must add if it rests on so many of `describe`'s guesses.
pub fn guesses(count: u64) -> Option<String> {
    let limits = quote::counted(count, "limit");
    (count > 0).then(|| format!("{limits} still marked as a guess, so put in the statement's own"))
}

/// An amount of memory, if it is known.
pub fn memory(bytes: Option<u64>) -> String {
    bytes.map_or("? MiB".into(), |bytes| format!("{} MiB", bytes.div_ceil(1 << 20)))
}
