//! A statement's formula, as the text of a description with holes for its names.

use super::{Dialect, Lexeme, LexemeKind, Symbol};
use crate::statement::markup::OPEN;
use crate::statement::pattern::pattern;

const MAX_DEPTH: usize = 8;
const MAX_PIECES: usize = 100;

#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    Text(String),
    Symbol(Symbol),
    /// `|x|`: a length or an absolute value.
    Size(Symbol),
    /// A flattened power as a power, and as it stands.
    Either(String, String),
    /// Opens the bracket of a sum, which may be over a case or over the file.
    Sum,
    /// Words in place of a name, as in `1 <= each height <= 9`.
    Phrase(String),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Formula(pub Vec<Piece>);

impl Formula {
    /// All of `text`, in which every word is a name.
    pub fn parse(text: &str) -> Option<Self> {
        let lexemes = Dialect::default().lex(&format!("{OPEN}{text}"));
        let mut parser = Parser { lexemes: &lexemes, at: 0, is_flattened: false };
        parser.formula().filter(|_| parser.at == lexemes.len())
    }

    pub fn text(text: impl ToString) -> Self {
        Self(vec![Piece::Text(text.to_string())])
    }

    pub fn symbol(&self) -> Option<&Symbol> {
        if let [Piece::Symbol(symbol)] = &self.0[..] { Some(symbol) } else { None }
    }

    pub fn symbols(&self) -> impl Iterator<Item = &Symbol> {
        self.0.iter().filter_map(|piece| match piece {
            Piece::Symbol(symbol) | Piece::Size(symbol) => Some(symbol),
            _ => None,
        })
    }

    pub fn is_constant(&self) -> bool {
        self.0.iter().all(|it| matches!(it, Piece::Text(_) | Piece::Either(..)))
    }

    /// Its value, if it is a small whole number.
    pub fn count(&self) -> Option<usize> {
        if let [Piece::Text(text)] = &self.0[..] { text.parse().ok() } else { None }
    }

    pub fn then(mut self, sign: &str, other: Self) -> Self {
        self.0.push(Piece::Text(sign.into()));
        self.0.extend(other.0);
        self
    }

    /// As a description has it, with `write` for each piece that is more than text.
    pub fn write(&self, mut write: impl FnMut(&Piece) -> Option<String>) -> Option<String> {
        let piece =
            |it: &Piece| if let Piece::Text(text) = it { Some(text.clone()) } else { write(it) };
        self.0.iter().map(piece).collect()
    }

    pub fn summed(self) -> Self {
        Self([Piece::Sum].into_iter().chain(self.0).chain([Piece::Text(")".into())]).collect())
    }

    /// `before`, this, and a closing bracket.
    pub fn within(self, before: &str) -> Self {
        Self::default().then(before, self).then(")", Self::default())
    }
}

pub struct Parser<'l> {
    pub lexemes: &'l [Lexeme],
    pub at: usize,
    pub is_flattened: bool,
}

