//! A YAML file as nodes that know their place in its text.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use saphyr::{MarkedYaml, ScanError, YamlData, YamlLoader};
use saphyr_parser::{Event, Parser, ScalarStyle, SpannedEventReceiver};

const NULLS: [&str; 5] = ["", "~", "null", "Null", "NULL"];

/// The most that copies made for aliases may take.
const MOST_COPIED_BYTES: usize = 64 << 20;
const MOST_COPIED_NODES: usize = 100_000;

/// The first document of a file.
pub struct Yaml<'a> {
    text: &'a str,
    root: Option<MarkedYaml<'a>>,
}

/// A part of a document. One that is missing has no text, keys or items.
#[derive(Clone, Copy)]
pub struct YamlNode<'a>(Option<&'a MarkedYaml<'a>>);

impl<'a> Yaml<'a> {
    pub fn parse(text: &'a str) -> Result<Self, String> {
        let explain = |error: &ScanError| {
            format!("not valid YAML at line {}: {}", error.marker().line(), error.info())
        };
        let events: Result<Vec<_>, _> = Parser::new_from_str(without_bom(text)).collect();
        let events = events.map_err(|error| explain(&error))?;
        let sizes = events.iter().map(|(event, _)| match event {
            Event::Scalar(text, ..) => text.len(),
            _ => 0,
        });
        let longest = sizes.fold(1, usize::max);

        let mut loader = YamlLoader::<MarkedYaml<'_>>::default();
        loader.alias_limit(MOST_COPIED_NODES.min(MOST_COPIED_BYTES / longest));
        // A file named `01` is not the number 1.
        loader.early_parse(false);
        // The judges written in Python take the last of equal keys.
        loader.allow_duplicate_keys(true);
        for (event, span) in events {
            loader.on_event(event, span);
        }
        match loader.error() {
            Some(error) => Err(explain(error)),
            None => Ok(Self {
                text,
                root: loader
                    .into_documents()
                    .into_iter()
                    .next()
                    .filter(|it| !it.data.is_badvalue()),
            }),
        }
    }

    pub fn root(&self) -> YamlNode<'_> {
        YamlNode(self.root.as_ref())
    }

    /// The byte at which a node starts.
    fn start(&self, node: YamlNode<'_>) -> Option<usize> {
        let body = without_bom(self.text);
        // The parser counts characters.
        let (start, _) = body.char_indices().nth(node.0?.span.start.index())?;
        Some(self.text.len() - body.len() + start)
    }

    /// The bytes of the file that spell a scalar, without quotes. An alias has none.
    pub fn span(&self, node: YamlNode<'_>) -> Option<Range<usize>> {
        let value = node.text()?;
        let rest = self.text[self.start(node)?..].trim_start_matches(['"', '\'']);
        let start = self.text.len() - rest.len();
        rest.starts_with(value).then_some(start..start + value.len())
    }

    /// The text with more entries at the end of a list or a map. An entry may have several lines.
    pub fn with_entries(&self, node: YamlNode<'_>, entries: &[String]) -> Result<String, String> {
        let layout = "the list is not written with each entry on a line of its own";
        let (end, indent) = self.end_of_block(node).ok_or(layout)?;
        let newline = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let (first, later) = if node.is_list() { ("- ", "  ") } else { ("", "") };
        let entry = |text: &String| {
            let text = text.replace('\n', &format!("{newline}{indent}{later}"));
            format!("{newline}{indent}{first}{text}")
        };
        let text =
            [&self.text[..end], &String::from_iter(entries.iter().map(entry)), &self.text[end..]]
                .concat();
        Yaml::parse(&text).map_err(|_| layout)?;
        Ok(text)
    }

    /// Where the last line of a list or a map in block style ends, and what its entries are indented by.
    fn end_of_block(&self, node: YamlNode<'_>) -> Option<(usize, &str)> {
        let first_key = || Some(YamlNode(Some(node.0?.data.as_mapping()?.keys().next()?)));
        let first = self.start(node.items().next().or_else(first_key)?)?;
        let start = self.text[..first].rfind('\n').map_or(0, |at| at + 1);
        let lead = &self.text[start..first];
        let indent = &lead[..lead.len() - lead.trim_start_matches(' ').len()];
        // An entry of a list in flow style may have a line of its own too, but no dash.
        let opens_flow = self.text[self.start(node)?..].starts_with(['[', '*']);
        if opens_flow || lead.trim() != if node.is_list() { "-" } else { "" } {
            return None;
        }
        let (mut at, mut end) = (start, None);
        for line in self.text[start..].split_inclusive('\n') {
            let is_inside = |rest: &str| {
                !node.is_list()
                    || rest.starts_with([' ', '\t'])
                    || rest.starts_with("- ")
                    || rest.trim() == "-"
            };
            match line.strip_prefix(indent).is_some_and(is_inside) {
                _ if line.trim().is_empty() => {}
                true => end = Some(at + line.trim_end_matches(['\r', '\n']).len()),
                false if line.trim_start().starts_with('#') => {}
                false => break,
            }
            at += line.len();
        }
        Some((end?, indent))
    }
}

