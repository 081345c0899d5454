//! Lists every legal file, the least first.
//!
//! A file is a sequence of choices, each with a rank from 0 for its simplest option. Sequences are
//! listed by the sum of their ranks. Each comes from just one before it, by raising the last rank
//! that is not 0 or a later one, so none comes twice and none is left out.

use std::collections::VecDeque;
use std::ops::Range;

use super::{FileSource, Offer, Origin};
use crate::generate::counts;
use crate::grammar::{Automaton, Pattern, Test, Text, ValueKind};
use crate::grammar::{BlockId, Ending, Field, Gathered, Grammar, Int, Interval, Role, Slot, Step};
use crate::search::SearchError;
use crate::search::corpus::Corpus;
use crate::search::patience::Patience;
use crate::search::replay::Replayer;
use crate::tape::Tape;
use crate::validate::Validator;

/// Past these, files are left out, and the listing proves nothing.
const MOST_WAITING: usize = 100_000;
const MOST_STEPS: usize = 2_000;
/// How many sequences are tried for one offer.
const TRIES: usize = 50;
const CASES_IN_FILE: Int = 50;

/// The places whose rank is not 0, in order, and those ranks.
type Choices = Vec<(u32, u32)>;

struct Listing<'a> {
    grammar: &'a Grammar,
    validator: Validator<'a>,
    counts: Interval,
    /// At each step, the tests that can rule out the start of a file. They only save time.
    tests: Vec<Vec<&'a Test>>,
    waiting: VecDeque<Choices>,
    is_whole: bool,
}

impl<'a> Listing<'a> {
    fn new(grammar: &'a Grammar, counts: Interval) -> Self {
        let is_known = |slot: &Slot| {
            grammar.is_index(*slot) || grammar.fields.iter().any(|it| it.slot == *slot)
        };
        let mut tests = vec![Vec::new(); grammar.steps.len()];
        for rule in &grammar.rules {
            let is_usable = match &rule.test {
                Test::Insert(index) => grammar.collections[*index].members.iter().all(is_known),
                Test::CloseCollection(_) => true,
                test => rule.role == Role::Local && test.slots().iter().all(is_known),
            };
            tests[rule.step].extend(is_usable.then_some(&rule.test));
        }
        // A real has many spellings, and only its whole values are listed.
        let is_whole = !grammar.fields.iter().any(|it| matches!(it.kind, ValueKind::Real { .. }));
        let (validator, waiting) = (Validator::new(grammar, false), [Choices::new()].into());
        Self { grammar, validator, counts, tests, waiting, is_whole }
    }

    /// The next legal file, unless a few tries give none.
    fn next(&mut self) -> Option<(Tape, Vec<u8>)> {
        (0..TRIES).find_map(|_| {
            let choices = self.waiting.pop_front()?;
            let tape = self.follow(choices)?;
            let text = tape.text(self.grammar).filter(|text| self.validator.accepts(text))?;
            Some((tape, text))
        })
    }

    /// Makes the file of some choices, and queues those that come from them.
    fn follow(&mut self, choices: Choices) -> Option<Tape> {
        let grammar = self.grammar;
        let mut walk = ChoiceWalk {
            listing: self,
            choices: &choices,
            highest: Vec::new(),
            steps: 0,
            tape: Tape::new(grammar),
            slots: vec![0; grammar.slots.len()],
            gathered: vec![Gathered::default(); grammar.collections.len()],
        };
        let is_complete = walk.file().is_some();
        let ChoiceWalk { highest, steps, tape, .. } = walk;

        let first = choices.last().map_or(0, |it| it.0);
        for (place, highest) in (0..).zip(highest).skip(first as usize) {
            let mut next = choices.clone();
            let rank = next.pop_if(|last| last.0 == place).map_or(0, |last| last.1);
            if Int::from(rank) < highest {
                next.push((place, rank + 1));
                self.waiting.push_back(next);
            }
        }
        self.is_whole &= steps <= MOST_STEPS && self.waiting.len() <= MOST_WAITING;
        self.waiting.truncate(MOST_WAITING);
        is_complete.then_some(tape)
    }
}

