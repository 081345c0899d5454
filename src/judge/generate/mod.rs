//! Input files from a profile and a seed.
//!
//! Every case, or for a built-in profile every block of a fixed size, has a random stream of its
//! own, so the bytes do not depend on how many threads make them.

mod budget;
mod described;
mod draw;
mod frozen;
mod graphs;
mod numbers;
mod plan;
mod search;
mod shapes;
mod strings;
mod tape;
#[cfg(test)]
mod tests;
mod wishes;

use std::io::Write;
use std::ops::ControlFlow::{self, Break, Continue};
use std::ops::Range;

pub use described::Unmet;
pub use tape::Tape;

use crate::grammar::{Ending, Grammar, Int, Interval};
use crate::pipeline::{self, Options, Pool, Pooled, ordered};
use crate::task::{Random, Task};
use crate::text::Buffer;
use crate::text::lexer::MAX_NUMBER;
use crate::text::quote::{brief, visible};
use described::{Described, Header, Workspace, closing_line};
use frozen::Frozen;
use shapes::Profile;

const PROFILES: [&str; 4] = ["uniform", "log", "edges", "max"];
/// The most cases in a file whose limits give no number.
const USUAL_CASES: Int = 100;
/// With no amount, a file has no more cases than fill this.
const USUAL_BYTES: u64 = 64 << 20;
const BLOCK_BYTES: u64 = 256 << 10;

/// How much to write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Amount {
    /// One legal file.
    Legal,
    Cases(u64),
    Bytes(u64),
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Unmet(#[from] Unmet),
    #[error(transparent)]
    Pipeline(#[from] pipeline::Error),
}

/// All that decides a stream of cases.
#[derive(Debug)]
pub struct Generator<'a> {
    grammar: &'a Grammar,
    frozen: Option<Frozen>,
    /// Within all limits, and with the count and the totals free.
    legal: Described<'a>,
    free: Described<'a>,
}

/// A file whose header is drawn, ready to be written.
#[derive(Debug)]
pub struct File<'a> {
    pub cases: u64,
    /// Whether the number of cases and the totals are sure to be within their limits.
    pub is_legal: bool,
    /// Roughly. It is unknown if the cases share totals, and must be drawn one after another.
    case_bytes: Option<u64>,
    head: Vec<u8>,
    tail: String,
    block_cases: u64,
    body: Body<'a>,
    is_measured: bool,
}

#[derive(Debug)]
enum Body<'a> {
    Frozen(Frozen),
    Described(&'a Described<'a>, Box<Header>),
}

impl<'a> Generator<'a> {
    /// # Errors
    ///
    /// The task has no such profile.
    pub fn new(task: &'a Task, name: &str, seed: u64) -> Result<Self, Unmet> {
        let own = task.extras.map_or(&[][..], |extras| extras.profiles);
        let width = task.game.as_ref().and_then(|(_, answer)| answer.arguments.width());
        let frozen =
            own.iter().find(|it| it.name == name).map(|profile| Frozen { profile, width, seed });
        let profile = match name {
            "log" => Profile::Log,
            "edges" => Profile::Edges,
            "max" if seed == 1 => Profile::Greatest,
            "max" => Profile::Large,
            _ if name == "uniform" || frozen.is_some() => Profile::Uniform,
            _ => {
                let names: Vec<&str> = if own.is_empty() {
                    PROFILES.into()
                } else {
                    own.iter().map(|it| it.name).collect()
                };
                let (task, asked) = (visible(task.name.as_bytes()), brief(name.as_bytes()));
                return Err(Unmet(format!(
                    "{task} has no profile {asked}; it has {}",
                    names.join(", ")
                )));
            }
        };
        Ok(Self { frozen, ..Self::of(&task.grammar, profile, seed) })
    }

    /// Draws the smallest values and the fewest cases.
    pub fn least(grammar: &'a Grammar) -> Self {
        Self::of(grammar, Profile::Least, 0)
    }

    fn of(grammar: &'a Grammar, profile: Profile, seed: u64) -> Self {
        let [legal, free] =
            [false, true].map(|any_count| Described::new(grammar, any_count, profile, seed));
        Self { grammar, frozen: None, legal, free }
    }

    /// The numbers of cases that the limits allow.
    fn counts(&self) -> Interval {
        match self.grammar.ending {
            Ending::Single => Interval::only(1),
            _ => self.grammar.slots[self.grammar.case_count()]
                .range
                .intersect(Interval::new(0, MAX_NUMBER.into())),
        }
    }

