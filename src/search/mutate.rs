//! Small changes to a tape that keep it within the description's limits.

use super::replay::{Replayer, Resize};
use crate::grammar::{Grammar, Int, Slot};
use crate::tape::Tape;
use crate::task::Random;
use crate::validate::Validator;

/// Changes the first tape, perhaps with parts of the second. The result need not be legal.
type Mutation = fn(&Replayer<'_>, [&Tape; 2], &mut Random) -> Option<Tape>;

const MUTATIONS: [Mutation; 4] = [change_length, change_value, borrow_values, splice_cases];
const TRIES: usize = 20;
/// The most rows that one list gains.
const GROWTH: usize = 16;

pub struct Mutator<'a> {
    replayer: Replayer<'a>,
    validator: Validator<'a>,
}

impl<'a> Mutator<'a> {
    pub fn new(grammar: &'a Grammar) -> Self {
        Self { replayer: Replayer::new(grammar), validator: Validator::new(grammar, false) }
    }

    /// The text of a legal file that differs from the first of its `parents`.
    pub fn mutant(&self, parents: [&Tape; 2], random: &mut Random) -> Option<Vec<u8>> {
        let (grammar, parent) = (self.replayer.grammar, parents[0].text(self.replayer.grammar)?);
        (0..TRIES).find_map(|_| {
            let tape = random.pick(&MUTATIONS)(&self.replayer, parents, random)?;
            let text = tape.text(grammar).filter(|text| *text != parent)?;
            self.validator.accepts(&text).then_some(text)
        })
    }
}

/// Any value that is a length, or any that is not, by its slot and its index.
fn pick_value(
    replayer: &Replayer<'_>,
    tape: &Tape,
    is_length: bool,
    random: &mut Random,
) -> Option<(Slot, usize)> {
    let slots = replayer.grammar.measured_slots();
    let slots = Vec::from_iter(slots.filter(|&slot| {
        replayer.sizes.is_length[slot] == is_length && !tape.columns[slot].is_empty()
    }));
    let slot = *(!slots.is_empty()).then(|| random.pick(&slots))?;
    Some((slot, random.below(tape.columns[slot].len() as u64) as usize))
}

/// Removes a position or two of a list, or repeats one.
fn change_length(
    replayer: &Replayer<'_>,
    [tape, _]: [&Tape; 2],
    random: &mut Random,
) -> Option<Tape> {
    let place = pick_value(replayer, tape, true, random)?;
    let len =
        usize::try_from(tape.columns[place.0][place.1]).ok().filter(|&it| it <= tape.len())?;
    let (marked, step) =
        (random.below(len.max(1) as u64) as usize, *random.pick(&[-2, -1, 1, 1, 2]));
    let positions = (0..len).map(|position| position == marked).collect();
    let change =
        |slot, index, value: Int| if (slot, index) == place { value + step } else { value };
    replayer.replay(tape, &change, &Resize { positions, growth: GROWTH, ..Resize::default() })
}

/// Moves a value a little, to an end of its range, or onto another of its name.
fn change_value(
    replayer: &Replayer<'_>,
    [tape, _]: [&Tape; 2],
    random: &mut Random,
) -> Option<Tape> {
    let place @ (slot, index) = pick_value(replayer, tape, false, random)?;
    let (column, range) = (&tape.columns[slot], replayer.grammar.slots[slot].range);
    let unit = Int::pow(10, replayer.grammar.slots[slot].scale);
    let near = [-2, -1, 1, 2].map(|steps: Int| column[index].saturating_add(steps * unit));
    let choices = [&near[..], &[range.min, range.max, *random.pick(column)]].concat();
    let new = *random.pick(&choices);
    let change = |slot, index, value| if (slot, index) == place { new } else { value };
    replayer.replay(tape, &change, &Resize::default())
}

/// From some place on, takes one name's values from the other tape.
fn borrow_values(
    replayer: &Replayer<'_>,
    [tape, other]: [&Tape; 2],
    random: &mut Random,
) -> Option<Tape> {
    let (column, start) = pick_value(replayer, tape, false, random)?;
    let change = |slot, index, value| {
        let borrowed =
            other.columns[column].get(index).filter(|_| slot == column && index >= start);
        borrowed.copied().unwrap_or(value)
    };
    replayer.replay(tape, &change, &Resize::default())
}

fn splice_cases(replayer: &Replayer<'_>, tapes: [&Tape; 2], random: &mut Random) -> Option<Tape> {
    let count = replayer.grammar.case_count();
    let cases = tapes.map(|tape| 1 + random.below(tape.columns[count][0].max(1) as u64) as usize);
    replayer.splice(tapes, cases)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generate::{Generator, Profile, Scale};
    use crate::search::sources::legal_file;
    use crate::testing::example_tasks;

    #[test]
    fn every_example_has_legal_mutants() {
        for task in example_tasks() {
            let (grammar, scale) = (&task.grammar, Scale { length: 3, value: 50 });
            // A list grows by repeating a row, so it must have one.
            let [parent, other] = [1, 2].map(|seed| {
                let file =
                    legal_file(&Generator::of(grammar, Profile::Longest, scale, seed), Some(2));
                Tape::read(grammar, &file.unwrap()).unwrap()
            });
            let (mutator, validator) = (Mutator::new(grammar), Validator::new(grammar, false));
            let mutant = |seed| mutator.mutant([&parent, &other], &mut Random::new(seed, 0));
            let mutants = Vec::from_iter((0..60).filter_map(mutant));
            assert!(!mutants.is_empty(), "{}", task.name);
            for text in mutants {
                assert!(validator.accepts(&text), "{}", task.name);
                assert_ne!(Tape::read(grammar, &text).unwrap(), parent, "{}", task.name);
            }
        }
    }
}
