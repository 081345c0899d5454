//! Plays a tape again with some values changed, and makes all that depends on them follow.

use std::iter::repeat_n;
use std::ops::Range;

use crate::generate::Sizes;
use crate::grammar::{BlockId, Expr, FieldId, Grammar, Int, Interval, Relation, Role, Slot, Step};
use crate::grammar::{Test, ValueKind};
use crate::tape::Tape;

const MOST_GAINED: usize = 1 << 20;

/// What goes when a length is lowered, or is repeated when one is raised. By default, that is the
/// end of whatever it counts.
#[derive(Debug, Default)]
pub struct Resize {
    /// For each position along that length, whether it is one of those.
    pub positions: Vec<bool>,
    /// A graph's edges go by themselves.
    pub edges: Option<(BlockId, Vec<bool>)>,
    /// The length's slot and each position's new number, for the values that name one.
    pub renumbering: Option<(Slot, Vec<usize>)>,
    /// Whether a value that goes is added to the next one, which keeps their sum.
    pub keeps_sums: bool,
    /// The most rows or characters that a list may gain.
    pub growth: usize,
    /// Whether a list grows by starting over, instead of by repeating one position.
    pub cycles: bool,
}

/// What a grammar says of how values depend on each other.
pub struct Replayer<'a> {
    pub grammar: &'a Grammar,
    pub sizes: Sizes,
    /// At each step, the bounds on its value, and the permutations that are complete.
    bounds: Vec<Vec<(Relation, &'a Expr)>>,
    permutations: Vec<Vec<Slot>>,
}

impl<'a> Replayer<'a> {
    pub fn new(grammar: &'a Grammar) -> Self {
        let (sizes, steps) = (Sizes::new(grammar), grammar.steps.len());
        let (mut bounds, mut permutations) = (vec![Vec::new(); steps], vec![Vec::new(); steps]);
        for rule in &grammar.rules {
            let slot = grammar.field_at(rule.step).map(|field| grammar.fields[field].slot);
            match (&rule.test, slot) {
                (Test::Compare(comparison), Some(slot)) if rule.role == Role::Local => {
                    bounds[rule.step].extend(comparison.range_on(slot));
                }
                (Test::CloseCollection(index), _) => {
                    let member = grammar.collections[*index].members[0];
                    permutations[rule.step].extend(sizes.is_permutation[member].then_some(member));
                }
                _ => {}
            }
        }
        Self { grammar, sizes, bounds, permutations }
    }

    /// The slot that a limit makes a field's `slot` equal to.
    pub fn equal_to(&self, slot: Slot) -> Option<Slot> {
        let grammar = self.grammar;
        let is_read = |step: &usize| {
            grammar.field_at(*step).is_some_and(|it| grammar.fields[it].slot == slot)
        };
        (0..self.bounds.len()).filter(is_read).flat_map(|it| &self.bounds[it]).find_map(|it| {
            match *it {
                (Relation::Equal, &Expr::Slot(other)) => Some(other),
                _ => None,
            }
        })
    }

    /// The tape in which each value is what `change` makes of its slot, its index and itself.
    ///
    /// It is `None` if something would have to grow too much, and otherwise likely to be legal.
    pub fn replay(
        &self,
        tape: &Tape,
        change: &dyn Fn(Slot, usize, Int) -> Int,
        resize: &Resize,
    ) -> Option<Tape> {
        let (grammar, slots) = (self.grammar, self.grammar.slots.len());
        let mut replay = Replay {
            replayer: self,
            old: tape,
            change,
            resize,
            new: Tape::new(grammar),
            taken: vec![0; slots],
            characters_taken: vec![0; grammar.fields.len()],
            before: vec![0; slots],
            after: vec![0; slots],
            owed: vec![0; slots],
            ranked: vec![0; slots],
            repetition: 0,
            gained: 0,
        };
        let count = grammar.case_count();
        if grammar.fields.iter().all(|field| field.slot != count) {
            replay.value(count, &[], true)?;
        }
        replay.row(0..grammar.steps.len(), true)?;
        super::members::mend(grammar, &mut replay.new);
        Some(replay.new)
    }

