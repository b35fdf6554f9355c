//! Edits Codex's `config.toml`, keeping its comments and layout.

use anyhow::{Context, Result, anyhow};
use toml_edit::{Array, DocumentMut, Item, Table, TableLike, value};

use super::launch::{Launch, SERVER, SERVER_ARGUMENT};

const SERVERS: &str = "mcp_servers";

pub fn add_server(text: &str, launch: &Launch) -> Result<String> {
    let mut document = parse(text)?;
    let server = child(child(document.as_table_mut(), SERVERS)?, SERVER)?;
    set(server, "command", &launch.program);
    let arguments = server.get("args").and_then(Item::as_array);
    if !arguments.is_some_and(|old| old.iter().map(|word| word.as_str()).eq([Some(SERVER_ARGUMENT)])) {
        server.insert("args", value(Array::from_iter([SERVER_ARGUMENT])));
    }
    for (name, folder) in &launch.env {
        set(child(server, "env")?, name, folder);
    }
    write(&document, text)
}

/// `original` is the file as it was before the server was added.
pub fn remove_server(text: &str, original: &str) -> Result<String> {
    let mut document = parse(text)?;
    let earlier = parse(original).ok().and_then(|old| old.get(SERVERS)?.get(SERVER).cloned());
    let mut comments = String::new();
    if let Some(servers) = document.get_mut(SERVERS).and_then(Item::as_table_like_mut) {
        if let Some((server, earlier)) = servers.get_mut(SERVER).zip(earlier) {
            *server = earlier;
        } else if let Some(Item::Table(server)) = servers.remove(SERVER) {
            // The lines above a table belong to it, but any comment among them is the user's.
            let above = server.decor().prefix().and_then(|raw| raw.as_str());
            comments.extend(above.filter(|lines| lines.contains('#')));
        }
    }
    document.set_trailing(comments + document.trailing().as_str().unwrap_or_default());
    write(&document, text)
}

pub fn server_program(text: &str) -> Result<Option<String>> {
    let document = parse(text)?;
    let command = document.get(SERVERS).and_then(|servers| servers.get(SERVER)?.get("command")?.as_str());
    Ok(command.map(str::to_owned))
}

fn child<'a>(parent: &'a mut dyn TableLike, key: &str) -> Result<&'a mut dyn TableLike> {
    if !parent.contains_key(key) {
        let mut table = Table::new();
        table.set_implicit(true);
        parent.insert(key, Item::Table(table));
    }
    parent.get_mut(key).and_then(Item::as_table_like_mut).with_context(|| format!("`{key}` is not a table"))
}

fn set(table: &mut dyn TableLike, key: &str, text: &str) {
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) if old.as_str() == Some(text) => {}
        Some(old) => {
            let decor = old.decor().clone();
            *old = text.into();
            *old.decor_mut() = decor;
        }
        None => drop(table.insert(key, value(text))),
    }
}

fn parse(text: &str) -> Result<DocumentMut> {
    text.parse().map_err(|error: toml_edit::TomlError| {
        let line =
            error.span().and_then(|span| text.get(..span.start)).map_or(0, |s| s.matches('\n').count());
        anyhow!("it is not valid TOML: {} on line {}", error.message().trim(), line + 1)
    })
}

/// toml_edit writes only `\n`, and ends every file with one.
fn write(document: &DocumentMut, before: &str) -> Result<String> {
    let text = document.to_string();
    Ok(if text == parse(before)?.to_string() {
        before.to_owned()
    } else if before.contains("\r\n") {
        text.replace("\r\n", "\n").replace('\n', "\r\n")
    } else {
        text
    })
}
