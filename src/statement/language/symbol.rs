//! A name with its subscripts.

use crate::statement::markup::{CLOSE, OPEN};
use crate::statement::pattern::pattern;

/// A name as the statement writes it, such as `a_{i,j}`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Symbol {
    pub base: String,
    pub indices: Vec<String>,
}

impl Symbol {
    pub fn new(base: &str, subscript: &str) -> Self {
        let subscript = subscript.replace([OPEN, CLOSE], "");
        let inner = subscript.strip_prefix('{').and_then(|it| it.strip_suffix('}'));
        let inner = pattern!(r"(\w) +(\w)").replace_all(inner.unwrap_or(&subscript), "$1,$2");
        let indices = inner.split(',').map(|it| it.replace(' ', "")).filter(|it| !it.is_empty());
        Self { base: base.into(), indices: indices.collect() }
    }

    /// The names of a text such as `u_i v_i`, if it has nothing else.
    pub fn list(text: &str) -> Option<Vec<Self>> {
        let name = pattern!(r"^([A-Za-z]{1,3}\d?)(?:_([^ ]+))?$");
        let symbol = |word| {
            name.captures(word).map(|it| Self::new(&it[1], it.get(2).map_or("", |it| it.as_str())))
        };
        text.split_whitespace()
            .map(symbol)
            .collect::<Option<_>>()
            .filter(|_| !pattern!(r"\b@common").is_match(text))
    }

    /// As pasting leaves it.
    pub fn flat(&self) -> String {
        self.base.clone() + &self.indices.concat()
    }

    /// Without the subscripts that run, so `x1` for `x_{i,1}`.
    pub fn stem(&self) -> String {
        let fixed = self.indices.iter().filter(|it| !is_running(it));
        fixed.fold(self.base.clone(), |stem, index| stem + index)
    }

    /// Whether it stands for any element, as `a_i` does.
    pub fn is_running(&self) -> bool {
        self.indices.iter().any(|it| is_running(it))
    }

    /// Whether it is a letter that statements count with.
    pub fn is_index(&self) -> bool {
        self.indices.is_empty() && matches!(&self.base[..], "i" | "j")
    }

    /// Whether the subscripts of `other` are among those that its own stand for.
    pub fn covers(&self, other: &Self) -> bool {
        let mut pairs = self.indices.iter().zip(&other.indices);
        pairs.all(|(own, other)| own == other || is_running(own)) && !other.indices.is_empty()
    }

    /// With a subscript that runs, in place of the one at `position` or after the others.
    pub fn running(&self, position: Option<usize>) -> Self {
        let mut symbol = self.clone();
        match position.and_then(|it| symbol.indices.get_mut(it)) {
            Some(index) => *index = "i".into(),
            None => symbol.indices.push("i".into()),
        }
        symbol
    }

    pub fn without(&self, position: usize) -> Self {
        let others = self.indices.iter().enumerate().filter(|it| it.0 != position);
        Self { base: self.base.clone(), indices: others.map(|it| it.1.clone()).collect() }
    }
}

fn is_running(index: &str) -> bool {
    matches!(index.rsplit('_').next(), Some("i" | "j" | "k" | "ij"))
}