    /// The header and first `cases[0]` cases of one tape, and then the last `cases[1]` of another.
    pub fn splice(&self, [first, second]: [&Tape; 2], cases: [usize; 2]) -> Option<Tape> {
        let (grammar, count, mut both) = (self.grammar, self.grammar.case_count(), first.clone());
        let is_in_case = |&slot: &Slot| {
            slot != count
                && grammar.outward(grammar.slots[slot].block).any(|it| it == grammar.cases)
        };
        for slot in (0..grammar.slots.len()).filter(is_in_case) {
            both.columns[slot].extend(&second.columns[slot]);
        }
        for (index, _) in grammar.fields.iter().enumerate().filter(|it| is_in_case(&it.1.slot)) {
            both.strings[index].extend(&second.strings[index]);
        }
        both.columns[count][0] += second.columns[count][0];
        let all = both.columns[count][0] as usize;
        let between = cases[0]..all.checked_sub(cases[1])?;
        let positions = (0..all).map(|case| between.contains(&case)).collect();
        let change =
            |slot, _, value| if slot == count { value - between.len() as Int } else { value };
        self.replay(&both, &change, &Resize { positions, ..Resize::default() })
    }
}

struct Replay<'a> {
    replayer: &'a Replayer<'a>,
    old: &'a Tape,
    change: &'a dyn Fn(Slot, usize, Int) -> Int,
    resize: &'a Resize,
    new: Tape,
    /// How far each column of the old tape is played.
    taken: Vec<usize>,
    characters_taken: Vec<usize>,
    /// The latest value of each slot, on the old tape and on the new.
    before: Vec<Int>,
    after: Vec<Int>,
    /// What removed values add to the next of their slot.
    owed: Vec<Int>,
    /// How much of each new column is complete permutations.
    ranked: Vec<usize>,
    /// How often the current row has been played before.
    repetition: usize,
    /// The rows and characters that all lists have gained.
    gained: usize,
}

