//! Ranges in words, such as `between 1 and 100`, `does not exceed 10^5` and `positive`.

use std::ops::Range;

use regex::Captures;

use super::{LimitReader, is_conditional, is_partial};
use crate::statement::language::{Formula, Piece, Token};
use crate::statement::outline::{ValueId, ValueType};
use crate::statement::pattern::pattern;
use crate::statement::sections::Part;

/// What some words put a bound on.
#[derive(Clone)]
struct Bounded {
    formulas: Vec<Formula>,
    values: Vec<ValueId>,
    is_inferred: bool,
}

fn phrases() -> &'static regex::Regex {
    pattern!(concat!(
        r"(?:(?:between|from|within|(?:range|interval) (?:of |from |between )?(?:\[ )?|\b(?:in|within) \[|(?<round>(?:range|interval|\bin) \()) ?(?<from>@amount) (?:\( (?<start>inclusive|exclusive) \) )?(?:and|to|through|[,;]|\.\.\.) (?<to>@amount)(?: \])?",
        r"|(?:(?<most><=|\b(?:neither|none) of \w+ exceeds?|at most|up to|maximum of|(?:less|smaller|fewer) than or equals? to|less or equal (?:to|than)|equal to or (?:less|smaller) than",
        r"|\b(?:no|not|never|doesnot|donot|wonot|cannot|nor) (?:\w+ ){0,2}?(?:exceed\w*|(?:more|greater|larger|longer|bigger|higher) than))",
        r"|(?<exact>\b(?:is|be) (?:equal to|exactly)|\bequals)",
        r"|(?<least>>=|at least|(?:greater|more|larger) than or equals? to|equal to or (?:greater|more) than",
        r"|\b(?:no|not|never|doesnot|donot|wonot|cannot) (?:\w+ ){0,2}?(?:less|fewer|smaller|shorter) than)",
        r"|(?<below>(?:less|smaller|fewer|shorter) than|below)|(?<above>(?:greater|larger|more) than)) (?:the )?(?<bound>@amount)",
        r"|\b(?<limit>@amount) or (?<side>less|fewer|more)\b|\b(?:contains|of) (?<from2>K\d+) to (?<to2>K\d+))",
    ))
}