/// Its methods give `None` once no legal file starts as this one does.
struct ChoiceWalk<'a> {
    listing: &'a Listing<'a>,
    choices: &'a [(u32, u32)],
    /// The highest rank of each choice so far.
    highest: Vec<Int>,
    steps: usize,
    tape: Tape,
    slots: Vec<Int>,
    gathered: Vec<Gathered>,
}

impl ChoiceWalk<'_> {
    fn file(&mut self) -> Option<()> {
        let (grammar, count) = (self.listing.grammar, self.listing.grammar.case_count());
        if !matches!(grammar.ending, Ending::Counted(_)) {
            let cases = self.nearest_zero(self.listing.counts)?;
            self.set(count, cases);
        }
        self.row(0..grammar.steps.len())
    }

    fn rank(&mut self, highest: Int) -> Option<Int> {
        self.steps += 1;
        if highest < 0 || self.steps > MOST_STEPS {
            return None;
        }
        let place = self.highest.len() as u32;
        self.highest.push(highest);
        Some(self.choices.iter().find(|it| it.0 == place).map_or(0, |it| it.1.into()))
    }

    fn one_of<'o, T>(&mut self, options: &'o [T]) -> Option<&'o T> {
        Some(&options[self.rank(options.len() as Int - 1)? as usize])
    }

    /// Goes 0, 1, -1, 2 and so on, as far as `range` has those.
    fn nearest_zero(&mut self, range: Interval) -> Option<Int> {
        let rank = self.rank(if range.is_empty() { -1 } else { range.span() })?;
        let centre = range.clamp(0);
        let (below, above) = (centre.saturating_sub(range.min), range.max.saturating_sub(centre));
        Some(match below.min(above) {
            both if rank <= both.saturating_mul(2) => centre + (rank + 1) / 2 * (rank % 2 * 2 - 1),
            both if below < above => centre + rank - both,
            both => centre - rank + both,
        })
    }

    fn set(&mut self, slot: Slot, value: Int) {
        self.slots[slot] = value;
        self.tape.columns[slot].push(value);
    }

    fn row(&mut self, mut steps: Range<usize>) -> Option<()> {
        let grammar = self.listing.grammar;
        while let Some(step) = steps.next() {
            if let Some(field) = grammar.field_at(step) {
                self.field(field, step)?;
            } else if let Step::Repeat(block) = grammar.steps[step] {
                self.repeat(block)?;
                steps.start = grammar.blocks[block].steps.end;
            } else if let Step::OneOf { choice, ref lines } = grammar.steps[step] {
                let number = self.rank(lines.len() as Int - 1)?;
                self.set(choice, number);
                self.row(grammar.blocks[lines[number as usize].1].steps.clone())?;
                steps.start = grammar.blocks[lines.last()?.1].steps.end;
            }
            self.check(step)?;
        }
        Some(())
    }

    fn repeat(&mut self, block: BlockId) -> Option<()> {
        let grammar = self.listing.grammar;
        let repeat = grammar.repeat(block);
        for row in 1..=repeat.count.value(&self.slots)? {
            self.rank(0)?;
            self.slots[repeat.index] = row;
            self.row(grammar.blocks[block].steps.clone())?;
        }
        Some(())
    }

    fn field(&mut self, index: usize, step: usize) -> Option<()> {
        let Listing { grammar, counts, tests, .. } = self.listing;
        let Field { slot, ref kind, .. } = grammar.fields[index];
        if let ValueKind::Text(text) = kind
            && let Some(words) = &text.words
        {
            let word = self.one_of(words)?;
            self.tape.strings[index].extend(word.bytes());
            self.set(slot, word.len() as Int);
            return grammar.fields[index].read(word.as_bytes(), &mut self.slots).ok();
        }
        let mut range =
            if slot == grammar.case_count() { *counts } else { grammar.slots[slot].range };
        let mut listed = None;
        for test in &tests[step] {
            match test {
                Test::Among(of, values) if *of == slot => listed = Some(values),
                Test::Compare(it) if let Some((relation, bound)) = it.range_on(slot) => {
                    range =
                        range.intersect(relation.allows(Interval::only(bound.value(&self.slots)?)));
                }
                _ => {}
            }
        }
        let value = match (listed, kind) {
            (Some(values), _) => *self.one_of(values)?,
            (_, &ValueKind::Real { scale, .. }) => {
                let unit = Int::pow(10, scale);
                self.nearest_zero(Interval::new(range.min / unit, range.max / unit))? * unit
            }
            _ => self.nearest_zero(range)?,
        };
        self.set(slot, value);
        match *kind {
            ValueKind::Integer | ValueKind::WideInteger => {}
            ValueKind::Real { decimals, .. } => {
                self.set(decimals, grammar.slots[decimals].range.clamp(0))
            }
            ValueKind::Text(ref text) => {
                let string = self.string(text, value as usize)?;
                // An `if` may depend on what it says.
                grammar.fields[index].read(&string, &mut self.slots).ok()?;
                self.tape.strings[index].extend(string);
            }
        }
        Some(())
    }

    fn string(&mut self, text: &Text, len: usize) -> Option<Vec<u8>> {
        let (all, automaton) =
            (text.class.members(), text.required.iter().find_map(Pattern::as_automaton));
        let mut state = Automaton::START;
        let next = |left: usize| {
            let Some(automaton) = automaton else { return self.one_of(&all).copied() };
            let letter = *self.one_of(&Vec::from_iter(automaton.choices(state, &all, left)))?;
            state = automaton.step(state, letter);
            Some(letter)
        };
        (0..len).rev().map(next).collect()
    }

    fn check(&mut self, step: usize) -> Option<()> {
        let Listing { grammar, tests, .. } = self.listing;
        let is_at_field = grammar.field_at(step).is_some();
        let mut holds = |test: &Test| match *test {
            Test::Compare(ref it) if is_at_field => it.holds(&self.slots) != Some(false),
            Test::Insert(index) => {
                let collection = &grammar.collections[index];
                let tuple = Vec::from_iter(collection.members.iter().map(|&it| self.slots[it]));
                self.gathered[index].insert(collection.property, &tuple)
            }
            Test::CloseCollection(index) => {
                self.gathered[index].clear();
                true
            }
            _ => true,
        };
        tests[step].iter().all(|test| holds(test)).then_some(())
    }
}

