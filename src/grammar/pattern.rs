//! What a string may have to be, beyond its characters: a match, balanced, or one of some words.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use super::Relation::AtLeast;
use super::{Class, Condition, Expr, Int, NumberSet, Op, Slot};

pub const BRACKETS: [[u8; 2]; 3] = [*b"()", *b"[]", *b"{}"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pattern {
    Regular(Arc<Automaton>),
    Balanced,
    Words(Vec<String>),
}

impl Pattern {
    pub fn matches(&self, text: &[u8]) -> bool {
        match self {
            Self::Regular(automaton) => automaton.accepts(text),
            Self::Balanced => is_balanced(text),
            Self::Words(words) => words.iter().any(|word| word.as_bytes() == text),
        }
    }

    pub fn as_automaton(&self) -> Option<&Automaton> {
        if let Self::Regular(automaton) = self { Some(automaton) } else { None }
    }

    /// A match of `len` characters that takes the first of `letters` that it can, if there is one.
    pub fn simplest(&self, letters: &[u8], len: usize) -> Vec<u8> {
        match self {
            Self::Regular(automaton) => {
                let next = |state: &mut u16, left: usize| {
                    let letter = automaton.choices(*state, letters, left).next()?;
                    *state = automaton.step(*state, letter);
                    Some(letter)
                };
                (0..len).rev().scan(Automaton::START, next).collect()
            }
            Self::Balanced => {
                let pair = BRACKETS.iter().find(|pair| letters.contains(&pair[0]));
                pair.map_or(Vec::new(), |pair| pair.repeat(len / 2))
            }
            Self::Words(words) => words.iter().take(1).flat_map(|word| word.bytes()).collect(),
        }
    }

    /// What holds of `length` for each match that is made of `class`.
    pub fn lengths(&self, class: &Class, length: Slot) -> Condition {
        let length = Expr::Slot(length);
        let among = |value: Expr, mut all: Vec<Int>| {
            all.sort_unstable();
            Condition::In(value, NumberSet::Listed(all.into()), true)
        };
        let rest =
            |period: usize| length.clone().with(Op::Remainder, Expr::Constant(period as Int));
        match self {
            Self::Words(words) => among(length, words.iter().map(|it| it.len() as Int).collect()),
            Self::Balanced
                if class.members().iter().all(|it| BRACKETS.as_flattened().contains(it)) =>
            {
                Condition::equals(rest(2), 0)
            }
            Self::Balanced => Condition::All(Vec::new()),
            Self::Regular(automaton) => {
                let (from, period) = (automaton.cycle_start, automaton.period());
                let is_possible = |&len: &usize| automaton.can_end(Automaton::START, len);
                let short = (0..from).filter(is_possible).map(|len| len as Int).collect();
                let long =
                    (from..from + period).filter(is_possible).map(|len| (len % period) as Int);
                let is_long =
                    Condition::compare(length.clone(), AtLeast, Expr::Constant(from as Int));
                let long = Condition::All(vec![is_long, among(rest(period), long.collect())]);
                Condition::Any(vec![among(length, short), long])
            }
        }
    }
}

fn is_balanced(text: &[u8]) -> bool {
    let mut awaited = Vec::new();
    let nests = text.iter().all(|byte| match BRACKETS.iter().find(|pair| pair.contains(byte)) {
        Some([open, close]) if open == byte => {
            awaited.push(*close);
            true
        }
        Some(_) => awaited.pop() == Some(*byte),
        None => true,
    });
    nests && awaited.is_empty()
}

/// A deterministic automaton on ASCII, with the lengths in which each state can reach a match.
#[derive(Debug, PartialEq, Eq)]
pub struct Automaton {
    next: Vec<[u16; 128]>,
    /// For each length, the states that can reach a match in just so many characters. After the
    /// last, they repeat from `cycle_start`.
    can_end: Vec<Vec<bool>>,
    cycle_start: usize,
}

impl Automaton {
    /// The state that no match follows.
    pub const DEAD: u16 = 0;
    pub const START: u16 = 1;
    const MAX_STATES: usize = 2_048;

    /// The automaton of the states that `step` leads to from `first`, unless it is too large.
    pub fn explore<S: Copy + Eq + Hash>(
        first: S,
        step: impl Fn(S, u8) -> Option<S>,
        is_match: impl Fn(S) -> bool,
    ) -> Option<Self> {
        let (mut states, mut next) = (vec![first], vec![[Self::DEAD; 128]]);
        let mut numbers = HashMap::from([(first, Self::START)]);
        while let Some(&state) = states.get(next.len() - 1) {
            next.push(std::array::from_fn(|byte| {
                step(state, byte as u8).map_or(Self::DEAD, |target| {
                    *numbers.entry(target).or_insert_with(|| {
                        states.push(target);
                        states.len() as u16
                    })
                })
            }));
            if states.len() > Self::MAX_STATES {
                return None;
            }
        }
        Self::new(next, [false].into_iter().chain(states.into_iter().map(is_match)).collect())
    }

    /// `None` if its lengths take too long to repeat.
    fn new(next: Vec<[u16; 128]>, is_match: Vec<bool>) -> Option<Self> {
        let different = |row: &[u16; 128]| {
            let mut states = row.to_vec();
            states.sort_unstable();
            states.dedup();
            states
        };
        let targets: Vec<Vec<u16>> = next.iter().map(different).collect();
        let (mut can_end, mut seen, mut layer) = (Vec::new(), HashMap::new(), is_match);
        while can_end.len() <= 2 * Self::MAX_STATES {
            if let Some(cycle_start) = seen.insert(layer.clone(), can_end.len()) {
                return Some(Self { next, can_end, cycle_start });
            }
            let before = targets.iter().map(|all| all.iter().any(|&it| layer[usize::from(it)]));
            let before = before.collect();
            can_end.push(std::mem::replace(&mut layer, before));
        }
        None
    }

    /// Its states are numbered from 0 up to this.
    pub fn state_count(&self) -> u16 {
        self.next.len() as u16
    }

    fn period(&self) -> usize {
        self.can_end.len() - self.cycle_start
    }

    #[inline]
    pub fn step(&self, state: u16, byte: u8) -> u16 {
        self.next[usize::from(state)].get(usize::from(byte)).copied().unwrap_or(Self::DEAD)
    }

    /// Whether just so many more characters can lead from `state` to a match.
    #[inline]
    pub fn can_end(&self, state: u16, length: usize) -> bool {
        let layer = match length.checked_sub(self.cycle_start) {
            Some(past) => self.cycle_start + past % self.period(),
            None => length,
        };
        self.can_end[layer][usize::from(state)]
    }

    /// Those `letters` after which just `left` more can lead from `state` to a match.
    pub fn choices(&self, state: u16, letters: &[u8], left: usize) -> impl Iterator<Item = u8> {
        letters.iter().copied().filter(move |&letter| self.can_end(self.step(state, letter), left))
    }

    pub fn accepts(&self, text: &[u8]) -> bool {
        self.can_end(text.iter().fold(Self::START, |state, &byte| self.step(state, byte)), 0)
    }

    /// The characters that some match has.
    pub fn characters(&self) -> Class {
        let is_live: Vec<bool> =
            (0..self.next.len()).map(|state| self.can_end.iter().any(|it| it[state])).collect();
        Class::of(|byte| self.next.iter().any(|row| is_live[usize::from(row[usize::from(byte)])]))
    }
}
