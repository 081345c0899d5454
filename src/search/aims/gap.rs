//! Draws files that are aimed at one gap in the data, and so tells whether any legal file closes it.
//!
//! A gap is given up only if neither the aimed files nor a broad set of others come any nearer to it
//! than the data does. Where it is the user's validator that refuses them, the gap itself must be
//! the cause: either there are no more such files, or it takes ones that are drawn alike without it.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::time::{Duration, Instant};

use crate::coverage::{Gap, Reached, Targets};
use crate::generate::{Generator, Profile, Scale};
use crate::grammar::{Int, Relation, Test, fingerprint};
use crate::referee::RefereeError;
use crate::search::sources::{FILES_AT_BOUNDS, file_at_bounds, legal_file};
use crate::search::{Evaluator, SearchError};

/// How many different files the validator is asked about, and how many draws there are for each.
const FILES: usize = 32;
const DRAWS: usize = 8;
/// The most values between the data's own and a bound that the validator is asked about one by one.
const MOST_VALUES: u128 = 100;
/// How often a file is bettered that only comes nearer to a bound.
const APPROACHES: usize = 40;

const SMALL: Scale = Scale { length: 5, ..Scale::FULL };
const WAYS: [(Profile, Scale); 4] = [
    (Profile::Uniform, SMALL),
    (Profile::Edges, SMALL),
    (Profile::Log, SMALL),
    (Profile::Edges, Scale { length: 40, ..Scale::FULL }),
];

pub enum Sought {
    /// A legal file that comes nearer than the data.
    File(Vec<u8>),
    Unreachable,
    Unknown,
}

/// An input, and what the data has with it.
type Nearer = (Vec<u8>, Reached);

/// What became of the files that had what they were drawn for.
#[derive(Default)]
struct Drawn {
    legal: Vec<Vec<u8>>,
    refused: usize,
    /// Whether the generator gave up, which is less than a proof that there is no such file.
    has_failed: bool,
}

impl Drawn {
    /// Whether the draws ran out of different files before there were enough to judge by.
    fn is_all(&self, wanted: usize) -> bool {
        self.legal.len() + self.refused < wanted
    }

    fn is_often_legal(&self) -> bool {
        !self.legal.is_empty() && self.refused <= 3 * self.legal.len()
    }
}

pub struct Seeker<'a> {
    evaluator: &'a Evaluator<'a>,
    targets: &'a Targets<'a>,
    /// What each of the broad set of files has, unless one cannot be drawn.
    broad: OnceCell<Option<Vec<Reached>>>,
    start: Instant,
    time: Duration,
}

impl<'a> Seeker<'a> {
    pub fn new(evaluator: &'a Evaluator<'a>, targets: &'a Targets<'a>) -> Self {
        Self {
            evaluator,
            targets,
            broad: OnceCell::new(),
            start: Instant::now(),
            time: Duration::MAX,
        }
    }

    /// After this `time` it draws nothing more, and so knows no more.
    pub fn within(self, time: Duration) -> Self {
        Self { time, ..self }
    }

    /// Whether it is still in the first of so many `parts` of its time.
    fn has_time(&self, parts: u32) -> bool {
        self.start.elapsed() < self.time / parts
    }

    /// Offers files that close the gaps in `seen`: first those that close many at once, and then one
    /// aimed at each that is left. `keep` says whether it could use one.
    ///
    /// Returns the gaps that stay open though a legal file might close them.
    pub fn close_gaps<E: From<SearchError> + From<RefereeError>>(
        &self,
        mut seen: Reached,
        mut given_up: Vec<String>,
        mut keep: impl FnMut(Vec<u8>) -> Result<bool, E>,
    ) -> Result<Vec<String>, E> {
        let (targets, grammar) = (self.targets, &self.evaluator.referee.task.grammar);
        let open = |seen: &Reached, given_up: &[String]| {
            Vec::from_iter(
                targets.gaps(seen).into_iter().filter(|&it| !given_up.contains(&targets.name(it))),
            )
        };
        for index in (0..FILES_AT_BOUNDS).take_while(|_| self.has_time(2)) {
            let gaps = open(&seen, &given_up);
            if gaps.is_empty() {
                break;
            }
            let input = file_at_bounds(grammar, index).map_err(SearchError::from)?;
            let reached = targets.reached_by(&input).map_err(RefereeError::from)?;
            if gaps.iter().any(|gap| gap.is_closed_by(&reached)) && keep(input)? {
                seen.add("", reached);
            }
        }
        let mut unsettled = Vec::new();
        while let Some(&gap) = open(&seen, &given_up).first() {
            let (name, (nearest, mut is_settled)) = (targets.name(gap), self.approach(gap, &seen)?);
            if let Some((input, reached)) = nearest {
                match keep(input)? {
                    true => seen = reached,
                    false => is_settled = false,
                }
            }
            unsettled.extend((!is_settled).then(|| name.clone()));
            given_up.push(name);
        }
        Ok(unsettled)
    }

