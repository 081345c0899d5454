//! A YAML file as nodes that know their place in its text.

use std::ops::Range;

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

        let mut loader = YamlLoader::default();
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
            None => Ok(Self { text, root: loader.into_documents().into_iter().next() }),
        }
    }

    pub fn root(&self) -> YamlNode<'_> {
        YamlNode(self.root.as_ref())
    }

    /// The bytes of the file that spell a scalar, without quotes. An alias has none.
    pub fn span(&self, node: YamlNode<'_>) -> Option<Range<usize>> {
        let (body, value) = (without_bom(self.text), node.text()?);
        // The parser counts characters.
        let (start, _) = body.char_indices().nth(node.0?.span.start.index())?;
        let rest = body[start..].trim_start_matches(['"', '\'']);
        let start = self.text.len() - rest.len();
        rest.starts_with(value).then_some(start..start + value.len())
    }
}

fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

impl<'a> YamlNode<'a> {
    pub fn exists(self) -> bool {
        self.0.is_some()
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

    /// The words of a scalar, or of a list of scalars.
    pub fn words(self) -> impl Iterator<Item = &'a str> {
        self.items().chain([self]).filter_map(Self::text).flat_map(str::split_whitespace)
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
    fn a_document_that_would_fill_the_memory_or_the_stack_is_refused() {
        let level = |it: usize| format!("k{0}: &k{0} [*k{it}, *k{it}, *k{it}]\n", it + 1);
        let nested = "k0: &k0 x\n".to_owned() + &String::from_iter((0..40).map(level));
        let long = format!("a: &a {}\nb: [{}]", "x".repeat(1 << 20), "*a,".repeat(9_000));
        for text in [nested, long, "[".repeat(100_000), "- ".repeat(100_000)] {
            assert!(Yaml::parse(&text).is_err());
        }
    }
}
