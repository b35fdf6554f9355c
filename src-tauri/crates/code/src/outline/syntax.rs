//! Outlines a file with tree-sitter. The grammars name their nodes so alike that one walk serves all.

use std::ops::ControlFlow;

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use super::{Definition, Kind, Outline, Parameter, line_around, names, settings, word_hash};
use crate::role::Language;

/// A larger file is generated or bundled, and is read by its words.
const LARGEST_BYTES: usize = 600_000;

/// `None` if the language has no grammar here, or the file is too much for it.
pub fn outline(text: &str, language: Language) -> Option<Outline> {
    let tree = parse(text, language)?;
    let outline = Outline { uncertain: tree.root_node().has_error(), ..Outline::default() };
    let mut walk = Walk { text, language, outline, scopes: Vec::new(), attributes: None };
    let (mut cursor, mut depth) = (tree.walk(), 0);
    loop {
        if walk.visit(cursor.node(), depth) && cursor.goto_first_child() {
            depth += 1;
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return Some(walk.outline);
            }
            depth -= 1;
        }
    }
}

pub fn parse(text: &str, language: Language) -> Option<Tree> {
    let grammar = match language {
        _ if text.len() > LARGEST_BYTES => return None,
        Language::Rust => tree_sitter_rust::LANGUAGE,
        Language::Swift => tree_sitter_swift::LANGUAGE,
        Language::Python => tree_sitter_python::LANGUAGE,
        Language::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        Language::Tsx => tree_sitter_typescript::LANGUAGE_TSX,
        Language::JavaScript => tree_sitter_javascript::LANGUAGE,
        Language::Go => tree_sitter_go::LANGUAGE,
        Language::C => tree_sitter_c::LANGUAGE,
        Language::Java => tree_sitter_java::LANGUAGE,
        Language::Shell | Language::Manifest | Language::Words => return None,
    };
    let mut parser = Parser::new();
    parser.set_language(&grammar.into()).ok()?;
    // The parser reports every hundred operations, and real code takes a few for each byte. Counting
    // them, unlike a clock, gives up on the same files on every machine.
    let mut reports_left = 100 + text.len() / 4;
    let mut progress = |_: &ParseState| {
        reports_left = reports_left.saturating_sub(1);
        if reports_left == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let options = ParseOptions::new().progress_callback(&mut progress);
    parser.parse_with_options(&mut |at, _| text.as_bytes().get(at..).unwrap_or_default(), None, Some(options))
}

struct Walk<'a> {
    text: &'a str,
    language: Language,
    outline: Outline,
    scopes: Vec<Scope>,
    /// Where the Rust attributes start that precede the next node.
    attributes: Option<usize>,
}

struct Scope {
    depth: usize,
    owner: Option<String>,
    in_function: bool,
}

impl<'a> Walk<'a> {
    /// Notes one node, and says whether to visit its children.
    fn visit(&mut self, node: Node, depth: usize) -> bool {
        let kind = node.kind();
        if !node.is_named() || kind.ends_with("comment") {
            return false;
        }
        while self.scopes.pop_if(|scope| scope.depth >= depth).is_some() {}
        if kind == "attribute_item" {
            self.attributes.get_or_insert(node.start_byte());
            return true;
        }
        let attributes = match self.attributes {
            Some(start)
                if kind.ends_with("_item") || ["field_declaration", "enum_variant"].contains(&kind) =>
            {
                self.attributes = None;
                self.text.get(start..node.start_byte()).unwrap_or_default()
            }
            _ => "",
        };
        if ["#[cfg(test)]", "#[test]", "::test]"].iter().any(|mark| attributes.contains(mark)) {
            return false;
        }
        if kind.ends_with("identifier") && node.child_count() == 0 || kind.starts_with("shorthand_property") {
            self.outline.identifiers.push(word_hash(self.source(node)));
            return false;
        }
        match kind {
            "preproc_arg" => self.outline.identifiers.extend(names(self.source(node)).map(word_hash)),
            "expression_statement" if is_docstring(node) => return false,
            "member_expression" => self.read_environment(node),
            _ if ["string", "template_string"].contains(&kind) || kind.ends_with("string_literal") => {
                if self.text.get(node.byte_range()).is_some() {
                    settings::read_string(self.text, node.byte_range(), &mut self.outline);
                }
            }
            _ => self.define(node, depth, attributes),
        }
        true
    }

