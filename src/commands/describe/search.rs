//! The layouts that fit the samples, cheapest first.
//!
//! A layout grows as it reads: where it has a gap, each choice that suits the next line is queued,
//! and a layout that meets a line it cannot read is dropped.

use std::collections::{HashMap, VecDeque};
use std::rc::Rc;

use super::choices::{Choice, Cost, Opening, SKIPPING_BLANKS};
use super::layout::{Layout, LayoutEntry, Looping};
use super::reading::{Pause, Reading};
use super::sample::Sample;

/// About a second of work, counted in lines read. It is no clock, so that results repeat.
const WORK: u64 = 20_000_000;
/// In those units, what it takes to queue a choice and to make it.
const QUEUEING: u64 = 12;
const CHOOSING: u64 = 80;

/// Of the layouts that reach one gap in one sample, only so many of the cheapest go on. The number
/// halves as work is spent, down to the narrowest, so that a long layout is still reached.
const BEAM: u32 = 256;
const NARROWEST_BEAM: u32 = 8;
const HALVING: u64 = WORK / 24;
/// An unfinished layout is tried on so many further samples.
const LOOK_AHEAD: usize = 3;
/// A dearer layout would only spell out the sample.
const MAX_COST: Cost = 400;

#[derive(Clone, Debug)]
pub struct LayoutChoice {
    pub layout: Layout,
    pub sample: usize,
    pub reading: Reading,
}

#[derive(Default)]
pub struct LayoutSearch {
    /// The choices to try, by the cost of the layout that they make.
    queue: Vec<VecDeque<(Rc<LayoutChoice>, Option<Choice>)>>,
    /// No choice costs less.
    pub cost: Cost,
    closing: Option<Rc<str>>,
    work: u64,
    /// The layouts that have stopped at each sample, line and depth, inside cases or not.
    visits: HashMap<(usize, u64, usize, bool), u32>,
    /// Of the closed layouts that failed, the first to get as far as any.
    pub furthest: Option<LayoutChoice>,
}

impl LayoutSearch {
    pub fn new(samples: &[Sample]) -> Self {
        let last = samples.first().map_or("", |sample| &sample.last_line);
        let is_shared =
            samples.iter().all(|sample| sample.last_line == last && sample.lines.filled > 1);
        let closing = (is_shared && looks_closing(last)).then(|| last.into());
        let mut search = Self { closing, ..Self::default() };
        let start = |skips_blanks| {
            let layout = Layout::empty(skips_blanks);
            Rc::new(LayoutChoice { layout, sample: 0, reading: Reading::default() })
        };
        search.push(0, start(false), None);
        if samples.iter().any(|sample| sample.has_blanks) {
            search.push(SKIPPING_BLANKS, start(true), None);
        }
        search
    }

    /// The next layout that reads the start of every sample, unless it would cost more than `most`.
    pub fn next(&mut self, samples: &[Sample], most: Cost) -> Option<Layout> {
        while self.work < WORK && self.cost <= most {
            let Some((attempt, choice)) = self.queue.get_mut(self.cost)?.pop_front() else {
                self.queue[self.cost] = VecDeque::new();
                self.cost += 1;
                continue;
            };
            let mut attempt = Rc::unwrap_or_clone(attempt);
            choice.into_iter().for_each(|choice| attempt.make(choice));
            if let Some(layout) = self.advance(attempt, samples) {
                return Some(layout);
            }
        }
        None
    }

    fn push(&mut self, cost: Cost, attempt: Rc<LayoutChoice>, choice: Option<Choice>) {
        self.work += QUEUEING;
        if cost > MAX_COST {
            return;
        }
        self.queue.resize_with(self.queue.len().max(cost + 1), VecDeque::new);
        self.queue[cost].push_back((attempt, choice));
    }

