//! Promises on edges: a tree, no loops or double edges, connected, or no cycles.

use super::{LimitReader, is_conditional, is_open};
use crate::statement::language::Token;
use crate::statement::outline::{ValueId, ValueType};
use crate::statement::pattern::pattern;
use crate::statement::sections::Part;

/// Two values that may be the ends of edges.
struct Edges {
    ends: [ValueId; 2],
    /// How many there are, as a formula.
    vertices: String,
    is_one_short: bool,
}

impl LimitReader<'_> {
    pub fn graphs(&mut self) {
        let says = |phrase: &regex::Regex| {
            phrase.find(self.shape).is_some_and(|it| !is_open(&self.shape[..it.start()]))
        };
        // A denial reaches as far as the next `but`, modal verb or new subject.
        let denies = |phrase: &regex::Regex| {
            let denial = pattern!(
                r"\b(?:no|neither|nor|without|(?:not|doesnot|donot|cannot) (?:contain|have|be|connect\w*))\b"
            );
            let turn = pattern!(r"\b(?:but|may|might|can|could|although|though|however|more)\b|;");
            phrase.find(self.shape).is_some_and(|found| {
                let before = &self.shape[..found.start()];
                denial.find_iter(before).last().is_some_and(|it| {
                    !turn.is_match(&before[it.end()..]) && !is_conditional(&before[..it.start()])
                })
            })
        };
        let is_story = self.sentence.part == Part::Legend;
        let is_simple = says(pattern!(
            r"\bsimple (?:\w+ |, ){0,3}graph|\bgraph (?:\w+ ){0,2}is (?:\w+ and )?simple\b"
        ));
        let has_no_loops = is_simple || denies(pattern!(r"\b(?:loops?|to itself|with itself)\b"));
        let doubles =
            pattern!(r"\b(?:multi(?:ple)? ?|parallel |double |duplicate |repeated )@edges\b");
        let has_no_doubles = is_simple
            || denies(doubles)
            || says(pattern!(
                r"\b(?:at most|no more than) one (?:\w+ )?@edge\b[^.]*\b(?:pair|two|between)\b|\b(?:pair|two|between)\b[^.]*(?:at most|no more than) one (?:\w+ )?@edge\b|\bno two @edges connect\w* the same\b"
            ));
        let is_connected = says(pattern!(concat!(
            r"\bgraph (?:\w+ ){0,2}is (?:\w+ and )?connected\b|\bconnected (?:\w+ |, ){0,3}graph\b",
            r"|\b(?:(?:can|may) (?:\w+ )?)?(?:reach\w*|get|travel|go|path|route) (?:\w+ ){0,3}(?:from|between) (?:any|every|each) (?:\w+ ){0,3}(?:other|any|two|pair)\b",
        )));
        let is_tree = says(pattern!(r"\btree\b"))
            && !pattern!(r"\b(?:components?|forest|spanning)\b").is_match(self.shape);
        let is_acyclic = says(pattern!(r"\b(?:acyclic|dag|no (?:directed )?cycles)\b"));
        if !(has_no_loops || has_no_doubles || is_connected || is_tree || is_acyclic) {
            return;
        }
        let Some(edges) = self.edges(is_tree) else { return };
        let is_directed = self.sentences.iter().any(|it| {
            pattern!(r"\b(?:directed|one way|unidirectional)\b").is_match(&it.shape.text)
        });
        let [from, to] = edges.ends.map(|it| self.name(it).to_owned());
        if edges.is_one_short && (is_tree || is_connected) {
            return self.add_property("tree", &edges);
        } else if has_no_loops && has_no_doubles && !is_directed {
            self.add_property("simple", &edges);
        } else {
            if has_no_loops {
                self.add_text(format!("{from} != {to}"));
            }
            if has_no_doubles {
                // In an undirected graph it misses an edge that comes back turned round.
                self.add_text(format!("distinct({from}, {to})")).is_doubtful = !is_directed;
            }
        }
        if is_connected && !(is_story && is_directed) {
            self.add_property("connected", &edges);
        }
        if is_acyclic && is_directed {
            self.add_property("acyclic", &edges);
        }
    }

    /// `The cities are numbered from 1 to n` suggests a range for the ends of edges.
    pub fn numbering(&mut self) -> Option<()> {
        let found = pattern!(r"\b(?:numbered|indexed|labell?ed|enumerated) (?:\w+ ){0,4}?(K\d+) (?:to|through) ([NF]\d+)").captures(self.shape)?;
        let [first, last] = found.extract().1.map(|it| self.bind_one(&self.sentence.amount(it)?));
        let edges = self.edges(false)?;
        let text = first?.then(&format!(" <= {} <= ", self.names(&edges.ends)), last?);
        let limit = self.add(&text, self.tokens(found.get_match().range()));
        (limit.is_doubtful, limit.is_fallback) = (true, true);
        Some(())
    }

    fn add_property(&mut self, property: &str, edges: &Edges) {
        let (count, ends) = (&edges.vertices, self.names(&edges.ends));
        let mut readings = vec![
            format!("{property}(1..{count}, {ends})"),
            format!("{property}(0..{count}-1, {ends})"),
        ];
        if self.is_numbered_from_zero(edges.ends[0]) {
            readings.reverse();
        }
        self.add_readings(readings);
    }

    /// A sample need not use vertex 0, so it cannot tell.
    fn is_numbered_from_zero(&self, end: ValueId) -> bool {
        let is_range_from_zero = |token: &Token| {
            matches!(token, Token::Chain(chain, _)
                if chain.lists[0].iter().any(|it| it.count() == Some(0))
                    && chain.relations[0] == "<="
                    && chain.subjects().any(|it| self.find(it).contains(&end)))
        };
        self.sentences.iter().flat_map(|it| &it.tokens).any(is_range_from_zero)
    }

    /// The first repeated line that starts with two integers. For a tree, one of n-1 is preferred.
    fn edges(&self, is_tree: bool) -> Option<Edges> {
        let is_integer = |it: ValueId| self.values[it].value_type == ValueType::Integer;
        let edges = |first: ValueId| {
            let (own, next) = (&self.values[first], self.values.get(first + 1)?);
            let starts_line = first == 0 || self.values[first - 1].line != own.line;
            let count = own
                .counts
                .first()
                .filter(|_| starts_line && next.line == own.line && !own.is_in_array)?
                .replace(' ', "");
            let singles = (0..first).filter(|&it| {
                is_integer(it) && !self.values[it].is_many() && !self.values[it].is_count_of_cases
            });
            let (short, mut names) = (count.strip_suffix("-1"), singles.map(|it| self.name(it)));
            let vertices =
                short.or_else(|| names.clone().find(|&it| it != count)).or(names.next())?.into();
            (is_integer(first) && is_integer(first + 1)).then_some(Edges {
                ends: [first, first + 1],
                vertices,
                is_one_short: short.is_some(),
            })
        };
        (0..self.values.len()).filter_map(edges).min_by_key(|it| is_tree && !it.is_one_short)
    }
}
