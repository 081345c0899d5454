//! Which values a name or a phrase means.

use super::LimitReader;
use crate::statement::language::{Formula, Piece, Sentence, Symbol};
use crate::statement::outline::{Mention, ValueId, ValueType, find};
use crate::statement::pattern::pattern;
use crate::statement::sections::Part;

/// The values that some words are about.
#[derive(Clone, Debug, Default)]
pub struct Subject {
    pub values: Vec<ValueId>,
    /// The words have no name, so their place or their nouns decided.
    pub is_inferred: bool,
}

/// For each value, the words that first explain it, as in `n is the number of towns`.
pub fn glosses<'s>(sentences: &'s [Sentence], mentions: &[Mention]) -> Vec<&'s str> {
    let phrase = pattern!(
        r"(N\d+) (?:\( R\d+ \) )?(?:is|denotes|represents|indicates|means|gives)((?: [a-z]+)+)"
    );
    let mut glosses = vec![""; mentions.len()];
    for (number, sentence) in
        sentences.iter().enumerate().rev().filter(|it| it.1.part == Part::Input)
    {
        for (_, [name, words]) in phrase.captures_iter(&sentence.shape.text).map(|it| it.extract())
        {
            for value in sentence.symbols(name).iter().flat_map(|it| find(mentions, it, number)) {
                glosses[value] = words;
            }
        }
    }
    glosses
}

