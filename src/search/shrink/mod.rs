//! Makes a failing file small: fewer cases and elements first, and then simpler values.
//!
//! Each pass edits the file's tape. Replaying makes the rest of the file follow, and the validator
//! has the last word, so that every try is legal.

mod lengths;
mod strings;
#[cfg(test)]
mod tests;
mod values;

use std::ops::Range;
use std::time::Instant;

use foldhash::HashSet;

use super::replay::{Replayer, Resize};
use crate::grammar::{Grammar, Int, Slot, fingerprint};
use crate::tape::Tape;
use crate::task::Task;
use crate::validate::Validator;

/// How hard the passes try. Each level follows when the one before has nothing more to give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Effort {
    /// Only large parts of a long list, so that every list gets its turn within the budget.
    Coarse,
    Fine,
    /// Every way to remove every element, and each value by itself. Only a small file gets this.
    Thorough,
}

/// The most values and characters in a file that is small.
const SMALL: usize = 300;

/// Its methods give `None` when the budget is spent.
struct Shrinker<'a> {
    task: &'a Task,
    grammar: &'a Grammar,
    replayer: Replayer<'a>,
    validator: Validator<'a>,
    /// Whether a file still fails, or `None` to give up. The last one that does is the result.
    fails: &'a mut dyn FnMut(Vec<u8>) -> Option<bool>,
    deadline: Option<Instant>,
    tape: Tape,
    /// The fingerprint of each file that has been tried.
    tried: HashSet<Int>,
    successes: u64,
    effort: Effort,
}

/// Tries ever simpler files, starting from `tape`. Returns whether it finished before `deadline`.
///
/// `suspect` is the first wrong case, from 1.
pub fn shrink(
    task: &Task,
    tape: Tape,
    suspect: Option<u64>,
    deadline: Option<Instant>,
    fails: &mut dyn FnMut(Vec<u8>) -> Option<bool>,
) -> bool {
    let grammar = &task.grammar;
    let (replayer, validator) = (Replayer::new(grammar), Validator::new(grammar, false));
    let tried = tape.text(grammar).iter().map(|text| fingerprint(text)).collect();
    let (successes, effort) = (0, Effort::Coarse);
    Shrinker { task, grammar, replayer, validator, fails, deadline, tape, tried, successes, effort }
        .run(suspect)
        .is_some()
}

impl Shrinker<'_> {
    fn run(&mut self, suspect: Option<u64>) -> Option<()> {
        self.isolate(suspect)?;
        loop {
            let before = self.successes;
            self.shorten_all()?;
            self.simplify_strings()?;
            self.lower_in_bulk()?;
            match self.effort {
                _ if self.successes != before => {}
                Effort::Coarse => self.effort = Effort::Fine,
                Effort::Fine if self.tape.len() > SMALL => return self.lower_each(),
                Effort::Fine => self.effort = Effort::Thorough,
                Effort::Thorough => {
                    self.lower_each()?;
                    if self.successes == before {
                        return Some(());
                    }
                }
            }
        }
    }

    /// Offers halves, then quarters and so on, of a list whose length `len` gives.
    fn each_part(
        &mut self,
        len: impl Fn(&Self) -> usize,
        mut try_part: impl FnMut(&mut Self, Range<usize>) -> Option<bool>,
    ) -> Option<()> {
        let mut size = len(self);
        let patience = if self.effort == Effort::Thorough { 64 } else { 6 };
        while size > 0 && (self.effort != Effort::Coarse || size * 32 >= len(self)) {
            let (mut end, mut misses) = (len(self), 0);
            // From the end, so that a resize moves nothing that is still to be tried.
            while end > 0 && misses < patience {
                let (start, tried) = (end.saturating_sub(size), self.tried.len());
                let is_kept = try_part(self, start..end)?;
                misses += usize::from(!is_kept && (self.tried.len() > tried || len(self) > SMALL));
                end = start.min(len(self));
            }
            size = if size > 2 { size.div_ceil(2) } else { size - 1 }.min(len(self));
        }
        Some(())
    }

    fn try_values(&mut self, change: &dyn Fn(Slot, usize, Int) -> Int) -> Option<bool> {
        self.try_replay(change, &Resize::default())
    }

    fn try_replay(
        &mut self,
        change: &dyn Fn(Slot, usize, Int) -> Int,
        resize: &Resize,
    ) -> Option<bool> {
        self.replayer
            .replay(&self.tape, change, resize)
            .map_or(Some(false), |tape| self.try_tape(tape))
    }

    /// Adopts `tape` if it is new, legal and still fails.
    fn try_tape(&mut self, tape: Tape) -> Option<bool> {
        if self.deadline.is_some_and(|deadline| Instant::now() > deadline) {
            return None;
        }
        let text = tape.text(self.grammar).filter(|text| self.validator.accepts(text));
        let text = text.filter(|text| self.tried.insert(fingerprint(text)));
        let still_fails = text.map_or(Some(false), &mut self.fails)?;
        if still_fails {
            (self.tape, self.successes) = (tape, self.successes + 1);
        }
        Some(still_fails)
    }
}
