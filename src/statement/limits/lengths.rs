//! The exact lengths of strings. Bounds on them are read with other bounds.

use super::{LimitReader, is_conditional};
use crate::statement::language::Formula;
use crate::statement::pattern::pattern;

impl LimitReader<'_> {
    pub fn lengths(&mut self) {
        for value in self.introduced().into_iter().filter(|&it| self.values[it].is_joined) {
            if let Some(length) =
                self.mentions[value].length.as_ref().and_then(|it| self.bind_one(it))
            {
                self.add(
                    &Formula::text(self.measure(value)).then(" == ", length),
                    0..self.sentence.tokens.len(),
                );
            }
        }
        let phrases = pattern!(concat!(
            r"\b(?:(?:of|with|has|have|having) (?:the |a )?(?:same |equal )?(?:length|size) (?:of |exactly |equal to )*(@amount)",
            r"|length (?:of (?:\w+ ){1,3})?(?:is|equals) (?:exactly |equal to )?(@amount)",
            r"|(?:of|contains?|containing|has|with|is a|is|are|exactly) (@amount) (?:@quality )*(?:characters?|letters?|digits?|symbols?)\b)",
        ));
        for found in phrases.captures_iter(self.shape) {
            let (range, (_, [amount])) = (found.get_match().range(), found.extract());
            let is_partial =
                pattern!(r"^ (?:or (?:less|fewer|more|K)|to |after|[QK]\d+ (?:$|[.]|, the|in ))")
                    .is_match(&self.shape[range.end..]);
            let subject = self.subject(range.start, |it| self.values[it].is_text());
            let length = self.sentence.amount(amount).and_then(|it| self.bind_one(&it));
            let Some(length) =
                length.filter(|_| !is_partial && !is_conditional(&self.shape[..range.start]))
            else {
                continue;
            };
            // `Two letters a and b` are one each.
            let listed = pattern!("^ @names")
                .find(&self.shape[range.end..])
                .map_or(Vec::new(), |it| self.named(it.as_str()));
            for value in
                subject.values.into_iter().filter(|it| listed.len() < 2 || !listed.contains(it))
            {
                let text = Formula::text(self.measure(value)).then(" == ", length.clone());
                self.add(&text, self.tokens(range.clone())).is_doubtful |= subject.is_inferred;
            }
        }
        let single = pattern!(
            r"(@names) (?:is|are) (?:an? |one of (?:the )?)(?:@quality )*(?:letter|character)|\b(?:a|one) (?:@quality )*(?:letter|character) (N\d+)"
        );
        for found in single.captures_iter(self.shape) {
            let is_within = pattern!(r"\b(?:of|in) (?:\w+ )?$")
                .is_match(&self.shape[..found.get_match().start()]);
            let values = self.named(found.extract::<1>().1[0]).into_iter().filter(|&it| {
                self.values[it].is_text() && !self.values[it].is_joined && !is_within
            });
            for value in Vec::from_iter(values) {
                self.add(
                    &Formula::text(format!("{} == 1", self.measure(value))),
                    self.tokens(found.get_match().range()),
                )
                .is_fallback = true;
            }
        }
        if let Some(found) = pattern!(r"\b(?:non ?empty|not empty)\b").find(self.shape) {
            for value in self.subject(found.end(), |it| self.values[it].is_text()).values {
                self.add(
                    &Formula::text(format!("1 <= {}", self.measure(value))),
                    self.tokens(found.range()),
                )
                .is_fallback = true;
            }
        }
    }
}
