//! An outline from sentences such as `Each of the next m lines contains two integers u and v`.

use std::mem::take;

use regex::Captures;

use super::items::{Clause, ItemReader};
use super::{Mention, Outline, OutlineItem, OutlineStep, find, is_about_the_end};
use crate::statement::language::{Formula, Sentence};
use crate::statement::pattern::pattern;
use crate::statement::sections::Part;

/// The most lines that one sentence tells of.
const MAX_ANCHORS: usize = 12;

#[derive(Default)]
struct ProseReader {
    outline: Outline,
    /// Whether the last line's items are beyond doubt. If not, a later clause may replace them.
    is_firm: bool,
    /// Whether the last line was only announced, so that the next mention of a line may mean it.
    is_announced: bool,
}

pub fn read(sentences: &[Sentence]) -> Outline {
    let mut reader = ProseReader::default();
    for (number, sentence) in sentences.iter().enumerate() {
        if sentence.part == Part::Input && !reader.outline.is_too_large() {
            reader.sentence(number, sentence);
        }
    }
    let mut outline = reader.outline;
    outline.name_counts();
    outline.name_the_rest(sentences);
    if matches!(outline.steps[..], [_, OutlineStep::Rows { .. }, _]) {
        outline.fold_cases(true);
    }
    outline
}

/// The phrases that turn to a line, to so many lines, or to each of those.
fn anchors() -> &'static regex::Regex {
    pattern!(concat!(
        r"\b(?:(?<blank>(?:blank|empty) line)\b",
        r"|(?<rows>@amount) (?:@quality |following |subsequent |next |input |further |non empty )*(?:lines|rows)\b",
        r"|(?<several>(?:@nth , (?:the )?)*@nth (?:, )?and (?:the )?(?:second|third|fourth|fifth) lines?)\b",
        r"|(?<rows2>[NF]\d+) line\b",
        r"|lines (?<from>K\d+) (?:\.\.\.|to|through) (?<to>[NF]\d+)",
        r"|(?<each>(?:each|every|ith|such|these|those|all) (?:of (?:the |these |those ))?(?:next |following |subsequent |remaining |input |such |other )?(?:lines?|rows?)|(?:each|ith) (?:one )?of (?:them|which|these)|line [NF]\d+)\b",
        r"|(?<line>(?:(?:@nth|only|single|one|a|another|separate|sole|this|the|that) (?:and (?:the )?(?:only|last) |input |file |single |non empty )*)+(?:line|row)|line K\d+|the (?:second|third|fourth) (?:one )?(?:is|contains|has))\b",
        r"|(?:next|following|then|follows?|followed by|there are|come|comes) (?:there are |the )?(?<groups>[NF]\d+) (?<what>(?:[a-z]+ )?[a-z]+s)\b",
        r"|(?<groups2>[NF]\d+) (?<what2>(?:[a-z]+ )?[a-z]+s) (?:then |will )?follows?\b)",
    ))
}

