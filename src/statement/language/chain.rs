//! Comparisons, such as `1 <= l, r <= n`.

use super::formula::{Parser, size};
use super::{Formula, LexemeKind, Piece, Symbol};

const RELATIONS: [&str; 7] = ["<", "<=", ">", ">=", "=", "==", "!="];
const MAX_LIST: usize = 30;
const MAX_PHRASE: usize = 14;

#[derive(Clone, Debug, PartialEq)]
pub struct Chain {
    /// An empty list is an ellipsis.
    pub lists: Vec<Vec<Formula>>,
    /// One between each two lists.
    pub relations: Vec<String>,
}

impl Chain {
    pub fn formulas(&self) -> impl Iterator<Item = &Formula> {
        self.lists.iter().flatten()
    }

    /// The names that it is about: those within its bounds, or else those on its left.
    pub fn subjects(&self) -> impl Iterator<Item = &Symbol> {
        let lists = match &self.lists[..] {
            [_, inner @ .., _] if !inner.is_empty() => inner,
            [left, _] if left.iter().all(Formula::is_constant) => &self.lists[1..],
            lists => &lists[..1],
        };
        lists.iter().flatten().filter(|it| it.0.len() == 1).flat_map(Formula::symbols)
    }
}

impl Parser<'_> {
    pub fn chain(&mut self) -> Option<Chain> {
        self.attempt(|it| {
            let first = it.operand()?;
            let mut chain = Chain { lists: vec![it.list(first)], relations: Vec::new() };
            while chain.relations.len() < MAX_LIST
                && let Some((relation, list)) = it.attempt(|it| it.link(&chain))
            {
                chain.relations.push(relation);
                chain.lists.push(list);
            }
            (!chain.relations.is_empty()).then_some(chain)
        })
    }

    /// A relation and what follows it. A comma after that may go on with a list, or start a new chain.
    fn link(&mut self, chain: &Chain) -> Option<(String, Vec<Formula>)> {
        let relation = self.eat(&RELATIONS)?;
        let spelling = if relation == "=" { "==" } else { relation }.to_owned();
        if self.eat(&["..."]).is_some() {
            return Some((spelling, Vec::new()));
        }
        let is_second = chain.relations.is_empty() && relation.starts_with(['<', '>']);
        let first = match is_second && chain.formulas().all(Formula::is_constant) {
            true => self.attempt(Self::phrase).or_else(|| self.operand())?,
            false => self.operand()?,
        };
        let is_lower_bound = |it: &Formula| it.is_constant() || it.0[0] == Piece::Text("-".into());
        let list = self.attempt(|it| {
            let list = it.list(first.clone());
            let goes_on = it.peek().is_some_and(|it| it.text().starts_with(&relation[..1]));
            // `k <= n, x <= m` is two chains, but `l <= x_i, y_i <= r` is one.
            let goes_on = goes_on
                && list.iter().flat_map(Formula::symbols).all(Symbol::is_running)
                && !chain.formulas().flat_map(Formula::symbols).any(Symbol::is_running);
            let is_repeated = list.iter().any(|it| chain.lists[0].contains(it));
            (is_second && !is_repeated && (goes_on || chain.formulas().all(is_lower_bound)))
                .then_some(list)
        });
        Some((spelling, list.unwrap_or_else(|| vec![first])))
    }

    /// `first`, and any more of its kind after commas.
    fn list(&mut self, first: Formula) -> Vec<Formula> {
        let is_plain = |it: &Formula| matches!(it.0[..], [Piece::Symbol(_) | Piece::Size(_)]);
        let mut list = vec![first];
        while is_plain(&list[0])
            && list.len() < MAX_LIST
            && let Some(next) = self.attempt(|it| {
                it.eat(&[",", "..."])?;
                while it.eat(&[",", "..."]).is_some() {}
                it.operand().filter(|next| is_plain(next) && !list.contains(next))
            })
        {
            list.push(next);
        }
        list
    }

    fn operand(&mut self) -> Option<Formula> {
        let length = self.attempt(|it| {
            it.eat(&["the"]);
            it.eat(&["length"]).and(it.eat(&["of"]))?;
            while it.eat(&["the", "each", "string"]).is_some() {}
            it.formula().map(size)
        });
        length.or_else(|| self.attempt(Self::tuple)).or_else(|| self.formula())
    }

    /// `(x_i, y_i)`, which only a comparison with another such can use.
    fn tuple(&mut self) -> Option<Formula> {
        self.eat(&["(", "{"])?;
        let mut members =
            self.formula()?.then(", ", self.eat(&[","]).and_then(|_| self.formula())?);
        while self.eat(&[","]).is_some() {
            members = members.then(", ", self.formula()?);
        }
        self.eat(&[")", "}"]).map(|_| members)
    }

    /// Words up to the next relation.
    fn phrase(&mut self) -> Option<Formula> {
        let rest = &self.lexemes[self.at..];
        let length =
            rest.iter().take(MAX_PHRASE).position(|it| it.text().starts_with(['<', '>']))?;
        let words = rest[..length].iter().map(|it| match &it.kind {
            LexemeKind::Word(word) => Some(word.clone()),
            LexemeKind::Symbol(symbol) => Some(symbol.base.clone()),
            _ => None,
        });
        let words = words.collect::<Option<Vec<_>>>().filter(|_| rest[0].is_word())?;
        let start = self.at;
        if self.operand().is_some() && self.at == start + length {
            return None;
        }
        self.at = start + length;
        Some(Formula(vec![Piece::Phrase(words.join(" "))]))
    }
}
