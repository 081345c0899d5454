//! Changes to the corpus's files that keep them within the description's limits.

mod lengths;
mod strings;
#[cfg(test)]
mod tests;
mod values;

use super::SearchError;
use super::corpus::{Compared, Corpus, Lead, Parent};
use super::dictionary::Dictionary;
use super::patience::Patience;
use super::replay::{Replayer, Resize};
use super::sources::{FileSource, Offer, Origin, RoundFile};
use crate::grammar::{Grammar, Int, Slot, ValueKind};
use crate::tape::Tape;
use crate::task::{Bounds, Random};
use crate::validate::Validator;

/// The result need not be legal. It is `None` if the tape has nothing to change in that way.
type Mutation = fn(&mut Edit<'_>) -> Option<Tape>;

/// Each with its share of the tries.
const MUTATIONS: [(Mutation, u64); 11] = [
    (values::change_one, 10),
    (values::change_run, 3),
    (values::change_all, 2),
    (values::reorder, 2),
    (values::borrow, 2),
    (values::satisfy_comparison, 3),
    (lengths::step, 4),
    (lengths::repeat, 2),
    (lengths::splice_cases, 2),
    (strings::edit, 10),
    (strings::satisfy_comparison, 2),
];
/// The tries for one change. A large tape gets fewer.
const TRIES: usize = 20;
const LARGE_TAPE: usize = 20_000;

pub struct Mutator<'a> {
    grammar: &'a Grammar,
    replayer: Replayer<'a>,
    validator: Validator<'a>,
    numbers: Vec<Int>,
    /// For each field, the dictionary's words that it may hold.
    words: Vec<Vec<Vec<u8>>>,
    random: Random,
    /// How many of the corpus's leads it has followed.
    followed: usize,
}

/// What one change has to work with.
struct Edit<'a> {
    grammar: &'a Grammar,
    replayer: &'a Replayer<'a>,
    numbers: &'a [Int],
    words: &'a [Vec<Vec<u8>>],
    tape: &'a Tape,
    /// A second tape, to take parts of.
    other: &'a Tape,
    compared: &'a [[i64; 2]],
    random: &'a mut Random,
}

impl<'a> Mutator<'a> {
    pub fn new(grammar: &'a Grammar, dictionary: &Dictionary, seed: u64) -> Self {
        Self {
            grammar,
            replayer: Replayer::new(grammar),
            validator: Validator::new(grammar, false),
            numbers: dictionary.numbers.iter().copied().collect(),
            words: grammar.fields.iter().map(|it| strings::words_for(it, dictionary)).collect(),
            random: Random::new(!seed, 0),
            followed: 0,
        }
    }

    /// The text of a legal file that comes from `parent` by a change or several.
    fn changed(&mut self, parent: &Parent, other: &Parent) -> Option<Vec<u8>> {
        let cases = parent.tape.columns[self.grammar.case_count()][0].min(12) as u64;
        let mut latest: Option<(Tape, Vec<u8>)> = None;
        for _ in 0..self.random.log_uniform(Bounds::new(1, 3 + cases)) {
            let tape = latest.as_ref().map_or(&parent.tape, |it| &it.0);
            if latest.is_some() && tape.len() > LARGE_TAPE {
                break;
            }
            latest = self.change(tape, &other.tape, &parent.compared).or(latest);
        }
        latest.map(|it| it.1)
    }

    fn follow(&self, Lead { parent, place, wanted }: &Lead) -> Option<Vec<u8>> {
        let tape = match *place {
            Compared::Number(slot, index) => {
                let change = |own, at, old| {
                    if (own, at) == (slot, index) { Int::from(*wanted) } else { old }
                };
                self.replayer.replay(
                    &parent.tape,
                    &change,
                    &Resize { growth: 1_000, ..Resize::default() },
                )?
            }
            Compared::Character(field, index) => {
                let mut tape = parent.tape.clone();
                tape.strings[field][index] = u8::try_from(*wanted).ok()?;
                tape
            }
        };
        tape.text(self.grammar).filter(|text| self.validator.accepts(text))
    }

