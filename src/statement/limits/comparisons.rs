//! Limits in symbols, such as `1 <= a_1 < a_2 < ... < a_n <= 10^9`.

use super::types::huge_exponent;
use super::{LimitReader, is_conditional};
use crate::statement::language::{Chain, Formula, Piece, Symbol, Token};
use crate::statement::pattern::pattern;
use crate::statement::sections::Part;

/// What the words around a comparison make of it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Force {
    Limit,
    /// It stands in the running text, so it may be no promise.
    Likely,
    /// It looks like a limit, but holds only sometimes.
    Restricted,
    Remark,
}

impl LimitReader<'_> {
    pub fn comparisons(&mut self) {
        let all = self.sentence.tokens.iter().enumerate();
        let taken = self
            .distinct_rows()
            .or_else(|| self.rare_cases())
            .or_else(|| self.logic().map(|()| 0..all.len()))
            .unwrap_or(0..0);
        for (token, it) in all.filter(|it| !taken.contains(&it.0)) {
            let Token::Chain(chain, is_whole) = it else { continue };
            let force = self.force(chain, token);
            self.has_missed |= force == Force::Restricted;
            if matches!(force, Force::Limit | Force::Likely) {
                let (first, chain) = (self.found.len(), self.with_words(chain, token));
                let is_doubtful = !is_whole
                    || force == Force::Likely
                    || self.is_vague(&chain)
                    || self.is_for_some_positions(&chain);
                self.each_position(chain).into_iter().for_each(|it| self.chain(it, token));
                self.found[first..].iter_mut().for_each(|it| it.0.is_doubtful |= is_doubtful);
            }
        }
    }

    /// The shape before a token, and after it.
    fn around(&self, token: usize) -> (&str, &str) {
        let [start, end] = [token, token + 1].map(|it| self.sentence.shape.offset(it));
        (&self.shape[..start], &self.shape[end..])
    }

    fn force(&self, chain: &Chain, token: usize) -> Force {
        let (before, after) = self.around(token);
        let is_bracketed = before.matches('(').count() > before.matches(')').count();
        let is_range = chain.lists.len() > 2 && !chain.relations.contains(&"==".into());
        let is_promised = !matches!(self.sentence.part, Part::Input | Part::Legend)
            || pattern!(r"\b(?:guarantee\w*|assume|satisf\w+|holds?)\b").is_match(self.shape);
        // A range in brackets is of the name before it, whatever the sentence goes on to say.
        let clause = before.rfind('(').filter(|_| is_bracketed && is_range).unwrap_or(0);
        let has_condition = is_conditional(&before[clause..])
            || pattern!(r"\b(?:or|not) $").is_match(before)
            || pattern!(r"^(?:, )?(?:or R|(?:if|when|unless|for some)\b)").is_match(after);
        let is_restricted =
            self.is_under_condition || (has_condition && !self.is_quantified(token));
        let has_formula = chain.formulas().any(|it| it.symbol().is_none() && !it.is_constant());
        // `a + b = n` defines nothing, unlike `n = a + b`.
        let is_equation = chain.lists[0].iter().any(|it| it.symbols().count() > 1);
        let is_case = chain.relations[0] == "==" && !(is_equation || is_bracketed && has_formula);
        let is_story = self.sentence.part == Part::Legend && !(is_range && is_bracketed);
        match (is_promised || is_range, is_restricted) {
            _ if is_story || self.is_quantifier(chain) => Force::Remark,
            (true, true) => Force::Restricted,
            (true, false) => Force::Limit,
            _ if is_restricted || is_case => Force::Remark,
            _ if is_bracketed => Force::Limit,
            _ => Force::Likely,
        }
    }

    /// `chain` with a `sum of` before it taken in, and with nouns as phrases, as in `1 <= height <= 9`.
    fn with_words(&self, chain: &Chain, token: usize) -> Chain {
        let mut chain = chain.clone();
        if pattern!(r"\bsum of (?:all )?$").is_match(self.around(token).0) {
            chain.lists[0].iter_mut().for_each(|it| *it = it.clone().summed());
        }
        if let [_, subjects, _] = &mut chain.lists[..] {
            for subject in subjects {
                let noun =
                    subject.symbol().filter(|it| it.base.len() > 3 && self.find(it).is_empty());
                if let Some(noun) = noun {
                    *subject = Formula(vec![Piece::Phrase(noun.base.clone())]);
                }
            }
        }
        chain
    }

    /// Whether it has words for a name, a name that nothing explains, or what may be a flattened `n^2`.
    fn is_vague(&self, chain: &Chain) -> bool {
        let is_power = |it: &Symbol| it.flat().ends_with(['2', '3']) && self.find(it).is_empty();
        chain.formulas().any(|it| {
            matches!(it.0[..], [Piece::Phrase(_)])
                || it.symbols().any(|it| is_power(it) || self.is_sole_length(it))
        })
    }

    /// Whether it has subscripts or positions that another comparison counts from 0, or ties together
    /// as `|i-j| = 1` does.
    fn is_for_some_positions(&self, chain: &Chain) -> bool {
        let symbols = || chain.formulas().flat_map(Formula::symbols);
        let (has_position, has_two) = (
            symbols().any(|it| it.flat() == "i"),
            symbols().any(|it| it.indices == ["i"]) && symbols().any(|it| it.indices == ["j"]),
        );
        let is_unclear =
            symbols().flat_map(|it| self.find(it)).any(|it| self.has_unclear_start(it));
        (has_position && is_unclear)
            || self.sentence.tokens.iter().any(|token| match token {
                Token::Chain(other, _) if self.is_quantifier(other) => {
                    let is_from_zero = other.lists[0].iter().any(|it| it.count() == Some(0));
                    (has_position && is_from_zero && other.relations[0] == "<=")
                        || (has_two && other.relations.contains(&"==".into()))
                }
                _ => false,
            })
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
    pub fn is_quantified(&self, token: usize) -> bool {
        let (before, after) = self.around(token);
        let leading = pattern!(r"\b(?:if|when) (R\d+) (?:, )?(?:then )?(?:R\d+ (?:, |and )+)*$")
            .captures(before);
        let trailing =
            pattern!(r"^(?:, )?(?:if|when) (R\d+)(?: [.,;)]| for | holds|$)").captures(after);
        let condition = leading.or(trailing).and_then(|it| self.sentence.token(&it[1]));
        matches!(condition, Some(Token::Chain(chain, _)) if self.is_quantifier(chain))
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
}

fn join(lists: &[Formula], relations: &[String]) -> Formula {
    let links = relations.iter().zip(&lists[1..]);
    links.fold(lists[0].clone(), |all, (relation, next)| {
        all.then(&format!(" {relation} "), next.clone())
    })
}
