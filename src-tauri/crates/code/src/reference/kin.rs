//! The names that a section lists together, which are mostly of one origin.

use std::ops::Range;

use helix_bg_text::words::is_compound;

use super::layout::Layout;
use super::{Mention, Reference};
use crate::outline::{is_variable, line_around};

/// How many on either side are asked about.
const REACH: usize = 4;

/// Whether a name heads an item or a row, or is one of several code spans in a row.
pub fn is_listed(layout: &Layout, name: &Range<usize>) -> bool {
    let span = layout.code_at(name.start).map_or(name.clone(), |(span, _)| span.clone());
    let line = line_around(layout.text, name.start);
    let before = layout.text.get(line.start..span.start).unwrap_or_default().trim_end();
    let after = layout.text.get(span.end..line.end).unwrap_or_default().trim_start();
    let follows = |joint: &&str| {
        before.strip_suffix(*joint).is_some_and(|rest| rest.trim_end_matches([' ', ',']).ends_with('`'))
    };
    let leads =
        |joint: &&str| after.strip_prefix(*joint).is_some_and(|rest| rest.trim_start().starts_with('`'));
    layout.heads_a_line(name.start)
        || [",", "/", "→", "and", "or"].iter().any(|joint| follows(joint) || leads(joint))
}

/// Tells each listed name of one section the nearest others that are spelled in the same manner, and each listed
/// path the nearest others of its folder.
pub fn introduce<'a>(section: impl Iterator<Item = &'a mut Mention>) {
    let mut listed = Vec::new();
    for Mention { reference, claim, .. } in section {
        let Some(claim) = claim.as_mut().filter(|claim| claim.is_listed) else { continue };
        let name = reference.name().to_owned();
        let manner = match reference {
            Reference::Path(_) => (Some(claim.parent.clone()), false, false),
            _ if is_compound(&name) => (None, is_variable(&name), name.starts_with(char::is_uppercase)),
            _ => continue,
        };
        listed.push((manner, name, &mut claim.kin));
    }
    listed.sort_by(|a, b| a.0.cmp(&b.0));
    for alike in listed.chunk_by_mut(|a, b| a.0 == b.0) {
        let names: Vec<String> = alike.iter().map(|(_, name, _)| name.clone()).collect();
        for (i, (_, name, kin)) in alike.iter_mut().enumerate() {
            let near = &names[i.saturating_sub(REACH)..names.len().min(i + REACH + 1)];
            kin.extend(near.iter().filter(|other| **other != *name).cloned());
            kin.sort();
            kin.dedup();
        }
    }
}
