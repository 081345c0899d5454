//! The legal files that are worth changing: samples, firsts of their kind, and holders of records.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use foldhash::HashSet;

use super::feedback::{Observation, Record};
use super::sources::RoundFile;
use crate::grammar::{FieldId, Grammar, Slot};
use crate::tape::Tape;
use crate::task::{Bounds, Random};

/// The longest file that is kept for its kind or its answer, and for its time or memory.
const SMALL: usize = 8 << 10;
const LARGE: usize = 2 << 20;
/// The most values and characters in the samples, and in the firsts. The oldest of those then go.
const MOST_VALUES: usize = 1 << 19;
/// The most leads from one file, and in all.
const MOST_LEADS: (usize, usize) = (24, 10_000);
const MOST_PATH_FIRSTS: usize = 64;
const MOST_FEATURES: usize = 1 << 20;
/// Instrumenting a program takes about as long as so many rounds, which find most bugs.
const FIRST_TRACE: u64 = 600;
/// For so many rounds after new code is reached, each file is traced. Then only some are.
const EAGER_TRACES: u64 = 150;
const IDLE_TRACE: u64 = 16;
const MOST_TRACED: usize = 1 << 10;

pub struct Parent {
    pub tape: Tape,
    /// What the programs compared when they ran on it.
    pub compared: Vec<[i64; 2]>,
}

/// A value of a file that reached new code, and what a program compared it with there.
pub struct Lead {
    pub parent: Arc<Parent>,
    pub place: Compared,
    pub wanted: i64,
}

pub enum Compared {
    Number(Slot, usize),
    Character(FieldId, usize),
}

struct Best {
    score: f64,
    round: u64,
    parent: Arc<Parent>,
}

pub struct Corpus<'a> {
    /// Nothing is kept without one.
    grammar: Option<&'a Grammar>,
    samples: Vec<Parent>,
    firsts: VecDeque<Arc<Parent>>,
    values: usize,
    /// The latest to reach new code.
    path_firsts: VecDeque<Arc<Parent>>,
    records: BTreeMap<Record, Best>,
    leads: Vec<Lead>,
    features: HashSet<u64>,
    last_new_path: u64,
}

impl<'a> Corpus<'a> {
    pub fn new(grammar: Option<&'a Grammar>) -> Self {
        let (samples, firsts, values, path_firsts, records, leads, features) = Default::default();
        Self {
            grammar,
            samples,
            firsts,
            values,
            path_firsts,
            records,
            leads,
            features,
            last_new_path: FIRST_TRACE,
        }
    }

    pub fn may_keep(input: &[u8], seen: &Observation) -> bool {
        let is_costly = seen.scores.iter().any(|it| it.0.is_measured());
        input.len() <= if is_costly { LARGE } else { SMALL }
    }

    /// A file's source may have asked for that.
    pub fn wants_trace(&self, round: u64, file: &RoundFile) -> bool {
        let is_due = round < self.last_new_path + EAGER_TRACES || round.is_multiple_of(IDLE_TRACE);
        self.grammar.is_some()
            && file.input.len() <= MOST_TRACED
            && round >= FIRST_TRACE
            && (is_due || file.is_traced)
    }

    pub fn add_sample(&mut self, input: &[u8]) {
        let held: usize = self.samples.iter().map(|it| it.tape.len()).sum();
        if input.len() <= SMALL && held < MOST_VALUES {
            self.samples.extend(self.parent(input, Vec::new()));
        }
    }

