//! Input files from a profile and a seed.
//!
//! Every case, or for a built-in profile every block of a fixed size, has a random stream of its
//! own, so the bytes do not depend on how many threads make them.
//!
//! A described case is drawn a name at a time (`order`, `plan`, `column_rows`). A profile says what it would
//! like (`shapes`, `graphs`, `candidates`), the limits narrow that to what is legal (`numbers`, `sum_budget`,
//! `search`, `strings`), and the validator has the last word (`described`, `retry`).

mod candidates;
mod column_rows;
mod constraints;
mod described;
mod draw;
mod earlier;
mod edge_candidates;
mod file;
mod frozen;
mod graphs;
mod hard;
mod matching;
mod numbers;
mod order;
mod plan;
mod polygons;
mod retry;
mod rising;
mod search;
mod shapes;
mod sizes;
mod strings;
mod sum_budget;
#[cfg(test)]
mod tests;
mod totals;

pub use file::{File, GenerateError};
pub use hard::HardInputs;
pub use retry::Unmet;
pub use shapes::Profile;
pub use sizes::{Scale, Sizes};

use crate::grammar::{Ending, Grammar, Int, Interval, Role, Rule};
use crate::pipeline::Options;
use crate::task::{Random, Task};
use crate::text::lexer::MAX_NUMBER;
use crate::text::quote::{brief, visible};
use described::Described;
use frozen::Frozen;

const PROFILES: [&str; 4] = ["uniform", "log", "edges", "max"];
/// The most cases in a file whose limits give no number.
const USUAL_CASES: Int = 100;
/// With no amount, a file has no more cases than fill this.
const USUAL_BYTES: u64 = 64 << 20;

/// How much to write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Amount {
    /// One legal file.
    Legal,
    Cases(u64),
    Bytes(u64),
}

/// All that decides a stream of cases.
#[derive(Debug)]
pub struct Generator<'a> {
    pub grammar: &'a Grammar,
    frozen: Option<Frozen>,
    /// Within all limits, and with the count and the totals free.
    legal: Described<'a>,
    free: Described<'a>,
}

impl<'a> Generator<'a> {
    /// # Errors
    ///
    /// The task has no such profile.
    pub fn new(task: &'a Task, name: &str, seed: u64) -> Result<Self, Unmet> {
        let own = task.built_in.map_or(&[][..], |problem| problem.profiles);
        let width = task.game.as_ref().and_then(|(_, answer)| answer.arguments.width());
        let frozen =
            own.iter().find(|it| it.name == name).map(|profile| Frozen { profile, width, seed });
        let profile = match name {
            "log" => Profile::Log,
            "edges" => Profile::Edges,
            "max" if seed == 1 => Profile::Greatest,
            "max" => Profile::Large(None),
            _ if name == "uniform" || frozen.is_some() => Profile::Uniform,
            _ => {
                let names: Vec<&str> = if own.is_empty() {
                    PROFILES.into()
                } else {
                    own.iter().map(|it| it.name).collect()
                };
                let (task, asked) = (visible(task.name.as_bytes()), brief(name.as_bytes()));
                return Err(Unmet(format!(
                    "{task} has no profile {asked}; it has {}",
                    names.join(", ")
                )));
            }
        };
        Ok(Self { frozen, ..Self::of(&task.grammar, profile, Scale::FULL, seed) })
    }

    /// Draws the smallest values and the fewest cases.
    pub fn least(grammar: &'a Grammar) -> Self {
        Self::of(grammar, Profile::Least, Scale::FULL, 0)
    }

    /// Draws within `scale`, where the limits allow that.
    pub fn of(grammar: &'a Grammar, profile: Profile, scale: Scale, seed: u64) -> Self {
        let [legal, free] =
            [false, true].map(|any_count| Described::new(grammar, any_count, profile, scale, seed));
        Self { grammar, frozen: None, legal, free }
    }

    /// The numbers of cases that the limits allow.
    pub fn counts(&self) -> Interval {
        counts(self.grammar)
    }