    /// Reads on to the next gap and queues its choices, or to the end and returns the layout.
    fn advance(&mut self, mut attempt: LayoutChoice, samples: &[Sample]) -> Option<Layout> {
        while let Some(sample) = samples.get(attempt.sample) {
            let stop = attempt.reading.run(&attempt.layout, &sample.start, &mut ());
            self.work += CHOOSING + std::mem::take(&mut attempt.reading.steps);
            match stop {
                Pause::End | Pause::PageEnd => {
                    (attempt.sample, attempt.reading) = (attempt.sample + 1, Reading::default());
                }
                Pause::Mismatch => {
                    self.fail(attempt);
                    return None;
                }
                Pause::Opening | Pause::NewKey => {
                    if !self.admits(&attempt, samples) {
                        return None;
                    }
                    let (attempt, closing) = (Rc::new(attempt), self.closing.clone());
                    let LayoutChoice { layout, reading, .. } = &*attempt;
                    let (page, closing) = (&sample.start, closing.as_ref());
                    let gap =
                        Opening { layout, reading, page, line: page.line(reading.line)?, closing };
                    let mut offer =
                        |cost, choice| self.push(self.cost + cost, attempt.clone(), Some(choice));
                    if stop == Pause::Opening {
                        gap.entries(&mut offer)
                    } else {
                        gap.keys(&mut offer)
                    }
                    return None;
                }
            }
        }
        // A block is still open if a sample's first page ends in it.
        let blocks = attempt.layout.blocks.iter_mut();
        blocks.for_each(|block| Rc::make_mut(block).is_closed = true);
        attempt.layout.blocks.iter().all(|it| !it.entries.is_empty()).then_some(attempt.layout)
    }

    /// Whether a layout that has stopped at a gap is worth extending.
    fn admits(&mut self, attempt: &LayoutChoice, samples: &[Sample]) -> bool {
        let LayoutChoice { layout, sample, reading } = attempt;
        let place = (*sample, reading.line, reading.frames.len(), layout.cases().is_some());
        let visits = self.visits.entry(place).or_default();
        if *visits >= BEAM.unbounded_shr((self.work / HALVING) as u32).max(NARROWEST_BEAM) {
            return false;
        }
        // Most wrong starts fit one sample by chance, but not another.
        let fits_others = samples[sample + 1..].iter().take(LOOK_AHEAD).all(|other| {
            let mut reading = Reading::default();
            let stop = reading.run(layout, &other.start, &mut ());
            self.work += QUEUEING + reading.steps;
            stop != Pause::Mismatch
        });
        *visits += u32::from(fits_others);
        fits_others
    }

    pub fn fail(&mut self, attempt: LayoutChoice) {
        let place = |it: &LayoutChoice| (it.sample, it.reading.line);
        if attempt.layout.blocks.iter().all(|block| block.is_closed)
            && self.furthest.as_ref().is_none_or(|it| place(it) < place(&attempt))
        {
            self.furthest = Some(attempt);
        }
    }
}

impl LayoutChoice {
    fn make(&mut self, choice: Choice) {
        let Layout { blocks, fields, .. } = &mut self.layout;
        let (body, Some(frame)) = (blocks.len(), self.reading.frames.last()) else { return };
        let block = Rc::make_mut(&mut blocks[frame.block]);
        match choice {
            Choice::Close => block.is_closed = true,
            Choice::Line(items) => {
                *fields = items.last().map_or(*fields, |item| item.fields().end);
                block.entries.push(LayoutEntry::Line(items));
            }
            Choice::OneOf => block.entries.push(LayoutEntry::OneOf(Vec::new())),
            Choice::Key(key, values) => {
                if let LayoutEntry::OneOf(lines) = &mut block.entries[frame.entry] {
                    lines.push((key, *fields..*fields + values));
                    *fields += values;
                }
            }
            Choice::Loop(passes) => {
                block.is_closed = !matches!(passes, Looping::Repeat(_));
                block.entries.push(LayoutEntry::Loop(passes, body));
                blocks.push(Rc::default());
            }
        }
    }
}

fn looks_closing(line: &str) -> bool {
    let is_mark = |word: &str| {
        let marks =
            ["0", "0.0", "-1", "#", "#end", "*", ".", "$", "end", "eof", "endofinput", "stop"];
        marks.iter().any(|mark| mark.eq_ignore_ascii_case(word))
    };
    line.len() < 32 && line.split(' ').all(is_mark)
}
