//! A source's syntax tree, and what its nodes mean in each language.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use tree_sitter::{Node, Parser, Tree};

/// Calling these changes nothing. The first are taken to be so even where the source defines them.
const ARITHMETIC: [&str; 7] = ["abs", "fabs", "labs", "llabs", "max", "min", "sqrt"];
const QUERIES: [&str; 15] = [
    "at", "back", "charAt", "count", "empty", "front", "get", "isEmpty", "len", "length", "ord",
    "peek", "size", "strlen", "top",
];
const EFFECTS: [&str; 11] = [
    "assignment_expression",
    "update_expression",
    "lambda_expression",
    "new_expression",
    "object_creation_expression",
    "compound_statement",
    "named_expression",
    "lambda",
    "yield",
    "await",
    "generator_expression",
];
const STREAMS: [&str; 5] = ["cin", "cout", "cerr", "fin", "fout"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// And C++, whose grammar reads both.
    C,
    Java,
    Python,
}

/// Names that are declared together, with one type.
struct Declared {
    scope: Range<usize>,
    names: Vec<String>,
}

pub struct Source<'a> {
    pub dialect: Dialect,
    pub text: &'a str,
    tree: Tree,
    /// How often each word occurs, in macros and comments too.
    words: HashMap<&'a str, usize>,
    /// Each macro's body.
    macros: HashMap<String, String>,
    functions: HashSet<String>,
    declared: Vec<Declared>,
    /// The variables that are declared without a value.
    unset: HashSet<String>,
}

/// A node and all below it, each before its children.
pub fn descendants(root: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let mut cursor = root.walk();
    (0..root.descendant_count()).map(move |index| {
        cursor.goto_descendant(index);
        cursor.node()
    })
}

/// A node's children, without punctuation and comments.
pub fn parts(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|it| !it.is_extra()).collect()
}

pub fn ancestors(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(node.parent(), Node::parent)
}

/// Where following any of these `fields` from a node ends, if it has one.
pub fn innermost<'t>(node: Node<'t>, fields: &[&str]) -> Option<Node<'t>> {
    let inner = |node: &Node<'t>| fields.iter().find_map(|it| node.child_by_field_name(it));
    std::iter::successors(inner(&node), inner).last()
}

pub fn is_function(node: Node<'_>) -> bool {
    matches!(node.kind(), "function_definition" | "method_declaration" | "constructor_declaration")
}

impl<'a> Source<'a> {
    pub fn parse(dialect: Dialect, text: &'a str) -> Self {
        let grammar = match dialect {
            Dialect::C => tree_sitter_cpp::LANGUAGE,
            Dialect::Java => tree_sitter_java::LANGUAGE,
            Dialect::Python => tree_sitter_python::LANGUAGE,
        };
        let mut parser = Parser::new();
        parser.set_language(&grammar.into()).expect("the grammar suits the parser");
        let tree = parser.parse(text, None).expect("nothing cancels the parser");
        let mut words = HashMap::new();
        for word in text.split(|it: char| !it.is_alphanumeric() && it != '_') {
            *words.entry(word).or_default() += 1;
        }
        let (macros, functions, declared, unset) = Default::default();
        let mut source =
            Self { dialect, text, tree: tree.clone(), words, macros, functions, declared, unset };
        descendants(tree.root_node()).for_each(|node| source.learn(node));
        source
    }

