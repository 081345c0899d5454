//! Earlier values that limits look back at: by position, by value, or for the least or greatest.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{BlockId, Expr, Grammar, Int, Interval, Scope, Slot, Test};

/// The values that one expression has had in a line, a case or, for the whole file, the header.
#[derive(Clone, Debug)]
pub struct Store {
    pub value: Expr,
    /// The slot that `value` is, or one that stands for it in narrowing.
    pub slot: Slot,
    /// The blocks in which it gets a value.
    pub blocks: Vec<BlockId>,
    pub scope: Scope,
    /// How many of its latest values can be asked for.
    pub depth: usize,
    pub is_asked_by_value: bool,
}

impl Store {
    /// One that keeps only its least and its greatest value.
    pub fn new(value: Expr, slot: Slot, blocks: Vec<BlockId>, scope: Scope) -> Self {
        Self { value, slot, blocks, scope, depth: 0, is_asked_by_value: false }
    }

    /// Whether single values are asked of it.
    pub fn is_looked_into(&self) -> bool {
        self.depth > 0
    }
}

/// A question to a store, whose answer goes in `slot`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lookup {
    pub store: usize,
    /// Holds how many values the store has by then.
    pub count: Slot,
    /// The slot with the store's latest value, if that is in reach.
    pub latest: Option<Slot>,
    pub question: Question,
    pub slot: Slot,
}

/// Where there is no such value, any number is an answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Question {
    /// The value so many places before the latest.
    Back(Expr),
    /// 1 if the store has this slot's value, and otherwise 0.
    Has(Slot),
    Least,
    Greatest,
}

impl Lookup {
    pub fn is_extreme(&self) -> bool {
        matches!(self.question, Question::Least | Question::Greatest)
    }

    pub fn slots(&self) -> Vec<Slot> {
        let asked = match &self.question {
            Question::Back(Expr::Constant(1..)) => Vec::new(),
            Question::Back(places) => places.slots().into_iter().chain(self.latest).collect(),
            Question::Has(value) => [*value].into_iter().chain(self.latest).collect(),
            Question::Least | Question::Greatest => return Vec::new(),
        };
        [asked, vec![self.slot, self.count]].concat()
    }
}

impl Grammar {
    /// Carries out a test that [is about a store](Test::is_about_store). Returns whether it can.
    pub fn use_store(&self, test: &Test, stores: &mut [Arc<Stored>], slots: &mut [Int]) -> bool {
        match *test {
            Test::Store(index, ref value) => {
                let (store, Some(value)) = (&self.stores[index], value.value(slots)) else {
                    return false;
                };
                Arc::make_mut(&mut stores[index]).push(store, store.depth, value);
            }
            Test::LookUp(ref lookup) => {
                slots[lookup.count] = stores[lookup.store].count as Int;
                slots[lookup.slot] = stores[lookup.store].answer(&lookup.question, slots);
            }
            Test::CloseStore(index) => Arc::make_mut(&mut stores[index]).clear(),
            _ => return false,
        }
        true
    }
}

/// What a store holds. It keeps only what can be asked for.
#[derive(Clone, Debug, Default)]
pub struct Stored {
    count: usize,
    latest: Vec<Int>,
    /// How many values came before each was first seen.
    firsts: BTreeMap<Int, usize>,
    ends: Option<Interval>,
}

impl Stored {
    /// Adds a value, and keeps at least the latest `depth`.
    pub fn push(&mut self, store: &Store, depth: usize, value: Int) {
        if self.latest.len() / 2 > depth.saturating_add(64) {
            self.latest.drain(..self.latest.len() - depth);
        }
        self.latest.push(value);
        if store.is_asked_by_value {
            self.firsts.entry(value).or_insert(self.count);
        }
        let only = Interval::only(value);
        self.ends = Some(self.ends.map_or(only, |ends| ends.hull(only)));
        self.count += 1;
    }

    fn clear(&mut self) {
        self.latest.clear();
        self.firsts.clear();
        (self.count, self.ends) = (0, None);
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// The least and the greatest value.
    pub fn ends(&self) -> Option<Interval> {
        self.ends
    }

    /// The value that had `before` others before it.
    pub fn get(&self, before: Int) -> Option<Int> {
        let dropped = self.count - self.latest.len();
        self.latest.get(usize::try_from(before).ok()?.checked_sub(dropped)?).copied()
    }

    /// Whether `value` is among the first `count`.
    pub fn has(&self, value: Int, count: usize) -> bool {
        self.firsts.get(&value).is_some_and(|&before| before < count)
    }

    /// The least interval with all its values that are in `range`.
    pub fn within(&self, range: Interval) -> Interval {
        if range.is_empty() {
            return range;
        }
        let mut values = self.firsts.range(range.min..=range.max).map(|entry| *entry.0);
        values
            .next()
            .map_or(Interval::EMPTY, |min| Interval::new(min, values.next_back().unwrap_or(min)))
    }

    fn answer(&self, question: &Question, slots: &[Int]) -> Int {
        match question {
            Question::Back(places) => {
                let before =
                    places.value(slots).and_then(|it| (self.count as Int - 1).checked_sub(it));
                before.and_then(|before| self.get(before)).unwrap_or(0)
            }
            Question::Has(slot) => self.has(slots[*slot], self.count).into(),
            Question::Least => self.ends.map_or(0, |ends| ends.min),
            Question::Greatest => self.ends.map_or(0, |ends| ends.max),
        }
    }
}
