//! Small files that the user's validator has taken, from which to derive more.

use super::mutate::Mutator;
use super::run::RoundFile;
use crate::grammar::Grammar;
use crate::tape::Tape;
use crate::task::Random;

const MOST_FILES: usize = 256;
const MOST_BYTES: usize = 2 << 10;

pub struct Corpus<'a> {
    grammar: &'a Grammar,
    mutator: Mutator<'a>,
    /// Each with its [origin](RoundFile::origin). The newest replaces the oldest.
    tapes: Vec<(u64, Tape)>,
    added: usize,
    /// How many more of the drawn files were refused than taken.
    excess_refusals: i64,
}

impl<'a> Corpus<'a> {
    pub fn new(grammar: &'a Grammar) -> Self {
        let mutator = Mutator::new(grammar);
        Self { grammar, mutator, tapes: Vec::new(), added: 0, excess_refusals: 0 }
    }

    pub fn fits(input: &[u8]) -> bool {
        input.len() <= MOST_BYTES
    }

    /// Whether most drawn files are refused. A small change to a legal one then has a better chance.
    pub fn is_needed(&self) -> bool {
        self.excess_refusals > 0
    }

    pub fn add(&mut self, file: &RoundFile, is_legal: bool) {
        if !file.is_mutant {
            self.excess_refusals += if is_legal { -1 } else { 1 };
        }
        let is_usable = is_legal && !file.input.is_empty();
        let Some(tape) = is_usable.then(|| Tape::read(self.grammar, &file.input)).flatten() else {
            return;
        };
        if self.tapes.iter().all(|it| it.1 != tape) {
            match self.tapes.get_mut(self.added % MOST_FILES) {
                Some(oldest) => *oldest = (file.origin, tape),
                None => self.tapes.push((file.origin, tape)),
            }
            self.added += 1;
        }
    }

    pub fn mutant(&self, mut random: Random) -> Option<RoundFile> {
        let tapes = Some(&self.tapes[..]).filter(|it| !it.is_empty())?;
        let [(origin, parent), (_, other)] = [(); 2].map(|()| random.pick(tapes));
        let input = self.mutator.mutant([parent, other], &mut random)?;
        Some(RoundFile { origin: *origin, is_mutant: true, input })
    }
}