    pub fn root(&self) -> Node<'_> {
        self.tree.root_node()
    }

    pub fn of(&self, node: Node<'_>) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    /// The text of one of a node's fields, or nothing.
    pub fn field(&self, node: Node<'_>, name: &str) -> &'a str {
        node.child_by_field_name(name).map_or("", |it| self.of(it))
    }

    pub fn mentions(&self, word: &str) -> usize {
        self.words.get(word).copied().unwrap_or(0)
    }

    pub fn macro_body(&self, name: &str) -> Option<&str> {
        self.macros.get(name).map(String::as_str)
    }

    /// Whether it has a function or a macro of this name.
    pub fn defines(&self, name: &str) -> bool {
        self.functions.contains(name) || self.macros.contains_key(name)
    }

    pub fn is_declared_unset(&self, name: &str) -> bool {
        self.unset.contains(name)
    }

    /// Where the last part of a called function's name is, as `max` in `std::max` or `Math.max`.
    pub fn callee<'t>(&self, call: Node<'t>) -> Option<Node<'t>> {
        let is_call = matches!(call.kind(), "call" | "call_expression" | "method_invocation");
        is_call.then(|| innermost(call, &["function", "name", "field", "attribute"]))?
    }

    /// Whether computing it a second time does no harm.
    pub fn is_pure(&self, node: Node<'_>) -> bool {
        descendants(node).all(|it| match self.callee(it) {
            Some(name) => {
                let (name, is_method) = (
                    self.of(name),
                    name.parent() != Some(it) || it.child_by_field_name("object").is_some(),
                );
                let has_arguments = it
                    .child_by_field_name("arguments")
                    .is_some_and(|it| it.named_child_count() > 0);
                // `cin.get()` reads, and `list.get(0)` does not.
                let is_query =
                    QUERIES.contains(&name) && (has_arguments || (is_method && name != "get"));
                ARITHMETIC.contains(&name) || (is_query && !self.defines(name))
            }
            None if it.kind() == "identifier" => {
                let has_effect = |body: &str| ["++", "--", "()"].iter().any(|it| body.contains(it));
                !STREAMS.contains(&self.of(it))
                    && !self.macro_body(self.of(it)).is_some_and(has_effect)
            }
            None => !EFFECTS.contains(&it.kind()),
        })
    }

    /// A variable that is declared beside this one, and so is easily taken for it.
    pub fn neighbour(&self, variable: Node<'_>) -> Option<&str> {
        let declaration = |name: &str| {
            let is_it = |it: &Declared| {
                it.scope.contains(&variable.start_byte()) && it.names.iter().any(|it| it == name)
            };
            self.declared.iter().rposition(is_it)
        };
        let (name, own) = (self.of(variable), declaration(self.of(variable))?);
        let names = &self.declared[own].names;
        let place = names.iter().position(|it| it == name)?;
        let other =
            names.get(place ^ 1).or(names.get(place.checked_sub(1).unwrap_or(usize::MAX)))?;
        (declaration(other) == Some(own)).then_some(other)
    }

    fn learn(&mut self, node: Node<'_>) {
        let name = |it: Node<'_>| (it.kind() == "identifier").then(|| self.of(it).to_owned());
        let (end, groups): (_, Vec<Vec<String>>) = match node.kind() {
            _ if is_function(node) => {
                let own = innermost(node, &["declarator", "name"]).map(|it| self.of(it).to_owned());
                return self.functions.extend(own);
            }
            "preproc_def" | "preproc_function_def" => {
                let [name, body] = ["name", "value"].map(|it| self.field(node, it).to_owned());
                return drop(self.macros.insert(name, body));
            }
            "declaration" | "local_variable_declaration" | "field_declaration" => {
                let all =
                    Vec::from_iter(node.children_by_field_name("declarator", &mut node.walk()));
                let declared = |&it: &Node<'_>| match it.kind() {
                    "init_declarator" => name(it.child_by_field_name("declarator")?),
                    "variable_declarator" => name(it.child_by_field_name("name")?),
                    _ => name(it),
                };
                let lacks_value = |it: &&Node<'_>| it.child_by_field_name("value").is_none();
                let unset = Vec::from_iter(all.iter().filter(lacks_value).filter_map(declared));
                let names = all.iter().filter_map(declared).collect();
                self.unset.extend(unset.into_iter().filter(|_| node.kind() != "field_declaration"));
                (node.parent(), vec![names])
            }
            // These only hide others of their name.
            "parameter_declaration" | "formal_parameter" | "parameters" | "for_range_loop" => {
                let own = parts(node).into_iter().filter_map(name).map(|it| vec![it]);
                let is_scope = |it: &Node<'_>| is_function(*it) || it.kind() == "for_range_loop";
                (std::iter::once(node).chain(ancestors(node)).find(is_scope), own.collect())
            }
            "pattern_list" => {
                let names = parts(node).into_iter().filter_map(name).collect();
                (ancestors(node).find(|&it| is_function(it) || it.kind() == "module"), vec![names])
            }
            _ => return,
        };
        let start =
            if node.kind() == "for_range_loop" { node.start_byte() } else { node.end_byte() };
        let scope = start..end.map_or(start, |it| it.end_byte());
        self.declared
            .extend(groups.into_iter().map(|names| Declared { scope: scope.clone(), names }));
    }
}
