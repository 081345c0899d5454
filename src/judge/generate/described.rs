//! Legal headers and cases for any grammar: draw, check with the validator, and try again.

use std::ops::Range;

use super::draw::{Drawer, Failure, MAX_WORK};
use super::plan::Plan;
use super::shapes::{self, Profile};
use crate::grammar::{Cursor, Ending, FILE, Fault, Grammar, INFINITY, Int, Interval, Kind, Slot};
use crate::judge::validate::{History, Validator};
use crate::pipeline::Skim;
use crate::task::Random;
use crate::text::quote::visible;
use crate::text::{Buffer, Column};

const MAX_TRIES: u64 = 20_000;
/// After this many tries in the profile that was asked for, the others get their turn.
const LOYAL_TRIES: u64 = 6;
/// The random stream of a header. A case's is its number, from 0.
const HEADER_STREAM: u64 = u64::MAX - 1;

/// Why there is no file.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unmet(pub String);

/// How to draw files under one set of limits.
#[derive(Debug)]
pub struct Described<'a> {
    pub plan: Plan<'a>,
    validator: Validator<'a>,
    pub profile: Profile,
    pub seed: u64,
}

/// A file's header, and all that its cases need to know of it.
#[derive(Clone, Debug)]
pub struct Header {
    pub text: Vec<u8>,
    pub cases: u64,
    cursor: Cursor,
    sums: Vec<Int>,
    copies: foldhash::HashMap<Int, Vec<u8>>,
    totals: Vec<Total>,
}

/// A sum over the cases.
#[derive(Clone, Copy, Debug)]
struct Total {
    sum: usize,
    allowed: Interval,
    /// The slot for what one case adds, and its range.
    slot: Slot,
    each: Interval,
}

/// What one thread needs to draw the cases of a file.
#[derive(Debug)]
pub struct Workspace<'a> {
    drawer: Drawer<'a>,
    history: History,
    column: Column,
}

/// What ended a try.
enum Setback {
    Drawing(Failure),
    Checking(Box<Fault>),
}

pub fn closing_line(grammar: &Grammar) -> String {
    let Ending::Closing { words, .. } = &grammar.ending else { return String::new() };
    words.iter().map(|word| &*word.text).collect::<Vec<_>>().join(" ") + "\n"
}

impl<'a> Described<'a> {
    pub fn new(grammar: &'a Grammar, any_count: bool, profile: Profile, seed: u64) -> Self {
        Self {
            plan: Plan::new(grammar, any_count),
            validator: Validator::new(grammar, any_count),
            profile,
            seed,
        }
    }