    /// The legal file that comes nearest to closing a gap, and whether it is known that none does better.
    fn approach(
        &self,
        mut gap: Gap,
        seen: &Reached,
    ) -> Result<(Option<Nearer>, bool), RefereeError> {
        let (targets, name, mut nearest) = (self.targets, self.targets.name(gap), None);
        for _ in 0..APPROACHES {
            let input = match self.seek(gap)? {
                Sought::File(input) => input,
                sought => return Ok((nearest, matches!(sought, Sought::Unreachable))),
            };
            let mut reached = seen.clone();
            reached.add("", targets.reached_by(&input)?);
            let rest = targets.gaps(&reached).into_iter().find(|&it| targets.name(it) == name);
            nearest = Some((input, reached));
            let Some(rest) = rest else { return Ok((nearest, true)) };
            gap = rest;
        }
        Ok((nearest, false))
    }

    pub fn seek(&self, gap: Gap) -> Result<Sought, RefereeError> {
        Ok(match self.seek_in_time(gap)? {
            // The draws that it has left out might have closed it.
            Sought::Unreachable if !self.has_time(1) => Sought::Unknown,
            sought => sought,
        })
    }

    fn seek_in_time(&self, gap: Gap) -> Result<Sought, RefereeError> {
        let (targets, grammar) = (self.targets, &self.evaluator.referee.task.grammar);
        let is_nearer = |reached: &Reached| gap.is_narrowed_by(reached);
        let (mut refused, mut is_all, mut has_failed) = (0, true, false);
        for (tests, turn) in targets.aims(gap).iter().zip(0..) {
            // The second aim is only to come nearer, so it goes as far as it can.
            let first = match gap {
                Gap::Bound { is_max: true, .. } if turn > 0 => (Profile::Greatest, Scale::FULL),
                Gap::Bound { .. } if turn > 0 => (Profile::Least, Scale::FULL),
                _ => WAYS[0],
            };
            let mut drawn = self.draw(tests, first, &is_nearer, FILES, 1)?;
            if let Some(file) = drawn.legal.pop() {
                return Ok(Sought::File(file));
            }
            (refused, is_all) = (refused + drawn.refused, is_all && drawn.is_all(FILES));
            has_failed |= drawn.has_failed;
        }
        let is_aimed_refused = refused > 0;

        let reach = |index| {
            let file = self.has_time(1).then(|| file_at_bounds(grammar, index))?;
            self.targets.reached_by(&file.ok()?).ok()
        };
        let Some(broad) = self.broad.get_or_init(|| (0..FILES_AT_BOUNDS).map(reach).collect())
        else {
            return Ok(Sought::Unknown);
        };
        for index in (0..FILES_AT_BOUNDS).filter(|&index| is_nearer(&broad[index])) {
            match file_at_bounds(grammar, index) {
                Ok(file) if self.evaluator.admits(&file)? => return Ok(Sought::File(file)),
                _ => refused += 1,
            }
        }
        match gap {
            // An aim holds for every row, which may be too much to ask where rows must differ.
            _ if refused == 0
                && targets.is_listed(gap)
                && grammar.sums.len() + grammar.collections.len() + grammar.stores.len() > 0 =>
            {
                Ok(Sought::Unknown)
            }
            // A search that gives up shows something only if it does find the data's own value.
            Gap::Bound { slot, nearest: Some(nearest), .. } if refused == 0 && has_failed => {
                let drawn = self.draw(
                    &targets.limit_on(slot, Relation::Equal, nearest),
                    WAYS[0],
                    &|_| true,
                    1,
                    1,
                )?;
                Ok(if drawn.has_failed { Sought::Unknown } else { Sought::Unreachable })
            }
            _ if refused == 0 => Ok(Sought::Unreachable),
            _ if !is_aimed_refused => Ok(Sought::Unknown),
            Gap::Bound { slot, end, nearest: Some(nearest), .. }
                if end.abs_diff(nearest) <= MOST_VALUES =>
            {
                self.try_each_value(slot, end, nearest, &is_nearer)
            }
            Gap::Bound { .. } => Ok(Sought::Unknown),
            _ if is_all => Ok(Sought::Unreachable),
            // A validator may take small files by chance, and no large ones.
            Gap::Variety { .. } => Ok(Sought::Unknown),
            Gap::Goal(_) => self.unreachable_if_often_legal(&[]),
        }
    }

