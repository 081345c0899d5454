//! Comparisons that tell a list's elements apart, such as `a_i < a_{i+1}` and `a_1 = 0`.

use std::ops::Range;

use super::LimitReader;
use crate::statement::language::{Chain, Formula, Piece, Symbol, Token};
use crate::statement::outline::ValueId;
use crate::statement::pattern::pattern;

impl LimitReader<'_> {
    /// Reads `x_i != x_j or y_i != y_j`, and says which tokens that is.
    pub fn distinct_rows(&mut self) -> Option<Range<usize>> {
        let found = pattern!(r"R\d+(?: or R\d+)+").find(self.shape)?;
        let column = |placeholder| {
            let Token::Chain(chain, _) = self.sentence.token(placeholder)? else { return None };
            let [a, b] =
                <[_; 2]>::try_from(Vec::from_iter(chain.formulas().map(Formula::symbol))).ok()?;
            (chain.relations == ["!="] && a?.base == b?.base && a?.is_running())
                .then(|| self.find(a?).pop())?
        };
        let values = found.as_str().split(" or ").map(column).collect::<Option<Vec<_>>>()?;
        self.add_text(format!("distinct({})", self.names(&values)));
        Some(self.tokens(found.range()))
    }

    /// Writes `i` with `index`, and the earlier of `a_i` and `a_{i+1}` with `prev`.
    pub fn with_positions(&self, formula: &Formula, chain: &Chain) -> Formula {
        let symbols = || chain.formulas().flat_map(Formula::symbols);
        let last_index = |it: &Symbol| it.indices.last().cloned().unwrap_or_default();
        let looks_ahead = symbols().any(|it| last_index(it) == "i+1");
        let array = symbols().flat_map(|it| self.find(it)).find(|&it| self.values[it].is_many());
        let piece = |piece: &Piece| {
            let Piece::Symbol(symbol) = piece else { return None };
            let value = self.find(symbol).pop();
            Some(Piece::Text(match (&last_index(symbol)[..], value) {
                ("", None) if symbol.base == "i" => match self.first_index(array?) - 1 {
                    0 => format!("index({})", self.name(array?)),
                    offset if formula.0.len() == 1 => {
                        format!("index({}){offset:+}", self.name(array?))
                    }
                    offset => format!("(index({}){offset:+})", self.name(array?)),
                },
                ("i+1", Some(value)) => self.name(value).into(),
                ("i-1", Some(value)) if !looks_ahead => format!("prev({})", self.name(value)),
                ("i", Some(value)) if looks_ahead => format!("prev({})", self.name(value)),
                _ => return None,
            }))
        };
        Formula(formula.0.iter().map(|it| piece(it).unwrap_or_else(|| it.clone())).collect())
    }

    /// A list of n-1 parents starts at the second vertex, unless its first subscript is written.
    /// Rows are more often numbered by themselves, so the sentence must say so.
    fn first_index(&self, value: ValueId) -> i64 {
        let is_one_short = self.values[value].counts[0].replace(' ', "").ends_with("-1");
        let from_two = pattern!(r"\bi ?(?:from|=) ?2\b|\b2 ?<= ?i\b|\b1 ?<= ?[A-Za-z_]+ ?< ?i\b");
        let words = self.sentence.all_words();
        // In `p_i <= i`, p_1 is the parent of the second vertex.
        let may_be_own = pattern!(r"_i ?<= ?i ?(?:[),.]|$)").is_match(&words);
        let starts_late =
            (self.values[value].is_in_array && !may_be_own) || from_two.is_match(&words);
        let is_from_zero = pattern!(r"\b0 ?<= ?i\b|\bi ?(?:from|=) ?0\b").is_match(&words);
        let first = if is_from_zero { 0 } else { 1 + i64::from(is_one_short && starts_late) };
        self.mentions[value].first_index.unwrap_or(first)
    }

    /// Whether a position in it is in doubt: it has n-1 elements, and its first subscript is not written.
    pub fn has_unclear_start(&self, value: ValueId) -> bool {
        self.mentions[value].first_index.is_none()
            && self.values[value]
                .counts
                .first()
                .is_some_and(|it| it.replace(' ', "").ends_with("-1"))
    }

    /// `(x_i, y_i) != (x_j, y_j)`, or `(a, b) != (c, d)`.
    pub fn tuples(&mut self, chain: &Chain, token: usize) -> Option<()> {
        let ([left, right], [relation]) = (&chain.lists[..], &chain.relations[..]) else {
            return None;
        };
        let members = |formula: &Formula| {
            let members = formula.0.split(|it| *it == Piece::Text(", ".into()));
            Some(Vec::from_iter(members.map(|it| Formula(it.to_vec()))))
                .filter(|it| it.len() > 1 && it[0].0.len() == 1)
        };
        let (left, right) = (members(left.first()?)?, members(right.first()?)?);
        let bind =
            |side: &[Formula]| side.iter().map(|it| self.bind_one(it)).collect::<Option<Vec<_>>>();
        let text =
            bind(&left).zip(bind(&right)).filter(|_| relation == "!=").and_then(|(left, right)| {
                match left == right {
                    true => Some(
                        left.into_iter()
                            .reduce(|all, next| all.then(", ", next))?
                            .within("distinct("),
                    ),
                    false if left.iter().any(|it| right.contains(it)) => None,
                    false => left
                        .into_iter()
                        .zip(right)
                        .map(|(a, b)| a.then(" != ", b))
                        .reduce(|all, next| all.then(" or ", next)),
                }
            });
        match text {
            Some(text) => _ = self.add(&text, token..token + 1),
            None => self.has_missed = true,
        }
        Some(())
    }

    /// `a_1 = 0` or `a_n != 0`, for one element.
    pub fn one_element(&mut self, chain: &Chain, token: usize) -> Option<()> {
        let [element, bound] = <[_; 2]>::try_from(Vec::from_iter(chain.formulas())).ok()?;
        let symbol = element.symbol().filter(|it| it.indices.len() == 1)?;
        let value = self
            .find(symbol)
            .pop()
            .filter(|&it| self.is_element(symbol, it) && !self.values[it].is_text())?;
        let [count] = &self.values[value].counts[..] else { return None };
        let (first, index) = (self.first_index(value), &symbol.indices[0]);
        let is_last = match first {
            0 => *index == format!("{count}-1") || *count == format!("{index}+1"),
            _ => first == 1 && index == count,
        };
        let position = match index.parse::<i32>() {
            Ok(index) => Some(i64::from(index) - first + 1).filter(|&it| it > 0)?.to_string(),
            Err(_) => is_last.then(|| count.clone())?,
        };
        let text = format!(
            "if index({0}) == {position} then {0} {1} ",
            self.name(value),
            chain.relations[0]
        );
        self.add(&Formula::default().then(&text, self.bind_one(bound)?), token..token + 1);
        Some(())
    }

    /// Takes the order of one value's elements out of `chain`, and leaves their bounds.
    pub fn order(&mut self, chain: &mut Chain, token: usize) -> Option<()> {
        let element = |list: &Vec<Formula>| {
            let [formula] = &list[..] else { return None };
            let symbol = formula.symbol().filter(|it| !it.indices.is_empty())?;
            let value = self.find(symbol).pop().filter(|&it| self.values[it].is_many())?;
            Some((value, symbol.clone()))
        };
        let elements = Vec::from_iter(chain.lists.iter().map(element));
        let first = elements.iter().position(Option::is_some)?;
        let (value, symbol) = elements[first].clone()?;
        let is_again = |it: &Option<(ValueId, Symbol)>| {
            it.as_ref().is_some_and(|it| it.0 == value && it.1 != symbol)
        };
        let again = elements.iter().position(is_again)?;
        let last = elements.iter().rposition(Option::is_some)?;
        let members = Vec::from_iter(
            elements[first..again].iter().map_while(|it| it.as_ref().map(|it| it.0)),
        );
        let (other, name) = (&elements[again].as_ref()?.1, self.name(value).to_owned());
        let is_backward = symbol.indices.concat().contains('+')
            || matches!(&other.indices.concat()[..], "i-1")
            || (elements[last].as_ref()?.1.indices == ["1"] && symbol.indices != ["0"]);
        let relation = chain.relations[first + members.len() - 1].as_str();
        let relation = if is_backward { flipped(relation) } else { relation };
        let are_any_two = (symbol.is_running() && other.is_running())
            || last > again
            || chain.lists.iter().any(Vec::is_empty);
        let per_line = if self.is_in_rows(value) { " per line" } else { "" };
        let is_along_line = symbol.indices.len() == 1 || symbol.indices[0] == other.indices[0];
        let text = match (relation, &members[..]) {
            _ if !is_along_line || !(are_any_two || symbol.is_running() || other.is_running()) => {
                None
            }
            ("<", [_]) => Some(format!("increasing({name}){per_line}")),
            ("<=", [_]) => Some(format!("sorted({name}){per_line}")),
            ("!=", [_]) if are_any_two => Some(format!("distinct({name}){per_line}")),
            ("==", _) | (_, []) => None,
            (_, [.., before]) => Some(format!("prev({}) {relation} {name}", self.name(*before))),
        };
        match text {
            Some(text) => _ = self.add(&Formula::text(text), token..token + 1),
            None => self.has_missed = true,
        }
        let whole = |&it: &ValueId| {
            Vec::from_iter(
                self.mentions[it].symbol.clone().map(|it| Formula(vec![Piece::Symbol(it)])),
            )
        };
        chain.lists.splice(first..=last, members.iter().map(whole));
        chain.relations.drain(first + members.len() - 1..last);
        Some(())
    }
}

fn flipped(relation: &str) -> &str {
    let pairs = [("<", ">"), ("<=", ">="), (">", "<"), (">=", "<=")];
    pairs.into_iter().find(|it| it.0 == relation).map_or(relation, |it| it.1)
}
