//! Marks an output against an answer file.

use std::io::{self, Read};
use std::ops::ControlFlow::{Break, Continue};
use std::ops::Range;
use std::sync::Arc;

use super::file_matcher::Block;
use super::{Checker, Marks, ReadError};
use crate::cpu::Cpu;
use crate::pipeline::ordered::Halt;
use crate::pipeline::{Options, Pool, Pooled, QuickMap, Relay};
use crate::source::{ReadAt, ReadFrom, Source};
use crate::text::edge::without_end_mark;
use crate::text::lexer::MAX_STRING;
use crate::text::{Buffer, Position};

/// A stream is compared in blocks of about this size. No shorter line is cut.
const BLOCK: usize = 64 << 10;
/// A file is compared in parts of this size. Marks may show where a line was cut, so it is the same
/// on every machine. Two such texts and their squeezed forms fit a cache of 512 KiB.
const PART: usize = 2 * BLOCK;
/// How far past its end a part of a file is read at first, to find a line end.
const NEAR: usize = 1 << 10;

/// Marks `output` against `answer`. If both are files, many threads compare them.
///
/// If it `counts_cases`, the answer is read to its end whatever the output holds.
pub fn check_against(
    answer: Source<'_>,
    mut output: Checker<'_>,
    counts_cases: bool,
    options: &Options,
) -> Result<Marks, ReadError> {
    let (mut answer, mut offset) = match answer {
        Source::File(file) => {
            let offset = mark_parts(&file, &mut output, counts_cases, options)?;
            (Box::new(ReadFrom(file, offset)) as _, offset)
        }
        stream => (stream.into_reader().0, 0),
    };
    let (mut buffer, mut rest) = (Buffer::default(), Vec::new());
    while counts_cases || !output.has_stopped() {
        let start = buffer.align_with_file(offset, rest.len() + BLOCK);
        buffer.extend(&rest);
        let edge = read_to_edge(&mut answer, &mut buffer).map_err(ReadError::Answer)?;
        let block = match edge {
            Some(edge) => &buffer[start..edge],
            None if output.rules().exact_spacing => &buffer[start..],
            None => without_end_mark(&buffer[start..]),
        };
        output.mark(block).map_err(ReadError::Output)?;
        let Some(edge) = edge else { break };
        (rest, offset) = (buffer[edge..].to_vec(), offset + block.len() as u64);
    }
    output.finish().map_err(ReadError::Output)
}

/// Marks all but the end of a file, as far as it can be cut into parts. Returns how far that is.
fn mark_parts(
    file: &Arc<dyn ReadAt>,
    output: &mut Checker<'_>,
    counts_cases: bool,
    options: &Options,
) -> Result<u64, ReadError> {
    let (size, pool, matcher) =
        (options.fixed_chunk_size.unwrap_or(PART), Pool::default(), output.matcher());
    let work = |(): &mut (), (index, relay): (u64, Relay), _: &Halt| {
        let (buffer, span) = read_part(file, index * size as u64, size, &pool)?;
        let text = &buffer[span.clone()];
        let distance = Position::across(Cpu::detect(), text);
        let found =
            matcher.as_ref().and_then(|it| it.find(Block::new(text, distance, &relay)?, &relay));
        Some((buffer, span, distance, found))
    };
    let (threads, backlog) = (options.threads, options.backlog());
    let (count, mut done) = (file.size().saturating_sub(2 * BLOCK as u64) / size as u64, 0);
    let failure = QuickMap { threads, backlog, work, is_last: |_| false }.run(
        (0..count).zip(Relay::all()),
        |(buffer, span, distance, found)| {
            done += span.len() as u64;
            match output.mark_matched(&buffer[span], distance, found).map(drop) {
                Ok(()) if counts_cases || !output.has_stopped() => Continue(()),
                ended => Break(ended),
            }
        },
    );
    failure.transpose().map(|_| done).map_err(ReadError::Output)
}

/// The text from the first edge after `from` to the first one `size` bytes on, as a buffer and a
/// place in that.
///
/// Gives `None` if a token is too long for that, or a read fails. The stream will deal with either.
fn read_part(
    file: &Arc<dyn ReadAt>,
    from: u64,
    size: usize,
    pool: &Pool<u8>,
) -> Option<(Pooled<u8>, Range<usize>)> {
    let (mut buffer, mut file) = (pool.take(), ReadFrom(Arc::clone(file), from));
    let padding = buffer.align_with_file(from, size + NEAR);
    for more in [size + NEAR, BLOCK - NEAR] {
        file.read_exact(buffer.room(more)).ok()?;
        buffer.advance(more);
        let text = &buffer[padding..];
        let start = if from == 0 { Some(0) } else { first_edge(text) };
        if let Some((start, end)) = start.zip(first_edge(&text[size..])) {
            return Some((buffer, padding + start..padding + size + end));
        }
    }
    None
}

/// Where `text` can first be cut: after a line, or inside one if it has a whole block of that.
fn first_edge(text: &[u8]) -> Option<usize> {
    let inside_line = || {
        // The last byte may be half of a CRLF.
        let settled = &text.get(..BLOCK)?[..BLOCK - 1];
        memchr::memchr(b'\r', settled).or_else(|| memchr::memchr2(b' ', b'\t', settled))
    };
    memchr::memchr(b'\n', &text[..text.len().min(BLOCK)]).or_else(inside_line).map(|end| end + 1)
}

/// Reads on until `buffer` can be cut, after a line if possible. Gives no place at the end.
fn read_to_edge(reader: &mut impl Read, buffer: &mut Buffer<u8>) -> io::Result<Option<usize>> {
    loop {
        let start = buffer.len();
        match reader.read(buffer.room(BLOCK)) {
            Ok(0) => return Ok(None),
            Ok(read) => buffer.advance(read),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Err(error) => return Err(error),
        }
        let fresh = &buffer[start..];
        // The last byte may be half of a CRLF.
        let settled = &fresh[..fresh.len() - 1];
        let inside_line =
            || memchr::memrchr(b'\r', settled).or_else(|| memchr::memrchr2(b' ', b'\t', settled));
        if let Some(end) =
            memchr::memrchr(b'\n', fresh).or_else(|| inside_line().filter(|_| start >= BLOCK))
        {
            return Ok(Some(start + end + 1));
        } else if buffer.len() > MAX_STRING + BLOCK {
            return Err(io::Error::other("it has a token of over 256 MiB"));
        }
    }
}