/// A path as a scalar, with `/` between its parts.
pub fn quoted(path: &Path) -> Result<String, String> {
    let parts: Option<Vec<_>> = path.iter().map(|it| it.to_str()).collect();
    // Every string of JSON is one of YAML.
    Ok(serde_json::Value::from(parts.ok_or("a name is not UTF-8")?.join("/")).to_string())
}

fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

impl<'a> YamlNode<'a> {
    pub fn exists(self) -> bool {
        self.0.is_some()
    }

    /// Whether it is there and not null.
    pub fn is_set(self) -> bool {
        self.exists() && (!self.is_plain() || self.text().is_some())
    }

    /// Whether it is a scalar with no quotes, so that it may be a number.
    pub fn is_plain(self) -> bool {
        self.0
            .is_some_and(|it| matches!(it.data, YamlData::Representation(_, ScalarStyle::Plain, _)))
    }

    pub fn is_list(self) -> bool {
        self.0.is_some_and(|it| it.data.is_sequence())
    }

    pub fn is_map(self) -> bool {
        self.0.is_some_and(|it| it.data.is_mapping())
    }

    /// A scalar as it is written, unless it is null.
    pub fn text(self) -> Option<&'a str> {
        match &self.0?.data {
            YamlData::Representation(text, ScalarStyle::Plain, _) if NULLS.contains(&&**text) => {
                None
            }
            YamlData::Representation(text, ..) => Some(text),
            _ => None,
        }
    }

    pub fn items(self) -> impl Iterator<Item = Self> {
        self.0.and_then(|it| it.data.as_sequence()).into_iter().flatten().map(|it| Self(Some(it)))
    }

    /// The value of a key, which may come from a mapping merged in with `<<`.
    pub fn get(self, key: &str) -> Self {
        let own = |key: &str| {
            let mut entries = self.0?.data.as_mapping()?.iter();
            entries.rfind(|it| Self(Some(it.0)).text() == Some(key)).map(|it| it.1)
        };
        Self(own(key).or_else(|| {
            let merged = Self(Some(own("<<")?));
            merged.items().chain([merged]).find_map(|it| it.get(key).0)
        }))
    }

    /// Each key of a map once, with those that are merged in.
    pub fn keys(self) -> Vec<&'a str> {
        let own = self.0.and_then(|it| it.data.as_mapping()).into_iter().flat_map(|it| it.keys());
        let mut keys = Vec::from_iter(own.map(|it| Self(Some(it)).text().unwrap_or_default()));
        if keys.contains(&"<<") {
            let merged = self.get("<<");
            keys.extend(merged.items().chain([merged]).flat_map(Self::keys));
        }
        let mut seen = HashSet::from(["<<"]);
        keys.retain(|it| seen.insert(it));
        keys
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_null_has_no_text() {
        let yaml = Yaml::parse("a: ~\nb: null\nc:\nd: 'null'\n").unwrap();
        assert_eq!(
            ["a", "b", "c", "d"].map(|it| yaml.root().get(it).text()),
            [None, None, None, Some("null")]
        );
    }

    #[test]
    fn aliases_and_merged_keys_are_followed() {
        let yaml = Yaml::parse("a: &a {x: 01, y: 2}\nb: {<<: *a, y: 3, y: 4}\n").unwrap();
        let values = ["x", "y", "z"].map(|key| yaml.root().get("b").get(key).text());
        assert_eq!(values, [Some("01"), Some("4"), None]);
    }

    #[test]
    fn entries_are_added_at_the_end_of_a_block() {
        for (text, after) in [
            ("a:\n- x\nb: 1\n", Some("a:\n- x\n- k: 1\n  l: 2\nb: 1\n")),
            (
                "a: # é\r\n  - x: |\r\n      y\r\n\r\n# c\r\n  - z",
                Some("a: # é\r\n  - x: |\r\n      y\r\n\r\n# c\r\n  - z\r\n  - k: 1\r\n    l: 2"),
            ),
            (
                "a:\n  x:\n  - y\n\n# c\nb: 1\n",
                Some("a:\n  x:\n  - y\n  k: 1\n  l: 2\n\n# c\nb: 1\n"),
            ),
            ("a: [x]\n", None),
            ("a: [\n  x\n ]\n", None),
            ("a: {\n  x: 1\n }\n", None),
            ("b: &b\n- x\na: *b\n", None),
        ] {
            let yaml = Yaml::parse(text).unwrap();
            let edited = yaml.with_entries(yaml.root().get("a"), &["k: 1\nl: 2".into()]);
            assert_eq!(edited.ok().as_deref(), after, "{text}");
        }
    }

    #[test]
    fn a_document_that_would_fill_the_memory_or_the_stack_is_refused() {
        let level = |it: usize| format!("k{0}: &k{0} [*k{it}, *k{it}, *k{it}]\n", it + 1);
        let nested = "k0: &k0 x\n".to_owned() + &String::from_iter((0..40).map(level));
        let long = format!("a: &a {}\nb: [{}]", "x".repeat(1 << 20), "*a,".repeat(9_000));
        for text in [nested, long, "[".repeat(100_000), "- ".repeat(100_000)] {
            assert!(Yaml::parse(&text).is_err());
        }
    }
}
