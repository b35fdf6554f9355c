//! The literal arguments in a Swift package's manifest, or in Tuist's.

use helix_bg_text::lexicon::among;
use tree_sitter::Node;

use super::Manifest;
use super::PinKind::{Dependency, Exact, Least};
use crate::outline;
use crate::role::{self, Language};

const PLATFORMS: &str = "iOS macOS tvOS watchOS visionOS";

pub fn reads(path: &str) -> bool {
    among("Package.swift Project.swift Dependencies.swift", role::file_name(path))
}

/// The grammar lags behind the language, so what it rejects is passed over and is no fault of the file.
pub fn read(text: &str, manifest: &mut Manifest) {
    if let Some((_, version)) = text.lines().next().and_then(|line| line.split_once("swift-tools-version:")) {
        manifest.pin("swift", version, Least);
    }
    let Some(tree) = outline::parse(text, Language::Swift) else { return };
    let mut open = vec![tree.root_node()];
    while let Some(node) = open.pop() {
        if node.kind() == "value_arguments" {
            read_call(node, text, manifest);
        }
        open.extend(children(node).into_iter().rev());
    }
}

fn read_call(arguments: Node, text: &str, manifest: &mut Manifest) {
    let called = outline::names(
        &text[outline::line_around(text, arguments.start_byte()).start..arguments.start_byte()],
    );
    let called = called.last().unwrap_or_default();
    let mut package = None;
    for argument in children(arguments).into_iter().filter(|node| node.kind() == "value_argument") {
        let part = |field| argument.child_by_field_name(field).map_or("", |node| &text[node.byte_range()]);
        let (label, value) = (part("name"), &text[argument.byte_range()]);
        match label {
            "url" => package = quoted(value).map(|url| role::file_name(url).trim_end_matches(".git")),
            _ if among(PLATFORMS, called) => manifest.pin(called, &version(value), Least),
            _ if among(PLATFORMS, label) => manifest.pin(label, &version(value), Least),
            _ if label.starts_with("swiftLanguage") || called.starts_with("swiftLanguage") => {
                value.split(',').for_each(|mode| manifest.pin("swift", &version(mode), Exact));
            }
            _ => {
                let is_released = !among("branch revision", label) && !value.contains("revision(");
                let least = if is_released { version(value) } else { String::new() };
                package.take().into_iter().for_each(|name| manifest.pin(name, &least, Dependency));
            }
        }
    }
}

fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).collect()
}

fn quoted(value: &str) -> Option<&str> {
    value.split('"').nth(1)
}

/// Of `"17.2"` or `.v17_2`.
fn version(value: &str) -> String {
    quoted(value).or(value.split(".v").nth(1)).unwrap_or_default().replace('_', ".")
}
