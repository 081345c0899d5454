//! Which wrong programs are worth running on the next file.

use crate::search::candidate::Mark;
use crate::task::Random;

/// A mutant runs on every file that affects it until it has been killed so often, or tried so often
/// for each kill. Its chance then falls: an easy one tells little, and one that lives on may be right.
const ENOUGH_KILLS: u64 = 8;
const ENOUGH_TRIES: u64 = 40;
/// One that loops costs as much as dozens of others.
const MOST_TIMEOUTS: u64 = 2;

#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub tries: u64,
    pub kills: u64,
    pub timeouts: u64,
}

impl Tally {
    pub fn add(&mut self, mark: Mark) {
        self.tries += u64::from(mark.has_run());
        self.kills += u64::from(mark.is_kill());
        self.timeouts += u64::from(matches!(mark, Mark::Failed(it) if it.is_timeout()));
    }

    pub fn is_costly(self) -> bool {
        self.timeouts >= MOST_TIMEOUTS
    }

    /// Whether nearly all files that affect it kill it, so that a further run would tell nothing new.
    pub fn is_easy(self) -> bool {
        self.kills >= ENOUGH_KILLS && 10 * self.kills >= 9 * self.tries
    }

    /// `is_novel` says that no earlier file has affected just the same mutants.
    pub fn is_due(self, is_novel: bool, random: &mut Random) -> bool {
        let is_drawn = |enough: u64, count: u64, random: &mut Random| {
            random.below(count.max(1).pow(2)) < enough.pow(2)
        };
        let tries = if is_novel { 4 * ENOUGH_TRIES } else { ENOUGH_TRIES };
        !self.is_costly()
            && is_drawn(ENOUGH_KILLS, self.kills, random)
            && is_drawn(tries * (1 + 2 * self.kills), self.tries, random)
    }
}