impl LimitReader<'_> {
    pub fn find(&self, symbol: &Symbol) -> Vec<ValueId> {
        find(self.mentions, symbol, self.number)
    }

    pub fn name(&self, value: ValueId) -> &str {
        &self.values[value].name
    }

    pub fn names(&self, values: &[ValueId]) -> String {
        Vec::from_iter(values.iter().map(|&it| self.name(it))).join(", ")
    }

    /// Whether it is an array of which the input has several.
    pub fn is_in_rows(&self, value: ValueId) -> bool {
        self.values[value].is_in_array && self.values[value].counts.len() > 1
    }

    /// What a number can bound: the value or, of a string, its length.
    pub fn measure(&self, value: ValueId) -> String {
        if self.values[value].is_text() {
            format!("len({})", self.name(value))
        } else {
            self.name(value).into()
        }
    }

    /// Whether `symbol` is one element of `value`, as `a_1` and `d_{i,i}` are.
    pub fn is_element(&self, symbol: &Symbol, value: ValueId) -> bool {
        let own = self.mentions[value].symbol.as_ref().map(Symbol::stem).unwrap_or_default();
        let is_diagonal =
            matches!(&symbol.indices[..], [a, b] if a == b) || symbol.indices == ["ii"];
        let is_whole = symbol.stem().eq_ignore_ascii_case(&own) || symbol.stem() == symbol.base;
        let is_letter = |it: &String| {
            it.len() <= 2
                && it.bytes().all(|it| it.is_ascii_lowercase())
                && self.values.iter().all(|value| value.name != *it || value.is_many())
        };
        let has_elements = self.values[value].is_many() || self.values[value].is_text();
        has_elements && (is_diagonal || !(is_whole || symbol.indices.iter().all(is_letter)))
    }

    /// `formula` with the layout's names. Only a name alone can give several, one for each of its values.
    pub fn bind(&self, formula: &Formula) -> Option<Vec<Formula>> {
        match &formula.0[..] {
            [piece] if !formula.is_constant() => {
                Some(self.bind_piece(piece, formula)?.into_iter().map(Formula::text).collect())
            }
            pieces => {
                let bound = pieces.iter().map(|piece| match piece {
                    Piece::Text(_) | Piece::Either(..) => Some(piece.clone()),
                    _ => <[String; 1]>::try_from(self.bind_piece(piece, formula)?)
                        .ok()
                        .map(|[it]| Piece::Text(it)),
                });
                Some(vec![Formula(bound.collect::<Option<_>>()?)])
            }
        }
    }

    pub fn bind_one(&self, formula: &Formula) -> Option<Formula> {
        <[Formula; 1]>::try_from(self.bind(formula)?).ok().map(|[it]| it)
    }

    fn bind_piece(&self, piece: &Piece, within: &Formula) -> Option<Vec<String>> {
        let names = match piece {
            Piece::Symbol(symbol) | Piece::Size(symbol) => {
                let values = self.find(symbol);
                if values.is_empty() {
                    return self
                        .length_called(symbol)
                        .or_else(|| self.product(symbol))
                        .map(|it| vec![it]);
                }
                let name = |&value: &ValueId| match (piece, self.values[value].value_type) {
                    _ if self.is_element(symbol, value) => None,
                    (Piece::Size(_), ValueType::Text) => Some(self.measure(value)),
                    (Piece::Size(_), _) => Some(format!("abs({})", self.name(value))),
                    _ => Some(self.name(value).into()),
                };
                values.iter().map(name).collect::<Option<_>>()?
            }
            Piece::Sum => vec![format!(
                "{}(",
                self.kind_of_sum(within.symbols().flat_map(|it| self.find(it)))
            )],
            Piece::Phrase(words) => self.counted(words)?,
            Piece::Text(_) | Piece::Either(..) => return None,
        };
        Some(names)
    }

    /// The string whose length has this name, where the input does not hold that.
    fn length_called(&self, symbol: &Symbol) -> Option<String> {
        let phrases = pattern!(
            r"(?<string>N\d+) (?:(?:is|be) an? (?:\w+ ){0,3})?(?:of|with) length (?<length>N\d+)|(?<length2>N\d+) (?:is|be) the length of (?:the )?(?:string )?(?<string2>N\d+)|length (?<length3>N\d+) string (?<string3>N\d+)"
        );
        let string = self.sentences.iter().find_map(|sentence| {
            phrases.captures_iter(&sentence.shape.text).find_map(|found| {
                let [string, length] = ["string", "length"].map(|role| {
                    let name = ["", "2", "3"]
                        .into_iter()
                        .find_map(|it| found.name(&format!("{role}{it}")));
                    sentence.symbols(name?.as_str()).pop()
                });
                self.find(&string?)
                    .pop()
                    .filter(|&it| length.as_ref() == Some(symbol) && self.values[it].is_text())
            })
        });
        // In `a string of n letters`, only its sentence tells which string is meant.
        let unnamed = || {
            (0..self.values.len()).find(|&it| {
                let sentence = self.mentions[it].place.map(|it| &self.sentences[it.0]);
                self.values[it].is_text()
                    && sentence.is_some_and(|it| it.lengths().contains(symbol))
            })
        };
        let sole = || self.is_sole_length(symbol).then_some(0);
        string.or_else(unnamed).or_else(sole).map(|it| self.measure(it))
    }

    /// Where the input is just a string, an `n` can hardly be anything but its length.
    pub fn is_sole_length(&self, symbol: &Symbol) -> bool {
        matches!(self.values, [value] if value.is_text() && !value.is_many())
            && symbol.flat().eq_ignore_ascii_case("n")
            && self.find(symbol).is_empty()
    }

    /// `nm` as `n*m`, and a pasted `n2` as `n^2`.
    fn product(&self, symbol: &Symbol) -> Option<String> {
        let factor = |letter: char| {
            self.find(&Symbol::new(&letter.to_string(), ""))
                .pop()
                .filter(|&it| !self.values[it].is_many())
                .map(|it| self.name(it))
        };
        if let [letter, power @ (b'2' | b'3')] = *symbol.flat().as_bytes() {
            return Some(format!("{}^{}", factor(letter.into())?, char::from(power)));
        }
        let factors = symbol.base.chars().map(factor).collect::<Option<Vec<_>>>()?;
        (symbol.indices.is_empty() && factors.len() <= 3).then(|| factors.join("*"))
    }

    /// `sum` if these values are added up within a case, and `total` if over the file.
    pub fn kind_of_sum(&self, mut values: impl Iterator<Item = ValueId>) -> &'static str {
        let over_file = pattern!(
            r"\b(?:(?:all|over|across|among) (?:\w+ ){0,2}(?:@cases|queries|sets)|(?:one|a|single|each|the) (?:input|file|test(?: [^\w]|$| does| is)))"
        );
        let has_cases = self.values.iter().any(|it| it.is_in_case);
        if has_cases
            && (over_file.is_match(self.shape) || !values.any(|it| self.values[it].is_many()))
        {
            "total"
        } else {
            "sum"
        }
    }

    /// What words such as `the number of datasets` or `each height` put a number on.
    fn counted(&self, words: &str) -> Option<Vec<String>> {
        if pattern!(r"\bnumber of (?:\w+ )?@cases").is_match(words) {
            return Some(vec![self.count_of_cases()]);
        }
        let named = words
            .split(' ')
            .flat_map(|it| self.find(&Symbol::new(it, "")))
            .filter(|_| !words.contains(" a "));
        let values = Some(Vec::from_iter(named))
            .filter(|it| !it.is_empty())
            .or_else(|| self.by_nouns(words));
        let is_likely = |&it: &ValueId| match words.contains("length")
            && self.values.iter().any(|it| it.is_text())
        {
            true => self.values[it].is_text(),
            false => !self.is_compared(it) && !self.values[it].is_count_of_cases,
        };
        let values = values
            .filter(|it| !words.contains("string") || it.iter().all(is_likely))
            .unwrap_or_else(|| (0..self.values.len()).filter(is_likely).collect());
        let is_length =
            words.contains("length") && values.iter().all(|&it| self.values[it].is_text());
        let is_sum = pattern!(r"\b(?:sum|total)\b").is_match(words);
        let sum = |it: String| {
            if is_sum { format!("{}({it})", self.kind_of_sum(values.iter().copied())) } else { it }
        };
        let is_plain = is_length || is_sum || !words.contains("number of");
        (is_plain && !values.is_empty())
            .then(|| values.iter().map(|&it| sum(self.measure(it))).collect())
    }

    /// Whether a comparison anywhere has its name.
    fn is_compared(&self, value: ValueId) -> bool {
        let Some(own) = &self.mentions[value].symbol else { return false };
        self.compared.contains(&own.base[..])
    }

    pub fn count_of_cases(&self) -> String {
        self.values.iter().find(|it| it.is_count_of_cases).map_or("cases", |it| &it.name).into()
    }

    /// The values of the names and lists in a piece of the shape.
    pub fn named(&self, shape: &str) -> Vec<ValueId> {
        let mut values = Vec::new();
        for value in self.sentence.symbols(shape).iter().flat_map(|it| self.find(it)) {
            values.extend((!values.contains(&value)).then_some(value));
        }
        values
    }

    /// The values that this sentence introduces.
    pub fn introduced(&self) -> Vec<ValueId> {
        let is_own = |&it: &ValueId| self.mentions[it].place.is_some_and(|it| it.0 == self.number);
        (0..self.values.len()).filter(is_own).collect()
    }

    /// The last line so far with values that pass `test`, and those values.
    pub fn latest(&self, test: impl Fn(ValueId) -> bool) -> Vec<ValueId> {
        let is_earlier =
            |&it: &ValueId| self.mentions[it].place.is_some_and(|it| it.0 <= self.number);
        let all = Vec::from_iter((0..self.values.len()).filter(|&it| test(it)));
        let last = all.iter().copied().rfind(is_earlier).or(all.last().copied());
        all.into_iter()
            .filter(|&it| last.is_some_and(|last| self.values[it].line == self.values[last].line))
            .collect()
    }

    /// The values of the one line whose sentence has the most nouns in common with `words`.
    pub fn by_nouns(&self, words: &str) -> Option<Vec<ValueId>> {
        let is_coordinate =
            |&it: &ValueId| self.name(it).starts_with(['x', 'y', 'z', 'X', 'Y', 'Z']);
        if words.contains("coordinate") && (0..self.values.len()).any(|it| is_coordinate(&it)) {
            return Some((0..self.values.len()).filter(is_coordinate).collect());
        }
        let is_filler = pattern!(
            r"^(?:@common|@holds|numbers?|integers?|values?|every|any|also|guaranteed|may|assume|given|first|than|[A-Z].*|.{0,2})$"
        );
        let nouns = Vec::from_iter(
            words
                .split(' ')
                .filter(|it| !is_filler.is_match(it))
                .map(|it| it.trim_end_matches('s')),
        );
        let score = |value: ValueId| {
            let Some((sentence, _)) = self.mentions[value].place else { return 0 };
            let shared = |text: &str| {
                let words = text.split(' ').map(|it| it.trim_end_matches('s'));
                nouns.iter().filter(|noun| words.clone().any(|it| it == **noun)).count()
            };
            shared(&self.sentences[sentence].shape.text) + shared(self.glosses[value])
        };
        let is_count = words.contains("number of");
        let candidates = (0..self.values.len()).filter(|&it| !self.values[it].is_count_of_cases);
        let scored = Vec::from_iter(
            candidates.map(|it| (score(it), is_count != self.values[it].is_many(), it)),
        );
        let best = scored.iter().map(|it| (it.0, it.1)).max().filter(|it| it.0 > 0)?;
        let values = Vec::from_iter(scored.iter().filter(|it| (it.0, it.1) == best).map(|it| it.2));
        let is_one_line =
            values.iter().all(|&it| self.values[it].line == self.values[values[0]].line);
        (is_one_line && (values.len() == 1 || !is_count)).then_some(values)
    }

    /// The values that pass `test` and that the words up to `end` in the shape are about.
    pub fn subject(&self, end: usize, test: impl Fn(ValueId) -> bool) -> Subject {
        let passing =
            |values: Vec<ValueId>| Vec::from_iter(values.into_iter().filter(|&it| test(it)));
        let lists = pattern!("@names")
            .find_iter(&self.shape[..end])
            .map(|it| passing(self.named(it.as_str())));
        let named = lists.filter(|it| !it.is_empty()).last();
        let own = || Some(passing(self.introduced())).filter(|it| !it.is_empty());
        let later = || Some(passing(self.named(&self.shape[end..]))).filter(|it| !it.is_empty());
        match named.or_else(own).or_else(later) {
            Some(values) => Subject { values, is_inferred: false },
            None => {
                let all = passing((0..self.values.len()).collect());
                let is_general =
                    pattern!(r"\b(?:all|both) (?:\w+ ){0,3}(?:strings|lines|words|names)\b")
                        .is_match(self.shape);
                let is_inferred = all.len() > 1;
                // Below the Input part, nothing is near.
                let is_apart = self.sentence.part != Part::Input;
                let alike = is_apart.then(|| self.by_nouns(&self.shape[..end])).flatten();
                let values = match alike.map(passing).filter(|it| !it.is_empty()) {
                    _ if is_general => all,
                    Some(values) => values,
                    None => self.latest(&test),
                };
                Subject { values, is_inferred }
            }
        }
    }
}