    /// Draws a header, and works out how many cases make up `amount`.
    pub fn file(&'a self, amount: Amount, options: &Options) -> Result<File<'a>, GenerateError> {
        let is_single = matches!(self.grammar.ending, Ending::Single);
        if is_single && !matches!(amount, Amount::Legal | Amount::Cases(1)) {
            let cause = "the description has no \"cases\" line, so a file is one case";
            return Err(Unmet(format!("{cause}; leave out --cases and --size")).into());
        }
        let cases = match (amount, self.frozen) {
            (Amount::Cases(cases), _) => cases,
            (Amount::Legal, Some(_)) => self.usual_counts().max as u64,
            (Amount::Legal, None) => return Ok(self.legal_file()?),
            (Amount::Bytes(size), Some(frozen)) => {
                frozen.cases_for_size(size, self.grammar).min(MAX_NUMBER)
            }
            (Amount::Bytes(size), None) => self.cases_for_size(size, options)?,
        };
        let is_allowed = self.counts().contains(cases.into());
        if let Some(frozen) = self.frozen {
            return Ok(File::frozen(self.grammar, frozen, cases, is_allowed));
        }
        // A size is met with cases that owe nothing to the totals.
        let may_be_legal =
            is_allowed && (amount == Amount::Cases(cases) || !self.legal.is_serial());
        Ok(match may_be_legal.then(|| self.legal.header(|_, _| cases)) {
            Some(Ok(header)) => File::described(&self.legal, header, true)?,
            _ => File::described(&self.free, self.free.header(|_, _| cases)?, false)?,
        })
    }

    fn cases_for_size(&'a self, size: u64, options: &Options) -> Result<u64, GenerateError> {
        let count = self.grammar.case_count();
        let ties_count = |rule: &Rule| {
            !rule.is_about_count && rule.role != Role::Implied && rule.test.slots().contains(&count)
        };
        let first = File::cases_for_size(&self.free, self.counts().clamp(1) as u64, size, options)?;
        match self.grammar.rules.iter().any(ties_count) {
            true => File::cases_for_size(&self.free, first, size, options),
            false => Ok(first),
        }
    }

    /// A limit for whose sake some case has had to leave the `max` profile, if any has.
    pub fn limit_on_max(&self) -> Option<&str> {
        [&self.legal, &self.free]
            .into_iter()
            .filter(|it| it.profile.is_max())
            .find_map(|it| it.obstacle.get().map(String::as_str))
    }

    fn usual_counts(&self) -> Interval {
        let counts = self.counts();
        let is_limited = self.grammar.slots[self.grammar.case_count()].range.is_bounded();
        let most = if is_limited { counts.max } else { counts.clamp(USUAL_CASES) };
        Interval::new(counts.clamp(1), most)
    }

    fn legal_file(&'a self) -> Result<File<'a>, Unmet> {
        let counts = self.usual_counts();
        let header = self.legal.header(|random, tries| self.choose_count(counts, random, tries))?;
        let file = File::described(&self.legal, header, true)?;
        let Some(bytes) = file.bytes().filter(|&bytes| bytes > USUAL_BYTES) else {
            return Ok(file);
        };
        let most = counts.clamp(Int::from(file.cases) * Int::from(USUAL_BYTES) / Int::from(bytes));
        let fewer = |random: &mut Random, tries| match tries {
            0 => most as u64,
            _ => self.choose_count(Interval::new(counts.min, most), random, tries),
        };
        File::described(&self.legal, self.legal.header(fewer)?, true)
    }

    /// Under `max`, seeds take turns: the largest cases, the most cases, and something between.
    fn choose_count(&self, counts: Interval, random: &mut Random, tries: u64) -> u64 {
        let Described { profile, seed, plan, .. } = &self.legal;
        let fewest = counts.clamp(plan.largest_cases().unwrap_or(counts.max));
        let count = match (profile.is_max(), seed % 3) {
            _ if tries > 1 => Profile::Edges.draw(random, counts, false),
            (true, 1) => fewest,
            (true, 0) => shapes::log_uniform(random, Interval::new(fewest, counts.max)),
            _ if *profile == Profile::Sparse => {
                shapes::log_uniform(random, Interval::new(fewest, counts.max))
            }
            // Where cases take nothing from each other, more of them reach more edges.
            _ if *profile == Profile::Edges
                && (plan.totals.is_empty() || random.one_in(3))
                && !random.one_in(8) =>
            {
                counts.max
            }
            _ => profile.draw(random, counts, true),
        };
        count as u64
    }
}

pub fn counts(grammar: &Grammar) -> Interval {
    match grammar.ending {
        Ending::Single => Interval::only(1),
        _ => {
            grammar.slots[grammar.case_count()].range.intersect(Interval::new(0, MAX_NUMBER.into()))
        }
    }
}