impl Replay<'_> {
    fn row(&mut self, mut steps: Range<usize>, is_kept: bool) -> Option<()> {
        let Replayer { grammar, permutations, .. } = self.replayer;
        while let Some(step) = steps.next() {
            if let Some(field) = grammar.field_at(step) {
                self.field(field, step, is_kept)?;
            } else if let Step::Repeat(block) = grammar.steps[step] {
                self.repeat(block, is_kept)?;
                steps.start = grammar.blocks[block].steps.end;
            } else if let Step::OneOf { choice, ref lines } = grammar.steps[step] {
                let line = lines[self.copy(choice, is_kept)? as usize].1;
                self.row(grammar.blocks[line].steps.clone(), is_kept)?;
                steps.start = grammar.blocks[lines.last()?.1].steps.end;
            }
            permutations[step].iter().filter(|_| is_kept).for_each(|&slot| self.rank(slot));
        }
        Some(())
    }

    fn repeat(&mut self, block: BlockId, is_kept: bool) -> Option<()> {
        let (grammar, resize) = (self.replayer.grammar, self.resize);
        let repeat = grammar.repeat(block);
        let rows = |slots: &[Int]| usize::try_from(repeat.count.value(slots)?).ok();
        let (old, new) = (rows(&self.before)?, if is_kept { rows(&self.after)? } else { 0 });
        if resize.cycles && new > old {
            return self.cycle(block, old, new);
        }
        self.can_grow(old, new)?;
        let edges = resize.edges.as_ref().filter(|(edges, _)| *edges == block);
        let (marked, mut kept) = (edges.map_or(&resize.positions, |it| &it.1), 0);
        for (row, copies) in copies(old, new, marked).enumerate() {
            let start = (copies > 1).then(|| (self.taken.clone(), self.characters_taken.clone()));
            for repetition in 0..copies.max(1) {
                if let Some(start) = start.clone() {
                    (self.taken, self.characters_taken) = start;
                }
                (kept, self.repetition) = (kept + Int::from(copies > 0), repetition);
                (self.before[repeat.index], self.after[repeat.index]) = (row as Int + 1, kept);
                self.row(grammar.blocks[block].steps.clone(), copies > 0)?;
            }
        }
        Some(())
    }

    /// Plays the `old` rows again and again, until there are `new`.
    fn cycle(&mut self, block: BlockId, old: usize, new: usize) -> Option<()> {
        let grammar = self.replayer.grammar;
        let (index, start) =
            (grammar.repeat(block).index, (self.taken.clone(), self.characters_taken.clone()));
        self.can_grow(old, new)?;
        // The last pass is whole too, which leaves the old tape just after the list.
        for row in 0..new.next_multiple_of(old) {
            if row % old == 0 {
                (self.taken, self.characters_taken) = start.clone();
            }
            (self.before[index], self.after[index]) = ((row % old) as Int + 1, row as Int + 1);
            self.row(grammar.blocks[block].steps.clone(), row < new)?;
        }
        Some(())
    }

    /// Counts the growth of one list toward that of all, which bounds the tape however lists nest.
    fn can_grow(&mut self, old: usize, new: usize) -> Option<()> {
        let gain = new.saturating_sub(old);
        self.gained = self.gained.saturating_add(gain);
        (gain == 0 || (old > 0 && gain <= self.resize.growth && self.gained <= MOST_GAINED))
            .then_some(())
    }

    fn field(&mut self, index: FieldId, step: usize, is_kept: bool) -> Option<()> {
        let Replayer { grammar, bounds, .. } = self.replayer;
        let (slot, kind) = (grammar.fields[index].slot, &grammar.fields[index].kind);
        self.value(slot, &bounds[step], is_kept)?;
        match *kind {
            ValueKind::Integer | ValueKind::WideInteger => {}
            ValueKind::Real { decimals, .. } => self.value(decimals, &[], is_kept)?,
            ValueKind::Text(_) => {
                let old = self.before[slot] as usize;
                let new = if is_kept { self.after[slot].try_into().ok()? } else { 0 };
                let string = &self.old.strings[index][self.characters_taken[index]..][..old];
                self.can_grow(old, new)?;
                let out = &mut self.new.strings[index];
                let start = out.len();
                if self.resize.cycles {
                    out.extend(string.iter().cycle().take(new));
                } else {
                    let both = string.iter().zip(copies(old, new, &self.resize.positions));
                    out.extend(both.flat_map(|(&it, copies)| repeat_n(it, copies)));
                }
                self.characters_taken[index] += old;
                // An `if` may depend on what it says.
                if grammar.has_branches() {
                    grammar.fields[index].read(string, &mut self.before).ok()?;
                    is_kept
                        .then(|| grammar.fields[index].read(&out[start..], &mut self.after))
                        .transpose()
                        .ok()?;
                }
            }
        }
        Some(())
    }

    fn copy(&mut self, slot: Slot, is_kept: bool) -> Option<Int> {
        let value = *self.old.columns[slot].get(self.taken[slot])?;
        self.taken[slot] += 1;
        self.before[slot] = value;
        self.new.columns[slot].extend(is_kept.then_some(value));
        Some(value)
    }

    fn value(&mut self, slot: Slot, bounds: &[(Relation, &Expr)], is_kept: bool) -> Option<()> {
        let (old, Replayer { grammar, sizes, .. }) = (self.copy(slot, false)?, self.replayer);
        if !is_kept {
            if self.resize.keeps_sums && sizes.is_free_value(grammar, slot) {
                self.owed[slot] = self.owed[slot].checked_add(old)?;
            }
            return Some(());
        }
        let changed = (self.change)(slot, self.taken[slot] - 1, old);
        let mut value = changed.checked_add(std::mem::take(&mut self.owed[slot]))?;
        if !sizes.is_permutation[slot] {
            value = self.new_vertex(slot).or(self.renumbered(slot, value)).unwrap_or(value);
            for (relation, bound) in bounds {
                // Only a bound that has moved takes the value along.
                if let Some(now) =
                    bound.value(&self.after).filter(|&now| Some(now) != bound.value(&self.before))
                {
                    value = relation.allows(Interval::only(now)).clamp(value);
                }
            }
        }
        self.after[slot] = value;
        self.new.columns[slot].push(value);
        Some(())
    }

    fn renumbered(&self, slot: Slot, value: Int) -> Option<Int> {
        let (length, numbers) = self.resize.renumbering.as_ref()?;
        let is_affected = self.before[*length] != self.after[*length]
            && self.replayer.sizes.within[slot].contains(length);
        let first = self.replayer.grammar.slots[slot].range.min.clamp(0, 1);
        let position = usize::try_from(value - first).ok().filter(|_| is_affected)?;
        Some(first + *numbers.get(position)? as Int)
    }

    /// A repeated edge of a graph that has gained vertices leads to one of those.
    fn new_vertex(&self, slot: Slot) -> Option<Int> {
        let mut graphs = self.replayer.grammar.collections.iter().filter(|_| self.repetition > 0);
        let [_, last] = graphs.find(|it| it.members.get(1) == Some(&slot))?.vertices.as_ref()?;
        let vertex = last.value(&self.before)? + self.repetition as Int;
        (vertex <= last.value(&self.after)?).then_some(vertex)
    }

    /// Makes a permutation whole that has lost or repeated values.
    fn rank(&mut self, slot: Slot) {
        let column = &mut self.new.columns[slot];
        let mut order: Vec<usize> = (self.ranked[slot]..column.len()).collect();
        order.sort_by_key(|&index| column[index]);
        order.into_iter().zip(1..).for_each(|(index, rank)| column[index] = rank);
        self.ranked[slot] = column.len();
    }
}