    fn define(&mut self, node: Node, depth: usize, attributes: &str) {
        let (mut owner, in_function) =
            self.scopes.last().map_or((None, false), |scope| (scope.owner.as_deref(), scope.in_function));
        let Some(mut kind) = kind_of(node, self.language) else {
            if is_body(node.kind()) && !in_function {
                self.scopes.push(Scope { depth, owner: owner.map(str::to_owned), in_function: true });
            }
            return;
        };
        let receiver = node.child_by_field_name("receiver").and_then(|list| list.named_child(0));
        let receiver = receiver.and_then(|parameter| self.field(parameter, "type")).and_then(type_name);
        let function = if kind == Kind::Function { Some(node) } else { function_value(node) };
        let list = function.and_then(parameter_list);
        let mut declared = self.declared_names(node, kind);
        if kind == Kind::Value && list.is_some() {
            kind = Kind::Function;
        }
        let is_own_field = self.field(node, "left").is_some_and(|left| left.starts_with("self."));
        if self.field(node, "value").is_some_and(|value| value.starts_with("require(")) {
            declared.clear();
        }
        if in_function && !is_own_field {
            owner = None;
            if kind == Kind::Value || node.kind() == "pair" {
                declared.clear();
            }
        }
        let parameters = function.filter(|_| list.is_some() || self.language == Language::Swift);
        let parameters = parameters.map(|function| self.parameters(list.unwrap_or(function)));
        let body = node.child_by_field_name("body").map(|body| body.start_byte());
        let header_end = list.map(|list| list.end_byte()).or(body).unwrap_or(node.end_byte());
        let owner = receiver.or(owner).map(str::to_owned);
        for &name in &declared {
            let (owner, parameters, bytes) = (owner.clone(), parameters.clone(), node.byte_range());
            if kind == Kind::Value {
                let own = node.named_child(0).filter(|first| first.kind() == "modifiers");
                let attributes = own
                    .map_or(attributes, |own| self.text.get(own.start_byte()..=own.end_byte()).unwrap_or(""));
                self.outline.definitions.extend(settings::derived_flag(name, attributes, node.byte_range()));
            }
            self.outline.definitions.push(Definition {
                name: name.to_owned(),
                owner,
                kind,
                parameters,
                bytes,
                header_end,
            });
        }
        match kind {
            Kind::Type | Kind::Extension => {
                let owner = declared.first().map(|&name| name.to_owned());
                self.scopes.push(Scope { depth, owner, in_function: false });
            }
            Kind::Function => self.scopes.push(Scope { depth, owner, in_function: true }),
            _ => {}
        }
    }

    fn declared_names(&self, node: Node, kind: Kind) -> Vec<&'a str> {
        let mut cursor = node.walk();
        let fields = if node.kind() == "impl_item" {
            &["type"][..]
        } else {
            &["name", "declarator", "left", "property", "key"]
        };
        let mut nodes: Vec<Node> = Vec::new();
        for field in fields {
            if nodes.is_empty() {
                nodes.extend(node.children_by_field_name(field, &mut cursor));
            }
        }
        match node.kind() {
            "macro_declaration" => {
                nodes.extend(node.children(&mut cursor).find(|child| child.kind() == "simple_identifier"))
            }
            // Swift's grammar calls a type annotation a name too.
            "property_declaration" | "enum_entry" => {
                nodes.retain(|name| ["pattern", "simple_identifier"].contains(&name.kind()))
            }
            _ if kind != Kind::Value => nodes.truncate(1),
            _ => {}
        }
        let name = |node: Node| {
            let source = self.source(innermost_declarator(node));
            let name = match kind {
                Kind::Extension => type_name(source)?,
                _ => ["self.", "var ", "exports.", "module.exports.", "#"]
                    .iter()
                    .find_map(|lead| source.strip_prefix(lead))
                    .unwrap_or(source),
            };
            (names(name).next() == Some(name)).then_some(name)
        };
        nodes.into_iter().filter_map(name).collect()
    }

    fn parameters(&self, list: Node) -> Vec<Parameter> {
        let mut cursor = list.walk();
        let is_parameter = |node: &Node| match self.language {
            Language::Swift => node.kind() == "parameter",
            _ => {
                !node.is_extra()
                    && !["attribute_item", "self_parameter", "keyword_separator", "positional_separator"]
                        .contains(&node.kind())
            }
        };
        let mut found = Vec::new();
        for node in list.named_children(&mut cursor).filter(is_parameter) {
            let source = self.source(node);
            let shape = match self.language {
                Language::Swift => source.split_once(':').map(|(_, shape)| shape),
                _ => self.field(node, "type"),
            };
            let shape: String = shape.unwrap_or_default().split_whitespace().collect();
            let mut inner = node.walk();
            let spelled: Vec<&str> = match self.language {
                Language::Go => {
                    node.children_by_field_name("name", &mut inner).map(|name| self.source(name)).collect()
                }
                Language::Swift => names(source).take(1).collect(),
                _ => {
                    let named = ["name", "pattern", "left", "declarator"]
                        .iter()
                        .find_map(|field| node.child_by_field_name(field));
                    let source = named.map_or(source, |name| self.source(innermost_declarator(name)));
                    // A destructured parameter has no one name.
                    let name = names(source)
                        .find(|&word| word != "mut")
                        .filter(|_| !source.starts_with(['{', '[', '(']));
                    name.into_iter().collect()
                }
            };
            let is_optional = ["optional_", "default_", "variadic_", "spread_", "assignment_"]
                .iter()
                .any(|mark| node.kind().contains(mark))
                || node.child_by_field_name("value").is_some()
                || source.starts_with("...")
                || self.language == Language::Python && source.starts_with('*')
                // Swift's grammar puts a default beside its parameter.
                || self.text.get(node.end_byte()..).is_some_and(|rest| rest.trim_start().starts_with('='));
            let spelled = if spelled.is_empty() { vec![""] } else { spelled };
            for name in spelled.into_iter().filter(|name| !["self", "cls", "this", "void"].contains(name)) {
                found.push(Parameter {
                    name: name.trim_start_matches('_').to_owned(),
                    shape: shape.replace(",)", ")").replace(",>", ">"),
                    is_optional,
                });
            }
        }
        found
    }

    /// `process.env.NAME`
    fn read_environment(&mut self, node: Node) {
        if let Some(name) = self.field(node, "property").filter(|name| settings::is_variable(name))
            && self.field(node, "object").is_some_and(|object| object.ends_with("env"))
        {
            let line = line_around(self.text, node.start_byte());
            self.outline.definitions.push(Definition::plain(name, Kind::Variable, line));
        }
    }

    fn source(&self, node: Node) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    fn field(&self, node: Node, name: &str) -> Option<&'a str> {
        node.child_by_field_name(name).map(|child| self.source(child))
    }
}