/// Whole files, with any number of cases.
pub struct ListedFiles<'a>(Listing<'a>);

impl<'a> ListedFiles<'a> {
    pub fn new(grammar: &'a Grammar) -> Self {
        Self(Listing::new(grammar, counts(grammar)))
    }
}

impl FileSource for ListedFiles<'_> {
    fn next(&mut self, _: &Corpus<'_>) -> Result<Offer, SearchError> {
        Ok(match self.0.next() {
            Some((_, text)) => Offer::file(text, Origin::Listed, Patience::Short),
            None if !self.0.waiting.is_empty() => Offer::Nothing,
            None if self.0.is_whole => Offer::AllGiven,
            None => Offer::End,
        })
    }
}

/// Single cases, many to a file, which gets much further than a listing of whole files does.
pub struct ListedCases<'a> {
    listing: Listing<'a>,
    replayer: Replayer<'a>,
    most: usize,
    /// The case that did not fit in the last file.
    left_over: Option<(Tape, Vec<u8>)>,
}

impl<'a> ListedCases<'a> {
    /// Gives nothing unless a file may have one case or several.
    pub fn new(grammar: &'a Grammar) -> Option<Self> {
        let counts = Some(counts(grammar)).filter(|it| it.contains(1) && it.contains(2))?;
        let (listing, replayer) =
            (Listing::new(grammar, Interval::only(1)), Replayer::new(grammar));
        Some(Self {
            listing,
            replayer,
            most: counts.clamp(CASES_IN_FILE) as usize,
            left_over: None,
        })
    }
}