    fn change(
        &mut self,
        tape: &Tape,
        other: &Tape,
        compared: &[[i64; 2]],
    ) -> Option<(Tape, Vec<u8>)> {
        let Self { grammar, replayer, validator, numbers, words, random, .. } = self;
        let mut edit = Edit { grammar, replayer, numbers, words, tape, other, compared, random };
        let all: u64 = MUTATIONS.iter().map(|it| it.1).sum();
        let changed = (0..TRIES).filter_map(|_| {
            let mut turn = edit.random.below(all);
            let is_due = |share: u64| turn.checked_sub(share).map(|rest| turn = rest).is_none();
            let index = MUTATIONS.map(|it| it.1).into_iter().position(is_due)?;
            MUTATIONS[index].0(&mut edit).filter(|new| new != tape)
        });
        changed.take(if tape.len() > LARGE_TAPE { 2 } else { TRIES }).find_map(|new| {
            let text = new.text(grammar).filter(|text| validator.accepts(text))?;
            Some((new, text))
        })
    }
}

impl FileSource for Mutator<'_> {
    fn next(&mut self, corpus: &Corpus<'_>) -> Result<Offer, SearchError> {
        let lead = corpus.leads().get(self.followed).filter(|_| self.random.one_in(2));
        let traced = self.random.one_in(5).then(|| corpus.pick_by_path(&mut self.random)).flatten();
        let changed = match lead {
            Some(lead) => {
                self.followed += 1;
                self.follow(lead)
            }
            None => {
                let parent = traced.or_else(|| corpus.pick(&mut self.random));
                parent.zip(corpus.pick(&mut self.random)).and_then(|it| self.changed(it.0, it.1))
            }
        };
        let is_traced = lead.is_some() || traced.is_some();
        let file = |input| RoundFile {
            is_traced,
            ..RoundFile::new(input, Origin::Changed, Patience::Short)
        };
        Ok(changed.map(file).map_or(Offer::Nothing, Offer::File))
    }
}

impl Edit<'_> {
    fn below(&mut self, len: usize) -> usize {
        self.random.below(len as u64) as usize
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        choices.get(self.below(choices.len())).cloned()
    }

    /// A slot that `is_wanted` and the index of one of its values. Ends are likelier than the middle.
    fn place(&mut self, is_wanted: impl Fn(Slot) -> bool) -> Option<(Slot, usize)> {
        let slots = self.grammar.measured_slots();
        let slot = self.pick(&Vec::from_iter(
            slots.filter(|&it| is_wanted(it) && !self.tape.columns[it].is_empty()),
        ))?;
        Some((slot, self.index(self.tape.columns[slot].len())))
    }

    fn index(&mut self, len: usize) -> usize {
        match self.random.below(8) {
            0 => 0,
            1 => len.saturating_sub(1),
            _ => self.below(len),
        }
    }

    /// A stretch of a list that holds `index`. Short ones are likelier.
    fn run(&mut self, index: usize, len: usize) -> std::ops::Range<usize> {
        let size = match self.random.one_in(4) {
            true => 2 * len,
            false => self.random.log_uniform(Bounds::new(1, 1 + len as u64)) as usize,
        };
        let before = if size > len { len } else { self.below(size) };
        index.saturating_sub(before)..(index + size - before).min(len)
    }

    /// A number that is no length.
    fn value_place(&mut self) -> Option<(Slot, usize)> {
        let (grammar, sizes) = (self.grammar, &self.replayer.sizes);
        let is_text = |slot| {
            grammar.fields.iter().any(|it| it.slot == slot && matches!(it.kind, ValueKind::Text(_)))
        };
        self.place(|slot| !sizes.is_length[slot] && !is_text(slot) && slot != grammar.case_count())
    }

    /// One of the programs' constants, or its neighbour.
    fn constant(&mut self) -> Option<Int> {
        Some(self.pick(self.numbers)? + self.random.pick(&[0, 0, -1, 1]))
    }
}
