//! Legal headers and cases for any grammar. The validator checks each before it is given out.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::draw::{DrawError, DrawState};
use super::plan::Plan;
use super::retry::{Setback, Unmet, retry};
use super::shapes::Profile;
use super::sizes::Scale;
use super::totals::Total;
use crate::grammar::Stored;
use crate::grammar::wording::closing_line;
use crate::grammar::{Cursor, Ending, FILE, Fault, Grammar, Int, Interval};
use crate::tape::Detail;
use crate::task::Random;
use crate::text::Buffer;
use crate::validate::{CheckState, Validator};

/// The random stream of a header. A case's is its number, from 0.
const HEADER_STREAM: u64 = u64::MAX - 1;

/// After this many tries, a case may take more than its share of a total.
const FAIR_TRIES: u64 = 6;

/// How to draw files under one set of limits.
#[derive(Debug)]
pub struct Described<'a> {
    pub plan: Plan<'a>,
    validator: Validator<'a>,
    pub profile: Profile,
    pub seed: u64,
    /// A limit that a case could meet only in another profile.
    pub obstacle: OnceLock<String>,
}

/// A file's header, and all that its cases need to know of it.
#[derive(Clone, Debug)]
pub struct Header {
    pub text: Vec<u8>,
    pub cases: u64,
    /// Between cases, with the header's values.
    cursor: Cursor,
    sums: Vec<Int>,
    stores: Vec<Arc<Stored>>,
    copies: Arc<HashMap<Int, Vec<u8>>>,
    totals: Vec<Total>,
}

/// What one thread needs to draw the cases of a file.
#[derive(Debug)]
pub struct Workspace<'a> {
    state: DrawState<'a>,
    checked: CheckState,
}

impl<'a> Described<'a> {
    pub fn new(
        grammar: &'a Grammar,
        any_count: bool,
        profile: Profile,
        scale: Scale,
        seed: u64,
    ) -> Self {
        let (plan, validator) =
            (Plan::new(grammar, any_count, scale), Validator::new(grammar, any_count));
        Self { plan, validator, profile, seed, obstacle: OnceLock::new() }
    }