impl<'l> Parser<'l> {
    pub fn peek(&self) -> Option<&'l Lexeme> {
        self.lexemes.get(self.at)
    }

    /// Passes the next word or sign, if it is one of these.
    pub fn eat(&mut self, any: &[&str]) -> Option<&'l str> {
        let text = self.peek().map(Lexeme::text).filter(|it| any.contains(it))?;
        self.at += 1;
        Some(text)
    }

    /// Stays in place unless `read` succeeds.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.at;
        read(self).or_else(|| {
            self.at = start;
            None
        })
    }

    pub fn formula(&mut self) -> Option<Formula> {
        self.attempt(|it| it.expression(0))
    }

    /// The text keeps its order, so precedence is left to the description's parser.
    fn expression(&mut self, depth: usize) -> Option<Formula> {
        let is_negative = self.eat(&["-", "+"]) == Some("-");
        let first = self.power(depth, false)?;
        let mut all = if is_negative { Formula::default().then("-", first) } else { first };
        while all.0.len() < MAX_PIECES {
            if let Some(sum) = self.attempt(|it| it.rest_of_sum(&all, depth)) {
                all = sum;
            }
            let Some((sign, next)) = self.attempt(|it| {
                let sign = it.eat(&["+", "-", "*", "/", "%"]).or_else(|| it.spelt_operator())?;
                Some((sign, it.power(depth, sign == "*" && all.is_constant())?))
            }) else {
                return Some(all);
            };
            all = all.then(sign, next);
        }
        None
    }

    /// The sum of all `a`, if `terms` and what follows are like `a_1 + a_2 + ... + a_n`.
    fn rest_of_sum(&mut self, terms: &Formula, depth: usize) -> Option<Formula> {
        self.eat(&["+"]).and(self.eat(&["..."])).and(self.eat(&["+"]))?;
        let last = self.power(depth, false)?;
        let whole = Symbol::new(&last.symbols().next()?.base, "i");
        let is_alike = terms.symbols().all(|it| it.base == whole.base);
        let term = match &last.0[..] {
            [Piece::Size(_)] => Piece::Size(whole),
            [Piece::Symbol(_)] => Piece::Symbol(whole),
            _ => return None,
        };
        is_alike.then(|| Formula(vec![term]).summed())
    }

    /// `n mod 2`, `2n`, `n(n-1)`, or `2 x 10^5` with a letter for the sign.
    fn spelt_operator(&mut self) -> Option<&'static str> {
        if self.eat(&["mod"]).is_some() {
            return Some("%");
        }
        let is_number =
            |it: Option<&Lexeme>| matches!(it, Some(Lexeme { kind: LexemeKind::Number(_), .. }));
        let (before, next) = (&self.lexemes[self.at - 1], self.peek()?);
        let is_cross = matches!(&next.kind, LexemeKind::Symbol(it) if it.flat() == "x");
        if is_cross && is_number(Some(before)) && is_number(self.lexemes.get(self.at + 1)) {
            self.at += 1;
            return Some("*");
        }
        let is_factor = matches!(next.kind, LexemeKind::Symbol(_)) || next.text() == "(";
        let is_spaced = is_number(Some(before))
            && before.is_math
            && next.is_math
            && next.text() != "("
            && before.span.end + 1 == next.span.start;
        (is_factor && (next.is_glued || is_spaced)).then_some("*")
    }

    fn power(&mut self, depth: usize, is_factor: bool) -> Option<Formula> {
        let base = self.atom(depth, is_factor)?;
        if let Some(word) = self.eat(&["squared", "cubed"]) {
            return Some(base.then("^", Formula::text(if word == "squared" { 2 } else { 3 })));
        } else if self.eat(&["^"]).is_none() {
            return Some(base);
        }
        let sign = self.eat(&["-"]).map_or("^", |_| "^-");
        Some(base.then(sign, self.atom(depth, false)?))
    }

    fn atom(&mut self, depth: usize, is_factor: bool) -> Option<Formula> {
        let lexeme = self.peek().filter(|_| depth < MAX_DEPTH)?;
        if let Some(number) = self.spelt_number() {
            return Some(Formula::text(number));
        }
        self.at += 1;
        let mut closed =
            |close| self.expression(depth + 1).filter(|_| self.eat(&[close]).is_some());
        Some(match (&lexeme.kind, lexeme.text()) {
            (LexemeKind::Number(digits), _) => self.number(digits, lexeme.span.len(), is_factor),
            (LexemeKind::Symbol(symbol), _) => Formula(vec![Piece::Symbol(self.indexed(symbol))]),
            (_, open @ ("(" | "{")) => match closed(if open == "(" { ")" } else { "}" })? {
                inner if inner.0.len() == 1 && open == "{" => inner,
                inner => inner.within("("),
            },
            (_, "|") => size(closed("|")?),
            (_, function @ ("min" | "max" | "abs" | "gcd" | "len")) => {
                self.eat(&["(", "{"])?;
                let mut arguments = self.expression(depth + 1)?;
                while self.eat(&[","]).is_some() {
                    arguments = arguments.then(", ", self.expression(depth + 1)?);
                }
                self.eat(&[")", "}"])?;
                arguments.within(&format!("{function}("))
            }
            (_, "sum") if lexeme.is_math => {
                self.eat(&["of"])?;
                self.expression(depth + 1)?.summed()
            }
            _ => return None,
        })
    }

    /// `a[i]` is `a_i`.
    pub fn indexed(&mut self, symbol: &Symbol) -> Symbol {
        let mut symbol = symbol.clone();
        while let [open, index, close, ..] = &self.lexemes[self.at..]
            && (open.text(), close.text(), open.is_glued) == ("[", "]", true)
        {
            symbol.indices.push(match &index.kind {
                LexemeKind::Symbol(index) => index.flat(),
                LexemeKind::Number(index) => index.clone(),
                _ => break,
            });
            self.at += 3;
        }
        symbol
    }

    /// `width` is that of its spelling. One with marks between thousands is no power.
    fn number(&mut self, digits: &str, width: usize, is_factor: bool) -> Formula {
        if let Some(zeros) = self.scale() {
            return Formula::text(format!("{digits}*10^{zeros}"));
        }
        let powers = pattern!(
            r"^(?:(10)([2-9]|1\d|[1-9]0{2,6}|[2-5]0)|(2)(1[5-9]|2[0-46-9]|3[0-2]|6[0-4]|10{3,6}))$"
        );
        let Some(found) = powers.captures(digits) else { return Formula::text(digits) };
        let (_, [base, exponent]) = found.extract();
        // A description takes these digits for a mistake, unless they are written as a sum.
        let plain = match digits.parse::<u64>() {
            Ok(number) if number % 100 > 0 => format!("({}+{})", number / 100 * 100, number % 100),
            _ => digits.into(),
        };
        let power = format!("{base}^{exponent}");
        let is_less_one = base == "2" && self.peek().is_some_and(|it| it.text() == "-");
        Formula(vec![match self.is_flattened && width == digits.len() {
            true if (is_factor && base == "10") || is_less_one => Piece::Text(power),
            true => Piece::Either(power, plain),
            // Some of a statement's powers may be typed, and others pasted.
            false
                if width == digits.len() && pattern!(r"^10(?:[3-9]|1[2-8])$").is_match(digits) =>
            {
                Piece::Either(power, plain)
            }
            false => Piece::Text(plain),
        }])
    }
}

/// `|inner|`
pub fn size(inner: Formula) -> Formula {
    match inner.symbol() {
        Some(symbol) => Formula(vec![Piece::Size(symbol.clone())]),
        None => inner.within("abs("),
    }
}
