//! Reading each kind of value into a variable of its own name.

use super::code::{Binding, Code, Joint};
use super::expressions::scale_note;
use super::function::{Function, Holder};
use super::spelling;
use super::support::Part;
use crate::grammar::{Field, FieldId, Literal, Pattern, Slot, ValueKind};

/// The last argument of a call that reads a value.
fn joint_argument(joint: Option<u8>) -> String {
    joint.map_or(String::new(), |joint| format!(", '{}'", char::from(joint)))
}

impl Function<'_> {
    pub fn field_name(&mut self, field: &Field) -> String {
        // The size of a list is called `size(w)`.
        let is_written = !field.name.contains('(');
        let name = self.variables.entry(Holder::Slot(field.slot)).or_insert_with(|| {
            if is_written { self.names.keep(&field.name) } else { self.names.invent(&field.name) }
        });
        name.clone()
    }

    /// The variable for a slot that says whether a string matches. It saves matching at each use.
    pub fn match_variable(&mut self, field: &Field, slot: Slot) -> String {
        let subject = format!("is {} a match", field.name);
        self.variable(Holder::Slot(slot), &subject, |name| format!("bool {name} = false;"))
    }

    pub fn read_field(&mut self, id: FieldId, joint: Option<u8>) {
        let field = &self.grammar.fields[id];
        let (name, joint) = (spelling::message(&field.name), joint_argument(joint));
        let (part, kind, call) = match &field.kind {
            ValueKind::Integer => (Part::Integer, "Int", format!("read_integer({name}{joint})")),
            ValueKind::WideInteger => {
                (Part::Wide, "Int", format!("read_wide_integer({name}{joint})"))
            }
            ValueKind::Real { scale, .. } => {
                (Part::Real, "Real", format!("read_real({name}, {scale}{joint})"))
            }
            ValueKind::Text(text) if text.runs_to_line_end => {
                (Part::String, "std::string", format!("read_rest_of_line({name})"))
            }
            ValueKind::Text(_) => {
                (Part::String, "std::string", format!("read_string({name}{joint})"))
            }
        };
        self.assign(id, (part, kind), &call);
        for (pattern, slot) in field.kind.as_text().into_iter().flat_map(|text| &text.patterns) {
            if !matches!(pattern, Pattern::Words(_)) {
                let (flag, test) =
                    (self.match_variable(field, *slot), self.matches(field, pattern));
                self.body.push(format_args!("{flag} = {test};"));
            }
        }
    }

    pub fn read_size(&mut self, id: FieldId, width: usize, stop: Option<&Literal>) {
        let stop = stop.map_or(String::new(), |word| format!(", {}", spelling::word(&word.text)));
        self.assign(id, (Part::List, "Int"), &format!("size_of_list({width}{stop})"));
    }

    pub fn read_word(&mut self, word: &Literal, joint: Option<u8>) {
        self.parts.insert(Part::Word);
        let (word, joint) = (spelling::word(&word.text), joint_argument(joint));
        self.body.push(format_args!("read_word({word}{joint});"));
    }

    /// Declares a field where it is read or, if the lines of a `one of` share it, at the start.
    fn assign(&mut self, id: FieldId, (part, kind): (Part, &str), call: &str) {
        let (grammar, field) = (self.grammar, &self.grammar.fields[id]);
        self.parts.insert(part);
        let is_new = !self.variables.contains_key(&Holder::Slot(field.slot));
        let (name, note) = (self.field_name(field), scale_note(grammar.slots[field.slot].scale));
        let reads = (0..grammar.steps.len()).filter(|&step| grammar.field_at(step) == Some(id));
        if reads.count() == 1 {
            return self.body.push(format_args!("const {kind} {name} = {call};{note}"));
        }
        if is_new {
            self.declarations.push(format_args!("{kind} {name};{note}"));
        }
        self.body.push(format_args!("{name} = {call};"));
    }

    /// Whether a string is one of these words.
    pub fn is_listed(&mut self, field: &Field, words: &[String]) -> Code {
        let name = Code::atom(self.field_name(field));
        let is =
            |word: &String| name.with("==", Binding::Comparison, &Code::atom(spelling::word(word)));
        Code::join(Joint::Or, words.iter().map(is))
    }

    pub fn matches(&mut self, field: &Field, pattern: &Pattern) -> Code {
        let name = self.field_name(field);
        match pattern {
            Pattern::Words(words) => self.is_listed(field, words),
            Pattern::Balanced => {
                self.using(Part::Balanced, Code::atom(format!("is_balanced({name})")))
            }
            Pattern::Regular(automaton) => {
                Code::atom(format!("{}.matches({name})", self.pattern(&field.name, automaton)))
            }
        }
    }
}