    /// Draws a header, and works out how many cases make up `amount`.
    pub fn file(&'a self, amount: Amount, options: &Options) -> Result<File<'a>, Error> {
        if matches!(self.grammar.ending, Ending::Single)
            && !matches!(amount, Amount::Legal | Amount::Cases(1))
        {
            return Err(Unmet("the description has no \"cases\" line, so a file is one case; leave out --cases and --size".into()).into());
        }
        if let Some(frozen) = self.frozen {
            let cases = match amount {
                Amount::Legal => self.usual_counts().max as u64,
                Amount::Cases(cases) => cases,
                Amount::Bytes(size) => frozen.cases_for_size(size, self.grammar).min(MAX_NUMBER),
            };
            let head = if matches!(self.grammar.ending, Ending::Counted(_)) {
                format!("{cases}\n").into()
            } else {
                Vec::new()
            };
            let (is_legal, case_bytes) =
                (self.counts().contains(cases.into()), Some(frozen.case_bytes()));
            let (tail, block_cases) = (closing_line(self.grammar), frozen.block_cases());
            return Ok(File {
                cases,
                is_legal,
                case_bytes,
                head,
                tail,
                block_cases,
                body: Body::Frozen(frozen),
                is_measured: false,
            });
        }
        let cases = match amount {
            Amount::Legal => return Ok(self.legal_file()?),
            Amount::Cases(cases) => cases,
            Amount::Bytes(size) => self
                .start(&self.free, self.free.header(|_, _| 1)?, MAX_NUMBER)?
                .cases_for_size(size, options)?,
        };
        let has_room = self.counts().contains(cases.into())
            && (matches!(amount, Amount::Cases(_)) || !self.legal.is_serial());
        match has_room.then(|| self.legal.header(|_, _| cases)) {
            Some(Ok(header)) => Ok(self.start(&self.legal, header, cases)?),
            _ => Ok(self.start(&self.free, self.free.header(|_, _| cases)?, cases)?),
        }
    }

    fn usual_counts(&self) -> Interval {
        let counts = self.counts();
        let is_limited = self.grammar.slots[self.grammar.case_count()].range.is_bounded();
        let most = if is_limited { counts.max } else { counts.clamp(USUAL_CASES) };
        Interval::new(counts.clamp(1), most)
    }

    fn legal_file(&'a self) -> Result<File<'a>, Unmet> {
        let (counts, Described { profile, seed, plan, .. }) = (self.usual_counts(), &self.legal);
        // So few cases that each can be as large as a case may be.
        let fewest = plan.totals.iter().filter_map(|(_, bearing)| {
            let [total, each] = [0, 1].map(|target| plan.start[bearing.free[target]].max);
            total.checked_div(each)
        });
        let fewest = counts.clamp(fewest.min().unwrap_or(counts.max));
        let choose = |counts: Interval| {
            move |random: &mut Random, tries| match (profile, seed % 3) {
                _ if tries > 1 => Profile::Edges.draw(random, counts, false),
                (Profile::Greatest, _) | (Profile::Large, 1) => counts.clamp(fewest),
                (Profile::Large, 0) => {
                    shapes::log_uniform(random, Interval::new(counts.clamp(fewest), counts.max))
                }
                _ => profile.draw(random, counts, true),
            } as u64
        };
        let header = self.legal.header(choose(counts))?;
        let file = self.start(&self.legal, header.clone(), header.cases)?;
        match file.bytes().filter(|&bytes| bytes > USUAL_BYTES) {
            Some(bytes) => {
                let most =
                    counts.clamp(Int::from(file.cases) * Int::from(USUAL_BYTES) / Int::from(bytes));
                let header = self.legal.header(|random, tries| {
                    if tries == 0 {
                        most as u64
                    } else {
                        choose(Interval::new(counts.min, most))(random, tries)
                    }
                })?;
                self.start(&self.legal, header.clone(), header.cases)
            }
            None => Ok(file),
        }
    }

    /// Draws the first few cases, to learn their size and to fail before anything is written.
    fn start(
        &self,
        source: &'a Described<'a>,
        mut header: Header,
        cases: u64,
    ) -> Result<File<'a>, Unmet> {
        header.cases = cases;
        let (mut space, mut text) = (source.workspace(), Buffer::default());
        let (mut sampled, mut bytes) = (0, 0);
        while !source.is_serial()
            && sampled < cases.min(256)
            && bytes < if sampled < 8 { USUAL_BYTES / 8 } else { BLOCK_BYTES }
        {
            text.clear();
            source.write_cases(&header, sampled..sampled + 1, &mut space, &mut text, None)?;
            (sampled, bytes) = (sampled + 1, bytes + text.len() as u64);
        }
        let mean = bytes.checked_div(sampled).map(|mean| mean.max(1));
        Ok(File {
            cases,
            is_legal: std::ptr::eq(source, &self.legal),
            case_bytes: mean,
            head: header.text.clone(),
            tail: closing_line(self.grammar),
            block_cases: (BLOCK_BYTES / mean.unwrap_or(BLOCK_BYTES)).max(1),
            body: Body::Described(source, Box::new(header)),
            is_measured: false,
        })
    }
}

/// What a thread keeps from block to block.
#[derive(Default)]
struct Scratch<'a> {
    numbers: Vec<u64>,
    space: Option<Workspace<'a>>,
}