impl ProseReader {
    fn sentence(&mut self, number: usize, sentence: &Sentence) {
        let shape = sentence.bare();
        let clause = |stretch| Clause { number, sentence, shape: &shape, stretch };
        let is_remark = pattern!(r"\b(?:guarantee\w*|assume|note that|for example|output|print)\b");
        let end = is_remark.find(&shape.text).map_or(shape.text.len(), |it| it.start());
        let is_anchor = |it: &Captures<'_>| {
            let what = it.name("what").or(it.name("what2")).map(|it| it.as_str());
            let is_in_grid = it[0].contains("row")
                && pattern!(r"\b(?:in|at|of|on) (?:the )?$")
                    .is_match(&shape.text[..it.get_match().start()]);
            !is_in_grid
                && !what.is_some_and(|it| pattern!(r"\b(?:@noun|@cases|pairs)").is_match(it))
        };
        let found = Vec::from_iter(anchors().captures_iter(&shape.text[..end]).filter(is_anchor));
        if is_about_the_end(sentence) && !pattern!(r"^(?:each|the first)\b").is_match(&shape.text) {
            return;
        }
        let starts = Vec::from_iter(found.iter().map(|it| it.get_match().start()).chain([end]));
        let lead = clause(0..starts[0]);
        if found.is_empty() {
            self.without_anchor(&lead);
        }
        for (index, anchor) in found.iter().enumerate().take(MAX_ANCHORS) {
            let mut own = clause(anchor.get_match().end()..starts[index + 1]);
            // As in `two integers are given in the first line` and `n integers, one per line`.
            let is_passive = index == 0
                && pattern!(r"[NL]\d|@noun").is_match(lead.text())
                && pattern!(r"\b(?:in|on) (?:the )?$").is_match(lead.text());
            if is_passive {
                own = lead.clone();
            }
            self.count_cases(&clause(0..starts[index]));
            self.anchored(anchor, &own);
        }
        self.count_cases(&clause(0..end));
    }

    fn without_anchor(&mut self, clause: &Clause<'_>) {
        let is_drawn = pattern!(r"^(?:[NL]\d+ ?)+$").is_match(clause.text());
        let starts_line = pattern!(concat!(
            r"^(?:(?:the |each |a |every |one )?(?:single |only )?(?:input|file|@cases)(?: file| data)? (?:will |only )?(?:@holds|begins|starts)",
            r"|(?:then|next|after that|finally|this is followed|it is followed|following this|you are given|you will be given|given)\b)",
            r"|@noun (?:@names )?(?:follows?|(?:is|are) given)\b|^the (?:next|following) (?:@amount )?@noun",
        ));
        let tells = pattern!(r"@holds|\b(?:described|given|represented)\b");
        if self.is_open() && (is_drawn || tells.is_match(clause.text())) {
            self.fill(clause);
        } else if starts_line.is_match(clause.text())
            || (self.outline.values.is_empty()
                && pattern!(r"^each (?:one |of them )?@holds").is_match(clause.text()))
        {
            self.add_line(clause, false);
        } else if self.is_about_each_row(clause) {
            self.add_uncounted_rows(clause);
        }
    }

    /// `Each road is given by two integers a and b`, where no word has said how many there are.
    fn is_about_each_row(&self, clause: &Clause<'_>) -> bool {
        let phrase = pattern!(concat!(
            r"^each \w+ (?:is (?:\w+ )?by|is a pair of|consists of|contains) ",
            r"(?:@numeral )?(?:@quality )*@noun (N\d+)",
        ));
        let first =
            phrase.captures(clause.text()).and_then(|it| clause.sentence.symbols(&it[1]).pop());
        self.has_line()
            && first.is_some_and(|it| !self.outline.knows(&it))
            && self.outline.values.iter().all(|it| it.place.is_none() || it.symbol.is_some())
    }

    fn add_uncounted_rows(&mut self, clause: &Clause<'_>) {
        self.outline.steps.push(OutlineStep::Rows { count: None, is_block: false });
        self.add_line(clause, true);
    }

    /// The count of the last line's rows, if it is repeated so many times.
    fn last_count(&self) -> Option<&Formula> {
        match &self.outline.steps[..] {
            [.., OutlineStep::Rows { count, .. }, _] => count.as_ref(),
            _ => None,
        }
    }

    fn anchored(&mut self, anchor: &Captures<'_>, clause: &Clause<'_>) {
        let amount = |name| anchor.name(name).and_then(|it| clause.sentence.amount(it.as_str()));
        let span = amount("to").zip(amount("from").and_then(|it| it.count()));
        let span = span.map(|(to, from)| to.then("-", Formula::text(from.saturating_sub(1))));
        let counts = ["rows", "rows2", "groups", "groups2"].into_iter().find_map(amount).or(span);
        let counts = counts.or(anchor
            .name("several")
            .map(|it| Formula::text(pattern!("@nth").find_iter(it.as_str()).count())));
        let is_for_each = pattern!(r"^ (?:for each|per) ").is_match(clause.text())
            && !pattern!(r"^ (?:for each|per) @cases").is_match(clause.text());
        if anchor.name("blank").is_some() {
            self.outline.steps.push(OutlineStep::Blank);
        } else if let Some(count) = counts {
            self.add_rows(count, clause);
        } else if anchor.name("each").is_some() {
            let is_onward = pattern!(r"next|following|subsequent|remaining").is_match(&anchor[0]);
            if self.is_open() {
                self.fill(clause);
            } else if self.outline.steps.is_empty()
                || matches!(self.outline.steps.last(), Some(OutlineStep::Cases(_)))
            {
                self.add_line(clause, false);
                // Nothing has counted the lines, so each is a case.
                if let [OutlineStep::Line(_)] = self.outline.steps[..] {
                    self.outline.steps.insert(0, OutlineStep::Cases(None));
                }
            } else if is_onward {
                self.add_uncounted_rows(clause);
            }
        } else if is_for_each && !self.is_open() {
            self.add_uncounted_rows(clause);
        } else {
            self.one_line(&anchor[0], clause);
        }
    }

    fn one_line(&mut self, anchor: &str, clause: &Clause<'_>) {
        let is_later = pattern!(
            r"\b(?:second|third|fourth|fifth|sixth|seventh|next|last|final|following|another)\b"
        );
        let is_later = is_later.is_match(anchor) && !anchor.contains("first");
        let is_first = anchor.contains("first");
        let is_told = pattern!(
            r"^ (?:(?:of|in|for) (?:\w+ ){1,4})?(?:will |only |also |then |, )?(?:@holds|follow|begins|starts|describes|:)"
        );
        if self.is_announced && self.has_line() && !is_later {
            match &mut self.outline.steps[..] {
                // `A case has two lines` only announces them.
                [.., OutlineStep::Rows { count: Some(count), .. }, _]
                    if is_first && count.is_constant() =>
                {
                    self.outline.steps.remove(self.outline.steps.len() - 2);
                }
                [.., OutlineStep::Rows { is_block, .. }, _] => *is_block |= is_first,
                _ => {}
            }
            self.fill(clause);
            self.is_announced &= !is_first;
        } else if pattern!(r"^(?:the|this|that) (?:line|row)$").is_match(anchor) && self.has_line()
        {
            if self.is_open() {
                self.fill(clause);
            }
        } else if is_later
            || is_first
            || !pattern!(r"\b(?:indicates|means|denotes)\b").is_match(clause.text())
            || !clause.before().starts_with("a line")
        {
            // Only cases make a statement go back to a first line.
            if is_first
                && let [OutlineStep::Line(items)] = &self.outline.steps[..]
                && let [OutlineItem::Value(count)] = items[..]
            {
                self.outline.steps.push(OutlineStep::Cases(Some(count)));
            }
            let is_vague = !(is_later || is_first)
                && self.has_line()
                && pattern!(r"\b(?:in|on|of|per) (?:a|one|the) (?:\w+ )?\w+$")
                    .is_match(clause.before());
            if !is_vague {
                self.add_line(clause, is_told.is_match(clause.text()));
                self.is_announced &= !(is_later || is_first);
            }
        }
    }

    fn add_rows(&mut self, count: Formula, clause: &Clause<'_>) {
        let counter =
            count.symbol().and_then(|it| find(&self.outline.values, it, clause.number).pop());
        let is_of_cases =
            counter.is_some() && self.outline.steps.contains(&OutlineStep::Cases(counter));
        let is_of_all_cases = count
            .symbols()
            .flat_map(|it| find(&self.outline.values, it, clause.number))
            .any(|it| self.outline.steps.contains(&OutlineStep::Cases(Some(it))));
        let is_known = count.symbols().all(|it| self.outline.knows(it))
            || self.outline.unnamed_single().is_some();
        let is_same = self.last_count() == Some(&count);
        let refers_back = pattern!(r"\b(?:these|those|of the) (?:\w+ ){1,2}\w+$")
            .is_match(clause.before())
            && !pattern!(r"\b(?:next|following|subsequent|last) \w+ \w+$")
                .is_match(clause.before());
        if self.is_open() && (is_of_cases || (is_same && (self.is_announced || refers_back))) {
            return self.fill(clause);
        } else if is_of_cases || count.count() == Some(1) {
            return self.add_line(clause, true);
        } else if !is_known || is_of_all_cases || (is_same && refers_back) {
            return;
        }
        // Lines that were only announced, as in `the next 2n lines describe`, give way to their parts.
        if self.is_announced && self.has_line() {
            let is_rows = matches!(self.outline.steps[..], [.., OutlineStep::Rows { .. }, _]);
            let is_whole = self.last_count().is_some_and(|it| it.symbol().is_none());
            if is_whole || !is_rows {
                self.outline.truncate(self.outline.steps.len() - 1 - usize::from(is_rows));
            }
        }
        if count.is_constant() {
            self.open_counted_blocks(clause);
        }
        let rows = self.outline.steps.len();
        self.outline.steps.push(OutlineStep::Rows { count: Some(count.clone()), is_block: false });
        self.add_line(clause, true);
        // In `two lines contain s and t`, each has one.
        if let Some(OutlineStep::Line(items)) = self.outline.steps.last().cloned()
            && Some(items.len()) == count.count()
            && (!pattern!(r"\beach\b").is_match(&clause.shape.text)
                || items.iter().all(|it| matches!(it, OutlineItem::Array(..))))
        {
            self.outline.steps.truncate(rows);
            self.outline.steps.extend(items.into_iter().map(|it| OutlineStep::Line(vec![it])));
        }
    }

    /// After a lone count, `each game has two lines` repeats all that follows.
    fn open_counted_blocks(&mut self, clause: &Clause<'_>) {
        let phrase = pattern!(r"^(?:each|every) (?:[a-z]+ ){1,2}(?:@holds|takes|spans)");
        if let [OutlineStep::Line(items)] = &self.outline.steps[..]
            && let [OutlineItem::Value(count)] = items[..]
            && phrase.is_match(clause.before())
            && !pattern!(r"^\w+ of\b").is_match(clause.before())
        {
            let name = self.outline.values[count].symbol.as_ref();
            self.outline.steps.push(match name.filter(|it| !it.base.eq_ignore_ascii_case("t")) {
                Some(_) => OutlineStep::Rows { count: None, is_block: true },
                None => OutlineStep::Cases(Some(count)),
            });
        }
    }

    /// The items of the last line again, for `in the same format`. They take the names of `told`, if those are as many.
    fn like_last_line(
        &mut self,
        told: &[OutlineItem],
        clause: &Clause<'_>,
    ) -> Option<Vec<OutlineItem>> {
        let mut items = self.outline.steps.iter().rev().find_map(|step| match step {
            OutlineStep::Line(items) => Some(items.clone()),
            _ => None,
        })?;
        let told = told.iter().flat_map(OutlineItem::values);
        let mut names = Vec::from_iter(told.map(|&it| take(&mut self.outline.values[it]).symbol));
        let values = Vec::from_iter(items.iter_mut().flat_map(OutlineItem::values_mut));
        if names.len() != values.len() {
            names = vec![None; values.len()];
        }
        for (value, name) in values.into_iter().zip(names) {
            let old = self.outline.values[*value].clone();
            let (symbol, place) = (name.or(old.symbol.clone()), Some((clause.number, 0)));
            *value = self.outline.add(Mention { symbol, place, ..old });
        }
        Some(items)
    }

    /// Adds the line that `clause` tells of. Unless it `is_certain`, it needs some items.
    fn add_line(&mut self, clause: &Clause<'_>, is_certain: bool) {
        let ItemReader { mut items, is_firm, .. } = ItemReader::read(&mut self.outline, clause);
        let is_alike =
            pattern!(r"\b(?:same|similar|analogous) (?:format|form|manner|way|fashion)\b");
        if is_certain && !is_firm && is_alike.is_match(clause.text()) {
            items = self.like_last_line(&items, clause).unwrap_or(items);
        }
        if !items.is_empty() {
            (self.is_firm, self.is_announced) = (is_firm, false);
            self.outline.steps.push(OutlineStep::Line(items));
        } else if is_certain {
            (self.is_firm, self.is_announced) = (false, true);
            self.outline.add_untold_line((
                clause.number,
                clause.shape.tokens(clause.stretch.clone()).start,
            ));
        }
    }

    fn has_line(&self) -> bool {
        matches!(self.outline.steps.last(), Some(OutlineStep::Line(_)))
    }

    /// Whether the last line may yet be told what it holds.
    fn is_open(&self) -> bool {
        match &self.outline.steps[..] {
            [.., OutlineStep::Rows { .. }, OutlineStep::Line(_)] => !self.is_firm,
            _ => self.outline.ends_untold(),
        }
    }

    /// Gives the last line the items of `clause`, unless they are no better than those that it has.
    fn fill(&mut self, clause: &Clause<'_>) {
        let mut trial = self.outline.clone();
        trial.truncate(trial.steps.len() - 1);
        let ItemReader { items, is_firm, .. } = ItemReader::read(&mut trial, clause);
        if !items.is_empty() && (is_firm || self.outline.ends_untold()) {
            trial.steps.push(OutlineStep::Line(items));
            (self.outline, self.is_firm, self.is_announced) = (trial, is_firm, false);
        }
    }

    /// Starts the cases, if the text so far says that the last line counts them.
    fn count_cases(&mut self, said: &Clause<'_>) {
        let counts = pattern!(
            r"\b(?:(a )?(?:number|amount|count) of (?:\w+ ){0,2}(?:@cases|(?:sessions|simulations|experiments|trials|puzzles)\b)|(N\d+) (?:\w+ )?(?:test ?cases|cases|tests|data ?sets|scenarios)\b)"
        );
        let Some(found) = counts.captures(said.text()).filter(|it| it.get(1).is_none()) else {
            return;
        };
        let is_early = !self.outline.has_cases() && self.outline.steps.len() <= 2;
        let Some(OutlineStep::Line(items)) = self.outline.steps.last_mut().filter(|_| is_early)
        else {
            return;
        };
        let (OutlineItem::Value(count) | OutlineItem::Untold(count)) = items[0] else { return };
        let is_own = self.outline.values[count].place.is_some_and(|it| it.0 == said.number);
        if is_own
            || found.get(2).is_some()
            || (items.len() == 1 && !pattern!(r"\b(?:most|exceed|than)\b").is_match(said.text()))
        {
            items[0] = OutlineItem::Value(count);
            self.outline.steps.push(OutlineStep::Cases(Some(count)));
            self.is_announced = false;
        }
    }
}
