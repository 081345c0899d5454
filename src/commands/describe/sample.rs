//! A sample as someone pasted it, tidied and cut into lines and words.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};
use std::ops::Range;

use tempfile::SpooledTempFile;

use super::answer::Answer;
use crate::source::decode;
use crate::text::quote;

/// The bytes in memory at a time. The search sees a sample's first page, which may grow.
const PAGE: usize = if cfg!(test) { 1 << 12 } else { 16 << 20 };
const LONGEST_START: usize = 16 * PAGE;
const MAX_LINE: usize = 64 << 20;

#[derive(Clone, Copy)]
pub struct LineCount {
    /// Those up to the last that has a word.
    pub filled: u64,
    /// With the empty ones after it, which a layout may read or leave.
    pub all: u64,
}

pub struct Sample {
    pub name: String,
    pub answer: Option<Answer>,
    pub bytes: u64,
    pub lines: LineCount,
    pub last_line: String,
    pub has_blanks: bool,
    pub start: Page,
    /// With LF after every line, and no space at either end of one.
    tidied: SpooledTempFile,
}

impl Sample {
    pub fn read(name: String, source: impl Read) -> io::Result<Self> {
        let mut source = BufReader::new(decode(source));
        let mut tidied = BufWriter::with_capacity(1 << 16, SpooledTempFile::new(PAGE));
        let (mut raw, mut last_line) = (Vec::new(), Vec::new());
        let (mut seen, mut lines, mut has_blanks) = (0, 0, false);
        while (&mut source).take(MAX_LINE as u64).read_until(b'\n', &mut raw)? > 0 {
            let refuse = |cause| io::Error::other(format!("line {} {cause}", seen + 1));
            if raw.len() == MAX_LINE {
                return Err(refuse(format!("is longer than {} MiB", MAX_LINE >> 20)));
            }
            make_plain(&mut raw).map_err(refuse)?;
            for line in raw.trim_ascii_end().split(|&it| it == b'\r').map(<[u8]>::trim_ascii) {
                // Pasting often adds an empty line first.
                seen += u64::from(seen > 0 || !line.is_empty());
                if !line.is_empty() {
                    has_blanks |= seen > lines + 1;
                    (lines + 1..seen).try_for_each(|_| tidied.write_all(b"\n"))?;
                    tidied.write_all(line).and_then(|()| tidied.write_all(b"\n"))?;
                    line.clone_into(&mut last_line);
                    lines = seen;
                }
            }
            raw.clear();
        }
        if lines == 0 {
            return Err(io::Error::other("it is empty"));
        }
        let lines = LineCount { filled: lines, all: seen };
        let mut tidied = tidied.into_inner()?;
        let bytes = tidied.stream_position()?;
        tidied.rewind()?;
        let start = Page::read(&mut BufReader::new(&mut tidied), PAGE, 0, lines)?;
        let last_line = String::from_utf8_lossy(&last_line).into_owned();
        Ok(Self { name, answer: None, bytes, lines, last_line, has_blanks, start, tidied })
    }

    /// Shows the search more of it. Says whether it could.
    pub fn lengthen_start(&mut self) -> io::Result<bool> {
        let size = (4 * self.start.text.len()).min(LONGEST_START);
        if self.start.end() >= self.lines.filled || size <= self.start.text.len() {
            return Ok(false);
        }
        self.tidied.rewind()?;
        self.start = Page::read(&mut BufReader::new(&mut self.tidied), size, 0, self.lines)?;
        Ok(true)
    }

    /// The whole sample as a validator wants it, with one space between words.
    pub fn exact_text(&mut self, skips_blanks: bool) -> io::Result<Vec<u8>> {
        let mut text = Vec::new();
        self.tidied.rewind()?;
        self.tidied.read_to_end(&mut text)?;
        text.dedup_by(|next, last| {
            next == last && (*next == b' ' || (skips_blanks && *next == b'\n'))
        });
        Ok(text)
    }

