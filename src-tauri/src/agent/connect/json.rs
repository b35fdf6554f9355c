//! Edits JSON settings, keeping their comments and layout.

use anyhow::{Context, Result};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::{Value, json};

use super::clients::Hooks;
use super::launch::{Launch, SERVER, SERVER_ARGUMENT, hook_program};

/// Sets only the keys that helix-bg needs, so that the user's own on the same server stay.
pub fn add_server(text: &str, key: &str, typed: bool, launch: &Launch) -> Result<String> {
    let (root, settings) = parse(text)?;
    let server = child(&child(&settings, key)?, SERVER)?;
    if typed {
        set(&server, "type", &json!("stdio"))?;
    }
    set(&server, "command", &json!(launch.program))?;
    set(&server, "args", &json!([SERVER_ARGUMENT]))?;
    for (name, value) in &launch.env {
        set(&child(&server, "env")?, name, &json!(value))?;
    }
    Ok(root.to_string())
}

/// `original` is the file as it was before the server was added.
pub fn remove_server(text: &str, key: &str, original: &str) -> Result<String> {
    let (root, settings) = parse(text)?;
    let original = read(original).unwrap_or_default();
    if let Some(servers) = settings.object_value(key)
        && let Some(server) = servers.get(SERVER)
    {
        match original[key].get(SERVER) {
            Some(earlier) => server.set_value(input(earlier)),
            None => server.remove(),
        }
        remove_if_added(&settings, key, &original);
    }
    Ok(root.to_string())
}

pub fn server_program(text: &str, key: &str) -> Result<Option<String>> {
    Ok(read(text)?[key][SERVER]["command"].as_str().map(str::to_owned))
}

pub fn add_hooks(text: &str, wanted: &Hooks, launch: &Launch) -> Result<String> {
    let command = launch.hook(wanted.client)?;
    let (root, settings) = parse(text)?;
    let hooks = child(&settings, "hooks")?;
    for event in wanted.events {
        let groups =
            hooks.array_value_or_create(event).with_context(|| format!("`{event}` is not a list"))?;
        match own_hooks(&groups).first() {
            Some((_, hook)) => set(hook, "command", &json!(command))?,
            None => {
                let hook = json!({"type": "command", "command": command, "timeout": wanted.timeout});
                groups.append(input(&json!({"hooks": [hook]})));
            }
        }
    }
    Ok(root.to_string())
}

pub fn remove_hooks(text: &str, original: &str) -> Result<String> {
    let (root, settings) = parse(text)?;
    let original = read(original).unwrap_or_default();
    let Some(hooks) = settings.object_value("hooks") else { return Ok(text.to_owned()) };
    for event in hooks.properties() {
        for (group, hook) in event.array_value().iter().flat_map(own_hooks) {
            hook.remove();
            if group.array_value("hooks").is_some_and(|rest| rest.elements().is_empty()) {
                group.remove();
                remove_if_added(&hooks, &event.decoded_name().unwrap_or_default(), &original["hooks"]);
                remove_if_added(&settings, "hooks", &original);
            }
        }
    }
    Ok(root.to_string())
}

/// The hook's program, if any event runs it.
pub fn first_hook_program(text: &str) -> Result<Option<String>> {
    let (_root, settings) = parse(text)?;
    let events = settings.object_value("hooks").map(|hooks| hooks.properties()).unwrap_or_default();
    Ok(events.iter().find_map(|event| program_of(&own_hooks(&event.array_value()?).first()?.1)))
}

/// helix-bg's hooks among one event's, each with the group that holds it.
fn own_hooks(groups: &CstArray) -> Vec<(CstObject, CstObject)> {
    let objects = |list: &CstArray| list.elements().iter().filter_map(CstNode::as_object).collect::<Vec<_>>();
    let mut own = Vec::new();
    for group in objects(groups) {
        let hooks = group.array_value("hooks").map(|hooks| objects(&hooks)).unwrap_or_default();
        own.extend(
            hooks.into_iter().filter(|hook| program_of(hook).is_some()).map(|hook| (group.clone(), hook)),
        );
    }
    own
}

fn program_of(hook: &CstObject) -> Option<String> {
    hook_program(&hook.get("command")?.value()?.as_string_lit()?.decoded_value().ok()?)
}

/// Removes a container that holds nothing, not even a comment, and that the original file did not have.
fn remove_if_added(parent: &CstObject, key: &str, original: &Value) {
    let Some(property) = parent.get(key) else { return };
    let is_empty = |node: CstNode| node.to_string().chars().all(|c| c.is_whitespace() || "{}[],".contains(c));
    if original.get(key).is_none() && property.value().is_some_and(is_empty) {
        property.remove();
    }
}

fn child(parent: &CstObject, key: &str) -> Result<CstObject> {
    parent.object_value_or_create(key).with_context(|| format!("`{key}` is not an object"))
}

fn set(object: &CstObject, key: &str, value: &Value) -> Result<()> {
    match object.get(key) {
        Some(old) if read(&old.value().map(|node| node.to_string()).unwrap_or_default())? == *value => {}
        Some(old) => old.set_value(input(value)),
        None => drop(object.append(key, input(value))),
    }
    Ok(())
}

/// Comments and trailing commas, as editors allow them. Anything looser is a mistake that the user should see.
fn options() -> ParseOptions {
    ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    }
}

/// The root must outlive the object, as a node holds its parent only weakly.
fn parse(text: &str) -> Result<(CstRootNode, CstObject)> {
    let root = CstRootNode::parse(text, &options()).context("it is not valid JSON")?;
    let settings = root.object_value_or_create().context("it is not a JSON object")?;
    Ok((root, settings))
}

fn read(text: &str) -> Result<Value> {
    jsonc_parser::parse_to_serde_value(text, &options()).context("it is not valid JSON")
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => CstInputValue::Bool(*value),
        Value::Number(value) => CstInputValue::Number(value.to_string()),
        Value::String(value) => CstInputValue::String(value.clone()),
        Value::Array(values) => CstInputValue::Array(values.iter().map(input).collect()),
        Value::Object(map) => CstInputValue::Object(map.iter().map(|(k, v)| (k.clone(), input(v))).collect()),
    }
}