    pub fn workspace(&'a self) -> Workspace<'a> {
        Workspace { state: DrawState::new(&self.plan), checked: CheckState::new(self.plan.grammar) }
    }

    /// Whether each case depends on what those before it have used up.
    pub fn is_serial(&self) -> bool {
        !self.plan.totals.is_empty()
    }

    /// A header for as many cases as `choose` says, given the random stream and the number of tries.
    pub fn header(&'a self, choose: impl Fn(&mut Random, u64) -> u64) -> Result<Header, Unmet> {
        let (grammar, random) = (self.plan.grammar, Random::new(self.seed, HEADER_STREAM));
        let is_only_count = self.plan.header.iter().all(|it| it.members == [grammar.case_count()]);
        retry(
            &mut DrawState::new(&self.plan),
            self.profile,
            random,
            &self.obstacle,
            |state, tries| {
                let (cases, mut checked) =
                    (choose(&mut state.random, tries), CheckState::new(grammar));
                let header = self.try_header(cases, state, &mut checked)?;
                // A header is only as good as the cases that it allows.
                if cases > 0 && !is_only_count {
                    let mut text = Buffer::default();
                    self.draw_case(&header, 0, tries % 2 == 0, &header.sums, state)?;
                    self.write_case(state, Detail::Text, &mut text)?;
                    self.check(&header, 0..1, &mut checked, &mut text, 0)?;
                }
                Ok(header)
            },
        )
    }

    fn try_header(
        &self,
        cases: u64,
        state: &mut DrawState<'a>,
        checked: &mut CheckState,
    ) -> Result<Header, Setback> {
        let (grammar, mut text) = (self.plan.grammar, Buffer::default());
        let (count, first) = (grammar.case_count(), grammar.case_steps().start);
        state.start.clone_from(&self.plan.start);
        state.start[count] = state.start[count].intersect(Interval::only(cases.into()));
        state.ranges.stores = checked.stores().to_vec();
        state.draw(FILE, &state.plan.header)?;
        state.write(&mut Cursor::new(grammar), first - 2, Detail::Text, &mut text)?;

        let mut cursor =
            self.check_text(&Cursor::new(grammar), checked, &mut text, 0, cases == 0)?;
        (cursor.step, cursor.line_ends, cursor.slots[count]) = (first - 1, 1, cases.into());
        state.values.clone_from(&cursor.slots);
        let mut totals = Vec::new();
        for (sum, constraints) in &self.plan.totals {
            state.narrow_here(constraints)?;
            let [allowed, each] = [0, 1].map(|target| state.ranges.slots[constraints.free[target]]);
            totals.push(Total { sum: *sum, allowed, slot: constraints.free[1], each });
        }
        let (sums, copies) = (checked.sums().to_vec(), Arc::new(std::mem::take(&mut state.copies)));
        let stores = checked.stores().to_vec();
        Ok(Header { text: text.to_vec(), cases, cursor, sums, stores, copies, totals })
    }

    /// Appends the cases with these numbers, from 0. A serial file needs one workspace for all.
    pub fn write_cases(
        &self,
        header: &Header,
        cases: Range<u64>,
        space: &mut Workspace<'a>,
        out: &mut Buffer<u8>,
    ) -> Result<(), Unmet> {
        let (Workspace { state, checked }, start) = (space, out.len());
        if cases.start == 0 || !self.is_serial() {
            checked.rewind(&header.sums, &header.stores);
        }
        // First tries nearly always pass, and are checked faster all together.
        if !self.is_serial()
            && cases.clone().all(|case| self.first_try(header, case, state, Detail::Text, out))
            && self.check(header, cases.clone(), checked, out, start).is_ok()
        {
            return Ok(());
        }
        out.truncate(start);
        for case in cases {
            let start = out.len();
            let sums = if self.is_serial() { checked.sums() } else { &header.sums }.to_vec();
            retry(
                state,
                self.profile,
                Random::new(self.seed, case),
                &self.obstacle,
                |state, tries| {
                    out.truncate(start);
                    checked.rewind(&sums, &header.stores);
                    self.draw_case(header, case, tries < FAIR_TRIES, &sums, state)?;
                    self.write_case(state, Detail::Text, out)?;
                    Ok(self.check(header, case..case + 1, checked, out, start)?)
                },
            )?;
        }
        Ok(())
    }

    /// How many bytes a case of a file that is not serial will take, if its first try is kept.
    pub fn measure_case(
        &self,
        header: &Header,
        case: u64,
        space: &mut Workspace<'a>,
        scratch: &mut Buffer<u8>,
    ) -> Result<usize, Unmet> {
        scratch.clear();
        if !self.first_try(header, case, &mut space.state, Detail::Length, scratch) {
            scratch.clear();
            self.write_cases(header, case..case + 1, space, scratch)?;
        }
        Ok(scratch.len())
    }

    fn first_try(
        &self,
        header: &Header,
        case: u64,
        state: &mut DrawState<'a>,
        detail: Detail,
        out: &mut Buffer<u8>,
    ) -> bool {
        state.restart(Random::new(self.seed, case), self.profile);
        self.draw_case(header, case, true, &header.sums, state)
            .and_then(|()| self.write_case(state, detail, out))
            .is_ok()
    }

    /// Puts a case on the tape. `sums` has what the cases before it have added to each total.
    fn draw_case(
        &self,
        header: &Header,
        case: u64,
        is_fair: bool,
        sums: &[Int],
        state: &mut DrawState<'a>,
    ) -> Result<(), DrawError> {
        state.values.clone_from(&header.cursor.slots);
        state.start.clone_from(&self.plan.start);
        state.header_copies.clone_from(&header.copies);
        state.ranges.stores.clone_from(&header.stores);
        for total in &header.totals {
            let (used, later) = (sums[total.sum], header.cases - case - 1);
            let range = &mut state.start[total.slot];
            *range = range.intersect(total.range(used, later));
            if is_fair && !range.is_empty() {
                range.max =
                    range.clamp(total.fair_share(self.profile, &mut state.random, used, later));
            }
            state.blamed = self.plan.grammar.sums[total.sum].limit;
        }
        state.draw(self.plan.grammar.cases, &state.plan.case)
    }

    fn write_case(
        &self,
        state: &mut DrawState<'a>,
        detail: Detail,
        out: &mut Buffer<u8>,
    ) -> Result<(), DrawError> {
        let (grammar, slots) = (self.plan.grammar, std::mem::take(&mut state.values));
        let mut cursor =
            Cursor { step: grammar.case_steps().start, slots, line_ends: 1, spare_line_ends: 0 };
        let written = state.write(&mut cursor, grammar.case_steps().end - 1, detail, out);
        state.values = cursor.slots;
        written
    }

    /// Checks the cases that stand in `text` from `start` on, and the file's end if they reach it.
    fn check(
        &self,
        header: &Header,
        cases: Range<u64>,
        checked: &mut CheckState,
        text: &mut Buffer<u8>,
        start: usize,
    ) -> Result<(), Box<Fault>> {
        let (grammar, is_last) = (self.plan.grammar, cases.end == header.cases);
        let (repeat, mut cursor) = (grammar.repeat(grammar.cases), header.cursor.clone());
        cursor.slots[repeat.index] = cases.start.into();
        cursor.slots[repeat.rows] = match grammar.ending {
            Ending::Single | Ending::Counted(_) => Int::from(cases.end) + Int::from(!is_last),
            _ => cases.start.into(),
        };
        // A case that looks like the closing line ends the file too soon.
        let cursor = self.check_text(&cursor, checked, text, start, is_last)?;
        let is_closed = cursor.step >= grammar.case_steps().end;
        let is_whole = cursor.cases_done(grammar) == cases.end && is_closed == is_last;
        if is_whole { Ok(()) } else { Err(Box::default()) }
    }

    fn check_text(
        &self,
        cursor: &Cursor,
        checked: &mut CheckState,
        text: &mut Buffer<u8>,
        start: usize,
        is_last: bool,
    ) -> Result<Cursor, Box<Fault>> {
        let end = text.len();
        if is_last {
            text.extend(closing_line(self.plan.grammar).as_bytes());
        }
        let result = self.validator.check_lines(cursor, checked, &text[start..], is_last);
        text.truncate(end);
        result
    }
}