    /// The whole sample, a page at a time.
    pub fn pages(&mut self) -> io::Result<impl Iterator<Item = io::Result<Page>>> {
        self.tidied.rewind()?;
        let (mut source, lines) = (BufReader::new(&mut self.tidied), self.lines);
        let mut first = 0;
        Ok(std::iter::from_fn(move || {
            let page =
                (first < lines.filled).then(|| Page::read(&mut source, PAGE, first, lines))?;
            first = page.as_ref().map_or(lines.filled, Page::end);
            Some(page)
        }))
    }
}

/// Turns other kinds of space into plain ones, and refuses what no description could allow.
fn make_plain(line: &mut Vec<u8>) -> Result<(), String> {
    let is_plain = |byte: u8| matches!(byte, b' '..=b'~' | b'\r' | b'\n');
    if !line.iter().fold(true, |all, &byte| all & is_plain(byte)) {
        let text = String::from_utf8_lossy(line).replace(['\t', '\u{a0}', '\x1a'], " ");
        if let Some(other) = text.chars().find(|&it| !it.is_ascii() || !is_plain(it as u8)) {
            let other = quote::brief(other.to_string().as_bytes());
            return Err(format!("has {other}, and a description's strings are printable ASCII"));
        }
        *line = text.into_bytes();
    }
    Ok(())
}

/// Whole lines of a sample.
pub struct Page {
    text: String,
    words: Vec<Range<u32>>,
    /// For each line and the end, the index of its first word.
    starts: Vec<u32>,
    /// The lines that have another number of words than the line before, and the end.
    changes: Vec<u32>,
    first: u64,
    /// Those of the whole sample.
    pub lines: LineCount,
}

impl Page {
    fn read(
        source: &mut impl BufRead,
        size: usize,
        first: u64,
        lines: LineCount,
    ) -> io::Result<Self> {
        let mut text = String::new();
        source.by_ref().take(size as u64).read_to_string(&mut text)?;
        if !text.ends_with('\n') {
            source.read_line(&mut text)?;
        }
        let (mut words, mut starts, mut from) = (Vec::new(), vec![0], 0);
        for (at, byte) in (0..).zip(text.bytes()).filter(|it| it.1 <= b' ') {
            if at > from {
                words.push(from..at);
            }
            if byte == b'\n' {
                starts.push(words.len() as u32);
            }
            from = at + 1;
        }
        let changes = (1..).zip(starts.windows(3)).filter(|(_, it)| it[1] - it[0] != it[2] - it[1]);
        let changes = changes.map(|it| it.0).chain([starts.len() as u32 - 1]).collect();
        Ok(Self { text, words, starts, changes, first, lines })
    }

    /// The number of lines up to the end of this page.
    pub fn end(&self) -> u64 {
        self.first + self.starts.len() as u64 - 1
    }

    /// The line with this index in the sample. Past the sample's end, lines are empty.
    pub fn line(&self, index: u64) -> Option<Line<'_>> {
        let words = match self.starts.get((index - self.first) as usize..) {
            Some(&[from, to, ..]) => &self.words[from as usize..to as usize],
            _ if index >= self.lines.filled => &[],
            _ => return None,
        };
        Some(Line { text: &self.text, words })
    }

    /// How many lines from this one on have as many words as it has.
    pub fn run_from(&self, index: u64) -> u64 {
        let index = index - self.first;
        let next = self.changes.partition_point(|&it| u64::from(it) <= index);
        self.changes.get(next).map_or(0, |&end| u64::from(end) - index)
    }
}

#[derive(Clone, Copy)]
pub struct Line<'a> {
    text: &'a str,
    words: &'a [Range<u32>],
}

impl<'a> Line<'a> {
    pub fn width(self) -> usize {
        self.words.len()
    }

    pub fn word(self, index: usize) -> &'a str {
        &self.text[self.words[index].start as usize..self.words[index].end as usize]
    }

    /// The text from the word with this index on.
    pub fn rest(self, index: usize) -> &'a str {
        match self.words.get(index).zip(self.words.last()) {
            Some((first, last)) => &self.text[first.start as usize..last.end as usize],
            None => "",
        }
    }
}