/// How often each of `old` rows is played, so that there are `new`. Those at `marked` positions
/// are the first to go or to be repeated.
fn copies(old: usize, new: usize, marked: &[bool]) -> impl Iterator<Item = usize> {
    let (mut to_go, mut to_add, len) =
        (old.saturating_sub(new), new.saturating_sub(old), marked.len());
    (0..old).map(move |row| {
        // `n-1` rows belong to the positions after the first, and `2*n` rows to each in pairs.
        let position = if old <= len { row + len - old } else { row * len / old };
        let is_marked = marked.get(position) == Some(&true);
        let goes = to_go == old - row || (to_go > 0 && is_marked);
        to_go -= usize::from(goes);
        let added = if is_marked || row + 1 == old { std::mem::take(&mut to_add) } else { 0 };
        usize::from(!goes) + added
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::compact_task;

    /// `text` with its first value raised by `more`, and its second position repeated.
    fn grown(layout: &str, limits: &str, text: &str, more: Int) -> Option<String> {
        let grammar = &compact_task(layout, limits, "").grammar;
        let (tape, first) = (Tape::read(grammar, text.as_bytes())?, grammar.fields[0].slot);
        let positions = (0..tape.columns[first][0]).map(|position| position == 1).collect();
        let resize = Resize { positions, growth: 2, ..Resize::default() };
        let change = |slot, _, value| if slot == first { value + more } else { value };
        let grown = Replayer::new(grammar).replay(&tape, &change, &resize)?;
        String::from_utf8(grown.text(grammar)?).ok()
    }

    #[test]
    fn a_list_grows_by_repeating_a_position_and_keeps_its_kind() {
        #[rustfmt::skip]
        let rows = [
            ("n; a[n]; s", "s in [a-z]", "3\n7 8 9\nxy\n", "5\n7 8 8 8 9\nxy\n"),
            ("n; p[n]", "permutation(p)", "3\n3 1 2\n", "5\n5 1 2 3 4\n"),
            ("n; s", "s in [a-z]; len(s) == n", "3\nabc\n", "5\nabbbc\n"),
            ("n; repeat n-1:; >u v", "tree(1..n, u, v)", "3\n1 2\n2 3\n", "5\n1 2\n1 4\n1 5\n2 3\n"),
            ("t; cases t:; >n; >a[n]", "", "2\n1\n4\n2\n5 6\n", "4\n1\n4\n2\n5 6\n2\n5 6\n2\n5 6\n"),
        ];
        for (layout, limits, text, expected) in rows {
            assert_eq!(grown(layout, limits, text, 2).as_deref(), Some(expected));
            assert_eq!(grown(layout, limits, text, 3), None, "{layout}");
        }
    }

    #[test]
    fn a_splice_has_the_start_of_one_file_and_the_end_of_another() {
        for (layout, texts) in [
            ("t k; cases t:; >s", ["2 7\na\nbb\n", "3 8\nc\ndd\ne\n", "3 7\na\ndd\ne\n"]),
            ("cases until end:; >s", ["a\nbb\n", "c\ndd\ne\n", "a\ndd\ne\n"]),
        ] {
            let grammar = &compact_task(layout, "s in [a-z]", "").grammar;
            let [first, second, both] = texts.map(|it| Tape::read(grammar, it.as_bytes()).unwrap());
            assert_eq!(Replayer::new(grammar).splice([&first, &second], [1, 2]), Some(both));
        }
    }
}
