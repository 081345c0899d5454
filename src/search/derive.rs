//! Makes larger legal files of small ones that have proved their worth.

use super::replay::{Replayer, Resize};
use crate::generate::counts;
use crate::grammar::{Grammar, Int, Slot};
use crate::tape::Tape;
use crate::validate::Validator;

const MOST_GROWTH: usize = 1 << 20;
/// A packed file has the cases of at most so many others. Then no program is slow on it by chance.
const MOST_PACKED: usize = 12;

pub struct Deriver<'a> {
    grammar: &'a Grammar,
    replayer: Replayer<'a>,
    validator: Validator<'a>,
}

impl<'a> Deriver<'a> {
    pub fn new(grammar: &'a Grammar) -> Self {
        let (replayer, validator) = (Replayer::new(grammar), Validator::new(grammar, false));
        Self { grammar, replayer, validator }
    }

    fn legal_text(&self, tape: &Tape) -> Option<Vec<u8>> {
        tape.text(self.grammar).filter(|it| self.validator.accepts(it))
    }

    /// A file whose first case is as long as it may be, or nearly. Its lists start over if `cycles`,
    /// and otherwise repeat their last value.
    pub fn grown(&self, input: &[u8], cycles: bool) -> Option<Vec<u8>> {
        let (tape, lengths) = (Tape::read(self.grammar, input)?, &self.replayer.sizes.case_lengths);
        let resize = Resize { growth: MOST_GROWTH, cycles, ..Resize::default() };
        let grow = |slots: &[Slot], share: Int| {
            let change = |slot: Slot, index, old| match index == 0 && slots.contains(&slot) {
                true => (self.grammar.slots[slot].range.max / share).max(old),
                false => old,
            };
            self.legal_text(
                &self.replayer.replay(&tape, &change, &resize).filter(|it| *it != tape)?,
            )
        };
        let mut ways =
            std::iter::once(&lengths[..]).chain(lengths.chunks(1).filter(|_| lengths.len() > 1));
        ways.find_map(|slots| grow(slots, 1).or_else(|| grow(slots, 2)))
    }

    /// Files that each have the cases of several `inputs`, as far as the limits allow.
    pub fn packed<'i>(&self, inputs: impl Iterator<Item = &'i [u8]>) -> Vec<Vec<u8>> {
        let (count, mut packs) = (self.grammar.case_count(), Vec::<(Tape, usize)>::new());
        let cases = |tape: &Tape| tape.columns[count][0];
        for tape in inputs.filter_map(|it| Tape::read(self.grammar, it)) {
            let join = |(pack, parts): &mut (Tape, usize)| {
                let has_room = *parts < MOST_PACKED
                    && counts(self.grammar).contains(cases(pack) + cases(&tape));
                let both = [&*pack, &tape];
                let joined = has_room
                    .then(|| self.replayer.splice(both, both.map(|it| cases(it) as usize)))??;
                self.legal_text(&joined).map(|_| (*pack, *parts) = (joined, *parts + 1))
            };
            if packs.iter_mut().find_map(join).is_none() {
                packs.push((tape, 1));
            }
        }
        packs.iter().filter(|it| it.1 > 1).filter_map(|it| it.0.text(self.grammar)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::compact_task;

    fn words(text: Vec<u8>) -> String {
        String::from_utf8(text).unwrap().trim().replace('\n', " / ")
    }

    #[test]
    fn a_file_grows_to_its_limit_in_either_way() {
        let task = compact_task("n; a[n]", "1 <= n <= 5; 1 <= a <= 9", "");
        let grown = |cycles| words(Deriver::new(&task.grammar).grown(b"2\n7 8\n", cycles).unwrap());
        assert_eq!([grown(true), grown(false)], ["5 / 7 8 7 8 7", "5 / 7 8 8 8 8"]);
    }

    #[test]
    fn cases_are_packed_within_the_count_and_the_total() {
        let task = compact_task("t; cases t:; >n", "1 <= t <= 3; 1 <= n <= 9; total(n) <= 10", "");
        let inputs: [&[u8]; 6] =
            [b"1\n6\n", b"1\n5\n", b"2\n1\n2\n", b"1\n1\n", b"1\n9\n", b"1\n4\n"];
        let packs = Deriver::new(&task.grammar).packed(inputs.into_iter());
        assert_eq!(
            Vec::from_iter(packs.into_iter().map(words)),
            ["3 / 6 / 1 / 2", "3 / 5 / 1 / 4"]
        );
    }
}