    pub fn add(&mut self, round: u64, input: &[u8], seen: Observation) {
        let Observation { kinds, paths, mut scores, compared, lacks_answer, .. } = seen;
        let is_small = input.len() <= SMALL;
        // Changes to a file that the reference cannot answer would not be judged either.
        let is_judged = is_small && !lacks_answer;
        if input.is_empty() {
            return;
        }
        let mut count_new = |features: Vec<u64>| {
            let has_room = is_judged && self.features.len() < MOST_FEATURES;
            features.into_iter().filter(|&it| has_room && self.features.insert(it)).count()
        };
        let (new_kinds, new_paths) = (count_new(kinds), count_new(paths));
        if new_paths > 0 {
            self.last_new_path = round;
        }
        scores.retain(|&(record, score)| {
            (is_judged || record.is_measured())
                && self.records.get(&record).is_none_or(|best| score > best.score)
        });
        let is_first = new_kinds + new_paths > 0;
        let parent = (is_first || !scores.is_empty()).then(|| self.parent(input, compared));
        let Some(parent) = parent.flatten().map(Arc::new) else { return };
        let best = |(record, score)| (record, Best { score, round, parent: parent.clone() });
        self.records.extend(scores.into_iter().map(best));
        if let Some(grammar) = self.grammar.filter(|_| new_paths > 0) {
            let room = MOST_LEADS.0.min(MOST_LEADS.1 - self.leads.len());
            self.leads.extend(leads(grammar, &parent).take(room));
            self.path_firsts.push_front(parent.clone());
            self.path_firsts.truncate(MOST_PATH_FIRSTS);
        }
        if is_first {
            self.values += weight(&parent);
            self.firsts.push_back(parent);
        }
        while self.values > MOST_VALUES {
            self.values -= self.firsts.pop_front().map_or(self.values, |it| weight(&it));
        }
    }

    fn parent(&self, input: &[u8], compared: Vec<[i64; 2]>) -> Option<Parent> {
        Some(Parent { tape: Tape::read(self.grammar?, input)?, compared })
    }

    /// Later ones are only ever appended.
    pub fn leads(&self) -> &[Lead] {
        &self.leads
    }

    /// A file that has reached new code, and likely of late.
    pub fn pick_by_path(&self, random: &mut Random) -> Option<&Parent> {
        let last = self.path_firsts.len().checked_sub(1)? as u64;
        Some(&self.path_firsts[random.log_uniform(Bounds::new(0, last)) as usize])
    }

    pub fn pick(&self, random: &mut Random) -> Option<&Parent> {
        let any = |random: &mut Random, len: usize| random.below(len as u64) as usize;
        let (firsts, records) = (&self.firsts, &self.records);
        let special = match random.below(10) {
            0 | 1 => self.samples.get(any(random, self.samples.len())),
            // A record that has just been broken is likely to be broken again.
            2..=4 => {
                let two = [(); 2].map(|()| records.values().nth(any(random, records.len())));
                two.into_iter().flatten().max_by_key(|it| it.round).map(|it| &*it.parent)
            }
            // The newest have been changed least.
            5 | 6 => firsts.iter().nth_back(any(random, firsts.len().min(16))).map(|it| &**it),
            _ => None,
        };
        special
            .or_else(|| {
                let two = [(); 2].map(|()| firsts.get(any(random, firsts.len())));
                two.into_iter().flatten().map(|it| &**it).min_by_key(|it| it.tape.len())
            })
            .or(self.samples.first())
    }
}

/// Its memory, in values.
fn weight(parent: &Parent) -> usize {
    parent.tape.len() + parent.compared.len() + 2 * parent.tape.columns.len()
}

fn leads(grammar: &Grammar, parent: &Arc<Parent>) -> impl Iterator<Item = Lead> {
    let Tape { columns, strings } = &parent.tape;
    // Small steps are common among changes anyway, and so are a loop's counters among comparisons.
    let pairs = parent.compared.iter().filter(|[a, b]| a.abs_diff(*b) > 1);
    pairs.flat_map(|&[a, b]| [[a, b], [b, a]]).filter_map(move |[seen, wanted]| {
        let slots = grammar.measured_slots();
        let number =
            slots.filter(|&it| grammar.slots[it].range.contains(wanted.into())).find_map(|slot| {
                Some(Compared::Number(
                    slot,
                    columns[slot].iter().position(|&it| it == seen.into())?,
                ))
            });
        let character = strings.iter().enumerate().find_map(|(field, text)| {
            Some(Compared::Character(field, text.iter().position(|&it| seen == i64::from(it))?))
        });
        Some(Lead { parent: parent.clone(), place: character.or(number)?, wanted })
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::compact_task;

    #[test]
    fn a_lead_changes_only_a_named_value_and_within_its_range() {
        let grammar =
            &compact_task("p n", "100 <= p <= 200; decimals(p) <= 6; 1 <= n <= 50", "").grammar;
        let tape = Tape::read(grammar, b"100.25 7\n").unwrap();
        let parent =
            Arc::new(Parent { tape, compared: vec![[2, 2_000_000_000], [7, 51], [40, 7]] });
        assert_eq!(Vec::from_iter(leads(grammar, &parent).map(|it| it.wanted)), [40]);
    }
}
