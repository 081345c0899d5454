//! Makes the outputs of several runs into what one run would have printed.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};

use crate::compare::Label;
use crate::grammar::output::Blank;
use crate::text::lexer::BOM;

/// A longer line is handled in parts.
const BLOCK: usize = 64 << 10;

/// Copies `output`, with each label that is due moved from after `from` cases to after `to`.
///
/// Returns how many labels that was.
pub fn renumber(
    label: &Label,
    [from, to]: [u64; 2],
    output: impl Read,
    out: impl Write,
) -> io::Result<u64> {
    let (mut output, mut out) =
        (BufReader::with_capacity(BLOCK, output), BufWriter::with_capacity(BLOCK, out));
    if output.fill_buf()?.starts_with(BOM) {
        out.write_all(BOM)?;
        output.consume(BOM.len());
    }
    let (mut labels, mut starts_line, mut line, mut due) = (0, true, Vec::new(), Vec::new());
    label.write(from + 1, &mut due)?;
    while output.by_ref().take(BLOCK as u64).read_until(b'\n', &mut line)? > 0 {
        let goes_on = |rest: &[u8]| {
            [due.last(), rest.first()].iter().all(|it| it.is_some_and(u8::is_ascii_digit))
        };
        match line.strip_prefix(&due[..]).filter(|rest| starts_line && !goes_on(rest)) {
            Some(rest) => {
                labels += 1;
                label.write(to + labels, &mut out)?;
                out.write_all(rest)?;
                due.clear();
                label.write(from + labels + 1, &mut due)?;
            }
            None => out.write_all(&line)?,
        }
        starts_line = line.ends_with(b"\n");
        line.clear();
    }
    out.flush().map(|()| labels)
}

/// Joins outputs, and puts back what a program prints only between two cases.
pub struct Joiner<W> {
    out: W,
    blank: Blank,
    has_begun: bool,
    /// The last byte so far.
    last: Option<u8>,
    line_end: &'static [u8],
}

/// Which side of a copy failed.
#[derive(Debug)]
pub enum JoinError {
    Read(io::Error),
    Write(io::Error),
}

impl JoinError {
    pub fn into_cause(self) -> io::Error {
        let (Self::Read(cause) | Self::Write(cause)) = self;
        cause
    }
}

impl<W: Write> Joiner<W> {
    pub fn new(out: W, blank: Blank) -> Self {
        Self { out, blank, has_begun: false, last: None, line_end: b"\n" }
    }

    pub fn has_output(&self) -> bool {
        self.last.is_some()
    }

    pub fn append(&mut self, output: impl Read) -> Result<(), JoinError> {
        let mut output = BufReader::with_capacity(4 * BLOCK, output);
        let start = output.fill_buf().map_err(JoinError::Read)?;
        if let Some(end) = memchr::memchr(b'\n', start) {
            self.line_end = if start[..end].ends_with(b"\r") { b"\r\n" } else { b"\n" };
        }
        if std::mem::replace(&mut self.has_begun, true) {
            let starts_with_token = start.first().is_some_and(|it| !it.is_ascii_whitespace());
            let is_inside_line =
                starts_with_token && self.last.is_some_and(|it| !it.is_ascii_whitespace());
            let breaks = usize::from(is_inside_line) + usize::from(self.blank == Blank::Between);
            let mark = if start.starts_with(BOM) { BOM.len() } else { 0 };
            output.consume(mark);
            self.write(&self.line_end.repeat(breaks))?;
        }
        while let block @ [_, ..] = output.fill_buf().map_err(JoinError::Read)? {
            let len = block.len();
            self.write(block)?;
            output.consume(len);
        }
        Ok(())
    }

    fn write(&mut self, bytes: &[u8]) -> Result<(), JoinError> {
        self.last = bytes.last().copied().or(self.last);
        self.out.write_all(bytes).map_err(JoinError::Write)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grammar::output::Output;

    #[test]
    fn only_the_label_that_is_due_at_the_start_of_a_line_changes() {
        let label =
            Label::numbered(&Output { label: Some("Set {}".into()), ..Output::default() }).unwrap();
        let (output, mut out) = ("Set 12\nSet 1 Set 2\n Set 2\nSet 1\nSet 2\r\nSet 3", Vec::new());
        assert_eq!(renumber(&label, [0, 8], output.as_bytes(), &mut out).unwrap(), 3);
        assert_eq!(out, b"Set 12\nSet 9 Set 2\n Set 2\nSet 1\nSet 10\r\nSet 11");
    }

    #[test]
    fn a_seam_gets_what_one_run_would_print_there() {
        for (blank, output, joined) in [
            (Blank::Nowhere, "1\n", "1\n1\n"),
            (Blank::Nowhere, "1", "1\n1"),
            (Blank::Nowhere, "1 ", "1 1 "),
            (Blank::Nowhere, "\u{feff}1\n", "\u{feff}1\n1\n"),
            (Blank::After, "1\n\n", "1\n\n1\n\n"),
            (Blank::Between, "1\r\n", "1\r\n\r\n1\r\n"),
            (Blank::Between, "1", "1\n\n1"),
        ] {
            let mut joiner = Joiner::new(Vec::new(), blank);
            (0..2).for_each(|_| joiner.append(output.as_bytes()).unwrap());
            assert_eq!(joiner.out, joined.as_bytes());
        }
    }
}
