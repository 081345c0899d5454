//! The values that a statement names, and the lines that it puts them on.

mod block;
mod items;
mod naming;
mod prose;
mod queries;

use super::language::{Formula, Sentence, Symbol};
use super::pattern::pattern;
use super::sections::Part;

/// An outline with more is a misreading, and would be slow to try.
const MAX_STEPS: usize = 40;
const MAX_VALUES: usize = 120;

/// A position in [`Outline::values`].
pub type ValueId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueType {
    Integer,
    Real,
    Text,
}

/// A value, as the statement introduces it.
#[derive(Clone, Debug, Default)]
pub struct Mention {
    pub symbol: Option<Symbol>,
    pub value_type: Option<ValueType>,
    /// Its sentence, and its token in that.
    pub place: Option<(usize, usize)>,
    /// How many of it stand on one line.
    pub length: Option<Formula>,
    /// The subscript of its first element.
    pub first_index: Option<i64>,
    /// Each is one character, so they are likely to be joined.
    pub is_character: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum OutlineItem {
    Value(ValueId),
    /// So many tuples of these values, if it says how many.
    Array(Vec<ValueId>, Option<Formula>),
    /// All of a line, if the statement does not say what that holds.
    Untold(ValueId),
}

impl OutlineItem {
    pub fn values(&self) -> &[ValueId] {
        match self {
            Self::Value(value) | Self::Untold(value) => std::slice::from_ref(value),
            Self::Array(values, _) => values,
        }
    }

    fn values_mut(&mut self) -> &mut [ValueId] {
        match self {
            Self::Value(value) | Self::Untold(value) => std::slice::from_mut(value),
            Self::Array(values, _) => values,
        }
    }
}

/// Sentences seldom say where a block ends, so an outline is flat, and the samples decide that.
#[derive(Clone, Debug, PartialEq)]
pub enum OutlineStep {
    Line(Vec<OutlineItem>),
    Blank,
    /// Each line's first word, and its values.
    OneOf(Vec<(String, Vec<ValueId>)>),
    /// Repeats the next step or, if it is a block, most likely all the later ones.
    Rows {
        count: Option<Formula>,
        is_block: bool,
    },
    /// All later steps are one case. This value counts the cases.
    Cases(Option<ValueId>),
}

#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub steps: Vec<OutlineStep>,
    pub values: Vec<Mention>,
    /// Whether the statement speaks of a line that ends the input.
    pub has_closing_line: bool,
}

/// The outlines that a statement allows, the likeliest first. There is at least one.
pub fn read(sentences: &[Sentence]) -> Vec<Outline> {
    let input = || sentences.iter().filter(|it| it.part == Part::Input);
    let has_closing_line = input().any(is_about_the_end);
    let has_cases = has_closing_line || input().any(announces_cases);
    let mut outlines = Vec::new();
    for mut outline in [block::read(sentences), prose::read(sentences)] {
        if outline.values.is_empty() || outline.is_too_large() {
            continue;
        }
        if has_cases && !outline.has_cases() {
            outline.steps.insert(0, OutlineStep::Cases(None));
        }
        outline.has_closing_line = has_closing_line;
        outline.name_by_constraints(sentences);
        outlines.extend(queries::add(&outline, sentences));
        outlines.push(outline);
    }
    if outlines.is_empty() {
        outlines.push(Outline::default());
    }
    outlines
}

pub fn is_about_the_end(sentence: &Sentence) -> bool {
    let end = pattern!(concat!(
        r"\b(?:end of (?:the )?(?:input|file|data)|input (?:file |data )?(?:\w+ ){0,2}(?:terminat\w+|ends?|ended)",
        r"|terminates? the input|(?:last|final) @cases (?:is|will be) followed|not be processed|until eof)\b",
    ));
    end.is_match(&sentence.shape.text)
}

fn announces_cases(sentence: &Sentence) -> bool {
    let many = pattern!(concat!(
        r"\b(?:(?:multiple|several|many|some|(?:series|sequence|number|set|list) of|or more) (?:\w+ )?@cases",
        r"|(?:each|every) (?:test ?case|data ?set|case)\b|data ?sets\b)",
    ));
    many.is_match(&sentence.shape.text)
}

impl Outline {
    fn add(&mut self, mention: Mention) -> ValueId {
        self.values.push(mention);
        self.values.len() - 1
    }

    fn add_untold_line(&mut self, place: (usize, usize)) {
        let value = self.add(Mention { place: Some(place), ..Mention::default() });
        self.steps.push(OutlineStep::Line(vec![OutlineItem::Untold(value)]));
    }

    fn ends_untold(&self) -> bool {
        let Some(OutlineStep::Line(items)) = self.steps.last() else { return false };
        matches!(items[..], [OutlineItem::Untold(_)])
    }

    fn is_too_large(&self) -> bool {
        self.steps.len() > MAX_STEPS || self.values.len() > MAX_VALUES
    }

    /// Removes the steps from this one on. Their values must not be taken for later ones of those names.
    fn truncate(&mut self, step: usize) {
        for step in self.steps.split_off(step) {
            let OutlineStep::Line(items) = step else { continue };
            items
                .iter()
                .flat_map(OutlineItem::values)
                .for_each(|&it| self.values[it] = Mention::default());
        }
    }

    fn has_cases(&self) -> bool {
        self.steps.iter().any(|it| matches!(it, OutlineStep::Cases(_)))
    }

    fn knows(&self, symbol: &Symbol) -> bool {
        !find(&self.values, symbol, usize::MAX).is_empty()
    }
}

/// The values that `symbol` means in a sentence. `A_i` may be all of `A_1`, `A_2` and `A_3`.
pub fn find(values: &[Mention], symbol: &Symbol, sentence: usize) -> Vec<ValueId> {
    let those = |test: &dyn Fn(&Symbol) -> bool| {
        let passes = |&id: &ValueId| values[id].symbol.as_ref().is_some_and(test);
        Vec::from_iter((0..values.len()).filter(passes))
    };
    let nearest = |ids: Vec<ValueId>| {
        let rank = |&id: &ValueId| {
            let own = values[id].place.map(|it| it.0).filter(|&it| it <= sentence);
            let is_running = values[id].symbol.as_ref().is_some_and(Symbol::is_running);
            (own == Some(sentence), is_running == symbol.is_running(), own, usize::MAX - id)
        };
        Vec::from_iter(ids.into_iter().max_by_key(rank))
    };
    let is_element = |it: &Symbol| it.base == symbol.base && it.covers(symbol);
    let is_loose = |it: &Symbol| it.stem().eq_ignore_ascii_case(&symbol.stem());
    let tries: [&dyn Fn() -> Vec<ValueId>; 4] = [
        &|| nearest(those(&|it| it.stem() == symbol.stem() || it.flat() == symbol.flat())),
        &|| nearest(those(&is_element)),
        &|| those(&|it| it.base == symbol.base && symbol.covers(it)),
        &|| nearest(those(&|it| is_loose(it) && it.is_running() == symbol.is_running())),
    ];
    tries.iter().map(|it| it()).find(|it| !it.is_empty()).unwrap_or_default()
}
