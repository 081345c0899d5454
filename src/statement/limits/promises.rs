//! Promises in words: distinct, sorted, a permutation, a polygon, even, prime, or one of a few numbers.

use std::ops::Range;

use super::{LimitReader, is_conditional, is_open, is_partial};
use crate::statement::language::Formula;
use crate::statement::outline::{ValueId, ValueType};
use crate::statement::pattern::{look_up, pattern, table};

impl LimitReader<'_> {
    pub fn promises(&mut self) {
        if !self.is_under_condition {
            self.distinct();
            self.sorted();
            self.permutation();
            self.polygon();
            self.arithmetic();
            self.choices();
        }
    }

    /// Where `phrase` stands, unless the words before it take it back.
    fn promised(&self, phrase: &regex::Regex) -> Option<Range<usize>> {
        let found = phrase.find(self.shape)?;
        (!is_open(&self.shape[..found.start()])).then(|| found.range())
    }

    fn per_line(&self, value: ValueId) -> &'static str {
        if self.is_in_rows(value) && !self.introduced().is_empty() { " per line" } else { "" }
    }

    fn distinct(&mut self) -> Option<()> {
        let phrase = pattern!(
            r"\b(?:(?:is|are|be|and|all|@amount(?: @quality)*?) (?:pairwise |mutually )?(?:distinct|different|unique)|no two (?:[^ ]+ ){0,8}(?:same|equal|identical|coincide)|no duplicates?|(?:no|not|donot|doesnot) (?:\w+ ){0,4}(?:coincide|twice|more than once)|(?:at most|only) once)\b"
        );
        let range = self.promised(phrase)?;
        let (before, after) = (&self.shape[..range.start], &self.shape[range.end..]);
        if pattern!(r"\b(?:answer|solution|way|path|edges?|roads?)\b").is_match(self.shape)
            && self.named(self.shape).is_empty()
        {
            return None;
        }
        let is_of_characters =
            pattern!(r"\b(?:characters|letters|digits)\b").is_match(&self.shape[..range.end]);
        if is_of_characters
            || after.starts_with(" from")
            || pattern!(r"\b(?:exactly|most|least|note) (?:\w+ ){0,3}$").is_match(before)
        {
            return None;
        }
        let following = pattern!(r"^ (?:@quality )*@noun (?:[,:] )?(@names)")
            .captures(after)
            .map(|it| self.named(&it[1]));
        let preceding = pattern!(r"(@names)(?: \))?(?: (?:are|is|all|be|will|must|pairwise|mutually|guaranteed|to|,|values|\( R\d+ \)))* $").captures(before).map(|it| self.named(&it[1]));
        // In `k and then k distinct integers`, it is the list that is meant.
        let lists = self.introduced().into_iter().filter(|&it| self.values[it].is_in_array);
        let list = pattern!(r"^ (?:@quality )*@noun").is_match(after).then(|| lists.collect());
        let named = following.or(preceding).or(list).filter(|it| !it.is_empty());
        let is_inferred = named.is_none();
        let values = named
            .unwrap_or_else(|| self.subject(range.start, |it| self.values[it].is_many()).values);
        let is_tuple = pattern!(r"\b(?:pairs?|points?|tuples?|triples?|cells?|positions?|locations?|coordinates|segments)\b|\( @names \)").is_match(self.shape);
        let are_rows =
            is_inferred || is_tuple || before.contains("all ") || self.shape.contains('L');
        let text = match values[..] {
            [] => return None,
            [value] if self.values[value].is_many() => {
                format!("distinct({}){}", self.name(value), self.per_line(value))
            }
            [_] => return None,
            _ if are_rows && values.iter().all(|&it| self.values[it].is_many()) => {
                format!("distinct({})", self.names(&values))
            }
            _ => {
                for (at, &value) in values.iter().enumerate().skip(1) {
                    self.add_text(format!("{} != {}", self.names(&values[..at]), self.name(value)));
                }
                return Some(());
            }
        };
        let is_own = values.len() == 1 && self.introduced() == values;
        self.add_text(text).is_doubtful =
            (is_inferred && !is_own) || (values.len() > 1 && !is_tuple);
        Some(())
    }

    fn sorted(&mut self) -> Option<()> {
        let phrase = pattern!(
            r"\b(?:(?:increasing|decreasing|ascending|descending) (?:order|sequence|array|integers|numbers)|(?:is|are) (?:strictly |non )?(?:increasing|decreasing)|non(?:in|de)creasing|sorted)\b"
        );
        let range = self.promised(phrase)?;
        let orders = table![&[&str];
            r"\bnon ?(?:decreasing|descending)" => &["sorted(@)"],
            r"\bnon ?(?:increasing|ascending)" => &["prev(@) >= @"],
            r"\bstrictly (?:increasing|ascending)" => &["increasing(@)"],
            r"\bstrictly (?:decreasing|descending)" => &["prev(@) > @"],
            r"\b(?:decreasing|descending)" => &["prev(@) > @", "prev(@) >= @"],
            r"\bincreasing" => &["increasing(@)", "sorted(@)"],
            r"" => &["sorted(@)", "prev(@) >= @"],
        ];
        let readings = look_up(self.shape, orders)?;
        let is_list = |it: ValueId| self.values[it].is_many() && !self.values[it].is_text();
        let by = pattern!(r"\b(?:order of|by) (?:\w+ ){0,2}(N\d+)")
            .captures(self.shape)
            .map(|it| self.named(&it[1]));
        let subject = self.subject(range.start, is_list);
        let values = by.filter(|it| !it.is_empty()).unwrap_or(subject.values);
        let (name, per_line) = (self.name(*values.first()?).to_owned(), self.per_line(values[0]));
        let write =
            |it: &&str| it.replace('@', &name) + if it.contains("prev") { "" } else { per_line };
        let limit = self.add_readings(readings.iter().map(write).collect());
        limit.is_doubtful = subject.is_inferred || values.len() > 1 || readings.len() > 1;
        Some(())
    }

    fn permutation(&mut self) -> Option<()> {
        let range = self.promised(pattern!(r"\bpermutations?\b|\beach (?:integer|number) (?:from|between) K\d+ \w+ N\d+ (?:\w+ ){1,4}exactly once"))?;
        let is_of_size = pattern!(r"\b(?:length|size|number|elements) (?:of|in) (?:\w+ ){0,2}$")
            .is_match(&self.shape[..range.start]);
        let subject =
            self.subject(range.start, |it| self.values[it].is_many() && !self.values[it].is_text());
        if is_of_size && subject.values.iter().all(|it| !self.introduced().contains(it)) {
            return None;
        }
        let first = pattern!(r"^permutations? of (?:[a-z]+ |[({\[] )*(K\d+)|^each \w+ \w+ (K\d+)")
            .captures(&self.shape[range.start..])
            .and_then(|it| self.sentence.amount(it.extract::<1>().1[0]));
        let is_from_zero = first.and_then(|it| it.count()) == Some(0);
        for value in subject.values {
            let (name, per_line) = (
                self.name(value).to_owned(),
                if self.values[value].counts.len() > 1 { " per line" } else { "" },
            );
            if is_from_zero {
                let count = &self.values[value].counts[0];
                for text in
                    [format!("distinct({name}){per_line}"), format!("0 <= {name} < {count}")]
                {
                    self.add_text(text).is_doubtful = subject.is_inferred;
                }
                continue;
            }
            let limit = self.add_text(format!("permutation({name}){per_line}"));
            limit.readings.push(format!("distinct({name}){per_line}"));
            limit.is_doubtful = subject.is_inferred;
        }
        Some(())
    }

    /// Statements differ on direction and on points in line, so this is always in doubt.
    fn polygon(&mut self) -> Option<()> {
        let range = self.promised(pattern!(
            r"\b(?:simple|convex) polygon|\bpolygon (?:\w+ ){0,2}(?:simple|convex)\b"
        ))?;
        let points = self.latest(|it| self.values[it].is_many() && !self.values[it].is_text());
        let names = Some(self.names(&points)).filter(|_| points.len() == 2)?;
        let properties = if self.shape[range].contains("convex") {
            &["convex", "polygon"][..]
        } else {
            &["polygon"]
        };
        self.add_readings(properties.iter().map(|it| format!("{it}({names})")).collect())
            .is_doubtful = true;
        Some(())
    }

    fn arithmetic(&mut self) {
        let phrases = pattern!(concat!(
            r"(?<names>@names) (?:is|are|will be) (?:always |guaranteed to be )?(?:an? |both )?(?:positive )?(?<what>even|odd|prime|(?:multiples? of|divisible by) (?<by>@amount))\b",
            r"|\b(?<what2>even|odd|prime) (?:@quality )*@noun (?<names2>@names)",
        ));
        for found in phrases.captures_iter(self.shape) {
            let group = |a, b| found.name(a).or(found.name(b)).map_or("", |it| it.as_str());
            let by = self.sentence.amount(group("by", "by")).and_then(|it| self.bind_one(&it));
            let range = found.get_match().range();
            let before = &self.shape[..range.start];
            if is_conditional(before) || (is_partial(before) && found.name("names").is_some()) {
                self.has_missed = true;
                continue;
            }
            for value in self.named(group("names", "names2")) {
                let name = self.measure(value);
                let text = match (group("what", "what2"), &by) {
                    ("even", _) => Formula::text(format!("{name} % 2 == 0")),
                    ("odd", _) => Formula::text(format!("{name} % 2 != 0")),
                    ("prime", _) => Formula::text(format!("prime({name})")),
                    (_, Some(by)) if by.0.len() == 1 => Formula::text(name)
                        .then(" % ", by.clone())
                        .then(" == 0", Formula::default()),
                    _ => continue,
                };
                self.add(&text, self.tokens(range.clone()));
            }
        }
    }

    /// `t is either 1 or 2`, and `t in {1, 2}`.
    fn choices(&mut self) {
        let phrases = pattern!(
            r"(?:\b(?:is|are|be|being|either|equals?(?: to)?)|\() ((?:K\d+ , )*K\d+ (?:, )?or K\d+)|\bin \{ ((?:K\d+ , )+K\d+) \}|\bis (K\d+ if [a-z ]+, (?:or|and) K\d+) otherwise"
        );
        for found in phrases.captures_iter(self.shape) {
            let (range, (_, [list])) = (found.get_match().range(), found.extract());
            let numbers = list
                .split(' ')
                .filter(|it| it.starts_with('K'))
                .filter_map(|it| self.sentence.amount(it)?.write(|_| None));
            let numbers = Vec::from_iter(numbers).join(", ");
            let subject =
                self.subject(range.start, |it| self.values[it].value_type == ValueType::Integer);
            let is_of_text = self
                .named(&self.shape[..range.start])
                .last()
                .is_some_and(|&it| self.values[it].is_text());
            if !(subject.values.is_empty()
                || is_of_text
                || is_conditional(&self.shape[..range.start]))
            {
                let is_named = !self.named(&self.shape[..range.start]).is_empty();
                self.add_text(format!("{} in {{{numbers}}}", self.names(&subject.values)))
                    .is_doubtful = !is_named;
            }
        }
    }
}
