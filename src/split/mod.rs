//! Cuts any input into its header and its cases, each with its text as it stands.

mod cuts;
mod tidy;

use std::borrow::Cow;
use std::ops::ControlFlow::{self, Break, Continue};
use std::ops::Range;

use bytes::Bytes;

use crate::grammar::{Grammar, Int, Scope, wording};
use crate::pipeline::{Batch, Error, Options, Summary, Trailing, stream};
use crate::source::Source;
use crate::text::edge::Unit;
use crate::text::lexer::{BOM, space_len, tokens};
use crate::text::quote::visible;
use cuts::Splitter;
pub use tidy::{legal_text, tidied};

/// About how much of a case a message shows, and how much is read for that.
const QUOTED: usize = 48;
const READ_FOR_QUOTE: usize = 4096;

/// The lines before the cases.
#[derive(Clone, Debug, Default)]
pub struct Header {
    text: Vec<u8>,
    /// Where the number of cases stands, and what it is.
    count: Option<(Range<usize>, u64)>,
}

impl Header {
    pub fn extend(&mut self, more: &Self) {
        let shift = self.text.len();
        let moved =
            |(span, cases): (Range<usize>, u64)| (span.start + shift..span.end + shift, cases);
        self.count = self.count.take().or(more.count.clone().map(moved));
        self.text.extend(&more.text);
    }

    pub fn text(&self) -> &[u8] {
        &self.text
    }

    /// The number of cases that it declares.
    pub fn cases(&self) -> Option<u64> {
        self.count.as_ref().map(|(_, cases)| *cases)
    }

    /// The parts of a file of so many `cases`, whose `text` is cut between tokens.
    ///
    /// Spaces and empty lines stay. Only what comes of the way that a file was saved is undone.
    pub fn file<'a>(
        &self,
        grammar: &Grammar,
        cases: u64,
        text: impl IntoIterator<Item = &'a Bytes>,
    ) -> Vec<Cow<'a, [u8]>> {
        let mut head = self.text.clone();
        if let Some((span, _)) = &self.count {
            head.splice(span.clone(), cases.to_string().bytes());
        }
        let mut head = plainly_saved(grammar, &head).into_owned();
        let text = text.into_iter().map(|part| plainly_saved(grammar, part));
        let mut parts = Vec::from_iter(text.filter(|part| !part.is_empty()));
        head.extend(separator(&head, parts.first().map_or(&[], |first| first)));
        parts.insert(0, head.into());
        let last = parts.last().and_then(|part| part.last());
        let line_end = if last.is_none_or(|&last| last == b'\n') { "" } else { "\n" };
        parts.push((line_end.to_owned() + &wording::closing_line(grammar)).into_bytes().into());
        parts
    }
}

/// What must go between two texts that were not neighbours, so that no tokens run together.
pub fn separator(before: &[u8], after: &[u8]) -> &'static [u8] {
    let ends = [before.last(), after.first()];
    if ends.iter().all(|end| end.is_some_and(|it| !it.is_ascii_whitespace())) { b"\n" } else { b"" }
}

/// `text` with LF line ends, no byte-order mark and, unless strings may hold them, no unusual spaces.
fn plainly_saved<'a>(grammar: &Grammar, mut text: &'a [u8]) -> Cow<'a, [u8]> {
    if text.is_ascii() && memchr::memchr(b'\r', text).is_none() {
        return text.into();
    }
    let (mut plain, keeps_spaces) = (Vec::with_capacity(text.len()), grammar.unit() == Unit::Line);
    while let Some(usual) = text.iter().position(|&byte| byte == b'\r' || !byte.is_ascii()) {
        let rest = &text[usual..];
        let (len, with): (usize, &[u8]) = match (rest, space_len(rest)) {
            ([b'\r', b'\n', ..], _) => (2, b"\n"),
            ([b'\r', ..], _) => (1, b"\n"),
            (_, len @ 1..) if !keeps_spaces => (len, b" "),
            _ if rest.starts_with(BOM) => (BOM.len(), b""),
            _ => (1, &rest[..1]),
        };
        plain.extend_from_slice(&text[..usual]);
        plain.extend_from_slice(with);
        text = &rest[len..];
    }
    plain.extend_from_slice(text);
    plain.into()
}

/// What one chunk of the input holds.
#[derive(Debug, Default)]
pub struct Piece {
    pub header: Header,
    /// It may start and end inside a case. After the last case it has only white space.
    pub text: Bytes,
    /// Where in `text` each case ends.
    pub ends: Vec<usize>,
    /// For each case in turn, what it adds to each of [`total_caps`].
    pub totals: Vec<Int>,
}

fn totals_and_caps(grammar: &Grammar) -> impl Iterator<Item = (usize, Int)> {
    let totals = grammar.sums.iter().enumerate().filter(|(_, sum)| sum.scope == Scope::File);
    totals.map(|(index, sum)| (index, grammar.slots[sum.slot].range.max))
}

/// The most that each total may reach.
pub fn total_caps(grammar: &Grammar) -> Vec<Int> {
    totals_and_caps(grammar).map(|(_, cap)| cap).collect()
}

/// Gives `sink` each piece in order. Returns `None` if it broke off.
pub fn split(
    grammar: &Grammar,
    source: Source<'_>,
    options: &Options,
    sink: impl FnMut(Piece) -> ControlFlow<()>,
) -> Result<Option<Summary>, Error> {
    let options = Options { needs_ends: true, ..*options };
    let stage = |(): &mut (), batch: &Batch<'_>, (piece, span): (Piece, Range<usize>)| {
        // A part of a chunk keeps the whole buffer from being used again.
        let text = match span.len() >= options.chunk_size() / 8 * 7 {
            true => batch.text.slice(span),
            false => Bytes::copy_from_slice(&batch.text[span]),
        };
        (Piece { text, ..piece }, None)
    };
    stream(
        grammar,
        source,
        &options,
        &Splitter::new(grammar, options.trailing == Trailing::Skip),
        stage,
        sink,
    )
}

