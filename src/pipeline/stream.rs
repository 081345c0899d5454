//! The part that every command shares: from bytes to batches of whole cases, in parallel.

use std::io;
use std::ops::ControlFlow::{self, Break, Continue};
use std::thread::{Builder, Scope};

use crossbeam_channel::{Receiver, Sender, bounded};

use super::ordered::{self, Feeder, Halt};
use super::reader::{Chunk, Chunks};
use super::split::{HEADROOM, Split, Splitter};
use super::{Cases, Cursor, Error, Format, InputError, Options, Problem, Role, Source, fault};
use crate::cpu::Cpu;
use crate::text::lexer::{self, Token};
use crate::text::{Buffer, Contents, Position, scan};

/// How much of the start of a file is kept for guessing what it is.
const OPENING: usize = 1024;

/// What to do with data after the last case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trailing {
    Refuse,
    /// Stop reading.
    Skip,
    /// Read it unseen, so that an archive still reaches its checksum.
    Drain,
}

/// The cases that end in one chunk, and the chunk itself.
#[derive(Debug)]
pub struct Batch<'a> {
    pub cases: Cases<'a>,
    /// The grammar's state before the chunk.
    pub cursor: Cursor,
    pub text: &'a [u8],
    /// Where `text` starts in the file.
    pub start: Position,
    /// The numbers of `text`, up to the first token that is not one.
    pub numbers: &'a [u64],
    pub is_last: bool,
    pub halt: &'a Halt,
}

impl Batch<'_> {
    /// The number of the first case, from 1.
    pub fn first_case(&self) -> u64 {
        self.cursor.done + 1
    }

    /// A fault at `offset` in the text.
    pub fn fault_at(&self, offset: usize, case: Option<u64>, message: String) -> InputError {
        let position = self.start.then(Position::across(Cpu::Baseline, &self.text[..offset]));
        InputError::new(Some(position), case, message)
    }

    /// A fault in the case with this number, placed at its last number.
    pub fn fault_in_case(&self, format: &Format, case: u64, message: String) -> InputError {
        let mut cursor = self.cursor;
        let mut tokens = lexer::tokens(self.text, 0).zip(self.numbers);
        let last = tokens.find(|&(_, &number)| {
            cursor.step(format, number);
            cursor.done == case
        });
        self.fault_at(last.map_or(0, |(token, _)| token.span.start), Some(case), message)
    }
}

/// What a whole input held.
#[derive(Clone, Debug)]
pub struct Summary {
    pub cases: u64,
    /// For a file that lacks its closing 0, and so may be another problem's, its first bytes.
    pub unclosed_opening: Option<Vec<u8>>,
}

/// All that a chunk needs to know of those before it.
#[derive(Debug)]
struct Carry {
    splitter: Splitter,
    position: Position,
    last_number: Option<Position>,
    opening: Vec<u8>,
}

struct Job {
    chunk: io::Result<Chunk>,
    carry_in: Receiver<Carry>,
    carry_out: Sender<Carry>,
}

/// A stage's result for a chunk, and how the run ends if it ends there.
type Reply<T> = (Option<T>, Option<Result<Summary, Error>>);

/// Calls `stage` on every batch in parallel, and `sink` on its results in order.
///
/// A stage that finds a fault returns it beside its result for the cases before the fault. Each
/// thread keeps an `S` for the stage's scratch space. Returns `None` if `sink` broke off.
///
/// # Errors
///
/// The first fault in the input, after `sink` has seen all that comes before it.
pub fn stream<T: Send + 'static, S: Default>(
    problem: &dyn Problem,
    source: Source<'_>,
    options: &Options,
    stage: impl Fn(&mut S, &Batch<'_>) -> (T, Option<InputError>) + Sync,
    mut sink: impl FnMut(T) -> ControlFlow<()>,
) -> Result<Option<Summary>, Error> {
    let format = problem.format();
    let work = |(column, scratch): &mut (Buffer<u64>, S), job: Job, halt: &Halt| {
        parse(problem, options, column, job, halt, |batch| stage(scratch, batch))
    };
    let end = ordered::run(
        options.threads,
        |scope, feeder| start_reader(scope, feeder, source, &format, options),
        &work,
        |(result, end): Reply<T>| {
            if result.is_some_and(|result| sink(result).is_break()) {
                return Break(Ok(None));
            }
            end.map_or(Continue(()), |end| Break(end.map(Some)))
        },
    );
    let lost_reader = || Err(Error::Read(io::Error::other("the reader panicked")));
    end.map_err(Error::Thread)?.unwrap_or_else(lost_reader)
}

