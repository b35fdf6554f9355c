//! JSON, TOML, YAML and XML as one kind of tree.

use saphyr_parser::{Event, Parser};
use serde_json::{Map, Value};

/// Far deeper than any manifest, and shallow enough for the stack.
const DEEPEST: usize = 64;

pub fn json(text: &str) -> Result<Value, String> {
    serde_json::from_str(text).map_err(|error| error.to_string())
}

pub fn toml(text: &str) -> Result<Value, String> {
    ::toml::from_str(text).map_err(|error| {
        let line = text.bytes().take(error.span().map_or(0, |span| span.start)).filter(|&byte| byte == b'\n');
        format!("{} at line {}", error.message().trim_end(), line.count() + 1)
    })
}

/// Every scalar is text, so that 3.10 is not 3.1. Aliases are not expanded, as they can multiply without end.
pub fn yaml(text: &str) -> Result<Value, String> {
    let mut open: Vec<Vec<Value>> = vec![Vec::new()];
    for event in Parser::new_from_str(text) {
        let value = match event.map_err(|error| error.to_string())?.0 {
            Event::MappingStart(..) | Event::SequenceStart(..) if open.len() > DEEPEST => {
                return Err("it is nested too deeply".to_owned());
            }
            Event::MappingStart(..) | Event::SequenceStart(..) => {
                open.push(Vec::new());
                continue;
            }
            Event::Scalar(text, ..) => Value::String(text.into_owned()),
            Event::Alias(_) => Value::Null,
            Event::SequenceEnd => Value::Array(open.pop().unwrap_or_default()),
            Event::MappingEnd => {
                let mut items = open.pop().unwrap_or_default().into_iter();
                let entry = || Some((items.next()?.as_str().unwrap_or_default().to_owned(), items.next()?));
                Value::Object(std::iter::from_fn(entry).collect())
            }
            _ => continue,
        };
        if let Some(parent) = open.last_mut() {
            parent.push(value);
        }
    }
    Ok(open.pop().and_then(|mut documents| documents.pop()).unwrap_or_default())
}

/// An element is its text, or its children by name, with a list for each name.
pub fn xml(text: &str) -> Result<Value, String> {
    fn value(element: roxmltree::Node, depth: usize) -> Value {
        let mut children: Map<String, Value> = Map::new();
        for child in element.children().filter(|child| child.is_element() && depth < DEEPEST) {
            if let Value::Array(all) =
                children.entry(child.tag_name().name()).or_insert(Value::Array(Vec::new()))
            {
                all.push(value(child, depth + 1));
            }
        }
        if children.is_empty() { element.text().unwrap_or_default().trim().into() } else { children.into() }
    }
    let document = roxmltree::Document::parse(text).map_err(|error| error.to_string())?;
    Ok(value(document.root_element(), 0))
}

/// The values at a path such as `jobs/*/steps`, each with its own key. A list stands for each of its items.
pub fn select<'a>(tree: &'a Value, path: &str) -> Vec<(&'a str, &'a Value)> {
    path.split('/').fold(vec![("", tree)], |found, step| {
        let entries = found.into_iter().filter_map(|(_, value)| value.as_object()).flatten();
        let named = entries.filter(|(key, _)| step == "*" || step.split('|').any(|name| name == *key));
        named.flat_map(|(key, value)| items(value).iter().map(move |item| (key.as_str(), item))).collect()
    })
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}
