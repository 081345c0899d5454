//! What a clause puts on its line, as in `two integers n and k, followed by n words`.

use std::ops::Range;

use regex::Captures;

use super::{Mention, Outline, OutlineItem, ValueId, ValueType};
use crate::statement::language::{Formula, Run, Sentence, Shape, Symbol, Token};
use crate::statement::pattern::{look_up, pattern, table};

/// More values than this without names are an array.
const MAX_UNNAMED: usize = 4;
const MAX_NAMED: usize = 12;

/// A stretch of a sentence's bare shape.
#[derive(Clone)]
pub struct Clause<'s> {
    pub number: usize,
    pub sentence: &'s Sentence,
    pub shape: &'s Shape,
    pub stretch: Range<usize>,
}

impl<'s> Clause<'s> {
    pub fn text(&self) -> &'s str {
        &self.shape.text[self.stretch.clone()]
    }

    /// The shape up to this clause.
    pub fn before(&self) -> &'s str {
        &self.shape.text[..self.stretch.start]
    }
}

/// Values that a phrase has counted, and that names may follow.
struct Counted {
    /// Where the first of them is among the items.
    first: usize,
    unnamed: Vec<ValueId>,
    has_names: bool,
}

pub struct ItemReader<'o, 's> {
    outline: &'o mut Outline,
    clause: &'o Clause<'s>,
    pub items: Vec<OutlineItem>,
    /// Whether a phrase such as `two integers` or a list gave them, and not just a name in passing.
    pub is_firm: bool,
    counted: Option<Counted>,
    /// The clause has turned from what is on the line to what that means.
    is_explaining: bool,
    value_type: Option<ValueType>,
    token: usize,
}

impl<'o, 's> ItemReader<'o, 's> {
    pub fn read(outline: &'o mut Outline, clause: &'o Clause<'s>) -> Self {
        let parts = pattern!(concat!(
            r"\b(?:(?<amount>@amount|an?|single|several|some|(?:sequence|list|array|series) of) (?<pairs>(?:@quality )*pairs? of )?(?:@quality (?:, )?)*(?<adjective>[a-z]{3,} )??(?<noun>@noun|\b(?:pairs|bits|ids|weights|heights)\b)",
            r"|(?<name>[NLRQ]\d+)|(?<type>@noun)",
            r"|(?:where|which|that|denot\w+|represent\w*|indicat\w+|meaning|describ\w+|specifying|such|if|either|corresponding)\b)|--| - ",
        ));
        let (items, counted, value_type) = (Vec::new(), None, None);
        let mut reader = Self {
            outline,
            clause,
            items,
            is_firm: false,
            counted,
            is_explaining: false,
            value_type,
            token: 0,
        };
        let (text, mut at) = (&clause.shape.text[..clause.stretch.end], clause.stretch.start);
        while let Some(found) = parts.captures_at(text, at) {
            let range = found.get_match().range();
            let before = &text[clause.stretch.start..range.start];
            (reader.token, at) = (clause.shape.tokens(range).start, found.get_match().end());
            if let Some(amount) = found.name("amount") {
                if !reader.phrase(&found, before) {
                    reader.name(amount.as_str(), before);
                    at = amount.end();
                }
            } else if let Some(name) = found.name("name") {
                reader.name(name.as_str(), before);
            } else if let Some(noun) = found.name("type") {
                reader.value_type = value_type_of(&text[..noun.end()]);
            } else {
                reader.is_explaining |= !reader.items.is_empty();
            }
        }
        reader.close();
        reader.named_list();
        reader
    }

    fn mention(&mut self, symbol: Option<Symbol>) -> ValueId {
        let place = Some((self.clause.number, self.token));
        self.outline.add(Mention {
            symbol,
            value_type: self.value_type,
            place,
            ..Mention::default()
        })
    }

