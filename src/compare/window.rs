//! A stream that can be looked ahead in, and a little way back, in bounded memory.

use std::io::{self, Read};
use std::ops::Range;

use crate::cpu::Cpu;
use crate::text::{Buffer, Position};

/// Reading stops after this many bytes of white space, or of one wrong token or line.
const ENDLESS: usize = 64 << 20;
/// How far back the window reaches.
pub const HISTORY: usize = 256;
const BLOCK: usize = 64 << 10;

/// Whether there is more to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Open,
    Ended,
    /// We gave up on it.
    Endless,
}

/// Some bytes of a file that another thread has read.
#[derive(Debug)]
pub struct Stretch {
    pub bytes: Range<u64>,
    pub distance: Position,
    /// The last [`HISTORY`] of them.
    pub tail: Vec<u8>,
}

pub struct Window<'a> {
    reader: Box<dyn Read + 'a>,
    /// From `start` on, it holds the bytes of the stream from `offset` on.
    buffer: Buffer<u8>,
    spare: Buffer<u8>,
    start: usize,
    offset: u64,
    /// A place in the buffer, and its line.
    known: (usize, u64),
    at: usize,
    state: State,
}

impl<'a> Window<'a> {
    pub fn new(reader: impl Read + 'a) -> Self {
        let (buffer, spare) = Default::default();
        let (reader, known) = (Box::new(reader), (0, 1));
        Self { reader, buffer, spare, start: 0, offset: 0, known, at: 0, state: State::Open }
    }

    pub fn state(&self) -> State {
        if self.at < self.buffer.len() { State::Open } else { self.state }
    }

    /// The next `len` bytes, or as many as are left.
    #[inline(always)]
    pub fn ahead(&mut self, len: usize) -> io::Result<&[u8]> {
        if self.buffer.len() - self.at < len && self.state == State::Open {
            self.fill(len)?;
        }
        let rest = &self.buffer[self.at..];
        Ok(&rest[..len.min(rest.len())])
    }

    /// Some of the bytes just passed.
    pub fn behind(&self) -> &[u8] {
        &self.buffer[self.at.saturating_sub(HISTORY).max(self.start)..self.at]
    }

    /// The line of the next byte, from 1.
    pub fn line(&self) -> u64 {
        self.line_at(self.between_line_ends(self.at))
    }

    fn line_at(&self, at: usize) -> u64 {
        let (known, line) = self.known;
        let text = &self.buffer[at.min(known)..at.max(known)];
        let ends = Position::across(Cpu::detect(), text).line() - 1;
        if at < known { line - ends } else { line + ends }
    }

    /// As [`advance`](Self::advance), over bytes whose lines someone has counted.
    pub fn advance_across(&mut self, len: usize, distance: Position) {
        if self.buffer[self.at..][..len].ends_with(b"\n") {
            self.known = (self.at + len, self.line() + distance.line() - 1);
        }
        self.at += len;
    }

    /// Passes `stretch` if it comes next, and reads what follows it from `rest`. Says whether it did.
    pub fn jump_over(&mut self, stretch: &Stretch, rest: impl Read + 'a) -> bool {
        if self.position() != stretch.bytes.start {
            return false;
        }
        let line = self.line() + stretch.distance.line() - 1;
        let earlier = if stretch.tail.len() < HISTORY { self.behind() } else { &[] };
        let history = [earlier, &stretch.tail].concat();
        self.offset = stretch.bytes.end - history.len() as u64;
        self.buffer.clear();
        self.buffer.extend(&history);
        (self.start, self.at, self.known) = (0, history.len(), (history.len(), line));
        (self.reader, self.state) = (Box::new(rest), State::Open);
        true
    }

    /// Passes bytes that [`ahead`](Self::ahead) has shown.
    #[inline(always)]
    pub fn advance(&mut self, len: usize) {
        self.at += len;
    }

    /// Goes back over bytes that [`behind`](Self::behind) has shown.
    pub fn retreat(&mut self, len: usize) {
        self.at -= len;
    }

    /// Passes the bytes for which `test` holds.
    #[inline(always)]
    pub fn skip_while(&mut self, test: impl Fn(u8) -> bool) -> io::Result<()> {
        let mut passed = 0;
        loop {
            let len = self.buffer[self.at..].iter().take_while(|&&byte| test(byte)).count();
            (self.at, passed) = (self.at + len, passed + len);
            if self.at < self.buffer.len() || self.state != State::Open {
                return Ok(());
            } else if passed > ENDLESS {
                self.state = State::Endless;
            } else {
                self.fill(1)?;
            }
        }
    }

    /// Gives up on the stream if it has gone far beyond `offset`.
    pub fn give_up_after(&mut self, offset: u64) {
        if self.position() > offset + ENDLESS as u64 {
            (self.at, self.state) = (self.buffer.len(), State::Endless);
        }
    }

    /// How many bytes have been passed.
    pub fn position(&self) -> u64 {
        self.offset + (self.at - self.start) as u64
    }

    /// `at`, unless that is inside a CRLF.
    fn between_line_ends(&self, at: usize) -> usize {
        at - usize::from(at > self.start && self.buffer[at - 1..].starts_with(b"\r\n"))
    }

    #[inline(never)]
    fn fill(&mut self, len: usize) -> io::Result<()> {
        let kept = self.between_line_ends(self.at - self.behind().len());
        let line = self.line_at(kept);
        self.offset += (kept - self.start) as u64;
        self.start = self.spare.align_with_file(self.offset, HISTORY + len + BLOCK);
        self.known = (self.start, line);
        self.spare.extend(&self.buffer[kept..]);
        self.at = self.start + self.at - kept;
        std::mem::swap(&mut self.buffer, &mut self.spare);

        while let missing @ 1.. = (self.at + len).saturating_sub(self.buffer.len()) {
            match self.reader.read(self.buffer.room(missing.max(BLOCK))) {
                Ok(0) => {
                    self.state = State::Ended;
                    break;
                }
                Ok(read) => self.buffer.advance(read),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}