    /// From the bound inward, so that the first legal file is the nearest.
    fn try_each_value(
        &self,
        slot: usize,
        end: Int,
        nearest: Int,
        is_nearer: &dyn Fn(&Reached) -> bool,
    ) -> Result<Sought, RefereeError> {
        let (values, mut is_all) = (end.abs_diff(nearest) as usize, true);
        let files = (4 * FILES / values).clamp(4, FILES);
        for value in (0..values as Int).map(|step| end + step * (nearest - end).signum()) {
            let tests = self.targets.limit_on(slot, Relation::Equal, value);
            let mut drawn = self.draw(&tests, WAYS[0], is_nearer, files, 1)?;
            if let Some(file) = drawn.legal.pop() {
                return Ok(Sought::File(file));
            }
            is_all &= drawn.is_all(files);
        }
        match is_all {
            true => Ok(Sought::Unreachable),
            false => self.unreachable_if_often_legal(&self.targets.limit_on(
                slot,
                Relation::Equal,
                nearest,
            )),
        }
    }

    fn unreachable_if_often_legal(&self, tests: &[(usize, Test)]) -> Result<Sought, RefereeError> {
        let is_cause = self.draw(tests, WAYS[0], &|_| true, FILES, FILES / 4)?.is_often_legal();
        Ok(if is_cause { Sought::Unreachable } else { Sought::Unknown })
    }

    /// Draws under further `tests`, until so many different `files` are wanted, or `enough` are legal too.
    fn draw(
        &self,
        tests: &[(usize, Test)],
        first: (Profile, Scale),
        is_wanted: &dyn Fn(&Reached) -> bool,
        files: usize,
        enough: usize,
    ) -> Result<Drawn, RefereeError> {
        let (mut drawn, mut known, mut misses) = (Drawn::default(), HashSet::new(), 0);
        let Some(grammar) = self.evaluator.referee.task.grammar.narrowed(tests) else {
            return Ok(drawn);
        };
        let ways = [first, (Profile::Greatest, SMALL), (Profile::Least, Scale::FULL)];
        let ways = ways.into_iter().chain(WAYS.into_iter().cycle()).take(DRAWS * files);
        for ((profile, scale), seed) in ways.zip(1..) {
            if drawn.legal.len() >= enough
                || !drawn.is_all(files)
                || misses >= FILES
                || !self.has_time(1)
            {
                break;
            }
            let cases = grammar.slots[grammar.case_count()].range.min.max(1) as u64;
            let Ok(file) = legal_file(&Generator::of(&grammar, profile, scale, seed), Some(cases))
            else {
                // It has searched for seconds.
                drawn.has_failed = true;
                break;
            };
            if !known.insert(fingerprint(&file)) {
                continue;
            } else if !is_wanted(&self.targets.reached_by(&file)?) {
                misses += 1;
            } else if self.evaluator.admits(&file)? {
                drawn.legal.push(file);
            } else {
                drawn.refused += 1;
            }
        }
        Ok(drawn)
    }
}