impl FileSource for ListedCases<'_> {
    fn next(&mut self, _: &Corpus<'_>) -> Result<Offer, SearchError> {
        let Some((mut tape, mut text)) = self.left_over.take().or_else(|| self.listing.next())
        else {
            return Ok(if self.listing.waiting.is_empty() { Offer::End } else { Offer::Nothing });
        };
        for cases in 1..self.most {
            let Some(case) = self.listing.next() else { break };
            let longer = self.replayer.splice([&tape, &case.0], [cases, 1]);
            let written = longer.as_ref().and_then(|it| it.text(self.listing.grammar));
            match longer.zip(written.filter(|it| self.listing.validator.accepts(it))) {
                Some(longer) => (tape, text) = longer,
                None => {
                    self.left_over = Some(case);
                    break;
                }
            }
        }
        Ok(Offer::file(text, Origin::Listed, Patience::Short))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::generate::{Generator, Profile, Scale};
    use crate::search::sources::legal_file;
    use crate::testing::compact_task;

    fn all(mut listing: Listing<'_>) -> (Vec<Vec<u8>>, bool) {
        let mut files = Vec::new();
        (0..2_000).for_each(|_| files.extend(listing.next().map(|it| it.1)));
        (files, listing.is_whole && listing.waiting.is_empty())
    }

    #[test]
    fn every_legal_file_is_listed_once_with_or_without_pruning() {
        #[rustfmt::skip]
        let rows = [
            ("n", "-3 <= n <= 996", 1_000),
            ("a b", "-5 <= a < b <= 2", 28),
            ("n; p[n]", "1 <= n <= 4; permutation(p)", 1 + 2 + 6 + 24),
            ("n; repeat n-1:; >u v", "1 <= n <= 3; tree(1..n, u, v)", 1 + 2 + 3 * 8),
            ("n; a[n]", "0 <= n <= 2; sum(abs(a)) <= 2; abs(a) <= 9", 1 + 5 + 13),
            ("t; cases t:; >a[2]", "0 <= t <= 2; 1 <= a <= 3; increasing(a)", 1 + 3 + 9),
            ("repeat 2:; >d[2]", "1 <= d <= 3; distinct(d) per line", 36),
            ("cases until 0:; >n", "0 <= n <= 2; cases <= 2", 2 + 4),
            ("cases until end:; >n", "n in {2, 7}; 0 <= cases <= 2; total(n) <= 9", 1 + 2 + 3),
            ("n; s t", "1 <= n <= 2; s, t in [ab]; len(s) == n; len(t) <= 1; s != t", 2 + 8),
            ("s", "s in [ab ]; len(s) <= 3; count(s, [b]) <= 1", 2 + 3 + 4 + 3),
            ("repeat 2:; >one of:; >>1 x; >>2 x y", "1 <= x <= y <= 2; x <= 2; distinct(x)", 2 * 3 * 2),
            ("w; repeat 3 as i:; >p", "w in {yes, no}; 0 <= p < i", 2 * 6),
        ];
        for (layout, limits, count) in rows {
            let grammar = &compact_task(layout, limits, "").grammar;
            let (files, is_whole) = all(Listing::new(grammar, counts(grammar)));
            let mut plain = Listing::new(grammar, counts(grammar));
            plain.tests.iter_mut().for_each(Vec::clear);
            let distinct = HashSet::<&Vec<u8>>::from_iter(&files);
            assert_eq!((files.len(), distinct.len(), is_whole), (count, count, true), "{layout}");
            assert_eq!(distinct, all(plain).0.iter().collect(), "{layout}");
            for seed in 0..50 {
                let generator = Generator::of(grammar, Profile::Uniform, Scale::FULL, seed);
                assert!(distinct.contains(&legal_file(&generator, None).unwrap()), "{layout}");
            }
        }
    }

    #[test]
    fn a_listing_that_leaves_files_out_says_so() {
        for (layout, limits) in [("x", "0 <= x <= 1; decimals(x) <= 1"), ("a[5000]", "a == 1")] {
            let grammar = &compact_task(layout, limits, "").grammar;
            assert!(!all(Listing::new(grammar, counts(grammar))).1, "{layout}");
        }
    }

    #[test]
    fn cases_are_packed_as_far_as_the_totals_allow() {
        let task = compact_task("t; cases t:; >n", "1 <= t <= 3; 1 <= n <= 7; total(n) <= 11", "");
        let (mut cases, corpus) = (ListedCases::new(&task.grammar).unwrap(), Corpus::new(None));
        let mut texts = Vec::new();
        while let Offer::File(file) = cases.next(&corpus).unwrap() {
            texts.push(String::from_utf8(file.input).unwrap().replace('\n', " "));
        }
        assert_eq!(texts, ["3 1 2 3 ", "2 4 5 ", "1 6 ", "1 7 "]);
    }
}
