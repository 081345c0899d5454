//! Edits of types and of the sizes of arrays.

use tree_sitter::Node;

use super::Finder;
use crate::mutants::edit::{Form, Kind};
use crate::mutants::syntax::{Dialect, descendants, parts};

const WIDE_TYPES: [&str; 8] =
    ["long long", "long long int", "unsigned long long", "long", "int64_t", "uint64_t", "ll", "LL"];

impl Finder<'_> {
    pub(super) fn declaration(&mut self, node: Node<'_>) {
        match (node.kind(), self.source.dialect) {
            ("array_declarator", Dialect::C) => {
                let size = node.child_by_field_name("size");
                // Any test fills a small one.
                if let Some(size) =
                    size.filter(|&it| !self.source.of(it).parse().is_ok_and(|it: u64| it < 50))
                {
                    self.replace(Kind::SmallerArray, Form::Declaration, size, self.halved(size));
                }
            }
            ("dimensions_expr", Dialect::Java) => {
                for size in parts(node) {
                    self.replace(Kind::SmallerArray, Form::Value, size, self.halved(size));
                }
            }
            ("declaration", Dialect::C) => {
                let Some(declared) = node.child_by_field_name("type") else { return };
                // `scanf` would write past a narrower one.
                let is_scanned = |it: Node<'_>| {
                    it.kind() == "identifier"
                        && self.source.mentions("scanf") > 0
                        && self.source.text.contains(&format!("&{}", self.source.of(it)))
                };
                if WIDE_TYPES.contains(&self.source.of(declared))
                    && !descendants(node).any(is_scanned)
                {
                    self.replace(
                        Kind::Narrower,
                        Form::Declaration,
                        declared,
                        self.narrow_type().into(),
                    );
                }
            }
            _ => {}
        }
    }
}