    pub fn workspace(&'a self) -> Workspace<'a> {
        Workspace {
            drawer: Drawer::new(&self.plan),
            history: self.validator.start(),
            column: Column::default(),
        }
    }

    /// Whether each case depends on what those before it have used up.
    pub fn is_serial(&self) -> bool {
        !self.plan.totals.is_empty()
    }

    /// Calls `attempt` until it succeeds, first in our own profile and then in any.
    fn retry<T>(
        &self,
        space: &mut Workspace<'a>,
        stream: u64,
        mut attempt: impl FnMut(&mut Workspace<'a>, u64) -> Result<T, Setback>,
    ) -> Result<T, Unmet> {
        let (grammar, mut blamed) = (self.plan.grammar, Vec::<(String, u64)>::new());
        (space.drawer.random, space.drawer.work) = (Random::new(self.seed, stream), 0);
        for tries in 0..MAX_TRIES {
            space.drawer.profile = match (self.profile, tries) {
                (Profile::Greatest, 1..LOYAL_TRIES) => Profile::Large,
                (profile, ..LOYAL_TRIES) => profile,
                _ => [Profile::Edges, Profile::Log, Profile::Edges, Profile::Uniform]
                    [tries as usize % 4],
            };
            let cause = match attempt(space, tries) {
                Ok(done) => return Ok(done),
                Err(Setback::Drawing(Failure::NoRange(slot, range))) => {
                    return Err(no_range(grammar, slot, range));
                }
                Err(Setback::Drawing(Failure::TooLarge)) => {
                    let advice = "limit its lengths, as with --limit 'n <= 10^6'";
                    return Err(Unmet(format!(
                        "a case would have over 67 million values or 1 GiB of strings; {advice}"
                    )));
                }
                Err(Setback::Drawing(Failure::Limit(limit))) => grammar.limits[limit].text.clone(),
                Err(Setback::Checking(fault)) => fault
                    .limit
                    .unwrap_or_else(|| "that no case looks like the end of the file".into()),
            };
            match blamed.iter_mut().find(|(text, _)| *text == cause) {
                Some((_, count)) => *count += 1,
                None => blamed.push((cause, 1)),
            }
            space.drawer.work += 16;
            if space.drawer.work > MAX_WORK {
                break;
            }
        }
        let limit = blamed
            .into_iter()
            .max_by_key(|&(_, count)| count)
            .map(|(text, _)| visible(text.as_bytes()));
        Err(Unmet(format!(
            "cannot meet the limit {} together with the others",
            limit.unwrap_or_default()
        )))
    }

    /// A header for as many cases as `choose` says, given the random stream and the number of tries.
    pub fn header(&'a self, choose: impl Fn(&mut Random, u64) -> u64) -> Result<Header, Unmet> {
        let (grammar, mut text) = (self.plan.grammar, Buffer::default());
        let first = grammar.blocks[grammar.cases].steps.start;
        self.retry(&mut self.workspace(), HEADER_STREAM, |space, tries| {
            let (cases, count) = (choose(&mut space.drawer.random, tries), grammar.case_count());
            space.drawer.start.clone_from(&self.plan.start);
            space.drawer.start[count] =
                self.plan.start[count].intersect(Interval::only(cases.into()));
            space.drawer.draw(FILE, &self.plan.header).map_err(Setback::Drawing)?;
            text.clear();
            let written =
                space.drawer.tape.write(grammar, &mut Cursor::new(grammar), first - 2, &mut text);
            written.ok_or(Setback::Drawing(Failure::Limit(space.drawer.blamed)))?;
            let mut header = Header {
                text: text.to_vec(),
                cases,
                cursor: Cursor::new(grammar),
                sums: Vec::new(),
                copies: space.drawer.copies.clone(),
                totals: Vec::new(),
            };
            text.extend(if cases == 0 { closing_line(grammar) } else { String::new() }.as_bytes());
            space.history = self.validator.start();
            header.cursor = self
                .validator
                .check_lines(
                    &header.cursor,
                    &mut space.history,
                    (&text, cases == 0),
                    &mut space.column,
                )
                .map_err(Setback::Checking)?;
            header.cursor.slots[count] = cases.into();
            (header.cursor.step, header.cursor.line_ends, header.sums) =
                (first - 1, 1, space.history.sums.clone());

            space.drawer.values.clone_from(&header.cursor.slots);
            for (sum, bearing) in &self.plan.totals {
                space.drawer.narrow_here(bearing).map_err(Setback::Drawing)?;
                let [allowed, each] =
                    [0, 1].map(|target| space.drawer.ranges.slots[bearing.free[target]]);
                header.totals.push(Total { sum: *sum, allowed, slot: bearing.free[1], each });
            }
            // A header is only as good as the cases that it allows.
            if cases > 0 && !self.plan.header.iter().all(|column| column.members == [count]) {
                self.try_case(&header, 0, tries % 2 * LOYAL_TRIES, space, &mut Buffer::default())?;
            }
            Ok(header)
        })
    }

    /// Appends the cases with these numbers, from 0. A serial file needs one workspace for all.
    ///
    /// With `lens` they are only measured, and so need no check.
    pub fn write_cases(
        &'a self,
        header: &Header,
        cases: Range<u64>,
        space: &mut Workspace<'a>,
        out: &mut Buffer<u8>,
        mut lens: Option<&mut Vec<usize>>,
    ) -> Result<(), Unmet> {
        let (start, mut firsts) = (out.len(), Vec::new());
        if cases.start == 0 || !self.is_serial() {
            space.history.rewind(&header.sums);
        }
        // First tries nearly always pass, and are checked faster all together.
        let mut draw_first = |case| {
            (space.drawer.random, space.drawer.profile, space.drawer.work) =
                (Random::new(self.seed, case), self.profile, 0);
            let before = out.len();
            self.draw_case(header, case, 0, space, out)
                .map(|()| firsts.push(out.len() - before))
                .is_ok()
        };
        if !self.is_serial()
            && cases.clone().all(&mut draw_first)
            && (lens.is_some() || self.check(header, cases.clone(), space, out, start).is_ok())
        {
            lens.into_iter().for_each(|lens| lens.append(&mut firsts));
            return Ok(());
        }
        out.truncate(start);
        for case in cases {
            let before = out.len();
            let sums =
                if self.is_serial() { space.history.sums.clone() } else { header.sums.clone() };
            self.retry(space, case, |space, tries| {
                out.truncate(before);
                space.history.rewind(&sums);
                self.try_case(header, case, tries, space, out)
            })?;
            lens.iter_mut().for_each(|lens| lens.push(out.len() - before));
        }
        Ok(())
    }

    fn try_case(
        &'a self,
        header: &Header,
        case: u64,
        tries: u64,
        space: &mut Workspace<'a>,
        out: &mut Buffer<u8>,
    ) -> Result<(), Setback> {
        let start = out.len();
        self.draw_case(header, case, tries, space, out).map_err(Setback::Drawing)?;
        self.check(header, case..case + 1, space, out, start).map_err(Setback::Checking)
    }

    fn draw_case(
        &'a self,
        header: &Header,
        case: u64,
        tries: u64,
        space: &mut Workspace<'a>,
        out: &mut Buffer<u8>,
    ) -> Result<(), Failure> {
        let (grammar, drawer) = (self.plan.grammar, &mut space.drawer);
        drawer.values.clone_from(&header.cursor.slots);
        drawer.start.clone_from(&self.plan.start);
        drawer.copies.clone_from(&header.copies);
        for total in &header.totals {
            let later = Interval::only((header.cases - case - 1).into());
            let left = total.allowed.minus(Interval::only(space.history.sums[total.sum]));
            let mut range = drawer.start[total.slot].intersect(left.minus(later.times(total.each)));
            if tries < LOYAL_TRIES && range.is_bounded() && !range.is_empty() {
                range.max = range.clamp(self.fair_share(
                    &mut drawer.random,
                    total,
                    left,
                    case,
                    header.cases,
                ));
            }
            (drawer.start[total.slot], drawer.blamed) = (range, drawer.limit_on(total.sum));
        }
        drawer.draw(grammar.cases, &self.plan.case)?;
        let steps = &grammar.blocks[grammar.cases].steps;
        let mut cursor =
            Cursor { step: steps.start, slots: std::mem::take(&mut drawer.values), line_ends: 1 };
        let written = drawer.tape.write(grammar, &mut cursor, steps.end - 1, out);
        drawer.values = cursor.slots;
        written.ok_or(Failure::Limit(drawer.blamed))
    }

    /// The most that a case should add to a total of which `left` remains.
    fn fair_share(
        &self,
        random: &mut Random,
        total: &Total,
        left: Interval,
        case: u64,
        cases: u64,
    ) -> Int {
        let (sharing, least) = (Int::from(cases - case), total.each.min);
        let slack = left.minus(Interval::only(sharing).times(total.each)).max;
        let is_lopsided = self.profile == Profile::Edges && random.shared().one_in(3);
        let share = match self.profile {
            _ if slack == INFINITY || least == -INFINITY || sharing == 1 => return INFINITY,
            Profile::Greatest => slack,
            Profile::Edges if is_lopsided && random.one_in(cases - case) => slack,
            Profile::Edges if is_lopsided => Int::from(random.below(3)).min(slack),
            Profile::Large => slack / sharing,
            _ => shapes::uniform(
                random,
                Interval::new(0, (slack / sharing * 4 + 1).clamp(0, slack.max(0))),
            ),
        };
        least.saturating_add(share)
    }

    /// Checks the cases that stand in `out` from `start` on, and the file's end if they reach it.
    fn check(
        &self,
        header: &Header,
        cases: Range<u64>,
        space: &mut Workspace<'a>,
        out: &mut Buffer<u8>,
        start: usize,
    ) -> Result<(), Box<Fault>> {
        let (grammar, end, is_last) = (self.plan.grammar, out.len(), cases.end == header.cases);
        let (repeat, mut cursor) = (grammar.repeat(grammar.cases), header.cursor.clone());
        cursor.slots[repeat.index] = cases.start.into();
        cursor.slots[repeat.rows] = match grammar.ending {
            Ending::Single | Ending::Counted(_) if is_last => cases.end.into(),
            Ending::Single | Ending::Counted(_) => Int::from(cases.end) + 1,
            _ => cases.start.into(),
        };
        out.extend(if is_last { closing_line(grammar) } else { String::new() }.as_bytes());
        let checked = self.validator.check_lines(
            &cursor,
            &mut space.history,
            (&out[start..], is_last),
            &mut space.column,
        );
        out.truncate(end);
        let cursor = checked?;
        let is_closed = cursor.step >= grammar.blocks[grammar.cases].steps.end;
        if cursor.cases_done(grammar) == cases.end && is_closed == is_last {
            Ok(())
        } else {
            Err(Box::default())
        }
    }
}

fn no_range(grammar: &Grammar, slot: Slot, range: Interval) -> Unmet {
    let name = &grammar.slots[slot].name;
    let is_real =
        grammar.fields.iter().any(|it| it.slot == slot && matches!(it.kind, Kind::Real { .. }));
    let (side, example) = match (range.min == -INFINITY, range.max == INFINITY) {
        (true, true) => ("range", format!("{} <= {name} <= 100", u8::from(!is_real))),
        (true, _) => ("lower limit", format!("0 <= {name}")),
        _ => ("upper limit", format!("{name} <= 100")),
    };
    Unmet(format!("{name} has no {side} to draw from; add one, as in {example}"))
}