    /// Reads `two integers` or `n words`. Says whether it is such a phrase.
    fn phrase(&mut self, found: &Captures<'_>, before: &str) -> bool {
        let (word, noun) = (&found["amount"], &found["noun"]);
        if found.name("adjective").is_some_and(|it| {
            pattern!(r"^(?:@common|@holds|@numeral|\w+ing|\w+s) $").is_match(it.as_str())
        }) {
            return false;
        }
        let is_one = matches!(word, "a" | "an" | "single");
        let amount =
            if is_one { Some(Formula::text(1)) } else { self.clause.sentence.amount(word) };
        let count = amount.as_ref().and_then(Formula::count);
        let is_new_name =
            amount.iter().flat_map(Formula::symbols).any(|it| !self.outline.knows(it));
        if count.is_none()
            && (!noun.ends_with('s') || (is_new_name && pattern!(r"@noun $").is_match(before)))
        {
            return false;
        }
        let is_character = pattern!(r"^(?:char|letter|digit|symbol|bit)").is_match(noun);
        let goes_on = pattern!(r"(?:followed by|then|follows?|contains?) (?:exactly |by )?$")
            .is_match(before)
            || (before.ends_with("and ") && noun != "coordinates");
        let is_of_last =
            pattern!(r"\b(?:of|with|containing|has|contains|most|least|than|to) (?:exactly )?$")
                .is_match(before);
        let last = self.items.last().and_then(|it| it.values().last()).copied();
        let is_after_text =
            last.is_some_and(|it| self.outline.values[it].value_type == Some(ValueType::Text));
        let is_bound = pattern!(r"\b(?:most|least|than|up to|first|last) $").is_match(before);
        let is_repeated = self.is_firm && !goes_on && !pattern!(r"[,;] $").is_match(before);
        if (self.is_explaining && self.is_firm && !goes_on)
            || (is_character && is_after_text && is_of_last)
            || is_bound
            || is_repeated
        {
            self.is_explaining |= is_character && is_after_text;
            return true;
        }
        self.close();
        // In `an array a of n integers` and `the point p: two integers`, the name was of the whole.
        let whole = (!self.is_firm && !goes_on).then(|| self.items.pop()).flatten();
        let whole = whole.and_then(|it| self.outline.values[it.values()[0]].symbol.take());
        (self.is_firm, self.is_explaining) = (true, false);
        self.value_type = value_type_of(&found[0]);
        let (first, width) =
            (self.items.len(), 1 + usize::from(found.name("pairs").is_some() || noun == "pairs"));
        let unnamed = match count.filter(|&it| it <= MAX_NAMED && (width == 1 || it == 1)) {
            Some(count) => {
                let values = Vec::from_iter((0..count * width).map(|_| self.mention(None)));
                self.items.extend(values.iter().copied().map(OutlineItem::Value));
                match (&values[..], whole) {
                    (&[value], Some(whole)) => {
                        self.outline.values[value].symbol = Some(whole);
                        Vec::new()
                    }
                    _ => values,
                }
            }
            None => {
                let mut values = Vec::from_iter((0..width).map(|_| self.mention(None)));
                self.add_array(values.clone(), amount);
                if let Some(whole) = whole.filter(|_| width == 1) {
                    self.outline.values[values.remove(0)].symbol = Some(whole.running(None));
                }
                values
            }
        };
        for &value in self.items[first..].iter().flat_map(OutlineItem::values) {
            self.outline.values[value].is_character = is_character;
        }
        self.counted = Some(Counted { first, unnamed, has_names: false });
        true
    }

    fn add_array(&mut self, values: Vec<ValueId>, length: Option<Formula>) {
        values.iter().for_each(|&it| self.outline.values[it].length.clone_from(&length));
        self.items.push(OutlineItem::Array(values, length));
    }

    fn name(&mut self, placeholder: &str, before: &str) {
        match self.clause.sentence.token(placeholder) {
            Some(Token::Run(run)) => self.run(run),
            Some(Token::Formula(formula)) => {
                formula.symbol().into_iter().for_each(|it| self.symbol(it, before))
            }
            Some(token) => {
                let mut fresh = token.names();
                fresh.retain(|it| !self.outline.knows(it) && !it.is_index());
                // Each after the first goes on with a list.
                fresh
                    .iter()
                    .zip(
                        matches!(token, Token::Chain(..))
                            .then_some(before)
                            .into_iter()
                            .chain(std::iter::repeat("N0 , ")),
                    )
                    .for_each(|it| self.symbol(it.0, it.1));
            }
            None => {}
        }
    }

    fn run(&mut self, run: &Run) {
        // A list that follows `n integers` is those.
        let is_counted = self.counted.as_ref().is_some_and(|it| !it.has_names)
            && !(self.is_explaining
                && self.items.len() == 1
                && self.outline.values[self.items[0].values()[0]].length.is_none());
        let is_known = run.symbols.iter().any(|it| self.outline.knows(&it.running(None)));
        if !is_counted && self.is_firm && (is_known || self.is_explaining) {
            return;
        }
        let counted = self.counted.take().filter(|_| is_counted);
        let first = counted.map_or(if self.is_firm { self.items.len() } else { 0 }, |it| it.first);
        let is_of_list = |it: &Symbol| run.symbols.iter().any(|own| own.base == it.base);
        let (mut length, mut is_character) = (run.length(), false);
        for item in self.items.split_off(first) {
            let old = &self.outline.values[item.values()[0]];
            if !is_counted && !old.symbol.as_ref().is_some_and(is_of_list) {
                self.items.push(item);
                continue;
            }
            is_character |= old.is_character;
            // The count in words is the safer, for pasting spoils subscripts.
            length =
                old.length.clone().filter(|_| item.values().len() == run.symbols.len()).or(length);
            item.values().iter().for_each(|&it| self.outline.values[it] = Mention::default());
        }
        let symbols = run.symbols.iter().map(|it| Symbol::new(&it.base, "i"));
        let values = Vec::from_iter(symbols.map(|it| self.mention(Some(it))));
        for &value in &values {
            let value = &mut self.outline.values[value];
            (value.first_index, value.is_character) = (run.span.start(), is_character);
        }
        self.add_array(values, length);
        self.is_firm = true;
    }

