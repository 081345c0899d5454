//! Promises such as `at most 10 cases have n > 1000`.

use std::ops::Range;

use regex::Captures;

use super::LimitReader;
use crate::statement::language::{Formula, Token};
use crate::statement::pattern::pattern;

fn phrase() -> &'static regex::Regex {
    pattern!(
        r"\b(?:at most|no more than|up to) (@amount) (?:of the )?@cases (?:that |which |in which |will |can |may )*(?:have |has |with |where |satisfy )?(R\d+)"
    )
}

impl LimitReader<'_> {
    /// Reads them, and says which tokens they are.
    pub fn rare_cases(&mut self) -> Option<Range<usize>> {
        let mut taken = None::<Range<usize>>;
        for found in phrase().captures_iter(self.shape) {
            let tokens = self.tokens(found.get_match().range());
            match self.count_of_large(&found) {
                Some(text) => _ = self.add(&text, tokens.clone()),
                None => self.has_missed = true,
            }
            taken = Some(taken.map_or(tokens.start, |it| it.start)..tokens.end);
        }
        taken
    }

    /// Whether one of them starts here in the shape.
    pub fn is_about_rare_cases(&self, at: usize) -> bool {
        phrase().find_at(self.shape, at).is_some_and(|it| it.start() == at)
    }

    /// Division rounds down, so a case adds 1 just where it is large.
    fn count_of_large(&self, found: &Captures<'_>) -> Option<Formula> {
        let Token::Chain(chain, true) = self.sentence.token(&found[2])? else { return None };
        let [value, bound] = <[_; 2]>::try_from(Vec::from_iter(chain.formulas())).ok()?;
        let value = self.find(value.symbol()?).pop().filter(|&it| !self.values[it].is_many())?;
        let least = match (&chain.relations[0][..], bound.count()) {
            (">", Some(bound)) => Formula::text(bound.checked_add(1)?),
            (">", None) => bound.clone().then("+", Formula::text(1)).within("("),
            (">=", _) => bound.clone().within("("),
            _ => return None,
        };
        let share = Formula::text(self.measure(value)).then("/", least).within("min(1, ");
        let most = self.sentence.amount(&found[1])?;
        (bound.is_constant() && most.is_constant())
            .then(|| share.within("total(").then(" <= ", most))
    }
}