impl LimitReader<'_> {
    pub fn bounds(&mut self) {
        let (mut start, mut previous) = (0, None::<Bounded>);
        for found in phrases().captures_iter(self.shape) {
            let range = found.get_match().range();
            let (lead, after) = (&self.shape[start..range.start], &self.shape[range.end..]);
            let is_a_story = pattern!(r"\b(?:numbered|indexed|labell?ed|enumerated|edges?|roads?|paths?|connect\w*|directed|goes|distance|flights?|moves?|order)\b").is_match(lead);
            let is_span = found.name("from").is_some();
            let amount = |name| found.name(name).and_then(|it| self.sentence.amount(it.as_str()));
            // Of anything but a sum, `is equal to` explains more often than it promises.
            let is_remark =
                found.name("exact").is_some() && !pattern!(r"\bsum of\b").is_match(lead);
            if is_remark
                || self.is_about_rare_cases(range.start)
                || (is_span && (is_a_story || !amount("from").is_some_and(|it| it.is_constant())))
            {
                continue;
            }
            let goes_on =
                pattern!(r"^(?: |,|\b(?:and|but|is|are|inclusive|will|be|does|do|@noun)\b)*$")
                    .is_match(lead);
            let subject = previous
                .take()
                .filter(|_| goes_on)
                .or_else(|| self.bounded(start..range.start, after));
            // `n can be greater than k` allows, where `n can be up to 9` bounds.
            let is_allowed = ["above", "below"].iter().any(|it| found.name(it).is_some())
                && pattern!(r"\b(?:can|may|might|could) (?:\w+ ){0,2}$").is_match(lead);
            let is_restricted =
                self.is_under_condition || is_allowed || is_conditional(&self.shape[..range.start]);
            let is_read = subject
                .as_ref()
                .filter(|_| !is_restricted)
                .and_then(|it| self.bound(it, &found, start));
            self.has_missed |= is_read.is_none()
                && amount("bound")
                    .or(amount("to"))
                    .is_some_and(|it| it.count().is_none_or(|it| it > 2));
            (start, previous) = (range.end, subject);
        }
    }

    fn bound(&mut self, subject: &Bounded, found: &Captures<'_>, start: usize) -> Option<()> {
        let range = found.get_match().range();
        let (lead, after) = (&self.shape[start..range.start], &self.shape[range.end..]);
        let amount = |name| self.bind_one(&self.sentence.amount(found.name(name)?.as_str())?);
        let has = |name| found.name(name).is_some();
        let is_denied =
            pattern!(r"\b(?:no|not|never|nor)\b").is_match(lead) && (has("below") || has("above"));
        let is_exclusive = pattern!(r"^ [,(]? ?(?:both )?exclusive").is_match(after);
        let is_strict =
            lead.ends_with("strictly ") || ((has("below") || has("above")) && !is_denied);
        let sign_of = |is_strict| if is_strict { " < " } else { " <= " };
        let start_word = found.name("start").map(|it| it.as_str());
        let sign = sign_of(
            start_word.map_or(is_strict || is_exclusive || has("round"), |it| it == "exclusive"),
        );
        let is_half_open = (has("round") || found[0].contains('['))
            && !found[0].ends_with(']')
            && after.starts_with(" )");
        let upper_sign = match has("exact") && subject.formulas.len() == 1 {
            true => " == ",
            false => sign_of(is_strict || is_exclusive || is_half_open),
        };
        let is_lower = has("least")
            || (has("above") && !is_denied)
            || (has("below") && is_denied)
            || found.name("side").is_some_and(|it| it.as_str() == "more");
        let (lower, upper) = match amount("bound").or_else(|| amount("limit")) {
            Some(bound) if is_lower => (Some(bound), None),
            Some(bound) => (None, Some(bound)),
            None => (
                Some(amount("from").or_else(|| amount("from2"))?),
                Some(amount("to").or_else(|| amount("to2"))?),
            ),
        };
        let is_absolute = pattern!(r"\b(?:absolute|magnitude)\b").is_match(lead)
            || pattern!(r"^ (?:in|by) (?:\w+ )?(?:absolute|magnitude)").is_match(after);
        let is_decimals = pattern!(r"^ (?:decimals|decimal (?:places|digits)|(?:digits?|places) (?:after|behind|past|to the right))").is_match(after);
        let each = |values: Vec<ValueId>, function: &str| {
            Vec::from_iter(values.iter().map(|&it| Formula::text(self.name(it)).within(function)))
        };
        let is_real = |it: ValueId| self.values[it].value_type == ValueType::Real;
        let formulas = if is_decimals {
            each(self.subject(range.start, is_real).values, "decimals(")
        } else if is_absolute && !subject.values.is_empty() {
            each(subject.values.clone(), "abs(")
        } else {
            subject.formulas.clone()
        };
        let mut text = formulas.into_iter().reduce(|all, next| all.then(", ", next))?;
        if let Some(lower) = lower {
            text = lower.then(sign, text);
        }
        if let Some(upper) = upper {
            text = text.then(upper_sign, upper);
        }
        let unit = pattern!(r"^(?: [a-z]+){0,5}").find(after).map_or(0, |it| it.end());
        let limit = self.add(&text, self.tokens(start..range.end + unit));
        limit.is_doubtful |= subject.is_inferred || has("exact") || is_denied;
        limit.is_fallback = subject.is_inferred;
        Some(())
    }

    /// What is bounded, from the words before a bound and those after it.
    fn bounded(&self, stretch: Range<usize>, after: &str) -> Option<Bounded> {
        let lead = &self.shape[stretch.clone()];
        let of = |values: Vec<ValueId>, is_inferred| {
            let formulas = Vec::from_iter(values.iter().map(|&it| Formula::text(self.measure(it))));
            (!values.is_empty()).then_some(Bounded { formulas, values, is_inferred })
        };
        let other = |formulas| Some(Bounded { formulas, values: Vec::new(), is_inferred: false });
        let unit = pattern!(r"^ (?:@quality (?:and |or |, )?)*(?:(?<cases>@cases)|(?<text>characters?|letters?|symbols|digits?|chars)\b|(?<thing>[a-z]{3,}s\b|@noun))").captures(after);
        let has_unit = |name| unit.as_ref().is_some_and(|it| it.name(name).is_some());
        let is_text = |it: ValueId| self.values[it].is_text();
        let tail = pattern!(concat!(
            r"(@names|F\d+)(?: (?:[,(:]|and|is|are|will|be|each|both|all|which|that|an?|@quality|@noun|guaranteed|to|always|must|should|can",
            r"|in|of|the|with|whose|has|have|having|length|absolute|strictly|also|ranging|lies?|does|do|them|\( R\d+ \)))* $",
        ));
        // In `n integers from 1 to 9`, it is not n that is bounded.
        let named = tail
            .captures(lead)
            .filter(|it| !pattern!(r"^F\d+ (?:@quality (?:, )?)*@noun").is_match(&it[0]));
        let named = named.and_then(|it| it.get(1));
        let is_part = named.is_some_and(|it| is_partial(&lead[..it.start()]));
        let named = named.map(|it| it.as_str());
        if pattern!(r"\b(?:after|behind) the (?:decimal|point)|^ decimal").is_match(after) {
            return other(Vec::new());
        } else if let Some(sum) = pattern!(r"\b(?:sums?|total|summary|combined)\b").find(lead) {
            return self.sums(&lead[sum.start()..], has_unit("text"));
        } else if has_unit("cases")
            || (named.is_none() && pattern!(r"\bnumber of (?:\w+ )?@cases").is_match(lead))
        {
            let is_some_cases = pattern!(r"\b(?:for|in) $").is_match(lead)
                || pattern!(
                    r"R|@cases (?:\w+ )?(?:have|has|with|where|in which|contain|satisfy)\b"
                )
                .is_match(after);
            return other(vec![Formula::text(self.count_of_cases())]).filter(|_| !is_some_cases);
        } else if has_unit("text")
            || pattern!(r"\b(?:lengths?|long|number of (?:characters|letters))\b").is_match(lead)
            || after.starts_with(" long")
        {
            let subject = self.subject(stretch.end, is_text);
            if has_unit("text") || !subject.values.is_empty() {
                let is_one =
                    pattern!(r"^ (?:\w+ )?(?:character|letter|digit|symbol)\b").is_match(after);
                return of(subject.values, subject.is_inferred).filter(|_| !is_one);
            }
        }
        let is_counted_apart = pattern!(r"\b(?:number|count|amount|product|difference|distance|answer|area) (?:of|between|is|for|does)\b").is_match(lead);
        match named {
            _ if has_unit("thing")
                && !pattern!(r"^ (?:\w+ )?(?:meters|seconds|minutes|units|degrees)")
                    .is_match(after) =>
            {
                of(self.by_nouns(&format!("number of {}", unit?.name("thing")?.as_str()))?, true)
            }
            Some(_) if is_part && self.introduced().is_empty() => None,
            Some(name) if name.starts_with('F') => other(self.bind(&self.sentence.amount(name)?)?),
            Some(names) if !self.named(names).is_empty() => {
                let values = self.named(names);
                let is_element = self
                    .sentence
                    .symbols(names)
                    .iter()
                    .any(|it| self.find(it).iter().any(|&value| self.is_element(it, value)));
                let is_of_letters =
                    values.iter().any(|&it| is_text(it)) && !lead.contains("length");
                let is_object = is_counted_apart && self.introduced().is_empty();
                of(values, is_object).filter(|_| !is_element && !is_of_letters)
            }
            _ => {
                let values = self.unnamed(stretch)?;
                let is_clear = values.len() == 1 && self.introduced() == values;
                of(values.into_iter().filter(|&it| !is_text(it)).collect(), !is_clear)
            }
        }
    }

    /// The values that words with no name are about.
    fn unnamed(&self, stretch: Range<usize>) -> Option<Vec<ValueId>> {
        let (lead, token) = (&self.shape[stretch.clone()], self.tokens(stretch).end);
        let own = self
            .introduced()
            .into_iter()
            .filter(|&it| self.mentions[it].place.is_some_and(|it| it.1 <= token));
        let own = Vec::from_iter(own);
        let is_general = pattern!(
            r"\b(?:all|every|each) (?:\w+ ){0,3}(?:numbers?|integers?|values?) (?:\w+ ){0,3}input\b|\ball (?:the )?(?:given |input )*(?:numbers|integers|values)\b"
        );
        let refers_back = pattern!(
            r"\b(?:each|all|every|these|both|they|them|this|their|the) (?:of )?(?:the |these )?(?:@quality )*(?:@noun|of them|is|are|will|does|do)\b"
        );
        if let Some(&last) = own.last() {
            let is_plural =
                pattern!(r"\b(?:each|all|both|integers|numbers|values|coordinates|are)\b")
                    .is_match(lead);
            return Some(if is_plural { self.latest(|it| own.contains(&it)) } else { vec![last] });
        } else if is_general.is_match(lead) {
            return Some((0..self.values.len()).collect());
        }
        let latest = self.latest(|_| true);
        let is_near = refers_back.is_match(lead)
            || (self.sentence.part == Part::Input
                && latest.len() == 1
                && self.values[latest[0]].is_many());
        // In `the i-th number is the cost of town i`, the nouns would point to the count of towns.
        if is_near && pattern!(r"\bith (?:of them|@noun)").is_match(lead) {
            return Some(latest);
        }
        self.by_nouns(lead).or_else(|| (is_near && !lead.contains("number of")).then_some(latest))
    }

    /// `the sum of n and the sum of m over all test cases`, or `the total length of the strings`.
    fn sums(&self, words: &str, is_length: bool) -> Option<Bounded> {
        let is_length =
            is_length || pattern!(r"\b(?:lengths?|characters|letters)\b").is_match(words);
        let listed = pattern!(r"\b(?:over|across|among|for|in|on)\b")
            .find(words)
            .map_or(words, |it| &words[..it.start()]);
        let mut terms = Vec::new();
        for token in listed.split(' ').filter_map(|it| self.sentence.token(it)) {
            match token {
                Token::Formula(formula) if !formula.is_constant() => terms.push(formula.clone()),
                Token::Run(run) => terms.extend(
                    run.symbols.iter().map(|it| Formula(vec![Piece::Symbol(it.running(None))])),
                ),
                _ => {}
            }
        }
        let mut is_inferred =
            terms.len() > 1 && !pattern!(r"\bsums\b|\bsum .* sum\b").is_match(words);
        let mut sums = Vec::new();
        for term in &terms {
            let values = Vec::from_iter(term.symbols().flat_map(|it| self.find(it)));
            let inner = match (term.symbol(), &values[..]) {
                (Some(_), &[value]) => Formula::text(self.measure(value)),
                _ => self.bind_one(term)?,
            };
            sums.push((inner, values));
        }
        if terms.is_empty() {
            let strings = Vec::from_iter(
                (0..self.values.len()).filter(|&it| is_length && self.values[it].is_text()),
            );
            let values =
                Some(strings).filter(|it| !it.is_empty()).or_else(|| self.by_nouns(words))?;
            is_inferred = values.len() > 1 || !is_length;
            sums.push((
                Formula::text(Vec::from_iter(values.iter().map(|&it| self.measure(it))).join("+")),
                values,
            ));
        }
        let formulas = sums.into_iter().map(|(inner, values)| {
            inner.within(&format!("{}(", self.kind_of_sum(values.into_iter())))
        });
        Some(Bounded { formulas: formulas.collect(), values: Vec::new(), is_inferred })
    }

    /// `with exactly 6 digits after the decimal point`
    pub fn decimals(&mut self) -> Option<()> {
        let phrase = pattern!(
            r"\b(?:with|has|have|to|exactly) (@amount) (?:decimals|decimal (?:places|digits)|(?:digits?|places) after)"
        );
        let found = phrase
            .captures(self.shape)
            .filter(|it| !self.shape[..it.get_match().start()].ends_with("up "))?;
        let (count, range) = (self.sentence.amount(&found[1])?.count()?, found.get_match().range());
        let subject = self.subject(range.start, |it| self.values[it].value_type == ValueType::Real);
        for value in subject.values {
            let limit = self.add(
                &Formula::text(format!("decimals({}) == {count}", self.name(value))),
                self.tokens(range.clone()),
            );
            limit.is_doubtful = subject.is_inferred || !found[0].starts_with("exactly");
        }
        Some(())
    }

    /// `two positive integers`, and `n is non-negative`.
    pub fn signs(&mut self) {
        for found in pattern!(
            r"\b(?:(non ?negative)|positive|natural)\b(?: @quality)*(?: @noun)?(?: [:,])?( @names)?"
        )
        .captures_iter(self.shape)
        {
            let range = found.get_match().range();
            let before = &self.shape[..range.start];
            let is_open = pattern!(r"\b(?:non|not|or|necessarily|be) $").is_match(before)
                || self.shape[range.end..].starts_with(" or");
            let subject = pattern!(r"(@names) (?:is|are) (?:an? |all |both )?$").captures(before);
            let values = match (found.get(2), subject) {
                (_, Some(names)) => self.named(&names[1]),
                (Some(names), _) => self.named(names.as_str()),
                _ => self.unnamed(0..range.end).unwrap_or_default(),
            };
            for value in values.into_iter().filter(|_| !is_open && !is_conditional(before)) {
                let bound = match (found.get(1), self.values[value].value_type) {
                    (_, ValueType::Text) => continue,
                    (Some(_), _) => "0 <=",
                    (None, ValueType::Integer) => "1 <=",
                    (None, ValueType::Real) => "0 <",
                };
                let is_inferred =
                    !self.introduced().contains(&value) && !self.named(self.shape).contains(&value);
                let limit = self.add(
                    &Formula::text(format!("{bound} {}", self.name(value))),
                    self.tokens(range.clone()),
                );
                (limit.is_fallback, limit.is_doubtful) = (true, is_inferred);
            }
        }
    }
}
