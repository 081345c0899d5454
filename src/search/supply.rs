//! Shares a search's effort among its sources, and gives out no file twice.
//!
//! Effort is counted in tiny runs. A file costs more by its bytes, which are the same on every
//! machine, and by its time only if that is long.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::SearchError;
use super::corpus::Corpus;
use super::dictionary::Dictionary;
use super::feedback::Observation;
use super::mutate::Mutator;
use super::patience::Patience;
use super::sources::{FileSource, ListedCases, ListedFiles, Offer, Origin, RoundFile, Sweep};
use crate::grammar::fingerprint;

/// So many bytes cost about as much as starting the programs.
const BYTES_PER_RUN: u64 = 32 << 10;
/// What a file that the validator refuses costs its source, so that the others get more turns.
const REFUSAL: u64 = 3;
/// After so much effort without a new file, there are taken to be no more.
const MOST_WASTE: u64 = 20_000;
/// The most files that wait for an answer, and the longest that is kept for that.
const MOST_UNANSWERED: (usize, usize) = (20_000, 1 << 10);
/// The most files that are remembered. Later ones may come twice.
const MOST_SEEN: usize = 3 << 20;

/// Which files a search still wants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Demand {
    Any,
    /// Only those that a source must give at least once.
    Sweep,
    None,
}

/// A round's file and what came of it, without a text that is too long to keep.
pub struct Played {
    file: RoundFile,
    key: u64,
    /// The validator has refused the file if there is none.
    seen: Option<Observation>,
}

impl Played {
    pub fn new(mut file: RoundFile, seen: Option<Observation>) -> Self {
        let lacks_answer = seen.as_ref().is_some_and(|it| it.lacks_answer);
        let key = if lacks_answer { key(&file.input) } else { 0 };
        if !seen.as_ref().is_some_and(|it| Corpus::may_keep(&file.input, it)) {
            file.input = Vec::new();
        }
        Self { file, key, seen }
    }
}

struct Share<'a> {
    source: Box<dyn FileSource + 'a>,
    /// Its part of the effort. One of 0 goes before all others.
    weight: u64,
    spent: u64,
    has_ended: bool,
}

pub struct Supply<'a> {
    shares: Vec<Share<'a>>,
    corpus: Corpus<'a>,
    seen: HashSet<u64>,
    /// The files that were given up too soon, each with its text if that is short.
    unanswered: BTreeMap<u64, Option<Vec<u8>>>,
    /// The effort since the last new file.
    waste: u64,
    /// Whether every legal file has been given out.
    pub is_exhaustive: bool,
    /// Whether measured time has had a say in the files.
    pub is_steered: bool,
}

impl<'a> Supply<'a> {
    pub fn new(corpus: Corpus<'a>) -> Self {
        let (shares, seen, unanswered) = Default::default();
        Self { shares, corpus, seen, unanswered, waste: 0, is_exhaustive: false, is_steered: false }
    }

    pub fn add(&mut self, weight: u64, source: impl FileSource + 'a) {
        self.shares.push(Share { source: Box::new(source), weight, spent: 0, has_ended: false });
    }

    /// Adds the files that are drawn at each size, listed, and changed.
    pub fn add_usual(&mut self, sweep: &'a Sweep<'a>, dictionary: &Dictionary, may_fail: bool) {
        let grammar = &sweep.task.grammar;
        for (weight, recipes) in [(4, sweep.short()), (2, sweep.middle()), (4, sweep.long())] {
            self.add(weight, recipes.optional(may_fail));
        }
        self.add(3, ListedFiles::new(grammar));
        ListedCases::new(grammar).into_iter().for_each(|it| self.add(1, it));
        self.add(6, Mutator::new(grammar, dictionary, sweep.seed));
    }

    /// Takes a legal file that has been run already, as one to vary.
    pub fn add_sample(&mut self, input: &[u8]) {
        self.seen.insert(key(input));
        self.corpus.add_sample(input);
    }

    /// Whether each source has given all that it must.
    pub fn is_swept(&self) -> bool {
        self.is_exhaustive || self.shares.iter().all(|it| it.has_ended || it.source.is_swept())
    }

    pub fn next(
        &mut self,
        round: u64,
        demand: &dyn Fn() -> Demand,
    ) -> Option<Result<RoundFile, SearchError>> {
        while !self.is_exhaustive && self.waste < MOST_WASTE {
            let (demand, shares) = (demand(), self.shares.iter_mut().enumerate());
            self.is_steered |= demand == Demand::Sweep;
            let is_wanted = |share: &Share<'_>| match demand {
                Demand::Any => true,
                Demand::Sweep => !share.source.is_swept(),
                Demand::None => false,
            };
            let (index, share) =
                shares
                    .filter(|(_, share)| !share.has_ended && is_wanted(share))
                    .min_by_key(|(_, share)| (share.spent << 8).checked_div(share.weight))?;
            let offer = match share.source.next(&self.corpus) {
                Ok(offer) => offer,
                Err(error) => return Some(Err(error)),
            };
            let delay = share.source.take_delay();
            let bytes = if let Offer::File(file) = &offer { file.input.len() as u64 } else { 0 };
            let cost = 1 + bytes / BYTES_PER_RUN + delay;
            (share.spent, self.waste) = (share.spent + cost, self.waste + cost + bytes / 1024);
            self.is_steered |= delay > 0;
            match offer {
                Offer::File(file) if is_new(&mut self.seen, &file.input) => {
                    self.waste = 0;
                    let is_traced = self.corpus.wants_trace(round, &file);
                    return Some(Ok(RoundFile { share: index, is_traced, ..file }));
                }
                Offer::File(file)
                    if file.patience == Patience::Long
                        && self.unanswered.remove(&key(&file.input)).is_some() =>
                {
                    return Some(Ok(RoundFile { share: index, origin: Origin::Again, ..file }));
                }
                // A process has been started for it.
                Offer::File(RoundFile { origin: Origin::Generator(_), .. }) => self.waste += 20,
                Offer::File(_) | Offer::Nothing => {}
                Offer::End => share.has_ended = true,
                Offer::AllGiven => self.is_exhaustive = true,
            }
        }
        let wants_proof = self.is_exhaustive && demand() == Demand::Any;
        let (_, input) = wants_proof.then(|| self.unanswered.pop_first())??;
        Some(Ok(RoundFile::new(input?, Origin::Again, Patience::Last)))
    }

    pub fn learn(&mut self, round: u64, Played { file, key, seen }: Played) {
        let spent = &mut self.shares[file.share].spent;
        let Some(seen) = seen else { return *spent += REFUSAL };
        *spent += seen.delay;
        self.is_steered |= seen.is_timed();
        match file.patience {
            _ if !seen.lacks_answer => {}
            // There will be no proof.
            Patience::Last => self.unanswered.clear(),
            _ if self.unanswered.len() == MOST_UNANSWERED.0 => {}
            _ => {
                let text =
                    Some(&file.input).filter(|it| (1..=MOST_UNANSWERED.1).contains(&it.len()));
                self.unanswered.insert(key, text.cloned());
            }
        }
        self.corpus.add(round, &file.input, seen);
    }
}

fn key(input: &[u8]) -> u64 {
    fingerprint(input) as u64
}

fn is_new(seen: &mut HashSet<u64>, input: &[u8]) -> bool {
    if seen.len() < MOST_SEEN { seen.insert(key(input)) } else { !seen.contains(&key(input)) }
}