/// The whole input as [`Header::file`] gives it, unless that is more than `most` bytes.
fn whole_file(
    grammar: &Grammar,
    source: Source<'_>,
    options: &Options,
    most: usize,
) -> Result<Option<Vec<u8>>, Error> {
    let (mut header, mut text) = (Header::default(), Vec::new());
    let summary = split(grammar, source, options, |piece| {
        header.extend(&piece.header);
        text.extend_from_slice(&piece.text);
        if header.text.len() + text.len() > most { Break(()) } else { Continue(()) }
    })?;
    Ok(summary.map(|summary| header.file(grammar, summary.cases, [&text.into()]).concat()))
}

/// The number of cases, and the start of each `wanted` one on a line. It reads no more than it must.
pub fn quote_cases(
    grammar: &Grammar,
    source: Source<'_>,
    options: &Options,
    wanted: &[u64],
) -> Result<(u64, Vec<String>), Error> {
    let (mut starts, mut done, mut declared) = (vec![Vec::new(); wanted.len()], 0, None);
    let counted = split(grammar, source, options, |Piece { header, text, ends, .. }| {
        declared = declared.or(header.cases());
        for (&case, start) in wanted.iter().zip(&mut starts) {
            if let Some(index) = case.checked_sub(done + 1).filter(|&it| it <= ends.len() as u64) {
                let from = (index as usize).checked_sub(1).map_or(0, |before| ends[before]);
                let own = &text[from..ends.get(index as usize).copied().unwrap_or(text.len())];
                start.extend(own.iter().take(READ_FOR_QUOTE - start.len()));
            }
        }
        done += ends.len() as u64;
        let has_all = declared.is_some() && wanted.iter().all(|&case| case <= done);
        if has_all { Break(()) } else { Continue(()) }
    })?;
    let cases = counted.map(|summary| summary.cases).or(declared).unwrap_or(0);
    Ok((cases, starts.iter().map(|start| on_one_line(start)).collect()))
}

fn on_one_line(text: &[u8]) -> String {
    let spaced = |line: &[u8]| Vec::from_iter(tokens(line, 0).map(|it| &line[it.span])).join(&b' ');
    let lines = text.split(|byte| b"\r\n".contains(byte)).map(spaced);
    let line = Vec::from_iter(lines.filter(|it| !it.is_empty())).join(&b" / "[..]);
    if line.len() <= QUOTED {
        return visible(&line);
    }
    let end = line[..QUOTED].iter().rposition(|&byte| byte == b' ').filter(|&end| end > QUOTED / 2);
    visible(&line[..end.map_or(QUOTED, |end| end + 1)]) + "..."
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{compact_task, seeded};

    /// The header's text, and each case's.
    fn parts(layout: &str, text: &str, chunk_size: usize) -> Vec<String> {
        let task = compact_task(layout, "", "");
        let options = Options { fixed_chunk_size: Some(chunk_size), ..Options::default() };
        let (mut header, mut all, mut ends) = (Header::default(), Vec::new(), vec![0]);
        let keep = |piece: Piece| {
            header.extend(&piece.header);
            ends.extend(piece.ends.iter().map(|end| all.len() + end));
            all.extend(piece.text);
            Continue(())
        };
        split(&task.grammar, Source::borrowed(text.as_bytes()), &options, keep).unwrap();
        let cases = ends.windows(2).map(|span| &all[span[0]..span[1]]);
        [header.text()]
            .into_iter()
            .chain(cases)
            .map(|it| str::from_utf8(it).unwrap().into())
            .collect()
    }

    proptest! {
        #![proptest_config(seeded(400))]

        #[test]
        fn each_case_gets_its_own_lines_as_they_stand(
            rows in prop::collection::vec(("(\n|\r\n){0,2}[ \t]{0,2}", 0..3usize, "[ \t]{0,2}(\n|\r\n)"), 1..9),
            shape in 0..3usize,
            chunk_size in 1..40usize,
        ) {
            let case = |(before, length, after): &(String, usize, String)| match shape {
                0 => format!("{before}7  8{after}"),
                _ => format!("{before}{}{after}{}{after}", length + 1, " 5".repeat(length + 1)),
            };
            let cases = rows.iter().map(case);
            let (layout, header, closing) = match shape {
                0 => ("t; cases t:; >a b", format!(" {} \n", rows.len()), ""),
                1 => ("cases until end:; >n; >a[n]", String::new(), ""),
                _ => ("cases until 0 0:; >n; >a[n]", String::new(), "0 0\n"),
            };
            let expected = Vec::from_iter([header].into_iter().chain(cases));
            prop_assert_eq!(parts(layout, &(expected.concat() + closing), chunk_size), expected);
        }
    }

    #[test]
    fn a_case_takes_the_empty_lines_of_its_layout_and_may_share_a_line() {
        for chunk_size in [1, 3, 99] {
            let text = "3\n1\n\n\n2\n 3\n\n";
            assert_eq!(parts("t; cases t:; >n; >blank", text, chunk_size).concat(), text);
            assert_eq!(parts("t; cases t:; >n; >blank", text, chunk_size)[1], "1\n\n");
            let lines = ["2 0\n", "\n", "\n"];
            assert_eq!(parts("t k; cases t:; >a[k]", &lines.concat(), chunk_size), lines);
        }
        let shared = parts("t; cases t:; >n", "2 5 6", 99);
        assert_eq!(Vec::from_iter(shared.iter().map(|it| it.trim())), ["2", "5", "6"]);
    }
}