/// Some cases' text and, if they are measured, the length of each.
type Block = (Pooled<u8>, Vec<usize>);

impl<'a> File<'a> {
    /// Roughly how large it is, if that is known.
    pub fn bytes(&self) -> Option<u64> {
        Some(self.case_bytes?.saturating_mul(self.cases))
    }

    fn draw(
        &self,
        cases: Range<u64>,
        scratch: &mut Scratch<'a>,
        pool: &Pool<u8>,
    ) -> Result<Block, Unmet> {
        let (mut text, mut lens) = (pool.take(), Vec::new());
        match self.body {
            Body::Frozen(frozen) => frozen.write(cases, &mut scratch.numbers, &mut text),
            Body::Described(source, ref header) => {
                let space = scratch.space.get_or_insert_with(|| source.workspace());
                source.write_cases(
                    header,
                    cases,
                    space,
                    &mut text,
                    self.is_measured.then_some(&mut lens),
                )?;
            }
        }
        Ok((text, lens))
    }

    /// Gives each block to `take` in order, until that breaks off.
    fn each_block<B>(
        &self,
        options: &Options,
        mut take: impl FnMut(Block) -> ControlFlow<B>,
    ) -> Result<Option<B>, Error> {
        let (size, pool) = (self.block_cases, Pool::default());
        let draw = |scratch: &mut Scratch<'a>, block: u64| {
            self.draw(
                block * size..self.cases.min((block + 1).saturating_mul(size)),
                scratch,
                &pool,
            )
        };
        let mut sink = |block: Result<Block, Unmet>| {
            block.map_or_else(|unmet| Break(Err(unmet)), |block| take(block).map_break(Ok))
        };
        let blocks = self.cases.div_ceil(size);
        // Large cases get fewer threads, so that few are in memory at once.
        let threads = options
            .threads
            .min(self.case_bytes.map_or(0, |bytes| USUAL_BYTES / 4 / bytes) as usize);
        let end = if threads == 0 || blocks < 2 {
            let mut scratch = Scratch::default();
            (0..blocks).try_for_each(|block| sink(draw(&mut scratch, block))).break_value()
        } else {
            let work =
                |scratch: &mut Scratch<'a>, block, _: &ordered::Halt| Some(draw(scratch, block));
            ordered::run_numbered(threads, blocks, work, sink).map_err(pipeline::Error::Thread)?
        };
        Ok(end.transpose()?)
    }

    /// The number of cases, at least 1, that comes nearest to `size` bytes.
    ///
    /// Cases are measured until their mean is sure to be within 1%, which for few large ones is all.
    fn cases_for_size(mut self, size: u64, options: &Options) -> Result<u64, Error> {
        self.is_measured = true;
        let wanted = size.saturating_sub((self.head.len() + self.tail.len()) as u64) as f64;
        let (mut cases, mut bytes, mut squares) = (0.0, 0.0, 0.0);
        let found = self.each_block(options, |(_, lens)| {
            lens.into_iter().try_for_each(|len| {
                let len = len as f64;
                if bytes + len / 2.0 > wanted {
                    return Break(cases);
                }
                (cases, bytes, squares) = (cases + 1.0, bytes + len, squares + len * len);
                let (mean, rest) = (bytes / cases, wanted * cases / bytes - cases);
                let variance = (squares / cases - mean * mean) * (rest + rest * rest / cases);
                if cases >= 4_096.0 && 16.0 * variance < (wanted / 100.0) * (wanted / 100.0) {
                    Break(cases + rest)
                } else {
                    Continue(())
                }
            })
        })?;
        Ok((found.unwrap_or(1.0) as u64).clamp(1, MAX_NUMBER))
    }

    pub fn write(&self, options: &Options, out: &mut dyn Write) -> Result<(), Error> {
        // A file whose cases share totals can fail late, so its start is held back.
        let (mut held, hold) = (
            self.head.clone(),
            if self.case_bytes.is_none() { USUAL_BYTES as usize / 4 } else { 0 },
        );
        let mut is_holding = true;
        let failure = self.each_block(options, |(text, _)| {
            is_holding &= held.len() + text.len() < hold;
            if is_holding {
                held.extend_from_slice(&text);
                return Continue(());
            }
            out.write_all(&std::mem::take(&mut held))
                .and_then(|()| out.write_all(&text))
                .map_or_else(Break, Continue)
        })?;
        held.extend(self.tail.as_bytes());
        Ok(failure.map_or_else(|| out.write_all(&held), Err).map_err(pipeline::Error::Write)?)
    }
}
