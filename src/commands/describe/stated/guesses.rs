//! Guesses from the samples, for just what the statement leaves open.

use super::aspects::{Aspect, orderings, settled_by};
use super::limits::Chooser;
use crate::description::{Claim, Form, Formula, GUESS_MARK, Measure};

/// An upper bound from here on is none: it is that of the value's type.
const UNBOUNDED: i128 = 10i128.pow(37);

impl Chooser<'_> {
    /// `seen` are the limits that the samples alone would give.
    pub fn guess(&mut self, seen: &[Claim<'_>]) {
        // These come first, for with them a limit such as `n*m <= 100` bounds its names.
        let floors = Vec::from_iter(seen.iter().filter_map(|it| self.floor(it)));
        floors.iter().for_each(|it| _ = self.keep(it, GUESS_MARK.into()));
        for claim in seen {
            let guess = match range(claim) {
                Some([least, value, most]) => self.open_sides(least, &value.to_string(), most),
                None => self.is_open(claim).then(|| claim.to_string()),
            };
            guess.iter().for_each(|it| _ = self.keep(it, GUESS_MARK.into()));
        }
    }

    /// 0 or 1, for a value that some stated limit has. Its least in a few samples says little.
    fn floor(&self, claim: &Claim<'_>) -> Option<String> {
        let [least, value, _] = range(claim)?;
        let (Form::Integer(least), Form::Name(name)) = (&least.form, &value.form) else {
            return None;
        };
        let mut words =
            self.lines.iter().flat_map(|it| it.text.split(|it: char| !it.is_alphanumeric()));
        let is_open = !self.settled.contains(&Aspect::Lower(value.to_string()));
        (is_open && words.any(|it| it == *name)).then(|| format!("{} <= {name}", least.min(&1)))
    }

    fn open_sides(&self, least: &Formula<'_>, value: &str, most: &Formula<'_>) -> Option<String> {
        let has_lower = self.settled.contains(&Aspect::Lower(value.into()));
        let has_upper = self.trial.range(value).max < UNBOUNDED
            || (has_lower && self.settled.contains(&Aspect::Upper(value.into())));
        match (has_lower, has_upper) {
            (true, true) => None,
            (true, false) => Some(format!("{value} <= {most}")),
            (false, true) if value.starts_with("len(") => None,
            (false, true) if matches!(least.form, Form::Integer(1..)) => {
                Some(format!("1 <= {value}"))
            }
            (false, true) => Some(format!("{least} <= {value}")),
            (false, false) => Some(format!("{least} <= {value} <= {most}")),
        }
    }

    /// For an alphabet, a list of words, a string's width, decimals or the number of cases.
    fn is_open(&self, claim: &Claim<'_>) -> bool {
        let has_upper = |value: String| self.settled.contains(&Aspect::Upper(value));
        match (claim, orderings(claim).next()) {
            (Claim::Words(names, _), _) => {
                !has_upper(format!("len({})", names[0]))
                    || !self.settled.contains(&Aspect::Alphabet(names[0].to_string()))
            }
            (_, Some((value, _, most))) => match (&value.form, &most.form) {
                // Only this keeps an integer past 64 bits readable, unless its range is stated.
                (Form::Measure(Measure::Decimals, name), Form::Integer(0)) => {
                    !has_upper(name.to_string())
                }
                _ => !has_upper(value.to_string()),
            },
            _ => settled_by(claim).iter().any(|it| !self.settled.contains(it)),
        }
    }
}

/// The three parts of `least <= value <= most`.
fn range<'c, 'a>(claim: &'c Claim<'a>) -> Option<[&'c Formula<'a>; 3]> {
    matches!(claim, Claim::Chain(..)).then(|| claim.formulas().try_into().ok())?
}
