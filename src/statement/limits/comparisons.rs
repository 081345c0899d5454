//! Limits in symbols, such as `1 <= a_1 < a_2 < ... < a_n <= 10^9`.

use super::types::huge_exponent;
use super::{LimitReader, is_conditional};
use crate::statement::language::{Chain, Formula, Piece, Symbol, Token};
use crate::statement::outline::ValueId;
use crate::statement::pattern::pattern;
use crate::statement::sections::Part;

impl LimitReader<'_> {
    pub fn comparisons(&mut self) {
        if self.distinct_rows().or_else(|| self.logic()).is_some() {
            return;
        }
        for (token, it) in self.sentence.tokens.iter().enumerate() {
            let Token::Chain(chain, is_whole) = it else { continue };
            if self.is_quantifier(chain) {
                continue;
            }
            let before = &self.shape[..self.sentence.shape.offset(token)];
            let after = &self.shape[self.sentence.shape.offset(token + 1)..];
            let is_bracketed = before.matches('(').count() > before.matches(')').count();
            let is_range = chain.lists.len() > 2 && !chain.relations.contains(&"==".into());
            let is_promised = !matches!(self.sentence.part, Part::Input | Part::Legend)
                || pattern!(r"\b(?:guarantee\w*|assume|satisf\w+|holds?)\b").is_match(self.shape);
            let clause =
                if is_bracketed { &before[before.rfind('(').unwrap_or(0)..] } else { before };
            let is_restricted = self.is_under_condition
                || is_conditional(if is_range { clause } else { before })
                || pattern!(r"\b(?:or|not) $").is_match(before)
                || pattern!(r"^(?:, )?(?:or R|(?:if|when|unless|for some)\b)").is_match(after)
                    && !self.is_quantified(token);
            let is_limit = match self.sentence.part {
                Part::Legend => is_range && is_bracketed,
                _ => {
                    is_promised
                        || is_range
                        || chain.relations[0] != "=="
                        || (is_bracketed
                            && chain
                                .formulas()
                                .any(|it| it.symbol().is_none() && !it.is_constant()))
                }
            };
            let is_under_index =
                is_restricted && !self.is_under_condition && self.is_quantified(token);
            if is_limit && (!is_restricted || is_under_index) {
                let first = self.limits.len();
                let is_sum = pattern!(r"\bsum of (?:all )?$").is_match(before);
                let mut own = chain.clone();
                if is_sum {
                    own.lists[0].iter_mut().for_each(|it| {
                        *it = Formula(vec![Piece::Sum])
                            .then("", it.clone())
                            .then(")", Formula::default())
                    });
                }
                self.each_position(own).into_iter().for_each(|it| self.chain(it, token));
                let is_power =
                    |it: &Symbol| it.flat().ends_with(['2', '3']) && self.find(it).is_empty();
                let is_vague = chain
                    .formulas()
                    .any(|it| matches!(it.0[..], [Piece::Phrase(_)]) || it.symbols().any(is_power));
                let is_doubtful =
                    !is_whole || is_vague || !(is_promised || is_range || is_bracketed);
                self.limits[first..].iter_mut().for_each(|it| it.is_doubtful |= is_doubtful);
            } else {
                self.has_missed |= is_promised || is_range;
            }
        }
    }

    /// A sentence that is just `if A, then B` or `A or B`.
    fn logic(&mut self) -> Option<()> {
        let forms = pattern!(
            r"^(?:it is guaranteed that )?(?:if (R\d+) (?:, )?(?:then )?(R\d+)|(?:either )?(R\d+) or (R\d+))(?: holds)?(?: \.)?$"
        );
        let found = forms.captures(self.shape).filter(|_| self.sentence.part != Part::Legend)?;
        let side = |placeholder: &str| {
            let Some(Token::Chain(chain, true)) = self.sentence.token(placeholder) else {
                return None;
            };
            let lists = chain
                .lists
                .iter()
                .map(|it| self.bind_list(it, chain))
                .collect::<Option<Vec<_>>>()?;
            Some(join(&lists, &chain.relations))
        };
        let (_, [first, second]) = found.extract();
        let text = match found.get(1) {
            Some(_) => Formula::default().then("if ", side(first)?).then(" then ", side(second)?),
            None => side(first)?.then(" or ", side(second)?),
        };
        self.add(&text, 0..self.sentence.tokens.len());
        Some(())
    }

    /// `x_i != x_j or y_i != y_j`
    fn distinct_rows(&mut self) -> Option<()> {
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
        // The sentence may hold other comparisons too.
        (self.shape.matches('R').count() <= values.len() + 2).then_some(())
    }

    /// `x_i < m_i`, once for `x_1` and `m_1` and so on, where those are single values.
    fn each_position(&self, chain: Chain) -> Vec<Chain> {
        let several = |it: &Formula| it.symbol().map(|it| self.find(it)).filter(|it| it.len() > 1);
        let counts = Vec::from_iter(
            chain.lists.iter().filter_map(|list| list.iter().find_map(several)).map(|it| it.len()),
        );
        if counts.len() < 2 || counts.iter().any(|&it| it != counts[0]) {
            return vec![chain];
        }
        let at = |position: usize| {
            let own = |it: &Formula| {
                self.mentions[*several(it)?.get(position)?]
                    .symbol
                    .clone()
                    .map(|it| Formula(vec![Piece::Symbol(it)]))
            };
            let lists = chain
                .lists
                .iter()
                .map(|list| list.iter().map(|it| own(it).unwrap_or_else(|| it.clone())).collect());
            Chain { lists: lists.collect(), relations: chain.relations.clone() }
        };
        (0..counts[0]).map(at).collect()
    }

    /// Whether it only says which subscripts are meant, as `1 <= i < j <= n` does.
    fn is_quantifier(&self, chain: &Chain) -> bool {
        let is_index =
            |it: &Symbol| matches!(&it.flat()[..], "i" | "j" | "k") && self.find(it).is_empty();
        let are_indices =
            |symbols: Vec<&Symbol>| !symbols.is_empty() && symbols.into_iter().all(is_index);
        are_indices(chain.subjects().collect())
            || are_indices(chain.formulas().flat_map(Formula::symbols).collect())
    }

    /// Whether the only condition on a comparison is one like `if i != j`.
    fn is_quantified(&self, token: usize) -> bool {
        let is_unequal = |it: &Token| matches!(it, Token::Chain(chain, _) if self.is_quantifier(chain) && chain.subjects().count() + chain.lists.len() > 2);
        let near = &self.sentence.tokens[token.saturating_sub(3)..];
        near.iter().take(7).any(is_unequal)
    }

    fn chain(&mut self, mut chain: Chain, token: usize) {
        if self
            .tuples(&chain, token)
            .or_else(|| self.digits(&chain, token))
            .or_else(|| self.one_element(&chain, token))
            .is_some()
        {
            return;
        }
        self.order(&mut chain, token);
        // In `a < P = 7`, P only names the constant.
        if let [.., name, _] = &chain.lists[..]
            && chain.lists.len() > 2
            && chain.relations.ends_with(&["==".into()])
            && self.bind_list(name, &chain).is_none()
        {
            chain.lists.remove(chain.lists.len() - 2);
            chain.relations.pop();
        }
        let lists = Vec::from_iter(chain.lists.iter().map(|it| self.bind_list(it, &chain)));
        self.has_missed |= lists.contains(&None);
        let mut start = 0;
        for stretch in lists.split(Option::is_none) {
            let is_constant =
                chain.lists[start..][..stretch.len()].iter().flatten().all(Formula::is_constant);
            if stretch.len() > 1 && !is_constant {
                let bound = Vec::from_iter(stretch.iter().flatten().cloned());
                self.add(&join(&bound, &chain.relations[start..]), token..token + 1);
            }
            start = (start + stretch.len() + 1).min(chain.relations.len());
        }
    }

    fn bind_list(&self, list: &[Formula], chain: &Chain) -> Option<Formula> {
        let mut bound = Vec::new();
        for formula in list {
            // `a_1, ..., a_n` is all of a.
            let is_spread = |it: &&Symbol| {
                list.iter()
                    .filter_map(Formula::symbol)
                    .filter(|other| other.base == it.base)
                    .count()
                    > 1
            };
            let whole = formula.symbol().filter(is_spread).map(|it| self.find(it));
            let formulas = match whole.filter(|it| !it.is_empty()) {
                Some(values) => {
                    Some(values.iter().map(|&it| Formula::text(self.name(it))).collect())
                }
                None => self.bind(&self.with_positions(formula, chain)),
            };
            // One unknown name does not spoil a list.
            for formula in formulas.into_iter().flatten() {
                bound.extend((!bound.contains(&formula)).then_some(formula));
            }
        }
        bound.into_iter().reduce(|all, next| all.then(", ", next))
    }

    /// Writes `i` with `index`, and the earlier of `a_i` and `a_{i+1}` with `prev`.
    fn with_positions(&self, formula: &Formula, chain: &Chain) -> Formula {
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
    fn first_index(&self, value: ValueId) -> i64 {
        let is_one_short = self.values[value].counts[0].replace(' ', "").ends_with("-1");
        self.mentions[value]
            .first_index
            .unwrap_or(1 + i64::from(is_one_short && self.values[value].is_in_array))
    }

    /// `(x_i, y_i) != (x_j, y_j)`, or `(a, b) != (c, d)`.
    fn tuples(&mut self, chain: &Chain, token: usize) -> Option<()> {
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

    /// `a_1 = 0` or `a_n != 0`, for the first or the last element.
    fn one_element(&mut self, chain: &Chain, token: usize) -> Option<()> {
        let [element, bound] = <[_; 2]>::try_from(Vec::from_iter(chain.formulas())).ok()?;
        let symbol = element.symbol().filter(|it| it.indices.len() == 1)?;
        let value = self
            .find(symbol)
            .pop()
            .filter(|&it| self.is_element(symbol, it) && !self.values[it].is_text())?;
        let [count] = &self.values[value].counts[..] else { return None };
        let (first, index) = (self.first_index(value), &symbol.indices[0]);
        let is_last = first == 1 && index == count || first == 0 && *index == format!("{count}-1");
        let position =
            if index.parse() == Ok(first) { "1" } else { Some(count).filter(|_| is_last)? };
        let text = format!(
            "if index({0}) == {position} then {0} {1} ",
            self.name(value),
            chain.relations[0]
        );
        self.add(&Formula::default().then(&text, self.bind_one(bound)?), token..token + 1);
        Some(())
    }

    /// A number that is too long for an integer is a string of digits.
    fn digits(&mut self, chain: &Chain, token: usize) -> Option<()> {
        let exponent = huge_exponent(chain.lists.last()?.first()?)?;
        let length = exponent + usize::from(chain.relations.last()? == "<=");
        let values = Vec::from_iter(chain.subjects().flat_map(|it| self.find(it)));
        let is_positive = chain.lists[0].iter().any(|it| it.count().is_some_and(|it| it > 0));
        for value in values {
            let is_signed = chain
                .formulas()
                .any(|it| matches!(it.0[0], Piece::Size(_)) || it.0[0] == Piece::Text("-".into()));
            let (name, zero) = (
                self.name(value).to_owned(),
                if is_signed {
                    "0|-?"
                } else if is_positive {
                    ""
                } else {
                    "0|"
                },
            );
            let length = length + usize::from(is_signed);
            let limit = self.add(
                &Formula::text(format!("{name} matches \"{zero}[1-9][0-9]*\"")),
                token..token + 1,
            );
            limit.readings.push(format!("{name} in [0-9{}]", if is_signed { "\\-" } else { "" }));
            // Unless the bound is strict, the length alone allows more than it does.
            self.add(&Formula::text(format!("1 <= len({name}) <= {length}")), token..token + 1)
                .is_doubtful = length > exponent
                || chain.formulas().flat_map(|it| &it.0).any(|it| matches!(it, Piece::Either(..)));
        }
        Some(())
    }

    /// Takes the order of one value's elements out of `chain`, and leaves their bounds.
    fn order(&mut self, chain: &mut Chain, token: usize) -> Option<()> {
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
        let per_line = if self.values[value].is_in_array && self.values[value].counts.len() > 1 {
            " per line"
        } else {
            ""
        };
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

fn join(lists: &[Formula], relations: &[String]) -> Formula {
    let links = relations.iter().zip(&lists[1..]);
    links.fold(lists[0].clone(), |all, (relation, next)| {
        all.then(&format!(" {relation} "), next.clone())
    })
}