fn kind_of(node: Node, language: Language) -> Option<Kind> {
    let has = |field: &str| node.child_by_field_name(field);
    Some(match node.kind() {
        "function_item" | "function_signature_item" | "macro_definition" | "function_definition" => {
            Kind::Function
        }
        "function_declaration" | "generator_function_declaration" | "function_signature" => Kind::Function,
        "method_definition" | "method_signature" | "abstract_method_signature" | "method_declaration" => {
            Kind::Function
        }
        "method_elem" | "protocol_function_declaration" | "macro_declaration" | "preproc_function_def" => {
            Kind::Function
        }
        "impl_item" => Kind::Extension,
        "class_declaration" if has("declaration_kind").is_some_and(|word| word.kind() == "extension") => {
            Kind::Extension
        }
        "struct_item" | "enum_item" | "union_item" | "trait_item" | "type_item" | "class_definition" => {
            Kind::Type
        }
        "class_declaration" | "abstract_class_declaration" | "interface_declaration" | "enum_declaration" => {
            Kind::Type
        }
        "type_alias_declaration" | "record_declaration" | "annotation_type_declaration" => Kind::Type,
        "protocol_declaration" | "typealias_declaration" | "type_spec" | "type_alias" | "type_definition" => {
            Kind::Type
        }
        "struct_specifier" | "enum_specifier" | "union_specifier" if has("body").is_some() => Kind::Type,
        "const_item" | "static_item" | "enum_variant" | "const_spec" | "var_spec" | "preproc_def" => {
            Kind::Value
        }
        "property_declaration" | "protocol_property_declaration" | "enum_entry" | "enum_constant" => {
            Kind::Value
        }
        "enumerator" | "public_field_definition" | "field_definition" | "property_signature" => Kind::Value,
        "enum_assignment" | "pair" => Kind::Value,
        "enum_body" if has("name").is_some() => Kind::Value,
        "variable_declarator" => Kind::Value,
        "field_declaration" if language != Language::Java => Kind::Value,
        "assignment" if language == Language::Python => Kind::Value,
        "assignment_expression" if language == Language::JavaScript => Kind::Value,
        "declaration" if language == Language::C => Kind::Value,
        _ => return None,
    })
}

fn is_docstring(statement: Node) -> bool {
    statement.named_child_count() == 1 && statement.named_child(0).is_some_and(|only| only.kind() == "string")
}

/// Whether the variables inside such a node are local.
fn is_body(kind: &str) -> bool {
    matches!(
        kind,
        "arrow_function"
            | "function_expression"
            | "func_literal"
            | "lambda_literal"
            | "lambda_expression"
            | "function_body"
            | "computed_property"
            | "constructor_body"
            | "static_initializer"
            | "willset_didset_block"
    )
}

/// The function that a variable or field holds or declares.
fn function_value(node: Node) -> Option<Node> {
    let annotated =
        || node.child_by_field_name("type").filter(|shape| shape.kind() == "type_annotation")?.named_child(0);
    let value = ["value", "right", "declarator"]
        .iter()
        .find_map(|field| node.child_by_field_name(field))
        .or_else(annotated)?;
    ["arrow_function", "function_expression", "function_type", "function_declarator", "pointer_declarator"]
        .contains(&value.kind())
        .then_some(value)
}

fn parameter_list(function: Node) -> Option<Node> {
    std::iter::successors(Some(function), |node| node.child_by_field_name("declarator"))
        .find_map(|node| node.child_by_field_name("parameters"))
}

/// C wraps a name in its pointers, arrays and parameters.
fn innermost_declarator<'tree>(node: Node<'tree>) -> Node<'tree> {
    let inner = |node: &Node<'tree>| match node.kind() {
        "parenthesized_declarator" => node.named_child(0),
        _ => node.child_by_field_name("declarator"),
    };
    std::iter::successors(Some(node), inner).last().unwrap_or(node)
}

/// `Pool` in `&net::Pool<T>` and `*Pool[T]`.
fn type_name(spelled: &str) -> Option<&str> {
    names(spelled.split(['<', '[']).next()?).last()
}