fn start_reader<'scope, 'env, T: Send + 'static>(
    scope: &'scope Scope<'scope, 'env>,
    feeder: Feeder<Job, Reply<T>>,
    source: Source<'env>,
    format: &Format,
    options: &Options,
) -> io::Result<()> {
    let (first, mut latest) = bounded(1);
    let carry = Carry {
        splitter: Splitter::new(format),
        position: Position::default(),
        last_number: None,
        opening: Vec::new(),
    };
    first.send(carry).expect("the receiver is still here");
    let link = move |chunk| {
        let (carry_out, next) = bounded(1);
        Job { chunk, carry_in: std::mem::replace(&mut latest, next), carry_out }
    };
    let (size, is_raw) = (options.chunk_size(format), options.is_raw);
    let thread = Builder::new().name("reader".into());
    match source {
        Source::Borrowed(reader) => thread
            .spawn_scoped(scope, move || feeder.feed(Chunks::new(reader, size, is_raw).map(link)))
            .map(drop),
        Source::Owned(reader) => {
            thread.spawn(move || feeder.feed(Chunks::new(reader, size, is_raw).map(link))).map(drop)
        }
    }
}

/// What a worker can learn of a chunk before it has the carry.
struct Scanned {
    flawed: Option<Token>,
    first_zero: usize,
    to_last_number: Option<Position>,
    to_end: Position,
}

impl Scanned {
    fn new(cpu: Cpu, text: &[u8], column: &mut Buffer<u64>) -> Self {
        column.clear();
        column.extend(&[0; HEADROOM]);
        let scanned = scan(cpu, text, column);
        let Contents { line_ends, has_zero } = *scanned.as_ref().unwrap_or(&Contents::UNKNOWN);
        let numbers = &column[HEADROOM..];
        let first_zero =
            if has_zero { numbers.iter().position(|&number| number == 0) } else { None };

        let last_number = lexer::last_number_start(text);
        let (before, after) = text.split_at(last_number.unwrap_or(0));
        let past_split = Position::across(cpu, after);
        let to_split = match line_ends {
            Some(line_ends) => Position::across_lines(line_ends + 1 - past_split.line(), before),
            None => Position::across(cpu, before),
        };
        Self {
            flawed: scanned.err(),
            first_zero: first_zero.unwrap_or(numbers.len()),
            to_last_number: last_number.map(|_| to_split),
            to_end: to_split.then(past_split),
        }
    }
}

/// A worker's whole job for one chunk. Gives nothing if the run ended before the chunk.
fn parse<T>(
    problem: &dyn Problem,
    options: &Options,
    column: &mut Buffer<u64>,
    Job { chunk, carry_in, carry_out }: Job,
    halt: &Halt,
    stage: impl FnOnce(&Batch<'_>) -> (T, Option<InputError>),
) -> Option<Reply<T>> {
    let Chunk { text, is_last } = match chunk {
        Ok(chunk) => chunk,
        Err(error) => return Some((None, Some(Err(Error::Read(error))))),
    };
    let format = problem.format();
    let scanned = Scanned::new(options.cpu, &text, column);

    let mut carry = halt.receive(&carry_in)?;
    let (before, start) = (carry.splitter.cursor, carry.position);
    let Split { cases, numbers, accepted } =
        carry.splitter.split(problem, column, scanned.first_zero);
    let cursor = carry.splitter.cursor;
    let batch = Batch { cases, cursor: before, text: &text, start, numbers, is_last, halt };
    let opened = carry.opening.len();
    carry.opening.extend(text.iter().take(OPENING - opened));
    carry.position = start.then(scanned.to_end);
    carry.last_number = scanned.to_last_number.map(|to| start.then(to)).or(carry.last_number);

    let is_over = cursor.role == Role::Trailing;
    let unexpected = match (is_over, options.trailing) {
        (true, Trailing::Skip | Trailing::Drain) => None,
        _ if accepted < numbers.len() => lexer::tokens(&text, 0).nth(accepted),
        _ => scanned.flawed,
    };
    let end = if let Some(Token { span, value }) = unexpected {
        carry.opening.truncate(opened + span.end);
        let mut message = fault::unexpected(&format, &cursor, &text[span.clone()], value.err());
        if is_over {
            message += options.trailing_advice;
        }
        let fault = batch.fault_at(span.start, cursor.case(), message);
        Some(Err(InputError { opening: carry.opening, ..fault }))
    } else if is_last && !cursor.may_end(&format) {
        let case = carry.last_number.and(cursor.case());
        let fault = InputError::new(carry.last_number, case, fault::early_end(&format, &cursor));
        Some(Err(InputError { opening: carry.opening, ..fault }))
    } else if is_last || (is_over && options.trailing == Trailing::Skip) {
        let unclosed_opening = (!is_over).then_some(carry.opening);
        Some(Ok(Summary { cases: cursor.done, unclosed_opening }))
    } else {
        // Fails only once the run is over.
        let _ = carry_out.send(carry);
        None
    };

    let (result, fault) = stage(&batch);
    Some((Some(result), fault.map(Err).or(end).map(|end| end.map_err(Error::Input))))
}