    fn symbol(&mut self, symbol: &Symbol, before: &str) {
        let follows_noun = pattern!(r"@noun (?:[,:] )?$").is_match(before);
        let is_listed = pattern!(r"[NR]\d+ (?:, |and |, and )?$").is_match(before);
        let is_known = self.outline.knows(symbol);
        let is_on_line = |it: &ValueId| self.outline.values[*it].symbol.as_ref() == Some(symbol);
        if self.items.iter().flat_map(OutlineItem::values).any(is_on_line) {
            return;
        }
        if let Some(counted) = self.counted.as_mut().filter(|it| !it.unnamed.is_empty()) {
            let is_letter = self.is_explaining
                && symbol.base.starts_with(char::is_uppercase)
                && pattern!(r"\b(?:either|characters|letters)\b").is_match(before);
            if is_letter {
                return;
            }
            let is_placed =
                !self.is_explaining && (follows_noun || (is_listed && counted.has_names));
            if is_placed || !(is_known || symbol.is_index()) {
                let value = &mut self.outline.values[counted.unnamed.remove(0)];
                let is_bare_array = value.length.is_some() && !symbol.is_running();
                value.symbol = Some(if is_bare_array {
                    Symbol::new(&symbol.base, "i")
                } else {
                    symbol.clone()
                });
                value.place = Some((self.clause.number, self.token));
                counted.has_names = true;
            }
            return;
        }
        let is_object = pattern!(r"\b(?:to|from|between|at|in|by|than|on|(?:of|with) (?:length|size)|of|for|into) (?:the )?$").is_match(before)
            && !pattern!(r"\b(?:(?:values?|consist\w*|composed|made) of|(?:followed|given|described) by) (?:the )?$").is_match(before);
        let is_added = pattern!(r"\b(?:and|then|followed by) (?:\w+ )?(?:@quality )*(?:@noun )?$")
            .is_match(before);
        let is_allowed = match (self.is_explaining, self.is_firm) {
            (true, _) => is_added && follows_noun,
            (false, true) => is_added || follows_noun || is_listed,
            (false, false) => !is_object,
        };
        let is_distinct = follows_noun
            && !self.is_explaining
            && !self.outline.values.iter().any(|it| it.symbol.as_ref() == Some(symbol));
        // With a range of its own, it goes on with the line even after an explanation.
        let is_ranged = self.clause.sentence.has_range_after(self.token)
            && !self.items.is_empty()
            && pattern!(r"(?:,|\band) (?:(?:the|an?|one) (?:\w+ ){1,4})?$").is_match(before);
        if is_ranged && !is_allowed {
            self.value_type = value_type_of(before.trim_end());
        }
        if (is_allowed || is_ranged)
            && (!is_known || (is_distinct && symbol.is_running()))
            && !symbol.is_index()
        {
            let value = self.mention(Some(symbol.clone()));
            self.items.push(OutlineItem::Value(value));
            self.is_firm |= follows_noun && !pattern!(r"\bof (?:\w+ )+$").is_match(before);
        }
    }

    /// Makes an array of `a permutation p of length n`.
    fn named_list(&mut self) -> Option<()> {
        let phrase = pattern!(
            r"\b(?:array|permutation|sequence|list) (N\d+)(?: of (?:length|size) (@amount))?"
        );
        let (found, sentence) = (phrase.captures(self.clause.text())?, self.clause.sentence);
        let name = sentence.symbols(&found[1]).pop()?;
        let [OutlineItem::Value(value)] = self.items[..] else { return None };
        let mention = &mut self.outline.values[value];
        if mention.symbol.as_ref() == Some(&name) && !self.is_firm {
            mention.symbol = Some(Symbol::new(&name.base, "i"));
            self.items.clear();
            self.add_array(vec![value], found.get(2).and_then(|it| sentence.amount(it.as_str())));
        }
        Some(())
    }

    /// Makes an array of `nine integers`, and of `three integers a_i`.
    fn close(&mut self) {
        let Some(Counted { first, unnamed, .. }) = self.counted.take() else { return };
        let Some(OutlineItem::Value(value)) = self.items.get(first).cloned() else { return };
        let (count, mention) = (self.items.len() - first, &self.outline.values[value]);
        let is_array = match &mention.symbol {
            Some(symbol) => symbol.is_running() && unnamed.len() + 1 == count && count > 2,
            None => count > MAX_UNNAMED || (mention.is_character && count > 2),
        };
        if is_array {
            self.items.truncate(first);
            unnamed
                .iter()
                .filter(|&&it| it != value)
                .for_each(|&it| self.outline.values[it] = Mention::default());
            self.add_array(vec![value], Some(Formula::text(count)));
        }
    }
}

/// What the noun that ends `text` says of a value.
fn value_type_of(text: &str) -> Option<ValueType> {
    let types = table![ValueType;
        r"\b(?:(?:real|decimal|point|valued|rational) (?:numbers?|values?|fractions?)|reals?|floats?|rationals?)$" => ValueType::Real,
        r"\b(?:strings?|words?|names?)$" => ValueType::Text,
        r"\b(?:integers?|ints?)(?: numbers?| values?)?$" => ValueType::Integer,
    ];
    look_up(text, types).copied()
}
