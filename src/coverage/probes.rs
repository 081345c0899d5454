//! Puts every case to the probes: which classes are there, and which mistakes are exposed.
//!
//! Workers only flag suspects. Slow models then run in file order, so that the result does not
//! depend on how the work was shared.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::case_counts::{CaseCounts, Outcomes};
use super::{Reached, Witnessed};
use crate::compare::Expected;
use crate::cpu::Cpu;
use crate::task::{ArgumentRanges, Case, Consecutive, Probe, Seen, Solvable, Trial};

/// The suspects in one file that a slow model is tried on. No legal file with a case limit has more.
const SAMPLE: usize = 1_000;

/// The probes of a problem, classes first. Workers share it.
pub struct Probes {
    pub ranges: ArgumentRanges,
    probes: Vec<Probe>,
    classes: usize,
    /// Whether each still needs suspects from the current file.
    is_open: Vec<AtomicBool>,
}

/// What a worker saw in one chunk.
pub struct Sighting {
    counts: CaseCounts,
    /// For each probe, the indexes of the first flagged cases. The chunk's first case is not tried.
    suspects: Vec<Vec<usize>>,
}

impl Probes {
    pub fn new(solvable: &Solvable<'_>) -> Self {
        let problem = solvable.task.built_in;
        let mut probes = problem.map_or(Vec::new(), |problem| (problem.classes)());
        let classes = probes.len();
        probes.extend(problem.into_iter().flat_map(|problem| (problem.mistakes)()));
        let is_open = probes.iter().map(|_| AtomicBool::new(true)).collect();
        Self { ranges: solvable.ranges(), probes, classes, is_open }
    }

    pub fn look(&self, right: &Expected) -> Sighting {
        let (cpu, answered) = (Cpu::detect(), answered(right));
        let suspects = |(probe, is_open): (&Probe, &AtomicBool)| {
            if !is_open.load(Relaxed) || !(probe.flags_any)(cpu, &answered) {
                return Vec::new();
            }
            let flagged = answered.seen().enumerate().filter(|(_, seen)| self.flags(probe, seen));
            flagged.map(|(index, _)| index).take(SAMPLE + 1).collect()
        };
        Sighting {
            counts: CaseCounts::of_legal(cpu, &self.ranges, &answered.cases, answered.answers),
            suspects: self.probes.iter().zip(&self.is_open).map(suspects).collect(),
        }
    }

    /// It would be unfair to fail a solution on a case outside the limits.
    fn flags(&self, probe: &Probe, seen: &Seen<'_>) -> bool {
        (probe.flags)(seen) && self.ranges.admits(seen.case) && self.ranges.admits(seen.previous)
    }
}

fn answered(right: &Expected) -> Consecutive<'_> {
    Consecutive { first_number: right.first_case, cases: right.cases(), answers: &right.answers }
}

#[derive(Clone, Debug, Default)]
struct Record {
    witness: Option<(String, u64)>,
    is_sampled: bool,
    /// In the current file.
    tries: usize,
    steps: u64,
}

/// The sum of the sightings, taken in order.
#[derive(Clone)]
pub struct Witnesses<'a> {
    pub probes: &'a Probes,
    pub outcomes: Outcomes,
    records: Vec<Record>,
    file: String,
    /// The latest case of the current file, with its answer.
    latest: Option<(Case, u64)>,
}

impl<'a> Witnesses<'a> {
    pub fn new(probes: &'a Probes) -> Self {
        let records = vec![Record::default(); probes.probes.len()];
        Self { probes, outcomes: Outcomes::default(), records, file: String::new(), latest: None }
    }

    pub fn start_file(&mut self, file: String) {
        (self.file, self.latest) = (file, None);
        for (record, is_open) in self.records.iter_mut().zip(&self.probes.is_open) {
            (record.tries, record.steps) = (0, 0);
            is_open.store(record.witness.is_none(), Relaxed);
        }
    }

    pub fn add(&mut self, right: &Expected, sighting: &Sighting, reached: &mut Reached) {
        self.outcomes.add(&sighting.counts.outcomes);
        sighting.counts.add_to(&self.probes.ranges, reached);
        let Some((case, &answer)) = right.cases().zip(&**right.answers).next() else { return };
        let (previous, previous_answer) = self.latest.take().unwrap_or((case.to_vec(), answer));
        let first =
            Seen { number: right.first_case, case, answer, previous: &previous, previous_answer };
        for (index, suspects) in sighting.suspects.iter().enumerate() {
            if self.probes.flags(&self.probes.probes[index], &first) {
                self.try_suspect(index, &first);
            }
            let span = suspects.last().map_or(0, |last| last + 1);
            for (place, seen) in answered(right).seen().take(span).enumerate() {
                if suspects.binary_search(&place).is_ok() {
                    self.try_suspect(index, &seen);
                }
            }
        }
        let mut cases = right.cases();
        cases.split_off(cases.len() - 1);
        self.latest = cases.next().map(Vec::from).zip(right.answers.last().copied());
    }

    fn try_suspect(&mut self, index: usize, seen: &Seen<'_>) {
        let (record, is_open) = (&mut self.records[index], &self.probes.is_open[index]);
        if !is_open.load(Relaxed) {
            return;
        }
        record.tries += 1;
        let is_exposed = match self.probes.probes[index].trial {
            Trial::Flagged => true,
            _ if record.tries > SAMPLE => {
                record.is_sampled = true;
                return is_open.store(false, Relaxed);
            }
            Trial::Answers(model) => model(seen) != seen.answer,
            Trial::Steps(steps) => {
                record.steps += steps(seen.case);
                record.steps > Trial::STEP_LIMIT
            }
        };
        if is_exposed {
            record.witness = Some((self.file.clone(), seen.number));
            is_open.store(false, Relaxed);
        }
    }

    /// The classes, and the mistakes.
    pub fn classes_and_mistakes(&self) -> (Vec<Witnessed>, Vec<Witnessed>) {
        let witnessed = |(probe, record): (&Probe, Record)| {
            let sampled = record.is_sampled && record.witness.is_none();
            let (file, case) = record.witness.unzip();
            Witnessed { name: probe.name.into(), about: probe.about.into(), file, case, sampled }
        };
        let mut classes: Vec<_> =
            self.probes.probes.iter().zip(self.records.clone()).map(witnessed).collect();
        let mistakes = classes.split_off(self.probes.classes);
        (classes, mistakes)
    }
}
